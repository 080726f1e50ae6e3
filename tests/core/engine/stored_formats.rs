//! Tests that state stored by release 0.2.0 loads without loss. `tests/fixtures/release-0.2.0` describes the fixtures.

use futures_lite::future::block_on;
use vaultwright::{DecisionContext, Grant, ProposalStatus};

use crate::support::{test, *};

const HISTORY: &str = include_str!("../../fixtures/release-0.2.0/history.json");
const INTERRUPTED_MOVE: &str = include_str!("../../fixtures/release-0.2.0/interrupted-move.json");
const INTERRUPTED_UNDO: &str = include_str!("../../fixtures/release-0.2.0/interrupted-undo.json");
const INTERRUPTED_PURGE: &str = include_str!("../../fixtures/release-0.2.0/interrupted-purge.json");
const SERVE: &str = include_str!("../../fixtures/release-0.2.0/serve.json");
const PROPOSING_CLIENT: &str = "0123456789ab";

/// Opens the files under `files_key` of the fixture, with its state directory if `has_state` is true.
fn open_files(fixture: &str, files_key: &str, has_state: bool) -> Vault {
    let (fixture, host) = (serde_json::from_str::<Value>(fixture).unwrap(), MemoryHost::default());
    host.set_clock(parse_timestamp_ms("2027-01-09T12:00:00"), 0);
    for (path, text) in fixture[files_key].as_object().unwrap() {
        host.insert_node(path, text.as_str().map_or(Node::Folder, |text| Node::File(text.into())));
    }
    for (name, text) in fixture["state"].as_object().unwrap().iter().filter(|_| has_state) {
        host.write_state_file(name, text.as_str().unwrap());
    }
    let mut vault = Vault::open(&host, Vault::default_options());
    vault.caller.client = "default".into();
    vault
}

fn open_fixture(fixture: &str) -> Vault {
    open_files(fixture, "vault", true)
}

#[test]
fn opening_changes_no_state_file() {
    let stored: Value = serde_json::from_str(HISTORY).unwrap();
    assert_eq!(json!(open_fixture(HISTORY).host.read_state_files()), stored["state"]);
}

#[test]
fn journal_records_are_listed_and_undone() {
    let vault = open_fixture(HISTORY);
    let listing = vault.call("list_changes", json!({}));
    listing.assert_fields(json!({ "changes": [
        { "command": "append_note", "undone": true },
        { "command": "delete_note", "paths": ["N.md"] },
        { "command": "delete_note", "permanent": true },
        { "command": "create_note" },
        { "command": "move_note", "paths": ["A.md", "New/B.md", "L.md"] },
        { "command": "set_property", "paths": ["A.md"] },
    ] }));
    let ids = listing.get_column("changes", "change");
    vault.assert_rejected("undo", json!({ "change": ids[2] }), "conflict");
    for index in [1, 3, 4, 5] {
        vault.run("undo", json!({ "change": ids[index] }));
    }
    // The link in Dead.md stays unresolved only if the record's `bystanders` key is read.
    vault.assert_files(&[("A.md", "# A\nalpha\n"), ("L.md", "\u{feff}[[A]]\r\n"), ("Dead.md", "[[B]]\n")]);
    assert_eq!(vault.list_files(), ["A.md", "Dead.md", "L.md", "P.md", "Private/Diary.md"]);
}

#[test]
fn proposals_keep_their_status_and_can_be_accepted() {
    let mut vault = open_fixture(HISTORY);
    vault.caller.client = PROPOSING_CLIENT.into();
    let statuses = vault.call("get_proposal", json!({})).get_column("proposals", "status");
    assert_eq!(statuses, ["pending", "pending", "stale", "rejected", "accepted"]);
    vault.run("undo", json!({}));
    for summary in block_on(vault.engine.list_proposals()) {
        assert!(summary.diff.contains("+pending"));
        let context = DecisionContext { preferences: Default::default(), grant: Some(Grant::default()) };
        assert_eq!(block_on(vault.engine.decide_proposal(&summary.id, true, context)).status, ProposalStatus::Accepted);
    }
    vault.assert_files(&[("P.md", "uno\npending\n"), ("Uni/Pending.md", "pending")]);
}

#[test]
fn an_interrupted_change_is_rolled_back() {
    for fixture in [INTERRUPTED_MOVE, INTERRUPTED_UNDO] {
        assert_eq!(open_fixture(fixture).take_snapshot(), open_files(fixture, "initial", false).take_snapshot());
    }
    // The record's `marks` key restores the undone record.
    open_fixture(INTERRUPTED_UNDO).run("undo", json!({})).assert_fields(json!({ "command": "create_note" }));
}

#[test]
fn an_interrupted_purge_is_finished() {
    let vault = open_fixture(INTERRUPTED_PURGE);
    assert!(!format!("{:?}", (vault.take_snapshot(), vault.host.read_state_files())).contains("classified"));
    let changes = json!([{ "permanent": true }, { "command": "set_property", "paths": ["A.md"] }]);
    vault.call("list_changes", json!({})).assert_fields(json!({ "changes": changes }));
}

#[test]
fn a_recovery_report_is_shown() {
    let overview = open_fixture(SERVE).call("vault_overview", json!({}));
    assert!(overview.json["problems"].to_string().contains("L.md"), "{}", overview.json);
}
