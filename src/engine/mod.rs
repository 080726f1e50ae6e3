//! The only part of the core that awaits. The [`Engine`] synchronizes the catalogue with the host's files and runs
//! commands against it. No borrow of its state is held across an await, so calls and events may interleave.

mod endpoints;
mod host_requests;
mod journal_store;
mod proposals;
mod read;
mod recovery;
mod rescan;
mod rule_tracking;
mod sync;
mod write;

use std::cell::{Cell, RefCell};

use tokio::sync::Mutex;

use crate::access::tracking::Tracker;
use crate::host::{EngineOptions, Host};
use crate::limits::MAX_LOADED_BYTES;
use crate::search::Index;
use crate::vault::Vault;
use sync::SyncQueue;
use write::ActiveWrite;

pub struct Engine<H> {
    host: H,
    options: EngineOptions,
    /// Notes are not loaded once the loaded text exceeds this size.
    max_loaded_bytes: f64,
    vault: RefCell<Vault>,
    index: RefCell<Index>,
    sync_queue: RefCell<SyncQueue>,
    tracker: RefCell<Tracker>,
    has_tracking_save_failed: Cell<bool>,
    /// This lock is held from a host read until its result is in the catalogue, so that an older result never
    /// overwrites a newer one. Waiters acquire it in FIFO order.
    sync_lock: Mutex<()>,
    /// This field is true once any change that an earlier process left pending has been recovered.
    is_initialized: Cell<bool>,
    /// The last recovery error that was reported to the owner.
    reported_recovery_error: RefCell<String>,
    /// This field is true while the host retains the cross-process lock for this engine.
    retains_lock: Cell<bool>,
    /// The change that the host is applying.
    active_write: RefCell<Option<ActiveWrite>>,
    last_id_time_ms: Cell<f64>,
    /// See [`crate::access::host_cache::HostCache::unwritable_paths`]. The set is cleared at the start of each write.
    unwritable_paths: RefCell<rustc_hash::FxHashSet<String>>,
    /// The journal's growth since the last expiry, as a fraction of its limits.
    journal_growth: Cell<f64>,
}

impl<H: Host> Engine<H> {
    pub fn new(host: H, options: EngineOptions) -> Self {
        let index = Index::new(&options.language).into();
        let sync_queue = SyncQueue::new(&options).into();
        Engine {
            host,
            options,
            max_loaded_bytes: MAX_LOADED_BYTES,
            vault: RefCell::default(),
            index,
            sync_queue,
            tracker: RefCell::default(),
            has_tracking_save_failed: false.into(),
            sync_lock: Mutex::new(()),
            is_initialized: false.into(),
            reported_recovery_error: RefCell::default(),
            retains_lock: false.into(),
            active_write: RefCell::default(),
            last_id_time_ms: 0.0.into(),
            unwritable_paths: RefCell::default(),
            journal_growth: 0.0.into(),
        }
    }

    /// Replaces the default limit, [`MAX_LOADED_BYTES`].
    pub fn with_memory_limit(self, max_loaded_bytes: f64) -> Self {
        Engine { max_loaded_bytes, ..self }
    }

    /// Builds the initial index. Calls can run concurrently.
    pub async fn load(&self) {
        while self.lock_and_sync_batch().await {}
        self.flush_tracking().await;
    }

    /// Synchronizes the catalogue at `paths`, where files were created, modified or removed.
    pub async fn sync_paths(&self, paths: Vec<String>) {
        self.sync_queue.borrow_mut().add_changed(paths, &self.options);
        while self.sync_queue.borrow().has_changes() && self.lock_and_sync_batch().await {}
        self.flush_tracking().await;
    }
}
