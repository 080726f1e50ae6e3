//! Locates query terms in a note and selects the snippet that covers the most term weight.

use memchr::memmem::Finder;
use regex::Regex;

use super::Index;
use super::analysis::tokenizer::{find_urls, is_letter, is_unspaced};
use super::query::expansion::QueryTerm;
use super::query::matcher::find_pattern;
use crate::note::Note;
use crate::text::fold::{fold, to_unfolded_offset};
use crate::text::{Span, find_containing_span, find_line_span, floor_boundary, line_number};

/// Matches within this many bytes are scored as one window.
const WINDOW_BYTES: usize = 160;
/// Further matches of one needle in one text are ignored.
const MAX_MATCHES_PER_NEEDLE: usize = 512;

/// A needle is a substring to search for in folded text.
struct Needle<'a> {
    finder: Finder<'static>,
    /// A match must be the prefix of one of these words. If the list is empty, any occurrence matches.
    words: Vec<&'a str>,
    term: usize,
}

/// Records an occurrence of a query term in folded text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TermMatch {
    pub offset: usize,
    pub term: usize,
}

#[derive(Default)]
pub(super) struct Highlighter<'a> {
    needles: Vec<Needle<'a>>,
    patterns: Vec<Regex>,
    /// The weights are indexed by query term.
    weights: Vec<f32>,
}

/// Holds the byte offset and line number of a snippet.
pub struct SnippetPosition {
    pub offset: usize,
    pub line: usize,
}

impl<'a> Highlighter<'a> {
    pub fn new(terms: &[QueryTerm], term_idfs: &[f32], index: &'a Index) -> Self {
        let mut highlighter = Highlighter { weights: term_idfs.to_vec(), ..Highlighter::default() };
        for (term_index, term) in terms.iter().enumerate() {
            let substring = term.substring.as_deref().or(Some(&*term.text).filter(|text| is_unspaced(text)));
            substring.inspect(|needle| highlighter.add_needle(needle, Vec::new(), term_index));
            let term_buffer = term.variants.iter().map(|variant| index.dictionary.term_text(variant.term_id));
            let mut words: Vec<&str> =
                term_buffer.filter(|word| substring.is_none_or(|needle| !word.contains(needle))).collect();
            words.sort_unstable();
            // Inflections usually share a prefix, so one scan for the prefix finds all of them.
            for forms in words.chunk_by(|a, b| find_common_prefix(a, b).len() >= 3) {
                highlighter.add_needle(
                    find_common_prefix(forms[0], forms[forms.len() - 1]),
                    forms.to_vec(),
                    term_index,
                );
            }
        }
        highlighter
    }

    fn add_needle(&mut self, prefix: &str, words: Vec<&'a str>, term: usize) {
        // A lone combining mark folds to an empty string, which would match at every byte offset.
        if !prefix.is_empty() {
            self.needles.push(Needle { finder: Finder::new(prefix).into_owned(), words, term });
        }
    }

    /// Adds a literal operand of the query, with a weight above that of its individual terms.
    pub fn add_text(&mut self, raw_text: &str) {
        self.add_needle(&fold(raw_text), Vec::new(), self.weights.len());
        self.weights.push(10.0);
    }

    pub fn add_pattern(&mut self, pattern: &Regex) {
        self.patterns.push(pattern.clone());
    }

    pub fn is_empty(&self) -> bool {
        self.needles.is_empty() && self.patterns.is_empty()
    }

    /// Returns the matches in `folded`, sorted by offset.
    pub fn find_matches(&self, folded: &str) -> Vec<TermMatch> {
        let mut matches = Vec::new();
        for needle in &self.needles {
            let is_word_match = |&offset: &usize| {
                let (prefix, rest) = folded.split_at(offset);
                needle.words.is_empty()
                    || (!prefix.ends_with(is_letter)
                        && needle.words.contains(&rest.split(|c| !is_letter(c)).next().unwrap_or("")))
            };
            let offsets = needle.finder.find_iter(folded.as_bytes()).filter(is_word_match).take(MAX_MATCHES_PER_NEEDLE);
            matches.extend(offsets.map(|offset| TermMatch { offset, term: needle.term }));
        }
        matches.sort_unstable();
        matches
    }

