//! Implements flashcards, summaries and study plans. A [`card::Card`] is escaped for the format of its deck. A
//! [`schedule::Semester`] is loaded from Lerntracker's data file or from course notes, and both use the same scheduler.

mod card;
mod course_notes;
pub mod coverage;
pub mod deck;
pub mod flashcards;
mod gantt;
pub mod layout;
mod lerntracker;
pub mod lerntracker_store;
pub mod planner;
pub mod progress;
pub mod schedule;
pub mod summaries;

/// The localized labels that are written into notes and directory names.
#[derive(PartialEq)]
pub struct LocalizedLabels {
    pub source: &'static str,
    pub summaries: &'static str,
    pub summary: &'static str,
    pub plan: &'static str,
    pub exam: &'static str,
}

pub const ENGLISH: LocalizedLabels =
    LocalizedLabels { source: "Source:", summaries: "Summaries", summary: "Summary", plan: "Study plan", exam: "Exam" };
pub const GERMAN: LocalizedLabels = LocalizedLabels {
    source: "Quelle:",
    summaries: "Zusammenfassungen",
    summary: "Zusammenfassung",
    plan: "Lernplan",
    exam: "Prüfung",
};
