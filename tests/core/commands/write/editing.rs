//! Tests of note creation and text edits.

use futures_lite::future::{block_on, zip};

use crate::support::{test, *};

#[track_caller]
fn assert_write(before: &str, command: &str, mut arguments: Value, expected: &str) {
    arguments["path"] = "A".into();
    Vault::with_note(before).assert_undoable_write(command, arguments, &[("A.md", expected)]);
}

#[track_caller]
fn assert_append(before: &str, section: &str, content: &str, expected: &str) {
    assert_write(before, "append_note", json!({ "section": section, "content": content }), expected);
}

#[track_caller]
fn assert_prepend(before: &str, section: &str, expected: &str) {
    assert_write(before, "append_note", json!({ "section": section, "content": "new", "position": "start" }), expected);
}

#[track_caller]
fn assert_replace(before: &str, old_text: &str, new_text: &str, expected: &str) {
    assert_write(before, "edit_note", json!({ "old_text": old_text, "new_text": new_text }), expected);
}

#[track_caller]
fn assert_section_edit(before: &str, section: &str, new_text: &str, expected: &str) {
    assert_write(before, "edit_note", json!({ "section": section, "new_text": new_text }), expected);
}

#[track_caller]
fn assert_write_rejected(text: &str, command: &str, mut arguments: Value, code: &str) -> Reply {
    arguments["path"] = "A".into();
    Vault::with_note(text).assert_rejected(command, arguments, code)
}

