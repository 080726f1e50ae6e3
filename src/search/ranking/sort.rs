//! Orders hits by tier, then by score, then by path.

use std::cmp::Ordering;

use crate::search::{Corpus, Hit};

pub fn sort_hits(hits: &mut [Hit], corpus: &Corpus) {
    hits.sort_unstable_by(|a, b| compare_hits(a, b, corpus));
}

/// Moves the top `count` hits to the front in sorted order. The other hits stay unordered. `count` must be positive.
pub fn sort_top_hits(hits: &mut [Hit], count: usize, corpus: &Corpus) {
    if count >= hits.len() {
        return sort_hits(hits, corpus);
    }
    // Comparing paths causes cache misses, so the first selection ignores them and only its ties are added.
    let cutoff_hit = *hits.select_nth_unstable_by(count - 1, Hit::compare_rank).1;
    let mut candidate_count = count;
    for index in count..hits.len() {
        if hits[index].score == cutoff_hit.score && hits[index].tier == cutoff_hit.tier {
            hits.swap(index, candidate_count);
            candidate_count += 1;
        }
    }
    hits[..candidate_count].select_nth_unstable_by(count - 1, |a, b| compare_hits(a, b, corpus));
    sort_hits(&mut hits[..count], corpus);
}

#[inline]
fn compare_hits(a: &Hit, b: &Hit, corpus: &Corpus) -> Ordering {
    a.compare_rank(b).then_with(|| corpus.get_file(a.slot()).path.cmp(&corpus.get_file(b.slot()).path))
}
