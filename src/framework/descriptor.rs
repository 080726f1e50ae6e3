//! A command's entry in the registry: its metadata, its schema and its type-erased handler.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::arguments::deserialize_arguments;
use super::command::{ReadCommand, WriteCommand};
use super::output::Output;
use super::reply::Reply;
use super::schema;
use super::table::CommandTable;
use crate::access::interrupt::Result;
use crate::access::{Tier, VaultView, VaultWriter};
use crate::change::Deferral;
use crate::error::CallError;
use crate::protocol::Grant;

type ReadHandler = Box<dyn Fn(VaultView, &Value, CommandTable) -> Result<Reply> + Send + Sync>;
type WriteHandler = Box<dyn Fn(&mut VaultWriter, &Value, CommandTable) -> Result<Reply> + Send + Sync>;

pub enum Handler {
    Write(WriteHandler),
    /// Above [`Tier::Standard`], the command is an app action, which has no preview and no undo.
    Read(ReadHandler),
    /// The arguments name another command. The function parses them.
    Indirect(fn(&Value, CommandTable) -> Result<InnerCall, CallError>),
}

/// The call that the arguments of an indirect command describe.
pub struct InnerCall {
    pub command: String,
    pub params: Map<String, Value>,
    pub vault: Option<String>,
}

/// The HTTP method that a command's REST route accepts in addition to POST.
#[derive(Clone, Copy, PartialEq)]
pub enum HttpMethod {
    Get,
    Post,
    Delete,
}

impl HttpMethod {
    pub fn name(self) -> &'static str {
        match self {
            HttpMethod::Get => "GET",
            HttpMethod::Post => "POST",
            HttpMethod::Delete => "DELETE",
        }
    }
}

#[derive(Clone, Copy)]
#[expect(clippy::enum_variant_names, reason = "the prefix is part of each term")]
pub enum ExecutionTarget {
    InProcess,
    InApp,
    InBinary,
}

pub struct Command {
    pub name: &'static str,
    pub category: &'static str,
    pub description: &'static str,
    /// This field is true if the standard tool set lists the command as a tool.
    pub is_standard: bool,
    /// This field is true for a command of Obsidian's CLI.
    pub is_official: bool,
    /// This field is true for the generic dispatcher, which no indirect command may name and REST does not list.
    pub is_dispatcher: bool,
    /// The native commands of which this command is an alias. Blocking either name blocks the other.
    pub aliases: &'static [&'static str],
    /// The native command that this command specializes. Blocking that command also blocks this one.
    pub form_of: Option<&'static str>,
    /// The names that block this command if a grant's blocklist contains one. See [`resolve_blocking_names`].
    pub blocking_names: Vec<&'static str>,
    /// A write computes its effective tier from its arguments.
    pub tier: Tier,
    /// The lowest and highest effective tier, if the reference page cannot derive them from other fields.
    pub tier_range: Option<(Tier, Tier)>,
    /// If this field is true, the tier is [`Tier::Dangerous`] unless the grant lists the argument `id`.
    pub runs_palette: bool,
    /// This field is true if a write may run as a step of a batch.
    pub can_be_step: bool,
    /// The kind of edit that consecutive batch steps of this command can defer.
    pub deferral: Option<Deferral>,
    pub method: HttpMethod,
    pub execution_target: ExecutionTarget,
    pub handler: Handler,
    pub schema: LazyLock<Value, Box<dyn FnOnce() -> Value + Send>>,
}

pub fn define_read<A: ReadCommand + 'static>(
    category: &'static str,
    name: &'static str,
    description: &'static str,
) -> Command {
    define_table_read(|arguments: A, view, _| arguments.run(view), category, name, description)
}

/// Defines a read whose `handler` also receives the command table.
pub fn define_table_read<A: DeserializeOwned + JsonSchema + 'static, O: Output + 'static>(
    handler: fn(A, VaultView, CommandTable) -> Result<O>,
    category: &'static str,
    name: &'static str,
    description: &'static str,
) -> Command {
    let handler = Handler::Read(Box::new(move |view, arguments, table| {
        handler(deserialize_arguments(arguments)?, view, table).map(Reply::from_output)
    }));
    Command {
        method: HttpMethod::Get,
        ..Command::new(category, name, description, schema::generate_schema::<A>, handler)
    }
}

/// Defines an app action that runs in Obsidian's CLI binary.
pub fn define_action<A: DeserializeOwned + JsonSchema + 'static, O: Output + 'static>(
    handler: fn(A, VaultView, CommandTable) -> Result<O>,
    tier: Tier,
    category: &'static str,
    name: &'static str,
    description: &'static str,
) -> Command {
    let build_schema = || schema::with_flags(schema::generate_schema::<A>(), &["confirm"]);
    let handler = define_table_read(handler, category, name, description).handler;
    let command = Command::new(category, name, description, build_schema, handler);
    Command { tier, execution_target: ExecutionTarget::InBinary, ..command }
}

