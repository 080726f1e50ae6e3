//! Tests of embed expansion in `read_note`.

use super::with_deny_rule;
use crate::support::{test, *};

const EMBEDDED_NOTE: &str = "---\nk: v\n---\n# One\nfirst ^id\n\n# Two\nsecond\n";

fn read_expanded(vault: &Vault) -> String {
    vault.run("read_note", json!({ "path": "A", "embeds": true })).text().into()
}

#[track_caller]
fn assert_expansion(text: &str, expected_suffix: &str) {
    let vault = Vault::new(&[("A.md", text), ("B.md", EMBEDDED_NOTE), ("p.png", "")]);
    assert_eq!(read_expanded(&vault), format!("{text}{expected_suffix}"));
    assert_eq!(vault.read("A").text(), text);
}

cases! {
    expands_note_embed: assert_expansion("![[B]]", "\n[EMBED of B.md]\n# One\nfirst ^id\n\n# Two\nsecond\n[END OF EMBED]");
    expands_section_embed: assert_expansion("![[B#Two|shown]]", "\n[EMBED of B.md#Two]\n# Two\nsecond\n[END OF EMBED]");
    expands_block_embed: assert_expansion("![[B#^id]]", "\n[EMBED of B.md#^id]\nfirst ^id\n[END OF EMBED]");
    reports_missing_section: assert_expansion("![[B#Six]]", "\n[EMBED of B.md#Six left out: it cannot be read, or has no such section]");
    skips_self_embed: assert_expansion("![[A]]", "\n[EMBED of A.md left out: it embeds itself]");
    ignores_links_code_and_images: assert_expansion("[[B]] `![[B]]` ![[p.png]] ![[Gone]]", "");
}

#[test]
fn stops_at_cycle() {
    let text = read_expanded(&Vault::new(&[("A.md", "---\nk: v\n---\n![[B]] end"), ("B.md", "![[A]]")]));
    let inner = "![[A]]\n[EMBED of A.md left out: it embeds itself]";
    assert_eq!(text, format!("---\nk: v\n---\n![[B]]\n[EMBED of B.md]\n{inner}\n[END OF EMBED] end"));
}

#[test]
fn stops_at_depth_limit() {
    let chain = (0..9).map(|step| (format!("{step}.md"), format!("![[{}]]", step + 1)));
    let text = read_expanded(&Vault::from_files(chain.chain([("A.md".into(), "![[0]]".into())])));
    assert_eq!(text.matches("[END OF EMBED]").count(), 5);
    assert!(text.contains("[EMBED of 5.md left out"));
}

#[test]
fn treats_hidden_note_as_missing() {
    let vault = Vault::new(&[("A.md", "![[B]] ![[B#Six]]"), ("Private/B.md", EMBEDDED_NOTE)]);
    assert_eq!(read_expanded(&with_deny_rule(vault, "Private")), "![[B]] ![[B#Six]]");
}
