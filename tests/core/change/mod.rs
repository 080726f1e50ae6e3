//! Tests of change construction, link maintenance and undo.

mod hidden_links;
mod proptests;
mod references;
mod scaling;
mod size_limits;
mod undo;
