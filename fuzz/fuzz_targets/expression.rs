//! Fuzzes a base formula that is used as a column and as the sort key.
#![no_main]

use vaultwright_fuzz::{call_command, create_vault, json};

libfuzzer_sys::fuzz_target!(|expression: &str| {
    let sort = [json!({ "property": "formula.f", "direction": "ASC" })];
    let view = json!({ "type": "table", "name": "All", "order": ["formula.f"], "sort": sort });
    // JSON is valid YAML, and serializing it escapes the fuzzer's input.
    let base = json!({ "formulas": { "f": expression }, "views": [view] }).to_string();
    call_command(&create_vault(&[("T.base", &base)]), "query_base", json!({ "path": "T.base" }));
});
