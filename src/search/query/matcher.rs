//! Evaluates a query against one file. It runs only for the files that [`super::prefilter`] cannot decide.

use std::cell::OnceCell;
use std::cmp::Ordering;
use std::collections::BTreeSet;

use memchr::memmem;
use regex::Regex;
use serde_json::Value;

use super::{Query, Scope, Text};
use crate::note::frontmatter::{as_items, format_value};
use crate::note::{Note, Task};
use crate::text::date::{parse_date, parse_iso_date_time};
use crate::text::fold::{fold, normalize_key};
use crate::text::{Span, find_line_start, floor_boundary};
use crate::vault::{File, path};

/// A long text is first searched in chunks of this size, with a deadline check between chunks.
const PATTERN_CHUNK_BYTES: usize = 64 << 10;

/// Holds a text and caches its folded form.
struct Haystack<'a> {
    text: &'a str,
    folded: OnceCell<String>,
}

impl<'a> Haystack<'a> {
    fn new(text: &'a str) -> Self {
        Haystack { text, folded: OnceCell::new() }
    }

    fn get_comparable_text(&self, operand: &Text) -> &str {
        if operand.match_case { self.text } else { self.folded.get_or_init(|| fold(self.text)) }
    }

    fn contains_text(&self, operand: &Text) -> bool {
        memmem::find(self.get_comparable_text(operand).as_bytes(), operand.needle.as_bytes()).is_some()
    }
}

