//! Tests of link extraction and resolution.

use crate::support::{test, *};

fn get_links(text: &str) -> Reply {
    let other_paths =
        ["B.md", "Dir/B.md", "Dir/C.md", "X/C.md", "Long/D.md", "X/Y/D.md", "Big Ox.md", "Cafe\u{301}.md"];
    let files = [("Dir/A.md", text), ("p.png", ""), ("E.md", "---\naliases: [Echo]\n---\n")];
    Vault::from_files(other_paths.map(|path| (path, "")).into_iter().chain(files))
        .call("get_links", json!({ "path": "Dir/A" }))
}

/// Asserts the resolved link targets of `text`. An empty path in `expected` denotes an unresolved link.
#[track_caller]
fn assert_link_targets(text: &str, expected: &[&str]) {
    let links: Vec<Value> =
        expected.iter().map(|path| json!({ "path": Some(path).filter(|path| !path.is_empty()) })).collect();
    get_links(text).assert_fields(json!({ "outgoing": links }));
}

fn call_on_graph(command: &str, arguments: Value) -> Reply {
    let files = [("A.md", "[[B]]\n[[Gone]] [[B]]"), ("B.md", "[[gone]] [[Lost]]"), ("C.md", "\n\n![[B#Top]]")];
    Vault::new(&files).call(command, arguments)
}

cases! {
    prefers_exact_path_to_sibling: assert_link_targets("[[B]]", &["B.md"]);
    prefers_sibling_to_shorter_path: assert_link_targets("[[C]]", &["Dir/C.md"]);
    measures_path_length_in_characters: assert_link_targets("[[D]]", &["X/Y/D.md"]);
    resolves_path_suffix: assert_link_targets("[[Y/D]]", &["X/Y/D.md"]);
    ignores_case_and_extension: assert_link_targets("[[big ox.md]]", &["Big Ox.md"]);
    resolves_relative_path_from_source_note: assert_link_targets("[[./B]] [[../X/C]]", &["Dir/B.md", "X/C.md"]);
    ignores_unicode_normal_form: assert_link_targets("[[Caf\u{e9}]]", &["Cafe\u{301}.md"]);
    anchor_only_link_resolves_to_source_note: assert_link_targets("[[#Top]]", &["Dir/A.md"]);
    anchors_and_labels_resolve_to_same_file: assert_link_targets("[[B#H]] [[B#^id]] [[B|label]]", &["B.md"; 3]);
    attachment_requires_extension: assert_link_targets("![[p.png]] ![[p]]", &["p.png", ""]);
    an_alias_never_resolves: assert_link_targets("[[Echo]]", &[""]);
    markdown_links_are_decoded: assert_link_targets("[o](Big%20Ox.md) [o](<Big Ox.md>)", &["Big Ox.md"; 2]);
    unescaped_space_invalidates_markdown_link: assert_link_targets("[o](Big Ox.md)", &[]);
    web_links_are_not_internal: assert_link_targets("[w](https://example.org/B.md) [m](mailto:a@example.org)", &[]);
    code_has_no_links: assert_link_targets("`[[B]]`\n```\n[[B]]\n```\n", &[]);
    math_has_no_links: assert_link_targets("$a [[B]] b$, ($2 [[B]]$) $$[[B]]$$", &[]);
    currency_amounts_are_not_math: assert_link_targets("costs $5, see [[B]], or US$6 [e](E.md) US$7 [[B]] US$8", &["B.md", "E.md", "B.md"]);
    currency_amount_is_valid_label: assert_link_targets("[$5](B.md), [$6](E.md)", &["B.md", "E.md"]);
    ignores_code_and_math_between_currency_amounts: assert_link_targets("$5 `[[B]]` US$6 and $[[B]]$", &[]);
    html_comments_have_no_links: assert_link_targets("<!-- [[B]] -->", &[]);
    extracts_links_in_obsidian_comments: assert_link_targets("%% [[B]] %%", &["B.md"]);
    a_link_does_not_span_lines: assert_link_targets("[[Big\nOx]]", &[]);
    extracts_only_innermost_nested_link: assert_link_targets("[[x [[B]] y]]", &["B.md"]);
    a_table_escapes_the_pipe: assert_link_targets("| a |\n|---|\n| [[B\\|label]] |\n", &["B.md"]);
    extracts_quoted_links_in_properties: assert_link_targets("---\nup: \"[[B]]\"\nsee: [\"[[E]]\"]\nno: [[C]]\n---\n", &["B.md", "E.md"]);
    a_link_has_its_target_and_line:
        get_links("\u{feff}a\r\n![[B#H|x]]").assert_fields(json!({ "outgoing": [{ "target": "B#H", "line": 2, "embed": true }] }));

    sorts_backlinks_by_path_and_line: call_on_graph("get_links", json!({ "path": "B" })).assert_fields(json!({ "backlinks":
        [{ "path": "A.md", "line": 1 }, { "path": "A.md", "line": 2 }, { "path": "C.md", "line": 3 }] }));
    sorts_unresolved_targets_by_link_count: call_on_graph("list_unresolved_links", json!({}))
        .assert_fields(json!({ "unresolved": [{ "target": "Gone", "count": 2 }, { "target": "Lost", "count": 1 }] }));
    orphans_have_no_backlinks: assert_eq!(call_on_graph("list_orphans", json!({})).get_paths("notes"), ["A.md", "C.md"]);
    dead_ends_have_no_resolved_links: assert_eq!(call_on_graph("list_dead_ends", json!({})).get_paths("notes"), ["B.md"]);
}

#[test]
fn a_cursor_continues_both_lists() {
    let first_page = call_on_graph("get_links", json!({ "path": "B", "limit": 2 }));
    call_on_graph("get_links", json!({ "path": "B", "limit": 2, "cursor": first_page.json["next"] }))
        .assert_fields(json!({ "outgoing": [], "backlinks": [{ "path": "C.md" }], "next": null }));
}

#[test]
fn extracts_links_from_canvas_cards() {
    let nodes = json!([{ "id": "1", "type": "file", "file": "A.md" }, { "id": "2", "type": "text", "text": "[[A]]" }]);
    let vault = Vault::new(&[("A.md", ""), ("Map.canvas", &json!({ "nodes": nodes }).to_string())]);
    assert_eq!(vault.call("get_links", json!({ "path": "A" })).get_paths("backlinks"), ["Map.canvas"; 2]);
}

#[test]
fn preserves_dollar_signs_in_link_target() {
    let build_note = |directory: &str| {
        format!("For $5 see [a]({directory}/A$6$7.md) or US$8\n\n$1 ![b](<{directory}/A$6$7.md#$2%>) US$3")
    };
    let vault = Vault::new(&[("N.md", &build_note("X")), ("X/A$6$7.md", "")]);
    let link = json!({ "path": "X/A$6$7.md" });
    vault.call("get_links", json!({ "path": "N" })).assert_fields(json!({ "outgoing": [link, link] }));
    vault.assert_undoable_write("move_note", json!({ "path": "X", "to": "Y" }), &[("N.md", &build_note("Y"))]);
}
