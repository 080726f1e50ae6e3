//! Summarizes the directory structure and the recent recovery of the vault.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::Value;

use crate::access::VaultView;
use crate::access::interrupt::Result;
use crate::change::journal::RECOVERY_REPORT_FILE;
use crate::note::frontmatter::{as_items, format_value};
use crate::vault::{File, path};

const MAX_RECOVERY_AGE_DAYS: i64 = 7;
const MAX_RECOVERY_PATHS: usize = 20;

/// Counts `notes` by top-level directory, and sorts the directories by descending count.
pub fn count_by_top_directory<'a>(notes: &[&'a File]) -> Vec<(&'a str, usize)> {
    let mut counts_by_directory = BTreeMap::<&str, usize>::new();
    for (directory, _) in notes.iter().filter_map(|&file| file.path.split_once('/')) {
        *counts_by_directory.entry(directory).or_default() += 1;
    }
    let mut directory_counts: Vec<(&str, usize)> = counts_by_directory.into_iter().collect();
    directory_counts.sort_by_key(|(_, note_count)| Reverse(*note_count));
    directory_counts
}

/// Renders the directories that contain notes as an indented tree, with the number of notes directly in each.
pub fn render_directory_tree(view: VaultView) -> String {
    let mut counts_by_directory = BTreeMap::<Vec<&str>, usize>::new();
    for file in view.list_files("").filter(|file| file.is_markdown()) {
        for ancestor in path::ancestors(&file.path) {
            counts_by_directory.entry(ancestor.split('/').collect()).or_default();
        }
        *counts_by_directory.entry(path::parent(&file.path).split('/').collect()).or_default() += 1;
    }
    let format_line = |(segments, note_count): (Vec<&str>, usize)| {
        let depth = segments.len() - 1;
        format!("{}{}/ ({note_count})\n", "  ".repeat(depth), segments[depth])
    };
    counts_by_directory.into_iter().map(format_line).collect()
}

/// Returns a message that lists the files that a rollback in the last `MAX_RECOVERY_AGE_DAYS` did not restore.
pub fn describe_recent_recovery(view: VaultView) -> Result<Option<String>> {
    let json = view.host().read_state_file(RECOVERY_REPORT_FILE)?;
    let report: Value = serde_json::from_str(json.unwrap_or("")).unwrap_or_default();
    let is_recent = report["at"]
        .as_f64()
        .is_some_and(|timestamp_ms| (view.now() - view.to_local_time(timestamp_ms)).num_days() < MAX_RECOVERY_AGE_DAYS);
    let unrestored_paths: Vec<&str> = as_items(&report["kept"])
        .iter()
        .filter_map(Value::as_str)
        .filter(|file_path| view.is_path_visible(file_path))
        .take(MAX_RECOVERY_PATHS)
        .collect();
    if !is_recent || unrestored_paths.is_empty() {
        return Ok(None);
    }
    Ok(Some(format!(
        "A {} was cut short and rolled back, but for these, which had been changed since: {}",
        format_value(&report["command"]),
        unrestored_paths.join(", ")
    )))
}
