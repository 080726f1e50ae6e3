//! Commands that list the projects and summarize one of them.

use chrono::{Days, NaiveDate};

use crate::commands::items::{ModifiedFileItem, TaskItem, take_items};
use crate::commands::prelude::*;
use crate::protocol::Content;
use crate::retrieval::dates::{PassageDate, format_timestamp};
use crate::retrieval::project::{list_projects, resolve_project};
use crate::retrieval::project_brief::{Quote, build_project_brief};
use crate::text::line_number;

const DEFAULT_HISTORY_DAYS: u64 = 14;
const MAX_TITLES_PER_DIRECTORY: usize = 12;

#[derive(Deserialize, JsonSchema)]
pub struct ListProjects {
    #[serde(flatten)]
    paging: Paging,
}

pub type ListProjectsOutput = Page<ProjectItem>;

#[derive(Serialize)]
pub struct ProjectItem {
    path: String,
    #[serde(rename = "notes")]
    note_count: usize,
    #[serde(rename = "open_tasks")]
    open_task_count: usize,
    /// The value is null if the directory contains no file.
    modified: Option<String>,
}

impl ProjectItem {
    fn new(view: VaultView, directory: &str) -> ProjectItem {
        let tasks = view.list_notes(directory).flat_map(|(_, note)| &note.tasks);
        let last_modified_ms = view.list_files(directory).map(|file| file.stat.modified).reduce(f64::max);
        ProjectItem {
            path: directory.to_owned(),
            note_count: view.list_notes(directory).count(),
            open_task_count: tasks.filter(|task| !task.is_done()).count(),
            modified: last_modified_ms.map(|timestamp_ms| format_timestamp(view, timestamp_ms)),
        }
    }
}

impl ReadCommand for ListProjects {
    type Output = ListProjectsOutput;

    fn run(self, view: VaultView) -> Result<ListProjectsOutput> {
        let projects: Vec<&str> = list_projects(view).collect();
        Ok(self.paging.paginate("projects", &projects, 100, |directory| ProjectItem::new(view, directory))?)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct GetProjectBrief {
    /// Its folder or name
    project: String,
    /// YYYY-MM-DD. Default: two weeks ago
    since: Option<DateArgument>,
}

#[derive(Serialize)]
pub struct GetProjectBriefOutput {
    project: String,
    sources: Vec<QuoteSourceItem>,
    #[serde(rename = "total_folders")]
    total_directories: usize,
    #[serde(rename = "folders")]
    directories: Vec<ProjectDirectoryItem>,
    total_open_tasks: usize,
    open_tasks: Vec<TaskItem>,
    since: NaiveDate,
    total_changed: usize,
    #[serde(rename = "changed")]
    changed_files: Vec<ModifiedFileItem>,
    #[serde(flatten)]
    skipped: SkippedNotes,
    #[serde(skip)]
    content: Vec<Content>,
}

#[derive(Serialize)]
struct QuoteSourceItem {
    kind: &'static str,
    path: String,
    line: usize,
    #[serde(rename = "excerpt", skip_serializing_if = "std::ops::Not::not")]
    is_excerpt: bool,
    #[serde(flatten)]
    date: PassageDate,
}

impl QuoteSourceItem {
    fn new(view: VaultView, quote: &Quote) -> QuoteSourceItem {
        QuoteSourceItem {
            kind: quote.kind,
            path: quote.file.path.to_string(),
            line: line_number(quote.note.text(), quote.span.start()),
            is_excerpt: quote.is_truncated(),
            date: PassageDate::new(view, quote.file, quote.note, quote.span),
        }
    }
}

#[derive(Serialize)]
struct ProjectDirectoryItem {
    path: String,
    #[serde(rename = "files")]
    file_count: usize,
    #[serde(rename = "names")]
    titles: Vec<String>,
}

impl Output for GetProjectBriefOutput {
    fn take_content(&mut self) -> Vec<Content> {
        std::mem::take(&mut self.content)
    }
}

impl ReadCommand for GetProjectBrief {
    type Output = GetProjectBriefOutput;

    fn run(self, view: VaultView) -> Result<GetProjectBriefOutput> {
        let project = resolve_project(view, &self.project)?;
        let default_since = view.today() - Days::new(DEFAULT_HISTORY_DAYS);
        let since = DateArgument::resolve_optional_date(&self.since, view, "since")?.unwrap_or(default_since);
        let brief = build_project_brief(view, project, since)?;
        Ok(GetProjectBriefOutput {
            project: project.to_owned(),
            sources: brief.quotes.iter().map(|quote| QuoteSourceItem::new(view, quote)).collect(),
            total_directories: brief.titles_by_directory.len(),
            directories: take_items(&brief.titles_by_directory, 20, |(directory, titles)| ProjectDirectoryItem {
                path: (*directory).to_owned(),
                file_count: titles.len(),
                titles: titles.iter().take(MAX_TITLES_PER_DIRECTORY).map(|&title| title.to_owned()).collect(),
            }),
            total_open_tasks: brief.open_tasks.len(),
            open_tasks: take_items(&brief.open_tasks, 20, TaskItem::new),
            since,
            total_changed: brief.changed_files.len(),
            changed_files: take_items(&brief.changed_files, 15, |file| ModifiedFileItem::new(view, file)),
            skipped: SkippedNotes::count(view, project),
            content: brief.quotes.iter().map(|quote| Content::Text { text: quote.text.to_owned() }).collect(),
        })
    }
}
