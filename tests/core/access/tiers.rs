//! Tests of permission tiers and reserved paths for writes.

use vaultwright::protocol::ToolSet;
use vaultwright::{Access, Caller, Grant};

use crate::support::{test, *};

fn create_vault() -> Vault {
    let files = [("A.md", "---\nk: 1\n---\n# H\n- [ ] #t\n"), ("B.md", "[[A]]"), (".obsidian/x.md", "private")];
    Vault::new(&files).with_node("out", Node::Link(None)).with_node("config", Node::Link(Some(".obsidian")))
}

/// Returns each write command with valid arguments and whether it requires `confirm`.
fn list_write_calls() -> Vec<(&'static str, Value, bool)> {
    vec![
        ("create_note", json!({ "path": "N" }), false),
        ("append_note", json!({ "path": "A", "content": "x" }), false),
        ("edit_note", json!({ "path": "A", "section": "H", "new_text": "x" }), false),
        ("set_property", json!({ "path": "A", "name": "k", "value": 2 }), false),
        ("update_task", json!({ "path": "A", "line": 5, "status": "done" }), false),
        ("append_daily", json!({ "content": "x" }), false),
        ("capture", json!({ "content": "x" }), false),
        ("create_note", json!({ "path": "A", "overwrite": true }), true),
        ("remove_property", json!({ "path": "A", "name": "k" }), true),
        ("move_note", json!({ "path": "A", "to": "X/" }), true),
        ("rename_note", json!({ "path": "A", "name": "N" }), true),
        ("delete_note", json!({ "path": "A" }), true),
        ("rename_heading", json!({ "path": "A", "section": "H", "name": "N" }), true),
        ("rename_tag", json!({ "tag": "t", "name": "n" }), true),
        ("extract_section", json!({ "path": "A", "section": "H", "to": "N" }), true),
        ("merge_notes", json!({ "path": "A", "into": "B" }), true),
        ("retarget_links", json!({ "from": "A", "to": "B" }), true),
    ]
}

/// Returns `command` as a direct tool call, a `run_command` call and a batch step.
fn build_routes(command: &'static str, params: &Value) -> [(&'static str, Value); 3] {
    let call = json!({ "command": command, "params": params });
    [(command, params.clone()), ("run_command", call.clone()), ("apply_changes", json!({ "steps": [call] }))]
}

fn allow_dangerous_commands(vault: Vault) -> Vault {
    let mut grant = vault.caller.grant.clone();
    grant.allow_dangerous = true;
    vault.with_grant(grant)
}

#[test]
fn tier_2_returns_preview_until_confirmed() {
    for (command, params, needs_confirm) in list_write_calls() {
        for (tool, arguments) in build_routes(command, &params) {
            let (vault, before) = (create_vault(), create_vault().take_snapshot());
            let reply = vault.call(tool, arguments.clone());
            assert_eq!(
                (reply.is_error, vault.take_snapshot() == before),
                (needs_confirm, needs_confirm),
                "{command} by {tool}"
            );
            if needs_confirm {
                assert!(reply.assert_error("confirmation_required").json["preview"].as_str().unwrap().contains(".md"));
                vault.run(tool, arguments);
            }
            vault.run("undo", json!({}));
            assert_eq!(vault.take_snapshot(), before, "{command} by {tool}");
        }
    }
}

#[test]
fn dry_run_returns_diff_without_side_effects() {
    for (command, mut params, _) in list_write_calls() {
        let (vault, baseline) = (create_vault(), create_vault());
        params["dry_run"] = true.into();
        assert!(
            vault.run(command, params).assert_fields(json!({ "dry_run": true, "change": null })).text().contains(".md")
        );
        assert_eq!((vault.take_snapshot(), vault.host.step_count()), (baseline.take_snapshot(), 0), "{command}");
        assert_eq!(vault.search("x H"), baseline.search("x H"), "{command}");
    }
}

#[test]
fn every_change_to_a_note_checks_its_version() {
    for (command, mut params, _) in list_write_calls().into_iter().filter(|(_, params, _)| params["path"] == "A") {
        let vault = create_vault();
        params["version"] = vault.read("B").json["version"].clone();
        vault.assert_rejected(command, params.clone(), "conflict");
        params["version"] = vault.read("A").json["version"].clone();
        vault.run(command, params);
    }
}

