//! Collects and scores the candidate passages of a context.

use rustc_hash::FxHashSet;

use crate::access::VaultView;
use crate::note::{Format, Note, canvas};
use crate::retrieval::passage::split_passages;
use crate::retrieval::project::find_enclosing_project;
use crate::retrieval::source_rules::{PLAN, SourceRules};
use crate::search::Search;
use crate::search::passage::PassageMatch;
use crate::text::{Span, truncate_with_ellipsis};
use crate::vault::{File, FileId, path};

const TARGET_PASSAGE_BYTES: usize = 700;
/// Scores are squared, so an authoritative note ties with a note whose unsquared score is 1.5 times as high.
const AUTHORITY_BOOST: f32 = 2.25;
const OUTDATED_PENALTY: f32 = 0.4;
pub const LINKED_NOTE_WEIGHT: f32 = 0.6;
const PLAN_WEIGHT: f32 = 0.6;
/// The score of each further passage from the same note is multiplied by this factor once more.
const SAME_NOTE_DECAY: f32 = 0.75;
const MAX_PASSAGES_PER_NOTE: usize = 8;
const MAX_PLANS: usize = 2;
/// Links are followed from this many of the best passages.
const MAX_SEED_PASSAGES: usize = 3;
const MAX_LINKS_PER_PASSAGE: usize = 6;
const MAX_CANVASES_PER_NOTE: usize = 2;
const MAX_NEIGHBORS_PER_CANVAS: usize = 2;
const MAX_TITLE_CHARS: usize = 40;

pub struct Candidate<'a> {
    pub file: &'a File,
    pub note: &'a Note,
    pub span: Span,
    pub passage_match: PassageMatch,
    pub score: f32,
    /// The reason explains the selection, in addition to the matched terms.
    pub reason: Option<String>,
}

/// An edge leads from a seed passage to a note, through a link or a canvas connection.
struct NoteEdge<'a> {
    source: &'a File,
    source_score: f32,
    relation: &'static str,
    target: &'a File,
    anchor: Option<&'a str>,
    /// If true, the body of `target` qualifies even if it contains no query term.
    includes_body: bool,
}

/// An edge leads from a seed passage to the canvas cards that are connected to it.
struct CardEdge<'a> {
    source: &'a File,
    source_score: f32,
    canvas_file: &'a File,
    card_spans: Vec<Span>,
}

pub struct PassageCollector<'a, 's> {
    view: VaultView<'a>,
    search: &'s Search<'a>,
    rules: &'s SourceRules,
    requested_kinds: Vec<&'s str>,
    pub candidates: Vec<Candidate<'a>>,
    visited_ids: FxHashSet<FileId>,
}

impl<'a, 's> PassageCollector<'a, 's> {
    pub fn new(
        view: VaultView<'a>,
        search: &'s Search<'a>,
        rules: &'s SourceRules,
        requested_kinds: Vec<&'s str>,
    ) -> Self {
        Self { view, search, rules, requested_kinds, candidates: Vec::new(), visited_ids: FxHashSet::default() }
    }

    /// Adds the passages of `file` that satisfy `predicate`, unless it is visited. The best one scores `weight`.
    pub fn add_note(
        &mut self,
        file: &'a File,
        mut weight: f32,
        mut reason: Option<String>,
        predicate: impl Fn(Span, &PassageMatch) -> bool,
    ) {
        let Some(note) = file.note() else { return };
        if !self.visited_ids.insert(file.id) {
            return;
        }
        if self.rules.is_demoted(file) {
            weight *= OUTDATED_PENALTY;
            reason = Some("outdated".to_owned());
        } else if let Some(kind) = self.requested_kinds.iter().find(|kind| self.rules.is_authoritative(kind, file)) {
            weight *= AUTHORITY_BOOST;
            reason = Some(format!("owns the {kind}"));
        }
        let spans = split_passages(note, TARGET_PASSAGE_BYTES);
        let mut matches: Vec<(Span, PassageMatch)> = spans
            .iter()
            .copied()
            .zip(self.search.match_passages(file, note, &spans))
            .filter(|(span, passage_match)| predicate(*span, passage_match))
            .collect();
        matches.sort_by(|(_, left), (_, right)| right.score.total_cmp(&left.score));
        let max_score = matches.first().map_or(0.0, |(_, passage_match)| passage_match.score);
        for (rank, (span, passage_match)) in matches.into_iter().take(MAX_PASSAGES_PER_NOTE).enumerate() {
            let relative_score = if max_score > 0.0 { passage_match.score / max_score } else { 1.0 };
            let score = weight * relative_score * SAME_NOTE_DECAY.powi(rank as i32);
            self.candidates.push(Candidate { file, note, span, passage_match, score, reason: reason.clone() });
        }
    }

    /// Adds the first passage and the passages with open tasks from the plans of `project`.
    pub fn add_plans(&mut self, project: &str) {
        let rules = self.rules;
        let notes = self.view.list_notes(project);
        let plans = notes.filter(|(file, _)| rules.is_authoritative(PLAN, file) && !rules.is_demoted(file));
        for (file, note) in plans.take(MAX_PLANS) {
            let has_open_task =
                |span: Span| note.tasks.iter().any(|task| !task.is_done() && span.contains(task.mark.start()));
            self.visited_ids.remove(&file.id);
            self.add_note(file, PLAN_WEIGHT, None, |span, _| {
                has_open_task(span) || span.start() <= note.body().trimmed(note.text()).start()
            });
        }
    }

