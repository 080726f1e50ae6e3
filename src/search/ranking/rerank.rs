//! The third search stage rescores the top hits by backlinks and by similarity to other hits. Scores only increase, so
//! these hits stay above all others.

use crate::search::{Corpus, Hit};
use crate::vault::FileId;

/// This many top hits are reranked. It must not exceed 64, because a hit index is packed into six bits.
pub const RERANK_DEPTH: usize = 50;
/// This many nearest neighbors contribute to the score of each hit.
const NEIGHBOR_COUNT: usize = 5;
const MAX_BACKLINKS: usize = 32;
/// A hit counts as its own neighbor with this similarity, so that a hit without neighbors is not penalized.
const SELF_WEIGHT: f32 = 0.2;

/// Increases the scores of at most [`RERANK_DEPTH`] sorted `hits`. The caller must sort them again.
pub fn rerank_hits(hits: &mut [Hit], term_count: usize, corpus: &Corpus) {
    add_backlink_scores(hits, corpus);
    // A short query usually targets one note and a long query a topic, so the weight grows with `term_count`.
    let similarity_weight = corpus.weights.resemblance * (term_count.saturating_sub(2) as f32 / 5.0).min(1.0);
    if similarity_weight != 0.0 {
        add_neighbor_scores(hits, similarity_weight, corpus);
    }
}

/// Increases each score in proportion to the logarithm of the number of visible notes that link to the hit.
fn add_backlink_scores(hits: &mut [Hit], corpus: &Corpus) {
    // All lists are looked up before any is counted, so that the cache misses overlap.
    let get_source_ids = |hit: &Hit| corpus.vault.get_linking_note_ids(corpus.index.term_vectors[hit.slot()].name_hash);
    let source_lists: Vec<_> = hits.iter().map(get_source_ids).collect();
    for (hit, source_ids) in hits.iter_mut().zip(source_lists) {
        let is_other_note = |&&id: &&FileId| corpus.find_slot(id).is_some_and(|slot| slot != hit.slot());
        let backlink_count = source_ids.iter().filter(is_other_note).take(MAX_BACKLINKS).count();
        hit.add_score(corpus.weights.graph * hit.score * (backlink_count as f32).ln_1p());
    }
}

/// Adds to each score `weight` times the similarity-weighted mean score of the hit's nearest neighbors in `hits`.
fn add_neighbor_scores(hits: &mut [Hit], weight: f32, corpus: &Corpus) {
    let vectors: Vec<&[u32]> = hits.iter().map(|hit| &*corpus.index.term_vectors[hit.slot()].top_terms).collect();
    let scores: Vec<f32> = hits.iter().map(|hit| hit.score).collect();
    for (hit, row) in hits.iter_mut().zip(compute_cosine_similarities(&vectors).chunks_mut(RERANK_DEPTH)) {
        let mut weighted_sum = 0.0;
        let mut similarity_sum = 0.0;
        for _ in 0..NEIGHBOR_COUNT {
            // Non-negative floats order like their bit patterns. The low six bits of the key hold the hit index.
            let pack_key = |(similarity, hit_index): (&f32, u32)| similarity.to_bits() & !63 | hit_index;
            let neighbor_index = row[..scores.len()].iter().zip(0..).map(pack_key).fold(0, u32::max) as usize & 63;
            weighted_sum += row[neighbor_index] * scores[neighbor_index];
            similarity_sum += row[neighbor_index];
            row[neighbor_index] = 0.0;
        }
        hit.add_score(weight * (weighted_sum + SELF_WEIGHT * hit.score) / (similarity_sum + SELF_WEIGHT));
    }
}

/// Returns the pairwise cosine similarities of `vectors`, as a matrix with [`RERANK_DEPTH`] columns and a zero diagonal.
/// Terms are weighted by their inverse document frequency within `vectors`.
fn compute_cosine_similarities(vectors: &[&[u32]]) -> Vec<f32> {
    // Each posting packs a prefix hash, a vector index (8 bits) and a term frequency (8 bits).
    let mut postings: Vec<u64> = Vec::with_capacity(vectors.iter().map(|vector| vector.len()).sum());
    for (vector, row) in vectors.iter().zip(0u64..) {
        postings.extend(vector.iter().map(|&term| u64::from(term >> 8) << 16 | row << 8 | u64::from(term & 0xff)));
    }
    postings.sort_unstable();
    postings.dedup_by_key(|posting| *posting >> 8);
    let mut matrix = vec![0.0; vectors.len() * RERANK_DEPTH];
    let mut squared_norms = [0.0f32; RERANK_DEPTH];
    let mut weights = Vec::new();
    let idf_by_frequency: Vec<f32> =
        (0..=vectors.len()).map(|frequency| ((vectors.len() + 1) as f32 / frequency.max(1) as f32).ln()).collect();
    for term_postings in postings.chunk_by(|a, b| a >> 16 == b >> 16) {
        let idf = idf_by_frequency[term_postings.len()];
        let to_weight = |posting: &u64| ((posting >> 8 & 0xff) as usize, idf * ((posting & 0xff) as f32).sqrt());
        weights.clear();
        weights.extend(term_postings.iter().map(to_weight));
        for (index, &(row, row_weight)) in weights.iter().enumerate() {
            squared_norms[row] += row_weight * row_weight;
            for &(column, column_weight) in &weights[..index] {
                matrix[row * RERANK_DEPTH + column] += row_weight * column_weight;
            }
        }
    }
    for row in 0..vectors.len() {
        for column in 0..row {
            let norm_product = (squared_norms[row] * squared_norms[column]).sqrt().max(f32::EPSILON);
            matrix[row * RERANK_DEPTH + column] /= norm_product;
            matrix[column * RERANK_DEPTH + row] = matrix[row * RERANK_DEPTH + column];
        }
    }
    matrix
}
