//! Locates the bases in a note. Inside a block quote or list, each line has a prefix that is not YAML, so bases are
//! parsed from a copy of the text with those prefixes removed. The copy has the same line numbers.

use std::borrow::Cow;

use super::definition::Base;
use crate::error::Result;
use crate::note::{Format, Note};
use crate::text::{Span, find_line_start, find_next_line};

pub struct BaseBlocks<'a> {
    pub text: Cow<'a, str>,
    /// The spans in `text` of the YAML of a `.base` file or of each `base` code block.
    pub spans: Vec<Span>,
    /// Maps each offset in `text` that follows a removed prefix to the corresponding offset in the note.
    offset_map: Vec<(usize, usize)>,
}

impl<'a> BaseBlocks<'a> {
    pub fn from_note(note: &'a Note) -> Self {
        let text = note.text();
        let mut spans = Vec::new();
        if note.format == Format::Base {
            spans.push(Span::new(0, text.len()));
        }
        let mut offset_map = Vec::new();
        let mut stripped_text = String::new();
        let mut copied_offset = 0;
        for fence in note.list_base_fences() {
            let prefix = LinePrefix::parse(&text[find_line_start(text, fence.start())..fence.start()]);
            let content = find_fence_content(text, fence, prefix.quote_depth);
            let start = stripped_text.len() + content.start() - copied_offset;
            for line in text[content].split_inclusive('\n').filter(|_| prefix.quote_depth + prefix.indent > 0) {
                let (space_count, remaining) = prefix.strip(line);
                stripped_text += &text[copied_offset..Span::from_slice(line, text).start()];
                stripped_text.extend(std::iter::repeat_n(' ', space_count));
                copied_offset = Span::from_slice(remaining, text).start();
                offset_map.push((stripped_text.len(), copied_offset));
            }
            spans.push(Span::new(start, stripped_text.len() + content.end() - copied_offset));
        }
        BaseBlocks {
            text: if offset_map.is_empty() { text.into() } else { (stripped_text + &text[copied_offset..]).into() },
            spans,
            offset_map,
        }
    }

    pub fn parse(&self, span: Span) -> Result<Base> {
        Base::parse(&self.text, span)
    }

    /// Maps a span of `text` to the note. The result excludes line prefixes at both ends.
    pub fn to_note_span(&self, span: Span) -> Span {
        let map_offset = |offset: usize, upper_bound: usize| {
            let entry = self.offset_map[..self.offset_map.partition_point(|entry| entry.0 < upper_bound)].last();
            entry.map_or(offset, |(text_offset, note_offset)| note_offset + offset - text_offset)
        };
        Span::new(map_offset(span.start(), span.start() + 1), map_offset(span.end(), span.end()))
    }
}

/// The container prefix of an opening fence, which also applies to each line of the code block.
struct LinePrefix {
    quote_depth: usize,
    /// The indentation in columns after the last block quote marker.
    indent: usize,
}

impl LinePrefix {
    fn parse(before_fence: &str) -> LinePrefix {
        let markers_end = before_fence
            .rfind('>')
            .map_or(0, |offset| offset + 1 + usize::from(before_fence[offset..].starts_with("> ")));
        LinePrefix {
            quote_depth: before_fence.matches('>').count(),
            indent: measure_width(before_fence) - measure_width(&before_fence[..markers_end]),
        }
    }

    /// Returns the number of columns by which a tab extends past the prefix, and the remainder of `line`.
    fn strip<'l>(&self, line: &'l str) -> (usize, &'l str) {
        let mut remaining = strip_quote_markers(line, self.quote_depth);
        let mut column = measure_width(&line[..line.len() - remaining.len()]);
        let end = column + self.indent;
        while let Some(whitespace) =
            remaining.chars().next().filter(|character| column < end && matches!(character, ' ' | '\t'))
        {
            column = advance_column(column, whitespace);
            remaining = &remaining[1..];
        }
        (column.saturating_sub(end), remaining)
    }
}

fn advance_column(column: usize, character: char) -> usize {
    if character == '\t' { (column + 1).next_multiple_of(4) } else { column + 1 }
}

fn measure_width(prefix: &str) -> usize {
    prefix.chars().fold(0, advance_column)
}

/// Returns the span of a code block without its fence lines. The closing fence may be absent.
fn find_fence_content(text: &str, fence: Span, quote_depth: usize) -> Span {
    let last_line_start = find_line_start(text, fence.trimmed(text).end());
    let is_closed =
        strip_quote_markers(&text[last_line_start..fence.end()], quote_depth).trim_start().starts_with(['`', '~']);
    Span::new(find_next_line(text, fence.start()), if is_closed { last_line_start } else { fence.end() })
}

fn strip_quote_markers(line: &str, quote_depth: usize) -> &str {
    (0..quote_depth).fold(line, |line, _| match line.trim_start_matches([' ', '\t']).strip_prefix('>') {
        Some(remaining) => remaining.strip_prefix(' ').unwrap_or(remaining),
        None => line,
    })
}
