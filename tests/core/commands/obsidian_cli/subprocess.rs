//! Tests of the handling of Obsidian CLI subprocess results.

use super::create_vault;
use crate::support::*;

fn call_with_process_result(exit_code: i32, stdout: &str) -> Reply {
    let vault = create_vault();
    vault.host.set_process_result(json!({ "kind": "ended", "exitCode": exit_code, "stdout": stdout, "stderr": "" }));
    vault.call("history:read", json!({ "path": "A" }))
}

const STARTUP_LOG: &str = "2027-03-10 12:00:00 Loading updated app package x.asar\n";

cases! {
    detects_error_output_with_exit_code_0: call_with_process_result(0, "Error: No.").assert_error("invalid_argument").assert_message_contains("Error: No.");
    detects_missing_parameter_output: call_with_process_result(0, "Missing required parameter: id").assert_error("invalid_argument");
    reports_nonzero_exit_code: call_with_process_result(3, "fine").assert_fields(json!({ "error": "invalid_argument", "exitCode": 3 }));
    detects_error_after_startup_log: call_with_process_result(0, &format!("{STARTUP_LOG}Error: File not found.")).assert_error("not_found");
    preserves_log_lines_inside_note_text: assert_eq!(call_with_process_result(0, &format!("{STARTUP_LOG}a\n{STARTUP_LOG}b\n")).text(), format!("a\n{STARTUP_LOG}b"));
    rejects_path_traversal: create_vault().call("history:read", json!({ "path": "../x" })).assert_error("invalid_path");
    null_character_is_rejected: create_vault().call("plugin", json!({ "id": "a\0b" })).assert_error("invalid_argument");
}
