//! Resolves a tool name and arguments to a command, and authorizes the call.

use serde_json::{Value, json};

use super::arguments::coerce;
use super::descriptor::{Command, Handler, InnerCall};
use super::reply::Reply;
use super::table::CommandTable;
use crate::access::interrupt::Result;
use crate::access::{Tier, VaultView, VaultWriter};
use crate::change::Deferral;
use crate::error::{CallError, ChangeState, ErrorCode, fail};
use crate::summary::CallSummary;
use crate::text::fold::keys_equal;
use crate::text::truncate_with_ellipsis;

pub struct Call {
    table: CommandTable,
    command: &'static Command,
    arguments: Value,
    /// The vault names that the client passed. Each must match the served vault.
    expected_vaults: Vec<String>,
    /// The indirect commands that named this one. The grant must permit them too.
    outer_commands: Vec<&'static Command>,
    pub(super) dry_run: bool,
    pub(super) confirm: bool,
    /// If this field is true, the edits of batch steps are not merged, as older proposals require.
    pub keeps_step_order: bool,
}

/// The command and subject under which the activity log lists a call.
pub struct CallLabel {
    command: String,
    subject: Option<String>,
}

impl CallLabel {
    /// Builds the label for `command`. Its `arguments` need not be valid.
    pub fn new(command: &str, arguments: &Value) -> CallLabel {
        let subject = ["path", "note_path", "file", "query", "question", "folder"]
            .into_iter()
            .find_map(|name| arguments[name].as_str())
            .map(|subject| truncate_with_ellipsis(subject, 300));
        CallLabel { command: truncate_with_ellipsis(command, 80), subject }
    }

    /// Labels a tool call that `Call::parse` rejected, by its inner command if it has one.
    pub fn from_invalid_call(name: &str, arguments_json: &str) -> CallLabel {
        let arguments: Value = serde_json::from_str(arguments_json).unwrap_or_default();
        match arguments["command"].as_str() {
            Some(command) => CallLabel::new(command, &arguments["params"]),
            None => CallLabel::new(name, &arguments),
        }
    }

    pub fn apply_to(self, summary: &mut CallSummary) {
        summary.command = self.command;
        summary.subject = self.subject;
    }
}

impl Call {
    pub fn to_label(&self) -> CallLabel {
        CallLabel::new(self.command.name, &self.arguments)
    }

    pub fn parse(table: CommandTable, name: &str, arguments_json: &str) -> Result<Call, CallError> {
        let to_parse_error =
            |error| ErrorCode::InvalidArgument.with_message(format!("The arguments are not valid JSON: {error}."));
        Call::new(table, name, serde_json::from_str(arguments_json).map_err(to_parse_error)?)
    }

    pub fn new(table: CommandTable, name: &str, mut arguments: Value) -> Result<Call, CallError> {
        let command = table.find_or_suggest(name)?;
        // Every command accepts `confirm`, although only some require it.
        let confirm = match remove_field(&mut arguments, "confirm") {
            None | Some(Value::Null) => false,
            Some(value) => coerce(value, &json!({ "type": "boolean" }), "confirm")? == true,
        };
        let arguments = coerce(arguments, command.schema(), "")?;
        let Handler::Indirect(parse_inner_call) = command.handler else {
            return Ok(Call {
                table,
                command,
                dry_run: arguments["dry_run"] == true,
                arguments,
                expected_vaults: Vec::new(),
                outer_commands: Vec::new(),
                confirm,
                keeps_step_order: false,
            });
        };
        let InnerCall { command: inner_name, mut params, vault } = parse_inner_call(&arguments, table)?;
        if table.find(inner_name.trim()).is_some_and(|inner| inner.is_dispatcher || std::ptr::eq(inner, command)) {
            fail!(InvalidArgument, "`command` must name the command to run, not {inner_name}.");
        }
        let vault_param = match params.shift_remove("vault") {
            None | Some(Value::Null) => None,
            Some(Value::String(name)) => Some(name),
            Some(value) => Some(value.to_string()),
        };
        let mut inner_call = Call::new(table, &inner_name, params.into())?;
        inner_call.expected_vaults.extend(vault.into_iter().chain(vault_param).filter(|name| !name.is_empty()));
        inner_call.outer_commands.push(command);
        inner_call.confirm |= confirm;
        Ok(inner_call)
    }

