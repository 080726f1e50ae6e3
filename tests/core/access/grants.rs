//! Tests of access levels, path rules and blocked commands.

use vaultwright::{Access, Grant};

use crate::support::{test, *};

fn to_strings(rules: &[&str]) -> Vec<String> {
    rules.iter().map(|&rule| rule.into()).collect()
}

fn allow_paths(rules: &[&str]) -> Grant {
    Grant { allow: to_strings(rules), ..Grant::default() }
}

fn deny_paths(rules: &[&str]) -> Grant {
    Grant { deny: to_strings(rules), ..Grant::default() }
}

fn make_read_only(rules: &[&str]) -> Grant {
    Grant { read_only: to_strings(rules), ..Grant::default() }
}

fn block_commands(commands: &[&str]) -> Grant {
    Grant { block: to_strings(commands), ..Grant::default() }
}

#[track_caller]
fn assert_visibility(grant: Grant, visible: &[&str], hidden: &[&str]) {
    let vault = Vault::from_files(visible.iter().chain(hidden).map(|path| (path, "walrus\n"))).with_grant(grant);
    let (mut actual, mut visible) = (vault.search_paths("walrus"), to_strings(visible));
    actual.sort();
    visible.sort();
    assert_eq!(actual, visible);
    visible.iter().for_each(|path| assert_eq!(vault.read(path).text(), "walrus\n"));
    hidden.iter().for_each(|path| _ = vault.read(path).assert_error("not_found"));
}

/// Asserts that `rule` matches the `matching` paths and none of `non_matching`, as an allow, deny and read-only rule.
#[track_caller]
fn assert_rule_matches(rule: &str, matching: &[&str], non_matching: &[&str]) {
    assert_visibility(allow_paths(&[rule]), matching, non_matching);
    assert_visibility(deny_paths(&[rule]), non_matching, matching);
    let vault = Vault::from_files(matching.iter().chain(non_matching).map(|path| (path, "a\n")))
        .with_grant(make_read_only(&[rule]));
    let build_append = |path| json!({ "path": path, "content": "b" });
    matching.iter().for_each(|path| {
        _ = vault.assert_rejected("append_note", build_append(path), "forbidden").assert_message_contains("only read")
    });
    non_matching.iter().for_each(|path| _ = vault.run("append_note", build_append(path)));
}

#[test]
fn rule_matches_directory_in_any_notation() {
    for rule in ["A/B", "a/b", "A/B/", "/A/B", "./A//B", "A\\B", " A/B ", "A/B/*", "A/B/**"] {
        assert_rule_matches(rule, &["A/B/One.md", "A/B/C/Two.md"], &["A/Three.md", "A/Bc/Four.md", "C/A/B/Five.md"]);
    }
}

cases! {
    nfc_rule_matches_nfd_path: assert_rule_matches("BÜCHER", &["Bu\u{308}cher/A.md"], &["Bucher/B.md"]);
    nfd_rule_matches_nfc_path: assert_rule_matches("bu\u{308}cher", &["Bücher/A.md"], &["Bucher/B.md"]);
    rule_case_folds_final_sigma: assert_rule_matches("ΟΔΟΣ", &["οδος/A.md"], &["B.md"]);
    rule_matches_name_with_leading_space: assert_rule_matches(" Inbox", &[" Inbox/A.md"], &["B.md"]);
    rule_matches_single_note: assert_rule_matches("A/One.md", &["A/One.md"], &["A/Two.md"]);
    rule_matches_note_without_extension: assert_rule_matches("A/One", &["A/One.md"], &["A/Ones.md"]);
    star_matches_within_one_segment: assert_rule_matches("*/Private", &["A/Private/One.md"], &["A/B/Private/Two.md"]);
    globstar_matches_across_segments: assert_rule_matches("**/Private", &["Private/One.md", "A/B/Private/Two.md"], &["A/Unprivate/C.md"]);
    question_mark_matches_one_character: assert_rule_matches("B?cher", &["Bücher/A.md", "Becher/B.md"], &["Bcher/C.md"]);
    rule_supports_character_class: assert_rule_matches("202[4-6ä]", &["2025/A.md", "202ä/B.md"], &["2027/C.md"]);
    rule_supports_negated_character_class: assert_rule_matches("202[!4]", &["2025/A.md"], &["2024/C.md"]);
    rule_supports_brace_alternation: assert_rule_matches("{A,B*}/x", &["A/x/One.md", "Bc/x/Two.md"], &["C/x/Three.md"]);
    rule_matches_literal_brackets: assert_rule_matches("Tax [2026-01]", &["Tax [2026-01]/A.md"], &["Tax/B.md"]);
    rule_matches_literal_brackets_before_glob: assert_rule_matches("Tax [2026]/a*", &["Tax [2026]/Ab.md"], &["Tax [2026]/B.md"]);
    unclosed_bracket_is_literal: assert_rule_matches("Tax [{/a*", &["Tax [{/Ab.md"], &["Tax [{/B.md"]);
    deny_pattern_matches_at_any_depth: assert_visibility(deny_paths(&["*secret*"]), &["A/B.md"], &["Secret.md", "A/My secrets/C.md"]);
    allow_pattern_is_anchored_at_root: assert_visibility(allow_paths(&["pub*"]), &["Public/A.md"], &["B/Public/C.md"]);
    trailing_slash_allows_only_directory: assert_visibility(allow_paths(&["A/", "B/**"]), &["A/One.md", "B/Two.md"], &["A.md", "B.md"]);
    allowed_subdirectories_exclude_the_directory: assert_visibility(allow_paths(&["A/*/**"]), &["A/B/One.md"], &["A/Two.md"]);
    a_blank_allow_rule_allows_nothing: assert_visibility(allow_paths(&[" "]), &[], &["A.md"]);
    deny_overrides_allow: assert_visibility(Grant { deny: to_strings(&["A"]), ..allow_paths(&["A/B", "C"]) }, &["C/One.md"], &["A/B/Two.md"]);
}

