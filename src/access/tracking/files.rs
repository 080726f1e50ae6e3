//! Tracks the files of a restricting rule by identity and by content.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::inventory::{Fingerprint, ScannedFile};
use super::record::TrackedFile;
use super::rule::{RETENTION_MS, Scan, TrackedRule};
use crate::vault::path;

impl TrackedRule {
    pub(super) fn update_files(
        &mut self,
        scan: Scan,
        changed_files: &[&ScannedFile],
        is_structural: bool,
        is_complete: bool,
    ) {
        if is_structural {
            self.mark_missing_files(scan);
        }
        self.match_files(scan, changed_files);
        // New hashes are omitted until every note is read, because read order does not imply creation order.
        let new_hashes = self.record_fingerprints(changed_files, self.is_initialized || is_complete);
        if !new_hashes.is_empty() {
            if self.is_initialized {
                self.match_files(scan, changed_files);
            }
            let has_new_hash =
                |file: &&ScannedFile| file.fingerprint.hash.is_some_and(|hash| new_hashes.contains(&hash));
            scan.inventory.files().filter(has_new_hash).for_each(|duplicate| self.exempt_file(duplicate));
        }
        self.record_visible_notes(scan, changed_files, is_structural);
        self.match_similar_notes(scan, changed_files);
        if is_structural {
            self.prune_files(scan);
        }
    }

    /// Tracks `file` as renamed or copied. `tracked` says how it matched.
    pub(super) fn cover_file(&mut self, file: &ScannedFile, tracked: TrackedFile) {
        let tracked = TrackedFile { fingerprint: file.fingerprint, sketch: file.get_sketch().clone(), ..tracked };
        self.record.files.insert(file.path.to_string(), tracked);
        self.mark_coverage_changed();
    }

    pub(super) fn exempt_file(&mut self, file: &ScannedFile) {
        if !self.covers(file) {
            let previous = self.record.exempt_files.insert(file.path.to_string(), file.fingerprint);
            self.is_summary_stale |= previous != Some(file.fingerprint);
            self.is_snapshot_stale |= previous.is_none();
        }
    }

    fn mark_missing_files(&mut self, scan: Scan) {
        for (path, file) in &mut self.record.files {
            let is_missing = |path: &str| scan.vault.get_by_path(path).is_none();
            let missing_since_ms = is_missing(path).then(|| file.missing_since_ms.unwrap_or(scan.now_ms));
            let is_copy = file.is_copy && !file.origin.as_deref().is_some_and(is_missing);
            if (missing_since_ms, is_copy) != (file.missing_since_ms, file.is_copy) {
                file.missing_since_ms = missing_since_ms;
                file.is_copy = is_copy;
                self.changed_paths.insert(path.clone());
                self.is_summary_stale = true;
            }
        }
    }

    /// Covers each file of `changed_files` that has the identity or the content of a tracked file.
    fn match_files(&mut self, scan: Scan, changed_files: &[&ScannedFile]) {
        let candidates: Vec<&ScannedFile> = changed_files.iter().copied().filter(|file| !self.covers(file)).collect();
        let list_keys = Fingerprint::list_keys;
        let mut origins: FxHashMap<u64, Vec<&str>> =
            candidates.iter().flat_map(|file| list_keys(file.fingerprint)).map(|key| (key, Vec::new())).collect();
        if origins.is_empty() {
            return;
        }
        let has_client_writes = candidates.iter().any(|file| file.is_client_written);
        let mut missing_names = FxHashSet::default();
        for (path, file) in &self.record.files {
            for key in list_keys(file.fingerprint).chain(file.replaced.into_iter().flat_map(list_keys)) {
                origins.entry(key).and_modify(|paths| paths.push(path));
            }
            if has_client_writes && file.missing_since_ms.is_some() {
                missing_names.insert(path::name(path));
            }
        }
        let exempt_hashes: FxHashMap<u64, Option<u64>> =
            self.record.exempt_files.values().filter_map(|exempt| Some((exempt.identity?, exempt.hash))).collect();
        let mut matches = Vec::new();
        let mut exemptions = Vec::new();
        for file in candidates {
            let Fingerprint { identity, hash } = file.fingerprint;
            let find_origin = |key: Option<u64>| {
                let paths = origins.get(&key?)?;
                let has_same_name = |origin: &&&str| path::name(origin) == path::name(&file.path);
                paths.iter().take(64).find(has_same_name).or(paths.first()).map(|origin| origin.to_string())
            };
            let exempt_hash = identity.and_then(|identity| exempt_hashes.get(&identity));
            let is_content_exempt = file.is_client_written
                || exempt_hash == Some(&hash)
                || self.record.exempt_files.get(&*file.path).is_some_and(|exempt| exempt.hash == hash);
            match (find_origin(identity), find_origin(hash)) {
                (Some(origin), _) if exempt_hash.is_none() => matches.push((file, origin, false)),
                (None, Some(origin)) if !is_content_exempt => {
                    let is_copy = scan.vault.get_by_path(&origin).is_some();
                    matches.push((file, origin, is_copy));
                }
                (None, None) if !(file.is_client_written && missing_names.contains(path::name(&file.path))) => {}
                _ => exemptions.push(file),
            }
        }
        exemptions.into_iter().for_each(|file| self.exempt_file(file));
        for (file, origin, is_copy) in matches {
            self.cover_file(file, TrackedFile { origin: Some(origin), is_copy, ..TrackedFile::default() });
        }
    }

