//! Concatenates notes into one paged document.

use rustc_hash::FxHashSet;

use super::search_directory;
use crate::access::VaultView;
use crate::access::interrupt::Result;
use crate::error::fail;
use crate::note::Note;
use crate::text::page::get_page;
use crate::vault::{File, FileId};

const NOTE_SEPARATOR: &str = "\n\n";

pub struct ExportPage {
    pub text: String,
    pub note_count: usize,
    /// This length covers the whole document.
    pub total_chars: usize,
}

/// Returns up to `max_chars` characters at `offset` of the notes under `directory` that match `query`.
pub fn export_notes(
    view: VaultView,
    directory: &str,
    query: Option<&str>,
    offset: usize,
    max_chars: usize,
) -> Result<ExportPage> {
    let mut notes: Vec<(&File, &Note)> = view.list_notes(directory).collect();
    if let Some(query) = query.filter(|query| !query.trim().is_empty()) {
        let search = search_directory(view, directory, query, true)?;
        let matching_ids: FxHashSet<FileId> = search.hits.iter().map(|&hit| search.get_file(hit).id).collect();
        notes.retain(|(file, _)| matching_ids.contains(&file.id));
    }
    // Only the notes that overlap the page are copied.
    let mut buffer = String::new();
    let mut skipped_chars = 0;
    let mut total_chars = 0;
    for (file, note) in &notes {
        let header = format!("<!-- {} -->\n", file.path.replace("-->", "--&gt;"));
        let note_offset = total_chars;
        total_chars += header.chars().count() + note.text().chars().count() + NOTE_SEPARATOR.len();
        if total_chars <= offset {
            skipped_chars = total_chars;
        } else if note_offset <= offset + max_chars {
            buffer.extend([&header, note.text(), NOTE_SEPARATOR]);
        }
    }
    let Some(page) = get_page(&buffer, offset - skipped_chars, max_chars) else {
        fail!(InvalidArgument, "`offset` is {offset}, and the export has only {total_chars} characters.");
    };
    Ok(ExportPage { text: page.text.to_owned(), note_count: notes.len(), total_chars })
}
