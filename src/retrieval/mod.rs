//! Read-only domain logic over a `VaultView`: context, projects, the link graph, tasks and vault reports.

pub mod context;
pub mod dates;
pub mod digest;
pub mod embeds;
pub mod export;
pub mod files;
pub mod graph;
pub mod health;
pub mod mentions;
pub mod metadata;
pub mod overview;
pub mod passage;
pub mod pdf;
pub mod project;
pub mod project_brief;
pub mod scope;
pub mod source_rules;
pub mod tasks;

use crate::access::VaultView;
use crate::access::interrupt::Result;
use crate::search::{Request, Search};
use crate::text::fold::fold;

/// Folds `text` and splits it into alphanumeric words.
fn split_words(text: &str) -> Vec<String> {
    let folded_text = fold(text);
    let words = folded_text.split(|character: char| !character.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}

/// Searches `directory` for `query`. If `strict` is true, a hit must contain every term.
fn search_directory<'a>(view: VaultView<'a>, directory: &str, query: &str, strict: bool) -> Result<Search<'a>> {
    let request = Request { query, is_strict: strict, directory, predicate: None, time_slice: view.time_slice() };
    Ok(Search::run(view.get_corpus(), &request)?)
}
