//! Defines the six property types and converts client values to them.

use chrono::NaiveTime;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::frontmatter::format_value;
use super::link::Link;
use crate::text::date::{parse_date, parse_iso_date, parse_iso_date_time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PropertyType {
    Text,
    List,
    Number,
    Checkbox,
    Date,
    Datetime,
}

use PropertyType::*;

impl PropertyType {
    pub const ALL: [PropertyType; 6] = [Text, List, Number, Checkbox, Date, Datetime];

    pub fn name(self) -> &'static str {
        ["text", "list", "number", "checkbox", "date", "datetime"][self as usize]
    }

    /// Parses a type name from `types.json`.
    pub fn from_config_name(name: &str) -> Option<PropertyType> {
        let is_list = matches!(name, "multitext" | "tags" | "aliases");
        Self::ALL.into_iter().find(|property_type| property_type.name() == name).or(is_list.then_some(List))
    }

    /// Returns the type that Obsidian infers for `value`, or `None` for an empty value or an object.
    pub fn infer_from_value(value: &Value) -> Option<PropertyType> {
        match value {
            Value::Bool(_) => Some(Checkbox),
            Value::Number(_) => Some(Number),
            Value::Array(_) => Some(List),
            Value::String(text) if parse_iso_date(text).is_some() => Some(Date),
            Value::String(text) if parse_iso_date_time(text).is_some() => Some(Datetime),
            Value::String(text) if !text.is_empty() => Some(Text),
            _ => None,
        }
    }

    /// Converts `value` to this type's stored form. The error is a message for the client.
    pub fn convert(self, value: &Value) -> Result<Value, String> {
        let display_text = format_value(value);
        let text = display_text.trim();
        let build_type_error =
            || format!("{} is not a {}.", crate::text::truncate_with_ellipsis(&value.to_string(), 60), self.name());
        let parse_day = || parse_date(text).map_err(|error| error.format_message(text));
        match (self, decode_stringified_value(value)) {
            (_, Value::Null) => Ok(Value::Null),
            (Text, _) if value.is_array() || value.is_object() => Err(build_type_error()),
            (Text, _) => Ok(display_text.as_ref().into()),
            (List, list @ Value::Array(_)) => Ok(list),
            (List, _) => Ok(Value::Array((!text.is_empty()).then(|| value.clone()).into_iter().collect())),
            _ if text.is_empty() => Ok(Value::Null),
            (Number, _) => {
                Some(super::yaml::parse_plain_scalar(text)).filter(Value::is_number).ok_or_else(build_type_error)
            }
            (Checkbox, _) => text.to_ascii_lowercase().parse().map(Value::Bool).map_err(|_| build_type_error()),
            (Date | Datetime, _) if parse_iso_date_time(text).is_some() => Ok(text.replacen(' ', "T", 1).into()),
            (Date, _) if !text.contains(':') => Ok(parse_day()?.to_string().into()),
            (Date | Datetime, _) => {
                let time = text.rsplit([' ', 'T']).next().filter(|_| text.contains(':'));
                let time = time.map_or(Ok(NaiveTime::MIN), str::parse).map_err(|_| build_type_error())?;
                Ok(parse_day()?.and_time(time).format("%Y-%m-%dT%H:%M:%S").to_string().into())
            }
        }
    }
}

/// Decodes a number, boolean or list that is JSON-encoded in a string. `007`, `1.10` and `[[2027]]` remain strings.
pub fn decode_stringified_value(value: &Value) -> Value {
    let inner = value.as_str().filter(|text| Link::parse_whole(text).is_none()).and_then(|text| {
        match serde_json::from_str(text).ok()? {
            Value::Number(number) => (number.to_string() == text && text.len() < 16).then_some(Value::Number(number)),
            inner @ (Value::Bool(_) | Value::Array(_)) => Some(inner),
            _ => None,
        }
    });
    inner.unwrap_or_else(|| value.clone())
}

/// Removes the YAML quotes that a client included around a link, as in `"[[Home]]"`, also in the items of a list.
pub fn unquote_links(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(unquote_links).collect(),
        Value::String(text) => {
            let strip_quotes = |quote: char| text.trim().strip_prefix(quote)?.strip_suffix(quote);
            let link =
                ['"', '\''].into_iter().filter_map(strip_quotes).find(|inner| Link::parse_whole(inner).is_some());
            link.unwrap_or(text).into()
        }
        _ => value.clone(),
    }
}

/// Splits the strings in `items` at commas and whitespace, which tags and CSS classes cannot contain. The brackets and
/// quotes of a YAML flow list are removed. Links are not split.
pub fn split_identifiers(items: &[Value]) -> Vec<Value> {
    let split_item = |item: &Value| match item.as_str().filter(|text| !text.contains("[[")) {
        Some(text) => text
            .split(|c: char| c == ',' || c.is_whitespace())
            .map(|part| part.trim_matches(['[', ']', '"', '\'']))
            .filter(|part| !part.is_empty())
            .map(Value::from)
            .collect(),
        None => vec![item.clone()],
    };
    items.iter().flat_map(split_item).collect()
}
