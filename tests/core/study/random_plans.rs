//! Property tests of study plans from both data sources. The seed is fixed, and the time unit is half an hour.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{Datelike, Days, NaiveDate};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::{DATA_PATH, PLAN_COMMAND, assert_no_write};
use crate::proptests::check_property;
use crate::support::{test, *};

/// Dates near daylight saving transitions, and the last day of a year.
const START_DATES: &[&str] = &["2027-03-13", "2027-03-27", "2027-03-28", "2027-10-30", "2027-11-07", "2027-12-31"];

#[derive(Clone, Debug)]
struct Course {
    days_to_exam: u64,
    buffer_days: u64,
    completed: Vec<bool>,
}

#[derive(Debug)]
struct Semester {
    today: NaiveDate,
    /// The local time and the UTC offset in minutes.
    clock: (&'static str, i32),
    /// The capacity of each weekday, starting on Monday.
    weekly_capacity: Vec<u32>,
    blocked: Vec<NaiveDate>,
    cost: u32,
    courses: Vec<Course>,
    /// The indices of the courses that are planned individually before the run for all courses.
    order: Vec<usize>,
}

fn generate_semesters() -> impl Strategy<Value = Semester> {
    let course = (0..25u64, 0..4u64, vec(prop::bool::weighted(0.15), 0..9))
        .prop_map(|(days_to_exam, buffer_days, completed)| Course { days_to_exam, buffer_days, completed });
    let clock = (select(&["00:00:00", "02:30:00", "23:58:00"][..]), select(&[-720, -210, 0, 60, 345, 840][..]));
    (
        select(START_DATES),
        clock,
        vec(0..9u32, 7),
        vec(0..20u64, 0..5),
        1..8u32,
        vec(course, 1..6),
        vec(0..60usize, 0..6),
    )
        .prop_map(|(today, clock, weekly_capacity, blocked, cost, courses, order)| {
            let today: NaiveDate = today.parse().unwrap();
            let blocked = blocked.into_iter().map(|days| today + Days::new(days)).collect();
            let order = order.into_iter().map(|course| course % courses.len()).collect();
            Semester { today, clock, weekly_capacity, blocked, cost, courses, order }
        })
}

/// The planned dates, keyed by subtopic name (`<course>-<subtopic>`).
type Dates = BTreeMap<String, Vec<NaiveDate>>;

impl Semester {
    fn get_exam_date(&self, course: &Course) -> NaiveDate {
        self.today + Days::new(course.days_to_exam)
    }

    fn get_capacity(&self, day: NaiveDate) -> u32 {
        if self.blocked.contains(&day) {
            0
        } else {
            self.weekly_capacity[day.weekday().num_days_from_monday() as usize]
        }
    }

    fn create_lerntracker_vault(&self) -> Vault {
        let build_topic = |(index, course): (usize, &Course)| {
            let generate_ids = || (0..course.completed.len()).map(|subtopic_index| format!("{index}-{subtopic_index}"));
            let completed: Value =
                generate_ids().zip(&course.completed).filter(|(_, completed)| **completed).map(|(id, _)| id).collect();
            json!({
                "name": format!("C{index}"), "examDate": self.get_exam_date(course), "bufferDays": course.buffer_days,
                "passes": [{ "checkedIds": completed }],
                "subtopics": generate_ids().map(|id| json!({ "id": id, "name": id })).collect::<Value>(),
            })
        };
        let hours: BTreeMap<_, _> =
            (0..7).map(|day| ((day + 1) % 7, f64::from(self.weekly_capacity[day]) / 2.0)).collect();
        let topics: Value = self.courses.iter().enumerate().map(build_topic).collect();
        let data = json!({ "settings": { "weeklyHours": hours, "blockedDates": self.blocked }, "topics": topics });
        Vault::new(&[(DATA_PATH, &format!("{data:#}"))])
    }

    fn create_notes_vault(&self) -> Vault {
        let mut vault = Vault::from_files(self.courses.iter().enumerate().map(|(index, course)| {
            let format_task = |(subtopic_index, &completed)| {
                format!("- [{}] {index}-{subtopic_index}\n", if completed { 'x' } else { ' ' })
            };
            let tasks: String = course.completed.iter().enumerate().map(format_task).collect();
            (
                format!("C{index}.md"),
                format!("---\nexam: {}\nbuffer_days: {}\n---\n{tasks}", self.get_exam_date(course), course.buffer_days),
            )
        }));
        let settings = &mut vault.caller.preferences;
        settings.study_hours =
            Some(self.weekly_capacity.iter().map(|&half_hours| format!("{} ", f64::from(half_hours) / 2.0)).collect());
        settings.days_off = Some(self.blocked.iter().map(|day| format!("{day},")).collect());
        vault
    }

