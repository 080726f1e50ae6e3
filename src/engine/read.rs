//! Runs a read call: runs the command, fetches its dependencies, and runs it again if they changed its inputs.

use tokio::sync::MutexGuard;

use super::Engine;
use super::sync::build_read_request;
use super::write::ActiveWrite;
use crate::access::host_cache::{Dependencies, HostCache};
use crate::access::interrupt::catch_error;
use crate::access::{CallContext, VaultView};
use crate::error::{CallError, ChangeState, ErrorCode, Result, retries_exhausted_error};
use crate::framework::call::Call;
use crate::framework::envelope::IndexProgress;
use crate::framework::reply::Reply;
use crate::host::{Entry, EntryKind, FileStat, Host, HostRequest, HostResponse, ReadRequest};
use crate::protocol::Caller;
use crate::scan::ScanProgress;
use crate::vault::path;

/// The time for which a call waits for a complete index before it uses a partial one.
const INDEX_WAIT_TIMEOUT_MS: f64 = 1000.0;
/// The time for which a read waits for an active write before it uses the state from before that write.
const WRITE_WAIT_TIMEOUT_MS: u32 = 100;
/// The pause between scan slices. It lets a waiting read complete its round trips to the host.
const SCAN_PAUSE_MS: u32 = 10;
/// A call that exceeds this count fails, because its files change as fast as they are read.
pub(super) const MAX_RERUNS: usize = 256;

impl<H: Host> Engine<H> {
    pub(super) async fn run_read(&self, caller: &Caller, call: &Call) -> Result<Reply> {
        let received_at_ms = self.now();
        if self.is_config_stale(received_at_ms)
            && let Some(_guard) = self.lock_unless_writing().await
        {
            self.read_config().await;
            self.initialize().await;
        }
        self.check_vault_directory()?;
        let mut host_cache = HostCache { scan_progress: ScanProgress::new_sliced(), ..HostCache::default() };
        let mut guard = None;
        let mut has_performed_action = false;
        for _ in 0..MAX_RERUNS {
            let reply = self.with_context(caller, received_at_ms, &host_cache, |context| {
                call.run_read(VaultView::new(&self.vault.borrow(), context))
            });
            let dependencies = host_cache.dependencies.take();
            let is_partial = dependencies.index && !self.sync_queue.borrow().is_empty();
            let progress = is_partial.then(|| self.sync_queue.borrow().get_progress(caller.grant.has_path_rules()));
            if has_performed_action {
                // This run only reports the action's result. Its requests are not sent, so no action is repeated.
                let reply = catch_error(reply).unwrap_or_else(|_| Err(interrupted_action_error()));
                return add_index_progress(reply, progress);
            }
            if host_cache.scan_progress.finish_run() {
                guard = None;
                self.pause_scan(dependencies, &mut host_cache).await;
                continue;
            }
            if self.should_wait_for_sync(&dependencies, received_at_ms) {
                guard = None;
                if self.wait_for_sync(&dependencies, received_at_ms).await {
                    continue;
                }
            }
            let mut has_changed = false;
            if !(dependencies.checks.is_empty() && dependencies.reads.is_empty()) {
                let stats_before = self.get_cached_stats(&dependencies);
                if guard.is_none() {
                    guard = self.lock_unless_writing().await;
                }
                if guard.is_none() && !self.check_during_write(&dependencies, &mut host_cache).await {
                    guard = Some(self.sync_lock.lock().await);
                }
                // Updates made during the wait would not be detected as changes. The next run keeps `sync_lock`.
                if self.get_cached_stats(&dependencies) != stats_before {
                    host_cache.scan_progress.discard_results();
                    continue;
                }
                has_changed = match guard {
                    Some(_) => self.refresh_files(&dependencies, &mut host_cache).await,
                    None => !dependencies.reads.is_empty(),
                };
            }
            guard = None;
            // A request may be an action, so none is sent until the catalogue matches the disk.
            if has_changed {
                host_cache.scan_progress.discard_results();
                continue;
            }
            has_performed_action = dependencies.requests.iter().any(HostRequest::is_action);
            if self.send_requests(dependencies.requests, &mut host_cache).await {
                continue;
            }
            if let Ok(reply) = catch_error(reply) {
                return add_index_progress(reply, progress);
            }
        }
        Err(retries_exhausted_error())
    }

