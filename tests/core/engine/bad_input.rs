//! Tests of malformed, oversized and deeply nested notes and queries.

use vaultwright::limits::MAX_FILE_BYTES;

use crate::support::{test, *};

/// Asserts that a note that starts with `prefix` is readable and that a later term is indexed.
#[track_caller]
fn assert_searchable(prefix: &str) -> Vault {
    let text = format!("{prefix}\n\nneedle\n");
    let vault = Vault::with_note(&text);
    assert_eq!(vault.search_paths("needle"), ["A.md"]);
    assert!(text.starts_with(vault.read("A").text()));
    vault
}

#[track_caller]
fn assert_invalid_yaml(yaml: &str) {
    assert_searchable(&format!("---\n{yaml}\n---"))
        .call("get_properties", json!({ "path": "A" }))
        .assert_error("invalid_argument");
}

fn build_alias_bomb() -> String {
    let format_level =
        |index: usize| format!("a{index}: &a{index} [{}]\n", vec![format!("*a{}", index - 1); 9].join(","));
    format!("a0: &a0 [lol]\n{}", (1..12).map(format_level).collect::<String>())
}

fn search_all_terms(query: &str) -> Reply {
    Vault::with_note(&format!("{}!", "a".repeat(50_000)))
        .call("search_notes", json!({ "query": query, "match": "all" }))
}

cases! {
    indexes_note_with_invalid_yaml: assert_invalid_yaml("a: [1\nb: : 2");
    indexes_note_with_list_frontmatter: assert_invalid_yaml("- a");
    indexes_note_with_yaml_alias_bomb: assert_invalid_yaml(&build_alias_bomb());
    indexes_note_with_recursive_yaml_alias: assert_searchable("---\na: &a [*a]\n---");
    indexes_note_with_deeply_nested_flow_yaml: assert_invalid_yaml(&format!("a: {}{}", "[".repeat(20_000), "]".repeat(20_000)));
    indexes_note_with_deeply_nested_block_yaml: assert_invalid_yaml(&format!("a:\n{}x", "- ".repeat(20_000)));
    indexes_deeply_nested_blockquotes: assert_searchable(&">".repeat(20_000));
    indexes_deeply_nested_lists: assert_searchable(&"- ".repeat(5_000));
    indexes_long_run_of_brackets: assert_searchable(&"[[".repeat(50_000));
    indexes_long_run_of_hashes: assert_searchable(&" #".repeat(50_000));
    indexes_note_with_very_long_token: assert_searchable(&"x".repeat(500_000));
    indexes_note_with_control_characters: assert_searchable("text\0\u{1}\u{7f}\u{2028}\u{ffff}");
    reads_invalid_canvas_as_text:
        assert_eq!(Vault::new(&[("M.canvas", "{\"no")]).run("read_note", json!({ "path": "M.canvas", "raw": true })).text(), "{\"no");
    file_over_the_limit_is_rejected:
        Vault::from_files([("A.md", vec![b'x'; MAX_FILE_BYTES as usize + 1])]).read("A").assert_error("too_large");

    a_regex_cannot_backtrack: search_all_terms("content:/(a+)+$/").assert_fields(json!({ "total": 0 }));
    rejects_oversized_regex: search_all_terms("/((a{999}){999}){999}/").assert_error("invalid_query");
    rejects_oversized_query: search_all_terms(&"word ".repeat(5_000)).assert_error("too_large");
    rejects_deeply_nested_query: search_all_terms(&format!("{}a{}", "(".repeat(2_000), ")".repeat(2_000))).assert_error("invalid_query");
    matches_query_with_many_terms: assert_eq!(
        Vault::with_note("needle").search_paths(&(0..200).fold("needle".to_owned(), |query, index| format!("{query} w{index}"))), ["A.md"]);
    deeply_nested_arguments_are_rejected:
        Vault::new(&[]).call_raw("list_notes", &"[".repeat(100_000)).assert_error("invalid_argument");
    too_many_paths_are_rejected:
        Vault::with_note("").call("read_note", json!({ "paths": vec!["A"; 500] })).assert_error("too_large");
}

#[test]
fn indexes_only_the_text_of_a_20_megabyte_drawing() {
    let data = "geometry ".repeat(20_000_000 / 9);
    let drawing = format!("---\nexcalidraw-plugin: parsed\n---\ncaption\n## Drawing\n```json\n{data}\n```\n");
    let vault = Vault::new(&[("d.excalidraw.md", &drawing), ("A.md", "geometry")]);
    assert_eq!(vault.search_paths("geometry"), ["A.md"]);
    assert_eq!(vault.search_paths("caption"), ["d.excalidraw.md"]);
}

#[test]
fn overlong_line_preserves_later_line_numbers() {
    let vault = assert_searchable(&"größe ".repeat(200_000));
    vault.search("needle").assert_fields(json!({ "hits": [{ "line": 3 }] }));
    vault.search("größe").assert_fields(json!({ "total": 0 }));
}

#[crate::support::test]
fn skips_token_with_only_a_combining_mark() {
    let vault = Vault::with_note("🗂\u{fe0f} video é");
    let reply = vault.call("search_notes", json!({ "query": "\u{fe0f} video", "match": "all" }));
    assert_eq!(reply.get_paths("hits"), ["A.md"]);
}

#[crate::support::test]
fn vault_over_memory_limit_is_readable_and_reported() {
    let host = Vault::from_files((0..1_000).map(|number| (format!("N{number:03}.md"), "walrus"))).host;
    let engine = vaultwright::Engine::new(host.clone(), Vault::default_options()).with_memory_limit(100.0);
    futures_lite::future::block_on(engine.load());
    let vault = Vault { host: host.clone(), engine, caller: Default::default() };
    assert!(host.notices().concat().contains("more text than Vaultwright can index"));
    vault.search("walrus").assert_fields(json!({ "total": 480, "skipped": { "not_indexed": 520 } }));
    assert_eq!(vault.read("N999").text(), "walrus");
    vault.call("move_note", json!({ "path": "N000", "to": "B", "confirm": true })).assert_error("too_large");
}
