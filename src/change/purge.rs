//! Plans the purge after a permanent delete, which removes the trashed files, and their texts in the journal.
//!
//! The plan is stored in the pending record and each of its steps is idempotent, so recovery can finish it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::journal::{Record, StateFile};
use super::{Op, rollback, state_file};
use crate::host::{FileAction, Step};
use crate::vault::{File, Vault, path};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PurgePlan {
    /// These are the paths of the deleted files in the trash.
    files: Vec<String>,
    /// Maps the file name of each affected record to its remainder. Only release 0.2.0 writes this field.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    records: BTreeMap<String, Record>,
    /// The purge deletes these state files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    state_files: Vec<String>,
    /// Maps the file name of each record that also covers other files to the ops to remove from it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub removed_ops: BTreeMap<String, RemovedOps>,
    /// These are the deleted files as they were before the change.
    #[serde(skip)]
    deleted: Vec<File>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RemovedOps {
    /// The record's op count before the removal shows whether the removal has been applied.
    op_count: usize,
    indices: BTreeSet<usize>,
}

impl RemovedOps {
    /// Removes the ops from `record`. Returns false if that has been done already.
    pub fn apply_to(&self, record: &mut Record) -> bool {
        if record.ops.len() != self.op_count {
            return false;
        }
        let ops = std::mem::take(&mut record.ops).into_iter().enumerate();
        record.ops = ops.filter(|(index, _)| !self.indices.contains(index)).map(|(_, op)| op).collect();
        true
    }
}

impl PurgePlan {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn add(&mut self, file: File, trash_path: String) {
        self.deleted.push(file);
        self.files.push(trash_path);
    }

    /// Returns the steps for all but `removed_ops`, in groups that can fail independently.
    pub fn get_step_groups(&self) -> Vec<Vec<Step>> {
        let files = self.files.iter().map(|path| FileAction::Delete { path: path.clone(), expected: None });
        let trash = FileAction::RemoveFolder { path: path::TRASH.to_owned() };
        let deletions = files.chain([trash]).map(Step::Vault);
        let deletions = deletions.chain(self.state_files.iter().map(|name| state_file::delete(name)));
        let records = self.records.iter().map(|(name, record)| {
            if record.ops.is_empty() {
                vec![state_file::delete(name)]
            } else {
                state_file::replace(name, record.to_json()).into()
            }
        });
        deletions.map(|step| vec![step]).chain(records).collect()
    }
}

/// Finds the deleted files in the journal. It is given one record at a time, newest first.
pub struct PurgePlanner {
    plan: PurgePlan,
    /// The deleted files have these paths immediately after the next record's change.
    paths: BTreeSet<String>,
    /// The set has every path that the deleted files have had.
    all_paths: BTreeSet<String>,
    /// Maps each path that a rename in a later record has moved to its current path.
    current_paths: BTreeMap<String, String>,
}

impl PurgePlanner {
    pub fn new(plan: PurgePlan) -> PurgePlanner {
        let paths: BTreeSet<String> = plan.deleted.iter().map(|file| file.path.to_string()).collect();
        PurgePlanner { plan, all_paths: paths.clone(), paths, current_paths: BTreeMap::new() }
    }

    pub fn delete_state_file(&mut self, name: String) {
        self.plan.state_files.push(name);
    }

    pub fn add_record(&mut self, record_file: StateFile, record: &Record, vault: &Vault) {
        let mut indices = BTreeSet::new();
        for (index, op) in record.ops.iter().enumerate().rev() {
            let path = op.paths().last().expect("an op has a path");
            if !self.paths.contains(path) && self.may_be_renamed_externally(op, vault) {
                self.paths.insert(path.to_owned());
            }
            if self.paths.contains(path) {
                self.all_paths.extend(op.paths().map(String::from));
                indices.insert(index);
            }
            if let Op::Rename { from, to } = op {
                self.revert_rename(from, to);
            }
        }
        let has_other_files =
            record.ops.iter().enumerate().any(|(index, op)| !indices.contains(&index) && !op.is_hidden());
        match (indices.is_empty(), has_other_files) {
            (true, _) => {}
            (false, false) => self.delete_state_file(record_file.name),
            (false, true) => {
                self.plan.removed_ops.insert(record_file.name, RemovedOps { op_count: record.ops.len(), indices });
            }
        }
    }

    /// Returns the plan, which also deletes the texts among `recovered_files` that belong to the deleted files.
    pub fn finish(mut self, recovered_files: Vec<StateFile>) -> PurgePlan {
        let prefixes: Vec<String> = self.all_paths.iter().map(|path| rollback::get_recovered_prefix(path)).collect();
        let names = recovered_files.into_iter().map(|file| file.name);
        self.plan.state_files.extend(names.filter(|name| prefixes.iter().any(|prefix| name.starts_with(prefix))));
        self.plan
    }

    fn revert_rename(&mut self, from: &str, to: &str) {
        let get_earlier_path = |path: &str| format!("{from}{}", &path[to.len()..]);
        // The character after the slash is `0`.
        let get_range = || to.to_owned()..format!("{to}0");
        let moved: Vec<String> = self.paths.extract_if(get_range(), |path| path::is_within(path, to)).collect();
        self.paths.extend(moved.iter().map(|path| get_earlier_path(path)));
        let current_path = self.get_current_path(to);
        let moved: Vec<_> = self.current_paths.extract_if(get_range(), |path, _| path::is_within(path, to)).collect();
        self.current_paths.extend(moved.into_iter().map(|(path, current)| (get_earlier_path(&path), current)));
        self.current_paths.insert(from.to_owned(), current_path);
    }

    fn get_current_path(&self, path: &str) -> String {
        let mut prefixes = [path].into_iter().chain(path::ancestors(path));
        let moved = prefixes.find_map(|prefix| Some((prefix, self.current_paths.get(prefix)?)));
        moved.map_or_else(|| path.to_owned(), |(prefix, current)| format!("{current}{}", &path[prefix.len()..]))
    }

    /// Returns true if `op` wrote a note that another program may since have renamed to a deleted file.
    ///
    /// That holds for a note that has left its path, whose ops can no longer be undone anyway, and for one whose
    /// text is found in a deleted file and not in the file that now has its path.
    fn may_be_renamed_externally(&self, op: &Op, vault: &Vault) -> bool {
        let (Op::Create { path, .. } | Op::Edit { path, .. }) = op else { return false };
        let current_path = self.get_current_path(path);
        if path::format(path).is_none() || path::is_within(&current_path, path::TRASH) {
            return false;
        }
        let Some(file) = vault.find_by_key(&current_path).next() else { return true };
        let Some((_, _, text)) = op.get_texts() else { return false };
        !contains_most_lines(file, &text) && self.plan.deleted.iter().any(|file| contains_most_lines(file, &text))
    }
}

/// Returns true if the lines of `text` that `file` also has make up more than half of `text`.
fn contains_most_lines(file: &File, text: &str) -> bool {
    let Some(note) = file.note() else { return false };
    let lines: FxHashSet<&str> = note.text().lines().collect();
    let shared_bytes: usize = text.lines().filter(|line| lines.contains(line)).map(str::len).sum();
    2 * shared_bytes > text.lines().map(str::len).sum()
}
