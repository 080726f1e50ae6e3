//! Finds the notes and sections of a course that no flashcard covers.

use std::collections::{BTreeMap, BTreeSet};

use super::flashcards::{get_deck_format, list_decks};
use super::layout::has_ancestor_named;
use super::{ENGLISH, GERMAN};
use crate::access::VaultView;
use crate::note::Note;
use crate::note::section::{Section, normalize_anchor};
use crate::vault::{File, FileId};

const MAX_SECTIONS_PER_NOTE: usize = 50;

pub struct UncoveredNote<'a> {
    pub file: &'a File,
    pub card_count: usize,
    pub section_titles: Vec<&'a str>,
}

/// A link from a card to a note.
struct Citation<'a> {
    /// The card's front, normalized by [`anchor_key`].
    front_key: String,
    anchor: Option<&'a str>,
}

/// Returns the notes under `directory` that have no cards or have uncovered sections.
/// Decks, templates and summaries are excluded.
pub fn find_uncovered_notes<'a>(view: VaultView<'a>, directory: &str) -> Vec<UncoveredNote<'a>> {
    let mut citations_by_note = BTreeMap::<FileId, Vec<Citation>>::new();
    let mut deck_ids = BTreeSet::new();
    for (deck, note) in list_decks(view, "") {
        deck_ids.insert(deck.id);
        for card in get_deck_format(view).parse_cards(note) {
            let first_link_index = note.links.partition_point(|link| link.span.start() < card.span.start());
            for link in note.links[first_link_index..].iter().take_while(|link| card.span.covers(link.span)) {
                if let Some(target) = view.resolve_link(link, deck) {
                    let citation = Citation { front_key: normalize_anchor(&card.front), anchor: link.anchor() };
                    citations_by_note.entry(target.id).or_default().push(citation);
                }
            }
        }
    }

    let mut uncovered_notes = Vec::new();
    for (file, note) in view.list_notes(directory) {
        let is_summary = [ENGLISH.summaries, GERMAN.summaries].iter().any(|name| has_ancestor_named(file, name));
        if deck_ids.contains(&file.id) || view.config().is_template(&file.path) || is_summary {
            continue;
        }
        let citations = citations_by_note.get(&file.id).map_or(&[][..], Vec::as_slice);
        let section_titles = find_uncovered_sections(note, citations);
        if citations.is_empty() || !section_titles.is_empty() {
            uncovered_notes.push(UncoveredNote { file, card_count: citations.len(), section_titles });
        }
    }
    uncovered_notes
}

/// Returns the titles of the sections that no citation links into and that no card's front contains.
fn find_uncovered_sections<'a>(note: &'a Note, citations: &[Citation]) -> Vec<&'a str> {
    let cited_spans: Vec<_> = citations
        .iter()
        .filter_map(|citation| note.resolve_anchor(citation.anchor?))
        .map(|section| note.get_section_span(section))
        .collect();
    let is_covered = |heading_index: usize| {
        let section_span = note.get_section_span(Section::Heading(heading_index));
        let title_key = normalize_anchor(note.title(heading_index));
        cited_spans.iter().any(|&cited_span| section_span.covers(cited_span))
            || citations.iter().any(|citation| citation.front_key.contains(&title_key))
    };
    let is_note_title = |heading_index: usize| heading_index == 0 && note.headings[0].level == 1;
    (0..note.headings.len())
        .filter(|&heading_index| !is_note_title(heading_index) && !is_covered(heading_index))
        .take(MAX_SECTIONS_PER_NOTE)
        .map(|heading_index| note.title(heading_index))
        .collect()
}
