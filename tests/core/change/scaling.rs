//! Scaling tests for many files with the same name, and for batches whose steps all edit one note.

use futures_lite::future::block_on;
use proptest::collection::vec;
use proptest::sample::select;
use vaultwright::{Access, DecisionContext, Grant, ProposalStatus};

use crate::proptests::check_property;
use crate::support::{test, *};

fn build_step(command: &str, params: Value) -> Value {
    json!({ "command": command, "params": params })
}

fn build_move(from: &str, to: &str) -> Value {
    build_step("move_note", json!({ "path": from, "to": to }))
}

fn build_batch(steps: impl IntoIterator<Item = Value>) -> Value {
    json!({ "steps": Value::from_iter(steps) })
}

fn count_edit_ops(vault: &Vault) -> usize {
    let records = vault.host.read_state_files().into_iter().filter(|(name, _)| name.starts_with("change-"));
    records.map(|(_, record)| record.matches(r#""op":"edit""#).count()).sum()
}

/// Creates `directory_count` directories, each with an `index.md` and a note that links to it.
fn create_site(directory_count: usize) -> Vault {
    let build_files =
        |number| [(format!("D{number:04}/index.md"), "text\n"), (format!("D{number:04}/P{number}.md"), "[[index]]\n")];
    Vault::from_files((0..directory_count).flat_map(build_files))
}

#[test]
fn links_to_1000_files_of_one_name_resolve_to_the_nearest() {
    let vault = create_site(1_000);
    vault.call("list_orphans", json!({})).assert_fields(json!({ "total": 1_000 }));
    vault.call("check_vault", json!({})).assert_fields(json!({ "total_orphans": 1_000, "total_broken_links": 0 }));
    let get_backlinks = || vault.call("get_links", json!({ "path": "D0500/index.md" })).get_paths("backlinks");
    assert_eq!(get_backlinks(), ["D0500/P500.md"]);
    vault.write_externally("D0001/New.md", "[[D0500/index]]");
    assert_eq!(get_backlinks(), ["D0001/New.md", "D0500/P500.md"]);
    let expected = [("D0500/P500.md", "[[Home]]\n"), ("D0501/P501.md", "[[index]]\n")];
    vault.assert_undoable_write("rename_note", json!({ "path": "D0500/index.md", "name": "Home" }), &expected);
}

#[test]
fn hidden_files_of_a_common_name_are_not_link_targets() {
    let mut vault = create_site(20);
    vault.write_externally("Far/Note.md", "[[index]]");
    for (denied, expected) in [(vec![], "D0000/index.md"), (vec!["D0000".into(), "D0001".into()], "D0002/index.md")] {
        vault.caller.grant.deny = denied;
        vault
            .call("get_links", json!({ "path": "Far/Note.md" }))
            .assert_fields(json!({ "outgoing": [{ "path": expected }] }));
        let sources = vault.call("get_links", json!({ "path": "D0002/index.md" })).get_paths("backlinks");
        assert_eq!(sources.contains(&"Far/Note.md".into()), expected == "D0002/index.md");
    }
}

#[test]
fn a_delete_counts_the_links_to_one_of_many_files_of_its_name() {
    let vault = create_site(20);
    vault.write_externally("Other/Far.md", "[[index]] [[D0007/index]]");
    for (directory, expected_count) in [("D0007", 2), ("D0008", 1), ("D0000", 2)] {
        let reply = vault.run("delete_note", json!({ "path": format!("{directory}/index.md"), "dry_run": true }));
        reply.assert_fields(json!({ "total_dangling": expected_count }));
        assert_eq!(reply.get_paths("warnings").len(), expected_count);
    }
}

#[test]
fn a_batch_of_1000_moves_records_the_index_note_once() {
    let build_index = |prefix| String::from_iter((0..1_000).map(|number| format!("- [[{prefix}{number}]]\n")));
    let notes = (0..1_000).map(|number| (format!("Old{number}.md"), String::new()));
    let vault = Vault::from_files(notes.chain([("Index.md".into(), build_index("Old"))]));
    let moves = (0..1_000).map(|number| build_move(&format!("Old{number}.md"), &format!("Out/New{number}.md")));
    vault.assert_undoable_write("apply_changes", build_batch(moves), &[("Index.md", &build_index("New"))]);
    assert_eq!(count_edit_ops(&vault), 1);
}

#[test]
fn edits_between_moves_are_merged() {
    let vault = Vault::new(&[("A.md", ""), ("B.md", ""), ("L.md", "[[A]] [[B]]\n")]);
    let build_append = |path| build_step("append_note", json!({ "path": path, "content": "[[B]]" }));
    let steps =
        [build_move("A", "C"), build_append("L"), build_move("L", "X/L"), build_append("X/L"), build_move("B", "D")];
    vault.assert_undoable_write("apply_changes", build_batch(steps), &[("X/L.md", "[[C]] [[D]]\n[[D]]\n[[D]]\n")]);
    assert_eq!(count_edit_ops(&vault), 1);
}

#[test]
fn undoing_a_swap_of_names_preserves_the_targets_of_old_and_later_links() {
    let vault = Vault::new(&[("A.md", "a"), ("B.md", "b"), ("L.md", "1 [[A]]\n2 [[B]]\nend\n")]);
    vault.run("apply_changes", build_batch([build_move("A", "T"), build_move("B", "A"), build_move("T", "B")]));
    vault.assert_files(&[("L.md", "1 [[B]]\n2 [[A]]\nend\n")]);
    vault.write_externally("L.md", "1 [[B]]\n2 [[A]]\nend\nlater [[B]]\n");
    vault.run("undo", json!({}));
    vault.assert_files(&[("A.md", "a"), ("L.md", "1 [[A]]\n2 [[B]]\nend\nlater [[A]]\n")]);
}

#[test]
fn batched_and_separate_moves_yield_same_link_targets() {
    const PATHS: &[&str] = &["A.md", "B.md", "C.md", "X/A.md", "X/B.md", "Y/A.md", "Y/C.md"];
    let text = "[[A]] [[B]] [[X/A]] [[./B]] [[../C]] [[Y/A]]";
    check_property(150, vec((select(PATHS), select(PATHS)), 2..20), |moves| {
        let [separate, batched] = [(); 2].map(|()| Vault::new(&[("A.md", text), ("X/B.md", text), ("Y/C.md", text)]));
        let is_valid = |&(from, to): &(&str, &str)| {
            !separate.call_confirmed("move_note", json!({ "path": from, "to": to })).is_error
        };
        let steps: Vec<Value> = moves.into_iter().filter(is_valid).map(|(from, to)| build_move(from, to)).collect();
        if steps.is_empty() {
            return;
        }
        let before = batched.take_snapshot();
        batched.run("apply_changes", build_batch(steps));
        let get_targets = |vault: &Vault, path: &str| -> Vec<Value> {
            let links = vault.call("get_links", json!({ "path": path })).json["outgoing"].clone();
            links.as_array().unwrap().iter().map(|link| link["path"].clone()).collect()
        };
        separate
            .list_files()
            .iter()
            .for_each(|path| assert_eq!(get_targets(&batched, path), get_targets(&separate, path)));
        batched.run("undo", json!({}));
        assert_eq!(batched.take_snapshot(), before);
    });
}

/// A batch as version 0.2.0 recorded it, with one edit per move.
const UNMERGED_RECORD: &str = r#"{"version":1,"id":"1a42f4f7200abc","client":"","command":"apply_changes","at":1804680000000.0,"ops":[
    {"op":"rename","from":"A.md","to":"C.md"},
    {"op":"edit","path":"L.md","revision":{"before":"[[A]] [[B]]\n\n","start":2,"end":3,"replacement":"C"}},
    {"op":"rename","from":"B.md","to":"A.md"},
    {"op":"edit","path":"L.md","revision":{"before":"[[C]] [[B]]\n\n","start":8,"end":9,"replacement":"A"}}]}"#;

