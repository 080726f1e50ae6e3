//! BM25F scoring: a term in a note's title, aliases, headings or tags counts as several occurrences in its text.

use crate::search::index::LinkTextRef;
use crate::search::index::term_dictionary::field;
use crate::search::query::expansion::{EXACT_FORM, QueryTerm};
use crate::search::{Corpus, Hit};

/// This parameter controls term frequency saturation.
const BM25_K1: f32 = 1.5;
/// This parameter controls document length normalization.
const BM25_B: f32 = 0.75;
/// Each entry holds a field bit, its equivalent term frequency, and a bonus that does not saturate.
const FIELD_WEIGHTS: [(u32, f32, f32); 4] =
    [(field::NAME, 3.0, 0.6), (field::ALIAS, 2.0, 0.4), (field::HEADING, 1.0, 0.0), (field::TAG, 1.0, 0.1)];

/// A term that occurs in the text of more links than this, such as "here", is ignored as link text.
const MAX_LINKS_PER_TERM: usize = 200;

/// Holds a hit for each document that contains a query term.
pub struct Scores {
    /// The hits are unordered.
    pub hits: Vec<Hit>,
    /// Maps each slot to its one-based index in `hits`, or to 0 if it has no hit.
    hit_positions: Vec<u32>,
    /// This holds the inverse document frequency of each query term.
    pub term_idfs: Vec<f32>,
}

impl Scores {
    /// Returns the index of the hit for `slot`, inserting the hit if it is absent.
    #[inline]
    pub fn find_or_insert_hit(&mut self, slot: usize) -> usize {
        if self.hit_positions[slot] == 0 {
            self.hits.push(Hit::new(slot));
            self.hit_positions[slot] = self.hits.len() as u32;
        }
        self.hit_positions[slot] as usize - 1
    }

    pub fn get_hit(&self, slot: usize) -> Hit {
        self.hit_positions[slot].checked_sub(1).map_or(Hit::new(slot), |hit_index| self.hits[hit_index as usize])
    }
}

/// Accumulates the occurrences of one query term in one document.
#[derive(Clone, Copy, Default)]
struct TermStats {
    /// The weighted term frequency in units of 1 / [`EXACT_FORM`]. An integer sum does not depend on the word order.
    count: u32,
    fields: u32,
    /// This counts the links to the document whose text contains the term.
    links: u32,
}

struct TermAccumulator {
    stats_by_hit: Vec<TermStats>,
    /// These are the indices of the non-zero entries of `stats_by_hit`.
    nonzero_indices: Vec<u32>,
}

impl TermAccumulator {
    /// Returns the entry at `hit_index`. The caller must make it non-zero.
    #[inline]
    fn get_entry(&mut self, hit_index: usize) -> &mut TermStats {
        if hit_index == self.stats_by_hit.len() {
            self.stats_by_hit.push(TermStats::default());
        }
        let stats = &mut self.stats_by_hit[hit_index];
        if stats.count | stats.fields | stats.links == 0 {
            self.nonzero_indices.push(hit_index as u32);
        }
        stats
    }
}

pub fn score_documents(terms: &[QueryTerm], corpus: &Corpus) -> Scores {
    let (documents, slot_languages) = (&corpus.index.documents, &*corpus.slot_languages);
    let count_postings = |term: &QueryTerm| -> usize {
        term.variants.iter().map(|variant| corpus.index.dictionary.get_term(variant.term_id).postings.len()).sum()
    };
    let capacity = (terms.iter().map(count_postings).sum::<usize>() + MAX_LINKS_PER_TERM).min(documents.len());
    let mut scores =
        Scores { hits: Vec::with_capacity(capacity), hit_positions: vec![0; documents.len()], term_idfs: Vec::new() };
    let length_factor = BM25_B / corpus.average_length;
    let weights_by_field_mask: [(f32, f32); 16] = std::array::from_fn(|fields| {
        let field_weights = FIELD_WEIGHTS.iter().filter(|(field, ..)| fields as u32 & field != 0);
        field_weights.fold((0.0, 0.0), |(count, bonus), field| (count + field.1, f32::max(bonus, field.2)))
    });
    let mut accumulator =
        TermAccumulator { stats_by_hit: Vec::with_capacity(capacity), nonzero_indices: Vec::with_capacity(capacity) };

    for (term_index, term) in terms.iter().enumerate() {
        for variant in &term.variants {
            for posting in corpus.iter_visible_postings(variant.term_id, variant.languages) {
                let stats = accumulator.get_entry(scores.find_or_insert_hit(posting.slot()));
                stats.count += variant.weight * posting.count();
                stats.fields |= posting.fields();
            }
        }
        let term_idf = idf(accumulator.nonzero_indices.len(), corpus.document_count);
        for slot in find_link_text_targets(term, corpus) {
            accumulator.get_entry(scores.find_or_insert_hit(slot)).links += 1;
        }
        scores.term_idfs.push(term_idf);
        for hit_index in accumulator.nonzero_indices.drain(..).map(|hit_index| hit_index as usize) {
            let (stats, hit) = (std::mem::take(&mut accumulator.stats_by_hit[hit_index]), &mut scores.hits[hit_index]);
            if slot_languages[hit.slot()] & term.stop_word_languages != 0 {
                continue;
            }
            let (field_frequency, bonus) = weights_by_field_mask[stats.fields as usize];
            let length = documents[hit.slot()].length as f32;
            let count =
                field_frequency + stats.count as f32 / (EXACT_FORM as f32 * (1.0 - BM25_B + length_factor * length));
            let link_score =
                if stats.links == 0 { 0.0 } else { corpus.weights.link_text * tf_saturation(stats.links as f32) };
            hit.score += term_idf * (tf_saturation(count) + bonus + link_score);
            hit.terms |= 1 << term_index;
        }
    }
    scores
}

/// Returns the target slot of each link whose text contains `term`.
fn find_link_text_targets(term: &QueryTerm, corpus: &Corpus) -> Vec<usize> {
    let link_texts = term
        .variants
        .iter()
        .filter(|_| corpus.weights.link_text > 0.0)
        .filter_map(|variant| corpus.index.link_texts.get(&variant.term_id));
    let link_texts: Vec<_> = link_texts
        .flatten()
        .filter(|link_text| corpus.slot_languages[link_text.source as usize] != 0)
        .take(MAX_LINKS_PER_TERM + 1)
        .collect();
    let resolve_target = |link_text: &LinkTextRef| {
        let source = corpus.get_file(link_text.source as usize);
        let target = corpus
            .vault
            .resolve_link(&source.links()[link_text.link as usize], source)
            .filter(|target| target.note().is_some())?;
        corpus.find_slot(target.id)
    };
    if link_texts.len() > MAX_LINKS_PER_TERM {
        Vec::new()
    } else {
        link_texts.into_iter().filter_map(resolve_target).collect()
    }
}

pub fn tf_saturation(frequency: f32) -> f32 {
    frequency * (BM25_K1 + 1.0) / (frequency + BM25_K1)
}

pub fn idf(document_frequency: usize, document_count: usize) -> f32 {
    (1.0 + (document_count.saturating_sub(document_frequency) as f32 + 0.5) / (document_frequency as f32 + 0.5)).ln()
}
