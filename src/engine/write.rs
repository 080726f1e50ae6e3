//! Runs a write call. It holds `sync_lock` from planning until the catalogue is updated, which serializes changes.

use rustc_hash::FxHashSet;

use super::Engine;
use super::read::MAX_RERUNS;
use super::recovery::ApplyProgress;
use crate::access::Access;
use crate::access::host_cache::HostCache;
use crate::access::interrupt::catch_error;
use crate::change::journal::{self, Record};
use crate::change::steps::StepList;
use crate::change::{Change, Op, state_file};
use crate::error::retries_exhausted_error;
use crate::error::{ChangeState, ErrorCode, Result};
use crate::framework::call::Call;
use crate::framework::plan::PlanResult;
use crate::framework::reply::Reply;
use crate::host::{Host, HostRequest, StepFailure};
use crate::note::link::name_hash;
use crate::protocol::Caller;
use crate::vault::path;

/// The maximum number of attempts to plan and apply a change whose preconditions keep failing.
pub(super) const MAX_WRITE_ATTEMPTS: usize = 12;

/// A change that is being applied. Until it is committed, the catalogue holds the vault as it was before.
pub(super) struct ActiveWrite {
    pub started_at_ms: f64,
    paths: FxHashSet<String>,
}

impl ActiveWrite {
    pub fn affects(&self, file_path: &str) -> bool {
        self.paths.contains(file_path) || path::ancestors(file_path).any(|directory| self.paths.contains(directory))
    }
}

impl<H: Host> Engine<H> {
    pub(super) async fn run_write(&self, caller: &Caller, call: &Call) -> Result<Reply> {
        let _guard = self.sync_lock.lock().await;
        let result = self.plan_and_apply(caller, call).await;
        self.release_lock().await;
        result
    }

    /// After a mismatch the cross-process lock is still held, so no other process can invalidate the next plan.
    async fn plan_and_apply(&self, caller: &Caller, call: &Call) -> Result<Reply> {
        self.prepare_to_write().await?;
        let timestamp_ms = self.now();
        for _ in 0..MAX_WRITE_ATTEMPTS {
            let PlanResult { reply, change } = self.plan_write(caller, call, timestamp_ms).await?;
            let Some(change) = change else { return Ok(reply) };
            if caller.grant.access == Access::Propose {
                return self.propose(caller, call, timestamp_ms, reply, &change).await;
            }
            let skips_journal = change.skips_journal;
            let paths_changed = list_changed_paths(&change);
            if let Some(id) = self.apply_change(change, caller, call.command_name()).await? {
                return Ok(reply.with_change((!skips_journal).then_some(id), paths_changed));
            }
        }
        Err(retries_exhausted_error())
    }

    /// Reloads the config and recovers any pending change. The caller must hold `sync_lock`.
    pub(super) async fn prepare_to_write(&self) -> Result<()> {
        self.unwritable_paths.take();
        self.read_config().await;
        self.initialize().await;
        self.check_vault_directory()
    }

    /// Runs `call` until its dependencies are current. Every run uses `timestamp_ms` as the current time.
    pub(super) async fn plan_write(&self, caller: &Caller, call: &Call, timestamp_ms: f64) -> Result<PlanResult> {
        let mut host_cache = HostCache::default();
        let mut has_rescanned = false;
        host_cache.unwritable_paths.clone_from(&self.unwritable_paths.borrow());
        for _ in 0..MAX_RERUNS {
            while self.sync_next_batch().await {}
            let plan_result = self.with_context(caller, timestamp_ms, &host_cache, |context| {
                call.plan(&mut self.vault.borrow_mut(), context)
            });
            let mut dependencies = host_cache.dependencies.take();
            let needs_rescan = !has_rescanned
                && (dependencies.requests.iter().any(|request| matches!(request, HostRequest::Linkers { .. }))
                    || plan_result.as_ref().is_ok_and(|plan_result| self.may_capture_links(plan_result)));
            // The host verifies edited files as it writes them, so checking them first would only add a round trip.
            if let Ok(PlanResult { change: Some(change), .. }) = &plan_result
                && caller.grant.access == Access::Write
            {
                let edited_paths = change.ops.iter().filter(|op| matches!(op, Op::Edit { .. })).flat_map(Op::paths);
                let edited_paths: FxHashSet<&str> = edited_paths.collect();
                dependencies.checks.retain(|path| !edited_paths.contains(path.as_str()));
            }
            let has_changed = self.refresh_files(&dependencies, &mut host_cache).await;
            let has_sent_requests = self.send_requests(dependencies.requests, &mut host_cache).await;
            if needs_rescan {
                // A link that the catalogue lacks would not be rewritten, and file events can be late or lost.
                self.sync_queue.borrow_mut().request_rescan();
                has_rescanned = true;
            } else if !(has_sent_requests || has_changed) {
                // A run that is suspended without a request is repeated until the retries are exhausted.
                if let Ok(plan_result) = catch_error(plan_result) {
                    return plan_result;
                }
            }
        }
        Err(retries_exhausted_error())
    }

