//! Tests of power loss, concurrent processes, corrupt state files and unreported changes.

use futures_lite::future::{block_on, poll_once};
use vaultwright::Grant;

use crate::support::{test, *};

const SEED_COUNT: u64 = 4;

fn create_vault() -> Vault {
    // The text spans several sectors.
    let long_text = format!("# One\n[[B]] {}\n# Two\n{}\n", "first ".repeat(120), "second ".repeat(120));
    let vault = Vault::new(&[("A.md", &long_text), ("B.md", "[[A#Two]]\n")]);
    vault.run("set_property", json!({ "paths": ["A", "B"], "name": "k", "value": 1 }));
    vault.host.clear_faults();
    vault.with_grant(Grant { allow_dangerous: true, ..Grant::default() })
}

/// Returns the vault's files, and the op counts of the journal's records that are not undone.
fn get_durable_state(vault: &Vault) -> (impl PartialEq + use<>, Vec<usize>) {
    let mut records = vault.host.read_state_files();
    records.retain(|name, _| name.starts_with("change-") && name.ends_with(".json"));
    let count_ops = |json: &String| json.matches("\"op\"").count();
    (vault.take_snapshot(), records.values().map(count_ops).collect())
}

/// Cuts the power at every step of the call, and again during recovery. Returns the first violation of atomicity or
/// durability.
fn find_power_cut_violation(command: &str, arguments: &Value, ignores_flushes: bool) -> Option<String> {
    let reference = create_vault();
    let before = get_durable_state(&reference);
    reference.run(command, arguments.clone());
    let (after, step_count) = (get_durable_state(&reference), reference.host.step_count());
    assert!(before != after);
    for (step, seed) in (0..=step_count).flat_map(|step| (0..SEED_COUNT).map(move |seed| (step, seed))) {
        let (vault, seed) = (create_vault(), seed * (2 * step as u64 + 1));
        vault.host.start_write_cache(ignores_flushes);
        vault.host.inject_fault(step, Fault::Crash);
        vault.call_confirmed(command, arguments.clone());
        vault.host.cut_power(seed);
        vault.host.clear_faults();
        vault.host.start_write_cache(ignores_flushes);
        vault.host.inject_fault((seed % 13) as usize, Fault::Crash);
        Vault::open(&vault.host, Vault::default_options());
        vault.host.cut_power(seed);
        let state = get_durable_state(&vault.restart());
        let is_acknowledged = step == step_count;
        let is_damaged = vault
            .host
            .read_state_files()
            .keys()
            .any(|name| name.starts_with("quarantined") || name.starts_with("recovered"));
        if is_damaged || (state != after && (is_acknowledged || state != before)) {
            return Some(format!("step {step} of {step_count}, seed {seed}: {:?}", vault.host.notices()));
        }
    }
    None
}

#[track_caller]
fn assert_survives_power_cuts(command: &str, arguments: Value) {
    assert_eq!(find_power_cut_violation(command, &arguments, false), None);
}

cases! {
    an_append_survives_power_cuts: assert_survives_power_cuts("append_note", json!({ "path": "A", "content": "x".repeat(900) }));
    a_move_survives_power_cuts: assert_survives_power_cuts("move_note", json!({ "path": "A", "to": "New/Deep/C" }));
    an_extraction_survives_power_cuts:
        assert_survives_power_cuts("extract_section", json!({ "path": "A", "section": "One", "to": "New/One" }));
    a_merge_survives_power_cuts: assert_survives_power_cuts("merge_notes", json!({ "path": "A", "into": "B" }));
    an_undo_survives_power_cuts: assert_survives_power_cuts("undo", json!({}));
    a_permanent_delete_survives_power_cuts:
        assert_survives_power_cuts("delete_note", json!({ "path": "A", "permanent": true }));
}

#[test]
fn a_disk_that_ignores_flushes_fails_the_power_cut_check() {
    assert!(find_power_cut_violation("append_note", &json!({ "path": "A", "content": "x" }), true).is_some());
}

#[test]
fn recovery_retains_the_text_of_a_note_that_was_emptied_and_then_edited() {
    let vault = Vault::with_note("only copy\n").with_grant(Grant { allow_dangerous: true, ..Grant::default() });
    // Five steps verify the note and store the record.
    vault.host.inject_fault(5, Fault::Crash);
    vault.call_confirmed("append_note", json!({ "path": "A", "content": "x" })).assert_error("unavailable");
    vault.host.write("A.md", "typed");
    let vault = vault.restart();
    vault.assert_files(&[("A.md", "typed")]);
    let (name, _) = vault.host.read_state_files().into_iter().find(|(_, text)| text == "only copy\n").unwrap();
    assert!(vault.host.notices().concat().contains(&format!("/state/{name}")), "{:?}", vault.host.notices());
    vault.run("delete_note", json!({ "path": "A", "permanent": true }));
    assert!(!vault.host.read_state_files().contains_key(&name));
}

#[test]
fn recovery_preserves_an_identical_change_of_another_process() {
    let arguments = json!({ "path": "A", "content": "x" });
    for step in 0..10 {
        let first = Vault::with_note("a\n");
        first.restart().run("append_note", arguments.clone());
        first.host.inject_fault(step, Fault::Crash);
        first.call_confirmed("append_note", arguments.clone());
        assert!(first.restart().read_text("A.md").starts_with("a\nx\n"), "crash at step {step}");
    }
}

#[test]
fn a_corrupt_pending_record_is_quarantined() {
    for json in ["", "{\"version\":1,\"id\":\"1a", "\0\0\0\0", "{\"version\":1}"] {
        let vault = Vault::with_note("a\n");
        vault.host.write_state_file("pending.json", json);
        vault.run("append_note", json!({ "path": "A", "content": "x" }));
        let (name, text) =
            vault.host.read_state_files().into_iter().find(|(name, _)| name.starts_with("quarantined-")).unwrap();
        assert_eq!(text, json);
        assert!(matches!(&vault.host.notices()[..], [notice] if notice.contains(&format!("/state/{name}"))));
    }
}

