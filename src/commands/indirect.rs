//! Parses the arguments of the commands that name another command.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::obsidian_cli::argv;
use crate::error::Result;
use crate::framework::arguments::deserialize_arguments;
use crate::framework::descriptor::InnerCall;
use crate::framework::table::CommandTable;

#[derive(Deserialize, JsonSchema)]
pub struct RunCommand {
    command: String,
    params: Option<Map<String, Value>>,
    flags: Option<Vec<String>>,
    vault: Option<String>,
    #[serde(rename = "confirm")]
    _confirm: Option<bool>,
}

pub fn parse_run_command(arguments: &Value, _: CommandTable) -> Result<InnerCall> {
    let RunCommand { command, params, flags, vault, .. } = deserialize_arguments(arguments)?;
    let mut params = params.unwrap_or_default();
    for flag in flags.into_iter().flatten() {
        params.insert(flag.trim_start_matches('-').to_owned(), true.into());
    }
    Ok(InnerCall { command, params, vault })
}

pub fn parse_obsidian_cli(arguments: &Value, table: CommandTable) -> Result<InnerCall> {
    let argv::ObsidianCli { args } = deserialize_arguments(arguments)?;
    let argv::ParsedArgv { command, params, vault } = argv::parse_argv(&args, table)?;
    Ok(InnerCall { command, params, vault })
}
