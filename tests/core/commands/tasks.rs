//! Tests of `list_tasks`.

use crate::support::*;

fn list_tasks(text: &str) -> Reply {
    Vault::with_note(text).call("list_tasks", json!({}))
}

#[track_caller]
fn assert_task_texts(text: &str, expected: &[&str]) {
    assert_eq!(list_tasks(text).get_column("tasks", "text"), expected);
}

#[track_caller]
fn assert_filtered_tasks(arguments: Value, expected: &[&str]) {
    let vault = Vault::new(&[
        (".obsidian/templates.json", r#"{"folder":"Templates"}"#),
        ("A.md", "- [ ] open\n- [x] shut\n- [/] half\n"),
        ("Dir/B.md", "- [ ] pay 📅 2027-03-09\n- [ ] call [due:: 2027-03-10]\n"),
        ("Templates/T.md", "- [ ] blank\n"),
    ]);
    let texts = vault.call("list_tasks", arguments).get_column("tasks", "text");
    assert_eq!(texts.iter().map(|text| text.split(' ').next().unwrap()).collect::<Vec<_>>(), expected);
}

cases! {
    supports_every_list_marker: assert_task_texts("- [ ] a\n* [ ] b\n+ [ ] c\n1. [ ] d\n2) [ ] e\n", &["a", "b", "c", "d", "e"]);
    lists_nested_and_quoted_tasks: assert_task_texts("- [ ] a\n\t- [ ] b\n\n> - [ ] c\n", &["a", "b", "c"]);
    brackets_without_list_marker_are_not_tasks: assert_task_texts("[ ] a\n\n- [] b\n- [ab] c\n- [x](y.md)\n", &[]);
    code_has_no_tasks: assert_task_texts("```\n- [ ] a\n```\n", &[]);
    comments_have_no_tasks: assert_task_texts("%%\n- [ ] a\n%%\n\n<!--\n- [ ] b\n-->\n", &[]);
    task_text_excludes_carriage_return: assert_task_texts("- [ ] a\r\n- [ ] b\r\n", &["a", "b"]);
    a_task_may_follow_a_byte_order_mark: assert_task_texts("\u{feff}- [ ] a", &["a"]);
    line_numbers_include_frontmatter: list_tasks("---\na: 1\n---\n- [✓] x")
        .assert_fields(json!({ "total": 1, "tasks": [{ "path": "A.md", "line": 4, "status": "done", "mark": "✓" }] }));

    templates_are_skipped: assert_filtered_tasks(json!({}), &["open", "shut", "half", "pay", "call"]);
    includes_templates_when_requested: assert_filtered_tasks(json!({ "folder": "Templates" }), &["blank"]);
    todo_status_is_a_space: assert_filtered_tasks(json!({ "path": "A", "status": "todo" }), &["open"]);
    any_other_status_is_done: assert_filtered_tasks(json!({ "status": "done" }), &["shut", "half"]);
    filters_by_directory: assert_filtered_tasks(json!({ "folder": "Dir" }), &["pay", "call"]);
    due_before_is_exclusive: assert_filtered_tasks(json!({ "due_before": "2027-03-10" }), &["pay"]);
    due_before_accepts_relative_date: assert_filtered_tasks(json!({ "due_before": "tomorrow" }), &["pay", "call"]);
    paginates_tasks: assert_filtered_tasks(json!({ "limit": 2, "cursor": "2" }), &["half", "pay"]);
}
