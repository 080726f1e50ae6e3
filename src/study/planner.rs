//! Loads courses from Lerntracker or from notes, schedules their subtopics, and stores the resulting dates.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde_json::{Map, Value};

use super::layout::detect_directory_labels;
use super::schedule::{Plan, Semester, SubtopicIndex};
use super::{ENGLISH, GERMAN, course_notes, gantt, lerntracker};
use crate::access::interrupt::Result;
use crate::access::{ClientPath, VaultView, VaultWriter, open_or_create_note};
use crate::error::{CallError, ErrorCode, fail};
use crate::limits::MAX_PLAN_DAYS;
use crate::text::fold::{keys_equal, normalize_key};
use crate::text::truncate_with_ellipsis;
use crate::vault::{FileId, path};

const MAX_COURSE_CANDIDATES: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum CourseSource {
    Lerntracker,
    Notes,
}

pub struct PlanRequest<'a> {
    /// If this list is empty, every course with a valid exam date is scheduled.
    pub course_names: &'a [String],
    /// Maps course names to exam dates that override the stored ones.
    pub deadlines: &'a Map<String, Value>,
    /// Parses a value of `deadlines`.
    pub parse_deadline: fn(&Value, VaultView) -> Result<NaiveDate, CallError>,
    pub hours_per_subtopic: f64,
    /// If true, the stored dates of incomplete subtopics are discarded first.
    pub should_replan: bool,
    /// If absent, the source is detected from the courses that each source contains.
    pub source: Option<CourseSource>,
}

pub struct SkippedCourse {
    pub name: String,
    pub reason: String,
}

/// The result of scheduling one semester.
pub struct StudyPlan {
    pub semester: Semester,
    pub plan: Plan,
    pub skipped_courses: Vec<SkippedCourse>,
    /// Holds the new dates of each subtopic whose dates change.
    date_updates: Vec<(SubtopicIndex, Vec<NaiveDate>)>,
}

pub enum PlanStorage {
    /// `backup_path` is `None` if Lerntracker's data is unchanged.
    Lerntracker { backup_path: Option<String> },
    /// `chart_note_id` is `None` if no upcoming course has a scheduled subtopic.
    Notes { chart_note_id: Option<FileId> },
}

impl PlanRequest<'_> {
    fn iter_course_names(&self) -> impl Iterator<Item = &String> {
        self.course_names.iter().chain(self.deadlines.keys())
    }
}

/// Schedules the requested courses and writes the dates to the source that the courses were loaded from.
pub fn generate_plan(writer: &mut VaultWriter, request: &PlanRequest) -> Result<(StudyPlan, PlanStorage)> {
    let view = writer.view();
    if request.source != Some(CourseSource::Notes)
        && let Some(json) = view.read_lerntracker_data(request.source.is_some())?
    {
        let semester = lerntracker::parse_semester(&json)?;
        if request.source.is_some() || !should_use_notes(view, request, &semester) {
            let study_plan = compute_plan(view, request, semester)?;
            let updated_json = lerntracker::update_dates(&json, &study_plan.date_updates)?;
            let backup_path = writer.save_lerntracker_data(&json, &updated_json)?;
            return Ok((study_plan, PlanStorage::Lerntracker { backup_path }));
        }
    }

    let (semester, note_ids) = load_course_notes(view)?;
    let study_plan = compute_plan(view, request, semester)?;
    let mut updates_by_note = BTreeMap::<FileId, Vec<_>>::new();
    for ((course_index, subtopic_index), dates) in &study_plan.date_updates {
        updates_by_note.entry(note_ids[*course_index]).or_default().push((*subtopic_index, dates.first().copied()));
    }
    for (note_id, updates) in updates_by_note {
        let splices = course_notes::build_date_splices(&writer.note(note_id), updates.into_iter());
        writer.edit(note_id, splices)?;
    }
    let chart_note_id = update_chart_note(writer, &study_plan.semester, request.hours_per_subtopic)?;
    Ok((study_plan, PlanStorage::Notes { chart_note_id }))
}

