//! Defines the commands that create and list flashcards.

use std::collections::BTreeSet;

use crate::commands::prelude::*;
use crate::limits::MAX_CARDS_PER_CALL;
use crate::study::coverage::find_uncovered_notes;
use crate::study::flashcards::{AddCardResult, CardInput, add_cards, list_cards};
use crate::text::line_number;

const DEFAULT_PAGE_SIZE: usize = 100;
const MAX_LISTED_DUPLICATES: usize = 100;

#[derive(Deserialize, JsonSchema)]
struct NewCard {
    front: String,
    back: String,
    /// ==Marked== words in back are hidden
    cloze: Option<bool>,
    /// Heading to cite
    section: Option<String>,
    /// PDF page to cite
    page: Option<u32>,
}

impl NewCard {
    fn to_input(&self) -> CardInput<'_> {
        CardInput {
            front: &self.front,
            back: &self.back,
            is_cloze: self.cloze == Some(true),
            section: self.section.as_deref().filter(|section| !section.is_empty()),
            page: self.page,
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct CreateFlashcard {
    /// The source
    note_path: ClientPath,
    #[serde(flatten)]
    card: NewCard,
    deck: Option<String>,
}

#[derive(Serialize)]
pub struct CreateFlashcardOutput {
    #[serde(flatten)]
    deck: FileHeader,
    created: bool,
    #[serde(rename = "repaired", skip_serializing_if = "BTreeSet::is_empty")]
    repairs: BTreeSet<&'static str>,
    #[serde(flatten)]
    duplicate: Option<ExistingCard>,
}

#[derive(Serialize)]
struct ExistingCard {
    line: Option<usize>,
    reason: &'static str,
}

impl Output for CreateFlashcardOutput {
    fn get_path(&self) -> Option<&str> {
        self.deck.get_path()
    }

    fn take_version(&mut self) -> Option<String> {
        self.deck.take_version()
    }
}

impl WriteCommand for CreateFlashcard {
    type Output = CreateFlashcardOutput;

    fn run(self, writer: &mut VaultWriter) -> Result<CreateFlashcardOutput> {
        let mut added = add_cards(writer, &self.note_path, self.deck.as_deref(), &[self.card.to_input()])?;
        let build_header = |deck_id| FileHeader::with_version(writer.file(deck_id), writer.view());
        Ok(match added.results.remove(0) {
            AddCardResult::Created(card) => CreateFlashcardOutput {
                deck: build_header(added.deck_id.expect("`deck_id` is set when a card is created")),
                created: true,
                repairs: card.repairs,
                duplicate: None,
            },
            AddCardResult::Duplicate(location) => CreateFlashcardOutput {
                deck: build_header(location.deck_id),
                created: false,
                repairs: BTreeSet::new(),
                duplicate: Some(ExistingCard { line: location.line, reason: "The course has a card with this front." }),
            },
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct CreateFlashcards {
    note_path: ClientPath,
    cards: Vec<NewCard>,
    deck: Option<String>,
}

#[derive(Default, Serialize)]
pub struct CreateFlashcardsOutput {
    /// The deck is absent if every card is a duplicate.
    #[serde(flatten)]
    deck: Option<FileHeader>,
    #[serde(rename = "created")]
    created_count: usize,
    #[serde(rename = "duplicates")]
    duplicate_count: usize,
    skipped: Vec<SkippedCard>,
    #[serde(rename = "repaired", skip_serializing_if = "BTreeSet::is_empty")]
    repairs: BTreeSet<&'static str>,
}

#[derive(Serialize)]
struct SkippedCard {
    /// The one-based position of the card in the `cards` argument.
    #[serde(rename = "card")]
    card_number: usize,
    path: String,
    line: Option<usize>,
}

impl Output for CreateFlashcardsOutput {
    fn get_path(&self) -> Option<&str> {
        self.deck.as_ref()?.get_path()
    }

    fn take_version(&mut self) -> Option<String> {
        self.deck.as_mut()?.take_version()
    }
}

impl WriteCommand for CreateFlashcards {
    type Output = CreateFlashcardsOutput;

    fn run(self, writer: &mut VaultWriter) -> Result<CreateFlashcardsOutput> {
        if !(1..=MAX_CARDS_PER_CALL).contains(&self.cards.len()) {
            fail!(InvalidArgument, "`cards` takes from 1 to {MAX_CARDS_PER_CALL} cards.");
        }
        let inputs: Vec<CardInput> = self.cards.iter().map(NewCard::to_input).collect();
        let added = add_cards(writer, &self.note_path, self.deck.as_deref(), &inputs)?;
        let deck = added.deck_id.map(|deck_id| FileHeader::with_version(writer.file(deck_id), writer.view()));
        let mut output = CreateFlashcardsOutput { deck, ..CreateFlashcardsOutput::default() };
        for (index, result) in added.results.into_iter().enumerate() {
            match result {
                AddCardResult::Created(card) => {
                    output.created_count += 1;
                    output.repairs.extend(card.repairs);
                }
                AddCardResult::Duplicate(location) => {
                    output.duplicate_count += 1;
                    let path = writer.file(location.deck_id).path.to_string();
                    output.skipped.push(SkippedCard { card_number: index + 1, path, line: location.line });
                }
            }
        }
        output.skipped.truncate(MAX_LISTED_DUPLICATES);
        Ok(output)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ListFlashcards {
    /// The course's folder
    course: Option<ClientPath>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
pub struct ListFlashcardsOutput {
    #[serde(flatten)]
    page: Page<CardItem>,
    #[serde(flatten)]
    skipped: SkippedNotes,
}

#[derive(Serialize)]
struct CardItem {
    front: String,
    back: String,
    path: String,
    line: usize,
}

impl Output for ListFlashcardsOutput {}

impl ReadCommand for ListFlashcards {
    type Output = ListFlashcardsOutput;

    fn run(self, view: VaultView) -> Result<ListFlashcardsOutput> {
        let directory = view.resolve_directory(self.course.as_ref())?;
        let cards = list_cards(view, directory);
        let page = self.paging.paginate("cards", &cards, DEFAULT_PAGE_SIZE, |(file, note, card)| CardItem {
            front: truncate_with_ellipsis(&card.front, 500),
            back: truncate_with_ellipsis(&note.text()[card.back_span], 300),
            path: file.path.to_string(),
            line: line_number(note.text(), card.span.start()),
        })?;
        Ok(ListFlashcardsOutput { page, skipped: SkippedNotes::count(view, directory) })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ListUncovered {
    /// The course's folder
    course: ClientPath,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
pub struct ListUncoveredOutput {
    #[serde(flatten)]
    page: Page<UncoveredItem>,
    #[serde(flatten)]
    skipped: SkippedNotes,
}

#[derive(Serialize)]
struct UncoveredItem {
    path: String,
    #[serde(rename = "cards")]
    card_count: usize,
    sections: Vec<String>,
}

impl Output for ListUncoveredOutput {}

impl ReadCommand for ListUncovered {
    type Output = ListUncoveredOutput;

    fn run(self, view: VaultView) -> Result<ListUncoveredOutput> {
        let directory = view.resolve_directory(Some(&self.course))?;
        let notes = find_uncovered_notes(view, directory);
        let page = self.paging.paginate("notes", &notes, DEFAULT_PAGE_SIZE, |note| UncoveredItem {
            path: note.file.path.to_string(),
            card_count: note.card_count,
            sections: note.section_titles.iter().map(|title| truncate_with_ellipsis(title, 100)).collect(),
        })?;
        Ok(ListUncoveredOutput { page, skipped: SkippedNotes::count(view, directory) })
    }
}
