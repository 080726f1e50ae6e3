//! An index of path suffixes for the files of a common name, such as `index.md`. It lets link resolution compare a few
//! candidates instead of every file of that name.

use std::collections::BTreeMap;
use std::rc::Rc;

use smallvec::SmallVec;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{File, FileId, Vault, path, resolve_relative_path};
use crate::note::link::name_hash;
use crate::text::fold::normalize_key;

/// A name is common, and its files are indexed, when more files than this have it.
pub(super) const MAX_UNINDEXED_FILES: usize = 8;

pub(super) type FileIds = SmallVec<[FileId; 2]>;

/// Selects a set of indexed files. A suffix consists of whole path components.
#[derive(Clone, Copy)]
pub(super) enum Selector<'a> {
    /// The file has this name hash.
    Name(u64),
    /// The file's key equals this.
    Key(&'a str),
    /// The file's key has this suffix.
    Suffix(&'a str),
    /// As `Suffix(key)`, and the same components of the path equal `spelling`, ignoring `.md`.
    SpelledSuffix { key: &'a str, spelling: &'a str },
}

impl Selector<'_> {
    fn compute_hash(self) -> u64 {
        match self {
            Selector::Name(name) => name,
            Selector::Key(key) => xxh3_64_with_seed(key.as_bytes(), 1),
            Selector::Suffix(key) => xxh3_64(key.as_bytes()),
            Selector::SpelledSuffix { key, spelling } => {
                xxh3_64_with_seed(path::without_md(spelling).as_bytes(), xxh3_64(key.as_bytes()))
            }
        }
    }
}

/// The key consists of a selector's hash, the path's length in UTF-16 code units, and the path.
type IndexKey = (u64, usize, Rc<str>);

#[derive(Default)]
pub(super) struct SuffixIndex(BTreeMap<IndexKey, FileId>);

impl SuffixIndex {
    pub(super) fn insert_file(&mut self, file: &File) {
        self.0.extend(list_index_keys(file).map(|index_key| (index_key, file.id)));
    }

    pub(super) fn remove_file(&mut self, file: &File) {
        list_index_keys(file).for_each(|index_key| _ = self.0.remove(&index_key));
    }

    /// Returns the first `limit` files of `selector` at any depth in `directory` for which `is_included` is true, ordered
    /// by path length, then path. The cost is one lookup per distinct path length.
    fn find_shortest(
        &self,
        selector: Selector,
        directory: &str,
        limit: usize,
        is_included: impl Fn(FileId) -> bool,
    ) -> FileIds {
        let (hash, prefix) = (selector.compute_hash(), Rc::<str>::from(path::join(directory, "")));
        let (mut ids, mut length) = (SmallVec::new(), 0);
        while ids.len() < limit {
            let entries = self.0.range((hash, length, prefix.clone())..).take_while(|(entry, _)| entry.0 == hash);
            let mut entries = entries.peekable();
            let Some(&(&(_, next_length, _), _)) = entries.peek() else { break };
            let matches = entries.take_while(|(entry, _)| entry.1 == length && entry.2.starts_with(&*prefix));
            ids.extend(matches.map(|(_, &id)| id).filter(|&id| is_included(id)).take(limit - ids.len()));
            length = next_length.max(length + 1);
        }
        ids
    }
}

impl Vault {
    /// Returns up to `limit` files of `selector` if `name` is common. Otherwise returns all files with that name.
    pub(super) fn select_files(&self, name: u64, selector: Selector, limit: usize, skips_hidden: bool) -> FileIds {
        if self.is_common_name(name) {
            return self.find_shortest_paths(selector, "", limit, skips_hidden);
        }
        self.find_by_name(name).filter(|file| !skips_hidden || !self.is_hidden(file)).map(|file| file.id).collect()
    }

    /// Returns the files named like `target` for which `is_included` is true. For a common name, returns only the best
    /// matches: from the root, else from the directory of `source`, else by suffix within that directory, else by suffix.
    pub fn find_nearest_files(&self, target: &str, source: &str, is_included: impl Fn(&File) -> bool) -> Vec<&File> {
        let name = name_hash(target);
        if !self.is_common_name(name) {
            return self.find_by_name(name).filter(|file| is_included(file)).collect();
        }
        let (stem, directory) = (normalize_key(path::without_md(target)), path::parent(source));
        let keys = [format!("{stem}.md"), stem.into_owned()];
        let relative_keys = keys.each_ref().map(|file_key| resolve_relative_path(&normalize_key(directory), file_key));
        let lookups = [
            (keys.each_ref().map(|file_key| Selector::Key(file_key)), ""),
            (relative_keys.each_ref().map(|file_key| Selector::Key(file_key)), ""),
            (keys.each_ref().map(|file_key| Selector::Suffix(file_key)), directory),
            (keys.each_ref().map(|file_key| Selector::Suffix(file_key)), ""),
        ];
        let find_files = |(selectors, scope): ([Selector; 2], &str)| -> Vec<&File> {
            let find_ids =
                |selector| self.suffix_index.find_shortest(selector, scope, 1, |id| is_included(self.expect_file(id)));
            selectors.into_iter().flat_map(find_ids).map(|id| self.expect_file(id)).collect()
        };
        lookups.into_iter().map(find_files).find(|files| !files.is_empty()).unwrap_or_default()
    }

