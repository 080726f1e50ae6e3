//! Reads and updates the Lerntracker plugin's `data.json`. Only the `dates` of subtopics are written, each as a splice.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::schedule::{Course, Semester, Subtopic, SubtopicIndex};
use crate::error::{CallError, ErrorCode, Result};
use crate::note::frontmatter::format_value;
use crate::note::splice::{Splice, apply_splices};
use crate::text::date::parse_date;
use crate::text::{Span, find_line_span};

fn invalid_data_error(message: impl std::fmt::Display) -> CallError {
    ErrorCode::InvalidArgument.with_message(format!("Lerntracker's data cannot be used: {message}"))
}

fn as_array(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn parse_date_field(value: &Value, field: &str) -> Result<NaiveDate> {
    parse_date(&format_value(value))
        .map_err(|error| invalid_data_error(format!("in {field}, {}", error.format_message(&format_value(value)))))
}

/// Returns the name of `item`, or `kind` followed by `number` if the name is blank.
fn get_display_name(item: &Value, kind: &str, number: usize) -> String {
    let name = format_value(&item["name"]);
    if name.trim().is_empty() { format!("{kind} {number}") } else { name.into() }
}

/// Parses `value` as a non-negative number. Returns `None` if it is blank.
fn parse_non_negative_number(value: &Value, field: &str) -> Result<Option<f64>> {
    let text = format_value(value).trim().replace(',', ".");
    let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
    if text.is_empty() {
        Ok(None)
    } else {
        number.map(Some).ok_or_else(|| invalid_data_error(format!("{field} is {value}, not a number from zero up.")))
    }
}

pub fn parse_semester(text: &str) -> Result<Semester> {
    let data: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| invalid_data_error(format!("it is not valid JSON ({error}).")))?;
    let settings = &data["settings"];
    let mut weekly_hours = [0.0; 7];
    for (weekday, hours) in weekly_hours.iter_mut().enumerate() {
        let value = settings["weeklyHours"].get(weekday.to_string()).unwrap_or(&settings["weeklyHours"][weekday]);
        *hours = parse_non_negative_number(value, "weeklyHours")?.unwrap_or(0.0).min(24.0);
    }
    let default_buffer_days = parse_non_negative_number(&settings["defaultBufferDays"], "defaultBufferDays")?;
    let parse_course = |(topic, number): (&Value, usize)| {
        let checked_ids: std::collections::BTreeSet<_> = as_array(&topic["passes"])
            .last()
            .into_iter()
            .flat_map(|pass| as_array(&pass["checkedIds"]))
            .map(format_value)
            .collect();
        let parse_subtopic = |(subtopic, number): (&Value, usize)| {
            let dates = as_array(&subtopic["dates"])
                .iter()
                .map(|value| parse_date_field(value, "a subtopic's dates"))
                .collect::<Result<_>>()?;
            Ok(Subtopic {
                name: get_display_name(subtopic, "Subtopic", number),
                is_done: checked_ids.contains(&format_value(&subtopic["id"])),
                dates,
            })
        };
        Ok(Course {
            name: get_display_name(topic, "Topic", number),
            exam: parse_exam_date(&topic["examDate"]),
            buffer_days: parse_non_negative_number(&topic["bufferDays"], "bufferDays")?
                .or(default_buffer_days)
                .unwrap_or(0.0) as u32,
            subtopics: as_array(&topic["subtopics"]).iter().zip(1..).map(parse_subtopic).collect::<Result<_>>()?,
        })
    };
    Ok(Semester {
        weekly_hours,
        blocked_dates: as_array(&settings["blockedDates"])
            .iter()
            .map(|value| parse_date_field(value, "blockedDates"))
            .collect::<Result<_>>()?,
        start: if format_value(&settings["startDate"]).is_empty() {
            None
        } else {
            Some(parse_date_field(&settings["startDate"], "startDate")?)
        },
        courses: as_array(&data["topics"]).iter().zip(1..).map(parse_course).collect::<Result<_>>()?,
        stores_first_day_only: false,
    })
}

pub(super) fn parse_exam_date(value: &Value) -> Result<NaiveDate, String> {
    match format_value(value).trim() {
        "" => Err("it has no exam date. Give one in `deadlines`.".to_owned()),
        text => parse_date(text).map_err(|error| format!("its exam date {}", error.format_message(text))),
    }
}

#[derive(Deserialize)]
struct RawData<'a> {
    #[serde(borrow)]
    topics: Vec<RawTopic<'a>>,
}

#[derive(Deserialize)]
struct RawTopic<'a> {
    #[serde(borrow)]
    subtopics: Option<Vec<BTreeMap<String, &'a RawValue>>>,
}

/// Returns `text` with the `dates` of the specified subtopics replaced, preserving indentation and line endings.
pub fn update_dates(text: &str, dates: &[(SubtopicIndex, Vec<NaiveDate>)]) -> Result<String> {
    let data: RawData = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| invalid_data_error(format!("{error}.")))?;
    let is_indented = text.trim().contains('\n');
    let line_ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let build_splice = |((course_index, subtopic_index), dates): &(SubtopicIndex, Vec<NaiveDate>)| {
        let fields = data.topics[*course_index].subtopics.as_ref()?.get(*subtopic_index)?;
        let last_value_span = fields.values().map(|value| Span::from_slice(value.get(), text)).max()?;
        let dates_span = fields.get("dates").map(|value| Span::from_slice(value.get(), text));
        let line =
            if is_indented { &text[find_line_span(text, dates_span.unwrap_or(last_value_span).start())] } else { "" };
        let indent = &line[..line.len() - line.trim_start().len()];
        let is_multiline = line.trim_start().starts_with('"') && !dates.is_empty();
        let line_break = if is_multiline { format!("{line_ending}{indent}") } else { String::new() };
        let item_prefix = if is_multiline { format!("{line_break}  ") } else { String::new() };
        let items: Vec<String> = dates.iter().map(|date| format!("{item_prefix}\"{date}\"")).collect();
        let array_json = format!("[{}{line_break}]", items.join(","));
        Some(dates_span.map_or_else(
            || Splice::new(Span::at(last_value_span.end()), format!(",{line_break}\"dates\": {array_json}")),
            |dates_span| Splice::new(dates_span, &array_json),
        ))
    };
    let splices = dates.iter().map(build_splice).collect::<Option<Vec<_>>>();
    splices
        .and_then(|splices| apply_splices(text, splices))
        .ok_or_else(|| invalid_data_error("a subtopic has no fields."))
}
