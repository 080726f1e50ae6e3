//! Plans a write call: produces a validated change, or a preview of it.

use super::call::Call;
use super::envelope::{UnresolvedLink, WriteDiagnostics};
use super::output::WarningList;
use super::reply::Reply;
use crate::access::interrupt::Result;
use crate::access::{Access, CallContext, Tier, VaultWriter};
use crate::change::{Change, diff};
use crate::error::{ChangeState, ErrorCode};
use crate::limits::MAX_TEXT_CHARS;
use crate::text::truncate_with_ellipsis;
use crate::vault::Vault;

const MAX_PREVIEW_CHARS: usize = 4_000;
const MAX_UNRESOLVED_LINKS: usize = 10;

pub struct PlanResult {
    pub reply: Reply,
    /// This field is `None` if there is nothing to apply.
    pub change: Option<Change>,
}

impl Call {
    pub fn plan(&self, vault: &mut Vault, context: &CallContext) -> Result<PlanResult> {
        let mut writer = VaultWriter::new(vault, context);
        writer.set_keeps_step_order(self.keeps_step_order);
        let reply = self.run_write(&mut writer).and_then(|reply| writer.validate_change().map(|()| reply));
        let reply = reply.map(|reply| {
            let unresolved = list_unresolved_links(&writer);
            let warnings = WarningList::new(writer.view(), writer.get_warnings());
            reply.with_diagnostics(WriteDiagnostics { unresolved, warnings })
        });
        let tier = writer.tier;
        let change = writer.finish();
        let reply = reply?;
        // A proposal is confirmed by the owner.
        let is_unconfirmed =
            tier >= Tier::NeedsConfirmation && !self.confirm && context.caller.grant.access != Access::Propose;
        if self.dry_run {
            let preview = diff::render_preview(&change, MAX_TEXT_CHARS / 2);
            return Ok(PlanResult { reply: reply.mark_dry_run(is_unconfirmed, preview), change: None });
        }
        if !is_unconfirmed {
            if change.ops.is_empty() && change.state_renames.is_empty() {
                return Ok(PlanResult { reply: reply.mark_unchanged(), change: None });
            }
            return Ok(PlanResult { reply, change: Some(change) });
        }
        Err(ErrorCode::ConfirmationRequired
            .with_message(
                "Nothing was changed yet. If `preview` is what the user wants, call again with confirm: true.",
            )
            .with_change_state(ChangeState::Unconfirmed)
            .with_detail("preview", diff::render_preview(&change, MAX_PREVIEW_CHARS))
            .with_detail("result", reply.fields)
            .into())
    }
}

/// Returns the change's new unresolved links, each with suggested target paths.
fn list_unresolved_links(writer: &VaultWriter) -> Vec<UnresolvedLink> {
    let view = writer.view();
    writer
        .find_new_unresolved_links(MAX_UNRESOLVED_LINKS)
        .into_iter()
        .map(|link| UnresolvedLink {
            target: truncate_with_ellipsis(link.path(), 300),
            candidates: view.suggest_paths(link.path()).into_iter().map(String::from).collect(),
        })
        .collect()
}
