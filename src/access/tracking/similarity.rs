//! Tracks a note that was renamed and edited, so that neither its identity nor its content hash matches.

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::inventory::ScannedFile;
use super::record::{TrackedFile, VisibleNote};
use super::rule::{COPY_WINDOW_MS, Scan, TrackedRule};
use crate::note::link::name_hash;
use crate::vault::path;

/// At most this many missing notes are indexed per sketch hash. The limit keeps matching linear if notes share a
/// template.
const MAX_POSTINGS: usize = 8;

fn hash_path(file: &ScannedFile) -> u64 {
    xxh3_64(file.key.as_bytes())
}

impl TrackedRule {
    /// Records since when each uncovered note of `changed_files` has been visible.
    pub(super) fn record_visible_notes(&mut self, scan: Scan, changed_files: &[&ScannedFile], is_structural: bool) {
        if is_structural {
            self.mark_missing_visible_notes(scan);
        }
        // A renamed visible note keeps its `first_seen_ms`.
        let mut first_seen_by_key: FxHashMap<u64, f64> = FxHashMap::default();
        if is_structural || !self.is_initialized {
            let missing = self.record.visible_notes.values().filter(|note| note.missing_since_ms.is_some());
            let exempt = self.record.exempt_files.values().map(|fingerprint| (*fingerprint, 0.0));
            for (fingerprint, first_seen_ms) in missing.map(|note| (note.fingerprint, note.first_seen_ms)).chain(exempt)
            {
                first_seen_by_key.extend(fingerprint.list_keys().map(|key| (key, first_seen_ms)));
            }
        }
        let mut unsaved_files = Vec::new();
        for file in changed_files.iter().filter(|file| path::format(&file.path).is_some()) {
            if self.covers(file) || (file.is_unread && self.has_visible_baseline) {
                continue;
            }
            let path_hash = hash_path(file);
            let fingerprint = file.fingerprint;
            let previous = self.record.visible_notes.get(&path_hash);
            let first_seen_ms = if file.is_client_written || !self.has_visible_baseline {
                0.0
            } else {
                (fingerprint.list_keys().filter_map(|key| first_seen_by_key.get(&key).copied()))
                    .fold(previous.map_or(scan.now_ms, |note| note.first_seen_ms), f64::min)
            };
            if previous.is_none_or(|note| note.first_seen_ms != first_seen_ms || note.missing_since_ms.is_some()) {
                self.changed_visible_notes.insert(path_hash);
            }
            self.record
                .visible_notes
                .insert(path_hash, VisibleNote { fingerprint, first_seen_ms, missing_since_ms: None });
            if self.has_visible_baseline && self.changed_visible_notes.contains(&path_hash) {
                unsaved_files.push(*file);
            }
        }
        // A note that cannot match a tracked file after a restart needs no save of its own.
        if !self.is_summary_stale && !unsaved_files.is_empty() {
            let names: FxHashSet<u64> = unsaved_files.iter().map(|file| name_hash(&file.path)).collect();
            let hashes: FxHashSet<&u32> = unsaved_files.iter().flat_map(|file| file.get_sketch().hashes()).collect();
            self.is_summary_stale = self.record.files.iter().any(|(path, file)| {
                names.contains(&name_hash(path)) || file.sketch.hashes().iter().any(|hash| hashes.contains(hash))
            });
        }
    }

    /// Keeps a missing note for `COPY_WINDOW_MS`, because some programs save by deleting and creating the file.
    fn mark_missing_visible_notes(&mut self, scan: Scan) {
        let existing_path_hashes: FxHashSet<u64> = scan.inventory.files().map(hash_path).collect();
        self.record.visible_notes.retain(|path_hash, note| {
            if note.missing_since_ms.is_none() && !existing_path_hashes.contains(path_hash) {
                note.missing_since_ms = Some(scan.now_ms);
                self.changed_visible_notes.insert(*path_hash);
                self.is_summary_stale = true;
            }
            let is_expired = note.missing_since_ms.is_some_and(|since_ms| scan.now_ms - since_ms > COPY_WINDOW_MS);
            self.is_snapshot_stale |= is_expired;
            !is_expired
        });
    }

    /// Covers each note that appeared within `COPY_WINDOW_MS` and has the name of a missing note or similar text.
    pub(super) fn match_similar_notes(&mut self, scan: Scan, changed_files: &[&ScannedFile]) {
        let is_missing = |file: &TrackedFile| file.missing_since_ms.is_some() && !file.is_copy;
        if !self.record.files.values().any(is_missing) {
            return;
        }
        let is_new = |file: &&ScannedFile| {
            let note = self.record.visible_notes.get(&hash_path(file));
            note.is_some_and(|note| scan.now_ms - note.first_seen_ms <= COPY_WINDOW_MS)
                && !self.record.exempt_files.contains_key(&*file.path)
        };
        let client_writes = changed_files.iter().copied().filter(|file| file.is_client_written);
        let candidates: Vec<&ScannedFile> = (scan.inventory.files().filter(is_new).chain(client_writes))
            .filter(|file| file.fingerprint.hash.is_some() && !self.covers(file))
            .collect();
        if candidates.is_empty() {
            return;
        }
        let notes = scan.inventory.files().filter(|file| path::format(&file.path).is_some());
        let note_identities: FxHashSet<u64> = notes.filter_map(|file| file.fingerprint.identity).collect();
        let matched_origins: FxHashSet<&str> =
            self.record.files.values().filter_map(|file| file.origin.as_deref()).collect();
        let mut by_name = FxHashMap::default();
        let mut by_hash: FxHashMap<u32, Vec<(&String, &TrackedFile)>> = FxHashMap::default();
        for (path, file) in self.record.files.iter().filter(|(_, file)| is_missing(file)) {
            let is_recent = file.missing_since_ms >= Some(self.record.settled_at_ms);
            let has_moved = file.fingerprint.identity.is_some_and(|identity| note_identities.contains(&identity));
            if has_moved || (!is_recent && matched_origins.contains(path.as_str())) {
                continue;
            }
            if is_recent {
                by_name.insert(name_hash(path), path);
            }
            for hash in file.sketch.hashes() {
                let postings = by_hash.entry(*hash).or_default();
                if postings.len() < MAX_POSTINGS {
                    postings.push((path, file));
                }
            }
        }
        let find_origin = |file: &ScannedFile| {
            let find_similar = || {
                let sketch = file.get_sketch();
                let postings = sketch.hashes().iter().filter_map(|hash| by_hash.get(hash)).flatten();
                Some(postings.filter_map(|(path, origin)| Some((sketch.score_match(&origin.sketch)?, *path))).max()?.1)
            };
            by_name.get(&name_hash(&file.path)).copied().or_else(find_similar).cloned()
        };
        let matches: Vec<_> = candidates.into_iter().filter_map(|file| Some((file, find_origin(file)?))).collect();
        for (file, origin) in matches {
            if file.is_client_written {
                // Other processes read this exemption.
                self.exempt_file(file);
            } else {
                self.record.visible_notes.remove(&hash_path(file));
                self.cover_file(
                    file,
                    TrackedFile { origin: Some(origin), is_approximate: true, ..TrackedFile::default() },
                );
            }
        }
    }
}
