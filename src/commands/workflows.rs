//! Commands that aggregate many notes: the digest of a date range, the health check and the export.

use chrono::{Days, NaiveDate};

use super::items::{TaskItem, UnresolvedTargetItem, take_items};
use super::prelude::*;
use super::search::parse_date_range;
use crate::framework::text_paging::{TextPage, TextPaging};
use crate::protocol::Content;
use crate::retrieval::dates::format_timestamp;
use crate::retrieval::digest::{DigestNote, build_digest};
use crate::retrieval::export::export_notes;
use crate::retrieval::health::check_directory;
use crate::retrieval::scope::NoteScope;
use crate::retrieval::tasks::{TaskStatusFilter, collect_tasks};
use crate::search::snippet::{build_snippet, find_content_start};

const DEFAULT_DIGEST_DAYS: u64 = 7;
const DEFAULT_EXPORT_CHARS: usize = 40_000;
const MAX_LINK_CANDIDATES: usize = 3;
const MAX_PATHS_PER_NAME: usize = 10;

#[derive(Deserialize, JsonSchema)]
pub struct GetDigest {
    /// YYYY-MM-DD. Default: the last seven days
    since: Option<DateArgument>,
    until: Option<DateArgument>,
    folder: Option<ClientPath>,
}

#[derive(Serialize)]
pub struct GetDigestOutput {
    since: NaiveDate,
    until: NaiveDate,
    total_notes: usize,
    notes: Vec<DigestNoteItem>,
    total_tasks_done: usize,
    tasks_done: Vec<TaskItem>,
    total_tasks_open: usize,
    tasks_open: Vec<TaskItem>,
    #[serde(flatten)]
    warnings: WarningList,
    #[serde(flatten)]
    skipped: SkippedNotes,
}

#[derive(Serialize)]
struct DigestNoteItem {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    date: Option<NaiveDate>,
    modified: String,
    #[serde(rename = "opening")]
    preview: String,
}

impl Output for GetDigestOutput {}

impl ReadCommand for GetDigest {
    type Output = GetDigestOutput;

