//! Tracks the directories of a rule by identity, and those of a restricting rule also by their files.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::record::TrackedDirectory;
use super::rule::{RETENTION_MS, Scan, TrackedRule};
use crate::access::path_rules::{Patterns, split_rule};
use crate::note::link::name_hash;
use crate::text::fold::normalize_key;
use crate::vault::{File, path};

fn exists(scan: Scan, directory: &TrackedDirectory) -> bool {
    scan.vault.has_directory(&directory.path)
        && scan.inventory.get_directory_identity(&directory.path) == directory.identity
}

/// Returns the pairs of directories from which `from` and `to` have the same relative path, innermost first.
fn list_parent_pairs<'a>(from: &'a str, to: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let pairs = path::ancestors(from).zip(path::ancestors(to));
    pairs.take_while(move |(from_parent, to_parent)| from[from_parent.len()..] == to[to_parent.len()..])
}

impl TrackedRule {
    pub(super) fn update_directories(&mut self, scan: Scan) {
        let before = self.record.directories.clone();
        self.compile_patterns(scan);
        self.add_matching_directories(scan);
        if self.track_identities(scan) {
            self.compile_patterns(scan);
            self.add_matching_directories(scan);
        }
        self.record.directories.retain_mut(|directory| {
            let since_ms = directory.missing_since_ms.unwrap_or(scan.now_ms);
            directory.missing_since_ms = (!exists(scan, directory)).then_some(since_ms);
            directory.is_renamed || directory.missing_since_ms.is_none() || scan.now_ms - since_ms <= RETENTION_MS
        });
        if self.record.directories != before {
            self.is_summary_stale = true;
            self.is_snapshot_stale = true;
        }
    }

    /// Recompiles the rule with its aliases. An allow rule covers a new path only while the renamed directory exists at
    /// it.
    fn compile_patterns(&mut self, scan: Scan) {
        let is_alias = |directory: &&TrackedDirectory| {
            directory.is_renamed
                && (self.id.is_restricting || (directory.identity.is_some() && exists(scan, directory)))
        };
        let aliases: BTreeSet<String> =
            self.record.directories.iter().filter(is_alias).map(TrackedDirectory::format_pattern).collect();
        if aliases.iter().eq(&self.aliases) {
            return;
        }
        self.aliases = aliases.into_iter().collect();
        self.patterns =
            Patterns::new(&[&self.aliases[..], std::slice::from_ref(&self.id.text)].concat(), self.id.is_restricting);
        for (_, file) in self.record.files.iter_mut().filter(|(path, _)| self.patterns.covers(&normalize_key(path))) {
            file.origin = None;
            file.is_copy = false;
        }
        self.has_coverage_changed = true;
    }

    /// Tracks each directory along the rule or an alias, and each one that a restricting rule covers entirely.
    fn add_matching_directories(&mut self, scan: Scan) {
        let mut suffixes: FxHashMap<String, BTreeSet<String>> = FxHashMap::default();
        for (prefix, suffix) in self.aliases.iter().chain([&self.id.text]).flat_map(|rule| split_rule(rule)) {
            suffixes.entry(normalize_key(&prefix).into_owned()).or_default().insert(suffix);
        }
        let directories = &self.record.directories;
        let existing_entries: FxHashSet<_> =
            directories.iter().map(|tracked| (&*tracked.path, &*tracked.suffix, tracked.identity)).collect();
        let mut new_directories = Vec::new();
        for directory in scan.vault.list_directories("") {
            let directory_key = normalize_key(directory);
            let identity = scan.inventory.get_directory_identity(directory);
            let matching_suffixes: Vec<&str> = if self.id.is_restricting && self.patterns.covers(&directory_key) {
                vec![""]
            } else {
                suffixes.get(&*directory_key).into_iter().flatten().map(String::as_str).collect()
            };
            for suffix in matching_suffixes
                .into_iter()
                .filter(|suffix| !existing_entries.contains(&(directory, suffix, identity)))
            {
                let path = directory.to_owned();
                let suffix = suffix.to_owned();
                new_directories.push(TrackedDirectory { path, suffix, identity, ..TrackedDirectory::default() });
            }
        }
        self.record.directories.append(&mut new_directories);
    }

    /// Moves each tracked directory to the path that has its identity now. Returns true if any moved.
    fn track_identities(&mut self, scan: Scan) -> bool {
        let mut by_identity: FxHashMap<u64, Vec<TrackedDirectory>> = FxHashMap::default();
        for directory in &self.record.directories {
            directory.identity.into_iter().for_each(|id| by_identity.entry(id).or_default().push(directory.clone()));
        }
        let mut has_moved = false;
        let mut found_identities = FxHashSet::default();
        for current_path in scan.vault.list_directories("") {
            let Some(identity) = scan.inventory.get_directory_identity(current_path) else { continue };
            let Some(tracked) = by_identity.get(&identity) else { continue };
            found_identities.insert(identity);
            for directory in tracked {
                if !tracked.iter().any(|other| other.path == current_path && other.suffix == directory.suffix) {
                    has_moved |= self.add_alias(scan, current_path, &directory.suffix);
                }
            }
        }
        let is_superseded = |directory: &mut TrackedDirectory| {
            !exists(scan, directory) && directory.identity.is_some_and(|identity| found_identities.contains(&identity))
        };
        self.record.directories.extract_if(.., is_superseded).count() > 0 || has_moved
    }

