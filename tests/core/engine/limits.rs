//! Tests of timeouts and retry limits.

use vaultwright::limits::MAX_BATCH_STEPS;
use vaultwright::{Caller, Engine};

use crate::support::{test, *};

#[test]
fn write_retries_are_bounded() {
    let (vault, append) = (Vault::with_note(""), json!({ "path": "A", "content": "x" }));
    vault.host.simulate_typing("A.md", 10);
    vault.run("append_note", append.clone());
    vault.assert_files(&[("A.md", &("mine\n".repeat(10) + "x\n"))]);

    let vault = Vault::with_note("");
    vault.host.simulate_typing("A.md", 100);
    vault.call("append_note", append).assert_error("conflict").assert_message_contains("kept changing");
    vault.host.simulate_typing("A.md", 0);
    assert!(vault.read_text("A.md").lines().all(|line| line == "mine"));
    vault.assert_rejected("undo", json!({}), "not_found");
}

/// Each name collision in the trash requires one rerun.
#[test]
fn reruns_for_host_requests_are_bounded() {
    let create_vault_with_collisions = |count| {
        let colliding_paths = (1..count).map(|number| format!(".trash/A 2027-03-11 120000 {number}.md"));
        let vault =
            Vault::from_files(colliding_paths.chain(["A.md".into(), ".trash/A.md".into()]).map(|path| (path, "")));
        vault.host.set_clock(parse_timestamp_ms("2027-03-11T12:00:00"), 0);
        vault
    };
    create_vault_with_collisions(250).run("delete_note", json!({ "path": "A" }));
    create_vault_with_collisions(256).assert_rejected("delete_note", json!({ "path": "A" }), "conflict");
}

#[track_caller]
fn assert_max_batch_succeeds(build_step: impl Fn(usize) -> Value) {
    let vault = Vault::from_files((0..MAX_BATCH_STEPS).map(|number| (format!("F{number}/A.md"), "")));
    vault.run("apply_changes", json!({ "steps": (0..MAX_BATCH_STEPS).map(build_step).collect::<Value>() }));
    vault
        .call("list_notes", json!({ "folder": format!("F{}", MAX_BATCH_STEPS - 1) }))
        .assert_fields(json!({ "total": 0 }));
}

cases! {
    max_batch_of_deletes_is_within_rerun_limit:
        assert_max_batch_succeeds(|index| json!({ "command": "delete_note", "params": { "path": format!("F{index}/A") } }));
    max_batch_of_moves_is_within_rerun_limit: assert_max_batch_succeeds(
        |index| json!({ "command": "move_note", "params": { "path": format!("F{index}/A"), "to": format!("B{index}") } }));
}

#[test]
fn ranks_only_first_64_query_terms() {
    let build_filler_terms = |count| (0..count).map(|number| format!("{} ", 1_000 + number)).collect::<String>();
    let vault = Vault::new(&[("A.md", &build_filler_terms(64)), ("B.md", "walrus")]);
    assert_eq!(vault.search_paths(&(build_filler_terms(63) + "walrus")), ["A.md", "B.md"]);
    assert_eq!(vault.search_paths(&(build_filler_terms(64) + "walrus")), ["A.md"]);
}

#[test]
fn context_search_stops_after_note_that_exceeds_limit() {
    let get_last_output_line = |note_count| {
        let vault = Vault::from_files((0..note_count).map(|number| (format!("{number}.md"), "walrus\n".repeat(2_500))));
        vault.run("search:context", json!({ "query": "walrus" })).text().lines().last().unwrap().to_owned()
    };
    // The last line reports the number of truncated characters.
    assert_ne!(get_last_output_line(2), get_last_output_line(3));
    assert_eq!(get_last_output_line(3), get_last_output_line(4));
}

#[test]
fn slow_scan_times_out() {
    let vault = Vault::from_files((0..20).map(|number| (format!("{number}.md"), "walrus")));
    vault.host.enable_fast_clock();
    vault.search("/wal+rus/").assert_error("invalid_query").assert_message_contains("3 s");
}

#[test]
fn index_wait_times_out() {
    let host = Vault::from_files((0..1_000).map(|number| (format!("{number}.md"), "walrus"))).host;
    host.enable_fast_clock();
    let vault = Vault { engine: Engine::new(host.clone(), Vault::default_options()), host, caller: Caller::default() };
    vault.search("walrus").assert_fields(json!({ "indexing": { "total": 1_000 } }));
}
