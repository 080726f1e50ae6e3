//! Opens a note for editing, and creates it first if it does not exist.

use super::interrupt::Result;
use super::{ClientPath, VaultWriter};
use crate::vault::{FileId, path};

/// Returns the note at `note_path`. A missing note is created with the text that `build_text` returns for its title.
pub fn open_or_create_note(
    writer: &mut VaultWriter,
    note_path: &ClientPath,
    build_text: impl FnOnce(&mut VaultWriter, &str) -> Result<String>,
) -> Result<FileId> {
    if let Some(file) = writer.view().find_file_by_path(note_path)? {
        // Loading fails if the file is not a readable note.
        writer.view().load_note(file)?;
        return Ok(file.id);
    }
    let new_path = writer.view().resolve_new_note_path(note_path)?;
    let text = build_text(writer, path::name(path::without_md(new_path.as_str())))?;
    writer.create(new_path, text)
}