    /// Adds `directory` as an alias. Returns false if the rule already covers it entirely.
    fn add_alias(&mut self, scan: Scan, directory: &str, suffix: &str) -> bool {
        if self.id.is_restricting && self.patterns.covers(&normalize_key(directory)) {
            return false;
        }
        self.record.directories.push(TrackedDirectory {
            path: directory.to_owned(),
            suffix: suffix.to_owned(),
            identity: scan.inventory.get_directory_identity(directory),
            is_renamed: true,
            missing_since_ms: None,
        });
        self.compile_patterns(scan);
        self.mark_coverage_changed();
        true
    }

    /// Finds directories that were renamed by copying and deleting their files. Returns true if there was one.
    pub(super) fn infer_renamed_directories(&mut self, scan: Scan) -> bool {
        let mut tracked: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for directory in &self.record.directories {
            tracked.entry(directory.path.clone()).or_default().insert(directory.suffix.clone());
        }
        let mut has_added = false;
        for ((target, source), is_content_match) in self.list_rename_candidates(scan) {
            let Some(suffixes) = tracked.get(&source) else { continue };
            if self.is_renamed_directory(scan, &source, &target, is_content_match) {
                for suffix in suffixes {
                    if !self.aliases.contains(&format!("{target}{suffix}")) {
                        has_added |= self.add_alias(scan, &target, suffix);
                    }
                }
            }
        }
        has_added
    }

    /// Maps each pair of target and source directory to whether a file matched by more than its name.
    fn list_rename_candidates(&self, scan: Scan) -> BTreeMap<(String, String), bool> {
        let mut candidates = BTreeMap::new();
        let mut searched_names = FxHashSet::default();
        for (file_path, file) in &self.record.files {
            let mut add_pairs = |from: &str, to: &str, is_content_match: bool| {
                for (source, target) in list_parent_pairs(from, to) {
                    *candidates.entry((target.to_owned(), source.to_owned())).or_default() |= is_content_match;
                }
            };
            match (file.missing_since_ms, &file.origin) {
                (None, Some(origin)) => add_pairs(origin, file_path, !file.is_approximate),
                (Some(since_ms), _)
                    if since_ms >= self.record.settled_at_ms
                        && !scan.vault.has_directory(path::parent(file_path))
                        && searched_names.insert(name_hash(file_path)) =>
                {
                    let same_name_files = scan.vault.find_by_name(name_hash(file_path));
                    same_name_files.for_each(|candidate| add_pairs(file_path, &candidate.path, false));
                }
                _ => {}
            }
        }
        candidates
    }

    /// `target` must hold no file that was uncovered before. It must also have a counterpart for most tracked files
    /// of `source`, unless `source` is gone and a file matched by content.
    fn is_renamed_directory(&self, scan: Scan, source: &str, target: &str, is_content_match: bool) -> bool {
        let is_preexisting = |file: &File| {
            (file.stat.created < self.record.settled_at_ms || self.record.exempt_files.contains_key(&*file.path))
                && !scan.inventory.get(file).is_some_and(|file| self.covers(file))
        };
        if path::is_within(source, target) || scan.vault.list_files(target).any(is_preexisting) {
            return false;
        }
        let has_source = scan.vault.has_directory(source);
        let mut file_count = 0;
        let mut counterpart_count = 0;
        for (file_path, file) in self.record.files.range(format!("{source}/")..format!("{source}0")) {
            let has_counterpart = scan.vault.get_by_path(&format!("{target}{}", &file_path[source.len()..])).is_some();
            let exists = file.missing_since_ms.is_none();
            // While `source` exists, a file that is missing from it was moved individually.
            if exists || (!has_source && file.missing_since_ms >= Some(self.record.settled_at_ms)) {
                file_count += 1;
                counterpart_count += usize::from(has_counterpart);
            }
        }
        let has_majority = 2 * counterpart_count > file_count;
        if has_source { is_content_match && has_majority } else { is_content_match || has_majority }
    }

    pub(super) fn release_directories(&mut self, scan: Scan, is_target: impl Fn(&str) -> bool) {
        let is_released = |directory: &TrackedDirectory| is_target(&directory.format_pattern());
        if !self.record.directories.iter().any(|directory| directory.is_renamed && is_released(directory)) {
            return;
        }
        self.record.directories.retain(|directory| !is_released(directory));
        self.compile_patterns(scan);
        self.add_matching_directories(scan);
        self.mark_coverage_changed();
    }
}

#[cfg(test)]
mod tests {
    use super::list_parent_pairs;

    #[test]
    fn parent_pairs_end_where_the_names_differ() {
        let pairs: Vec<_> = list_parent_pairs("A/Old/Sub/x.md", "B/New/Sub/x.md").collect();
        assert_eq!(pairs, [("A/Old/Sub", "B/New/Sub"), ("A/Old", "B/New")]);
        assert_eq!(list_parent_pairs("Old/x.md", "New/y.md").count(), 0);
    }
}
