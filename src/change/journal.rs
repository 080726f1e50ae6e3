//! Defines the stored record of a change. It is written as [`PENDING_FILE`] before the first op and renamed after the
//! last. Both happen under one lock, so a pending record that exists when the lock is acquired results from a failure.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::purge::PurgePlan;
use super::{Op, state_file};
use crate::error::Result;
use crate::host::Step;
use crate::limits::{MAX_JOURNAL_BYTES, MAX_JOURNAL_CHANGES, MAX_JOURNAL_DAYS};

const FORMAT_VERSION: u32 = 1;
pub const PENDING_FILE: &str = "pending.json";
/// This file stores the pending change's id and its current phase, unless that is the first. A phase number after the
/// last means that the change is committed.
pub const PROGRESS_FILE: &str = "progress.txt";
/// This file lists the files that the last recovery could not roll back.
pub const RECOVERY_REPORT_FILE: &str = "recovery.json";
/// The file name of every committed record has this prefix.
pub const PREFIX: &str = "change-";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    pub id: String,
    pub client: String,
    pub command: String,
    /// The timestamp is in milliseconds since the Unix epoch.
    #[serde(rename = "at")]
    pub timestamp_ms: f64,
    pub ops: Vec<Op>,
    /// These notes had an unresolved link to a name that a move of this change affects.
    #[serde(rename = "bystanders", default, skip_serializing_if = "Vec::is_empty")]
    pub unresolved_sources: Vec<String>,
    /// These state files are renamed atomically with the ops: an undone record or an accepted proposal.
    #[serde(rename = "marks", default, skip_serializing_if = "Vec::is_empty")]
    pub state_renames: Vec<StateRename>,
    /// If the plan is not empty, the record stays pending until the purge completes, and only its tombstone is kept.
    #[serde(rename = "erasure", default, skip_serializing_if = "PurgePlan::is_empty")]
    pub purge_plan: PurgePlan,
    /// A tombstone replaces the record of a permanent delete, so that `undo` does not treat the preceding change as the
    /// latest.
    #[serde(rename = "is_remnant", default, skip_serializing_if = "std::ops::Not::not")]
    pub is_tombstone: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StateRename {
    pub from: String,
    pub to: String,
}

impl StateRename {
    pub fn to_step(&self) -> Step {
        state_file::rename(&self.from, &self.to)
    }
}

/// Describes an entry of the state directory. Its name encodes the id, the client and the status of a record or
/// proposal.
#[derive(Clone, Debug)]
pub struct StateFile {
    pub name: String,
    pub size: f64,
}

/// Returns a new change id. Ids sort by `timestamp_ms`.
pub fn generate_id(timestamp_ms: f64, salt: &str) -> String {
    format!("{:011x}{:03x}", timestamp_ms as u64, xxh3_64(salt.as_bytes()) & 0xfff)
}

pub fn hash_client_name(client: &str) -> String {
    format!("{:012x}", xxh3_64(client.as_bytes()) >> 16)
}

/// Returns the file name that the record `name` has after its change is undone.
pub fn undone_file_name(name: &str) -> String {
    format!("{name}.undone")
}

impl Record {
    pub fn new(
        id: String,
        client: &str,
        command: &str,
        timestamp_ms: f64,
        ops: Vec<Op>,
        unresolved_sources: Vec<String>,
    ) -> Record {
        Record {
            version: FORMAT_VERSION,
            id,
            client: client.into(),
            command: command.into(),
            timestamp_ms,
            ops,
            unresolved_sources,
            state_renames: Vec::new(),
            purge_plan: PurgePlan::default(),
            is_tombstone: false,
        }
    }

    pub fn to_tombstone(&self) -> Record {
        Record {
            is_tombstone: true,
            ..Record::new(self.id.clone(), &self.client, &self.command, self.timestamp_ms, vec![], vec![])
        }
    }

    pub fn file_name(&self) -> String {
        format!("{PREFIX}{}-{}.json", self.id, hash_client_name(&self.client))
    }

    pub fn parse(name: &str, json: &str) -> Result<Record> {
        state_file::parse(name, json, FORMAT_VERSION)
    }

    pub fn is_corrupt(json: &str) -> bool {
        state_file::is_corrupt::<Record>(json, FORMAT_VERSION)
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a record serializes")
    }
}

impl StateFile {
    pub fn id(&self) -> &str {
        self.name.split('-').nth(1).unwrap_or("")
    }

    pub fn belongs_to(&self, client: &str) -> bool {
        self.name.contains(&format!("-{}.", hash_client_name(client)))
    }

    pub fn is_undone(&self) -> bool {
        self.name.ends_with(".undone")
    }

    /// Returns the records that exceed the journal's limits. The size and count limits never expire the newest record.
    pub fn find_expired(state_files: &[StateFile], now_ms: f64) -> impl Iterator<Item = &StateFile> {
        let oldest_id = generate_id(now_ms - MAX_JOURNAL_DAYS * 86_400_000.0, "");
        let mut total_bytes = 0.0;
        let is_expired = move |(index, state_file): &(usize, &StateFile)| {
            total_bytes += state_file.size;
            state_file.id() < oldest_id.as_str()
                || (*index > 0 && (total_bytes > MAX_JOURNAL_BYTES || *index >= MAX_JOURNAL_CHANGES))
        };
        state_files.iter().enumerate().filter(is_expired).map(|(_, state_file)| state_file)
    }
}
