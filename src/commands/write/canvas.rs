//! Commands that create and edit canvases.

use super::{Target, build_file_header, impl_file_output};
use crate::commands::prelude::*;
use crate::limits::MAX_LIST_ITEMS;
use crate::note::Format;
use crate::note::canvas_document::{CanvasDocument, CanvasItem, Rect};
use crate::note::splice::Splice;
use crate::text::Span;

const DEFAULT_CARD_WIDTH: f64 = 400.0;
const DEFAULT_LINE_COUNT: usize = 12;
const MAX_LINE_COUNT: usize = 30;
const CHARS_PER_LINE: usize = 45;
const LINE_HEIGHT: f64 = 26.0;
const VERTICAL_PADDING: f64 = 40.0;

#[derive(Deserialize, JsonSchema)]
struct Card {
    /// That of a card to change, or your own for a new one
    id: Option<String>,
    text: Option<String>,
    file: Option<ClientPath>,
    url: Option<String>,
    /// Makes it a group
    label: Option<String>,
    /// 1 to 6, or #rrggbb
    color: Option<String>,
    x: Option<f64>,
    y: Option<f64>,
    width: Option<f64>,
    height: Option<f64>,
}

#[derive(Deserialize, JsonSchema)]
struct Edge {
    /// That of an edge to change
    id: Option<String>,
    from: Option<String>,
    to: Option<String>,
    label: Option<String>,
    color: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct CanvasUpdates {
    cards: Option<Vec<Card>>,
    edges: Option<Vec<Edge>>,
}

/// The ids of the cards and edges that a call inserted or updated, in the order of its arguments.
#[derive(Serialize)]
struct ItemIds {
    cards: Vec<String>,
    edges: Vec<String>,
}

#[derive(Serialize)]
pub struct CanvasOutput {
    #[serde(flatten)]
    file: FileHeader,
    #[serde(flatten)]
    item_ids: ItemIds,
}

impl_file_output!(CanvasOutput);

fn find_item_index(items: &[CanvasItem], id: Option<&str>) -> Option<usize> {
    id.and_then(|id| items.iter().position(|item| item.value["id"] == id))
}

fn contains_id(canvas: &CanvasDocument, id: &str) -> bool {
    [&canvas.cards, &canvas.edges].iter().any(|items| find_item_index(items, Some(id)).is_some())
}

/// Returns `requested_id`, or else generates an id. Generation is deterministic, so that a preview matches its change.
fn allocate_id(canvas: &CanvasDocument, requested_id: Option<&str>) -> Result<String> {
    match requested_id.filter(|id| !id.is_empty()) {
        Some(id) if contains_id(canvas, id) => {
            fail!(InvalidArgument, "A card and an edge cannot share the `id` \"{}\".", truncate_with_ellipsis(id, 60))
        }
        Some(id) => Ok(id.to_owned()),
        None => Ok((canvas.cards.len() + canvas.edges.len()..)
            .map(|seed| format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&(seed as u64).to_le_bytes())))
            .find(|id| !contains_id(canvas, id))
            .expect("an unbounded range yields an unused id")),
    }
}

fn remove_field(item: &mut Value, name: &str) {
    if let Some(fields) = item.as_object_mut() {
        fields.shift_remove(name);
    }
}

/// Sets the field `name` of `item` if `text` is present. An empty `text` removes a `label` or a `color`.
fn update_field(item: &mut Value, name: &str, text: &Option<String>) {
    match text.as_deref() {
        Some("") if name == "label" || name == "color" => remove_field(item, name),
        Some(text) => item[name] = text.into(),
        None => {}
    }
}

