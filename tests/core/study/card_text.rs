//! Tests that a card's text either round-trips as exactly one card or is rejected.

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use vaultwright::DeckFormat;

use super::decks_reader::parse_deck;
use crate::proptests::check_property;
use crate::support::{test, *};

const DECK: &str = "Bio/Flashcards/Cells Flashcards.md";
const SOURCE: &str = "Source: [[Cells]]";
#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "\n", "\n", "\n", "\n\n", "\r\n", "\r", " ", " ", "\t", "    ", "\n# ", "\n## ", "#", " #tag", " #1", "---", "\n---\n",
    "***", "___", "*", "=", "==", " == ", "==x==", "`", "``", "\n```\n", "\n```\n", "\n~~~\n", "\n````\n", "$", "$$", "%",
    "%%", "%%dk:h:abc%%", "| a | b |", "\\", "> ", "- ", "1. ", "![[a.png]]", "<!--", "::", "?", "fox", "hen", "é", "学",
    "\u{feff}", "\u{a0}",
];

fn create_vault() -> Vault {
    Vault::new(&[("Bio/Cells.md", "# Cells\n## The ==big== idea\n"), ("Bio/a==b==c.md", "")])
}

fn build_card(front: &str, back: &str, cloze: bool) -> Value {
    json!({ "note_path": "Cells", "front": front, "back": back, "cloze": cloze })
}

fn concat_fragments(max_count: usize) -> impl Strategy<Value = String> {
    vec(select(FRAGMENTS), 1..max_count).prop_map(|fragments| fragments.concat())
}

fn extract_alphanumerics(text: &str) -> String {
    let text = text.replace("<mark>", "").replace("</mark>", "").replace("<hr>", "");
    text.chars().filter(|character| character.is_alphanumeric()).collect()
}

#[test]
fn every_accepted_card_round_trips() {
    let accepted_count = Cell::new(0);
    check_property(
        3000,
        (concat_fragments(5), concat_fragments(14), prop::bool::weighted(0.2)),
        |(front, back, cloze)| {
            let vault = create_vault();
            let reply = vault.call_confirmed("create_flashcard", build_card(&front, &back, cloze));
            if reply.is_error {
                reply.assert_error("invalid_argument");
                return assert!(vault.host.read_bytes(DECK).is_none());
            }
            accepted_count.set(accepted_count.get() + 1);
            vault.run("create_flashcard", build_card(&front, &back, cloze)).assert_fields(json!({ "created": false }));
            vault.run("create_flashcard", build_card("Next", "card", false));
            let deck = vault.read_text(DECK);
            let [first_card, next_card] = &parse_deck(&deck)[..] else { panic!("not two cards: {deck:?}") };
            assert_eq!(extract_alphanumerics(&first_card.front), extract_alphanumerics(&front), "{deck:?}");
            assert_eq!(
                extract_alphanumerics(first_card.back.strip_suffix(SOURCE).unwrap()),
                extract_alphanumerics(&back),
                "{deck:?}"
            );
            assert!(
                !first_card.has_notes && !first_card.is_multi_card && first_card.clozes.is_empty() != cloze,
                "{deck:?}"
            );
            assert_eq!((&*next_card.front, &next_card.back), ("Next", &format!("card\n\n{SOURCE}")));
        },
    );
    assert!(accepted_count.get() > 1000, "only {} were accepted", accepted_count.get());
}

#[test]
fn reference_parser_detects_unescaped_syntax() {
    assert_eq!(parse_deck("## Q #tag\none\n### Lost\ntwo\n")[0].back, "one");
    assert_eq!(
        parse_deck("## Q #tag\n```\n## Swallowed\nA\n").iter().map(|card| &card.front).collect::<Vec<_>>(),
        ["Q"]
    );
    assert_eq!(parse_deck("## Q\na == b and c == d `==e==`\n")[0].clozes, [" b and c "]);
    assert!(parse_deck("## Q\nA\n---\nB\n")[0].has_notes && parse_deck("## Q\n| a | b |\n")[0].is_multi_card);
}

#[track_caller]
fn assert_back(back: &str, expected: &str) {
    let vault = create_vault();
    let reply = vault.run("create_flashcard", build_card("Q", back, false));
    assert_eq!(parse_deck(&vault.read_text(DECK))[0].back, format!("{expected}\n\n{SOURCE}"));
    assert_eq!(reply.json["repaired"].is_array(), back != expected);
}

