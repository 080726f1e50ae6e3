//! Tests of Bases: expressions, views, rendering and writes.

mod expressions;
mod limits;
mod rendering;
mod views;
mod writing;

use crate::support::*;

const BOOKS: &str = r#"filters: file.hasTag("book")
formulas:
  double: rating * 2
properties:
  note.rating:
    displayName: Stars
views:
  - type: table
    name: Best
    order: [file.name, rating, formula.double]
    sort:
      - property: rating
        direction: DESC
  - type: cards
    name: By this
    filters: author == this
"#;

fn create_library_vault() -> Vault {
    Vault::new(&[
        ("Books/Dune.md", "---\ntags: [book]\nauthor: '[[Frank]]'\nrating: 5\nread: true\non: 2020-01-01\n---\n"),
        ("Books/Emma.md", "---\ntags: [book]\nauthor: '[[Jane]]'\nrating: 3\nread: false\non: 2020-01-11\n---\n"),
        ("Books/Susan.md", "---\ntags: [book/short]\nauthor: '[[Jane]]'\nrating: 4\nread: true\n---\n"),
        ("Books/Blank.md", "#book\n"),
        ("People/Frank.md", ""),
        ("People/Jane.md", "![[Books.base#By this]]\n"),
        ("Books.base", BOOKS),
    ])
}

/// Queries the inline definition `base`. JSON is valid YAML.
fn query_base(vault: &Vault, base: Value) -> Reply {
    vault.call("query_base", json!({ "yaml": base.to_string() }))
}

/// Evaluates `expression` with `A.md` as the only row and as `this`.
fn evaluate_expression(vault: &Vault, expression: &str) -> Reply {
    let base = json!({ "filters": "file.path == 'A.md'", "formulas": { "x": expression }, "order": ["formula.x"] });
    vault.call("query_base", json!({ "yaml": base.to_string(), "this": "A.md" }))
}

/// Returns the file names of the rows, without directory and `.md`, joined by spaces.
#[track_caller]
fn join_row_names(reply: &Reply) -> String {
    let get_stem = |path: &String| path.rsplit('/').next().unwrap().trim_end_matches(".md").to_owned();
    reply.get_paths("rows").iter().map(get_stem).collect::<Vec<_>>().join(" ")
}
