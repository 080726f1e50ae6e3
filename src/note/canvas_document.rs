//! Models a canvas as cards and edges. It renders an outline, and preserves the source text of unmodified items on
//! edit.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::frontmatter::format_value;
use super::splice::{Splice, apply_splices};
use crate::error::{ErrorCode, Result};
use crate::text::Span;

/// This is the minimum distance between cards, in canvas units.
const CARD_MARGIN: f64 = 40.0;
const ARRAY_KEYS: [&str; 2] = ["nodes", "edges"];

pub struct CanvasItem<'a> {
    pub value: Value,
    /// This holds the item's source text and original value, or `None` for a new item.
    source: Option<(&'a str, Value)>,
}

pub struct CanvasDocument<'a> {
    text: &'a str,
    /// These are the spans of the `nodes` and `edges` arrays, where present.
    array_spans: [Option<Span>; 2],
    pub cards: Vec<CanvasItem<'a>>,
    pub edges: Vec<CanvasItem<'a>>,
}

#[derive(Clone, Copy)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    fn contains_rect(self, other: Rect) -> bool {
        self.x <= other.x
            && self.y <= other.y
            && other.x + other.width <= self.x + self.width
            && other.y + other.height <= self.y + self.height
    }

    fn overlaps_with_margin(self, other: Rect) -> bool {
        self.x < other.x + other.width + CARD_MARGIN
            && other.x < self.x + self.width + CARD_MARGIN
            && self.y < other.y + other.height + CARD_MARGIN
            && other.y < self.y + self.height + CARD_MARGIN
    }
}

impl CanvasItem<'_> {
    pub fn new(value: Value) -> Self {
        CanvasItem { value, source: None }
    }

    pub fn get_field(&self, name: &str) -> std::borrow::Cow<'_, str> {
        format_value(&self.value[name])
    }

    pub fn get_rect(&self) -> Rect {
        let [x, y, width, height] = ["x", "y", "width", "height"].map(|name| self.value[name].as_f64().unwrap_or(0.0));
        Rect { x, y, width, height }
    }

    fn is_group(&self) -> bool {
        self.value["type"] == "group"
    }

    /// Returns the item's span in `text`, which must be the text that it was parsed from.
    pub fn get_source_span(&self, text: &str) -> Span {
        self.source.as_ref().map_or(Span::default(), |(source, _)| Span::from_slice(source, text))
    }
}

impl<'a> CanvasDocument<'a> {
    pub fn parse(text: &'a str) -> Result<CanvasDocument<'a>> {
        let text = if text.trim().is_empty() { "{\n}" } else { text };
        let to_call_error = |error: serde_json::Error| {
            ErrorCode::InvalidArgument.with_message(format!("The canvas is not valid: {error}."))
        };
        let fields: BTreeMap<String, &RawValue> = serde_json::from_str(text).map_err(to_call_error)?;
        let parse_item = |raw: &'a RawValue| {
            let value = Value::Object(serde_json::from_str(raw.get())?);
            Ok(CanvasItem { source: Some((raw.get(), value.clone())), value })
        };
        let parse_items = |name| {
            let list: Option<Vec<&RawValue>> = serde_json::from_str(fields.get(name).map_or("[]", |list| list.get()))?;
            list.into_iter().flatten().map(parse_item).collect::<serde_json::Result<Vec<CanvasItem>>>()
        };
        let array_spans = ARRAY_KEYS.map(|name| fields.get(name).map(|list| Span::from_slice(list.get(), text)));
        Ok(CanvasDocument {
            text,
            array_spans,
            cards: parse_items(ARRAY_KEYS[0]).map_err(to_call_error)?,
            edges: parse_items(ARRAY_KEYS[1]).map_err(to_call_error)?,
        })
    }

    /// Serializes the canvas. Each new item is written on one line, as Obsidian does.
    pub fn to_text(&self) -> String {
        let line_ending = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let mut splices = Vec::new();
        let content_start = self.text.find('{').unwrap_or(0) + 1;
        let mut has_later_key = !self.text[content_start..].trim_start().starts_with('}');
        for ((name, span), items) in ARRAY_KEYS.into_iter().zip(self.array_spans).zip([&self.cards, &self.edges]).rev()
        {
            let old_content = span.map_or("", |span| {
                self.text[span].strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or("")
            });
            let (leading_space, trailing_space) = match old_content.trim() {
                "" => (format!("{line_ending}\t\t"), format!("{line_ending}\t")),
                trimmed => (
                    old_content[..Span::from_slice(trimmed, old_content).start()].to_owned(),
                    old_content[Span::from_slice(trimmed, old_content).end()..].to_owned(),
                ),
            };
            let serialize_item = |item: &CanvasItem| {
                item.source
                    .as_ref()
                    .filter(|(_, original_value)| *original_value == item.value)
                    .map_or_else(|| item.value.to_string(), |(source, _)| (*source).to_owned())
            };
            let items: Vec<String> = items.iter().map(serialize_item).collect();
            let list = if items.is_empty() {
                "[]".to_owned()
            } else {
                format!("[{leading_space}{}{trailing_space}]", items.join(&format!(",{leading_space}")))
            };
            match span {
                Some(span)
                    if serde_json::from_str::<Value>(&self.text[span]).ok() == serde_json::from_str(&list).ok() => {}
                Some(span) => splices.push(Splice::new(span, list)),
                None => {
                    let separator = if has_later_key { "," } else { "" };
                    has_later_key = true;
                    let entry = format!("{line_ending}\t\"{name}\":{list}{separator}");
                    splices.insert(0, Splice::new(Span::at(content_start), entry));
                }
            }
        }
        apply_splices(self.text, splices).expect("the spans of the two arrays do not overlap")
    }

