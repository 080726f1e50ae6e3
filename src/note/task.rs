//! Models a checkbox task and parses the dates that the Tasks and Dataview plugins write in its line.

use chrono::NaiveDate;

use super::Note;
use crate::text::Span;
use crate::text::date::{DateError, parse_leading_date};

/// Markers are in lower case, and match in any case.
const DUE_MARKERS: &[&str] = &["📅", "📆", "🗓", "due:", "@due(", "@{"];
const COMPLETION_MARKERS: &[&str] = &["✅", "completion:", "completed:", "done:", "@done("];
/// These are the suffixes of all other date markers.
const OTHER_MARKERS: &[&str] = &["⏳", "⌛", "🛫", "➕", "❌", "::"];
/// These characters may separate a marker from its date.
const PADDING: [char; 6] = [' ', '\t', '\u{a0}', '\u{fe0f}', '[', '*'];

#[derive(Clone, Copy, Debug)]
pub struct Task {
    pub status: char,
    /// This is the span of the status character between the brackets.
    pub mark: Span,
    /// This is the span of the first line after the checkbox.
    pub text: Span,
}

impl Task {
    pub fn is_done(&self) -> bool {
        self.status != ' '
    }

    pub fn find_due_date(&self, note: &Note) -> Option<NaiveDate> {
        self.parse_due_date(note)?.ok()
    }

    /// Returns `None` if the task has no due marker with a value.
    pub fn parse_due_date(&self, note: &Note) -> Option<Result<NaiveDate, DateError>> {
        self.parse_date_after(note, DUE_MARKERS)
    }

    pub fn find_completion_date(&self, note: &Note) -> Option<NaiveDate> {
        self.find_date_after(note, COMPLETION_MARKERS)
    }

    /// Returns the first valid date that follows one of `markers`.
    pub fn find_date_after(&self, note: &Note, markers: &[&str]) -> Option<NaiveDate> {
        self.parse_date_after(note, markers)?.ok()
    }

    /// Returns the first date after one of `markers`, or else the error of the first value after one.
    fn parse_date_after(&self, note: &Note, markers: &[&str]) -> Option<Result<NaiveDate, DateError>> {
        let text = note.text()[self.text].to_ascii_lowercase();
        let starts_word = |&(offset, marker): &(usize, &str)| {
            !marker.starts_with(char::is_alphabetic) || !text[..offset].ends_with(char::is_alphabetic)
        };
        let matches = markers.iter().flat_map(|marker| text.match_indices(marker)).filter(starts_word);
        let values = matches.map(|(offset, marker)| text[offset + marker.len()..].trim_start_matches(':'));
        let values = values.map(|value| value.trim_start_matches(PADDING));
        let values = values.filter(|value| !value.is_empty() && !value.starts_with([']', ')']));
        values.map(parse_leading_date).min_by_key(Result::is_err)
    }

    /// Returns the first date, valid or ambiguous, that no marker precedes.
    pub fn find_unmarked_date(&self, note: &Note) -> Option<Result<NaiveDate, DateError>> {
        let text = note.text()[self.text].to_ascii_lowercase();
        let is_unmarked_word = |&(offset, character): &(usize, char)| {
            let is_marker = |marker: &&str| text[..offset].trim_end_matches(PADDING).ends_with(marker);
            character.is_alphanumeric()
                && !text[..offset].ends_with(|previous: char| previous.is_alphanumeric() || "-/.".contains(previous))
                && !COMPLETION_MARKERS.iter().chain(OTHER_MARKERS).any(is_marker)
        };
        let mut dates =
            text.char_indices().filter(is_unmarked_word).map(|(offset, _)| parse_leading_date(&text[offset..]));
        dates.find(|date| matches!(date, Ok(_) | Err(DateError::Ambiguous)))
    }
}
