//! Defines a single file operation, with the data that is required to invert it.

use serde::{Deserialize, Serialize};

use crate::host::FileAction;
use crate::text::floor_boundary;
use crate::vault::path;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Op {
    #[serde(rename = "make_folder")]
    CreateDirectory {
        path: String,
    },
    /// Removes the directory only if it is empty.
    #[serde(rename = "remove_folder")]
    RemoveDirectory {
        path: String,
    },
    Create {
        path: String,
        text: String,
    },
    Remove {
        path: String,
        text: String,
    },
    Edit {
        path: String,
        #[serde(rename = "revision")]
        edit: TextEdit,
    },
    /// Renames a file or a directory. This includes moves into and out of the trash.
    Rename {
        from: String,
        to: String,
    },
}

/// An edit consists of a file's original text and the replacement of one byte range in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextEdit {
    pub before: String,
    start: usize,
    end: usize,
    replacement: String,
    /// Marks link maintenance in a note that was hidden from the client.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_hidden: bool,
}

impl TextEdit {
    pub fn new(before: String, after: &str) -> TextEdit {
        let start = floor_boundary(after, before.bytes().zip(after.bytes()).take_while(|(a, b)| a == b).count());
        let common_suffix_length =
            before[start..].bytes().rev().zip(after[start..].bytes().rev()).take_while(|(a, b)| a == b).count();
        let suffix_length =
            (0..=common_suffix_length).rev().find(|length| after.is_char_boundary(after.len() - length)).unwrap_or(0);
        TextEdit {
            start,
            end: before.len() - suffix_length,
            replacement: after[start..after.len() - suffix_length].to_owned(),
            before,
            is_hidden: false,
        }
    }

    pub fn get_edited_text(&self) -> String {
        let get_slice = |range| self.before.get(range).unwrap_or("");
        [get_slice(0..self.start), &self.replacement, get_slice(self.end..self.before.len())].concat()
    }

    pub fn is_empty(&self) -> bool {
        self.start == self.end && self.replacement.is_empty()
    }
}

impl Op {
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let (first, second) = match self {
            Op::Rename { from, to } => (from, Some(to)),
            Op::CreateDirectory { path } | Op::RemoveDirectory { path } => (path, None),
            Op::Create { path, .. } | Op::Remove { path, .. } | Op::Edit { path, .. } => (path, None),
        };
        [first].into_iter().chain(second).map(String::as_str)
    }

    /// Returns the file's path and its text before and after the op, or `None` for a rename or a directory op.
    pub fn get_texts(&self) -> Option<(&str, &str, String)> {
        match self {
            Op::Create { path, text } => Some((path, "", text.clone())),
            Op::Remove { path, text } => Some((path, text, String::new())),
            Op::Edit { path, edit } => Some((path, &edit.before, edit.get_edited_text())),
            _ => None,
        }
    }

    pub fn is_hidden(&self) -> bool {
        matches!(self, Op::Edit { edit, .. } if edit.is_hidden)
    }

    pub fn is_directory_op(&self) -> bool {
        matches!(self, Op::CreateDirectory { .. } | Op::RemoveDirectory { .. })
    }

    /// Returns the approximate size of the op in the journal, in bytes.
    pub fn estimate_size(&self) -> usize {
        match self {
            Op::Create { text, .. } | Op::Remove { text, .. } => text.len(),
            Op::Edit { edit, .. } => edit.before.len() + edit.replacement.len(),
            _ => 0,
        }
    }

    /// Returns the new path of `old_path` if this op moves it.
    pub fn remap_path(&self, old_path: &str) -> Option<String> {
        let Op::Rename { from, to } = self else { return None };
        path::is_within(old_path, from).then(|| format!("{to}{}", &old_path[from.len()..]))
    }

    pub fn to_action(&self) -> FileAction {
        match self.clone() {
            Op::CreateDirectory { path } => FileAction::MakeFolder { path },
            Op::RemoveDirectory { path } => FileAction::RemoveFolder { path },
            Op::Create { path, text } => FileAction::Create { path, bytes: text.into() },
            Op::Remove { path, text } => FileAction::Delete { path, expected: Some(text.into()) },
            Op::Edit { path, edit } => {
                FileAction::Write { path, bytes: edit.get_edited_text().into(), expected: Some(edit.before.into()) }
            }
            Op::Rename { from, to } => FileAction::Rename { from, to },
        }
    }

    pub fn inverse(&self) -> Op {
        match self.clone() {
            Op::CreateDirectory { path } => Op::RemoveDirectory { path },
            Op::RemoveDirectory { path } => Op::CreateDirectory { path },
            Op::Create { path, text } => Op::Remove { path, text },
            Op::Remove { path, text } => Op::Create { path, text },
            Op::Edit { path, edit } => Op::Edit { path, edit: TextEdit::new(edit.get_edited_text(), &edit.before) },
            Op::Rename { from, to } => Op::Rename { from: to, to: from },
        }
    }
}
