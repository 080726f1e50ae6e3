//! Parses the YAML frontmatter of a note.

use serde_json::{Map, Value};

use super::link::{Link, LinkContext};
use super::tag::{self, Tag};
use super::yaml::{self, Kind, Node, YamlError};
use crate::text::fold::keys_equal;
use crate::text::{Span, line_number};

#[derive(Debug, Default)]
pub struct Frontmatter {
    /// This is the span between the two `---` delimiter lines.
    pub yaml: Option<Span>,
    pub body_start: usize,
    /// The properties are empty if the YAML is invalid. A slice uses less memory than a map for so few entries.
    pub properties: Box<[(Box<str>, Value)]>,
    pub error: Option<Box<YamlError>>,
}

impl Frontmatter {
    /// Returns the property `name`, ignoring case. An exact match takes precedence.
    pub fn get(&self, name: &str) -> Option<&Value> {
        let find_property =
            |is_equal: fn(&str, &str) -> bool| self.properties.iter().find(|(key, _)| is_equal(key, name));
        find_property(|a, b| a == b).or_else(|| find_property(keys_equal)).map(|(_, value)| value)
    }

    pub fn to_map(&self) -> Map<String, Value> {
        self.properties.iter().map(|(name, value)| (name.to_string(), value.clone())).collect()
    }

    pub fn aliases(&self) -> impl Iterator<Item = &str> {
        self.get("aliases")
            .into_iter()
            .flat_map(as_items)
            .filter_map(Value::as_str)
            .map(str::trim)
            .filter(|alias| !alias.is_empty())
    }
}

/// Returns the items of an array. Any other value is treated as an array of one item.
pub fn as_items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Formats `value` as Obsidian displays it in a property field.
pub fn format_value(value: &Value) -> std::borrow::Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Null => "".into(),
        other => other.to_string().into(),
    }
}

pub(super) fn parse_frontmatter(text: &str, links: &mut Vec<Link>, tags: &mut Vec<Tag>) -> Frontmatter {
    let Some((span, body_start)) = find_yaml_span(text) else { return Frontmatter::default() };
    let mut frontmatter = Frontmatter { yaml: Some(span), body_start, ..Frontmatter::default() };
    match parse_map(text, span) {
        Ok(root) => {
            root.for_each_string(&mut |value, span| {
                links.extend(Link::parse_whole(value).map(|link| Link {
                    span,
                    context: LinkContext::Property,
                    ..link
                }));
            });
            let tag_lists = root.pairs().iter().filter(|pair| pair.name.eq_ignore_ascii_case("tags"));
            tags.extend(tag_lists.flat_map(|pair| pair.value.items()).filter_map(parse_property_tag));
            frontmatter.properties =
                root.pairs().iter().map(|pair| (pair.name.as_str().into(), pair.value.to_value())).collect();
        }
        Err(error) => frontmatter.error = Some(error.into()),
    }
    frontmatter
}

/// Parses the YAML in `span`. The root must be a map, or null if the YAML is empty.
pub fn parse_map(text: &str, span: Span) -> Result<Node, YamlError> {
    let root = yaml::parse(text, span)?;
    if matches!(root.kind, Kind::Map(_) | Kind::Scalar(Value::Null)) {
        return Ok(root);
    }
    Err(YamlError { line: line_number(text, root.span.start()), reason: "it is not a list of `name: value`".into() })
}

pub(super) fn find_yaml_span(text: &str) -> Option<(Span, usize)> {
    let is_delimiter = |line: &&str| line.trim_end() == "---";
    let mut lines = text.split_inclusive('\n');
    let opening = lines.next().filter(is_delimiter)?;
    let closing = Span::from_slice(lines.find(is_delimiter)?, text);
    Some((Span::new(opening.len(), closing.start()), closing.end()))
}

fn parse_property_tag(node: &Node) -> Option<Tag> {
    let Kind::Scalar(Value::String(value)) = &node.kind else { return None };
    let name = value.trim().trim_start_matches('#');
    tag::is_valid(name).then(|| Tag { name: name.into(), span: node.span })
}
