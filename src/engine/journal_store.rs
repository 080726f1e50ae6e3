//! Maintains the state directory: expires old records, quarantines corrupt files and purges deleted notes.

use super::Engine;
use crate::change::journal::{self, PENDING_FILE, Record, StateFile};
use crate::change::proposal::{self, Proposal, ProposalStatus};
use crate::change::purge::{PurgePlan, PurgePlanner};
use crate::change::rollback::RECOVERED_PREFIX;
use crate::change::{Op, state_file};
use crate::host::{Host, Step};
use crate::limits::{MAX_JOURNAL_BYTES, MAX_JOURNAL_CHANGES};

/// The fraction of a limit by which the journal may grow before old records are expired.
const EXPIRY_INTERVAL: f64 = 0.05;

impl<H: Host> Engine<H> {
    /// Returns the text of the state file `name`. A corrupt file is also quarantined.
    pub(super) async fn read_or_quarantine(&self, name: &str) -> Option<String> {
        let json = self.read_state_file(name).await?;
        self.quarantine_if_corrupt(name, &json).await;
        Some(json)
    }

    pub(super) async fn quarantine_if_corrupt(&self, name: &str, json: &str) {
        let consequence = match name {
            _ if name.starts_with(journal::PREFIX) && Record::is_corrupt(json) => "That change cannot be undone.",
            _ if name.starts_with(proposal::PREFIX) && Proposal::is_corrupt(json) => "That proposal is dropped.",
            _ => return,
        };
        _ = self.quarantine(name, Vec::new(), consequence).await;
    }

    /// Renames the corrupt state file `name` after the steps `preconditions`, and tells the owner its path.
    pub(super) async fn quarantine(
        &self,
        name: &str,
        preconditions: Vec<Step>,
        consequence: &str,
    ) -> Result<(), String> {
        let new_name = state_file::get_quarantine_name(name, self.now());
        let steps = [preconditions, vec![state_file::rename(name, &new_name), state_file::flush_directory()]].concat();
        if self.try_apply(steps).await? {
            let new_path = self.format_state_path(&new_name);
            self.notify_owner(format!(
                "Vaultwright's file {name} is corrupt and was moved to {new_path}. {consequence}"
            ))
            .await;
        }
        Ok(())
    }

    pub(super) fn format_state_path(&self, name: &str) -> String {
        let directory = &self.options.state_directory;
        let separator = if directory.contains('\\') { '\\' } else { '/' };
        format!("{directory}{separator}{name}")
    }

    /// Adds the journal's references to the deleted files to `purge_plan`. It holds one record in memory at a time.
    pub(super) async fn plan_purge(&self, purge_plan: PurgePlan) -> PurgePlan {
        let mut planner = PurgePlanner::new(purge_plan);
        for file in self.list_state_files(journal::PREFIX).await {
            if file.is_undone() {
                // It may hold a deleted file under a path that only other undone changes gave it.
                planner.delete_state_file(file.name);
                continue;
            }
            let json = self.read_state_file(&file.name).await.unwrap_or_default();
            match Record::parse(&file.name, &json) {
                Ok(record) => planner.add_record(file, &record, &self.vault.borrow()),
                Err(_) => self.quarantine_if_corrupt(&file.name, &json).await,
            }
        }
        planner.finish(self.list_state_files(RECOVERED_PREFIX).await)
    }

    /// Runs the purge of the pending `record`, and then replaces the record with its tombstone.
    ///
    /// A step that fails twice is reported and skipped, or one locked file would block every later write.
    pub(super) async fn run_purge(&self, record: &Record, pending_precondition: &Step) -> Result<(), String> {
        let apply = async |steps: Vec<Step>| self.try_apply([vec![pending_precondition.clone()], steps].concat()).await;
        // The commit must be durable before anything is deleted.
        apply(record.store_progress(record.split_phases().len()).into()).await?;
        let apply_with_retry = async |steps: Vec<Step>| match apply(steps.clone()).await {
            Ok(_) => None,
            Err(_) => apply(steps).await.err(),
        };
        let mut first_error = None;
        for steps in record.purge_plan.get_step_groups() {
            first_error = first_error.or(apply_with_retry(steps).await);
        }
        for (name, removed_ops) in &record.purge_plan.removed_ops {
            let json = self.read_state_file(name).await.unwrap_or_default();
            if let Ok(mut earlier_record) = Record::parse(name, &json)
                && removed_ops.apply_to(&mut earlier_record)
            {
                first_error =
                    first_error.or(apply_with_retry(state_file::replace(name, earlier_record.to_json()).into()).await);
            }
        }
        if let Some(reason) = first_error {
            self.notify_owner(format!("Vaultwright could not tidy up after {}: {reason}", record.command)).await;
        }
        let flush_trash =
            Step::Flush { vault: vec![String::new(), crate::vault::path::TRASH.to_owned()], state: Vec::new() };
        let mut steps = vec![flush_trash];
        steps.extend(state_file::replace(&record.file_name(), record.to_tombstone().to_json()));
        steps.extend([state_file::delete(PENDING_FILE), state_file::flush_directory()]);
        apply(steps).await.map(drop)
    }

    pub(super) async fn enforce_journal_limits(&self, record: &Record) {
        let bytes: usize = record.ops.iter().map(Op::estimate_size).sum();
        let growth = (bytes as f64 / MAX_JOURNAL_BYTES).max(1.0 / MAX_JOURNAL_CHANGES as f64);
        self.journal_growth.update(|fraction| fraction + growth);
        if self.journal_growth.get() > EXPIRY_INTERVAL {
            self.expire_records().await;
        }
    }

    pub(super) async fn expire_records(&self) {
        self.journal_growth.set(0.0);
        let records = self.list_state_files(journal::PREFIX).await;
        let mut decided_proposals = self.list_proposal_files().await;
        decided_proposals.retain(|file| ProposalStatus::from_state_file(file) != ProposalStatus::Pending);
        let expired = StateFile::find_expired(&records, self.now())
            .chain(StateFile::find_expired(&decided_proposals, self.now()));
        let steps: Vec<Step> = expired.map(|file| state_file::delete(&file.name)).collect();
        if !steps.is_empty() {
            _ = self.try_apply(steps).await;
        }
    }
}
