//! Defines the commands that generate a study plan and report its progress.

use chrono::NaiveDate;
use serde_json::Map;

use crate::commands::prelude::*;
use crate::framework::paging::take_within_budget;
use crate::note::frontmatter::format_value;
use crate::protocol::Access;
use crate::study::planner::{CourseSource, PlanRequest, PlanStorage, StudyPlan, generate_plan};
use crate::study::progress::{ScheduledSubtopic, compute_progress};
use crate::study::schedule::{Semester, SubtopicIndex};

const DEFAULT_HOURS_PER_SUBTOPIC: f64 = 1.5;
const MIN_HOURS_PER_SUBTOPIC: f64 = 0.01;
const MAX_HOURS_PER_SUBTOPIC: f64 = 1000.0;
const MAX_LIST_CHARS: usize = 20_000;
const MAX_NAME_CHARS: usize = 200;
const MAX_LISTED_SHORTFALLS: usize = 30;
const MAX_SKIPPED_COURSES: usize = 100;
const RELOAD_NOTICE: &str = "Lerntracker shows the plan only after Obsidian is reloaded, and may save over it before then. Tell the user to reload now.";

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Source {
    Lerntracker,
    Notes,
}

#[derive(Serialize)]
struct SubtopicLabel {
    course: String,
    subtopic: String,
}

impl SubtopicLabel {
    fn new(course_name: &str, subtopic_name: &str) -> SubtopicLabel {
        SubtopicLabel {
            course: truncate_with_ellipsis(course_name, MAX_NAME_CHARS),
            subtopic: truncate_with_ellipsis(subtopic_name, MAX_NAME_CHARS),
        }
    }

    fn from_index(semester: &Semester, index: SubtopicIndex) -> SubtopicLabel {
        SubtopicLabel::new(&semester.courses[index.0].name, &semester.subtopic(index).name)
    }
}

#[derive(Serialize)]
struct ScheduledItem {
    #[serde(flatten)]
    label: SubtopicLabel,
    dates: Vec<NaiveDate>,
}

