//! Commands that move, rename and delete files and directories.

use super::{Target, build_file_header, get_non_empty, impl_file_output, open_note};
use crate::access::NewPath;
use crate::commands::prelude::*;
use crate::retrieval::graph::{get_link_line, list_sorted_backlinks};
use crate::vault::Unreadable;

const MAX_LISTED_DANGLING_LINKS: usize = 50;

/// Fails if the file at `source_path` is evicted to cloud storage, or if `expected_version` is stale.
fn check_source(writer: &VaultWriter, source_path: &str, expected_version: Option<&str>) -> Result<()> {
    let view = writer.view();
    let Some(file) = view.get_file(source_path) else { return Ok(()) };
    if file.unreadable() == Some(Unreadable::Evicted) {
        return Err(view.unreadable_error(file, Unreadable::Evicted));
    }
    if expected_version.is_some() {
        open_note(writer, file, expected_version)?;
    }
    Ok(())
}

#[derive(Serialize)]
pub struct MoveNoteOutput {
    /// The header has only a path if a directory was moved.
    #[serde(flatten)]
    file: FileHeader,
    /// This field is present if a directory was moved.
    #[serde(rename = "files", skip_serializing_if = "Option::is_none")]
    file_count: Option<usize>,
    #[serde(rename = "from")]
    source_path: String,
    #[serde(rename = "links_updated")]
    updated_link_count: usize,
    #[serde(flatten)]
    skipped: SkippedNotes,
}

impl_file_output!(MoveNoteOutput);

/// Moves the file or directory `target` to the path that `resolve_destination` computes from its current path.
fn move_entry(
    writer: &mut VaultWriter,
    target: &Target,
    resolve_destination: impl FnOnce(VaultView, &str) -> Result<NewPath>,
) -> Result<MoveNoteOutput> {
    let source_path = writer.view().resolve_exact_path(&target.path)?.to_owned();
    check_source(writer, &source_path, get_non_empty(&target.version))?;
    let destination = resolve_destination(writer.view(), &source_path)?;
    let destination_path = destination.as_str().to_owned();
    let initial_link_count = writer.updated_link_count();
    writer.move_path(&source_path, destination)?;
    let view = writer.view();
    let (file, file_count) = match view.get_file(&destination_path) {
        Some(file) => (build_file_header(writer, file.id), None),
        None => {
            let file_count = view.list_files(&destination_path).count();
            (FileHeader { path: destination_path, link: None, version: None }, Some(file_count))
        }
    };
    Ok(MoveNoteOutput {
        file,
        file_count,
        source_path,
        updated_link_count: writer.updated_link_count() - initial_link_count,
        skipped: SkippedNotes::count(view, ""),
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct MoveNote {
    #[serde(flatten)]
    pub target: Target,
    /// New path, or a folder
    pub to: ClientPath,
}

impl WriteCommand for MoveNote {
    type Output = MoveNoteOutput;

    const TIER: Tier = Tier::NeedsConfirmation;

    fn run(self, writer: &mut VaultWriter) -> Result<MoveNoteOutput> {
        move_entry(writer, &self.target, |view, source_path| view.resolve_move_destination(source_path, &self.to))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct RenameNote {
    #[serde(flatten)]
    pub target: Target,
    pub name: String,
}

impl WriteCommand for RenameNote {
    type Output = MoveNoteOutput;

    const TIER: Tier = Tier::NeedsConfirmation;

    fn run(self, writer: &mut VaultWriter) -> Result<MoveNoteOutput> {
        move_entry(writer, &self.target, |view, source_path| view.resolve_rename_destination(source_path, &self.name))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct DeleteNote {
    #[serde(flatten)]
    pub target: Target,
    pub permanent: Option<bool>,
}

#[derive(Serialize)]
pub struct DeleteNoteOutput {
    path: String,
    #[serde(rename = "total_dangling")]
    dangling_link_count: usize,
    #[serde(rename = "dangling")]
    dangling_links: Vec<DanglingLink>,
    #[serde(rename = "permanent", skip_serializing_if = "std::ops::Not::not")]
    is_permanent: bool,
    #[serde(rename = "trashed", skip_serializing_if = "std::ops::Not::not")]
    is_trashed: bool,
}

impl Output for DeleteNoteOutput {
    fn get_path(&self) -> Option<&str> {
        Some(&self.path)
    }
}

/// The location of a link to the deleted file.
#[derive(Serialize)]
struct DanglingLink {
    path: String,
    line: usize,
}

impl WriteCommand for DeleteNote {
    type Output = DeleteNoteOutput;

    const TIER: Tier = Tier::NeedsConfirmation;

    fn tier(&self) -> Tier {
        if self.permanent == Some(true) { Tier::Dangerous } else { Tier::NeedsConfirmation }
    }

    fn run(self, writer: &mut VaultWriter) -> Result<DeleteNoteOutput> {
        let view = writer.view();
        let file = view.resolve_exact_file(&self.target.path)?;
        check_source(writer, &file.path, get_non_empty(&self.target.version))?;
        let backlinks = list_sorted_backlinks(view, file);
        let dangling_links = backlinks
            .iter()
            .take(MAX_LISTED_DANGLING_LINKS)
            .map(|(source, link)| DanglingLink { path: source.path.to_string(), line: get_link_line(link, source) })
            .collect();
        let is_permanent = self.permanent == Some(true);
        let output = DeleteNoteOutput {
            path: file.path.to_string(),
            dangling_link_count: backlinks.len(),
            dangling_links,
            is_permanent,
            is_trashed: !is_permanent,
        };
        let id = file.id;
        if is_permanent {
            writer.delete_permanently(id)?;
        } else {
            writer.trash(id)?;
        }
        Ok(output)
    }
}
