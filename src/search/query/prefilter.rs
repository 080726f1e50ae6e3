//! Evaluates a filter against the index alone, to reduce the number of files whose content must be matched.

use fixedbitset::FixedBitSet;
use regex_syntax::hir::{Hir, HirKind};

use super::{Query, Scope, Text};
use crate::search::Index;
use crate::search::analysis::tokenizer::{is_unspaced, tokenize};
use crate::search::index::term_dictionary::TermId;
use crate::text::Span;
use crate::text::fold::fold;

/// Each token of a text or pattern costs a dictionary scan, and additional tokens exclude few documents.
const MAX_DICTIONARY_SCANS: usize = 8;

/// Holds the slots that definitely match a query, and their superset that possibly matches.
pub struct CandidateSets {
    pub definite: FixedBitSet,
    pub possible: FixedBitSet,
}

pub fn find_candidates(query: &Query, index: &Index) -> CandidateSets {
    let empty_set = FixedBitSet::with_capacity(index.documents.len());
    let complement = |mut set: FixedBitSet| {
        set.toggle_range(..);
        set
    };
    let build_undecided = || CandidateSets { definite: empty_set.clone(), possible: complement(empty_set.clone()) };
    let combine_clauses = |clauses: &[Query], merge_sets: fn(&mut FixedBitSet, &FixedBitSet)| {
        let combined = clauses.iter().map(|clause| find_candidates(clause, index)).reduce(|mut merged, clause| {
            merge_sets(&mut merged.definite, &clause.definite);
            merge_sets(&mut merged.possible, &clause.possible);
            merged
        });
        combined.unwrap_or_else(|| CandidateSets { definite: complement(empty_set.clone()), ..build_undecided() })
    };
    match query {
        Query::All(clauses) => combine_clauses(clauses, FixedBitSet::intersect_with),
        Query::Any(clauses) => combine_clauses(clauses, FixedBitSet::union_with),
        Query::Not(inner) => {
            let CandidateSets { definite, possible } = find_candidates(inner, index);
            CandidateSets { definite: complement(possible), possible: complement(definite) }
        }
        Query::Text(text) => find_text_candidates(text, index, build_undecided()),
        Query::Pattern(pattern) => regex_syntax::parse(pattern.as_str())
            .ok()
            .and_then(|pattern| find_pattern_candidates(&pattern, index, &mut { MAX_DICTIONARY_SCANS }))
            .map_or_else(build_undecided, |possible| CandidateSets { definite: empty_set.clone(), possible }),
        Query::In(Scope::File | Scope::Path | Scope::Tag, _) => build_undecided(),
        // A term that is absent from one line may occur in another, so a nested negation cannot exclude a note.
        Query::In(_, inner) if !has_negation(inner) => {
            CandidateSets { definite: empty_set.clone(), possible: find_candidates(inner, index).possible }
        }
        _ => build_undecided(),
    }
}

fn has_negation(query: &Query) -> bool {
    match query {
        Query::All(clauses) | Query::Any(clauses) => clauses.iter().any(has_negation),
        Query::In(_, inner) => has_negation(inner),
        other => matches!(other, Query::Not(_)),
    }
}

fn find_text_candidates(text: &Text, index: &Index, mut candidates: CandidateSets) -> CandidateSets {
    let folded = fold(&text.raw_text);
    let tokens = tokenize(&folded);
    let is_single_token = tokens == [folded.as_str()];
    for &token in tokens.iter().filter(|token| is_single_token || token.len() > 2).take(MAX_DICTIONARY_SCANS) {
        let span = Span::from_slice(token, &folded);
        let is_whole_token = span.start() > 0 && span.end() < folded.len() && !is_unspaced(token);
        let term_ids = if is_whole_token {
            index.dictionary.find(token).into_iter().collect()
        } else {
            index.dictionary.find_containing(token)
        };
        candidates.possible.intersect_with(&collect_slots(&term_ids, index));
    }
    if is_single_token && !text.match_case {
        candidates.definite = candidates.possible.clone();
    }
    candidates
}

/// Returns the slots in which the literals of `pattern` occur, or `None` if they exclude no slot.
fn find_pattern_candidates(pattern: &Hir, index: &Index, remaining_scans: &mut usize) -> Option<FixedBitSet> {
    let intersect = |a: FixedBitSet, b: FixedBitSet| &a & &b;
    match pattern.kind() {
        HirKind::Literal(literal) => {
            // Only ASCII runs are used, because the folding of other characters can depend on their context.
            let runs = literal.0.split(|byte| !byte.is_ascii_alphanumeric()).filter(|run| run.len() > 2);
            let find_run_slots = |run: &[u8]| {
                *remaining_scans = remaining_scans.checked_sub(1)?;
                Some(collect_slots(&index.dictionary.find_containing(&fold(str::from_utf8(run).ok()?)), index))
            };
            runs.filter_map(find_run_slots).reduce(intersect)
        }
        HirKind::Capture(group) => find_pattern_candidates(&group.sub, index, remaining_scans),
        HirKind::Repetition(repetition) if repetition.min > 0 => {
            find_pattern_candidates(&repetition.sub, index, remaining_scans)
        }
        HirKind::Concat(subpatterns) => subpatterns
            .iter()
            .filter_map(|subpattern| find_pattern_candidates(subpattern, index, remaining_scans))
            .reduce(intersect),
        HirKind::Alternation(alternatives) => alternatives
            .iter()
            .map(|alternative| find_pattern_candidates(alternative, index, remaining_scans))
            .reduce(|a, b| Some(&a? | &b?))?,
        _ => None,
    }
}

fn collect_slots(term_ids: &[TermId], index: &Index) -> FixedBitSet {
    let mut slots = FixedBitSet::with_capacity(index.documents.len());
    slots.extend(
        term_ids.iter().flat_map(|&term_id| &index.dictionary.get_term(term_id).postings).map(|posting| posting.slot()),
    );
    slots
}
