//! Tests of study plans in Lerntracker's data. The current date is Wednesday, 10 March 2027.

use vaultwright::{Access, Grant};

use super::{DATA_PATH, PLAN_COMMAND, assert_no_write};
use crate::support::{test, *};

const BACKUP_PATH: &str = ".obsidian/plugins/lerntracker/data.backup-20270310-120001.json";

fn build_topic(name: &str, exam: &str, subtopics: usize) -> Value {
    let subtopics: Value = (0..subtopics).map(|id| json!({ "id": id, "name": format!("{name}{id}") })).collect();
    json!({ "name": name, "examDate": exam, "subtopics": subtopics })
}

fn build_data(topics: &[Value]) -> Value {
    json!({ "settings": { "weeklyHours": { "0": 2, "1": 2, "2": 2, "3": 2, "4": 2, "5": 2, "6": 2 } }, "topics": topics })
}

fn create_vault_with_data(data: &Value) -> Vault {
    Vault::new(&[(DATA_PATH, &data.to_string())])
}

fn create_single_course_vault(exam: &str, subtopics: usize) -> Vault {
    create_vault_with_data(&build_data(&[build_topic("A", exam, subtopics)]))
}

/// Asserts the planned days of March for each subtopic. `modify_data` edits a course with two subtopics and an exam on
/// 20 March.
#[track_caller]
fn assert_planned_days(modify_data: impl Fn(&mut Value), arguments: Value, expected_days: &[&[u32]]) -> Reply {
    let mut data = build_data(&[build_topic("A", "2027-03-20", 2)]);
    modify_data(&mut data);
    let format_dates = |expected_days: &&[u32]| json!({ "dates": expected_days.iter().map(|day| format!("2027-03-{day}")).collect::<Value>() });
    let reply = create_vault_with_data(&data).assert_undoable_write(PLAN_COMMAND, arguments, &[]);
    reply.assert_fields(json!({ "planned": expected_days.iter().map(format_dates).collect::<Value>() }));
    reply
}

#[track_caller]
fn assert_plan_rejected(exam: &str, arguments: Value, message_fragment: &str) {
    create_single_course_vault(exam, 1)
        .assert_rejected(PLAN_COMMAND, arguments, "invalid_argument")
        .assert_message_contains(message_fragment);
}

cases! {
    a_subtopic_is_split_over_days: assert_planned_days(|_| (), json!({}), &[&[10], &[10, 11]]);
    empty_course_list_selects_all: assert_planned_days(|_| (), json!({ "courses": [], "deadlines": {} }), &[&[10], &[10, 11]]);
    respects_start_date: assert_planned_days(|data| data["settings"]["startDate"] = "2027-03-15".into(), json!({}), &[&[15], &[15, 16]]);
    blocked_dates_accept_multiple_formats: assert_planned_days(
        |data| data["settings"]["blockedDates"] = json!(["10.3.2027", "2027-03-11T00:00:00", "2027/3/13"]),
        json!({}), &[&[12], &[12, 14]]);
    weekday_zero_is_sunday: assert_planned_days(|data| data["settings"]["weeklyHours"] = json!({ "0": "3" }), json!({}), &[&[14], &[14]]);
    uses_only_last_pass: assert_planned_days(
        |data| data["topics"][0]["passes"] = json!([{ "checkedIds": [0, 1] }, { "checkedIds": [0] }]), json!({}), &[&[10]]);
    stored_dates_consume_capacity:
        assert_planned_days(|data| data["topics"][0]["subtopics"][1]["dates"] = json!(["2027-03-10"]), json!({}), &[&[10, 11]]);
    a_replan_starts_today: assert_planned_days(|data| data["topics"][0]["subtopics"][0]["dates"] = json!(["2027-03-01"]),
        json!({ "replan": true }), &[&[10], &[10, 11]]);
    partially_fitting_subtopic_is_overflow: assert_planned_days(|data| data["settings"]["defaultBufferDays"] = 10.into(), json!({}), &[&[10]])
        .assert_fields(json!({ "overflow": [{ "course": "A", "subtopic": "A1", "hours_missing": 1.0 }] }));
    buffer_of_zero_is_honored: assert_planned_days(
        |data| (data["settings"]["defaultBufferDays"], data["topics"][0]["bufferDays"]) = (10.into(), 0.into()),
        json!({}), &[&[10], &[10, 11]]);
    a_deadline_overrides_the_exam: assert_planned_days(|_| (), json!({ "deadlines": { "a": "2027-03-10" } }), &[&[10]]);

    a_dry_run_writes_nothing: assert_no_write(&create_single_course_vault("2027-03-20", 1), PLAN_COMMAND, json!({ "dry_run": true }))
        .assert_fields(json!({ "total_planned": 1, "backup": null, "reload": null }));
    a_run_without_subtopics_writes_nothing: assert_no_write(&create_single_course_vault("2027-03-20", 0), PLAN_COMMAND, json!({}))
        .assert_fields(json!({ "planned": [], "backup": null }));
    unknown_course_error_lists_courses: create_single_course_vault("2027-03-20", 1).assert_rejected(PLAN_COMMAND, json!({ "courses": ["B"] }), "not_found")
        .assert_fields(json!({ "error": "not_found", "candidates": ["A"] }));
    rejects_missing_exam_date: assert_plan_rejected("", json!({ "courses": ["A"] }), "no exam date");
    rejects_past_exam_date: assert_plan_rejected("2027-03-09", json!({ "courses": ["A"] }), "past");
    rejects_invalid_exam_date: assert_plan_rejected("2027-02-30", json!({ "courses": ["A"] }), "not a day");
    rejects_invalid_deadline: assert_plan_rejected("", json!({ "deadlines": { "A": "2027-04-31" } }), "not a day");
    rejects_zero_hours: assert_plan_rejected("2027-03-20", json!({ "hours_per_subtopic": 0 }), "more than zero");
    rejects_negative_hours: assert_plan_rejected("2027-03-20", json!({ "hours_per_subtopic": -1 }), "more than zero");
    rejects_invalid_json: Vault::new(&[(DATA_PATH, "{")]).assert_rejected(PLAN_COMMAND, json!({}), "invalid_argument").assert_message_contains("JSON");
    empty_data_has_no_courses: create_vault_with_data(&json!({})).assert_rejected(PLAN_COMMAND, json!({}), "not_found").assert_message_contains("no courses");
}

