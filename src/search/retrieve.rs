//! The first search stage collects candidate documents from the index, and assigns their scores and match tiers.

use super::Corpus;
use super::hit::{Hit, MatchTier};
use super::index::hash_title;
use super::query::plan::QueryPlan;
use super::query::prefilter::{CandidateSets, find_candidates};
use super::ranking::bm25::{Scores, score_documents};
use crate::note::link::name_hash;
use crate::text::fold::keys_equal;
use crate::vault::path;

pub struct Candidates {
    /// The hits are unordered.
    pub hits: Vec<Hit>,
    /// These are the slots that definitely or possibly satisfy the plan's filter.
    pub filter_slots: CandidateSets,
    /// This holds the inverse document frequency of each query term.
    pub term_idfs: Vec<f32>,
}

/// Returns the documents that contain a term of `plan` or have the title `raw_query`. If `plan` has no bare terms, the
/// documents that may satisfy its filter are returned instead of those that contain a term.
pub fn retrieve_candidates(raw_query: &str, plan: &QueryPlan, corpus: &Corpus) -> Candidates {
    let mut scores = score_documents(&plan.terms, corpus);
    let exact_title_slots = assign_match_tiers(raw_query, corpus, &mut scores);
    let filter_slots = find_candidates(&plan.filter, corpus.index);
    let hits = if plan.get_bare_term_mask() == 0 {
        let other_slots = filter_slots.possible.ones().filter(|slot| exact_title_slots.binary_search(slot).is_err());
        other_slots.chain(exact_title_slots.iter().copied()).map(|slot| scores.get_hit(slot)).collect()
    } else {
        scores.hits
    };
    Candidates { hits, filter_slots, term_idfs: scores.term_idfs }
}

/// Sets the tier of each document whose title or alias matches `raw_query`. Returns the sorted slots of exact matches.
fn assign_match_tiers(raw_query: &str, corpus: &Corpus, scores: &mut Scores) -> Vec<usize> {
    let title = path::without_md(raw_query.trim());
    let exact_files = corpus.vault.find_by_name(name_hash(title)).filter(|file| keys_equal(file.title(), title));
    let mut exact_slots: Vec<usize> = exact_files.filter_map(|file| corpus.find_slot(file.id)).collect();
    exact_slots.sort_unstable();
    let title_hash = hash_title(title);
    let matching_slots = exact_slots.iter().copied().chain(corpus.index.find_by_title(title_hash));
    for slot in matching_slots.filter(|&slot| corpus.slot_languages[slot] != 0) {
        let hit_index = scores.find_or_insert_hit(slot);
        let hit = &mut scores.hits[hit_index];
        if hit.tier != MatchTier::Content {
            continue;
        }
        let tier = if exact_slots.binary_search(&slot).is_ok() {
            MatchTier::ExactTitle
        } else if hash_title(corpus.get_file(slot).title()) == title_hash {
            MatchTier::TitleTokens
        } else {
            MatchTier::Alias
        };
        hit.set_tier(tier);
    }
    exact_slots
}
