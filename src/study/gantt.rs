//! Renders a study plan as a Mermaid Gantt chart.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::LazyLock;

use chrono::NaiveDate;
use regex::Regex;

use super::LocalizedLabels;
use super::schedule::{Semester, SubtopicIndex};
use crate::note::Note;
use crate::note::splice::Splice;
use crate::text::truncate_with_ellipsis;

/// This comment distinguishes the generated chart from other charts in the plan note.
const SIGNATURE: &str = "%% Drawn by Vaultwright, and redrawn with each plan";
/// Above this subtopic count, each course gets a single bar, which keeps the chart within Mermaid's size limit.
const MAX_BARS: usize = 200;

/// Matches the parts of a wikilink other than its display text.
static WIKILINK_SYNTAX: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[\[([^\[\]|]*\|)?|\]\]").expect("the pattern is valid"));

/// Replaces Mermaid syntax characters with their fullwidth forms. The leading dot prevents the first word from being
/// parsed as a keyword.
fn format_label(text: &str) -> String {
    let plain_text = truncate_with_ellipsis(&WIKILINK_SYNTAX.replace_all(text, ""), 60);
    let escape_character = |character: char| match character {
        ':' | ';' | '#' | '%' | '<' | '>' | '`' | '$' => char::from_u32(character as u32 + 0xfee0).unwrap_or(' '),
        _ if character.is_control() => ' ',
        _ => character,
    };
    "· ".chars().chain(plain_text.chars().map(escape_character)).collect()
}

pub fn render_chart(
    semester: &Semester,
    study_days: &BTreeMap<SubtopicIndex, Vec<NaiveDate>>,
    labels: &LocalizedLabels,
) -> String {
    let mut chart = format!("```mermaid\ngantt\n    {SIGNATURE}\n    dateFormat YYYY-MM-DD\n    axisFormat %d %b\n");
    let mut subtopics_by_course = BTreeMap::<_, Vec<_>>::new();
    for (&index, dates) in study_days {
        subtopics_by_course.entry((semester.courses[index.0].exam.clone().ok(), index.0)).or_default().push((
            semester.subtopic(index),
            dates[0],
            dates[dates.len() - 1],
        ));
    }
    for ((exam, course_index), subtopics) in subtopics_by_course {
        let name = format_label(&semester.courses[course_index].name);
        _ = writeln!(chart, "    section {}", name.trim_start_matches("· "));
        let mut write_bar = |label: &str, state: &str, first_day: NaiveDate, last_day: NaiveDate| {
            _ = writeln!(chart, "    {label} :{state}{first_day}, {}d", (last_day - first_day).num_days() + 1)
        };
        if study_days.len() <= MAX_BARS {
            for (subtopic, first_day, last_day) in &subtopics {
                write_bar(
                    &format_label(&subtopic.name),
                    if subtopic.is_done { "done, " } else { "" },
                    *first_day,
                    *last_day,
                );
            }
        } else if let Some((first_day, last_day)) = subtopics
            .iter()
            .map(|&(_, first_day, _)| first_day)
            .min()
            .zip(subtopics.iter().map(|&(_, _, last_day)| last_day).max())
        {
            write_bar(&name, "", first_day, last_day);
        }
        if let Some(exam) = exam {
            _ = writeln!(chart, "    {} :milestone, {exam}, 0d", labels.exam);
        }
    }
    chart + "```"
}

/// Returns the splice that replaces the generated chart in `note`, or appends `chart` if there is none.
pub fn build_chart_splice(note: &Note, chart: &str) -> Splice {
    match note.fences.iter().find(|&&fence| note.text()[fence].contains(SIGNATURE)) {
        Some(fence) => note.splice(fence.trimmed(note.text()), chart),
        None => note.insert_lines(
            note.find_append_offset(),
            &format!("{}{chart}", if note.text().is_empty() { "" } else { "\n" }),
        ),
    }
}