    /// Moves `rect` down until it is at least `CARD_MARGIN` from every card or fully inside a group. The card at
    /// `excluded_index` is ignored.
    pub fn find_free_rect(&self, mut rect: Rect, excluded_index: Option<usize>) -> Rect {
        let list_other_cards =
            || self.cards.iter().enumerate().filter(|(index, _)| Some(*index) != excluded_index).map(|(_, card)| card);
        while let Some(card) = list_other_cards().find(|card| {
            card.get_rect().overlaps_with_margin(rect) && !(card.is_group() && card.get_rect().contains_rect(rect))
        }) {
            rect.y = (card.get_rect().y + card.get_rect().height + CARD_MARGIN).max(rect.y.next_up()).ceil();
        }
        rect
    }

    /// Returns a free rectangle to the right of `card`, or below all cards if `card` is `None`.
    pub fn find_rect_near(&self, card: Option<&CanvasItem>, width: f64, height: f64) -> Rect {
        let list_rects = || self.cards.iter().map(CanvasItem::get_rect);
        let get_position_below_all = || {
            (
                list_rects().map(|rect| rect.x).reduce(f64::min).unwrap_or(0.0),
                list_rects().map(|rect| rect.y + rect.height + CARD_MARGIN).reduce(f64::max).unwrap_or(0.0),
            )
        };
        let (x, y) = card.map(CanvasItem::get_rect).map_or_else(get_position_below_all, |anchor_rect| {
            (anchor_rect.x + anchor_rect.width + 3.0 * CARD_MARGIN, anchor_rect.y)
        });
        self.find_free_rect(Rect { x: x.ceil(), y: y.ceil(), width, height }, None)
    }

    /// Renders the groups and cards from top to bottom and left to right, followed by the edges.
    pub fn render_outline(&self) -> String {
        let get_area = |index: usize| (self.cards[index].get_rect().width * self.cards[index].get_rect().height, index);
        let groups: Vec<(usize, Rect)> = self
            .cards
            .iter()
            .enumerate()
            .filter(|(_, card)| card.is_group())
            .map(|(index, card)| (index, card.get_rect()))
            .collect();
        let mut children_by_group = BTreeMap::<Option<usize>, Vec<usize>>::new();
        for (index, rect) in self.cards.iter().map(CanvasItem::get_rect).enumerate() {
            let enclosing_groups = groups.iter().filter(|(group, outer)| {
                outer.contains_rect(rect) && (get_area(*group) > get_area(index) || !self.cards[index].is_group())
            });
            children_by_group
                .entry(
                    enclosing_groups.map(|(group, _)| *group).min_by(|&a, &b| get_area(a).0.total_cmp(&get_area(b).0)),
                )
                .or_default()
                .push(index);
        }
        let mut outline = String::new();
        let mut stack = vec![(None, 0usize)];
        while let Some((card_index, depth)) = stack.pop() {
            if let Some(card) = card_index.map(|index: usize| &self.cards[index]) {
                let indent = "  ".repeat((depth - 1).min(16));
                let content = ["label", "text", "file", "subpath", "url"].map(|name| card.get_field(name)).concat();
                _ = writeln!(
                    outline,
                    "{indent}- {} {}: {}",
                    card.get_field("type"),
                    card.get_field("id"),
                    content.trim().replace('\n', &format!("\n{indent}  "))
                );
            }
            // Cards with nearly equal `y` coordinates are sorted as one row.
            let mut children = children_by_group.remove(&card_index).unwrap_or_default();
            children.sort_by_key(|&index| {
                (
                    (self.cards[index].get_rect().y / (2.0 * CARD_MARGIN)).round() as i64,
                    self.cards[index].get_rect().x as i64,
                )
            });
            stack.extend(children.into_iter().rev().map(|index| (Some(index), depth + 1)));
        }
        let cards: BTreeMap<_, &CanvasItem> = self.cards.iter().map(|card| (card.get_field("id"), card)).collect();
        let format_endpoint = |edge: &CanvasItem, endpoint_key| {
            let content = cards.get(&edge.get_field(endpoint_key)).map_or(String::new(), |card| {
                ["label", "text", "file", "url"].map(|name| card.get_field(name)).concat()
            });
            json!(crate::text::truncate_with_ellipsis(content.trim().lines().next().unwrap_or(""), 40))
        };
        for edge in &self.edges {
            let arrow = match (edge.value["fromEnd"] == "arrow", edge.value["toEnd"] != "none") {
                (true, true) => "<->",
                (true, false) => "<-",
                (false, true) => "->",
                (false, false) => "--",
            };
            let label = edge.get_field("label");
            let label = if label.is_empty() { String::new() } else { format!(" ({})", label.replace('\n', " ")) };
            _ = writeln!(
                outline,
                "- edge {}: {} {arrow} {}{label}",
                edge.get_field("id"),
                format_endpoint(edge, "fromNode"),
                format_endpoint(edge, "toNode")
            );
        }
        outline
    }
}