/// Returns the semester that the course notes define, and the id of each course's note.
pub(super) fn load_course_notes(view: VaultView) -> Result<(Semester, Vec<FileId>)> {
    let files: Vec<_> = view
        .list_notes("")
        .filter(|(file, note)| course_notes::is_course(note) && !view.config().is_template(&file.path))
        .map(|(file, _)| file)
        .collect();
    let mut count_by_title = BTreeMap::<_, usize>::new();
    for file in &files {
        *count_by_title.entry(normalize_key(file.title())).or_default() += 1;
    }
    let mut courses = Vec::new();
    for file in &files {
        let is_title_ambiguous = count_by_title[&normalize_key(file.title())] > 1;
        let name = if is_title_ambiguous { path::without_md(&file.path) } else { file.title() };
        courses.push(course_notes::parse_course(name, view.load_note(file)?));
    }
    let preferences = view.preferences();
    let semester = course_notes::build_semester(
        courses,
        preferences.study_hours.as_deref().unwrap_or(""),
        preferences.days_off.as_deref().unwrap_or(""),
    )?;
    Ok((semester, files.iter().map(|file| file.id).collect()))
}

pub(super) fn no_courses_error() -> CallError {
    ErrorCode::NotFound.with_message(
        "There are no courses: none in Lerntracker, and no note with an `exam` date property. \
         Give a note that property, and a task for each subtopic.",
    )
}

/// Returns true if only the notes contain a requested course, or only the notes contain any courses.
fn should_use_notes(view: VaultView, request: &PlanRequest, lerntracker_semester: &Semester) -> bool {
    let Ok((notes_semester, _)) = load_course_notes(view) else { return false };
    let is_only_in_notes = |name: &String| {
        find_course(lerntracker_semester, name).is_none() && find_course(&notes_semester, name).is_some()
    };
    request.iter_course_names().any(is_only_in_notes)
        || (lerntracker_semester.courses.is_empty() && !notes_semester.courses.is_empty())
}

/// Returns the index of the course that matches `name` exactly, case-insensitively or by file stem, in that order.
fn find_course(semester: &Semester, name: &str) -> Option<usize> {
    let find_by = |is_match: fn(&str, &str) -> bool| {
        semester.courses.iter().position(|course| is_match(course.name.trim(), name.trim()))
    };
    find_by(|course_name, name| course_name == name)
        .or_else(|| find_by(keys_equal))
        .or_else(|| find_by(|course_name, name| keys_equal(course_name, path::name(path::without_md(name)))))
}

fn compute_plan(view: VaultView, request: &PlanRequest, mut semester: Semester) -> Result<StudyPlan> {
    if semester.courses.is_empty() {
        return Err(no_courses_error().into());
    }
    apply_deadlines(view, request, &mut semester)?;
    let (course_indices, skipped_courses) = select_courses(request, &semester, view.today())?;
    let previous_dates = semester.compute_study_days(request.hours_per_subtopic);
    if request.should_replan {
        semester.clear_incomplete_dates(&course_indices);
    }
    let plan = semester.compute_plan(&course_indices, view.today(), request.hours_per_subtopic);
    let mut date_updates = Vec::new();
    // The previous dates of an overflowing subtopic are cleared because they would conflict with the new plan.
    if !plan.planned.is_empty() {
        for (index, _) in &plan.overflow {
            if previous_dates.contains_key(index) {
                date_updates.push((*index, Vec::new()));
            }
        }
    }
    date_updates.extend(plan.planned.iter().cloned());
    Ok(StudyPlan { semester, plan, skipped_courses, date_updates })
}

