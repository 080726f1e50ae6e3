//! Reports the subtopics that are due or overdue on a date.

use chrono::NaiveDate;

use super::lerntracker;
use super::planner::{load_course_notes, no_courses_error};
use super::schedule::Semester;
use crate::access::VaultView;
use crate::access::interrupt::Result;

#[derive(Default)]
pub struct Progress {
    pub due: Vec<ScheduledSubtopic>,
    pub overdue: Vec<ScheduledSubtopic>,
    pub courses: Vec<CourseProgress>,
}

pub struct ScheduledSubtopic {
    pub course_name: String,
    pub name: String,
    pub dates: Vec<NaiveDate>,
}

pub struct CourseProgress {
    pub name: String,
    pub exam_date: Option<NaiveDate>,
    pub incomplete_count: usize,
    /// The number of incomplete subtopics that have no dates.
    pub unscheduled_count: usize,
}

/// Returns the progress on `date` of the courses in Lerntracker and in notes. Courses with an earlier exam are omitted.
pub fn compute_progress(view: VaultView, date: NaiveDate, hours_per_subtopic: f64) -> Result<Progress> {
    let mut semesters = Vec::new();
    if let Some(json) = view.read_lerntracker_data(false)? {
        semesters.push(lerntracker::parse_semester(&json)?);
    }
    semesters.push(load_course_notes(view)?.0);
    if semesters.iter().all(|semester| semester.courses.is_empty()) {
        return Err(no_courses_error().into());
    }
    let mut progress = Progress::default();
    for semester in &semesters {
        progress.add_semester(semester, date, hours_per_subtopic);
    }
    Ok(progress)
}

impl Progress {
    fn add_semester(&mut self, semester: &Semester, date: NaiveDate, hours_per_subtopic: f64) {
        let study_days = semester.compute_study_days(hours_per_subtopic);
        for (course_index, course) in semester.courses.iter().enumerate() {
            let exam_date = course.exam.as_ref().ok().copied();
            if exam_date.is_some_and(|exam_date| exam_date < date) {
                continue;
            }
            let mut incomplete_count = 0;
            let mut unscheduled_count = 0;
            for (subtopic_index, subtopic) in course.subtopics.iter().enumerate() {
                if subtopic.is_done {
                    continue;
                }
                incomplete_count += 1;
                let Some(dates) = study_days.get(&(course_index, subtopic_index)) else {
                    unscheduled_count += 1;
                    continue;
                };
                let entry = ScheduledSubtopic {
                    course_name: course.name.clone(),
                    name: subtopic.name.clone(),
                    dates: dates.clone(),
                };
                if dates.contains(&date) {
                    self.due.push(entry);
                } else if dates[dates.len() - 1] < date {
                    self.overdue.push(entry);
                }
            }
            self.courses.push(CourseProgress {
                name: course.name.clone(),
                exam_date,
                incomplete_count,
                unscheduled_count,
            });
        }
    }
}