    /// Returns true if the change creates a file with the name of another, to which links may lead.
    fn may_capture_links(&self, plan_result: &PlanResult) -> bool {
        let vault = self.vault.borrow();
        let mut ops = plan_result.change.iter().flat_map(|change| &change.ops);
        ops.any(|op| matches!(op, Op::Create { path, .. } if vault.find_by_name(name_hash(path)).next().is_some()))
    }

    /// Applies `change` atomically. Returns its id, or `None` on a precondition mismatch.
    pub(super) async fn apply_change(&self, change: Change, caller: &Caller, command: &str) -> Result<Option<String>> {
        let paths = change.ops.iter().flat_map(Op::paths).map(String::from).collect();
        self.active_write.replace(Some(ActiveWrite { started_at_ms: self.now(), paths }));
        let result = self.commit_or_roll_back(change, caller, command).await;
        self.active_write.take();
        result
    }

    async fn commit_or_roll_back(&self, change: Change, caller: &Caller, command: &str) -> Result<Option<String>> {
        let Change {
            ops,
            undo_log,
            unresolved_sources,
            state_renames,
            purge_plan,
            post_commit_requests,
            skips_journal,
            ..
        } = change;
        let salt = ops.iter().filter(|op| !op.is_hidden()).flat_map(Op::paths).next().unwrap_or(command);
        let mut record = Record::new(
            self.generate_id(salt),
            &caller.client,
            command,
            self.now(),
            ops,
            Vec::from_iter(unresolved_sources),
        );
        record.state_renames = state_renames;
        if !purge_plan.is_empty() {
            record.purge_plan = self.plan_purge(purge_plan).await;
        }
        let StepList { steps, preceding_op_counts, commit_index } = record.build_steps(skips_journal);
        let apply_result = self.host.apply(steps).await;
        self.retains_lock.set(apply_result.failure.is_some() || !record.purge_plan.is_empty());
        if let Some(step_error) = apply_result.failure.as_ref().filter(|step_error| step_error.step <= commit_index) {
            return self
                .roll_back_failure(&record, preceding_op_counts[step_error.step], step_error)
                .await
                .map(|()| None);
        }
        self.record_client_writes(&record.ops);
        {
            let vault = &mut *self.vault.borrow_mut();
            vault.replay(undo_log);
            record
                .remap_entries(apply_result.written)
                .iter()
                .for_each(|(path, entry)| vault.update_stat(path, entry.stat));
        }
        if !record.purge_plan.is_empty() {
            // The change is committed. If the purge fails, the next write or start runs it again.
            _ = self.recover(None).await;
        } else if apply_result.failure.is_some()
            && let Err(reason) = self.try_apply(vec![state_file::flush_directory()]).await
        {
            let message = format!(
                "Vaultwright could not flush its journal ({reason}). A power cut could revert the last {command}."
            );
            self.notify_owner(message).await;
        }
        self.send_requests(post_commit_requests, &mut HostCache::default()).await;
        self.enforce_journal_limits(&record).await;
        Ok(Some(record.id))
    }

    /// Rolls back `record` after `step_error`. Succeeds if the call can be planned again: after a mismatch, or after a
    /// failed write to a hidden note.
    async fn roll_back_failure(
        &self,
        record: &Record,
        completed_op_count: usize,
        step_error: &StepFailure,
    ) -> Result<()> {
        // A failed step may be partially applied. A step with a mismatch had no effect.
        let started_op_count = completed_op_count + usize::from(step_error.reason.is_some());
        let recovered = self.recover(Some(ApplyProgress { id: &record.id, started_op_count })).await;
        let paths = record.ops.iter().flat_map(Op::paths).map(String::from).collect();
        self.sync_queue.borrow_mut().add_changed(paths, &self.options);
        recovered?;
        let Some(reason) = &step_error.reason else { return Ok(()) };
        if record.ops.get(completed_op_count).is_some_and(Op::is_hidden) {
            // Hidden edits come last. When few attempts remain, all remaining hidden edits are skipped so that the call
            // succeeds.
            let paths = &mut *self.unwritable_paths.borrow_mut();
            let skipped_count = if paths.len() < MAX_WRITE_ATTEMPTS / 3 { 1 } else { usize::MAX };
            let skipped_ops = record.ops[completed_op_count..].iter().take(skipped_count);
            paths.extend(skipped_ops.flat_map(Op::paths).map(String::from));
            return Ok(());
        }
        Err(ErrorCode::Unavailable
            .with_message(format!("The change could not be written ({reason}). Nothing was changed. Tell the user."))
            .with_change_state(ChangeState::RolledBack))
    }

    /// Generates an id that sorts after all earlier ids of this engine, even within one millisecond.
    pub(super) fn generate_id(&self, salt: &str) -> String {
        self.last_id_time_ms.set(self.now().max(self.last_id_time_ms.get() + 1.0));
        journal::generate_id(self.last_id_time_ms.get(), salt)
    }
}

/// Returns the distinct paths in the ops of `change`, in the order of their first use.
fn list_changed_paths(change: &Change) -> Vec<String> {
    let mut seen_paths = FxHashSet::default();
    change.ops.iter().flat_map(Op::paths).filter(|path| seen_paths.insert(*path)).map(String::from).collect()
}
