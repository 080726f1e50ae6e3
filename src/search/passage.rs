//! Scores the passages of one note against the terms of a search.

use super::analysis::tokenizer::find_urls;
use super::hit::MatchTier;
use super::ranking::bm25::{idf, tf_saturation};
use super::ranking::rerank::RERANK_DEPTH;
use super::{Hit, Search};
use crate::note::Note;
use crate::text::fold::{fold, to_unfolded_offset};
use crate::text::{Span, find_containing_span};
use crate::vault::File;

/// Term frequencies are normalized to a passage of this length.
const REFERENCE_PASSAGE_BYTES: f32 = 400.0;
/// This weight is added for a term in the note's title or in an ancestor heading.
const INHERITED_TERM_WEIGHT: f32 = 0.3;

pub struct PassageMatch {
    pub score: f32,
    /// Bit `n` is set if the passage contains query term `n`.
    pub terms: u64,
    /// This is the note offset of the rarest term, or of the passage's start if the passage is short.
    pub focus_offset: usize,
}

impl Search<'_> {
    fn compute_term_mask(&self, text: &str) -> u64 {
        self.highlighter
            .find_matches(&fold(text))
            .iter()
            .filter(|term_match| term_match.term < self.plan.terms.len())
            .fold(0, |terms, term_match| terms | 1 << term_match.term)
    }

    /// Scores each of `spans`, which must be sorted, with one scan of `note`.
    pub fn match_passages(&self, file: &File, note: &Note, spans: &[Span]) -> Vec<PassageMatch> {
        let (mut folded, mut starts) = (String::new(), Vec::new());
        for &span in spans {
            starts.push(folded.len());
            crate::text::fold::fold_into(note.slice_searchable_text(span), &mut folded);
            folded.push('\n');
        }
        starts.push(folded.len());
        let mut matches = self.highlighter.find_matches(&folded);
        let urls: Vec<Span> = find_urls(&folded).collect();
        matches.retain(|term_match| {
            term_match.term < self.plan.terms.len() && find_containing_span(&urls, term_match.offset).is_none()
        });
        let title_terms = self.compute_term_mask(file.title());
        let mut cached_heading = None;
        let mut heading_terms = 0;
        let score_passage = |(index, &span): (usize, &Span)| {
            let [first, end] =
                [index, index + 1].map(|index| matches.partition_point(|term_match| term_match.offset < starts[index]));
            let passage_matches = &matches[first..end];
            let heading = note.find_heading_at(span.start());
            if !passage_matches.is_empty() && cached_heading != heading {
                let headings =
                    heading.into_iter().flat_map(|heading| [heading].into_iter().chain(note.list_ancestors(heading)));
                cached_heading = heading;
                heading_terms = headings.fold(0, |terms, heading| terms | self.compute_term_mask(note.title(heading)));
            }
            let inherited_terms = if passage_matches.is_empty() {
                if index <= 1 { title_terms } else { 0 }
            } else {
                title_terms | heading_terms
            };
            let length_norm = 0.5 + 0.5 * span.len() as f32 / REFERENCE_PASSAGE_BYTES;
            let compute_weight = |term: usize| {
                tf_saturation(
                    passage_matches.iter().filter(|term_match| term_match.term == term).count() as f32 / length_norm,
                ) + INHERITED_TERM_WEIGHT * (inherited_terms >> term & 1) as f32
            };
            let rarest_match =
                passage_matches.iter().min_by(|a, b| self.term_idfs[b.term].total_cmp(&self.term_idfs[a.term]));
            let passage_text = &folded[starts[index]..starts[index + 1]];
            PassageMatch {
                // Frontmatter often repeats the title, so it gets a lower weight.
                score: (0..self.plan.terms.len()).map(|term| self.term_idfs[term] * compute_weight(term)).sum::<f32>()
                    * if span.start() < note.body().start() { 0.6 } else { 1.0 },
                terms: passage_matches.iter().fold(0, |terms, term_match| terms | 1 << term_match.term),
                focus_offset: span.start()
                    + rarest_match.filter(|_| span.len() > REFERENCE_PASSAGE_BYTES as usize).map_or(0, |term_match| {
                        to_unfolded_offset(
                            note.slice_searchable_text(span),
                            passage_text,
                            term_match.offset - starts[index],
                        )
                    }),
            }
        };
        spans.iter().enumerate().map(score_passage).collect()
    }

    /// Returns the IDF-weighted fraction of the query terms that `hit` contains.
    pub fn compute_coverage(&self, hit: Hit) -> f32 {
        let list_content_terms = || {
            self.plan.terms.iter().enumerate().filter(|(_, term)| term.stop_word_languages == 0).map(|(term, _)| term)
        };
        let matched_weight: f32 =
            list_content_terms().filter(|term| hit.terms >> term & 1 == 1).map(|term| 1.0 + self.term_idfs[term]).sum();
        // The IDF is capped at that of a term in one document, so that an absent term does not dominate in a small
        // vault.
        let max_idf = idf(1, self.corpus.document_count.max(4));
        let total_weight: f32 = list_content_terms().map(|term| 1.0 + self.term_idfs[term].min(max_idf)).sum();
        if total_weight > 0.0 { matched_weight / total_weight } else { 1.0 }
    }

    /// Returns the squared ratio of the score of `hit` to the top score, or 1.2 for a title or alias match. The hits
    /// must already be ranked.
    pub fn compute_relative_score(&self, hit: Hit) -> f32 {
        let top_score = self.hits.iter().take(RERANK_DEPTH).map(|hit| hit.score).fold(f32::EPSILON, f32::max);
        if hit.tier != MatchTier::Content {
            1.2
        } else {
            (hit.score / top_score).max(if top_score > f32::EPSILON { 0.0 } else { 1.0 }).powi(2)
        }
    }

    /// Returns the text of each term in `term_mask`, in descending order of IDF.
    pub fn list_term_texts(&self, term_mask: u64) -> impl Iterator<Item = &str> {
        let mut term_indices: Vec<usize> =
            (0..self.plan.terms.len()).filter(|term| term_mask >> term & 1 == 1).collect();
        term_indices.sort_by(|&a, &b| self.term_idfs[b].total_cmp(&self.term_idfs[a]));
        term_indices.into_iter().map(|term| self.plan.terms[term].text.as_str())
    }
}
