//! Tests of proposals, which are writes that need the owner's approval.

use futures_lite::future::block_on;
use vaultwright::ProposalStatus::{self, Accepted, Pending, Rejected, Stale};
use vaultwright::{Access, Decision, DecisionContext, Grant, ProposalSummary};

use crate::support::{test, *};

const TEXT: &str = "# One\nfirst\n\n# Two\nsecond\n";

fn create_proposing_vault(files: &[(&str, &str)]) -> Vault {
    let mut vault = Vault::new(files).with_grant(Grant { access: Access::Propose, ..Grant::default() });
    vault.caller.client = "writer".into();
    vault
}

/// Submits a proposal and returns its id. Asserts that the file system is unchanged.
#[track_caller]
fn submit_proposal(vault: &Vault, command: &str, arguments: Value) -> String {
    let before = vault.take_snapshot();
    let reply = vault.call(command, arguments);
    reply.assert_fields(json!({ "status": "pending", "change": null, "version": null }));
    assert_eq!(vault.take_snapshot(), before);
    reply.json["proposal"].as_str().unwrap().to_owned()
}

fn propose_edit(vault: &Vault) -> String {
    let version = vault.read("A.md").json["version"].clone();
    submit_proposal(
        vault,
        "edit_note",
        json!({ "path": "A.md", "old_text": "second", "new_text": "2nd", "version": version }),
    )
}

fn list_pending(vault: &Vault) -> Vec<ProposalSummary> {
    block_on(vault.engine.list_proposals())
}

/// Accepts or rejects proposal `id`. Asserts that the owner and the client both get the `expected` status.
#[track_caller]
fn assert_decision(vault: &Vault, id: &str, accept: bool, expected: ProposalStatus) -> Decision {
    let context =
        DecisionContext { preferences: vault.caller.preferences.clone(), grant: Some(vault.caller.grant.clone()) };
    let decision = block_on(vault.engine.decide_proposal(id, accept, context));
    assert_eq!(decision.status, expected, "{decision:?}");
    vault.call("get_proposal", json!({ "proposal": id })).assert_fields(json!({ "status": expected }));
    assert_eq!(list_pending(vault).iter().any(|summary| summary.id == id), expected == Pending);
    decision
}

#[test]
fn accepted_proposal_matches_direct_write_and_is_undoable() {
    let files = [("A.md", TEXT), ("B.md", "[[A#Two]]\n")];
    let step = json!({ "command": "append_note", "params": { "path": "B", "content": "x" } });
    for (command, arguments) in [
        ("create_note", json!({ "path": "New/C", "content": "x" })),
        ("set_property", json!({ "path": "A", "name": "k", "value": 1 })),
        ("move_note", json!({ "path": "A.md", "to": "New/C" })),
        ("delete_note", json!({ "path": "A.md" })),
        ("merge_notes", json!({ "path": "A.md", "into": "B.md" })),
        ("create_flashcard", json!({ "note_path": "A", "front": "Q", "back": "A" })),
        ("apply_changes", json!({ "steps": [step, step] })),
        ("run_command", step.clone()),
    ] {
        let (vault, reference) = (create_proposing_vault(&files), Vault::new(&files));
        let before = vault.take_snapshot();
        let change =
            assert_decision(&vault, &submit_proposal(&vault, command, arguments.clone()), true, Accepted).change;
        reference.run(command, arguments);
        assert_eq!(vault.take_snapshot(), reference.take_snapshot());
        assert_decision(&vault, &submit_proposal(&vault, "undo", json!({ "change": change.unwrap() })), true, Accepted);
        assert_eq!(vault.take_snapshot(), before);
    }
}

#[test]
fn client_and_owner_get_same_diff_and_confirm_does_not_apply() {
    let vault = create_proposing_vault(&[("A.md", TEXT)]);
    let reply = vault.run("edit_note", json!({ "path": "A", "old_text": "second", "new_text": "2nd" }));
    assert!(reply.text().contains("-second\n+2nd\n"));
    let [summary] = &list_pending(&vault)[..] else { panic!("one proposal waits") };
    assert_eq!((&*summary.client, &*summary.command, &*summary.diff), ("writer", "edit_note", reply.text()));
    vault.assert_files(&[("A.md", TEXT)]);
}

