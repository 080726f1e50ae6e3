//! Parses the structure of a note. The CommonMark parser finds blocks and Markdown links, and the leaf blocks are then
//! scanned for Obsidian's syntax.

use std::borrow::Cow;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::inline::InlineScanner;
use super::leaves::{Leaf, LeafCollector, LeafKind};
use super::structure::{Footnote, Structure};
use super::{Block, Heading, Note, Task, link, math, table};
use crate::text::{Span, find_containing_span, find_line_span, find_line_start, find_next_line};

const OPTIONS: Options = Options::ENABLE_TABLES.union(Options::ENABLE_FOOTNOTES);

/// Parses the Markdown of `text` from `start` on into `note`.
///
/// Returns the unrefined structure and the block comments, which only [`Note::parse_structure`] needs.
pub(super) fn parse_into_note(text: &str, start: usize, note: &mut Note) -> (Structure, Vec<Span>) {
    let add_unclosed = |span: Span| note.unclosed_math.push(span.shifted(start));
    let masked: Cow<str> = match math::mask_math_blocks(&text[start..], OPTIONS, add_unclosed) {
        Cow::Borrowed(_) => text.into(),
        Cow::Owned(body) => (text[..start].to_owned() + &body).into(),
    };
    let mut structure = Structure::default();
    let mut parser =
        MarkdownParser { text, note, structure: &mut structure, depth: 0, previous_block: None, open_item_start: None };
    let mut collector = LeafCollector::new(&masked);
    let mut events = Parser::new_ext(&masked[start..], OPTIONS).into_offset_iter();
    for (event, range) in events.by_ref() {
        let span = Span::from(range).shifted(start);
        collector.add_event(&event, span, parser.depth);
        parser.handle_event(event, span);
    }
    note.links.extend(events.reference_definitions().iter().filter_map(|(_, definition)| {
        link::parse_definition(text, Span::from(definition.span.clone()).shifted(start), &definition.dest)
    }));

    let mut scanner = InlineScanner {
        text,
        elements: &collector.elements,
        opaque: Vec::new(),
        tags: &mut note.tags,
        footnote_references: &mut structure.footnote_references,
    };
    collector.leaves.iter().for_each(|leaf| scan_leaf(&mut scanner, leaf));
    let opaque = scanner.opaque;
    note.links.retain(|link| find_containing_span(&opaque, link.span.start()).is_none());
    link::add_wikilinks(text, start, &opaque, &mut note.links);

    let comments = find_block_comments(text, start, &opaque);
    let is_visible = |offset: usize| find_containing_span(&comments, offset).is_none();
    note.headings.retain(|heading| is_visible(heading.span.start()));
    note.tasks.retain(|task| is_visible(task.mark.start()));
    (Structure { blocks: collector.blocks, leaves: collector.leaves, ..structure }, comments)
}

/// Returns false if `source` has no tag, no footnote reference, and no link or comment that could be in opaque text.
fn needs_inline_scan(source: &str) -> bool {
    let bytes = source.as_bytes();
    memchr::memchr2(b'#', b'^', bytes).is_some()
        || (memchr::memchr3(b'`', b'$', b'<', bytes).is_some() && memchr::memchr2(b'[', b'%', bytes).is_some())
}

fn scan_leaf(scanner: &mut InlineScanner, leaf: &Leaf) {
    let text = scanner.text;
    match leaf.kind {
        LeafKind::Raw | LeafKind::Unterminated(_) => scanner.opaque.push(leaf.span),
        _ if !needs_inline_scan(&text[leaf.span]) => {}
        LeafKind::Heading => scanner.scan(leaf.span, 0),
        LeafKind::Text => {
            let rows = table::find_rows(text, leaf.span, leaf.is_nested);
            rows.iter().flat_map(|&row| table::split_cells(text, row)).for_each(|cell| scanner.scan(cell, 0));
            scanner.scan(Span::new(rows.last().map_or(leaf.span.start(), |row| row.end()), leaf.span.end()), 0);
        }
    }
}

struct MarkdownParser<'a> {
    text: &'a str,
    note: &'a mut Note,
    structure: &'a mut Structure,
    depth: usize,
    /// This is the span of the previous top-level block.
    previous_block: Option<Span>,
    /// This is the start offset of the list item whose direct content is still open.
    open_item_start: Option<usize>,
}

