//! Reads courses from notes. A note with an `exam` property is a course, and its tasks are the subtopics. The plan is
//! stored as scheduled dates in the syntax of the Tasks plugin.

use std::sync::LazyLock;

use chrono::NaiveDate;
use regex::Regex;

use super::lerntracker::parse_exam_date;
use super::schedule::{Course, Semester, Subtopic};
use crate::error::{ErrorCode, Result, fail};
use crate::note::frontmatter::{as_items, format_value};
use crate::note::splice::Splice;
use crate::note::{Note, Task};
use crate::text::Span;
use crate::text::date::{parse_date, parse_iso_date};

const DEFAULT_DAILY_HOURS: f64 = 2.0;
/// By default, no subtopic is scheduled on the exam date.
const DEFAULT_BUFFER_DAYS: u32 = 1;

static SCHEDULED_DATE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r" ?[⏳⌛]\u{fe0f}? *([0-9]{4}-[0-9]{2}-[0-9]{2})").expect("the pattern is valid"));
static BLOCK_ID: LazyLock<Regex> = LazyLock::new(|| Regex::new(r" +\^[A-Za-z0-9-]+$").expect("the pattern is valid"));

pub fn is_course(note: &Note) -> bool {
    note.frontmatter.get("exam").is_some_and(|exam| !exam.is_boolean())
}

pub fn parse_course(name: &str, note: &Note) -> Course {
    let parse_subtopic = |task: &Task| {
        let text = &note.text()[task.text];
        let name = BLOCK_ID.replace(text.split(['📅', '⏳', '⌛', '✅', '🛫', '➕', '🔁']).next().unwrap_or(text), "");
        let scheduled = SCHEDULED_DATE.captures(text).and_then(|captures| parse_iso_date(&captures[1]));
        // The Tasks plugin treats `[/]` as in progress.
        let is_done = task.is_done() && task.status != '/';
        Subtopic { name: name.trim().to_owned(), is_done, dates: Vec::from_iter(scheduled) }
    };
    Course {
        name: name.to_owned(),
        exam: parse_exam_date(
            note.frontmatter.get("exam").and_then(|exam| as_items(exam).first()).unwrap_or(&serde_json::Value::Null),
        ),
        buffer_days: note
            .frontmatter
            .get("buffer_days")
            .and_then(|days| format_value(days).parse().ok())
            .unwrap_or(DEFAULT_BUFFER_DAYS),
        subtopics: iter_subtopic_tasks(note).map(parse_subtopic).collect(),
    }
}

/// Returns the tasks of `note`, excluding empty checkboxes, which are usually template placeholders.
fn iter_subtopic_tasks(note: &Note) -> impl Iterator<Item = &Task> {
    note.tasks.iter().filter(|task| !task.text.is_empty())
}

/// Builds a semester from the settings. `hours` contains one number for all weekdays, or seven starting on Monday.
/// `days_off` contains a list of dates.
pub fn build_semester(courses: Vec<Course>, hours: &str, days_off: &str) -> Result<Semester> {
    let has_decimal_commas =
        hours.contains(';') || hours.split_whitespace().count() == 7 || hours.matches(',').count() == 1;
    let fields = hours
        .split(|c: char| c.is_whitespace() || c == ';' || (c == ',' && !has_decimal_commas))
        .filter(|field| !field.is_empty());
    let parse_hours = |field: &str| {
        field.trim_end_matches(',').replace(',', ".").parse().ok().filter(|hours| (0.0..=24.0).contains(hours))
    };
    let weekly_hours = match fields.map(parse_hours).collect::<Option<Vec<f64>>>().as_deref() {
        Some([]) => [DEFAULT_DAILY_HOURS; 7],
        Some(&[daily_hours]) => [daily_hours; 7],
        Some(week) if week.len() == 7 => std::array::from_fn(|weekday_index| week[(weekday_index + 6) % 7]),
        _ => fail!(
            InvalidArgument,
            "The setting for study hours must be one number from 0 to 24, or seven from Monday on. Tell the user."
        ),
    };
    let parse_day_off = |text: &str| {
        parse_date(text).map_err(|error| {
            ErrorCode::InvalidArgument
                .with_message(format!("In the setting for days off, {}", error.format_message(text)))
        })
    };
    let blocked_dates = days_off
        .split([',', ';', ' ', '\n'])
        .filter(|field| !field.trim().is_empty())
        .map(parse_day_off)
        .collect::<Result<_>>()?;
    Ok(Semester { weekly_hours, blocked_dates, start: None, courses, stores_first_day_only: true })
}

/// Returns the splices that set or remove the scheduled date of each subtopic index in `dates`.
pub fn build_date_splices(note: &Note, dates: impl Iterator<Item = (usize, Option<NaiveDate>)>) -> Vec<Splice> {
    let tasks: Vec<&Task> = iter_subtopic_tasks(note).collect();
    let build_splice = |(subtopic_index, date): (usize, Option<NaiveDate>)| {
        let start = tasks[subtopic_index].text.start();
        let text = &note.text()[tasks[subtopic_index].text];
        let insertion_point = Span::at(BLOCK_ID.find(text).map_or(text.len(), |id| id.start()));
        let span = SCHEDULED_DATE.find(text).map_or(insertion_point, |existing_date| existing_date.range().into());
        Splice::new(span.shifted(start), date.map_or(String::new(), |date| format!(" ⏳ {date}")))
    };
    dates.map(build_splice).collect()
}
