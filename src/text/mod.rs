//! Plain-text utilities: spans, lines, normalization, dates, regular expressions and fuzzy matching.

pub mod date;
pub mod fold;
pub mod fuzzy;
pub mod js_regex;
pub mod page;

use std::ops::{Index, Range};

/// A span is a range of byte offsets in a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end.max(start) as u32 }
    }

    pub fn at(offset: usize) -> Span {
        Span::new(offset, offset)
    }

    /// Returns the span of `part`, which must be a slice of `whole`.
    pub fn from_slice(part: &str, whole: &str) -> Span {
        let start = part.as_ptr() as usize - whole.as_ptr() as usize;
        Span::new(start, start + part.len())
    }

    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn end(self) -> usize {
        self.end as usize
    }

    pub fn len(self) -> usize {
        self.end() - self.start()
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }

    pub fn contains(self, offset: usize) -> bool {
        self.range().contains(&offset)
    }

    pub fn covers(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn shifted(self, distance: usize) -> Span {
        Span::new(self.start() + distance, self.end() + distance)
    }

    /// Returns the span without leading and trailing whitespace.
    pub fn trimmed(self, text: &str) -> Span {
        Span::from_slice(text[self].trim(), text)
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Span {
        Span::new(range.start, range.end)
    }
}

impl Index<Span> for str {
    type Output = str;

    fn index(&self, span: Span) -> &str {
        &self[span.range()]
    }
}

/// Returns the span that contains `offset`. `spans` must be sorted and disjoint.
pub fn find_containing_span(spans: &[Span], offset: usize) -> Option<Span> {
    spans.get(spans.partition_point(|span| span.end() <= offset)).copied().filter(|span| span.contains(offset))
}

pub fn find_line_start(text: &str, offset: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..offset]).map_or(0, |newline| newline + 1)
}

/// Returns the offset at which the next line starts, or the length of `text`.
pub fn find_next_line(text: &str, offset: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[offset..]).map_or(text.len(), |index| offset + index + 1)
}

/// Returns the span of the line that contains `offset`, without its line ending.
pub fn find_line_span(text: &str, offset: usize) -> Span {
    Span::from_slice(
        text[find_line_start(text, offset)..find_next_line(text, offset)].trim_end_matches(['\r', '\n']),
        text,
    )
}

/// Returns the line number of `offset`, counted from 1.
pub fn line_number(text: &str, offset: usize) -> usize {
    LineCounter::new(text).line(offset)
}

/// The counter computes line numbers for ascending offsets in one pass over the text.
pub struct LineCounter<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    pub fn new(text: &'a str) -> Self {
        LineCounter { text, offset: 0, line: 1 }
    }

    pub fn line(&mut self, offset: usize) -> usize {
        if offset < self.offset {
            *self = LineCounter::new(self.text);
        }
        self.line += memchr::memchr_iter(b'\n', &self.text.as_bytes()[self.offset..offset]).count();
        self.offset = offset;
        self.line
    }
}

pub fn floor_boundary(text: &str, offset: usize) -> usize {
    (0..=offset.min(text.len())).rev().find(|&index| text.is_char_boundary(index)).unwrap_or(0)
}

/// Truncates `text` to `max_chars` characters, and appends an ellipsis if it was longer.
pub fn truncate_with_ellipsis(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
