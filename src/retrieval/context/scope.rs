//! Restricts a context to a directory, or to the projects that the question names.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::access::VaultView;
use crate::retrieval::project::{find_mention, is_project};
use crate::retrieval::split_words;
use crate::vault::{File, FileId, path};

pub struct ContextScope<'a> {
    /// An empty list selects the whole vault.
    pub directories: Vec<&'a str>,
    /// The query is the question without the words that name `directories`.
    pub query: String,
    /// If one of `directories` is a project, the files that they link to are allowed too.
    linked_ids: FxHashSet<FileId>,
}

impl<'a> ContextScope<'a> {
    pub fn new(view: VaultView<'a>, root: &'a str, question: &str) -> ContextScope<'a> {
        let (directories, query) = extract_directories(view, root, question);
        let mut linked_ids = FxHashSet::default();
        if directories.iter().any(|directory| is_project(view, directory)) {
            for file in directories.iter().flat_map(|directory| view.list_files(directory)) {
                let targets = file.links().iter().filter_map(|link| view.resolve_link(link, file));
                linked_ids.extend(targets.map(|target| target.id));
            }
        }
        ContextScope { directories, query, linked_ids }
    }

    pub fn is_restricted(&self) -> bool {
        !self.directories.is_empty()
    }

    pub fn contains_file(&self, file: &File) -> bool {
        self.directories.iter().any(|directory| path::is_within(&file.path, directory))
    }

    pub fn allows_file(&self, file: &File) -> bool {
        !self.is_restricted() || self.contains_file(file) || self.linked_ids.contains(&file.id)
    }
}

/// Returns the innermost directories under `root` that `question` names, and the question without their names.
fn extract_directories<'a>(view: VaultView<'a>, root: &'a str, question: &str) -> (Vec<&'a str>, String) {
    let question_words = split_words(question);
    let all_mentions: Vec<(&str, Range<usize>)> = view
        .list_directories(root)
        .chain([root])
        .filter_map(|directory| Some((directory, find_mention(directory, &question_words)?)))
        .filter(|(directory, _)| *directory == root || is_project(view, directory))
        .collect();
    let is_in_longer_mention = |range: &Range<usize>| {
        all_mentions.iter().any(|(_, other)| other.len() > range.len() && other.contains(&range.start))
    };
    let mentions: Vec<_> = all_mentions.iter().filter(|(_, range)| !is_in_longer_mention(range)).collect();
    if mentions.is_empty() {
        let directories = if root.is_empty() { Vec::new() } else { vec![root] };
        return (directories, question.to_owned());
    }

    let has_mentioned_descendant = |ancestor: &str| {
        mentions.iter().any(|(directory, _)| *directory != ancestor && path::is_within(directory, ancestor))
    };
    let directories =
        mentions.iter().map(|(directory, _)| *directory).filter(|directory| !has_mentioned_descendant(directory));
    let remaining_words: Vec<&str> = question_words
        .iter()
        .enumerate()
        .filter(|(index, _)| !mentions.iter().any(|(_, range)| range.contains(index)))
        .map(|(_, word)| word.as_str())
        .collect();
    let query =
        if crate::search::has_content_word(&remaining_words) { remaining_words.join(" ") } else { question.into() };
    (directories.collect(), query)
}