pub fn define_write<A: WriteCommand + 'static>(
    category: &'static str,
    name: &'static str,
    description: &'static str,
) -> Command {
    let run = |arguments: A, writer: &mut VaultWriter, _| {
        writer.require_tier(arguments.tier())?;
        arguments.run(writer)
    };
    define_table_write(run, A::TIER, category, name, description)
}

/// Defines a write whose `handler` also receives the command table. `handler` must require its own effective tier.
pub fn define_table_write<A: DeserializeOwned + JsonSchema + 'static, O: Output + 'static>(
    handler: fn(A, &mut VaultWriter, CommandTable) -> Result<O>,
    tier: Tier,
    category: &'static str,
    name: &'static str,
    description: &'static str,
) -> Command {
    let handler = Handler::Write(Box::new(move |writer, arguments, table| {
        handler(deserialize_arguments(arguments)?, writer, table).map(Reply::from_write_output)
    }));
    let flags: &[&str] = if tier == Tier::Standard { &["dry_run"] } else { &["dry_run", "confirm"] };
    let build_schema = || schema::with_flags(schema::generate_schema::<A>(), flags);
    Command { tier, ..Command::new(category, name, description, build_schema, handler) }
}

/// Sets the `blocking_names` of each command in `commands` from its aliases and from `form_of`.
pub fn resolve_blocking_names(commands: &mut [Command]) {
    for index in 0..commands.len() {
        let blocking_commands = commands.iter().filter(|other| commands[index].is_blocked_with(other));
        commands[index].blocking_names = blocking_commands.map(|command| command.name).collect();
    }
}

impl Command {
    pub fn new(
        category: &'static str,
        name: &'static str,
        description: &'static str,
        build_schema: impl FnOnce() -> Value + Send + 'static,
        handler: Handler,
    ) -> Command {
        Command {
            name,
            category,
            description,
            is_standard: false,
            is_official: false,
            is_dispatcher: false,
            aliases: &[],
            form_of: None,
            blocking_names: vec![name],
            tier: Tier::Standard,
            tier_range: None,
            runs_palette: false,
            can_be_step: true,
            deferral: None,
            method: HttpMethod::Post,
            execution_target: ExecutionTarget::InProcess,
            handler,
            schema: LazyLock::new(Box::new(build_schema)),
        }
    }

    pub fn schema(&self) -> &Value {
        &self.schema
    }

    /// Fails if `grant` blocks the command or lacks the access level that it requires.
    pub fn check_permitted(&self, grant: &Grant) -> Result<(), CallError> {
        for name in &self.blocking_names {
            grant.check_not_blocked(name)?;
        }
        match self.handler {
            Handler::Write(_) => grant.check_write_access(),
            Handler::Read(_) if self.tier > Tier::Standard => grant.check_app_action(),
            _ => Ok(()),
        }
    }

    /// Returns true if the command requires `allow_dangerous` in `grant` regardless of its arguments.
    pub fn is_dangerous(&self, grant: &Grant) -> bool {
        self.tier == Tier::Dangerous || (self.runs_palette && grant.allow_commands.is_empty())
    }

    /// Returns the native commands of which this command is an alias, or else its own name.
    fn get_canonical_names(&self) -> &[&'static str] {
        if self.aliases.is_empty() { std::slice::from_ref(&self.name) } else { self.aliases }
    }

    fn is_blocked_with(&self, other: &Command) -> bool {
        self.get_canonical_names().iter().chain(&self.form_of).any(|name| other.get_canonical_names().contains(name))
    }

    pub fn in_standard_set(self) -> Command {
        Command { is_standard: true, ..self }
    }

    pub fn alias_of(self, aliases: &'static [&'static str]) -> Command {
        Command { aliases, ..self }
    }

    pub fn form_of(self, command: &'static str) -> Command {
        Command { form_of: Some(command), ..self }
    }

    pub fn runs_palette(self) -> Command {
        Command { runs_palette: true, ..self }
    }

    pub fn mark_as_dispatcher(self) -> Command {
        Command { is_dispatcher: true, ..self }
    }

    pub fn exclude_from_batches(self) -> Command {
        Command { can_be_step: false, ..self }
    }

    pub fn with_deferral(self, deferral: Deferral) -> Command {
        Command { deferral: Some(deferral), ..self }
    }

    pub fn with_tier_range(self, min_tier: Tier, max_tier: Tier) -> Command {
        Command { tier_range: Some((min_tier, max_tier)), ..self }
    }
}
