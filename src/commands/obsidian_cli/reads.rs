//! Official commands that read notes. Each formats the result of a native query as plain text.

use std::collections::BTreeMap;

use super::arguments::Args;
use super::output::{format_key_values, format_list, format_table};
use crate::commands::prelude::*;
use crate::integrations::daily_notes::{get_daily_note_path, resolve_daily_note};
use crate::integrations::templates::{list_template_files, render_template, resolve_template};
use crate::limits::MAX_LIST_ITEMS;
use crate::note::Task;
use crate::note::frontmatter::{as_items, format_value};
use crate::note::link::Link;
use crate::retrieval::files::list_files_by_extension;
use crate::retrieval::graph;
use crate::retrieval::metadata::{self, UsageCount, count_properties, count_tags, require_valid_frontmatter};
use crate::retrieval::tasks::{TaskStatusFilter, collect_tasks};
use crate::search::{Request, Search};
use crate::text::fold::{keys_equal, normalize_key};
use crate::text::{find_line_span, line_number};

/// `search:context` stops after the note that brings its row count above this limit.
const MAX_MATCHING_LINES: usize = MAX_LIST_ITEMS * 5;

fn get_paths<'a>(files: impl IntoIterator<Item = &'a File>) -> impl Iterator<Item = &'a str> {
    files.into_iter().map(|file| &*file.path)
}

/// Returns `column` if `condition` is true, or else the empty name that makes [`format_table`] omit the column.
fn include_column_if(condition: bool, column: &str) -> &str {
    if condition { column } else { "" }
}

fn get_directory_statistics(view: VaultView, directory: &str) -> [(&'static str, String); 3] {
    let total_bytes: f64 = view.list_files(directory).map(|file| file.stat.size).sum();
    [
        ("files", view.list_files(directory).count().to_string()),
        ("folders", view.list_directories(directory).count().to_string()),
        ("size", (total_bytes as u64).to_string()),
    ]
}

pub fn describe_vault(view: VaultView, args: Args) -> Result<String> {
    let mut entries = vec![("name", view.options().vault_name.clone()), ("path", view.options().vault_path.clone())];
    entries.extend(get_directory_statistics(view, ""));
    Ok(format_key_values(args, &entries))
}

pub fn describe_directory(view: VaultView, args: Args) -> Result<String> {
    let directory = view.resolve_directory(args.get_path("path").as_ref())?;
    let mut entries = vec![("path", directory.to_owned())];
    entries.extend(get_directory_statistics(view, directory));
    Ok(format_key_values(args, &entries))
}

pub fn describe_file(view: VaultView, args: Args) -> Result<String> {
    let file = args.resolve_file(view)?;
    let format_integer = |number: f64| (number as u64).to_string();
    let entries = [
        ("path", file.path.to_string()),
        ("name", path::stem(&file.path).to_owned()),
        ("extension", path::extension(&file.path).to_owned()),
        ("size", format_integer(file.stat.size)),
        ("created", format_integer(file.stat.created)),
        ("modified", format_integer(file.stat.modified)),
    ];
    Ok(format_key_values(args, &entries))
}

pub fn list_files(view: VaultView, args: Args) -> Result<String> {
    let directory = view.resolve_directory(args.get_path("folder").as_ref())?;
    Ok(format_list(args, get_paths(list_files_by_extension(view, directory, args.get_text("ext")))))
}

pub fn list_directories(view: VaultView, args: Args) -> Result<String> {
    Ok(format_list(args, view.list_directories(view.resolve_directory(args.get_path("folder").as_ref())?)))
}

pub fn read_note(view: VaultView, args: Args) -> Result<String> {
    Ok(view.load_note(args.resolve_file(view)?)?.text().to_owned())
}

pub fn read_daily_note(view: VaultView, _: Args) -> Result<String> {
    Ok(view.load_note(resolve_daily_note(view, view.today())?)?.text().to_owned())
}

pub fn print_daily_note_path(view: VaultView, _: Args) -> Result<String> {
    Ok(get_daily_note_path(view, view.today())?.to_display_string())
}

/// Selects a note by hashing the call's timestamp, so that every run of one call selects the same note.
pub fn select_random_note<'a>(view: VaultView<'a>, args: Args) -> Result<&'a File> {
    let directory = view.resolve_directory(args.get_path("folder").as_ref())?;
    let notes: Vec<&File> = view.list_notes(directory).map(|(file, _)| file).collect();
    if notes.is_empty() {
        fail!(NotFound, "The vault or `folder` contains no notes.");
    }
    let hash = xxhash_rust::xxh3::xxh3_64(view.now().to_string().as_bytes());
    Ok(notes[(hash % notes.len() as u64) as usize])
}

