//! Finds the changes that no file event reports: a missing or replaced vault directory, and lost events.

use super::Engine;
use crate::error::{Result, fail};
use crate::host::{Entry, EntryKind, Host};

const DIRECTORIES_PER_LISTING: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum RootState {
    Unknown,
    Missing,
    /// The fields distinguish the directory from another one at the same path.
    Present {
        inode: f64,
        created_ms: f64,
    },
}

impl<H: Host> Engine<H> {
    /// Records the entry of the vault's root, and queues a rescan if the directory was replaced.
    pub(super) fn update_root(&self, entry: &Entry) {
        let root = match entry.kind {
            EntryKind::Folder => RootState::Present { inode: entry.stat.inode, created_ms: entry.stat.created },
            _ => RootState::Missing,
        };
        let sync_queue = &mut *self.sync_queue.borrow_mut();
        if std::mem::replace(&mut sync_queue.root, root) != root && root != RootState::Missing {
            sync_queue.request_rescan();
        }
    }

    pub(super) fn is_vault_directory_missing(&self) -> bool {
        self.sync_queue.borrow().root == RootState::Missing
    }

    pub(super) fn check_vault_directory(&self) -> Result<()> {
        if self.is_vault_directory_missing() {
            fail!(
                Unavailable,
                "The directory of the vault \"{}\" is missing: it was deleted, renamed or unmounted. Ask the user to restore it.",
                self.options.vault_name
            );
        }
        Ok(())
    }

    /// Compares the whole catalogue with the disk in batches of directories. Calls can run between batches.
    pub async fn rescan(&self) {
        let mut directories = vec![String::new()];
        while !directories.is_empty() {
            let batch = directories.split_off(directories.len().saturating_sub(DIRECTORIES_PER_LISTING));
            let _guard = self.sync_lock.lock().await;
            let entries = self.host.list(batch.clone()).await;
            directories.extend(self.apply_listing(&batch, entries));
        }
        self.load().await;
    }
}
