//! Lists the cards in a vault's decks and appends new cards to them.

use rustc_hash::FxHashMap;

use super::card::{Card, contains_card_syntax};
use super::deck::{StoredCard, normalize_front};
use super::layout::{FLASHCARDS, detect_source_label, find_course_directory, has_ancestor_named, sanitize_file_name};
use crate::access::interrupt::{Result, catch_error};
use crate::access::{ClientPath, VaultView, VaultWriter, check_name, format_link, open_or_create_note};
use crate::error::fail;
use crate::note::Note;
use crate::note::frontmatter::as_items;
use crate::note::section::Section;
use crate::protocol::DeckFormat;
use crate::text::LineCounter;
use crate::vault::{File, FileId, path};

/// The unescaped content of a new card.
pub struct CardInput<'a> {
    pub front: &'a str,
    pub back: &'a str,
    pub is_cloze: bool,
    /// The section of the source note that the card links to. It takes precedence over `page`.
    pub section: Option<&'a str>,
    /// The page of the source PDF that the card links to.
    pub page: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct CardLocation {
    pub deck_id: FileId,
    /// The line number is `None` for a card that the current call adds.
    pub line: Option<usize>,
}

pub enum AddCardResult {
    Created(Card),
    /// The course already has a card with the same front at this location.
    Duplicate(CardLocation),
}

pub struct AddedCards {
    /// The modified deck is `None` if every card is a duplicate.
    pub deck_id: Option<FileId>,
    /// The results are in input order.
    pub results: Vec<AddCardResult>,
}

pub(super) fn get_deck_format(view: VaultView) -> DeckFormat {
    view.preferences().flashcard_format.unwrap_or_default()
}

pub(super) fn list_decks<'a>(
    view: VaultView<'a>,
    directory: &str,
) -> impl Iterator<Item = (&'a File, &'a Note)> + use<'a> {
    view.list_notes(directory)
        .filter(move |(file, note)| get_deck_format(view).is_deck(note) || has_ancestor_named(file, FLASHCARDS))
}

/// Returns each card under `directory` with the deck that contains it.
pub fn list_cards<'a>(view: VaultView<'a>, directory: &str) -> Vec<(&'a File, &'a Note, StoredCard)> {
    let format = get_deck_format(view);
    list_decks(view, directory)
        .flat_map(|(file, note)| format.parse_cards(note).into_iter().map(move |card| (file, note, card)))
        .collect()
}

/// Appends each of `inputs` to a deck, unless the course of `source_path` already has a card with the same front.
pub fn add_cards(
    writer: &mut VaultWriter,
    source_path: &ClientPath,
    deck_name: Option<&str>,
    inputs: &[CardInput],
) -> Result<AddedCards> {
    let view = writer.view();
    let source = view.resolve_file(source_path)?.clone();
    let format = get_deck_format(view);
    let course_directory = find_course_directory(view, &source);
    let deck_path = resolve_deck_path(view, &source, deck_name)?;
    let scope = if course_directory.is_empty() { FLASHCARDS } else { course_directory };
    let mut locations_by_front = index_cards_by_front(view, scope)?;

    // Each entry holds a card, its source anchor and, for a duplicate, the value from `locations_by_front`.
    let mut entries = Vec::new();
    for (index, input) in inputs.iter().enumerate() {
        let (card, anchor) = catch_error(prepare_card(view, &source, input))?
            .map_err(|error| if inputs.len() > 1 { error.with_detail("card", index + 1) } else { error })?;
        let duplicate = [card.front.as_str(), input.front]
            .into_iter()
            .find_map(|front| locations_by_front.get(&normalize_front(front)))
            .copied();
        locations_by_front.entry(normalize_front(&card.front)).or_insert(None);
        entries.push((card, anchor, duplicate));
    }

    let source_label = detect_source_label(view, course_directory);
    let new_cards: Vec<(&Card, &str)> = entries
        .iter()
        .filter(|(_, _, duplicate)| duplicate.is_none())
        .map(|(card, anchor, _)| (card, anchor.as_str()))
        .collect();
    let mut deck_id = None;
    if !new_cards.is_empty() {
        let id = open_deck(writer, &deck_path, format)?;
        append_cards(writer, id, &source, source_label, &new_cards)?;
        deck_id = Some(id);
    }

    let results = entries.into_iter().map(|(card, _, duplicate)| match duplicate {
        None => AddCardResult::Created(card),
        Some(Some(location)) => AddCardResult::Duplicate(location),
        Some(None) => {
            let deck_id = deck_id.expect("the first card with this front was appended to the deck");
            AddCardResult::Duplicate(CardLocation { deck_id, line: None })
        }
    });
    Ok(AddedCards { deck_id, results: results.collect() })
}

