//! The catalogue of a vault. A [`Vault`] stores every [`File`] under a [`FileId`], and indexes files by path, by name
//! and by the names that they link to. Links are resolved on demand, so a new file invalidates nothing.

mod bases;
pub mod config;
mod links;
pub mod media;
pub mod path;
mod suffix_index;
mod transaction;
mod visibility;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::host::FileStat;
use crate::note::link::{Link, name_hash};
use crate::note::property::PropertyType;
use crate::note::{Format, NotUtf8, Note};
use crate::text::fold::{keys_equal, normalize_key};
use bases::BaseReferenceIndex;
use config::Config;
use links::SourcesByTarget;
pub use links::resolve_relative_path;
use suffix_index::{FileIds, MAX_UNINDEXED_FILES, Selector, SuffixIndex};
pub use transaction::UndoLog;
pub use visibility::Visibility;

/// An id is stable until its file is removed, and may then be reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

impl FileId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct File {
    pub id: FileId,
    pub path: Rc<str>,
    /// The key is the path after [`normalize_key`].
    pub key: Rc<str>,
    pub format: Option<Format>,
    pub stat: FileStat,
    pub contents: Contents,
}

#[derive(Clone, Debug)]
pub enum Contents {
    /// The file is an attachment, or a note that the initial load has not reached.
    NotLoaded,
    Note(Rc<Note>),
    Unreadable(Unreadable),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    NotUtf8(NotUtf8),
    Evicted,
    TooLarge,
    Denied,
    CrashedParser,
    /// The loaded text has reached `MAX_LOADED_BYTES`. The note is loaded when it is read.
    MemoryLimit,
}

impl Unreadable {
    pub fn label(self) -> &'static str {
        match self {
            Unreadable::NotUtf8(_) => "not_utf8",
            Unreadable::Evicted => "not_downloaded",
            Unreadable::TooLarge => "too_large",
            Unreadable::Denied => "no_permission",
            Unreadable::CrashedParser => "not_parsed",
            Unreadable::MemoryLimit => "not_indexed",
        }
    }
}

impl Contents {
    pub fn note(&self) -> Option<&Rc<Note>> {
        if let Contents::Note(note) = self { Some(note) } else { None }
    }

    pub fn unreadable(&self) -> Option<Unreadable> {
        if let Contents::Unreadable(cause) = self { Some(*cause) } else { None }
    }
}

impl File {
    pub fn note(&self) -> Option<&Rc<Note>> {
        self.contents.note()
    }

    pub fn unreadable(&self) -> Option<Unreadable> {
        self.contents.unreadable()
    }

    pub fn links(&self) -> &[Link] {
        self.note().map_or(&[], |note| &note.links)
    }

    pub fn is_markdown(&self) -> bool {
        self.format == Some(Format::Markdown)
    }

    /// Returns the file name without `.md`, as Obsidian displays it.
    pub fn title(&self) -> &str {
        path::name(path::without_md(&self.path))
    }
}

#[derive(Default)]
pub struct Vault {
    files: Vec<Option<File>>,
    free_ids: BTreeSet<FileId>,
    by_path: BTreeMap<Rc<str>, FileId>,
    by_name: FxHashMap<u64, SmallVec<[FileId; 2]>>,
    suffix_index: SuffixIndex,
    /// This caches the resolved links to each common name until a file changes.
    backlink_cache: RefCell<FxHashMap<u64, SourcesByTarget>>,
    /// This caches vault-wide lookups in `suffix_index` that skip hidden files, by selector hash and limit.
    visible_file_cache: RefCell<FxHashMap<(u64, usize), FileIds>>,
    /// This caches the results of [`Vault::has_hidden_file`].
    hidden_name_cache: RefCell<FxHashMap<u64, bool>>,
    /// This maps each name hash to the notes that link to it, sorted by id.
    linking_notes: FxHashMap<u64, SmallVec<[FileId; 2]>>,
    base_references: BaseReferenceIndex,
    directories: BTreeSet<Rc<str>>,
    unreadable: BTreeSet<FileId>,
    unlistable: BTreeSet<String>,
    /// These files have changed since the last [`Vault::take_dirty_ids`].
    dirty_ids: Vec<FileId>,
    /// This counts the notes that use each value type, by normalized property name.
    property_types: FxHashMap<Box<str>, [u32; PropertyType::ALL.len()]>,
    transaction: Option<UndoLog>,
    visibility: Option<Rc<dyn Visibility>>,
    /// This is the total length of all loaded notes.
    pub loaded_bytes: f64,
    /// This counter increases whenever a file is added, removed or renamed.
    pub paths_revision: u64,
    pub config: Config,
}

