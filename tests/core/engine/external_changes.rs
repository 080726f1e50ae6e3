//! Tests of synchronization with external file system changes.

use futures_lite::future::block_on;
use vaultwright::Engine;
use vaultwright::host::EngineOptions;

use crate::support::{test, *};

/// Applies `change` to a new vault and reports `reported_paths` to the engine.
fn apply_external_change(change: impl FnOnce(&MemoryHost), reported_paths: &[&str]) -> Vault {
    let vault = Vault::new(&[("A.md", "fox [[B]] [[New]]"), ("Dir/B.md", "hen")]);
    change(&vault.host);
    vault.notify_changed(reported_paths);
    vault
}

#[track_caller]
fn assert_hits_after_change(change: impl FnOnce(&MemoryHost), reported_paths: &[&str], query: &str, expected: &[&str]) {
    assert_eq!(apply_external_change(change, reported_paths).search_paths(query), expected);
}

cases! {
    indexes_created_note: assert_hits_after_change(|host| host.write("C.md", "#fresh"), &["C.md"], "tag:fresh", &["C.md"]);
    indexes_created_directory_recursively: assert_hits_after_change(|host| host.write("X/Y/C.md", "owl"), &["X"], "owl", &["X/Y/C.md"]);
    edit_adds_terms: assert_hits_after_change(|host| host.write("A.md", "owl"), &["A.md"], "owl", &["A.md"]);
    edit_removes_terms: assert_hits_after_change(|host| host.write("A.md", "owl"), &["A.md"], "fox", &[]);
    removes_deleted_note_from_index: assert_hits_after_change(|host| host.remove("A.md"), &["A.md"], "fox", &[]);
    removes_notes_of_deleted_directory: assert_hits_after_change(|host| host.remove("Dir"), &["Dir"], "hen", &[]);
    reindexes_notes_of_renamed_directory: assert_hits_after_change(|host| host.rename("Dir", "To"), &["Dir", "To"], "hen", &["To/B.md"]);
    removes_trashed_note_from_index:
        assert_hits_after_change(|host| host.rename("A.md", ".trash/A.md"), &["A.md", ".trash/A.md"], "fox", &[]);
    reloads_settings_without_change_event:
        assert_hits_after_change(|host| host.write(".obsidian/app.json", r#"{"userIgnoreFilters":["Dir/"]}"#), &[], "hen", &[]);
    read_detects_unreported_edit: assert_eq!(apply_external_change(|host| host.write("A.md", "owl"), &[]).read("A").text(), "owl");
    read_detects_unreported_creation: assert_eq!(apply_external_change(|host| host.write("C.md", "owl"), &[]).read("C").text(), "owl");
    read_detects_unreported_deletion: apply_external_change(|host| host.remove("A.md"), &[]).read("A.md").assert_error("not_found");
    created_note_resolves_link: apply_external_change(|host| host.write("New.md", ""), &["New.md"])
        .call("get_links", json!({ "path": "New" })).assert_fields(json!({ "backlinks": [{ "path": "A.md" }] }));
    a_deletion_breaks_a_link: apply_external_change(|host| host.remove("Dir/B.md"), &["Dir/B.md"])
        .call("list_unresolved_links", json!({})).assert_fields(json!({ "total": 2 }));
}

#[test]
fn call_before_initial_load_builds_index() {
    let host = Vault::new(&[("Dir/A.md", "fox")]).host;
    let vault = Vault { engine: Engine::new(host.clone(), Vault::default_options()), host, caller: Default::default() };
    vault.search("fox").assert_fields(json!({ "total": 1, "indexing": null }));
    block_on(vault.engine.load());
    assert_eq!(vault.search_paths("fox"), ["Dir/A.md"]);
}

#[test]
fn a_note_that_crashed_a_core_is_skipped_until_it_changes() {
    let vault = Vault::open(
        &Vault::with_note("fox").host,
        EngineOptions { skip: vec!["A.md".into()], ..Vault::default_options() },
    );
    vault.search("fox").assert_fields(json!({ "total": 0 }));
    vault.host.write("A.md", "fox again");
    vault.notify_changed(&["A.md"]);
    assert_eq!(vault.search_paths("fox"), ["A.md"]);
}
