//! Escapes a card's text so that the flashcard plugin parses it as exactly one card. Plugin syntax is replaced with
//! text that renders identically. Text that cannot be escaped is rejected.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::deck::{DeckFormat, is_fence, is_rule, is_tag, parse_heading};
use crate::error::{Result, fail};
use crate::note::{Format, Note};
use crate::text::{Span, find_containing_span};

/// This zero-width character separates delimiter characters in code, where a backslash would be rendered.
const WORD_JOINER: &str = "\u{2060}";

static HIGHLIGHT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(^|[ (])==([^= ](?:[^=]*[^= ])?)==($|[ .,;:!?)])").expect("the pattern is valid"));

pub struct Card {
    pub front: String,
    pub back: String,
    pub is_cloze: bool,
    /// Describes each kind of escaping that was applied.
    pub repairs: BTreeSet<&'static str>,
}

/// The Markdown context of a line segment.
#[derive(Clone, Copy, Debug, PartialEq)]
enum SegmentKind {
    Prose,
    InlineCode,
    Fenced,
    Math,
}

impl Card {
    pub fn new(front: &str, back: &str, is_cloze: bool, format: DeckFormat) -> Result<Card> {
        // JavaScript treats U+FEFF as whitespace, so it could hide a fence or a tag from the checks below.
        let front = &front.replace('\u{feff}', "");
        let back = back.replace('\u{feff}', "");
        let back = back.replace("\r\n", "\n").replace('\r', "\n");
        // The first line keeps its indentation, because trimming would turn an indented code block into prose.
        let back = back.trim_end().trim_start_matches('\n');
        let back = if back.starts_with("    ") { back } else { back.trim_start() };
        if front.trim().is_empty() || back.lines().all(|line| line.trim().is_empty() || is_rule(line)) {
            fail!(InvalidArgument, "A card needs text in both `front` and `back`.");
        }
        let mut card = Card { front: String::new(), back: String::new(), is_cloze, repairs: BTreeSet::new() };
        card.front = card.repair_front(front, format);
        card.back = card.repair_back(back, format)?;
        if is_cloze && !card.back.lines().any(|line| has_cloze(&split_segments(line))) {
            fail!(
                InvalidArgument,
                "A cloze card needs ==marked== words in `back`, each within one line and outside inline code."
            );
        }
        Ok(card)
    }

    fn repair_front(&mut self, front: &str, format: DeckFormat) -> String {
        let words =
            front.split_whitespace().map(|word| if is_tag(word) { format!("\\{word}") } else { word.to_owned() });
        let line = words.collect::<Vec<_>>().join(" ");
        if line.matches("\\#").count() > front.matches("\\#").count() {
            self.repairs.insert("a # in the front");
        }
        let starts_with_block_syntax =
            format == DeckFormat::SpacedRepetition && (is_fence(&line) || line.starts_with(['#', '?', '<']));
        self.escape_delimiters(
            &split_segments(&format!("{}{line}", if starts_with_block_syntax { WORD_JOINER } else { "" })),
            false,
            format,
        )
    }

    fn repair_back(&mut self, back: &str, format: DeckFormat) -> Result<String> {
        // An appended sentinel line is inside a fence if `back` leaves one open.
        let parsed = Note::parse(Format::Markdown, format!("\n{back}\n\n."));
        if back.lines().filter(|line| is_fence(line)).count() % 2 == 1
            || find_containing_span(&parsed.fences, back.len() + 3).is_some()
        {
            fail!(
                InvalidArgument,
                "`back` opens a code fence and does not close it, so the following cards would be parsed as code."
            );
        }
        let mut lines = Vec::new();
        let mut in_math = false;
        let mut is_fenced_for_plugin = false;
        for line in back.split('\n') {
            let is_fenced = find_containing_span(&parsed.fences, Span::from_slice(line, back).end()).is_some();
            if is_fence(line) && line.contains("decks-occlusion") {
                fail!(InvalidArgument, "A decks-occlusion block would become cards of its own. Make those in Decks.");
            }
            let is_delimiter = !is_fenced && line.matches("$$").count() % 2 == 1;
            let line_kind = if is_fenced {
                Some(SegmentKind::Fenced)
            } else {
                (in_math || is_delimiter).then_some(SegmentKind::Math)
            };
            in_math ^= is_delimiter;
            let line = self.escape_delimiters(
                &line_kind.map_or_else(|| split_segments(line), |kind| vec![(kind, line)]),
                self.is_cloze,
                format,
            );
            let line = self.repair_structure(line, is_fenced, is_fenced_for_plugin, format);
            is_fenced_for_plugin ^= is_fence(&line);
            lines.push(line);
        }
        Ok(lines.join("\n"))
    }

    /// Escapes block-level plugin syntax in `line`. `is_fenced_for_plugin` is the plugin's fence state, which differs
    /// from Markdown's `is_fenced` inside nested fences.
    fn repair_structure(
        &mut self,
        line: String,
        is_fenced: bool,
        is_fenced_for_plugin: bool,
        format: DeckFormat,
    ) -> String {
        let (description, prose_replacement) = match (format, parse_heading(&line)) {
            (DeckFormat::Decks, Some((_, title))) if !is_fenced_for_plugin => {
                let bold = format!("**{title}**");
                ("a heading", if is_rule(&bold) { title.replace('*', "\\*") } else { bold })
            }
            (DeckFormat::Decks, _) if is_rule(&line) => ("a rule", "<hr>\n".to_owned()),
            (DeckFormat::SpacedRepetition, _) if is_fenced_for_plugin => return line,
            (DeckFormat::SpacedRepetition, _) if line.trim().is_empty() => ("a blank line", "<br>".to_owned()),
            (DeckFormat::SpacedRepetition, _) if matches!(line.trim(), "?" | "??") || line.starts_with("<!--") => {
                ("a separator", format!("\\{}", line.trim()))
            }
            _ => return line,
        };
        self.repairs.insert(description);
        if is_fenced { format!("{WORD_JOINER}{line}") } else { prose_replacement }
    }

