//! Stores proposals and applies the owner's decisions. No tool can make a decision.

use super::Engine;
use crate::change::journal::StateFile;
use crate::change::proposal::{self, Decision, Proposal, ProposalStatus, ProposalSummary};
use crate::change::{Change, diff, state_file};
use crate::commands::get_command_table;
use crate::error::retries_exhausted_error;
use crate::error::{CallError, ErrorCode, Result, fail};
use crate::framework::call::Call;
use crate::framework::plan::PlanResult;
use crate::framework::reply::Reply;
use crate::host::Host;
use crate::limits::{MAX_PENDING_PROPOSALS, MAX_PROPOSAL_BYTES};
use crate::protocol::{Access, Caller, DecisionContext, Grant};

const MAX_REPLY_DIFF_CHARS: usize = 8_000;

impl<H: Host> Engine<H> {
    pub(super) async fn list_proposal_files(&self) -> Vec<StateFile> {
        self.list_state_files(proposal::PREFIX).await
    }

    async fn list_pending_proposals(&self) -> impl Iterator<Item = StateFile> {
        self.list_proposal_files()
            .await
            .into_iter()
            .filter(|proposal_file| ProposalStatus::from_state_file(proposal_file) == ProposalStatus::Pending)
    }

    async fn load_proposal(&self, proposal_file: &StateFile) -> Result<Proposal> {
        Proposal::parse(&proposal_file.name, &self.read_or_quarantine(&proposal_file.name).await.unwrap_or_default())
    }

    pub(super) async fn propose(
        &self,
        caller: &Caller,
        call: &Call,
        timestamp_ms: f64,
        reply: Reply,
        change: &Change,
    ) -> Result<Reply> {
        if self.list_pending_proposals().await.filter(|proposal_file| proposal_file.belongs_to(&caller.client)).count()
            >= MAX_PENDING_PROPOSALS
        {
            fail!(
                RateLimited,
                "This client has reached the limit of {MAX_PENDING_PROPOSALS} pending proposals. Ask the user to review them."
            );
        }
        let full_diff = diff::render_preview(change, usize::MAX);
        if full_diff.len() > MAX_PROPOSAL_BYTES {
            fail!(
                TooLarge,
                "The proposal's diff is {} bytes; the limit is {MAX_PROPOSAL_BYTES}. Propose the change in parts.",
                full_diff.len()
            );
        }
        let command = call.command_name().to_owned();
        let summary = ProposalSummary {
            id: self.generate_id(&full_diff),
            client: caller.client.clone(),
            command,
            at: timestamp_ms,
            diff: full_diff + &diff::render_hidden_edits(change),
        };
        let proposal = Proposal::new(summary, caller.grant.clone(), call.arguments_without_versions(), change);
        let steps = state_file::create(&proposal.file_name(), serde_json::json!(proposal).to_string());
        if self.try_apply(steps.into()).await != Ok(true) {
            fail!(Unavailable, "The proposal could not be stored. Tell the user.");
        }
        Ok(reply.with_proposal(proposal.summary.id, diff::render_preview(change, MAX_REPLY_DIFF_CHARS)))
    }

    /// Returns the pending proposals, oldest first.
    pub async fn list_proposals(&self) -> Vec<ProposalSummary> {
        let mut summaries = Vec::new();
        for proposal_file in self.list_pending_proposals().await {
            summaries.extend(self.load_proposal(&proposal_file).await.ok().map(|proposal| proposal.summary));
        }
        summaries.reverse();
        summaries
    }

    pub async fn decide_proposal(&self, id: &str, accept: bool, context: DecisionContext) -> Decision {
        let _guard = self.sync_lock.lock().await;
        let decision = match self.prepare_to_write().await {
            Ok(()) => self.apply_decision(id, accept, context).await,
            Err(error) => Decision { status: ProposalStatus::Pending, change: None, problem: Some(error.message) },
        };
        self.release_lock().await;
        decision
    }