    fn run(self, view: VaultView) -> Result<GetDigestOutput> {
        let until = DateArgument::resolve_optional_date(&self.until, view, "until")?.unwrap_or(view.today());
        let default_since = until.checked_sub_days(Days::new(DEFAULT_DIGEST_DAYS - 1));
        let since = self.since.or_else(|| default_since.map(|date| DateArgument(date.to_string())));
        let date_range =
            parse_date_range(view, &since, &Some(DateArgument(until.to_string())))?.unwrap_or(until..=until);
        let directory = view.resolve_directory(self.folder.as_ref())?;
        let tasks = collect_tasks(view, &NoteScope { path: None, folder: self.folder }, TaskStatusFilter::All)?;
        let digest = build_digest(view, directory, &tasks, &date_range);
        Ok(GetDigestOutput {
            since: *date_range.start(),
            until: *date_range.end(),
            total_notes: digest.notes.len(),
            notes: take_items(&digest.notes, 60, |&DigestNote { file, note, date }| DigestNoteItem {
                path: file.path.to_string(),
                date,
                modified: format_timestamp(view, file.stat.modified),
                preview: build_snippet(note, find_content_start(note), 140, 60),
            }),
            total_tasks_done: digest.completed_tasks.len(),
            tasks_done: take_items(&digest.completed_tasks, 100, TaskItem::new),
            total_tasks_open: digest.open_tasks.len(),
            tasks_open: take_items(&digest.open_tasks, 100, TaskItem::new),
            warnings: WarningList::new(view, digest.warnings),
            skipped: SkippedNotes::count(view, directory),
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct CheckVault {
    folder: Option<ClientPath>,
}

#[derive(Serialize)]
pub struct CheckVaultOutput {
    total_broken_links: usize,
    broken_links: Vec<BrokenLinkItem>,
    total_orphans: usize,
    orphans: Vec<String>,
    total_duplicate_names: usize,
    duplicate_names: Vec<Vec<String>>,
    total_unreadable: usize,
    unreadable: Vec<UnreadableFileItem>,
    total_bad_frontmatter: usize,
    bad_frontmatter: Vec<FrontmatterErrorItem>,
}

#[derive(Serialize)]
struct BrokenLinkItem {
    #[serde(flatten)]
    target: UnresolvedTargetItem,
    candidates: Vec<String>,
}

#[derive(Serialize)]
struct UnreadableFileItem {
    path: String,
    reason: Option<&'static str>,
}

#[derive(Serialize)]
struct FrontmatterErrorItem {
    path: String,
    line: usize,
    #[serde(rename = "problem")]
    message: String,
}

impl Output for CheckVaultOutput {}

impl ReadCommand for CheckVault {
    type Output = CheckVaultOutput;

    fn run(self, view: VaultView) -> Result<CheckVaultOutput> {
        let report = check_directory(view, view.resolve_directory(self.folder.as_ref())?);
        Ok(CheckVaultOutput {
            total_broken_links: report.unresolved_links.len(),
            broken_links: take_items(&report.unresolved_links, 20, |links| {
                let (_, first_link) = links[0];
                let candidates = view.suggest_paths(first_link.path()).into_iter().take(MAX_LINK_CANDIDATES);
                BrokenLinkItem {
                    target: UnresolvedTargetItem::new(links),
                    candidates: candidates.map(String::from).collect(),
                }
            }),
            total_orphans: report.orphan_notes.len(),
            orphans: take_items(&report.orphan_notes, 50, |file| file.path.to_string()),
            total_duplicate_names: report.duplicate_names.len(),
            duplicate_names: take_items(&report.duplicate_names, 30, |paths| {
                paths.iter().take(MAX_PATHS_PER_NAME).map(|&path| path.to_owned()).collect()
            }),
            total_unreadable: report.unreadable_files.len(),
            unreadable: take_items(&report.unreadable_files, 50, |file| UnreadableFileItem {
                path: file.path.to_string(),
                reason: file.get_unreadable_label(),
            }),
            total_bad_frontmatter: report.frontmatter_errors.len(),
            bad_frontmatter: take_items(&report.frontmatter_errors, 50, |(file, error)| FrontmatterErrorItem {
                path: file.path.to_string(),
                line: error.line,
                message: error.reason.clone(),
            }),
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ExportNotes {
    folder: Option<ClientPath>,
    /// As for search_notes with match: all
    query: Option<String>,
    offset: Option<usize>,
    /// Default 40000
    max_chars: Option<usize>,
}

#[derive(Serialize)]
pub struct ExportNotesOutput {
    #[serde(rename = "notes")]
    note_count: usize,
    #[serde(rename = "characters")]
    total_chars: usize,
    #[serde(flatten)]
    skipped: SkippedNotes,
    #[serde(flatten)]
    page: TextPage,
}

impl Output for ExportNotesOutput {
    fn take_content(&mut self) -> Vec<Content> {
        self.page.take_content()
    }
}

impl ReadCommand for ExportNotes {
    type Output = ExportNotesOutput;

    fn run(self, view: VaultView) -> Result<ExportNotesOutput> {
        let directory = view.resolve_directory(self.folder.as_ref())?;
        let offset = self.offset.unwrap_or(0);
        let paging = TextPaging { offset: self.offset, max_chars: self.max_chars.or(Some(DEFAULT_EXPORT_CHARS)) };
        let export = export_notes(view, directory, self.query.as_deref(), offset, paging.get_page_size())?;
        let next_offset = offset + export.text.chars().count();
        let remainder = (next_offset < export.total_chars).then(|| (next_offset, export.total_chars - next_offset));
        Ok(ExportNotesOutput {
            note_count: export.note_count,
            total_chars: export.total_chars,
            skipped: SkippedNotes::count(view, directory),
            page: TextPage::new(&export.text, remainder, "export_notes"),
        })
    }
}
