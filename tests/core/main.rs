//! Tests of the core through the public [`vaultwright::Engine`] API and an in-memory vault. They use no files, threads
//! or system clock, so they run both natively and in a browser.

mod support;

mod access;
mod api;
mod change;
mod commands;
mod engine;
mod framework;
mod integrations;
mod note;
mod proptests;
mod query;
mod retrieval;
mod search;
mod study;
mod vault;

// The tests run in a worker, as the plugin does. On the main thread a long test would block the driver's progress
// polling.
#[cfg(target_arch = "wasm32")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_dedicated_worker);
