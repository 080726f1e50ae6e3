//! Parses a JSON Canvas as a note. Card text becomes the searchable text; file cards and links in cards become links.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::Note;
use super::link::{Link, LinkContext, Syntax, is_url};
use crate::text::Span;

#[derive(Deserialize)]
struct RawCanvas<'a> {
    #[serde(borrow, default)]
    nodes: Vec<RawItem<'a>>,
    #[serde(borrow, default)]
    edges: Vec<RawItem<'a>>,
}

#[derive(Deserialize)]
struct RawItem<'a> {
    #[serde(borrow)]
    text: Option<&'a RawValue>,
    label: Option<&'a RawValue>,
    url: Option<&'a RawValue>,
    file: Option<&'a RawValue>,
    subpath: Option<&'a RawValue>,
    background: Option<&'a RawValue>,
}

fn parse_nodes(text: &str) -> Vec<RawItem<'_>> {
    serde_json::from_str::<RawCanvas>(text.trim_start_matches('\u{feff}')).map_or(Vec::new(), |canvas| canvas.nodes)
}

/// Validates the JSON of a canvas. An empty file is valid, as it is in Obsidian.
pub fn validate_json(text: &str) -> Result<(), serde_json::Error> {
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() { Ok(()) } else { serde_json::from_str::<RawCanvas>(text).map(drop) }
}

/// Returns the span of each text card's string, excluding the quotes.
pub fn find_text_spans(text: &str) -> Vec<Span> {
    parse_nodes(text).iter().filter_map(|node| Some(JsonString::new(node.text?.get(), text)?.span)).collect()
}

/// Returns the spans of the cards that share an edge with the card that contains `inner_span`.
pub fn find_connected_cards(text: &str, inner_span: Span) -> Vec<Span> {
    let Ok(document) = super::canvas_document::CanvasDocument::parse(text) else { return Vec::new() };
    let Some(id) =
        document.cards.iter().find(|card| card.get_source_span(text).covers(inner_span)).map(|card| &card.value["id"])
    else {
        return Vec::new();
    };
    let endpoints = document
        .edges
        .iter()
        .map(|edge| [&edge.value["fromNode"], &edge.value["toNode"]])
        .filter(|endpoints| endpoints.contains(&id));
    let neighbor_ids: Vec<_> = endpoints.flatten().filter(|endpoint| *endpoint != id).collect();
    document
        .cards
        .iter()
        .filter(|card| neighbor_ids.contains(&&card.value["id"]))
        .map(|card| card.get_source_span(text))
        .collect()
}

pub(super) fn parse_card_texts(text: &str) -> Vec<String> {
    parse_nodes(text).iter().filter_map(|node| serde_json::from_str(node.text?.get()).ok()).collect()
}

/// Returns the span and value of the `subpath`, including `#`, of the file card whose path is at `path`.
pub(super) fn find_subpath(text: &str, path: Span) -> Option<(Span, String)> {
    let has_path = |node: &RawItem| node.file.is_some_and(|file| Span::from_slice(file.get(), text).covers(path));
    let string = JsonString::new(parse_nodes(text).into_iter().find(has_path)?.subpath?.get(), text)?;
    Some((string.span, string.decoded))
}

/// Parses `text` into `note`. Invalid JSON yields no searchable text and no links, but the note stays readable.
pub(super) fn parse_into_note(text: &str, note: &mut Note) {
    let items = serde_json::from_str::<RawCanvas>(text).map(|canvas| canvas.nodes.into_iter().chain(canvas.edges));
    note.is_malformed = items.is_err() && !text.trim().is_empty();
    let mut strings = Vec::new();
    for item in items.into_iter().flatten() {
        let parse_string = |raw: Option<&RawValue>| JsonString::new(raw?.get(), text);
        if let Some(card) = parse_string(item.text) {
            let mut card_note = Note::default();
            super::markdown::parse_into_note(&card.decoded, 0, &mut card_note);
            let offsets = card.map_offsets(text);
            let to_file_span = |span: Span| Span::new(offsets[span.start()], offsets[span.end()]);
            note.links.extend(card_note.links.into_iter().map(|link| Link {
                span: to_file_span(link.span),
                context: LinkContext::Canvas,
                ..link
            }));
            strings.push(card);
        }
        for path in [item.file, item.background].into_iter().filter_map(parse_string) {
            if !path.decoded.is_empty() && !is_url(&path.decoded) {
                note.links.push(Link::new(path.span, &path.decoded, Syntax::Path, LinkContext::Canvas, true));
                strings.push(path);
            }
        }
        strings.extend([item.label, item.url].into_iter().filter_map(parse_string));
    }
    note.links.sort_by_key(|link| link.span);
    strings.sort_by_key(|string| string.span);

    let mut searchable_text = String::new();
    for string in strings {
        let gap = &text.as_bytes()[searchable_text.len()..string.span.start()];
        searchable_text.extend(gap.iter().map(|&byte| if byte == b'\n' { '\n' } else { ' ' }));
        searchable_text.push_str(&string.decoded.replace(['\n', '\r'], " "));
    }
    note.searchable_text = Some(searchable_text.into());
}

struct JsonString {
    /// The span excludes the quotes.
    span: Span,
    decoded: String,
}

impl JsonString {
    fn new(raw: &str, text: &str) -> Option<JsonString> {
        let decoded = serde_json::from_str(raw).ok()?;
        Some(JsonString { span: Span::from_slice(&raw[1..raw.len() - 1], text), decoded })
    }

    /// Returns the file offset of each byte of the decoded text, followed by the end offset.
    fn map_offsets(&self, text: &str) -> Vec<usize> {
        let mut offsets = Vec::with_capacity(self.decoded.len() + 1);
        let mut offset = self.span.start();
        for c in self.decoded.chars() {
            offsets.extend(std::iter::repeat_n(offset, c.len_utf8()));
            offset += match text.as_bytes()[offset..] {
                [b'\\', b'u', ..] => 6 * c.len_utf16(),
                [b'\\', ..] => 2,
                _ => c.len_utf8(),
            };
        }
        offsets.push(offset);
        offsets
    }
}
