//! Tests of summary source text and summary paths.

use super::reopen_in_german;
use crate::support::{test, *};

const BODY: &str = "# Cells\none two\n## Wall\nthree\n";

fn create_vault(files: &[(&str, &str)]) -> Vault {
    let note = format!("---\nk: v\n---\n{BODY}");
    Vault::from_files([("Bio/Cells.md", &*note)].iter().chain(files).copied())
}

fn build_summary_arguments(source: &str) -> Value {
    json!({ "note_path": source, "summary": " Short. " })
}

cases! {
    summary_has_distinct_name_and_source_link: create_vault(&[]).assert_undoable_write("save_summary", build_summary_arguments("Cells"),
        &[("Bio/Summaries/Cells Summary.md", "# Cells\n\nSource: [[Cells]]\n\nShort.\n")]);
    summary_uses_app_language: reopen_in_german(create_vault(&[])).assert_undoable_write("save_summary", build_summary_arguments("Cells"),
        &[("Bio/Zusammenfassungen/Cells Zusammenfassung.md", "# Cells\n\nQuelle: [[Cells]]\n\nShort.\n")]);
    summary_uses_language_of_existing_directories: create_vault(&[("Art/Zusammenfassungen/X.md", "")]).run("save_summary", build_summary_arguments("Cells"))
        .assert_fields(json!({ "path": "Bio/Zusammenfassungen/Cells Zusammenfassung.md" }));
    saves_summary_of_root_note: Vault::with_note("text").run("save_summary", build_summary_arguments("A"))
        .assert_fields(json!({ "path": "Summaries/A Summary.md" }));
    rejects_existing_summary: create_vault(&[("Bio/Summaries/Cells Summary.md", "mine")])
        .assert_rejected("save_summary", build_summary_arguments("Cells"), "exists");
    rejects_empty_summary:
        create_vault(&[]).assert_rejected("save_summary", json!({ "note_path": "Cells", "summary": " " }), "invalid_argument");
}

#[test]
fn sources_with_same_name_get_distinct_summaries() {
    let vault = create_vault(&[("Bio/Week 1/Notes.md", ""), ("Bio/Week 2/Notes.md", "")]);
    for (source, name) in [("Bio/Week 1/Notes", "Notes"), ("Bio/Week 2/Notes", "Week 2 Notes")] {
        vault
            .run("save_summary", build_summary_arguments(source))
            .assert_fields(json!({ "path": format!("Bio/Summaries/{name} Summary.md") }));
        vault.assert_rejected("save_summary", build_summary_arguments(source), "exists");
    }
}

#[test]
fn source_text_is_paginated() {
    let vault = create_vault(&[]);
    let first_page = vault.call("generate_summary", json!({ "note_path": "Cells", "max_chars": 20 }));
    first_page.assert_fields(json!({ "path": "Bio/Cells.md", "course": "Bio", "headings": 2, "words": 5 }));
    assert!(first_page.json["outline"].to_string().contains("Wall"));
    let second_page =
        vault.call("generate_summary", json!({ "note_path": "Cells", "offset": first_page.json["next_offset"] }));
    assert_eq!([first_page.text(), second_page.text()].concat(), BODY);
}