/// Validates the course names in `request` and overrides exam dates with its deadlines.
fn apply_deadlines(view: VaultView, request: &PlanRequest, semester: &mut Semester) -> Result<()> {
    if let Some(unknown_name) = request.iter_course_names().find(|name| find_course(semester, name).is_none()) {
        let message =
            format!("There is no course \"{}\". Use one of `candidates`.", truncate_with_ellipsis(unknown_name, 100));
        let candidates = semester.courses.iter().take(MAX_COURSE_CANDIDATES).map(|course| &course.name);
        return Err(ErrorCode::NotFound.with_message(message).with_candidates(candidates).into());
    }
    for (name, deadline) in request.deadlines {
        let course_index = find_course(semester, name).unwrap_or_default();
        semester.courses[course_index].exam = Ok((request.parse_deadline)(deadline, view)?);
    }
    Ok(())
}

/// Returns the indices of the courses to schedule, and the courses that are skipped.
/// Fails if a course that `request` names has no valid exam date.
fn select_courses(
    request: &PlanRequest,
    semester: &Semester,
    today: NaiveDate,
) -> Result<(Vec<usize>, Vec<SkippedCourse>)> {
    for course_index in request.iter_course_names().filter_map(|name| find_course(semester, name)) {
        let course = &semester.courses[course_index];
        if let Err(reason) = validate_exam_date(&course.exam, today) {
            fail!(InvalidArgument, "\"{}\" cannot be planned: {reason}", course.name);
        }
    }
    let mut course_indices: Vec<usize> =
        request.course_names.iter().filter_map(|name| find_course(semester, name)).collect();
    let mut skipped_courses = Vec::new();
    if course_indices.is_empty() {
        for (course_index, course) in semester.courses.iter().enumerate() {
            match validate_exam_date(&course.exam, today) {
                Ok(()) => course_indices.push(course_index),
                Err(reason) => skipped_courses.push(SkippedCourse { name: course.name.clone(), reason }),
            }
        }
    }
    Ok((course_indices, skipped_courses))
}

fn validate_exam_date(exam: &Result<NaiveDate, String>, today: NaiveDate) -> Result<(), String> {
    let exam_date = exam.clone()?;
    if exam_date < today {
        return Err(format!("its exam, on {exam_date}, is in the past."));
    }
    if (exam_date - today).num_days() > MAX_PLAN_DAYS as i64 {
        return Err(format!("its exam, on {exam_date}, is over ten years away."));
    }
    Ok(())
}

/// Renders the dates in the course notes as a Gantt chart in the plan note, and returns that note's id.
/// `planned_semester` supplies the exam dates, which the request may have overridden.
fn update_chart_note(
    writer: &mut VaultWriter,
    planned_semester: &Semester,
    hours_per_subtopic: f64,
) -> Result<Option<FileId>> {
    let view = writer.view();
    let today = view.today();
    let (mut semester, _) = load_course_notes(view)?;
    semester.courses.truncate(planned_semester.courses.len());
    for (course, planned_course) in semester.courses.iter_mut().zip(&planned_semester.courses) {
        course.exam = planned_course.exam.clone();
    }
    let mut study_days = semester.compute_study_days(hours_per_subtopic);
    study_days
        .retain(|&(course_index, _), _| semester.courses[course_index].exam.as_ref().is_ok_and(|exam| *exam >= today));
    if study_days.is_empty() {
        return Ok(None);
    }
    let labels = detect_directory_labels(view, "");
    let existing_note =
        [labels.plan, ENGLISH.plan, GERMAN.plan].into_iter().find_map(|name| view.resolve_file(&name.into()).ok());
    let note_path = ClientPath::from(existing_note.map_or(labels.plan, |file| &file.path));
    let note_id = open_or_create_note(writer, &note_path, |_, title| Ok(format!("# {title}\n")))?;
    let splice = gantt::build_chart_splice(&writer.note(note_id), &gantt::render_chart(&semester, &study_days, labels));
    writer.edit(note_id, vec![splice])?;
    Ok(Some(note_id))
}