    fn escape_delimiters(&mut self, segments: &[(SegmentKind, &str)], keeps_cloze: bool, format: DeckFormat) -> String {
        let has_cloze = has_cloze(segments);
        let escape_segment = |&(kind, text): &(SegmentKind, &str)| {
            let breaks_cloze = has_cloze && (!keeps_cloze || kind == SegmentKind::Math);
            let separator = match kind {
                SegmentKind::Prose => "\\",
                SegmentKind::Math => "{}",
                _ => WORD_JOINER,
            };
            let mut text = text.to_owned();
            if kind == SegmentKind::Prose && breaks_cloze {
                text = HIGHLIGHT.replace_all(&text, "$1<mark>$2</mark>$3").into_owned();
                self.repairs.insert("== that would make a cloze");
            }
            // In a cloze card, a `==` comparison operator would pair with the intended cloze delimiters.
            while has_cloze && !breaks_cloze && kind != SegmentKind::InlineCode && text.contains(" == ") {
                text = text.replace(" == ", &format!(" ={separator}= "));
                self.repairs.insert("== that would make a cloze");
            }
            let delimiters = [
                ('=', breaks_cloze && kind != SegmentKind::InlineCode, "== that would make a cloze"),
                ('%', true, "%% that would make a comment"),
                (
                    ':',
                    format == DeckFormat::SpacedRepetition && matches!(kind, SegmentKind::Prose | SegmentKind::Math),
                    ":: that would make a card",
                ),
            ];
            for (delimiter, _, description) in delimiters.into_iter().filter(|(_, needs_escape, _)| *needs_escape) {
                let doubled = format!("{delimiter}{delimiter}");
                while text.contains(&doubled) {
                    text = text.replace(&doubled, &format!("{delimiter}{separator}{delimiter}"));
                    self.repairs.insert(description);
                }
            }
            text
        };
        segments.iter().map(escape_segment).collect()
    }
}

/// Returns true if `link` contains flashcard plugin syntax. Links cannot be escaped without changing their target.
pub fn contains_card_syntax(link: &str) -> bool {
    link.matches("==").count() >= 2 || link.contains("%%") || link.contains("::")
}

fn has_cloze(segments: &[(SegmentKind, &str)]) -> bool {
    segments
        .iter()
        .filter(|(kind, _)| *kind != SegmentKind::InlineCode)
        .map(|(_, text)| text.matches("==").count())
        .sum::<usize>()
        >= 2
}

/// Splits `line` into prose, inline code and math segments.
fn split_segments(line: &str) -> Vec<(SegmentKind, &str)> {
    let mut segments = Vec::new();
    let mut remaining = line;
    let mut search_offset = 0;
    while let Some(open_offset) = remaining[search_offset..].find(['`', '$']).map(|offset| search_offset + offset) {
        let delimiter = remaining.as_bytes()[open_offset];
        let marker = &remaining
            [open_offset..open_offset + remaining[open_offset..].bytes().take_while(|&byte| byte == delimiter).count()];
        search_offset = open_offset + marker.len();
        let can_close = |&(offset, _): &(usize, &str)| {
            delimiter == b'`'
                || marker.len() > 1
                || !(remaining[search_offset..].starts_with(' ') || remaining[..search_offset + offset].ends_with(' '))
        };
        // A code span ends only at a backtick sequence of the same length as its opening sequence.
        let has_equal_length = |&(offset, _): &(usize, &str)| {
            delimiter != b'`'
                || !(remaining[..search_offset + offset].ends_with('`')
                    || remaining[search_offset + offset + marker.len()..].starts_with('`'))
        };
        let closing_marker = remaining[search_offset..].match_indices(marker).find(has_equal_length).filter(can_close);
        let Some((close_offset, _)) = closing_marker.filter(|_| !remaining[..open_offset].ends_with('\\')) else {
            continue;
        };
        let end = search_offset + close_offset + marker.len();
        segments.extend([
            (SegmentKind::Prose, &remaining[..open_offset]),
            (if delimiter == b'`' { SegmentKind::InlineCode } else { SegmentKind::Math }, &remaining[open_offset..end]),
        ]);
        remaining = &remaining[end..];
        search_offset = 0;
    }
    segments.push((SegmentKind::Prose, remaining));
    segments
}

#[cfg(test)]
mod tests {
    use super::SegmentKind::{InlineCode, Math, Prose};
    use super::*;

    #[track_caller]
    fn assert_segments(line: &str, expected: &[(SegmentKind, &str)]) {
        assert_eq!(split_segments(line), expected);
    }

    #[test]
    fn splits_at_inline_code_and_math() {
        assert_segments("a `b` $c$.", &[(Prose, "a "), (InlineCode, "`b`"), (Prose, " "), (Math, "$c$"), (Prose, ".")]);
    }

    #[test]
    fn closes_a_code_span_only_at_an_equal_backtick_sequence() {
        assert_segments("`a``b`", &[(Prose, ""), (InlineCode, "`a``b`"), (Prose, "")]);
    }

    #[test]
    fn treats_currency_amounts_and_escaped_delimiters_as_prose() {
        assert_segments("$5 or $6", &[(Prose, "$5 or $6")]);
        assert_segments("\\$a$", &[(Prose, "\\$a$")]);
    }
}
