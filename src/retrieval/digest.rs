//! Collects the notes and tasks of a date range.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use chrono::NaiveDate;
use rustc_hash::FxHashSet;

use super::dates::{find_date_in_range, get_modified_date};
use super::tasks::{TaskEntry, group_by_note};
use crate::access::VaultView;
use crate::note::Note;
use crate::text::date::{find_date, parse_date};
use crate::vault::{File, FileId};
use crate::warning::Warning;

pub struct DigestNote<'a> {
    pub file: &'a File,
    pub note: &'a Note,
    /// The date is `None` if only the note's modification time is in the range.
    pub date: Option<NaiveDate>,
}

pub struct Digest<'a> {
    /// The notes are sorted by descending date, and then by descending modification time.
    pub notes: Vec<DigestNote<'a>>,
    pub completed_tasks: Vec<TaskEntry<'a>>,
    pub open_tasks: Vec<TaskEntry<'a>>,
    pub warnings: Vec<Warning>,
}

/// Selects the notes under `directory` and the entries of `tasks` that belong to `date_range`.
pub fn build_digest<'a>(
    view: VaultView<'a>,
    directory: &str,
    tasks: &[TaskEntry<'a>],
    date_range: &RangeInclusive<NaiveDate>,
) -> Digest<'a> {
    let mut notes: Vec<DigestNote> = view
        .list_notes(directory)
        .map(|(file, note)| DigestNote { file, note, date: find_date_in_range(file, date_range) })
        .filter(|entry| entry.date.is_some() || date_range.contains(&get_modified_date(view, entry.file)))
        .collect();
    let ids_in_range: FxHashSet<FileId> = notes.iter().map(|entry| entry.file.id).collect();
    notes.retain(|entry| !view.config().is_template(&entry.file.path));
    notes.sort_by_cached_key(|entry| Reverse((entry.date, entry.file.stat.modified as u64)));

    let mut digest = Digest { notes, completed_tasks: Vec::new(), open_tasks: Vec::new(), warnings: Vec::new() };
    for note_tasks in group_by_note(tasks) {
        let (file, note, _) = note_tasks[0];
        let note_date = find_note_date(file, note);
        let is_note_in_range = ids_in_range.contains(&file.id);
        let mut undated_count = 0;
        for &(_, _, task) in note_tasks {
            if !task.is_done() {
                let date = task.find_due_date(note).or_else(|| task.find_date_after(note, &["⏳"]));
                if is_note_in_range || date.is_some_and(|date| date_range.contains(&date)) {
                    digest.open_tasks.push((file, note, task));
                }
                continue;
            }
            // The note's modification time is not evidence of a task's completion date.
            match task.find_completion_date(note).or(note_date) {
                Some(date) if date_range.contains(&date) => digest.completed_tasks.push((file, note, task)),
                Some(_) => {}
                None => undated_count += 1,
            }
        }
        if is_note_in_range && undated_count > 0 {
            let message = format!("`tasks_done` omits {undated_count} completed task(s) with no completion date.");
            digest.warnings.push(Warning::new("undated_completed_tasks", &file.path, None, message));
        }
    }
    digest
}

/// Returns the date in the note's name, and otherwise its `date` or `created` property.
fn find_note_date(file: &File, note: &Note) -> Option<NaiveDate> {
    let parse_property = |name| parse_date(note.frontmatter.get(name)?.as_str()?).ok();
    find_date(file.title()).or_else(|| ["date", "created"].into_iter().find_map(parse_property))
}
