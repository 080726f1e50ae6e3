//! Checks links in visible notes that resolve to a hidden file in Obsidian. The client sees them as unresolved, or as
//! links to a visible file of the same name, so its change can alter their real target. This finds those cases for the
//! owner.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::note::link::name_hash;
use crate::text::truncate_with_ellipsis;
use crate::vault::{FileId, Vault};

/// Maps a source, a link path and the hidden file that it resolves to, to whether the client sees it resolve elsewhere.
type HiddenTargets = BTreeMap<(FileId, String, FileId), bool>;

/// Records the hidden link targets after a change.
#[derive(Default)]
pub(super) struct ShadowedLinks {
    /// The sources are the files that the change modifies, and those that link to a name that it adds or removes.
    sources: BTreeSet<FileId>,
    paths: BTreeMap<FileId, Rc<str>>,
    link_paths: FxHashSet<String>,
    targets: HiddenTargets,
}

impl ShadowedLinks {
    /// Records the state after the change. The caller must invoke it before the transaction is rolled back.
    pub(super) fn collect(vault: &mut Vault) -> ShadowedLinks {
        if vault.visibility().is_none() {
            return ShadowedLinks::default();
        }
        let mut sources = BTreeSet::new();
        let mut names = FxHashSet::default();
        for (before, after) in vault.changed_files() {
            sources.extend(before.or(after).map(|file| file.id));
            if before.map(|file| &file.path) != after.map(|file| &file.path) {
                names.extend(before.into_iter().chain(after).map(|file| name_hash(&file.path)));
            }
        }
        names.retain(|&name| vault.has_hidden_file(name));
        sources.extend(names.into_iter().flat_map(|name| vault.get_linking_note_ids(name)));
        let list_files = || sources.iter().filter_map(|&id| vault.get(id)).filter(|file| !vault.is_hidden(file));
        let paths = list_files().map(|file| (file.id, file.path.clone())).collect();
        let links = list_files().flat_map(|file| file.links()).filter(|link| vault.has_hidden_file(link.name));
        let link_paths = links.map(|link| link.path().to_owned()).collect();
        ShadowedLinks { targets: find_hidden_targets(vault, &sources), sources, paths, link_paths }
    }

    /// Returns the path of each note with a link whose real target has changed, and a description. The caller must
    /// invoke it after the transaction is rolled back.
    pub(super) fn compare(self, vault: &mut Vault) -> Vec<(Rc<str>, String)> {
        let before = find_hidden_targets(vault, &self.sources);
        // A link that the client has deleted is not reported.
        let removed_targets = before.iter().filter(|&(link, &is_shadowed)| {
            !self.targets.contains_key(link) && (is_shadowed || self.link_paths.contains(&link.1))
        });
        let added_targets =
            self.targets.iter().filter(|&(link, &is_shadowed)| is_shadowed && !before.contains_key(link));
        let changed =
            removed_targets.map(|(link, _)| (link, "no longer")).chain(added_targets.map(|(link, _)| (link, "now")));
        let describe_change = |((source, link_path, target), adverb): (&(FileId, String, FileId), &str)| {
            let link_path = truncate_with_ellipsis(link_path, 100);
            let target = &vault.get(*target)?.path;
            Some((
                self.paths.get(source)?.clone(),
                format!("the link to \"{link_path}\" {adverb} resolves to {target}"),
            ))
        };
        changed.filter_map(describe_change).collect()
    }
}

fn find_hidden_targets(vault: &mut Vault, sources: &BTreeSet<FileId>) -> HiddenTargets {
    let mut links = Vec::new();
    for source in sources.iter().filter_map(|&id| vault.get(id)).filter(|file| !vault.is_hidden(file)) {
        let candidates = source.links().iter().enumerate().filter(|(_, link)| vault.has_hidden_file(link.name));
        links.extend(candidates.map(|(index, link)| (source.id, index, vault.resolve_link(link, source).is_some())));
    }
    if links.is_empty() {
        return HiddenTargets::new();
    }
    let visibility = vault.set_visibility(None);
    let resolve = |(id, index, is_shadowed): (FileId, usize, bool)| {
        let source = vault.get(id)?;
        let link = &source.links()[index];
        Some(((id, link.path().to_owned(), vault.resolve_link(link, source)?.id), is_shadowed))
    };
    let mut targets: HiddenTargets = links.into_iter().filter_map(resolve).collect();
    vault.set_visibility(visibility);
    targets.retain(|&(_, _, target), _| vault.get(target).is_some_and(|file| vault.is_hidden(file)));
    targets
}
