//! Validates the structure of edits. Every line that an edit does not modify must keep its meaning: its block type, its
//! block id and, for plugin data, its position at the end. Valid frontmatter must stay valid.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ChangeBuilder;
use crate::error::{CallError, ErrorCode, Result};
use crate::note::line_context::{Layout, LineContext, LineKind, is_continuation};
use crate::note::splice::{Splice, apply_splices};
use crate::note::structure::BlockKind;
use crate::note::{Format, Note};
use crate::text::fold::normalize_key;
use crate::text::{Span, find_line_span, find_line_start, find_next_line, line_number};
use crate::vault::{FileId, path};

/// A blank line above an edit can reveal the need for one below it.
const MAX_REPAIR_PASSES: usize = 2;
/// [`is_inline_edit`] searches backwards by this many bytes for the end of a line's block markers.
const PREFIX_SEARCH_BYTES: usize = 32;

impl ChangeBuilder<'_> {
    /// Validates `splices` for the note `id`; see [`validate_edit`]. A template's frontmatter need not be valid YAML.
    pub(super) fn validate_splices(&self, id: FileId, splices: Vec<Splice>) -> Result<Vec<Splice>> {
        validate_structure(&self.note(id), splices, !self.vault.config.is_template(&self.file(id).path))
    }

    /// Fails if `text` is the whole new text of a Markdown note other than a template, and has invalid frontmatter.
    pub fn validate_new_text(&self, note_path: &str, text: &str) -> Result<()> {
        let has_frontmatter = text.trim_start_matches('\u{feff}').starts_with("---");
        if !has_frontmatter
            || path::format(note_path) != Some(Format::Markdown)
            || self.vault.config.is_template(note_path)
        {
            return Ok(());
        }
        Self::check_size(text.len())?;
        validate_frontmatter(&Note::parse(Format::Markdown, text.to_owned()))
    }
}

/// Returns `splices` if they preserve the structure of `note`, or an equivalent with the blank lines that this
/// requires. Fails with the line number if blank lines are not sufficient.
pub fn validate_edit(note: &Note, splices: Vec<Splice>) -> Result<Vec<Splice>> {
    validate_structure(note, splices, true)
}

fn validate_structure(note: &Note, mut splices: Vec<Splice>, requires_valid_yaml: bool) -> Result<Vec<Splice>> {
    let requires_valid_yaml = requires_valid_yaml && note.frontmatter.error.is_none();
    if note.format != Format::Markdown || is_local_edit(note, &splices, requires_valid_yaml)? {
        return Ok(splices);
    }
    splices.sort_by_key(|splice| splice.span);
    // The caller reports overlapping splices.
    let Some(mut text) = apply_splices(note.text(), splices.clone()) else { return Ok(splices) };
    ChangeBuilder::check_size(text.len())?;
    let before = Layout::new(note);
    let mut retained_lines = find_retained_lines(note.text(), &text, &splices);
    let edited_blocks = find_edited_blocks(&before, &retained_lines);
    for pass in 0.. {
        let edited_note = parse_verbatim(&text);
        let comparison = Comparison {
            before: &before,
            after: Layout::new(&edited_note),
            retained_lines: &retained_lines,
            edited_blocks: &edited_blocks,
        };
        let offsets = if pass < MAX_REPAIR_PASSES { comparison.find_missing_blank_lines() } else { Vec::new() };
        if offsets.is_empty() {
            if requires_valid_yaml {
                validate_frontmatter(&edited_note)?;
            }
            comparison.check()?;
            if pass > 0 {
                splices = vec![Splice::new(Span::new(0, note.text().len()), text)];
            }
            break;
        }
        let blank_lines: Vec<Splice> = offsets.iter().map(|&offset| comparison.create_blank_line(offset)).collect();
        let mut pending = blank_lines.iter().peekable();
        let mut shift = 0;
        for line in &mut retained_lines {
            while let Some(blank_line) = pending.next_if(|blank_line| blank_line.span.start() <= line.new_start) {
                shift += blank_line.text.len();
            }
            line.new_start += shift;
        }
        text = apply_splices(&text, blank_lines).unwrap_or(text);
    }
    Ok(splices)
}

/// Fails if `note` has frontmatter that is not valid YAML. Frontmatter with Templater commands is not YAML yet.
pub fn validate_frontmatter(note: &Note) -> Result<()> {
    let Some(error) = &note.frontmatter.error else { return Ok(()) };
    if note.text()[..note.frontmatter.body_start].contains("<%") {
        return Ok(());
    }
    let message = format!(
        "The resulting frontmatter would not be valid YAML at line {}: {}. Quote the value, or use set_property.",
        error.line, error.reason
    );
    Err(ErrorCode::InvalidArgument.with_message(message).with_detail("line", error.line))
}