#[track_caller]
fn assert_created(arguments: Value, path: &str, text: &str) {
    let vault = Vault::new(&[
        (".obsidian/templates.json", r#"{"folder":"T"}"#),
        ("T/Plain.md", "---\nkind: log # mine\n---\n# {{title}}\n{{date}}\n"),
        ("T/Windows.md", "# {{title}}\r\n"),
    ]);
    vault.assert_undoable_write("create_note", arguments, &[(path, text)]).assert_fields(json!({ "path": path }));
}

#[track_caller]
fn assert_create_rejected(vault: Vault, path: &str, code: &str) {
    vault.assert_rejected("create_note", json!({ "path": path, "content": "x" }), code);
}

cases! {
    append_at_a_heading: assert_append("# Trip\n## Bags\nhat\n", "Bags", "map", "# Trip\n## Bags\nhat\nmap\n");
    append_at_a_heading_with_hashes: assert_append("# Trip\n## Bags\nhat\n", "## Bags", "map", "# Trip\n## Bags\nhat\nmap\n");
    append_supports_non_ascii_headings: assert_append("## Größe 寸法\na\n", "Größe 寸法", "б", "## Größe 寸法\na\nб\n");
    append_before_the_next_heading: assert_append("# Mon\nrun\n# Tue\n", "Mon", "swim", "# Mon\nrun\nswim\n# Tue\n");
    append_before_blank_lines: assert_append("# M\nrun\n\n\n# T\n", "M", "x", "# M\nrun\nx\n\n\n# T\n");
    append_under_a_last_heading_without_line_ending: assert_append("# M", "M", "x", "# M\nx\n");
    append_resolves_heading_by_parent: assert_append("# A\n## X\n# B\n## X\n", "A#X", "x", "# A\n## X\nx\n# B\n## X\n");
    append_interprets_no_escape: assert_append("", "", r"\theta \nu", "\\theta \\nu\n");
    append_uses_note_line_endings: assert_append("a\r\nb", "", "c\nd", "a\r\nb\r\nc\r\nd\r\n");
    append_preserves_mixed_line_endings: assert_append("a\r\nb\n", "", "c", "a\r\nb\nc\n");
    append_preserves_a_block_id_last: assert_append("a ^id\n", "^id", "b", "a ^id\n\nb\n");
    append_preserves_an_underlined_heading: assert_append("# M\nT\n===\n", "M", "x", "# M\nx\n\nT\n===\n");
    prepend_after_properties: assert_prepend("---\na: 1\n---\nb\n", "", "---\na: 1\n---\nnew\nb\n");
    prepend_after_properties_without_line_ending: assert_prepend("---\na: 1\n---", "", "---\na: 1\n---\nnew\n");
    prepend_after_a_byte_order_mark: assert_prepend("\u{feff}b\n", "", "\u{feff}new\nb\n");
    prepend_in_a_section: assert_prepend("# M\n\nb\n", "M", "# M\n\nnew\nb\n");
    duplicate_headings_are_ambiguous: assert_eq!(
        assert_write_rejected("# A\n## Bags\n# B\n## Bags\n", "append_note", json!({ "section": "Bags", "content": "x" }), "ambiguous")
            .json["candidates"].as_array().unwrap().len(), 2);
    missing_heading_error_includes_outline: assert!(
        assert_write_rejected("# Trip\n", "append_note", json!({ "section": "Bags", "content": "x" }), "not_found")
            .json.to_string().contains("Trip"));
    error_names_unknown_argument:
        assert_write_rejected("a", "append_note", json!({ "contnet": "x" }), "invalid_argument").assert_message_contains("contnet");
    no_write_falls_back_to_the_active_note:
        Vault::with_note("a").assert_rejected("append_note", json!({ "content": "x" }), "invalid_argument");

    replacement_is_literal: assert_replace("a X z", "X", "$$n$$ $&", "a $$n$$ $& z");
    old_text_matches_across_crlf: assert_replace("a\r\nb\r\nc\r\n", "a\nb", "x\ny", "x\r\ny\r\nc\r\n");
    old_text_may_start_at_a_line_ending: assert_replace("a\r\nb\r\n", "\nb", "", "a\r\n");
    replaces_all_matches_on_request:
        assert_write("aaaaa", "edit_note", json!({ "old_text": "aa", "new_text": "b", "all": true }), "bba");
    a_section_narrows_the_match: assert_write("# A\nx\n# B\nx\n", "edit_note",
        json!({ "old_text": "x", "new_text": "y", "section": "B" }), "# A\nx\n# B\ny\n");
    two_matches_are_ambiguous: assert_write_rejected("x x", "edit_note", json!({ "old_text": "x", "new_text": "" }), "ambiguous");
    overlapping_matches_are_ambiguous:
        assert_write_rejected("aaa", "edit_note", json!({ "old_text": "aa", "new_text": "" }), "ambiguous");
    no_match_is_not_found: assert_write_rejected("x", "edit_note", json!({ "old_text": "y", "new_text": "" }), "not_found");
    edit_requires_old_text_or_section: assert_write_rejected("x", "edit_note", json!({ "new_text": "y" }), "invalid_argument");
    heading_in_code_does_not_end_section: assert_section_edit("## A\n~~~\n## B\n~~~\n## B\nkeep\n", "A", "x", "## A\nx\n## B\nkeep\n");
    section_preserves_its_blank_lines: assert_section_edit("# A\n\nold\n\n# B\n", "A", "x", "# A\n\nx\n\n# B\n");
    replaces_empty_section_body: assert_section_edit("# A\n# B\n", "A", "x", "# A\nx\n# B\n");
    clears_section_body: assert_section_edit("# A\nold\n# B\n", "A", "", "# A\n# B\n");
    new_body_preserves_the_next_underlined_heading: assert_section_edit("# A\n```\nc\n```\nB\n===\n", "A", "x", "# A\nx\n\nB\n===\n");
    block_preserves_its_id: assert_section_edit("old ^id\n", "^id", "new", "new ^id\n");
    list_item_preserves_its_bullet: assert_section_edit("- a\n- old ^id\n", "^id", "new", "- a\n- new ^id\n");

    marks_task_as_done: assert_write("- [ ] a\r\n- [ ] b\r\n", "update_task", json!({ "line": 2, "status": "done" }),
        "- [ ] a\r\n- [x] b\r\n");
    accepts_any_task_status_character: assert_write("> 1. [x] a", "update_task", json!({ "line": 1, "status": "é" }), "> 1. [é] a");
    task_text_mismatch_is_a_conflict:
        assert_write_rejected("- [ ] a\n- [ ] b\n", "update_task", json!({ "line": 1, "status": "done", "text": "b" }), "conflict");
    code_line_is_not_a_task:
        assert_write_rejected("```\n- [ ] a\n```\n", "update_task", json!({ "line": 2, "status": "done" }), "not_found");

    stores_content_verbatim: assert_created(json!({ "path": "X/Y/N", "content": "a\r\n\\n" }), "X/Y/N.md", "a\r\n\\n");
    dot_in_name_is_not_an_extension: assert_created(json!({ "path": "v1.2 plan" }), "v1.2 plan.md", "");
    reuses_case_of_existing_directory: assert_created(json!({ "path": "t/N" }), "T/N.md", "");
    expands_template: assert_created(json!({ "path": "N", "template": "Plain", "content": "x", "properties": { "kind": "a" } }),
        "N.md", "---\nkind: a # mine\n---\n# N\n2027-03-10\nx\n");
    uses_template_line_endings:
        assert_created(json!({ "path": "N", "template": "Windows", "content": "x\ny" }), "N.md", "# N\r\nx\r\ny\r\n");
    an_existing_note_is_not_replaced: assert_create_rejected(Vault::with_note("a"), "a", "exists");
    detects_existing_file_in_other_normal_form: assert_create_rejected(Vault::new(&[("Cafe\u{301}.md", "")]), "Caf\u{e9}", "exists");
    detects_existing_evicted_file: assert_create_rejected(Vault::new(&[]).with_node("L.md", Node::Evicted(None)), "L.md", "exists");
    rejects_non_note_extension: assert_create_rejected(Vault::new(&[]), "p.png", "invalid_path");
    rejects_file_as_parent_directory: assert_create_rejected(Vault::with_note(""), "A.md/B", "invalid_path");
    a_canvas_must_be_json: assert_create_rejected(Vault::new(&[]), "C.canvas", "invalid_argument");
    overwriting_replaces_the_text: assert_write("old", "create_note", json!({ "content": "new", "overwrite": true }), "new");
}

#[test]
fn a_file_that_is_not_text_is_never_rewritten() {
    let vault = Vault::from_files([("L.md", &b"caf\xe9\n"[..]), ("p.png", b"\x89PNG")]);
    for (path, code) in [("L.md", "not_utf8"), ("p.png", "invalid_path")] {
        vault.assert_rejected("append_note", json!({ "path": path, "content": "x" }), code);
        vault.assert_rejected("edit_note", json!({ "path": path, "old_text": "caf", "new_text": "x" }), code);
        vault.assert_rejected("set_property", json!({ "path": path, "name": "a", "value": 1 }), code);
        vault.assert_rejected("create_note", json!({ "path": path, "content": "x", "overwrite": true }), code);
    }
}

#[test]
fn applies_all_20_concurrent_appends() {
    let (vault, mut lines) = (Vault::with_note(""), Vec::from_iter((10..30).map(|line| line.to_string())));
    let (vault, mut combined_calls) = (&vault, Box::pin(async {}) as std::pin::Pin<Box<dyn Future<Output = ()>>>);
    for line in lines.clone() {
        let arguments = json!({ "path": "A", "content": line }).to_string();
        let call = async move { vault.engine.call_tool(&vault.caller, "append_note", &arguments).await };
        combined_calls = Box::pin(async { assert!(!zip(combined_calls, call).await.1.is_error) });
    }
    block_on(combined_calls);
    let mut actual_lines = Vec::from_iter(vault.read_text("A.md").lines().map(String::from));
    actual_lines.sort();
    lines.sort();
    assert_eq!(actual_lines, lines);
}

#[test]
fn stale_version_conflicts_before_change_event() {
    let vault = Vault::with_note("one");
    let version = vault.read("A").json["version"].clone();
    vault.host.write("A.md", "one two");
    vault.assert_rejected("append_note", json!({ "path": "A", "content": "x", "version": version }), "conflict");
}

#[test]
fn reply_version_matches_note_version() {
    let vault = Vault::with_note("one");
    let reply = vault.run("append_note", json!({ "path": "A", "content": "x" }));
    assert_eq!(reply.json["version"], vault.read("A").json["version"]);
    vault.run("append_note", json!({ "path": "A", "content": "y", "version": reply.json["version"] }));
}

#[test]
fn preserves_unsaved_editor_text() {
    let vault = Vault::with_note("a\n");
    vault.host.set_unsaved_text("A.md", "a\ntyped\n");
    vault.run("append_note", json!({ "path": "A", "content": "x" }));
    vault.assert_files(&[("A.md", "a\ntyped\nx\n")]);
}

#[test]
fn new_note_does_not_shadow_link_target() {
    let expected = [("Intro.md", "new"), ("A/Intro.md", "old"), ("L.md", "[[A/Intro]]")];
    Vault::new(&[("A/Intro.md", "old"), ("L.md", "[[Intro]]")]).assert_undoable_write(
        "create_note",
        json!({ "path": "Intro", "content": "new", "overwrite": true }),
        &expected,
    );
}

#[test]
fn write_is_immediately_visible() {
    let vault = Vault::new(&[("B.md", "")]);
    vault.run("create_note", json!({ "path": "N", "content": "#fresh [[B]]" }));
    assert_eq!(vault.search_paths("tag:fresh"), ["N.md"]);
    assert_eq!(vault.call("get_links", json!({ "path": "B" })).get_paths("backlinks"), ["N.md"]);
}

#[test]
fn only_new_unresolved_links_are_reported() {
    let vault = Vault::new(&[("A.md", "[[Gone]]\n"), ("Roadmap.md", "")]);
    let reply = vault.run("append_note", json!({ "path": "A", "content": "[[Gone]] [[Roadmpa]] [[Roadmap]]" }));
    reply.assert_fields(json!({ "unresolved": [{ "target": "Roadmpa", "candidates": ["Roadmap.md"] }] }));
}

#[test]
fn a_daily_note_follows_the_vaults_settings() {
    let settings = r#"{"folder":"Days","format":"YYYY/MM-DD","template":"T"}"#;
    let vault = Vault::new(&[(".obsidian/daily-notes.json", settings), ("T.md", "# {{date}}\n## Log\n## End\n")]);
    let arguments = json!({ "content": "x", "section": "Log", "date": "yesterday" });
    vault.assert_undoable_write(
        "append_daily",
        arguments,
        &[("Days/2027/03-09.md", "# 2027-03-09\n## Log\nx\n## End\n")],
    );
    vault.assert_rejected("append_daily", json!({ "content": "x", "section": "Nope" }), "not_found");
}

#[test]
fn a_capture_goes_to_the_owners_inbox() {
    let mut vault = Vault::new(&[]);
    vault.assert_undoable_write("capture", json!({ "content": "x" }), &[("Inbox.md", "- 2027-03-10 12:00 x\n")]);
    vault.caller.preferences.inbox = Some("In/Box".into());
    vault.assert_undoable_write("capture", json!({ "content": "x" }), &[("In/Box.md", "- 2027-03-10 12:00 x\n")]);
}