#[test]
fn a_record_with_one_edit_per_move_is_undone() {
    for (later_text, expected_text) in [("", ""), ("[[C]] and [[A]]\n", "[[A]] and [[B]]\n")] {
        let vault = Vault::new(&[("C.md", "a"), ("A.md", "b"), ("L.md", &format!("[[C]] [[A]]\n\n{later_text}"))]);
        vault.host.write_state_file("change-1a42f4f7200abc-2d06800538d3.json", UNMERGED_RECORD);
        vault.run("undo", json!({}));
        vault.assert_files(&[("A.md", "a"), ("B.md", "b"), ("L.md", &format!("[[A]] [[B]]\n\n{expected_text}"))]);
    }
}

#[test]
fn a_proposal_signed_with_one_edit_per_move_is_accepted() {
    let grant = Grant { access: Access::Propose, ..Grant::default() };
    let vault = Vault::new(&[("A.md", ""), ("B.md", ""), ("L.md", "[[A]] [[B]]\n")]).with_grant(grant.clone());
    let reply = vault.call("apply_changes", build_batch([build_move("A", "C"), build_move("B", "D")]));
    let (name, stored_json) =
        vault.host.read_state_files().into_iter().find(|(name, _)| name.starts_with("proposal-")).unwrap();
    let mut proposal: Value = serde_json::from_str(&stored_json).unwrap();
    // The text that version 0.2.0 hashed for this batch.
    let canonical_diff = "move A.md -> C.md\n--- L.md\n+++ L.md\n-[[A]] [[B]]\n+[[C]] [[B]]\n\
                   move B.md -> D.md\n--- L.md\n+++ L.md\n-[[C]] [[B]]\n+[[C]] [[D]]\n";
    proposal["signature"] = format!("{:032x}", xxhash_rust::xxh3::xxh3_128(canonical_diff.as_bytes())).into();
    vault.host.write_state_file(&name, &proposal.to_string());
    let context = DecisionContext { preferences: vault.caller.preferences.clone(), grant: Some(grant) };
    let decision = block_on(vault.engine.decide_proposal(reply.json["proposal"].as_str().unwrap(), true, context));
    assert_eq!(decision.status, ProposalStatus::Accepted);
    vault.assert_files(&[("L.md", "[[C]] [[D]]\n")]);
}

