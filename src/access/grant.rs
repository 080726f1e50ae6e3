//! Implements the permission checks of a grant, other than its path rules.

use crate::error::{Result, fail};
use crate::protocol::{Access, Grant};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// This tier covers reads, and writes that only add content or can be undone in place.
    #[default]
    Standard = 1,
    /// The call requires `confirm: true`.
    NeedsConfirmation,
    /// The call also requires the owner's permission for dangerous commands.
    Dangerous,
}

impl Grant {
    pub fn has_path_rules(&self) -> bool {
        !(self.allow.is_empty() && self.deny.is_empty() && self.read_only.is_empty())
    }

    pub fn check_not_blocked(&self, command: &str) -> Result<()> {
        if parse_blocked_names(&self.block).any(|blocked_name| blocked_name.eq_ignore_ascii_case(command)) {
            fail!(Forbidden, "The vault's owner has blocked the command {command}.");
        }
        Ok(())
    }

    pub fn check_write_access(&self) -> Result<()> {
        if self.access == Access::Read {
            fail!(Forbidden, "This client may only read. The vault's owner can give it more access.");
        }
        Ok(())
    }

    /// Fails unless the client may run an app action. Unlike a write, an action cannot be queued as a proposal.
    pub fn check_app_action(&self) -> Result<()> {
        self.check_write_access()?;
        if self.access == Access::Propose {
            fail!(Forbidden, "This client may only propose, and an action of the app cannot be proposed.");
        }
        Ok(())
    }

    /// Fails unless dangerous commands are allowed. `subject` is the grammatical subject of the error message.
    pub fn check_dangerous_allowed(&self, subject: &str) -> Result<()> {
        if !self.allow_dangerous {
            fail!(Forbidden, "{subject} is off until the vault's owner allows dangerous commands.");
        }
        Ok(())
    }
}

/// Returns the command names in `entries`. An entry may contain several, separated by commas or whitespace.
pub fn parse_blocked_names(entries: &[String]) -> impl Iterator<Item = &str> {
    entries
        .iter()
        .flat_map(|entry| entry.split(|c: char| c == ',' || c.is_whitespace()))
        .filter(|name| !name.is_empty())
}
