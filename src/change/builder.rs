//! Builds a change. Each step is applied to the catalogue in a transaction, so that the next step sees its result. The
//! transaction is rolled back before any other call runs.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::deferred::{Deferral, DeferredEdits};
use super::hidden::HiddenLinks;
use super::purge::PurgePlan;
use super::{Op, TextEdit};
use crate::error::{ErrorCode, Result};
use crate::host::{FileStat, HostRequest};
use crate::limits::{MAX_ADDED_BYTES, MAX_FILE_BYTES};
use crate::note::Note;
use crate::note::splice::{Splice, apply_splices};
use crate::vault::{Contents, File, FileId, UndoLog, Vault, path};
use crate::warning::Warning;

/// This prefix starts the signature of a change with [`Change::merges_edits`].
pub const MERGED_SIGNATURE_PREFIX: &str = "merged-";

pub struct ChangeBuilder<'a> {
    pub(super) vault: &'a mut Vault,
    pub change: Change,
    pub(super) hidden: HiddenLinks,
    /// Maps each file to the index of the op that has its latest text, while further edits can be merged into that op.
    open_ops: FxHashMap<FileId, usize>,
    /// This is the length of `change.ops` after the latest move. An op with a lower index may have an outdated path.
    move_barrier: usize,
    pub(super) deferred: DeferredEdits,
    /// Disables [`ChangeBuilder::start_merging`], to reproduce the ops of a proposal whose signature has no prefix.
    pub keeps_step_order: bool,
    added_bytes: usize,
}

#[derive(Default)]
pub struct Change {
    pub ops: Vec<Op>,
    /// Replaying this log applies the effect of the ops to the catalogue.
    pub undo_log: UndoLog,
    pub links_updated: usize,
    /// The warnings describe the references that the change breaks. The preview and the reply list them.
    pub warnings: Vec<Warning>,
    /// These are the versions of the notes that the change moves to the trash.
    trashed_versions: Vec<String>,
    /// See [`super::journal::Record::unresolved_sources`].
    pub unresolved_sources: BTreeSet<String>,
    /// See [`super::journal::Record::state_renames`].
    pub state_renames: Vec<super::journal::StateRename>,
    pub purge_plan: PurgePlan,
    /// These requests are sent to the host after the commit.
    pub post_commit_requests: Vec<HostRequest>,
    /// If true, the journal keeps no record of the change.
    pub skips_journal: bool,
    /// This is true if the edits of a note are merged across moves. See [`ChangeBuilder::start_merging`].
    pub(super) merges_edits: bool,
}

impl Change {
    /// Returns a hash that is equal for two changes with the same effect, regardless of line numbers.
    pub fn compute_signature(&self) -> String {
        let canonical_diff = super::diff::render_canonical_diff(&self.ops) + &self.trashed_versions.concat();
        let prefix = if self.merges_edits { MERGED_SIGNATURE_PREFIX } else { "" };
        format!("{prefix}{:032x}", xxhash_rust::xxh3::xxh3_128(canonical_diff.as_bytes()))
    }
}

impl<'a> ChangeBuilder<'a> {
    pub fn new(vault: &'a mut Vault) -> Self {
        vault.begin_transaction();
        ChangeBuilder {
            vault,
            change: Change::default(),
            hidden: HiddenLinks::default(),
            open_ops: FxHashMap::default(),
            move_barrier: 0,
            deferred: DeferredEdits::default(),
            keeps_step_order: false,
            added_bytes: 0,
        }
    }

    /// Enables merging: each note then has one edit op even if moves occur between its edits, and edits can be
    /// deferred.
    pub fn start_merging(&mut self) {
        self.change.merges_edits = !self.keeps_step_order;
    }

    /// Applies deferred edits, and removes the ops that merging has emptied.
    pub fn finish_merging(&mut self) -> Result<()> {
        self.set_deferral(None)?;
        self.remove_empty_edits();
        Ok(())
    }

    fn remove_empty_edits(&mut self) {
        self.change.ops.retain(|op| !matches!(op, Op::Edit { edit, .. } if edit.is_empty()));
        self.open_ops.clear();
        self.move_barrier = 0;
    }

    pub fn finish(mut self) -> Change {
        self.remove_empty_edits();
        self.finish_with_hidden_edits()
    }

    pub fn vault(&self) -> &Vault {
        self.vault
    }

    pub fn file(&self, id: FileId) -> &File {
        self.vault.get(id).expect("the file id belongs to the vault")
    }

    pub fn note(&self, id: FileId) -> Rc<Note> {
        self.file(id).note().expect("the note is loaded").clone()
    }

    pub fn edit(&mut self, id: FileId, splices: Vec<Splice>) -> Result<()> {
        if self.is_hidden(id) {
            self.edit_hidden_note(id, splices);
            return Ok(());
        }
        let note = self.note(id);
        let splices = self.validate_splices(id, splices)?;
        let overlap_error = || {
            ErrorCode::Conflict
                .with_message("Two edits of this change overlap in one note. Apply them in separate calls.")
        };
        let text = apply_splices(note.text(), splices).ok_or_else(overlap_error)?;
        self.count_added_bytes(text.len().saturating_sub(note.text().len()))?;
        self.replace_text(id, note.to_raw_text(&text).into_owned())
    }

    fn count_added_bytes(&mut self, byte_count: usize) -> Result<()> {
        self.added_bytes += byte_count;
        if self.added_bytes > MAX_ADDED_BYTES {
            let message = format!("One change adds at most {} MB of text. Make it in parts.", MAX_ADDED_BYTES >> 20);
            return Err(ErrorCode::TooLarge.with_message(message));
        }
        Ok(())
    }