impl Card {
    /// Inserts or updates this card and returns its id. A new card is positioned beside its predecessor in `edges`.
    fn upsert(self, canvas: &mut CanvasDocument, view: VaultView, edges: &[Edge]) -> Result<String> {
        let file_path =
            self.file.as_ref().map(|file| view.resolve_file(file).map(|file| file.path.to_string())).transpose()?;
        // Each entry is a card type, the name of its content field, and the value of that field.
        let content_fields = [
            ("text", "text", &self.text),
            ("file", "file", &file_path),
            ("link", "url", &self.url),
            ("group", "label", &self.label),
        ];
        let card_types: Vec<&str> =
            content_fields.iter().filter(|(.., value)| value.is_some()).map(|(card_type, ..)| *card_type).collect();
        let existing_index = find_item_index(&canvas.cards, self.id.as_deref());
        let mut card = match (existing_index, &card_types[..]) {
            (Some(index), _) if card_types.iter().all(|card_type| canvas.cards[index].value["type"] == *card_type) => {
                canvas.cards[index].value.clone()
            }
            (None, [card_type]) => json!({ "id": allocate_id(canvas, self.id.as_deref())?, "type": card_type }),
            (None, []) if self.id.is_some() => {
                fail!(NotFound, "The canvas has no card with that `id`. Read the canvas for its ids.")
            }
            _ => fail!(
                InvalidArgument,
                "A card must have exactly one of `text`, `file`, `url` and `label`, and its type cannot change."
            ),
        };
        if file_path.as_ref().is_some_and(|file_path| card["file"] != *file_path) {
            // `subpath` refers to a section of the previous file.
            remove_field(&mut card, "subpath");
        }
        for (_, name, value) in content_fields {
            update_field(&mut card, name, value);
        }
        update_field(&mut card, "color", &self.color);
        let id = card["id"].as_str().unwrap_or_default().to_owned();
        if existing_index.is_none() || [self.x, self.y, self.width, self.height].iter().any(Option::is_some) {
            let incoming_edge = edges.iter().find(|edge| edge.to.as_ref() == Some(&id));
            let mut bounds = self.compute_bounds(canvas, existing_index, incoming_edge);
            // A group encloses other cards, so it may overlap them.
            if card["type"] != "group" {
                bounds = canvas.find_free_rect(bounds, existing_index);
            }
            for (name, value) in [("x", bounds.x), ("y", bounds.y), ("width", bounds.width), ("height", bounds.height)]
            {
                card[name] = (value as i64).into();
            }
        }
        match existing_index {
            Some(index) => canvas.cards[index].value = card,
            None => canvas.cards.push(CanvasItem::new(card)),
        }
        Ok(id)
    }

    fn estimate_height(&self) -> f64 {
        let line_count = match &self.text {
            Some(text) => text.lines().map(|line| 1 + line.chars().count() / CHARS_PER_LINE).sum(),
            None => DEFAULT_LINE_COUNT,
        };
        VERTICAL_PADDING + LINE_HEIGHT * line_count.min(MAX_LINE_COUNT) as f64
    }

    /// Returns the requested bounds. Absent values default to those of the existing card, or to an automatic layout.
    fn compute_bounds(
        &self,
        canvas: &CanvasDocument,
        existing_index: Option<usize>,
        incoming_edge: Option<&Edge>,
    ) -> Rect {
        let clamp_size = |size: f64| size.clamp(10.0, 1e5).round();
        let clamp_coordinate = |coordinate: f64| coordinate.clamp(-1e7, 1e7).round();
        let width = self.width.map(clamp_size);
        let height = self.height.map(clamp_size);
        let default_bounds = match existing_index {
            Some(index) => canvas.cards[index].get_rect(),
            None => {
                let source_index = incoming_edge.and_then(|edge| find_item_index(&canvas.cards, edge.from.as_deref()));
                canvas.find_rect_near(
                    source_index.map(|index| &canvas.cards[index]),
                    width.unwrap_or(DEFAULT_CARD_WIDTH),
                    height.unwrap_or_else(|| self.estimate_height()),
                )
            }
        };
        Rect {
            x: clamp_coordinate(self.x.unwrap_or(default_bounds.x)),
            y: clamp_coordinate(self.y.unwrap_or(default_bounds.y)),
            width: width.unwrap_or(default_bounds.width),
            height: height.unwrap_or(default_bounds.height),
        }
    }
}

/// Returns the sides of `source` and of `target` at which an edge between them attaches.
fn select_edge_sides(source: Rect, target: Rect) -> (&'static str, &'static str) {
    if target.x >= source.x + source.width {
        ("right", "left")
    } else if source.x >= target.x + target.width {
        ("left", "right")
    } else if target.y >= source.y {
        ("bottom", "top")
    } else {
        ("top", "bottom")
    }
}

