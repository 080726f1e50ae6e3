//! Tests of the Obsidian CLI commands and of `obsidian_cli`.

mod argv;
mod invariants;
mod output;
mod subprocess;

use vaultwright::Grant;

use crate::support::*;

const NOTE: &str = "---\nk: 1\naliases: [Alpha]\n---\n# H\n- [ ] one #t\n## Sub\n- [x] two [[B]] [[Gone]]\n";

fn create_vault() -> Vault {
    let vault = Vault::new(&[
        ("A.md", NOTE),
        ("F/B.md", "Walrus [[A]] [[A]] #t #u\n"),
        ("F/x.base", "views:\n  - type: table\n    name: All\n"),
        ("2027-03-10.md", "today\n"),
        ("T/Plan.md", "# {{title}}\n"),
        (".obsidian/templates.json", r#"{"folder":"T"}"#),
        (".obsidian/bookmarks.json", r#"{"items":[{"type":"group","items":[{"type":"file","path":"A.md"}]}]}"#),
    ]);
    vault.host.set_active_note(json!({ "path": "A.md", "line": 1, "tabs": ["A.md"] }));
    vault
}

fn create_dangerous_grant() -> Grant {
    Grant { allow_dangerous: true, ..Grant::default() }
}

/// Splits `command_line` at spaces into the arguments of `obsidian_cli`.
fn parse_command_line(command_line: &str) -> Value {
    json!({ "args": command_line.split(' ').collect::<Vec<_>>() })
}
