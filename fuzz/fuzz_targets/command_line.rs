//! Fuzzes the arguments of `obsidian_cli`. The host is a mock, so no process is spawned.
#![no_main]

use vaultwright_fuzz::{call_command, create_vault, json};

libfuzzer_sys::fuzz_target!(|lines: &str| {
    call_command(
        &create_vault(&[]),
        "obsidian_cli",
        json!({ "args": lines.split('\n').collect::<Vec<_>>(), "confirm": true }),
    );
});
