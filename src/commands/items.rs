//! List items and list helpers that several read commands share.

use super::prelude::*;
use crate::framework::paging::take_within_budget;
use crate::note::link::Link;
use crate::retrieval::dates::format_timestamp;
use crate::retrieval::graph::get_link_line;
use crate::retrieval::scope::NoteScope;
use crate::retrieval::tasks::TaskEntry;
use crate::text::line_number;

const MAX_LIST_CHARS: usize = 9_000;
const MAX_LINK_SOURCES: usize = 5;

/// Converts up to `max_items` of `entries` for a list without paging, within `MAX_LIST_CHARS` of JSON.
pub fn take_items<Entry, Item: Serialize>(
    entries: &[Entry],
    max_items: usize,
    to_item: impl FnMut(&Entry) -> Item,
) -> Vec<Item> {
    take_within_budget(entries.iter().take(max_items).map(to_item), MAX_LIST_CHARS)
}

/// Counts the unreadable notes in `scope`. The result is empty if `scope` is a single note.
pub fn count_skipped_notes(view: VaultView, scope: &NoteScope) -> Result<SkippedNotes> {
    let directory = scope.resolve_directory(view)?;
    Ok(directory.map(|directory| SkippedNotes::count(view, directory)).unwrap_or_default())
}

/// This output is one page of a scan's results, with the counts of the notes that the scan could not read.
#[derive(Serialize)]
pub struct ScanPage<T> {
    #[serde(flatten)]
    pub page: Page<T>,
    #[serde(flatten)]
    pub skipped: SkippedNotes,
}

impl<T: Serialize> Output for ScanPage<T> {}

#[derive(Serialize)]
pub struct ModifiedFileItem {
    path: String,
    modified: String,
}

impl ModifiedFileItem {
    pub fn new(view: VaultView, file: &File) -> ModifiedFileItem {
        ModifiedFileItem { path: file.path.to_string(), modified: format_timestamp(view, file.stat.modified) }
    }
}

#[derive(Serialize)]
pub struct LinkSourceItem {
    path: String,
    line: usize,
}

impl LinkSourceItem {
    pub fn new(source: &File, link: &Link) -> LinkSourceItem {
        LinkSourceItem { path: source.path.to_string(), line: get_link_line(link, source) }
    }
}

#[derive(Serialize)]
pub struct UnresolvedTargetItem {
    target: String,
    count: usize,
    sources: Vec<LinkSourceItem>,
}

impl UnresolvedTargetItem {
    /// Describes the common target of `links`, which must not be empty.
    pub fn new(links: &[(&File, &Link)]) -> UnresolvedTargetItem {
        let (_, first_link) = links[0];
        let sources = links.iter().take(MAX_LINK_SOURCES).map(|(source, link)| LinkSourceItem::new(source, link));
        UnresolvedTargetItem {
            target: truncate_with_ellipsis(first_link.path(), 300),
            count: links.len(),
            sources: sources.collect(),
        }
    }
}

#[derive(Serialize)]
pub struct TaskItem {
    path: String,
    line: usize,
    status: &'static str,
    /// This field is present if the checkbox contains a character other than a space or an `x`.
    #[serde(rename = "mark", skip_serializing_if = "Option::is_none")]
    custom_status: Option<char>,
    text: String,
}

impl TaskItem {
    pub fn new(&(file, note, task): &TaskEntry) -> TaskItem {
        let is_standard_status = matches!(task.status, ' ' | 'x' | 'X');
        TaskItem {
            path: file.path.to_string(),
            line: line_number(note.text(), task.mark.start()),
            status: if task.is_done() { "done" } else { "todo" },
            custom_status: (!is_standard_status).then_some(task.status),
            text: truncate_with_ellipsis(&note.text()[task.text], 2_000),
        }
    }
}
