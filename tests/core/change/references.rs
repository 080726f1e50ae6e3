//! Tests that a change either rewrites a reference or reports the file in `warnings`.

use vaultwright::Grant;

use crate::support::{test, *};

/// Returns each warning of `result` as `code path:line`.
fn list_warnings(result: &Value) -> Vec<String> {
    let format_warning = |warning: &Value| {
        let line = warning["line"].as_u64().map_or(String::new(), |line| format!(":{line}"));
        format!("{} {}{line}", warning["code"].as_str().unwrap(), warning["path"].as_str().unwrap())
    };
    result["warnings"].as_array().into_iter().flatten().map(format_warning).collect()
}

/// Asserts that both the preview and the reply have exactly the `expected` warnings.
#[track_caller]
fn assert_warnings(vault: &Vault, command: &str, arguments: Value, expected: &[&str]) {
    let mut preview_arguments = arguments.clone();
    preview_arguments["dry_run"] = true.into();
    assert_eq!(list_warnings(&vault.run(command, preview_arguments).json), expected, "in the preview");
    assert_eq!(list_warnings(&vault.run(command, arguments).json), expected, "in the reply");
}

/// Asserts that moving or deleting `target` warns of `line` of `N.md`, whichever line ends `text` has.
#[track_caller]
fn assert_reference(target: &str, text: &str, line: usize) {
    let expected = format!("broken_reference N.md:{line}");
    for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let build_vault = || Vault::new(&[(target, ""), ("N.md", &text)]);
        assert_warnings(&build_vault(), "rename_note", json!({ "path": target, "name": "Other" }), &[&expected]);
        assert_warnings(&build_vault(), "delete_note", json!({ "path": target }), &[&expected]);
    }
}

#[track_caller]
fn assert_move_warnings(files: &[(&str, &str)], from: &str, to: &str, expected: &[&str]) {
    assert_warnings(&Vault::new(files), "move_note", json!({ "path": from, "to": to }), expected);
}

fn build_canvas(card_text: &str) -> String {
    format!("{{\"nodes\":[\n{}]}}", json!({ "id": "1", "type": "text", "text": card_text }))
}

cases! {
    warns_of_html_src: assert_reference("img/p.png", "a\n\n<img src=\"img/p.png\">", 3);
    warns_of_encoded_html_href: assert_reference("Caf\u{e9} 1.md", "<a HREF='cafe\u{301}%201.md#top'>a</a>", 1);
    warns_of_path_property: assert_reference("img/p.png", "---\na: b\ncover: img/p.png\n---\n", 3);
    warns_of_path_in_list_property: assert_reference("p.pdf", "---\nfiles:\n  - q.pdf\n  - \"p.pdf\"\n---\n", 4);
    warns_of_link_in_invalid_frontmatter: assert_reference("T.md", "---\na: b: c\nup: \"[[T]]\"\n---\n", 3);
    warns_of_definition_without_extension: assert_reference("T.md", "[a][r]\n\n[r]: T\n", 3);
    warns_of_dataview_link: assert_reference("T.md", "```dataview\nLIST FROM [[T]]\n```\n", 2);
    warns_of_dataviewjs_path: assert_reference("A/T.md", "> ```dataviewjs\n> dv.page('A/T')\n> ```\n", 2);
    warns_of_inline_query: assert_reference("T.md", "`= [[T]].due`", 1);
    warns_of_tasks_filter: assert_reference("A/T.md", "```tasks\nnot done\npath includes A/T.md\n```\n", 3);
    warns_of_templater_path: assert_reference("A/T.md", "<% tp.file.find_tfile(\"A/T\") %>", 1);
    warns_of_obsidian_url: assert_reference("A/T.md", "[t](obsidian://open?vault=V&file=A%2FT)", 1);
    warns_of_links_in_unclosed_math: assert_move_warnings(&[("T.md", ""), ("N.md", "$$a\nb$$ [[T]]\n\n[t](T.md)\n")],
        "T.md", "U.md", &["broken_reference N.md:2", "broken_reference N.md:4"]);
    warns_of_link_in_unclosed_quoted_math: assert_reference("T.md", "---\na: b\n---\n> $$a\n> b$$ [[T]]\n", 5);
    warns_of_link_in_math_that_closes_later: assert_reference("T.md", "$$a\nb$$ c\n\n[[T]]\n\n$$\n", 4);
    warns_of_directory_in_query: assert_move_warnings(
        &[("Notes/T.md", ""), ("N.md", "```dataview\nLIST FROM \"Notes\"\n```")], "Notes", "Texts", &["broken_reference N.md:2"]);
    warns_of_relative_path_in_moved_note: assert_move_warnings(
        &[("A/img/p.png", ""), ("A/N.md", "<img src=\"img/p.png\">")], "A/N.md", "B/N.md", &["broken_reference B/N.md:1"]);
    ignores_relative_path_that_moves_with_its_target: assert_move_warnings(
        &[("A/img/p.png", ""), ("A/N.md", "<img src=\"img/p.png\">")], "A", "B", &[]);
    ignores_name_that_still_resolves: assert_move_warnings(
        &[("T.md", ""), ("N.md", "```dataview\nLIST FROM [[T]]\n```")], "T.md", "A/T.md", &[]);
    ignores_other_file_with_same_name: assert_move_warnings(
        &[("A/p.png", ""), ("B/p.png", ""), ("N.md", "<img src=\"B/p.png\">")], "A/p.png", "A/q.png", &[]);
    ignores_prose_and_sample_code: assert_move_warnings(
        &[("p.png", ""), ("N.md", "p.png\n```html\n<img src=\"p.png\">\n```")], "p.png", "q.png", &[]);
    warns_of_base_in_canvas_card: assert_move_warnings(
        &[("T.md", ""), ("C.canvas", &build_canvas("```base\nfilters: file.hasLink(\"T\")\n```"))],
        "T.md", "U.md", &["broken_reference C.canvas:2"]);
    ignores_rewritten_base: assert_move_warnings(&[("T.md", ""), ("B.base", "filters: file.hasLink(\"T\")\n")], "T.md", "U.md", &[]);
}

