//! Schedules subtopics earliest-deadline-first. Each incomplete subtopic gets the earliest days with free capacity.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{Datelike, Days, NaiveDate};

use crate::limits::MAX_PLAN_DAYS;

/// Bounds the search for an augmenting path in `free_capacity`.
const MAX_VISITED_DAYS: usize = 64;

/// A duration in millionths of an hour. Integer arithmetic keeps sums exact.
type MicroHours = i64;

fn to_micro_hours(hours: f64) -> MicroHours {
    (hours * 1e6).round() as MicroHours
}

fn to_rounded_hours(micro_hours: MicroHours) -> f64 {
    (micro_hours as f64 / 1e4).round() / 100.0
}

pub struct Semester {
    /// The available hours for each weekday, starting on Sunday.
    pub weekly_hours: [f64; 7],
    pub blocked_dates: BTreeSet<NaiveDate>,
    pub start: Option<NaiveDate>,
    pub courses: Vec<Course>,
    /// If true, only the first study day of each subtopic is stored.
    pub stores_first_day_only: bool,
}

pub struct Course {
    pub name: String,
    /// The exam date, or the reason why it is invalid.
    pub exam: Result<NaiveDate, String>,
    pub buffer_days: u32,
    pub subtopics: Vec<Subtopic>,
}

pub struct Subtopic {
    pub name: String,
    pub is_done: bool,
    pub dates: Vec<NaiveDate>,
}

/// A course index and the index of a subtopic in that course.
pub type SubtopicIndex = (usize, usize);

#[derive(Default)]
pub struct Plan {
    pub planned: Vec<(SubtopicIndex, Vec<NaiveDate>)>,
    /// Lists the subtopics that do not fit, each with its missing hours.
    pub overflow: Vec<(SubtopicIndex, f64)>,
    /// Lists the index of each course with overflow, and its total missing hours.
    pub shortfalls: Vec<(usize, f64)>,
}

impl Course {
    pub fn compute_last_study_day(&self) -> Option<NaiveDate> {
        self.exam.as_ref().ok()?.checked_sub_days(Days::new(self.buffer_days.into()))
    }
}

/// Tracks the time that is allocated to each subtopic on each day.
struct DayAllocations<'a> {
    semester: &'a Semester,
    by_day: BTreeMap<NaiveDate, BTreeMap<SubtopicIndex, MicroHours>>,
}

impl DayAllocations<'_> {
    fn compute_free_time(&self, day: NaiveDate) -> MicroHours {
        let capacity = if self.semester.blocked_dates.contains(&day) {
            0
        } else {
            to_micro_hours(self.semester.weekly_hours[day.weekday().num_days_from_sunday() as usize])
        };
        capacity - self.by_day.get(&day).map_or(0, |allocations| allocations.values().sum())
    }

    fn allocate(&mut self, day: NaiveDate, index: SubtopicIndex, duration: MicroHours) {
        *self.by_day.entry(day).or_default().entry(index).or_default() += duration;
    }

    /// Allocates `remaining` to `days` in order. Returns the days used and the unallocated remainder.
    fn allocate_greedily(
        &mut self,
        index: SubtopicIndex,
        mut remaining: MicroHours,
        days: impl IntoIterator<Item = NaiveDate>,
    ) -> (Vec<NaiveDate>, MicroHours) {
        let mut allocated_days = Vec::new();
        for day in days {
            let allocation = self.compute_free_time(day).min(remaining);
            if allocation > 0 {
                self.allocate(day, index, allocation);
                allocated_days.push(day);
                remaining -= allocation;
            }
            if remaining == 0 {
                break;
            }
        }
        (allocated_days, remaining)
    }

    /// Moves allocations from `day` to their subtopics' other stored dates until `required` time is free or none can
    /// move. Without this step, replaying courses in a different order than they were planned would under-allocate
    /// time.
    fn free_capacity(&mut self, day: NaiveDate, required: MicroHours, visited_days: &mut BTreeSet<NaiveDate>) {
        if visited_days.len() > MAX_VISITED_DAYS || !visited_days.insert(day) {
            return;
        }
        for (index, mut allocation) in self.by_day.get(&day).cloned().unwrap_or_default() {
            for &other_day in &self.semester.courses[index.0].subtopics[index.1].dates {
                let deficit = (required - self.compute_free_time(day)).min(allocation);
                if deficit > 0 && !visited_days.contains(&other_day) {
                    self.free_capacity(other_day, deficit, visited_days);
                    let moved = self.compute_free_time(other_day).min(deficit);
                    self.allocate(day, index, -moved);
                    self.allocate(other_day, index, moved);
                    allocation -= moved;
                }
            }
        }
    }
}

impl Semester {
    fn sort_courses_by_exam(&self) -> Vec<usize> {
        let mut course_indices: Vec<usize> = (0..self.courses.len()).collect();
        course_indices.sort_by_key(|&course_index| self.courses[course_index].exam.clone().unwrap_or(NaiveDate::MAX));
        course_indices
    }