#[test]
fn a_corrupt_record_fails_one_undo_and_is_quarantined() {
    let vault = Vault::with_note("a\n");
    vault.run("append_note", json!({ "path": "A", "content": "1" }));
    vault.run("create_note", json!({ "path": "B" }));
    vault
        .host
        .write_state_file(vault.host.read_state_files().keys().rfind(|name| name.starts_with("change-")).unwrap(), "");
    vault.call_confirmed("undo", json!({})).assert_error("unavailable").assert_message_contains("corrupt");
    assert!(vault.host.notices().concat().contains("/state/quarantined-"));
    vault.run("undo", json!({})).assert_fields(json!({ "command": "append_note" }));
}

#[test]
fn a_permanent_delete_purges_a_note_that_another_program_renamed() {
    for is_old_path_reused in [false, true] {
        let vault = Vault::new(&[("A.md", "classified text\n"), ("B.md", "b\n")]);
        let vault = vault.with_grant(Grant { allow_dangerous: true, ..Grant::default() });
        let change =
            vault.run("set_property", json!({ "paths": ["A", "B"], "name": "k", "value": 1 })).json["change"].clone();
        vault.run("move_note", json!({ "path": "B", "to": "X/B" }));
        vault.run("move_note", json!({ "path": "X", "to": "Y" }));
        vault.host.rename("A.md", "C.md");
        if is_old_path_reused {
            vault.host.write("A.md", "another note\n");
        }
        vault.notify_changed(&["A.md", "C.md"]);
        vault.run("delete_note", json!({ "path": "C", "permanent": true }));
        assert!(!format!("{:?}", vault.host.read_state_files()).contains("classified"));
        let changes = json!([{ "permanent": true }, {}, {}, { "change": change, "paths": ["B.md"] }]);
        vault.call("list_changes", json!({})).assert_fields(json!({ "changes": changes }));
    }
}

#[test]
fn a_move_rewrites_links_that_no_event_has_reported() {
    let vault = Vault::new(&[("A.md", ""), ("Edited.md", "")]);
    vault.host.write("Edited.md", "[[A]]");
    vault.host.write("New/Created.md", "[[A]]");
    vault.run("move_note", json!({ "path": "A", "to": "B" }));
    vault.assert_files(&[("Edited.md", "[[B]]"), ("New/Created.md", "[[B]]")]);
}

#[test]
fn a_rescan_finds_changes_that_no_event_has_reported() {
    let vault = Vault::new(&[("Deleted.md", "walrus"), ("X/Edited.md", "")]);
    vault.host.remove("Deleted.md");
    vault.host.write("X/Edited.md", "walrus");
    block_on(vault.engine.rescan());
    assert_eq!(vault.search_paths("walrus"), ["X/Edited.md"]);
}

#[test]
fn calls_are_unavailable_while_vault_directory_is_missing() {
    let vault = Vault::with_note("walrus");
    vault.host.set_root_missing(true);
    vault.notify_changed(&["A.md"]);
    vault.search("walrus").assert_error("unavailable");
    vault.assert_rejected("create_note", json!({ "path": "B" }), "unavailable");
    vault.host.set_root_missing(false);
    vault.host.set_clock(parse_timestamp_ms("2027-03-11T12:00:00"), 0);
    assert_eq!(vault.search_paths("walrus"), ["A.md"]);
}

#[test]
fn reads_return_previous_state_during_pending_write() {
    let vault = Vault::new(&[("A.md", "walrus\n"), ("B.md", "b")]);
    vault.host.pause_apply(true);
    let mut write = Box::pin(vault.engine.call_tool(&vault.caller, "append_note", r#"{"path":"A","content":"x"}"#));
    assert!(block_on(poll_once(&mut write)).is_none());
    assert_eq!((vault.read("A").text(), vault.read("B").text()), ("walrus\n", "b"));
    assert_eq!(vault.search_paths("walrus"), ["A.md"]);
    vault.host.pause_apply(false);
    assert!(!block_on(write).is_error);
    assert_eq!(vault.read("A").text(), "walrus\nx\n");
}

#[test]
fn an_interrupted_scan_resumes_with_the_same_result() {
    let vault = Vault::from_files((0..60).map(|index| (format!("{index}.md"), format!("walrus{}", index % 3))));
    let arguments = json!({ "query": "/walrus[12]/", "limit": 100 });
    let expected = vault.call("search_notes", arguments.clone()).get_paths("hits");
    vault.host.set_clock_step(5.0);
    let mut search = Box::pin(vault.engine.call_tool(&vault.caller, "search_notes", r#"{"query":"/walrus[12]/"}"#));
    assert!(block_on(poll_once(&mut search)).is_none(), "the scan did not pause");
    let reply = Reply::from(block_on(search));
    assert_eq!((reply.json["total"].as_u64(), &reply.get_paths("hits")[..]), (Some(40), &expected[..10]));
}

#[test]
fn timestamp_is_constant_across_reruns() {
    let vault = Vault::from_files((0..200).map(|index| (format!("{index}.md"), "")));
    vault.host.set_clock_step(1.0);
    vault.run("run_command", json!({ "command": "random", "params": { "newtab": true } }));
    assert_eq!(vault.host.app_actions().len(), 1);
    let base =
        json!({ "filters": "now().format(\"YYYY-MM\") == \"2027-03\"", "views": [{ "type": "table", "name": "All" }] });
    vault.call("query_base", json!({ "yaml": base.to_string() })).assert_fields(json!({ "total": 200 }));
}