/// Selects the data that the leaves of a query are matched against.
enum MatchTarget<'a> {
    NameAndText(Haystack<'a>, Haystack<'a>),
    Part(Haystack<'a>, Span),
    Name(Haystack<'a>),
    Tags,
    Value(&'a Value),
}

pub struct Matcher<'a> {
    pub file: &'a File,
    /// After this returns true, patterns stop matching and the caller must discard the result.
    pub is_expired: &'a dyn Fn() -> bool,
}

impl Matcher<'_> {
    pub fn matches(&self, query: &Query) -> bool {
        let text = self.file.note().map_or("", |note| note.searchable_text());
        self.matches_target(query, &MatchTarget::NameAndText(Haystack::new(self.file.title()), Haystack::new(text)))
    }

    /// Returns the tasks, lines, blocks or sections that the first matching scope operator of `query` selects.
    pub fn find_matching_parts(&self, query: &Query) -> Vec<Span> {
        match (query, self.file.note()) {
            (Query::All(queries) | Query::Any(queries), _) => queries
                .iter()
                .map(|query| self.find_matching_parts(query))
                .find(|spans| !spans.is_empty())
                .unwrap_or_default(),
            (Query::In(Scope::File | Scope::Path | Scope::Tag, _), _) => Vec::new(),
            (Query::In(scope, inner), Some(note)) => {
                let spans = split_by_scope(*scope, note, Span::new(0, note.searchable_text().len()));
                spans.into_iter().filter(|&span| self.matches_span(inner, note, span)).take(16).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Adds to `offsets` the start of each line in `region` that matches a text or pattern of `query`. An operand of an
    /// operator such as `task-todo:` is matched only within the spans that the operator selects.
    pub fn collect_matching_lines(&self, query: &Query, note: &Note, region: Span, offsets: &mut BTreeSet<usize>) {
        match query {
            Query::All(queries) | Query::Any(queries) => {
                queries.iter().for_each(|query| self.collect_matching_lines(query, note, region, offsets))
            }
            Query::In(Scope::File | Scope::Path | Scope::Tag, _) => {}
            Query::In(scope, inner) => {
                for part in split_by_scope(*scope, note, region)
                    .into_iter()
                    .filter(|&part| self.matches_span(inner, note, part))
                {
                    self.collect_matching_lines(inner, note, part, offsets);
                }
            }
            Query::Text(_) | Query::Pattern(_) => {
                let lines = note
                    .slice_searchable_text(region)
                    .lines()
                    .filter(|line| self.matches_leaf(query, &Haystack::new(line)));
                offsets.extend(lines.map(|line| {
                    find_line_start(note.searchable_text(), Span::from_slice(line, note.searchable_text()).start())
                }));
            }
            Query::Not(_) | Query::Property { .. } | Query::Compare(..) => {}
        }
    }

    fn matches_span(&self, query: &Query, note: &Note, span: Span) -> bool {
        self.matches_target(query, &MatchTarget::Part(Haystack::new(note.slice_searchable_text(span)), span))
    }

    fn matches_target(&self, query: &Query, target: &MatchTarget) -> bool {
        match (query, target) {
            (Query::All(clauses), _) => clauses.iter().all(|clause| self.matches_target(clause, target)),
            (Query::Any(clauses), _) => clauses.iter().any(|clause| self.matches_target(clause, target)),
            (Query::Not(inner), _) => !self.matches_target(inner, target),
            (Query::In(scope, inner), _) => self.matches_in_scope(*scope, inner, target),
            (Query::Property { name, value }, _) => self.matches_property(name, value.as_deref()),
            (_, MatchTarget::NameAndText(name, text)) => {
                self.matches_leaf(query, name) || self.matches_leaf(query, text)
            }
            (_, MatchTarget::Part(text, _) | MatchTarget::Name(text)) => self.matches_leaf(query, text),
            (_, MatchTarget::Tags) => self.matches_tags(query),
            (Query::Text(text), MatchTarget::Value(value)) if text.raw_text == "null" && !text.is_quoted => {
                value.is_null()
            }
            (_, MatchTarget::Value(value)) => as_items(value).iter().any(|item| self.matches_item(query, item)),
        }
    }

    fn matches_leaf(&self, leaf: &Query, haystack: &Haystack) -> bool {
        match leaf {
            Query::Text(text) => haystack.contains_text(text),
            Query::Pattern(pattern) => find_pattern(pattern, haystack.text, self.is_expired).is_some(),
            _ => false,
        }
    }

    fn matches_tags(&self, leaf: &Query) -> bool {
        let mut tags = self.file.note().into_iter().flat_map(|note| &note.tags);
        match leaf {
            Query::Text(text) => {
                let tag_key = normalize_key(text.raw_text.trim_start_matches('#').trim_end_matches('/'));
                tags.any(|tag| tag_key.is_empty() || tag.is_within(&tag_key))
            }
            _ => tags.any(|tag| self.matches_leaf(leaf, &Haystack::new(&tag.name))),
        }
    }

    fn matches_item(&self, leaf: &Query, item: &Value) -> bool {
        let item_text = format_value(item);
        match leaf {
            Query::Compare(operator, bound) => {
                compare_values(&item_text, bound).is_some_and(|ordering| match *operator {
                    "<" => ordering.is_lt(),
                    "<=" => ordering.is_le(),
                    ">" => ordering.is_gt(),
                    _ => ordering.is_ge(),
                })
            }
            // Numbers are compared by value, so that 5 does not match 15.
            Query::Text(text) if item.is_number() => text.raw_text.parse().ok() == item.as_f64(),
            _ => self.matches_leaf(leaf, &Haystack::new(&item_text)),
        }
    }

    fn matches_property(&self, name: &Query, value: Option<&Query>) -> bool {
        let mut properties = self.file.note().into_iter().flat_map(|note| &note.frontmatter.properties);
        properties.any(|(property_name, property_value)| {
            self.matches_property_name(name, property_name)
                && value.is_none_or(|value| self.matches_target(value, &MatchTarget::Value(property_value)))
        })
    }

    /// Matches `query` against the whole of `name`, so that `[due]` does not match `overdue`.
    fn matches_property_name(&self, query: &Query, name: &str) -> bool {
        match query {
            Query::Text(text) if name.is_ascii() && !text.match_case => name.eq_ignore_ascii_case(&text.needle),
            Query::Text(text) => Haystack::new(name).get_comparable_text(text) == text.needle,
            Query::All(clauses) if clauses.len() > 1 => {
                clauses.iter().all(|clause| self.matches_leaf(clause, &Haystack::new(name)))
            }
            Query::All(clauses) | Query::Any(clauses) => {
                clauses.iter().any(|clause| self.matches_property_name(clause, name))
            }
            Query::Not(inner) => !self.matches_property_name(inner, name),
            _ => self.matches_leaf(query, &Haystack::new(name)),
        }
    }

    fn matches_in_scope(&self, scope: Scope, inner: &Query, outer_target: &MatchTarget) -> bool {
        match (scope, self.file.note()) {
            (Scope::File, _) => {
                self.matches_target(inner, &MatchTarget::Name(Haystack::new(path::name(&self.file.path))))
            }
            (Scope::Path, _) => self.matches_target(inner, &MatchTarget::Name(Haystack::new(&self.file.path))),
            (Scope::Tag, _) => self.matches_target(inner, &MatchTarget::Tags),
            (_, None) => false,
            (_, Some(note)) => {
                let region = if let MatchTarget::Part(_, span) = outer_target {
                    *span
                } else {
                    Span::new(0, note.searchable_text().len())
                };
                split_by_scope(scope, note, region).into_iter().any(|span| self.matches_span(inner, note, span))
            }
        }
    }
}

fn split_by_scope(scope: Scope, note: &Note, region: Span) -> Vec<Span> {
    let select_tasks =
        |predicate: fn(&Task) -> bool| note.tasks.iter().filter(|task| predicate(task)).map(|task| task.text).collect();
    let mut parts: Vec<Span> = match scope {
        Scope::Line => {
            return note
                .slice_searchable_text(region)
                .lines()
                .map(|line| Span::from_slice(line, note.searchable_text()))
                .collect();
        }
        Scope::Block => note.split_paragraphs(true),
        Scope::Section => note.split_at_headings().collect(),
        Scope::Task => select_tasks(|_| true),
        Scope::TaskTodo => select_tasks(|task| !task.is_done()),
        Scope::TaskDone => select_tasks(Task::is_done),
        _ => return vec![region],
    };
    parts.retain(|part| region.contains(part.start()));
    parts
}

/// Returns the offset of the first match of `pattern` in `text`.
pub fn find_pattern(pattern: &Regex, text: &str, is_expired: &dyn Fn() -> bool) -> Option<usize> {
    if text.len() <= PATTERN_CHUNK_BYTES {
        return pattern.find(text).map(|regex_match| regex_match.start());
    }
    let chunk_match = (0..text.len()).step_by(PATTERN_CHUNK_BYTES).take_while(|_| !is_expired()).find_map(|start| {
        let end = floor_boundary(text, start + PATTERN_CHUNK_BYTES);
        let regex_match = pattern.find_at(&text[..end], floor_boundary(text, start))?;
        // A match at the end of the chunk is ignored, because `$` would match there in the middle of a line.
        (regex_match.end() < end).then(|| regex_match.start())
    });
    // A match may span chunks. If all chunks were searched before the deadline, a full search is also fast enough.
    if chunk_match.is_some() || is_expired() {
        return chunk_match;
    }
    pattern.find(text).map(|found| found.start())
}

/// Compares `value` with `bound` as numbers or as dates. If either has no time, only the dates are compared.
fn compare_values(value: &str, bound: &str) -> Option<Ordering> {
    if let Ok(bound) = bound.parse::<f64>() {
        return value.trim().parse::<f64>().ok()?.partial_cmp(&bound);
    }
    if let (Some(value), Some(bound)) = (parse_iso_date_time(value), parse_iso_date_time(bound)) {
        return Some(value.cmp(&bound));
    }
    Some(parse_date(value).ok()?.cmp(&parse_date(bound).ok()?))
}
