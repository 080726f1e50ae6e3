//! Expands a query word to index terms: its inflections and the compounds that contain it. If none occurs, the
//! fallbacks are spelling correction, substring matching and compound splitting.

use crate::search::Corpus;
use crate::search::analysis::language::{self, BY_SCRIPT, ENGLISH, GERMAN, Languages, UNDETERMINED};
use crate::search::analysis::tokenizer::{is_fragment, is_unspaced, tokenize};
use crate::search::index::term_dictionary::{TermId, get_compound_languages};
use crate::text::fold::fold;

const ANY_LANGUAGE: Languages = Languages::MAX;
/// These three constants are the relative weights of variants.
pub const EXACT_FORM: u32 = 20;
const INFLECTION_WEIGHT: u32 = 17;
const SUBSTRING_WEIGHT: u32 = 10;
const MIN_SUBSTRING_LENGTH: usize = 4;
const MAX_TERMS: usize = 64;

/// A variant is an index term that matches a query term with `weight` in documents of `languages`.
#[derive(Clone, Copy)]
pub struct Variant {
    pub term_id: TermId,
    pub languages: Languages,
    pub weight: u32,
}

pub struct QueryTerm {
    pub text: String,
    /// This is the index of the query word that produced the term.
    pub word_index: usize,
    pub variants: Vec<Variant>,
    /// The term is ignored in documents of these languages.
    pub stop_word_languages: Languages,
    /// If set, this text also matches inside longer words.
    pub substring: Option<String>,
    pub correction: Option<String>,
}

/// Returns the terms of `query_words`. Stop words are omitted unless all tokens are stop words.
pub fn expand_words(query_words: &[&str], corpus: &Corpus) -> Vec<QueryTerm> {
    let mut tokens: Vec<(usize, String, Languages)> = Vec::new();
    for (word_index, raw_text) in query_words.iter().enumerate() {
        // Acronyms such as "IT" and "US" are not stop words.
        let is_acronym =
            raw_text.len() > 1 && raw_text.bytes().all(|byte| byte.is_ascii_uppercase()) && *raw_text != "AND";
        for word in tokenize(&fold(raw_text)) {
            if tokens.iter().all(|(_, existing, _)| existing != word) && tokens.len() < 4 * MAX_TERMS {
                let stop_word_languages =
                    language::get_stop_word_languages(word) & (corpus.languages | BY_SCRIPT | ENGLISH);
                tokens.push((word_index, word.to_owned(), if is_acronym { 0 } else { stop_word_languages }));
            }
        }
    }
    if tokens.iter().all(|(_, _, stop_word_languages)| *stop_word_languages != 0) {
        tokens.iter_mut().for_each(|(_, _, stop_word_languages)| *stop_word_languages = 0);
    }
    tokens.retain(|(_, _, stop_word_languages)| stop_word_languages & (ENGLISH | BY_SCRIPT) == 0);
    let expanded = tokens.iter().flat_map(|(word_index, word, stop_word_languages)| {
        expand_token(word, *word_index, *stop_word_languages, corpus)
    });
    expanded.take(MAX_TERMS).collect()
}

fn expand_token(word: &str, word_index: usize, stop_word_languages: Languages, corpus: &Corpus) -> Vec<QueryTerm> {
    let mut term = QueryTerm { stop_word_languages, ..QueryTerm::from_word(word, word_index, corpus) };
    let length = word.chars().count();
    if term.has_visible_postings(corpus)
        || stop_word_languages != 0
        || length < MIN_SUBSTRING_LENGTH
        || word.len() > 48
        || is_unspaced(word)
    {
        return vec![term];
    }
    // Tokens with digits are not corrected, because a different digit changes the meaning.
    if word.bytes().any(|byte| byte.is_ascii_digit()) {
        return vec![term];
    }
    if let Some(correction) = correct_spelling(word, corpus) {
        term = QueryTerm {
            text: word.to_owned(),
            correction: Some(correction.to_owned()),
            ..QueryTerm::from_word(correction, word_index, corpus)
        };
    }
    term.add_substring_variants(word, find_words_containing(word, corpus), ANY_LANGUAGE, SUBSTRING_WEIGHT);
    if term.has_visible_postings(corpus) {
        return vec![term];
    }
    split_compound(word, word_index, corpus).unwrap_or_else(|| vec![term])
}

impl QueryTerm {
    fn from_word(word: &str, word_index: usize, corpus: &Corpus) -> QueryTerm {
        let dictionary = &corpus.index.dictionary;
        let mut term = QueryTerm {
            text: word.to_owned(),
            word_index,
            variants: Vec::new(),
            stop_word_languages: 0,
            substring: None,
            correction: None,
        };
        let exact_id = dictionary.find(word).filter(|&exact_id| corpus.is_term_visible(exact_id, ANY_LANGUAGE));
        exact_id.inspect(|&exact_id| term.add_variant(exact_id, ANY_LANGUAGE, EXACT_FORM));
        if is_fragment(word) {
            term.add_substring_variants(word, find_words_containing(word, corpus), ANY_LANGUAGE, SUBSTRING_WEIGHT);
        }
        for language in language::split_set(language::select_stemmers(word, corpus.languages)) {
            let variant_languages = if language & BY_SCRIPT == 0 { language } else { ANY_LANGUAGE };
            let stem = language::stem(word, language);
            // The stem itself is a variant regardless of the languages of the documents that contain it.
            let is_visible = |&form: &TermId| {
                corpus.is_term_visible(
                    form,
                    if dictionary.term_text(form) == stem { ANY_LANGUAGE } else { variant_languages },
                )
            };
            dictionary
                .find_by_stem(&stem, language)
                .filter(is_visible)
                .for_each(|form| term.add_variant(form, variant_languages, INFLECTION_WEIGHT));
        }
        if word.len() >= MIN_SUBSTRING_LENGTH && language::select_stemmers(word, GERMAN) == GERMAN {
            let stem = language::stem(word, GERMAN);
            let substring = if stem.len() > MIN_SUBSTRING_LENGTH && word.starts_with(&*stem) { &stem } else { word };
            let mut compounds = dictionary.find_compounds_containing(substring);
            compounds.retain(|&compound| {
                let term_text = dictionary.term_text(compound);
                is_compound_component(substring, term_text)
                    && corpus.is_term_visible(compound, get_compound_languages(term_text))
            });
            term.add_substring_variants(substring, compounds, GERMAN | UNDETERMINED, SUBSTRING_WEIGHT);
        }
        term
    }

