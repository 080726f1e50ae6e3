//! Implements the formats of Obsidian's core and community plugins over a `VaultView`.

pub mod bases;
pub mod daily_notes;
pub mod delimited;
pub mod templates;
