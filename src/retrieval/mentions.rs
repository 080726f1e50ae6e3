//! Finds occurrences of a note's title or aliases that are not links.

use serde_json::json;

use super::search_directory;
use crate::access::VaultView;
use crate::access::interrupt::Result;
use crate::note::Note;
use crate::search::is_letter;
use crate::search::query::query_regex;
use crate::text::{Span, find_containing_span};
use crate::vault::File;

const MAX_NAME_BYTES: usize = 200;
const MAX_NAME_COUNT: usize = 20;

pub struct Mention<'a> {
    pub file: &'a File,
    pub note: &'a Note,
    pub offset: usize,
}

/// Returns the unlinked mentions of `target` in other notes, sorted by path and then by offset.
pub fn find_unlinked_mentions<'a>(view: VaultView<'a>, target: &'a File) -> Result<Vec<Mention<'a>>> {
    let aliases = target.note().into_iter().flat_map(|note| note.frontmatter.aliases());
    let names = [target.title()].into_iter().chain(aliases);
    let names: Vec<&str> = names.filter(|name| name.len() <= MAX_NAME_BYTES).take(MAX_NAME_COUNT).collect();
    let phrases: Vec<String> = names.iter().map(|name| json!(name).to_string()).collect();
    let pattern = query_regex::compile_alternation(&names)?;
    let search = search_directory(view, "", &phrases.join(" OR "), true)?;
    let mut mentions = Vec::new();
    for file in search.hits.iter().map(|&hit| search.get_file(hit)) {
        if file.id == target.id || !file.is_markdown() {
            continue;
        }
        let Some(note) = file.note() else { continue };
        let text = note.searchable_text();
        let link_spans: Vec<Span> = note.links.iter().map(|link| link.span).collect();
        for name_match in pattern.find_iter(text) {
            let offset = name_match.start();
            let is_whole_word =
                !text[..offset].ends_with(is_letter) && !text[name_match.end()..].starts_with(is_letter);
            if is_whole_word && is_plain_text(note, &link_spans, offset) {
                mentions.push(Mention { file, note, offset });
            }
        }
    }
    mentions.sort_by_key(|mention| (&mention.file.path, mention.offset));
    Ok(mentions)
}

/// Returns true if `offset` is in the body of `note` and outside links, code, URLs and tags.
fn is_plain_text(note: &Note, link_spans: &[Span], offset: usize) -> bool {
    let token_prefix = note.searchable_text()[..offset].rsplit(char::is_whitespace).next().unwrap_or("");
    offset >= note.body().start()
        && find_containing_span(link_spans, offset).is_none()
        && find_containing_span(&note.fences, offset).is_none()
        && !token_prefix.contains("://")
        && !token_prefix.starts_with(['#', '`'])
}
