//! Commands that list notes, files and directories, or summarize the vault.

use chrono::NaiveDate;

use super::items::ModifiedFileItem;
use super::obsidian_cli::output::{TerminalOutput, build_terminal_output};
use super::prelude::*;
use crate::protocol::Access;
use crate::protocol::Completion;
use crate::retrieval::dates::format_timestamp;
use crate::retrieval::files::{complete_path, list_files_by_extension, list_markdown_files, sort_files};
use crate::retrieval::metadata::count_tags;
use crate::retrieval::overview::{count_by_top_directory, describe_recent_recovery, render_directory_tree};

const MAX_OVERVIEW_DIRECTORIES: usize = 30;
const MAX_OVERVIEW_TAGS: usize = 15;
const MAX_RECENT_NOTES: usize = 10;

#[derive(Serialize)]
pub struct FileItem {
    path: String,
    title: String,
    modified: String,
    size: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    unreadable: Option<&'static str>,
}

impl FileItem {
    fn new(view: VaultView, file: &File) -> FileItem {
        FileItem {
            path: file.path.to_string(),
            title: file.title().to_owned(),
            modified: format_timestamp(view, file.stat.modified),
            size: file.stat.size as u64,
            unreadable: file.get_unreadable_label(),
        }
    }
}

#[derive(Serialize)]
pub struct DirectoryItem {
    path: String,
    #[serde(rename = "notes")]
    note_count: usize,
}

#[derive(Deserialize, JsonSchema)]
pub struct ListNotes {
    folder: Option<ClientPath>,
    /// path, -modified, created or a property
    sort: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

pub type ListNotesOutput = Page<FileItem>;

impl ReadCommand for ListNotes {
    type Output = ListNotesOutput;

    fn run(self, view: VaultView) -> Result<ListNotesOutput> {
        let mut notes = list_markdown_files(view, view.resolve_directory(self.folder.as_ref())?);
        if let Some(sort) = &self.sort {
            sort_files(&mut notes, sort, |file| file)?;
        }
        Ok(self.paging.paginate("notes", &notes, 50, |file| FileItem::new(view, file))?)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ListFiles {
    folder: Option<ClientPath>,
    /// Such as pdf
    extension: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

pub type ListFilesOutput = Page<FileItem>;

impl ReadCommand for ListFiles {
    type Output = ListFilesOutput;

    fn run(self, view: VaultView) -> Result<ListFilesOutput> {
        let directory = view.resolve_directory(self.folder.as_ref())?;
        let files = list_files_by_extension(view, directory, self.extension.as_deref());
        Ok(self.paging.paginate("files", &files, 100, |file| FileItem::new(view, file))?)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ListFolders {
    folder: Option<ClientPath>,
    #[serde(flatten)]
    paging: Paging,
}

pub type ListFoldersOutput = Page<DirectoryItem>;

impl ReadCommand for ListFolders {
    type Output = ListFoldersOutput;

    fn run(self, view: VaultView) -> Result<ListFoldersOutput> {
        let directories: Vec<&str> = view.list_directories(view.resolve_directory(self.folder.as_ref())?).collect();
        Ok(self.paging.paginate("folders", &directories, 200, |&directory| DirectoryItem {
            path: directory.to_owned(),
            note_count: list_markdown_files(view, directory).len(),
        })?)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct VaultOverview {}

#[derive(Serialize)]
pub struct VaultOverviewOutput {
    vault: String,
    today: NaiveDate,
    weekday: String,
    counts: VaultCounts,
    #[serde(rename = "folders")]
    directories: Vec<DirectoryItem>,
    tags: Vec<OverviewTagItem>,
    #[serde(rename = "recent")]
    recent_notes: Vec<ModifiedFileItem>,
    access: Access,
    #[serde(rename = "only_in", skip_serializing_if = "Vec::is_empty")]
    allow_rules: Vec<String>,
    #[serde(rename = "read_only", skip_serializing_if = "Vec::is_empty")]
    read_only_rules: Vec<String>,
    #[serde(flatten)]
    skipped: SkippedNotes,
    #[serde(rename = "problems", skip_serializing_if = "Vec::is_empty")]
    diagnostics: Vec<String>,
}

#[derive(Serialize)]
struct VaultCounts {
    notes: usize,
    other_files: usize,
    #[serde(rename = "folders")]
    directories: usize,
    tags: usize,
}

#[derive(Serialize)]
struct OverviewTagItem {
    tag: String,
    #[serde(rename = "notes")]
    note_count: usize,
}

impl Output for VaultOverviewOutput {}

impl ReadCommand for VaultOverview {
    type Output = VaultOverviewOutput;

    fn run(self, view: VaultView) -> Result<VaultOverviewOutput> {
        let diagnostics = view.config().list_errors().chain(describe_recent_recovery(view)?).collect();
        let (mut notes, other_files): (Vec<&File>, Vec<&File>) =
            view.list_files("").partition(|file| file.is_markdown());
        notes.sort_by(|left, right| right.stat.modified.total_cmp(&left.stat.modified));
        let tags = count_tags(view.list_notes("").map(|(_, note)| note));
        let grant = view.grant();
        Ok(VaultOverviewOutput {
            vault: view.options().vault_name.clone(),
            today: view.today(),
            weekday: view.today().format("%A").to_string(),
            counts: VaultCounts {
                notes: notes.len(),
                other_files: other_files.len(),
                directories: view.list_directories("").count(),
                tags: tags.len(),
            },
            directories: count_by_top_directory(&notes)
                .into_iter()
                .take(MAX_OVERVIEW_DIRECTORIES)
                .map(|(directory, note_count)| DirectoryItem { path: directory.to_owned(), note_count })
                .collect(),
            tags: tags
                .iter()
                .take(MAX_OVERVIEW_TAGS)
                .map(|tag| OverviewTagItem { tag: truncate_with_ellipsis(tag.name, 100), note_count: tag.note_count })
                .collect(),
            recent_notes: notes.iter().take(MAX_RECENT_NOTES).map(|file| ModifiedFileItem::new(view, file)).collect(),
            access: grant.access,
            allow_rules: grant.allow.clone(),
            read_only_rules: grant.read_only.iter().filter(|rule| view.is_path_visible(rule)).cloned().collect(),
            skipped: SkippedNotes::count(view, ""),
            diagnostics,
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct GetStructure {}

impl ReadCommand for GetStructure {
    type Output = TerminalOutput;

    fn run(self, view: VaultView) -> Result<TerminalOutput> {
        Ok(build_terminal_output("get_structure", render_directory_tree(view)))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct CompletePath {
    /// The start of a path or of a name
    pub start: Option<String>,
    /// Folders, in place of notes
    pub folders: Option<bool>,
}

#[derive(Serialize)]
#[serde(transparent)]
pub struct CompletePathOutput(Page<String>);

impl Output for CompletePathOutput {
    fn to_completion(&self) -> Option<Completion> {
        let page = &self.0;
        Some(Completion { values: page.items.clone(), total: page.total, has_more: page.next.is_some() })
    }
}

impl ReadCommand for CompletePath {
    type Output = CompletePathOutput;

    fn run(self, view: VaultView) -> Result<CompletePathOutput> {
        let paths = complete_path(view, self.start.as_deref().unwrap_or_default(), self.folders == Some(true));
        Ok(CompletePathOutput(Paging::default().paginate("paths", &paths, 100, |&path| path.to_owned())?))
    }
}