pub fn read_random_note(view: VaultView, args: Args) -> Result<String> {
    let file = select_random_note(view, args)?;
    Ok(format!("{}\n\n{}", file.path, file.note().map_or("", |note| note.text())))
}

pub fn list_backlinks(view: VaultView, args: Args) -> Result<String> {
    let mut link_counts = BTreeMap::<&str, usize>::new();
    for (source, _) in view.find_backlinks(args.resolve_file(view)?) {
        *link_counts.entry(&source.path).or_default() += 1;
    }
    let columns = ["file", include_column_if(args.has_flag("counts"), "count")];
    Ok(format_table(args, columns, link_counts.into_iter().map(|(path, count)| [path.into(), count.into()])))
}

pub fn list_outgoing_links(view: VaultView, args: Args) -> Result<String> {
    let file = args.resolve_file(view)?;
    let format_target = |link: &Link| match view.resolve_link(link, file) {
        Some(target) => target.path.to_string(),
        None => format!("{} (unresolved)", link.path()),
    };
    let mut seen_targets = rustc_hash::FxHashSet::default();
    let targets = view.load_note(file)?.links.iter().map(format_target);
    Ok(format_list(args, targets.filter(|target| seen_targets.insert(target.clone()))))
}

pub fn list_unresolved_links(view: VaultView, args: Args) -> Result<String> {
    let build_row = |links: Vec<(&File, &Link)>| {
        let mut source_paths: Vec<&str> = get_paths(links.iter().map(|(source, _)| *source)).collect();
        source_paths.dedup();
        [links[0].1.path().into(), links.len().into(), source_paths.join(", ").into()]
    };
    let is_verbose = args.has_flag("verbose");
    let columns = [
        "link",
        include_column_if(args.has_flag("counts") || is_verbose, "count"),
        include_column_if(is_verbose, "sources"),
    ];
    Ok(format_table(args, columns, graph::find_unresolved_links(view, "").into_iter().map(build_row)))
}

pub fn list_orphans(view: VaultView, args: Args) -> Result<String> {
    Ok(format_list(args, get_paths(graph::find_orphans(view, ""))))
}

pub fn list_dead_ends(view: VaultView, args: Args) -> Result<String> {
    Ok(format_list(args, get_paths(graph::find_dead_ends(view, ""))))
}

pub fn format_outline(view: VaultView, args: Args) -> Result<String> {
    let note = view.load_note(args.resolve_file(view)?)?;
    let headings = note.headings.iter().enumerate();
    let mut line_counter = LineCounter::new(note.text());
    Ok(match args.get_text("format") {
        Some("json") => format_table(
            args,
            ["level", "heading", "line"],
            headings.map(|(index, heading)| {
                [heading.level.into(), note.title(index).into(), line_counter.line(heading.span.start()).into()]
            }),
        ),
        Some("md") => format_list(
            args,
            headings.map(|(index, heading)| format!("{} {}", "#".repeat(heading.level.into()), note.title(index))),
        ),
        _ => format_list(
            args,
            headings
                .map(|(index, _)| format!("{}{}", "  ".repeat(note.list_ancestors(index).count()), note.title(index))),
        ),
    })
}

/// Sorts `counts` by name, or by descending use count and then by name if the argument `sort` is `count`.
fn sort_usage_counts<'a>(mut counts: Vec<UsageCount<'a>>, args: Args) -> Vec<UsageCount<'a>> {
    let sorts_by_count = args.get_text("sort") == Some("count");
    counts.sort_by_cached_key(|count| {
        let use_count = if sorts_by_count { count.occurrence_count } else { 0 };
        (std::cmp::Reverse(use_count), normalize_key(count.name).into_owned())
    });
    counts
}

pub fn list_tags(view: VaultView, args: Args) -> Result<String> {
    let tags = sort_usage_counts(
        count_tags(args.resolve_scope(view)?.load_notes(view)?.into_iter().map(|(_, note)| note)),
        args,
    );
    Ok(format_table(
        args,
        ["tag", include_column_if(args.has_flag("counts"), "count")],
        tags.iter().map(|tag| [format!("#{}", tag.name).into(), tag.occurrence_count.into()]),
    ))
}

