//! Tests of context retrieval, projects, and non-Markdown files.

mod canvases;
mod context;
mod embeds;
mod graph;
mod pdfs;
mod projects;
mod source_rules;

use vaultwright::Grant;

use crate::support::*;

fn get_context(vault: &Vault, question: &str) -> Reply {
    vault.run("get_context", json!({ "question": question }))
}

/// Returns the distinct source paths of `reply` in rank order.
fn get_source_paths(reply: &Reply) -> Vec<String> {
    let mut paths = reply.get_paths("sources");
    let mut seen = std::collections::BTreeSet::new();
    paths.retain(|path| seen.insert(path.clone()));
    paths
}

fn with_deny_rule(vault: Vault, rule: &str) -> Vault {
    vault.with_grant(Grant { deny: vec![rule.into()], ..Grant::default() })
}

fn build_card(id: &str, kind: &str, content: &str, [x, y, width, height]: [i32; 4]) -> Value {
    let field = match kind {
        "group" => "label",
        "link" => "url",
        other_kind => other_kind,
    };
    json!({ "id": id, "type": kind, field: content, "x": x, "y": y, "width": width, "height": height })
}