#[test]
fn dry_run_or_a_rejection_proposes_nothing() {
    let mut vault = create_proposing_vault(&[("A.md", TEXT), ("Src/B.md", TEXT)]);
    vault.caller.grant.read_only = vec!["Src".into()];
    vault.run("append_note", json!({ "path": "A", "content": "x", "dry_run": true }));
    vault.assert_rejected("append_note", json!({ "path": "B", "content": "x" }), "forbidden");
    vault.assert_rejected("delete_note", json!({ "path": "A", "permanent": true }), "forbidden");
    assert!(list_pending(&vault).is_empty());
}

#[test]
fn diff_marks_permanent_delete() {
    let mut vault = create_proposing_vault(&[("A.md", TEXT)]);
    vault.caller.grant.allow_dangerous = true;
    let ids = [false, true]
        .map(|permanent| submit_proposal(&vault, "delete_note", json!({ "path": "A", "permanent": permanent })));
    assert_eq!(
        Vec::from_iter(list_pending(&vault).iter().map(|summary| summary.diff.contains("PERMANENT"))),
        [false, true]
    );
    assert_eq!(assert_decision(&vault, &ids[1], true, Accepted).change, None);
    assert_eq!(vault.list_files(), [""; 0]);
}

#[test]
fn a_decision_is_final() {
    for (accept, status, text) in [(true, Accepted, "a\nb\n"), (false, Rejected, "a\n")] {
        let vault = create_proposing_vault(&[("A.md", "a\n")]);
        let id = submit_proposal(&vault, "append_note", json!({ "path": "A", "content": "b" }));
        assert_eq!(assert_decision(&vault, &id, accept, status).problem, None);
        assert!(
            [true, false]
                .iter()
                .all(|&second_decision| assert_decision(&vault, &id, second_decision, status).problem.is_some())
        );
        vault.assert_files(&[("A.md", text)]);
    }
}

#[test]
fn proposal_survives_restart_and_unrelated_edit() {
    let vault = create_proposing_vault(&[("A.md", TEXT)]);
    let id = propose_edit(&vault);
    vault.host.write("A.md", format!("intro\n{TEXT}"));
    assert_decision(&vault.restart(), &id, true, Accepted);
    vault.assert_files(&[("A.md", "intro\n# One\nfirst\n\n# Two\n2nd\n")]);
}

#[test]
fn proposal_is_stale_after_its_lines_change() {
    for text in ["# Two\nsecond thoughts\n", "# Two\n", "second\nsecond\n"] {
        let vault = create_proposing_vault(&[("A.md", TEXT)]);
        let id = propose_edit(&vault);
        // The engine is not notified, as when the decision precedes the watcher event.
        vault.host.write("A.md", text);
        assert_decision(&vault, &id, true, Stale);
        vault.assert_files(&[("A.md", text)]);
    }
}

#[test]
fn proposal_is_stale_if_it_would_remove_unreviewed_text() {
    for (command, arguments) in [
        ("delete_note", json!({ "path": "A" })),
        ("create_note", json!({ "path": "A", "content": "x", "overwrite": true })),
        ("edit_note", json!({ "path": "A", "section": "Two", "new_text": "x" })),
    ] {
        let vault = create_proposing_vault(&[("A.md", TEXT)]);
        let (id, text) = (submit_proposal(&vault, command, arguments), format!("{TEXT}new work\n"));
        vault.write_externally("A.md", &text);
        assert_decision(&vault, &id, true, Stale);
        vault.assert_files(&[("A.md", &text)]);
    }
}

#[track_caller]
fn assert_both_appends_apply(text: &str, expected: &str) {
    let vault = create_proposing_vault(&[("A.md", text)]);
    let ids = ["b", "c"].map(|line| submit_proposal(&vault, "append_note", json!({ "path": "A", "content": line })));
    ids.iter().for_each(|id| _ = assert_decision(&vault, id, true, Accepted));
    assert_eq!(vault.read_text("A.md").trim_end(), expected);
}

cases! {
    accepts_two_appends: assert_both_appends_apply("a\n", "a\nb\nc");
    accepts_two_appends_without_trailing_newline: assert_both_appends_apply("a", "a\nb\nc");
    accepts_two_appends_to_empty_note: assert_both_appends_apply("", "b\nc");
}

