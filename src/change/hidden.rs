//! Maintains links in notes that are hidden from the client. Nothing here fails a call, counts toward a limit or adds
//! an op before the builder is finished, so no reply depends on a hidden note. The owner gets a notice instead.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::diff::merge;
use super::shadowed::ShadowedLinks;
use super::{Change, ChangeBuilder, LinkBinding, Op, TextEdit};
use crate::error::Result;
use crate::host::HostRequest;
use crate::note::Note;
use crate::note::link::name_hash;
use crate::note::splice::{Splice, apply_splices};
use crate::query::bases::blocks::BaseBlocks;
use crate::query::bases::references::{Reference, ReferenceKind, find_base_references};
use crate::text::truncate_with_ellipsis;
use crate::vault::{File, FileId};

const MAX_NOTICE_ITEMS: usize = 20;

#[derive(Default)]
pub(super) struct HiddenLinks {
    /// These hidden notes have been edited in the catalogue.
    edited: BTreeSet<FileId>,
    /// Maps each path to the links that could not be maintained and the reason.
    problems: RefCell<BTreeMap<String, BTreeSet<String>>>,
    /// These name hashes were passed to [`ChangeBuilder::record_unresolved_hidden_links`].
    recorded_names: FxHashSet<u64>,
    /// This is the subset of `recorded_names` that no file or directory had before the change.
    new_names: FxHashSet<u64>,
    /// Each item is the note and link index of a link that was unresolved before the change.
    unresolved: FxHashSet<(FileId, usize)>,
}

