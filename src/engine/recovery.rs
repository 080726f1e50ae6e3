//! Resolves the pending record: rolls back a change that failed or whose process died, or finishes its purge.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::json;

use super::Engine;
use crate::change::journal::{PENDING_FILE, PROGRESS_FILE, RECOVERY_REPORT_FILE, Record};
use crate::change::rollback::{self, Rollback};
use crate::change::steps::flush_ops;
use crate::change::{Op, state_file};
use crate::error::retries_exhausted_error;
use crate::error::{CallError, ChangeState, ErrorCode, Result};
use crate::host::{FileAction, Host, ReadRequest, Step};
use crate::limits::MAX_FILE_BYTES;
use crate::text::truncate_with_ellipsis;
use crate::vault::path;

const MAX_RECOVERY_ATTEMPTS: usize = 8;
/// A prefix of this length contains the record's id.
const RECORD_PREFIX_CHARS: usize = 40;
const MAX_NOTICE_LIST_CHARS: usize = 600;

/// The known progress of a change that this process was applying.
#[derive(Clone, Copy)]
pub struct ApplyProgress<'a> {
    pub id: &'a str,
    pub started_op_count: usize,
}

/// The files that a rollback left unchanged because they were modified in the meantime.
#[derive(Default)]
struct Conflicts {
    paths: BTreeSet<String>,
    /// The state files that hold their earlier texts.
    recovered_names: Vec<String>,
}

impl<H: Host> Engine<H> {
    /// Recovers what an earlier process or a failed rollback left. The caller must hold `sync_lock`.
    pub(super) async fn initialize(&self) {
        if self.is_initialized.get() {
            return;
        }
        self.read_config().await;
        // If the vault directory is missing, a rollback would treat every file as deleted by the user.
        if self.is_vault_directory_missing() {
            return;
        }
        let recovery_result = self.recover(None).await;
        self.expire_records().await;
        self.release_lock().await;
        self.is_initialized.set(recovery_result.is_ok());
    }

    /// Resolves the pending record, if there is one. The caller must call `release_lock` afterwards.
    pub(super) async fn recover(&self, progress: Option<ApplyProgress<'_>>) -> Result<()> {
        let result = self.resolve_pending(progress).await;
        let message = result.as_ref().err().map(|error| error.message.clone()).unwrap_or_default();
        if result.is_err() {
            // The next call must retry the recovery first, or it would be planned on a partially applied change.
            self.is_initialized.set(false);
        }
        if self.reported_recovery_error.replace(message.clone()) != message && result.is_err() {
            let record_path = self.format_state_path(PENDING_FILE);
            self.notify_owner(format!("Vaultwright: {message} The earlier text of its notes is in {record_path}."))
                .await;
        }
        result
    }

    pub(super) async fn release_lock(&self) {
        if self.retains_lock.take() {
            _ = self.try_apply(vec![Step::Lock { retain: false }]).await;
        }
    }

    async fn resolve_pending(&self, progress: Option<ApplyProgress<'_>>) -> Result<()> {
        for _ in 0..MAX_RECOVERY_ATTEMPTS {
            let Some(json) = self.read_state_file(PENDING_FILE).await else { return Ok(()) };
            // A change in progress holds the lock, so its record is gone by the time that this step runs.
            let start = json.chars().take(RECORD_PREFIX_CHARS).collect();
            let pending_precondition = Step::Expect { name: PENDING_FILE.to_owned(), start };
            self.retains_lock.set(true);
            let lock = vec![Step::Lock { retain: true }, pending_precondition.clone()];
            if !self.try_apply(lock).await.map_err(rollback_error)? {
                continue;
            }
            if Record::is_corrupt(&json) {
                let consequence = "If a change was being written when Vaultwright last stopped, check its notes.";
                self.quarantine(PENDING_FILE, vec![pending_precondition], consequence).await.map_err(rollback_error)?;
                continue;
            }
            let record = Record::parse(PENDING_FILE, &json)?;
            let started_op_count =
                progress.filter(|progress| progress.id == record.id).map(|progress| progress.started_op_count);
            let phase_count = record.split_phases().len();
            // Without a valid progress file, the state of each phase is inferred from the entries at its paths.
            let phase = record
                .parse_progress(&self.read_state_file(PROGRESS_FILE).await.unwrap_or_default())
                .unwrap_or(phase_count - 1);
            if started_op_count.is_none() && !record.purge_plan.is_empty() && phase == phase_count {
                return self.run_purge(&record, &pending_precondition).await.map_err(purge_error);
            }
            if self.roll_back(&record, phase, started_op_count, &pending_precondition).await.map_err(rollback_error)? {
                return Ok(());
            }
        }
        Err(retries_exhausted_error())
    }