#[test]
fn read_only_client_cannot_list_or_run_writes() {
    let mut vault = create_vault();
    vault.run("capture", json!({ "content": "x" }));
    vault.caller.grant = Grant { access: Access::Read, ..Default::default() };
    let vault = allow_dangerous_commands(vault);
    let tools = vault.engine.list_tools(&Caller { tools: Some(ToolSet::Full), ..vault.caller.clone() });
    for (command, params, _) in list_write_calls().into_iter().chain([("undo", json!({}), false)]) {
        assert!(tools.iter().all(|tool| tool.name != command && tool.name != "apply_changes"), "{command}");
        for (tool, arguments) in build_routes(command, &params) {
            vault.assert_rejected(tool, arguments, "forbidden");
        }
    }
}

#[test]
fn permanent_delete_requires_dangerous_permission() {
    for (tool, arguments) in build_routes("delete_note", &json!({ "path": "A", "permanent": true })) {
        create_vault().assert_rejected(tool, arguments.clone(), "forbidden");
        allow_dangerous_commands(create_vault()).call(tool, arguments).assert_error("confirmation_required");
    }
}

#[test]
fn permanent_delete_warns_in_preview_and_blocks_default_undo() {
    let mut vault = allow_dangerous_commands(Vault::new(&[("A.md", ""), ("B.md", "")]));
    let create_change_id = vault.run("create_note", json!({ "path": "Essay", "content": "x" })).json["change"].clone();
    let build_permanent_delete = |path| json!({ "path": path, "permanent": true });
    let preview = vault.call("delete_note", build_permanent_delete("A")).json["preview"].to_string();
    assert!(preview.contains("PERMANENT"), "{preview}");
    vault.run("delete_note", build_permanent_delete("A"));
    let original_client = std::mem::replace(&mut vault.caller.client, "another".into());
    vault.run("delete_note", build_permanent_delete("B"));
    vault.caller.client = original_client;

    vault.assert_rejected("undo", json!({}), "conflict").assert_message_contains("permanently");
    vault
        .run("list_changes", json!({}))
        .assert_fields(json!({ "changes": [{ "permanent": true }, { "change": create_change_id }] }));
    vault.run("undo", json!({ "change": create_change_id }));
    assert_eq!(vault.list_files(), [""; 0]);
}

#[track_caller]
fn assert_purged(earlier_calls: &[(&str, Value)], path: &str) {
    let vault = allow_dangerous_commands(Vault::new(&[("A.md", "secret\n"), ("L.md", "[[A]]")]));
    earlier_calls.iter().for_each(|(command, arguments)| _ = vault.run(command, arguments.clone()));
    vault.run("delete_note", json!({ "path": path, "permanent": true })).assert_fields(json!({ "change": null }));
    assert_eq!(vault.list_files(), ["L.md"]);
    assert!(!format!("{:?}", vault.host.read_state_files()).contains("secret"), "{:?}", vault.host.read_state_files());
}

fn build_append(path: &str) -> (&'static str, Value) {
    ("append_note", json!({ "path": path, "content": "x" }))
}

fn build_move(to: &str) -> (&'static str, Value) {
    ("move_note", json!({ "path": "A", "to": to }))
}

#[track_caller]
fn assert_dangerous_code(plugin: &str, content: &str) {
    let create_vault_with_plugin =
        |plugin: &str| Vault::new(&[("A.md", ""), (".obsidian/community-plugins.json", &json!([plugin]).to_string())]);
    for (tool, arguments) in build_routes("append_note", &json!({ "path": "A", "content": content })) {
        create_vault_with_plugin(plugin)
            .assert_rejected(tool, arguments.clone(), "forbidden")
            .assert_message_contains(plugin);
        create_vault_with_plugin("calendar").run(tool, arguments.clone());
        allow_dangerous_commands(create_vault_with_plugin(plugin)).run(tool, arguments);
    }
}

