//! Classifies files by their extension.

use super::{File, Unreadable, path};
use crate::limits::{MAX_FILE_BYTES, MAX_IMAGE_BYTES, MAX_PDF_BYTES};

const BINARY_EXTENSIONS: &str = "avif bmp heic ico psd tif tiff 3gp flac m4a mp3 ogg opus wav avi mkv mov mp4 ogv webm 7z gz rar tar \
    zip apkg db sqlite doc docx epub key numbers odp ods odt pages ppt pptx xls xlsx otf ttf woff woff2 bin dmg exe wasm";

const TEXT_EXTENSIONS: &str =
    "md canvas base txt csv tsv json yaml yml toml xml svg htm html css js mjs cjs ts py sh bat cmd ps1 command";

/// Returns true if `extension` is a file type, rather than a part of a name that contains a dot.
pub fn is_known_extension(extension: &str) -> bool {
    Media::from_path(&format!(".{extension}")) != Media::Text
        || TEXT_EXTENSIONS.split(' ').any(|candidate| candidate.eq_ignore_ascii_case(extension))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Media {
    /// The file is an image in a format that models accept. The value is its MIME type.
    Image(&'static str),
    Pdf,
    Binary,
    /// The extension is not that of a binary format.
    Text,
}

impl Media {
    pub fn from_path(path: &str) -> Media {
        match path::extension(path).to_ascii_lowercase().as_str() {
            "md" => Media::Text,
            "pdf" => Media::Pdf,
            "png" => Media::Image("image/png"),
            "jpg" | "jpeg" => Media::Image("image/jpeg"),
            "gif" => Media::Image("image/gif"),
            "webp" => Media::Image("image/webp"),
            other if BINARY_EXTENSIONS.split(' ').any(|candidate| candidate == other) => Media::Binary,
            _ => Media::Text,
        }
    }
}

impl File {
    /// Returns the label under which a listing reports that this file cannot be read.
    pub fn get_unreadable_label(&self) -> Option<&'static str> {
        let limit = match Media::from_path(&self.path) {
            Media::Binary => return Some("not_text"),
            Media::Image(_) => MAX_IMAGE_BYTES,
            Media::Pdf => MAX_PDF_BYTES,
            Media::Text => MAX_FILE_BYTES,
        };
        self.unreadable()
            .filter(|cause| *cause != Unreadable::MemoryLimit)
            .or((self.stat.size > limit.into()).then_some(Unreadable::TooLarge))
            .map(Unreadable::label)
    }
}
