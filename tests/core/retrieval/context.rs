//! Tests of passage selection in `get_context`.

use proptest::collection::vec;

use super::{build_card, get_context, get_source_paths, with_deny_rule};
use crate::proptests::{check_property, generate_markdown};
use crate::support::{test, *};

const SERVER: &str = "# Server\n\n## Disks\n\nTwo mirrored  disks.\n\n## Access\n\nThe *tunnel* replaced it.\r\nIt is free.\n\n## Power\n\nTen watts.\n";

#[test]
fn returns_exact_section_with_its_location() {
    let reply = get_context(&Vault::new(&[("Server.md", SERVER), ("Soup.md", "Lentils.")]), "what about the tunnel?");
    assert_eq!(reply.texts, ["## Access\n\nThe *tunnel* replaced it.\r\nIt is free."]);
    reply.assert_fields(
        json!({ "sources": [{ "path": "Server.md", "heading": "Access", "line": 7, "why": "tunnel" }] }),
    );
}

#[test]
fn deduplicates_identical_passages() {
    let vault = Vault::new(&[("A.md", "The tunnel is free.\n"), ("B.md", "The tunnel is free.\n")]);
    assert_eq!(get_context(&vault, "tunnel").texts, ["The tunnel is free."]);
}

#[test]
fn properties_are_a_passage() {
    let reply = get_context(&Vault::with_note("---\nsupplier: Hetzner\n---\nTen watts.\n"), "who is the supplier?");
    assert_eq!(reply.texts, ["---\nsupplier: Hetzner\n---"]);
}

#[test]
fn truncates_oversized_paragraph_around_match() {
    let filler = "Nothing happened that day. ".repeat(300);
    let vault = Vault::with_note(&format!("{filler}The tunnel is free. {filler}"));
    let reply = vault.run("get_context", json!({ "question": "tunnel", "max_chars": 800 }));
    reply.assert_fields(json!({ "sources": [{ "excerpt": true }] }));
    assert!(reply.text().starts_with("The tunnel is free.") && reply.text().ends_with("that day."), "{reply:?}");
}

#[test]
fn respects_any_budget_and_returns_exact_text() {
    check_property(
        150,
        (vec((generate_markdown(), 1..40usize), 1..5), 200..3000usize, 0..2),
        |(notes, max_chars, scoped)| {
            let note = |(index, (text, repeat_count)): (usize, &(String, usize))| {
                (format!("Projects/P \"é\"/{index}.md"), format!("{text} fox {index} 🚀 [[0]] ").repeat(*repeat_count))
            };
            let vault = Vault::from_files(notes.iter().enumerate().map(note));
            let directory = (scoped == 1).then_some("Projects/P \"é\"");
            let reply =
                vault.run("get_context", json!({ "question": "fox", "max_chars": max_chars, "folder": directory }));
            let char_count = [reply.json.to_string(), reply.texts.concat()].concat().encode_utf16().count();
            assert!(char_count <= max_chars, "{char_count} characters");
            assert_eq!(reply.get_paths("sources").len(), reply.texts.len());
            for (index, (path, text)) in reply.get_paths("sources").iter().zip(&reply.texts).enumerate() {
                let note = vault.run("read_note", json!({ "path": path, "max_chars": 50_000 }));
                assert!(note.text().contains(text), "{text:?} is not in {path}");
                assert!(!reply.texts[..index].contains(text), "{text:?} is repeated");
            }
        },
    );
}

#[test]
fn rejects_empty_question_or_too_small_budget() {
    for arguments in [json!({ "question": " " }), json!({ "question": "fox", "max_chars": 199 })] {
        Vault::with_note("fox").call("get_context", arguments).assert_error("invalid_argument");
    }
}

#[test]
fn reports_when_nothing_matches() {
    let vault = Vault::new(&[("Server.md", SERVER), ("Soup.md", "What is in the pot?")]);
    for question in ["zeppelin", "what is the capital of Mongolia?", "are zeppelin rides over Mongolia free in winter?"]
    {
        let reply = get_context(&vault, question);
        assert!(
            reply.assert_fields(json!({ "sources": [] })).assert_message_contains("nothing on this").texts.is_empty()
        );
    }
}

#[test]
fn follows_section_link_one_hop() {
    let vault = Vault::new(&[
        ("A.md", "The tunnel is paid from [[B#Costs]]."),
        ("B.md", "# Staff\n\nTwo.\n\n# Costs\n\nFive euros, see [[C#Bank]].\n"),
        ("C.md", "# Bank\n\nOverdrawn.\n"),
    ]);
    let reply = get_context(&vault, "tunnel");
    assert_eq!(reply.texts[1..], ["# Costs\n\nFive euros, see [[C#Bank]]."]);
    assert_eq!(reply.get_column("sources", "why")[1], "linked from A");
}

