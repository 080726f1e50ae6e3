//! Selects one note, a directory or the whole vault.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::access::interrupt::Result;
use crate::access::{ClientPath, VaultView};
use crate::note::Note;
use crate::vault::File;

// `path` takes precedence over `folder`. A doc comment here would be published in the schemas.
#[derive(Default, Deserialize, JsonSchema)]
pub struct NoteScope {
    pub path: Option<ClientPath>,
    pub folder: Option<ClientPath>,
}

impl NoteScope {
    pub fn load_notes<'a>(&self, view: VaultView<'a>) -> Result<Vec<(&'a File, &'a Note)>> {
        let Some(path) = &self.path else {
            return Ok(view.list_notes(view.resolve_directory(self.folder.as_ref())?).collect());
        };
        let file = view.resolve_file(path)?;
        Ok(vec![(file, view.load_note(file)?)])
    }

    /// Returns the selected directory, or `None` if the scope is a single note.
    pub fn resolve_directory<'a>(&self, view: VaultView<'a>) -> Result<Option<&'a str>> {
        if self.path.is_some() {
            return Ok(None);
        }
        Ok(Some(view.resolve_directory(self.folder.as_ref())?))
    }
}
