//! Tests of properties, tags, aliases, outlines and word counts.

use crate::support::*;

fn call_on_note(command: &str, text: &str) -> Reply {
    Vault::with_note(text).call(command, json!({ "path": "A" }))
}

#[track_caller]
fn assert_properties(text: &str, expected: Value) {
    assert_eq!(call_on_note("get_properties", text).json["properties"], expected);
}

#[track_caller]
fn assert_property_value(yaml: &str, expected: Value) {
    assert_properties(&format!("---\nk: {yaml}\n---\n"), json!({ "k": expected }));
}

#[track_caller]
fn assert_tags(text: &str, expected: &[&str]) {
    assert_eq!(call_on_note("list_tags", text).get_column("tags", "tag"), expected);
}

fn call_on_vault(command: &str, arguments: Value) -> Reply {
    let vault = Vault::new(&[
        (".obsidian/types.json", r#"{"types":{"kind":"text"}}"#),
        ("A.md", "---\nkind: book\naliases: [Ay, First]\n---\n#x #X one"),
        ("B.md", "---\nKind: [book, film]\n---\n#x two"),
    ]);
    vault.call(command, arguments)
}

cases! {
    properties_follow_a_byte_order_mark: assert_properties("\u{feff}---\nk: v\n---\n", json!({ "k": "v" }));
    properties_work_with_crlf: assert_properties("---\r\nk: v\r\nl:\r\n  - a\r\n---\r\n", json!({ "k": "v", "l": ["a"] }));
    properties_may_end_the_file: assert_properties("---\nk: v\n---", json!({ "k": "v" }));
    properties_may_be_json: assert_properties("---\n{\"k\": 1}\n---\n", json!({ "k": 1 }));
    properties_must_be_at_the_top: assert_properties("\n---\nk: v\n---\n", json!({}));
    properties_must_be_closed: assert_properties("---\nk: v\n", json!({}));
    empty_frontmatter_has_no_properties: assert_properties("---\n---\n", json!({}));
    date_remains_a_string: assert_property_value("2027-02-09", json!("2027-02-09"));
    quoted_number_remains_a_string: assert_property_value("\"007\" # pad", json!("007"));
    yes_remains_a_string: assert_property_value("yes", json!("yes"));
    scalars_have_their_types: assert_property_value("[1, 2.5, true, null, ü]", json!([1, 2.5, true, null, "ü"]));
    signed_radix_literal_is_a_string: assert_property_value("[0x1F, 0o17, 0x-1, 0x+1, 0o-7]", json!([31, 15, "0x-1", "0x+1", "0o-7"]));
    block_scalar_preserves_lines: assert_property_value("|\n  a\n  b", json!("a\nb\n"));
    resolves_yaml_alias: assert_properties("---\na: &x [1]\nb: *x\n---\n", json!({ "a": [1], "b": [1] }));
    duplicate_key_error_reports_line:
        call_on_note("get_properties", "---\na: 1\na: 2\n---\n").assert_fields(json!({ "error": "invalid_argument", "line": 3 }));

    numbers_and_code_are_not_tags: assert_tags("#real #42 `#c0ffee`", &["real"]);
    tags_support_nesting_and_unicode: assert_tags("#a/b #größe, #学习", &["a/b", "größe", "学习"]);
    headings_and_anchors_are_not_tags: assert_tags("# Title\nhttps://example.org/#top [[B#part]] a#b", &[]);
    extracts_tags_from_property: assert_tags("---\ntags: [a, \"#b\"]\n---\n", &["a", "b"]);
    extracts_scalar_tag_property: assert_tags("---\ntags: a\n---\n", &["a"]);
    ignores_comma_separated_tag_string: assert_tags("---\ntags: a, b\n---\n", &[]);
    tags_exclude_carriage_return: assert_tags("#a\r\n#b\r\n", &["a", "b"]);
    extracts_tags_from_comments: assert_tags("%% #a %%\n\n%%\n- [ ] #b\n%%\n", &["a", "b"]);

    counts_tags_case_insensitively:
        call_on_vault("list_tags", json!({})).assert_fields(json!({ "tags": [{ "tag": "x", "count": 3, "notes": 2 }] }));
    property_names_are_counted: call_on_vault("list_properties", json!({}))
        .assert_fields(json!({ "properties": [{ "name": "kind", "count": 2, "type": "text" }, { "name": "aliases" }] }));
    property_values_are_counted: call_on_vault("list_properties", json!({ "name": "kind" }))
        .assert_fields(json!({ "values": [{ "value": "book", "count": 2 }, { "value": "film", "count": 1 }] }));
    lists_aliases_with_their_notes: call_on_vault("list_aliases", json!({}))
        .assert_fields(json!({ "aliases": [{ "alias": "Ay", "path": "A.md" }, { "alias": "First", "path": "A.md" }] }));
    words_are_counted_without_properties:
        call_on_note("count_words", "---\nk: v\n---\nzwei Wörter").assert_fields(json!({ "words": 2, "characters": 11 }));
    words_are_summed_over_notes: call_on_vault("count_words", json!({})).assert_fields(json!({ "notes": 2, "words": 5 }));
    an_outline_has_headings_and_blocks: call_on_note("get_outline", "# A\nx ^id\n## *B* ##\n").assert_fields(json!({
        "headings": [{ "heading": "A", "level": 1, "line": 1, "chars": 20 }, { "heading": "*B*", "line": 3 }],
        "blocks": ["^id"],
    }));
}
