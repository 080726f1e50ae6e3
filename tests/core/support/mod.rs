//! The shared test support. A module with `#[test]` functions imports `test` by name, because a glob import cannot
//! shadow a built-in attribute.

mod apply;
mod disk;
mod host;
mod power_cut;
mod reply;
mod vault;

#[cfg(not(target_arch = "wasm32"))]
pub use std::prelude::v1::test;

pub use apply::Fault;
pub use host::{MemoryHost, Node, parse_timestamp_ms};
pub use reply::Reply;
pub use serde_json::{Value, json};
pub use vault::Vault;
#[cfg(target_arch = "wasm32")]
pub use wasm_bindgen_test::wasm_bindgen_test as test;

/// Defines one test function for each `name: check;` entry.
macro_rules! cases {
    ($($name:ident: $check:expr;)*) => {
        $(#[$crate::support::test] fn $name() { $check; })*
    };
}
pub(crate) use cases;
