//! The typed result of a command, and the parts that several outputs share.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::access::VaultView;
use crate::protocol::{Completion, Content};
use crate::vault::File;
use crate::warning::Warning;

use super::paging::take_within_budget;

const MAX_WARNING_CHARS: usize = 6_000;

/// A command's result. It serializes to the JSON object in the reply's first block.
pub trait Output: Serialize {
    /// Returns the path of the file or directory that the output is about.
    fn get_path(&self) -> Option<&str> {
        None
    }

    /// Returns the paths of the files that the activity log lists as read.
    fn get_paths_read(&self) -> Vec<String> {
        self.get_path().map(String::from).into_iter().collect()
    }

    /// Returns true if Code Mode and REST print the text alone, without the JSON object.
    fn is_terminal_output(&self) -> bool {
        false
    }

    /// Returns the output as the result of an MCP completion request, if it is a list of completions.
    fn to_completion(&self) -> Option<Completion> {
        None
    }

    /// Removes and returns the text and images that follow the JSON object.
    fn take_content(&mut self) -> Vec<Content> {
        Vec::new()
    }

    /// Removes and returns the version of the note that a write changes. Only a committed change reports it.
    fn take_version(&mut self) -> Option<String> {
        None
    }
}

/// Identifies a file. It is a whole output, or is flattened into one.
#[derive(Clone, Serialize)]
pub struct FileHeader {
    pub path: String,
    /// This field is present if the file's name alone would not link to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
}

impl FileHeader {
    pub fn new(file: &File, view: VaultView) -> FileHeader {
        let link = Some(view.get_shortest_link(file)).filter(|link| *link != file.title());
        FileHeader { path: file.path.to_string(), link: link.map(|link| format!("[[{link}]]")), version: None }
    }

    pub fn with_version(file: &File, view: VaultView) -> FileHeader {
        FileHeader { version: file.note().map(|note| note.version()), ..FileHeader::new(file, view) }
    }
}

impl Output for FileHeader {
    fn get_path(&self) -> Option<&str> {
        Some(&self.path)
    }

    fn take_version(&mut self) -> Option<String> {
        self.version.take()
    }
}

/// Counts the notes that a scan could not read, by cause. It is flattened into an output.
#[derive(Default, Serialize)]
pub struct SkippedNotes {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    skipped: BTreeMap<&'static str, usize>,
}

impl SkippedNotes {
    pub fn count(view: VaultView, directory: &str) -> SkippedNotes {
        let mut skipped = BTreeMap::new();
        for cause in view.list_unreadable_files(directory).filter_map(File::unreadable) {
            *skipped.entry(cause.label()).or_default() += 1;
        }
        SkippedNotes { skipped }
    }
}

/// The warnings that a client may see. It is flattened into an output.
#[derive(Default, Serialize)]
pub struct WarningList {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<Warning>,
    /// This field is present if the warnings exceed `MAX_WARNING_CHARS`.
    #[serde(skip_serializing_if = "Option::is_none")]
    total_warnings: Option<usize>,
}

impl WarningList {
    pub fn new(view: VaultView, mut warnings: Vec<Warning>) -> WarningList {
        warnings.retain(|warning| warning.path.as_deref().is_none_or(|path| view.is_path_visible(path)));
        warnings.sort();
        warnings.dedup();
        let total = warnings.len();
        let warnings = take_within_budget(warnings.into_iter(), MAX_WARNING_CHARS);
        WarningList { total_warnings: (warnings.len() < total).then_some(total), warnings }
    }
}
