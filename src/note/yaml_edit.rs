//! Edits one property by splicing its YAML source. Comments, quoting and key order are preserved.

use serde_json::{Map, Value};

use super::frontmatter::{as_items, format_value, parse_map};
use super::splice::{Splice, apply_splices};
use super::yaml::{self, Kind, Node, Pair};
use super::{Format, Note};
use crate::error::{Result, fail};
use crate::text::date::parse_date;
use crate::text::fold::keys_equal;
use crate::text::{Span, find_line_span, find_line_start, find_next_line, truncate_with_ellipsis};

impl Note {
    /// Returns the splices that set the property `name` to `value`, or that remove it if `value` is `None`.
    pub fn set_property(&self, name: &str, value: Option<&Value>) -> Result<Vec<Splice>> {
        let Some(span) = self.frontmatter.yaml else {
            let block =
                value.map(|value| format!("---\n{}:{}\n---\n", format_key(name), format_block_value(value, "")));
            return Ok(block.map(|block| self.splice(Span::at(0), &block)).into_iter().collect());
        };
        let root = parse_map(self.text(), span).map_err(|error| error.to_call_error("The note's frontmatter"))?;
        let pairs = root.pairs();
        let position = pairs
            .iter()
            .position(|pair| pair.name == name)
            .or_else(|| pairs.iter().position(|pair| keys_equal(&pair.name, name)));
        let editor = YamlEditor { note: self, text: self.text(), is_flow: self.text()[root.span].starts_with('{') };
        let mut expected = self.frontmatter.to_map();
        let splices = match (position, value) {
            (Some(pair_index), Some(value)) => {
                expected[&pairs[pair_index].name] = value.clone();
                editor.replace_value(&pairs[pair_index], value)
            }
            (Some(pair_index), None) => {
                expected.shift_remove(&pairs[pair_index].name);
                let spans: Vec<Span> =
                    pairs.iter().map(|pair| Span::new(pair.key.start(), editor.get_value_span(pair).end())).collect();
                editor.remove_entries(&spans, &|index| index == pair_index, editor.is_flow)
            }
            (None, Some(value)) => {
                expected.insert(name.to_owned(), value.clone());
                vec![editor.add_property(&root, span, name, value)]
            }
            (None, None) => Vec::new(),
        };
        if !parses_as(self, &splices, &expected) {
            let name = truncate_with_ellipsis(name, 60);
            fail!(
                InvalidArgument,
                "\"{name}\" cannot be changed without changing other properties, as where YAML aliases refer to it. Use edit_note."
            );
        }
        if position.is_some() && expected.is_empty() {
            let remaining = apply_splices(&self.text()[..span.end()], splices.clone()).unwrap_or_default();
            // The empty frontmatter is removed unless it contains a comment.
            if !remaining.contains('#') {
                return Ok(vec![Splice::new(Span::new(0, self.frontmatter.body_start), "")]);
            }
        }
        Ok(splices)
    }
}

fn parses_as(note: &Note, splices: &[Splice], expected: &Map<String, Value>) -> bool {
    let edited_source = apply_splices(&note.text()[..note.frontmatter.body_start], splices.to_vec());
    edited_source
        .map(|edited_source| Note::parse(Format::Markdown, edited_source).frontmatter)
        .is_some_and(|frontmatter| frontmatter.error.is_none() && frontmatter.to_map() == *expected)
}

struct YamlEditor<'a> {
    note: &'a Note,
    text: &'a str,
    /// This is true if the root is a flow mapping, as in JSON.
    is_flow: bool,
}

