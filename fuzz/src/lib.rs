//! Shared code of the fuzz targets: the in-memory vault and the assertion that no input causes an internal error.

#[allow(unused)]
#[path = "../../tests/core/support/mod.rs"]
mod support;

pub use support::{Reply, Value, Vault, json};

const FILES: [(&str, &str); 3] = [
    ("A.md", "---\ntags: [one, two/three]\ndue: 2027-03-12\nn: 3\n---\n# Title\n\nText of [[B]]. ^id\n\n- [ ] Task\n"),
    ("Folder/B.md", "---\naliases: [Bee]\nup: \"[[A]]\"\n---\n## Größe\n\n日本語 and text, ![[A#Title]] #one\n"),
    ("C.canvas", r#"{"nodes":[{"id":"a","type":"text","text":"[[A]]","x":0,"y":0,"width":9,"height":9}]}"#),
];

/// Creates a small vault that includes `extra_files`.
pub fn create_vault(extra_files: &[(&str, &str)]) -> Vault {
    Vault::from_files(FILES.iter().chain(extra_files).copied())
}

/// Calls command `name` and asserts that it does not return the `internal` error code.
pub fn call_command(vault: &Vault, name: &str, arguments: Value) -> Reply {
    let reply = vault.call(name, arguments);
    assert_ne!(reply.json["error"], "internal", "{name}: {}", reply.json);
    reply
}
