//! Builds the schema of an official command from its parameter specification, and reads its arguments.

use serde_json::Map;

use crate::commands::prelude::*;
use crate::commands::read::request_active_note;
use crate::framework::table::CommandTable;
use crate::integrations::daily_notes::resolve_daily_note;
use crate::retrieval::scope::NoteScope;

/// Returns the JSON schema for `parameter_spec`, such as `file content* format=json|csv +inline`.
/// The suffix `*` marks a required parameter, the prefix `+` marks a flag, and `=` introduces enum values.
pub fn build_schema(parameter_spec: &str) -> Value {
    let mut properties = Map::new();
    let mut required_names = Vec::new();
    for token in parameter_spec.split_whitespace() {
        let (name, field_schema) = if let Some(flag) = token.strip_prefix('+') {
            (flag, json!({ "type": "boolean" }))
        } else if let Some((name, choices)) = token.split_once('=') {
            (name, json!({ "type": "string", "enum": choices.split('|').collect::<Vec<_>>() }))
        } else {
            (token.trim_end_matches('*'), json!({ "type": "string" }))
        };
        if token.ends_with('*') {
            required_names.push(name);
        }
        properties.insert(name.to_owned(), field_schema);
    }
    let mut schema = json!({ "type": "object", "properties": properties });
    if !required_names.is_empty() {
        schema["required"] = required_names.into();
    }
    schema
}

/// The arguments of an official command, after coercion to its schema.
#[derive(Clone, Copy)]
pub struct Args<'a> {
    pub values: &'a Value,
    pub table: CommandTable,
}

impl<'a> Args<'a> {
    /// Returns the argument `name`, treating an empty string as absent.
    pub fn get_text(self, name: &str) -> Option<&'a str> {
        self.values[name].as_str().filter(|text| !text.is_empty())
    }

    pub fn get_text_or_empty(self, name: &str) -> &'a str {
        self.get_text(name).unwrap_or_default()
    }

    pub fn has_flag(self, name: &str) -> bool {
        self.values[name] == true
    }

    pub fn parse_number(self, name: &str) -> Result<Option<usize>> {
        let Some(text) = self.get_text(name) else { return Ok(None) };
        match text.trim().parse::<u32>() {
            Ok(number) => Ok(Some(number as usize)),
            Err(_) => {
                fail!(InvalidArgument, "`{name}` must be a whole number, not \"{}\".", truncate_with_ellipsis(text, 60))
            }
        }
    }

    pub fn get_path(self, name: &str) -> Option<ClientPath> {
        self.get_text(name).map(ClientPath::from)
    }

    /// Returns the argument `path`, or else the argument `file`.
    pub fn get_target(self) -> Option<&'a str> {
        self.get_text("path").or(self.get_text("file"))
    }

    /// Returns the target of a write, which never defaults to the active file.
    pub fn require_target(self) -> Result<&'a str> {
        match self.get_target() {
            Some(target) => Ok(target),
            None => fail!(InvalidArgument, "`path` or `file` is required. A write never defaults to the active file."),
        }
    }

    /// Resolves the target of a read, which defaults to the active file.
    pub fn resolve_file<'v>(self, view: VaultView<'v>) -> Result<&'v File> {
        match self.get_target() {
            Some(target) => view.resolve_file(&target.into()),
            None if view.options().in_app => Ok(request_active_note(view)?.0),
            None => fail!(InvalidArgument, "`path` or `file` is required. Without Obsidian there is no active file."),
        }
    }

    /// Returns the scope of the note that the arguments select, or of the whole vault if they select none.
    pub fn resolve_scope(self, view: VaultView) -> Result<NoteScope> {
        let file = if self.has_flag("daily") {
            Some(resolve_daily_note(view, view.today())?)
        } else if self.has_flag("active") || self.get_target().is_some() {
            Some(self.resolve_file(view)?)
        } else {
            None
        };
        Ok(NoteScope { path: file.map(|file| ClientPath::from(&*file.path)), folder: None })
    }
}
