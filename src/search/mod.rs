//! Full-text search. The [`Index`] mirrors the vault, a [`Corpus`] is the subset that is visible to one client, and a
//! [`Search`] holds the hits of one query over a corpus.
//!
//! A search has three stages: [`retrieve`] scores the candidates, [`filter`] removes those that do not match, and
//! [`ranking::rerank`] rescores the top hits.

mod analysis;
mod corpus;
mod filter;
mod hit;
mod index;
pub mod passage;
pub mod query;
mod ranking;
mod retrieve;
pub mod snippet;

use std::collections::BTreeSet;

use crate::error::Result;
pub use crate::protocol::RankingWeights;
use crate::scan::TimeSlice;
use crate::text::{Span, floor_boundary};
use crate::vault::File;
use analysis::language::{ENGLISH, GERMAN, get_stop_word_languages};
pub use analysis::tokenizer::is_letter;
pub use corpus::Corpus;
pub use hit::Hit;
pub use index::Index;
use query::matcher::Matcher;
use query::plan::QueryPlan;
use ranking::rerank::{RERANK_DEPTH, rerank_hits};
use ranking::sort::{sort_hits, sort_top_hits};
use snippet::{Highlighter, SnippetPosition};

pub struct Request<'a> {
    pub query: &'a str,
    /// If true, every word of `query` must occur, as in Obsidian.
    pub is_strict: bool,
    /// Only files in this directory match. An empty path selects the whole vault.
    pub directory: &'a str,
    /// Only files that satisfy this predicate match. It implements date ranges, for example.
    pub predicate: Option<&'a dyn Fn(&File) -> bool>,
    pub time_slice: TimeSlice<'a>,
}

pub struct Search<'a> {
    corpus: Corpus<'a>,
    plan: QueryPlan,
    /// This holds the inverse document frequency of each query term.
    term_idfs: Vec<f32>,
    highlighter: Highlighter<'a>,
    /// The hits are unordered until [`Search::rank_hits`] is called.
    pub hits: Vec<Hit>,
}

impl<'a> Search<'a> {
    /// Runs the retrieve and filter stages.
    pub fn run(corpus: Corpus<'a>, request: &Request) -> Result<Search<'a>> {
        let plan = QueryPlan::build(request.query, request.is_strict, &corpus)?;
        let mut candidates = retrieve::retrieve_candidates(request.query, &plan, &corpus);
        filter::filter_candidates(&mut candidates, &plan, request, &corpus)?;
        let mut highlighter = Highlighter::new(&plan.terms, &candidates.term_idfs, corpus.index);
        plan.words[plan.bare_word_count..].iter().for_each(|literal| highlighter.add_text(literal));
        plan.patterns.iter().for_each(|pattern| highlighter.add_pattern(pattern));
        Ok(Search { corpus, plan, term_idfs: candidates.term_idfs, highlighter, hits: candidates.hits })
    }

    /// Runs the rerank stage and moves the top `count` hits to the front, ordered by tier, score and path.
    pub fn rank_hits(&mut self, count: usize) {
        sort_top_hits(&mut self.hits, count.max(RERANK_DEPTH), &self.corpus);
        if !self.plan.terms.is_empty() {
            let depth = RERANK_DEPTH.min(self.hits.len());
            let top_hits = &mut self.hits[..depth];
            rerank_hits(top_hits, self.plan.terms.len(), &self.corpus);
            sort_hits(top_hits, &self.corpus);
        }
    }

    pub fn get_file(&self, hit: Hit) -> &'a File {
        self.corpus.get_file(hit.slot())
    }

    pub fn term_count(&self) -> usize {
        self.plan.terms.len()
    }

    /// Returns true if the query has a word or a pattern that a snippet can contain.
    pub fn has_words(&self) -> bool {
        !self.plan.words.is_empty() || !self.highlighter.is_empty()
    }

    /// Returns the position of the best snippet, or `None` if the file of `hit` is not a note.
    pub fn find_snippet_position(&self, hit: Hit, is_expired: &dyn Fn() -> bool) -> Option<SnippetPosition> {
        let matcher = Matcher { file: self.get_file(hit), is_expired };
        let regions = matcher.find_matching_parts(&self.plan.filter);
        Some(self.highlighter.find_snippet_position(matcher.file.note()?, &regions, is_expired))
    }

    /// Returns the offset of each line that matches the filter, or the snippet's offset if no line matches.
    pub fn find_matching_lines(&self, hit: Hit, is_expired: &dyn Fn() -> bool) -> Vec<usize> {
        let matcher = Matcher { file: self.get_file(hit), is_expired };
        let Some(note) = matcher.file.note() else { return Vec::new() };
        let text = note.searchable_text();
        let mut offsets = BTreeSet::new();
        matcher.collect_matching_lines(&self.plan.filter, note, Span::new(0, text.len()), &mut offsets);
        if offsets.is_empty() {
            offsets.extend(
                self.find_snippet_position(hit, is_expired).map(|position| floor_boundary(text, position.offset)),
            );
        }
        Vec::from_iter(offsets)
    }

    /// Returns the bare words for which `hit` contains fewer than half of the terms. Stop words are not counted.
    pub fn list_missing_words(&self, hit: Hit) -> impl Iterator<Item = &str> {
        let is_missing = move |&(word_index, _): &(usize, &String)| {
            let terms = self.plan.terms.iter().enumerate();
            let word_terms = terms.filter(|(_, term)| term.word_index == word_index && term.stop_word_languages == 0);
            let matched_count = word_terms.clone().filter(|(term_index, _)| hit.terms >> term_index & 1 == 1).count();
            2 * matched_count < word_terms.count()
        };
        let missing_words = self.plan.words[..self.plan.bare_word_count].iter().enumerate().filter(is_missing);
        missing_words.map(|(_, word)| word.trim_matches(|c: char| !c.is_alphanumeric()))
    }

    /// Returns each misspelled bare word with its spelling correction.
    pub fn list_corrections(&self) -> impl Iterator<Item = (&str, &str)> {
        let bare_terms = self.plan.terms.iter().filter(|term| term.word_index < self.plan.bare_word_count);
        bare_terms.filter_map(|term| Some((term.text.as_str(), term.correction.as_deref()?)))
    }
}

/// Returns true if one of `folded_words` is neither an English nor a German stop word.
pub fn has_content_word(folded_words: &[&str]) -> bool {
    folded_words.iter().any(|word| get_stop_word_languages(word) & (ENGLISH | GERMAN) == 0)
}
