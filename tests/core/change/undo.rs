//! Tests of undo and the journal.

use vaultwright::limits::{MAX_JOURNAL_BYTES, MAX_JOURNAL_CHANGES, MAX_JOURNAL_DAYS};

use crate::support::{test, *};

fn append_text(vault: &Vault, content: &str) -> Value {
    vault.run("append_note", json!({ "path": "A", "content": content })).json["change"].clone()
}

/// Runs `command`, then writes `text` to `path` externally, and returns the vault.
fn run_then_edit(command: &str, arguments: Value, path: &str, text: &str) -> Vault {
    let vault = Vault::new(&[("A.md", "a\nb\nc\n"), ("L.md", "[[A]]\n")]);
    vault.run(command, arguments);
    vault.write_externally(path, text);
    vault
}

#[track_caller]
fn assert_undo(vault: Vault, expected: &[(&str, &str)]) {
    vault.run("undo", json!({}));
    vault.assert_files(expected);
}

#[track_caller]
fn assert_undo_conflict(vault: Vault) {
    vault.assert_rejected("undo", json!({}), "conflict");
}

fn edit_then_overwrite(text: &str) -> Vault {
    run_then_edit("edit_note", json!({ "path": "A", "old_text": "a", "new_text": "x" }), "A.md", text)
}

fn move_then_write(path: &str, text: &str) -> Vault {
    run_then_edit("move_note", json!({ "path": "A", "to": "X/B" }), path, text)
}

cases! {
    later_edits_are_preserved: assert_undo(edit_then_overwrite("x\nb\nmine\n"), &[("A.md", "a\nb\nmine\n")]);
    a_later_edit_of_the_line_conflicts: assert_undo_conflict(edit_then_overwrite("x mine\nb\nc\n"));
    an_edited_new_note_is_not_removed: assert_undo_conflict(run_then_edit("create_note", json!({ "path": "N" }), "N.md", "mine"));
    preserves_non_empty_created_directory: assert_undo(run_then_edit("create_note", json!({ "path": "X/N" }), "X/M.md", "m"), &[("X/M.md", "m")]);
    restores_moved_note_with_later_edits: assert_undo(move_then_write("X/B.md", "mine"), &[("A.md", "mine"), ("L.md", "[[A]]\n")]);
    rewrites_link_added_after_move: assert_undo(move_then_write("N.md", "[[B]]"), &[("N.md", "[[A]]")]);
    later_relative_link_preserves_its_target:
        assert_undo(move_then_write("X/C.md", "").with_node("X/B.md", Node::File("[[./C]]".into())), &[("A.md", "[[./X/C]]")]);
    restored_name_does_not_shadow_later_link: assert_undo(move_then_write("Y/A.md", "").with_node("N.md", Node::File("[[A]]".into())), &[("N.md", "[[Y/A]]")]);
    occupied_original_path_conflicts: assert_undo_conflict(move_then_write("A.md", "mine"));
    restore_does_not_overwrite_new_note: assert_undo_conflict(run_then_edit("delete_note", json!({ "path": "A" }), "A.md", "mine"));
}

#[test]
fn consecutive_undos_work_across_restarts() {
    let vault = Vault::with_note("\u{feff}a\r\nb");
    append_text(&vault, "1");
    append_text(&vault, "2");
    assert_undo(vault.restart(), &[("A.md", "\u{feff}a\r\nb\r\n1\r\n")]);
    assert_undo(vault.restart(), &[("A.md", "\u{feff}a\r\nb")]);
    vault.assert_rejected("undo", json!({}), "not_found");
}

#[test]
fn change_id_can_be_undone_once() {
    let vault = Vault::with_note("a\n");
    let (first_change, second_change) = (append_text(&vault, "1"), append_text(&vault, "2"));
    vault.run("undo", json!({ "change": first_change }));
    vault.assert_files(&[("A.md", "a\n2\n")]);
    vault.assert_rejected("undo", json!({ "change": first_change }), "conflict");
    let changes = json!([{ "change": second_change, "undone": null, "paths": ["A.md"] }, { "change": first_change, "undone": true }]);
    vault.call("list_changes", json!({})).assert_fields(json!({ "changes": changes }));
}

