//! Tests of daily notes and templates.

use crate::support::*;

fn create_vault(template: &str) -> Vault {
    Vault::new(&[
        (".obsidian/daily-notes.json", r#"{"folder":"Daily/","format":"YYYY/DD.MM"}"#),
        (".obsidian/templates.json", r#"{"folder":"Templates"}"#),
        ("Daily/2027/09.03.md", "before"),
        ("Daily/2027/10.03.md", "# Log\nnow\n# Rest\n"),
        ("Lecture.md", "not the template"),
        ("Templates/Lecture.md", template),
    ])
}

#[track_caller]
fn assert_daily_note(arguments: Value, expected: &str) {
    assert_eq!(create_vault("").call("read_daily", arguments).text(), expected);
}

#[track_caller]
fn assert_template_expansion(template: &str, expected: &str) {
    let arguments = json!({ "name": "Lecture", "resolve": true, "title": "Cells" });
    assert_eq!(create_vault(template).call("read_template", arguments).text(), expected);
}

cases! {
    date_defaults_to_today: assert_daily_note(json!({ "section": "Log" }), "# Log\nnow\n");
    accepts_yesterday_as_date: assert_daily_note(json!({ "date": "yesterday" }), "before");
    accepts_explicit_date: assert_daily_note(json!({ "date": "2027-03-09" }), "before");
    missing_daily_note_error_includes_path:
        create_vault("").call("read_daily", json!({ "date": "tomorrow" })).assert_error("not_found").assert_message_contains("Daily/2027/11.03.md");
    rejects_invalid_date:
        create_vault("").call("read_daily", json!({ "date": "2027-02-30" })).assert_error("invalid_argument");
    defaults_to_vault_root:
        assert_eq!(Vault::new(&[("2027-03-10.md", "x")]).call("read_daily", json!({})).text(), "x");
    invalid_settings_return_unavailable:
        Vault::new(&[(".obsidian/daily-notes.json", "{")]).call("read_daily", json!({})).assert_error("unavailable");

    templates_are_listed: create_vault("").call("list_templates", json!({}))
        .assert_fields(json!({ "templates": [{ "name": "Lecture", "path": "Templates/Lecture.md" }] }));
    a_template_is_raw_by_default:
        assert_eq!(create_vault("{{date}}").call("read_template", json!({ "name": "Lecture" })).text(), "{{date}}");
    misspelled_template_is_suggested: create_vault("").call("read_template", json!({ "name": "Lectrue" }))
        .assert_fields(json!({ "error": "not_found", "candidates": ["Templates/Lecture.md"] }));
    expands_template_variables: assert_template_expansion("{{title}} {{date}} {{time}}", "Cells 2027-03-10 12:00");
    date_variable_supports_format_and_offset: assert_template_expansion("{{date:DD.MM}} {{date+1w:DD}} {{date-1d}}", "10.03 17 2027-03-09");
    preserves_unknown_placeholders: assert_template_expansion("{{other}} {{date+}} {{date+ü}} {{", "{{other}} {{date+}} {{date+ü}} {{");
}
