//! A parsed tool result and its assertions.

use serde_json::Value;
use vaultwright::protocol::{Content, ToolResult};

#[derive(Debug, PartialEq)]
pub struct Reply {
    /// The JSON of the first content block.
    pub json: Value,
    /// The remaining text blocks.
    pub texts: Vec<String>,
    /// The media type and base64 data of each image.
    pub images: Vec<(&'static str, String)>,
    pub is_error: bool,
}

impl From<ToolResult> for Reply {
    /// Parses `result` and asserts the invariants of every reply.
    fn from(result: ToolResult) -> Reply {
        let (mut texts, mut images) = (Vec::new(), Vec::new());
        for block in result.content {
            match block {
                Content::Text { text } => texts.push(text),
                Content::Image { data, mime_type } => images.push((mime_type, data)),
            }
        }
        assert!(texts.iter().map(|text| text.encode_utf16().count()).sum::<usize>() <= 60_000, "the reply is too long");
        let first_block = texts.remove(0);
        let json: Value = serde_json::from_str(&first_block).unwrap();
        assert!(json.is_object() && !first_block.contains('\n'), "not one compact object: {first_block}");
        assert_eq!(result.is_error, json["error"].is_string() && json["message"].is_string(), "{first_block}");
        Reply { json, texts, images, is_error: result.is_error }
    }
}

impl Reply {
    /// Asserts that the JSON contains the `expected` fields. Arrays must match element by element, and null matches an
    /// absent field.
    #[track_caller]
    pub fn assert_fields(&self, expected: Value) -> &Reply {
        assert_eq!(self.is_error, expected.get("error").is_some(), "{}", self.json);
        assert!(contains_json(&self.json, &expected), "\nexpected {expected}\n  within {}", self.json);
        self
    }

    /// Asserts that the reply is an error with `code` and has no other content blocks.
    #[track_caller]
    pub fn assert_error(&self, code: &str) -> &Reply {
        assert!(self.is_error && self.json["error"] == code, "expected {code}, got {}", self.json);
        assert!(self.texts.is_empty() && self.images.is_empty());
        self
    }

    /// Asserts that the error message contains `fragment`.
    #[track_caller]
    pub fn assert_message_contains(&self, fragment: &str) -> &Reply {
        assert!(self.json["message"].as_str().is_some_and(|message| message.contains(fragment)), "{}", self.json);
        self
    }

    /// Returns the first text block after the JSON block.
    #[track_caller]
    pub fn text(&self) -> &str {
        assert!(!self.texts.is_empty(), "no text follows {}", self.json);
        &self.texts[0]
    }

    /// Returns the string `field` of each element of the array `list`.
    #[track_caller]
    pub fn get_column(&self, list: &str, field: &str) -> Vec<String> {
        let Some(items) = self.json[list].as_array() else { panic!("no {list} in {}", self.json) };
        items.iter().map(|item| item[field].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    pub fn get_paths(&self, list: &str) -> Vec<String> {
        self.get_column(list, "path")
    }
}

fn contains_json(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().all(|(name, value)| contains_json(&actual[name], value))
        }
        (Value::Array(actual), Value::Array(expected)) => {
            actual.len() == expected.len()
                && actual.iter().zip(expected).all(|(actual, expected)| contains_json(actual, expected))
        }
        _ => actual == expected,
    }
}
