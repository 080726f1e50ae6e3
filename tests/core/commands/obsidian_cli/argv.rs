//! Tests that no spelling, argument order or flag of `obsidian_cli` bypasses a command's tier.

use vaultwright::Grant;

use super::{create_dangerous_grant, create_vault, parse_command_line};
use crate::support::{test, *};

#[track_caller]
fn assert_all_rejected(grant: Grant, code: &str, command_lines: &[&str]) {
    let vault = create_vault().with_grant(grant);
    for command_line in command_lines {
        assert_eq!(
            vault.call_confirmed("obsidian_cli", parse_command_line(command_line)).json["error"],
            code,
            "{command_line}"
        );
        assert_eq!((vault.host.spawned_arguments().len(), vault.host.step_count()), (0, 0), "{command_line}");
    }
}

#[track_caller]
fn assert_spawned(grant: Grant, command_line: &str, expected: &[&str]) {
    let vault = create_vault().with_grant(grant);
    vault.run("obsidian_cli", parse_command_line(command_line));
    assert_eq!(vault.host.spawned_arguments(), [expected]);
}

fn allow_palette_command(id: &str) -> Grant {
    Grant { allow_commands: vec![id.into()], ..Grant::default() }
}

cases! {
    tier_is_independent_of_spelling_and_order: assert_all_rejected(Grant::default(), "forbidden", &[
        "eval code=1", "EVAL code=1", "\teval\n code=1", "obsidian eval code=1", "code=1 eval", "eval --code=1",
        "vault=Test eval code=1", "eval code=1 VAULT=test", "delete path=A permanent", "delete --permanent path=A",
        "--permanent delete path=A", "delete path=A permanent=TRUE", "command id=app:reload", "plugin:install id=x",
    ]);
    unknown_commands_are_dangerous: assert_all_rejected(Grant::default(), "forbidden", &["mine:do x=1", "evall code=1"]);
    rejects_second_command_as_flag: assert_all_rejected(create_dangerous_grant(), "invalid_argument", &[
        "version eval code=1", "plugins --eval", "plugins --copy", "--eval code=1", "eval=1", "plugins;eval",
        "еval code=1", "delete path=A permanent=false permanent", "plugins vault=Test vault=Work",
    ]);
    indirect_commands_do_not_nest: assert_all_rejected(create_dangerous_grant(), "invalid_argument", &[
        "run_command command=eval", "obsidian_cli args=eval", "run_unknown_command name=Eval",
        "run_unknown_command name=vault=Work", r#"run_unknown_command name=mine params={"Vault":"Work"}"#,
    ]);
    another_vault_is_rejected_anywhere: assert_all_rejected(create_dangerous_grant(), "wrong_vault", &[
        "vault=Work plugins", "plugins vault=Work", "plugins --Vault=Work", "mine:do vault=Work",
    ]);
    an_unknown_command_can_be_blocked:
        assert_all_rejected(Grant { block: vec!["mine:do".into()], ..create_dangerous_grant() }, "forbidden", &["MINE:do"]);
    blocking_native_command_blocks_cli_alias:
        assert_all_rejected(Grant { block: vec!["delete_note".into()], ..create_dangerous_grant() }, "forbidden", &["delete path=A"]);
    allows_only_listed_palette_id:
        assert_all_rejected(allow_palette_command("a:b"), "forbidden", &["command id=a:bc", "command id=A:B", "run_obsidian_command id=a"]);

    a_listed_palette_id_runs: assert_spawned(allow_palette_command("a:b"), "run_obsidian_command id=a:b", &["vault=Test", "command", "id=a:b"]);
    an_unknown_command_runs_when_allowed:
        assert_spawned(create_dangerous_grant(), "mine:do x=a=b --loud", &["vault=Test", "mine:do", "x=a=b", "loud"]);
    vault_argument_is_always_first:
        assert_spawned(Grant::default(), "plugins --versions vault=test", &["vault=Test", "plugins", "versions"]);
    resolves_file_before_spawning:
        assert_spawned(Grant::default(), "history file=b", &["vault=Test", "history", "path=F/B.md"]);
}

#[test]
fn help_does_not_spawn_process() {
    let vault = create_vault().with_grant(create_dangerous_grant());
    for command_line in ["help eval", "eval --help", "--help eval", "eval code=1 help"] {
        assert!(
            vault.run("obsidian_cli", parse_command_line(command_line)).text().contains("\n  code\t"),
            "{command_line}"
        );
    }
    assert!(vault.host.spawned_arguments().is_empty());
}

#[test]
fn validates_vault_parameter_of_any_type() {
    for name in [json!("Work"), json!(2027), json!(["Work"])] {
        let params = json!({ "content": "x", "vault": name });
        create_vault().assert_rejected(
            "run_command",
            json!({ "command": "daily:append", "params": params }),
            "wrong_vault",
        );
    }
}

#[test]
fn omits_false_flags() {
    let vault = create_vault().with_grant(create_dangerous_grant());
    vault.run("run_unknown_command", json!({ "name": "mine", "params": { "force": false, "x": null } }));
    vault.run("plugins", json!({ "versions": false }));
    assert_eq!(vault.host.spawned_arguments(), [["vault=Test", "mine"], ["vault=Test", "plugins"]]);
}

#[test]
fn rejects_app_action_as_batch_step() {
    let vault = create_vault().with_grant(create_dangerous_grant());
    let steps = json!([{ "command": "obsidian_cli", "params": parse_command_line("eval code=1") }]);
    vault.assert_rejected("apply_changes", json!({ "steps": steps }), "invalid_argument");
    assert!(vault.host.spawned_arguments().is_empty());
}