impl From<ScheduledSubtopic> for ScheduledItem {
    fn from(subtopic: ScheduledSubtopic) -> ScheduledItem {
        ScheduledItem { label: SubtopicLabel::new(&subtopic.course_name, &subtopic.name), dates: subtopic.dates }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct GenerateStudyPlan {
    courses: Option<Vec<String>>,
    /// Course: YYYY-MM-DD
    deadlines: Option<Map<String, Value>>,
    hours_per_subtopic: Option<f64>,
    /// Plan open subtopics afresh from today
    replan: Option<bool>,
    source: Option<Source>,
    // Every write command accepts `dry_run`. This command reads it to omit `backup` and `reload` from a preview.
    #[schemars(skip)]
    dry_run: Option<bool>,
}

#[derive(Serialize)]
pub struct GenerateStudyPlanOutput {
    total_planned: usize,
    total_overflow: usize,
    planned: Vec<ScheduledItem>,
    overflow: Vec<OverflowItem>,
    #[serde(rename = "to_fit", skip_serializing_if = "Vec::is_empty")]
    shortfall_advice: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    skipped: Vec<SkippedCourseItem>,
    source: Source,
    #[serde(rename = "reload", skip_serializing_if = "Option::is_none")]
    reload_notice: Option<&'static str>,
    #[serde(rename = "backup", skip_serializing_if = "Option::is_none")]
    backup_path: Option<String>,
    #[serde(rename = "path", skip_serializing_if = "Option::is_none")]
    chart_note_path: Option<String>,
}

#[derive(Serialize)]
struct OverflowItem {
    #[serde(flatten)]
    label: SubtopicLabel,
    hours_missing: f64,
}

#[derive(Serialize)]
struct SkippedCourseItem {
    course: String,
    reason: String,
}

impl GenerateStudyPlanOutput {
    fn new(study_plan: StudyPlan, source: Source, today: NaiveDate) -> GenerateStudyPlanOutput {
        let StudyPlan { semester, plan, skipped_courses, .. } = study_plan;
        let planned = plan.planned.iter().map(|(index, dates)| ScheduledItem {
            label: SubtopicLabel::from_index(&semester, *index),
            dates: dates.clone(),
        });
        let overflow = plan.overflow.iter().map(|&(index, hours_missing)| OverflowItem {
            label: SubtopicLabel::from_index(&semester, index),
            hours_missing,
        });
        let shortfalls = plan.shortfalls.iter().take(MAX_LISTED_SHORTFALLS);
        let skipped_courses = skipped_courses.into_iter().take(MAX_SKIPPED_COURSES);
        GenerateStudyPlanOutput {
            total_planned: plan.planned.len(),
            total_overflow: plan.overflow.len(),
            planned: take_within_budget(planned, MAX_LIST_CHARS),
            overflow: take_within_budget(overflow, MAX_LIST_CHARS),
            shortfall_advice: shortfalls
                .map(|&(course_index, hours_missing)| {
                    format_shortfall_advice(&semester, course_index, hours_missing, today)
                })
                .collect(),
            skipped: skipped_courses
                .map(|course| SkippedCourseItem { course: course.name, reason: course.reason })
                .collect(),
            source,
            reload_notice: None,
            backup_path: None,
            chart_note_path: None,
        }
    }
}

impl Output for GenerateStudyPlanOutput {
    fn get_path(&self) -> Option<&str> {
        self.chart_note_path.as_deref()
    }
}

fn format_shortfall_advice(semester: &Semester, course_index: usize, hours_missing: f64, today: NaiveDate) -> String {
    let course = &semester.courses[course_index];
    let name = truncate_with_ellipsis(&course.name, 100);
    let last_day = course.compute_last_study_day().unwrap_or(today);
    let day_count = (last_day - semester.compute_first_study_day(today)).num_days() + 1;
    if day_count <= 0 {
        return format!("{name} has no study days: they end on {last_day}. Lower its buffer days.");
    }
    let hours_per_day = (10.0 * hours_missing / day_count as f64).ceil() / 10.0;
    format!(
        "{name} needs {hours_missing} more hours by {last_day}, or {hours_per_day:.1} more a day. \
         Raise the weekly hours, unblock days, or lower its buffer days or hours_per_subtopic."
    )
}

impl WriteCommand for GenerateStudyPlan {
    type Output = GenerateStudyPlanOutput;

    fn run(self, writer: &mut VaultWriter) -> Result<GenerateStudyPlanOutput> {
        let hours_per_subtopic = self.hours_per_subtopic.unwrap_or(DEFAULT_HOURS_PER_SUBTOPIC);
        if !(MIN_HOURS_PER_SUBTOPIC..=MAX_HOURS_PER_SUBTOPIC).contains(&hours_per_subtopic) {
            fail!(
                InvalidArgument,
                "`hours_per_subtopic` must be more than zero, and at most {MAX_HOURS_PER_SUBTOPIC}."
            );
        }
        let request = PlanRequest {
            course_names: &self.courses.unwrap_or_default(),
            deadlines: &self.deadlines.unwrap_or_default(),
            parse_deadline: |value, view| DateArgument(format_value(value).into()).resolve_date(view, "deadlines"),
            hours_per_subtopic,
            should_replan: self.replan == Some(true),
            source: self.source.map(|source| match source {
                Source::Lerntracker => CourseSource::Lerntracker,
                Source::Notes => CourseSource::Notes,
            }),
        };
        let (study_plan, storage) = generate_plan(writer, &request)?;
        let view = writer.view();
        Ok(match storage {
            PlanStorage::Lerntracker { backup_path } => {
                let will_commit = self.dry_run != Some(true) && view.grant().access != Access::Propose;
                let backup_path = if will_commit { backup_path } else { None };
                GenerateStudyPlanOutput {
                    reload_notice: backup_path.is_some().then_some(RELOAD_NOTICE),
                    backup_path,
                    ..GenerateStudyPlanOutput::new(study_plan, Source::Lerntracker, view.today())
                }
            }
            PlanStorage::Notes { chart_note_id } => GenerateStudyPlanOutput {
                chart_note_path: chart_note_id.map(|note_id| writer.file(note_id).path.to_string()),
                ..GenerateStudyPlanOutput::new(study_plan, Source::Notes, view.today())
            },
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct StudyToday {
    date: Option<DateArgument>,
    hours_per_subtopic: Option<f64>,
}

#[derive(Serialize)]
pub struct StudyTodayOutput {
    date: NaiveDate,
    #[serde(rename = "today")]
    due: Vec<ScheduledItem>,
    #[serde(rename = "behind")]
    has_overdue: bool,
    #[serde(rename = "hours_behind")]
    overdue_hours: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    advice: Option<&'static str>,
    overdue: Vec<ScheduledItem>,
    courses: Vec<CourseItem>,
}

#[derive(Serialize)]
struct CourseItem {
    course: String,
    exam: Option<NaiveDate>,
    #[serde(rename = "days_left")]
    days_until_exam: Option<i64>,
    #[serde(rename = "open")]
    incomplete_count: usize,
    #[serde(rename = "unplanned")]
    unscheduled_count: usize,
}

impl Output for StudyTodayOutput {}

impl ReadCommand for StudyToday {
    type Output = StudyTodayOutput;

    fn run(self, view: VaultView) -> Result<StudyTodayOutput> {
        let date = DateArgument::resolve_optional_date(&self.date, view, "date")?.unwrap_or(view.today());
        let hours_per_subtopic = self
            .hours_per_subtopic
            .unwrap_or(DEFAULT_HOURS_PER_SUBTOPIC)
            .clamp(MIN_HOURS_PER_SUBTOPIC, MAX_HOURS_PER_SUBTOPIC);
        let progress = compute_progress(view, date, hours_per_subtopic)?;
        let has_overdue = !progress.overdue.is_empty();
        let courses = progress.courses.into_iter().map(|course| CourseItem {
            course: course.name,
            exam: course.exam_date,
            days_until_exam: course.exam_date.map(|exam_date| (exam_date - date).num_days()),
            incomplete_count: course.incomplete_count,
            unscheduled_count: course.unscheduled_count,
        });
        Ok(StudyTodayOutput {
            date,
            due: take_within_budget(progress.due.into_iter().map(ScheduledItem::from), MAX_LIST_CHARS / 2),
            has_overdue,
            overdue_hours: progress.overdue.len() as f64 * hours_per_subtopic,
            advice: has_overdue.then_some("Tick what is done, then call generate_study_plan with replan."),
            overdue: take_within_budget(progress.overdue.into_iter().map(ScheduledItem::from), MAX_LIST_CHARS),
            courses: take_within_budget(courses, MAX_LIST_CHARS),
        })
    }
}
