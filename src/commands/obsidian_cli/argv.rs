//! Parses the argument vector of `obsidian_cli` into a registered command, which is then authorized like any other.

use serde_json::Map;

use super::output::{TerminalOutput, build_terminal_output};
use super::subprocess;
use crate::commands::prelude::*;
use crate::error::CallError;
use crate::framework::table::CommandTable;
use crate::note::frontmatter::format_value;

#[derive(Deserialize, JsonSchema)]
pub struct ObsidianCli {
    /// Such as ["read", "file=Note"]
    pub args: Vec<String>,
}

pub struct ParsedArgv {
    pub command: String,
    pub params: Map<String, Value>,
    pub vault: Option<String>,
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|character: char| character.is_ascii_alphabetic())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b":-_".contains(&byte))
}

/// Parses `args`. An unregistered command becomes a call of `run_unknown_command`.
pub fn parse_argv(args: &[String], table: CommandTable) -> Result<ParsedArgv, CallError> {
    let args = match args {
        [program, remaining_args @ ..] if program == "obsidian" => remaining_args,
        _ => args,
    };
    let mut command = None;
    let mut params = Map::new();
    for argument in args {
        let (raw_name, value) = match argument.split_once('=') {
            Some((raw_name, value)) => (raw_name.trim(), Value::from(value)),
            None => (argument.trim(), Value::Bool(true)),
        };
        let name = raw_name.trim_start_matches('-');
        if !is_identifier(name) {
            fail!(
                InvalidArgument,
                "\"{}\" is not a command, a name=value pair or a flag. Pass each as a separate item of `args`.",
                truncate_with_ellipsis(argument, 60)
            );
        }
        let (name, value): (&str, Value) = match (&command, value) {
            (None, Value::Bool(_)) if name == raw_name || name == "help" => {
                command = Some(name.to_ascii_lowercase());
                continue;
            }
            (Some(command), Value::Bool(_)) if command == "help" => ("command", name.into()),
            (_, value) if name.eq_ignore_ascii_case("vault") => ("vault", value),
            (_, value) => (name, value),
        };
        if params.insert(name.to_owned(), value).is_some() {
            fail!(InvalidArgument, "`{name}` occurs twice in `args`.");
        }
    }
    let Some(command) = command else { fail!(InvalidArgument, "`args` contains no command. Try [\"help\"].") };
    let vault = params.shift_remove("vault").map(|name| format_value(&name).into_owned());
    if params.contains_key("help") {
        let params = Map::from_iter([("command".to_owned(), command.into())]);
        return Ok(ParsedArgv { command: "help".to_owned(), params, vault });
    }
    if table.find(&command).is_some() {
        return Ok(ParsedArgv { command, params, vault });
    }
    let params = Map::from_iter([("name".to_owned(), command.into()), ("params".to_owned(), params.into())]);
    Ok(ParsedArgv { command: "run_unknown_command".to_owned(), params, vault })
}

#[derive(Deserialize, JsonSchema)]
pub struct RunUnknownCommand {
    name: String,
    params: Option<Map<String, Value>>,
}

pub fn run_unknown_command(command: RunUnknownCommand, view: VaultView, table: CommandTable) -> Result<TerminalOutput> {
    let params = command.params.unwrap_or_default();
    let is_allowed_name = |name: &String| is_identifier(name) && !name.eq_ignore_ascii_case("vault");
    let is_registered = table.find(&command.name.to_ascii_lowercase()).is_some();
    if is_registered || !params.keys().chain([&command.name]).all(is_allowed_name) {
        fail!(
            InvalidArgument,
            "`name` must be a command that Vaultwright does not know. It and the keys of `params` must be identifiers other than \"vault\"."
        );
    }
    view.grant().check_not_blocked(&command.name)?;
    let mut argv = Vec::new();
    for (name, value) in params {
        match value {
            // A plugin's handler would interpret the string "false" as a set flag.
            Value::Null | Value::Bool(false) => {}
            Value::Bool(true) => argv.push(name),
            value => argv.push(format!("{name}={}", format_value(&value))),
        }
    }
    Ok(build_terminal_output(&command.name, subprocess::spawn_binary(view, &command.name, argv)?))
}