pub fn list_tagged_notes(view: VaultView, args: Args) -> Result<String> {
    let tag_key = normalize_key(args.get_text_or_empty("name").trim().trim_start_matches('#'));
    let tag_counts = view
        .list_notes("")
        .map(|(file, note)| (&file.path, note.tags.iter().filter(|tag| tag.is_within(&tag_key)).count()))
        .filter(|(_, count)| *count > 0);
    if args.has_flag("total") {
        return Ok(tag_counts.map(|(_, count)| count).sum::<usize>().to_string());
    }
    let columns = ["file", include_column_if(args.has_flag("verbose"), "count")];
    Ok(format_table(args, columns, tag_counts.map(|(path, count)| [json!(path), count.into()])))
}

pub fn list_aliases(view: VaultView, args: Args) -> Result<String> {
    let aliases = metadata::collect_aliases(args.resolve_scope(view)?.load_notes(view)?);
    Ok(format_table(
        args,
        ["alias", include_column_if(args.has_flag("verbose"), "file")],
        aliases.into_iter().map(|(alias, file)| [alias.into(), json!(file.path)]),
    ))
}

pub fn list_properties(view: VaultView, args: Args) -> Result<String> {
    let scope = args.resolve_scope(view)?;
    let notes = scope.load_notes(view)?;
    if let (Some(_), [(file, note)]) = (&scope.path, &notes[..]) {
        let frontmatter = require_valid_frontmatter(file, note)?;
        return Ok(match args.get_text("format") {
            _ if args.has_flag("total") => frontmatter.properties.len().to_string(),
            Some("json") => Value::from(frontmatter.to_map()).to_string(),
            Some("tsv") => format_table(
                args,
                ["name", "value"],
                frontmatter.properties.iter().map(|(name, value)| [json!(name), value.clone()]),
            ),
            _ => frontmatter.yaml.map_or("", |yaml| note.text()[yaml].trim_end()).to_owned(),
        });
    }
    let counts = sort_usage_counts(count_properties(notes.into_iter().map(|(_, note)| note)), args);
    Ok(match args.get_text("name") {
        Some(name) => {
            counts.iter().find(|count| keys_equal(count.name, name)).map_or(0, |count| count.note_count).to_string()
        }
        None => format_table(
            args,
            ["name", include_column_if(args.has_flag("counts"), "count")],
            counts.iter().map(|count| [count.name.into(), count.note_count.into()]),
        ),
    })
}

pub fn read_property(view: VaultView, args: Args) -> Result<String> {
    let file = args.resolve_file(view)?;
    let name = args.get_text_or_empty("name");
    let value = require_valid_frontmatter(file, view.load_note(file)?)?.get(name);
    let value = value.ok_or_else(|| {
        ErrorCode::NotFound.with_message(format!(
            "{} has no property \"{}\".",
            file.path,
            truncate_with_ellipsis(name, 60)
        ))
    })?;
    Ok(format_list(args, as_items(value).iter().map(format_value)))
}

pub fn list_tasks(view: VaultView, args: Args) -> Result<String> {
    let status = if args.has_flag("done") {
        TaskStatusFilter::Done
    } else if args.has_flag("todo") {
        TaskStatusFilter::Todo
    } else {
        TaskStatusFilter::All
    };
    let mut tasks = collect_tasks(view, &args.resolve_scope(view)?, status)?;
    if let Some(expected_status) = args.get_text("status") {
        tasks.retain(|(_, _, task)| expected_status.starts_with(task.status));
    }
    let get_line_number = |note: &Note, task: &Task| line_number(note.text(), task.mark.start());
    if args.get_text("format").is_some_and(|format| format != "text") {
        let rows = tasks.iter().map(|(file, note, task)| {
            [json!(task.status), note.text()[task.text].into(), json!(file.path), get_line_number(note, task).into()]
        });
        return Ok(format_table(args, ["status", "text", "file", "line"], rows));
    }
    let lines = tasks.iter().map(|(file, note, task)| {
        let line = format!("- [{}] {}", task.status, &note.text()[task.text]);
        if args.has_flag("verbose") { format!("{}:{}: {line}", file.path, get_line_number(note, task)) } else { line }
    });
    Ok(format_list(args, lines))
}

