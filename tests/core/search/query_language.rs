//! Tests of Obsidian's search operators.

use crate::support::*;

fn search_in_mode(query: &str, mode: &str) -> Reply {
    let vault = Vault::new(&[
        ("One.md", "---\nstatus: open\nrating: 4\ndue: 2027-01-05\n---\nred fox\n\n- [ ] buy milk\n#pet/dog\n"),
        ("Two.md", "---\nstatus: [done, old]\nrating: 10\ndue:\n---\nRed hen\nfox den\n\n- [x] buy eggs\n#wild/pet\n"),
        ("Zoo/Three.md", "# North\nred\n\nfox\n# South\nhen 2027 one, say \"hi\" #petal\n"),
        ("Zoo/map.png", ""),
    ]);
    vault.call("search_notes", json!({ "query": query, "match": mode }))
}

/// Asserts the hits of `query`. `expected` contains the file names, sorted by path.
#[track_caller]
fn assert_hits_in_mode(mode: &str, query: &str, expected: &str) {
    let mut paths = search_in_mode(query, mode).get_paths("hits");
    paths.sort();
    let names: Vec<&str> = paths.iter().map(|path| path.trim_start_matches("Zoo/").trim_end_matches(".md")).collect();
    assert_eq!(names.join(" "), expected, "{query} in mode {mode}");
}

/// Asserts that `query` has the `expected` hits in both search modes.
#[track_caller]
fn assert_hits(query: &str, expected: &str) {
    assert_hits_in_mode("best", query, expected);
    assert_hits_in_mode("all", query, expected);
}

cases! {
    best_mode_requires_one_term: assert_hits_in_mode("best", "milk eggs", "One Two");
    all_mode_requires_every_term: assert_hits_in_mode("all", "fox eggs", "Two");
    all_mode_matches_substrings: assert_hits_in_mode("all", "ilk", "One");
    all_mode_does_not_correct_spelling: assert_hits_in_mode("all", "nortth", "");
    or_matches_either_operand: assert_hits("milk OR eggs", "One Two");
    or_has_lowest_precedence: assert_hits("hen eggs OR milk", "One Two");
    negation_excludes_matches: assert_hits("fox -hen", "One");
    supports_negation_only_query: assert_hits("-milk", "Two Three");
    negation_applies_to_group: assert_hits("fox -(milk OR eggs)", "Three");
    a_group_filters: assert_hits("hen (milk OR eggs)", "Two");
    phrase_requires_term_order: assert_hits("\"red fox\"", "One");
    curly_quotes_delimit_phrase: assert_hits("“red hen”", "Two");
    phrase_supports_escaped_quotes: assert_hits(r#""say \"hi\"""#, "Three");
    a_regex_ignores_case: assert_hits("/RED (fox|hen)/", "One Two");
    regex_supports_character_classes: assert_hits(r"/hen \d{4}/", "Three");
    file_operator_matches_name: assert_hits("file:one", "One");
    file_operator_ignores_directory: assert_hits("file:zoo", "");
    file_operator_matches_attachments: assert_hits("file:.png", "map.png");
    path_operator_matches_directory: assert_hits("path:zoo/", "Three map.png");
    content_operator_ignores_name: assert_hits("content:three", "");
    content_operator_matches_text: assert_hits("content:milk", "One");
    tag_operator_matches_nested_tags_by_prefix: assert_hits("tag:pet", "One");
    tag_operator_ignores_hash_and_case: assert_hits("tag:#PET/dog", "One");
    line_operator_requires_same_line: assert_hits("line:(red fox)", "One");
    negated_line_operator_requires_no_matching_line: assert_hits("-line:(red fox)", "Two Three");
    block_operator_requires_same_paragraph: assert_hits("block:(red fox)", "One Two");
    section_spans_paragraphs: assert_hits("section:(red fox)", "One Two Three");
    section_ends_at_a_heading: assert_hits("section:(fox hen)", "Two");
    task_operator_matches_any_task: assert_hits("task:buy", "One Two");
    task_operator_ignores_other_lines: assert_hits("task:fox", "");
    task_todo_matches_open_tasks: assert_hits("task-todo:buy", "One");
    task_done_matches_completed_tasks: assert_hits("task-done:buy", "Two");
    empty_phrase_matches_any_task: assert_hits("task-todo:\"\"", "One");
    match_case_is_case_sensitive: assert_hits("match-case:Red", "Two");
    ignore_case_is_case_insensitive: assert_hits("ignore-case:MILK", "One");
    operator_names_ignore_case: assert_hits("TAG:pet", "One");
    matches_property_existence: assert_hits("[status]", "One Two");
    matches_property_absence: assert_hits("-[status]", "Three");
    matches_property_value: assert_hits("[status:open]", "One");
    matches_any_list_element: assert_hits("[status:old]", "Two");
    property_value_supports_or: assert_hits("[status:open OR done]", "One Two");
    property_value_supports_regex: assert_hits("[status:/^do/]", "Two");
    null_matches_empty_property: assert_hits("[due:null]", "Two");
    compares_with_greater_than: assert_hits("[rating:>4]", "Two");
    compares_with_greater_or_equal: assert_hits("[rating:>=4]", "One Two");
    compares_with_less_than: assert_hits("[rating:<10]", "One");
    compares_with_less_or_equal: assert_hits("[rating:<=10]", "One Two");
    dates_compare: assert_hits("[due:<2027-02-01]", "One");
    filters_combine: assert_hits("fox [rating:>1] -tag:pet", "Two");

    unmatched_quote_is_literal: assert_hits_in_mode("best", "5\" milk", "One");
    unmatched_parenthesis_is_literal: assert_hits_in_mode("best", "milk :) (really", "One");
    unmatched_bracket_is_literal: assert_hits_in_mode("best", "[milk", "One");
    unknown_operator_is_literal: assert_hits_in_mode("best", "reminder: milk", "One");
    rejects_invalid_regex: search_in_mode("/(a/", "all").assert_error("invalid_query");
}
