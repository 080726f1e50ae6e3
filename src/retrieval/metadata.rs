//! Collects and counts the tags, properties and aliases of notes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::access::interrupt::Result;
use crate::note::Note;
use crate::note::frontmatter::{Frontmatter, as_items, format_value};
use crate::text::fold::normalize_key;
use crate::text::truncate_with_ellipsis;
use crate::vault::File;

const MAX_VALUE_LENGTH: usize = 1_000;

/// This struct counts the occurrences of a name, ignoring case.
pub struct UsageCount<'a> {
    /// The name has the case of its first occurrence.
    pub name: &'a str,
    pub occurrence_count: usize,
    pub note_count: usize,
    last_note_index: Option<usize>,
}

/// Counts the names in `names_by_note`, and sorts them by descending note count.
fn count_names<'a>(names_by_note: impl Iterator<Item = impl Iterator<Item = &'a str>>) -> Vec<UsageCount<'a>> {
    let mut usage_by_key = FxHashMap::default();
    for (note_index, names) in names_by_note.enumerate() {
        for name in names {
            let initial_usage = UsageCount { name, occurrence_count: 0, note_count: 0, last_note_index: None };
            let usage = usage_by_key.entry(normalize_key(name)).or_insert(initial_usage);
            usage.occurrence_count += 1;
            if usage.last_note_index != Some(note_index) {
                usage.last_note_index = Some(note_index);
                usage.note_count += 1;
            }
        }
    }
    let mut entries: Vec<_> = usage_by_key.into_iter().collect();
    entries.sort_by(|(left_key, left), (right_key, right)| {
        right.note_count.cmp(&left.note_count).then_with(|| left_key.cmp(right_key))
    });
    entries.into_iter().map(|(_, usage)| usage).collect()
}

pub fn count_tags<'a>(notes: impl Iterator<Item = &'a Note>) -> Vec<UsageCount<'a>> {
    count_names(notes.map(|note| note.tags.iter().map(|tag| &*tag.name)))
}

pub fn count_properties<'a>(notes: impl Iterator<Item = &'a Note>) -> Vec<UsageCount<'a>> {
    count_names(notes.map(|note| note.frontmatter.properties.iter().map(|(name, _)| &**name)))
}

/// Returns each distinct value of the property `name` with its count, sorted by descending count.
pub fn count_property_values<'a>(notes: impl Iterator<Item = &'a Note>, name: &str) -> Vec<(&'a Value, usize)> {
    let mut counts_by_text = BTreeMap::<_, (&Value, usize)>::new();
    for value in notes.filter_map(|note| note.frontmatter.get(name)).flat_map(as_items) {
        let (_, count) = counts_by_text.entry(format_value(value)).or_insert((value, 0));
        *count += 1;
    }
    let mut value_counts: Vec<_> = counts_by_text.into_values().collect();
    value_counts.sort_by_key(|(_, count)| Reverse(*count));
    value_counts
}

/// Returns each alias of `notes` with the file that declares it.
pub fn collect_aliases<'a>(notes: Vec<(&'a File, &'a Note)>) -> Vec<(&'a str, &'a File)> {
    notes.into_iter().flat_map(|(file, note)| note.frontmatter.aliases().map(move |alias| (alias, file))).collect()
}

/// Returns the frontmatter of `note`. Invalid YAML is an error, so that it is not reported as having no properties.
pub fn require_valid_frontmatter<'a>(file: &File, note: &'a Note) -> Result<&'a Frontmatter> {
    match &note.frontmatter.error {
        Some(error) => Err(error.to_call_error(&format!("The frontmatter of {}", file.path)).into()),
        None => Ok(&note.frontmatter),
    }
}

/// Returns `value`, or its truncated text if that text exceeds `MAX_VALUE_LENGTH`.
pub fn truncate_value(value: &Value) -> Value {
    let text = format_value(value);
    if text.len() > MAX_VALUE_LENGTH { truncate_with_ellipsis(&text, MAX_VALUE_LENGTH).into() } else { value.clone() }
}
