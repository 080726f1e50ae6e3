//! Packs the best candidate passages and their metadata into a character budget.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use serde::Serialize;
use serde_json::json;

use super::collector::Candidate;
use crate::access::VaultView;
use crate::note::Format;
use crate::retrieval::dates::PassageDate;
use crate::retrieval::passage::select_excerpt;
use crate::retrieval::project::find_enclosing_project;
use crate::retrieval::split_words;
use crate::search::Search;
use crate::text::fold::keys_equal;
use crate::text::page::utf16_len;
use crate::text::{Span, line_number, truncate_with_ellipsis};

/// A passage is dropped if its score is below this fraction of the best score.
const MIN_RELATIVE_SCORE: f32 = 0.3;
/// A later passage shares the remaining budget if it has at least this fraction of the current passage's score.
const MIN_COMPETING_SCORE: f32 = 0.55;
/// Sharing the budget never reduces a passage's quota below this length.
const MIN_QUOTA_CHARS: usize = 450;
const MIN_EXCERPT_BYTES: usize = 60;
/// This length is the estimated size of a `ContextSource` without its path.
const SOURCE_OVERHEAD_CHARS: usize = 150;
const RESERVED_CHARS: usize = 45;
/// The directories are reported only if the budget exceeds this length.
const DIRECTORY_LIST_THRESHOLD_CHARS: usize = 1_000;
const MAX_REASON_TERMS: usize = 4;
const MAX_HEADING_CHARS: usize = 48;

/// A source locates one passage. Its serialized length counts toward the budget.
#[derive(Serialize)]
pub struct ContextSource {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    heading: Option<String>,
    line: usize,
    #[serde(rename = "why")]
    reason: String,
    #[serde(rename = "excerpt", skip_serializing_if = "std::ops::Not::not")]
    is_excerpt: bool,
    #[serde(flatten)]
    date: PassageDate,
}

#[derive(Default)]
pub struct Context {
    /// Each source describes the entry of `passages` that has the same index.
    pub sources: Vec<ContextSource>,
    pub passages: Vec<String>,
    /// The list is empty if the whole vault was searched or the budget is too small to report it.
    pub directories: Vec<String>,
    pub has_candidates: bool,
}

/// Selects from `candidates`, which must be sorted by descending score, until `max_chars` is used.
pub fn pack_candidates(
    view: VaultView,
    search: &Search,
    candidates: &[Candidate],
    directories: &[&str],
    max_chars: usize,
) -> Context {
    let mut context = Context { has_candidates: !candidates.is_empty(), ..Context::default() };
    let mut envelope = json!({ "sources": [] });
    if !directories.is_empty() && max_chars > DIRECTORY_LIST_THRESHOLD_CHARS {
        context.directories = directories.iter().map(|&directory| directory.to_owned()).collect();
        envelope["within"] = json!(directories);
    }
    let mut remaining_chars = max_chars.saturating_sub(utf16_len(&envelope.to_string()) + RESERVED_CHARS);
    let mut seen_texts = FxHashSet::default();
    let mut selected = Vec::<&Candidate>::new();
    let min_score = candidates.first().map_or(0.0, |best| best.score * MIN_RELATIVE_SCORE);
    for (index, candidate) in candidates.iter().take_while(|candidate| candidate.score >= min_score).enumerate() {
        if remaining_chars < SOURCE_OVERHEAD_CHARS {
            break;
        }
        if directories.is_empty() && selected.iter().any(|other| is_same_title_in_other_project(view, candidate, other))
        {
            continue;
        }
        if !seen_texts.insert(split_words(&extract_text(candidate, candidate.span))) {
            continue;
        }
        // The quota prevents one long paragraph from using the budget of the following passages.
        let competing_count = candidates[index + 1..]
            .iter()
            .take_while(|other| other.score >= MIN_COMPETING_SCORE * candidate.score)
            .count();
        let mut quota = (remaining_chars / (competing_count + 1)).max(MIN_QUOTA_CHARS);
        if selected.is_empty() {
            quota = quota.max(max_chars / 6);
        }
        let Candidate { file, note, .. } = *candidate;
        let capacity = remaining_chars.saturating_sub(SOURCE_OVERHEAD_CHARS + file.path.len()).min(quota);
        let is_excerpt = note.format != Format::Canvas && utf16_len(&note.text()[candidate.span]) > capacity;
        let span = if is_excerpt {
            select_excerpt(note.text(), candidate.span, candidate.passage_match.focus_offset, capacity)
        } else {
            candidate.span
        };
        let text = extract_text(candidate, span);
        // Two different paragraphs can have the same excerpt.
        if span != candidate.span && !seen_texts.insert(split_words(&text)) {
            continue;
        }
        let source = ContextSource {
            path: file.path.to_string(),
            heading: note
                .find_heading_at(span.start())
                .map(|heading| truncate_with_ellipsis(note.title(heading), MAX_HEADING_CHARS)),
            line: line_number(note.text(), span.start()),
            reason: format_reason(search, candidate),
            is_excerpt,
            date: PassageDate::new(view, file, note, candidate.span),
        };
        let required_chars = utf16_len(&text) + utf16_len(&json!(source).to_string()) + 3;
        if required_chars > remaining_chars || (is_excerpt && text.len() < MIN_EXCERPT_BYTES) {
            continue;
        }
        remaining_chars -= required_chars;
        context.sources.push(source);
        context.passages.push(text.into_owned());
        selected.push(candidate);
    }
    context
}

fn is_same_title_in_other_project(view: VaultView, left: &Candidate, right: &Candidate) -> bool {
    left.file.id != right.file.id
        && keys_equal(left.file.title(), right.file.title())
        && find_enclosing_project(view, left.file) != find_enclosing_project(view, right.file)
}

/// Returns the text at `span`. The JSON escapes in a canvas's text are decoded.
fn extract_text<'a>(candidate: &Candidate<'a>, span: Span) -> Cow<'a, str> {
    let text = &candidate.note.text()[span];
    if candidate.note.format == Format::Canvas {
        serde_json::from_str(&format!("\"{text}\"")).map_or(text.into(), Cow::Owned)
    } else {
        text.into()
    }
}

fn format_reason(search: &Search, candidate: &Candidate) -> String {
    let terms =
        search.list_term_texts(candidate.passage_match.terms).take(MAX_REASON_TERMS).collect::<Vec<_>>().join(", ");
    match &candidate.reason {
        Some(reason) if terms.is_empty() => reason.clone(),
        Some(reason) => format!("{reason}; {terms}"),
        None if terms.is_empty() => "its name".to_owned(),
        None => terms,
    }
}