impl Edge {
    /// Inserts or updates this edge and returns its id.
    fn upsert(&self, canvas: &mut CanvasDocument) -> Result<String> {
        let existing_index = find_item_index(&canvas.edges, self.id.as_deref());
        let mut edge = match existing_index {
            Some(index) => canvas.edges[index].value.clone(),
            None => json!({ "id": allocate_id(canvas, self.id.as_deref())? }),
        };
        update_field(&mut edge, "fromNode", &self.from);
        update_field(&mut edge, "toNode", &self.to);
        let [Some(source_bounds), Some(target_bounds)] = ["fromNode", "toNode"].map(|name| {
            find_item_index(&canvas.cards, edge[name].as_str()).map(|index| canvas.cards[index].get_rect())
        }) else {
            fail!(NotFound, "An edge's `from` and `to` must be card ids. Read the canvas for its ids.");
        };
        if self.from.is_some() || self.to.is_some() {
            let (source_side, target_side) = select_edge_sides(source_bounds, target_bounds);
            edge["fromSide"] = source_side.into();
            edge["toSide"] = target_side.into();
        }
        update_field(&mut edge, "label", &self.label);
        update_field(&mut edge, "color", &self.color);
        let id = edge["id"].as_str().unwrap_or_default().to_owned();
        match existing_index {
            Some(index) => canvas.edges[index].value = edge,
            None => canvas.edges.push(CanvasItem::new(edge)),
        }
        Ok(id)
    }
}

impl CanvasUpdates {
    fn apply_to(self, canvas: &mut CanvasDocument, view: VaultView) -> Result<ItemIds> {
        let cards = self.cards.unwrap_or_default();
        let edges = self.edges.unwrap_or_default();
        let item_count = cards.len() + edges.len();
        if item_count > MAX_LIST_ITEMS {
            fail!(TooLarge, "`cards` and `edges` have {item_count} items in total; the limit is {MAX_LIST_ITEMS}.");
        }
        let card_ids = cards.into_iter().map(|card| card.upsert(canvas, view, &edges)).collect::<Result<_>>()?;
        let edge_ids = edges.iter().map(|edge| edge.upsert(canvas)).collect::<Result<_>>()?;
        Ok(ItemIds { cards: card_ids, edges: edge_ids })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct CreateCanvas {
    path: ClientPath,
    #[serde(flatten)]
    updates: CanvasUpdates,
}

impl WriteCommand for CreateCanvas {
    type Output = CanvasOutput;

    fn run(self, writer: &mut VaultWriter) -> Result<CanvasOutput> {
        let new_path = writer.view().resolve_new_file_path(&self.path, "canvas")?;
        let mut canvas = CanvasDocument::parse("")?;
        let item_ids = self.updates.apply_to(&mut canvas, writer.view())?;
        let id = writer.create(new_path, canvas.to_text())?;
        Ok(CanvasOutput { file: build_file_header(writer, id), item_ids })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct EditCanvas {
    #[serde(flatten)]
    target: Target,
    #[serde(flatten)]
    updates: CanvasUpdates,
    /// Ids of cards and edges. A card's edges go with it
    remove: Option<Vec<String>>,
}

/// Removes the items `removed_ids` and the edges attached to them. Fails if an id does not exist.
fn remove_items(canvas: &mut CanvasDocument, removed_ids: &[String]) -> Result<()> {
    if let Some(unknown_id) = removed_ids.iter().find(|id| !contains_id(canvas, id)) {
        fail!(
            NotFound,
            "The canvas has no card or edge \"{}\". Read the canvas for its ids.",
            truncate_with_ellipsis(unknown_id, 60)
        );
    }
    let is_retained = |item: &CanvasItem| {
        !["id", "fromNode", "toNode"].iter().any(|name| removed_ids.iter().any(|id| item.value[name] == *id))
    };
    canvas.cards.retain(is_retained);
    canvas.edges.retain(is_retained);
    Ok(())
}

impl WriteCommand for EditCanvas {
    type Output = CanvasOutput;

    fn run(self, writer: &mut VaultWriter) -> Result<CanvasOutput> {
        let (id, note) = self.target.open_note(writer)?;
        if note.format != Format::Canvas {
            fail!(InvalidPath, "{} is not a canvas. Pass a `path` that ends in .canvas.", writer.file(id).path);
        }
        let mut canvas = CanvasDocument::parse(note.text())?;
        remove_items(&mut canvas, &self.remove.unwrap_or_default())?;
        let item_ids = self.updates.apply_to(&mut canvas, writer.view())?;
        writer.edit(id, vec![Splice::new(Span::new(0, note.text().len()), canvas.to_text())])?;
        Ok(CanvasOutput { file: build_file_header(writer, id), item_ids })
    }
}
