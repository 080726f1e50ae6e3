//! Commands that edit the text of one note.

use super::{Target, build_file_header, check_markdown, get_non_empty, impl_file_output};
use crate::change::ChangeBuilder;
use crate::commands::prelude::*;
use crate::error::CallError;
use crate::note::Task;
use crate::note::line_context::Layout;
use crate::note::normalized_text::find_matches;
use crate::note::splice::Position;
use crate::text::fuzzy::find_closest_names;
use crate::text::{Span, find_line_span, line_number};
use crate::warning::Warning;

const MAX_CANDIDATES: usize = 10;

/// A line that an error suggests as an alternative.
#[derive(Serialize)]
struct LineCandidate {
    line: usize,
    text: String,
}

impl LineCandidate {
    fn new(line: usize, text: &str) -> LineCandidate {
        LineCandidate { line, text: truncate_with_ellipsis(text, 120) }
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum InsertPosition {
    End,
    Start,
}

#[derive(Deserialize, JsonSchema)]
pub struct AppendNote {
    #[serde(flatten)]
    target: Target,
    content: String,
    section: Option<String>,
    position: Option<InsertPosition>,
}

/// Inserts `content` at `position` of `section`, or of the whole note if `section` is `None`.
pub fn append_content(
    writer: &mut VaultWriter,
    id: FileId,
    content: &str,
    section: Option<&str>,
    position: Position,
) -> Result<FileHeader> {
    if content.is_empty() {
        fail!(InvalidArgument, "`content` is empty.");
    }
    let note = writer.note(id);
    check_markdown(&note)?;
    let splice = note.append(section.map(|section| note.find_section(section)).transpose()?, position, content);
    let offset = splice.span.start();
    if let Some(block) = Layout::new(&note).unclosed_block.filter(|block| block.start() < offset) {
        let message =
            "The content was added inside a code, math, HTML or comment block that was not closed.".to_owned();
        let line = line_number(note.text(), block.start());
        let warning = Warning::new("unclosed_block", &writer.file(id).path, Some(line), message);
        writer.add_warning(warning);
    }
    writer.edit(id, note.escape_table_pipes(vec![splice]))?;
    Ok(build_file_header(writer, id))
}

impl WriteCommand for AppendNote {
    type Output = FileHeader;

    fn run(self, writer: &mut VaultWriter) -> Result<FileHeader> {
        let (id, _) = self.target.open_note(writer)?;
        let position = match self.position {
            Some(InsertPosition::Start) => Position::Start,
            Some(InsertPosition::End) | None => Position::End,
        };
        append_content(writer, id, &self.content, get_non_empty(&self.section), position)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct EditNote {
    #[serde(flatten)]
    target: Target,
    new_text: String,
    old_text: Option<String>,
    section: Option<String>,
    /// Replace every match
    all: Option<bool>,
}

#[derive(Serialize)]
pub struct EditNoteOutput {
    #[serde(flatten)]
    file: FileHeader,
    #[serde(rename = "replaced", skip_serializing_if = "Option::is_none")]
    replacement_count: Option<usize>,
}

impl_file_output!(EditNoteOutput);

impl WriteCommand for EditNote {
    type Output = EditNoteOutput;

    fn run(self, writer: &mut VaultWriter) -> Result<EditNoteOutput> {
        let (id, note) = self.target.open_note(writer)?;
        let replace_all = self.all == Some(true);
        let section = get_non_empty(&self.section).map(|section| note.find_section(section)).transpose()?;
        let splices = match (get_non_empty(&self.old_text), section) {
            (Some(old_text), _) => {
                let search_span =
                    section.map_or(Span::new(0, note.text().len()), |section| note.get_section_span(section));
                let matches = find_replacement_spans(&note, search_span, old_text, replace_all)?;
                ChangeBuilder::check_size(matches.len().saturating_mul(self.new_text.len()))?;
                matches.into_iter().map(|span| note.splice(span, &self.new_text)).collect()
            }
            (None, Some(section)) => vec![note.replace_section(section, &self.new_text)],
            (None, None) => fail!(
                InvalidArgument,
                "`old_text` or `section` is required. To replace a whole note, call create_note with `overwrite`."
            ),
        };
        let replacement_count = replace_all.then_some(splices.len());
        writer.edit(id, note.escape_table_pipes(splices))?;
        Ok(EditNoteOutput { file: build_file_header(writer, id), replacement_count })
    }
}

/// Returns the non-overlapping matches of `old_text` in `search_span`.
/// Fails if there is no match, or if there are several and `replace_all` is false.
fn find_replacement_spans(note: &Note, search_span: Span, old_text: &str, replace_all: bool) -> Result<Vec<Span>> {
    let text = note.text();
    let mut matches = note.find_occurrences(search_span, old_text);
    if matches.is_empty() {
        let first_line = old_text.lines().find(|line| !line.trim().is_empty()).unwrap_or(old_text);
        let similar_lines = find_closest_names(
            &truncate_with_ellipsis(first_line, 300),
            text[search_span].lines().filter(|line| line.len() < 2_000).take(20_000),
        );
        let message = "The note does not contain `old_text`. Read it again, and quote it exactly; `candidates` lists the most similar lines.";
        let candidates = similar_lines.into_iter().map(|line| truncate_with_ellipsis(line, 300));
        return Err(ErrorCode::NotFound.with_message(message).with_candidates(candidates).into());
    }
    if matches.len() > 1 && !replace_all {
        let to_candidate = |span: &Span| {
            LineCandidate::new(line_number(text, span.start()), &text[find_line_span(text, span.start())])
        };
        return Err(ErrorCode::Ambiguous
            .with_message(format!(
                "`old_text` occurs {} times. Include more of the surrounding text, pass `section`, or set `all`.",
                matches.len()
            ))
            .with_candidates(matches.iter().take(MAX_CANDIDATES).map(to_candidate))
            .into());
    }
    matches.dedup_by(|current, previous| current.start() < previous.end());
    Ok(matches)
}

#[derive(Deserialize, JsonSchema)]
pub struct UpdateTask {
    #[serde(flatten)]
    pub target: Target,
    pub line: usize,
    /// todo, done or one character
    pub status: String,
    /// Must be in that line
    pub text: Option<String>,
}

#[derive(Serialize)]
pub struct UpdateTaskOutput {
    #[serde(flatten)]
    file: FileHeader,
    line: usize,
    text: String,
}

impl_file_output!(UpdateTaskOutput);

impl UpdateTask {
    fn parse_status(&self) -> Result<char> {
        match (self.status.to_lowercase().as_str(), self.status.parse::<char>()) {
            ("todo", _) => Ok(' '),
            ("done", _) => Ok('x'),
            (_, Ok(status)) if !status.is_control() && !matches!(status, '[' | ']') => Ok(status),
            _ => fail!(
                InvalidArgument,
                "`status` must be todo, done or one character, not \"{}\".",
                truncate_with_ellipsis(&self.status, 60)
            ),
        }
    }

    /// Returns true if the argument `text` is absent, or occurs in the line of `task` with its pending status.
    fn matches_text(&self, note: &Note, task: &Task) -> bool {
        let Some(expected_text) = get_non_empty(&self.text) else { return true };
        let line_span = find_line_span(note.text(), task.mark.start());
        let prefix = &note.text()[line_span.start()..task.mark.start()];
        let suffix = &note.text()[task.mark.end()..line_span.end()];
        !find_matches(&format!("{prefix}{}{suffix}", task.status), expected_text.trim()).is_empty()
    }

    /// Returns an error whose candidates are the tasks that match `text`, ordered by their distance from `line`.
    fn build_mismatch_error(&self, note: &Note, code: ErrorCode, reason: &str) -> CallError {
        let mut line_counter = LineCounter::new(note.text());
        let matching_tasks = note.tasks.iter().filter(|task| self.matches_text(note, task));
        let mut tasks: Vec<_> = matching_tasks.map(|task| (line_counter.line(task.mark.start()), task)).collect();
        tasks.sort_by_key(|(line, _)| line.abs_diff(self.line));
        let candidates = tasks.into_iter().map(|(line, task)| LineCandidate::new(line, &note.text()[task.text]));
        code.with_message(format!("Line {} {reason}. Use a line from `candidates`, or call list_tasks.", self.line))
            .with_candidates(candidates.take(MAX_CANDIDATES))
    }
}

impl WriteCommand for UpdateTask {
    type Output = UpdateTaskOutput;

    fn run(self, writer: &mut VaultWriter) -> Result<UpdateTaskOutput> {
        let (id, note) = self.target.open_note(writer)?;
        let status = self.parse_status()?;
        let Some((task_index, task)) = writer.find_task(id, self.line) else {
            return Err(self.build_mismatch_error(&note, ErrorCode::NotFound, "is not a task").into());
        };
        if !self.matches_text(&note, &task) {
            return Err(self.build_mismatch_error(&note, ErrorCode::Conflict, "does not contain `text`").into());
        }
        writer.set_task_status(id, task_index, status)?;
        let text = truncate_with_ellipsis(&note.text()[task.text], 300);
        Ok(UpdateTaskOutput { file: build_file_header(writer, id), line: self.line, text })
    }
}
