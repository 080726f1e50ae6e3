//! Tests of note, file and directory listings, and of the vault overview.

use crate::support::{test, *};

fn create_vault() -> Vault {
    Vault::new(&[
        ("b.md", "---\nrank: 10\n---\n#x"),
        ("Dir/Sub/c.md", "#x #y"),
        ("a.md", "---\nrank: 9\n---\n"),
        ("Dir/p.png", ""),
        ("Dir 2/d.md", ""),
        (".trash/gone.md", ""),
        ("node_modules/x/README.md", ""),
    ])
}

#[track_caller]
fn assert_listing(arguments: Value, expected: &[&str]) {
    assert_eq!(create_vault().call("list_notes", arguments).get_paths("notes"), expected);
}

const NESTED_NOTE: &str = "Dir/Sub/c.md";
const SIBLING_NOTE: &str = "Dir 2/d.md";

cases! {
    sorts_notes_by_path: assert_listing(json!({}), &[SIBLING_NOTE, NESTED_NOTE, "a.md", "b.md"]);
    directory_filter_is_recursive_and_excludes_prefix_matches: assert_listing(json!({ "folder": "Dir" }), &[NESTED_NOTE]);
    sorts_newest_first: assert_listing(json!({ "sort": "-modified" }), &[SIBLING_NOTE, "a.md", NESTED_NOTE, "b.md"]);
    sorts_oldest_first: assert_listing(json!({ "sort": "created" }), &["b.md", NESTED_NOTE, "a.md", SIBLING_NOTE]);
    a_property_sorts_as_a_number: assert_listing(json!({ "sort": "rank" }), &["a.md", "b.md", SIBLING_NOTE, NESTED_NOTE]);
    notes_without_property_sort_last: assert_listing(json!({ "sort": "-rank" }), &["b.md", "a.md", SIBLING_NOTE, NESTED_NOTE]);
    out_of_range_cursor_returns_empty_page: assert_listing(json!({ "cursor": "99" }), &[]);
    unknown_sort_is_rejected: create_vault().call("list_notes", json!({ "sort": "nope" })).assert_error("invalid_argument");
    rejects_invalid_cursor: create_vault().call("list_notes", json!({ "cursor": "x" })).assert_error("invalid_argument");
    an_empty_vault_has_no_notes: Vault::new(&[]).call("list_notes", json!({})).assert_fields(json!({ "total": 0, "notes": [] }));
    a_note_has_a_title_a_time_and_a_size: Vault::with_note("é").call("list_notes", json!({})).assert_fields(
        json!({ "notes": [{ "title": "A", "modified": "2027-03-10T12:00:00", "size": 2, "unreadable": null }] }));
    files_include_attachments:
        assert_eq!(create_vault().call("list_files", json!({ "folder": "Dir" })).get_paths("files"), [NESTED_NOTE, "Dir/p.png"]);
    filters_files_by_extension:
        assert_eq!(create_vault().call("list_files", json!({ "extension": ".PNG" })).get_paths("files"), ["Dir/p.png"]);
    directories_count_their_notes: create_vault().with_node("Dir/Void", Node::Folder).call("list_folders", json!({ "folder": "Dir" }))
        .assert_fields(json!({ "folders": [{ "path": "Dir/Sub", "notes": 1 }, { "path": "Dir/Void", "notes": 0 }] }));
}

#[test]
fn unreadable_notes_are_listed_and_marked() {
    let vault = Vault::from_files([("Latin.md", b"caf\xe9")]).with_node("Cloud.md", Node::Evicted(None));
    let reply = vault.call("list_notes", json!({}));
    assert_eq!(reply.get_paths("notes"), ["Cloud.md", "Latin.md"]);
    assert!(reply.get_column("notes", "unreadable").iter().all(|reason| !reason.is_empty()));
}

#[test]
fn pagination_is_complete_with_excessive_limit() {
    let paths: Vec<String> = (0..1_200).map(|index| format!("A rather long name for note {index:04}.md")).collect();
    let vault = Vault::from_files(paths.iter().map(|path| (path, "")));
    let (mut listed_paths, mut cursor) = (Vec::new(), Value::Null);
    while listed_paths.is_empty() || !cursor.is_null() {
        let reply = vault.call("list_notes", json!({ "limit": 1_000_000, "cursor": cursor }));
        listed_paths.extend(reply.assert_fields(json!({ "total": 1_200 })).get_paths("notes"));
        cursor = reply.json["next"].clone();
    }
    assert_eq!(listed_paths, paths);
}

#[test]
fn overview_summarizes_vault() {
    let reply = create_vault().call("vault_overview", json!({}));
    reply.assert_fields(json!({
        "vault": "Test",
        "today": "2027-03-10",
        "weekday": "Wednesday",
        "counts": { "notes": 4, "other_files": 1, "folders": 3, "tags": 2 },
        "tags": [{ "tag": "x", "notes": 2 }, { "tag": "y", "notes": 1 }],
    }));
    assert_eq!(reply.get_paths("recent"), [SIBLING_NOTE, "a.md", NESTED_NOTE, "b.md"]);
}

#[test]
fn today_is_the_local_date() {
    let vault = create_vault();
    vault.host.set_clock(parse_timestamp_ms("2027-03-10T23:30:00"), 60);
    vault.call("vault_overview", json!({})).assert_fields(json!({ "today": "2027-03-11" }));
}