    async fn apply_decision(&self, id: &str, accept: bool, context: DecisionContext) -> Decision {
        let matching_file = self.list_proposal_files().await.into_iter().find(|proposal_file| proposal_file.id() == id);
        let status = matching_file.as_ref().map_or(ProposalStatus::Stale, ProposalStatus::from_state_file);
        let Some(proposal_file) = matching_file.filter(|_| status == ProposalStatus::Pending) else {
            return Decision { status, change: None, problem: Some("It has been decided already.".to_owned()) };
        };
        let (status, problem) = if accept {
            match self.accept_proposal(&proposal_file, context).await {
                Ok(change) => return Decision { status: ProposalStatus::Accepted, change, problem: None },
                // These errors are recoverable and do not show that the proposal is stale.
                Err(error) if is_transient_error(&error) || error.code == ErrorCode::Forbidden => {
                    return Decision { status, change: None, problem: Some(error.message) };
                }
                Err(_) => (ProposalStatus::Stale, Some("Its notes have changed, and it no longer fits.".to_owned())),
            }
        } else {
            (ProposalStatus::Rejected, None)
        };
        match self
            .try_apply(vec![status.to_state_rename(&proposal_file).to_step(), state_file::flush_directory()])
            .await
        {
            Ok(_) => Decision { status, change: None, problem },
            Err(reason) => Decision { status: ProposalStatus::Pending, change: None, problem: Some(reason) },
        }
    }

    /// Plans the proposal again and applies it. Returns the change id if the change can be undone. The error is
    /// `forbidden` only if the client's current grant prevents the change.
    async fn accept_proposal(&self, proposal_file: &StateFile, context: DecisionContext) -> Result<Option<String>> {
        let proposal = self.load_proposal(proposal_file).await?;
        let summary = &proposal.summary;
        let Some(grant) = context.grant else {
            fail!(Forbidden, "Its client has been revoked, so it can only be rejected.")
        };
        let build_caller = |grant: Grant| Caller {
            client: summary.client.clone(),
            grant: Grant { access: if grant.access == Access::Read { Access::Read } else { Access::Write }, ..grant },
            preferences: context.preferences.clone(),
            ..Caller::default()
        };
        let caller = build_caller(grant);
        let original_caller = build_caller(proposal.grant.clone());
        let mut arguments = proposal.arguments.clone();
        arguments["confirm"] = true.into();
        let mut call = Call::new(get_command_table(), &summary.command, arguments)?;
        call.keeps_step_order = !proposal.signature.starts_with(crate::change::MERGED_SIGNATURE_PREFIX);
        let plan_matching_change = async |caller| match self.plan_write(caller, &call, summary.at).await {
            Ok(PlanResult { change, .. }) => Ok(change.filter(|change| proposal.matches(change))),
            Err(error) if is_transient_error(&error) => Err(error),
            Err(_) => Ok(None),
        };
        for _ in 0..super::write::MAX_WRITE_ATTEMPTS {
            let Some(mut change) = plan_matching_change(&caller).await? else {
                plan_matching_change(&original_caller).await?.ok_or_else(retries_exhausted_error)?;
                fail!(
                    Forbidden,
                    "With the permissions that its client has now, it would not do what it shows. Set them back, or reject it."
                );
            };
            change.state_renames.push(ProposalStatus::Accepted.to_state_rename(proposal_file));
            let skips_journal = change.skips_journal;
            if let Some(id) = self.apply_change(change, &caller, call.command_name()).await? {
                return Ok((!skips_journal).then_some(id));
            }
        }
        Err(retries_exhausted_error())
    }
}

/// Returns true if `error` comes from the disk or from cloud storage, so that a retry may succeed.
fn is_transient_error(error: &CallError) -> bool {
    matches!(error.code, ErrorCode::Unavailable | ErrorCode::NotDownloaded)
}
