//! Code Mode: two tools that reach every command, with replies in the CLI REST plugin's envelope.

use serde_json::{Value, json};

use super::tools::build_tool;
use crate::commands::get_command_table;
use crate::error::{CallError, Result};
use crate::framework::paging::to_json;
use crate::framework::reply::{Reply, build_tool_result, summarize_reply};
use crate::limits::MAX_REPLY_CHARS;
use crate::protocol::{Content, Tool, ToolResult};
use crate::text::page::{find_truncation_offset, utf16_len};

/// The characters of a reply that are reserved for the envelope's fields other than `stdout`.
const ENVELOPE_CHARS: usize = 500;

struct CodeModeTool {
    name: &'static str,
    description: &'static str,
    command: &'static str,
    /// If this field is false, only an error is wrapped in the envelope.
    wraps_output: bool,
}

const TOOLS: &[CodeModeTool] = &[
    CodeModeTool {
        name: "search",
        description: "Find Obsidian commands by word or category. Execute `help` with params {command} for one's parameters.",
        command: "find_commands",
        wraps_output: false,
    },
    CodeModeTool {
        name: "execute",
        description: "Run a command from search. Moves, deletes and the like need confirm.",
        command: "run_command",
        wraps_output: true,
    },
];

pub fn list_tools() -> Vec<Tool> {
    let build_alias = |tool: &CodeModeTool| {
        Some(Tool {
            name: tool.name,
            description: tool.description,
            ..build_tool(get_command_table().find(tool.command)?)
        })
    };
    TOOLS.iter().filter_map(build_alias).collect()
}

fn find_tool(tool_name: &str) -> Option<&'static CodeModeTool> {
    TOOLS.iter().find(|tool| tool.name == tool_name)
}

/// Returns the command behind a Code Mode tool. Any other `tool_name` is returned unchanged.
pub fn resolve_command_name(tool_name: &str) -> &str {
    find_tool(tool_name).map_or(tool_name, |tool| tool.command)
}

/// Returns the envelope for `reply`, and the reply's images.
pub fn build_envelope(command: &str, reply: Result<Reply>, elapsed_ms: f64) -> (Value, Vec<Content>) {
    let duration_ms = elapsed_ms.max(0.0) as u64;
    let reply = match reply {
        Ok(reply) => reply,
        Err(error) => return (build_error_envelope(command, error, duration_ms), Vec::new()),
    };
    let stderr = match reply.index_progress {
        Some(progress) => format!("The index is still being built: {}", to_json(&progress)),
        None => String::new(),
    };
    let mut texts = Vec::new();
    if !reply.is_terminal_output {
        texts.push(to_json(&reply.fields));
    }
    let mut images = Vec::new();
    for block in reply.blocks {
        match block {
            Content::Text { text } => texts.push(text),
            image => images.push(image),
        }
    }
    let mut stdout = texts.join("\n");
    // JSON escapes can make `stdout` exceed the limit even if the reply does not.
    while stdout.len() > MAX_REPLY_CHARS / 8 && utf16_len(&to_json(&stdout)) > MAX_REPLY_CHARS - ENVELOPE_CHARS {
        let offset = find_truncation_offset(&stdout, utf16_len(&stdout) * 9 / 10);
        stdout.replace_range(offset.., "\n[TRUNCATED. Ask for less at a time.]");
    }
    let envelope = json!({
        "ok": true, "command": command, "exitCode": 0, "stdout": stdout, "stderr": stderr, "duration": duration_ms,
    });
    (envelope, images)
}

fn build_error_envelope(command: &str, error: CallError, duration_ms: u64) -> Value {
    let has_exit_code = error.exit_code.is_some();
    let mut envelope = json!({ "ok": false, "command": command });
    for (name, value) in error.into_json().as_object().into_iter().flatten() {
        envelope[name] = value.clone();
    }
    if has_exit_code {
        envelope["duration"] = duration_ms.into();
    }
    envelope
}

pub fn build_result(tool_name: &str, command: &str, reply: Result<Reply>, elapsed_ms: f64) -> ToolResult {
    if reply.is_ok() && find_tool(tool_name).is_some_and(|tool| !tool.wraps_output) {
        return build_tool_result(reply);
    }
    let is_error = reply.is_err();
    let summary = summarize_reply(&reply);
    let (envelope, mut content) = build_envelope(command, reply, elapsed_ms);
    content.insert(0, Content::Text { text: envelope.to_string() });
    ToolResult { content, is_error, is_unknown_tool: false, summary }
}