const TEXT: &str = "---\nk: v\n---\n# H\n- [ ] task #tag\n";

fn create_vault(grant: Grant) -> Vault {
    Vault::new(&[("Work/A.md", TEXT), ("Private/Secret.md", TEXT), ("Src/Paper.md", TEXT)]).with_grant(grant)
}

/// Returns one call for each write operation on `path`.
fn build_writes(path: &str) -> Vec<(&'static str, Value)> {
    vec![
        ("create_note", json!({ "path": path, "content": "x" })),
        ("create_note", json!({ "path": path, "content": "x", "overwrite": true })),
        ("append_note", json!({ "path": path, "content": "x" })),
        ("edit_note", json!({ "path": path, "old_text": "task", "new_text": "x" })),
        ("set_property", json!({ "path": path, "name": "k", "value": "x" })),
        ("set_property", json!({ "paths": ["Work/A.md", path], "name": "k", "value": "x" })),
        ("remove_property", json!({ "path": path, "name": "k" })),
        ("update_task", json!({ "path": path, "line": 5, "status": "done" })),
        ("delete_note", json!({ "path": path })),
        ("move_note", json!({ "path": path, "to": "Work/B.md" })),
        ("move_note", json!({ "path": "Work/A.md", "to": path })),
        ("rename_note", json!({ "path": path, "name": "B" })),
        ("rename_heading", json!({ "path": path, "section": "H", "name": "X" })),
        ("extract_section", json!({ "path": path, "section": "H", "to": "Work/B.md" })),
        ("extract_section", json!({ "path": "Work/A.md", "section": "H", "to": path })),
        ("merge_notes", json!({ "path": path, "into": "Work/A.md" })),
        ("merge_notes", json!({ "path": "Work/A.md", "into": path })),
        ("create_flashcard", json!({ "note_path": path, "front": "Q", "back": "A" })),
        ("create_flashcards", json!({ "note_path": path, "cards": [{ "front": "Q", "back": "A" }] })),
        ("save_summary", json!({ "note_path": path, "summary": "x" })),
        (
            "apply_changes",
            json!({ "steps": [{ "command": "append_note", "params": { "path": path, "content": "x" } }] }),
        ),
    ]
}

#[test]
fn hidden_path_rejection_does_not_depend_on_existence() {
    for grant in [deny_paths(&["Private"]), allow_paths(&["Work"])] {
        let [with_hidden, without_hidden] =
            [(); 2].map(|()| create_vault(grant.clone()).with_node("Work/Door", Node::Link(Some("Private"))));
        without_hidden.host.remove("Private");
        without_hidden.notify_changed(&["Private"]);
        for path in ["Private/Secret.md", "private/SECRET", "Work/Door/Secret.md"] {
            for (command, arguments) in build_writes(path) {
                let reply = with_hidden.assert_rejected(command, arguments.clone(), "forbidden");
                assert!(path.contains("Private") || !reply.json.to_string().contains("Private"), "{}", reply.json);
                assert_eq!(reply, without_hidden.call_confirmed(command, arguments));
            }
        }
    }
}

