//! The second search stage removes the candidates that fail the query's filter or the request's restrictions.

use super::hit::MatchTier;
use super::index::DocumentKind;
use super::query::matcher::Matcher;
use super::query::plan::QueryPlan;
use super::query::{Query, Scope};
use super::retrieve::Candidates;
use super::{Corpus, Request};
use crate::error::{Result, fail};
use crate::scan::format_time_limit;
use crate::text::fold::fold;
use crate::vault::{Vault, path};

/// Retains the hits that satisfy `plan` and `request`. File content is read only where the index cannot decide.
///
/// Fails if `request.time_slice` expires.
pub fn filter_candidates(
    candidates: &mut Candidates,
    plan: &QueryPlan,
    request: &Request,
    corpus: &Corpus,
) -> Result<()> {
    let Candidates { hits, filter_slots, .. } = candidates;
    let bare_term_mask = plan.get_bare_term_mask();
    let includes_templates = request.is_strict || targets_templates(request.directory, &plan.filter, corpus.vault);
    let scan = request.time_slice.begin_scan();
    let is_expired = || request.time_slice.is_expired();
    let mut has_timed_out = false;
    let mut matches_filter = |slot: usize| {
        if has_timed_out {
            return false;
        }
        let matcher = Matcher { file: corpus.get_file(slot), is_expired: &is_expired };
        let result = scan.get_or_compute(matcher.file, || {
            let is_match = matcher.matches(&plan.filter);
            if is_expired() { Err(()) } else { Ok(is_match) }
        });
        has_timed_out = result.is_err();
        result == Ok(true)
    };
    hits.retain(|hit| {
        let slot = hit.slot();
        let bypasses_filter = hit.tier == MatchTier::ExactTitle && !request.is_strict;
        let may_match =
            (bare_term_mask == 0 || hit.terms & bare_term_mask != 0) && filter_slots.possible.contains(slot);
        let is_kind_included = match corpus.index.documents[slot].kind {
            DocumentKind::Template => includes_templates,
            DocumentKind::Attachment => plan.includes_attachments,
            _ => true,
        };
        corpus.slot_languages[slot] != 0
            && is_kind_included
            && (may_match || bypasses_filter)
            && (request.directory.is_empty() || path::is_within(&corpus.get_file(slot).path, request.directory))
            && request.predicate.is_none_or(|predicate| predicate(corpus.get_file(slot)))
            && (bypasses_filter || filter_slots.definite.contains(slot) || matches_filter(slot))
    });
    if has_timed_out {
        fail!(InvalidQuery, "The query {}. Simplify it, or name a `folder`.", format_time_limit());
    }
    Ok(())
}

/// Returns true if `directory`, or a `path:` operand of `filter`, refers to the template directory.
fn targets_templates(directory: &str, filter: &Query, vault: &Vault) -> bool {
    let Some(template_directory) = vault.config.templates_directory() else { return false };
    let mut is_targeted = vault.config.is_template(directory);
    filter.for_each_positive_leaf(None, &mut |leaf, scope| {
        if let (Query::Text(text), Some(Scope::Path)) = (leaf, scope) {
            is_targeted |= fold(&text.raw_text).contains(&fold(path::name(template_directory)));
        }
    });
    is_targeted
}