impl YamlEditor<'_> {
    fn get_indent(&self, offset: usize) -> &str {
        let line = &self.text[find_line_span(self.text, offset)];
        &line[..line.len() - line.trim_start().len()]
    }

    /// Returns the span from after the colon to the end of the value.
    fn get_value_span(&self, pair: &Pair) -> Span {
        let start = self.text[pair.key.end()..].find(':').map_or(pair.key.end(), |colon| pair.key.end() + colon + 1);
        let is_explicit = !matches!(pair.value.kind, Kind::Scalar(Value::Null))
            || matches!(&self.text[pair.value.span], "~" | "null" | "Null" | "NULL");
        Span::new(
            start,
            if is_explicit { Span::new(start, pair.value.span.end()).trimmed(self.text).end() } else { start },
        )
    }

    fn add_property(&self, root: &Node, yaml: Span, name: &str, value: &Value) -> Splice {
        let last = root.pairs().last();
        if self.is_flow {
            let (offset, separator) = last.map_or((root.span.start() + 1, ""), |last| (last.value.span.end(), ", "));
            return Splice::new(Span::at(offset), format!("{separator}{}: {value}", Value::from(name)));
        }
        let indent = last.map_or("", |last| self.get_indent(last.key.start()));
        self.note.splice(
            Span::at(yaml.end()),
            &format!("{indent}{}:{}\n", format_key(name), format_block_value(value, indent)),
        )
    }

    fn replace_value(&self, pair: &Pair, value: &Value) -> Vec<Splice> {
        let span = self.get_value_span(pair);
        let old_source = &self.text[pair.value.span];
        if pair.value.to_value() == *value {
            return Vec::new();
        }
        if let (Kind::List(nodes), Value::Array(values)) = (&pair.value.kind, value)
            && !nodes.is_empty()
            && !values.is_empty()
        {
            return self.replace_items(nodes, values, old_source.starts_with('['));
        }
        let is_inline = !span.is_empty() && !self.text[span].contains('\n');
        let new_source = match value {
            _ if self.is_flow => format!(" {value}"),
            Value::Array(_) if is_inline && old_source.starts_with('[') => {
                format!(" {}", format_inline_value(value, true, None))
            }
            Value::Array(values) if !values.is_empty() && !self.text[span].contains('\n') => {
                // A trailing comment stays on the line of the key.
                let line_end = Span::at(find_line_span(self.text, span.start()).end());
                let lines = self.note.splice(line_end, &format_block_value(value, self.get_indent(pair.key.start())));
                return vec![Splice::new(span, ""), lines];
            }
            Value::String(_) if is_inline => {
                format!(" {}", format_inline_value(value, false, old_source.chars().next()))
            }
            _ => format_block_value(value, self.get_indent(pair.key.start())),
        };
        vec![self.note.splice(span, &new_source)]
    }

    /// Retained items keep their source text, and new items use the quoting of the last item.
    fn replace_items(&self, nodes: &[Node], values: &[Value], is_flow: bool) -> Vec<Splice> {
        let mut remaining_values = values.iter().peekable();
        let is_kept: Vec<bool> =
            nodes.iter().map(|node| remaining_values.next_if(|value| **value == node.to_value()).is_some()).collect();
        let spans: Vec<Span> = nodes.iter().map(|node| node.span).collect();
        let last = spans[spans.len() - 1];
        let added: Vec<String> =
            remaining_values.map(|value| format_inline_value(value, is_flow, self.text[last].chars().next())).collect();
        if is_flow && !is_kept.contains(&true) {
            return vec![Splice::new(Span::new(spans[0].start(), last.end()), added.join(", "))];
        }
        let mut splices = self.remove_entries(&spans, &|index| !is_kept[index], is_flow);
        splices.extend(added.iter().map(|item| {
            if is_flow {
                Splice::new(Span::at(last.end()), format!(", {item}"))
            } else {
                self.note.splice(
                    Span::at(find_next_line(self.text, last.end())),
                    &format!("{}- {item}\n", self.get_indent(spans[0].start())),
                )
            }
        }));
        splices
    }

    /// Removes entries of a list or a map, with their comma if `is_flow` and otherwise with their lines.
    fn remove_entries(&self, entries: &[Span], is_removed: &dyn Fn(usize) -> bool, is_flow: bool) -> Vec<Splice> {
        let first_kept = (0..entries.len()).find(|&index| !is_removed(index));
        let get_removal_span = |index: usize| match entries[index] {
            entry if !is_flow => {
                Span::new(find_line_start(self.text, entry.start()), find_next_line(self.text, entry.end()))
            }
            entry if first_kept.is_some_and(|kept| kept < index) => Span::new(entries[index - 1].end(), entry.end()),
            entry => Span::new(entry.start(), entries.get(index + 1).map_or(entry.end(), |next| next.start())),
        };
        (0..entries.len())
            .filter(|&index| is_removed(index))
            .map(|index| Splice::new(get_removal_span(index), ""))
            .collect()
    }
}

fn format_key(name: &str) -> String {
    format_inline_value(&name.into(), true, None)
}

/// Formats the text after a key's colon in Obsidian's block style.
fn format_block_value(value: &Value, indent: &str) -> String {
    match value {
        Value::Null => String::new(),
        Value::Array(values) if !values.is_empty() => {
            values.iter().map(|item| format!("\n{indent}  - {}", format_inline_value(item, false, None))).collect()
        }
        _ => format!(" {}", format_inline_value(value, false, None)),
    }
}

