//! The core of Vaultwright. An [`Engine`] executes tool calls against the vault that its [`host::Host`] provides.
//! `docs/architecture.md` describes the modules.

mod access;
mod api;
mod change;
mod commands;
mod engine;
pub mod error;
mod framework;
pub mod host;
mod integrations;
pub mod limits;
pub mod note;
pub mod protocol;
mod query;
mod retrieval;
mod scan;
mod search;
mod study;
pub mod summary;
pub mod text;
mod vault;
mod warning;
#[cfg(target_arch = "wasm32")]
mod wasm;

pub use access::tracking::{RuleReport, RuleReportKind};
pub use api::reference::render_reference;
pub use change::proposal::{Decision, ProposalStatus, ProposalSummary};
pub use commands::{INSTRUCTIONS, validate_blocklist};
pub use engine::Engine;
pub use protocol::{Access, Caller, DecisionContext, Grant};
pub use search::RankingWeights;
pub use study::deck::DeckFormat;
