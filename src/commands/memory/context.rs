//! The `get_context` command, which quotes the passages that answer a question.

use crate::commands::prelude::*;
use crate::limits::MAX_TEXT_CHARS;
use crate::protocol::Content;
use crate::retrieval::context::{ContextSource, build_context};

const DEFAULT_MAX_CHARS: usize = 6_000;
const MIN_BUDGET_CHARS: usize = 200;

#[derive(Deserialize, JsonSchema)]
pub struct GetContext {
    question: String,
    folder: Option<ClientPath>,
    /// Default 6000
    max_chars: Option<usize>,
}

#[derive(Serialize)]
pub struct GetContextOutput {
    sources: Vec<ContextSource>,
    #[serde(rename = "within", skip_serializing_if = "Vec::is_empty")]
    directories: Vec<String>,
    /// This field is present if `sources` is empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'static str>,
    #[serde(skip)]
    passages: Vec<String>,
}

impl Output for GetContextOutput {
    fn take_content(&mut self) -> Vec<Content> {
        self.passages.drain(..).map(|text| Content::Text { text }).collect()
    }
}

impl ReadCommand for GetContext {
    type Output = GetContextOutput;

    fn run(self, view: VaultView) -> Result<GetContextOutput> {
        let max_chars = self.max_chars.unwrap_or(DEFAULT_MAX_CHARS).min(MAX_TEXT_CHARS);
        if self.question.trim().is_empty() {
            fail!(InvalidArgument, "`question` must not be empty.");
        }
        if max_chars < MIN_BUDGET_CHARS {
            fail!(InvalidArgument, "`max_chars` is {max_chars}; it must be at least {MIN_BUDGET_CHARS}.");
        }
        let context = build_context(view, view.resolve_directory(self.folder.as_ref())?, &self.question, max_chars)?;
        let empty_message = if context.has_candidates {
            "No passage fits. Raise max_chars."
        } else {
            "The vault has nothing on this. Say so; do not guess."
        };
        Ok(GetContextOutput {
            message: context.sources.is_empty().then_some(empty_message),
            sources: context.sources,
            directories: context.directories,
            passages: context.passages,
        })
    }
}
