//! Accumulates the edits of consecutive batch steps and applies them together, so that a note is parsed once per
//! sequence of steps instead of once per step.

use std::collections::BTreeMap;
use std::mem::take;

use super::ChangeBuilder;
use super::relink::LinkSnapshot;
use crate::error::Result;
use crate::note::Task;
use crate::note::splice::Splice;
use crate::text::LineCounter;
use crate::vault::FileId;

/// Selects the kind of edit that is deferred. Only a step that does not read the stale text may run in the meantime.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Deferral {
    /// Defers the link rewrites that follow moves.
    LinkRewrites,
    TaskStatuses,
}

#[derive(Default)]
pub(super) struct DeferredEdits {
    pub(super) kind: Option<Deferral>,
    pub(super) links: LinkSnapshot,
    tasks: BTreeMap<FileId, TaskTable>,
}

/// Stores the line numbers and pending statuses of a note's tasks.
struct TaskTable {
    line_numbers: Vec<usize>,
    /// The key is an index into the note's tasks.
    statuses: BTreeMap<usize, char>,
}

impl ChangeBuilder<'_> {
    /// Applies the edits deferred so far if `kind` differs from theirs, and defers those of `kind` from now on.
    pub fn set_deferral(&mut self, kind: Option<Deferral>) -> Result<()> {
        let kind = kind.filter(|_| self.change.merges_edits);
        if kind != self.deferred.kind {
            self.apply_deferred_edits()?;
            self.deferred.kind = kind;
        }
        Ok(())
    }

    pub(super) fn apply_unless_deferred(&mut self, kind: Deferral) -> Result<()> {
        if self.deferred.kind == Some(kind) { Ok(()) } else { self.apply_deferred_edits() }
    }

    pub(super) fn apply_deferred_edits(&mut self) -> Result<()> {
        let bindings = take(&mut self.deferred.links).into_bindings();
        self.rewrite_links(bindings)?;
        for (id, table) in take(&mut self.deferred.tasks) {
            let note = self.note(id);
            let splices = table.statuses.into_iter().map(|(index, status)| Splice::new(note.tasks[index].mark, status));
            self.edit(id, splices.collect())?;
        }
        Ok(())
    }

    /// Returns the index of the task at `line_number` of note `id`, and that task with its pending status.
    pub fn find_task(&mut self, id: FileId, line_number: usize) -> Option<(usize, Task)> {
        let note = self.note(id);
        let table = self.get_task_table(id);
        let index = table.line_numbers.partition_point(|&line| line < line_number);
        let task = *note.tasks.get(index).filter(|_| table.line_numbers[index] == line_number)?;
        Some((index, Task { status: table.statuses.get(&index).copied().unwrap_or(task.status), ..task }))
    }

    /// `index` is a result of [`ChangeBuilder::find_task`].
    pub fn set_task_status(&mut self, id: FileId, index: usize, status: char) -> Result<()> {
        self.get_task_table(id).statuses.insert(index, status);
        self.apply_unless_deferred(Deferral::TaskStatuses)
    }

    fn get_task_table(&mut self, id: FileId) -> &mut TaskTable {
        let note = self.note(id);
        self.deferred.tasks.entry(id).or_insert_with(|| {
            let mut counter = LineCounter::new(note.text());
            let line_numbers = note.tasks.iter().map(|task| counter.line(task.mark.start())).collect();
            TaskTable { line_numbers, statuses: BTreeMap::new() }
        })
    }
}
