//! Warns of each reference that a finished change breaks, and of each file that could not be checked for one.
//!
//! It compares the catalogue before and after the whole change, so it covers every command and runs once for a batch.
//! A reference in a visible note resolves only to visible files, and warnings about hidden notes go to the owner.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Tier, VaultView, VaultWriter};
use crate::change::unmanaged::{find_references, get_name_hashes};
use crate::note::link::{Link, has_file_extension, name_hash, split_target};
use crate::note::{NotUtf8, Note};
use crate::text::fold::normalize_key;
use crate::text::{LineCounter, truncate_with_ellipsis};
use crate::vault::{File, FileId, Unreadable, Vault, path, resolve_relative_path};
use crate::warning::Warning;

impl VaultWriter<'_> {
    pub(super) fn warn_of_broken_references(&mut self) {
        let comparison = Comparison::new(self.view(), self.builder.vault());
        if comparison.affected_names.is_empty() {
            return;
        }
        self.view().depend_on_index();
        let mut warnings = comparison.check_links();
        warnings.extend(comparison.check_unmanaged_references());
        if self.tier >= Tier::NeedsConfirmation || self.is_undo {
            warnings.extend(list_unchecked_files(self.view(), self.builder.vault()));
        }
        self.builder.change.warnings.extend(warnings);
    }
}

struct Comparison<'a> {
    view: VaultView<'a>,
    vault: &'a Vault,
    /// The map has the original state of each changed file, by the hash of its original name.
    original_files_by_name: FxHashMap<u64, Vec<&'a File>>,
    changed_ids: FxHashSet<FileId>,
    /// These are the name hashes of the files and directories that moved, were removed, or lost a heading or a block
    /// id.
    affected_names: FxHashSet<u64>,
    /// These are the keys of the directories that no longer exist.
    removed_directories: FxHashSet<String>,
}

/// A resolution identifies the file that a path resolves to.
struct Resolution<'a> {
    file: &'a File,
    /// This is true if the path matches in full, relative to the root or to the source's directory, rather than as a
    /// suffix.
    is_exact: bool,
}

impl<'a> Comparison<'a> {
    fn new(view: VaultView<'a>, vault: &'a Vault) -> Self {
        let mut comparison = Comparison {
            view,
            vault,
            original_files_by_name: FxHashMap::default(),
            changed_ids: vault.changed_files().filter_map(|(before, after)| Some(before.or(after)?.id)).collect(),
            affected_names: FxHashSet::default(),
            removed_directories: FxHashSet::default(),
        };
        for (before, after) in vault.changed_files() {
            let Some(before) = before else { continue };
            comparison.original_files_by_name.entry(name_hash(&before.path)).or_default().push(before);
            let is_affected = after.is_none_or(|after| after.path != before.path || has_lost_anchor(before, after));
            if is_affected && view.is_path_visible(&before.path) {
                comparison.affected_names.insert(name_hash(&before.path));
                for directory in path::ancestors(&before.path).take_while(|directory| !vault.has_directory(directory)) {
                    comparison.affected_names.insert(name_hash(directory));
                    comparison.removed_directories.insert(normalize_key(directory).into_owned());
                }
            }
        }
        comparison
    }

    /// Checks the links that were not rewritten because their target, or its heading or block, no longer exists.
    fn check_links(&self) -> Vec<Warning> {
        let linking_notes = self.affected_names.iter().flat_map(|&name| self.vault.find_linking_notes(name));
        // A link without a path refers to its own note, and is not listed under that note's name.
        let changed_files = self.vault.changed_files().filter_map(|(_, after)| after);
        let sources: FxHashMap<FileId, &File> =
            linking_notes.chain(changed_files).map(|file| (file.id, file)).collect();
        let mut warnings = Vec::new();
        for (source, note) in sources.into_values().filter_map(|file| Some((file, file.note()?))) {
            let mut line_counter = LineCounter::new(note.text());
            let find_original_target = |link: &Link| match link.path() {
                "" => self.vault.get_original(source.id),
                _ if !self.affected_names.contains(&link.name) => None,
                path => Some(self.resolve_before(path, self.get_original_path(source))?.file),
            };
            for (link, before) in note.links.iter().filter_map(|link| Some((link, find_original_target(link)?))) {
                let is_broken = match self.vault.get(before.id) {
                    Some(after) if after.path == before.path || link.path().is_empty() => {
                        is_anchor_lost(link.anchor(), before, after)
                    }
                    Some(_) => self.resolve_after(link.path(), &source.path).is_none(),
                    None => self.vault.get_by_path(&before.path).is_none(),
                };
                if is_broken {
                    let message = format!(
                        "This change removes the target of the link to \"{}\".",
                        truncate_with_ellipsis(&link.target, 200)
                    );
                    warnings.push(Warning::new(
                        "broken_link",
                        &source.path,
                        Some(line_counter.line(link.span.start())),
                        message,
                    ));
                }
            }
        }
        warnings
    }

