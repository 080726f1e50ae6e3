//! Fuzzy matching, for suggestions when a name matches nothing. A suggestion is never used in place of the name.

use super::fold::{fold, fold_into};

const MAX_SUGGESTIONS: usize = 5;
const MIN_SCORE: f64 = 0.55;

/// Returns the items whose names are most similar to `query`, best first. Ties keep their order.
pub fn find_closest<'a, T>(query: &str, items: impl IntoIterator<Item = (&'a str, T)>) -> Vec<T> {
    let query = fold(query);
    let words = query.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let words: Vec<FuzzyString> = words.map(FuzzyString::new).collect();
    let query = FuzzyString::new(&query);
    let mut folded = String::new();
    let mut score = |name: &str| {
        folded.clear();
        fold_into(name, &mut folded);
        score_name(query, &words, FuzzyString::new(&folded))
    };
    let mut scored: Vec<(f64, T)> =
        items.into_iter().map(|(name, item)| (score(name), item)).filter(|(score, _)| *score >= MIN_SCORE).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(MAX_SUGGESTIONS).map(|(_, item)| item).collect()
}

pub fn find_closest_names<'a>(query: &str, names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    find_closest(query, names.into_iter().map(|name| (name, name)))
}

/// The mask of a folded string's letters rejects most candidates before the edit distance is computed.
#[derive(Clone, Copy)]
struct FuzzyString<'a> {
    text: &'a str,
    letter_mask: u64,
    length: usize,
}

impl FuzzyString<'_> {
    fn new(text: &str) -> FuzzyString<'_> {
        let (letter_mask, length) =
            text.chars().fold((0, 0), |(set, length), c| (set | 1 << (c as u32 % 64), length + 1));
        FuzzyString { text, letter_mask, length }
    }

    fn contains(self, part: FuzzyString) -> bool {
        part.letter_mask & !self.letter_mask == 0 && self.text.contains(part.text)
    }

    fn similarity(self, other: FuzzyString) -> f64 {
        let max_length = self.length.max(other.length);
        if self.length.abs_diff(other.length) > 3
            || max_length >= 200
            || (self.letter_mask ^ other.letter_mask).count_ones() > 4
        {
            return 0.0;
        }
        1.0 - strsim::osa_distance(self.text, other.text) as f64 / max_length.max(1) as f64
    }
}

fn score_name(query: FuzzyString, words: &[FuzzyString], name: FuzzyString) -> f64 {
    let edit_similarity = query.similarity(name);
    let matched_bytes: usize = words.iter().filter(|word| name.contains(**word)).map(|word| word.text.len()).sum();
    if matched_bytes < 3 {
        return edit_similarity;
    }
    let query_coverage = matched_bytes as f64 / words.iter().map(|word| word.text.len()).sum::<usize>() as f64;
    edit_similarity.max(0.6 * query_coverage + 0.35 * (matched_bytes as f64 / name.text.len() as f64).min(1.0))
}
