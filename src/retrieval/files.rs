//! Filters and sorts lists of files.

use std::cmp::Ordering;

use serde_json::Value;

use crate::access::VaultView;
use crate::access::interrupt::Result;
use crate::error::fail;
use crate::note::frontmatter::{as_items, format_value};
use crate::text::date::{parse_date, parse_iso_date_time};
use crate::text::fold::{fold, normalize_key};
use crate::text::truncate_with_ellipsis;
use crate::vault::{File, path};

#[derive(PartialEq, PartialOrd)]
enum SortKey {
    Number(f64),
    Text(String),
}

/// Sorts `entries` by `sort`, which is `path`, `modified`, `created`, `size`, `title` or a property name.
///
/// A leading `-` reverses the order. Files without the property always sort last, and ties are ordered by path.
pub fn sort_files<'a, T: Copy>(entries: &mut Vec<T>, sort: &str, get_file: impl Fn(T) -> &'a File) -> Result<()> {
    let sort = sort.trim();
    let is_descending = sort.starts_with('-');
    let field = sort.strip_prefix('-').unwrap_or(sort);
    let mut keyed_entries: Vec<(Option<SortKey>, T)> =
        entries.iter().map(|&entry| (get_sort_key(get_file(entry), field), entry)).collect();
    if keyed_entries.len() > 1 && keyed_entries.iter().all(|(key, _)| key.is_none()) {
        fail!(
            InvalidArgument,
            "None of these notes has the property \"{}\". `sort` takes path, modified, created or a property.",
            truncate_with_ellipsis(field, 60)
        );
    }
    let apply_direction = |order: Ordering| if is_descending { order.reverse() } else { order };
    keyed_entries.sort_by(|(left_key, left), (right_key, right)| {
        let compare_paths = || get_file(*left).path.cmp(&get_file(*right).path);
        let compare_keys = || {
            if field == "path" { compare_paths() } else { left_key.partial_cmp(right_key).unwrap_or(Ordering::Equal) }
        };
        let presence_order = left_key.is_none().cmp(&right_key.is_none());
        presence_order.then_with(|| apply_direction(compare_keys())).then_with(compare_paths)
    });
    *entries = keyed_entries.into_iter().map(|(_, entry)| entry).collect();
    Ok(())
}

fn get_sort_key(file: &File, field: &str) -> Option<SortKey> {
    match field {
        "path" | "" => Some(SortKey::Number(0.0)),
        "modified" => Some(SortKey::Number(file.stat.modified)),
        "created" => Some(SortKey::Number(file.stat.created)),
        "size" => Some(SortKey::Number(file.stat.size)),
        "title" | "name" => Some(SortKey::Text(fold(file.title()))),
        _ => get_property_sort_key(file.note()?.frontmatter.get(field.trim_matches(['[', ']']))?),
    }
}

fn get_property_sort_key(value: &Value) -> Option<SortKey> {
    let text = format_value(as_items(value).first()?);
    if text.is_empty() {
        return None;
    }
    if let Ok(number) = text.parse::<f64>()
        && number.is_finite()
    {
        return Some(SortKey::Number(number));
    }
    let date_time = parse_iso_date_time(&text).or_else(|| Some(parse_date(&text).ok()?.into()));
    Some(SortKey::Text(date_time.map_or_else(|| fold(&text), |date_time| date_time.to_string())))
}

/// Returns the Markdown files under `directory`, including unreadable ones.
pub fn list_markdown_files<'a>(view: VaultView<'a>, directory: &str) -> Vec<&'a File> {
    view.list_files(directory).filter(|file| file.is_markdown()).collect()
}

/// Returns the files under `directory` that have `extension`, or all of them if it is `None`.
pub fn list_files_by_extension<'a>(view: VaultView<'a>, directory: &str, extension: Option<&str>) -> Vec<&'a File> {
    let extension = extension.map(|extension| extension.trim_start_matches('.'));
    let has_extension =
        |file: &&File| extension.is_none_or(|expected| path::extension(&file.path).eq_ignore_ascii_case(expected));
    view.list_files(directory).filter(has_extension).collect()
}

/// Returns the paths of notes, or of directories, whose path or name starts with `prefix`.
pub fn complete_path<'a>(view: VaultView<'a>, prefix: &str, lists_directories: bool) -> Vec<&'a str> {
    let prefix = normalize_key(prefix);
    let mut paths: Vec<&str> = if lists_directories {
        view.list_directories("").collect()
    } else {
        view.list_files("").filter(|file| file.format.is_some()).map(|file| &*file.path).collect()
    };
    let has_prefix = |text: &str| normalize_key(text).starts_with(&*prefix);
    paths.retain(|candidate| has_prefix(candidate) || has_prefix(path::name(candidate)));
    paths
}