    fn check_unmanaged_references(&self) -> Vec<Warning> {
        let mut warnings = Vec::new();
        let mut origins = None;
        for (source, note) in self.vault.list_files("").filter_map(|file| Some((file, file.note()?))) {
            let names = get_name_hashes(note);
            let is_changed = self.changed_ids.contains(&source.id);
            if !names.iter().any(|name| is_changed || self.affected_names.contains(name)) {
                continue;
            }
            let original_note = self.vault.get_original(source.id).and_then(File::note);
            let original_names: FxHashSet<&u64> =
                original_note.into_iter().flat_map(|note| get_name_hashes(note)).collect();
            let mut line_counter = LineCounter::new(note.text());
            for reference in find_references(note) {
                let target = reference.path();
                let anchor = split_target(&reference.target).1;
                // A merge or an extraction moves text from another note, which was the base of its relative paths.
                let origin = if is_changed && !original_names.contains(&name_hash(target)) {
                    origins.get_or_insert_with(|| self.index_origins()).get(&name_hash(target)).copied()
                } else {
                    Some(self.get_original_path(source))
                };
                if origin.is_some_and(|origin| self.is_reference_broken(target, anchor, origin, source)) {
                    let message = format!(
                        "The reference to \"{}\" in {} is not rewritten, and this change breaks it. Update it with edit_note.",
                        truncate_with_ellipsis(&reference.target, 200),
                        reference.context
                    );
                    warnings.push(Warning::new(
                        "broken_reference",
                        &source.path,
                        Some(line_counter.line(reference.offset)),
                        message,
                    ));
                }
            }
        }
        warnings
    }

    /// Maps the name hash of each unmanaged reference in a changed note's earlier text to that note's earlier path.
    fn index_origins(&self) -> FxHashMap<u64, &'a str> {
        let original_files = self
            .vault
            .changed_files()
            .filter_map(|(before, _)| before)
            .filter(|file| self.view.is_path_visible(&file.path));
        let notes = original_files.filter_map(|file| Some((&*file.path, file.note()?)));
        notes.flat_map(|(path, note)| get_name_hashes(note).iter().map(move |&name| (name, path))).collect()
    }

    fn is_reference_broken(&self, target: &str, anchor: Option<&str>, origin: &str, source: &File) -> bool {
        if self.removed_directories.contains(normalize_key(target).trim_start_matches('/')) {
            return true;
        }
        let Some(before) = self.resolve_before(target, origin) else { return false };
        // A plugin may resolve a path without searching the vault, so a suffix match is not sufficient.
        let must_stay_exact = before.is_exact && (target.contains('/') || has_file_extension(target));
        self.resolve_after(target, &source.path).is_none_or(|after| {
            (after.file.id != before.file.id && after.file.path != before.file.path)
                || (must_stay_exact && !after.is_exact)
                || is_anchor_lost(anchor, before.file, after.file)
        })
    }

    fn get_original_path(&self, file: &'a File) -> &'a str {
        &self.vault.get_original(file.id).unwrap_or(file).path
    }

    fn resolve_before(&self, target: &str, source: &str) -> Option<Resolution<'a>> {
        let unchanged = self.find_candidates(target, source, |id| !self.changed_ids.contains(&id));
        let changed_files = self.original_files_by_name.get(&name_hash(target)).into_iter().flatten().copied();
        let changed_files =
            changed_files.filter(|file| !self.view.is_hidden_path(&file.path) || self.view.is_hidden_path(source));
        resolve_among(unchanged.into_iter().chain(changed_files), target, source)
    }

    fn resolve_after(&self, target: &str, source: &str) -> Option<Resolution<'a>> {
        resolve_among(self.find_candidates(target, source, |_| true).into_iter(), target, source)
    }

    fn find_candidates(&self, target: &str, source: &str, is_included: impl Fn(FileId) -> bool) -> Vec<&'a File> {
        let view = self.view;
        let is_source_hidden = self.view.is_hidden_path(source);
        self.vault.find_nearest_files(target, source, |file| {
            is_included(file.id) && (is_source_hidden || view.is_visible(file))
        })
    }
}

