//! Loads a tracked rule, updates its record after a scan, and decides when to store it.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::inventory::{Changes, Inventory, ScannedFile};
use super::record::{Record, RuleId, TrackingIndex};
use crate::access::path_rules::Patterns;
use crate::text::fold::{keys_equal, normalize_key};
use crate::vault::{Vault, path};

/// A deleted file or directory is recognized if it reappears within this interval.
pub(super) const RETENTION_MS: f64 = 90.0 * 24.0 * 3_600_000.0;
/// This is the maximum duration of a directory copy, or of a rename by copying and deleting.
pub(super) const COPY_WINDOW_MS: f64 = 60_000.0;
/// The snapshot is rewritten once more files than this have changed since.
const MAX_SUMMARY_CHANGES: usize = 64;

/// Holds the inputs of one update of a rule.
#[derive(Clone, Copy)]
pub struct Scan<'a> {
    pub vault: &'a Vault,
    pub inventory: &'a Inventory,
    pub now_ms: f64,
}

impl<'a> Scan<'a> {
    pub(super) fn find_file(self, path: &str) -> Option<&'a ScannedFile> {
        self.inventory.get(self.vault.get_by_path(path)?)
    }
}

pub struct TrackedRule {
    pub(super) id: RuleId,
    pub(super) record: Record,
    /// Each alias is the rule's pattern at the new path of a renamed directory.
    pub(super) aliases: Vec<String>,
    /// The patterns are compiled from the rule and its aliases.
    pub(super) patterns: Patterns,
    /// This is true if every note has been read since the rule was loaded.
    pub(super) is_initialized: bool,
    /// This is true if a stored file of this rule was lost or corrupt when it was loaded.
    pub(super) is_damaged: bool,
    /// This is true if the rule matched an existing file or directory at the last update.
    pub(super) has_match: bool,
    /// These files have changed since the snapshot was written.
    pub(super) changed_paths: BTreeSet<String>,
    /// These keys of `Record::visible_notes` were added or went missing since the snapshot was written.
    pub(super) changed_visible_notes: BTreeSet<u64>,
    /// This is true if `Record::visible_notes` is populated, so that a note that it lacks is new.
    pub(super) has_visible_baseline: bool,
    pub(super) is_summary_stale: bool,
    pub(super) is_snapshot_stale: bool,
    /// This is true if what the rule covers has changed since the tracker last checked.
    pub(super) has_coverage_changed: bool,
    is_first_update: bool,
    /// This is true if all or part of the stored record is lost and no complete update has run since.
    is_recovering: bool,
}

impl TrackedRule {
    /// `index` is `None` if the index file is corrupt. `snapshot_json` is `None` if the snapshot file is missing.
    pub fn load(id: RuleId, index: Option<&TrackingIndex>, snapshot_json: Option<&str>, now_ms: f64) -> TrackedRule {
        let summary = index.and_then(|index| index.get_summary(&id)).cloned();
        let snapshot = snapshot_json.and_then(Record::parse_snapshot);
        let is_recovering = snapshot.is_none() && (snapshot_json.is_some() || summary.is_some() || index.is_none());
        let is_damaged = is_recovering || (snapshot.is_some() && summary.is_none());
        let changed_paths = summary.iter().flat_map(|summary| summary.files.keys().cloned()).collect();
        let changed_visible_notes = summary.iter().flat_map(|summary| summary.visible_notes.keys().copied()).collect();
        let is_snapshot_stale = snapshot.is_none();
        let record = match (snapshot, summary) {
            (Some(mut snapshot), Some(mut summary)) => {
                // The summary has every renamed file, so one that it lacks has been released.
                snapshot.files.retain(|_, file| file.origin.is_none());
                snapshot.files.append(&mut summary.files);
                snapshot.visible_notes.append(&mut summary.visible_notes);
                Record { files: snapshot.files, visible_notes: snapshot.visible_notes, ..summary }
            }
            (Some(record), None) | (None, Some(record)) => record,
            (None, None) => Record {
                directories: index.map(|index| index.migrate_directories(&id)).unwrap_or_default(),
                settled_at_ms: now_ms,
                ..Record::default()
            },
        };
        TrackedRule {
            patterns: Patterns::new(std::slice::from_ref(&id.text), id.is_restricting),
            id,
            record,
            aliases: Vec::new(),
            is_initialized: false,
            is_damaged,
            has_match: false,
            changed_paths,
            changed_visible_notes,
            has_visible_baseline: !is_snapshot_stale,
            is_summary_stale: is_damaged,
            is_snapshot_stale,
            has_coverage_changed: true,
            is_first_update: true,
            is_recovering,
        }
    }

    pub(super) fn covers(&self, file: &ScannedFile) -> bool {
        self.patterns.covers(&file.key) || self.record.files.get(&*file.path).is_some_and(|file| file.origin.is_some())
    }

    /// Returns the existing or deleted files that are covered only because they were renamed or copied.
    pub(super) fn list_moved_files(&self) -> impl Iterator<Item = &str> {
        self.record.files.iter().filter(|(_, file)| file.origin.is_some()).map(|(path, _)| path.as_str())
    }

