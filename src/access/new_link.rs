//! Formats the links that commands add to notes, according to the vault's `useMarkdownLinks` and `newLinkFormat`.

use serde_json::Value;

use super::VaultView;
use crate::note::link::extract_target;
use crate::note::link_edit::encode_uri;
use crate::vault::config::ConfigFile;
use crate::vault::{File, path};

/// Returns a link to `target` for the note at `source_path`. `anchor` is empty or starts with `#`.
pub fn format_link(view: VaultView, target: &File, source_path: &str, anchor: &str) -> String {
    let shortest_path = view.format_wikilink(target, source_path);
    let shortest_path = extract_target(&shortest_path);
    let relative_path = path::relative(path::parent(source_path), path::without_md(&target.path));
    let link_path = match view.config().link_format() {
        "absolute" if shortest_path.len() < target.path.len() => path::without_md(&target.path).to_owned(),
        "relative" if relative_path.starts_with("../") || relative_path == shortest_path => relative_path,
        "relative" => format!("./{relative_path}"),
        _ => shortest_path.to_owned(),
    };
    if view.config().get_value(ConfigFile::App, "useMarkdownLinks") != Some(&Value::Bool(true)) {
        return format!("[[{link_path}{anchor}]]");
    }
    let extension = &target.path[path::without_md(&target.path).len()..];
    let destination = encode_uri(&format!("{}{extension}{anchor}", path::without_md(&link_path)), false);
    format!("[{}]({destination})", target.title().replace('[', "\\[").replace(']', "\\]"))
}
