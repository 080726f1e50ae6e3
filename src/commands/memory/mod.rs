//! The commands of the `memory` category, which retrieve context, related notes and project summaries.

pub mod context;
pub mod graph;
pub mod projects;
