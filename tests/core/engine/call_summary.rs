//! Tests of the call summary for the activity log.

use futures_lite::future::block_on;
use vaultwright::error::ErrorCode;
use vaultwright::protocol::{RestRequest, ToolResult, ToolSet};
use vaultwright::summary::{CallOutcome, CallSummary};
use vaultwright::{Access, Caller, Grant};

use crate::support::{test, *};

fn create_vault() -> Vault {
    Vault::new(&[("A.md", "one\n"), ("B.md", "[[A]]\n")])
}

fn call_tool(vault: &Vault, tools: ToolSet, name: &str, arguments: Value) -> ToolResult {
    let caller = Caller { tools: Some(tools), ..vault.caller.clone() };
    block_on(vault.engine.call_tool(&caller, name, &arguments.to_string()))
}

/// Runs `command` through `run_command`, Code Mode and REST, each on a new vault.
fn run_on_each_endpoint(access: Access, command: &str, params: Value) -> [(Vault, CallSummary); 3] {
    let [standard, code_mode, rest] = [(); 3].map(|()| create_vault().with_grant(Grant { access, ..Grant::default() }));
    let arguments = json!({ "command": command, "params": params, "confirm": true });
    let (path, body) = (format!("/api/v1/cli/{command}"), arguments.to_string());
    let request = RestRequest { method: "POST".into(), path, query: Vec::new(), body };
    let standard_summary = call_tool(&standard, ToolSet::Standard, "run_command", arguments.clone()).summary;
    let code_mode_summary = call_tool(&code_mode, ToolSet::Code, "execute", arguments).summary;
    let rest_summary = block_on(rest.engine.handle_rest_request(&rest.caller, &request)).summary.unwrap();
    [(standard, standard_summary), (code_mode, code_mode_summary), (rest, rest_summary)]
}

#[test]
fn a_write_reports_its_paths_and_a_change_id_for_undo() {
    for (vault, mut summary) in
        run_on_each_endpoint(Access::Write, "move_note", json!({ "path": "A.md", "to": "C.md" }))
    {
        assert_eq!((summary.command.as_str(), summary.outcome), ("move_note", CallOutcome::Changed));
        summary.paths_changed.sort();
        assert_eq!(summary.paths_changed, ["A.md", "B.md", "C.md"]);
        vault.run("undo", json!({ "change": summary.change_id }));
        assert_eq!(vault.read("B.md").text(), "[[A]]\n");
    }
}

#[test]
fn a_proposal_and_a_dry_run_change_nothing() {
    for (access, dry_run, expected) in
        [(Access::Propose, false, CallOutcome::Proposed), (Access::Write, true, CallOutcome::Read)]
    {
        let params = json!({ "path": "A", "content": "two", "dry_run": dry_run });
        for (_, summary) in run_on_each_endpoint(access, "append_note", params) {
            assert_eq!((summary.outcome, summary.change_id, summary.paths_changed.len()), (expected, None, 0));
        }
    }
}

#[test]
fn a_read_reports_each_resolved_path() {
    for (_, summary) in run_on_each_endpoint(Access::Read, "read_note", json!({ "paths": ["A", "Missing", "B"] })) {
        assert_eq!(summary.outcome, CallOutcome::Read);
        assert_eq!(summary.paths_read, ["A.md", "B.md"]);
    }
}

#[test]
fn error_reports_command_and_code() {
    for (params, expected) in
        [(json!({ "path": "Missing" }), ErrorCode::NotFound), (json!({ "bad": 1 }), ErrorCode::InvalidArgument)]
    {
        for (_, summary) in run_on_each_endpoint(Access::Read, "read_note", params) {
            assert_eq!((summary.command.as_str(), summary.outcome), ("read_note", CallOutcome::Refused));
            assert_eq!(summary.error.unwrap().code, expected);
        }
    }
}

#[test]
fn an_unknown_tool_differs_from_an_unknown_command() {
    let vault = create_vault();
    assert!(call_tool(&vault, ToolSet::Standard, "missing", json!({})).is_unknown_tool);
    assert!(!call_tool(&vault, ToolSet::Code, "execute", json!({ "command": "missing" })).is_unknown_tool);
}
