//! Tests that moves, renames and deletions preserve link targets.

use crate::support::{test, *};

/// Asserts that moving `from` to `to` rewrites the text of `L.md` from `links` to `expected`.
#[track_caller]
fn assert_links_after_move(from: &str, to: &str, links: &str, expected: &str) {
    let vault = Vault::new(&[(from, "# Q3\n"), ("L.md", links)]);
    vault.assert_undoable_write("move_note", json!({ "path": from, "to": to }), &[(to, "# Q3\n"), ("L.md", expected)]);
}

#[track_caller]
fn assert_links_after_rename(links: &str, expected: &str) {
    assert_links_after_move("Ox.md", "Big Ox.md", links, expected);
}

#[track_caller]
fn assert_move(files: &[(&str, &str)], from: &str, to: &str, expected: &[(&str, &str)]) {
    Vault::new(files).assert_undoable_write("move_note", json!({ "path": from, "to": to }), expected);
}

#[track_caller]
fn assert_card_after_move(before: &str, expected: &str) {
    let [before, expected] =
        [before, expected].map(|node| format!("{{\n\t\"nodes\":[{{\"id\":\"1\",{node}}}],\"edges\":[]}}"));
    assert_move(&[("Ox.md", ""), ("C.canvas", &before)], "Ox", "X/Big Ox", &[("C.canvas", &expected)]);
}

#[track_caller]
fn assert_move_rejected(from: &str, to: &str, code: &str) {
    let vault = Vault::new(&[("A.md", ""), ("B.md", ""), ("X/Deep.md", "")]);
    vault.assert_rejected("move_note", json!({ "path": from, "to": to }), code);
}

