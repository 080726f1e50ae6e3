//! Tests of synchronization, durability, recovery, proposals and resource limits.

mod bad_input;
mod call_summary;
mod durability;
mod external_changes;
mod faults;
mod limits;
mod proposals;
mod stored_formats;