    /// Fails if `byte_count` exceeds the size limit of a note. Call it before allocating many copies of a client's
    /// text.
    pub fn check_size(byte_count: usize) -> Result<()> {
        if byte_count > MAX_FILE_BYTES as usize {
            return Err(ErrorCode::TooLarge.with_message(format!("A note would pass {} MB.", MAX_FILE_BYTES >> 20)));
        }
        Ok(())
    }

    /// Replaces the entire text of the note `id` with `raw_text`.
    pub(super) fn replace_text(&mut self, id: FileId, raw_text: String) -> Result<()> {
        let file = self.file(id).clone();
        let note = self.note(id);
        if note.raw_text() == raw_text {
            return Ok(());
        }
        let is_after_moves = self.open_ops.get(&id).is_some_and(|&index| index >= self.move_barrier);
        match self.open_ops.get(&id).map(|&index| &mut self.change.ops[index]) {
            Some(Op::Create { text, .. }) if is_after_moves => text.clone_from(&raw_text),
            Some(Op::Edit { edit, .. }) if is_after_moves => {
                *edit = TextEdit::new(std::mem::take(&mut edit.before), &raw_text)
            }
            open_op => {
                // The merged op follows the moves, so that undo restores the links before it reverts those moves.
                let before = match open_op {
                    Some(Op::Edit { edit, .. }) if self.change.merges_edits => {
                        std::mem::replace(edit, TextEdit::new(String::new(), "")).before
                    }
                    _ => note.raw_text().into_owned(),
                };
                self.open_ops.insert(id, self.change.ops.len());
                self.change.ops.push(Op::Edit { path: file.path.to_string(), edit: TextEdit::new(before, &raw_text) });
            }
        }
        self.upsert_note(&file.path, file.stat, raw_text).map(drop)
    }

    pub(super) fn upsert_note(&mut self, path: &str, stat: FileStat, raw_text: String) -> Result<FileId> {
        Self::check_size(raw_text.len())?;
        let stat = FileStat { size: raw_text.len() as f64, ..stat };
        let note = Note::parse(path::format(path).expect("text is written only to notes"), raw_text);
        Ok(self.vault.upsert_file(path, stat, Contents::Note(note.into())))
    }

    /// Creates a note at `path`. Links that would now resolve to it are rewritten to keep their targets.
    pub fn create(&mut self, path: &str, text: String) -> Result<FileId> {
        self.validate_new_text(path, &text)?;
        self.count_added_bytes(text.len())?;
        self.record_unresolved_hidden_links(&[], path);
        self.snapshot_links(&[], Some(path));
        let base_snapshot = self.snapshot_base_links(&self.collect_name_hashes(&[], Some(path)), None);
        let id = self.create_without_relinking(path, text)?;
        self.apply_deferred_edits()?;
        self.rewrite_base_links(base_snapshot)?;
        Ok(id)
    }

    pub(super) fn create_without_relinking(&mut self, path: &str, text: String) -> Result<FileId> {
        self.create_directories(path::parent(path));
        let id = self.upsert_note(path, FileStat::default(), text.clone())?;
        self.open_ops.insert(id, self.change.ops.len());
        self.change.ops.push(Op::Create { path: path.to_owned(), text });
        Ok(id)
    }

    pub fn create_directories(&mut self, directory: &str) {
        let missing_directories: Vec<&str> = [directory]
            .into_iter()
            .chain(path::ancestors(directory))
            .filter(|directory| !self.vault.has_directory(directory))
            .collect();
        self.change
            .ops
            .extend(missing_directories.into_iter().rev().map(|path| Op::CreateDirectory { path: path.to_owned() }));
        self.vault.add_directory(directory);
    }

    /// Returns the id of the file at `path`, or the ids of the files in the directory at `path`.
    pub(super) fn list_file_ids(&self, path: &str) -> Vec<FileId> {
        self.vault.get_by_path(path).into_iter().chain(self.vault.list_files(path)).map(|file| file.id).collect()
    }

    /// Moves a file or a directory, and rewrites links so that each keeps its target.
    pub fn move_path(&mut self, from: &str, to: &str) -> Result<()> {
        let moved_ids = self.list_file_ids(from);
        self.record_unresolved_hidden_links(&moved_ids, to);
        let new_name = self.vault.get_by_path(from).map(|_| to);
        let unresolved_sources = self.snapshot_links(&moved_ids, new_name);
        self.record_unresolved_sources(unresolved_sources);
        let base_snapshot = self.snapshot_base_links(&self.collect_name_hashes(&moved_ids, new_name), Some((from, to)));
        self.move_without_relinking(from, to);
        self.apply_unless_deferred(Deferral::LinkRewrites)?;
        self.rewrite_base_links(base_snapshot)
    }

    pub(super) fn move_without_relinking(&mut self, from: &str, to: &str) {
        self.create_directories(path::parent(to));
        self.change.ops.push(Op::Rename { from: from.to_owned(), to: to.to_owned() });
        self.move_barrier = self.change.ops.len();
        self.vault.rename(from, to);
    }

    /// Moves the file `id` to `to`, which must be an unused path in the trash.
    pub fn trash(&mut self, id: FileId, to: String, trash_exists: bool) {
        let from = self.file(id).path.to_string();
        let create_trash_op = Op::CreateDirectory { path: path::TRASH.to_owned() };
        if !trash_exists && !self.change.ops.contains(&create_trash_op) {
            self.change.ops.push(create_trash_op);
        }
        self.change.trashed_versions.extend(self.file(id).note().map(|note| note.version()));
        self.remove(id, Op::Rename { from, to });
    }

    pub(super) fn remove(&mut self, id: FileId, op: Op) {
        self.open_ops.remove(&id);
        self.vault.remove(&self.file(id).path.clone());
        self.change.ops.push(op);
    }
}
