//! Builds the host steps that apply a record, in an order that survives a power cut.
//!
//! The ops are split into phases. Each phase is verified, announced durably, applied and then flushed, so recovery
//! finds every earlier phase complete, every later one untouched, and no result of another process among its ops.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::journal::{PENDING_FILE, PROGRESS_FILE, Record};
use super::{Op, state_file};
use crate::host::{Entry, Step};
use crate::text::fold::{keys_equal, normalize_key};
use crate::vault::path;

/// Lists the steps of one change.
#[derive(Default)]
pub struct StepList {
    pub steps: Vec<Step>,
    /// Each item is the number of ops that precede the step with the same index.
    pub preceding_op_counts: Vec<usize>,
    /// The step at this index commits the change.
    pub commit_index: usize,
}

impl StepList {
    fn extend(&mut self, preceding_op_count: usize, steps: impl IntoIterator<Item = Step>) {
        self.steps.extend(steps);
        self.preceding_op_counts.resize(self.steps.len(), preceding_op_count);
    }
}

impl Record {
    /// Splits the ops into ranges within which no two ops touch one path, so that each op of an interrupted phase can
    /// be classified by the entries at its paths. Stored progress files depend on this split.
    pub fn split_phases(&self) -> Vec<Range<usize>> {
        let mut phases = Vec::new();
        let mut start = 0;
        let mut modified_keys = FxHashSet::<String>::default();
        let mut ancestors = FxHashSet::<String>::default();
        for (index, op) in self.ops.iter().enumerate() {
            let keys: Vec<String> = op.paths().map(|path| normalize_key(path).into_owned()).collect();
            let overlaps = |key: &String| {
                modified_keys.contains(key)
                    || ancestors.contains(key)
                    || path::ancestors(key).any(|directory| modified_keys.contains(directory))
            };
            if keys.iter().any(overlaps) {
                phases.push(start..index);
                start = index;
                (modified_keys, ancestors) = Default::default();
            }
            ancestors.extend(keys.iter().flat_map(|key| path::ancestors(key)).map(String::from));
            modified_keys.extend(keys);
        }
        phases.push(start..self.ops.len());
        phases
    }

    /// Returns the steps that store `phase` as the current one. The text has a fixed length and fits in one sector.
    pub fn store_progress(&self, phase: usize) -> [Step; 2] {
        state_file::overwrite(PROGRESS_FILE, format!("{} {phase:9}", self.id))
    }

    /// Returns the phase that the progress file names for this change, or `None` if the file is corrupt.
    pub fn parse_progress(&self, progress: &str) -> Option<usize> {
        if progress.trim_matches('\0').is_empty() {
            return Some(0);
        }
        let (id, phase) = progress.split_once(' ')?;
        let phase = phase.trim().parse().ok()?;
        Some(if id == self.id { phase } else { 0 })
    }

    /// Returns all steps up to a durable commit. With `skips_journal`, the commit deletes the record.
    pub fn build_steps(&self, skips_journal: bool) -> StepList {
        let mut list = StepList::default();
        let phases = self.split_phases();
        list.extend(0, [Step::Lock { retain: true }]);
        for (phase_index, phase) in phases.iter().enumerate() {
            let ops = &self.ops[phase.clone()];
            list.extend(phase.start, ops.iter().flat_map(verify_preconditions));
            match phase_index {
                0 => list.extend(0, state_file::create(PENDING_FILE, self.to_json())),
                _ => list.extend(phase.start, self.store_progress(phase_index)),
            }
            for (op, index) in ops.iter().zip(phase.start..) {
                list.extend(index, [Step::Vault(op.to_action())]);
            }
            list.extend(phase.end, [flush_ops(ops)]);
        }
        let op_count = self.ops.len();
        if !self.state_renames.is_empty() {
            list.extend(
                op_count,
                self.state_renames
                    .iter()
                    .map(|state_rename| state_rename.to_step())
                    .chain([state_file::flush_directory()]),
            );
        }
        list.commit_index = list.steps.len();
        if !self.purge_plan.is_empty() {
            // The record stays pending, and the lock held, until recovery has run the purge.
            list.extend(op_count, self.store_progress(phases.len()));
            return list;
        }
        let commit = if skips_journal {
            state_file::delete(PENDING_FILE)
        } else {
            state_file::rename(PENDING_FILE, &self.file_name())
        };
        list.extend(op_count, [commit, state_file::flush_directory(), Step::Lock { retain: false }]);
        list
    }

    /// Returns the entries of the files that the host has `written`, under the paths that later ops gave them.
    pub fn remap_entries(&self, written: Vec<Entry>) -> BTreeMap<String, Entry> {
        let mut written = written.into_iter().peekable();
        let mut remapped = BTreeMap::new();
        for op in &self.ops {
            match op {
                Op::Create { path, .. } | Op::Edit { path, .. } => {
                    remapped.extend(written.next_if(|entry| entry.path == *path).map(|entry| (path.clone(), entry)));
                }
                Op::Rename { from, to } => {
                    // The character after the slash is `0`.
                    let range = from.clone()..format!("{from}0");
                    let moved: Vec<_> = remapped.extract_if(range, |path, _| path::is_within(path, from)).collect();
                    remapped
                        .extend(moved.into_iter().map(|(path, entry)| (format!("{to}{}", &path[from.len()..]), entry)));
                }
                _ => {}
            }
        }
        remapped
    }
}

/// Returns the steps that check what `op` expects. Without them, recovery could take an identical change of another
/// process for the result of `op`, and revert it.
fn verify_preconditions(op: &Op) -> Vec<Step> {
    let verify = |path: &str, exists: bool| Step::Verify {
        path: path.to_owned(),
        exists,
        bytes: op.get_original_text().map(Vec::from),
    };
    match op {
        Op::CreateDirectory { .. } | Op::RemoveDirectory { .. } => Vec::new(),
        Op::Create { path, .. } => vec![verify(path, false)],
        Op::Edit { path, .. } | Op::Remove { path, .. } => vec![verify(path, true)],
        Op::Rename { from, to } if keys_equal(from, to) => vec![verify(from, true)],
        Op::Rename { from, to } => vec![verify(from, true), verify(to, false)],
    }
}

/// Returns the step that makes `ops` durable, or their rollback.
pub fn flush_ops(ops: &[Op]) -> Step {
    let mut paths = BTreeSet::new();
    for op in ops {
        if let Op::Create { path, .. } | Op::Remove { path, .. } | Op::Edit { path, .. } = op {
            paths.insert(path.as_str());
        }
        // A note is written in place, which leaves its directory unchanged. Any other file is replaced by a rename.
        if !matches!(op, Op::Edit { path, .. } if path::format(path).is_some()) {
            paths.extend(op.paths().map(path::parent));
        }
    }
    Step::Flush { vault: paths.into_iter().map(String::from).collect(), state: Vec::new() }
}