#[track_caller]
fn assert_not_writable(directory: &str) {
    let (path, new_path) = (format!("{directory}/x.md"), format!("{directory}/plugins/x/main.md"));
    let calls = [
        ("create_note", json!({ "path": new_path })),
        ("create_note", json!({ "path": format!("{directory}/plugins/x/main.js") })),
        ("create_note", json!({ "path": path, "overwrite": true })),
        ("create_note", json!({ "path": "N", "template": path })),
        ("append_note", json!({ "path": path, "content": "x" })),
        ("delete_note", json!({ "path": path })),
        ("move_note", json!({ "path": path, "to": "N" })),
        ("move_note", json!({ "path": "A", "to": new_path })),
        ("move_note", json!({ "path": "A", "to": format!("{directory}/") })),
        ("extract_section", json!({ "path": "A", "section": "H", "to": new_path })),
        ("merge_notes", json!({ "path": "A", "into": path })),
    ];
    for (command, arguments) in calls {
        let vault = allow_dangerous_commands(create_vault());
        let reply = vault.call_confirmed(command, arguments.clone());
        assert!(
            reply.json["error"] == "invalid_path" || reply.json["error"] == "forbidden",
            "{arguments}: {}",
            reply.json
        );
        assert_eq!(vault.host.step_count(), 0);
    }
}

cases! {
    a_permanent_delete_purges_the_journal: assert_purged(&[build_append("A")], "A");
    the_purge_follows_moves: assert_purged(&[build_append("A"), build_move("X/B"), build_append("B")], "X/B");
    the_purge_covers_undone_changes: assert_purged(&[build_append("A"), ("undo", json!({})), build_move("B")], "B");
    the_purge_covers_undone_moves:
        assert_purged(&[build_move("B"), build_append("B"), ("undo", json!({})), ("undo", json!({}))], "A");
    dataviewjs_is_dangerous: assert_dangerous_code("dataview", "```dataviewjs\n1\n```");
    dataviewjs_in_a_callout_is_dangerous: assert_dangerous_code("dataview", "> ~~~dataviewjs\n> 1");
    an_inline_query_is_dangerous: assert_dangerous_code("dataview", "`$= 1`");
    a_templater_command_is_dangerous: assert_dangerous_code("templater-obsidian", "<% 1 %>");
    config_directory_is_not_writable: assert_not_writable(".obsidian");
    dot_directories_are_not_writable: assert_not_writable("X/.git");
    trash_is_not_writable: assert_not_writable(".trash");
    parent_directory_is_not_writable: assert_not_writable("..");
    symlink_outside_vault_is_not_followed: assert_not_writable("out");
    symlink_to_config_directory_is_not_followed: assert_not_writable("config");
}

#[test]
fn the_purge_follows_a_move_in_the_same_change() {
    let vault = allow_dangerous_commands(Vault::with_note("secret\n"));
    vault.run("append_note", build_append("A").1);
    let delete = json!({ "command": "delete_note", "params": { "path": "B", "permanent": true } });
    vault.run("apply_changes", json!({ "steps": [{ "command": "move_note", "params": build_move("B").1 }, delete] }));
    assert!(!format!("{:?}", vault.host.read_state_files()).contains("secret"));
}

#[test]
fn existing_code_is_allowed_but_not_editable() {
    let plugins = (".obsidian/community-plugins.json", r#"["dataview"]"#);
    let vault = Vault::new(&[("A.md", "`$= 1`\n\n`$ 2`\n"), plugins]);
    vault.run("append_note", json!({ "path": "A", "content": "x" }));
    vault.run("create_note", json!({ "path": "N", "template": "A" }));
    vault.assert_rejected("edit_note", json!({ "path": "A", "old_text": "1", "new_text": "3" }), "forbidden");
    vault.assert_rejected("edit_note", json!({ "path": "A", "old_text": " 2", "new_text": "= 2" }), "forbidden");
}

#[test]
fn rejects_names_invalid_on_windows_or_in_links() {
    let long_name = "é".repeat(128);
    for name in
        ["a:b", "a?", "a*", "a\"", "a<", "a|b", "a#b", "a^b", "a[b", "a%%b", "a\tb", "CON", "lpt1.x", &long_name]
    {
        create_vault().assert_rejected("create_note", json!({ "path": name }), "invalid_path");
        create_vault().assert_rejected("create_note", json!({ "path": format!("{name}/N") }), "invalid_path");
        create_vault().assert_rejected("move_note", json!({ "path": "A", "to": name }), "invalid_path");
        create_vault()
            .assert_rejected("rename_note", json!({ "path": "A", "name": name }), "invalid_path")
            .assert_message_contains("cannot be a name");
    }
}
