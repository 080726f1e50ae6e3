//! The fields that the engine appends to a command's output.

use serde::Serialize;

use super::output::WarningList;
use crate::change::proposal::ProposalStatus;

/// The progress of an incomplete index.
#[derive(Clone, Copy, Serialize)]
pub struct IndexProgress {
    pub done: usize,
    pub total: usize,
}

/// Marks a reply that was computed from an incomplete index.
#[derive(Serialize)]
pub(super) struct PartialIndex {
    pub indexing: IndexProgress,
}

/// The problems that were found while a write was planned.
#[derive(Serialize)]
pub struct WriteDiagnostics {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unresolved: Vec<UnresolvedLink>,
    #[serde(flatten)]
    pub warnings: WarningList,
}

/// A new link whose target does not exist.
#[derive(Serialize)]
pub struct UnresolvedLink {
    pub target: String,
    pub candidates: Vec<String>,
}

/// The fields that report how a write ended.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum WriteOutcome {
    Unchanged {
        #[serde(skip_serializing_if = "Option::is_none")]
        version: Option<String>,
        changed: bool,
    },
    DryRun {
        dry_run: bool,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        needs_confirm: bool,
    },
    Committed {
        #[serde(skip_serializing_if = "Option::is_none")]
        version: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        change: Option<String>,
    },
    Proposed {
        proposal: String,
        status: ProposalStatus,
        note: &'static str,
    },
}