impl ChangeBuilder<'_> {
    pub(super) fn is_hidden(&self, id: FileId) -> bool {
        self.vault.is_hidden(self.file(id))
    }

    /// Adds `problem` with the hidden file at `path` to the owner's notice.
    pub fn report_hidden_problem(&self, path: &str, problem: String) {
        self.hidden.problems.borrow_mut().entry(path.to_owned()).or_default().insert(problem);
    }

    /// Returns `result`, except that an error about the link `target` in a hidden `source` is reported to the owner.
    pub(super) fn divert_hidden_error<T: Default>(&self, source: FileId, target: &str, result: Result<T>) -> Result<T> {
        if result.is_ok() || !self.is_hidden(source) {
            return result;
        }
        let problem = format!("the link to \"{}\" cannot be rewritten", truncate_with_ellipsis(target, 100));
        self.report_hidden_problem(&self.file(source).path, problem);
        Ok(T::default())
    }

    /// Records the unresolved links in hidden notes that may resolve once the files in `moved_ids` or a new file are at
    /// `new_path`. Later steps of the change leave them unchanged.
    pub(super) fn record_unresolved_hidden_links(&mut self, moved_ids: &[FileId], new_path: &str) {
        if self.vault.visibility().is_none() {
            return;
        }
        let paths = moved_ids.iter().map(|&id| &*self.file(id).path).chain([new_path]);
        let mut names: FxHashSet<u64> = paths.map(name_hash).collect();
        names.retain(|&name| self.hidden.recorded_names.insert(name));
        let vault = &*self.vault;
        self.hidden.new_names.extend(names.iter().filter(|&&name| vault.find_by_name(name).next().is_none()));
        let sources =
            names.iter().flat_map(|&name| vault.find_linking_notes(name)).filter(|source| vault.is_hidden(source));
        for source in sources.map(|source| (source.id, source)).collect::<BTreeMap<_, _>>().into_values() {
            let links = source.links().iter().enumerate();
            let unresolved =
                links.filter(|(_, link)| names.contains(&link.name) && vault.resolve_link(link, source).is_none());
            self.hidden.unresolved.extend(unresolved.map(|(index, _)| (source.id, index)));
        }
    }

    /// Implements [`ChangeBuilder::rebind_links`] for a hidden `source`.
    pub(super) fn rewrite_hidden_links(&mut self, source: FileId, bindings: &[LinkBinding]) -> Result<()> {
        let file = self.file(source).clone();
        let Some(note) = file.note() else { return Ok(()) };
        let mut splices = Vec::new();
        let mut rewritten = Vec::new();
        for binding in bindings.iter().filter(|binding| !self.hidden.unresolved.contains(&(source, binding.link))) {
            let link = &note.links[binding.link];
            let result = self.build_link_splices(link, note.text(), &file, binding);
            let link_splices = self.divert_hidden_error(source, &link.target, result)?;
            if !link_splices.is_empty() {
                rewritten.push(binding);
            }
            splices.extend(link_splices);
        }
        if splices.is_empty() {
            return Ok(());
        }
        self.edit_hidden_note(source, splices);
        let edited = self.file(source);
        let is_resolved = |binding: &&LinkBinding| {
            self.vault
                .resolve_link(&edited.links()[binding.link], edited)
                .is_some_and(|target| target.id == binding.target)
        };
        if edited.links().len() != note.links.len() || !rewritten.iter().all(is_resolved) {
            for binding in rewritten {
                let target = &note.links[binding.link].target;
                self.divert_hidden_error::<()>(source, target, Err(super::relink::link_rewrite_error()))?;
            }
            self.vault.upsert_file(&file.path, file.stat, file.contents.clone());
        }
        Ok(())
    }

    /// Removes from `changes` the references of a hidden note's bases that named no file before the change, and the
    /// file names that a hidden file still has.
    pub(super) fn retain_resolved_references(&self, id: FileId, changes: &mut Vec<(Reference, String)>) {
        let Some(original) = self.get_original_file(id).note() else { return };
        let is_new = |reference: &Reference| {
            self.hidden.new_names.contains(&name_hash(reference.link_path().unwrap_or(&reference.text)))
        };
        let unresolved = find_base_references(&BaseBlocks::from_note(original)).into_iter().filter(is_new);
        let unresolved: FxHashSet<String> = unresolved.map(|reference| reference.text).collect();
        changes.retain(|(reference, _)| {
            let is_shared_name =
                reference.kind == ReferenceKind::Name && self.vault.has_hidden_file(name_hash(&reference.text));
            !is_shared_name && !unresolved.contains(&reference.text)
        });
    }

    /// Implements [`ChangeBuilder::edit`] for a hidden note.
    pub(super) fn edit_hidden_note(&mut self, id: FileId, splices: Vec<Splice>) {
        let note = self.note(id);
        match apply_splices(note.text(), splices) {
            Some(text) => self.upsert_hidden_note(id, note.to_raw_text(&text).into_owned()),
            None => self.report_hidden_problem(&self.file(id).path, "its links overlap".to_owned()),
        }
    }

    fn upsert_hidden_note(&mut self, id: FileId, raw_text: String) {
        let file = self.file(id).clone();
        match self.upsert_note(&file.path, file.stat, raw_text) {
            Ok(_) => _ = self.hidden.edited.insert(id),
            Err(_) => self.report_hidden_problem(&file.path, "it would exceed the size limit".to_owned()),
        }
    }

    /// Reverts the link maintenance `edit` of an earlier change in the hidden note at `path`. Call it after the
    /// other ops are reverted, which has already maintained the links to files that moved back.
    pub fn revert_hidden_edit(&mut self, path: &str, edit: &TextEdit) {
        let reverted = self.vault.get_by_path(path).and_then(|file| {
            let after = edit.get_edited_text();
            let text = if self.get_original_file(file.id).note()?.raw_text() == after {
                edit.before.clone()
            } else {
                merge(&after, &edit.before, &file.note()?.raw_text())?
            };
            Some((file.id, text))
        });
        match reverted {
            Some((id, text)) => self.upsert_hidden_note(id, text),
            None => self.report_hidden_problem(path, "it was edited, moved or deleted after the undone change".into()),
        }
    }

    fn get_original_file(&self, id: FileId) -> &File {
        self.vault.get_original(id).unwrap_or(self.file(id))
    }

    /// Restores each edited hidden note for which `find_problem(path, original, edited)` returns a reason.
    pub fn discard_hidden_edits(&mut self, find_problem: impl Fn(&Self, &str, &Note, &Note) -> Option<&'static str>) {
        for id in self.hidden.edited.clone() {
            let original = self.get_original_file(id).clone();
            let edited = self.note(id);
            let Some(note) = original.note().filter(|note| note.text() != edited.text()) else { continue };
            let Some(reason) = find_problem(self, &original.path, note, &edited) else { continue };
            let changed = note.links.iter().zip(&edited.links).filter(|(old, new)| old.target != new.target);
            let mut problems: Vec<String> = changed
                .map(|(old, _)| format!("the link to \"{}\" {reason}", truncate_with_ellipsis(&old.target, 100)))
                .collect();
            if problems.is_empty() {
                problems.push(format!("a reference {reason}"));
            }
            problems.into_iter().for_each(|problem| self.report_hidden_problem(&original.path, problem));
            self.vault.upsert_file(&original.path, original.stat, original.contents.clone());
        }
    }

    /// Rolls back the transaction. If the change does anything that the client can see, appends one op for each edited
    /// hidden note and the owner's notice.
    pub(super) fn finish_with_hidden_edits(mut self) -> Change {
        let mut updated_paths: Vec<Rc<str>> = Vec::new();
        let is_empty = self.change.ops.is_empty() && self.change.state_renames.is_empty();
        for &id in self.hidden.edited.iter().filter(|_| !is_empty) {
            let original = self.get_original_file(id);
            let Some(note) = original.note() else { continue };
            let mut edit = TextEdit::new(note.raw_text().into_owned(), &self.note(id).raw_text());
            edit.is_hidden = true;
            if !edit.is_empty() {
                let path = original.path.clone();
                self.change.ops.push(Op::Edit { path: path.to_string(), edit });
                updated_paths.push(path);
            }
        }
        updated_paths.sort();
        let shadowed = ShadowedLinks::collect(self.vault);
        self.change.undo_log = self.vault.rollback_transaction();
        for (path, problem) in shadowed.compare(self.vault) {
            self.report_hidden_problem(&path, problem);
        }
        let problems = self.hidden.problems.take().into_iter();
        let problems = problems.map(|(path, problems)| format!("{path} ({})", format_list(problems.into_iter())));
        let sentences = [
            ("Links were updated in notes that are hidden from a client: ", format_list(updated_paths.into_iter())),
            ("After a change by a restricted client, check the links in: ", format_list(problems)),
        ];
        let sentences = sentences.iter().filter(|(_, list)| !list.is_empty());
        let messages = sentences.map(|(prefix, list)| HostRequest::Notify { message: format!("{prefix}{list}.") });
        self.change.post_commit_requests.extend(messages);
        self.change
    }
}

/// Joins the first `MAX_NOTICE_ITEMS` of `items`, and counts the rest.
fn format_list(items: impl ExactSizeIterator<Item = impl ToString>) -> String {
    let omitted_count = items.len().saturating_sub(MAX_NOTICE_ITEMS);
    let listed_items = items.take(MAX_NOTICE_ITEMS).map(|item| item.to_string());
    listed_items.chain((omitted_count > 0).then(|| format!("and {omitted_count} more"))).collect::<Vec<_>>().join(", ")
}
