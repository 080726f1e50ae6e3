//! The structural context of each line of a note, for comparing the note before and after an edit.

use super::section::is_list_item;
use super::structure::{BlockKind, Structure};
use super::{Format, Note};
use crate::text::{Span, find_containing_span, find_line_span, find_line_start, find_next_line};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Frontmatter,
    Block(BlockKind),
    /// The line is outside all blocks, as in Excalidraw's scene data.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct LineContext {
    pub kind: LineKind,
    /// This is the index of the top-level block that contains the line.
    pub block_index: Option<usize>,
    /// Whether the line is in a code fence, at any nesting depth.
    pub is_fenced: bool,
    /// Whether the line is part of a heading inside a quote, a list item or a footnote definition.
    pub is_nested_heading: bool,
    /// Whether the line is in a block that lacks its closing delimiter.
    pub is_in_unclosed_block: bool,
    /// Whether the line opens a heading, table, callout, footnote or block with an id.
    pub is_significant_start: bool,
    pub has_block_id: bool,
}

impl LineContext {
    /// Whether the line's content is not parsed as Markdown.
    pub fn is_verbatim(&self) -> bool {
        self.is_fenced || matches!(self.kind, LineKind::Block(kind) if is_verbatim(kind))
    }
}

/// Pairs a note with its block structure.
pub struct Layout<'a> {
    pub note: &'a Note,
    pub structure: Structure,
    /// This is the span of the last block if it lacks its closing delimiter.
    pub unclosed_block: Option<Span>,
}

impl<'a> Layout<'a> {
    pub fn new(note: &'a Note) -> Self {
        let (structure, text) = (note.parse_structure(), note.text());
        let absorbs_heading = |span: &Span| {
            let probe = format!("{}\n\n# Probe\n", &text[find_line_start(text, span.start())..span.end()]);
            Note::parse(Format::Markdown, probe).headings.is_empty()
        };
        let last_block = structure.blocks.last().filter(|block| is_verbatim(block.kind));
        Layout { note, unclosed_block: last_block.map(|block| block.span).filter(absorbs_heading), structure }
    }

    /// Returns the context of the non-blank line at `offset`.
    pub fn get_context(&self, offset: usize) -> LineContext {
        let (note, text) = (self.note, self.note.text());
        let line = find_line_span(text, offset).trimmed(text);
        let block_index = self.find_block(line);
        let block = block_index.map(|index| &self.structure.blocks[index]);
        let kind = match block {
            _ if offset < note.frontmatter.body_start => LineKind::Frontmatter,
            Some(block) => LineKind::Block(block.kind),
            None => LineKind::Other,
        };
        let opened_kind =
            block.filter(|block| block.span.start() >= find_line_start(text, offset)).map(|block| block.kind);
        let next_id_block = note.blocks.get(note.blocks.partition_point(|block| block.id.end() < line.start()));
        let is_significant_start = opened_kind.is_some_and(|kind| match kind {
            BlockKind::Heading | BlockKind::Table | BlockKind::FootnoteDefinition => true,
            BlockKind::List => false,
            _ => {
                is_callout_header(&text[line]) || next_id_block.is_some_and(|block| block.span.start() == line.start())
            }
        });
        LineContext {
            kind,
            block_index,
            is_fenced: find_containing_span(&note.fences, line.end().saturating_sub(1)).is_some(),
            is_nested_heading: find_containing_span(&self.structure.nested_headings, line.end().saturating_sub(1))
                .is_some(),
            is_in_unclosed_block: block.is_some_and(|block| Some(block.span) == self.unclosed_block),
            is_significant_start,
            has_block_id: next_id_block.is_some_and(|block| line.covers(block.id)),
        }
    }

    fn find_block(&self, line: Span) -> Option<usize> {
        let blocks = &self.structure.blocks;
        let index = blocks.partition_point(|block| block.span.end() <= line.start());
        blocks.get(index).filter(|block| block.span.start() < line.end()).map(|_| index)
    }
}

/// Whether the first line of `text` is written as a continuation of a block of `kind`. A lazy continuation line, which
/// joins the block only because no blank line precedes it, is not.
pub fn is_continuation(kind: BlockKind, text: &str) -> bool {
    let line = &text[find_line_span(text, 0)];
    let is_indented = line.starts_with([' ', '\t']);
    let has_standalone_kind = |expected: BlockKind| {
        // A table is recognized by its second line.
        let sample = Note::parse(Format::Markdown, text[..find_next_line(text, find_next_line(text, 0))].to_owned());
        sample.parse_structure().blocks.first().is_some_and(|block| block.kind == expected)
    };
    match kind {
        BlockKind::Paragraph => is_indented || has_standalone_kind(BlockKind::Paragraph),
        BlockKind::List => is_indented || is_list_item(&format!("{line} ").replace('\t', " ")),
        BlockKind::Quote => line.trim_start().starts_with('>') && !is_callout_header(line),
        BlockKind::Table => line.contains('|') && has_standalone_kind(BlockKind::Paragraph),
        BlockKind::FootnoteDefinition => is_indented,
        BlockKind::Html => is_indented || line.starts_with('<'),
        BlockKind::LinkDefinition => has_standalone_kind(BlockKind::LinkDefinition),
        _ => false,
    }
}

fn is_verbatim(kind: BlockKind) -> bool {
    matches!(kind, BlockKind::Code | BlockKind::Math | BlockKind::Html | BlockKind::Comment)
}

fn is_callout_header(line: &str) -> bool {
    line.trim_start().strip_prefix('>').is_some_and(|content| content.trim_start().starts_with("[!"))
}
