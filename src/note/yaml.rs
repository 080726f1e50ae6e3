//! Parses YAML into a tree with source spans, so that one value can be edited without reformatting the others.

use rustc_hash::{FxHashMap, FxHashSet};
use saphyr_parser::{Event, Marker, Parser, ScalarStyle};
use serde_json::{Number, Value};

use crate::error::{CallError, ErrorCode};
use crate::limits::{MAX_YAML_ALIAS_BYTES, MAX_YAML_DEPTH};
use crate::text::Span;

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Scalar(Value),
    List(Vec<Node>),
    Map(Vec<Pair>),
    /// Holds the resolved value of an alias, `*name`.
    Alias(Value),
}

#[derive(Clone, Debug)]
pub struct Pair {
    pub name: String,
    pub key: Span,
    pub value: Node,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct YamlError {
    /// The line number is one-based and relative to the whole text.
    pub line: usize,
    pub reason: String,
}

impl YamlError {
    /// Converts this to a [`CallError`]. `subject` identifies the YAML document and starts the message.
    pub fn to_call_error(&self, subject: &str) -> CallError {
        let message =
            format!("{subject} is not valid YAML at line {}: {}. Fix that line first.", self.line, self.reason);
        ErrorCode::InvalidArgument.with_message(message).with_detail("line", self.line)
    }
}

impl Node {
    pub fn to_value(&self) -> Value {
        match &self.kind {
            Kind::Scalar(value) | Kind::Alias(value) => value.clone(),
            Kind::List(items) => items.iter().map(Node::to_value).collect(),
            Kind::Map(pairs) => pairs.iter().map(|pair| (pair.name.clone(), pair.value.to_value())).collect(),
        }
    }

    pub fn pairs(&self) -> &[Pair] {
        if let Kind::Map(pairs) = &self.kind { pairs } else { &[] }
    }

    pub fn get(&self, name: &str) -> Option<&Node> {
        self.pairs().iter().find(|pair| pair.name == name).map(|pair| &pair.value)
    }

    /// Returns the items of a list. Any other node is treated as a list of one item.
    pub fn items(&self) -> &[Node] {
        if let Kind::List(items) = &self.kind { items } else { std::slice::from_ref(self) }
    }

    /// Calls `visit` with each string scalar in this subtree. Aliases are skipped.
    pub fn for_each_string(&self, visit: &mut impl FnMut(&str, Span)) {
        match &self.kind {
            Kind::Scalar(Value::String(text)) => visit(text, self.span),
            Kind::List(items) => items.iter().for_each(|item| item.for_each_string(visit)),
            Kind::Map(pairs) => pairs.iter().for_each(|pair| pair.value.for_each_string(visit)),
            _ => {}
        }
    }
}

/// Parses the YAML in `span` of `text`. An empty document is a null.
pub fn parse(text: &str, span: Span) -> Result<Node, YamlError> {
    let mut builder = TreeBuilder {
        events: Parser::new_from_str(&text[span]),
        text,
        document: span,
        cursor: (1, 0, span.start()),
        anchors: FxHashMap::default(),
        alias_bytes: 0,
    };
    loop {
        match builder.next_event()? {
            (Event::StreamStart | Event::DocumentStart(_), _) => {}
            (Event::StreamEnd, _) => return Ok(Node { span, kind: Kind::Scalar(Value::Null) }),
            (event, event_span) => {
                let root = builder.parse_node(event, event_span, 0)?;
                while builder.next_event()?.0 != Event::StreamEnd {}
                return Ok(root);
            }
        }
    }
}

struct TreeBuilder<'a> {
    events: Parser<'a, saphyr_parser::StrInput<'a>>,
    text: &'a str,
    document: Span,
    /// This holds the line, column and byte offset of the last converted marker.
    cursor: (usize, usize, usize),
    /// Maps each anchor id to its value and its serialized size in bytes.
    anchors: FxHashMap<usize, (Value, usize)>,
    alias_bytes: usize,
}

impl<'a> TreeBuilder<'a> {
    fn next_event(&mut self) -> Result<(Event<'a>, Span), YamlError> {
        match self.events.next_event() {
            Some(Ok((event, span))) => {
                Ok((event, Span::new(self.find_byte_offset(span.start), self.find_byte_offset(span.end))))
            }
            Some(Err(error)) => {
                let offset = self.find_byte_offset(*error.marker());
                Err(self.build_error(offset, error.info()))
            }
            None => Ok((Event::StreamEnd, Span::at(self.document.end()))),
        }
    }

    /// Converts `marker`, whose column counts characters, to a byte offset.
    fn find_byte_offset(&mut self, marker: Marker) -> usize {
        let text = &self.text[..self.document.end()];
        let (mut line, mut column, mut offset) = self.cursor;
        while (marker.line(), marker.col()) < (line, column) && offset > self.document.start() {
            line -= usize::from(column == 0);
            offset = crate::text::find_line_start(text, offset - usize::from(column == 0)).max(self.document.start());
            column = 0;
        }
        while line < marker.line() && offset < text.len() {
            (line, column, offset) = (line + 1, 0, crate::text::find_next_line(text, offset));
        }
        for c in text[offset..].chars().take_while(|&c| c != '\n').take(marker.col().saturating_sub(column)) {
            (column, offset) = (column + 1, offset + c.len_utf8());
        }
        self.cursor = (line, column, offset);
        offset
    }

    fn build_error(&self, offset: usize, problem: &str) -> YamlError {
        let last = self.document.end().saturating_sub(1).max(self.document.start());
        YamlError { line: crate::text::line_number(self.text, offset.min(last)), reason: problem.to_owned() }
    }

