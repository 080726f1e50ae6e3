//! Lookup tables for a note's headings and block ids, so that resolving an anchor does not scan the note.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::section::{Section, normalize_anchor};
use super::{Block, Note};

/// Each table is built on first use.
#[derive(Clone, Debug, Default)]
pub(super) struct AnchorIndex {
    tree: OnceCell<Box<[HeadingNode]>>,
    names: OnceCell<Box<NameIndex>>,
}

/// Holds a heading's position in the tree, as indices into the note's headings.
#[derive(Clone, Copy, Debug)]
struct HeadingNode {
    parent: Option<u32>,
    /// This is the index of the first later heading that is not a descendant, or the heading count.
    subtree_end: u32,
}

#[derive(Clone, Debug, Default)]
struct NameIndex {
    /// The headings are grouped by [`normalize_anchor`] of their title.
    headings: FxHashMap<String, HeadingGroup>,
    /// Maps each lower-case id to the first block that has it.
    blocks: FxHashMap<String, Block>,
}

/// Groups the headings that have the same normalized title.
#[derive(Clone, Debug, Default)]
struct HeadingGroup {
    /// The indices are in ascending order.
    indices: Vec<usize>,
    /// This counts these headings and their descendants.
    subtree_size: usize,
}

impl Note {
    fn get_heading_node(&self, heading: usize) -> HeadingNode {
        self.anchor_index.tree.get_or_init(|| {
            let mut nodes: Vec<HeadingNode> = Vec::with_capacity(self.headings.len());
            let mut ancestors: Vec<usize> = Vec::new();
            for (index, heading) in self.headings.iter().enumerate() {
                while let Some(closed) = ancestors.pop_if(|open| self.headings[*open].level >= heading.level) {
                    nodes[closed].subtree_end = index as u32;
                }
                let parent = ancestors.last().map(|&parent| parent as u32);
                nodes.push(HeadingNode { parent, subtree_end: self.headings.len() as u32 });
                ancestors.push(index);
            }
            nodes.into()
        })[heading]
    }

    fn get_name_index(&self) -> &NameIndex {
        self.anchor_index.names.get_or_init(|| {
            let mut names = NameIndex::default();
            for heading in 0..self.headings.len() {
                let group = names.headings.entry(normalize_anchor(self.title(heading))).or_default();
                group.indices.push(heading);
                group.subtree_size += self.get_subtree_end(heading) - heading;
            }
            for block in &self.blocks {
                names.blocks.entry(self.text()[block.id].to_ascii_lowercase()).or_insert(*block);
            }
            names.into()
        })
    }

    /// Returns the index of the first heading after `heading` that is not its descendant, or the heading count.
    pub(super) fn get_subtree_end(&self, heading: usize) -> usize {
        self.get_heading_node(heading).subtree_end as usize
    }

    /// Returns the ancestors of `heading`, nearest first.
    pub fn list_ancestors(&self, heading: usize) -> impl Iterator<Item = usize> {
        let get_parent = |&child: &usize| self.get_heading_node(child).parent.map(|parent| parent as usize);
        std::iter::successors(get_parent(&heading), get_parent)
    }

    /// Resolves a link's `anchor` to the first matching section.
    pub fn resolve_anchor(&self, anchor: &str) -> Option<Section> {
        let names = self.get_name_index();
        if let Some(id) = anchor.strip_prefix('^') {
            return names.blocks.get(&id.to_ascii_lowercase()).copied().map(Section::Block);
        }
        let titles = anchor.split('#').map(str::trim).filter(|title| !title.is_empty());
        let matches: Vec<&HeadingGroup> =
            titles.map(|title| names.headings.get(&normalize_anchor(title))).collect::<Option<_>>()?;
        let (HeadingGroup { indices: candidates, .. }, ancestors) = matches.split_last()?;
        let has_ancestors = |&heading: &usize| {
            let mut parents = self.list_ancestors(heading);
            ancestors.iter().rev().all(|group| parents.any(|parent| group.indices.binary_search(&parent).is_ok()))
        };
        // A match is in the subtree of each title in the chain, so only the smallest set of subtrees is searched.
        let roots = &matches.iter().min_by_key(|group| group.subtree_size)?.indices;
        let search_subtree = |&root: &usize| {
            let [start, end] =
                [root, self.get_subtree_end(root)].map(|bound| candidates.partition_point(|&heading| heading < bound));
            candidates[start..end].iter().copied().find(has_ancestors)
        };
        roots.iter().find_map(search_subtree).map(Section::Heading)
    }
}