    pub fn subtopic(&self, (course_index, subtopic_index): SubtopicIndex) -> &Subtopic {
        &self.courses[course_index].subtopics[subtopic_index]
    }

    fn iter_subtopic_indices(&self, course_index: usize) -> impl Iterator<Item = SubtopicIndex> + use<> {
        (0..self.courses[course_index].subtopics.len()).map(move |subtopic_index| (course_index, subtopic_index))
    }

    /// Allocates time on the stored dates. Returns the allocations and the study days of each scheduled subtopic.
    fn allocate_stored_dates(
        &self,
        subtopic_duration: MicroHours,
    ) -> (DayAllocations<'_>, BTreeMap<SubtopicIndex, Vec<NaiveDate>>) {
        let mut allocations = DayAllocations { semester: self, by_day: BTreeMap::new() };
        let mut days = BTreeMap::new();
        let mut dated_subtopics: Vec<SubtopicIndex> = self
            .sort_courses_by_exam()
            .into_iter()
            .flat_map(|course_index| self.iter_subtopic_indices(course_index))
            .filter(|&index| !self.subtopic(index).dates.is_empty())
            .collect();
        if self.stores_first_day_only {
            dated_subtopics.sort_by_key(|&index| self.subtopic(index).dates[0]);
        }
        let mut first_free_day = NaiveDate::MIN;
        for index in dated_subtopics {
            let mut dates = self.subtopic(index).dates.clone();
            dates.sort_unstable();
            if self.stores_first_day_only {
                let first_day = dates[0];
                let start_day = first_free_day.max(first_day);
                let candidate_days =
                    start_day.iter_days().take_while(|&day| (day - first_day).num_days() < MAX_PLAN_DAYS as i64);
                let (allocated_days, _) = allocations.allocate_greedily(
                    index,
                    subtopic_duration,
                    candidate_days.inspect(|&day| first_free_day = day),
                );
                dates.extend(allocated_days);
                dates.dedup();
            } else {
                let (_, mut remaining) = allocations.allocate_greedily(index, subtopic_duration, dates.iter().copied());
                for &day in dates.iter().rev() {
                    if remaining > 0 {
                        allocations.free_capacity(day, remaining, &mut BTreeSet::new());
                        remaining = allocations.allocate_greedily(index, remaining, [day]).1;
                    }
                }
            }
            days.insert(index, dates);
        }
        (allocations, days)
    }

    /// Returns the study days of each scheduled subtopic.
    pub fn compute_study_days(&self, hours_per_subtopic: f64) -> BTreeMap<SubtopicIndex, Vec<NaiveDate>> {
        self.allocate_stored_dates(to_micro_hours(hours_per_subtopic)).1
    }

    pub fn clear_incomplete_dates(&mut self, course_indices: &[usize]) {
        for &course_index in course_indices {
            for subtopic in &mut self.courses[course_index].subtopics {
                if !subtopic.is_done {
                    subtopic.dates.clear();
                }
            }
        }
    }

    pub fn compute_first_study_day(&self, today: NaiveDate) -> NaiveDate {
        self.start.map_or(today, |start| start.max(today))
    }

    /// Schedules the incomplete subtopics of `course_indices` that have no dates.
    pub fn compute_plan(&self, course_indices: &[usize], today: NaiveDate, hours_per_subtopic: f64) -> Plan {
        let subtopic_duration = to_micro_hours(hours_per_subtopic).max(1);
        let mut plan = Plan::default();
        let (mut allocations, _) = self.allocate_stored_dates(subtopic_duration);
        let mut first_day = self.compute_first_study_day(today);
        let start_day = first_day;
        for course_index in
            self.sort_courses_by_exam().into_iter().filter(|course_index| course_indices.contains(course_index))
        {
            let last_day = self.courses[course_index].compute_last_study_day().unwrap_or(NaiveDate::MIN);
            let mut free_time: MicroHours = start_day
                .iter_days()
                .take_while(|&day| day <= last_day)
                .map(|day| allocations.compute_free_time(day))
                .sum();
            let mut unscheduled_time = 0;
            for index in self
                .iter_subtopic_indices(course_index)
                .filter(|&index| !self.subtopic(index).is_done && self.subtopic(index).dates.is_empty())
            {
                if free_time < subtopic_duration {
                    plan.overflow.push((index, to_rounded_hours(subtopic_duration - free_time)));
                    unscheduled_time += subtopic_duration;
                    continue;
                }
                let (dates, _) = allocations.allocate_greedily(index, subtopic_duration, first_day.iter_days());
                // All earlier days are fully allocated.
                first_day = dates[dates.len() - 1];
                free_time -= subtopic_duration;
                plan.planned.push((index, dates));
            }
            if unscheduled_time > 0 {
                plan.shortfalls.push((course_index, to_rounded_hours(unscheduled_time - free_time)));
            }
        }
        plan
    }
}
