//! Collects the plan, latest decisions, structure, open tasks and recent changes of a project.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;

use super::dates::{find_passage_date, get_modified_date};
use super::passage::split_passages;
use super::project::is_marker;
use super::scope::NoteScope;
use super::source_rules::{DECISIONS, PLAN, SourceRules};
use super::tasks::{TaskEntry, TaskStatusFilter, collect_tasks};
use crate::access::VaultView;
use crate::access::interrupt::Result;
use crate::note::Note;
use crate::text::Span;
use crate::text::page::find_truncation_offset;
use crate::vault::{File, path};

const MAX_PLAN_CHARS: usize = 2_500;
const MAX_DECISION_CHARS: usize = 900;
const MAX_DECISIONS: usize = 3;

pub struct Quote<'a> {
    pub kind: &'static str,
    pub file: &'a File,
    pub note: &'a Note,
    pub span: Span,
    /// The text is a prefix of `span`.
    pub text: &'a str,
}

impl<'a> Quote<'a> {
    fn new(kind: &'static str, file: &'a File, note: &'a Note, span: Span, max_chars: usize) -> Quote<'a> {
        let text = &note.text()[span];
        Quote { kind, file, note, span, text: &text[..find_truncation_offset(text, max_chars)] }
    }

    pub fn is_truncated(&self) -> bool {
        self.text.len() < self.span.len()
    }
}

pub struct ProjectBrief<'a> {
    /// The plan precedes the decisions.
    pub quotes: Vec<Quote<'a>>,
    pub titles_by_directory: Vec<(&'a str, BTreeSet<&'a str>)>,
    /// The tasks are sorted by due date.
    pub open_tasks: Vec<TaskEntry<'a>>,
    /// The files are sorted by descending modification time.
    pub changed_files: Vec<&'a File>,
}

/// Builds the brief of the project in `directory`. `since` is the earliest modification date in `changed_files`.
pub fn build_project_brief<'a>(view: VaultView<'a>, directory: &str, since: NaiveDate) -> Result<ProjectBrief<'a>> {
    let rules = SourceRules::load(view);
    let mut notes: Vec<(&File, &Note)> =
        view.list_notes(directory).filter(|(file, _)| !rules.is_demoted(file)).collect();
    notes.sort_by(|(left, _), (right, _)| right.stat.modified.total_cmp(&left.stat.modified));

    let mut titles_by_directory = BTreeMap::<&str, BTreeSet<&str>>::new();
    for file in view.list_files(directory) {
        titles_by_directory.entry(path::parent(&file.path)).or_default().insert(file.title());
    }
    let mut open_tasks =
        collect_tasks(view, &NoteScope { path: None, folder: Some(directory.into()) }, TaskStatusFilter::Todo)?;
    open_tasks.retain(|(file, ..)| !rules.is_demoted(file));
    open_tasks.sort_by_key(|(_, note, task)| task.find_due_date(note).unwrap_or(NaiveDate::MAX));
    Ok(ProjectBrief {
        quotes: quote_plan(&rules, &notes).into_iter().chain(quote_decisions(&rules, &notes)).collect(),
        titles_by_directory: titles_by_directory.into_iter().collect(),
        open_tasks,
        changed_files: notes
            .iter()
            .map(|&(file, _)| file)
            .filter(|file| get_modified_date(view, file) >= since)
            .collect(),
    })
}

/// Quotes the first of `notes` that is authoritative for the plan, and otherwise the first marker note.
fn quote_plan<'a>(rules: &SourceRules, notes: &[(&'a File, &'a Note)]) -> Option<Quote<'a>> {
    let &(file, note) = notes
        .iter()
        .find(|(file, _)| rules.is_authoritative(PLAN, file))
        .or_else(|| notes.iter().find(|(file, _)| is_marker(file) && !rules.is_authoritative(DECISIONS, file)))?;
    Some(Quote::new(PLAN, file, note, note.body(), MAX_PLAN_CHARS))
}

/// Quotes the `MAX_DECISIONS` latest passages of the decision logs in `notes`.
fn quote_decisions<'a>(rules: &SourceRules, notes: &[(&'a File, &'a Note)]) -> Vec<Quote<'a>> {
    let mut passages: Vec<(&File, &Note, Span)> = Vec::new();
    for &(file, note) in notes.iter().filter(|(file, _)| rules.is_authoritative(DECISIONS, file)) {
        let spans = split_passages(note, MAX_DECISION_CHARS).into_iter();
        passages.extend(spans.filter(|span| span.start() >= note.body().start()).map(|span| (file, note, span)));
    }
    // A log without dates is assumed to be append-only, so a later span is a later decision.
    passages.sort_by_cached_key(|&(file, note, span)| {
        Reverse((find_passage_date(file, note, span), file.stat.modified as u64, span))
    });
    let latest_passages = passages.into_iter().take(MAX_DECISIONS);
    latest_passages.map(|(file, note, span)| Quote::new("decision", file, note, span, MAX_DECISION_CHARS)).collect()
}
