//! Preserves the coverage of path rules when files and directories are renamed.
//!
//! The [`Tracker`] compares the catalogue with its last scan before any call sees it, and derives the effective
//! [`PathRules`] of a grant. It does no I/O: the engine loads and stores its records.

mod directories;
mod files;
mod inventory;
mod record;
mod report;
mod rule;
mod similarity;
mod sketch;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use super::path_rules::{Coverage, PathRules};
use crate::host::Entry;
use crate::protocol::Grant;
use crate::text::fold::normalize_key;
use crate::vault::Vault;
use inventory::{Inventory, is_unread};
pub use record::{INDEX_FILE, RuleId, TrackingIndex};
pub use report::{RuleReport, RuleReportKind};
use rule::Scan;
pub use rule::TrackedRule;

const MAX_CACHED_GRANTS: usize = 32;
/// This is the maximum delay between a watcher's events for the old and the new path of a renamed directory.
const RENAME_EVENT_DELAY_MS: f64 = 5_000.0;

/// Stores the state of the owner's notices about one rule.
#[derive(Default)]
struct NotificationState {
    problem: Option<RuleReportKind>,
    /// This is true if the rule has matched anything since it was loaded.
    has_matched: bool,
    renamed_paths: BTreeSet<String>,
}

#[derive(Default)]
pub struct Tracker {
    /// The set has the rules of all clients. A rule that is absent from `rules` is not loaded yet.
    configured: BTreeSet<RuleId>,
    rules: BTreeMap<RuleId, TrackedRule>,
    inventory: Inventory,
    /// These unread notes may have been renamed from a covered path.
    unclassified_keys: Vec<Rc<str>>,
    /// The cache has the effective rules of the most recently used grants.
    cache: VecDeque<Rc<PathRules>>,
    notified: BTreeMap<RuleId, NotificationState>,
    has_unreported_changes: bool,
}

fn list_rule_ids(texts: &[String], is_restricting: bool) -> impl Iterator<Item = RuleId> {
    texts.iter().map(move |text| RuleId { text: text.clone(), is_restricting })
}

impl Tracker {
    pub fn configure(&mut self, grants: &[Grant]) {
        let lists =
            grants.iter().flat_map(|grant| [(&grant.allow, false), (&grant.deny, true), (&grant.read_only, true)]);
        self.configured = lists.flat_map(|(texts, is_restricting)| list_rule_ids(texts, is_restricting)).collect();
        self.rules.retain(|id, _| self.configured.contains(id));
        self.notified.retain(|id, _| self.configured.contains(id));
        self.cache.clear();
    }

    pub fn is_active(&self) -> bool {
        !self.configured.is_empty()
    }

    pub fn list_unloaded_rules(&self) -> Vec<RuleId> {
        self.configured.iter().filter(|id| !self.rules.contains_key(id)).cloned().collect()
    }

    pub fn add_rule(&mut self, rule: TrackedRule) {
        if !self.configured.contains(&rule.id) {
            return;
        }
        let aliases = rule.record.directories.iter().filter(|directory| directory.is_renamed);
        let reported_paths =
            aliases.map(|alias| alias.format_pattern()).chain(rule.list_moved_files().map(String::from));
        self.notified.insert(
            rule.id.clone(),
            NotificationState { renamed_paths: reported_paths.collect(), ..NotificationState::default() },
        );
        self.rules.insert(rule.id.clone(), rule);
    }

    /// Records `entry`. The caller must pass every entry that the host reports.
    pub fn record_entry(&mut self, entry: &Entry) {
        self.inventory.record_entry(entry);
    }