    /// Returns true if each subtopic's cost can be allocated on its `dates` without exceeding any day's capacity.
    fn is_feasible(&self, dates: &Dates) -> bool {
        let list_slots = |days: &Vec<NaiveDate>| -> Vec<Slot> {
            days.iter().flat_map(|&day| (0..self.get_capacity(day)).map(move |slot| (day, slot))).collect()
        };
        let candidate_slots: Vec<_> =
            dates.values().flat_map(|days| vec![list_slots(days); self.cost as usize]).collect();
        let mut assignments = BTreeMap::new();
        (0..candidate_slots.len())
            .all(|half_hour| find_augmenting_path(half_hour, &candidate_slots, &mut assignments, &mut BTreeSet::new()))
    }

    /// Plans the semester, asserts the invariants and returns the planned dates.
    fn plan_and_verify(&self, vault: &Vault) -> Dates {
        let (time, utc_offset) = self.clock;
        vault.host.set_clock(
            parse_timestamp_ms(&format!("{}T{time}", self.today)) - f64::from(utc_offset) * 60_000.0,
            utc_offset,
        );
        let hours = f64::from(self.cost) / 2.0;
        let (mut dates, mut overflow) = (Dates::new(), Vec::new());
        for courses in self.order.iter().map(|course| json!([format!("C{course}")])).chain([json!([])]) {
            let reply = vault.run(PLAN_COMMAND, json!({ "courses": courses, "hours_per_subtopic": hours }));
            for (name, item) in
                reply.get_column("planned", "subtopic").into_iter().zip(reply.json["planned"].as_array().unwrap())
            {
                assert!(
                    dates.insert(name, serde_json::from_value(item["dates"].clone()).unwrap()).is_none(),
                    "planned twice"
                );
            }
            overflow = reply.get_column("overflow", "subtopic");
        }
        assert!(self.is_feasible(&dates), "a day is over capacity: {dates:?}");
        for (index, course) in self.courses.iter().enumerate() {
            let study_days = self.today..=self.get_exam_date(course) - Days::new(course.buffer_days);
            for (subtopic_index, &completed) in course.completed.iter().enumerate() {
                let name = format!("{index}-{subtopic_index}");
                let occurrence_count = usize::from(dates.contains_key(&name)) + usize::from(overflow.contains(&name));
                assert_eq!(occurrence_count, usize::from(!completed), "{name}");
                let is_available = |day: &NaiveDate| study_days.contains(day) && self.get_capacity(*day) > 0;
                assert!(dates.get(&name).into_iter().flatten().all(is_available), "{name} in {dates:?}");
            }
        }
        let second_reply = assert_no_write(vault, PLAN_COMMAND, json!({ "hours_per_subtopic": hours }));
        assert_eq!(second_reply.assert_fields(json!({ "planned": [] })).get_column("overflow", "subtopic"), overflow);
        dates
    }
}

type Slot = (NaiveDate, u32);

/// Searches for an augmenting path in the bipartite matching that assigns a slot to `unit_index`.
fn find_augmenting_path(
    unit_index: usize,
    candidate_slots: &[Vec<Slot>],
    assignments: &mut BTreeMap<Slot, usize>,
    visited: &mut BTreeSet<Slot>,
) -> bool {
    for &slot in &candidate_slots[unit_index] {
        if visited.insert(slot)
            && assignments
                .get(&slot)
                .copied()
                .is_none_or(|other| find_augmenting_path(other, candidate_slots, assignments, visited))
        {
            assignments.insert(slot, unit_index);
            return true;
        }
    }
    false
}

#[test]
fn random_lerntracker_plans_satisfy_invariants() {
    check_property(600, generate_semesters(), |semester| {
        let vault = semester.create_lerntracker_vault();
        let planned = semester.plan_and_verify(&vault);
        let data: Value = serde_json::from_str(&vault.read_text(DATA_PATH)).unwrap();
        let subtopics =
            data["topics"].as_array().unwrap().iter().flat_map(|topic| topic["subtopics"].as_array().unwrap());
        for subtopic in subtopics {
            assert_eq!(subtopic["dates"], json!(planned.get(subtopic["name"].as_str().unwrap())));
        }
    });
}

#[test]
fn random_note_plans_satisfy_invariants() {
    check_property(400, generate_semesters(), |semester| {
        let vault = semester.create_notes_vault();
        let planned = semester.plan_and_verify(&vault);
        let notes: String = (0..semester.courses.len()).map(|index| vault.read_text(&format!("C{index}.md"))).collect();
        assert_eq!(notes.matches('⏳').count(), planned.len());
        assert!(planned.iter().all(|(name, days)| notes.contains(&format!("- [ ] {name} ⏳ {}\n", days[0]))));
    });
}
