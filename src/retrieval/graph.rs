//! Queries over the link graph.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;

use super::search_directory;
use crate::access::VaultView;
use crate::access::interrupt::Result;
use crate::note::link::Link;
use crate::text::fold::normalize_key;
use crate::text::line_number;
use crate::vault::{File, FileId, path};

/// A path between two files has at most this many links.
pub const MAX_PATH_LENGTH: usize = 6;
const MAX_PATH_COUNT: usize = 5;
const MAX_SHARED_TERMS: usize = 4;

/// Returns the links to `file`, sorted by source path and then by offset.
pub fn list_sorted_backlinks<'a>(view: VaultView<'a>, file: &'a File) -> Vec<(&'a File, &'a Link)> {
    let mut backlinks: Vec<(&File, &Link)> = view.find_backlinks(file).collect();
    backlinks.sort_by_key(|(source, link)| (&source.path, link.span));
    backlinks
}

/// Returns the line number of `link` in `source`.
pub fn get_link_line(link: &Link, source: &File) -> usize {
    source.note().map_or(1, |note| line_number(note.text(), link.span.start()))
}

/// Returns the unresolved links under `directory`, grouped by target and sorted by descending group size.
pub fn find_unresolved_links<'a>(view: VaultView<'a>, directory: &str) -> Vec<Vec<(&'a File, &'a Link)>> {
    let mut links_by_target = BTreeMap::<_, Vec<_>>::new();
    for file in view.list_files(directory) {
        for link in file.links().iter().filter(|link| view.resolve_link(link, file).is_none()) {
            links_by_target.entry(normalize_key(path::without_md(link.path()))).or_default().push((file, link));
        }
    }
    let mut groups: Vec<_> = links_by_target.into_values().collect();
    groups.sort_by_key(|links| Reverse(links.len()));
    groups
}

/// Returns the Markdown files under `directory` that have no backlink.
pub fn find_orphans<'a>(view: VaultView<'a>, directory: &str) -> Vec<&'a File> {
    view.list_files(directory).filter(|file| file.is_markdown() && view.find_backlinks(file).next().is_none()).collect()
}

/// Returns the notes under `directory` that have no resolved link to another file.
pub fn find_dead_ends<'a>(view: VaultView<'a>, directory: &str) -> Vec<&'a File> {
    let has_outgoing_link = |file: &'a File| {
        file.links().iter().any(|link| view.resolve_link(link, file).is_some_and(|target| target.id != file.id))
    };
    view.list_notes(directory).map(|(file, _)| file).filter(|file| !has_outgoing_link(file)).collect()
}

/// Returns the files that link to `file` or are linked from it, sorted by path.
fn list_neighbors<'a>(view: VaultView<'a>, file: &'a File) -> Vec<&'a File> {
    let targets = file.links().iter().filter_map(|link| view.resolve_link(link, file));
    let sources = view.find_backlinks(file).map(|(source, _)| source);
    let mut neighbors: Vec<&File> = targets.chain(sources).collect();
    neighbors.sort_by_key(|neighbor| &neighbor.path);
    neighbors.dedup_by_key(|neighbor| neighbor.id);
    neighbors
}

pub struct RelatedNote<'a> {
    pub file: &'a File,
    pub shared_terms: Vec<String>,
    pub is_linked: bool,
}

/// Returns up to `limit` other notes, ranked by the keywords of `file`.
pub fn find_related_notes<'a>(view: VaultView<'a>, file: &'a File, limit: usize) -> Result<Vec<RelatedNote<'a>>> {
    let neighbors = list_neighbors(view, file);
    let query = view.get_corpus().extract_keywords(file.title(), view.load_note(file)?).join(" ");
    let mut search = search_directory(view, "", &query, false)?;
    search.rank_hits(limit + 1);
    let hits = search.hits.iter().filter(|&&hit| search.get_file(hit).id != file.id).take(limit);
    let related_notes = hits.map(|&hit| RelatedNote {
        file: search.get_file(hit),
        shared_terms: search.list_term_texts(hit.terms).take(MAX_SHARED_TERMS).map(String::from).collect(),
        is_linked: neighbors.iter().any(|neighbor| neighbor.id == search.get_file(hit).id),
    });
    Ok(related_notes.collect())
}

struct VisitedNode<'a> {
    /// The distance is the number of links to the target.
    distance: usize,
    /// These neighbors are one link closer to the target.
    successors: Vec<&'a File>,
}

/// Returns up to `MAX_PATH_COUNT` shortest paths from `source` to `target`. Links are treated as undirected edges.
pub fn find_shortest_paths<'a>(view: VaultView<'a>, source: &'a File, target: &'a File) -> Vec<Vec<&'a File>> {
    // The breadth-first search starts at `target`, so that the paths can be enumerated from `source`.
    let mut visited = FxHashMap::<FileId, VisitedNode>::default();
    visited.insert(target.id, VisitedNode { distance: 0, successors: Vec::new() });
    let mut queue = VecDeque::from([(target, 0)]);
    while let Some((file, distance)) = queue.pop_front() {
        if distance >= visited.get(&source.id).map_or(MAX_PATH_LENGTH, |node| node.distance) {
            break;
        }
        for neighbor in list_neighbors(view, file) {
            let node = visited.entry(neighbor.id).or_insert_with(|| {
                queue.push_back((neighbor, distance + 1));
                VisitedNode { distance: distance + 1, successors: Vec::new() }
            });
            if node.distance == distance + 1 {
                node.successors.push(file);
            }
        }
    }
    let Some(source_node) = visited.get(&source.id) else { return Vec::new() };
    let mut paths = vec![vec![source]];
    for depth in 0..source_node.distance {
        let extended_paths = paths.iter().flat_map(|prefix| {
            let successors = &visited[&prefix[depth].id].successors;
            successors.iter().map(move |&successor| [&prefix[..], &[successor]].concat())
        });
        paths = extended_paths.take(MAX_PATH_COUNT).collect();
    }
    paths
}
