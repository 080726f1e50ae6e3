//! Tests of setting and removing properties in hand-written YAML.

use crate::support::{test, *};

fn build_note(yaml: &str) -> String {
    format!("---\n{yaml}---\nbody\n")
}

#[track_caller]
fn assert_note_edit(before: &str, mut arguments: Value, expected: &str) {
    let command = if arguments.get("value").is_some() { "set_property" } else { "remove_property" };
    arguments["path"] = "A".into();
    let types = (".obsidian/types.json", r#"{"types":{"zip":"text","due":"date"}}"#);
    let vault = Vault::new(&[("A.md", before), ("B.md", "---\nwho: [a]\nscore: 1\n---\n"), types]);
    vault.assert_undoable_write(command, arguments, &[("A.md", expected)]);
}

#[track_caller]
fn assert_yaml_edit(before: &str, arguments: Value, expected: &str) {
    assert_note_edit(&build_note(before), arguments, &build_note(expected));
}

#[track_caller]
fn assert_set(before: &str, name: &str, value: impl Into<Value>, expected: &str) {
    assert_yaml_edit(before, json!({ "name": name, "value": value.into() }), expected);
}

#[track_caller]
fn assert_typed_value(kind: &str, value: impl Into<Value>, expected_yaml: &str) {
    assert_yaml_edit("", json!({ "name": "k", "type": kind, "value": value.into() }), &format!("k:{expected_yaml}\n"));
}

#[track_caller]
fn assert_list_edit(before: &str, mode: &str, value: &str, expected: &str) {
    assert_yaml_edit(before, json!({ "name": "tags", "mode": mode, "value": value }), expected);
}

#[track_caller]
fn assert_remove(before: &str, name: &str, expected: &str) {
    assert_yaml_edit(before, json!({ "name": name }), expected);
}

#[track_caller]
fn assert_set_rejected(yaml: &str, name: &str, value: impl Into<Value>) -> Reply {
    let arguments = json!({ "path": "A", "name": name, "value": value.into() });
    Vault::with_note(&build_note(yaml)).assert_rejected("set_property", arguments, "invalid_argument")
}

cases! {
    preserves_adjacent_date: assert_set("exam: 2027-02-09\n", "done", "true", "exam: 2027-02-09\ndone: true\n");
    removes_only_property_line: assert_remove("# mine\nid: \"007\" # pad\nold: 1\n", "old", "# mine\nid: \"007\" # pad\n");
    crlf_is_preserved: assert_note_edit("---\r\nk: v\r\n---\r\nhi\r\n", json!({ "name": "n", "value": 1 }),
        "---\r\nk: v\r\nn: 1\r\n---\r\nhi\r\n");
    crlf_is_preserved_in_a_list: assert_note_edit("---\r\nk:\r\n---\r\n", json!({ "name": "k", "value": ["a"] }),
        "---\r\nk:\r\n  - a\r\n---\r\n");
    inserts_frontmatter_after_byte_order_mark:
        assert_note_edit("\u{feff}hi\r\n", json!({ "name": "n", "value": 1 }), "\u{feff}---\r\nn: 1\r\n---\r\nhi\r\n");

    a_link_is_quoted: assert_set("", "up", "[[Home]]", "up: \"[[Home]]\"\n");
    leading_zeros_remain_a_string: assert_set("", "code", "007", "code: \"007\"\n");
    parses_list_from_json_string: assert_set("", "xs", "[\"a\"]", "xs:\n  - a\n");
    keyword_remains_a_string: assert_set("", "k", "no", "k: \"no\"\n");
    a_line_break_is_escaped: assert_set("", "k", "a\n---\nb", "k: \"a\\n---\\nb\"\n");
    quotes_name_with_special_characters: assert_set("", "a: b", 1, "\"a: b\": 1\n");
    preserves_existing_type: assert_set("k: a\n", "k", 12, "k: \"12\"\n");
    the_assigned_type_is_used: assert_set("", "zip", 12345, "zip: \"12345\"\n");
    uses_inferred_vault_type: assert_set("", "who", "b", "who:\n  - b\n");
    ignores_inferred_type_on_mismatch: assert_set("", "score", "high", "score: high\n");
    tags_are_a_list: assert_set("", "tags", "a", "tags:\n  - a\n");
    coerces_to_text: assert_typed_value("text", true, " \"true\"");
    coerces_to_list: assert_typed_value("list", "[[A]]", "\n  - \"[[A]]\"");
    coerces_to_number: assert_typed_value("number", "1.5", " 1.5");
    coerces_to_checkbox: assert_typed_value("checkbox", "False", " false");
    coerces_to_date: assert_typed_value("date", "2027-02-09", " 2027-02-09");
    coerces_to_datetime: assert_typed_value("datetime", "2027-02-09 08:30", " 2027-02-09T08:30");
    value_of_another_type_is_rejected: assert_set_rejected("k: 1\n", "k", "many").assert_message_contains("`type`");
    rejects_invalid_date: assert_set_rejected("k: 2027-01-01\n", "k", "2027-02-30");

    preserves_comment_and_quotes: assert_set("k: 'a' # why\nz: 1\n", "k", "it's", "k: 'it''s' # why\nz: 1\n");
    name_preserves_its_case: assert_set("Status: a\n", "status", "b", "Status: b\n");
    sets_null_value: assert_set("k:\nz: 1\n", "k", "a", "k: a\nz: 1\n");
    empty_value_preserves_its_comment: assert_set("k: # why\nz: 1\n", "k", "a", "k: a # why\nz: 1\n");
    sets_empty_string: assert_set("k: a\nz: 1\n", "k", "", "k: \"\"\nz: 1\n");
    a_quoted_name_is_found: assert_set("\"a: b\": 1\n", "a: b", 2, "\"a: b\": 2\n");
    a_block_scalar_is_replaced: assert_set("k: |\n  a\n  b\n\n# next\nz: 1\n", "k", "c", "k: c\n\n# next\nz: 1\n");
    a_block_scalar_is_removed: assert_remove("k: >-\n  a\n  b\n# next\nz: 1\n", "k", "# next\nz: 1\n");
    a_property_follows_a_block_scalar: assert_set("k: |\n  a\n", "z", 1, "k: |\n  a\nz: 1\n");
    a_map_is_removed: assert_remove("k:\n  a: 1\n  b:\n# next\nz: 1\n", "k", "# next\nz: 1\n");
    an_empty_property_is_removed: assert_remove("k:\n# next\nz: 1\n", "k", "# next\nz: 1\n");
    preserves_indentation: assert_set("  a: 1\n", "b", 2, "  a: 1\n  b: 2\n");
    adds_property_to_comment_only_frontmatter: assert_set("# mine\n", "b", 2, "# mine\nb: 2\n");
    adds_key_to_json_frontmatter: assert_set("{\"a\": 1}\n", "b", "x", "{\"a\": 1, \"b\": \"x\"}\n");
    updates_key_in_json_frontmatter: assert_set("{\n  \"a\": 1,\n  \"b\": 2\n}\n", "a", 3, "{\n  \"a\": 3,\n  \"b\": 2\n}\n");
    removes_key_from_json_frontmatter: assert_remove("{\"a\": 1, \"b\": 2}\n", "b", "{\"a\": 1}\n");
    preserves_json_list_syntax: assert_list_edit("{\"tags\": []}\n", "add", "a", "{\"tags\": [\"a\"]}\n");
    preserves_unrelated_anchors: assert_set("a: &x 1\nb: *x\n", "c", 2, "a: &x 1\nb: *x\nc: 2\n");
    an_alias_is_replaced: assert_set("a: &x 1\nb: *x\n", "b", 2, "a: &x 1\nb: 2\n");
    anchor_in_use_is_rejected: assert_set_rejected("a: &x 1\nb: *x\n", "a", 2).assert_message_contains("aliases");
    rejects_invalid_yaml_with_line_number: assert_set_rejected("a: 1\nb: c: d\n", "a", 2).assert_message_contains("line 3");

    adds_item_to_flow_list: assert_list_edit("tags: [a, b] # c\n", "add", "c", "tags: [a, b, c] # c\n");
    removes_item_from_flow_list: assert_list_edit("tags: [a, b, c]\n", "remove", "#B", "tags: [a, c]\n");
    adds_item_to_empty_flow_list: assert_list_edit("tags: []\n", "add", "a", "tags: [a]\n");
    adds_item_to_unindented_list: assert_list_edit("tags:\n- a # c\nz: 1\n", "add", "b", "tags:\n- a # c\n- b\nz: 1\n");
    a_list_without_indent_is_removed: assert_remove("tags:\n- a\n- b\n# next\nz: 1\n", "tags", "# next\nz: 1\n");
    list_preserves_its_comments: assert_list_edit("tags:\n  - a\n  # c\n  - b\n", "remove", "a", "tags:\n  # c\n  - b\n");
    removing_last_item_leaves_empty_list: assert_list_edit("tags:\n  - a\n# next\nz: 1\n", "remove", "a", "tags: []\n# next\nz: 1\n");
    add_preserves_an_empty_last_item: assert_list_edit("tags:\n  - \nz: 1\n", "add", "a", "tags:\n  - \n  - a\nz: 1\n");
    add_preserves_an_empty_first_item: assert_list_edit("tags:\n  -\n  - b\n", "add", "a", "tags:\n  -\n  - b\n  - a\n");
    add_preserves_an_empty_item_before_the_delimiter: assert_list_edit("tags:\n- b\n-\n", "add", "a", "tags:\n- b\n-\n- a\n");
    remove_preserves_an_empty_item: assert_list_edit("tags:\n  -\n  - b\n", "remove", "b", "tags:\n  -\n");
    tags_are_split_at_commas: assert_set("", "tags", "garden, tools", "tags:\n  - garden\n  - tools\n");
    tags_are_split_in_flow_syntax: assert_set("", "Tags", "[a, 'b']", "Tags:\n  - a\n  - b\n");
    added_tags_are_split: assert_list_edit("tags: [a]\n", "add", "a b,c", "tags: [a, b, c]\n");
    a_tag_with_a_space_is_removable: assert_list_edit("tags: [a b, c]\n", "remove", "a b", "tags: [c]\n");
    aliases_keep_commas: assert_set("", "aliases", "Doe, Jane", "aliases:\n  - Doe, Jane\n");
    quotes_around_a_link_are_removed: assert_set("", "up", "\"[[Home]]\"", "up: \"[[Home]]\"\n");
    quotes_around_a_listed_link_are_removed: assert_set("", "up", json!(["'[[Home]]'"]), "up:\n  - \"[[Home]]\"\n");
    quotes_around_text_are_preserved: assert_set("", "k", "'a'", "k: \"'a'\"\n");
    removing_the_only_property_removes_the_frontmatter:
        assert_note_edit("\u{feff}---\r\nk: v\r\n---\r\nhi\r\n", json!({ "name": "k" }), "\u{feff}hi\r\n");
    removing_the_only_property_preserves_comments: assert_remove("# mine\nk: v\n", "k", "# mine\n");
    a_single_value_becomes_a_list: assert_list_edit("tags: a # c\n", "add", "b", "tags: # c\n  - a\n  - b\n");
}

#[test]
fn adding_existing_item_is_a_no_op() {
    let vault = Vault::with_note(&build_note("tags: [a]\n"));
    let reply = vault.run("set_property", json!({ "path": "A", "name": "tags", "value": "#A", "mode": "add" }));
    reply.assert_fields(json!({ "changed": false, "change": null }));
}

#[test]
fn multi_note_update_is_atomic() {
    let vault = Vault::new(&[("A.md", ""), ("B.md", "b"), ("C.md", "---\na: [\n---\n")]);
    let build_arguments = |paths| json!({ "paths": paths, "name": "n", "value": 1 });
    vault.assert_rejected("set_property", build_arguments(["A", "C"]), "invalid_argument");
    vault.assert_undoable_write(
        "set_property",
        build_arguments(["A", "B"]),
        &[("A.md", "---\nn: 1\n---\n"), ("B.md", "---\nn: 1\n---\nb")],
    );
}
