//! Cuts a long text into pages that are addressed by character offset.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Result, fail};
use crate::limits::MAX_TEXT_CHARS;
use crate::protocol::Content;
use crate::text::page::get_page;

const DEFAULT_MAX_CHARS: usize = 4_000;

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
pub struct TextPaging {
    pub offset: Option<usize>,
    /// Default 4000
    pub max_chars: Option<usize>,
}

impl TextPaging {
    /// Returns `max_chars` or its default, clamped to `MAX_TEXT_CHARS`.
    pub fn get_page_size(self) -> usize {
        self.max_chars.unwrap_or(DEFAULT_MAX_CHARS).clamp(1, MAX_TEXT_CHARS)
    }

    /// Returns the requested page of `text`. The truncation notice tells the client to call `command` again.
    pub fn paginate(self, text: &str, command: &str) -> Result<TextPage> {
        let offset = self.offset.unwrap_or(0);
        let Some(page) = get_page(text, offset, self.get_page_size()) else {
            fail!(InvalidArgument, "`offset` is {offset}, and the text has only {} characters.", text.chars().count());
        };
        Ok(TextPage::new(page.text, page.rest, command))
    }
}

/// One page of a text. It is flattened into an output, whose `take_content` returns `content`.
#[derive(Default, Serialize)]
pub struct TextPage {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
    /// The text is followed by a truncation notice if `next_offset` is present.
    #[serde(skip)]
    pub content: Vec<Content>,
}

impl TextPage {
    /// Creates a page. `remainder` is the offset of the next page and the number of characters from that offset on.
    pub fn new(text: &str, remainder: Option<(usize, usize)>, command: &str) -> TextPage {
        let mut content = vec![Content::Text { text: text.to_owned() }];
        if let Some((next_offset, remaining_chars)) = remainder {
            let notice =
                format!("[TRUNCATED: {remaining_chars} more characters. Call {command} with offset={next_offset}.]");
            content.push(Content::Text { text: notice });
        }
        TextPage { next_offset: remainder.map(|(next_offset, _)| next_offset), content }
    }

    pub fn take_content(&mut self) -> Vec<Content> {
        std::mem::take(&mut self.content)
    }
}
