//! MCP resources, prompts and completion. Each request that reads the vault runs as an authorized command call.

use serde_json::{Value, json};

use crate::commands::get_command_table;
use crate::error::{ErrorCode, Result, fail};
use crate::framework::call::Call;
use crate::framework::reply::Reply;
use crate::limits::MAX_TEXT_CHARS;
use crate::protocol::Content;
use crate::text::truncate_with_ellipsis;

const NOTE_URI_PREFIX: &str = "note://";
/// Each entry has a URI, a name, a media type, the command that produces the resource, and that command's flags.
const RESOURCES: [(&str, &str, &str, &str, &[&str]); 3] = [
    ("vault://structure", "Folders and their counts of notes", "text/plain", "get_structure", &[]),
    ("vault://daily", "Today's daily note", "text/markdown", "daily:read", &[]),
    ("vault://tags", "Tags and their counts", "text/plain", "tags", &["counts"]),
];

/// Each entry has a name, a description, an argument (suffixed with `*` if it is required) and a template, in which
/// `{}` is the argument's value.
const PROMPTS: [(&str, &str, &str, &str); 6] = [
    (
        "daily_review",
        "Review a day",
        "date",
        "Review my day (date: {}). Run get_digest for that day and list_tasks for what is due. Say what got done, what is open, and what should come next. Ask before you write anything.",
    ),
    (
        "weekly_digest",
        "Sum up the week",
        "folder",
        "Sum up my last seven days (folder: {}). Run get_digest once, read only the notes that matter, and group the result by project, with links and open tasks.",
    ),
    (
        "tidy_inbox",
        "Sort out the inbox",
        "folder",
        "Tidy my inbox (folder: {}). For each item, find where it belongs with search_notes. Show me the whole plan as one apply_changes with dry_run, and carry it out only when I agree.",
    ),
    (
        "resume_project",
        "Pick up a project",
        "project*",
        "I am coming back to the project {}. Run get_project_brief, and get_context for what it leaves open. Tell me where it stands, what was decided and why, and the next steps. Cite notes and dates.",
    ),
    (
        "make_flashcards",
        "Make flashcards from a note",
        "path*",
        "Make flashcards from the note {}. Read it, write one card for each fact or idea that an exam could ask about, in the note's language, and add them with one create_flashcards call.",
    ),
    (
        "plan_exams",
        "Plan study time up to the exams",
        "courses",
        "Plan my exams (courses: {}). Call generate_study_plan with dry_run, and show me the plan, what does not fit and what would make it fit. Write it when I agree.",
    ),
];

pub enum McpDispatch {
    Result(Value),
    /// The call to execute, and the function that converts its reply to the MCP result.
    Call(Call, Box<dyn FnOnce(Reply) -> Value>),
}

/// Dispatches an MCP request with `method` and `params`.
pub fn dispatch_request(method: &str, params: &Value) -> Result<McpDispatch> {
    Ok(McpDispatch::Result(match method {
        "resources/list" => {
            json!({ "resources": RESOURCES.map(|(uri, name, media_type, ..)| json!({ "uri": uri, "name": name, "mimeType": media_type })) })
        }
        "resources/templates/list" => {
            json!({ "resourceTemplates": [{ "uriTemplate": "note://{+path}", "name": "A note, by its path", "mimeType": "text/markdown" }] })
        }
        "resources/read" => return read_resource(params["uri"].as_str().unwrap_or_default().to_owned()),
        "prompts/list" => {
            let describe_prompt = |(name, description, argument, _): (_, _, &str, _)| json!({ "name": name, "description": description, "arguments": [{ "name": argument.trim_end_matches('*'), "required": argument.ends_with('*') }] });
            json!({ "prompts": PROMPTS.map(describe_prompt) })
        }
        "prompts/get" => get_prompt(params)?,
        _ => {
            let name = params["argument"]["name"].as_str();
            let prefix = &params["argument"]["value"];
            if !matches!(name, Some("path" | "folder" | "project")) {
                return Ok(McpDispatch::Result(json!({ "completion": { "values": [] } })));
            }
            let call = Call::new(
                get_command_table(),
                "complete_path",
                json!({ "start": prefix, "folders": name != Some("path") }),
            )?;
            let build_result = |reply: Reply| json!({ "completion": reply.completion });
            return Ok(McpDispatch::Call(call, Box::new(build_result)));
        }
    }))
}

fn read_resource(uri: String) -> Result<McpDispatch> {
    let (call, media_type) =
        match (uri.strip_prefix(NOTE_URI_PREFIX), RESOURCES.iter().find(|resource| resource.0 == uri)) {
            (Some(path), _) => {
                // A client may or may not percent-encode the path. A `#` is part of the path.
                let path = percent_encoding::percent_decode_str(path).decode_utf8().unwrap_or(path.into());
                (
                    Call::new(get_command_table(), "read_note", json!({ "path": path, "max_chars": MAX_TEXT_CHARS }))?,
                    "text/markdown",
                )
            }
            (_, Some((_, _, media_type, command, flags))) => (
                Call::new(get_command_table(), command, flags.iter().map(|&flag| (flag, true)).collect())?,
                *media_type,
            ),
            _ => fail!(NotFound, "There is no resource \"{}\".", truncate_with_ellipsis(&uri, 200)),
        };
    let build_content = move |block| match block {
        Content::Text { text } => json!({ "uri": uri, "mimeType": media_type, "text": text }),
        Content::Image { data, mime_type } => json!({ "uri": uri, "mimeType": mime_type, "blob": data }),
    };
    Ok(McpDispatch::Call(
        call,
        Box::new(move |reply| json!({ "contents": reply.blocks.into_iter().map(build_content).collect::<Value>() })),
    ))
}

fn get_prompt(params: &Value) -> Result<Value> {
    let definition = PROMPTS.into_iter().find(|(name, ..)| params["name"] == *name);
    let (_, description, argument, text) =
        definition.ok_or_else(|| ErrorCode::InvalidArgument.with_message("There is no such prompt."))?;
    let name = argument.trim_end_matches('*');
    let text = match params["arguments"][name].as_str().filter(|value| !value.trim().is_empty()) {
        // The value is quoted so that the model reads it as data.
        Some(value) => text.replace("{}", &json!(truncate_with_ellipsis(value, 500)).to_string()),
        None if argument.ends_with('*') => fail!(InvalidArgument, "The argument `{name}` is missing."),
        None => text.replace(&format!(" ({name}: {{}})"), ""),
    };
    Ok(
        json!({ "description": description, "messages": [{ "role": "user", "content": { "type": "text", "text": text } }] }),
    )
}