#[test]
fn accepts_two_appends_to_missing_daily_note() {
    let vault = create_proposing_vault(&[]);
    let ids = ["b", "c"].map(|line| submit_proposal(&vault, "append_daily", json!({ "content": line })));
    ids.iter().for_each(|id| _ = assert_decision(&vault, id, true, Accepted));
    assert_eq!(vault.read_text("2027-03-10.md").trim_end(), "b\nc");
}

#[test]
fn proposal_uses_its_creation_timestamp() {
    let vault = create_proposing_vault(&[("Inbox.md", "")]);
    let ids = ["capture", "append_daily"].map(|command| submit_proposal(&vault, command, json!({ "content": "x" })));
    vault.host.set_clock(parse_timestamp_ms("2027-03-14T08:30:00"), 0);
    ids.iter().for_each(|id| _ = assert_decision(&vault, id, true, Accepted));
    assert_eq!(vault.list_files(), ["2027-03-10.md", "Inbox.md"]);
    assert_eq!(vault.read_text("Inbox.md").trim_end(), "- 2027-03-10 12:00 x");
}

#[test]
fn transient_error_leaves_proposal_pending() {
    let vault = create_proposing_vault(&[("A.md", TEXT)]);
    let id = propose_edit(&vault);
    vault.host.inject_fault(0, Fault::Fail);
    assert!(assert_decision(&vault, &id, true, Pending).problem.is_some());
    let vault = vault.with_node("A.md", Node::Evicted(None));
    assert!(assert_decision(&vault, &id, true, Pending).problem.is_some());
    vault.write_externally("A.md", TEXT);
    assert_decision(&vault, &id, true, Accepted);
}

/// Asserts that the proposal stays pending after `restrict` modifies the grant, and is accepted once the grant is
/// restored.
#[track_caller]
fn assert_blocked_by_grant(command: &str, arguments: Value, restrict: impl FnOnce(&mut Grant)) {
    let mut vault = create_proposing_vault(&[("Work/A.md", "#tag\n"), ("Src/B.md", "[[A]] #tag\n")]);
    vault.caller.grant.allow_dangerous = true;
    let (id, before, grant) =
        (submit_proposal(&vault, command, arguments), vault.take_snapshot(), vault.caller.grant.clone());
    restrict(&mut vault.caller.grant);
    assert!(assert_decision(&vault, &id, true, Pending).problem.unwrap().contains("permissions"));
    assert_eq!(vault.take_snapshot(), before);
    assert_decision(&vault.with_grant(grant), &id, true, Accepted);
}

fn assert_rename_blocked_by_grant(restrict: impl FnOnce(&mut Grant)) {
    assert_blocked_by_grant("rename_note", json!({ "path": "Work/A.md", "name": "C" }), restrict);
}

cases! {
    stays_pending_if_client_becomes_read_only: assert_rename_blocked_by_grant(|grant| grant.access = Access::Read);
    stays_pending_if_command_becomes_blocked: assert_rename_blocked_by_grant(|grant| grant.block = vec!["rename_note".into()]);
    stays_pending_if_note_becomes_hidden: assert_rename_blocked_by_grant(|grant| grant.deny = vec!["Work".into()]);
    stays_pending_if_linking_note_becomes_hidden: assert_rename_blocked_by_grant(|grant| grant.allow = vec!["Work".into()]);
    stays_pending_if_linking_note_becomes_read_only: assert_rename_blocked_by_grant(|grant| grant.read_only = vec!["Src".into()]);
    stays_pending_if_change_would_apply_partially:
        assert_blocked_by_grant("rename_tag", json!({ "tag": "tag", "name": "new" }), |grant| grant.deny = vec!["Src".into()]);
    stays_pending_if_dangerous_permission_is_revoked:
        assert_blocked_by_grant("delete_note", json!({ "path": "Work/A.md", "permanent": true }), |grant| grant.allow_dangerous = false);
}

#[test]
fn unrelated_rule_does_not_block_acceptance() {
    let vault = create_proposing_vault(&[("A.md", TEXT), ("Src/B.md", TEXT)]);
    let id = propose_edit(&vault);
    assert_decision(&vault.with_grant(Grant { deny: vec!["Src".into()], ..Grant::default() }), &id, true, Accepted);
}

