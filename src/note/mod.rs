//! Parses text into spans. A [`Note`] stores a file's text once, with the spans of its headings, links, tags and tasks.

mod anchor_index;
pub mod canvas;
pub mod canvas_document;
pub mod code;
pub mod definitions;
pub mod frontmatter;
mod inline;
mod leaves;
pub mod line_context;
pub mod link;
pub mod link_edit;
mod markdown;
mod math;
pub mod normalized_text;
mod plugin_data;
pub mod property;
pub mod section;
pub mod splice;
pub mod structure;
mod table;
pub mod tag;
pub mod task;
mod tasks_query;
pub mod yaml;
pub mod yaml_edit;
pub mod yaml_substitution;

use std::borrow::Cow;
use std::cell::OnceCell;

use unicode_segmentation::UnicodeSegmentation;

use crate::limits::MAX_LINE_BYTES;
use crate::text::{Span, find_line_start};
use frontmatter::Frontmatter;
use link::Link;
use tag::Tag;
pub use task::Task;

/// Identifies the file formats whose text is loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Markdown,
    Canvas,
    Base,
}

#[derive(Debug, Default)]
pub struct Note {
    text: Box<str>,
    /// This is the text with its unsearchable content replaced by spaces, or `None` if there is no such content. It may
    /// be shorter than `text`.
    searchable_text: Option<Box<str>>,
    encoding: FileEncoding,
    lengths: OnceCell<(usize, usize)>,
    anchor_index: anchor_index::AnchorIndex,
    /// This caches the name hashes of the references that link rewriting does not manage. The caller computes them.
    pub(crate) unmanaged_name_hashes: OnceCell<Box<[u64]>>,
    /// This is true for a canvas that failed to parse, whose links are therefore unknown.
    pub is_malformed: bool,
    pub format: Format,
    pub frontmatter: Frontmatter,
    pub headings: Vec<Heading>,
    pub blocks: Vec<Block>,
    pub fences: Vec<Span>,
    /// The math blocks that lack a closing delimiter or continue past a `$$`. Links in them are not parsed.
    pub unclosed_math: Vec<Span>,
    /// The links are sorted by offset.
    pub links: Vec<Link>,
    pub tags: Vec<Tag>,
    pub tasks: Vec<Task>,
}

/// Records how the raw file differs from the normalized text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct FileEncoding {
    has_byte_order_mark: bool,
    /// Lines end in a lone carriage return.
    has_cr_line_endings: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Heading {
    pub level: u8,
    /// The span includes the `#` markers or the underline, and excludes the line ending.
    pub span: Span,
    pub title: Span,
}

/// Represents a paragraph, list item, quote or table that has a block id.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub span: Span,
    /// The span excludes the caret.
    pub id: Span,
}

impl Note {
    /// Parses `raw_text`, which is the complete file content.
    pub fn parse(format: Format, mut raw_text: String) -> Note {
        let encoding = FileEncoding {
            has_byte_order_mark: raw_text.starts_with('\u{feff}'),
            has_cr_line_endings: !raw_text.contains('\n') && raw_text.contains('\r'),
        };
        if encoding.has_byte_order_mark {
            raw_text.remove(0);
        }
        if encoding.has_cr_line_endings {
            raw_text = raw_text.replace('\r', "\n");
        }
        let mut note = Note { format, encoding, ..Note::default() };
        match format {
            Format::Markdown => note.parse_markdown(&raw_text),
            Format::Canvas => canvas::parse_into_note(&raw_text, &mut note),
            Format::Base => note.searchable_text = Some("".into()),
        }
        note.text = raw_text.into();
        note
    }

