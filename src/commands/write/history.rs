//! Commands that list a client's changes and proposals, and undo a change.

use super::{build_file_header, get_non_empty};
use crate::change::Op;
use crate::change::journal::{Record, StateFile};
use crate::change::proposal::{self, ProposalStatus};
use crate::commands::prelude::*;
use crate::retrieval::dates::format_timestamp;

const DEFAULT_PAGE_SIZE: usize = 20;
const MAX_PAGE_SIZE: usize = 100;
const MAX_LISTED_PATHS: usize = 10;
const MAX_LISTED_PROPOSALS: usize = 300;

/// Returns the journal entries of the calling client, newest first.
fn list_client_changes(view: VaultView) -> Result<Vec<StateFile>> {
    Ok(view.list_journal_files()?.into_iter().filter(|state_file| state_file.belongs_to(view.client())).collect())
}

/// Returns the distinct file paths in `record` that are visible to the client.
fn list_visible_paths<'r>(record: &'r Record, view: VaultView) -> Vec<&'r str> {
    let mut seen_paths = rustc_hash::FxHashSet::default();
    let paths = record.ops.iter().filter(|op| !op.is_directory_op()).flat_map(Op::paths);
    paths.filter(|path| view.is_path_visible(path) && seen_paths.insert(*path)).collect()
}

#[derive(Deserialize, JsonSchema)]
pub struct ListChanges {
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
pub struct ChangeItem {
    #[serde(rename = "change")]
    change_id: String,
    #[serde(rename = "undone", skip_serializing_if = "std::ops::Not::not")]
    is_undone: bool,
    #[serde(rename = "unreadable", skip_serializing_if = "std::ops::Not::not")]
    is_unreadable: bool,
    #[serde(flatten)]
    details: Option<ChangeDetails>,
}

#[derive(Serialize)]
struct ChangeDetails {
    command: String,
    #[serde(rename = "at")]
    timestamp: String,
    #[serde(rename = "permanent", skip_serializing_if = "std::ops::Not::not")]
    is_permanent: bool,
    #[serde(rename = "files")]
    file_count: usize,
    paths: Vec<String>,
}

impl ChangeItem {
    fn load(view: VaultView, state_file: &StateFile) -> ChangeItem {
        let details = view.read_record(state_file).ok().map(|record| {
            let paths = list_visible_paths(&record, view);
            ChangeDetails {
                command: record.command.clone(),
                timestamp: format_timestamp(view, record.timestamp_ms),
                is_permanent: record.is_tombstone,
                file_count: paths.len(),
                paths: paths.into_iter().take(MAX_LISTED_PATHS).map(String::from).collect(),
            }
        });
        ChangeItem {
            change_id: state_file.id().to_owned(),
            is_undone: state_file.is_undone(),
            is_unreadable: details.is_none(),
            details,
        }
    }
}

impl ReadCommand for ListChanges {
    type Output = Page<ChangeItem>;

    fn run(self, view: VaultView) -> Result<Page<ChangeItem>> {
        let mut changes = list_client_changes(view)?;
        if !view.is_unrestricted() {
            changes.truncate(MAX_PAGE_SIZE);
            changes.retain(|state_file| {
                view.read_record(state_file).is_ok_and(|record| !list_visible_paths(&record, view).is_empty())
            });
        }
        let paging = Paging { limit: Some(self.paging.get_limit(DEFAULT_PAGE_SIZE).min(MAX_PAGE_SIZE)), ..self.paging };
        Ok(paging.paginate("changes", &changes, DEFAULT_PAGE_SIZE, |state_file| ChangeItem::load(view, state_file))?)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Undo {
    change: Option<String>,
}

#[derive(Serialize)]
pub struct UndoOutput {
    /// The header describes the first affected file that exists after the undo.
    #[serde(flatten)]
    file: Option<FileHeader>,
    #[serde(rename = "undone")]
    change_id: String,
    command: String,
    #[serde(rename = "files")]
    file_count: usize,
}

impl Output for UndoOutput {
    fn get_path(&self) -> Option<&str> {
        self.file.as_ref()?.get_path()
    }

    fn take_version(&mut self) -> Option<String> {
        self.file.as_mut()?.take_version()
    }
}

/// Returns the client's change `change_id`, or its latest change that is not undone if `change_id` is `None`.
fn find_change_to_undo(view: VaultView, change_id: Option<&str>) -> Result<StateFile> {
    let mut changes = list_client_changes(view)?.into_iter();
    let Some(change_id) = change_id else {
        let Some(state_file) = changes.find(|state_file| !state_file.is_undone()) else {
            fail!(NotFound, "This client has no change to undo.")
        };
        return Ok(state_file);
    };
    let Some(state_file) = changes.find(|state_file| state_file.id() == change_id) else {
        fail!(NotFound, "`change` is not the id of a change by this client. Run list_changes.")
    };
    if state_file.is_undone() {
        fail!(Conflict, "The change {change_id} has been undone already.");
    }
    Ok(state_file)
}

impl WriteCommand for Undo {
    type Output = UndoOutput;

    fn run(self, writer: &mut VaultWriter) -> Result<UndoOutput> {
        let state_file = find_change_to_undo(writer.view(), get_non_empty(&self.change).map(str::trim))?;
        let record = writer.view().read_record(&state_file)?;
        if record.is_tombstone {
            fail!(
                Conflict,
                "That change deleted a note permanently, and cannot be undone. To undo an earlier one, pass its `change` from list_changes."
            );
        }
        writer.undo(&state_file, &record)?;
        let view = writer.view();
        let paths = list_visible_paths(&record, view);
        let file = paths.iter().find_map(|path| view.get_file(path)).map(|file| build_file_header(writer, file.id));
        Ok(UndoOutput { file, change_id: record.id.clone(), command: record.command.clone(), file_count: paths.len() })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct GetProposal {
    proposal: Option<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum GetProposalOutput {
    Single(ProposalItem),
    List { proposals: Vec<ProposalItem> },
}

impl Output for GetProposalOutput {}

#[derive(Serialize)]
pub struct ProposalItem {
    #[serde(rename = "proposal")]
    proposal_id: String,
    status: ProposalStatus,
}

impl ProposalItem {
    fn new(state_file: &StateFile) -> ProposalItem {
        ProposalItem { proposal_id: state_file.id().to_owned(), status: ProposalStatus::from_state_file(state_file) }
    }
}

impl ReadCommand for GetProposal {
    type Output = GetProposalOutput;

    fn run(self, view: VaultView) -> Result<GetProposalOutput> {
        let state_files = view.host().list_state_files(proposal::PREFIX)?;
        let mut client_proposals = state_files.iter().filter(|state_file| state_file.belongs_to(view.client()));
        let Some(proposal_id) = get_non_empty(&self.proposal) else {
            let proposals = client_proposals.take(MAX_LISTED_PROPOSALS).map(ProposalItem::new).collect();
            return Ok(GetProposalOutput::List { proposals });
        };
        match client_proposals.find(|state_file| state_file.id() == proposal_id.trim()) {
            Some(state_file) => Ok(GetProposalOutput::Single(ProposalItem::new(state_file))),
            None => fail!(NotFound, "`proposal` is not the id of a proposal by this client."),
        }
    }
}