/// Resolves `target` from the note at `source`: from the root, else from the note's directory, else as a suffix.
fn resolve_among<'a>(files: impl Iterator<Item = &'a File>, target: &str, source: &str) -> Option<Resolution<'a>> {
    let target = normalize_key(path::without_md(target));
    let directory = normalize_key(path::parent(source));
    let relative = resolve_relative_path(&directory, &target);
    let rank_file = |file: &'a File| {
        let file_key = path::without_md(&file.key);
        let is_suffix = || file_key.strip_suffix(&*target).is_some_and(|parent| parent.ends_with('/'));
        let rank = match file_key {
            _ if file_key == target => 0,
            _ if file_key == relative => 1,
            _ if is_suffix() => 2 + u8::from(!path::is_within(file_key, &directory)),
            _ => return None,
        };
        Some((rank, file))
    };
    let (rank, file) = files.filter_map(rank_file).min_by_key(|&(rank, file)| (rank, file.path.len(), &file.path))?;
    Some(Resolution { file, is_exact: rank < 2 })
}

/// Returns true if `before` has a heading or a block id that `after` lacks.
fn has_lost_anchor(before: &File, after: &File) -> bool {
    fn list_anchors(note: &Note) -> impl Iterator<Item = &str> {
        let spans = note.headings.iter().map(|heading| heading.title).chain(note.blocks.iter().map(|block| block.id));
        spans.map(|span| &note.text()[span])
    }
    before.note().zip(after.note()).is_some_and(|(before, after)| {
        let remaining_anchors: FxHashSet<&str> = list_anchors(after).collect();
        list_anchors(before).any(|anchor| !remaining_anchors.contains(anchor))
    })
}

fn is_anchor_lost(anchor: Option<&str>, before: &File, after: &File) -> bool {
    let has_anchor =
        |file: &File| file.note().zip(anchor).is_some_and(|(note, anchor)| note.resolve_anchor(anchor).is_some());
    has_anchor(before) && !has_anchor(after)
}

fn list_unchecked_files(view: VaultView, vault: &Vault) -> Vec<Warning> {
    let describe_file = |file: &File| match file.unreadable() {
        Some(Unreadable::NotUtf8(NotUtf8::Utf16)) => Some("is encoded as UTF-16"),
        Some(Unreadable::NotUtf8(NotUtf8::AtLine(_))) => Some("is not valid UTF-8"),
        Some(Unreadable::Evicted) => Some("is not downloaded"),
        Some(Unreadable::TooLarge) => Some("exceeds the size limit"),
        Some(Unreadable::Denied) => Some("is not readable"),
        Some(_) => Some("is not indexed"),
        None => file.note().filter(|note| note.is_malformed).map(|_| "is not a valid canvas"),
    };
    let build_warning = |path: &str, reason: &str| {
        let message = format!("{path} {reason}, so the references in it were not checked or rewritten.");
        Warning::new("unchecked_file", path, None, message)
    };
    let files = view.list_files("").filter(|file| file.format.is_some());
    let directories = vault.unlistable_directories().filter(|directory| view.is_path_visible(directory));
    (files.filter_map(|file| Some(build_warning(&file.path, describe_file(file)?))))
        .chain(directories.map(|directory| build_warning(directory, "is a directory that cannot be listed")))
        .collect()
}
