//! Link resolution by Obsidian's rules, and the graph that follows from it.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::suffix_index::Selector;
use super::{File, FileId, Vault, path};
use crate::note::link::{Link, Syntax, name_hash};
use crate::text::fold::normalize_key;

/// This maps each link target to the notes that link to it, sorted by id.
pub(super) type SourcesByTarget = FxHashMap<FileId, Vec<FileId>>;

impl Vault {
    /// Returns the target of `link` in the note `source`.
    pub fn resolve_link<'a>(&'a self, link: &Link, source: &'a File) -> Option<&'a File> {
        match link.syntax {
            Syntax::Path => (self.get_by_path(&link.target).into_iter().chain(self.find_by_key(&link.target)))
                .find(|target| !self.is_hidden(target) || self.is_hidden(source)),
            _ if link.path().is_empty() => Some(source),
            _ => self.resolve_named(link.path(), link.name, &source.path),
        }
    }

    /// Returns the target of `link_path` from the note at `source`, which need not exist.
    pub fn resolve(&self, link_path: &str, source: &str) -> Option<&File> {
        self.resolve_named(link_path, name_hash(link_path), source)
    }

    fn resolve_named(&self, link_path: &str, name: u64, source: &str) -> Option<&File> {
        let named = self.select_files(name, Selector::Name(name), 2, self.ignores_hidden_files(source));
        let mut named = named.into_iter().map(|id| self.expect_file(id));
        let first = named.next()?;
        if named.next().is_none() && !link_path.contains('/') && first.title().len() == link_path.len() {
            return Some(first);
        }
        let directory = path::parent(source);
        let get_distance = |file: &&File| {
            let has_same_case = path::without_md(&file.path).ends_with(path::without_md(link_path));
            (
                Reverse(path::is_within(&file.path, directory)),
                file.path.encode_utf16().count(),
                Reverse(has_same_case),
                file.path.clone(),
            )
        };
        self.find_candidates(link_path, name, source).min_by_key(get_distance)
    }

