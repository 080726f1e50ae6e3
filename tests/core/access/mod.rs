//! Tests of path resolution and access control.

mod grants;
mod leaks;
mod paths;
mod rule_tracking;
mod tiers;