fn build_task_update(line: usize, status: &str, text: &str) -> Value {
    build_step("update_task", json!({ "path": "A", "line": line, "status": status, "text": text }))
}

#[test]
fn a_batch_updates_1000_of_10000_tasks() {
    let build_note = |mark| {
        let build_line = |line| format!("- [{}] Task {line}\n", if line % 10 == 0 { mark } else { ' ' });
        String::from_iter((1..=10_000).map(build_line))
    };
    let steps = (1..=1_000).map(|number| build_task_update(number * 10, "done", &format!("Task {number}0")));
    Vault::with_note(&build_note(' ')).assert_undoable_write(
        "apply_changes",
        build_batch(steps),
        &[("A.md", &build_note('x'))],
    );
}

#[test]
fn each_step_reads_task_statuses_of_earlier_steps() {
    let vault = Vault::with_note("- [ ] a\r\n- [ ] b\r\n");
    let steps = [
        build_task_update(1, "✓", "[ ] a"),
        build_task_update(2, "done", "b"),
        build_task_update(1, "→", "[✓] a"),
        build_step("edit_note", json!({ "path": "A", "old_text": "- [x] b", "new_text": "- [ ] new\n- [x] b" })),
        build_task_update(3, "/", "[x] b"),
    ];
    vault.assert_undoable_write(
        "apply_changes",
        build_batch(steps),
        &[("A.md", "- [→] a\r\n- [ ] new\r\n- [/] b\r\n")],
    );
    let stale = [build_task_update(1, "done", "a"), build_task_update(1, "todo", "[ ] a")];
    assert_eq!(vault.assert_rejected("apply_changes", build_batch(stale), "conflict").json["step"], 2);
}
