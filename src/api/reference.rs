//! Generates `docs/commands.md` from the registry.

use std::fmt::Write;

use crate::access::Tier;
use crate::commands::get_command_table;
use crate::framework::descriptor::{Command, ExecutionTarget, Handler};
use crate::framework::schema;

const INTRODUCTION: &str = "# Commands

Made from the registry by `cargo run --example reference > docs/commands.md`.

A ★ marks the tools at `/mcp`; `run_command` reaches all the rest, and `?tools=full` lists every one of Vaultwright's own.
`?` marks an optional argument. Every write takes `dry_run`. [Tiers](safety.md#tiers) 2 and 3 need `confirm`; where a range
is given, the arguments decide.
";

/// Returns the lowest and highest tier of `command` if its arguments determine the tier.
fn get_tier_range(command: &Command) -> Option<(Tier, Tier)> {
    if command.tier_range.is_some() {
        command.tier_range
    } else if matches!(command.handler, Handler::Indirect(_)) {
        Some((Tier::Standard, Tier::Dangerous))
    } else if command.runs_palette || command.schema()["properties"].get("permanent").is_some() {
        Some((Tier::NeedsConfirmation, Tier::Dangerous))
    } else {
        None
    }
}

fn format_row(command: &Command) -> String {
    let arguments = schema::summarize_fields(command.schema())
        .into_iter()
        .filter(|(name, _)| !matches!(name.as_str(), "dry_run?" | "confirm?"));
    let format_argument = |(name, kind): (String, serde_json::Value)| match kind.as_str().unwrap_or_default() {
        "string" => format!("`{name}`"),
        kind => format!("`{name}` ({})", kind.trim_start_matches("string: ").replace('|', ", ")),
    };
    let tier = match get_tier_range(command) {
        Some((min_tier, max_tier)) => format!("{}–{}", min_tier as u8, max_tier as u8),
        None => (command.tier as u8).to_string(),
    };
    let execution = match (command.execution_target, &command.handler) {
        (_, Handler::Indirect(_)) => "As the command named",
        (ExecutionTarget::InProcess, Handler::Write(_)) => "Write, in process",
        (ExecutionTarget::InProcess, _) => "Read, in process",
        (ExecutionTarget::InApp, _) => "In the plugin; else the binary",
        (ExecutionTarget::InBinary, _) if command.tier > Tier::Standard => "Action, in the binary",
        (ExecutionTarget::InBinary, _) => "Read, in the binary",
    };
    let marker = if command.is_standard { " ★" } else { "" };
    let arguments = arguments.map(format_argument).collect::<Vec<_>>().join(", ");
    format!(
        "| `{}`{marker} | {} | {} | {arguments} | {tier} | {execution} |\n",
        command.name, command.category, command.description
    )
}

pub fn render_reference() -> String {
    let mut page = INTRODUCTION.to_owned();
    for (title, is_official) in [("Vaultwright's own", false), ("Those of Obsidian's command line", true)] {
        _ = write!(
            page,
            "\n## {title}\n\n| Command | Category | Does | Arguments | Tier | Runs |\n|---|---|---|---|---|---|\n"
        );
        let mut commands: Vec<&Command> =
            get_command_table().iter().filter(|command| command.is_official == is_official).collect();
        commands.sort_by_key(|command| command.category);
        page.extend(commands.into_iter().map(format_row));
    }
    page
}