    /// Returns the kind of edit that consecutive batch steps of this command can defer.
    pub fn deferral(&self) -> Option<Deferral> {
        self.command.deferral
    }

    pub fn command_name(&self) -> &'static str {
        self.command.name
    }

    /// Returns the arguments without any `version`, so that a proposal can still apply to a note that has changed.
    pub fn arguments_without_versions(&self) -> Value {
        let mut arguments = self.arguments.clone();
        remove_field(&mut arguments, "version");
        for step in arguments.get_mut("steps").and_then(Value::as_array_mut).into_iter().flatten() {
            remove_field(&mut step["params"], "version");
        }
        arguments
    }

    pub fn is_write(&self) -> bool {
        matches!(self.command.handler, Handler::Write(_))
    }

    fn authorize(&self, view: VaultView) -> Result<()> {
        let vault_name = &view.options().vault_name;
        if let Some(other_name) = self.expected_vaults.iter().find(|name| !keys_equal(name, vault_name)) {
            fail!(
                WrongVault,
                "This server has the vault \"{vault_name}\", not \"{}\". Each vault has its own URL and key, under Settings > Vaultwright in that vault.",
                truncate_with_ellipsis(other_name, 80)
            );
        }
        Ok(self
            .outer_commands
            .iter()
            .chain([&self.command])
            .try_for_each(|command| command.check_permitted(view.grant()))?)
    }

    /// Checks the tier and the confirmation of an app action before any process is spawned.
    fn check_action_tier(&self, view: VaultView) -> Result<()> {
        let command = self.command;
        let grant = view.grant();
        if command.runs_palette && !grant.allow_commands.iter().any(|id| self.arguments["id"] == *id.trim()) {
            grant.check_dangerous_allowed("A palette command that the owner has not listed")?;
        } else if command.tier == Tier::Dangerous {
            grant.check_dangerous_allowed(command.name)?;
        }
        if command.tier > Tier::Standard && !self.confirm {
            let message = "Nothing was changed yet. This acts in Obsidian and has no undo. If the user wants it, call again with confirm: true.";
            let preview = format!("{} {}", command.name, truncate_with_ellipsis(&self.arguments.to_string(), 1_000));
            return Err(ErrorCode::ConfirmationRequired
                .with_message(message)
                .with_change_state(ChangeState::Unconfirmed)
                .with_detail("preview", preview)
                .into());
        }
        Ok(())
    }

    pub fn run_read(&self, view: VaultView) -> Result<Reply> {
        self.authorize(view)?;
        self.check_action_tier(view)?;
        let Handler::Read(run) = &self.command.handler else { unreachable!("only a read is run as one") };
        run(view, &self.arguments, self.table)
    }

    pub(super) fn run_write(&self, writer: &mut VaultWriter) -> Result<Reply> {
        self.authorize(writer.view())?;
        let Handler::Write(run) = &self.command.handler else {
            fail!(InvalidArgument, "{} is not a write.", self.command.name)
        };
        run(writer, &self.arguments, self.table)
    }

    /// Runs the call as a step of another write.
    pub fn run_as_step(&self, writer: &mut VaultWriter) -> Result<Reply> {
        if self.dry_run {
            fail!(InvalidArgument, "`dry_run` goes beside `steps`, for the whole change.");
        }
        if !self.command.can_be_step {
            fail!(InvalidArgument, "{} cannot be a step.", self.command.name);
        }
        self.run_write(writer)
    }
}

fn remove_field(value: &mut Value, name: &str) -> Option<Value> {
    value.as_object_mut()?.shift_remove(name)
}
