//! Tests of text analysis, query parsing and ranking.

mod context_lines;
mod languages;
mod patterns;
mod query_language;
mod ranking;
