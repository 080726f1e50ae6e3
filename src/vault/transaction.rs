//! Transactions on the catalogue: a change is applied, rolled back, and replayed once the host has written it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{File, FileId, Vault};

/// The log stores the state of each file and directory before its first change.
#[derive(Default)]
pub struct UndoLog {
    pub(super) files: BTreeMap<FileId, Option<File>>,
    /// The value is true if the directory existed.
    pub(super) directories: BTreeMap<Rc<str>, bool>,
}

impl Vault {
    pub fn begin_transaction(&mut self) {
        self.transaction = Some(UndoLog::default());
    }

    /// Restores the catalogue, and returns the log that reapplies the transaction.
    pub fn rollback_transaction(&mut self) -> UndoLog {
        let log = self.transaction.take().unwrap_or_default();
        self.replay(log)
    }

    /// Sets files and directories to their states in `log`, and returns their previous states.
    pub fn replay(&mut self, log: UndoLog) -> UndoLog {
        // Moved files are removed first, since one may take the path of another.
        let get_moved_id = |(id, file): (&FileId, &Option<File>)| {
            (self.get(*id).map(|current| &current.path) != file.as_ref().map(|file| &file.path)).then_some(*id)
        };
        let moved_ids: Vec<FileId> = log.files.iter().filter_map(get_moved_id).collect();
        let files = log.files.keys().map(|&id| (id, self.get(id).cloned())).collect();
        moved_ids.into_iter().for_each(|id| self.replace(id, None));
        log.files.into_iter().for_each(|(id, file)| self.replace(id, file));
        let directories = log
            .directories
            .into_iter()
            .map(|(directory, exists)| (directory.clone(), self.set_directory(directory, exists)))
            .collect();
        UndoLog { files, directories }
    }

    /// Returns the file as it was before the transaction, if the transaction has changed it.
    pub fn get_original(&self, id: FileId) -> Option<&File> {
        self.transaction.as_ref()?.files.get(&id)?.as_ref()
    }

    /// Returns each file that the transaction has changed, before and after.
    pub fn changed_files(&self) -> impl Iterator<Item = (Option<&File>, Option<&File>)> {
        self.transaction
            .iter()
            .flat_map(|transaction| &transaction.files)
            .map(|(&id, before)| (before.as_ref(), self.get(id)))
    }
}
