//! Tests of expressions that exceed the depth, size or time limit, and of malformed expressions.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::{evaluate_expression, query_base};
use crate::support::{test, *};

#[track_caller]
fn assert_invalid_expression(expression: &str, fragment: &str) {
    let vault = Vault::with_note(&format!("---\nk: {}\n---\n", "x".repeat(5_000)));
    evaluate_expression(&vault, expression).assert_error("invalid_query").assert_message_contains(fragment);
}

#[test]
fn limits_depth_of_every_nesting_construct() {
    for (open, close) in [("(", ")"), ("[", "]"), ("!", ""), ("list(", ")"), ("", "+1"), ("", ".abs()"), ("", "[0]")] {
        assert_invalid_expression(&format!("{}1{}", open.repeat(2_000), close.repeat(2_000)), "nested");
    }
    let build_formula = |index: usize| (format!("f{index}"), format!("1 + (1 + formula.f{})", index + 1));
    let formulas: Value = (0..150).map(build_formula).collect();
    query_base(&Vault::with_note(""), json!({ "formulas": formulas, "filters": "formula.f0" }))
        .assert_message_contains("nested too deeply");
}

cases! {
    long_expression_is_rejected: assert_invalid_expression(&format!("'{}'", "x".repeat(40_000)), "longer than");
    rejects_oversized_repeat: assert_invalid_expression("k.repeat(1000000000000)", "4 MB");
    rejects_exponential_growth: assert_invalid_expression("k.split('').reduce(acc + acc, 'x')", "4 MB");
    rejects_oversized_replacement: assert_invalid_expression("k.replace(/x/g, k)", "4 MB");
    rejects_oversized_join: assert_invalid_expression("k.split('').join(k)", "4 MB");
    many_copies_of_an_object_are_rejected: assert_invalid_expression("k.split('').map(note).length", "4 MB");
    deep_list_is_rejected: assert_invalid_expression("k.split('').reduce([acc], 1)", "levels");
    cycle_through_computed_name_terminates: query_base(&Vault::with_note(""), json!({ "formulas": { "a": "formula['' + 'a']" }, "filters": "formula.a" })).assert_fields(json!({ "total": 0 }));
}

#[test]
fn slow_expression_times_out() {
    let vault = Vault::with_note("");
    vault.host.enable_fast_clock();
    let slow_expression =
        (0..4).fold("1".to_owned(), |inner, _| format!("'x'.repeat(999).split('').reduce({inner}, 0)"));
    query_base(&vault, json!({ "filters": slow_expression }))
        .assert_error("invalid_query")
        .assert_message_contains("ran for over");
}

const VALUES: &str = "0 1 -1 2.5 (0/0) (1/0) 99999999999999999999 '' 'é学' '1d' '-9999999999999y' '[[A#' null true [] \
    [1,'a',[2]] /é?/g k due up file this note value now() duration('1M') file.links link('')";
const METHODS: &str = "toString date format relative contains containsAny replace repeat reverse slice split title round \
    toFixed filter flat join map reduce sort unique median stddev asFile linksTo asLink hasLink hasTag inFolder keys matches";
const FUNCTIONS: &str = "date duration file if image link list max number";
const PUNCTUATORS: &str = "+ - * / % == < && ! ( ) [ ] { } , . : ' \" \\";

fn select_token(tokens: &'static str) -> impl Strategy<Value = String> + Clone {
    select(tokens.split_whitespace().map(String::from).collect::<Vec<_>>())
}

#[test]
fn random_expression_returns_row_or_error() {
    let well_formed = select_token(VALUES).prop_recursive(3, 12, 3, |inner| {
        let generate_arguments = || vec(inner.clone(), 0..3).prop_map(|arguments| arguments.join(","));
        prop_oneof![
            (inner.clone(), select_token(METHODS), generate_arguments())
                .prop_map(|(receiver, name, argument_list)| format!("({receiver}).{name}({argument_list})")),
            (select_token(FUNCTIONS), generate_arguments())
                .prop_map(|(name, argument_list)| format!("{name}({argument_list})")),
            (inner.clone(), select_token("+ - * / % == <"), inner.clone())
                .prop_map(|(a, operator, b)| format!("({a}{operator}{b})")),
        ]
    });
    let token_sequence = vec(prop_oneof![select_token(VALUES), select_token(PUNCTUATORS), select_token(METHODS)], 0..8)
        .prop_map(|tokens| tokens.concat());
    let (expressions, mut runner) = (prop_oneof![3 => well_formed, 1 => token_sequence], TestRunner::deterministic());
    let vault = Vault::with_note("---\nk: {a: 1}\ndue: 2027-01-01\nup: '[[A]]'\n---\n");
    let mut row_count = 0;
    for _ in 0..4_000 {
        let expression = expressions.new_tree(&mut runner).unwrap().current();
        let reply = evaluate_expression(&vault, &expression);
        assert!(reply.json["total"] == 1 || reply.json["error"] == "invalid_query", "{expression}: {}", reply.json);
        row_count += usize::from(!reply.is_error);
    }
    assert!(row_count > 400, "only {row_count} expressions had a value");
}
