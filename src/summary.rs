//! The typed record of a finished call. The shell's activity log reads it, so that no code parses a reply.

use serde::Serialize;
use tsify::Tsify;

use crate::error::{CallError, ErrorCode};

/// The summary is for the owner only, because it can name paths that the client's grant hides.
#[derive(Clone, Debug, Default, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct CallSummary {
    /// The command that ran, whichever tool or route named it.
    pub command: String,
    /// The path or query in the call's arguments.
    #[tsify(optional)]
    pub subject: Option<String>,
    /// The files that the reply is about. Search hits and list items are not included.
    pub paths_read: Vec<String>,
    /// The paths that the change wrote, moved or removed.
    pub paths_changed: Vec<String>,
    pub outcome: CallOutcome,
    /// The argument for `undo`. It is absent if the change is permanent.
    #[tsify(optional)]
    pub change_id: Option<String>,
    #[tsify(optional)]
    pub error: Option<ErrorSummary>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum CallOutcome {
    /// The call succeeded without changing a file. This includes a dry run.
    #[default]
    Read,
    Changed,
    Proposed,
    Refused,
}

#[derive(Clone, Debug, Serialize, Tsify)]
pub struct ErrorSummary {
    #[tsify(type = "string")]
    pub code: ErrorCode,
    pub message: String,
}

impl CallSummary {
    pub fn from_error(call_error: &CallError) -> CallSummary {
        let error = ErrorSummary { code: call_error.code, message: call_error.message.clone() };
        CallSummary { outcome: CallOutcome::Refused, error: Some(error), ..CallSummary::default() }
    }
}
