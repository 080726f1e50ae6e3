//! Tests of deck selection, duplicate detection and card listings.

use futures_lite::future::{block_on, zip};

use super::{assert_no_write, reopen_in_german};
use crate::support::{test, *};

const DECK: &str = "Bio/Flashcards/Cells Flashcards.md";

fn create_vault(files: &[(&str, &str)]) -> Vault {
    Vault::from_files([("Bio/Cells.md", "# Cells\n## Wall\n## Core\n")].iter().chain(files).copied())
}

fn build_card(source: &str, front: &str) -> Value {
    json!({ "note_path": source, "front": front, "back": "A" })
}

fn build_cards(fronts: &[&str]) -> Value {
    let cards: Value = fronts.iter().map(|front| json!({ "front": front, "back": "A" })).collect();
    json!({ "note_path": "Bio/Cells", "cards": cards })
}

fn build_card_in_deck(deck: &str) -> Value {
    json!({ "note_path": "Bio/Cells", "front": "Q", "back": "A", "deck": deck })
}

#[track_caller]
fn assert_deck_path(source: &str, extra_files: &[(&str, &str)], deck: &str) {
    let vault = Vault::from_files([(source, "text")].iter().chain(extra_files).copied());
    vault.run("create_flashcard", build_card(source, "Q")).assert_fields(json!({ "created": true, "path": deck }));
    assert_no_write(&vault, "create_flashcard", build_card(source, "Q"))
        .assert_fields(json!({ "created": false, "path": deck }));
}

#[track_caller]
fn assert_duplicate(stored: &str, front: &str, line: usize) {
    let vault = create_vault(&[("Bio/Old/Mine.md", &format!("#decks/bio\n{stored}"))]);
    assert_no_write(&vault, "create_flashcard", build_card("Cells", front))
        .assert_fields(json!({ "created": false, "path": "Bio/Old/Mine.md", "line": line }));
}

#[track_caller]
fn assert_not_duplicate(files: &[(&str, &str)]) {
    create_vault(files).run("create_flashcard", build_card("Cells", "Q")).assert_fields(json!({ "created": true }));
}

#[track_caller]
fn assert_source_line(vault: Vault, line: &str) {
    vault.run("create_flashcard", build_card("Bio/Cells", "Q"));
    assert_eq!(vault.read_text(DECK).lines().last(), Some(line));
}

#[track_caller]
fn assert_deck_append(before: &str, expected: &str) {
    create_vault(&[(DECK, before)]).assert_undoable_write(
        "create_flashcard",
        build_card("Cells", "Q"),
        &[(DECK, expected)],
    );
}

