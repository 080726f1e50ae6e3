//! Tests of the two Code Mode tools.

use futures_lite::future::block_on;
use vaultwright::Caller;
use vaultwright::protocol::{Content, ToolSet};

use crate::support::{test, *};

fn create_caller() -> Caller {
    Caller { tools: Some(ToolSet::Code), ..Caller::default() }
}

fn call_tool(vault: &Vault, tool: &str, arguments: Value) -> Value {
    let result = block_on(vault.engine.call_tool(&create_caller(), tool, &arguments.to_string()));
    let [Content::Text { text }] = &result.content[..] else { panic!("{result:?}") };
    let reply: Value = serde_json::from_str(text).unwrap();
    assert!(text.encode_utf16().count() <= 60_000);
    assert_eq!(result.is_error, reply["ok"] == false);
    reply
}

fn call_execute(arguments: Value) -> Value {
    call_tool(&Vault::with_note("#x y"), "execute", arguments)
}

#[test]
fn lists_two_tools_within_1500_bytes() {
    let tools = Vault::new(&[]).engine.list_tools(&create_caller());
    assert_eq!(tools.iter().map(|tool| tool.name).collect::<Vec<_>>(), ["search", "execute"]);
    assert!(json!({ "tools": tools }).to_string().len() <= 1_500);
}

#[test]
fn search_lists_native_and_cli_commands() {
    let search_reply = call_tool(&Vault::new(&[]), "search", json!({ "query": "APPEND", "category": "daily" }));
    let commands = search_reply["commands"].as_array().unwrap();
    assert_eq!(search_reply["total"], commands.len());
    assert!(search_reply["categories"].as_array().unwrap().contains(&"plugins".into()));
    for name in ["daily:append", "append_daily"] {
        let command = commands.iter().find(|command| command["command"] == name).unwrap();
        assert!(command["category"] == "daily" && command["dangerous"] == false && command["description"].is_string());
    }
    assert_eq!(call_tool(&Vault::new(&[]), "search", json!({ "query": "eval" }))["commands"][0]["dangerous"], true);
}

#[test]
fn execute_returns_response_envelope() {
    assert_eq!(
        call_execute(json!({ "command": "tags", "vault": "Test", "params": { "file": "A" }, "flags": ["counts"] })),
        json!({ "ok": true, "command": "tags", "exitCode": 0, "stdout": "#x\t1", "stderr": "", "duration": 0 })
    );
}

#[test]
fn native_commands_output_json_then_text() {
    let reply = call_execute(json!({ "command": "read_note", "params": { "path": "A" } }));
    let (json_line, text) = reply["stdout"].as_str().unwrap().split_once('\n').unwrap();
    assert_eq!((&serde_json::from_str::<Value>(json_line).unwrap()["path"], text), (&json!("A.md"), "#x y"));
}

#[test]
fn suggests_closest_command_name() {
    let reply = call_execute(json!({ "command": "daily_append" }));
    assert!(reply["error"] == "not_found" && reply["message"].is_string());
    assert!(reply["candidates"].as_array().unwrap().contains(&"daily:append".into()), "{reply}");
}

#[test]
fn help_lists_command_parameters() {
    let reply = call_execute(json!({ "command": "help", "params": { "command": "daily:append" } }));
    assert!(["\n  content\t", "\n  inline?\t"].iter().all(|part| reply["stdout"].as_str().unwrap().contains(part)));
}

#[test]
fn tier_2_requires_confirm() {
    let call_delete =
        |confirm| call_execute(json!({ "command": "delete", "params": { "path": "A" }, "confirm": confirm }));
    assert_eq!(call_delete(false)["error"], "confirmation_required");
    assert_eq!(call_delete(true)["ok"], true);
}

#[test]
fn json_escaping_respects_reply_size_limit() {
    let reply = call_tool(
        &Vault::with_note(&"\"\\\n".repeat(30_000)),
        "execute",
        json!({ "command": "read", "params": { "path": "A" } }),
    );
    assert!(reply["stdout"].as_str().unwrap().contains("[TRUNCATED"));
}
