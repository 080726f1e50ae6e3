//! The hash table from term text to term id. Cache misses in it dominate indexing time, so an entry holds all data that
//! a lookup needs, and the entries of a batch are prefetched.

use xxhash_rust::xxh3::xxh3_64;

use super::term_dictionary::{Posting, TermId};
use crate::text::Span;

/// Identifies a term by its bytes if it has at most seven, and otherwise by a hash. A term's key is never zero.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct TermKey(u64);

impl TermKey {
    pub fn new(term_text: &str) -> TermKey {
        TermKey::from_slice(term_text, term_text)
    }

    /// Returns the key of `term_text`, which must be a slice of `text`. A short term is read from `text` with one load.
    #[inline]
    pub fn from_slice(term_text: &str, text: &str) -> TermKey {
        let bytes = term_text.as_bytes();
        TermKey(match (bytes.len(), text.as_bytes()[Span::from_slice(term_text, text).start()..].first_chunk()) {
            (length @ 1..=7, Some(&chunk)) => u64::from_le_bytes(chunk) & ((1 << (8 * length)) - 1),
            (1..=7, None) => bytes.iter().rfold(0, |key, &byte| key << 8 | u64::from(byte)),
            _ => xxh3_64(bytes) | 1 << 63,
        })
    }
}

#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub key: TermKey,
    pub term_id: TermId,
    /// This is the term's posting for the document that is being indexed.
    pub pending: Posting,
}

/// The table uses linear probing. Its length is a power of two, and its load factor is at most 3/4.
pub struct TermTable(Vec<Entry>);

impl Default for TermTable {
    fn default() -> Self {
        TermTable(vec![Entry::default(); 1024])
    }
}

impl TermTable {
    #[inline]
    fn get_bucket_index(&self, key: TermKey) -> usize {
        ((key.0 ^ key.0 >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & (self.0.len() - 1)
    }

    /// Returns the index of `key`, or of the empty entry at which it would be inserted.
    #[inline]
    fn find_index(&self, key: TermKey) -> usize {
        let mut index = self.get_bucket_index(key);
        while self.0[index].key != key && self.0[index].key != TermKey::default() {
            index = (index + 1) & (self.0.len() - 1);
        }
        index
    }

    pub fn get(&self, key: TermKey) -> Option<&Entry> {
        let entry = &self.0[self.find_index(key)];
        (entry.key == key).then_some(entry)
    }

    /// Returns the entry of `key`, or the empty entry in which to insert it.
    #[inline]
    pub fn entry(&mut self, key: TermKey) -> &mut Entry {
        let index = self.find_index(key);
        &mut self.0[index]
    }

    pub fn reserve(&mut self, entry_count: usize) {
        if 4 * entry_count > 3 * self.0.len() {
            let old_entries =
                std::mem::replace(&mut self.0, vec![Entry::default(); (4 * entry_count / 3).next_power_of_two()]);
            old_entries
                .into_iter()
                .filter(|entry| entry.key != TermKey::default())
                .for_each(|entry| *self.entry(entry.key) = entry);
        }
    }

    /// Loads the bucket of each of `keys` into the cache. These loads are independent, so their latencies overlap.
    pub fn prefetch(&self, keys: impl Iterator<Item = TermKey>) {
        std::hint::black_box(keys.fold(0, |checksum, key| checksum ^ self.0[self.get_bucket_index(key)].term_id));
    }
}
