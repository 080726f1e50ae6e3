//! Compares Bases results with external data, and exits with status 1 on a mismatch.
//!
//!     cargo run --example check_bases -- bases-expressions.json <kepano's vault>
//!
//! The expressions and their recorded Obsidian values are from callumalpass/obsidian-bases-expression.
//! The vault is kepano/kepano-obsidian.

#[allow(dead_code, unused_imports, unused_macros)]
#[path = "../tests/core/support/mod.rs"]
mod support;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use support::{MemoryHost, Value, Vault, json, parse_timestamp_ms};

/// A mismatch is tolerated for each expression that the manual quotes under this heading.
const KNOWN_DIFFERENCES_HEADING: &str = "## Recorded cases that differ";
const MANUAL: &str = include_str!("../docs/bases.md");

type Files = BTreeMap<String, Vec<u8>>;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let [_, recording, directory] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: check_bases <bases-expressions.json> <folder of the vault>".into());
    };
    let mut files = Files::new();
    read_directory(Path::new(directory), "", &mut files)?;
    let vault = Vault::from_files(files.clone());
    let recording = serde_json::from_slice(&std::fs::read(recording)?)?;
    let failure_count = check_expressions(&recording) + run_every_view(&vault, &files) + check_rows(&vault, &files);
    Ok(ExitCode::from(u8::from(failure_count > 0)))
}

fn read_directory(directory: &Path, prefix: &str, files: &mut Files) -> std::io::Result<()> {
    for entry in std::fs::read_dir(directory)? {
        let entry = entry?;
        let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() {
            read_directory(&entry.path(), &format!("{path}/"), files)?;
        } else {
            files.insert(path, std::fs::read(entry.path())?);
        }
    }
    Ok(())
}

fn as_text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn as_array(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Converts a recorded property to its frontmatter value.
fn to_property_value(value: &Value) -> Value {
    let link = &value["value"];
    match value {
        Value::Array(items) => items.iter().map(to_property_value).collect(),
        _ if value["type"] != "Link" => value.clone(),
        _ if link["display"].is_null() => format!("[[{}]]", as_text(&link["path"])).into(),
        _ => format!("[[{}|{}]]", as_text(&link["path"]), as_text(&link["display"]["value"])).into(),
    }
}

/// Generates note text with the recorded properties, tags, links and size. The recording does not include the text.
fn rebuild_note(file: &Value) -> String {
    let properties: Value =
        file["properties"].as_object().into_iter().flatten().map(|(k, v)| (k, to_property_value(v))).collect();
    let (mut note, mut property_link_count) = (String::new(), 0);
    for (name, value) in properties.as_object().into_iter().flatten() {
        note += &format!("{name}: {value}\n");
        property_link_count += value.to_string().matches("\"[").count();
    }
    if !note.is_empty() {
        note = format!("---\n{note}---\n");
    }
    let links = as_array(&file["links"]);
    for (index, link) in links.iter().enumerate().skip(property_link_count) {
        let embed_prefix = if index + as_array(&file["embeds"]).len() >= links.len() { "!" } else { "" };
        let (target, label) = (as_text(&link["path"]), as_text(&link["display"]));
        note += &match label == target.replace('#', " > ") {
            true => format!("{embed_prefix}[[{target}]]\n"),
            false => format!("{embed_prefix}[[{target}|{label}]]\n"),
        };
    }
    for tag in as_array(&file["tags"]).iter().filter(|tag| !as_array(&properties["tags"]).contains(tag)) {
        note += &format!("#{}\n", as_text(tag));
    }
    let padding_length = (file["size"].as_u64().unwrap_or(0) as usize).saturating_sub(note.len());
    note + &"\n".repeat(padding_length)
}

/// Compares two values. The recording stores a link as its target, while the core returns `[[target|label]]`.
fn values_match(actual: &Value, expected: &Value) -> bool {
    let target = as_text(actual).strip_prefix("[[").and_then(|rest| rest.strip_suffix("]]")?.split('|').next());
    match (actual, expected) {
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| values_match(a, b)),
        _ => actual == expected || target.is_some_and(|target| expected == target),
    }
}