    fn parse_markdown(&mut self, text: &str) {
        let searchable_text = mask_long_lines(text);
        self.frontmatter = frontmatter::parse_frontmatter(&searchable_text, &mut self.links, &mut self.tags);
        let body_start = self.frontmatter.body_start;
        let is_drawing = self.frontmatter.get("excalidraw-plugin").is_some()
            || memchr::memmem::find(searchable_text.as_bytes(), b"```compressed-json").is_some();
        let drawing_offset = if is_drawing { find_drawing_start(&searchable_text[body_start..]) } else { None };
        let searchable_text =
            &searchable_text[..drawing_offset.map_or(searchable_text.len(), |start| body_start + start)];
        markdown::parse_into_note(searchable_text, body_start, self);
        if searchable_text.len() != text.len() || searchable_text.as_ptr() != text.as_ptr() {
            self.searchable_text = Some(searchable_text.trim_end().into());
        }
        self.links.shrink_to_fit();
    }

    /// Returns the text without a byte-order mark.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the text that search indexes. Its offsets are also valid in [`Note::text`].
    pub fn searchable_text(&self) -> &str {
        self.searchable_text.as_deref().unwrap_or(&self.text)
    }

    /// Returns the searchable text in `span`, clamped to its length. Returns an empty string if `span` is not a valid
    /// range.
    pub fn slice_searchable_text(&self, span: Span) -> &str {
        let searchable_text = self.searchable_text();
        searchable_text.get(span.start()..span.end().min(searchable_text.len())).unwrap_or("")
    }

    /// Returns the span after the frontmatter.
    pub fn body(&self) -> Span {
        Span::new(self.frontmatter.body_start, self.text.len())
    }

    /// Returns the spans of the `base` code blocks.
    pub fn list_base_fences(&self) -> impl Iterator<Item = Span> {
        self.fences.iter().copied().filter(|&fence| {
            let language = self.text[fence].trim_start_matches(['`', '~', ' ']);
            language.strip_prefix("base").is_some_and(|rest| rest.starts_with(['\n', '\r', ' ']))
        })
    }

    /// Returns the word count and the character count of the body.
    pub fn count_words_and_chars(&self) -> (usize, usize) {
        let body = self.slice_searchable_text(self.body());
        *self.lengths.get_or_init(|| (body.unicode_words().count(), body.chars().count()))
    }

    /// Returns the complete file content.
    pub fn raw_text(&self) -> Cow<'_, str> {
        self.to_raw_text(&self.text)
    }

    /// Returns `text` with this file's byte-order mark and line endings.
    pub fn to_raw_text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let text: Cow<str> =
            if self.encoding.has_cr_line_endings { text.replace('\n', "\r").into() } else { text.into() };
        if self.encoding.has_byte_order_mark { format!("\u{feff}{text}").into() } else { text }
    }

    /// Returns a 48-bit hash of the text in hexadecimal.
    pub fn version(&self) -> String {
        format!("{:012x}", xxhash_rust::xxh3::xxh3_64(self.text.as_bytes()) >> 16)
    }
}

/// Decodes `bytes` as UTF-8. UTF-16 is detected first, because it is often also valid UTF-8.
pub fn decode(bytes: Vec<u8>) -> Result<String, NotUtf8> {
    if matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=255, 0, _, 0, ..] | [0, 1..=255, 0, ..]) {
        return Err(NotUtf8::Utf16);
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        NotUtf8::AtLine(memchr::memchr_iter(b'\n', valid).count() + 1)
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotUtf8 {
    Utf16,
    AtLine(usize),
}

fn mask_long_lines(text: &str) -> Cow<'_, str> {
    if text.len() <= MAX_LINE_BYTES || text.lines().all(|line| line.len() <= MAX_LINE_BYTES) {
        return text.into();
    }
    let mask_line = |line: &str| " ".repeat(line.len() - 1) + "\n";
    text.split_inclusive('\n')
        .map(|line| if line.len() > MAX_LINE_BYTES { mask_line(line) } else { line.into() })
        .collect()
}

/// Returns the offset of the heading under which Excalidraw stores a drawing's geometry.
fn find_drawing_start(body: &str) -> Option<usize> {
    let heading = body.find("# Drawing\n").or_else(|| body.find("# Drawing\r\n"))?;
    Some(find_line_start(body, heading))
}
