//! Splits a note into passages. A short section is one passage, and a long one is split between paragraphs.

use chrono::NaiveDate;

use crate::note::{Format, Note};
use crate::text::date::{find_date, parse_date};
use crate::text::{Span, floor_boundary};

const SENTENCE_TERMINATORS: [&str; 5] = ["\n", ". ", "? ", "! ", "。"];
const MAX_DATE_PREFIX_BYTES: usize = 32;

/// Returns the passages of `note` in text order, each about `target_bytes` long.
///
/// The frontmatter is one passage. A heading without content is omitted, unless it is the only passage.
pub fn split_passages(note: &Note, target_bytes: usize) -> Vec<Span> {
    if note.format == Format::Canvas {
        return crate::note::canvas::find_text_spans(note.text());
    }
    let mut paragraphs = note.split_paragraphs(false);
    if paragraphs.iter().any(|paragraph| paragraph.len() > 2 * target_bytes) {
        paragraphs = note.split_paragraphs(true);
    }
    let mut passages = Vec::<Span>::new();
    let mut ends_with_heading = false;
    for paragraph in paragraphs {
        let is_heading = note
            .find_heading_at(paragraph.end())
            .is_some_and(|heading| note.headings[heading].span.covers(paragraph.trimmed(note.searchable_text())));
        let can_merge = |previous: &&mut Span| {
            previous.start() >= note.frontmatter.body_start
                && (ends_with_heading || (!is_heading && paragraph.end() - previous.start() <= target_bytes))
        };
        match passages.last_mut().filter(can_merge) {
            Some(previous) if is_heading => *previous = paragraph,
            Some(previous) => *previous = Span::new(previous.start(), paragraph.end()),
            None => passages.push(paragraph),
        }
        ends_with_heading = is_heading;
    }
    if ends_with_heading && passages.len() > 1 {
        passages.pop();
    }
    passages
}

/// Returns the complete sentences of `span` around `focus_offset` that fit in `max_bytes`.
pub fn select_excerpt(text: &str, span: Span, focus_offset: usize, max_bytes: usize) -> Span {
    let is_sentence_boundary = |&offset: &usize| {
        text.is_char_boundary(offset) && SENTENCE_TERMINATORS.iter().any(|suffix| text[..offset].ends_with(suffix))
    };
    let focus_offset = floor_boundary(text, focus_offset.clamp(span.start(), span.end()));
    let min_start = floor_boundary(text, focus_offset.saturating_sub(max_bytes / 2)).max(span.start());
    let start = (min_start..=focus_offset).rfind(is_sentence_boundary).unwrap_or(min_start);
    let max_end = floor_boundary(text, span.end().min(start + max_bytes));
    let end = if max_end == span.end() {
        max_end
    } else {
        ((focus_offset + 1).min(max_end)..=max_end).rfind(is_sentence_boundary).unwrap_or(max_end)
    };
    Span::new(start, end).trimmed(text)
}

/// Returns the date at the start of the passage at `span`, and otherwise the date in an enclosing heading.
pub fn find_inline_date(note: &Note, span: Span) -> Option<NaiveDate> {
    let mut titles = note
        .find_heading_at(span.start())
        .into_iter()
        .flat_map(|heading| [heading].into_iter().chain(note.list_ancestors(heading)))
        .map(|heading| note.title(heading));
    let first_line = note
        .slice_searchable_text(span)
        .lines()
        .find(|line| !line.trim().is_empty() && !line.starts_with('#'))
        .unwrap_or("");
    let prefix = first_line.trim_start_matches(['*', '_', '-', ' ']);
    let prefix = &prefix[..floor_boundary(prefix, MAX_DATE_PREFIX_BYTES)];
    let parse_prefix = || parse_date(prefix.split(['*', '_', ':']).next()?.trim_end_matches('.')).ok();
    find_date(prefix).or_else(parse_prefix).or_else(|| titles.find_map(find_date))
}