fn check_expressions(recording: &Value) -> usize {
    let (context, host) = (&recording["context"], MemoryHost::default());
    assert_eq!(context["timezone"], "Australia/Melbourne", "the offset below is that of Melbourne in June");
    let set_clock =
        |timestamp: &Value| host.set_clock(parse_timestamp_ms(as_text(timestamp).trim_end_matches('Z')), 600);
    for file in as_array(&context["files"]) {
        set_clock(&file["mtime"]);
        host.write(as_text(&file["path"]), rebuild_note(file));
    }
    set_clock(&context["now"]);
    let (vault, row) = (Vault::open(&host, Vault::default_options()), &context["file"]["path"]);
    let known_differences = MANUAL
        .split_once(KNOWN_DIFFERENCES_HEADING)
        .and_then(|(_, rest)| rest.split("\n## ").next())
        .unwrap_or_default();

    let (cases, mut known_difference_count, mut failure_count) = (as_array(&recording["cases"]), 0, 0);
    for case in cases {
        let (expression, expected) = (as_text(&case["expression"]), &case["expected"]);
        let mut formulas = context["formulas"].clone();
        formulas["case"] = expression.into();
        let base = json!({ "filters": format!("file.path == {row}"), "formulas": formulas, "order": ["formula.case"] });
        let reply = vault.call("query_base", json!({ "yaml": base.to_string(), "this": row })).json;
        let is_match = match expected["error"].as_str() {
            Some(error) => as_text(&reply["message"]).contains(error),
            None => reply["total"] == 1 && values_match(&reply["rows"][0]["values"][0], expected),
        };
        if !is_match {
            println!("{expression}\n  the app: {expected}\n  ours:    {reply}");
            *(if known_differences.contains(&format!("`{expression}`")) {
                &mut known_difference_count
            } else {
                &mut failure_count
            }) += 1;
        }
    }
    println!(
        "{} of {} expressions agree, and the manual explains {known_difference_count}",
        cases.len() - known_difference_count - failure_count,
        cases.len()
    );
    failure_count + usize::from(cases.is_empty())
}

fn iterate_notes(files: &Files) -> impl Iterator<Item = (&str, &str)> {
    let notes = files.iter().filter(|(path, _)| path.ends_with(".md"));
    notes.map(|(path, bytes)| (path.as_str(), str::from_utf8(bytes).unwrap_or_default()))
}

/// Runs every view and returns the failure count. `this` is set to each note that embeds the base, and to one note with
/// many properties and links.
fn run_every_view(vault: &Vault, files: &Files) -> usize {
    let (mut base_count, mut view_count, mut failure_count) = (0, 0, 0);
    for path in files.keys().filter(|path| path.ends_with(".base")) {
        let embed = format!("![[{}", path.rsplit('/').next().unwrap_or(path));
        let embedding_notes = iterate_notes(files).filter(|(_, note)| note.contains(&embed)).map(|(path, _)| path);
        let contexts: Vec<&str> = embedding_notes.chain(["References/Out of Control.md"]).collect();
        base_count += 1;
        for line in vault.run("base:views", json!({ "path": path })).text().lines() {
            let view = line.split('\t').next();
            let query_view = |this| vault.call("query_base", json!({ "path": path, "view": view, "this": this }));
            view_count += 1;
            if let Some(error_reply) = contexts.iter().map(query_view).find(|reply| reply.is_error) {
                println!("{path}, {line}: {}", error_reply.json);
                failure_count += 1;
            }
        }
    }
    println!("{} of {view_count} views in {base_count} bases run", view_count - failure_count);
    failure_count + usize::from(view_count == 0)
}