#[test]
fn client_can_access_only_its_changes() {
    let first_client = Vault::with_note("a\n");
    let mut second_client = first_client.restart();
    second_client.caller.client = "other".into();
    let change = append_text(&first_client, "1");
    second_client.assert_rejected("undo", json!({}), "not_found");
    second_client.assert_rejected("undo", json!({ "change": change }), "not_found");
    second_client.call("list_changes", json!({})).assert_fields(json!({ "total": 0 }));
}

#[test]
fn an_emptied_trash_conflicts() {
    let vault = Vault::with_note("a");
    vault.run("delete_note", json!({ "path": "A" }));
    vault.host.remove(".trash");
    assert_undo_conflict(vault);
}

#[test]
fn prunes_expired_records() {
    let (vault, start) = (Vault::with_note(""), parse_timestamp_ms("2027-03-10T12:00:00"));
    append_text(&vault, "1");
    for (days, total) in [(MAX_JOURNAL_DAYS - 1.0, 1), (MAX_JOURNAL_DAYS + 1.0, 0)] {
        vault.host.set_clock(start + days * 86_400_000.0, 0);
        vault.restart().call("list_changes", json!({})).assert_fields(json!({ "total": total }));
    }
}

#[test]
fn prunes_records_over_count_limit() {
    let vault = Vault::with_note("");
    let base_timestamp = parse_timestamp_ms("2027-03-10T11:00:00") as u64;
    for timestamp in base_timestamp..base_timestamp + MAX_JOURNAL_CHANGES as u64 + 10 {
        vault.host.write_state_file(&format!("change-{timestamp:011x}000-0.json"), "{}");
    }
    append_text(&vault, "1");
    vault.restart().run("undo", json!({}));
    assert_eq!(
        vault.host.read_state_files().keys().filter(|name| name.starts_with("change-")).count(),
        MAX_JOURNAL_CHANGES
    );
}

#[test]
fn prunes_oldest_records_over_size_limit() {
    let vault = Vault::with_note(&"x".repeat(MAX_JOURNAL_BYTES as usize / 16));
    let base_timestamp = parse_timestamp_ms("2027-03-10T11:00:00") as u64;
    let [older, newer] =
        [base_timestamp, base_timestamp + 1].map(|timestamp| format!("change-{timestamp:011x}000-0.json"));
    [&older, &newer]
        .iter()
        .for_each(|name| vault.host.write_state_file(name, &" ".repeat(MAX_JOURNAL_BYTES as usize / 2)));
    append_text(&vault, "1");
    let state = vault.host.read_state_files();
    assert_eq!([&older, &newer].map(|name| state.contains_key(name)), [false, true]);
    vault.run("undo", json!({}));
}

/// A record as the first release stored it. Do not modify this fixture.
const VERSION_1: &str = r#"{"version":1,"id":"1a42f4f7200abc","client":"","command":"apply_changes","at":1804680000000.0,"ops":[
    {"op":"make_folder","path":"X"},
    {"op":"rename","from":"A.md","to":"X/B.md"},
    {"op":"edit","path":"L.md","revision":{"before":"[[A]]","start":2,"end":3,"replacement":"B"}},
    {"op":"create","path":"N.md","text":"n"}]}"#;

fn create_vault_with_record(record: &str) -> Vault {
    let vault = Vault::new(&[("X/B.md", "a"), ("L.md", "[[B]]"), ("N.md", "n")]);
    vault.host.write_state_file("change-1a42f4f7200abc-2d06800538d3.json", record);
    vault
}

#[test]
fn a_version_1_record_stays_undoable() {
    let vault = create_vault_with_record(VERSION_1);
    vault.run("undo", json!({}));
    assert_eq!(vault.take_snapshot(), Vault::new(&[("A.md", "a"), ("L.md", "[[A]]")]).take_snapshot());
}

#[test]
fn rejects_record_from_newer_version() {
    create_vault_with_record(&VERSION_1.replace("\"version\":1", "\"version\":999")).assert_rejected(
        "undo",
        json!({}),
        "unavailable",
    );
}
