//! Defines the stored format of rule tracking.
//!
//! Each rule has a snapshot file with its whole [`Record`]. The index file, which all processes share, holds a summary
//! of each record: everything but the files that are unchanged since the snapshot and that the rule matches by path.
//! So an edit rewrites only the index, and either file restores the renamed paths if the other is lost.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::inventory::{Fingerprint, compute_identity};
use super::sketch::Sketch;
use crate::access::path_rules::split_rule;
use crate::text::fold::keys_equal;

pub const INDEX_FILE: &str = "rule-folders.json";
const FORMAT_VERSION: u32 = 2;

/// The identifier of a rule is its configured text and its kind. Deny and read-only rules are tracked identically.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RuleId {
    pub text: String,
    pub is_restricting: bool,
}

impl RuleId {
    fn format_index_key(&self) -> String {
        format!("{}:{}", if self.is_restricting { "restrict" } else { "allow" }, self.text)
    }

    pub fn format_snapshot_name(&self) -> String {
        format!("rule-{:016x}.json", xxh3_64(self.format_index_key().as_bytes()))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub files: BTreeMap<String, TrackedFile>,
    pub directories: Vec<TrackedDirectory>,
    /// These files stay uncovered although they match a tracked file: earlier duplicates, clients' writes, released
    /// files.
    pub exempt_files: BTreeMap<String, Fingerprint>,
    /// Maps the path hash of each uncovered note to its state. A summary has only those that changed since the snapshot.
    #[serde(default)]
    pub visible_notes: BTreeMap<u64, VisibleNote>,
    /// An uncovered file that was created before this time is not part of a copy in progress.
    pub settled_at_ms: f64,
    /// Tracking data was lost and the rule matched nothing, so it covers the whole vault until the owner releases it.
    pub is_lost: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TrackedFile {
    pub fingerprint: Fingerprint,
    #[serde(default)]
    pub sketch: Sketch,
    /// This is true if the file matched `origin` only by name or similarity.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_approximate: bool,
    /// This is the fingerprint of the file that this one replaced at the same path. It may reappear elsewhere.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced: Option<Fingerprint>,
    /// The file was renamed or copied from this path. It is `None` if the rule matches the file's own path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    /// This is true if the file at `origin` has existed ever since. An edit of such a copy ends its tracking.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_copy: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing_since_ms: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VisibleNote {
    pub fingerprint: Fingerprint,
    /// The value is 0 for a note that predates the rule or that a client wrote.
    pub first_seen_ms: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing_since_ms: Option<f64>,
}

/// Describes a directory such that `path` followed by `suffix` is covered.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TrackedDirectory {
    pub path: String,
    /// The suffix is the remainder of the rule. It is empty or starts with a slash.
    pub suffix: String,
    pub identity: Option<u64>,
    /// This is true if the directory got `path` by a rename, which makes it an alias of the rule.
    pub is_renamed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing_since_ms: Option<f64>,
}

impl TrackedDirectory {
    pub fn format_pattern(&self) -> String {
        format!("{}{}", self.path, self.suffix)
    }
}

#[derive(Serialize, Deserialize)]
struct Snapshot<R> {
    version: u32,
    record: R,
}

impl Record {
    pub fn parse_snapshot(json: &str) -> Option<Record> {
        let snapshot: Snapshot<Record> = serde_json::from_str(json).ok()?;
        (snapshot.version == FORMAT_VERSION).then_some(snapshot.record)
    }

    pub fn serialize_snapshot(&self) -> String {
        serde_json::to_string(&Snapshot { version: FORMAT_VERSION, record: self }).expect("a record serializes")
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct TrackingIndex {
    version: u32,
    #[serde(default)]
    rules: BTreeMap<String, Record>,
    /// Version 1 stored the last detected locations of each directory path in a rule. The field is preserved for the
    /// rules of processes that have not started since the upgrade.
    #[serde(default, rename = "folders", skip_serializing_if = "Vec::is_empty")]
    legacy_directories: Vec<(String, Vec<LegacyDirectory>)>,
}

#[derive(Serialize, Deserialize)]
struct LegacyDirectory {
    path: String,
    /// The identity consists of the inode number, a hyphen, and the creation time in nanoseconds.
    identity: String,
}

impl LegacyDirectory {
    fn parse_identity(&self) -> Option<u64> {
        let (inode, created_ns) = self.identity.split_once('-')?;
        compute_identity(inode.parse().ok()?, (created_ns.parse::<u64>().ok()? / 1_000_000) as f64)
    }
}

impl TrackingIndex {
    /// Returns `None` if `json` is corrupt or has an unknown version.
    pub fn parse(json: &str) -> Option<TrackingIndex> {
        serde_json::from_str(json).ok().filter(|index: &Self| (1..=FORMAT_VERSION).contains(&index.version))
    }

    pub fn serialize(mut self) -> String {
        self.version = FORMAT_VERSION;
        serde_json::to_string(&self).expect("the index serializes")
    }

    pub fn get_summary(&self, id: &RuleId) -> Option<&Record> {
        self.rules.get(&id.format_index_key())
    }

    pub fn set_summary(&mut self, id: &RuleId, summary: Record) {
        self.rules.insert(id.format_index_key(), summary);
    }

    /// Converts what version 1 stored about the directories along the rule `id`.
    pub fn migrate_directories(&self, id: &RuleId) -> Vec<TrackedDirectory> {
        let mut directories = Vec::new();
        for (prefix, suffix) in split_rule(&id.text) {
            let legacy_directories = self
                .legacy_directories
                .iter()
                .filter(|(name, _)| keys_equal(name, &prefix))
                .flat_map(|(_, entries)| entries);
            directories.extend(legacy_directories.map(|legacy| TrackedDirectory {
                path: legacy.path.clone(),
                suffix: suffix.clone(),
                identity: legacy.parse_identity(),
                is_renamed: !keys_equal(&legacy.path, &prefix),
                missing_since_ms: None,
            }));
        }
        directories
    }
}
