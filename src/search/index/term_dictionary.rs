//! The term dictionary stores each distinct term with its posting list. Terms are looked up by text, stem or substring.

use memchr::memmem;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::term_table::{Entry, TermKey, TermTable};
use super::term_vector::hash_prefix;
use crate::search::analysis::language::{self, GERMAN, Languages, UNDETERMINED};
use crate::search::analysis::tokenizer::for_each_token;

pub type TermId = u32;

/// Packs a document's slot (20 bits), the term frequency (8 bits) and the [`field`] mask (4 bits).
#[derive(Clone, Copy, Default)]
pub struct Posting(u32);

pub mod field {
    pub const NAME: u32 = 1;
    pub const ALIAS: u32 = 2;
    pub const HEADING: u32 = 4;
    pub const TAG: u32 = 8;
}

/// Identifies the part of a note that a token comes from.
#[derive(Clone, Copy)]
pub enum TokenSource {
    Text,
    /// A token in a URL sets the term frequency to 1 if it is 0, and otherwise has no effect.
    Url,
    Field(u32),
}

impl Posting {
    pub const MAX_SLOTS: usize = 1 << 20;

    pub fn slot(self) -> usize {
        (self.0 >> 12) as usize
    }

    pub fn count(self) -> u32 {
        self.0 >> 4 & 0xff
    }

    pub fn fields(self) -> u32 {
        self.0 & 0xf
    }

    pub fn with_slot(self, slot: usize) -> Posting {
        Posting((slot as u32) << 12 | self.0 & 0xfff)
    }
}

pub struct TermInfo {
    start: u32,
    pub length: u32,
    pub prefix_hash: u32,
    /// This is the union of the languages of the documents that have contained the term.
    document_languages: Languages,
    pub stop_word_languages: Languages,
    pub postings: SmallVec<[Posting; 2]>,
}

#[derive(Default)]
pub struct TermDictionary {
    terms: Vec<TermInfo>,
    table: TermTable,
    term_buffer: TermBuffer,
    /// This buffer holds the long terms of documents that may be German.
    compounds: TermBuffer,
    /// Maps a stem hash to its terms. A term that equals its stem is omitted.
    by_stem: FxHashMap<u64, SmallVec<[TermId; 2]>>,
    /// These are the distinct terms of the document that is being indexed.
    document_terms: Vec<TermKey>,
}

/// Stores terms in one string, separated by line feeds, so that one substring search covers all of them.
#[derive(Default)]
struct TermBuffer {
    text: String,
    starts: Vec<(u32, TermId)>,
}

impl TermBuffer {
    fn push(&mut self, term: &str, id: TermId) {
        self.starts.push((self.text.len() as u32, id));
        self.text.push_str(term);
        self.text.push('\n');
    }

    fn find_containing(&self, substring: &str) -> Vec<TermId> {
        let find_term_at =
            |offset: usize| self.starts[self.starts.partition_point(|&(start, _)| start as usize <= offset) - 1].1;
        let mut ids: Vec<TermId> = memmem::find_iter(self.text.as_bytes(), substring).map(find_term_at).collect();
        ids.dedup();
        ids
    }
}

/// Returns the languages of the notes in which `term_text` is long enough to be indexed as a compound.
pub fn get_compound_languages(term_text: &str) -> Languages {
    match term_text.len() {
        7..=10 => GERMAN,
        11..=64 => GERMAN | UNDETERMINED,
        _ => 0,
    }
}

fn hash_stem(stem: &str, language: Languages) -> u64 {
    xxh3_64_with_seed(stem.as_bytes(), language.into())
}

impl TermInfo {
    fn term_text<'a>(&self, term_buffer: &'a TermBuffer) -> &'a str {
        &term_buffer.text[self.start as usize..][..self.length as usize]
    }
}

impl TermDictionary {
    pub fn get_term(&self, id: TermId) -> &TermInfo {
        &self.terms[id as usize]
    }

    pub fn term_text(&self, id: TermId) -> &str {
        self.get_term(id).term_text(&self.term_buffer)
    }

    pub fn find(&self, term_text: &str) -> Option<TermId> {
        self.table.get(TermKey::new(term_text)).map(|entry| entry.term_id)
    }

    pub fn find_containing(&self, substring: &str) -> Vec<TermId> {
        self.term_buffer.find_containing(substring)
    }

    pub fn find_compounds_containing(&self, substring: &str) -> Vec<TermId> {
        self.compounds.find_containing(substring)
    }

