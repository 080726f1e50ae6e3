//! Tests of filters, columns, sorting, grouping, summaries and pagination.

use vaultwright::Grant;

use super::{BOOKS, create_library_vault, evaluate_expression, join_row_names, query_base};
use crate::support::{test, *};

#[track_caller]
fn assert_rows(mut view: Value, expected: &str) -> Reply {
    view["type"] = "table".into();
    let reply = query_base(&create_library_vault(), json!({ "filters": "file.inFolder('Books')", "views": [view] }));
    assert_eq!(join_row_names(&reply), expected);
    reply
}

fn sort_descending(property: &str) -> Value {
    json!({ "property": property, "direction": "DESC" })
}

cases! {
    applies_base_and_view_filters: assert_rows(json!({ "filters": "rating > 3 || !rating" }), "Blank Dune Susan");
    filters_nest: assert_rows(json!({ "filters": { "or": ["rating == 3", { "and": ["read", "rating < 5"] }] } }), "Emma Susan");
    not_filter_excludes_all_operands: assert_rows(json!({ "filters": { "not": ["read", "rating == 3"] } }), "Blank");
    nulls_sort_last_ascending: assert_rows(json!({ "sort": [{ "property": "rating" }] }), "Emma Susan Dune Blank");
    nulls_sort_last_descending: assert_rows(json!({ "sort": [sort_descending("note.rating")] }), "Dune Susan Emma Blank");
    secondary_sort_breaks_ties: assert_rows(json!({ "sort": [sort_descending("author"), sort_descending("rating")] }), "Susan Emma Dune Blank");
    applies_limit_after_sort: assert_rows(json!({ "sort": [sort_descending("rating")], "limit": 2 }), "Dune Susan").assert_fields(json!({ "total": 2 }));
}

#[test]
fn defaults_to_first_view_with_any_line_endings() {
    for text in [BOOKS.to_owned(), format!("\u{feff}{}", BOOKS.replace('\n', "\r\n"))] {
        let vault = create_library_vault();
        vault.write_externally("Books.base", &text);
        let rows =
            [json!(["Dune", 5, 10]), json!(["Susan", 4, 8]), json!(["Emma", 3, 6]), json!(["Blank", null, null])];
        let rows = rows.map(|values| json!({ "values": values }));
        let expected = json!({ "total": 4, "columns": ["file.name", "Stars", "double"], "rows": rows });
        vault.call("query_base", json!({ "path": "Books.base" })).assert_fields(expected);
    }
}

#[test]
fn this_defaults_to_base_file() {
    let vault = create_library_vault();
    let query_for_author =
        |this| vault.call("query_base", json!({ "path": "Books.base", "view": "By this", "this": this }));
    assert_eq!(
        [join_row_names(&query_for_author("Jane")), join_row_names(&query_for_author("Frank"))],
        ["Emma Susan", "Dune"]
    );
    vault.write_externally("Self.base", "filters: file == this.file\n");
    assert_eq!(join_row_names(&vault.call("query_base", json!({ "path": "Self" }))), "Self.base");
    query_base(&vault, json!({ "filters": "author == this" }))
        .assert_error("invalid_query")
        .assert_message_contains("`this`");
}

#[test]
fn invalid_arguments_return_specific_errors() {
    let vault = create_library_vault();
    let reply = vault.call("query_base", json!({ "path": "Books.base", "view": "Worst" }));
    reply.assert_fields(json!({ "error": "not_found", "candidates": ["Best", "By this"] }));
    vault.call("query_base", json!({})).assert_error("invalid_argument");
    vault.call("query_base", json!({ "path": "Books/Dune.md" })).assert_error("invalid_path");
}

#[test]
fn row_error_fails_query_and_names_file() {
    let vault = create_library_vault();
    vault.write_externally("Books/Odd.md", "---\nrating: high\n---\n");
    query_base(&vault, json!({ "filters": "rating * 2 > 1" }))
        .assert_error("invalid_query")
        .assert_message_contains("rating * 2")
        .assert_message_contains("Odd.md");
}

#[test]
fn computes_totals_and_summaries_per_group() {
    let view = json!({ "groupBy": sort_descending("author"), "summaries": { "rating": "Sum" } });
    let build_group =
        |name: Value, total, sum| json!({ "group": name, "total": total, "summaries": [{ "value": sum }] });
    let groups =
        [build_group("[[Jane]]".into(), 2, 7), build_group("[[Frank]]".into(), 1, 5), build_group(Value::Null, 1, 0)];
    assert_rows(view, "Emma Susan Dune Blank")
        .assert_fields(json!({ "groups": groups, "summaries": [{ "value": 12 }] }));
}

