//! Substitutes text for a placeholder in a template, quoting the frontmatter scalars that would otherwise change meaning.

use serde_json::Value;

use super::splice::{Splice, apply_splices};
use super::yaml::{self, Kind, Node};
use super::{frontmatter, yaml_edit};
use crate::text::{Span, find_line_start};

/// Replaces each `placeholder` in `template` with `replacement`. `placeholder` must be valid in a plain YAML scalar.
pub fn substitute_placeholder(template: &str, placeholder: &str, replacement: &str) -> String {
    let mut splices = Vec::new();
    if let Some(root) = frontmatter::find_yaml_span(template).and_then(|(span, _)| yaml::parse(template, span).ok()) {
        visit_strings(template, &root, false, &mut |span, value, is_flow| {
            if value.contains(placeholder) {
                let expected = Value::from(value.replace(placeholder, replacement));
                let source = template[span].replace(placeholder, replacement);
                let quote = source.chars().next().filter(|_| template[span].starts_with(['"', '\'']));
                // The content of a block scalar starts its line, and needs no quoting.
                let is_block_scalar = quote.is_none()
                    && !is_flow
                    && template[find_line_start(template, span.start())..span.start()].trim().is_empty();
                if !is_block_scalar && !parses_as(&source, is_flow, &expected) {
                    splices.push(Splice::new(span, yaml_edit::format_inline_value(&expected, is_flow, quote)));
                }
            }
        });
    }
    apply_splices(template, splices).as_deref().unwrap_or(template).replace(placeholder, replacement)
}

/// Calls `visit` with each string's span and value, and with whether it is inside a flow collection.
fn visit_strings(text: &str, node: &Node, is_flow: bool, visit: &mut impl FnMut(Span, &str, bool)) {
    let has_flow_children = is_flow || text[node.span].starts_with(['[', '{']);
    match &node.kind {
        Kind::Scalar(Value::String(value)) => visit(node.span, value, is_flow),
        Kind::List(items) => items.iter().for_each(|item| visit_strings(text, item, has_flow_children, visit)),
        Kind::Map(pairs) => pairs.iter().for_each(|pair| visit_strings(text, &pair.value, has_flow_children, visit)),
        _ => {}
    }
}

fn parses_as(source: &str, is_flow: bool, expected: &Value) -> bool {
    let list = if is_flow { format!("[{source}]") } else { format!("- {source}") };
    let root = yaml::parse(&list, Span::new(0, list.len()));
    root.is_ok_and(|root| frontmatter::as_items(&root.to_value()) == std::slice::from_ref(expected))
}