/// Parses `text` so that the note's offsets equal those of `text`, also if it starts with a byte-order mark.
fn parse_verbatim(text: &str) -> Note {
    Note::parse(Format::Markdown, format!("\u{feff}{text}"))
}

/// Returns true if `splices` can be validated without parsing the body: each is inline or inside the frontmatter.
fn is_local_edit(note: &Note, splices: &[Splice], requires_valid_yaml: bool) -> Result<bool> {
    let is_in_yaml = |splice: &&Splice| note.frontmatter.yaml.is_some_and(|yaml| yaml.covers(splice.span));
    if !splices.iter().all(|splice| is_in_yaml(&splice) || is_inline_edit(note.text(), splice)) {
        return Ok(false);
    }
    let yaml_splices: Vec<Splice> = splices.iter().filter(is_in_yaml).cloned().collect();
    if yaml_splices.is_empty() {
        return Ok(true);
    }
    let frontmatter_note =
        parse_verbatim(&apply_splices(&note.text()[..note.frontmatter.body_start], yaml_splices).unwrap_or_default());
    if requires_valid_yaml {
        validate_frontmatter(&frontmatter_note)?;
    }
    Ok(frontmatter_note.frontmatter.body_start == frontmatter_note.text().len())
}

/// Returns true if `splice` is within one line, after its block markers, and involves no block delimiter.
fn is_inline_edit(text: &str, splice: &Splice) -> bool {
    let bytes = text.as_bytes();
    let span = splice.span;
    let contains_any = |bytes: &[u8], set: &[u8]| bytes.iter().any(|byte| set.contains(byte));
    let prefix = &bytes[span.start().saturating_sub(PREFIX_SEARCH_BYTES)..span.start()];
    let prefix = prefix.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    // Delimiters are up to three bytes long, so an edit next to one can complete or split it.
    let context_bytes = &bytes[span.start() - prefix.len().min(2)..bytes.len().min(span.end() + 2)];
    let context_bytes = context_bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
    prefix.iter().any(|&byte| byte.is_ascii_alphabetic() || byte == b'[')
        && !prefix.contains(&b'<')
        && [context_bytes, splice.text.as_bytes()].iter().all(|part| !contains_any(part, b"`$%<>^"))
        && [&bytes[span.range()], splice.text.as_bytes()].iter().all(|part| !contains_any(part, b"\r\n|\\"))
}

/// Identifies a non-blank line that the edit does not modify by its start offsets before and after the edit.
#[derive(Clone, Copy)]
struct RetainedLine {
    old_start: usize,
    new_start: usize,
}

/// `splices` are sorted, and turn `old_text` into `new_text`.
fn find_retained_lines(old_text: &str, new_text: &str, splices: &[Splice]) -> Vec<RetainedLine> {
    let mut pending = splices.iter().peekable();
    let mut old_end = 0;
    let mut new_end = 0;
    let map_line = |line: &str| {
        let span = Span::from_slice(line, old_text);
        while let Some(splice) = pending.next_if(|splice| splice.span.end() <= span.start()) {
            new_end += splice.span.start() - old_end + splice.text.len();
            old_end = splice.span.end();
        }
        if pending.peek().is_some_and(|splice| splice.span.start() < span.end()) {
            return None;
        }
        let new_start = new_end + span.start() - old_end;
        let is_whole_line = find_line_span(new_text, new_start) == Span::new(new_start, new_start + line.len());
        is_whole_line.then_some(RetainedLine { old_start: span.start(), new_start })
    };
    list_nonblank_lines(old_text).filter_map(map_line).collect()
}

fn list_nonblank_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(|line| line.trim_end_matches('\r')).filter(|line| !line.trim().is_empty())
}

/// Returns the indices of the blocks in which the edit modifies or removes a line.
fn find_edited_blocks(before: &Layout, retained_lines: &[RetainedLine]) -> FxHashSet<usize> {
    let text = before.note.text();
    let mut retained = retained_lines.iter().peekable();
    list_nonblank_lines(text)
        .map(|line| Span::from_slice(line, text).start())
        .filter(|&start| retained.next_if(|line| line.old_start == start).is_none())
        .filter_map(|start| before.get_context(start).block_index)
        .collect()
}

struct Comparison<'a> {
    before: &'a Layout<'a>,
    after: Layout<'a>,
    retained_lines: &'a [RetainedLine],
    edited_blocks: &'a FxHashSet<usize>,
}

