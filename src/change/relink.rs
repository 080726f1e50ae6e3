//! Preserves link targets. Before files move, the target of each affected link is recorded as a [`LinkBinding`].
//! Afterwards, each link that no longer resolves unambiguously to its target is rewritten in its original style.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ChangeBuilder;
use crate::error::{CallError, ErrorCode, Result};
use crate::note::Note;
use crate::note::link::{Link, Syntax, name_hash};
use crate::note::splice::Splice;
use crate::vault::{File, FileId, path};

/// Specifies the required target of one link of a note.
#[derive(Clone)]
pub struct LinkBinding {
    /// This is an index into the note's links.
    pub link: usize,
    pub target: FileId,
    /// `None` preserves the link's current anchor.
    pub anchor: Option<String>,
    /// If true, the link is also rewritten when it resolves to `target` only by a tie-break.
    pub must_be_unambiguous: bool,
}

pub(super) type LinkBindings = BTreeMap<FileId, Vec<LinkBinding>>;

/// Holds the links whose targets are recorded and that are not rewritten yet. Their text may be stale, so none is
/// resolved again.
#[derive(Default)]
pub(super) struct LinkSnapshot {
    /// The keys are the source note and the link index.
    pub(super) bindings: BTreeMap<FileId, BTreeMap<usize, LinkBinding>>,
    /// Maps each recorded name hash to the notes that still have an unresolved link to it.
    unresolved_sources: FxHashMap<u64, BTreeSet<FileId>>,
}

impl LinkSnapshot {
    pub(super) fn into_bindings(self) -> LinkBindings {
        self.bindings.into_iter().map(|(source, bindings)| (source, bindings.into_values().collect())).collect()
    }

    /// Removes and returns the bindings of `source`, whose text is about to change.
    pub(super) fn take_bindings(&mut self, source: FileId) -> Vec<LinkBinding> {
        self.unresolved_sources.clear();
        self.bindings.remove(&source).unwrap_or_default().into_values().collect()
    }
}