#[test]
fn a_move_rewrites_a_reference_definition() {
    let vault = Vault::new(&[("T.md", ""), ("N.md", "[a][r] [b][s]\n\n[r]: T.md#H \"Title\"\n[s]: <T.md>\n")]);
    let expected = [("N.md", "[a][r] [b][s]\n\n[r]: U%20V.md#H \"Title\"\n[s]: <U V.md>\n")];
    let reply = vault.assert_undoable_write("move_note", json!({ "path": "T.md", "to": "U V.md" }), &expected);
    assert!(list_warnings(&reply.json).is_empty());
    assert_warnings(&vault, "delete_note", json!({ "path": "T.md" }), &["broken_link N.md:3", "broken_link N.md:4"]);
}

#[test]
fn a_move_rewrites_anchors_of_headings_that_contain_a_link() {
    let files = [
        ("T.md", ""),
        ("H.md", "## About [[T]]\n### Sub\n[[#About T]]\n"),
        ("L.md", "[[H#About T]] [[H#About T#Sub|s]]\n"),
    ];
    let create_step = |from: &str, to: &str| json!({ "command": "move_note", "params": { "path": from, "to": to } });
    let steps = [create_step("T.md", "V.md"), create_step("V.md", "U.md")];
    for (command, arguments) in
        [("move_note", json!({ "path": "T.md", "to": "U.md" })), ("apply_changes", json!({ "steps": steps }))]
    {
        let vault = Vault::new(&files);
        assert_warnings(&vault, command, arguments, &[]);
        files[1..].iter().for_each(|(path, text)| assert_eq!(vault.read_text(path), text.replace('T', "U")));
        vault.run("undo", json!({}));
        files.iter().for_each(|(path, text)| assert_eq!(vault.read_text(path), *text));
    }
}

#[test]
fn a_batch_reports_its_net_effect() {
    let vault = Vault::new(&[("p.png", ""), ("T.md", ""), ("N.md", "<img src=\"p.png\">\n\n[[T]]")]);
    let steps = json!([
        { "command": "move_note", "params": { "path": "p.png", "to": "q.png" } },
        { "command": "move_note", "params": { "path": "q.png", "to": "p.png" } },
        { "command": "delete_note", "params": { "path": "T.md" } },
    ]);
    assert_warnings(&vault, "apply_changes", json!({ "steps": steps }), &["broken_link N.md:3"]);
}

#[test]
fn a_heading_rename_warns_of_queries_that_name_the_heading() {
    let vault = Vault::new(&[("T.md", "# A\n# B\n"), ("N.md", "[[T#A]]\n`= [[T#B]]`\n`= [[T#A]]`")]);
    let arguments = json!({ "path": "T.md", "section": "A", "name": "C" });
    assert_warnings(&vault, "rename_heading", arguments, &["broken_reference N.md:3"]);
}