#[track_caller]
fn assert_front(front: &str, expected: &str) {
    let vault = create_vault();
    vault.run("create_flashcard", build_card(front, "A", false));
    assert_eq!(parse_deck(&vault.read_text(DECK))[0].front, expected);
}

#[track_caller]
fn assert_clozes(back: &str, expected: &[&str]) {
    let vault = create_vault();
    vault.run("create_flashcard", build_card("Q", back, true));
    assert_eq!(parse_deck(&vault.read_text(DECK))[0].clozes, expected);
}

#[track_caller]
fn assert_card_rejected(arguments: Value, reason: &str) {
    create_vault().assert_rejected("create_flashcard", arguments, "invalid_argument").assert_message_contains(reason);
}

#[track_caller]
fn assert_spaced_repetition_card(back: &str, cloze: bool, expected: &str) {
    let mut vault = create_vault();
    vault.caller.preferences.flashcard_format = Some(DeckFormat::SpacedRepetition);
    vault.run("create_flashcard", build_card("Q", back, cloze));
    assert_eq!(vault.read_text(DECK), format!("---\ntags: [flashcards]\n---\n\nQ\n{expected}\n{SOURCE}\n"));
    vault.run("create_flashcard", build_card("Q", back, cloze)).assert_fields(json!({ "created": false }));
}

cases! {
    converts_heading_to_bold: assert_back("one\n## Two\nthree", "one\n**Two**\nthree");
    heading_of_asterisks_does_not_become_rule: assert_back("one\n# *", "one\n\\*");
    escapes_equality_operators: assert_back("a == b and c == d", "a =\\= b and c =\\= d");
    converts_highlight_to_mark_element: assert_back("a ==big== one", "a <mark>big</mark> one");
    separates_equals_signs_in_math: assert_back("$a == b == c$", "$a ={}= b ={}= c$");
    preserves_inline_code: assert_back("`a == b` and `c == d`", "`a == b` and `c == d`");
    preserves_comment_in_fenced_code: assert_back("```sh\n# why\n```", "```sh\n# why\n```");
    converts_rule_to_hr_element: assert_back("a\n\n---\nb", "a\n\n<hr>\n\nb");
    escapes_plugin_token: assert_back("a %%dk:h:abc%%", "a %\\%dk:h:abc%\\%");
    joins_multiline_front: assert_front("What\nis C#?", "What is C#?");
    escapes_front_that_is_only_a_tag: assert_front("#include", "\\#include");

    each_highlight_is_a_cloze: assert_clozes("==Paris== is in ==France==", &["Paris", "France"]);
    equality_operator_is_not_a_cloze: assert_clozes("a == b means ==equal==\nc == d or e == f", &["equal"]);
    math_is_not_a_cloze: assert_clozes("$a==b$ means ==equal==", &["equal"]);
    cloze_card_requires_highlight: assert_card_rejected(build_card("Q", "a == b or c == d", true), "==marked==");

    rejects_unclosed_fence: assert_card_rejected(build_card("Q", "```\ncode", false), "fence");
    occlusion_is_rejected: assert_card_rejected(build_card("Q", "```decks-occlusion\n{}\n```", false), "occlusion");
    empty_front_is_rejected: assert_card_rejected(build_card(" ", "A", false), "needs text");
    back_of_rules_is_rejected: assert_card_rejected(build_card("Q", "---", false), "needs text");
    source_whose_name_is_a_cloze_is_rejected:
        assert_card_rejected(json!({ "note_path": "a==b==c", "front": "Q", "back": "A" }), "Rename");

    writes_spaced_repetition_multiline_card: assert_spaced_repetition_card("A", false, "?\nA");
    writes_spaced_repetition_cloze: assert_spaced_repetition_card("==A==", true, "==A==");
    spaced_repetition_separators_are_escaped: assert_spaced_repetition_card("a::b\n\n?\nc", false, "?\na:\\:b\n<br>\n\\?\nc");
}

#[test]
fn source_heading_does_not_create_cloze() {
    let vault = create_vault();
    let arguments = json!({ "note_path": "Cells", "front": "Q", "back": "A", "section": "The ==big== idea" });
    vault.run("create_flashcard", arguments);
    assert_eq!(parse_deck(&vault.read_text(DECK))[0].back, "A\n\nSource: [[Cells#The big idea]]");
}