    /// Rolls back the phases up to `last_phase`. Returns false after a mismatch, when recovery has to start again.
    async fn roll_back(
        &self,
        record: &Record,
        last_phase: usize,
        started_op_count: Option<usize>,
        pending_precondition: &Step,
    ) -> Result<bool, String> {
        let op_limit = started_op_count.unwrap_or(usize::MAX);
        for mark in record.state_renames.iter().filter(|_| op_limit > record.ops.len()) {
            // A mismatch means that the state file was not renamed.
            self.try_apply(vec![pending_precondition.clone(), state_file::rename(&mark.to, &mark.from)]).await?;
        }
        let mut conflicts = Conflicts::default();
        for (phase_index, phase) in record.split_phases().into_iter().enumerate().take(last_phase + 1).rev() {
            let started_ops = phase.start..op_limit.clamp(phase.start, phase.end);
            let mut steps = vec![pending_precondition.clone()];
            steps.extend(self.plan_rollback(record, started_ops.clone(), &mut conflicts).await);
            steps.extend([flush_ops(&record.ops[started_ops]), state_file::flush_directory()]);
            match phase_index.checked_sub(1) {
                Some(previous_phase) => steps.extend(record.store_progress(previous_phase)),
                None => steps.extend([state_file::delete(PENDING_FILE), state_file::flush_directory()]),
            }
            if !self.try_apply(steps).await? {
                return Ok(false);
            }
        }
        if started_op_count.is_none() || !conflicts.paths.is_empty() {
            self.report_rollback(record, conflicts).await;
        }
        Ok(true)
    }

    /// Returns the steps that roll back the ops at `indices`. They first back up each text that cannot be restored.
    async fn plan_rollback(&self, record: &Record, indices: Range<usize>, conflicts: &mut Conflicts) -> Vec<Step> {
        let ops = &record.ops[indices.clone()];
        let requests = ops.iter().flat_map(|op| {
            let max_bytes = if matches!(op, Op::Rename { .. }) { 0 } else { MAX_FILE_BYTES };
            op.paths().map(move |path| ReadRequest { path: path.to_owned(), max_bytes, known: None })
        });
        let mut entries = self.host.read(requests.collect()).await;
        self.sync_queue
            .borrow_mut()
            .add_changed(ops.iter().flat_map(Op::paths).map(String::from).collect(), &self.options);
        let (mut copies, mut actions) = (Vec::new(), Vec::new());
        for (op, index) in ops.iter().zip(indices).rev() {
            let op_entries = entries.split_off(entries.len() - op.paths().count());
            match op.plan_rollback(&op_entries) {
                Rollback::Skip => {}
                Rollback::Conflict => {
                    conflicts.paths.extend(op.paths().map(String::from));
                    if let Some(text) = op.get_original_text() {
                        let name = rollback::get_recovered_name(&op_entries[0].path, &record.id, index);
                        copies.extend(state_file::replace(&name, text.to_owned()));
                        conflicts.recovered_names.push(name);
                    }
                }
                Rollback::Apply(action) => {
                    if let FileAction::Rename { to: target, .. } | FileAction::Create { path: target, .. } = &action {
                        let parent = path::ancestors(target).next();
                        actions.extend(parent.map(|parent| FileAction::MakeFolder { path: parent.to_owned() }));
                    }
                    actions.push(action);
                }
            }
        }
        copies.into_iter().chain(actions.into_iter().map(Step::Vault)).collect()
    }

    async fn report_rollback(&self, record: &Record, conflicts: Conflicts) {
        let mut message = format!("Vaultwright rolled back an interrupted {}.", record.command);
        if !conflicts.paths.is_empty() {
            let report = json!({ "version": 1, "at": self.now(), "command": record.command, "kept": conflicts.paths });
            _ = self.try_apply(state_file::replace(RECOVERY_REPORT_FILE, report.to_string()).into()).await;
            let paths = truncate_with_ellipsis(&Vec::from_iter(conflicts.paths).join(", "), MAX_NOTICE_LIST_CHARS);
            message += &format!(" These files had been changed since, and were left as they are: {paths}.");
        }
        match &conflicts.recovered_names[..] {
            [] => {}
            [name] => message += &format!(" The earlier text is in {}", self.format_state_path(name)),
            _ => {
                let pattern = self.format_state_path(&format!("{}*", rollback::RECOVERED_PREFIX));
                message += &format!(" Their earlier texts are in {pattern}");
            }
        }
        self.notify_owner(message).await;
    }
}

fn rollback_error(reason: String) -> CallError {
    ErrorCode::Unavailable.with_message(format!(
        "A change failed and could not be rolled back yet ({reason}). Nothing was lost: it is rolled back before the next write, or at the next start."
    )).with_change_state(ChangeState::RollbackPending)
}

fn purge_error(reason: String) -> CallError {
    ErrorCode::Unavailable.with_message(format!(
        "A permanent delete could not be finished yet ({reason}). It is finished before the next write, or at the next start."
    ))
}
