//! The top-level blocks and footnotes of a note. They are computed on demand, because only writes need them.

use super::leaves::{Leaf, LeafKind, refine_blocks};
use super::{Format, Note, markdown, table};
use crate::text::Span;

/// Every list is in text order, and every span indexes [`Note::text`].
#[derive(Debug, Default)]
pub struct Structure {
    pub blocks: Vec<TopLevelBlock>,
    pub footnote_definitions: Vec<Footnote>,
    pub footnote_references: Vec<Footnote>,
    /// These are the headings inside quotes, list items and footnote definitions.
    pub(super) nested_headings: Vec<Span>,
    pub(super) leaves: Vec<Leaf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TopLevelBlock {
    pub kind: BlockKind,
    /// The span excludes leading and trailing whitespace.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Paragraph,
    Heading,
    List,
    /// The block is a block quote or a callout.
    Quote,
    Code,
    Math,
    Html,
    Table,
    Rule,
    /// The block is a multi-line `%%` comment.
    Comment,
    FootnoteDefinition,
    /// The block consists of consecutive `[label]: destination` lines.
    LinkDefinition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Footnote {
    /// The span excludes `[^` and `]`.
    pub label: Span,
    /// The span covers the whole reference, or the whole definition with its continuation lines.
    pub span: Span,
}

impl Note {
    /// Parses the body again and returns its structure. The structure of a canvas or a base is empty.
    pub fn parse_structure(&self) -> Structure {
        let (text, body_start) = (self.searchable_text(), self.frontmatter.body_start);
        if self.format != Format::Markdown || body_start >= text.len() {
            return Structure::default();
        }
        let (mut structure, comments) = markdown::parse_into_note(text, body_start, &mut Note::default());
        structure.blocks = refine_blocks(text, body_start, &structure.blocks);
        structure.merge_comments(text, &comments);
        structure
    }
}

impl Structure {
    /// Returns the rows of each table at any nesting depth, starting with its header and delimiter rows.
    pub(super) fn find_tables(&self, text: &str) -> impl Iterator<Item = Vec<Span>> {
        let leaves = self.leaves.iter().filter(|leaf| leaf.kind == LeafKind::Text);
        leaves.map(move |leaf| table::find_rows(text, leaf.span, leaf.is_nested)).filter(|rows| !rows.is_empty())
    }

    /// Replaces the blocks that start inside each of `comments` with one [`BlockKind::Comment`].
    fn merge_comments(&mut self, text: &str, comments: &[Span]) {
        let mut comments = comments.iter().map(|comment| comment.trimmed(text)).peekable();
        let mut merged = Vec::with_capacity(self.blocks.len());
        let mut consumed_end = 0;
        for TopLevelBlock { kind, span } in std::mem::take(&mut self.blocks) {
            let mut push_uncovered = |start: usize, end: usize, kind| {
                let span = Span::new(start, end).trimmed(text);
                merged.extend((!span.is_empty()).then_some(TopLevelBlock { kind, span }));
            };
            while let Some(comment) = comments.next_if(|comment| comment.start() < span.end()) {
                // An indented comment belongs to its list item or footnote.
                let is_nested = matches!(kind, BlockKind::List | BlockKind::FootnoteDefinition)
                    && span.covers(comment)
                    && text[..comment.start()].ends_with([' ', '\t']);
                if !is_nested {
                    push_uncovered(span.start().max(consumed_end), comment.start(), kind);
                    push_uncovered(comment.start(), comment.end(), BlockKind::Comment);
                    consumed_end = comment.end();
                }
            }
            push_uncovered(span.start().max(consumed_end), span.end(), kind);
        }
        self.blocks = merged;
    }
}
