//! Compiles the regular expressions in command arguments.

use regex::{Regex, RegexBuilder};

use crate::error::{ErrorCode, Result};
use crate::text::{js_regex, truncate_with_ellipsis};

/// Compiles `source`, which uses JavaScript syntax.
pub fn compile(source: &str, ignore_case: bool) -> Result<Regex> {
    js_regex::compile(source, ignore_case).map_err(|cause| {
        ErrorCode::InvalidQuery.with_message(format!(
            "The regular expression /{}/ cannot be used: {cause}.",
            truncate_with_ellipsis(source, 80)
        ))
    })
}

/// Returns a case-insensitive pattern that matches any of `texts` and prefers the longest.
pub fn compile_alternation(texts: &[&str]) -> Result<Regex> {
    let mut escaped: Vec<String> = texts.iter().map(|text| regex::escape(text)).collect();
    escaped.sort_by_key(|text| std::cmp::Reverse(text.len()));
    RegexBuilder::new(&escaped.join("|")).case_insensitive(true).build().map_err(|_| {
        ErrorCode::TooLarge.with_message("The note's title and aliases exceed the size limit of a search pattern.")
    })
}
