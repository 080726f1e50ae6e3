//! Substring search that ignores line endings and Unicode normalization.

use unicode_normalization::{UnicodeNormalization, is_nfc};
use unicode_segmentation::UnicodeSegmentation;

use crate::text::Span;

/// Holds a text in NFC with LF line endings, and maps its offsets to those of the original.
struct NormalizedText {
    text: String,
    /// Each entry holds the span in `text` of a grapheme that normalization changed, and its original end offset.
    replacements: Vec<(Span, usize)>,
}

impl NormalizedText {
    fn new(original: &str) -> Self {
        let (mut text, mut replacements) = (String::with_capacity(original.len()), Vec::new());
        for line in original.split_inclusive('\n') {
            let content = line.strip_suffix("\r\n").unwrap_or(line);
            let unchanged_length = if is_nfc(content) { content.len() } else { 0 };
            text.push_str(&line[..unchanged_length]);
            for grapheme in line[unchanged_length..].graphemes(true) {
                let start = text.len();
                text.extend(if grapheme == "\r\n" { "\n" } else { grapheme }.nfc());
                if text[start..] != *grapheme {
                    replacements.push((Span::new(start, text.len()), Span::from_slice(grapheme, original).end()));
                }
            }
        }
        NormalizedText { text, replacements }
    }

    /// Returns None if `offset` is inside a grapheme that normalization changed.
    fn to_original_offset(&self, offset: usize) -> Option<usize> {
        match self.replacements[..self.replacements.partition_point(|(span, _)| span.start() < offset)].last() {
            Some((span, original_end)) => Some(original_end + offset.checked_sub(span.end())?),
            None => Some(offset),
        }
    }
}

/// Returns the spans of `haystack` that equal `needle` after normalization. A single match is also checked for a second
/// one that overlaps it.
pub fn find_matches(haystack: &str, needle: &str) -> Vec<Span> {
    let (haystack, needle) = (NormalizedText::new(haystack), NormalizedText::new(needle).text);
    let (bytes, finder) = (haystack.text.as_bytes(), memchr::memmem::Finder::new(&needle));
    let mut starts: Vec<usize> = finder.find_iter(bytes).collect();
    if let [only] = starts[..] {
        starts.extend(bytes.get(only + 1..).and_then(|rest| finder.find(rest)).map(|offset| only + 1 + offset));
    }
    let to_span = |start| {
        Some(Span::new(haystack.to_original_offset(start)?, haystack.to_original_offset(start + needle.len())?))
    };
    starts.into_iter().filter_map(to_span).collect()
}