    /// See [`SuffixIndex::find_shortest`].
    pub(super) fn find_shortest_paths(
        &self,
        selector: Selector,
        directory: &str,
        limit: usize,
        skips_hidden: bool,
    ) -> FileIds {
        let is_included = |id| !skips_hidden || !self.is_hidden(self.expect_file(id));
        let find = || self.suffix_index.find_shortest(selector, directory, limit, is_included);
        if !skips_hidden || !directory.is_empty() {
            return find();
        }
        // Without the cache, every link would skip the same hidden files again.
        self.visible_file_cache.borrow_mut().entry((selector.compute_hash(), limit)).or_insert_with(find).clone()
    }
}

fn list_index_keys(file: &File) -> impl Iterator<Item = IndexKey> {
    let suffixes = list_suffixes(&file.key).zip(list_suffixes(&file.path));
    let selectors =
        suffixes.flat_map(|(key, spelling)| [Selector::Suffix(key), Selector::SpelledSuffix { key, spelling }]);
    let length = file.path.encode_utf16().count();
    selectors
        .chain([Selector::Key(&file.key), Selector::Name(name_hash(&file.path))])
        .map(move |selector| (selector.compute_hash(), length, file.path.clone()))
}

fn list_suffixes(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(slash, _)| &path[slash + 1..]).chain([path])
}

#[cfg(test)]
mod tests {
    use super::xxh3_64;
    use crate::host::FileStat;
    use crate::text::fold::normalize_key;
    use crate::vault::{Contents, File, Vault, path};

    const DIRECTORIES: [&str; 10] = ["", "a", "A", "b", "a/b", "a/c", "b/b", "long", "long/b", "a/b/c"];
    const NAMES: [&str; 3] = ["index.md", "Index.md", "INDEX.md"];

    /// Resolves by comparing every file. Returns the target, and whether it wins without a tie-break.
    fn resolve_exhaustively<'a>(vault: &'a Vault, link: &str, directory: &str) -> Option<(&'a File, bool)> {
        let suffix = format!("{}.md", normalize_key(path::without_md(link)));
        let mut files: Vec<&File> = vault.list_files("").filter(|file| *file.key == suffix).collect();
        if files.is_empty() {
            files.extend(vault.list_files("").filter(|file| file.key.ends_with(&format!("/{suffix}"))));
        }
        let nested_rank = |file: &File| (!path::is_within(&file.path, directory), file.path.len());
        let direct_rank = |file: &File| (path::parent(&file.path) != directory, file.path.len());
        let is_respelled = |file: &File| !path::without_md(&file.path).ends_with(path::without_md(link));
        let target = *files.iter().min_by_key(|file| (nested_rank(file), is_respelled(file), &file.path))?;
        let loses = |file: &File| nested_rank(target) < nested_rank(file) && direct_rank(target) < direct_rank(file);
        Some((target, files.iter().all(|file| file.id == target.id || loses(file))))
    }

    #[test]
    fn indexed_resolution_equals_exhaustive_resolution() {
        let (mut vault, mut indexed_rounds) = (Vault::default(), 0);
        for round in 0..300u32 {
            let random = (xxh3_64(&round.to_le_bytes()) >> 32) as usize;
            let toggled = path::join(DIRECTORIES[random % 10], NAMES[random / 10 % 3]);
            match random / 30 % 3 {
                0 => _ = vault.upsert_file(&toggled, FileStat::default(), Contents::NotLoaded),
                _ => vault.remove(&toggled),
            }
            indexed_rounds += usize::from(!vault.suffix_index.0.is_empty());
            for link in ["index", "Index", "INDEX.md", "iNdex", "b/index", "b/Index", "a/b/index", "x/index"] {
                for directory in DIRECTORIES {
                    let source = path::join(directory, "Source.md");
                    let expected = resolve_exhaustively(&vault, link, directory);
                    let actual = vault.resolve(link, &source).map(|file| &file.path);
                    assert_eq!(actual, expected.map(|(file, _)| &file.path), "{link} from {source}");
                    let sure_target =
                        vault.list_files("").find(|file| vault.resolves_unambiguously(link, &source, file));
                    let expected_id = expected.filter(|&(_, is_sure)| is_sure).map(|(file, _)| file.id);
                    assert_eq!(sure_target.map(|file| file.id), expected_id, "{link} from {source}");
                }
            }
        }
        assert!((50..280).contains(&indexed_rounds), "{indexed_rounds} of 300 rounds used the index");
    }
}
