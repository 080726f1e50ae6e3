//! The `search_notes` command.

use std::ops::RangeInclusive;

use chrono::NaiveDate;
use serde_json::Map;

use super::prelude::*;
use crate::framework::paging::{take_within_budget, to_json};
use crate::limits::MAX_TEXT_CHARS;
use crate::retrieval::dates::is_in_date_range;
use crate::retrieval::files::sort_files;
use crate::retrieval::metadata::truncate_value;
use crate::search::snippet::build_snippet;
use crate::search::{Hit, Request, Search};

/// This budget keeps a message with ten hits under 3,000 bytes.
const BYTES_PER_HIT: usize = 250;
const RESERVED_BYTES: usize = 2;
const DEFAULT_HITS: usize = 10;
const MAX_HITS: usize = 200;
const MIN_SNIPPET_CHARS: usize = 60;
const MAX_SNIPPET_BYTES: usize = 320;
const MAX_MISSING_TERMS: usize = 3;
const MAX_FIELDS: usize = 50;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum MatchMode {
    #[default]
    Best,
    All,
}

#[derive(Deserialize, JsonSchema)]
pub struct SearchNotes {
    query: String,
    folder: Option<ClientPath>,
    /// YYYY-MM-DD
    since: Option<DateArgument>,
    until: Option<DateArgument>,
    /// all: every word must occur
    r#match: Option<MatchMode>,
    /// relevance, path, -modified, created or a property
    sort: Option<String>,
    /// Properties to return
    fields: Option<Vec<String>>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
pub struct SearchNotesOutput {
    total: usize,
    hits: Vec<HitItem>,
    /// The map leads from each misspelled query term to its correction.
    #[serde(rename = "corrected", skip_serializing_if = "Map::is_empty")]
    corrections: Map<String, Value>,
    #[serde(flatten)]
    skipped: SkippedNotes,
    #[serde(rename = "next", skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Default, Serialize)]
struct HitItem {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    unreadable: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    heading: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    snippet: Option<String>,
    #[serde(rename = "missing", skip_serializing_if = "Vec::is_empty")]
    missing_terms: Vec<String>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    fields: Map<String, Value>,
}

/// The snippet of a pending hit stays empty until the size of all other fields is known.
struct PendingHit<'a> {
    item: HitItem,
    snippet_position: Option<(&'a Note, usize)>,
}

impl PendingHit<'_> {
    fn render_snippet(mut self, max_bytes: usize) -> HitItem {
        if let Some((note, offset)) = self.snippet_position {
            self.item.snippet = Some(build_snippet(note, offset, max_bytes, MIN_SNIPPET_CHARS));
        }
        self.item
    }
}

impl Output for SearchNotesOutput {}

impl ReadCommand for SearchNotes {
    type Output = SearchNotesOutput;

    fn run(self, view: VaultView) -> Result<SearchNotesOutput> {
        let directory = view.resolve_directory(self.folder.as_ref())?;
        let date_range = parse_date_range(view, &self.since, &self.until)?;
        if self.query.trim().is_empty() && date_range.is_none() && directory.is_empty() {
            fail!(InvalidQuery, "`query` is empty. Pass search terms or a filter, or call list_notes.");
        }
        let matches_dates = |file: &File| date_range.as_ref().is_none_or(|range| is_in_date_range(view, file, range));
        let request = Request {
            query: &self.query,
            is_strict: self.r#match == Some(MatchMode::All),
            directory,
            predicate: date_range.is_some().then_some(&matches_dates),
            time_slice: view.time_slice(),
        };
        let mut search = Search::run(view.get_corpus(), &request)?;
        let start = self.paging.parse_start_index()?;
        let limit = self.paging.get_limit(DEFAULT_HITS);
        let sort = self.sort.as_deref().filter(|sort| !matches!(sort.trim_start_matches('-'), "" | "relevance"));
        if sort.is_none() {
            search.rank_hits(start + limit);
        }
        let mut hits = std::mem::take(&mut search.hits);
        if let Some(sort) = sort {
            sort_files(&mut hits, sort, |hit| search.get_file(hit))?;
        }

        let mut output = SearchNotesOutput {
            total: hits.len(),
            hits: Vec::new(),
            corrections: search.list_corrections().map(|(term, correction)| (term.into(), correction.into())).collect(),
            skipped: SkippedNotes::count(view, directory),
            next_cursor: None,
        };
        let fields = self.fields.as_deref().unwrap_or_default();
        let page = hits.iter().skip(start).take(limit.min(MAX_HITS));
        let pending_hits: Vec<PendingHit> = page.map(|&hit| describe_hit(view, &search, hit, fields)).collect();
        let hit_bytes: usize = pending_hits.iter().map(|hit| to_json(&hit.item).len()).sum();
        let used_bytes = to_json(&output).len() + hit_bytes + RESERVED_BYTES;
        let remaining_bytes = (BYTES_PER_HIT * limit.clamp(DEFAULT_HITS, MAX_HITS)).saturating_sub(used_bytes);
        let snippet_bytes = (remaining_bytes / pending_hits.len().max(1)).min(MAX_SNIPPET_BYTES);
        let items = pending_hits.into_iter().map(|hit| hit.render_snippet(snippet_bytes));
        output.hits = take_within_budget(items, MAX_TEXT_CHARS);
        let end = start + output.hits.len();
        output.next_cursor = (end < hits.len()).then(|| end.to_string());
        Ok(output)
    }
}

/// Describes `hit`, with the values of the properties that `fields` names.
fn describe_hit<'a>(view: VaultView, search: &Search<'a>, hit: Hit, fields: &[String]) -> PendingHit<'a> {
    let file = search.get_file(hit);
    let mut item =
        HitItem { path: file.path.to_string(), unreadable: file.get_unreadable_label(), ..HitItem::default() };
    let Some(note) = file.note() else {
        item.line = Some(1);
        item.snippet = Some(String::new());
        return PendingHit { item, snippet_position: None };
    };
    let mut snippet_position = None;
    if (search.has_words() || fields.is_empty())
        && let Some(position) = search.find_snippet_position(hit, &|| view.is_deadline_exceeded())
    {
        item.heading =
            note.find_heading_at(position.offset).map(|heading| truncate_with_ellipsis(note.title(heading), 60));
        item.line = Some(position.line);
        item.snippet = Some(String::new());
        snippet_position = Some((&**note, position.offset));
    }
    item.missing_terms =
        search.list_missing_words(hit).take(MAX_MISSING_TERMS).map(|term| truncate_with_ellipsis(term, 24)).collect();
    for name in fields.iter().take(MAX_FIELDS) {
        item.fields.insert(name.clone(), note.frontmatter.get(name).map_or(Value::Null, truncate_value));
    }
    PendingHit { item, snippet_position }
}

/// Parses the arguments `since` and `until`. Returns `None` if both are absent.
pub fn parse_date_range(
    view: VaultView,
    since: &Option<DateArgument>,
    until: &Option<DateArgument>,
) -> Result<Option<RangeInclusive<NaiveDate>>> {
    match (
        DateArgument::resolve_optional_date(since, view, "since")?,
        DateArgument::resolve_optional_date(until, view, "until")?,
    ) {
        (None, None) => Ok(None),
        (Some(since), Some(until)) if since > until => {
            fail!(InvalidArgument, "`since` ({since}) is after `until` ({until}).")
        }
        (since, until) => Ok(Some(since.unwrap_or(NaiveDate::MIN)..=until.unwrap_or(NaiveDate::MAX))),
    }
}