/// Formats `value` on one line. If `quote` is a quote character, a string is quoted with it.
pub fn format_inline_value(value: &Value, is_flow: bool, quote: Option<char>) -> String {
    match value {
        Value::String(text) if quote == Some('\'') && !text.contains(char::is_control) => {
            format!("'{}'", text.replace('\'', "''"))
        }
        Value::String(text) if quote != Some('"') && is_plain_scalar_safe(text, is_flow) => text.clone(),
        Value::Array(_) => {
            format!(
                "[{}]",
                as_items(value).iter().map(|item| format_inline_value(item, true, None)).collect::<Vec<_>>().join(", ")
            )
        }
        Value::Bool(_) | Value::Number(_) => format_value(value).into_owned(),
        _ => value.to_string(),
    }
}

fn is_plain_scalar_safe(text: &str, is_flow: bool) -> bool {
    // YAML 1.1 parsers read these as booleans and numbers.
    let is_keyword = ["yes", "no", "on", "off"].contains(&text.to_ascii_lowercase().as_str());
    let is_numeric =
        text.bytes().all(|byte| byte.is_ascii_digit() || b":_.".contains(&byte)) && parse_date(text).is_err();
    text.starts_with(|c: char| c.is_alphanumeric() || c == '/' || !c.is_ascii())
        && !(is_keyword || is_numeric || text.trim() != text || text.ends_with(':'))
        && !(text.contains(": ") || text.contains(" #") || text.contains(char::is_control))
        && !(is_flow && text.contains([',', '[', ']', '{', '}']))
        && yaml::parse_plain_scalar(text).is_string()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn edit_property(text: &str, name: &str, value: Option<Value>) -> Result<String> {
        let splices = Note::parse(Format::Markdown, text.to_owned()).set_property(name, value.as_ref())?;
        Ok(apply_splices(text, splices).expect("the splices do not overlap"))
    }

    /// Asserts that editing the frontmatter `yaml` produces `expected_yaml` and preserves the body.
    #[track_caller]
    fn assert_edit(yaml: &str, name: &str, value: Option<Value>, expected_yaml: &str) {
        let build_note = |yaml: &str| format!("---\n{yaml}\n---\nBody\n");
        assert_eq!(edit_property(&build_note(yaml), name, value).ok(), Some(build_note(expected_yaml)));
    }

    #[test]
    fn preserves_comments_key_order_and_key_case() {
        assert_edit("# top\nB: 1 # note\na: 2", "b", Some(json!(3)), "# top\nB: 3 # note\na: 2");
    }

    #[test]
    fn preserves_the_quote_style_of_a_replaced_string() {
        assert_edit("a: 'old'", "a", Some(json!("it's")), "a: 'it''s'");
        assert_edit("a: \"old\"", "a", Some(json!("new")), "a: \"new\"");
    }

    #[test]
    fn quotes_strings_that_are_unsafe_as_plain_scalars() {
        for text in ["yes", "true", "007", "12:30", "key: value", "a #b", "[[Home]]"] {
            assert_edit("a: old", "a", Some(json!(text)), &format!("a: \"{text}\""));
        }
    }

    #[test]
    fn preserves_the_style_of_a_list_and_its_retained_items() {
        assert_edit("a: [p, 'q', r]", "a", Some(json!(["q", "r", "s"])), "a: ['q', r, s]");
        assert_edit("a:\n- p # note\n- q", "a", Some(json!(["p", "r"])), "a:\n- p # note\n- r");
    }

    #[test]
    fn edits_a_flow_mapping() {
        assert_edit("{a: 1, b: 2}", "a", None, "{b: 2}");
        assert_edit("{a: 1}", "b", Some(json!(2)), "{a: 1, \"b\": 2}");
    }

    #[test]
    fn uses_the_line_endings_of_the_note() {
        let edited = edit_property("---\r\na: 1\r\n---\r\n", "b", Some(json!(["p"])));
        assert_eq!(edited.ok().as_deref(), Some("---\r\na: 1\r\nb:\r\n  - p\r\n---\r\n"));
    }

    #[test]
    fn creates_missing_frontmatter() {
        assert_eq!(edit_property("Body\n", "a", Some(json!(1))).ok().as_deref(), Some("---\na: 1\n---\nBody\n"));
    }

    #[test]
    fn removes_empty_frontmatter_unless_it_has_a_comment() {
        assert_eq!(edit_property("---\na: 1\n---\nBody\n", "a", None).ok().as_deref(), Some("Body\n"));
        assert_edit("# note\na: 1", "a", None, "# note");
    }

    #[test]
    fn rejects_an_edit_that_changes_an_alias() {
        assert!(edit_property("---\na: &shared 1\nb: *shared\n---\n", "a", Some(json!(2))).is_err());
    }
}