    pub fn record_client_writes<'a>(&mut self, paths: impl Iterator<Item = &'a str>) {
        if self.is_active() {
            paths.for_each(|path| self.inventory.record_client_write(path));
        }
    }

    /// Returns true if restricted calls should wait until the remaining notes are read.
    pub fn has_unclassified_files(&self) -> bool {
        !self.unclassified_keys.is_empty()
    }

    /// Classifies the files that changed since the last update. Before the first update `vault` must be fully listed.
    pub fn update(&mut self, vault: &Vault, is_listed: bool, now_ms: f64) {
        let needs_first_update = is_listed && self.rules.values().any(TrackedRule::needs_update);
        let needs_completion = is_listed && self.rules.values().any(|rule| !rule.is_initialized);
        if self.rules.is_empty() || !(self.inventory.is_stale(vault) || needs_first_update || needs_completion) {
            return;
        }
        let changes = self.inventory.scan(vault);
        let has_unread_files = self.inventory.has_unread_files();
        let scan = Scan { vault, inventory: &self.inventory, now_ms };
        for rule in self.rules.values_mut().filter(|rule| is_listed || !rule.needs_update()) {
            let had_match = rule.has_match;
            rule.update(scan, &changes, is_listed && !has_unread_files);
            self.has_unreported_changes |= changes.is_structural || needs_completion || rule.has_coverage_changed;
            rule.has_coverage_changed |= rule.has_match != had_match;
        }
        let unclassified_keys = if has_unread_files && self.rules.values().any(TrackedRule::may_match_unread_files) {
            vault.list_files("").filter(|file| is_unread(file)).map(|file| file.key.clone()).collect()
        } else {
            Vec::new()
        };
        if self.unclassified_keys != unclassified_keys {
            self.unclassified_keys = unclassified_keys;
            self.cache.clear();
        }
    }

    /// Returns the rules of `grant`, extended to the current paths of the files that they cover.
    pub fn get_rules(&mut self, grant: &Grant) -> Rc<PathRules> {
        for rule in self.rules.values_mut() {
            if std::mem::take(&mut rule.has_coverage_changed) {
                self.cache.clear();
            }
        }
        if let Some(rules) = self.cache.iter().find(|rules| rules.matches_grant(grant)) {
            return rules.clone();
        }
        let lists = [(&grant.allow, false), (&grant.deny, true), (&grant.read_only, true)];
        let coverage = lists.map(|(texts, is_restricting)| self.compute_coverage(texts, is_restricting));
        let rules = Rc::new(PathRules::new(grant, coverage));
        self.cache.push_front(rules.clone());
        self.cache.truncate(MAX_CACHED_GRANTS);
        rules
    }

    fn compute_coverage(&self, texts: &[String], is_restricting: bool) -> Coverage {
        let mut coverage = Coverage { patterns: texts.to_vec(), ..Coverage::default() };
        for id in list_rule_ids(texts, is_restricting).filter(|id| self.configured.contains(id)) {
            match self.rules.get(&id).filter(|rule| !rule.needs_update() && !rule.is_closed()) {
                Some(rule) => {
                    coverage.patterns.extend(rule.aliases.iter().cloned());
                    coverage.file_keys.extend(rule.list_moved_files().map(|path| normalize_key(path).into()));
                    if rule.may_match_unread_files() {
                        coverage.file_keys.extend(self.unclassified_keys.iter().cloned());
                    }
                }
                None if is_restricting => coverage.patterns.push("**".to_owned()),
                None => {}
            }
        }
        coverage
    }

    /// Stops covering the renamed path or lost rule `target`.
    pub fn release_path(&mut self, vault: &Vault, target: &str, now_ms: f64) {
        let scan = Scan { vault, inventory: &self.inventory, now_ms };
        self.rules.values_mut().for_each(|rule| rule.release(scan, target));
        self.has_unreported_changes = true;
    }

    pub fn list_reports(&self, vault: &Vault, now_ms: f64) -> Vec<RuleReport> {
        let scan = Scan { vault, inventory: &self.inventory, now_ms };
        let describe_rule =
            |rule: &TrackedRule| rule.describe_problem(scan).into_iter().chain(rule.describe_renames(scan));
        self.rules.values().flat_map(describe_rule).collect()
    }

    /// Returns the pending notices for the owner. `release_hint` is the sentence that explains how to release a path.
    pub fn take_notices(&mut self, vault: &Vault, now_ms: f64, release_hint: &str) -> Vec<String> {
        let mut notices = Vec::new();
        if !std::mem::take(&mut self.has_unreported_changes) {
            return notices;
        }
        let scan = Scan { vault, inventory: &self.inventory, now_ms };
        for rule in self.rules.values_mut().filter(|rule| rule.is_initialized) {
            let notified = self.notified.entry(rule.id.clone()).or_default();
            if std::mem::take(&mut rule.is_damaged) && !rule.record.is_lost {
                notices.push(format!(
                    "The tracking data of the folder rule \"{}\" was missing or corrupt, and has been rebuilt. \
                     Check that the rule still covers the notes that were renamed.",
                    rule.id.text
                ));
            }
            notified.has_matched |= rule.has_match;
            let mut missing_times = rule.record.directories.iter().filter_map(|directory| directory.missing_since_ms);
            if notified.has_matched
                && !rule.has_match
                && missing_times.any(|since_ms| now_ms - since_ms < RENAME_EVENT_DELAY_MS)
            {
                // The directory may have been renamed, so a later call decides.
                self.has_unreported_changes = true;
            } else if notified.problem != rule.get_problem() {
                notified.problem = rule.get_problem();
                notices.extend(rule.describe_problem(scan).map(|report| match report.release_target {
                    Some(_) => format!("{} {release_hint}", report.message),
                    None => report.message,
                }));
            }
            let mut new_paths = rule.list_renamed_paths(scan);
            let reported_paths = std::mem::replace(&mut notified.renamed_paths, new_paths.iter().cloned().collect());
            new_paths.retain(|path| !reported_paths.contains(path));
            if !new_paths.is_empty() {
                let message = rule.format_rename_message(&new_paths);
                notices.push(if rule.id.is_restricting { format!("{message} {release_hint}") } else { message });
            }
        }
        notices
    }

    pub fn needs_save(&self) -> bool {
        self.rules.values().any(TrackedRule::needs_save)
    }

    /// Returns the name and text of each file to store, the index last, and marks the rules as saved.
    pub fn take_state_files(&mut self, mut index: TrackingIndex) -> Vec<(String, String)> {
        let mut files = Vec::new();
        for rule in self.rules.values_mut() {
            // Restores a summary that was lost with the index while the process ran.
            rule.is_summary_stale |= index.get_summary(&rule.id).is_none();
            if rule.needs_save() {
                files.extend(rule.serialize(&mut index).map(|json| (rule.id.format_snapshot_name(), json)));
                rule.is_summary_stale = false;
                rule.is_snapshot_stale = false;
            }
        }
        files.push((INDEX_FILE.to_owned(), index.serialize()));
        files
    }

    /// Marks all rules as unsaved after the files of [`Tracker::take_state_files`] could not be stored.
    pub fn mark_unsaved(&mut self) {
        self.rules.values_mut().for_each(|rule| (rule.is_summary_stale, rule.is_snapshot_stale) = (true, true));
    }
}