impl Vault {
    pub fn get(&self, id: FileId) -> Option<&File> {
        self.files.get(id.index())?.as_ref()
    }

    fn expect_file(&self, id: FileId) -> &File {
        self.get(id).expect("the catalogue's maps hold only its files")
    }

    pub fn get_by_path(&self, path: &str) -> Option<&File> {
        let name = name_hash(path);
        if self.is_common_name(name) {
            return self.by_path.get(path).map(|&id| self.expect_file(id));
        }
        self.find_by_name(name).find(|file| *file.path == *path)
    }

    /// Returns the files at `path`, ignoring letter case and Unicode normalization.
    pub fn find_by_key(&self, path: &str) -> impl Iterator<Item = &File> {
        let key = normalize_key(path).into_owned();
        let mut ids = self.select_files(name_hash(path), Selector::Key(&key), usize::MAX, false);
        ids.sort_unstable();
        ids.into_iter().map(|id| self.expect_file(id)).filter(move |file| *file.key == key)
    }

    fn is_common_name(&self, name: u64) -> bool {
        self.by_name.get(&name).is_some_and(|ids| ids.len() > MAX_UNINDEXED_FILES)
    }

    fn clear_link_caches(&mut self) {
        self.backlink_cache.take();
        self.visible_file_cache.take();
        self.hidden_name_cache.take();
    }

    /// Calls `update` for `file`, which is not in `by_name`, if its name is common when it is counted. If the name is
    /// common only then, also calls `update` for the other files of that name.
    fn update_suffix_index(&mut self, file: &File, update: fn(&mut SuffixIndex, &File)) {
        let others = self.by_name.get(&name_hash(&file.path)).map_or(&[][..], |ids| ids);
        if others.len() >= MAX_UNINDEXED_FILES {
            update(&mut self.suffix_index, file);
        }
        if others.len() == MAX_UNINDEXED_FILES {
            let others = others.iter().filter_map(|id| self.files[id.index()].as_ref());
            others.for_each(|other| update(&mut self.suffix_index, other));
        }
    }

