//! Tests that regular expressions have JavaScript semantics, in queries and in Obsidian's "Excluded files" setting.

use crate::support::{test, *};

#[track_caller]
fn assert_matches(pattern: &str, matching: &[&str], non_matching: &[&str]) {
    for (texts, total) in [(matching, 1), (non_matching, 0)] {
        for text in texts {
            let reply = Vault::with_note(text).search(&format!("content:/{pattern}/"));
            assert_eq!(reply.json["total"], total, "/{pattern}/ in {text:?}: {}", reply.json);
        }
    }
}

#[track_caller]
fn assert_patterns_rejected(patterns: &[&str]) {
    for pattern in patterns {
        Vault::with_note("a").search(&format!("/{pattern}/")).assert_error("invalid_query");
    }
}

cases! {
    negated_empty_class_matches_any_character: assert_matches("a[^]b", &["a\nb", "a]b"], &["ab"]);
    empty_class_matches_nothing: assert_matches("a[]|b]", &["b]"], &["a", "a]", "ab"]);
    slash_in_class_does_not_terminate_regex: assert_matches(r"^a\/[^/]+[\]/]c$", &["a/b/c", "a/b]c"], &["a/b/b/c"]);
    s_flag_makes_dot_match_newline: for (query, total) in [("/a.b/s", 1), ("/a.b/gi", 0)] {
        Vault::with_note("a\nb").search(query).assert_fields(json!({ "total": total }));
    };
    a_match_may_span_a_long_note: assert_matches("alpha[^]*omega", &[&format!("alpha{}omega", "\nfiller".repeat(30_000))], &[]);
    end_anchor_does_not_match_inside_long_line: assert_matches("a$", &[], &[&format!("{}b", "a".repeat(200_000))]);
    supports_control_escape: assert_matches(r"a\cJb[\ci]c", &["a\nb\tc"], &["acJb\tc"]);
    supports_backspace_in_class: assert_matches(r"a[\b]c", &["a\u{8}c"], &["abc"]);
    word_boundary_is_ascii_only: assert_matches(r"\bber\b", &["über"], &["aber"]);
    incomplete_quantifier_is_literal: assert_matches("x{2|y{2,z}|{a}", &["x{2", "y{2,z}", "{a}"], &["xx", "yy"]);
    supports_counted_quantifiers: assert_matches("^x{2}y{1,}z{1,2}$", &["xxyzz"], &["xyz", "xxyzzz"]);
    dash_before_class_escape_is_literal: assert_matches(r"^[.-\w]+$", &["a-b.c"], &["a:b", "a/b"]);
    dash_after_class_escape_is_literal: assert_matches(r"^[\d-x]+$", &["1-x"], &["a"]);
    a_range_may_end_in_a_dash: assert_matches("^[+--]+$", &["+,-"], &["."]);
    range_may_start_with_dash: assert_matches("^[--0]+$", &["-.0"], &[","]);
    trailing_dash_is_literal: assert_matches("^[a-c-]+$", &["b-"], &["d"]);
    classes_have_no_operators: assert_matches("^[a&&b~~[]+$", &["a&b~["], &["c"]);
    supports_ranges_of_code_point_escapes: assert_matches(r"^[\x31-\u0033\u{3b1}-\u{3b3}]+$", &["2β"], &["4", "-"]);
    unknown_escape_is_literal: assert_matches(r"\a\z\é\<\xg", &["azé<xg"], &["\u{7}"]);
    supports_unicode_property: assert_matches(r"^\p{Greek}+$", &["αβ"], &["ab"]);
    rejects_invalid_javascript_syntax: assert_patterns_rejected(&["a[", "[b-a]", "a{2,1}"]);
    control_escape_without_its_letter_is_rejected: assert_patterns_rejected(&[r"\c", r"[\c2]"]);
    rejects_backreferences_and_lookaround: assert_patterns_rejected(&[r"(a)\1", r"(?<n>a)\k<n>", "a(?=b)"]);
}

fn create_vault_with_exclusions(filters: &[&str]) -> Vault {
    let settings = json!({ "userIgnoreFilters": filters }).to_string();
    Vault::new(&[(".obsidian/app.json", &settings), ("{old}/A.md", "book"), ("é.md", "book"), ("e.md", "book")])
}

#[test]
fn exclusion_uses_javascript_syntax() {
    let vault = create_vault_with_exclusions(&["/^{old}/", r"/^\w\.md/"]);
    assert_eq!(vault.search_paths("book"), ["é.md"]);
    vault.call("vault_overview", json!({})).assert_fields(json!({ "problems": null }));
}

#[test]
fn reports_unsupported_exclusion_without_its_text() {
    let vault = create_vault_with_exclusions(&["{old}/", "", " ", "/Diary(?!x)/", "/é/"]);
    assert_eq!(vault.search_paths("book"), ["e.md"]);
    let problems = vault.call("vault_overview", json!({})).json["problems"].to_string();
    assert!(
        problems.contains("Entry 4") && problems.contains("look-around") && !problems.contains("Diary"),
        "{problems}"
    );
}