    /// Returns true if an unread note could be a renamed covered note. During the initial load this requires a missing
    /// file.
    pub(super) fn may_match_unread_files(&self) -> bool {
        let is_recent = |since_ms: f64| since_ms >= self.record.settled_at_ms;
        self.id.is_restricting
            && (self.is_initialized
                || self.record.files.values().any(|file| file.missing_since_ms.is_some_and(is_recent)))
    }

    pub(super) fn needs_update(&self) -> bool {
        self.is_first_update
    }

    pub(super) fn mark_coverage_changed(&mut self) {
        self.has_coverage_changed = true;
        self.is_summary_stale = true;
        self.is_snapshot_stale = true;
    }

    /// Requires a complete directory listing. `is_complete` tells whether every note has been read too.
    pub(super) fn update(&mut self, scan: Scan, changes: &Changes, is_complete: bool) {
        let is_full_pass = std::mem::take(&mut self.is_first_update) || (is_complete && !self.is_initialized);
        let is_structural = is_full_pass || changes.is_structural;
        let find_changed = |path: &Rc<str>| scan.find_file(path);
        let changed_files: Vec<&ScannedFile> = if is_full_pass {
            scan.inventory.files().collect()
        } else {
            changes.paths.iter().filter_map(find_changed).collect()
        };
        if is_structural {
            self.update_directories(scan);
        }
        if self.id.is_restricting {
            let file_count = self.record.files.len();
            self.update_files(scan, &changed_files, is_structural, is_complete);
            if (is_structural || self.record.files.len() != file_count) && self.infer_renamed_directories(scan) {
                self.update_directories(scan);
            }
        }
        if is_structural || self.has_coverage_changed {
            self.has_match = self.matches_anything(scan);
        }
        if is_complete {
            if std::mem::take(&mut self.is_recovering) && self.id.is_restricting && !self.has_match {
                self.record.is_lost = true;
                self.mark_coverage_changed();
            }
            self.is_initialized = true;
            self.has_visible_baseline = true;
            self.record.settled_at_ms = self.record.settled_at_ms.max(scan.now_ms - COPY_WINDOW_MS);
        }
    }

    /// Returns true if the rule covers the whole vault because its files cannot be located.
    pub(super) fn is_closed(&self) -> bool {
        self.record.is_lost || (self.is_recovering && self.id.is_restricting && !self.has_match)
    }

    fn matches_anything(&self, scan: Scan) -> bool {
        scan.inventory.files().any(|file| self.covers(file))
            || scan.vault.list_directories("").any(|directory| self.patterns.covers(&normalize_key(directory)))
    }

    /// Stops covering the renamed files and directories at or below `target`, and ends the lost state if `target`
    /// is the rule itself. What the rule matches by path stays covered.
    pub(super) fn release(&mut self, scan: Scan, target: &str) {
        if self.record.is_lost && keys_equal(target, &self.id.text) {
            self.record.is_lost = false;
            self.mark_coverage_changed();
        }
        let target = normalize_key(target.trim_matches('/'));
        let is_target = |candidate: &str| path::is_within(&normalize_key(candidate), &target);
        if target.is_empty() || !self.id.is_restricting {
            return;
        }
        self.release_directories(scan, is_target);
        let patterns = &self.patterns;
        let is_released = |path: &String, _: &mut _| is_target(path) && !patterns.covers(&normalize_key(path));
        for (path, _) in self.record.files.extract_if(.., is_released).collect::<Vec<_>>() {
            self.record.exempt_files.extend(scan.find_file(&path).map(|file| (path, file.fingerprint)));
            self.mark_coverage_changed();
        }
        self.has_match = self.matches_anything(scan);
    }

    pub(super) fn needs_save(&self) -> bool {
        let Record { files, directories, is_lost, .. } = &self.record;
        let has_content = !files.is_empty() || !directories.is_empty() || *is_lost || self.is_damaged;
        self.is_summary_stale && has_content && !self.is_recovering
    }

    /// Writes the summary to `index`. Returns the snapshot's JSON if the snapshot must be rewritten too.
    pub(super) fn serialize(&mut self, index: &mut TrackingIndex) -> Option<String> {
        if let Some(stored_summary) = index.get_summary(&self.id) {
            self.merge_exempt_files(&stored_summary.exempt_files);
        }
        let change_count = self.changed_paths.len() + self.changed_visible_notes.len();
        let is_snapshot_due = self.is_snapshot_stale || change_count > MAX_SUMMARY_CHANGES;
        if is_snapshot_due {
            self.changed_paths.clear();
            self.changed_visible_notes.clear();
        }
        let Record { files, directories, exempt_files, visible_notes, settled_at_ms, is_lost } = &self.record;
        let files = files.iter().filter(|(path, file)| file.origin.is_some() || self.changed_paths.contains(*path));
        let summary = Record {
            files: files.map(|(path, file)| (path.clone(), file.clone())).collect(),
            directories: directories.clone(),
            exempt_files: exempt_files.clone(),
            visible_notes: self
                .changed_visible_notes
                .iter()
                .filter_map(|key| Some((*key, *visible_notes.get(key)?)))
                .collect(),
            settled_at_ms: *settled_at_ms,
            is_lost: *is_lost,
        };
        index.set_summary(&self.id, summary);
        is_snapshot_due.then(|| self.record.serialize_snapshot())
    }
}
