//! Cuts lists into pages of whole items that fit in a reply.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{ErrorCode, Result};
use crate::limits::{MAX_LIST_ITEMS, MAX_REPLY_CHARS};
use crate::text::page::utf16_len;

/// The characters of a reply that are reserved for the fields around a list or a text.
pub const RESERVED_REPLY_CHARS: usize = 8_000;

#[derive(Default, Deserialize, JsonSchema)]
pub struct Paging {
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

/// One page of a list. It is flattened into an output, where `items` has the key `items_key`.
pub struct Page<T> {
    items_key: &'static str,
    pub total: usize,
    pub items: Vec<T>,
    /// The cursor of the next page.
    pub next: Option<String>,
}

impl<T: Serialize> Serialize for Page<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("total", &self.total)?;
        map.serialize_entry(self.items_key, &self.items)?;
        if let Some(next) = &self.next {
            map.serialize_entry("next", next)?;
        }
        map.end()
    }
}

impl<T: Serialize> super::output::Output for Page<T> {}

impl Paging {
    pub fn parse_start_index(&self) -> Result<usize> {
        self.cursor.as_deref().filter(|cursor| !cursor.is_empty()).map_or(Ok(0), parse_cursor)
    }

    pub fn get_limit(&self, default: usize) -> usize {
        self.limit.unwrap_or(default).clamp(1, MAX_LIST_ITEMS)
    }

    /// Returns the requested page of `source`. `to_item` is called only for the entries of that page.
    pub fn paginate<'a, Source, Item: Serialize>(
        &self,
        items_key: &'static str,
        source: &'a [Source],
        default_limit: usize,
        to_item: impl FnMut(&'a Source) -> Item,
    ) -> Result<Page<Item>> {
        let start = self.parse_start_index()?.min(source.len());
        let items = source[start..].iter().take(self.get_limit(default_limit)).map(to_item);
        let items = take_within_budget(items, MAX_REPLY_CHARS - RESERVED_REPLY_CHARS);
        let end = start + items.len();
        let next = (end < source.len()).then(|| end.to_string());
        Ok(Page { items_key, total: source.len(), items, next })
    }
}

pub fn parse_cursor(cursor: &str) -> Result<usize> {
    let index: Option<u32> = cursor.trim().parse().ok();
    index
        .map(|index| index as usize)
        .ok_or_else(|| ErrorCode::InvalidArgument.with_message("`cursor` must be the `next` of an earlier reply."))
}

/// Serializes `value` several times faster than `Value::to_string`, which passes each token through a formatter.
pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("the keys of a reply are strings")
}

/// Returns the first item, and as many more as fit in `max_chars` of JSON.
pub fn take_within_budget<T: Serialize>(items: impl Iterator<Item = T>, max_chars: usize) -> Vec<T> {
    let mut used_chars = 0;
    items
        .take_while(|item| {
            let is_first = used_chars == 0;
            used_chars += utf16_len(&to_json(item)) + 1;
            is_first || used_chars <= max_chars
        })
        .collect()
}
