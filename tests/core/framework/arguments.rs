//! Tests of argument coercion and validation.

use crate::support::*;

fn create_vault() -> Vault {
    Vault::new(&[("A.md", "- [ ] \\theta"), ("2027.md", "year")])
}

fn call_command(name: &str, arguments: Value) -> Reply {
    create_vault().call(name, arguments)
}

#[track_caller]
fn assert_equivalent(name: &str, arguments: Value, canonical_arguments: Value) {
    let reply = call_command(name, arguments);
    assert!(!reply.is_error, "{}", reply.json);
    assert_eq!(reply, call_command(name, canonical_arguments));
}

#[track_caller]
fn assert_invalid_argument(name: &str, arguments: Value, message_fragment: &str) {
    call_command(name, arguments).assert_error("invalid_argument").assert_message_contains(message_fragment);
}

cases! {
    treats_null_as_absent: assert_equivalent("list_notes", json!({ "folder": null, "limit": null }), json!({}));
    treats_empty_string_as_absent: assert_equivalent("list_notes", json!({ "folder": "", "limit": "", "cursor": "" }), json!({}));
    accepts_null_arguments: assert_equivalent("list_notes", Value::Null, json!({}));
    coerces_string_to_number: assert_equivalent("list_notes", json!({ "limit": "1" }), json!({ "limit": 1 }));
    coerces_integral_float_to_integer: assert_equivalent("list_notes", json!({ "limit": 1.0 }), json!({ "limit": 1 }));
    coerces_number_to_string: assert_equivalent("read_note", json!({ "path": 2027 }), json!({ "path": "2027.md" }));
    coerces_json_string_to_array: assert_equivalent("read_note", json!({ "paths": "[\"A\"]" }), json!({ "paths": ["A"] }));
    coerces_scalar_to_array: assert_equivalent("read_note", json!({ "paths": "[[A]]" }), json!({ "paths": ["A"] }));
    coerces_string_to_boolean:
        assert_equivalent("read_template", json!({ "name": "A", "resolve": "True" }), json!({ "name": "A", "resolve": true }));
    coerces_json_string_to_object: call_command("run_command", json!({ "command": "read_note", "params": "{\"path\":\"A\"}" }))
        .assert_fields(json!({ "path": "A.md" }));
    enum_value_is_case_insensitive: assert_equivalent("list_tasks", json!({ "status": "DONE" }), json!({ "status": "done" }));
    backslashes_are_not_escapes: assert_eq!(create_vault().search_paths("\"\\theta\""), ["A.md"]);

    error_names_unknown_argument: assert_invalid_argument("read_note", json!({ "path": "A", "sectoin": "x" }), "sectoin");
    error_suggests_closest_argument:
        call_command("get_links", json!({ "paht": "A" })).assert_fields(json!({ "error": "invalid_argument", "candidates": ["path"] }));
    error_names_missing_argument: assert_invalid_argument("search_notes", json!({}), "query");
    a_required_null_is_missing: assert_invalid_argument("get_links", json!({ "path": null }), "path");
    error_names_argument_with_invalid_type: assert_invalid_argument("read_note", json!({ "path": { "a": 1 } }), "path");
    error_names_argument_with_negative_value: assert_invalid_argument("list_notes", json!({ "limit": -1 }), "limit");
    error_lists_valid_enum_values: assert_invalid_argument("list_tasks", json!({ "status": "open" }), "todo, done, all");
    error_names_argument_with_invalid_date: assert_invalid_argument("list_tasks", json!({ "due_before": "soon" }), "due_before");
    path_and_paths_are_mutually_exclusive: assert_invalid_argument("read_note", json!({ "path": "A", "paths": ["A"] }), "paths");
    rejects_invalid_json: create_vault().call_raw("list_notes", "{").assert_error("invalid_argument");
}