    pub fn find_by_stem(&self, stem: &str, language: Languages) -> impl Iterator<Item = TermId> + use<'_> {
        let stem_id = self.find(stem).filter(|_| language::stem(stem, language) == stem);
        self.by_stem.get(&hash_stem(stem, language)).into_iter().flatten().copied().chain(stem_id)
    }

    /// Tokenizes `folded_text` and adds each token to the current document's pending postings. `source` selects the
    /// field bit or the term frequency. Returns the token count.
    pub fn add_tokens(&mut self, folded_text: &str, source: TokenSource) -> u32 {
        const BATCH_SIZE: usize = 128;
        let mut batch = [(TermKey::default(), ""); BATCH_SIZE];
        let mut token_count = 0;
        for_each_token(folded_text, |token| {
            batch[token_count % BATCH_SIZE] = (TermKey::from_slice(token, folded_text), token);
            token_count += 1;
            if token_count % BATCH_SIZE == 0 {
                self.add_token_batch(&batch, source);
            }
        });
        self.add_token_batch(&batch[..token_count % BATCH_SIZE], source);
        token_count as u32
    }

    #[inline(never)]
    fn add_token_batch(&mut self, tokens: &[(TermKey, &str)], source: TokenSource) {
        self.table.reserve(self.terms.len() + tokens.len());
        self.table.prefetch(tokens.iter().map(|&(key, _)| key));
        // Each key is written unconditionally and the length advances only for a new term, which avoids an
        // unpredictable branch.
        let mut term_count = self.document_terms.len();
        self.document_terms.resize(term_count + tokens.len(), TermKey::default());
        for &(key, term_text) in tokens {
            let entry = self.table.entry(key);
            if entry.key != key {
                *entry = Entry { key, term_id: self.terms.len() as TermId, pending: Posting::default() };
                let (start, length) = (self.term_buffer.text.len() as u32, term_text.len() as u32);
                let (prefix_hash, stop_word_languages) =
                    (hash_prefix(term_text), language::get_stop_word_languages(term_text));
                self.terms.push(TermInfo {
                    start,
                    length,
                    prefix_hash,
                    document_languages: 0,
                    stop_word_languages,
                    postings: SmallVec::new(),
                });
                self.term_buffer.push(term_text, entry.term_id);
            }
            let pending = &mut entry.pending;
            self.document_terms[term_count] = key;
            term_count += usize::from(pending.0 == 0);
            match source {
                TokenSource::Field(field) => pending.0 |= field,
                TokenSource::Text if pending.count() < 0xff => pending.0 += 1 << 4,
                TokenSource::Url if pending.count() == 0 => pending.0 += 1 << 4,
                _ => {}
            }
        }
        self.document_terms.truncate(term_count);
    }

    /// Returns the pending postings of the current document and resets them.
    pub fn take_document_terms(&mut self) -> Vec<(TermId, Posting)> {
        let take_posting = |key| {
            let entry = self.table.entry(key);
            (entry.term_id, std::mem::take(&mut entry.pending))
        };
        let postings: Vec<(TermId, Posting)> = self.document_terms.drain(..).map(take_posting).collect();
        // Prefetch the end of each posting list, as `TermTable::prefetch` does for table entries.
        let last_postings = postings.iter().filter_map(|&(term_id, _)| self.get_term(term_id).postings.last());
        std::hint::black_box(last_postings.fold(0, |checksum, posting| checksum ^ posting.0));
        postings
    }

    pub fn add_posting(&mut self, id: TermId, posting: Posting, languages: Languages) {
        let term = &mut self.terms[id as usize];
        if term.postings.len() == term.postings.capacity() {
            // Grow by half, because doubling would leave a third of the posting memory unused.
            term.postings.reserve_exact(term.postings.len() / 2 + 2);
        }
        term.postings.push(posting);
        let previous_languages = term.document_languages;
        if languages & !previous_languages == 0 {
            return;
        }
        term.document_languages |= languages;
        let term_text = term.term_text(&self.term_buffer);
        let applied_stemmers =
            if previous_languages == 0 { 0 } else { language::select_stemmers(term_text, previous_languages) };
        for language in language::split_set(language::select_stemmers(term_text, languages) & !applied_stemmers) {
            let stem = language::stem(term_text, language);
            if stem != term_text {
                self.by_stem.entry(hash_stem(&stem, language)).or_default().push(id);
            }
        }
        let compound_languages = get_compound_languages(term_text);
        if term.document_languages & compound_languages != 0 && previous_languages & compound_languages == 0 {
            self.compounds.push(term_text, id);
        }
    }

    /// Moves each posting to its slot in `new_slots`, and removes the postings whose entry is `None`.
    pub fn renumber(&mut self, new_slots: &[Option<u32>]) {
        for term in &mut self.terms {
            term.postings.retain(|posting| {
                new_slots[posting.slot()].map(|slot| *posting = posting.with_slot(slot as usize)).is_some()
            });
        }
    }
}
