//! Reads the contents of notes, attachments and config files.

use std::rc::Rc;

use serde_json::Value;

use super::VaultView;
use crate::access::interrupt::{Interrupt, Result};
use crate::error::{CallError, ErrorCode, fail};
use crate::host::PdfText;
use crate::limits::{MAX_FILE_BYTES, MAX_PDF_BYTES};
use crate::note::{NotUtf8, Note};
use crate::vault::{Contents, File, Unreadable, path};

impl<'a> VaultView<'a> {
    /// Returns the current parsed text of `file`.
    pub fn load_note(self, file: &'a File) -> Result<&'a Rc<Note>> {
        self.context.host_cache.register_check(&file.path);
        match &file.contents {
            Contents::Note(note) => Ok(note),
            Contents::Unreadable(reason) => Err(self.unreadable_error(file, *reason)),
            Contents::NotLoaded if file.format.is_some() => Err(Interrupt::Suspended),
            Contents::NotLoaded => {
                Err(ErrorCode::InvalidPath.with_message(format!("{} is an attachment, not a note.", file.path)).into())
            }
        }
    }

    /// Returns the contents of the attachment `file`. Fails if its size exceeds `max_bytes`.
    pub fn read_bytes(self, file: &File, max_bytes: u32) -> Result<&'a [u8]> {
        let entry = self.context.host_cache.read_entry(&file.path, max_bytes)?;
        entry.bytes.as_deref().ok_or_else(|| match file.unreadable() {
            Some(reason) => self.unreadable_error(file, reason),
            None => too_large_error(file, max_bytes).into(),
        })
    }

    /// Returns the text of each page of the PDF `file`.
    pub fn read_pdf_pages(self, file: &File) -> Result<Vec<String>> {
        if let Some(reason) = file.unreadable() {
            return Err(self.unreadable_error(file, reason));
        }
        if file.stat.size > MAX_PDF_BYTES.into() {
            return Err(too_large_error(file, MAX_PDF_BYTES).into());
        }
        match self.host().extract_pdf_text(&file.path)?.clone() {
            PdfText::Pages { pages } if pages.iter().any(|page| !page.trim().is_empty()) => Ok(pages),
            PdfText::Pages { .. } => {
                fail!(Unavailable, "{} has no text: it is scanned, and needs OCR first. Tell the user.", file.path)
            }
            PdfText::Locked => {
                fail!(Unavailable, "{} is locked with a password. Ask the user for an unlocked copy.", file.path)
            }
            _ => fail!(Unavailable, "{} is damaged, or not a PDF.", file.path),
        }
    }

    /// Parses the JSON file `name` in the config directory on demand. Returns null if the file does not exist.
    pub fn read_config_file(self, name: &'static str) -> Result<Value> {
        let entry =
            self.context.host_cache.read_entry(&path::join(&self.options().config_dir, name), MAX_FILE_BYTES)?;
        let parsed = entry.bytes.clone().map_or(Ok(Value::Null), crate::vault::config::parse_json);
        Ok(parsed.map_err(|error| {
            ErrorCode::Unavailable.with_message(format!("The vault's {name} cannot be used: {error}."))
        })?)
    }

    pub fn unreadable_error(self, file: &File, reason: Unreadable) -> Interrupt {
        let path = &file.path;
        let error = match reason {
            Unreadable::NotUtf8(NotUtf8::AtLine(line)) => ErrorCode::NotUtf8
                .with_message(format!(
                    "{path} is not UTF-8 text, from line {line} on. Ask the user to save it as UTF-8."
                ))
                .with_detail("line", line),
            Unreadable::NotUtf8(NotUtf8::Utf16) => ErrorCode::NotUtf8
                .with_message(format!(
                    "{path} is saved as UTF-16, which Obsidian cannot show. Ask the user to save it as UTF-8."
                ))
                .with_detail("line", 1),
            Unreadable::Evicted => {
                // If the download completes, the engine reads the file and runs the command again.
                _ = self.host().download_file(path);
                ErrorCode::NotDownloaded.with_message(format!(
                    "{path} is in iCloud and not on this computer. It is not empty. Call again shortly, or ask the user to download it."
                ))
            }
            Unreadable::MemoryLimit => return Interrupt::Suspended,
            Unreadable::TooLarge => too_large_error(file, MAX_FILE_BYTES),
            Unreadable::Denied => ErrorCode::Unavailable
                .with_message(format!("The system does not let Vaultwright read {path}. Tell the user.")),
            Unreadable::CrashedParser => ErrorCode::Internal.with_message(format!(
                "{path} could not be parsed, and is passed over until it changes. Tell the user."
            )),
        };
        error.into()
    }
}

fn too_large_error(file: &File, max_bytes: u32) -> CallError {
    let format_megabytes = |bytes: f64| format!("{:.1} MB", bytes / 1e6);
    let size = format_megabytes(file.stat.size);
    let limit = format_megabytes(max_bytes.into());
    ErrorCode::TooLarge.with_message(format!("{} has {size}, and the limit for such a file is {limit}.", file.path))
}
