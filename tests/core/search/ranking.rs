//! Tests of matching, ranking and hit fields in `search_notes`.

use crate::support::{test, *};

/// Asserts that `query` returns the `expected` paths in order.
#[track_caller]
fn assert_hits(files: &[(&str, &str)], query: &str, expected: &[&str]) {
    assert_eq!(Vault::new(files).search_paths(query), expected);
}

#[track_caller]
fn assert_hit_fields(text: &str, query: &str, expected: Value) {
    Vault::with_note(text).search(query).assert_fields(json!({ "hits": [expected] }));
}

fn search_books(arguments: Value) -> Reply {
    let vault = Vault::new(&[
        (".obsidian/app.json", r#"{"userIgnoreFilters":["Archive/","/draft/"]}"#),
        (".obsidian/templates.json", r#"{"folder":"Templates"}"#),
        ("B.md", "---\nrating: 10\nread: 2026-05-01\n---\nbook"),
        ("A.md", "---\nrating: 9\n---\nbook"),
        ("Log/2026-07-04.md", "book"),
        ("Archive/Old.md", "book"),
        ("A draft.md", "book"),
        ("Templates/T.md", "book"),
    ]);
    let mut merged_arguments = json!({ "query": "book", "sort": "path" });
    merged_arguments.as_object_mut().unwrap().extend(arguments.as_object().unwrap().clone());
    vault.call("search_notes", merged_arguments)
}

#[track_caller]
fn assert_book_hits(arguments: Value, expected: &[&str]) {
    assert_eq!(search_books(arguments).get_paths("hits"), expected);
}

const LOG: &str = "Log/2026-07-04.md";

cases! {
    more_matching_terms_rank_higher: assert_hits(&[("A.md", "red hen"), ("B.md", "red fox")], "red fox", &["B.md", "A.md"]);
    rare_term_ranks_higher:
        assert_hits(&[("A.md", "cell"), ("B.md", "cell"), ("C.md", "golgi")], "cell golgi", &["C.md", "A.md", "B.md"]);
    title_match_ranks_first:
        assert_hits(&[("A.md", "# Osmosis\nosmosis osmosis"), ("Osmosis.md", "water")], "osmosis", &["Osmosis.md", "A.md"]);
    alias_match_ranks_above_body_match:
        assert_hits(&[("A.md", "tca tca tca"), ("B.md", "---\naliases: [TCA]\n---\n")], "tca", &["B.md", "A.md"]);
    matches_title_of_stop_words: assert_hits(&[("To be.md", ""), ("A.md", "x")], "To be", &["To be.md"]);
    matches_title_with_query_syntax: assert_hits(&[("A -B (c).md", "")], "A -B (c)", &["A -B (c).md"]);
    breaks_ties_by_path: assert_hits(&[("B.md", "fox"), ("C.md", "fox"), ("A.md", "fox")], "fox", &["A.md", "B.md", "C.md"]);
    matches_natural_language_question:
        assert_hits(&[("A.md", "Enzymes lower it."), ("B.md", "What is the time?")], "What do the enzymes do?", &["A.md"]);
    unknown_term_has_no_hits: assert_hits(&[("A.md", "fox")], "zeppelin", &[]);
    a_canvas_is_searched_by_its_text:
        assert_hits(&[("M.canvas", r#"{"nodes":[{"id":"1","type":"text","text":"a\nfox"}]}"#)], "fox", &["M.canvas"]);
    a_canvas_is_not_searched_by_its_syntax: assert_hits(&[("M.canvas", r#"{"nodes":[]}"#)], "nodes", &[]);

    hit_lists_missing_terms: assert_hit_fields("enzyme kinetics", "enzyme kinetics overview", json!({ "missing": ["overview"] }));
    stop_words_are_never_missing: assert_hit_fields("enzyme", "what is the enzyme", json!({ "missing": null }));
    lists_at_most_three_missing_terms:
        assert_hit_fields("enzyme", "enzyme oak elm fir yew", json!({ "missing": ["oak", "elm", "fir"] }));
    a_hit_has_its_heading_and_line: assert_hit_fields("# A\nx\n## B\nthe fox\n", "fox", json!({ "heading": "B", "line": 4 }));
    line_numbers_are_correct_with_crlf: assert_hit_fields("\u{feff}# T\r\nx\r\nfox\r\n", "fox", json!({ "heading": "T", "line": 3 }));
    snippet_uses_line_with_most_terms: assert_hit_fields("red\n\nfox\n\nred fox\n", "red fox", json!({ "line": 5 }));
    corrects_and_reports_misspelling: Vault::with_note("mitochondria").search("mitochondira")
        .assert_fields(json!({ "total": 1, "corrected": { "mitochondira": "mitochondria" } }));
    does_not_correct_indexed_term: assert_hits(&[("A.md", "trial"), ("B.md", "trail")], "trail", &["B.md"]);

    excluded_files_and_templates_are_skipped: assert_book_hits(json!({}), &["A.md", "B.md", LOG]);
    directory_argument_includes_templates: assert_book_hits(json!({ "folder": "Templates" }), &["Templates/T.md"]);
    path_filter_includes_templates: assert_book_hits(json!({ "query": "book path:Templates" }), &["Templates/T.md"]);
    all_mode_includes_templates: assert_book_hits(json!({ "match": "all" }), &["A.md", "B.md", LOG, "Templates/T.md"]);
    date_range_matches_property: assert_book_hits(json!({ "since": "2026-05-01", "until": "2026-05-01" }), &["B.md"]);
    date_range_matches_file_name: assert_book_hits(json!({ "since": "2026-07-01", "until": "2026-07-31" }), &[LOG]);
    date_range_matches_modification_time: assert_book_hits(json!({ "since": "today" }), &["A.md", "B.md", LOG]);
    date_range_may_have_no_hits: assert_book_hits(json!({ "since": "tomorrow" }), &[]);
    date_range_needs_no_terms: assert_book_hits(json!({ "query": "", "until": "2026-06-01" }), &["B.md"]);
    rejects_reversed_date_range: search_books(json!({ "since": "today", "until": "yesterday" })).assert_error("invalid_argument");
    hits_sort_by_path_descending: assert_book_hits(json!({ "sort": "-path" }), &[LOG, "B.md", "A.md"]);
    hits_sort_by_time: assert_book_hits(json!({ "sort": "-modified" }), &[LOG, "A.md", "B.md"]);
    hits_sort_by_a_property: assert_book_hits(json!({ "sort": "-rating" }), &["B.md", "A.md", LOG]);
    hits_include_requested_fields: search_books(json!({ "fields": ["rating"], "limit": 1 }))
        .assert_fields(json!({ "hits": [{ "fields": { "rating": 9 } }] }));
    filter_only_query_with_fields_omits_snippets: search_books(json!({ "query": "[rating:>9]", "fields": ["read"] }))
        .assert_fields(json!({ "hits": [{ "snippet": null, "fields": { "read": "2026-05-01" } }] }));
    empty_query_is_rejected: search_books(json!({ "query": " " })).assert_error("invalid_query");
}

#[test]
fn ten_of_2000_hits_fit_in_3000_bytes() {
    let text = format!("# Über Membranen\n{0}cell {0}", "größere \"Wörter\" ".repeat(12));
    let vault = Vault::from_files((0..2_000).map(|index| (format!("Biology/Lecture {index:04}.md"), text.as_str())));
    let reply = vault.search("cell");
    let snippets = reply.assert_fields(json!({ "total": 2_000, "next": "10" })).get_column("hits", "snippet");
    assert_eq!(snippets.len(), 10);
    assert!(snippets.iter().all(|snippet| snippet.contains("cell") && snippet.chars().count() >= 60), "{snippets:?}");
    assert!(reply.json.to_string().len() < 3_000, "{}", reply.json);
}

#[test]
fn pages_concatenate_to_full_result() {
    let vault = Vault::from_files((0..25).map(|index| (format!("{index}.md"), "cell ".repeat(1 + index % 4))));
    let get_page = |cursor: &str, limit: u32| {
        vault.call("search_notes", json!({ "query": "cell", "cursor": cursor, "limit": limit })).get_paths("hits")
    };
    assert_eq!([get_page("", 10), get_page("10", 10), get_page("20", 10)].concat(), get_page("", 25));
}

#[test]
fn or_query_with_curly_quotes_respects_directory() {
    let directory = "Projects/PRJ-002 Network";
    let notes = [("a", "VPN"), ("b", "dns"), ("c", "a Mac Studio"), ("d", "Studio for a Mac")];
    let files = notes.map(|(name, text)| (format!("{directory}/{name}.md"), text));
    let vault = Vault::from_files(files.into_iter().chain([("Other.md".into(), "VPN")]));
    let arguments = json!({ "query": "VPN OR DNS OR “Mac Studio”", "folder": directory, "sort": "path" });
    let expected = ["a", "b", "c"].map(|name| format!("{directory}/{name}.md"));
    assert_eq!(vault.call("search_notes", arguments).get_paths("hits"), expected);
}

#[test]
fn reports_unreadable_note_count() {
    let vault = Vault::with_note("fox").with_node("B.md", Node::Evicted(None));
    vault.search("fox").assert_fields(json!({ "total": 1, "skipped": { "not_downloaded": 1 } }));
}
