//! Implements the single write path. A command uses a [`ChangeBuilder`], which applies its edits to the catalogue in a
//! transaction and preserves the target of every link. The result is a [`Change`]: a list of [`Op`]s, each with an
//! inverse. A [`journal`] record stores the ops before the first is applied, so a change can be rolled back, recovered
//! after a crash, and undone.

mod base_links;
mod builder;
pub mod content_validation;
mod deferred;
pub mod diff;
mod hidden;
pub mod journal;
mod op;
pub mod proposal;
pub mod purge;
mod relink;
mod revert;
pub mod rollback;
mod section_move;
mod shadowed;
pub mod state_file;
pub mod steps;
pub mod unmanaged;
pub mod validation;

pub use builder::{Change, ChangeBuilder, MERGED_SIGNATURE_PREFIX};
pub use deferred::Deferral;
pub use op::{Op, TextEdit};
pub use relink::LinkBinding;
