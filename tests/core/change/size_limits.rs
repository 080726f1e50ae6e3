//! Tests of small calls that would generate excessive text, and of long batches over a large vault or journal.

use vaultwright::Grant;
use vaultwright::limits::{MAX_ADDED_BYTES, MAX_NAME_BYTES};

use crate::support::{test, *};

#[test]
fn checks_replacement_size_before_allocation() {
    let arguments = json!({ "path": "A.md", "old_text": "o", "new_text": "x".repeat(1 << 20), "all": true });
    Vault::with_note(&"o\n".repeat(100_000))
        .assert_rejected("edit_note", arguments, "too_large")
        .assert_message_contains("32 MB");
}

#[test]
fn limits_length_of_tag_and_heading_names() {
    for (command, mut arguments) in
        [("rename_tag", json!({ "tag": "old" })), ("rename_heading", json!({ "path": "A.md", "section": "Old" }))]
    {
        let vault = Vault::with_note("# Old\n\n#old [[#Old]]\n");
        arguments["name"] = "n".repeat(MAX_NAME_BYTES + 1).into();
        vault.assert_rejected(command, arguments.clone(), "too_large");
        arguments["name"] = "n".repeat(MAX_NAME_BYTES).into();
        vault.run(command, arguments);
    }
}

#[test]
fn limits_total_added_bytes_across_notes() {
    let third_of_limit = "x".repeat(MAX_ADDED_BYTES / 3 + 1);
    let build_step =
        |command, path| json!({ "command": command, "params": { "path": path, "content": third_of_limit } });
    let steps =
        [build_step("create_note", "B.md"), build_step("append_note", "A.md"), build_step("create_note", "C.md")];
    Vault::with_note("")
        .assert_rejected("apply_changes", json!({ "steps": steps }), "too_large")
        .assert_message_contains("64 MB");
}

fn build_batch(command: &str, params: impl Iterator<Item = Value>) -> Value {
    json!({ "steps": params.map(|params| json!({ "command": command, "params": params })).collect::<Value>() })
}

#[test]
fn many_permanent_deletes_purge_a_large_journal_through_its_moves() {
    let notes = (0..400).map(|number| (format!("In/{number}.md"), "secret\n".to_owned()));
    let vault = Vault::from_files(notes.chain([("In too.md".into(), "kept words\n".repeat(5_000))]))
        .with_grant(Grant { allow_dangerous: true, ..Grant::default() });
    let build_append = |path: String| json!({ "path": path, "content": "x" });
    vault.run("apply_changes", build_batch("append_note", (0..400).map(|number| build_append(format!("In/{number}")))));
    vault.run("move_note", json!({ "path": "In", "to": "Out" }));
    vault.run("move_note", json!({ "path": "Out/0.md", "to": "Out/400.md" }));
    (0..50).for_each(|_| _ = vault.run("append_note", build_append("In too".into())));
    let deletes = (1..=400).map(|number| json!({ "path": format!("Out/{number}.md"), "permanent": true }));
    vault.run("apply_changes", build_batch("delete_note", deletes));
    assert_eq!(vault.list_files(), ["In too.md"]);
    let count_records_containing =
        |fragment| vault.host.read_state_files().values().filter(|record| record.contains(fragment)).count();
    assert_eq!((count_records_containing("secret"), count_records_containing("kept words")), (0, 50));
}

#[test]
fn batch_of_moves_rewrites_only_referencing_bases() {
    let build_daily_note =
        |directory: &str, number: usize| format!("```base\nfilters: file.path == '{directory}/{number}.md'\n```\n");
    let build_files = |number| {
        [(format!("Day {number}.md"), build_daily_note("In", number)), (format!("In/{number}.md"), String::new())]
    };
    let vault = Vault::from_files((0..1_000).flat_map(build_files));
    let moves = (0..300).map(|number| json!({ "path": format!("In/{number}.md"), "to": "Out/" }));
    vault.run("apply_changes", build_batch("move_note", moves));
    for number in 0..1_000 {
        assert_eq!(
            vault.read_text(&format!("Day {number}.md")),
            build_daily_note(if number < 300 { "Out" } else { "In" }, number)
        );
    }
}
