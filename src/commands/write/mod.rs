//! Commands that change notes. Each adds operations to the pending change of its [`VaultWriter`] and performs no I/O.

pub mod batch;
pub mod canvas;
pub mod create;
pub mod history;
pub mod moving;
pub mod properties;
pub mod refactor;
pub mod text;

use std::rc::Rc;

use super::prelude::*;
use crate::note::Format;

/// Implements [`Output`] for a struct by delegating to its field `file`.
macro_rules! impl_file_output {
    ($output:ty) => {
        impl Output for $output {
            fn get_path(&self) -> Option<&str> {
                self.file.get_path()
            }

            fn take_version(&mut self) -> Option<String> {
                self.file.take_version()
            }
        }
    };
}
pub(super) use impl_file_output;

// These arguments identify the note that a command changes. A doc comment would be published in the schema.
#[derive(Deserialize, JsonSchema)]
pub struct Target {
    pub path: ClientPath,
    pub version: Option<String>,
}

impl Target {
    /// Returns a target that skips the version check.
    pub fn from_path(path: &str) -> Target {
        Target { path: path.into(), version: None }
    }

    /// Opens the note that `path` identifies by path, unique name or unique alias.
    pub fn open_note(&self, writer: &VaultWriter) -> Result<(FileId, Rc<Note>)> {
        open_note(writer, writer.view().resolve_file(&self.path)?, self.version.as_deref())
    }

    /// Opens the note at `path`, which must be relative to the vault root.
    pub fn open_exact_note(&self, writer: &VaultWriter) -> Result<(FileId, Rc<Note>)> {
        open_note(writer, writer.view().resolve_exact_file(&self.path)?, self.version.as_deref())
    }
}

/// Loads `file` for editing. Fails if a non-empty `expected_version` is not the version of the note.
pub fn open_note(writer: &VaultWriter, file: &File, expected_version: Option<&str>) -> Result<(FileId, Rc<Note>)> {
    let note = writer.view().load_note(writer.file(file.id))?.clone();
    if let Some(expected_version) = expected_version.filter(|version| !version.is_empty()) {
        let has_expected_version = |note: &Rc<Note>| note.version() == expected_version.trim();
        // Every step of a batch may pass the version that the client read before the batch.
        if !has_expected_version(&note) && !writer.get_original_note(file.id).is_some_and(has_expected_version) {
            fail!(
                Conflict,
                "{} has changed since `version` \"{}\". Read it again, and repeat the change on its current content.",
                file.path,
                truncate_with_ellipsis(expected_version, 60)
            );
        }
    }
    Ok((file.id, note))
}

/// Fails if `note` is a canvas or a base. Those formats have no sections, properties or tasks.
pub fn check_markdown(note: &Note) -> Result<()> {
    if note.format != Format::Markdown {
        fail!(
            InvalidPath,
            "This command requires a Markdown note. Change a canvas or a base with edit_note and `old_text`."
        );
    }
    Ok(())
}

/// Returns the path and the pending version of the file `id`.
pub fn build_file_header(writer: &VaultWriter, id: FileId) -> FileHeader {
    FileHeader::with_version(writer.file(id), writer.view())
}

/// Returns `text`, treating an empty string as an absent argument.
pub fn get_non_empty(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}
