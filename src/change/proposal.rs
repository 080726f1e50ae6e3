//! A proposal is a write that awaits the owner's approval. The call is stored, and is planned again on acceptance. It
//! is still valid if it adds and removes the same lines under the client's current grant.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tsify::Tsify;

use super::journal::{StateFile, StateRename, hash_client_name};
use super::{Change, Op, state_file};
use crate::error::Result;
use crate::protocol::Grant;

const FORMAT_VERSION: u32 = 1;
pub const PREFIX: &str = "proposal-";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proposal {
    pub version: u32,
    #[serde(flatten)]
    pub summary: ProposalSummary,
    /// This is the grant at the time of the call. It is used only to distinguish a change of the notes from a change of
    /// the grant.
    pub grant: Grant,
    pub arguments: Value,
    /// See [`super::Change::signature`].
    pub signature: String,
    /// The field is present if the change only adds lines to notes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    insertions: Option<Insertions>,
}

/// Maps the path of each note to the non-blank lines that a change adds to it.
type Insertions = BTreeMap<String, Vec<String>>;

/// Returns `None` unless `ops` only create notes and insert lines.
fn find_insertions(ops: &[Op]) -> Option<Insertions> {
    let mut insertions = Insertions::new();
    for op in ops.iter().filter(|op| !matches!(op, Op::CreateDirectory { .. })) {
        let (path, before, after) = op.get_texts().filter(|_| !matches!(op, Op::Remove { .. }))?;
        let mut original_lines = before.lines().filter(|line| !line.trim().is_empty()).peekable();
        let lines = after.lines().filter(|line| !line.trim().is_empty());
        let added = lines.filter(|line| original_lines.next_if_eq(line).is_none());
        insertions.entry(path.to_owned()).or_default().extend(added.map(String::from));
        if original_lines.next().is_some() {
            return None;
        }
    }
    Some(insertions)
}

/// Returns how often each line occurs in `lines`.
fn count_lines<'a>(lines: impl Iterator<Item = &'a str>) -> FxHashMap<&'a str, usize> {
    let mut counts = FxHashMap::default();
    lines.for_each(|line| *counts.entry(line).or_default() += 1);
    counts
}

/// The summary is the part of a proposal that is displayed to the owner.
#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
pub struct ProposalSummary {
    pub id: String,
    pub client: String,
    pub command: String,
    /// The timestamp is in milliseconds since the Unix epoch.
    pub at: f64,
    pub diff: String,
}

/// The status is stored as the suffix of the proposal's file name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum ProposalStatus {
    Pending,
    Accepted,
    Rejected,
    Stale,
}

/// Describes the result of accepting or rejecting a proposal.
#[derive(Clone, Debug, Serialize, Tsify)]
pub struct Decision {
    pub status: ProposalStatus,
    /// The id of the resulting change can be passed to `undo`.
    #[tsify(optional)]
    pub change: Option<String>,
    /// This is the reason why the proposal was not applied.
    #[tsify(optional)]
    pub problem: Option<String>,
}

impl ProposalStatus {
    fn suffix(self) -> &'static str {
        [".json", ".accepted", ".rejected", ".stale"][self as usize]
    }

    pub fn from_state_file(state_file: &StateFile) -> ProposalStatus {
        [Self::Accepted, Self::Rejected, Self::Stale]
            .into_iter()
            .find(|status| state_file.name.ends_with(status.suffix()))
            .unwrap_or(Self::Pending)
    }

    pub fn to_state_rename(self, pending_file: &StateFile) -> StateRename {
        StateRename { from: pending_file.name.clone(), to: format!("{}{}", pending_file.name, self.suffix()) }
    }
}

impl Proposal {
    pub fn new(summary: ProposalSummary, grant: Grant, arguments: Value, change: &Change) -> Proposal {
        let signature = change.compute_signature();
        let insertions = find_insertions(&change.ops);
        Proposal { version: FORMAT_VERSION, summary, grant, arguments, signature, insertions }
    }

    /// Returns true if `change` has the effect that was displayed to the owner.
    pub fn matches(&self, change: &Change) -> bool {
        change.compute_signature() == self.signature || self.is_completed_by(&change.ops)
    }

    /// Returns true if `ops` add only proposed lines, and the notes already have the other proposed lines.
    ///
    /// That is the case when an earlier proposal has created the deck, the daily note or the heading that this one
    /// would have created too.
    fn is_completed_by(&self, ops: &[Op]) -> bool {
        let (Some(proposed), Some(added)) = (&self.insertions, find_insertions(ops)) else { return false };
        let adds_only_proposed_lines = proposed.keys().eq(added.keys())
            && proposed.values().zip(added.values()).all(|(proposed, added)| {
                let allowed_counts = count_lines(proposed.iter().map(String::as_str));
                let added = count_lines(added.iter().map(String::as_str));
                added.iter().all(|(line, count)| allowed_counts.get(line).is_some_and(|max_count| count <= max_count))
            });
        adds_only_proposed_lines
            && ops.iter().filter_map(Op::get_texts).all(|(path, _, after)| {
                let lines = count_lines(after.lines());
                proposed[path].iter().all(|line| lines.contains_key(line.as_str()))
            })
    }

    pub fn parse(name: &str, json: &str) -> Result<Proposal> {
        state_file::parse(name, json, FORMAT_VERSION)
    }

    pub fn is_corrupt(json: &str) -> bool {
        state_file::is_corrupt::<Proposal>(json, FORMAT_VERSION)
    }

    pub fn file_name(&self) -> String {
        format!("{PREFIX}{}-{}.json", self.summary.id, hash_client_name(&self.summary.client))
    }
}
