//! The core's error type. A client receives it as `{"error": code, "message": ..., ...details}`.

use serde::Serialize;
use serde_json::{Map, Value};

pub type Result<T, E = CallError> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    NotFound,
    Ambiguous,
    NotUtf8,
    NotDownloaded,
    InvalidPath,
    InvalidArgument,
    InvalidQuery,
    Exists,
    Conflict,
    ConfirmationRequired,
    Forbidden,
    RateLimited,
    WrongVault,
    TooLarge,
    Unavailable,
    Internal,
}

/// The state in which a failed call leaves the vault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeState {
    /// The call had no effect. [`CallError::into_json`] says so; for every other state, the message does.
    NotStarted,
    /// The call has no effect until it is repeated with `confirm`.
    Unconfirmed,
    RolledBack,
    RollbackPending,
    /// The call was passed to Obsidian, which may have acted.
    Unknown,
}

#[derive(Clone, Debug, Serialize)]
pub struct CallError {
    #[serde(rename = "error")]
    pub code: ErrorCode,
    pub message: String,
    #[serde(flatten)]
    pub details: Map<String, Value>,
    #[serde(skip)]
    pub change_state: ChangeState,
    /// This field is set if the error is the result of a subprocess that ran to completion.
    #[serde(skip)]
    pub exit_code: Option<i32>,
}

impl ErrorCode {
    pub fn with_message(self, message: impl Into<String>) -> CallError {
        CallError {
            code: self,
            message: message.into(),
            details: Map::new(),
            change_state: ChangeState::NotStarted,
            exit_code: None,
        }
    }
}

impl CallError {
    pub fn with_detail(mut self, name: &str, detail: impl Serialize) -> Self {
        self.details.insert(name.to_owned(), serde_json::json!(detail));
        self
    }

    pub fn with_change_state(self, change_state: ChangeState) -> Self {
        CallError { change_state, ..self }
    }

    /// Records the exit code of a failed subprocess, and adds it to the details.
    pub fn with_exit_code(self, exit_code: i32) -> Self {
        CallError { exit_code: Some(exit_code), change_state: ChangeState::Unknown, ..self }
            .with_detail("exitCode", exit_code)
    }

    /// Converts the error to the JSON object that a client receives.
    pub fn into_json(mut self) -> Value {
        if self.change_state == ChangeState::NotStarted {
            self.message.push_str(" Nothing was read or changed.");
        }
        serde_json::json!(self)
    }

    /// Adds the detail `candidates`, unless the list is empty.
    pub fn with_candidates<T: Serialize>(self, candidates: impl IntoIterator<Item = T>) -> Self {
        let candidates: Vec<T> = candidates.into_iter().collect();
        if candidates.is_empty() { self } else { self.with_detail("candidates", candidates) }
    }
}

/// Returns early with an error of `$code` and a formatted message.
macro_rules! fail {
    ($code:ident, $($message:tt)+) => {
        return Err($crate::error::ErrorCode::$code.with_message(format!($($message)+)).into())
    };
}
pub(crate) use fail;

pub fn retries_exhausted_error() -> CallError {
    ErrorCode::Conflict.with_message("The files kept changing during this call. Call again.")
}