    /// Lets other calls run between two slices of a scan.
    async fn pause_scan(&self, dependencies: Dependencies, host_cache: &mut HostCache) {
        let stats_before = self.get_cached_stats(&dependencies);
        // An action must wait for a run that has completed.
        let queries = dependencies.requests.iter().filter(|request| matches!(request, HostRequest::FormatDate { .. }));
        self.send_requests(queries.cloned().collect(), host_cache).await;
        self.sleep(SCAN_PAUSE_MS).await;
        if self.get_cached_stats(&dependencies) != stats_before {
            // The files that define the scan, such as a base, have changed.
            host_cache.scan_progress.discard_results();
        }
    }

    /// Acquires `sync_lock`, or returns `None` once a write has held it for `WRITE_WAIT_TIMEOUT_MS`.
    async fn lock_unless_writing(&self) -> Option<MutexGuard<'_, ()>> {
        let is_write_slow = |write: &ActiveWrite| self.now() - write.started_at_ms >= WRITE_WAIT_TIMEOUT_MS.into();
        let wait_for_slow_write = async {
            while !self.active_write.borrow().as_ref().is_some_and(is_write_slow) {
                self.sleep(WRITE_WAIT_TIMEOUT_MS).await;
            }
            None
        };
        futures_lite::future::or(async { Some(self.sync_lock.lock().await) }, wait_for_slow_write).await
    }

    /// Synchronizes the catalogue as far as `dependencies` needs it. Returns false if a slow write prevents all progress.
    async fn wait_for_sync(&self, dependencies: &Dependencies, received_at_ms: f64) -> bool {
        let mut has_progressed = false;
        while self.should_wait_for_sync(dependencies, received_at_ms) {
            let Some(_guard) = self.lock_unless_writing().await else { return has_progressed };
            self.initialize().await;
            has_progressed = true;
            if !self.sync_next_batch().await {
                break;
            }
        }
        true
    }

    /// Checks the files in `dependencies` without changing the catalogue, which holds the vault as it was before the active
    /// write. Returns false if the call has to wait for that write.
    async fn check_during_write(&self, dependencies: &Dependencies, host_cache: &mut HostCache) -> bool {
        let is_written = |path: &str| self.active_write.borrow().as_ref().is_some_and(|write| write.affects(path));
        if dependencies.reads.iter().any(|(path, _)| is_written(path)) {
            return false;
        }
        let mut requests = self.build_read_requests(dependencies);
        requests.retain(|request| !is_written(&request.path));
        let entries = self.host.read(requests).await;
        let vault = self.vault.borrow();
        let matches_catalogue = |entry: &Entry| match vault.get_by_path(&entry.path) {
            Some(file) => entry.kind == EntryKind::File && entry.stat == file.stat,
            None => entry.kind == EntryKind::Missing || path::is_reserved(&entry.path, &self.options.config_dir),
        };
        let is_unchanged = entries.iter().all(matches_catalogue);
        if is_unchanged {
            host_cache.entries.extend(entries.into_iter().map(|entry| (entry.path.clone(), entry)));
        }
        is_unchanged
    }

    pub(super) fn now(&self) -> f64 {
        Some(self.host.now()).filter(|now| now.is_finite()).expect("the host's clock gives a time")
    }

    pub(super) fn with_context<T>(
        &self,
        caller: &Caller,
        timestamp_ms: f64,
        host_cache: &HostCache,
        callback: impl FnOnce(&CallContext) -> T,
    ) -> T {
        self.index.borrow_mut().apply_vault_changes(&mut self.vault.borrow_mut());
        let rules = self.get_path_rules(&caller.grant);
        let visibility = rules.clone().filter(|rules| rules.has_visibility_rules());
        self.vault.borrow_mut().set_visibility(visibility.map(|rules| rules as _));
        let result = callback(&CallContext {
            options: &self.options,
            clock: &self.host,
            caller,
            rules: rules.as_deref(),
            plugin_data_files: vec![crate::study::lerntracker_store::get_data_file(&self.options, &caller.preferences)],
            timestamp_ms,
            run_started_at_ms: self.now(),
            index: &self.index.borrow(),
            host_cache,
        });
        self.vault.borrow_mut().set_visibility(None);
        result
    }

    /// Returns true if `dependencies` needs files that are still queued and the call should wait for them. The wait
    /// ends `INDEX_WAIT_TIMEOUT_MS` after `received_at_ms`. Directory listings are awaited without a timeout.
    fn should_wait_for_sync(&self, dependencies: &Dependencies, received_at_ms: f64) -> bool {
        let sync_queue = self.sync_queue.borrow();
        let is_needed = if dependencies.index {
            !sync_queue.is_empty()
        } else {
            dependencies.catalogue && sync_queue.has_changes()
        };
        (is_needed && self.now() - received_at_ms < INDEX_WAIT_TIMEOUT_MS)
            || ((dependencies.index || dependencies.catalogue) && !sync_queue.is_listed())
    }

    /// Returns the cached stat of each path in `dependencies.checks`, and whether its text is loaded.
    fn get_cached_stats(&self, dependencies: &Dependencies) -> Vec<Option<(FileStat, bool)>> {
        let vault = self.vault.borrow();
        dependencies
            .checks
            .iter()
            .map(|path| vault.get_by_path(path).map(|file| (file.stat, file.note().is_some())))
            .collect()
    }

    fn build_read_requests(&self, dependencies: &Dependencies) -> Vec<ReadRequest> {
        let build_check = |path: &String| {
            let vault = self.vault.borrow();
            build_read_request(path, vault.get_by_path(path).filter(|file| file.note().is_some()).map(|file| file.stat))
        };
        let build_read =
            |(path, max_bytes): &(String, u32)| ReadRequest { path: path.clone(), max_bytes: *max_bytes, known: None };
        let mut requests: Vec<ReadRequest> =
            dependencies.reads.iter().map(build_read).chain(dependencies.checks.iter().map(build_check)).collect();
        requests.sort_by(|first, second| first.path.cmp(&second.path));
        requests.dedup_by(|first, second| first.path == second.path);
        requests
    }

    /// Reads the paths in `dependencies` from the host and updates the catalogue. Returns true if the command must run
    /// again. The caller must hold `sync_lock`.
    pub(super) async fn refresh_files(&self, dependencies: &Dependencies, host_cache: &mut HostCache) -> bool {
        let requests = self.build_read_requests(dependencies);
        if requests.is_empty() {
            return false;
        }
        let mut needs_rerun = !dependencies.reads.is_empty();
        for mut entry in self.host.read(requests).await {
            // `update_entry` consumes the bytes, so an entry that the command reads is cloned.
            let is_read = dependencies.reads.iter().any(|(path, _)| *path == entry.path);
            let has_changed =
                if is_read { self.update_entry(&mut entry.clone()) } else { self.update_entry(&mut entry) };
            if has_changed && entry.kind == EntryKind::Folder {
                self.sync_queue.borrow_mut().add_changed(vec![entry.path.clone()], &self.options);
            }
            needs_rerun |= has_changed || entry.kind == EntryKind::Link;
            host_cache.entries.insert(entry.path.clone(), entry);
        }
        needs_rerun
    }

    /// Sends the distinct `requests` to the host and caches the responses. Returns false if `requests` is empty.
    pub(super) async fn send_requests(&self, mut requests: Vec<HostRequest>, host_cache: &mut HostCache) -> bool {
        let mut seen_requests = rustc_hash::FxHashSet::default();
        requests.retain(|request| seen_requests.insert(request.clone()));
        if requests.is_empty() {
            return false;
        }
        let responses = self.host.send_requests(requests.clone()).await;
        for (request, response) in requests.into_iter().zip(responses) {
            match (&request, &response) {
                (HostRequest::Download { path }, Ok(HostResponse::Download(true))) => {
                    host_cache.entries.remove(path);
                }
                (HostRequest::ReadState { name }, Ok(HostResponse::ReadState(Some(json)))) => {
                    self.quarantine_if_corrupt(name, json).await;
                }
                _ => {}
            }
            host_cache.responses.insert(request, response);
        }
        true
    }
}

/// Adds `progress` to a reply or an error that was computed from an incomplete index.
fn add_index_progress(reply: Result<Reply>, progress: Option<IndexProgress>) -> Result<Reply> {
    match (reply, progress) {
        (reply, None) => reply,
        (Ok(reply), Some(progress)) => Ok(reply.with_index_progress(progress)),
        (Err(error), Some(progress)) => Err(error.with_detail("indexing", progress)),
    }
}

fn interrupted_action_error() -> CallError {
    let message = "The action was sent to Obsidian, but the vault changed before its result could be reported. Check its effect before you repeat it.";
    ErrorCode::Conflict.with_message(message).with_change_state(ChangeState::Unknown)
}
