//! Fuzzes the search query.
#![no_main]

use vaultwright_fuzz::{Vault, call_command, create_vault, json};

thread_local!(static VAULT: Vault = create_vault(&[]));

libfuzzer_sys::fuzz_target!(|query: &str| {
    VAULT.with(|vault| {
        call_command(vault, "search_notes", json!({ "query": query }));
        call_command(vault, "get_context", json!({ "question": query }));
    });
});