/// Maps each normalized front under `directory` to its first card. The caller inserts `None` for unwritten cards.
fn index_cards_by_front(view: VaultView, directory: &str) -> Result<FxHashMap<String, Option<CardLocation>>> {
    let mut locations_by_front = FxHashMap::default();
    for (file, note) in list_decks(view, directory) {
        let mut line_counter = LineCounter::new(view.load_note(file)?.text());
        for card in get_deck_format(view).parse_cards(note) {
            let location = CardLocation { deck_id: file.id, line: Some(line_counter.line(card.span.start())) };
            locations_by_front.entry(card.front).or_insert(Some(location));
        }
    }
    Ok(locations_by_front)
}

/// Returns the path of the deck called `deck_name`, or of the default deck for `source`.
fn resolve_deck_path(view: VaultView, source: &File, deck_name: Option<&str>) -> Result<ClientPath> {
    let directory = path::join(find_course_directory(view, source), FLASHCARDS);
    let build_path = |name: &str| ClientPath::from(format!("{name}.md").as_str()).prepend_directory(&directory);
    if let Some(name) = deck_name.map(|name| path::without_md(name.trim())).filter(|name| !name.is_empty()) {
        check_name(name)
            .map_err(|error| error.code.with_message(format!("`deck` is a name, not a path. {}", error.message)))?;
        return Ok(build_path(name));
    }
    let name = sanitize_file_name(path::stem(&source.path));
    if view.find_file_by_path(&build_path(&name))?.is_some() {
        return Ok(build_path(&name));
    }
    Ok(build_path(&format!("{name} {FLASHCARDS}")))
}

/// Returns the escaped card and the anchor of its source link.
fn prepare_card(view: VaultView, source: &File, input: &CardInput) -> Result<(Card, String)> {
    let card = Card::new(input.front, input.back, input.is_cloze, get_deck_format(view))?;
    Ok((card, format_source_anchor(view, source, input)?))
}

/// Returns the anchor of the card's source link, including `#`, or the empty string if no anchor is usable.
fn format_source_anchor(view: VaultView, source: &File, input: &CardInput) -> Result<String> {
    let Some(section_name) = input.section else {
        return Ok(input.page.map_or(String::new(), |page| format!("#page={page}")));
    };
    let note = view.load_note(source)?;
    let section = note.find_section(section_name)?;
    let preferred_anchor =
        if let Section::Block(_) = section { note.format_section_name(section) } else { String::new() };
    let Some(anchor) = note.build_anchor(section, &preferred_anchor) else { return Ok(String::new()) };
    // Heading resolution ignores punctuation, so characters that are card syntax can be removed.
    let stripped_anchor = anchor.replace(['=', '%', ':'], " ").split_whitespace().collect::<Vec<_>>().join(" ");
    let is_usable = |anchor: &&str| {
        !contains_card_syntax(&format!("{}#{anchor}", source.path))
            && note
                .resolve_anchor(anchor)
                .is_some_and(|target| note.get_section_span(target) == note.get_section_span(section))
    };
    Ok([&*anchor, &stripped_anchor].into_iter().find(is_usable).map_or(String::new(), |anchor| format!("#{anchor}")))
}

/// Opens or creates the deck at `deck_path`, and adds the tag that the flashcard plugin requires.
fn open_deck(writer: &mut VaultWriter, deck_path: &ClientPath, format: DeckFormat) -> Result<FileId> {
    let deck_id = open_or_create_note(writer, deck_path, |_, _| Ok(format.format_empty_deck()))?;
    let note = writer.note(deck_id);
    if DeckFormat::ends_in_fence(&note) {
        fail!(
            Conflict,
            "{} has a code fence that is not closed, so a new card would be parsed as code. Close the fence first.",
            writer.file(deck_id).path
        );
    }
    if !format.is_deck(&note) {
        let tags = note.frontmatter.get("tags").filter(|tags| !tags.is_null()).into_iter().flat_map(as_items).cloned();
        writer.edit(deck_id, note.set_property("tags", Some(&tags.chain([format.tag().into()]).collect()))?)?;
    }
    Ok(deck_id)
}

/// Appends `cards` to the deck. Each card is paired with the anchor of its link to `source`.
fn append_cards(
    writer: &mut VaultWriter,
    deck_id: FileId,
    source: &File,
    source_label: &str,
    cards: &[(&Card, &str)],
) -> Result<()> {
    let view = writer.view();
    let format_source_link = |anchor: &str| format_link(view, source, &writer.file(deck_id).path, anchor);
    let link = format_source_link("");
    if contains_card_syntax(&link) {
        fail!(InvalidArgument, "The ==, %% or :: in {link} would be read as part of the card. Rename it first.");
    }
    let mut text = String::new();
    for (card, anchor) in cards {
        text += &get_deck_format(view).format_card(card, &format!("{source_label} {}", format_source_link(anchor)));
    }
    let note = writer.note(deck_id);
    writer.edit(deck_id, vec![note.insert_lines(note.find_append_offset(), &text)])?;
    Ok(())
}
