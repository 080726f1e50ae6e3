//! Per-document data that lets reranking run without reading files.

use super::term_dictionary::{Posting, TermDictionary, TermId};
use crate::note::link::name_hash;

const MAX_TOP_TERMS: usize = 48;

#[derive(Default)]
pub struct TermVector {
    /// This is the [`name_hash`] of the note's path, which links to the note share.
    pub name_hash: u64,
    /// These are the most frequent terms. Each packs its [`hash_prefix`] (24 bits) and its frequency (8 bits).
    pub top_terms: Box<[u32]>,
}

/// Returns a hash of the first bytes of `term`, which approximates its stem.
pub fn hash_prefix(term: &str) -> u32 {
    let prefix_length = if term.as_bytes().first().is_some_and(u8::is_ascii) { 6 } else { 8 };
    let prefix = term.bytes().take(prefix_length).fold(0u64, |prefix, byte| prefix << 8 | u64::from(byte));
    // Remove the plural suffix of a short term.
    let prefix =
        if term.len() > 3 && term.len() <= prefix_length && term.ends_with('s') { prefix >> 8 } else { prefix };
    (prefix.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

impl TermVector {
    /// `postings` must be in order of first occurrence, so that the vector does not depend on other notes.
    pub fn new(path: &str, postings: &[(TermId, Posting)], dictionary: &TermDictionary) -> TermVector {
        // Each key packs the frequency, the term length and the inverted index, so the best term has the greatest key.
        let mut sort_keys: Vec<u64> = Vec::with_capacity(postings.len());
        for (index, &(id, posting)) in (0u32..).zip(postings) {
            let term = dictionary.get_term(id);
            let count = (posting.count() + posting.fields().count_ones()).min(255);
            if term.stop_word_languages == 0 && term.length > 2 {
                sort_keys.push(u64::from(count << 8 | term.length.min(9)) << 32 | u64::from(!index));
            }
        }
        let cutoff_index = sort_keys.len().saturating_sub(MAX_TOP_TERMS);
        if cutoff_index > 0 {
            sort_keys.select_nth_unstable(cutoff_index);
        }
        let pack_term = |&sort_key: &u64| {
            dictionary.get_term(postings[!(sort_key as u32) as usize].0).prefix_hash << 8 | (sort_key >> 40) as u32
        };
        TermVector { name_hash: name_hash(path), top_terms: sort_keys[cutoff_index..].iter().map(pack_term).collect() }
    }
}
