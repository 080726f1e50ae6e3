//! Runs authorized commands in the official binary. This module builds every argument that the binary receives.

use super::arguments::Args;
use super::output::{TerminalOutput, build_terminal_output};
use crate::commands::prelude::*;
use crate::error::ChangeState;
use crate::host::ProcessResult;

/// These commands would modify the active file if they were called without a target.
const COMMANDS_REQUIRING_TARGET: [&str; 4] = ["history:restore", "sync:restore", "publish:add", "publish:remove"];
const ENABLE_CLI_HINT: &str =
    "In Obsidian, switch on Settings > General > Command line interface; it needs installer 1.12.7 or later.";
const DEFAULT_TIMEOUT_SECONDS: u32 = 20;
const MAX_ERROR_OUTPUT_CHARS: usize = 2_000;

/// Runs the official `command` with `args`, after resolving the file paths among them. Returns its standard output.
pub fn run_official_command(view: VaultView, command: &str, args: Args) -> Result<String> {
    check_no_path_rules(view, command)?;
    if COMMANDS_REQUIRING_TARGET.contains(&command) && !args.has_flag("changed") {
        args.require_target()?;
    }
    if command == "bookmark" && ["file", "folder", "search", "url"].iter().all(|name| args.get_text(name).is_none()) {
        fail!(
            InvalidArgument,
            "`file`, `folder`, `search` or `url` is required. A write never defaults to the active file."
        );
    }
    let mut argv = Vec::new();
    for (name, value) in args.values.as_object().into_iter().flatten() {
        if *value == false || *value == "" {
            continue;
        }
        let text = value.as_str().unwrap_or_default();
        argv.push(match name.as_str() {
            _ if value.is_boolean() => name.clone(),
            "file" if args.get_text("path").is_some() => continue,
            // These two commands have no `path` parameter.
            "file" if matches!(command, "bookmark" | "tab:open") => {
                format!("file={}", view.resolve_file(&text.into())?.path)
            }
            "file" | "path" if command != "dev:screenshot" => {
                let accepts_deleted_file = command.starts_with("sync") || command.starts_with("history");
                format!("path={}", view.resolve_app_path(&text.into(), accepts_deleted_file)?)
            }
            _ => format!("{name}={text}"),
        });
    }
    spawn_binary(view, command, argv)
}

fn check_no_path_rules(view: VaultView, command: &str) -> Result<()> {
    if view.grant().has_path_rules() {
        fail!(Forbidden, "{command} runs in Obsidian's command line, which cannot enforce this client's folder rules.");
    }
    Ok(())
}

fn is_startup_log_line(line: &str) -> bool {
    line.starts_with(|character: char| character.is_ascii_digit()) && line.contains("Loading updated app package")
}

/// Runs `command` with `argv` in the binary and returns its standard output.
pub fn spawn_binary(view: VaultView, command: &str, argv: Vec<String>) -> Result<String> {
    check_no_path_rules(view, command)?;
    if argv.iter().any(|argument| argument.contains('\0')) {
        fail!(InvalidArgument, "An argument of {command} contains a null character.");
    }
    let args = [format!("vault={}", view.options().vault_name), command.to_owned()].into_iter().chain(argv).collect();
    let timeout_seconds =
        view.preferences().cli_timeout_seconds.filter(|&seconds| seconds > 0).unwrap_or(DEFAULT_TIMEOUT_SECONDS);
    match view.host().run_binary(args, timeout_seconds)? {
        ProcessResult::Missing => {
            fail!(Unavailable, "Obsidian's command line was not found. {ENABLE_CLI_HINT} Or set OBSIDIAN_BIN.")
        }
        ProcessResult::TimedOut => {
            let message = format!(
                "Obsidian's command line did not end within {timeout_seconds} s, and was stopped. Nothing was read, but it may have acted: check before you repeat it."
            );
            Err(ErrorCode::Unavailable.with_message(message).with_change_state(ChangeState::Unknown).into())
        }
        ProcessResult::Ended { exit_code, stdout, stderr } => parse_process_output(*exit_code, stdout, stderr),
    }
}

/// Returns `stdout` without startup logs, or the error that it reports. The binary can report one with `exit_code` 0.
fn parse_process_output(exit_code: i32, stdout: &str, stderr: &str) -> Result<String> {
    let stdout: String = stdout.split_inclusive('\n').skip_while(|line| is_startup_log_line(line)).collect();
    let trimmed_stdout = stdout.trim();
    if trimmed_stdout.starts_with("Command line interface is not enabled") {
        fail!(Unavailable, "Obsidian's command line is switched off. {ENABLE_CLI_HINT}");
    }
    if exit_code != 0 && stderr.contains("unable to find Obsidian") {
        fail!(Unavailable, "Obsidian is not running. Ask the user to open it.");
    }
    if trimmed_stdout.starts_with("Vault not found") {
        fail!(Unavailable, "Obsidian does not know this folder as a vault. Ask the user to open it there.");
    }
    let has_error_prefix = trimmed_stdout.starts_with("Error:");
    let code = if has_error_prefix && trimmed_stdout.contains("not found") {
        ErrorCode::NotFound
    } else if exit_code != 0 || has_error_prefix || trimmed_stdout.starts_with("Missing required parameter") {
        ErrorCode::InvalidArgument
    } else {
        return Ok(stdout.trim_end_matches(['\r', '\n']).to_owned());
    };
    let stdout = truncate_with_ellipsis(trimmed_stdout, MAX_ERROR_OUTPUT_CHARS);
    let stderr = truncate_with_ellipsis(stderr.trim(), MAX_ERROR_OUTPUT_CHARS);
    let error = code.with_message(format!(
        "Obsidian's command line failed: {} Nothing was read.",
        if stdout.is_empty() { &stderr } else { &stdout }
    ));
    Err(error.with_exit_code(exit_code).with_detail("stdout", stdout).with_detail("stderr", stderr).into())
}

#[derive(Deserialize, JsonSchema)]
pub struct RunObsidianCommand {
    /// From the command `commands`
    id: String,
}

impl ReadCommand for RunObsidianCommand {
    type Output = TerminalOutput;

    fn run(self, view: VaultView) -> Result<TerminalOutput> {
        let stdout = spawn_binary(view, "command", vec![format!("id={}", self.id)])?;
        Ok(build_terminal_output("run_obsidian_command", stdout))
    }
}