    /// Returns the files that a link could mean, possibly with repeats. Where there are several, Obsidian prefers the
    /// nearest. For a common `name`, omits those that can neither be the nearest nor tie with it.
    fn find_candidates(&self, link_path: &str, name: u64, source: &str) -> impl Iterator<Item = &File> + use<'_> {
        let skips_hidden = self.ignores_hidden_files(source);
        let select = |selector: Selector, limit| self.select_files(name, selector, limit, skips_hidden).into_iter();
        let mut suffix = normalize_key(link_path).into_owned();
        let file_name = path::name(&suffix);
        let has_file_name = |id| path::name(&self.expect_file(id).key) == file_name;
        if !(suffix.contains('.') && select(Selector::Suffix(file_name), 1).any(has_file_name)) {
            suffix.push_str(".md");
        }
        let is_anchored = suffix.starts_with("./") || suffix.starts_with("../") || suffix.starts_with('/');
        if is_anchored {
            suffix = resolve_relative_path(&normalize_key(path::parent(source)), &suffix);
        }
        let mut ids: SmallVec<[FileId; 12]> = select(Selector::Key(&suffix), usize::MAX).collect();
        let is_exact = is_anchored || ids.iter().any(|&id| *self.expect_file(id).key == suffix);
        if !is_exact && self.is_common_name(name) {
            let directory = path::parent(source);
            ids.extend(select(Selector::Key(&path::join(&normalize_key(directory), path::name(&suffix))), usize::MAX));
            let spelled = Selector::SpelledSuffix { key: &suffix, spelling: link_path };
            for scope in [directory, ""] {
                ids.extend(self.find_shortest_paths(Selector::Suffix(&suffix), scope, 2, skips_hidden));
                ids.extend(self.find_shortest_paths(spelled, scope, 1, skips_hidden));
            }
        }
        ids.into_iter().map(|id| self.expect_file(id)).filter(move |file| match file.key.strip_suffix(&suffix) {
            Some(prefix) => prefix.is_empty() || (!is_exact && prefix.ends_with('/')),
            None => false,
        })
    }

    pub fn get_linking_note_ids(&self, name: u64) -> &[FileId] {
        self.linking_notes.get(&name).map_or(&[], |ids| ids)
    }

    /// Returns the notes that have a link whose last path component has the hash `name`, whatever its target.
    pub fn find_linking_notes(&self, name: u64) -> impl Iterator<Item = &File> {
        self.get_linking_note_ids(name).iter().map(|&id| self.expect_file(id))
    }

    /// Returns each link to `target` from another file. The order of the files is unspecified.
    pub fn find_backlinks<'a>(&'a self, target: &'a File) -> impl Iterator<Item = (&'a File, &'a Link)> {
        let name = name_hash(&target.path);
        let sources = self.find_possible_sources(target, name).into_iter().map(|id| self.expect_file(id));
        sources.filter(move |source| source.id != target.id).flat_map(move |source| {
            let links = source.note().into_iter().flat_map(|note| &note.links);
            let resolves_to_target = move |link: &&Link| {
                link.name == name && self.resolve_link(link, source).is_some_and(|to| to.id == target.id)
            };
            links.filter(resolves_to_target).map(move |link| (source, link))
        })
    }

    /// Returns a superset of the notes that link to `target`, whose name hash is `name`.
    fn find_possible_sources(&self, target: &File, name: u64) -> Vec<FileId> {
        if !self.is_common_name(name) {
            return self.get_linking_note_ids(name).to_vec();
        }
        if self.transaction.is_none() {
            let mut cache = self.backlink_cache.borrow_mut();
            let sources = cache.entry(name).or_insert_with(|| self.group_sources_by_target(name));
            return sources.get(&target.id).cloned().unwrap_or_default();
        }
        // Each step of a transaction would invalidate the cache, so exclude sources without resolving their links. From
        // a directory that does not contain `target`, its bare name resolves to it only if it does so from the root.
        let title = target.title();
        let is_default = self.resolve(title, "").is_some_and(|file| file.id == target.id);
        let is_other_spelling =
            |link: &Link| link.name == name && (link.syntax == Syntax::Path || link.path() != title);
        let may_link = |source: &&File| {
            is_default
                || self.is_hidden(source)
                || path::is_within(&target.path, path::parent(&source.path))
                || source.links().iter().any(is_other_spelling)
        };
        self.find_linking_notes(name).filter(may_link).map(|source| source.id).collect()
    }

    fn group_sources_by_target(&self, name: u64) -> SourcesByTarget {
        let mut groups = SourcesByTarget::default();
        for source in self.find_linking_notes(name) {
            let links = source.links().iter().filter(|link| link.name == name);
            for target in links.filter_map(|link| self.resolve_link(link, source)) {
                let sources = groups.entry(target.id).or_default();
                if sources.last() != Some(&source.id) {
                    sources.push(source.id);
                }
            }
        }
        groups
    }

    /// Returns true if `link_path` resolves to `target` under every interpretation of Obsidian's rules, without a
    /// tie-break.
    pub fn resolves_unambiguously(&self, link_path: &str, source: &str, target: &File) -> bool {
        let mut candidates = self.find_candidates(link_path, name_hash(link_path), source);
        let directory = path::parent(source);
        let mut is_candidate = false;
        let get_path_length = |file: &File| file.path.encode_utf16().count();
        // Obsidian does not document whether subdirectories count as the source's directory, so both must hold.
        let outranks = |other: &File, is_near: &dyn Fn(&File) -> bool| {
            (!is_near(target), get_path_length(target)) < (!is_near(other), get_path_length(other))
        };
        let wins = candidates.all(|other| {
            is_candidate |= other.id == target.id;
            other.id == target.id
                || (outranks(other, &|file| path::parent(&file.path) == directory)
                    && outranks(other, &|file| path::is_within(&file.path, directory)))
        });
        wins && is_candidate
    }

    pub fn has_unique_name(&self, file: &File) -> bool {
        !self
            .find_link_targets(name_hash(&file.path), &file.path)
            .any(|other| other.id != file.id && normalize_key(other.title()) == normalize_key(file.title()))
    }

    /// Returns the file's name if it is unique, and otherwise its path. Both omit `.md`.
    pub fn get_shortest_link<'a>(&self, file: &'a File) -> &'a str {
        if self.has_unique_name(file) { file.title() } else { path::without_md(&file.path) }
    }
}

/// Resolves `link`, which starts with `./`, `../` or `/`, against `directory`. `..` at the root has no effect.
pub fn resolve_relative_path(directory: &str, link: &str) -> String {
    let mut parts: Vec<&str> = directory.split('/').filter(|part| !part.is_empty() && !link.starts_with('/')).collect();
    for part in link.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
