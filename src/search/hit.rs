//! A document that matches a query, and the order of such documents.

use std::cmp::Ordering;

use super::index::term_dictionary::Posting;

/// How a query matches a document. A hit in a higher tier ranks above every hit in a lower tier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MatchTier {
    /// The query matches neither the whole title nor a whole alias.
    Content,
    /// The query has the same tokens as an alias.
    Alias,
    /// The query has the same tokens as the title.
    TitleTokens,
    /// The query equals the title, ignoring case.
    ExactTitle,
}

impl MatchTier {
    /// Returns the offset at which scores are summed. It rounds the scores of title and alias matches to 2⁻¹⁰ or 2⁻⁹,
    /// so that nearly equal scores tie and are ordered by path.
    fn get_rounding_offset(self) -> f32 {
        match self {
            MatchTier::Content => 0.0,
            MatchTier::Alias => 1e4,
            MatchTier::TitleTokens => 2e4,
            MatchTier::ExactTitle => 3e4,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Hit {
    /// The slot is stored as 24 little-endian bits, which keeps a hit at 16 bytes.
    slot_bytes: [u8; 3],
    pub(super) tier: MatchTier,
    /// The relevance score orders the hits within a tier.
    pub(super) score: f32,
    /// Bit `n` is set if the document contains query term `n`.
    pub terms: u64,
}

const _: () = assert!(size_of::<Hit>() == 16 && Posting::MAX_SLOTS <= 1 << 24);

impl Hit {
    #[inline]
    pub(super) fn new(slot: usize) -> Hit {
        let [low, middle, high, _] = (slot as u32).to_le_bytes();
        Hit { slot_bytes: [low, middle, high], tier: MatchTier::Content, score: 0.0, terms: 0 }
    }

    #[inline]
    pub(super) fn slot(&self) -> usize {
        let [low, middle, high] = self.slot_bytes;
        u32::from_le_bytes([low, middle, high, 0]) as usize
    }

    /// Sets `tier` and rounds the score to that tier's precision.
    pub(super) fn set_tier(&mut self, tier: MatchTier) {
        self.tier = tier;
        self.add_score(0.0);
    }

    /// Adds `increment` to the score and rounds the sum to the tier's precision.
    pub(super) fn add_score(&mut self, increment: f32) {
        let offset = self.tier.get_rounding_offset();
        self.score = (offset + self.score + increment) - offset;
    }

    /// Returns `Less` if this hit ranks above `other`: by tier, then by score.
    #[inline]
    pub(super) fn compare_rank(&self, other: &Hit) -> Ordering {
        other.tier.cmp(&self.tier).then_with(|| other.score.total_cmp(&self.score))
    }
}
