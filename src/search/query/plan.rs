//! Splits a parsed query into the terms that are scored and the filter that each hit must satisfy.

use regex::Regex;

use super::expansion::{QueryTerm, expand_words};
use super::{Query, Scope};
use crate::error::Result;
use crate::search::Corpus;
use crate::search::analysis::tokenizer::tokenize;

pub struct QueryPlan {
    /// The filter is the query without its bare words, which are the unquoted top-level words of a non-strict query.
    pub filter: Query,
    /// The bare words come first, followed by the text operands of `filter`.
    pub words: Vec<String>,
    pub bare_word_count: usize,
    /// These are the regular expressions that `filter` matches against note content.
    pub patterns: Vec<Regex>,
    /// These are the expansions of `words`.
    pub terms: Vec<QueryTerm>,
    /// This is true if `filter` has a `file:` or `path:` operator that is not negated.
    pub includes_attachments: bool,
}

impl QueryPlan {
    pub fn build(source: &str, is_strict: bool, corpus: &Corpus) -> Result<QueryPlan> {
        let (mut words, filter) = split_bare_words(Query::parse(source, !is_strict)?, is_strict);
        let bare_word_count = words.len();
        let mut patterns = Vec::new();
        let mut includes_attachments = false;
        filter.for_each_positive_leaf(None, &mut |leaf, scope| match (scope, leaf) {
            (Some(Scope::File | Scope::Path), _) => includes_attachments = true,
            (Some(Scope::Tag), _) => {}
            (_, Query::Text(text)) if !text.raw_text.is_empty() => words.push(text.raw_text.clone()),
            (_, Query::Pattern(pattern)) => patterns.push(pattern.clone()),
            _ => {}
        });
        let terms = expand_words(&words.iter().map(String::as_str).collect::<Vec<_>>(), corpus);
        Ok(QueryPlan { filter, words, bare_word_count, patterns, terms, includes_attachments })
    }

    /// Returns a mask in which bit `n` is set if term `n` comes from a bare word.
    pub fn get_bare_term_mask(&self) -> u64 {
        let bare_terms = self.terms.iter().enumerate().filter(|(_, term)| term.word_index < self.bare_word_count);
        bare_terms.fold(0, |mask, (term_index, _)| mask | 1 << term_index)
    }
}

/// Returns the bare words of `query` and the remaining query.
fn split_bare_words(query: Query, is_strict: bool) -> (Vec<String>, Query) {
    let Query::All(clauses) = &query else { return (Vec::new(), query) };
    let mut bare_words = Vec::new();
    let mut symbol_clauses = Vec::new();
    let mut filter_clauses = Vec::new();
    for clause in clauses {
        match clause {
            Query::Text(text) if is_strict || text.is_quoted => filter_clauses.push(clause.clone()),
            Query::Text(text) if tokenize(&text.needle).is_empty() => symbol_clauses.push(clause.clone()),
            Query::Text(text) => bare_words.push(text.raw_text.clone()),
            _ => filter_clauses.push(clause.clone()),
        }
    }
    // Symbols and emoji are not indexed. They are ignored next to bare words, and matched literally otherwise.
    if bare_words.is_empty() {
        filter_clauses.append(&mut symbol_clauses);
    }
    (bare_words, Query::All(filter_clauses))
}
