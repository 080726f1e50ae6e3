//! Access control. A command receives a [`VaultView`], which is the vault restricted to its client's grant. Only that
//! view can resolve a [`ClientPath`] to a file, so a command cannot omit a check. A write command receives a
//! [`VaultWriter`], which checks the finished change.

mod broken_references;
mod grant;
mod hidden;
pub mod host_cache;
pub mod interrupt;
mod new_link;
mod new_path;
mod open_or_create;
mod path_rules;
mod paths;
mod plugin_data;
pub mod tracking;
mod trash;
mod view;
mod writer;
mod writer_operations;

pub use crate::protocol::{Access, Grant};
pub use grant::{Tier, parse_blocked_names};
pub use new_link::format_link;
pub use new_path::{NewPath, check_name};
pub use open_or_create::open_or_create_note;
pub use path_rules::PathRules;
pub use paths::ClientPath;
pub use plugin_data::PluginDataFile;
pub use view::{CallContext, VaultView};
pub use writer::VaultWriter;