#[test]
fn follows_embed_but_not_irrelevant_link() {
    let text = "The tunnel, which we dug over a long and rainy summer, is drawn in ![[B]] and not in [[C]].";
    let vault = Vault::new(&[("A.md", text), ("B.md", "Five euros."), ("C.md", "Lentils.")]);
    assert_eq!(get_source_paths(&get_context(&vault, "tunnel")), ["A.md", "B.md"]);
}

fn create_canvas_vault(first_card: Value) -> Vault {
    let bounds = [0, 0, 10, 10];
    let nodes = [
        first_card,
        build_card("b", "file", "B.md", bounds),
        build_card("c", "text", "Too \"slow\"", bounds),
        build_card("d", "text", "Apart", bounds),
    ];
    let edges = ["b", "c"].map(|to| json!({ "id": format!("e{to}"), "fromNode": "a", "toNode": to }));
    let canvas = json!({ "nodes": nodes, "edges": edges }).to_string();
    Vault::new(&[("A.md", "The tunnel."), ("B.md", "Five euros."), ("Map.canvas", &canvas)])
}

#[test]
fn follows_canvas_edges_from_a_card_and_from_a_note() {
    for (first_card, question, expected_passage) in [
        (build_card("a", "text", "A\nbridge", [0; 4]), "bridge", "A\nbridge"),
        (build_card("a", "file", "A.md", [0; 4]), "tunnel", "The tunnel."),
    ] {
        let mut texts = get_context(&create_canvas_vault(first_card), question).texts;
        texts[1..].sort();
        assert_eq!(texts, [expected_passage, "Five euros.", "Too \"slow\""]);
    }
}

#[test]
fn canvas_edges_do_not_leave_project_scope() {
    let vault = create_canvas_vault(build_card("a", "file", "Projects/P/A.md", [0; 4]));
    vault.write_externally("Projects/P/A.md", "The bridge.");
    assert_eq!(get_context(&vault, "bridge").texts, ["The bridge."]);
}

#[test]
fn tolerates_punctuation_in_question() {
    let vault = Vault::new(&[("Server.md", SERVER), ("Soup.md", "Lentils.")]);
    for question in
        ["what about (the \"tunnel?", "tunnel: is it free?", "is the tunnel free/paid - or not?", "[[tunnel]]?"]
    {
        assert_eq!(get_source_paths(&get_context(&vault, question)), ["Server.md"], "{question}");
    }
}

#[test]
fn a_hidden_note_is_neither_found_nor_followed() {
    let vault = Vault::new(&[("A.md", "The tunnel: ![[B]]"), ("Private/B.md", "The tunnel's password.")]);
    assert_eq!(get_source_paths(&get_context(&vault, "tunnel")).len(), 2);
    let vault = with_deny_rule(vault, "Private");
    assert_eq!(get_context(&vault, "tunnel").texts, ["The tunnel: ![[B]]"]);
    get_context(&vault, "password").assert_message_contains("nothing on this");
    let vault = with_deny_rule(create_canvas_vault(build_card("a", "file", "A.md", [0; 4])), "Map.canvas");
    assert_eq!(get_source_paths(&get_context(&vault, "tunnel")), ["A.md"]);
}

#[track_caller]
fn assert_source_date(path: &str, text: &str, date: Value) {
    get_context(&Vault::new(&[(path, text)]), "tunnel").assert_fields(json!({ "sources": [date] }));
}

cases! {
    derives_date_from_heading:
        assert_source_date("A.md", "---\ndate: 2020-01-01\n---\n## 2026-05-04 Access\n\ntunnel", json!({ "date": "2026-05-04" }));
    derives_date_from_leading_text: assert_source_date("A.md", "- **2026-05-04**: tunnel", json!({ "date": "2026-05-04" }));
    derives_date_from_property: assert_source_date("A.md", "---\nupdated: 2026-05-04\n---\ntunnel", json!({ "date": "2026-05-04" }));
    derives_date_from_file_name: assert_source_date("2026-05-04 Review.md", "tunnel", json!({ "date": "2026-05-04" }));
    derives_date_from_modification_time: assert_source_date("A.md", "tunnel", json!({ "date": null, "modified": "2027-03-10" }));
}
