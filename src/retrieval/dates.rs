//! Extracts the dates of notes and passages.

use std::ops::RangeInclusive;

use chrono::NaiveDate;
use serde::Serialize;

use super::passage::find_inline_date;
use crate::access::VaultView;
use crate::note::Note;
use crate::note::frontmatter::{as_items, format_value};
use crate::text::Span;
use crate::text::date::{find_date, parse_date};
use crate::vault::File;

/// A passage is dated by its content if possible, and otherwise by its file's modification time.
#[derive(Serialize)]
pub struct PassageDate {
    #[serde(skip_serializing_if = "Option::is_none")]
    date: Option<NaiveDate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    modified: Option<NaiveDate>,
}

impl PassageDate {
    pub fn new(view: VaultView, file: &File, note: &Note, span: Span) -> PassageDate {
        let date = find_passage_date(file, note, span);
        PassageDate { date, modified: date.is_none().then(|| get_modified_date(view, file)) }
    }
}

/// Formats `timestamp_ms` as an ISO 8601 local time.
pub fn format_timestamp(view: VaultView, timestamp_ms: f64) -> String {
    view.to_local_time(timestamp_ms).format("%Y-%m-%dT%H:%M:%S").to_string()
}

pub fn get_modified_date(view: VaultView, file: &File) -> NaiveDate {
    view.to_local_time(file.stat.modified).date()
}

/// Returns the first date in the properties or the name of `file` that lies in `date_range`.
pub fn find_date_in_range(file: &File, date_range: &RangeInclusive<NaiveDate>) -> Option<NaiveDate> {
    let properties = file.note().into_iter().flat_map(|note| &note.frontmatter.properties);
    let values = properties.flat_map(|(_, value)| as_items(value));
    let mut dates = values.filter_map(|value| parse_date(value.as_str()?).ok()).chain(find_date(file.title()));
    dates.find(|date| date_range.contains(date))
}

/// Returns true if a date in the properties or name of `file`, or its modification date, lies in `date_range`.
pub fn is_in_date_range(view: VaultView, file: &File, date_range: &RangeInclusive<NaiveDate>) -> bool {
    find_date_in_range(file, date_range).is_some() || date_range.contains(&get_modified_date(view, file))
}

/// Returns the date in the passage at `span`, and otherwise the date in the note's properties or name.
pub fn find_passage_date(file: &File, note: &Note, span: Span) -> Option<NaiveDate> {
    let parse_property = |name| parse_date(&format_value(note.frontmatter.get(name)?)).ok();
    find_inline_date(note, span)
        .or_else(|| ["date", "updated", "modified"].into_iter().find_map(parse_property))
        .or_else(|| find_date(file.title()))
        .or_else(|| parse_property("created"))
}
