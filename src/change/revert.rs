//! Builds an undo as a new change: the inverse of each op, adapted to the current state of the vault.

use rustc_hash::{FxHashMap, FxHashSet};

use super::diff::{find_added_lines, merge};
use super::journal::Record;
use super::{ChangeBuilder, Deferral, Op};
use crate::error::{CallError, ErrorCode, Result};
use crate::host::{Entry, EntryKind};
use crate::note::{Note, decode};
use crate::text::find_containing_span;
use crate::vault::{Contents, FileId, path};

/// Maps each note whose edit has been reverted to the indices of the links on lines that were written after the change.
/// Its other links have their original text again, which is correct once all moves are reverted.
type RevertedFiles = FxHashMap<FileId, FxHashSet<usize>>;

/// Returns the indices of the links of `note` on lines that `original`, an earlier text of its file, lacks.
fn find_added_links(note: &Note, original: &str) -> FxHashSet<usize> {
    if note.raw_text() == original {
        return FxHashSet::default();
    }
    let added_lines = find_added_lines(Note::parse(note.format, original.to_owned()).text(), note.text());
    let is_added = |&index: &usize| find_containing_span(&added_lines, note.links[index].span.start()).is_some();
    (0..note.links.len()).filter(is_added).collect()
}

fn undo_conflict_error(path: &str, description: &str) -> CallError {
    ErrorCode::Conflict.with_message(format!(
        "{path} {description} since that change, so undoing it would lose work. Read it, and edit it by hand."
    ))
}

impl ChangeBuilder<'_> {
    /// Adds the inverse of `record`. `external_entries` has the entry of each of its paths that the catalogue excludes.
    pub fn revert(&mut self, record: &Record, external_entries: &[&Entry]) -> Result<()> {
        let find_external_entry = |path: &str| external_entries.iter().copied().find(|entry| entry.path == path);
        let mut reverted = RevertedFiles::default();
        let unresolved_sources: FxHashSet<&str> = record.unresolved_sources.iter().map(String::as_str).collect();
        self.start_merging();
        self.set_deferral(Some(Deferral::LinkRewrites))?;
        for op in record.ops.iter().rev().map(Op::inverse) {
            let is_restore = matches!(&op, Op::Rename { from, .. } if find_external_entry(from).is_some());
            if is_restore || matches!(op, Op::Create { .. } | Op::Remove { .. }) {
                self.apply_deferred_edits()?;
            }
            match &op {
                Op::CreateDirectory { path } => self.create_directories(path),
                Op::RemoveDirectory { path } => {
                    if self.vault.list_children(path).next().is_none() {
                        self.vault.remove(path);
                        self.change.ops.push(op);
                    }
                }
                Op::Create { path, text } => {
                    _ = self.create_without_relinking(self.require_unused_path(path)?, text.clone())?
                }
                Op::Remove { path, text } if let Some(entry) = find_external_entry(path) => {
                    if entry.bytes.as_deref() == Some(text.as_bytes()) {
                        self.change.ops.push(op);
                    }
                }
                Op::Remove { path, text } => match self.get_raw_text(path)? {
                    (id, current_text) if current_text == *text => self.remove(id, op),
                    _ => return Err(undo_conflict_error(path, "has been edited")),
                },
                Op::Edit { path, edit } if let Some(entry) = find_external_entry(path) => {
                    let current_text = entry
                        .bytes
                        .clone()
                        .and_then(|bytes| decode(bytes).ok())
                        .ok_or_else(|| undo_conflict_error(path, "has gone"))?;
                    let merged = merge(&edit.before, &edit.get_edited_text(), &current_text)
                        .ok_or_else(|| undo_conflict_error(path, "has been edited"))?;
                    self.change
                        .ops
                        .push(Op::Edit { path: path.clone(), edit: super::TextEdit::new(current_text, &merged) });
                }
                Op::Edit { path, edit } => {
                    let id = self.get_raw_text(path)?.0;
                    let bindings = self.deferred.links.take_bindings(id);
                    self.rebind_links(id, &bindings, Vec::new())?;
                    let current_text = self.get_raw_text(path)?.1;
                    let original = edit.get_edited_text();
                    let reverted_text = if current_text == edit.before {
                        Some(original.clone())
                    } else {
                        merge(&edit.before, &original, &current_text)
                    };
                    self.replace_text(
                        id,
                        reverted_text.ok_or_else(|| undo_conflict_error(path, "has been edited in the same lines"))?,
                    )?;
                    reverted.insert(id, find_added_links(&self.note(id), &original));
                }
                Op::Rename { from, to } if let Some(entry) = find_external_entry(from) => {
                    self.restore_from_trash(entry, self.require_unused_path(to)?)?
                }
                Op::Rename { from, to } => self.revert_move(from, to, &reverted, &unresolved_sources)?,
            }
        }
        self.finish_merging()
    }

    fn get_raw_text(&self, path: &str) -> Result<(FileId, String)> {
        let file =
            self.vault.get_by_path(path).ok_or_else(|| undo_conflict_error(path, "has been moved or deleted"))?;
        Ok((
            file.id,
            file.note().ok_or_else(|| undo_conflict_error(path, "has become unreadable"))?.raw_text().into_owned(),
        ))
    }

    fn require_unused_path<'p>(&self, path: &'p str) -> Result<&'p str> {
        let exists = self.vault.find_by_key(path).next().is_some() || self.vault.has_directory(path);
        if exists { Err(undo_conflict_error(path, "has been created")) } else { Ok(path) }
    }

    fn restore_from_trash(&mut self, trash_entry: &Entry, to: &str) -> Result<()> {
        if trash_entry.kind != EntryKind::File {
            return Err(ErrorCode::Conflict
                .with_message(format!("{to} is no longer in the vault's trash, so it cannot be restored.")));
        }
        self.create_directories(path::parent(to));
        self.change.ops.push(Op::Rename { from: trash_entry.path.clone(), to: to.to_owned() });
        match trash_entry.bytes.clone().filter(|_| path::format(to).is_some()).and_then(|bytes| decode(bytes).ok()) {
            Some(text) => self.upsert_note(to, trash_entry.stat, text)?,
            None => self.vault.upsert_file(to, trash_entry.stat, Contents::NotLoaded),
        };
        Ok(())
    }

    /// Reverts a move. Links that were added after it keep their targets.
    fn revert_move(
        &mut self,
        from: &str,
        to: &str,
        reverted: &RevertedFiles,
        unresolved_sources: &FxHashSet<&str>,
    ) -> Result<()> {
        let moved_ids = self.list_file_ids(from);
        if moved_ids.is_empty() && !self.vault.has_directory(from) {
            return Err(undo_conflict_error(from, "has been moved or deleted"));
        }
        if !crate::text::fold::keys_equal(from, to) {
            self.require_unused_path(to)?;
        }
        let sources = self.snapshot_links(&moved_ids, self.vault.get_by_path(from).map(|_| to));
        self.move_without_relinking(from, to);
        for (source, _) in sources {
            // The record stores its unresolved sources by their paths before the move.
            let is_unresolved_source = unresolved_sources.contains(&*self.file(source).path);
            self.deferred.links.bindings.entry(source).or_default().retain(|index, binding| {
                binding.must_be_unambiguous = false;
                !is_unresolved_source && reverted.get(&source).is_none_or(|added_links| added_links.contains(index))
            });
        }
        self.apply_unless_deferred(Deferral::LinkRewrites)
    }
}