#[test]
fn plans_earliest_exam_first_and_reports_skipped_courses() {
    let topics = [
        build_topic("Late", "2027-04-01", 1),
        build_topic("Over", "2027-01-01", 1),
        build_topic("Soon", "12 March 2027", 1),
    ];
    let reply = create_vault_with_data(&build_data(&topics)).run(PLAN_COMMAND, json!({}));
    assert_eq!(reply.get_column("planned", "course"), ["Soon", "Late"]);
    assert_eq!(reply.get_column("skipped", "course"), ["Over"]);
}

#[test]
fn reports_required_hours_when_nothing_fits() {
    let reply =
        assert_no_write(&create_single_course_vault("2027-03-10", 1), PLAN_COMMAND, json!({ "hours_per_subtopic": 5 }));
    reply.assert_fields(json!({ "planned": [], "overflow": [{ "hours_missing": 3.0 }], "backup": null }));
    assert!(reply.json["to_fit"][0].as_str().unwrap().contains("3 more hours by 2027-03-10"));
}

#[test]
fn only_the_dates_change_and_a_backup_is_preserved() {
    let build_file = |dates: &str| {
        let subtopic = format!("{{\r\n  \"name\": \"Ü\\u00e4\",\r\n  \"dates\": {dates},\r\n  \"a\": 1.50\r\n}}");
        let topics = format!(r#"[{{"subtopics": [{subtopic}], "name": "A", "examDate": "2027-03-20"}}]"#);
        format!(
            "\u{feff}{{\"z\": 12345678901234567890123, \"topics\": {topics}, \"settings\": {{\"weeklyHours\": {{\"3\": 2}}}}}}"
        )
    };
    let (before, after) = (build_file("[]"), build_file("[\r\n    \"2027-03-10\"\r\n  ]"));
    let vault = Vault::new(&[(DATA_PATH, &before)]);
    let reply = vault.assert_undoable_write(PLAN_COMMAND, json!({}), &[(DATA_PATH, &after), (BACKUP_PATH, &before)]);
    assert!(reply.assert_fields(json!({ "backup": BACKUP_PATH })).json["reload"].is_string());
    assert!(vault.host.notices()[0].contains("Reload"));
}

#[test]
fn dry_run_or_a_proposal_names_no_backup_and_suggests_no_reload() {
    for (access, arguments) in [(Access::Write, json!({ "dry_run": true })), (Access::Propose, json!({}))] {
        let vault = create_single_course_vault("2027-03-20", 1).with_grant(Grant { access, ..Grant::default() });
        assert_no_write(&vault, PLAN_COMMAND, arguments)
            .assert_fields(json!({ "total_planned": 1, "backup": null, "reload": null }));
        assert_eq!(vault.host.notices(), [""; 0]);
    }
}

#[test]
fn unnamed_topic_or_subtopic_is_identified_by_number() {
    for name in [Value::Null, json!(""), json!(" ")] {
        let mut data = build_data(&[build_topic("A", "2027-03-20", 1), build_topic("B", "2027-03-20", 1)]);
        (data["topics"][1]["name"], data["topics"][1]["subtopics"][0]["name"]) = (name.clone(), name);
        let planned = json!({ "planned": [{ "course": "Topic 2", "subtopic": "Subtopic 1" }] });
        create_vault_with_data(&data).run(PLAN_COMMAND, json!({ "courses": ["Topic 2"] })).assert_fields(planned);
    }
}

#[test]
fn uses_local_date_across_offset_changes() {
    let clocks = [
        ("2027-03-27T22:59:59", 60, "2027-03-27"),
        ("2027-03-27T23:00:00", 60, "2027-03-28"),
        ("2027-03-28T22:00:00", 120, "2027-03-29"),
        ("2027-10-31T22:30:00", 60, "2027-10-31"),
        ("2027-03-14T07:59:00", -480, "2027-03-13"),
        ("2027-12-31T10:00:00", 840, "2028-01-01"),
        ("2028-02-28T18:15:00", 345, "2028-02-29"),
    ];
    for (now, utc_offset, expected_date) in clocks {
        let vault = create_single_course_vault("2028-06-01", 1);
        vault.host.set_clock(parse_timestamp_ms(now), utc_offset);
        vault.call("study_today", json!({})).assert_fields(json!({ "date": expected_date }));
        vault.run(PLAN_COMMAND, json!({})).assert_fields(json!({ "planned": [{ "dates": [expected_date] }] }));
    }
}

#[test]
fn study_today_lists_due_and_overdue_subtopics() {
    let vault = create_single_course_vault("2027-03-20", 2);
    vault.run(PLAN_COMMAND, json!({}));
    vault.call("study_today", json!({ "date": "tomorrow" })).assert_fields(json!({
        "today": [{ "subtopic": "A1" }], "overdue": [{ "subtopic": "A0" }], "behind": true,
        "courses": [{ "days_left": 9, "open": 2, "unplanned": 0 }],
    }));
}
