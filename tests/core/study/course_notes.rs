//! Tests of study plans in notes with an `exam` date. The current date is Wednesday, 10 March 2027.

use super::{DATA_PATH, PLAN_COMMAND, assert_no_write, reopen_in_german};
use crate::support::{test, *};

fn build_course_note(tasks: &str) -> String {
    format!("---\nexam: 2027-03-20\n---\n{tasks}")
}

fn create_vault(tasks: &str) -> Vault {
    Vault::new(&[("Bio.md", &build_course_note(tasks))])
}

#[track_caller]
fn assert_schedule(before: &str, arguments: Value, expected: &str) {
    create_vault(before).assert_undoable_write(PLAN_COMMAND, arguments, &[("Bio.md", &build_course_note(expected))]);
}

fn create_vault_with_settings(hours: &str, days_off: &str) -> Vault {
    let mut vault = create_vault("- [ ] a\n");
    (vault.caller.preferences.study_hours, vault.caller.preferences.days_off) =
        (Some(hours.into()), Some(days_off.into()));
    vault
}

#[track_caller]
fn assert_study_dates(hours: &str, days_off: &str, dates: &[&str]) {
    create_vault_with_settings(hours, days_off)
        .run(PLAN_COMMAND, json!({}))
        .assert_fields(json!({ "planned": [{ "dates": dates }] }));
}

cases! {
    inserts_date_before_block_id: assert_schedule("- [ ] a 📅 2027-03-19 ^id\r\n- [x] b\r\n- [ ] \r\n", json!({}),
        "- [ ] a 📅 2027-03-19 ⏳ 2027-03-10 ^id\r\n- [x] b\r\n- [ ] \r\n");
    a_task_in_progress_is_open: assert_schedule("- [/] a\n- [-] b\n", json!({}), "- [/] a ⏳ 2027-03-10\n- [-] b\n");
    scheduled_task_consumes_capacity: assert_schedule("- [ ] a\n- [ ] b ⏳ 2027-03-10\n", json!({ "hours_per_subtopic": 2 }),
        "- [ ] a ⏳ 2027-03-11\n- [ ] b ⏳ 2027-03-10\n");
    a_replan_moves_only_open_tasks: assert_schedule("- [x] a ⏳ 2027-03-01\n- [ ] b ⏳ 2027-03-02 #t\n", json!({ "replan": true }),
        "- [x] a ⏳ 2027-03-01\n- [ ] b ⏳ 2027-03-10 #t\n");
    replan_unschedules_overflow: assert_schedule("- [ ] a\n- [ ] b ⏳ 2027-03-12\n",
        json!({ "replan": true, "hours_per_subtopic": 15 }), "- [ ] a ⏳ 2027-03-10\n- [ ] b\n");

    weekly_hours_start_on_monday: assert_study_dates("2 0 0 0 0 0 0", "", &["2027-03-15"]);
    hours_accept_decimal_commas: assert_study_dates("0;0;0,5;0,5;1;0;0", "", &["2027-03-10", "2027-03-11", "2027-03-12"]);
    days_off_are_skipped: assert_study_dates("", "2027-03-10, 11.03.2027", &["2027-03-12"]);
    error_names_invalid_study_hours: create_vault_with_settings("2 3", "").assert_rejected(PLAN_COMMAND, json!({}), "invalid_argument").assert_message_contains("study hours");
    error_names_invalid_day_off: create_vault_with_settings("", "soon").assert_rejected(PLAN_COMMAND, json!({}), "invalid_argument").assert_message_contains("days off");

    a_dry_run_writes_nothing:
        assert_no_write(&create_vault("- [ ] a\n"), PLAN_COMMAND, json!({ "dry_run": true })).assert_fields(json!({ "total_planned": 1 }));
    a_run_that_plans_nothing_writes_nothing:
        assert_no_write(&create_vault("- [x] a\n"), PLAN_COMMAND, json!({})).assert_fields(json!({ "planned": [] }));
    missing_courses_error_names_exam_property: Vault::with_note("text").assert_rejected(PLAN_COMMAND, json!({}), "not_found").assert_message_contains("`exam`");
    plan_note_uses_app_language:
        reopen_in_german(create_vault("- [ ] a\n")).run(PLAN_COMMAND, json!({})).assert_fields(json!({ "path": "Lernplan.md" }));
    empty_lerntracker_falls_back_to_notes: Vault::new(&[("Bio.md", &build_course_note("- [ ] a\n")), (DATA_PATH, "{}")])
        .run(PLAN_COMMAND, json!({})).assert_fields(json!({ "source": "notes" }));
    courses_with_same_name_are_identified_by_path: Vault::new(&[("A/Index.md", &build_course_note("- [ ] a\n")), ("B/index.md", &build_course_note("- [ ] b\n"))])
        .run(PLAN_COMMAND, json!({})).assert_fields(json!({ "planned": [{ "course": "A/Index" }, { "course": "B/index" }] }));
}

#[test]
fn regenerates_chart_and_preserves_user_text() {
    let vault = create_vault("- [ ] [[a]]: [[Note|b]]\n");
    vault.run(PLAN_COMMAND, json!({}));
    let initial_plan = vault.read_text("Study plan.md");
    assert!(
        initial_plan.ends_with("section Bio\n    · a： b :2027-03-10, 1d\n    Exam :milestone, 2027-03-20, 0d\n```\n"),
        "{initial_plan}"
    );
    vault.write_externally("Study plan.md", &format!("{initial_plan}\nMine\n"));
    vault.write_externally("Bio.md", &(vault.read_text("Bio.md") + "- [ ] c\n"));
    vault.run(PLAN_COMMAND, json!({}));
    assert_eq!(
        vault.read_text("Study plan.md"),
        initial_plan.replace("    Exam", "    · c :2027-03-10, 2d\n    Exam") + "\nMine\n"
    );
}

#[test]
fn study_today_lists_task_on_each_scheduled_day() {
    let vault = create_vault("- [ ] a\n- [ ] b\n");
    vault.run(PLAN_COMMAND, json!({}));
    let get_daily_plan = |date| vault.call("study_today", json!({ "date": date }));
    get_daily_plan("today")
        .assert_fields(json!({ "today": [{ "subtopic": "a" }, { "subtopic": "b" }], "behind": false }));
    get_daily_plan("tomorrow")
        .assert_fields(json!({ "today": [{ "subtopic": "b" }], "overdue": [{ "subtopic": "a" }], "behind": true }));
}