/// Parses the values of property `name` line by line, independently of the core's parser.
fn parse_property_values<'a>(note: &'a str, name: &str) -> Vec<&'a str> {
    let yaml = note.strip_prefix("---\n").and_then(|rest| rest.split("\n---").next()).unwrap_or_default();
    let mut lines = yaml.lines().skip_while(|line| line.split(':').next() != Some(name));
    let inline = lines.next().and_then(|line| Some(line.split_once(':')?.1));
    let list_items = lines.map_while(|line| line.trim_start().strip_prefix("- "));
    let strip_delimiters = |value: &'a str| value.trim().trim_matches(['"', '[', ']']);
    inline.into_iter().chain(list_items).map(strip_delimiters).filter(|value| !value.is_empty()).collect()
}

fn check_rows(vault: &Vault, files: &Files) -> usize {
    let has_value = |note: &str, name: &str, value: &str| parse_property_values(note, name).contains(&value);
    let get_rating = |note: &str| {
        parse_property_values(note, "rating").first().and_then(|rating| rating.parse().ok()).unwrap_or(0.0)
    };
    let accept_all = |_: &str| true;
    // The fields are the base, the view, `this`, the row predicate and the sort property (prefix `-` for descending
    // order).
    type Check<'a> = (&'a str, &'a str, &'a str, &'a dyn Fn(&str) -> bool, &'a str);
    let checks: [Check; 10] = [
        ("Books", "Books", "Readme", &accept_all, "name"),
        ("Books", "Top rated", "Readme", &accept_all, "-last"),
        ("Books", "Author", "Kevin Kelly", &|note| has_value(note, "author", "Kevin Kelly"), "genre"),
        ("Movies", "Favorites", "Readme", &|note| get_rating(note) > 6.0, "name"),
        ("People", "All people", "Readme", &accept_all, "name"),
        ("Places", "Location", "Kyoto", &|note| has_value(note, "loc", "Kyoto"), "-rating"),
        ("Trips", "Location", "Kyoto", &|note| has_value(note, "loc", "Kyoto"), "name"),
        ("Meetings", "Person", "Steph Ango", &|note| has_value(note, "people", "Steph Ango"), "date"),
        ("Clippings", "Clippings", "Readme", &accept_all, "-created"),
        ("Ratings", "Ratings", "Readme", &|note| get_rating(note) > 0.0, "-last"),
    ];
    let mut failure_count = 0;
    for (base, view, this, matches_filter, sort) in checks {
        let get_file_name = |path: &str| path.rsplit('/').next().unwrap_or(path).to_lowercase();
        let is_in_base = |path: &str, note| {
            base == "Ratings" || (has_value(note, "categories", base) && !get_file_name(path).contains("template"))
        };
        let mut rows: Vec<_> =
            iterate_notes(files).filter(|&(path, note)| is_in_base(path, note) && matches_filter(note)).collect();
        let get_sort_key = |&(path, note): &(&str, &str)| match sort.trim_start_matches('-') {
            "name" => get_file_name(path),
            property => parse_property_values(note, property).join(", "),
        };
        rows.sort_by_key(|row| row.0.to_lowercase());
        rows.sort_by(|a, b| {
            if sort.starts_with('-') {
                get_sort_key(b).cmp(&get_sort_key(a))
            } else {
                get_sort_key(a).cmp(&get_sort_key(b))
            }
        });
        let expected: Vec<&str> = rows.iter().map(|(path, _)| *path).collect();
        let arguments = json!({ "path": format!("Templates/Bases/{base}.base"), "view": view, "this": this });
        let actual = vault.run("query_base", arguments).get_paths("rows");
        if actual != expected || expected.is_empty() {
            println!("{base}, {view}\n  expected: {expected:?}\n  ours:     {actual:?}");
            failure_count += 1;
        }
    }
    println!("{} of {} views have the expected rows, in order", checks.len() - failure_count, checks.len());
    failure_count
}
