//! Selects the passages that answer a question.
//!
//! A search finds the notes, and their passages are scored. The links of the best passages add further candidates,
//! and the candidates above a score threshold are packed into the character budget.

mod collector;
mod packing;
mod scope;

pub use packing::{Context, ContextSource};

use self::collector::{LINKED_NOTE_WEIGHT, PassageCollector};
use self::scope::ContextScope;
use super::project::{find_enclosing_project, list_projects};
use super::source_rules::{PLAN, SourceRules};
use super::split_words;
use crate::access::VaultView;
use crate::access::interrupt::Result;
use crate::search::{Request, Search};
use crate::vault::File;

/// A question has no answer unless one note covers at least this fraction of it.
const MIN_COVERAGE: f32 = 0.3;
/// The threshold is lower within a directory, where a single term is sufficient evidence.
const MIN_SCOPED_COVERAGE: f32 = MIN_COVERAGE / 1.5;

/// Returns the passages under `directory` that answer `question`. They and their metadata fit in `max_chars`.
pub fn build_context<'a>(view: VaultView<'a>, directory: &'a str, question: &str, max_chars: usize) -> Result<Context> {
    let scope = ContextScope::new(view, directory, question);
    let is_allowed = |file: &File| scope.allows_file(file);
    let request = Request {
        query: &scope.query,
        is_strict: false,
        directory: "",
        predicate: scope.is_restricted().then_some(&is_allowed),
        time_slice: view.time_slice(),
    };
    let mut search = Search::run(view.get_corpus(), &request)?;
    let max_hits = (max_chars / 500).clamp(6, 40);
    search.rank_hits(max_hits);

    let rules = SourceRules::load(view);
    let requested_kinds = rules.find_requested_kinds(&split_words(question));
    let requests_plan = requested_kinds.contains(&PLAN);
    let mut collector = PassageCollector::new(view, &search, &rules, requested_kinds);
    let hits = &search.hits[..max_hits.min(search.hits.len())];
    let min_coverage = if scope.is_restricted() { MIN_SCOPED_COVERAGE } else { MIN_COVERAGE };
    if hits.iter().any(|&hit| search.compute_coverage(hit) >= min_coverage) {
        for &hit in hits {
            let file = search.get_file(hit);
            let mut weight = search.compute_relative_score(hit);
            let mut reason = None;
            if scope.is_restricted() && !scope.contains_file(file) {
                weight *= LINKED_NOTE_WEIGHT;
                reason = Some("linked from the project".to_owned());
            }
            collector.add_note(file, weight, reason, |_, passage_match| passage_match.score > 0.0);
        }
    }
    collector.sort_candidates();

    // A question such as "Where do we stand?" shares no term with the plan that answers it.
    if requests_plan {
        let project = scope
            .directories
            .first()
            .copied()
            .or_else(|| find_enclosing_project(view, collector.candidates.first()?.file))
            .or_else(|| if search.term_count() <= 2 { find_sole_project(view) } else { None });
        if let Some(project) = project {
            collector.add_plans(project);
            collector.sort_candidates();
        }
    }
    collector.follow_links();
    collector.sort_candidates();
    collector.candidates.retain(|candidate| scope.allows_file(candidate.file));
    Ok(packing::pack_candidates(view, &search, &collector.candidates, &scope.directories, max_chars))
}

/// Returns the vault's project if there is exactly one.
fn find_sole_project(view: VaultView<'_>) -> Option<&str> {
    let mut projects = list_projects(view);
    let project = projects.next()?;
    projects.next().is_none().then_some(project)
}