    /// Stores the fingerprint of each covered file in `changed_files`. Returns the hashes that are new.
    fn record_fingerprints(&mut self, changed_files: &[&ScannedFile], includes_hashes: bool) -> FxHashSet<u64> {
        let mut new_hashes = FxHashSet::default();
        let mut new_identities = FxHashSet::default();
        for file in changed_files {
            if !self.covers(file) {
                continue;
            }
            self.record.exempt_files.remove(&*file.path);
            let tracked = self.record.files.entry(file.path.to_string()).or_default();
            let old_fingerprint = tracked.fingerprint;
            let new_fingerprint = Fingerprint {
                identity: file.fingerprint.identity.or(old_fingerprint.identity),
                hash: file.fingerprint.hash.filter(|_| includes_hashes).or(old_fingerprint.hash),
            };
            if new_fingerprint == old_fingerprint {
                continue;
            }
            if tracked.is_copy && new_fingerprint.hash != old_fingerprint.hash {
                self.record.files.remove(&*file.path);
                self.mark_coverage_changed();
                continue;
            }
            if new_fingerprint.identity != old_fingerprint.identity {
                tracked.replaced = old_fingerprint.identity.map(|_| old_fingerprint);
                new_identities.extend(new_fingerprint.identity);
            }
            if new_fingerprint.hash != old_fingerprint.hash {
                tracked.sketch = file.get_sketch().clone();
            }
            tracked.fingerprint = new_fingerprint;
            new_hashes.extend(new_fingerprint.hash.filter(|_| new_fingerprint.hash != old_fingerprint.hash));
            self.changed_paths.insert(file.path.to_string());
            self.is_summary_stale = true;
        }
        self.record.exempt_files.retain(|_, exempt| exempt.identity.is_none_or(|id| !new_identities.contains(&id)));
        new_hashes
    }

    /// Removes the entries of files that have been missing for `RETENTION_MS`, and of the intermediate paths of a file
    /// that was renamed again.
    fn prune_files(&mut self, scan: Scan) {
        let files = &mut self.record.files;
        let list_existing_files = || files.values().filter(|file| file.missing_since_ms.is_none());
        let identities: FxHashSet<u64> = list_existing_files().filter_map(|file| file.fingerprint.identity).collect();
        let origins: FxHashSet<String> = list_existing_files().filter_map(|file| file.origin.clone()).collect();
        let file_count = files.len();
        files.retain(|path, file| match (file.missing_since_ms, &file.origin) {
            (None, _) => true,
            (Some(since_ms), _) if scan.now_ms - since_ms > RETENTION_MS => false,
            (Some(_), None) => true,
            (Some(_), Some(_)) => {
                !origins.contains(path) && file.fingerprint.identity.is_none_or(|id| !identities.contains(&id))
            }
        });
        if files.len() != file_count {
            self.mark_coverage_changed();
        }
        if !self.record.exempt_files.is_empty() {
            let hashes: FxHashSet<_> = self.record.files.values().map(|file| file.fingerprint.hash).collect();
            self.record
                .exempt_files
                .retain(|path, file| scan.vault.get_by_path(path).is_some() || hashes.contains(&file.hash));
        }
    }

    /// Merges the exemptions that another process stored, since only that process records its clients' writes.
    pub(super) fn merge_exempt_files(&mut self, stored_exemptions: &BTreeMap<String, Fingerprint>) {
        for (path, exempt) in stored_exemptions {
            let is_same = |file: &TrackedFile| (file.is_copy || file.is_approximate) && file.fingerprint == *exempt;
            if self.record.files.get(path).is_some_and(is_same) {
                self.record.files.remove(path);
                self.record.exempt_files.insert(path.clone(), *exempt);
                self.mark_coverage_changed();
            }
        }
    }
}
