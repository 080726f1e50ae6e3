//! Lookups in the command table. Handlers that need the table receive it as an argument, so none imports the registry.

use super::descriptor::Command;
use crate::error::{ErrorCode, Result};
use crate::protocol::Grant;
use crate::text::fuzzy::find_closest;
use crate::text::truncate_with_ellipsis;

#[derive(Clone, Copy)]
pub struct CommandTable(pub &'static [Command]);

impl CommandTable {
    pub fn iter(self) -> impl Iterator<Item = &'static Command> {
        self.0.iter()
    }

    pub fn find(self, name: &str) -> Option<&'static Command> {
        self.iter().find(|command| command.name == name)
    }

    /// Looks up a `name` that a client sent. The error lists similar names.
    pub fn find_or_suggest(self, name: &str) -> Result<&'static Command> {
        if let Some(command) = self.find(name.trim()) {
            return Ok(command);
        }
        let normalized_names: Vec<(String, &str)> =
            self.iter().map(|command| (command.name.replace('_', ":"), command.name)).collect();
        let candidates = find_closest(
            &name.replace(['_', '-', '/', ' '], ":"),
            normalized_names.iter().map(|(normalized_name, name)| (normalized_name.as_str(), name)),
        );
        let message =
            format!("There is no command \"{}\". Search the commands for it.", truncate_with_ellipsis(name, 80));
        Err(ErrorCode::NotFound.with_message(message).with_candidates(candidates))
    }

    pub fn list_permitted(self, grant: &Grant) -> impl Iterator<Item = &'static Command> {
        self.iter().filter(|command| command.check_permitted(grant).is_ok())
    }
}
