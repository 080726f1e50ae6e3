//! Compares the parser with what Obsidian recorded for the same notes, and exits with 1 if they disagree.
//!
//!     cargo run --example check_metadata -- obsidian-metadata.jsonl
//!
//! Each line of the file holds a note's `filePath`, `fileContents`, `cachedMetadata` and `getAllTags`.

use std::collections::BTreeMap;
use std::error::Error;
use std::process::ExitCode;

use serde_json::{Value, json};
use vaultwright::note::link::LinkContext;
use vaultwright::note::{Format, Note};
use vaultwright::text::{Span, line_number};

/// The parsed and the recorded items of one kind, in the same format.
struct Comparison {
    kind: &'static str,
    actual: Vec<Value>,
    expected: Vec<Value>,
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: check_metadata <obsidian-metadata.jsonl>")?;
    let mut counts = BTreeMap::<&str, (usize, usize)>::new();
    for line in std::fs::read_to_string(path)?.lines() {
        let record: Value = serde_json::from_str(line)?;
        let note = Note::parse(Format::Markdown, record["fileContents"].as_str().ok_or("no fileContents")?.into());
        for Comparison { kind, actual, expected } in build_comparisons(&note, &record) {
            let (recorded_count, mismatch_count) = counts.entry(kind).or_default();
            *recorded_count += expected.len();
            for (side, items) in
                [("we have", subtract_items(&actual, &expected)), ("Obsidian has", subtract_items(&expected, &actual))]
            {
                *mismatch_count += items.len();
                items.iter().for_each(|item| println!("{}: {kind}: only {side} {item}", record["filePath"]));
            }
        }
    }
    if counts.is_empty() {
        return Err("the file holds no notes".into());
    }
    for (kind, (recorded_count, mismatch_count)) in &counts {
        println!("{kind:<15} {recorded_count:>5} recorded {mismatch_count:>5} disagreements");
    }
    Ok(if counts.values().all(|&(_, mismatch_count)| mismatch_count == 0) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// Returns the multiset difference of `items` and `others`.
fn subtract_items<'a>(items: &'a [Value], others: &[Value]) -> Vec<&'a Value> {
    let mut remaining: Vec<&Value> = items.iter().collect();
    for other in others {
        if let Some(position) = remaining.iter().position(|&item| item == other) {
            remaining.remove(position);
        }
    }
    remaining
}

fn build_comparisons(note: &Note, record: &Value) -> Vec<Comparison> {
    let (text, cache) = (note.text(), &record["cachedMetadata"]);
    // Obsidian counts UTF-16 units.
    let to_utf16_range = |span: Span| [span.start(), span.end()].map(|offset| text[..offset].encode_utf16().count());
    let get_offsets = |item: &Value| json!([item["position"]["start"]["offset"], item["position"]["end"]["offset"]]);
    let map_recorded =
        |key: &str, convert: &dyn Fn(&Value) -> Value| iterate_values(&cache[key]).map(convert).collect::<Vec<_>>();
    let compare_links = |kind, embed: bool| Comparison {
        kind,
        actual: (note.links.iter().filter(|link| link.context == LinkContext::Body && link.embed == embed))
            .map(|link| json!([link.target, to_utf16_range(link.span)]))
            .collect(),
        expected: map_recorded(kind, &|link| json!([link["link"], get_offsets(link)])),
    };
    vec![
        Comparison {
            kind: "headings",
            actual: note
                .headings
                .iter()
                .map(|heading| json!([text[heading.title], heading.level, to_utf16_range(heading.span)]))
                .collect(),
            expected: map_recorded("headings", &|heading| {
                json!([heading["heading"], heading["level"], get_offsets(heading)])
            }),
        },
        Comparison {
            kind: "blocks",
            actual: note.blocks.iter().map(|block| json!([text[block.id], to_utf16_range(block.span)])).collect(),
            expected: map_recorded("blocks", &|block| json!([block["id"], get_offsets(block)])),
        },
        compare_links("links", false),
        compare_links("embeds", true),
        Comparison {
            kind: "tags in text",
            actual: (note.tags.iter().filter(|tag| note.body().covers(tag.span)))
                .map(|tag| {
                    json!([format!("#{}", tag.name), to_utf16_range(Span::new(tag.span.start() - 1, tag.span.end()))])
                })
                .collect(),
            expected: map_recorded("tags", &|tag| json!([tag["tag"], get_offsets(tag)])),
        },
        Comparison {
            kind: "all tags",
            actual: note.tags.iter().map(|tag| json!(format!("#{}", tag.name))).collect(),
            expected: iterate_values(&record["getAllTags"]).cloned().collect(),
        },
        Comparison {
            kind: "properties",
            actual: note.frontmatter.properties.iter().map(|property| json!(property)).collect(),
            expected: cache["frontmatter"].as_object().into_iter().flatten().map(|property| json!(property)).collect(),
        },
        Comparison {
            kind: "property links",
            actual: note
                .links
                .iter()
                .filter(|link| link.context == LinkContext::Property)
                .map(|link| json!(link.target))
                .collect(),
            expected: map_recorded("frontmatterLinks", &|link| link["link"].clone()),
        },
        Comparison {
            kind: "tasks",
            actual: note
                .tasks
                .iter()
                .map(|task| json!([task.status, line_number(text, task.mark.start()) - 1]))
                .collect(),
            expected: (iterate_values(&cache["listItems"]).filter(|item| item["task"].is_string()))
                .map(|item| json!([item["task"], item["position"]["start"]["line"]]))
                .collect(),
        },
    ]
}

/// Returns the elements of an array or the values of an object.
fn iterate_values(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|map| map.values()))
}
