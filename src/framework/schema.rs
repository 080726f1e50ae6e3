//! Generates a JSON Schema from an argument type, in the subset that every client accepts.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

pub fn generate_schema<A: JsonSchema>() -> Value {
    let generator = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true).into_generator();
    convert_root_schema(generator.into_root_schema_for::<A>())
}

pub fn with_flags(mut schema: Value, names: &[&str]) -> Value {
    names.iter().for_each(|&name| schema["properties"][name] = json!({ "type": "boolean" }));
    schema
}

fn convert_root_schema(schema: Schema) -> Value {
    let mut schema = to_portable_schema(schema.as_value());
    let fields = schema.as_object_mut().expect("arguments are an object");
    fields.shift_remove("description");
    fields.entry("properties").or_insert(json!({}));
    schema
}

/// Returns `schema` with only its types, enums and descriptions. An optional argument is omitted from `required` and is
/// not nullable.
fn to_portable_schema(schema: &Value) -> Value {
    let choices = schema["anyOf"].as_array().into_iter().flatten();
    let mut portable_schema =
        choices.map(to_portable_schema).find(|choice| choice.get("type").is_some()).unwrap_or(json!({}));
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        let mut values =
            crate::note::frontmatter::as_items(value).iter().filter(|item| !item.is_null() && *item != "null");
        portable_schema[keyword] = match (keyword.as_str(), value) {
            ("type", _) if let Some(first) = values.next() => first.clone(),
            ("enum" | "required", _) => values.cloned().collect(),
            ("description", Value::String(text)) => text.replace('\n', " ").into(),
            ("items", _) => to_portable_schema(value),
            ("properties", Value::Object(fields)) => {
                fields.iter().map(|(name, field)| (name.clone(), to_portable_schema(field))).collect()
            }
            _ => continue,
        };
    }
    portable_schema
}

/// Returns `schema` with a `type` on every node and `properties` on every object, which some clients require.
/// A value of any type is declared as a string. Arguments are checked against the original, so all types stay accepted.
pub fn declare_all_types(mut schema: Value) -> Value {
    if schema.get("type").is_none() {
        schema["type"] = "string".into();
    }
    if let Some(items) = schema.get_mut("items") {
        *items = declare_all_types(items.take());
    }
    if let Some(Value::Object(fields)) = schema.get_mut("properties") {
        fields.values_mut().for_each(|field| *field = declare_all_types(field.take()));
    } else if schema["type"] == "object" {
        // Some clients take empty `properties` alone to mean that no key is allowed.
        schema["properties"] = json!({});
        schema["additionalProperties"] = true.into();
    }
    schema
}

pub fn list_fields(schema: &Value) -> impl Iterator<Item = (&str, &Value)> {
    schema["properties"].as_object().into_iter().flatten().map(|(name, field)| (name.as_str(), field))
}

pub fn list_required_fields(schema: &Value) -> impl Iterator<Item = &str> {
    schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

pub fn list_enum_values(field: &Value) -> Vec<&str> {
    field["enum"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

/// Maps each argument to a one-line description, such as `limit?` to `integer`, for discovery and the reference page.
pub fn summarize_fields(schema: &Value) -> serde_json::Map<String, Value> {
    let describe_field = |(name, field): (&str, &Value)| {
        let suffix = if list_required_fields(schema).any(|required_name| required_name == name) { "" } else { "?" };
        let description = field["description"].as_str().map_or(String::new(), |text| format!(": {text}"));
        (format!("{name}{suffix}"), Value::from(format_type(field) + &description))
    };
    list_fields(schema).map(describe_field).collect()
}

fn format_type(field: &Value) -> String {
    match field["type"].as_str() {
        _ if field.get("enum").is_some() => list_enum_values(field).join("|"),
        Some("array") => format!("{}[]", format_type(&field["items"])),
        Some("object") if list_fields(field).next().is_some() => {
            format!("{{{}}}", summarize_fields(field).keys().cloned().collect::<Vec<_>>().join(", "))
        }
        other => other.unwrap_or("any").to_owned(),
    }
}