#[test]
fn proposal_of_revoked_client_can_only_be_rejected() {
    let vault = create_proposing_vault(&[("A.md", TEXT)]);
    let (id, context) = (propose_edit(&vault), DecisionContext { preferences: Default::default(), grant: None });
    let statuses =
        [true, false].map(|accept| block_on(vault.engine.decide_proposal(&id, accept, context.clone())).status);
    assert_eq!(statuses, [Pending, Rejected]);
    vault.assert_files(&[("A.md", TEXT)]);
}

#[test]
fn proposal_is_private_and_no_command_can_accept_it() {
    let mut vault = create_proposing_vault(&[("A.md", TEXT)]);
    let id = propose_edit(&vault);
    vault
        .call("get_proposal", json!({}))
        .assert_fields(json!({ "proposals": [{ "proposal": id, "status": "pending" }] }));
    vault.caller.grant = Grant { allow_dangerous: true, ..Grant::default() };
    let search_reply = vault.call("find_commands", json!({ "query": "proposal proposals accept reject decide" }));
    assert_eq!(search_reply.get_column("commands", "command"), ["get_proposal"]);
    vault.assert_rejected("undo", json!({ "change": id }), "not_found");
    vault.caller.client = "another".into();
    vault.call("get_proposal", json!({ "proposal": id })).assert_error("not_found");
    vault.call("get_proposal", json!({})).assert_fields(json!({ "proposals": [] }));
}

#[test]
fn limits_pending_proposals_per_client() {
    let mut vault = create_proposing_vault(&[("A.md", TEXT)]);
    let append = json!({ "path": "A", "content": "x" });
    (0..vaultwright::limits::MAX_PENDING_PROPOSALS)
        .for_each(|_| _ = submit_proposal(&vault, "append_note", append.clone()));
    vault.assert_rejected("append_note", append.clone(), "rate_limited");
    vault.caller.client = "another".into();
    submit_proposal(&vault, "append_note", append);
}

#[test]
fn rejects_oversized_proposal() {
    let vault = create_proposing_vault(&[]);
    let build_create_arguments = |byte_count| json!({ "path": "A", "content": "x".repeat(byte_count) });
    vault
        .assert_rejected("create_note", build_create_arguments(vaultwright::limits::MAX_PROPOSAL_BYTES), "too_large")
        .assert_message_contains("in parts");
    submit_proposal(&vault, "create_note", build_create_arguments(vaultwright::limits::MAX_PROPOSAL_BYTES - 100));
}

/// Do not modify this fixture: existing installations have files in this format.
#[test]
fn a_file_of_format_version_1_can_be_accepted() {
    const NAME: &str = "proposal-1a42f4f75e8e1c-92e2a6b34e8b.json";
    const STORED_JSON: &str = r#"{"version":1,"id":"1a42f4f75e8e1c","client":"writer","command":"edit_note","at":1804680001000.0,"diff":"--- A.md\n+++ A.md\n@@ -3,3 +3,3 @@\n \n # Two\n-second\n+2nd\n","grant":{"access":"propose","allow":[],"deny":[],"readOnly":[],"block":[],"allowDangerous":false},"arguments":{"path":"A.md","old_text":"second","new_text":"2nd"},"signature":"3f7a4fcb0af95d70886638cdd6135e6a"}"#;
    let vault = create_proposing_vault(&[("A.md", TEXT)]);
    vault.host.write_state_file(NAME, STORED_JSON);
    assert_decision(&vault, &list_pending(&vault)[0].id, true, Accepted);
    vault.assert_files(&[("A.md", "# One\nfirst\n\n# Two\n2nd\n")]);
}

#[test]
fn proposals_that_would_each_create_one_deck_are_all_accepted() {
    let (vault, reference) = (create_proposing_vault(&[("Bio/A.md", TEXT)]), Vault::new(&[("Bio/A.md", TEXT)]));
    let cards = (0..5).map(|index| json!({ "note_path": "Bio/A", "front": format!("Q{index}"), "back": "A" }));
    let ids: Vec<String> = cards.clone().map(|card| submit_proposal(&vault, "create_flashcard", card)).collect();
    ids.iter().for_each(|id| _ = assert_decision(&vault, id, true, Accepted));
    cards.for_each(|card| _ = reference.run("create_flashcard", card));
    assert_eq!(vault.take_snapshot(), reference.take_snapshot());
}
