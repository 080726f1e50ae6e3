//! Loads and stores the records of the rule tracker, and passes its reports to the owner.

use std::rc::Rc;

use super::Engine;
use crate::access::tracking::{INDEX_FILE, RuleReport, TrackedRule, TrackingIndex};
use crate::access::{Grant, PathRules};
use crate::change::{Op, state_file};
use crate::host::{Host, Step};

/// The maximum number of attempts to save while another process keeps modifying the tracking index.
const MAX_SAVE_ATTEMPTS: usize = 4;

impl<H: Host> Engine<H> {
    /// Sets the grants of all clients, whose rules are tracked from now on. Call it before [`Engine::load`] and after
    /// each change of the settings. It returns once the files that the rules cover are recorded.
    pub async fn set_grants(&self, grants: &[Grant]) {
        self.tracker.borrow_mut().configure(grants);
        self.wait_for_classification().await;
        self.flush_tracking().await;
    }

    /// Returns reports on the rules that match nothing, have lost their tracking data, or cover a renamed path.
    pub async fn list_rule_reports(&self) -> Vec<RuleReport> {
        self.load().await;
        self.tracker.borrow().list_reports(&self.vault.borrow(), self.now())
    }

    /// Stops rules from covering the files that were renamed or copied to `target`. If `target` is a rule whose
    /// tracking data was lost, that rule stops covering the whole vault.
    pub async fn release_path(&self, target: &str) {
        self.load().await;
        self.tracker.borrow_mut().release_path(&self.vault.borrow(), target, self.now());
        self.flush_tracking().await;
    }

    /// Returns the path rules of `grant`. New files are classified first, so that no call sees a renamed file before
    /// its rule is updated.
    pub(super) fn get_path_rules(&self, grant: &Grant) -> Option<Rc<PathRules>> {
        grant.has_path_rules().then(|| {
            self.update_tracker();
            self.tracker.borrow_mut().get_rules(grant)
        })
    }

    /// Records the paths of `ops` as client writes. Call it directly before the change is applied to the catalogue.
    pub(super) fn record_client_writes(&self, ops: &[Op]) {
        self.update_tracker();
        self.tracker.borrow_mut().record_client_writes(ops.iter().flat_map(Op::paths));
    }

    fn update_tracker(&self) {
        if self.tracker.borrow().is_active() {
            self.tracker.borrow_mut().update(&self.vault.borrow(), self.sync_queue.borrow().is_listed(), self.now());
        }
    }

    /// Waits until all files are classified. Rules cover unclassified files, so a restricted client could otherwise
    /// miss visible ones.
    pub(super) async fn wait_for_classification(&self) {
        if !self.tracker.borrow().is_active() {
            return;
        }
        self.load_tracked_rules().await;
        // A write drains the sync queue before it is applied, and a slow write must not block reads.
        if self.active_write.borrow().is_some() {
            return;
        }
        while self.sync_queue.borrow().has_changes() && self.lock_and_sync_batch().await {}
        self.update_tracker();
        if self.tracker.borrow().has_unclassified_files() {
            while self.lock_and_sync_batch().await {}
            self.update_tracker();
        }
    }

    async fn load_tracked_rules(&self) {
        if self.tracker.borrow().list_unloaded_rules().is_empty() {
            return;
        }
        let _guard = self.sync_lock.lock().await;
        let index = self
            .read_state_file(INDEX_FILE)
            .await
            .map_or(Some(TrackingIndex::default()), |json| TrackingIndex::parse(&json));
        let ids = self.tracker.borrow().list_unloaded_rules();
        for id in ids {
            let snapshot_json = self.read_state_file(&id.format_snapshot_name()).await;
            let rule = TrackedRule::load(id, index.as_ref(), snapshot_json.as_deref(), self.now());
            self.tracker.borrow_mut().add_rule(rule);
        }
    }

    /// Saves the tracker's state and sends its notices to the owner. The caller must not hold `sync_lock`.
    pub(super) async fn flush_tracking(&self) {
        // An active write flushes when it ends.
        if !self.tracker.borrow().is_active() || self.active_write.borrow().is_some() {
            return;
        }
        self.load_tracked_rules().await;
        self.update_tracker();
        if self.tracker.borrow().needs_save() {
            let _guard = self.sync_lock.lock().await;
            let result = self.save_tracking().await;
            let had_failed = self.has_tracking_save_failed.replace(result.is_err());
            if !had_failed && let Err(reason) = result {
                let consequence = "Renames may not be followed after a restart.";
                self.notify_owner(format!("Vaultwright could not store {INDEX_FILE} ({reason}). {consequence}")).await;
            }
        }
        let release_hint = if self.options.in_app {
            "To release it, see Settings > Vaultwright > Folder rules."
        } else {
            "To release it, start once with --release and that name."
        };
        let notices = self.tracker.borrow_mut().take_notices(&self.vault.borrow(), self.now(), release_hint);
        for notice in notices {
            self.notify_owner(format!("Vaultwright: {notice}")).await;
        }
    }

    async fn save_tracking(&self) -> Result<(), String> {
        for _ in 0..MAX_SAVE_ATTEMPTS {
            if !self.tracker.borrow().needs_save() {
                return Ok(());
            }
            let index_json = self.read_state_file(INDEX_FILE).await;
            let index = index_json.as_deref().and_then(TrackingIndex::parse);
            let precondition =
                index_json.filter(|_| index.is_some()).map(|start| Step::Expect { name: INDEX_FILE.into(), start });
            let files = self.tracker.borrow_mut().take_state_files(index.unwrap_or_default());
            let writes = files.into_iter().flat_map(|(name, json)| state_file::replace(&name, json));
            match self.try_apply(precondition.into_iter().chain(writes).collect()).await {
                Ok(true) => return Ok(()),
                result => {
                    self.tracker.borrow_mut().mark_unsaved();
                    result?;
                }
            }
        }
        Err(format!("another process changed it during each of {MAX_SAVE_ATTEMPTS} attempts"))
    }
}