    fn add_variant(&mut self, term_id: TermId, languages: Languages, weight: u32) {
        match self.variants.iter_mut().find(|existing| existing.term_id == term_id) {
            Some(existing) => existing.languages |= languages,
            None => self.variants.push(Variant { term_id, languages, weight }),
        }
    }

    fn add_substring_variants(
        &mut self,
        substring: &str,
        mut term_ids: Vec<TermId>,
        languages: Languages,
        weight: u32,
    ) {
        let mut existing_ids: Vec<TermId> = self.variants.iter().map(|variant| variant.term_id).collect();
        existing_ids.sort_unstable();
        term_ids.retain(|term_id| existing_ids.binary_search(term_id).is_err());
        if !term_ids.is_empty() {
            self.substring = Some(substring.to_owned());
            self.variants.extend(term_ids.into_iter().map(|term_id| Variant { term_id, languages, weight }));
        }
    }

    fn has_visible_postings(&self, corpus: &Corpus) -> bool {
        self.variants
            .iter()
            .any(|variant| corpus.iter_visible_postings(variant.term_id, variant.languages).next().is_some())
    }
}

fn find_words_containing(substring: &str, corpus: &Corpus) -> Vec<TermId> {
    let mut term_ids = corpus.index.dictionary.find_containing(substring);
    term_ids.retain(|&term_id| corpus.is_term_visible(term_id, ANY_LANGUAGE));
    term_ids
}

/// Returns true if the text on each side of `substring` in `compound` is long enough to be a word, or is an
/// inflectional suffix. A short `substring` must be at the start or the end.
fn is_compound_component(substring: &str, compound: &str) -> bool {
    compound.match_indices(substring).any(|(prefix_length, _)| {
        let suffix_length = compound.len() - prefix_length - substring.len();
        let is_inflection =
            matches!(&compound[prefix_length + substring.len()..], "" | "e" | "n" | "s" | "en" | "er" | "es" | "ern");
        (prefix_length == 0 && suffix_length >= 4)
            || (prefix_length >= 3 && (is_inflection || (suffix_length >= 4 && substring.len() > MIN_SUBSTRING_LENGTH)))
    })
}

/// Returns the most frequent term at one insertion, deletion, substitution or transposition from `word`.
fn correct_spelling<'a>(word: &str, corpus: &Corpus<'a>) -> Option<&'a str> {
    let dictionary = &corpus.index.dictionary;
    let alphabet = match word.chars().next()? {
        'а'..='я' => 'а'..='я',
        'α'..='ω' => 'α'..='ω',
        '\u{621}'..='\u{64a}' => '\u{621}'..='\u{64a}',
        _ => 'a'..='z',
    };
    let (mut candidate_ids, mut term_text) = (Vec::new(), String::new());
    let mut try_candidate = |prefix: &str, letters: &[char], suffix: &str| {
        term_text.clear();
        term_text.push_str(prefix);
        term_text.extend(letters);
        term_text.push_str(suffix);
        candidate_ids.extend(
            dictionary.find(&term_text).filter(|&id| dictionary.get_term(id).stop_word_languages & ENGLISH == 0),
        );
    };
    for offset in word.char_indices().map(|(offset, _)| offset).chain([word.len()]) {
        let (prefix, rest) = word.split_at(offset);
        alphabet.clone().for_each(|letter| try_candidate(prefix, &[letter], rest));
        let mut suffix = rest.chars();
        let Some(first) = suffix.next() else { continue };
        try_candidate(prefix, &[], suffix.as_str());
        alphabet.clone().for_each(|letter| try_candidate(prefix, &[letter], suffix.as_str()));
        suffix.next().inspect(|&second| try_candidate(prefix, &[second, first], suffix.as_str()));
    }
    let frequencies = candidate_ids
        .into_iter()
        .map(|id| (corpus.iter_visible_postings(id, ANY_LANGUAGE).count(), dictionary.term_text(id)));
    frequencies.max().filter(|(document_frequency, _)| *document_frequency > 0).map(|(_, term_text)| term_text)
}

/// Splits `word` into two terms that both occur in German or undetermined documents.
fn split_compound(word: &str, word_index: usize, corpus: &Corpus) -> Option<Vec<QueryTerm>> {
    let is_indexed_term = |component: &&str| {
        let id = corpus.index.dictionary.find(component).filter(|_| component.len() >= MIN_SUBSTRING_LENGTH);
        id.is_some_and(|id| corpus.iter_visible_postings(id, GERMAN | UNDETERMINED).next().is_some())
    };
    word.char_indices().rev().find_map(|(offset, _)| {
        let (first, second) = word.split_at(offset);
        if !is_indexed_term(&second) {
            return None;
        }
        let first = [Some(first), first.strip_suffix('s'), first.strip_suffix('n')]
            .into_iter()
            .flatten()
            .find(is_indexed_term)?;
        Some(vec![QueryTerm::from_word(first, word_index, corpus), QueryTerm::from_word(second, word_index, corpus)])
    })
}
