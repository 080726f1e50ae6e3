//! The two ways in which a run of a command can end early.

use crate::error::{CallError, ErrorCode};

/// The result of code that may need the host.
pub type Result<T, E = Interrupt> = std::result::Result<T, E>;

/// This type is not serializable, so a suspension cannot reach a client.
#[derive(Clone, Debug)]
pub enum Interrupt {
    Failed(CallError),
    /// The run needs a host response that it has registered. The engine fetches it and runs the command again.
    Suspended,
}

impl From<CallError> for Interrupt {
    fn from(error: CallError) -> Interrupt {
        Interrupt::Failed(error)
    }
}

impl Interrupt {
    pub fn has_code(&self, code: ErrorCode) -> bool {
        matches!(self, Interrupt::Failed(error) if error.code == code)
    }

    /// Applies `map` to an error, and leaves a suspension unchanged.
    pub fn map_error(self, map: impl FnOnce(CallError) -> CallError) -> Interrupt {
        match self {
            Interrupt::Failed(error) => Interrupt::Failed(map(error)),
            Interrupt::Suspended => Interrupt::Suspended,
        }
    }
}

/// Separates a suspension, which the caller propagates with `?`, from an error, which it handles.
pub fn catch_error<T>(result: Result<T>) -> Result<Result<T, CallError>> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(Interrupt::Failed(error)) => Ok(Err(error)),
        Err(Interrupt::Suspended) => Err(Interrupt::Suspended),
    }
}
