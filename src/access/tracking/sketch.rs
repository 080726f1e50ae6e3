//! Estimates the similarity of two notes without storing their text.

use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::text::fold::fold;

const MAX_HASH_COUNT: usize = 32;

/// A bottom-k sketch consists of the smallest hashes of a text's word bigrams, in ascending order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sketch(Vec<u32>);

impl Sketch {
    /// The start and the end of `text` count as words. Text with fewer than two words has an empty sketch.
    pub fn compute(text: &str) -> Sketch {
        let folded_text = fold(text);
        let mut hashes = Vec::new();
        let mut previous_word_hash = 0;
        for word in folded_text.unicode_words().chain([""]) {
            let hash = xxh3_64_with_seed(word.as_bytes(), previous_word_hash) as u32;
            previous_word_hash = xxh3_64(word.as_bytes());
            if let Err(index @ ..MAX_HASH_COUNT) = hashes.binary_search(&hash) {
                hashes.truncate(MAX_HASH_COUNT - 1);
                hashes.insert(index, hash);
            }
        }
        Sketch(if hashes.len() < 3 { Vec::new() } else { hashes })
    }

    pub fn hashes(&self) -> &[u32] {
        &self.0
    }

    /// Returns the estimated Jaccard index in percent if about half of each text's bigrams are shared, else `None`.
    pub fn score_match(&self, other: &Sketch) -> Option<usize> {
        let mut union = [self.hashes(), other.hashes()].concat();
        union.sort();
        let list_groups = || union.chunk_by(u32::eq).take(MAX_HASH_COUNT);
        let shared_count = list_groups().filter(|group| group.len() == 2).count();
        let union_count = list_groups().count();
        // One changed word of two leaves 1 shared bigram in a union of 5.
        let is_similar = shared_count > 0 && (3 * shared_count >= union_count || union_count <= 5);
        is_similar.then(|| 100 * shared_count / union_count)
    }
}

#[cfg(test)]
mod tests {
    use super::{MAX_HASH_COUNT, Sketch};

    #[test]
    fn sketch_is_bounded_and_ignores_case_line_endings_and_normalization() {
        assert_eq!(Sketch::compute("\u{feff}Cafe\u{301} menu\r\nsoup"), Sketch::compute("café menu\nsoup"));
        let text: String = (0..1000).map(|number| format!("word{number} ")).collect();
        assert_eq!(Sketch::compute(&text).hashes().len(), MAX_HASH_COUNT);
    }
}
