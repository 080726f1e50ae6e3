//! Tests of MCP resources, completion and prompts.

use futures_lite::future::block_on;
use vaultwright::Grant;

use crate::support::{test, *};

fn send_request(method: &str, params: Value) -> Value {
    let vault = Vault::new(&[
        ("Uni/Jahr 1/Übung 1.md", "umlaut #t"),
        ("C# basics.md", "hash"),
        ("100% sure.md", "percent"),
        ("Empty.md", ""),
        ("2027-03-10.md", "today"),
        ("Private/Übel.md", "#secret"),
    ])
    .with_grant(Grant { deny: vec!["Private".into()], ..Grant::default() });
    block_on(vault.engine.handle_mcp_request(&vault.caller, method, &params.to_string()))
}

#[track_caller]
fn assert_resource_text(uri: &str, text: &str) {
    let response = send_request("resources/read", json!({ "uri": uri }));
    let content = &response["result"]["contents"][0];
    assert!(content["uri"] == uri && content["text"] == text, "{response}");
}

#[track_caller]
fn assert_resource_error(uri: &str, code: &str) {
    assert_eq!(send_request("resources/read", json!({ "uri": uri }))["failure"]["error"], code);
}

#[track_caller]
fn assert_completions(name: &str, value: &str, expected: &[&str]) {
    let response = send_request("completion/complete", json!({ "argument": { "name": name, "value": value } }));
    assert_eq!(response["result"]["completion"]["values"], json!(expected));
}

cases! {
    accepts_unencoded_path: assert_resource_text("note://Uni/Jahr 1/Übung 1.md", "umlaut #t");
    accepts_percent_encoded_path: assert_resource_text("note://Uni/Jahr%201%2F%C3%9Cbung%201.md", "umlaut #t");
    an_umlaut_may_be_decomposed: assert_resource_text("note://Uni/Jahr%201/U%CC%88bung%201", "umlaut #t");
    a_hash_is_part_of_the_path: assert_resource_text("note://C#%20basics.md", "hash");
    a_hash_may_be_encoded: assert_resource_text("note://C%23%20basics.md", "hash");
    preserves_unescaped_percent_sign: assert_resource_text("note://100% sure.md", "percent");
    an_empty_note_has_empty_text: assert_resource_text("note://Empty.md", "");
    reads_daily_note_resource: assert_resource_text("vault://daily", "today");
    tags_resource_excludes_hidden_notes: assert_resource_text("vault://tags", "#t\t1");
    structure_resource_excludes_hidden_notes: assert_resource_text("vault://structure", "/ (4)\nUni/ (0)\n  Jahr 1/ (1)\n");
    a_hidden_note_is_not_found: assert_resource_error("note://Private/Übel.md", "not_found");
    unknown_uri_is_not_found: assert_resource_error("vault://nothing", "not_found");
    rejects_encoded_path_traversal: assert_resource_error("note://%2E%2E/x.md", "invalid_path");

    a_path_is_completed: assert_completions("path", "uni/j", &["Uni/Jahr 1/Übung 1.md"]);
    a_name_is_completed_unless_hidden: assert_completions("path", "üb", &["Uni/Jahr 1/Übung 1.md"]);
    directory_is_completed: assert_completions("folder", "", &["Uni", "Uni/Jahr 1"]);
    other_arguments_have_no_completions: assert_completions("date", "2", &[]);
}

#[test]
fn prompts_substitute_arguments_and_enforce_required() {
    let list_response = send_request("prompts/list", json!({}));
    let prompts = list_response["result"]["prompts"].as_array().unwrap();
    assert_eq!(prompts.len(), 6);
    for prompt in prompts {
        let (name, argument) = (&prompt["name"], &prompt["arguments"][0]);
        let get_prompt_text = |arguments: Value| {
            let response = send_request("prompts/get", json!({ "name": name, "arguments": arguments }));
            response["result"]["messages"][0]["content"]["text"].as_str().map(String::from)
        };
        assert!(
            get_prompt_text(json!({ argument["name"].as_str().unwrap(): "a\nb" })).unwrap().contains(r#""a\nb""#),
            "{name}"
        );
        assert_eq!(
            get_prompt_text(json!({})).map(|get_prompt_text| get_prompt_text.contains("{}")),
            (argument["required"] == false).then_some(false)
        );
    }
    assert_eq!(send_request("prompts/get", json!({ "name": "nothing" }))["failure"]["error"], "invalid_argument");
}
