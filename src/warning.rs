//! The entries of a reply's `warnings`: what a call could not keep intact, check or interpret.

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Warning {
    /// A stable identifier in snake case.
    pub code: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The line number, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    pub message: String,
}

impl Warning {
    pub fn new(code: &'static str, path: &str, line: Option<usize>, message: String) -> Warning {
        Warning { code, path: Some(path.to_owned()), line, message }
    }
}
