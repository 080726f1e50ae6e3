//! The traits that a command implements. The implementing type is the command's arguments.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::output::Output;
use crate::access::interrupt::Result;
use crate::access::{Tier, VaultView, VaultWriter};

/// A command that changes nothing in the vault.
pub trait ReadCommand: DeserializeOwned + JsonSchema {
    type Output: Output;

    fn run(self, view: VaultView) -> Result<Self::Output>;
}

/// A command that changes the vault.
pub trait WriteCommand: DeserializeOwned + JsonSchema {
    type Output: Output;

    /// The tier is [`Tier::NeedsConfirmation`] if any arguments make the command need `confirm`.
    const TIER: Tier = Tier::Standard;

    fn tier(&self) -> Tier {
        Self::TIER
    }

    fn run(self, writer: &mut VaultWriter) -> Result<Self::Output>;
}
