//! Rewrites the links and paths in bases when a file is created, moved or merged, or a heading is moved or renamed, so
//! that each view keeps its rows.

use rustc_hash::FxHashSet;

use super::ChangeBuilder;
use crate::error::Result;
use crate::note::link::name_hash;
use crate::query::bases::blocks::BaseBlocks;
use crate::query::bases::references::{
    self, Reference, ReferenceKind, build_replacement_splices, find_base_references,
};
use crate::text::fold::normalize_key;
use crate::vault::{File, FileId, path};

/// Holds the targets of a link relative to its base and to the vault root. Each row resolves the link from its own
/// directory.
type ResolvedTargets = [Option<FileId>; 2];

pub(super) struct BaseLinkSnapshot {
    /// Each note has one item for each reference in its bases: the original targets if it is an affected link, else
    /// `None`.
    notes: Vec<(FileId, Vec<Option<ResolvedTargets>>)>,
    moved: Option<Move>,
}

struct Move {
    from: String,
    to: String,
    /// This is true if `from` is a file with a unique name.
    has_unique_name: bool,
}

impl Move {
    /// Returns the new text of `reference` if it is a path or a name that this move affects.
    fn remap_reference(&self, reference: &Reference) -> Option<String> {
        let [old_name, new_name] = [&self.from, &self.to].map(|path| path::name(path::without_md(path)));
        match reference.kind {
            ReferenceKind::Path if path::is_within(&normalize_key(&reference.text), &normalize_key(&self.from)) => {
                let remaining_components = reference.text.split('/').skip(self.from.split('/').count());
                Some([&*self.to].into_iter().chain(remaining_components).collect::<Vec<_>>().join("/"))
            }
            ReferenceKind::Name if self.has_unique_name && reference.text == old_name => Some(new_name.to_owned()),
            _ => None,
        }
    }
}

/// Holds the new target of a link, and its new anchor if the anchor changes.
pub(super) type Redirection = Option<(FileId, Option<String>)>;

impl ChangeBuilder<'_> {
    /// Records the link targets of the bases that reference one of `names` or the source path of `moved`.
    pub(super) fn snapshot_base_links(
        &mut self,
        names: &FxHashSet<u64>,
        moved: Option<(&str, &str)>,
    ) -> BaseLinkSnapshot {
        let name_hashes = names.iter().copied().chain(moved.map(|(from, _)| name_hash(from)));
        let snapshot_note = |builder: &Self, id: FileId| {
            let resolve_reference = |reference: &Reference| {
                Some(
                    builder.resolve_targets(reference.link_path().filter(|link| names.contains(&name_hash(link)))?, id),
                )
            };
            (
                id,
                find_base_references(&BaseBlocks::from_note(&builder.note(id))).iter().map(resolve_reference).collect(),
            )
        };
        let notes = self
            .vault
            .find_referencing_bases(name_hashes, references::collect_name_hashes)
            .into_iter()
            .map(|id| snapshot_note(self, id))
            .collect();
        let moved = moved.map(|(from, to)| Move {
            from: from.to_owned(),
            to: to.to_owned(),
            has_unique_name: self.vault.get_by_path(from).is_some_and(|file| self.vault.has_unique_name(file)),
        });
        BaseLinkSnapshot { notes, moved }
    }

    fn resolve_targets(&self, link_path: &str, source_id: FileId) -> ResolvedTargets {
        [&*self.file(source_id).path, ""].map(|source| Some(self.vault.resolve(link_path, source)?.id))
    }

    /// Rewrites each link in `snapshot` whose target has changed.
    pub(super) fn rewrite_base_links(&mut self, snapshot: BaseLinkSnapshot) -> Result<()> {
        self.edit_base_references(snapshot, |builder, source_id, link, before| {
            let after = builder.resolve_targets(link.link_path().unwrap_or_default(), source_id);
            let target = before[0].filter(|&target| after != before && after != [Some(target); 2]);
            Ok(target.map(|target| builder.format_base_link(source_id, link, Some(builder.file(target)), None)))
        })
    }

    /// Applies `redirect` to the anchor of each link to the note `from`. If the note is merged `into` another,
    /// references to its path and name are redirected too, and its own text is not modified.
    pub(super) fn redirect_bases(
        &mut self,
        from: FileId,
        into: Option<FileId>,
        redirect: impl Fn(Option<&str>) -> Result<Redirection>,
    ) -> Result<()> {
        let source_path = self.file(from).path.clone();
        let into = into.map(|into| self.file(into).path.clone());
        let mut snapshot = self.snapshot_base_links(
            &self.collect_name_hashes(&[from], None),
            into.as_deref().map(|into| (&*source_path, into)),
        );
        snapshot.notes.retain(|&(source_id, _)| into.is_none() || source_id != from);
        self.edit_base_references(snapshot, |builder, source_id, link, targets| {
            let redirection = if targets[0] == Some(from) { redirect(link.anchor())? } else { None };
            Ok(redirection.map(|(to, anchor)| {
                builder.format_base_link(source_id, link, (to != from).then(|| builder.file(to)), anchor.as_deref())
            }))
        })
    }

    fn edit_base_references(
        &mut self,
        snapshot: BaseLinkSnapshot,
        rewrite_link: impl Fn(&Self, FileId, &Reference, ResolvedTargets) -> Result<Option<String>>,
    ) -> Result<()> {
        for (id, original_targets) in snapshot.notes {
            let note = self.note(id);
            let blocks = BaseBlocks::from_note(&note);
            let mut changes = Vec::new();
            for (reference, targets) in find_base_references(&blocks).into_iter().zip(original_targets) {
                let new_text = match targets {
                    Some(targets) => {
                        self.divert_hidden_error(id, &reference.text, rewrite_link(self, id, &reference, targets))?
                    }
                    None => snapshot.moved.as_ref().and_then(|moved| moved.remap_reference(&reference)),
                };
                changes.extend(
                    new_text.filter(|new_text| *new_text != reference.text).map(|new_text| (reference, new_text)),
                );
            }
            if self.is_hidden(id) {
                self.retain_resolved_references(id, &mut changes);
            } else {
                self.change.links_updated += changes.len();
            }
            if !changes.is_empty() {
                self.edit(id, build_replacement_splices(&blocks, &changes))?;
            }
        }
        Ok(())
    }

    /// Returns the text of `link` with a new `target`, a new `anchor` or both.
    fn format_base_link(
        &self,
        source_id: FileId,
        link: &Reference,
        target: Option<&File>,
        anchor: Option<&str>,
    ) -> String {
        let old_path = link.link_path().unwrap_or_default();
        let format_target = |target: &File| {
            let needs_path = old_path.contains('/')
                || (self.is_hidden(source_id) && self.vault.has_hidden_file(name_hash(&target.path)));
            let new_path =
                if needs_path { path::without_md(&target.path) } else { self.vault.get_shortest_link(target) };
            let has_md_extension = [old_path, &*target.path].iter().all(|path| path.ends_with(".md"));
            format!("{new_path}{}", if has_md_extension { ".md" } else { "" })
        };
        let anchor = anchor.or(link.anchor()).map(|anchor| format!("#{anchor}"));
        target.map_or(old_path.to_owned(), format_target) + &anchor.unwrap_or_default()
    }
}
