//! Defines the syntax of tags in the body and in the `tags` property.

use crate::text::Span;
use crate::text::fold::normalize_key;

#[derive(Clone, Debug)]
pub struct Tag {
    /// The name excludes the `#`.
    pub name: Box<str>,
    /// This is the span of the name in the body, or of the whole quoted value in a property.
    pub span: Span,
}

impl Tag {
    /// Returns true if this tag equals `tag_key` or is nested under it. `tag_key` must come from [`normalize_key`].
    pub fn is_within(&self, tag_key: &str) -> bool {
        normalize_key(&self.name).strip_prefix(tag_key).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

pub fn is_valid(name: &str) -> bool {
    name.chars().all(is_tag_char) && !name.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_tag_char(c: char) -> bool {
    match c {
        '_' | '-' | '/' | '\u{200d}' => true,
        '\u{2000}'..='\u{206f}' | '\u{2e00}'..='\u{2e7f}' => false,
        _ => !c.is_whitespace() && !c.is_ascii_punctuation(),
    }
}

/// Returns the tag name that starts `text`, which follows a `#`.
pub(super) fn match_name(text: &str) -> Option<&str> {
    let name = &text[..text.find(|c| !is_tag_char(c)).unwrap_or(text.len())];
    is_valid(name).then_some(name)
}