#[test]
fn an_edit_warns_of_links_to_the_heading_that_it_removes() {
    let vault = Vault::new(&[("T.md", "# A\n## B\n[[#B]]\n"), ("N.md", "[[T#A]]\n[[T#B]]")]);
    let arguments = json!({ "path": "T.md", "old_text": "## B\n", "new_text": "" });
    assert_warnings(&vault, "edit_note", arguments, &["broken_link N.md:2", "broken_link T.md:2"]);
}

#[test]
fn a_merge_warns_of_references_to_the_source_and_of_its_relative_paths() {
    let source = ("A/T.md", "<img src=\"./p.png\">\n");
    let vault = Vault::new(&[source, ("A/p.png", ""), ("U.md", "u\n"), ("N.md", "[[T]]\n`= [[T]].due`")]);
    let expected = ["broken_reference N.md:2", "broken_reference U.md:3"];
    assert_warnings(&vault, "merge_notes", json!({ "path": "A/T.md", "into": "U.md" }), &expected);
}

#[test]
fn undo_warns_of_references_written_since_the_change() {
    let vault = Vault::new(&[("p.png", "")]);
    vault.run("move_note", json!({ "path": "p.png", "to": "q.png" }));
    vault.write_externally("N.md", "<img src=\"q.png\">");
    assert_warnings(&vault, "undo", json!({}), &["broken_reference N.md:1"]);
}

#[test]
fn a_move_names_each_file_that_it_cannot_check() {
    let vault = Vault::from_files([
        ("T.md", &b""[..]),
        ("Utf16.md", b"\xff\xfe[\0[\0T\0]\0]\0"),
        ("Latin.md", b"caf\xe9 [[T]]"),
        ("C.canvas", br#"{"nodes":[{"id":"1","type":"file","file":"T.md"},]}"#),
        ("Empty.canvas", b""),
    ])
    .with_node("Cloud.md", Node::Evicted(None));
    let expected = ["C.canvas", "Cloud.md", "Latin.md", "Utf16.md"].map(|path| format!("unchecked_file {path}"));
    assert_warnings(&vault, "move_note", json!({ "path": "T", "to": "U" }), &expected.each_ref().map(String::as_str));
}

#[test]
fn a_move_names_each_directory_that_it_cannot_list() {
    let vault = Vault::new(&[("T.md", ""), ("Locked/N.md", "[[T]]")]);
    vault.host.deny_listing("Locked");
    assert_warnings(&vault.restart(), "move_note", json!({ "path": "T", "to": "U" }), &["unchecked_file Locked"]);
}

#[test]
fn hidden_notes_do_not_affect_the_warnings() {
    let files = [("A/p.png", ""), ("N.md", "---\ncover: p.png\n---\n")];
    let hidden = [("X/p.png", ""), ("X/N.md", "<img src=\"A/p.png\">"), ("X/C.canvas", "{,}")];
    for files in [files.to_vec(), [&files[..], &hidden].concat()] {
        let vault = Vault::new(&files).with_grant(Grant { deny: vec!["X".into()], ..Grant::default() });
        assert_warnings(
            &vault,
            "move_note",
            json!({ "path": "A/p.png", "to": "A/q.png" }),
            &["broken_reference N.md:2"],
        );
    }
}

#[test]
fn rejection_to_rewrite_templater_code_names_the_file() {
    let plugins = (".obsidian/community-plugins.json", r#"["templater-obsidian"]"#);
    let vault = Vault::new(&[plugins, ("N.md", ""), ("Template.md", "<% tp.file.include(\"[[N]]\") %>")]);
    vault
        .assert_rejected("move_note", json!({ "path": "N", "to": "M" }), "forbidden")
        .assert_message_contains("Template.md");
}

#[test]
fn retarget_links_accepts_a_relative_target() {
    let vault = Vault::new(&[("People/Ida.md", ""), ("A/N.md", "[Ida](../Ida.md)")]);
    assert_eq!(vault.run("list_unresolved_links", json!({})).get_column("unresolved", "target"), ["../Ida.md"]);
    let arguments = json!({ "from": "../Ida.md", "to": "People/Ida.md" });
    vault.assert_undoable_write("retarget_links", arguments, &[("A/N.md", "[Ida](../People/Ida.md)")]);
}