#[test]
fn equivalent_values_share_one_group() {
    let get_group_totals = |values: &[&str]| {
        let notes =
            values.iter().enumerate().map(|(index, value)| (format!("{index}.md"), format!("---\nk: {value}\n---\n")));
        let vault = Vault::from_files(notes.chain([("F/Jo.md".into(), String::new())]));
        let reply = query_base(&vault, json!({ "filters": "file.hasProperty('k')", "groupBy": "k" }));
        reply.json["groups"].as_array().unwrap().iter().map(|group| group["total"].clone()).collect::<Value>()
    };
    assert_eq!(get_group_totals(&["Todo", "todo", "Todo"]), json!([2, 1]));
    assert_eq!(get_group_totals(&["'[[Jo]]'", "'[[Jo Li]]'", "'[[F/Jo|Joe]]'", "['[[jo]]']"]), json!([3, 1]));
    assert_eq!(get_group_totals(&["''", "[]", "null", "''"]), json!([4]));
}

#[test]
fn strings_sort_naturally_and_links_by_name() {
    let reply =
        evaluate_expression(&Vault::with_note(""), "[['b', 'A10', 'a9'].sort(), [link('Jo Li'), link('Jo')].sort()]");
    reply.assert_fields(json!({ "rows": [{ "values": [[["a9", "A10", "b"], ["[[Jo]]", "[[Jo Li]]"]]] }] }));
}

#[test]
fn a_link_to_a_day_or_month_sorts_among_dates() {
    let reply =
        evaluate_expression(&Vault::with_note(""), "[date('2023-01-01'), link('2022-04'), link('2021-05-06')].sort()");
    reply.assert_fields(json!({ "rows": [{ "values": [["[[2021-05-06]]", "[[2022-04]]", "2023-01-01"]] }] }));
}

#[test]
fn computes_each_summary_function() {
    let vault = create_library_vault();
    let query_summary = |column: &str, name: &str| {
        let views = json!([{ "summaries": { column: name } }]);
        let custom_summaries = json!({ "Own": "values.filter(value).length * 10" });
        query_base(
            &vault,
            json!({ "filters": "file.inFolder('Books')", "summaries": custom_summaries, "views": views }),
        )
    };
    let expected = json!({
        "rating": { "Average": 4, "Min": 3, "Max": 5, "Sum": 12, "Range": 2, "Median": 4, "Own": 30,
            "Stddev": (2f64 / 3.0).sqrt() },
        "on": { "Earliest": "2020-01-01", "Latest": "2020-01-11", "Range": "10 days" },
        "read": { "Checked": 2, "Unchecked": 1 },
        "author": { "Empty": 1, "Filled": 3, "Unique": 2 },
    });
    for (column, summaries) in expected.as_object().unwrap() {
        for (name, value) in summaries.as_object().unwrap() {
            query_summary(column, name).assert_fields(json!({ "summaries": [{ "summary": name, "value": value }] }));
        }
    }
    query_summary("rating", "Mode").assert_error("invalid_query").assert_message_contains("Mode");
}

#[test]
fn pagination_returns_each_row_once() {
    let vault = create_library_vault();
    let first_page = vault.call("query_base", json!({ "path": "Books.base", "limit": 3 }));
    let second_page =
        vault.call("query_base", json!({ "path": "Books.base", "limit": 3, "cursor": first_page.json["next"] }));
    assert_eq!([join_row_names(&first_page), join_row_names(&second_page)], ["Dune Susan Emma", "Blank"]);
    second_page.assert_fields(json!({ "total": 4, "next": null }));
}

#[test]
fn excludes_hidden_notes_from_rows_links_and_backlinks() {
    let hidden = [("Secret/S.md", "---\nk: 1\n---\n[[A]]"), ("Secret/S.base", "filters: 'true'")];
    let vault = Vault::from_files([("A.md", "[[S]] ![[S.base]]")].into_iter().chain(hidden));
    let probe = "[file.backlinks.length, file('Secret/S.md').path, link('S').asFile().path, \
        file.links[0].asFile().properties.k, link('S').linksTo(file), file.hasLink('Secret/S'), link('S') == 'Secret/S']";
    let assert_values = |vault: &Vault, values: Value| {
        assert_eq!(evaluate_expression(vault, probe).json["rows"][0]["values"][0], values)
    };
    assert_values(&vault, json!([1, "Secret/S.md", "Secret/S.md", 1, true, true, true]));

    let vault = vault.with_grant(Grant { deny: vec!["Secret".into()], ..Grant::default() });
    assert_values(&vault, json!([0, null, null, null, false, false, false]));
    query_base(&vault, json!({ "filters": "true" })).assert_fields(json!({ "total": 1 }));
    vault.call("query_base", json!({ "path": "Secret/S.base" })).assert_error("not_found");
    vault.call("query_base", json!({ "yaml": "filters: 'true'", "this": "Secret/S.md" })).assert_error("not_found");
    assert_eq!(vault.read("A.md").texts.len(), 1);
}