cases! {
    wikilinks_keep_anchor_and_label: assert_links_after_move("Roadmap.md", "Archive/2026 Roadmap.md",
        "[[Roadmap]] [[Roadmap#Q3]] [[Roadmap|2026 roadmap]]",
        "[[2026 Roadmap]] [[2026 Roadmap#Q3]] [[2026 Roadmap|2026 roadmap]]");
    code_is_not_modified: assert_links_after_rename("![[Ox]] [o](Ox.md) `[[Ox]]`\n```\n[[Ox]]\n```", "![[Big Ox]] [o](Big%20Ox.md) `[[Ox]]`\n```\n[[Ox]]\n```");
    rewrites_link_between_currency_amounts: assert_links_after_rename("costs $5, see [[Ox]], or US$6", "costs $5, see [[Big Ox]], or US$6");
    preserves_angle_brackets_and_titles: assert_links_after_rename("[o](<Ox.md#Q3> \"Ox.md\") [Ox.md](Ox.md 't')", "[o](<Big Ox.md#Q3> \"Ox.md\") [Ox.md](Big%20Ox.md 't')");
    table_preserves_its_escaped_pipe: assert_links_after_rename("|a|\n|-|\n|[[Ox\\|o]]|\n", "|a|\n|-|\n|[[Big Ox\\|o]]|\n");
    preserves_extension: assert_links_after_rename("[[ox.md]] [o](Ox)", "[[Big Ox.md]] [o](Big%20Ox)");
    preserves_line_endings_and_byte_order_mark: assert_links_after_rename("\u{feff}[[Ox]]\r\n[[Ox]]\n", "\u{feff}[[Big Ox]]\r\n[[Big Ox]]\n");
    a_link_around_an_embed_is_rewritten: assert_links_after_rename("[![o](Ox.md)](Ox.md)", "[![o](Big%20Ox.md)](Big%20Ox.md)");
    rewrites_reference_definition: assert_links_after_rename("[o][r] [[Ox]]\n\n[r]: Ox.md\n", "[o][r] [[Big Ox]]\n\n[r]: Big%20Ox.md\n");
    preserves_external_link: assert_links_after_rename("[o](https://example.com/Ox.md)", "[o](https://example.com/Ox.md)");
    property_links_keep_their_quotes: assert_links_after_move("Ox.md", "Ox's.md",
        "---\na: '[[Ox]]' # c\nb: [\"[[Ox|o]]\"]\n---\n", "---\na: '[[Ox''s]]' # c\nb: [\"[[Ox's|o]]\"]\n---\n");
    percent_encodes_unbalanced_parenthesis: assert_links_after_move("Ox.md", "1) 5%.md", "[o](Ox.md)", "[o](1%29%205%25.md)");
    preserves_link_that_still_resolves: assert_links_after_move("Ox.md", "X/Ox.md", "[[Ox]]", "[[Ox]]");
    preserves_path_style: assert_links_after_move("X/Ox.md", "Y/Ox.md", "[[X/Ox]] [o](./X/Ox.md)", "[[Y/Ox]] [o](./Y/Ox.md)");
    rewrites_attachment_link: assert_links_after_move("p.png", "X/q r.png", "![[p.png|20]] ![](p.png)", "![[q r.png|20]] ![](q%20r.png)");
    rewrites_file_card:
        assert_card_after_move(r##""type":"file","file":"Ox.md","subpath":"#Q""##, r##""type":"file","file":"X/Big Ox.md","subpath":"#Q""##);
    rewrites_text_card:
        assert_card_after_move(r#""type":"text","text":"\u00e9\n[[Ox|\"o\"]]""#, r#""type":"text","text":"\u00e9\n[[Big Ox|\"o\"]]""#);
    preserves_outgoing_link_targets: assert_move(&[("X/A.md", "[b](../B.md) [[./C]] [[#H]] [[A]]"), ("B.md", ""), ("X/C.md", "")],
        "X/A", "Y/Z/N", &[("Y/Z/N.md", "[b](../../B.md) [[../../X/C]] [[#H]] [[N]]")]);
    new_name_does_not_shadow_link_target: assert_move(&[("X/Ox.md", ""), ("A.md", ""), ("L.md", "[[Ox]] [[A]]")],
        "A", "Ox", &[("L.md", "[[X/Ox]] [[Ox]]")]);
    undo_preserves_previously_unresolved_link: assert_move(&[("A.md", ""), ("L.md", "[[B]]")], "A", "B", &[("L.md", "[[B]]")]);
    undo_preserves_previously_unresolved_self_link: assert_move(&[("A.md", "[[B]]")], "A", "B", &[("B.md", "[[B]]")]);
    directory_move_rewrites_links:
        assert_move(&[("X/A.md", "[[./B]] [l](../L.md)"), ("X/B.md", ""), ("L.md", "[[X/A]] [[B]]")], "X", "Y/Z",
            &[("Y/Z/A.md", "[[./B]] [l](../../L.md)"), ("L.md", "[[Y/Z/A]] [[B]]")]);
    move_into_existing_directory_preserves_name: assert_move(&[("A.md", "a"), ("X/B.md", "")], "A", "x", &[("X/A.md", "a")]);
    rejects_existing_destination: assert_move_rejected("A", "b", "exists");
    bare_name_is_suggested_but_not_resolved: assert_move_rejected("Deep", "C", "not_found");
    rejects_move_into_own_subdirectory: assert_move_rejected("X", "X/Y", "invalid_path");
    rejects_extension_change: assert_move_rejected("A", "A.png", "invalid_path");
}

#[test]
fn dot_in_new_name_is_not_an_extension() {
    let vault = Vault::new(&[("X/a.md", "a"), ("L.md", "[[a]] [[a]]")]);
    let expected = [("X/v1.2 plan.md", "a"), ("L.md", "[[v1.2 plan]] [[v1.2 plan]]")];
    vault
        .assert_undoable_write("rename_note", json!({ "path": "X/a", "name": "v1.2 plan" }), &expected)
        .assert_fields(json!({ "links_updated": 2 }));
}

#[test]
fn renames_case_on_case_insensitive_file_system() {
    let vault = Vault::new(&[("plan.md", "text")]);
    vault.host.ignore_case();
    vault.run("rename_note", json!({ "path": "plan", "name": "Plan" }));
    assert_eq!((vault.list_files(), vault.read_text("Plan.md")), (vec!["Plan.md".into()], "text".into()));
    vault.run("undo", json!({}));
    assert_eq!(vault.list_files(), ["plan.md"]);
}

#[test]
fn ignores_app_link_update_setting() {
    let files = [(".obsidian/app.json", r#"{"alwaysUpdateLinks":false}"#), ("A.md", ""), ("L.md", "[[A]]")];
    assert_move(&files, "A", "B", &[("L.md", "[[B]]")]);
}

#[test]
fn unrelated_non_utf8_note_does_not_block_move() {
    let vault = Vault::from_files([("A.md", &b"a"[..]), ("L.md", b"caf\xe9")]);
    vault.assert_undoable_write("move_note", json!({ "path": "A", "to": "B" }), &[("B.md", "a")]);
}

#[test]
fn rejects_move_if_link_cannot_be_rewritten() {
    let arguments = json!({ "path": "A", "to": "B" });
    let vault = Vault::new(&[("A.md", ""), ("L.md", "<a href=\"A\">")]);
    vault.host.set_app_backlinks(&["L.md"]);
    vault.host.set_clock(parse_timestamp_ms("2027-03-11T12:00:00"), 0);
    vault.assert_rejected("move_note", arguments, "conflict").assert_message_contains("L.md");
}

#[test]
fn delete_moves_note_to_trash_without_overwriting() {
    let vault = Vault::new(&[("X/A.md", "new"), (".trash/A.md", "old"), ("L.md", "\n[[A]]")]);
    let expected = [(".trash/A.md", "old"), (".trash/A 2027-03-10 120003 1.md", "new"), ("L.md", "\n[[A]]")];
    let reply = vault.assert_undoable_write("delete_note", json!({ "path": "X/A" }), &expected);
    reply.assert_fields(json!({ "dangling": [{ "path": "L.md", "line": 2 }] }));
}
