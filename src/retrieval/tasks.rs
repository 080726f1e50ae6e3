//! Lists and filters checkbox tasks.

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::Deserialize;

use super::scope::NoteScope;
use crate::access::VaultView;
use crate::access::interrupt::Result;
use crate::note::Note;
use crate::note::task::Task;
use crate::text::date::DateError;
use crate::text::{LineCounter, truncate_with_ellipsis};
use crate::vault::File;
use crate::warning::Warning;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TaskStatusFilter {
    Todo,
    Done,
    #[default]
    All,
}

pub type TaskEntry<'a> = (&'a File, &'a Note, &'a Task);

/// Returns the tasks in `scope` that have `status`. Templates are skipped unless `scope` selects them explicitly.
pub fn collect_tasks<'a>(
    view: VaultView<'a>,
    scope: &NoteScope,
    status: TaskStatusFilter,
) -> Result<Vec<TaskEntry<'a>>> {
    let includes_templates =
        scope.resolve_directory(view)?.is_none_or(|directory| view.config().is_template(directory));
    let notes = scope.load_notes(view)?.into_iter().filter(|(file, note)| {
        !note.tasks.is_empty() && (includes_templates || !view.config().is_template(&file.path))
    });
    let tasks = notes.flat_map(|(file, note)| note.tasks.iter().map(move |task| (file, note, task)));
    Ok(tasks
        .filter(|(_, _, task)| status == TaskStatusFilter::All || task.is_done() == (status == TaskStatusFilter::Done))
        .collect())
}

/// Splits `tasks` into runs that belong to the same note.
pub fn group_by_note<'s, 'a>(tasks: &'s [TaskEntry<'a>]) -> impl Iterator<Item = &'s [TaskEntry<'a>]> {
    tasks.chunk_by(|(left_file, ..), (right_file, ..)| left_file.id == right_file.id)
}

/// Retains the tasks that are due before `cutoff_date`. Returns warnings about tasks with an unreadable due date.
pub fn retain_due_before(tasks: &mut Vec<TaskEntry>, cutoff_date: NaiveDate) -> Vec<Warning> {
    let warnings = check_due_dates(tasks, cutoff_date);
    tasks.retain(|(_, note, task)| task.find_due_date(note).is_some_and(|due_date| due_date < cutoff_date));
    warnings
}

/// Returns a warning for each of `tasks` that has no readable due date and may be due before `cutoff_date`.
fn check_due_dates(tasks: &[TaskEntry], cutoff_date: NaiveDate) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for note_tasks in group_by_note(tasks) {
        let (file, note, _) = note_tasks[0];
        let mut line_counter = LineCounter::new(note.text());
        for (_, _, task) in note_tasks {
            let reason = match task.parse_due_date(note) {
                Some(Ok(_)) => continue,
                Some(Err(DateError::Ambiguous)) => "its due date could be day-first or month-first",
                Some(Err(_)) => "its due date is not a valid date",
                None => match task.find_unmarked_date(note) {
                    Some(date) if !date.as_ref().is_ok_and(|date| *date >= cutoff_date) => "its date has no due marker",
                    _ => continue,
                },
            };
            let text = truncate_with_ellipsis(&note.text()[task.text], 80);
            let message = format!("`due_before` omits \"{text}\": {reason}. Write it as 📅 YYYY-MM-DD.");
            let line = line_counter.line(task.mark.start());
            warnings.push(Warning::new("unreadable_due_date", &file.path, Some(line), message));
        }
    }
    warnings
}
