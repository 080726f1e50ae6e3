//! Parses and formats deck files with the same rules as the Decks and Spaced Repetition plugins.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::card::Card;
use crate::note::Note;
pub use crate::protocol::DeckFormat;
use crate::text::Span;

/// A card that was parsed from a deck.
pub struct StoredCard {
    /// The front, normalized by [`normalize_front`].
    pub front: String,
    pub span: Span,
    pub back_span: Span,
}

static IDENTITY_TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("%%dk:[hctoq]:[a-z0-9]+%%").expect("the pattern is valid"));

/// Returns true if `word` starts with a tag, which Decks strips from a card's front.
pub fn is_tag(word: &str) -> bool {
    let name = word.strip_prefix('#').map_or("", |suffix| {
        suffix.split(|character: char| !character.is_alphanumeric() && !"_-/".contains(character)).next().unwrap_or("")
    });
    name.chars().any(|character| !character.is_numeric())
}

/// Returns the key that identifies duplicate fronts: the NFC text without tags or identity tokens, with whitespace
/// collapsed.
pub fn normalize_front(front: &str) -> String {
    let without_tokens = if front.contains("%%") { IDENTITY_TOKEN.replace_all(front, " ") } else { front.into() };
    let words = without_tokens.split_whitespace().map(|word| {
        if is_tag(word) {
            word[1..].trim_start_matches(|character: char| character.is_alphanumeric() || "_-/".contains(character))
        } else {
            word
        }
    });
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").nfc().collect()
}

/// Returns true if `line` starts with a fence marker. Both plugins ignore the marker's character and length.
pub fn is_fence(line: &str) -> bool {
    line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~")
}

pub fn is_rule(line: &str) -> bool {
    let line = line.trim();
    line.len() >= 3 && ['-', '*', '_'].into_iter().any(|marker| line.chars().all(|character| character == marker))
}

/// Returns the level and text of the ATX heading in `line`.
pub fn parse_heading(line: &str) -> Option<(usize, &str)> {
    let text = line.trim_start_matches('#');
    let level = line.len() - text.len();
    ((1..=6).contains(&level) && text.starts_with(char::is_whitespace)).then(|| (level, text.trim()))
}

impl DeckFormat {
    pub fn tag(self) -> &'static str {
        match self {
            DeckFormat::Decks => "decks",
            DeckFormat::SpacedRepetition => "flashcards",
        }
    }

    pub fn is_deck(self, note: &Note) -> bool {
        note.tags.iter().any(|tag| tag.name.starts_with(self.tag()))
    }

    pub fn format_empty_deck(self) -> String {
        format!("---\ntags: [{}]\n---\n", self.tag())
    }

    /// Formats `card` with a leading blank line. `source_line` contains the link to the source note.
    pub fn format_card(self, card: &Card, source_line: &str) -> String {
        let Card { front, back, .. } = card;
        match self {
            DeckFormat::Decks => format!("\n## {front}\n\n{back}\n\n{source_line}\n"),
            DeckFormat::SpacedRepetition if card.is_cloze => format!("\n{front}\n{back}\n{source_line}\n"),
            DeckFormat::SpacedRepetition => format!("\n{front}\n?\n{back}\n{source_line}\n"),
        }
    }

    /// Returns true if `note` ends inside an unclosed fence, where appended cards would be parsed as code.
    pub fn ends_in_fence(note: &Note) -> bool {
        note.text()[note.body()].lines().filter(|line| is_fence(line)).count() % 2 == 1
    }

    pub fn parse_cards(self, note: &Note) -> Vec<StoredCard> {
        let text = note.text();
        let mut in_fence = false;
        let mut groups: Vec<Vec<&str>> = vec![Vec::new()];
        for line in text[note.body()].lines() {
            in_fence ^= is_fence(line);
            let starts_group =
                if self == DeckFormat::Decks { parse_heading(line).is_some() } else { line.trim().is_empty() };
            if starts_group && !in_fence {
                groups.push(Vec::new());
            }
            if !line.trim().is_empty() {
                groups.last_mut().expect("`groups` is initialized with one element").push(line);
            }
        }
        let parse_group = if self == DeckFormat::Decks { parse_heading_cards } else { parse_paragraph_cards };
        groups.iter().flat_map(|lines| parse_group(lines, text)).collect()
    }
}

fn build_stored_card(front: &str, lines: &[&str], back: &[&str], text: &str) -> StoredCard {
    let compute_span = |lines: &[&str]| {
        Some(Span::new(Span::from_slice(lines.first()?, text).start(), Span::from_slice(lines.last()?, text).end()))
    };
    StoredCard {
        front: normalize_front(front),
        span: compute_span(lines).unwrap_or_default(),
        back_span: compute_span(back).unwrap_or_default(),
    }
}

fn parse_heading_cards(lines: &[&str], text: &str) -> Vec<StoredCard> {
    let Some((2, front)) = lines.first().and_then(|line| parse_heading(line)) else { return Vec::new() };
    let body: Vec<&str> =
        lines[1..].iter().copied().filter(|line| !is_rule(line) && !normalize_front(line).is_empty()).collect();
    if !body.iter().all(|line| line.trim().starts_with('|') && line.trim().ends_with('|')) {
        return vec![build_stored_card(front, lines, &body, text)];
    }
    let parse_table_row = |line: &&str| {
        let pipe_offsets = line
            .match_indices('|')
            .map(|(offset, _)| offset)
            .filter(|&offset| !line[..offset].ends_with('\\'))
            .collect::<Vec<_>>();
        let front = &line[pipe_offsets.first()? + 1..*pipe_offsets.get(1)?];
        let back = line.get(pipe_offsets[1] + 1..*pipe_offsets.get(2).unwrap_or(&line.len()))?.trim();
        (!back.is_empty() || front.contains("=="))
            .then(|| build_stored_card(&front.replace("\\|", "|").replace("<br>", " "), &[line], &[back], text))
    };
    body.iter().skip(2).filter_map(parse_table_row).collect()
}

fn parse_paragraph_cards(lines: &[&str], text: &str) -> Vec<StoredCard> {
    if let Some(separator_index) = lines.iter().position(|line| matches!(line.trim(), "?" | "??")) {
        return vec![build_stored_card(
            &lines[..separator_index].join(" "),
            lines,
            &lines[separator_index + 1..],
            text,
        )];
    }
    let parse_inline_card = |line: &&str| {
        line.split_once("::")
            .map(|(front, back)| build_stored_card(front, &[line], &[back.trim_start_matches(':').trim()], text))
    };
    let mut cards: Vec<StoredCard> = lines.iter().filter_map(parse_inline_card).collect();
    if cards.is_empty() && lines.iter().any(|line| line.matches("==").count() >= 2) {
        cards.push(build_stored_card(lines[0], lines, &lines[1..], text));
    }
    cards
}
