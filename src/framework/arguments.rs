//! Coerces the loosely typed arguments that models send to the types in the command's schema.

use chrono::{Days, NaiveDate};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::schema;
use crate::access::VaultView;
use crate::error::{CallError, ErrorCode, Result};
use crate::text::date::parse_date;
use crate::text::fuzzy::find_closest_names;
use crate::text::truncate_with_ellipsis;

/// Deserializes `arguments`, which [`coerce`] has returned, to the command's argument type.
pub fn deserialize_arguments<A: DeserializeOwned>(arguments: &Value) -> Result<A> {
    A::deserialize(arguments).map_err(|error| {
        ErrorCode::InvalidArgument.with_message(format!("The arguments do not match the schema: {error}."))
    })
}

/// Coerces `value` to the types in `schema`. `name` is the value's path for error messages, and is empty at the root.
pub fn coerce(value: Value, schema: &Value, name: &str) -> Result<Value> {
    let type_name = schema["type"].as_str().unwrap_or("any");
    let value = match value {
        Value::String(text) if !matches!(type_name, "string" | "any") => {
            match serde_json::from_str(&normalize_literal(type_name, &text)) {
                Ok(parsed) if type_name != "array" || matches!(parsed, Value::Array(_)) => parsed,
                _ => Value::String(text),
            }
        }
        value => value,
    };
    let format_value = |value: &Value| truncate_with_ellipsis(&value.to_string(), 60);
    match (type_name, value) {
        ("string", Value::String(text)) if schema.get("enum").is_some() => {
            let choices = schema::list_enum_values(schema);
            let choice = choices.iter().find(|choice| choice.eq_ignore_ascii_case(text.trim()));
            choice
                .map(|&choice| choice.into())
                .ok_or_else(|| type_error(name, &format!("one of {}", choices.join(", ")), &format_value(&text.into())))
        }
        ("string", value @ (Value::Number(_) | Value::Bool(_))) => coerce(value.to_string().into(), schema, name),
        ("integer", value) => match value.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0) {
            Some(number) => Ok((number as u32).into()),
            None => Err(type_error(name, "a whole number, zero or more", &format_value(&value))),
        },
        ("array", Value::Array(items)) => items.into_iter().map(|item| coerce(item, &schema["items"], name)).collect(),
        ("array", item) => Ok(Value::Array(vec![coerce(item, &schema["items"], name)?])),
        ("object", Value::Object(fields)) if schema.get("properties").is_some() => coerce_fields(fields, schema, name),
        ("object", Value::Null) => coerce(Map::new().into(), schema, name),
        ("any", value)
        | ("string", value @ Value::String(_))
        | ("number", value @ Value::Number(_))
        | ("boolean", value @ Value::Bool(_))
        | ("object", value @ Value::Object(_)) => Ok(value),
        (_, value) => Err(type_error(name, &format!("of type {type_name}"), &format_value(&value))),
    }
}

/// Lowercases `text` if the type `type_name` is boolean, so that `True` parses as JSON.
fn normalize_literal<'a>(type_name: &str, text: &'a str) -> std::borrow::Cow<'a, str> {
    if type_name == "boolean" { text.to_ascii_lowercase().into() } else { text.into() }
}

fn type_error(name: &str, expected: &str, actual: &str) -> CallError {
    let name = if name.is_empty() { "arguments" } else { name };
    ErrorCode::InvalidArgument.with_message(format!("`{name}` must be {expected}, not {actual}."))
}

fn coerce_fields(fields: Map<String, Value>, schema: &Value, parent_name: &str) -> Result<Value> {
    let qualify_name = |name: &str| {
        if parent_name.is_empty() {
            truncate_with_ellipsis(name, 60)
        } else {
            format!("{parent_name}.{}", truncate_with_ellipsis(name, 60))
        }
    };
    let list_field_names = || schema::list_fields(schema).map(|(name, _)| name);
    let build_error = |message: String| {
        ErrorCode::InvalidArgument.with_message(message).with_detail("arguments", schema::summarize_fields(schema))
    };
    let mut coerced = Map::new();
    for (name, value) in fields {
        let Some(field) = schema["properties"].get(&name) else {
            let error = build_error(format!("There is no argument `{}`.", qualify_name(&name)));
            return Err(error.with_candidates(find_closest_names(&name, list_field_names())));
        };
        let is_text = matches!(field["type"].as_str(), Some("string") | None) && field.get("enum").is_none();
        let is_absent =
            (value.is_null() && field.get("type").is_some()) || (!is_text && (value == "" || value == "null"));
        if !is_absent {
            let value = coerce(value, field, &qualify_name(&name))?;
            coerced.insert(name, value);
        }
    }
    match schema::list_required_fields(schema).find(|name| !coerced.contains_key(*name)) {
        Some(missing_name) => Err(build_error(format!("The argument `{}` is missing.", qualify_name(missing_name)))),
        None => Ok(coerced.into()),
    }
}

// This type holds an unparsed date. A doc comment here would be copied into every schema.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct DateArgument(pub String);

impl DateArgument {
    pub fn resolve_date(&self, view: VaultView, name: &str) -> Result<NaiveDate> {
        match self.0.trim().to_ascii_lowercase().as_str() {
            "today" => Ok(view.today()),
            "yesterday" => Ok(view.today() - Days::new(1)),
            "tomorrow" => Ok(view.today() + Days::new(1)),
            _ => parse_date(&self.0).map_err(|error| {
                ErrorCode::InvalidArgument.with_message(format!("`{name}`: {}", error.format_message(&self.0)))
            }),
        }
    }

    pub fn resolve_optional_date(
        argument: &Option<DateArgument>,
        view: VaultView,
        name: &str,
    ) -> Result<Option<NaiveDate>> {
        argument
            .as_ref()
            .filter(|argument| !argument.0.is_empty())
            .map(|argument| argument.resolve_date(view, name))
            .transpose()
    }
}

/// The schema of a value of any type. The default, a bare `true`, breaks some clients.
pub struct AnyValue;

impl JsonSchema for AnyValue {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "AnyValue".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "description": "Text, number, boolean or list" })
    }
}