    pub fn sort_candidates(&mut self) {
        self.candidates.sort_by(|left, right| right.score.total_cmp(&left.score));
    }

    /// Adds the neighbors of the best passages that are embedded, cited by section, connected on a canvas, or match.
    pub fn follow_links(&mut self) {
        let mut note_edges = Vec::new();
        let mut card_edges = Vec::new();
        for seed in self.candidates.iter().take(MAX_SEED_PASSAGES) {
            collect_outgoing_edges(self.view, seed, &mut note_edges, &mut card_edges);
            collect_canvas_edges(self.view, seed, &mut note_edges, &mut card_edges);
        }
        for edge in card_edges {
            self.add_connected_cards(edge);
        }
        for edge in note_edges {
            self.add_linked_note(edge);
        }
    }

    fn add_connected_cards(&mut self, edge: CardEdge<'a>) {
        let CardEdge { source, source_score, canvas_file, card_spans } = edge;
        if card_spans.is_empty() || self.view.config().excludes(canvas_file) {
            return;
        }
        let reason = if source.id == canvas_file.id {
            "joined to a card".to_owned()
        } else {
            format!("joined to {}", truncate_with_ellipsis(source.title(), MAX_TITLE_CHARS))
        };
        self.visited_ids.remove(&canvas_file.id);
        self.add_note(canvas_file, source_score * LINKED_NOTE_WEIGHT, Some(reason), |span, _| {
            is_covered(&card_spans, span)
        });
    }

    fn add_linked_note(&mut self, edge: NoteEdge<'a>) {
        let NoteEdge { source, source_score, relation, target, anchor, includes_body } = edge;
        let Some(note) = target.note() else { return };
        let cited_span = anchor.and_then(|anchor| Some(note.get_section_span(note.resolve_anchor(anchor)?)));
        let is_relevant = |span: Span, passage_match: &PassageMatch| match cited_span {
            Some(cited_span) => cited_span.contains(span.start()) || span.contains(cited_span.start()),
            None => passage_match.terms != 0 || (includes_body && span.start() >= note.body().start()),
        };
        // A visited note is scored again, because the edge can select passages that the search did not.
        if cited_span.is_some() || includes_body {
            self.visited_ids.remove(&target.id);
        }
        let reason = format!("{relation} {}", truncate_with_ellipsis(source.title(), MAX_TITLE_CHARS));
        self.add_note(target, source_score * LINKED_NOTE_WEIGHT, Some(reason), is_relevant);
    }
}

fn is_covered(outer_spans: &[Span], span: Span) -> bool {
    outer_spans.iter().any(|outer_span| outer_span.covers(span))
}

fn is_eligible_target(view: VaultView, file: &File) -> bool {
    file.is_markdown() && !view.config().excludes(file)
}

/// Collects the links in `seed`. If `seed` is a canvas card, the connected cards and their links are included.
fn collect_outgoing_edges<'a>(
    view: VaultView<'a>,
    seed: &Candidate<'a>,
    note_edges: &mut Vec<NoteEdge<'a>>,
    card_edges: &mut Vec<CardEdge<'a>>,
) {
    let Candidate { file: source, note, span, score: source_score, .. } = *seed;
    let card_spans =
        if note.format == Format::Canvas { canvas::find_connected_cards(note.text(), span) } else { Vec::new() };
    let links = note.links.iter().filter(|link| span.covers(link.span) || is_covered(&card_spans, link.span));
    let edges = links.filter_map(|link| {
        let target = view.resolve_link(link, source).filter(|target| is_eligible_target(view, target))?;
        let anchor = link.anchor();
        Some(NoteEdge { source, source_score, relation: "linked from", target, anchor, includes_body: link.embed })
    });
    note_edges.extend(edges.take(MAX_LINKS_PER_PASSAGE));
    card_edges.push(CardEdge { source, source_score, canvas_file: source, card_spans });
}

/// Collects the canvas neighbors of the note of `seed`. A neighbor outside its project must contain a query term.
fn collect_canvas_edges<'a>(
    view: VaultView<'a>,
    seed: &Candidate<'a>,
    note_edges: &mut Vec<NoteEdge<'a>>,
    card_edges: &mut Vec<CardEdge<'a>>,
) {
    let Candidate { file: source, score: source_score, .. } = *seed;
    let is_in_project =
        |file: &File| find_enclosing_project(view, source).is_none_or(|project| path::is_within(&file.path, project));
    let canvas_backlinks = view.find_backlinks(source).filter(|(file, _)| file.format == Some(Format::Canvas));
    for (canvas_file, backlink) in canvas_backlinks.take(MAX_CANVASES_PER_NOTE) {
        let card_spans = canvas::find_connected_cards(canvas_file.note().map_or("", |note| note.text()), backlink.span);
        let targets = canvas_file
            .links()
            .iter()
            .filter(|link| is_covered(&card_spans, link.span))
            .filter_map(|link| view.resolve_link(link, canvas_file))
            .filter(|target| is_eligible_target(view, target));
        for target in targets.take(MAX_NEIGHBORS_PER_CANVAS) {
            let includes_body = is_in_project(target);
            note_edges.push(NoteEdge {
                source,
                source_score,
                relation: "joined to",
                target,
                anchor: None,
                includes_body,
            });
        }
        if is_in_project(canvas_file) {
            card_edges.push(CardEdge { source, source_score, canvas_file, card_spans });
        }
    }
}