fn run_search<'a>(view: VaultView<'a>, args: Args) -> Result<Search<'a>> {
    let query = args.get_text_or_empty("query");
    if query.trim().is_empty() {
        fail!(InvalidQuery, "`query` is empty.");
    }
    let query = if args.has_flag("case") { format!("match-case:({query})") } else { query.to_owned() };
    let request = Request {
        query: &query,
        is_strict: true,
        directory: view.resolve_directory(args.get_path("path").as_ref())?,
        predicate: None,
        time_slice: view.time_slice(),
    };
    let mut search = Search::run(view.get_corpus(), &request)?;
    if !args.has_flag("total") {
        let limit = args.parse_number("limit")?.unwrap_or(usize::MAX);
        search.rank_hits(limit);
        search.hits.truncate(limit);
    }
    Ok(search)
}

pub fn search_notes(view: VaultView, args: Args) -> Result<String> {
    let search = run_search(view, args)?;
    let paths = get_paths(search.hits.iter().map(|&hit| search.get_file(hit)));
    Ok(match args.get_text("format") {
        _ if args.has_flag("total") => format_list(args, paths),
        Some("json") => paths.collect::<Value>().to_string(),
        _ if search.hits.is_empty() => "No matches found.".to_owned(),
        _ => format_list(args, paths),
    })
}

pub fn search_lines(view: VaultView, args: Args) -> Result<String> {
    let search = run_search(view, args)?;
    let mut rows = Vec::new();
    for &hit in &search.hits {
        let file = search.get_file(hit);
        let Some(note) = file.note() else { continue };
        let mut line_counter = LineCounter::new(note.text());
        for offset in search.find_matching_lines(hit, &|| view.is_deadline_exceeded()) {
            let line_text = note.slice_searchable_text(find_line_span(note.searchable_text(), offset));
            rows.push((&file.path, line_counter.line(offset), truncate_with_ellipsis(line_text.trim(), 500)));
        }
        if rows.len() > MAX_MATCHING_LINES {
            break;
        }
    }
    Ok(match args.get_text("format") {
        Some("json") => format_table(
            args,
            ["file", "line", "text"],
            rows.into_iter().map(|(file, line, text)| [json!(file), line.into(), text.into()]),
        ),
        _ if rows.is_empty() => "No matches found.".to_owned(),
        _ => format_list(args, rows.into_iter().map(|(file, line, text)| format!("{file}:{line}: {text}"))),
    })
}

pub fn list_templates(view: VaultView, args: Args) -> Result<String> {
    Ok(format_list(args, list_template_files(view)?.into_iter().map(File::title)))
}

pub fn read_template(view: VaultView, args: Args) -> Result<String> {
    let text = view.load_note(resolve_template(view, &args.get_text_or_empty("name").into())?)?.text();
    if args.has_flag("resolve") {
        render_template(view, text, args.get_text("title").unwrap_or("Untitled"), view.now())
    } else {
        Ok(text.to_owned())
    }
}

pub fn count_words(view: VaultView, args: Args) -> Result<String> {
    let (word_count, character_count) = view.load_note(args.resolve_file(view)?)?.count_words_and_chars();
    Ok(match (args.has_flag("words"), args.has_flag("characters")) {
        (true, false) => word_count.to_string(),
        (false, true) => character_count.to_string(),
        _ => format!("words: {word_count}\ncharacters: {character_count}"),
    })
}

pub fn list_bookmarks(view: VaultView, args: Args) -> Result<String> {
    let bookmarks = view.read_config_file("bookmarks.json")?;
    let mut stack = Vec::from_iter(as_items(&bookmarks["items"]).iter().rev());
    let mut rows = Vec::new();
    while let Some(item) = stack.pop() {
        stack.extend(item["items"].as_array().into_iter().flatten().rev());
        let value = match (item["path"].as_str(), item["query"].as_str().or(item["url"].as_str())) {
            (Some(path), _) if view.is_path_visible(path) => format!("{path}{}", format_value(&item["subpath"])),
            // A saved query or URL may contain text from a hidden note.
            (None, Some(text)) if view.is_unrestricted() => text.to_owned(),
            _ => continue,
        };
        rows.push([value.into(), item["type"].clone(), item["title"].clone()]);
    }
    let is_verbose = args.has_flag("verbose");
    let columns = ["value", include_column_if(is_verbose, "type"), include_column_if(is_verbose, "title")];
    Ok(format_table(args, columns, rows))
}