    /// Returns the files whose [`name_hash`] is `name`.
    pub fn find_by_name(&self, name: u64) -> impl Iterator<Item = &File> + Clone + use<'_> {
        self.by_name.get(&name).into_iter().flatten().map(|&id| self.expect_file(id))
    }

    /// Returns the files in `directory` at any depth, sorted by path.
    pub fn list_files(&self, directory: &str) -> impl Iterator<Item = &File> + use<'_> {
        let (from, to) = get_descendant_range(directory);
        self.by_path
            .range::<str, _>((from.as_ref().map(String::as_str), to.as_ref().map(String::as_str)))
            .map(|(_, &id)| self.expect_file(id))
    }

    /// Returns the subdirectories of `directory` at any depth, sorted by path.
    pub fn list_directories(&self, directory: &str) -> impl Iterator<Item = &str> + use<'_> {
        let (from, to) = get_descendant_range(directory);
        self.directories
            .range::<str, _>((from.as_ref().map(String::as_str), to.as_ref().map(String::as_str)))
            .map(|directory| &**directory)
    }

    /// Returns the paths of the files and directories directly in `directory`.
    pub fn list_children<'a>(&'a self, directory: &'a str) -> impl Iterator<Item = &'a str> {
        let descendant_paths =
            self.list_files(directory).map(|file| &*file.path).chain(self.list_directories(directory));
        descendant_paths.filter(move |child| path::parent(child) == directory)
    }

    pub fn get_directory(&self, directory: &str) -> Option<&str> {
        if directory.is_empty() { Some("") } else { self.directories.get(directory).map(|directory| &**directory) }
    }

    pub fn has_directory(&self, directory: &str) -> bool {
        directory.is_empty() || self.directories.contains(directory)
    }

    pub fn list_unreadable_files(&self) -> impl Iterator<Item = &File> {
        self.unreadable.iter().map(|&id| self.expect_file(id))
    }

    /// Returns the directories whose listing the system refused, and whose files are therefore unknown.
    pub fn unlistable_directories(&self) -> impl Iterator<Item = &str> {
        self.unlistable.iter().map(String::as_str).filter(|directory| self.has_directory(directory))
    }

    pub fn set_listable(&mut self, directory: &str, is_listable: bool) {
        if is_listable {
            self.unlistable.remove(directory);
        } else {
            self.unlistable.insert(directory.to_owned());
        }
    }

    pub fn add_directory(&mut self, directory: &str) {
        for directory in [directory].into_iter().chain(path::ancestors(directory)) {
            if self.has_directory(directory) {
                return;
            }
            self.set_directory(directory.into(), true);
        }
    }

    /// Adds or removes `directory`, and returns true if it existed before.
    fn set_directory(&mut self, directory: Rc<str>, exists: bool) -> bool {
        let existed =
            if exists { !self.directories.insert(directory.clone()) } else { self.directories.remove(&directory) };
        if let Some(transaction) = &mut self.transaction {
            transaction.directories.entry(directory).or_insert(existed);
        }
        existed
    }

    /// Returns the directory at `path`, ignoring letter case and Unicode normalization. An exact match wins.
    pub fn find_directory_ignoring_case(&self, path: &str) -> Option<&str> {
        self.get_directory(path)
            .or_else(|| self.list_directories(path::parent(path)).find(|directory| keys_equal(directory, path)))
    }

    /// Returns the type that most notes use for the property `name`.
    pub fn infer_property_type(&self, name: &str) -> Option<PropertyType> {
        let counts = self.property_types.get(&*normalize_key(name))?;
        PropertyType::ALL
            .into_iter()
            .filter(|&kind| counts[kind as usize] > 0)
            .min_by_key(|&kind| std::cmp::Reverse(counts[kind as usize]))
    }

    fn count_property_types(&mut self, file: Option<&File>, delta: i32) {
        for (name, value) in file.and_then(File::note).into_iter().flat_map(|note| &note.frontmatter.properties) {
            if let Some(kind) = PropertyType::infer_from_value(value) {
                let count = &mut self.property_types.entry(normalize_key(name).into()).or_default()[kind as usize];
                *count = count.saturating_add_signed(delta);
            }
        }
    }

    pub fn update_stat(&mut self, path: &str, stat: FileStat) {
        if let Some(file) = self.get_by_path(path).map(|file| file.id).and_then(|id| self.files[id.index()].as_mut()) {
            file.stat = stat;
        }
    }

    /// Renames a file, or a directory with its contents. Files keep their ids.
    pub fn rename(&mut self, from: &str, to: &str) {
        let remap_path = |old: &str| format!("{to}{}", &old[from.len()..]);
        let files: Vec<File> = self.get_by_path(from).into_iter().chain(self.list_files(from)).cloned().collect();
        let directories: Vec<Rc<str>> =
            self.get_directory(from).into_iter().chain(self.list_directories(from)).map(Rc::from).collect();
        self.add_directory(path::parent(to));
        for directory in directories {
            self.set_directory(remap_path(&directory).into(), true);
            self.set_directory(directory, false);
        }
        for file in files {
            let path = remap_path(&file.path);
            self.replace(file.id, Some(File { key: normalize_key(&path).into(), path: path.into(), ..file }));
        }
    }

    /// Adds the file at `path`, or replaces it.
    pub fn upsert_file(&mut self, path: &str, stat: FileStat, contents: Contents) -> FileId {
        let file = match self.get_by_path(path) {
            Some(existing) => File { stat, contents, ..existing.clone() },
            None => {
                self.add_directory(path::parent(path));
                // Only trailing ids are reused, so that the order of two files' ids does not depend on other files.
                while self.files.len().checked_sub(1).is_some_and(|last| self.free_ids.remove(&FileId(last as u32))) {
                    self.files.pop();
                }
                let id = FileId(self.files.len() as u32);
                self.files.push(None);
                File {
                    id,
                    path: path.into(),
                    key: normalize_key(path).into(),
                    format: path::format(path),
                    stat,
                    contents,
                }
            }
        };
        let id = file.id;
        self.replace(id, Some(file));
        id
    }

    /// Removes the file at `path`, or the directory with its contents.
    pub fn remove(&mut self, path: &str) {
        let mut ids: Vec<FileId> = self.get_by_path(path).map(|file| file.id).into_iter().collect();
        if self.set_directory(path.into(), false) {
            ids.extend(self.list_files(path).map(|file| file.id));
            for directory in self.list_directories(path).map(String::from).collect::<Vec<_>>() {
                self.set_directory(directory.into(), false);
            }
        }
        for id in ids {
            self.replace(id, None);
        }
    }

    /// Replaces the entry for `id` and updates every index. No other function changes an entry.
    fn replace(&mut self, id: FileId, new: Option<File>) {
        let old = self.files[id.index()].take();
        self.clear_link_caches();
        if old.as_ref().map(|file| &file.path) != new.as_ref().map(|file| &file.path) {
            self.paths_revision += 1;
            if let Some(old) = &old {
                self.by_path.remove(&old.path);
                remove_from_index(&mut self.by_name, name_hash(&old.path), id);
                self.update_suffix_index(old, SuffixIndex::remove_file);
            }
            if let Some(new) = &new {
                self.by_path.insert(new.path.clone(), id);
                self.update_suffix_index(new, SuffixIndex::insert_file);
                add_to_index(&mut self.by_name, name_hash(&new.path), id);
            }
        }
        let (old_names, new_names) = (collect_linked_names(old.as_ref()), collect_linked_names(new.as_ref()));
        for &name in old_names.iter().filter(|name| new_names.binary_search(name).is_err()) {
            remove_from_index(&mut self.linking_notes, name, id);
        }
        for &name in new_names.iter().filter(|name| old_names.binary_search(name).is_err()) {
            add_to_index(&mut self.linking_notes, name, id);
        }
        self.base_references.replace(id, old.as_ref(), new.as_ref());
        match new.as_ref().and_then(File::unreadable) {
            Some(_) => self.unreadable.insert(id),
            None => self.unreadable.remove(&id),
        };
        let get_text_length =
            |file: &Option<File>| file.as_ref().and_then(File::note).map_or(0.0, |note| note.text().len() as f64);
        self.loaded_bytes += get_text_length(&new) - get_text_length(&old);
        self.count_property_types(old.as_ref(), -1);
        self.count_property_types(new.as_ref(), 1);
        // An id is not reused within a transaction.
        if new.is_none() && self.transaction.is_none() {
            self.free_ids.insert(id)
        } else {
            self.free_ids.remove(&id)
        };
        if let Some(transaction) = &mut self.transaction {
            transaction.files.entry(id).or_insert(old);
        }
        self.files[id.index()] = new;
        self.dirty_ids.push(id);
    }

    pub fn take_dirty_ids(&mut self) -> Vec<FileId> {
        std::mem::take(&mut self.dirty_ids)
    }
}

