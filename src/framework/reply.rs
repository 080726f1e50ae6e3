//! The type-erased form of a command's output: one JSON object, followed by text and image blocks.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::envelope::{IndexProgress, PartialIndex, WriteDiagnostics, WriteOutcome};
use super::output::Output;
use super::paging::to_json;
use crate::change::proposal::ProposalStatus;
use crate::error::{ErrorCode, Result};
use crate::limits::MAX_REPLY_CHARS;
use crate::protocol::{Completion, Content, ToolResult};
use crate::summary::{CallOutcome, CallSummary};
use crate::text::page::utf16_len;

#[derive(Default)]
pub struct Reply {
    pub fields: Map<String, Value>,
    pub blocks: Vec<Content>,
    /// See [`Output::is_terminal_output`].
    pub is_terminal_output: bool,
    /// The paths and the outcome for the activity log. They are never sent to the client.
    pub summary: CallSummary,
    /// See [`Output::get_path`].
    pub path: Option<String>,
    /// See [`Output::take_version`].
    pub version: Option<String>,
    /// See [`Output::to_completion`].
    pub completion: Option<Completion>,
    /// This field is set if the reply was computed from an incomplete index.
    pub index_progress: Option<IndexProgress>,
}

impl Reply {
    pub fn from_output(mut output: impl Output) -> Reply {
        let blocks = output.take_content();
        let Value::Object(fields) = json!(output) else { panic!("an output serializes to an object") };
        Reply {
            fields,
            blocks,
            is_terminal_output: output.is_terminal_output(),
            summary: CallSummary { paths_read: output.get_paths_read(), ..CallSummary::default() },
            path: output.get_path().map(String::from),
            version: None,
            completion: output.to_completion(),
            index_progress: None,
        }
    }

    pub fn from_write_output(mut output: impl Output) -> Reply {
        let version = output.take_version();
        Reply { version, ..Reply::from_output(output) }
    }

    pub fn with_index_progress(self, progress: IndexProgress) -> Reply {
        Reply { index_progress: Some(progress), ..self }.append_fields(PartialIndex { indexing: progress })
    }

    pub fn with_diagnostics(self, diagnostics: WriteDiagnostics) -> Reply {
        self.append_fields(diagnostics)
    }

    /// Records that a write had nothing to change.
    pub fn mark_unchanged(mut self) -> Reply {
        let version = self.version.take();
        self.append_fields(WriteOutcome::Unchanged { version, changed: false })
    }

    /// Records that a write was only planned. `preview` is its diff.
    pub fn mark_dry_run(mut self, needs_confirm: bool, preview: String) -> Reply {
        self.blocks.push(Content::Text { text: preview });
        self.append_fields(WriteOutcome::DryRun { dry_run: true, needs_confirm })
    }

    /// Records a committed change. `change_id` is `None` if the change cannot be undone.
    pub fn with_change(mut self, change_id: Option<String>, paths_changed: Vec<String>) -> Reply {
        self.summary.outcome = CallOutcome::Changed;
        self.summary.paths_changed = paths_changed;
        self.summary.change_id.clone_from(&change_id);
        let version = self.version.take();
        self.append_fields(WriteOutcome::Committed { version, change: change_id })
    }

    /// Records that the change was stored as the proposal `proposal_id`. `preview` is its diff.
    pub fn with_proposal(mut self, proposal_id: String, preview: String) -> Reply {
        self.summary.outcome = CallOutcome::Proposed;
        self.blocks.push(Content::Text { text: preview });
        self.append_fields(WriteOutcome::Proposed {
            proposal: proposal_id,
            status: ProposalStatus::Pending,
            note: "Nothing has changed yet: the owner reviews this in Obsidian. Run get_proposal to learn what became of it.",
        })
    }

    fn append_fields(mut self, envelope: impl Serialize) -> Reply {
        let Value::Object(fields) = json!(envelope) else { panic!("an envelope serializes to an object") };
        self.fields.extend(fields);
        self
    }
}

impl From<Reply> for Value {
    fn from(reply: Reply) -> Value {
        reply.fields.into()
    }
}

/// Returns the summary of `reply`, without `command` and `subject`.
pub fn summarize_reply(reply: &Result<Reply>) -> CallSummary {
    reply.as_ref().map_or_else(CallSummary::from_error, |reply| reply.summary.clone())
}

pub fn build_tool_result(reply: Result<Reply>) -> ToolResult {
    let summary = summarize_reply(&reply);
    let rendered = reply.and_then(|Reply { fields, mut blocks, .. }| {
        blocks.insert(0, Content::Text { text: to_json(&fields) });
        let char_count: usize =
            blocks.iter().map(|block| if let Content::Text { text } = block { utf16_len(text) } else { 0 }).sum();
        if char_count > MAX_REPLY_CHARS {
            return Err(ErrorCode::TooLarge.with_message(format!(
                "The reply has {char_count} characters; the limit is {MAX_REPLY_CHARS}. Ask for less, or use read_note."
            )));
        }
        Ok(blocks)
    });
    match rendered {
        Ok(content) => ToolResult { content, is_error: false, is_unknown_tool: false, summary },
        Err(error) => {
            // A committed change stays in the summary even if its reply is too large.
            let summary = if summary.outcome == CallOutcome::Read { CallSummary::from_error(&error) } else { summary };
            let content = vec![Content::Text { text: error.into_json().to_string() }];
            ToolResult { content, is_error: true, is_unknown_tool: false, summary }
        }
    }
}
