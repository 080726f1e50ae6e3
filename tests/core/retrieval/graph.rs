//! Tests of related notes, unlinked mentions and link paths.

use super::with_deny_rule;
use crate::support::{test, *};

#[test]
fn related_notes_share_rare_terms() {
    let vault = Vault::new(&[
        ("A.md", "Walrus tusks on arctic ice. [[B]]"),
        ("B.md", "Walrus tusks grow on arctic ice."),
        ("C.md", "Arctic terns."),
        ("D.md", "Lentil soup."),
        ("Private/E.md", "Walrus tusks on arctic ice."),
    ]);
    let related = json!([{ "path": "B.md", "linked": true }, { "path": "C.md", "linked": false }]);
    let vault = with_deny_rule(vault, "Private");
    vault.run("find_related", json!({ "path": "A" })).assert_fields(json!({ "related": related }));
    assert_eq!(vault.run("find_related", json!({ "path": "A", "limit": 1 })).get_paths("related"), ["B.md"]);
}

#[test]
fn an_empty_note_has_no_related_notes() {
    Vault::new(&[("A.md", ""), ("B.md", "fox")])
        .run("find_related", json!({ "path": "A" }))
        .assert_fields(json!({ "related": [] }));
}

#[test]
fn mentions_are_plain_words_outside_links_code_and_tags() {
    let text = "a walrus\n[[Walrus]] [walrus](x.md)\nwalruses #walrus https://x.org/walrus `walrus`\n```\nwalrus\n```\nSea horse!";
    let vault = Vault::new(&[
        ("Walrus.md", "---\naliases: [sea horse]\n---\nwalrus"),
        ("B.md", text),
        ("Private/C.md", "walrus"),
    ]);
    let mentions = json!([{ "path": "B.md", "line": 1 }, { "path": "B.md", "line": 7 }]);
    with_deny_rule(vault, "Private")
        .run("find_unlinked_mentions", json!({ "path": "Walrus" }))
        .assert_fields(json!({ "mentions": mentions }));
}

fn find_link_paths(vault: &Vault, to: &str) -> Value {
    vault.run("find_link_paths", json!({ "from": "A", "to": to })).json["paths"].clone()
}

#[test]
fn link_paths_are_the_shortest_in_either_direction_and_avoid_hidden_notes() {
    let vault =
        Vault::new(&[("A.md", "[[B]] [[C]]"), ("B.md", "[[A]] [[D]]"), ("C.md", ""), ("D.md", "[[C]]"), ("E.md", "")]);
    assert_eq!(find_link_paths(&vault, "D"), json!([["A.md", "B.md", "D.md"], ["A.md", "C.md", "D.md"]]));
    assert_eq!(find_link_paths(&vault, "A"), json!([["A.md"]]));
    assert_eq!(find_link_paths(&vault, "E"), json!([]));
    assert_eq!(find_link_paths(&with_deny_rule(vault, "B.md"), "D"), json!([["A.md", "C.md", "D.md"]]));
}
