//! Obsidian's inline syntax.
//!
//! Unlike CommonMark, Obsidian tokenizes strictly from left to right: the first construct that finds its closing
//! delimiter wins, and its content is tokenized on its own. A tag starts after whitespace or at a token boundary.

use rustc_hash::FxHashMap;

use super::structure::Footnote;
use super::tag::{self, Tag};
use crate::text::Span;

/// Deeper content is not tokenized, which bounds the stack and keeps the scan linear.
const MAX_NESTING_DEPTH: usize = 16;

/// Represents an inline link, image, autolink or HTML tag that the CommonMark parser found.
#[derive(Clone, Copy)]
pub(super) struct Element {
    pub span: Span,
    /// This is the span of a link's text. It is empty for other elements.
    pub label: Span,
}

pub(super) struct InlineScanner<'a> {
    pub text: &'a str,
    /// The elements are sorted by start offset.
    pub elements: &'a [Element],
    /// These are the spans of code, math and HTML, sorted by offset.
    pub opaque: Vec<Span>,
    pub tags: &'a mut Vec<Tag>,
    pub footnote_references: &'a mut Vec<Footnote>,
}

/// Holds a token's end offset and kind.
struct Token(usize, TokenKind);

enum TokenKind {
    Atomic,
    Opaque,
    /// The content span is tokenized recursively.
    Container(Span),
    Tag,
    FootnoteReference,
}

#[derive(Clone, Copy)]
enum Delimiter {
    Asterisk,
    Underscore,
    DoubleAsterisk,
    DoubleUnderscore,
    Strikethrough,
    Highlight,
    Math,
    DoubleMath,
    Wikilink,
}

impl InlineScanner<'_> {
    /// Tokenizes `span`, which is nested in `depth` other tokens.
    pub fn scan(&mut self, span: Span, depth: usize) {
        let text = &self.text[..span.end()];
        let mut tokenizer =
            Tokenizer { text, elements: self.elements, unclosed_until: Default::default(), last_backtick_runs: None };
        let (mut offset, mut boundary) = (span.start(), span.start());
        while let Some(distance) = text.as_bytes()[offset..].iter().position(|&byte| IS_TRIGGER[usize::from(byte)]) {
            let start = offset + distance;
            let (start, token) = match text.as_bytes()[start] {
                b'`' => tokenizer.match_code(start),
                _ => (start, tokenizer.match_token(start, start == boundary)),
            };
            let Some(Token(end, kind)) = token else {
                offset = start + 1;
                continue;
            };
            match kind {
                TokenKind::Opaque => self.opaque.push(Span::new(start, end)),
                TokenKind::Container(content) if depth < MAX_NESTING_DEPTH => self.scan(content, depth + 1),
                TokenKind::Atomic | TokenKind::Container(_) => {}
                TokenKind::Tag => {
                    self.tags.push(Tag { name: text[start + 1..end].into(), span: Span::new(start + 1, end) })
                }
                TokenKind::FootnoteReference => (self.footnote_references)
                    .push(Footnote { label: Span::new(start + 2, end - 1), span: Span::new(start, end) }),
            }
            (offset, boundary) = (end, end);
        }
    }
}

/// This table marks the bytes at which a token can start.
static IS_TRIGGER: [bool; 256] = {
    let (mut table, triggers, mut index) = ([false; 256], b"\\\n#`$<![*_~=:", 0);
    while index < triggers.len() {
        table[triggers[index] as usize] = true;
        index += 1;
    }
    table
};

/// Matches tokens in one run of inline content. It caches failed searches, so that none is repeated.
struct Tokenizer<'a> {
    /// The text is truncated at the end of the run.
    text: &'a str,
    elements: &'a [Element],
    /// Maps each [`Delimiter`] to the offset before which an opening delimiter has no closing one.
    unclosed_until: [usize; Delimiter::Wikilink as usize + 1],
    /// Maps each length to the offset of the last backtick run of that length.
    last_backtick_runs: Option<FxHashMap<usize, usize>>,
}