    fn parse_node(&mut self, event: Event, span: Span, depth: usize) -> Result<Node, YamlError> {
        if depth > MAX_YAML_DEPTH {
            return Err(self.build_error(span.start(), &format!("it is nested more than {MAX_YAML_DEPTH} deep")));
        }
        let (node, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                let is_string = style != ScalarStyle::Plain || tag.is_some_and(|tag| tag.suffix == "str");
                let value = if is_string { Value::from(&*text) } else { parse_plain_scalar(&text) };
                (Node { span: self.get_scalar_span(span, style), kind: Kind::Scalar(value) }, anchor)
            }
            Event::SequenceStart(anchor, _) => (self.parse_list(span, depth)?, anchor),
            Event::MappingStart(anchor, _) => (self.parse_map(span, depth)?, anchor),
            Event::Alias(anchor) => {
                let (value, size) = self.anchors.get(&anchor).cloned().unwrap_or_default();
                self.add_alias_bytes(size, span)?;
                (Node { span, kind: Kind::Alias(value) }, 0)
            }
            _ => (Node { span, kind: Kind::Scalar(Value::Null) }, 0),
        };
        if anchor != 0 {
            let value = node.to_value();
            if measure_depth(&value) > MAX_YAML_DEPTH {
                return Err(
                    self.build_error(span.start(), &format!("its aliases nest more than {MAX_YAML_DEPTH} deep"))
                );
            }
            let size = value.to_string().len();
            self.add_alias_bytes(size, span)?;
            self.anchors.insert(anchor, (value, size));
        }
        Ok(node)
    }

    fn add_alias_bytes(&mut self, byte_count: usize, span: Span) -> Result<(), YamlError> {
        self.alias_bytes += byte_count;
        if self.alias_bytes > MAX_YAML_ALIAS_BYTES {
            return Err(self.build_error(span.start(), "its aliases expand to more than 1 MB"));
        }
        Ok(())
    }

    /// Returns `span` without the trailing whitespace and comment that the parser includes in a quoted scalar.
    fn get_scalar_span(&self, span: Span, style: ScalarStyle) -> Span {
        let quote = match style {
            ScalarStyle::SingleQuoted => b'\'',
            ScalarStyle::DoubleQuoted => b'"',
            _ => return Span::from_slice(self.text[span].trim_end(), self.text),
        };
        let bytes = self.text[span].as_bytes();
        let mut index = 1;
        while index < bytes.len() {
            match (bytes[index], quote) {
                (b'\\', b'"') => index += 2,
                (b'\'', b'\'') if bytes.get(index + 1) == Some(&b'\'') => index += 2,
                (byte, _) if byte == quote => return Span::new(span.start(), span.start() + index + 1),
                _ => index += 1,
            }
        }
        span
    }

    fn parse_list(&mut self, start: Span, depth: usize) -> Result<Node, YamlError> {
        let mut items: Vec<Node> = Vec::new();
        loop {
            match self.next_event()? {
                (Event::SequenceEnd | Event::StreamEnd, end) => {
                    let span = self.get_collection_span(start, items.last().map(|item| item.span), end);
                    return Ok(Node { span, kind: Kind::List(items) });
                }
                (event, span) => items.push(self.parse_node(event, span, depth + 1)?),
            }
        }
    }

    fn parse_map(&mut self, start: Span, depth: usize) -> Result<Node, YamlError> {
        let mut pairs: Vec<Pair> = Vec::new();
        let mut names = FxHashSet::default();
        loop {
            let (event, span) = self.next_event()?;
            if matches!(event, Event::MappingEnd | Event::StreamEnd) {
                let span = self.get_collection_span(start, pairs.last().map(|pair| pair.value.span), span);
                return Ok(Node { span, kind: Kind::Map(pairs) });
            }
            let key = self.parse_node(event, span, depth + 1)?;
            let name = match key.kind {
                Kind::Scalar(Value::String(name)) => name,
                _ => self.text[key.span].to_owned(),
            };
            if !names.insert(name.clone()) {
                return Err(self.build_error(
                    key.span.start(),
                    &format!("the key \"{}\" appears twice", crate::text::truncate_with_ellipsis(&name, 60)),
                ));
            }
            let (event, span) = self.next_event()?;
            pairs.push(Pair { name, key: key.span, value: self.parse_node(event, span, depth + 1)? });
        }
    }

    /// Returns the span of a collection. Flow style ends at the closing bracket, and block style at the last value.
    fn get_collection_span(&self, start: Span, last: Option<Span>, end: Span) -> Span {
        let is_flow = !start.is_empty() && self.text[end.start()..].starts_with([']', '}']);
        Span::new(start.start(), if is_flow { end.start() + 1 } else { last.unwrap_or(start).end() })
    }
}

fn measure_depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(measure_depth).max().unwrap_or(0),
        Value::Object(map) => 1 + map.values().map(measure_depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// Parses a plain scalar according to the YAML 1.2 core schema. Dates remain strings.
pub fn parse_plain_scalar(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ => parse_plain_number(text).map_or_else(|| text.into(), Value::Number),
    }
}

fn parse_plain_number(text: &str) -> Option<Number> {
    let strip_radix_prefix =
        |prefix| text.strip_prefix(prefix).filter(|strip_radix_prefix| !strip_radix_prefix.starts_with(['+', '-']));
    let parse_with_radix = |prefix, radix| i64::from_str_radix(strip_radix_prefix(prefix)?, radix).ok();
    if let Some(integer) =
        text.parse().ok().or_else(|| parse_with_radix("0x", 16)).or_else(|| parse_with_radix("0o", 8))
    {
        return Some(integer.into());
    }
    Number::from_f64(text.parse().ok()?)
}