impl MarkdownParser<'_> {
    fn handle_event(&mut self, event: Event, span: Span) {
        match event {
            Event::Start(tag) => {
                self.handle_start_tag(tag, span);
                self.depth += 1;
            }
            Event::End(tag) => {
                self.depth -= 1;
                if tag == TagEnd::Item {
                    self.close_item(span.end());
                } else if self.depth == 0 {
                    self.close_top_block(span);
                }
            }
            _ => {}
        }
    }

    fn handle_start_tag(&mut self, tag: Tag, span: Span) {
        match tag {
            Tag::Heading { level, .. } if self.depth == 0 => {
                self.note.headings.push(parse_heading(self.text, span, level as u8))
            }
            Tag::Heading { .. } => self.structure.nested_headings.push(span),
            Tag::CodeBlock(CodeBlockKind::Fenced(_)) => self.note.fences.push(span),
            Tag::FootnoteDefinition(_) => {
                let label = self.text[span].split_once("[^").and_then(|(_, rest)| rest.split_once("]:"));
                let span = span.trimmed(self.text);
                self.structure
                    .footnote_definitions
                    .extend(label.map(|(label, _)| Footnote { label: Span::from_slice(label, self.text), span }));
            }
            Tag::List(_) => self.close_item(find_line_start(self.text, span.start())),
            Tag::Item => {
                self.open_item_start = Some(span.start());
                self.note.tasks.extend(parse_task(self.text, span));
            }
            Tag::Link { link_type: LinkType::Inline, dest_url, .. }
            | Tag::Image { link_type: LinkType::Inline, dest_url, .. } => {
                self.note.links.extend(link::parse_markdown_link(self.text, span, &dest_url));
            }
            _ => {}
        }
    }

    fn close_item(&mut self, end: usize) {
        let Some(start) = self.open_item_start.take() else { return };
        let span = Span::new(start, end).trimmed(self.text);
        self.note.blocks.extend(find_block_id(self.text, span).map(|id| Block { span, id }));
    }

    fn close_top_block(&mut self, span: Span) {
        let span = span.trimmed(self.text);
        let is_new = |id: &Span| self.note.blocks.last().is_none_or(|block| block.id != *id);
        if let Some(id) = find_block_id(self.text, span).filter(is_new) {
            let is_standalone_id = id.len() + 1 == span.len();
            self.note.blocks.push(Block { span: self.previous_block.filter(|_| is_standalone_id).unwrap_or(span), id });
        }
        self.previous_block = Some(span);
    }
}

fn parse_heading(text: &str, span: Span, level: u8) -> Heading {
    let span = span.trimmed(text);
    let source = &text[span];
    let title = match source.rsplit_once('\n') {
        Some((above_underline, _)) => above_underline,
        None => {
            let title = source.trim_start_matches('#');
            let stripped = title.trim_end_matches('#');
            if stripped.ends_with([' ', '\t']) { stripped } else { title }
        }
    };
    Heading { level, span, title: Span::from_slice(title.trim(), text) }
}

fn parse_task(text: &str, item: Span) -> Option<Task> {
    let source = text[item].trim_start_matches([' ', '\t', '\r', '\n', '>']);
    let after_bullet =
        source.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['-', '*', '+', '.', ')'])?;
    let after_bracket = after_bullet.trim_start_matches([' ', '\t']).strip_prefix('[')?;
    let status = after_bracket.chars().next().filter(|c| !matches!(c, '\r' | '\n'))?;
    let (mark, rest) = after_bracket.split_at(status.len_utf8());
    let rest = rest.strip_prefix(']').filter(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace))?;
    let start = Span::from_slice(rest, text).start();
    Some(Task {
        status,
        mark: Span::from_slice(mark, text),
        text: Span::new(start, find_line_span(text, start).end()).trimmed(text),
    })
}

/// Returns the span of the `^id` that ends `block`, excluding the caret.
fn find_block_id(text: &str, block: Span) -> Option<Span> {
    let source = &text[block];
    let before_id = source.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '-');
    let before_caret = before_id.strip_suffix('^').filter(|_| before_id.len() < source.len())?;
    let is_delimited =
        before_caret.is_empty() || before_caret.ends_with(char::is_whitespace) || before_caret.ends_with("]]");
    is_delimited.then(|| Span::new(block.start() + before_id.len(), block.end()))
}

/// Returns the `%%` comments that start a line and are not closed on that line.
fn find_block_comments(text: &str, start: usize, opaque: &[Span]) -> Vec<Span> {
    let mut delimiters = memchr::memmem::find_iter(&text.as_bytes()[start..], "%%")
        .map(|offset| start + offset)
        .filter(|&offset| find_containing_span(opaque, offset).is_none())
        .peekable();
    let mut comments = Vec::new();
    while let Some(open) = delimiters.next() {
        let is_inline = delimiters.next_if(|&close| !text[open..close].contains('\n')).is_some();
        if is_inline {
            continue;
        }
        if text[find_line_start(text, open)..open].trim().is_empty() {
            comments.push(Span::new(open, delimiters.next().map_or(text.len(), |close| close + 2)));
        } else {
            // A comment that opens in the middle of a line cannot extend past its paragraph.
            delimiters
                .next_if(|&close| !text[find_next_line(text, open)..close].lines().any(|line| line.trim().is_empty()));
        }
    }
    comments
}
