//! Tests of REST routes and status codes. Authentication and rate limiting are implemented in the shell.

use vaultwright::{Access, Grant};

use crate::support::{test, *};

fn create_vault() -> Vault {
    Vault::with_note("#x y\n").with_grant(Grant { block: vec!["plugin".into()], ..Grant::default() })
}

#[track_caller]
fn assert_error_status(request: &str, body: &str, expected_status: u16) {
    let vault = create_vault();
    let (actual_status, reply) = vault.call_rest(&request.replacen(' ', " /api/v1/", 1), body);
    assert!(
        actual_status == expected_status && reply["ok"] == false && reply["error"].is_string(),
        "{actual_status} {reply}"
    );
    assert_eq!((vault.host.step_count(), vault.host.spawned_arguments().len()), (0, 0));
}

#[track_caller]
fn assert_stdout(request: &str, body: &str, stdout: &str) {
    let (status, reply) = create_vault().call_rest(&request.replacen(' ', " /api/v1/cli/", 1), body);
    assert_eq!((status, &reply["stdout"]), (200, &json!(stdout)), "{reply}");
}

cases! {
    get_reads_query_parameters: assert_stdout("GET tags?vault=Test&file=A&flags=counts", "", "#x\t1");
    slash_maps_to_colon: assert_stdout("GET search/context/?query=y", "", "A.md:1: #x y");
    post_accepts_read_command: assert_stdout("POST tags", r#"{"params":{"file":"A"},"flags":["counts"]}"#, "#x\t1");
    the_body_may_be_empty: assert_stdout("POST files", "", "A.md");
    merges_query_and_body: assert_stdout("POST tags?format=csv&flags=", r#"{"params":null,"flags":["counts"]}"#, "#x,1");

    malformed_body_returns_400: assert_error_status("POST cli/files", "{", 400);
    non_object_body_returns_400: assert_error_status("POST cli/files", "[]", 400);
    non_object_params_return_400: assert_error_status("POST cli/files?ext=md", r#"{"params":3}"#, 400);
    missing_parameter_returns_400: assert_error_status("GET cli/search", "", 400);
    duplicate_parameter_returns_400: assert_error_status("GET cli/files?vault=Work&vault=Test", "", 400);
    other_vault_in_body_returns_400: assert_error_status("POST cli/create?name=N&vault=Test", r#"{"vault":"Work"}"#, 400);
    blocked_command_returns_403_before_validation: assert_error_status("GET cli/plugin", "", 403);
    dangerous_command_returns_403_before_validation: assert_error_status("POST cli/eval", "", 403);
    unknown_path_returns_404: assert_error_status("GET nothing", "", 404);
    unknown_command_returns_404: assert_error_status("POST cli/nothing", "", 404);
    write_by_get_returns_405: assert_error_status("GET cli/append?path=A&content=x", "", 405);
    write_by_get_with_padded_name_returns_405: assert_error_status("GET cli/%20append%0A?path=A&content=x", "", 405);
    obsidian_cli_by_get_returns_405: assert_error_status("GET cli/obsidian_cli%20?args=daily", "", 405);
    read_by_delete_returns_405: assert_error_status("DELETE cli/files", "", 405);
    command_list_by_post_returns_405: assert_error_status("POST commands", "", 405);
    missing_note_returns_422: assert_error_status("GET cli/read?path=Nothing", "", 422);
    missing_confirm_returns_428: assert_error_status("DELETE cli/delete", r#"{"params":{"path":"A"}}"#, 428);
}

#[test]
fn accepts_confirm_in_body_or_query() {
    for (query, body) in [("?path=A&confirm=true", ""), ("", r#"{"params":{"path":"A"},"confirm":true}"#)] {
        let vault = create_vault();
        assert_eq!(vault.call_rest(&format!("DELETE /api/v1/cli/delete{query}"), body).0, 200);
        assert_eq!(vault.host.read_bytes("A.md"), None);
    }
}

#[test]
fn subprocess_error_includes_process_fields() {
    let vault = create_vault();
    vault.host.set_process_result(json!({ "kind": "ended", "exitCode": 2, "stdout": "", "stderr": "no" }));
    let (status, reply) = vault.call_rest("GET /api/v1/cli/themes", "");
    let fields = ["ok", "command", "exitCode", "stdout", "stderr", "duration"].map(|name| &reply[name]);
    assert_eq!((status, json!(fields)), (422, json!([false, "themes", 2, "", "no", 0])));
    vault.host.set_process_result(json!({ "kind": "missing" }));
    assert_eq!(vault.call_rest("GET /api/v1/cli/themes", "").0, 503);
}

#[test]
fn command_list_is_filtered_by_grant() {
    let find_command = |vault: &Vault, name: &str| {
        let commands: Vec<Value> =
            serde_json::from_str(vault.call_rest("GET /api/v1/commands", "").1["stdout"].as_str().unwrap()).unwrap();
        let entry = commands.into_iter().find(|command| command["command"] == name);
        entry.map(|command| json!([command["httpMethod"], command["category"], command["dangerous"]]))
    };
    assert_eq!(find_command(&create_vault(), "delete"), Some(json!(["DELETE", "files", false])));
    assert_eq!(find_command(&create_vault(), "command"), Some(json!(["POST", "commands", true])));
    assert_eq!(find_command(&create_vault(), "plugin"), None);
    assert_eq!(
        find_command(&create_vault().with_grant(Grant { access: Access::Read, ..Grant::default() }), "delete"),
        None
    );
}
