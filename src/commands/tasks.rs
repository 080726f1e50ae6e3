//! The `list_tasks` command.

use super::items::{TaskItem, count_skipped_notes};
use super::prelude::*;
use crate::retrieval::scope::NoteScope;
use crate::retrieval::tasks::{TaskStatusFilter, collect_tasks, retain_due_before};

#[derive(Deserialize, JsonSchema)]
pub struct ListTasks {
    #[serde(flatten)]
    scope: NoteScope,
    status: Option<TaskStatusFilter>,
    /// YYYY-MM-DD
    due_before: Option<DateArgument>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
pub struct ListTasksOutput {
    #[serde(flatten)]
    page: Page<TaskItem>,
    #[serde(flatten)]
    warnings: WarningList,
    #[serde(flatten)]
    skipped: SkippedNotes,
}

impl Output for ListTasksOutput {}

impl ReadCommand for ListTasks {
    type Output = ListTasksOutput;

    fn run(self, view: VaultView) -> Result<ListTasksOutput> {
        let mut tasks = collect_tasks(view, &self.scope, self.status.unwrap_or_default())?;
        let warnings = match DateArgument::resolve_optional_date(&self.due_before, view, "due_before")? {
            Some(cutoff_date) => retain_due_before(&mut tasks, cutoff_date),
            None => Vec::new(),
        };
        Ok(ListTasksOutput {
            page: self.paging.paginate("tasks", &tasks, 100, TaskItem::new)?,
            warnings: WarningList::new(view, warnings),
            skipped: count_skipped_notes(view, &self.scope)?,
        })
    }
}