impl ChangeBuilder<'_> {
    pub(super) fn collect_name_hashes(&self, moved_ids: &[FileId], new_path: Option<&str>) -> FxHashSet<u64> {
        moved_ids.iter().map(|&id| &*self.file(id).path).chain(new_path).map(name_hash).collect()
    }

    /// Records in `deferred.links` the targets of the links in the `moved_ids` files, and of the links to their names
    /// or to the name of `new_path`. Returns each visited note, and whether one of those links in it is unresolved.
    pub(super) fn snapshot_links(&mut self, moved_ids: &[FileId], new_path: Option<&str>) -> Vec<(FileId, bool)> {
        let names = self.collect_name_hashes(moved_ids, new_path);
        let moved_ids: BTreeSet<FileId> = moved_ids.iter().copied().collect();
        let vault = &*self.vault;
        let snapshot = &mut self.deferred.links;
        let mut sources = moved_ids.clone();
        for &name in &names {
            match snapshot.unresolved_sources.insert(name, BTreeSet::new()) {
                Some(unresolved_ids) => sources.extend(unresolved_ids),
                None => sources.extend(vault.get_linking_note_ids(name)),
            }
        }
        let snapshot_source = |source: &File| {
            let bindings = snapshot.bindings.entry(source.id).or_default();
            let is_moved = moved_ids.contains(&source.id);
            let mut has_unresolved_link = false;
            for (index, link) in source.links().iter().enumerate() {
                if !(is_moved || names.contains(&link.name)) || link.path().is_empty() || bindings.contains_key(&index)
                {
                    continue;
                }
                if let Some(target) = vault.resolve_link(link, source) {
                    bindings.insert(
                        index,
                        LinkBinding {
                            link: index,
                            target: target.id,
                            anchor: None,
                            must_be_unambiguous: vault.resolves_unambiguously(link.path(), &source.path, target),
                        },
                    );
                } else {
                    has_unresolved_link = true;
                    snapshot.unresolved_sources.entry(link.name).and_modify(|ids| _ = ids.insert(source.id));
                }
            }
            (source.id, has_unresolved_link)
        };
        sources.into_iter().filter_map(|id| vault.get(id)).map(snapshot_source).collect()
    }

    /// Records the notes with an unresolved link among `sources`, a result of [`ChangeBuilder::snapshot_links`].
    /// Undoing the move must leave their links unchanged, as the move did.
    pub(super) fn record_unresolved_sources(&mut self, sources: Vec<(FileId, bool)>) {
        let unresolved_sources = sources.into_iter().filter(|&(_, has_unresolved_link)| has_unresolved_link);
        let paths: Vec<String> = unresolved_sources.map(|(id, _)| self.file(id).path.to_string()).collect();
        self.change.unresolved_sources.extend(paths);
    }

    pub(super) fn rewrite_links(&mut self, bindings: LinkBindings) -> Result<()> {
        let mut retitled_notes = FxHashMap::default();
        for (source, bindings) in bindings.into_iter().filter(|(_, bindings)| !bindings.is_empty()) {
            let Some(before) = self.file(source).note().cloned() else { continue };
            self.rebind_links(source, &bindings, Vec::new())?;
            let after = self.note(source);
            let heading_count = before.headings.len();
            if after.headings.len() == heading_count
                && (0..heading_count).any(|index| before.title(index) != after.title(index))
            {
                retitled_notes.insert(source, (before, after));
            }
        }
        self.rewrite_heading_anchors(&retitled_notes)
    }

    /// Rewrites the anchors of links to headings whose titles changed because a link in them was rewritten.
    /// `retitled_notes` has each such note before and after that rewrite.
    fn rewrite_heading_anchors(&mut self, retitled_notes: &FxHashMap<FileId, (Rc<Note>, Rc<Note>)>) -> Result<()> {
        let names: FxHashSet<u64> = retitled_notes.keys().map(|&id| name_hash(&self.file(id).path)).collect();
        let linking_ids = names.iter().flat_map(|&name| self.vault.find_linking_notes(name)).map(|file| file.id);
        for source in linking_ids.chain(retitled_notes.keys().copied()).collect::<BTreeSet<_>>() {
            let file = self.file(source);
            let Some(note) = file.note() else { continue };
            let create_binding = |(index, link): (usize, &Link)| {
                let anchor = link.get_anchor(note.text())?;
                let target = self.vault.resolve_link(link, file)?.id;
                // An edit of a visible note must not depend on a hidden one.
                let (before, after) =
                    retitled_notes.get(&target).filter(|_| self.is_hidden(source) || !self.is_hidden(target))?;
                Some(LinkBinding {
                    link: index,
                    target,
                    anchor: Some(before.translate_anchor(&anchor, after)?),
                    must_be_unambiguous: false,
                })
            };
            let bindings: Vec<LinkBinding> = note.links.iter().enumerate().filter_map(create_binding).collect();
            self.rebind_links(source, &bindings, Vec::new())?;
        }
        Ok(())
    }

    /// Rewrites the links of `source` to satisfy `bindings`. `all_splices` has further splices to apply, which must
    /// contain no links.
    pub fn rebind_links(
        &mut self,
        source: FileId,
        bindings: &[LinkBinding],
        mut all_splices: Vec<Splice>,
    ) -> Result<()> {
        if self.is_hidden(source) {
            return self.rewrite_hidden_links(source, bindings);
        }
        let file = self.file(source).clone();
        let Some(note) = file.note() else { return Ok(()) };
        for binding in bindings {
            let splices = self.build_link_splices(&note.links[binding.link], note.text(), &file, binding)?;
            self.change.links_updated += usize::from(!splices.is_empty());
            all_splices.extend(splices);
        }
        if all_splices.is_empty() {
            return Ok(());
        }
        self.edit(source, all_splices)?;
        let after = self.file(source);
        let resolves_to_target = |binding: &LinkBinding| {
            self.vault
                .resolve_link(&after.links()[binding.link], after)
                .is_some_and(|resolved_file| resolved_file.id == binding.target)
        };
        if after.links().len() == note.links.len() && bindings.iter().all(resolves_to_target) {
            Ok(())
        } else {
            Err(link_rewrite_error())
        }
    }

    /// Returns the splices that make `link` satisfy `binding` from `source`. `text` is the text of the note that
    /// currently contains `link`.
    pub(super) fn build_link_splices(
        &self,
        link: &Link,
        text: &str,
        source: &File,
        binding: &LinkBinding,
    ) -> Result<Vec<Splice>> {
        let target = self.file(binding.target);
        let resolves_to_target = match link.syntax {
            Syntax::Path => {
                *link.target == *target.path
                    || (!binding.must_be_unambiguous
                        && self.vault.resolve_link(link, source).is_some_and(|to| to.id == target.id))
            }
            _ if link.path().is_empty() => source.id == target.id,
            _ if binding.must_be_unambiguous => self.vault.resolves_unambiguously(link.path(), &source.path, target),
            _ => self.vault.resolve_link(link, source).is_some_and(|resolved_file| resolved_file.id == target.id),
        };
        let anchor = binding.anchor.as_deref().filter(|&anchor| link.get_anchor(text).as_deref() != Some(anchor));
        if resolves_to_target && anchor.is_none() {
            return Ok(Vec::new());
        }
        let path = if resolves_to_target {
            None
        } else {
            Some(self.format_link_path(link, source, target).ok_or_else(link_rewrite_error)?)
        };
        link.rewrite(text, path.as_deref(), anchor).ok_or_else(link_rewrite_error)
    }

    fn format_link_path(&self, link: &Link, source: &File, target: &File) -> Option<String> {
        if link.syntax == Syntax::Path {
            return Some(target.path.to_string());
        }
        let old_path = link.path();
        let full_path = &*target.path;
        let relative_path = path::relative(path::parent(&source.path), full_path);
        let is_vault_relative = self.vault.config.link_format() == "relative";
        let candidates = match old_path {
            _ if old_path.starts_with('/') => vec![format!("/{full_path}")],
            _ if old_path.starts_with("./") && !relative_path.starts_with("../") => vec![format!("./{relative_path}")],
            _ if old_path.starts_with('.') && old_path.contains("./") || is_vault_relative => {
                vec![relative_path.clone(), format!("./{relative_path}")]
            }
            _ if old_path.contains('/') => vec![full_path.to_owned()],
            _ => self.vault.has_unique_name(target).then(|| path::name(full_path).to_owned()).into_iter().collect(),
        };
        let has_extension =
            path::without_md(old_path) != old_path || (old_path.is_empty() && link.syntax == Syntax::Markdown);
        let candidates = candidates
            .into_iter()
            .chain([full_path.to_owned(), path::name(full_path).to_owned()])
            .filter(|candidate| !candidate.contains(['#', '|']));
        let candidates: Vec<String> = candidates
            .flat_map(|candidate| [(!has_extension).then(|| path::without_md(&candidate).to_owned()), Some(candidate)])
            .flatten()
            .collect();
        let unambiguous_path =
            candidates.iter().find(|candidate| self.vault.resolves_unambiguously(candidate, &source.path, target));
        let find_resolving_path = || {
            candidates.iter().find(|candidate| {
                self.vault.resolve(candidate, &source.path).is_some_and(|resolved_file| resolved_file.id == target.id)
            })
        };
        unambiguous_path.or_else(find_resolving_path).cloned()
    }
}

/// Returns an error that names no file, because the file may be hidden from the client.
pub(super) fn link_rewrite_error() -> CallError {
    ErrorCode::Conflict.with_message("A link could not be rewritten to keep its target, for example because a folder name contains #, | or brackets. Choose another name or path.")
}
