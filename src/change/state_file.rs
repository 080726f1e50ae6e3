//! Parses the files of the vault's state directory, and builds the steps that write them durably.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{ErrorCode, Result};
use crate::host::{FileAction, Step};

const TEMPORARY_FILE: &str = "draft.json";
const QUARANTINE_PREFIX: &str = "quarantined-";

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

fn read_version(json: &str) -> Option<u32> {
    serde_json::from_str::<Versioned>(json).ok().map(|header| header.version)
}

/// Parses the state file `name`, which must have the format `version`.
pub fn parse<T: DeserializeOwned>(name: &str, json: &str, version: u32) -> Result<T> {
    let message = match read_version(json) {
        Some(actual_version) if actual_version > version => format!(
            "The state file {name} has format version {actual_version}; this Vaultwright reads version {version}. Ask the user to update it."
        ),
        Some(actual_version)
            if actual_version == version
                && let Ok(parsed) = serde_json::from_str(json) =>
        {
            return Ok(parsed);
        }
        _ => format!("The state file {name} is corrupt and cannot be used. Tell the user."),
    };
    Err(ErrorCode::Unavailable.with_message(message))
}

/// Returns true if `json` is neither a valid file of the format `version` nor a file of a later version.
pub fn is_corrupt<T: DeserializeOwned>(json: &str, version: u32) -> bool {
    match read_version(json) {
        Some(actual_version) if actual_version == version => serde_json::from_str::<T>(json).is_err(),
        actual_version => actual_version.is_none_or(|actual_version| actual_version < version),
    }
}

/// Returns the name under which the corrupt file `name` is kept for the owner.
pub fn get_quarantine_name(name: &str, timestamp_ms: f64) -> String {
    format!("{QUARANTINE_PREFIX}{}-{name}", timestamp_ms as u64)
}

/// Returns the step that makes the creations, renames and deletions in the state directory durable.
pub fn flush_directory() -> Step {
    Step::Flush { vault: Vec::new(), state: vec![String::new()] }
}

/// Returns the steps that overwrite `name` in place, durably. A power cut during them can tear the file.
pub fn overwrite(name: &str, text: String) -> [Step; 2] {
    [write(name, text), Step::Flush { vault: Vec::new(), state: vec![name.to_owned(), String::new()] }]
}

/// Returns the steps that create `name` atomically and durably. They mismatch if `name` exists.
pub fn create(name: &str, text: String) -> [Step; 4] {
    write_atomically(text, rename(TEMPORARY_FILE, name))
}

/// Returns the steps that create or replace `name` atomically and durably.
pub fn replace(name: &str, text: String) -> [Step; 4] {
    write_atomically(text, Step::ReplaceState { from: TEMPORARY_FILE.to_owned(), to: name.to_owned() })
}

fn write_atomically(text: String, rename_step: Step) -> [Step; 4] {
    let flush_step = Step::Flush { vault: Vec::new(), state: vec![TEMPORARY_FILE.to_owned()] };
    [write(TEMPORARY_FILE, text), flush_step, rename_step, flush_directory()]
}

fn write(name: &str, text: String) -> Step {
    Step::State(FileAction::Write { path: name.to_owned(), expected: None, bytes: text.into() })
}

pub fn rename(from: &str, to: &str) -> Step {
    Step::State(FileAction::Rename { from: from.to_owned(), to: to.to_owned() })
}

pub fn delete(name: &str) -> Step {
    Step::State(FileAction::Delete { path: name.to_owned(), expected: None })
}
