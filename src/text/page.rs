//! Splits a long text into pages whose concatenation is the text. Offsets count characters.

use unicode_segmentation::GraphemeCursor;

pub struct Page<'a> {
    pub text: &'a str,
    /// The pair is the offset of the next page and the number of remaining characters.
    pub rest: Option<(usize, usize)>,
}

/// Returns the page at `offset`, or `None` if `offset` is past the end of `text`.
pub fn get_page(text: &str, offset: usize, max_chars: usize) -> Option<Page<'_>> {
    let start = text.char_indices().map(|(index, _)| index).chain([text.len()]).nth(offset)?;
    let tail = &text[start..];
    let end = find_truncation_offset(tail, max_chars);
    let rest = (end < tail.len()).then(|| (offset + tail[..end].chars().count(), tail[end..].chars().count()));
    Some(Page { text: &tail[..end], rest })
}

/// Returns the length in UTF-16 code units, which JavaScript clients measure.
pub fn utf16_len(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }
}

/// Returns the byte offset at which to truncate `text` to `max_chars`: after a nearby line ending, or else at a
/// grapheme boundary.
pub fn find_truncation_offset(text: &str, max_chars: usize) -> usize {
    if text.len() <= max_chars {
        return text.len();
    }
    let mut used_units = 0;
    let overflowing = text.char_indices().find(|(_, c)| {
        used_units += c.len_utf16();
        used_units > max_chars
    });
    let Some((limit, first_excess_char)) = overflowing else { return text.len() };
    if let Some(line_end) = text[..limit].rfind('\n').filter(|&index| index >= limit - limit / 10) {
        return line_end + 1;
    }
    let mut cursor = GraphemeCursor::new(limit + first_excess_char.len_utf8(), text.len(), true);
    match cursor.prev_boundary(text, 0) {
        Ok(Some(boundary)) if boundary > 0 => boundary,
        // One grapheme is wider than the page, and a page must not be empty.
        _ if limit == 0 => first_excess_char.len_utf8(),
        _ => limit,
    }
}