/// Returns the range of paths that start with `directory/`. The character after the slash is `0`.
fn get_descendant_range(directory: &str) -> (Bound<String>, Bound<String>) {
    if directory.is_empty() {
        return (Bound::Unbounded, Bound::Unbounded);
    }
    (Bound::Included(format!("{directory}/")), Bound::Excluded(format!("{directory}0")))
}

fn collect_linked_names(file: Option<&File>) -> Vec<u64> {
    let links = file.and_then(File::note).into_iter().flat_map(|note| &note.links);
    let mut names: Vec<u64> = links.filter(|link| !link.path().is_empty()).map(|link| link.name).collect();
    names.sort_unstable();
    names.dedup();
    names
}

fn add_to_index(map: &mut FxHashMap<u64, SmallVec<[FileId; 2]>>, name: u64, id: FileId) {
    let ids = map.entry(name).or_default();
    if let Err(position) = ids.binary_search(&id) {
        ids.insert(position, id);
    }
}

fn remove_from_index(map: &mut FxHashMap<u64, SmallVec<[FileId; 2]>>, name: u64, id: FileId) {
    let Some(ids) = map.get_mut(&name) else { return };
    if let Ok(position) = ids.binary_search(&id) {
        ids.remove(position);
    }
    if ids.is_empty() {
        map.remove(&name);
    }
}