    /// Returns the best snippet position within `regions`, or within the whole note if `regions` is empty.
    pub fn find_snippet_position(
        &self,
        note: &Note,
        regions: &[Span],
        is_expired: &dyn Fn() -> bool,
    ) -> SnippetPosition {
        let whole_note = [Span::new(0, note.searchable_text().len())];
        let regions = if regions.is_empty() { &whole_note } else { regions };
        let pattern_offset = regions.iter().find_map(|&region| {
            let match_offset = self
                .patterns
                .iter()
                .find_map(|pattern| find_pattern(pattern, note.slice_searchable_text(region), is_expired));
            Some(region.start() + match_offset?)
        });
        let find_term_offset = || {
            let windows = regions.iter().rev().filter_map(|&region| self.find_best_window(note, region));
            windows.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, offset)| offset)
        };
        let offset = pattern_offset
            .or_else(find_term_offset)
            .unwrap_or_else(|| if regions == whole_note { find_content_start(note) } else { regions[0].start() });
        SnippetPosition { offset, line: line_number(note.text(), floor_boundary(note.text(), offset)) }
    }

    /// Returns the score and offset of the best window in `region`. Matches after the window's first line count less.
    fn find_best_window(&self, note: &Note, region: Span) -> Option<(f32, usize)> {
        let text = note.slice_searchable_text(region);
        let folded = fold(text);
        let matches = self.find_matches(&folded);
        let body_start = fold(note.slice_searchable_text(Span::new(region.start(), note.frontmatter.body_start))).len();
        let urls: Vec<Span> = if matches.len() > 1 { find_urls(&folded).collect() } else { Vec::new() };
        let matches_outside_urls: Vec<TermMatch> = matches
            .iter()
            .copied()
            .filter(|term_match| find_containing_span(&urls, term_match.offset).is_none())
            .collect();
        let matches = if matches_outside_urls.is_empty() { matches } else { matches_outside_urls };
        let mut best: Option<(f32, usize)> = None;
        for (match_index, first_match) in matches.iter().enumerate() {
            let window_bytes =
                &folded.as_bytes()[first_match.offset..folded.len().min(first_match.offset + WINDOW_BYTES)];
            let line_end = first_match.offset + memchr::memchr(b'\n', window_bytes).unwrap_or(WINDOW_BYTES);
            let (mut score, mut seen_terms) = (0.0, 0u128);
            for term_match in matches[match_index..]
                .iter()
                .take_while(|term_match| term_match.offset < first_match.offset + WINDOW_BYTES)
            {
                let bit = 1 << (term_match.term % 128);
                let line_weight = if term_match.offset < line_end { 1.0 } else { 0.4 };
                score += if seen_terms & bit == 0 { line_weight * self.weights[term_match.term] } else { 0.0 };
                seen_terms |= bit;
            }
            // Frontmatter often repeats the title, so its matches get a lower weight.
            score *= if first_match.offset < body_start { 0.45 } else { 1.0 };
            if best.is_none_or(|(best_score, _)| score > best_score) {
                best = Some((score, first_match.offset));
            }
        }
        best.map(|(score, offset)| (score, region.start() + to_unfolded_offset(text, &folded, offset)))
    }
}

fn find_common_prefix<'a>(a: &'a str, b: &str) -> &'a str {
    &a[..floor_boundary(a, a.bytes().zip(b.bytes()).take_while(|(x, y)| x == y).count())]
}

/// Returns the offset of the first non-whitespace character of the body, or 0 if the body is blank.
pub fn find_content_start(note: &Note) -> usize {
    let body = note.slice_searchable_text(note.body());
    if body.trim().is_empty() { 0 } else { note.body().start() + body.len() - body.trim_start().len() }
}

/// Returns about `max_bytes` of text, and at least `min_chars` characters, starting shortly before `offset`. Whitespace
/// runs are collapsed.
pub fn build_snippet(note: &Note, offset: usize, max_bytes: usize, min_chars: usize) -> String {
    let text = note.searchable_text();
    let offset = floor_boundary(text, offset);
    let line = find_line_span(text, offset);
    let leading_bytes = (max_bytes / 4).max(max_bytes.saturating_sub(line.end().saturating_sub(offset) + 8));
    let mut start = floor_boundary(text, offset.saturating_sub(leading_bytes)).max(line.start());
    if start > line.start() {
        start += text[start..offset].find(' ').unwrap_or(0);
    }
    let mut snippet = String::from(if text[line.start()..start].trim().is_empty() { "" } else { "…" });
    let (mut byte_count, mut char_count) = (snippet.len() + '…'.len_utf8(), 0);
    for c in text[start..].trim().chars().map(|c| if c.is_whitespace() || c.is_control() { ' ' } else { c }) {
        if c == ' ' && snippet.ends_with(' ') {
            continue;
        }
        // Quotes and backslashes are escaped twice: in the reply's JSON and in the enclosing message.
        byte_count += if matches!(c, '"' | '\\') { 4 } else { c.len_utf8() };
        if byte_count > max_bytes && char_count >= min_chars {
            let last_space = snippet
                .rfind(' ')
                .filter(|&space_offset| snippet.len() - space_offset < 16 && char_count >= min_chars + 16);
            snippet.truncate(last_space.unwrap_or(snippet.len()));
            snippet.push('…');
            break;
        }
        snippet.push(c);
        char_count += 1;
    }
    snippet
}