#[test]
fn rejects_every_write_to_read_only_directory() {
    let vault = create_vault(make_read_only(&["Src"])).with_node("Door", Node::Link(Some("Src")));
    for (command, arguments) in ["Src/Paper.md", "Src/New.md", "Door/Paper.md"].into_iter().flat_map(build_writes) {
        vault.assert_rejected(command, arguments, "forbidden");
    }
    vault
        .assert_rejected("rename_tag", json!({ "tag": "tag", "name": "other" }), "forbidden")
        .assert_message_contains("Src/Paper.md");
    assert_eq!(vault.read("Src/Paper.md").text(), TEXT);
}

#[test]
fn rejects_every_write_by_read_only_client() {
    let vault = create_vault(Grant { access: Access::Read, ..Grant::default() });
    for (command, params) in build_writes("Work/A.md") {
        vault
            .assert_rejected("run_command", json!({ "command": command, "params": params }), "forbidden")
            .assert_message_contains("only read");
    }
}

#[test]
fn symlink_is_authorized_by_target() {
    let vault = create_vault(deny_paths(&["Private"]))
        .with_node("Door", Node::Link(Some("Private")))
        .with_node("Alias.md", Node::Link(Some("Private/Secret.md")))
        .with_node("Desk", Node::Link(Some("Work")));
    vault.read("Door/Secret.md").assert_error("not_found");
    vault.read("Alias.md").assert_error("not_found");
    vault.call("list_notes", json!({ "folder": "Door" })).assert_error("not_found");
    vault.assert_rejected("append_note", json!({ "path": "Alias.md", "content": "x" }), "forbidden");
    vault.read("Desk/A.md").assert_fields(json!({ "path": "Work/A.md" }));
}

#[test]
fn a_link_to_a_hidden_note_is_unresolved() {
    let vault = create_vault(Grant::default());
    vault.write_externally("Work/A.md", "[[Secret]] [[Paper]]\n");
    assert_eq!(vault.call("list_unresolved_links", json!({})).json["total"], 0);
    let reply = vault.with_grant(deny_paths(&["Private"])).call("list_unresolved_links", json!({}));
    reply.assert_fields(json!({ "total": 1 }));
    assert!(reply.json.to_string().contains("\"Secret\""), "{}", reply.json);
}

#[test]
fn rejects_a_change_that_would_rewrite_a_visible_read_only_note() {
    let vault = create_vault(make_read_only(&["Src"]));
    vault.write_externally("Src/Paper.md", "[[Work/A#H]]\n");
    vault.write_externally("Work/B.md", "b\n");
    for (command, arguments) in [
        ("move_note", json!({ "path": "Work/A.md", "to": "Work/Old/" })),
        ("rename_note", json!({ "path": "Work/A.md", "name": "C" })),
        ("rename_heading", json!({ "path": "Work/A.md", "section": "H", "name": "X" })),
        ("extract_section", json!({ "path": "Work/A.md", "section": "H", "to": "Work/B.md" })),
        ("merge_notes", json!({ "path": "Work/A.md", "into": "Work/B.md" })),
    ] {
        vault.assert_rejected(command, arguments, "forbidden").assert_message_contains("Src/Paper.md");
    }
    vault.run("rename_note", json!({ "path": "Work/B.md", "name": "C" }));
}

#[test]
fn directory_move_cannot_cross_rule_boundary() {
    for grant in [deny_paths(&["Work/Inner", "Next/Paper.md"]), make_read_only(&["Work/Inner", "Next/Paper.md"])] {
        let vault = create_vault(grant);
        vault.write_externally("Work/Inner/Kept.md", "x");
        vault.assert_rejected("rename_note", json!({ "path": "Work", "name": "Play" }), "forbidden");
        vault.assert_rejected("move_note", json!({ "path": "Work", "to": "Src/" }), "forbidden");
        vault.assert_rejected("rename_note", json!({ "path": "Src", "name": "Next" }), "forbidden");
        vault.run("rename_note", json!({ "path": "Src", "name": "Sources" }));
    }
}

#[test]
fn blocked_command_is_forbidden_on_every_route() {
    let vault = create_vault(block_commands(&[" Delete_Note ", "read_note"]));
    let step = json!({ "command": "delete_note", "params": { "path": "Work/A.md" } });
    for (tool, arguments) in [
        ("read_note", step["params"].clone()),
        ("delete_note", step["params"].clone()),
        (" delete_note", step["params"].clone()),
        ("run_command", step.clone()),
        ("apply_changes", json!({ "steps": [step] })),
        ("apply_changes", json!({ "steps": [{ "command": "run_command", "params": step }] })),
    ] {
        vault.assert_rejected(tool, arguments, "forbidden").assert_message_contains("blocked");
    }
    let listed_commands = vault.call("find_commands", json!({ "category": "files" })).get_column("commands", "command");
    assert!(listed_commands.contains(&"move_note".into()) && !listed_commands.contains(&"delete_note".into()));
}