cases! {
    creates_deck_with_german_labels: reopen_in_german(create_vault(&[])).assert_undoable_write("create_flashcard", build_card("Cells", "Q"),
        &[(DECK, "---\ntags: [decks]\n---\n\n## Q\n\nA\n\nQuelle: [[Cells]]\n")]);
    reuses_deck_named_after_source: create_vault(&[("Bio/Flashcards/Cells.md", "#decks\n")]).assert_undoable_write(
        "create_flashcard", build_card("Bio/Cells", "Q"),
        &[("Bio/Flashcards/Cells.md", "#decks\n\n## Q\n\nA\n\nSource: [[Bio/Cells]]\n")]);
    strips_extension_from_deck_name: create_vault(&[]).run("create_flashcard", build_card_in_deck("Exam.md"))
        .assert_fields(json!({ "path": "Bio/Flashcards/Exam.md" }));

    course_is_the_first_directory: assert_deck_path("Bio/Week 1/N.md", &[], "Bio/Flashcards/N Flashcards.md");
    numbered_directory_is_not_a_course: assert_deck_path("20 Areas/Bio/W/N.md", &[], "20 Areas/Bio/Flashcards/N Flashcards.md");
    course_note_defines_nested_course: assert_deck_path("Uni/Bio/N.md", &[("Uni/Bio/Bio.md", "---\nexam: 2027-07-01\n---\n")],
        "Uni/Bio/Flashcards/N Flashcards.md");
    a_root_note_has_a_deck: assert_deck_path("N.md", &[], "Flashcards/N Flashcards.md");
    note_in_a_numbered_directory_has_a_deck: assert_deck_path("00 Inbox/N.md", &[], "00 Inbox/Flashcards/N Flashcards.md");
    missing_source_is_rejected: create_vault(&[]).assert_rejected("create_flashcard", build_card("Nowhere", "Q"), "not_found");

    detects_duplicate_in_another_deck: assert_duplicate("## What is it?\nA\n", " What  is\nit? ", 2);
    detects_duplicate_with_tags_and_tokens: assert_duplicate("## Q #hard %%dk:h:a1%%\nA\n%%dk:h:b2%%\n", "Q #exam", 2);
    detects_duplicate_in_table: assert_duplicate("## T\n| F | B |\n|-|-|\n| Q | A |\n", "Q", 5);
    allows_same_front_in_another_course: assert_not_duplicate(&[("Art/Flashcards/D.md", "#decks\n## Q\nA\n")]);
    heading_outside_deck_is_not_a_card: assert_not_duplicate(&[("Bio/N.md", "## Q\nA\n")]);
    heading_in_fence_is_not_a_card: assert_not_duplicate(&[(DECK, "#decks\n## P\n```\n## Q\nA\n```\n")]);
    front_comparison_is_case_sensitive: assert_not_duplicate(&[(DECK, "#decks\n## q\nA\n")]);

    label_defaults_to_app_language: assert_source_line(create_vault(&[]), "Source: [[Cells]]");
    label_matches_existing_german_decks: assert_source_line(create_vault(&[("Art/Flashcards/D.md", "\nQuelle: [[X]]")]), "Quelle: [[Cells]]");
    label_matches_existing_english_decks:
        assert_source_line(reopen_in_german(create_vault(&[("Art/Flashcards/D.md", "\nSource: [[X]]")])), "Source: [[Cells]]");
    ambiguous_source_is_linked_by_path: assert_source_line(create_vault(&[("Cells.md", "")]), "Source: [[Bio/Cells]]");

    preserves_tokens_and_line_endings: assert_deck_append("#decks\r\n## P\r\nA\r\n%%dk:h:a1%%",
        "#decks\r\n## P\r\nA\r\n%%dk:h:a1%%\r\n\r\n## Q\r\n\r\nA\r\n\r\nSource: [[Cells]]\r\n");
    adds_missing_deck_tag:
        assert_deck_append("---\ntags: [bio]\n---\n", "---\ntags: [bio, decks]\n---\n\n## Q\n\nA\n\nSource: [[Cells]]\n");
    deck_that_ends_in_a_fence_is_rejected:
        create_vault(&[(DECK, "#decks\n```\n")]).assert_rejected("create_flashcard", build_card("Cells", "Q"), "conflict");

    detects_duplicate_within_call: create_vault(&[]).assert_undoable_write("create_flashcards", build_cards(&["P", "Q", " P"]), &[])
        .assert_fields(json!({ "created": 2, "skipped": [{ "card": 3, "path": DECK }] }));
    invalid_card_rejects_whole_call: create_vault(&[]).assert_rejected("create_flashcards", build_cards(&["P", " "]), "invalid_argument")
        .assert_fields(json!({ "error": "invalid_argument", "card": 2 }));
    rejects_empty_card_list: create_vault(&[]).assert_rejected("create_flashcards", build_cards(&[]), "invalid_argument");
}

#[test]
fn rejects_path_as_deck_name() {
    for deck in ["../Out", "../../../Out", "/Out", "a/b", "a\\b", "C:Out", "..", ".hidden"] {
        create_vault(&[])
            .assert_rejected("create_flashcard", build_card_in_deck(deck), "invalid_path")
            .assert_message_contains("not a path");
    }
}

#[test]
fn concurrent_calls_create_one_card() {
    let vault = create_vault(&[]);
    let [first_arguments, second_arguments] = ["One", "Two"].map(|deck| build_card_in_deck(deck).to_string());
    let create_flashcard = |arguments| vault.engine.call_tool(&vault.caller, "create_flashcard", arguments);
    let (first, second) = block_on(zip(create_flashcard(&first_arguments), create_flashcard(&second_arguments)));
    Reply::from(first).assert_fields(json!({ "created": true }));
    Reply::from(second).assert_fields(json!({ "created": false, "path": "Bio/Flashcards/One.md" }));
    assert_eq!(vault.list_files(), ["Bio/Cells.md", "Bio/Flashcards/One.md"]);
}

#[test]
fn lists_cards_and_uncovered_sections() {
    let vault = create_vault(&[("Bio/Genes.md", "text"), ("Bio/Summaries/S.md", "text")]);
    vault.run("create_flashcard", json!({ "note_path": "Cells", "front": "Q", "back": "A", "section": "Wall" }));
    let cards = json!([{ "front": "Q", "back": "A\n\nSource: [[Cells#Wall]]", "path": DECK, "line": 5 }]);
    vault.call("list_flashcards", json!({ "course": "Bio" })).assert_fields(json!({ "cards": cards }));
    vault.call("list_uncovered", json!({ "course": "Bio" })).assert_fields(json!({ "notes": [
        { "path": "Bio/Cells.md", "cards": 1, "sections": ["Core"] },
        { "path": "Bio/Genes.md", "cards": 0 },
    ] }));
}
