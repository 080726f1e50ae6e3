//! Vault paths are relative and use forward slashes. The root is the empty path.

use crate::note::Format;
use crate::text::fold::{keys_equal, normalize_key};

pub const TRASH: &str = ".trash";

pub fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

/// Returns the ancestor directories of `path`, nearest first, without the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(slash, _)| &path[..slash])
}

/// Returns the file name without its extension.
pub fn stem(path: &str) -> &str {
    name(path).rsplit_once('.').map_or(name(path), |(stem, _)| stem)
}

pub fn extension(path: &str) -> &str {
    name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub fn without_md(path: &str) -> &str {
    if extension(path).eq_ignore_ascii_case("md") { &path[..path.len() - 3] } else { path }
}

pub fn join(directory: &str, name: &str) -> String {
    if directory.is_empty() { name.to_owned() } else { format!("{directory}/{name}") }
}

/// Returns `path` relative to `directory`.
pub fn relative(directory: &str, path: &str) -> String {
    match directory {
        "" => path.to_owned(),
        _ if is_within(parent(path), directory) => path[directory.len() + 1..].to_owned(),
        _ => format!("../{}", relative(parent(directory), path)),
    }
}

/// Returns true if `path` equals `directory` or is inside it. The comparison is case-sensitive.
pub fn is_within(path: &str, directory: &str) -> bool {
    directory.is_empty() || path.strip_prefix(directory).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub fn format(path: &str) -> Option<Format> {
    let formats = [("md", Format::Markdown), ("canvas", Format::Canvas), ("base", Format::Base)];
    formats.into_iter().find(|(candidate, _)| extension(path).eq_ignore_ascii_case(candidate)).map(|(_, format)| format)
}

/// Returns true if a component of `path` starts with a dot or is `node_modules`, or `path` is in `config_dir`. Reserved
/// paths are not catalogued, and no client can read or write them.
pub fn is_reserved(path: &str, config_dir: &str) -> bool {
    let is_reserved_name = |part: &str| {
        // Windows drops trailing dots and spaces, and reads what follows a colon as a stream of the same file.
        let windows_name = part.split(':').next().unwrap_or(part).trim_end_matches(['.', ' ']);
        part.starts_with('.') || keys_equal(windows_name, "node_modules")
    };
    path.split('/').any(is_reserved_name)
        || (!config_dir.is_empty()
            && !config_dir.starts_with('.')
            && is_within(&normalize_key(path), &normalize_key(config_dir)))
}