/// Returns whether `command` is permitted while `blocked` is blocked. Asserts that the command list agrees with the
/// authorization check.
#[track_caller]
fn is_permitted(command: &str, blocked: &str) -> bool {
    let vault = create_vault(block_commands(&[blocked]));
    let listed_commands = vault.call("find_commands", json!({ "query": command })).get_column("commands", "command");
    let is_permitted = !vault.call("help", json!({ "command": command })).is_error;
    assert_eq!(listed_commands.contains(&command.into()), is_permitted, "{command} with {blocked} blocked");
    is_permitted
}

#[test]
fn block_applies_to_both_aliases() {
    for (cli_name, native_name) in [
        ("delete", "delete_note"),
        ("move", "move_note"),
        ("rename", "rename_note"),
        ("create", "create_note"),
        ("append", "append_note"),
        ("read", "read_note"),
        ("search", "search_notes"),
        ("task", "update_task"),
        ("daily:append", "append_daily"),
        ("property:set", "set_property"),
        ("property:remove", "remove_property"),
        ("properties", "get_properties"),
        ("properties", "list_properties"),
        ("command", "run_obsidian_command"),
    ] {
        assert!(
            !is_permitted(native_name, cli_name) && !is_permitted(cli_name, native_name),
            "{cli_name} and {native_name}"
        );
    }
}

#[test]
fn variant_inherits_block_and_can_be_blocked_separately() {
    for (variant, cli_name, native_name) in [("random:read", "read", "read_note"), ("unique", "create", "create_note")]
    {
        assert!(!is_permitted(variant, cli_name) && !is_permitted(variant, native_name), "{variant}");
        assert!(is_permitted(cli_name, variant) && is_permitted(native_name, variant), "{variant}");
    }
}

#[test]
fn block_does_not_propagate_through_shared_cli_name() {
    assert!(is_permitted("list_properties", "get_properties") && is_permitted("property:read", "list_properties"));
}

#[test]
fn block_of_either_alias_applies_in_batch() {
    for (blocked, command) in [("delete", "delete_note"), ("delete_note", "delete")] {
        let steps = json!([{ "command": command, "params": { "path": "Work/A.md" } }]);
        create_vault(block_commands(&[blocked]))
            .assert_rejected("apply_changes", json!({ "steps": steps }), "forbidden")
            .assert_message_contains("blocked");
    }
}

#[test]
fn a_blocked_run_command_runs_nothing() {
    let step = json!({ "command": "read_note", "params": { "path": "Work/A.md" } });
    create_vault(block_commands(&["run_command"]))
        .assert_rejected("run_command", step, "forbidden")
        .assert_message_contains("blocked");
}

#[test]
fn history_applies_current_path_rules() {
    let vault = create_vault(Grant::default());
    let append_to = |path| vault.run("append_note", json!({ "path": path, "content": "x" })).json["change"].clone();
    let [writable_change, hidden_change, read_only_change] =
        ["Work/A.md", "Private/Secret.md", "Src/Paper.md"].map(append_to);
    vault.run("move_note", json!({ "path": "Private/Secret.md", "to": "Work/Out.md" }));
    let mut vault = vault.with_grant(Grant { read_only: to_strings(&["Src"]), ..deny_paths(&["Private"]) });
    let expected_changes =
        json!([{ "paths": ["Work/Out.md"] }, { "change": read_only_change }, { "change": writable_change }]);
    vault.call("list_changes", json!({})).assert_fields(json!({ "total": 3, "changes": expected_changes }));
    for arguments in [json!({}), json!({ "change": hidden_change }), json!({ "change": read_only_change })] {
        assert!(!vault.assert_rejected("undo", arguments, "forbidden").json.to_string().contains("Private"));
    }
    vault.run("undo", json!({ "change": writable_change }));
    vault.assert_files(&[("Work/A.md", TEXT)]);

    vault.caller.client = "another".into();
    vault.call("list_changes", json!({})).assert_fields(json!({ "total": 0 }));
    vault.assert_rejected("undo", json!({ "change": read_only_change }), "not_found");
}