impl Comparison<'_> {
    fn check(&self) -> Result<()> {
        let violations = self.retained_lines.iter().filter(|line| !self.is_preserved(line));
        // The lines after an unclosed block describe the problem better than its own lines do.
        if let Some(line) = violations.min_by_key(|line| self.before.get_context(line.old_start).is_verbatim()) {
            return Err(self.describe_violation(line));
        }
        self.check_footnote_labels()?;
        self.check_trailer()
    }

    /// Returns true if `line` has the same meaning after the edit.
    fn is_preserved(&self, line: &RetainedLine) -> bool {
        use BlockKind::{Heading, Paragraph, Table};
        // Closing an unclosed block is meant to change how the lines after it are parsed.
        if self.before.unclosed_block.is_some() && self.after.unclosed_block.is_none() {
            return true;
        }
        let old = self.before.get_context(line.old_start);
        let new = self.after.get_context(line.new_start);
        let text = &self.after.note.text()[line.new_start..];
        let is_edited = old.block_index.is_some_and(|index| self.edited_blocks.contains(&index));
        match (old.kind, new.kind) {
            _ if new.is_in_unclosed_block => old.is_in_unclosed_block,
            (LineKind::Frontmatter, _) if self.before.note.frontmatter.error.is_some() => true,
            (kind, _) if is_edited && (old.is_verbatim() || kind == LineKind::Block(Heading)) => true,
            _ if new.is_fenced != old.is_fenced => false,
            _ if new.is_nested_heading && !old.is_nested_heading => false,
            (old_kind, new_kind) if old_kind == new_kind => {
                is_edited
                    || (new.is_significant_start >= old.is_significant_start && new.has_block_id >= old.has_block_id)
            }
            // Adding the delimiter row completes a table.
            (LineKind::Block(Paragraph), LineKind::Block(Table)) => text[find_line_span(text, 0)].contains('|'),
            (old_kind, LineKind::Block(Paragraph)) => is_edited && old_kind != LineKind::Block(Table),
            (_, LineKind::Block(kind)) => is_edited && is_continuation(kind, text),
            _ => is_edited,
        }
    }

    /// Returns the ascending offsets in the edited text where a blank line would separate the edit from a retained
    /// line.
    fn find_missing_blank_lines(&self) -> Vec<usize> {
        let old_text = self.before.note.text();
        let new_text = self.after.note.text();
        let is_nonblank = |offset: usize| !new_text[find_line_span(new_text, offset)].trim().is_empty();
        let were_adjacent = |index: usize| {
            self.retained_lines.get(index..index + 2).is_some_and(|pair| {
                find_next_line(old_text, pair[0].old_start) == pair[1].old_start
                    && find_next_line(new_text, pair[0].new_start) == pair[1].new_start
            })
        };
        let mut offsets = Vec::new();
        for (index, line) in self.retained_lines.iter().enumerate() {
            let start = line.new_start;
            let end = find_next_line(new_text, line.new_start);
            let has_new_predecessor = match start {
                0 => line.old_start > 0,
                _ => is_nonblank(start - 1) && !index.checked_sub(1).is_some_and(were_adjacent),
            };
            let has_new_successor = end < new_text.len() && is_nonblank(end) && !were_adjacent(index);
            if !(has_new_predecessor || has_new_successor) || line.old_start < self.before.note.frontmatter.body_start {
                continue;
            }
            // A blank line would end a nested fence only by splitting its container.
            let is_changed = !self.is_preserved(line) && !self.after.get_context(start).is_fenced;
            if has_new_predecessor && is_changed {
                offsets.push(start);
            }
            if has_new_successor && (is_changed || self.absorbs_successor(line)) {
                offsets.push(end);
            }
        }
        offsets.dedup();
        offsets
    }

    /// Returns the splice that inserts a blank line at `offset`. One that splits a quoted heading keeps the quote
    /// markers.
    fn create_blank_line(&self, offset: usize) -> Splice {
        let is_in_heading = |offset: usize| self.after.get_context(offset).is_nested_heading;
        let rest = &self.after.note.text()[offset..];
        let splits_heading = offset > 0 && is_in_heading(offset - 1) && is_in_heading(offset);
        let prefix_length =
            if splits_heading { rest.len() - rest.trim_start_matches([' ', '\t', '>']).len() } else { 0 };
        self.after.note.splice(Span::at(offset), &format!("{}\n", rest[..prefix_length].trim_end()))
    }

    /// Returns true if the edited line after `line` loses its own block type because no blank line precedes it.
    fn absorbs_successor(&self, line: &RetainedLine) -> bool {
        let is_absorbed = |layout: &Layout, start: usize| {
            let text = layout.note.text();
            let next_start = find_next_line(text, start);
            if next_start == text.len() || text[find_line_span(text, next_start)].trim().is_empty() {
                return false;
            }
            let context = layout.get_context(start);
            let next = layout.get_context(next_start);
            match context.kind {
                // GitHub Flavored Markdown parses a paragraph directly below a table as a row.
                LineKind::Block(BlockKind::Table) if next.kind == LineKind::Block(BlockKind::Paragraph) => true,
                _ if context.block_index != next.block_index || next.is_in_unclosed_block => false,
                LineKind::Block(BlockKind::Code | BlockKind::Math | BlockKind::Comment | BlockKind::Heading) => false,
                LineKind::Block(kind) => !is_continuation(kind, &text[next_start..]),
                _ => false,
            }
        };
        let old = self.before.get_context(line.old_start);
        // A blank line would end an HTML block.
        let is_inside_html = old.kind == LineKind::Block(BlockKind::Html)
            && old.block_index.is_some_and(|index| {
                let block_end = self.before.structure.blocks[index].span.trimmed(self.before.note.text()).end();
                old.is_in_unclosed_block || block_end > find_next_line(self.before.note.text(), line.old_start)
            });
        !is_inside_html && is_absorbed(&self.after, line.new_start) && !is_absorbed(self.before, line.old_start)
    }

    fn describe_violation(&self, line: &RetainedLine) -> CallError {
        let old = self.before.get_context(line.old_start);
        let new = self.after.get_context(line.new_start);
        let error_line = line_number(self.before.note.text(), line.old_start);
        let cause = match new.block_index.filter(|_| new.is_verbatim() && !new.is_significant_start) {
            _ if new.kind == LineKind::Block(BlockKind::Code) && !new.is_fenced => {
                " An indented line without a parent list item is code: remove its indentation in the same edit."
                    .to_owned()
            }
            Some(index) => format!(
                " That block starts at line {} of the edited text: balance its delimiters in the same edit.",
                line_number(self.after.note.text(), self.after.structure.blocks[index].span.start())
            ),
            None => " Include that line in the edit if the change is intended.".to_owned(),
        };
        let message = format!(
            "The edit would change how line {error_line}, which it does not modify, is parsed: it is in {} and would be in {}.{cause}",
            describe_kind(old),
            describe_kind(new)
        );
        ErrorCode::InvalidArgument.with_message(message).with_detail("line", error_line)
    }

    /// Fails if the edit adds a second definition of an existing footnote label.
    fn check_footnote_labels(&self) -> Result<()> {
        let old_text = self.before.note.text();
        let new_text = self.after.note.text();
        // For each label: the number of definitions not yet found in the edited note, and the first one's offset.
        let mut definitions = FxHashMap::<_, (usize, usize)>::default();
        for definition in &self.before.structure.footnote_definitions {
            definitions.entry(normalize_key(&old_text[definition.label])).or_insert((0, definition.label.start())).0 +=
                1;
        }
        for definition in &self.after.structure.footnote_definitions {
            match definitions.get_mut(&normalize_key(&new_text[definition.label])) {
                Some((0, offset)) => {
                    let error_line = line_number(old_text, *offset);
                    let message = format!(
                        "The edit defines a footnote label that line {error_line} already defines. Use another label, or edit that line."
                    );
                    return Err(ErrorCode::InvalidArgument.with_message(message).with_detail("line", error_line));
                }
                Some((count, _)) => *count -= 1,
                None => {}
            }
        }
        Ok(())
    }

    /// Fails if the first line of the trailing plugin data is retained, but the data no longer ends the note.
    fn check_trailer(&self) -> Result<()> {
        let before = self.before.note;
        let after = self.after.note;
        let start = before.find_trailer_start();
        let Some(line) = self.retained_lines.iter().find(|line| Some(line.old_start) == start) else { return Ok(()) };
        let [old_last_line, new_last_line] =
            [before, after].map(|note| note.text().trim_end()).map(|text| &text[find_line_start(text, text.len())..]);
        if after.find_trailer_start() == Some(line.new_start) && old_last_line == new_last_line {
            return Ok(());
        }
        let error_line = line_number(before.text(), line.old_start);
        let message = format!(
            "The plugin data that starts at line {error_line} must stay last in the note. Add text before that line."
        );
        Err(ErrorCode::InvalidArgument.with_message(message).with_detail("line", error_line))
    }
}

fn describe_kind(context: LineContext) -> &'static str {
    match context.kind {
        _ if context.is_fenced => "a code fence",
        _ if context.is_nested_heading => "a heading",
        LineKind::Frontmatter => "the frontmatter",
        LineKind::Other => "no block",
        LineKind::Block(kind) => match kind {
            BlockKind::Paragraph => "a paragraph",
            BlockKind::Heading => "a heading",
            BlockKind::List => "a list",
            BlockKind::Quote => "a quote or callout",
            BlockKind::Table => "a table",
            BlockKind::Rule => "a horizontal rule",
            BlockKind::Code => "a code block",
            BlockKind::Math => "a $$ math block",
            BlockKind::Html => "an HTML block or comment",
            BlockKind::Comment => "a %% comment",
            BlockKind::FootnoteDefinition => "a footnote definition",
            BlockKind::LinkDefinition => "a link definition",
        },
    }
}
