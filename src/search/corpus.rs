//! The subset of the index that is visible to one client, with its collection statistics.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::analysis::language::{self, Languages};
use super::analysis::tokenizer::for_each_token;
use super::index::term_dictionary::{Posting, TermId};
use super::ranking::bm25::{idf, tf_saturation};
use super::{Index, RankingWeights};
use crate::note::Note;
use crate::text::floor_boundary;
use crate::text::fold::fold;
use crate::vault::{File, FileId, Vault};

const MAX_KEYWORDS: usize = 16;
const MAX_KEYWORD_SOURCE_BYTES: usize = 50_000;

pub struct Corpus<'a> {
    pub(super) index: &'a Index,
    pub(super) vault: &'a Vault,
    pub(super) slot_languages: SlotLanguages<'a>,
    pub(super) document_count: usize,
    pub(super) average_length: f32,
    /// This is the union of the documents' languages.
    pub(super) languages: Languages,
    pub(super) weights: RankingWeights,
}

/// Maps each slot to its document's languages, or to 0 if the document is deleted, excluded or hidden.
pub(super) enum SlotLanguages<'a> {
    Unrestricted(&'a [Languages]),
    Restricted(Rc<[Languages]>),
}

impl std::ops::Deref for SlotLanguages<'_> {
    type Target = [Languages];

    fn deref(&self) -> &[Languages] {
        match self {
            SlotLanguages::Unrestricted(languages) => languages,
            SlotLanguages::Restricted(languages) => languages,
        }
    }
}

impl<'a> Corpus<'a> {
    /// Creates the corpus of the files in `vault` that are visible to the current client.
    pub fn new(index: &'a Index, vault: &'a Vault, weights: RankingWeights) -> Self {
        match index.get_visible_statistics(vault) {
            Some(statistics) => Corpus {
                index,
                vault,
                slot_languages: SlotLanguages::Restricted(statistics.searchable_languages.clone()),
                document_count: statistics.document_count,
                average_length: statistics.average_length,
                languages: statistics.languages,
                weights,
            },
            None => Corpus {
                index,
                vault,
                slot_languages: SlotLanguages::Unrestricted(&index.searchable_languages),
                document_count: index.searchable_languages.iter().filter(|&&languages| languages != 0).count(),
                average_length: index.average_length(),
                languages: index.languages,
                weights,
            },
        }
    }

    /// Returns the `MAX_KEYWORDS` tokens of `note` with the highest TF-IDF weight, followed by the folded `title`.
    pub fn extract_keywords(&self, title: &str, note: &Note) -> Vec<String> {
        let text = note.searchable_text();
        let folded = fold(&format!("{title} {title} {}", &text[..floor_boundary(text, MAX_KEYWORD_SOURCE_BYTES)]));
        let mut frequencies = BTreeMap::<&str, f32>::new();
        for_each_token(&folded, |token| *frequencies.entry(token).or_default() += 1.0);
        let mut weighted_tokens: Vec<(&str, f32)> = frequencies
            .into_iter()
            .filter(|(token, _)| token.len() > 2 && language::get_stop_word_languages(token) == 0)
            .filter_map(|(token, frequency)| {
                let term_id = self.index.dictionary.find(token)?;
                let document_frequency = self.iter_visible_postings(term_id, Languages::MAX).count();
                (document_frequency > 1)
                    .then(|| (token, tf_saturation(frequency) * idf(document_frequency, self.document_count)))
            })
            .collect();
        weighted_tokens.sort_by(|a, b| b.1.total_cmp(&a.1));
        weighted_tokens
            .into_iter()
            .take(MAX_KEYWORDS)
            .map(|(token, _)| token.to_owned())
            .chain([fold(title).replace(|c: char| !c.is_alphanumeric(), " ")])
            .collect()
    }

    /// Returns false if files are hidden and no visible document in one of `languages` contains `term_id`. All clients
    /// share the term dictionary, so query expansion must check each term that it adds.
    pub(super) fn is_term_visible(&self, term_id: TermId, languages: Languages) -> bool {
        matches!(self.slot_languages, SlotLanguages::Unrestricted(_))
            || self.iter_visible_postings(term_id, languages).next().is_some()
    }

    /// Returns `None` if `file_id` is not in this corpus.
    pub(super) fn find_slot(&self, file_id: FileId) -> Option<usize> {
        self.index.find_slot(file_id).filter(|&slot| self.slot_languages[slot] != 0)
    }

    pub(super) fn iter_visible_postings(&self, term_id: TermId, languages: Languages) -> impl Iterator<Item = Posting> {
        let slot_languages = &*self.slot_languages;
        let postings = self.index.dictionary.get_term(term_id).postings.iter().copied();
        postings.filter(move |posting| slot_languages[posting.slot()] & languages != 0)
    }

    pub(super) fn get_file(&self, slot: usize) -> &'a File {
        self.vault.get(self.index.documents[slot].file).expect("the index is synchronized with the vault")
    }
}
