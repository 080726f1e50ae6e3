//! Defines the value type of expressions, with its truthiness, string and JSON conversions, and sort order.

use std::borrow::Cow;
use std::rc::Rc;

use chrono::NaiveDateTime;
use regex::Regex;
use serde_json::Value as Json;

use super::duration::Duration;
use crate::limits::{MAX_VALUE_BYTES, MAX_YAML_DEPTH};
use crate::text::date::parse_iso_date;
use crate::text::fold::fold;
use crate::vault::File;

/// Digit sequences in a sort key are zero-padded to this width.
const SORT_KEY_DIGITS: usize = 12;

/// The result of an evaluation. The error message does not include the source location.
pub type EvalResult<'a> = Result<Value<'a>, String>;

#[derive(Clone)]
pub enum Value<'a> {
    Null,
    Bool(bool),
    Number(f64),
    Text(Cow<'a, str>),
    /// A string subtype: a tag (including `#`), an icon, an image or HTML. The first field is the type name.
    TypedText(&'static str, Cow<'a, str>),
    /// The second field is true if the date has a time component.
    Date(NaiveDateTime, bool),
    Duration(Duration),
    Pattern(&'a Regex, bool),
    List(Rc<List<'a>>),
    Link(Rc<Link<'a>>),
    File(&'a File),
    /// The value of `this`: a file whose fields resolve to its properties.
    This(&'a File),
    /// The frontmatter properties of a file.
    Properties(&'a File),
    /// A nested map in the frontmatter of a file.
    Object(&'a serde_json::Map<String, Json>, &'a File),
}

pub struct List<'a> {
    pub items: Vec<Value<'a>>,
    size: usize,
    depth: usize,
}

pub struct Link<'a> {
    /// The link target, including its anchor.
    pub target: Cow<'a, str>,
    pub label: Option<Cow<'a, str>>,
    /// The resolved file, or `None` if the link is unresolved.
    pub file: Option<&'a File>,
}

/// A key for natural sort order. Numbers precede strings, and digit sequences in strings compare numerically.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum SortKey {
    Number(i64),
    Text(String),
}

fn format_number(number: f64) -> String {
    match number {
        f64::INFINITY => "Infinity".to_owned(),
        f64::NEG_INFINITY => "-Infinity".to_owned(),
        _ => (number + 0.0).to_string(),
    }
}

impl<'a> Value<'a> {
    pub fn text(text: impl Into<Cow<'a, str>>) -> EvalResult<'a> {
        let text = text.into();
        if text.len() > MAX_VALUE_BYTES {
            return Err(too_large_error());
        }
        Ok(Value::Text(text))
    }

    pub fn list(items: impl IntoIterator<Item = Value<'a>>) -> EvalResult<'a> {
        let mut size = 0;
        let is_within_limit = |item: &Value| {
            // These types are stored by reference, so `size` underestimates their serialized length.
            let is_shared = matches!(item.type_name(), "Object" | "File" | "RegExp");
            size += if is_shared { item.to_text().len() } else { item.estimate_size() };
            size <= MAX_VALUE_BYTES
        };
        let items: Vec<Value> = items.into_iter().take_while(is_within_limit).collect();
        let depth =
            1 + items.iter().map(|item| if let Value::List(list) = item { list.depth } else { 0 }).max().unwrap_or(0);
        if size > MAX_VALUE_BYTES || depth > MAX_YAML_DEPTH {
            Err(too_large_error())
        } else {
            Ok(Value::List(List { items, size, depth }.into()))
        }
    }

    /// Returns the approximate length of the value's string form in bytes.
    pub fn estimate_size(&self) -> usize {
        match self {
            Value::Text(text) | Value::TypedText(_, text) => 1 + text.len(),
            Value::List(list) => 1 + list.size,
            Value::Link(link) => 8 + link.target.len() + link.label.as_ref().map_or(0, |label| label.len()),
            _ => 8,
        }
    }

    /// Returns the items of a list. Null yields an empty slice, and any other value a single-item slice.
    pub fn items(&self) -> &[Value<'a>] {
        match self {
            Value::List(list) => &list.items,
            Value::Null => &[],
            other => std::slice::from_ref(other),
        }
    }

    pub fn file(&self) -> Option<&'a File> {
        match self {
            Value::File(file) | Value::This(file) => Some(file),
            Value::Link(link) => link.file,
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Value::Number(number) = self { Some(*number) } else { None }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Value::Null => "Null",
            Value::Bool(_) => "Boolean",
            Value::Number(_) => "Number",
            Value::Text(_) => "String",
            Value::TypedText(type_name, _) => type_name,
            Value::Date(..) => "Date",
            Value::Duration(_) => "Duration",
            Value::Pattern(..) => "RegExp",
            Value::List(_) => "List",
            Value::Link(_) => "Link",
            Value::File(_) | Value::This(_) => "File",
            Value::Properties(_) | Value::Object(..) => "Object",
        }
    }

    /// Returns the key-value pairs of an object and the file that contains it, or `None` for other types.
    pub fn collect_entries(&self) -> Option<(Vec<(&'a str, &'a Json)>, &'a File)> {
        match *self {
            Value::Object(map, file) => Some((map.iter().map(|(key, value)| (key.as_str(), value)).collect(), file)),
            Value::Properties(file) => Some((
                file.note()
                    .into_iter()
                    .flat_map(|note| &note.frontmatter.properties)
                    .map(|(key, value)| (&**key, value))
                    .collect(),
                file,
            )),
            _ => None,
        }
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Value::Text(text) => text.is_empty(),
            Value::Properties(_) | Value::Object(..) => {
                self.collect_entries().is_some_and(|(entries, _)| entries.is_empty())
            }
            other => other.items().is_empty(),
        }
    }

    pub fn is_truthy(&self) -> bool {
        match self {
            Value::Bool(boolean) => *boolean,
            Value::Number(number) => *number != 0.0 && !number.is_nan(),
            Value::Duration(duration) => duration.total_millis() != 0.0,
            other => !other.is_empty(),
        }
    }

    pub fn to_text(&self) -> Cow<'_, str> {
        match self {
            Value::Null => "null".into(),
            Value::Bool(boolean) => boolean.to_string().into(),
            Value::Number(number) => format_number(*number).into(),
            Value::Text(text) | Value::TypedText(_, text) => (&**text).into(),
            Value::Date(date_time, has_time) => {
                date_time.format(if *has_time { "%Y-%m-%dT%H:%M:%S" } else { "%Y-%m-%d" }).to_string().into()
            }
            Value::Duration(duration) => duration.humanize().into(),
            Value::Pattern(pattern, _) => {
                format!("/{}/", pattern.as_str().split_once(')').map_or("", |(_, source)| source)).into()
            }
            Value::List(list) => list.items.iter().map(Value::to_text).collect::<Vec<_>>().join(", ").into(),
            Value::Link(link) => link
                .label
                .as_ref()
                .map_or_else(|| format!("[[{}]]", link.target), |label| format!("[[{}|{label}]]", link.target))
                .into(),
            Value::File(file) | Value::This(file) => (&*file.path).into(),
            Value::Properties(_) | Value::Object(..) => self.to_json().to_string().into(),
        }
    }

    pub fn to_json(&self) -> Json {
        match self {
            Value::Null => Json::Null,
            Value::Bool(boolean) => (*boolean).into(),
            Value::Number(number) if number.fract() == 0.0 && number.abs() < 9e15 => (*number as i64).into(),
            Value::Number(number) if number.is_finite() => (*number).into(),
            Value::List(list) => list.items.iter().map(Value::to_json).collect(),
            Value::Properties(_) | Value::Object(..) => self
                .collect_entries()
                .into_iter()
                .flat_map(|(entries, _)| entries)
                .map(|(key, value)| (key, value.clone()))
                .collect(),
            other => other.to_text().into(),
        }
    }

    /// Returns the string used for sorting. A link yields the title of its target file.
    fn to_sort_text(&self) -> Cow<'_, str> {
        match self {
            Value::Link(link) => link.file.map_or(&*link.target, File::title).into(),
            Value::List(list) => list.items.iter().map(Value::to_sort_text).collect::<Vec<_>>().join("\0").into(),
            other => other.to_text(),
        }
    }

    /// Returns a key that is equal for all rows of a group. Unlike [`Value::to_sort_key`], it is case-sensitive and
    /// includes the directory of a link's target.
    pub fn to_group_key(&self) -> Vec<String> {
        let to_item_key =
            |item: &Value| item.file().map_or_else(|| item.to_sort_text().into(), |file| file.path.to_string());
        self.items().iter().filter(|_| !self.is_empty()).map(to_item_key).collect()
    }

    /// Returns the sort key, or `None` for an empty value, which sorts last in both directions.
    pub fn to_sort_key(&self) -> Option<SortKey> {
        let to_numeric_key = |number: f64| {
            let bits = (number + 0.0).to_bits() as i64;
            SortKey::Number(bits ^ (((bits >> 63) as u64) >> 1) as i64)
        };
        Some(match self {
            _ if self.is_empty() => return None,
            Value::Number(value) => to_numeric_key(*value),
            Value::Bool(boolean) => to_numeric_key(f64::from(*boolean)),
            Value::Date(date_time, _) => to_numeric_key(date_time.and_utc().timestamp_millis() as f64),
            Value::Duration(duration) => to_numeric_key(duration.total_millis()),
            // A date property often holds a link to a daily or monthly note.
            Value::Link(_)
                if let Some(date) = parse_iso_date(&self.to_sort_text())
                    .or_else(|| parse_iso_date(&format!("{}-01", self.to_sort_text()))) =>
            {
                return Value::Date(date.into(), false).to_sort_key();
            }
            other => {
                let sort_text = other.to_sort_text();
                let folded = fold(&sort_text);
                let mut key = String::with_capacity(folded.len() + 8);
                for segment in folded.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
                    let segment = std::str::from_utf8(segment).unwrap_or_default();
                    if segment.starts_with(|character: char| character.is_ascii_digit()) {
                        key.extend(std::iter::repeat_n('0', SORT_KEY_DIGITS.saturating_sub(segment.len())));
                    }
                    key.push_str(segment);
                }
                SortKey::Text(key)
            }
        })
    }
}

pub fn too_large_error() -> String {
    format!("A value would pass {} MB or {MAX_YAML_DEPTH} levels.", MAX_VALUE_BYTES >> 20)
}