impl Tokenizer<'_> {
    fn match_token(&mut self, start: usize, is_at_boundary: bool) -> Option<Token> {
        let text = self.text;
        match text.as_bytes()[start..] {
            [b'\\', escaped, ..] if escaped.is_ascii_punctuation() => Some(Token(start + 2, TokenKind::Atomic)),
            // A continuation line starts with its container's indentation and quote markers.
            [b'\n', ..] => Some(Token(
                text.len() - text[start + 1..].trim_start_matches([' ', '\t', '>']).len(),
                TokenKind::Atomic,
            )),
            [b'#', ..] if is_at_boundary || text[..start].ends_with(char::is_whitespace) => {
                tag::match_name(&text[start + 1..]).map(|name| Token(start + 1 + name.len(), TokenKind::Tag))
            }
            [b'$', ..] => self.match_math(start),
            [b'<', b'!', b'-', b'-', ..] => self.match_html_comment(start),
            [b'<', ..] => self.find_element(start).map(|element| Token(element.span.end(), TokenKind::Opaque)),
            [b'!', b'[', ..] => {
                let end = self.match_wikilink(start + 1).or_else(|| self.match_link(start, start + 1))?.0;
                (!text[start + 2..].starts_with('^')).then_some(Token(end, TokenKind::Atomic))
            }
            [b'[', ..] => self.match_wikilink(start).or_else(|| self.match_link(start, start)),
            [marker @ (b'*' | b'_'), ..] => {
                self.match_strong(start, marker).or_else(|| self.match_emphasis(start, marker))
            }
            [b'~', b'~', ..] => self.match_decoration(start, Delimiter::Strikethrough),
            [b'=', b'=', ..] => self.match_decoration(start, Delimiter::Highlight),
            [b':', b'/', b'/', ..] if text[..start].ends_with("http") || text[..start].ends_with("https") => {
                let length = text[start..].find(|c: char| c.is_whitespace() || "<[]`".contains(c));
                Some(Token(length.map_or(text.len(), |length| start + length), TokenKind::Atomic))
            }
            _ => None,
        }
    }

    /// Returns the first offset from `start` on of an unescaped `marker` that `is_closing` accepts.
    fn find_closing(
        &mut self,
        delimiter: Delimiter,
        marker: u8,
        start: usize,
        mut is_closing: impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        if start < self.unclosed_until[delimiter as usize] {
            return None;
        }
        let bytes = self.text.as_bytes();
        let mut offset = start;
        while let Some(distance) = bytes.get(offset..).and_then(|rest| memchr::memchr2(marker, b'\\', rest)) {
            offset += distance;
            if bytes[offset] == marker && is_closing(offset) {
                return Some(offset);
            }
            offset += if bytes[offset] == marker { 1 } else { 2 };
        }
        self.unclosed_until[delimiter as usize] = usize::MAX;
        None
    }

    /// Returns the token whose content is `start..closing`, unless that is blank.
    fn build_container(&self, start: usize, closing: usize, delimiter_length: usize) -> Option<Token> {
        (!self.text[start..closing].trim_start().is_empty())
            .then(|| Token(closing + delimiter_length, TokenKind::Container(Span::new(start, closing))))
    }

    fn match_strong(&mut self, start: usize, marker: u8) -> Option<Token> {
        let bytes = self.text.as_bytes();
        let is_marker = |offset: usize| bytes.get(offset) == Some(&marker);
        if !is_marker(start + 1) {
            return None;
        }
        let delimiter = if marker == b'*' { Delimiter::DoubleAsterisk } else { Delimiter::DoubleUnderscore };
        let closing =
            self.find_closing(delimiter, marker, start + 2, |offset| is_marker(offset + 1) && !is_marker(offset + 2))?;
        self.build_container(start + 2, closing, 2)
    }

    /// Emphasis may open anywhere. A doubled marker does not close it, nor does `_` before an ASCII word character.
    fn match_emphasis(&mut self, start: usize, marker: u8) -> Option<Token> {
        let bytes = self.text.as_bytes();
        if bytes.get(start + 1) == Some(&marker) {
            return None;
        }
        let delimiter = if marker == b'*' { Delimiter::Asterisk } else { Delimiter::Underscore };
        let closing = self.find_closing(delimiter, marker, start + 1, |offset| {
            let next = bytes.get(offset + 1).copied().unwrap_or(b' ');
            let is_doubled = next == marker || (bytes[offset - 1] == marker && bytes[offset - 2] != b'\\');
            let is_inside_word = marker == b'_' && next.is_ascii_alphanumeric();
            !is_doubled && !is_inside_word
        })?;
        self.build_container(start + 1, closing, 1)
    }

    /// Matches `~~text~~` or `==text==`.
    fn match_decoration(&mut self, start: usize, delimiter: Delimiter) -> Option<Token> {
        let bytes = self.text.as_bytes();
        bytes.get(start + 2).filter(|byte| !byte.is_ascii_whitespace())?;
        let closing = self.find_closing(delimiter, bytes[start], start + 2, |offset| {
            bytes.get(offset + 1) == Some(&bytes[start]) && !bytes[offset - 1].is_ascii_whitespace()
        })?;
        self.build_container(start + 2, closing, 2)
    }

    /// A single `$` has no space on its inner side, and does not close before a digit, as in `$5 or US$6`.
    fn match_math(&mut self, start: usize) -> Option<Token> {
        let bytes = self.text.as_bytes();
        let end = match bytes.get(start + 1)? {
            b' ' | b'\t' => return None,
            b'$' => {
                let is_closing = |offset: usize| bytes.get(offset + 1) == Some(&b'$');
                self.find_closing(Delimiter::DoubleMath, b'$', start + 2, is_closing)? + 2
            }
            _ => {
                let is_closing = |offset: usize| {
                    !matches!(bytes[offset - 1], b' ' | b'\t') && !bytes.get(offset + 1).is_some_and(u8::is_ascii_digit)
                };
                self.find_closing(Delimiter::Math, b'$', start + 1, is_closing)? + 1
            }
        };
        Some(Token(end, TokenKind::Opaque))
    }

    /// Matches the longest suffix of the backtick run at `start` that a later run of equal length closes.
    ///
    /// Returns the token with its start offset, or the offset of the run's last backtick.
    fn match_code(&mut self, start: usize) -> (usize, Option<Token>) {
        let text = self.text;
        let run_end = text.len() - text[start..].trim_start_matches('`').len();
        for opening in start..run_end {
            let length = run_end - opening;
            let may_close = |runs: &FxHashMap<usize, usize>| runs.get(&length).is_some_and(|&last| last > run_end);
            if !self.last_backtick_runs.as_ref().is_none_or(may_close) {
                continue;
            }
            if let Some(closing) = find_backtick_runs(text, run_end).find(|run| run.len() == length) {
                return (opening, Some(Token(closing.end(), TokenKind::Opaque)));
            }
            self.last_backtick_runs =
                Some(find_backtick_runs(text, run_end).map(|run| (run.len(), run.start())).collect());
        }
        (run_end - 1, None)
    }

    /// The content of an inline comment does not contain `--`, and does not start with `>` or `->`.
    fn match_html_comment(&self, start: usize) -> Option<Token> {
        let content = &self.text[start + 4..];
        let length = content.find("--")?;
        (content[length..].starts_with("-->") && !content.starts_with('>') && !content.starts_with("->"))
            .then_some(Token(start + 4 + length + 3, TokenKind::Opaque))
    }

    fn match_wikilink(&mut self, start: usize) -> Option<Token> {
        let bytes = self.text.as_bytes();
        let unclosed_until = &mut self.unclosed_until[Delimiter::Wikilink as usize];
        if start < *unclosed_until || !bytes[start..].starts_with(b"[[") {
            return None;
        }
        let stop = memchr::memchr2_iter(b']', b'\n', &bytes[start..])
            .map(|distance| start + distance)
            .find(|&offset| bytes[offset] == b'\n' || bytes[offset..].starts_with(b"]]"))
            .unwrap_or(bytes.len());
        if bytes.get(stop) == Some(&b']') {
            return Some(Token(stop + 2, TokenKind::Atomic));
        }
        *unclosed_until = stop;
        None
    }

    /// Matches an inline link or image, a footnote reference, or `[text]` with an optional `[label]`, defined or not.
    fn match_link(&self, start: usize, bracket: usize) -> Option<Token> {
        if let Some(element) = self.find_element(start) {
            return Some(Token(element.span.end(), TokenKind::Container(element.label)));
        }
        let content = self.match_brackets(bracket).filter(|content| !content.is_empty())?;
        let is_footnote_label = |label: &str| !label.is_empty() && !label.contains(char::is_whitespace);
        if self.text[content].strip_prefix('^').is_some_and(is_footnote_label) {
            return Some(Token(content.end() + 1, TokenKind::FootnoteReference));
        }
        let label = self.match_brackets(content.end() + 1).filter(|&label| !self.text[label].starts_with('^'));
        Some(Token(label.unwrap_or(content).end() + 1, TokenKind::Container(content)))
    }

    /// Returns the content of the bracket pair at `start`, unless it contains an unescaped `[`.
    fn match_brackets(&self, start: usize) -> Option<Span> {
        let content = self.text.as_bytes()[start..].strip_prefix(b"[")?;
        let length =
            memchr::memchr2_iter(b'[', b']', content).find(|&index| !super::link::is_escaped(content, index))?;
        (content[length] == b']').then(|| Span::new(start + 1, start + 1 + length))
    }

    fn find_element(&self, start: usize) -> Option<Element> {
        let index = self.elements.binary_search_by_key(&start, |element| element.span.start()).ok()?;
        let element = self.elements[index];
        (element.span.end() <= self.text.len()).then_some(element)
    }
}

fn find_backtick_runs(text: &str, mut offset: usize) -> impl Iterator<Item = Span> {
    std::iter::from_fn(move || {
        let start = offset + memchr::memchr(b'`', &text.as_bytes()[offset..])?;
        offset = text.len() - text[start..].trim_start_matches('`').len();
        Some(Span::new(start, offset))
    })
}
