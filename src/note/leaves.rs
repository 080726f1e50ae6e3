//! Collects a note's leaf blocks from the CommonMark parser's events, and corrects their extent where Obsidian differs.

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Tag, TagEnd};

use super::inline::Element;
use super::structure::{BlockKind, TopLevelBlock};
use super::table;
use crate::text::{Span, find_line_start, find_next_line};

#[derive(Clone, Copy, Debug)]
pub(super) struct Leaf {
    pub span: Span,
    pub kind: LeafKind,
    /// Whether it is inside a list item, a quote or a footnote definition.
    pub is_nested: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LeafKind {
    /// The leaf is a paragraph or a table.
    Text,
    Heading,
    /// The leaf is terminated code, math or HTML.
    Raw,
    /// The leaf is code, math or HTML that lacks this terminator. `None` means that a blank line terminates it.
    Unterminated(Option<&'static str>),
}

#[derive(Default)]
pub(super) struct LeafCollector<'a> {
    /// This is the text with its math delimiters masked.
    masked: &'a str,
    pub leaves: Vec<Leaf>,
    pub elements: Vec<Element>,
    pub blocks: Vec<TopLevelBlock>,
    container_depth: usize,
    /// Whether the current leaf is the first of its container.
    is_container_start: bool,
    /// This span covers the inline events of the current leaf. A tight list item has no paragraph event.
    inline_run: Option<Span>,
    /// These are indices into `elements`.
    open_links: Vec<usize>,
    is_in_table: bool,
    is_in_raw_block: bool,
}

impl<'a> LeafCollector<'a> {
    pub fn new(masked: &'a str) -> Self {
        LeafCollector { masked, ..Self::default() }
    }

    /// `depth` counts the tags that enclose `event`.
    pub fn add_event(&mut self, event: &Event, span: Span, depth: usize) {
        match event {
            Event::End(TagEnd::CodeBlock | TagEnd::HtmlBlock) => self.is_in_raw_block = false,
            _ if self.is_in_raw_block => {}
            Event::Start(Tag::Link { link_type, .. } | Tag::Image { link_type, .. }) => {
                self.extend_inline_run(Span::at(span.start()));
                if matches!(link_type, LinkType::Inline | LinkType::Autolink | LinkType::Email) {
                    self.open_links.push(self.elements.len());
                    self.elements.push(Element { span, label: Span::at(span.start() + 1) });
                }
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                if let Some(index) = self.open_links.pop_if(|index| self.elements[*index].span == span)
                    && self.masked[span].starts_with('[')
                {
                    let label_end = self.inline_run.map_or(0, Span::end);
                    self.elements[index].label = Span::new(span.start() + 1, label_end);
                }
                self.extend_inline_run(span);
            }
            Event::InlineHtml(_) => {
                self.elements.push(Element { span, label: Span::default() });
                self.extend_inline_run(span);
            }
            Event::Start(Tag::Emphasis | Tag::Strong) => self.extend_inline_run(Span::at(span.start())),
            Event::End(TagEnd::Emphasis | TagEnd::Strong) => self.extend_inline_run(span),
            Event::End(TagEnd::Table) => {
                self.is_in_table = false;
                self.inline_run = Some(span.trimmed(self.masked));
                self.finish_inline_run(LeafKind::Text);
            }
            Event::Start(_) | Event::End(_) if self.is_in_table => {}
            Event::Start(tag) => {
                self.finish_inline_run(LeafKind::Text);
                self.start_block(tag, span, depth);
            }
            Event::End(TagEnd::Heading(_)) => self.finish_inline_run(LeafKind::Heading),
            Event::End(tag) => {
                self.finish_inline_run(LeafKind::Text);
                let is_container = matches!(tag, TagEnd::Item | TagEnd::BlockQuote(_) | TagEnd::FootnoteDefinition);
                self.container_depth -= usize::from(is_container);
            }
            Event::Rule => {
                self.finish_inline_run(LeafKind::Text);
                self.add_block(BlockKind::Rule, span, depth);
            }
            _ => self.extend_inline_run(span),
        }
    }

    fn start_block(&mut self, tag: &Tag, span: Span, depth: usize) {
        let kind = match tag {
            Tag::Heading { .. } => BlockKind::Heading,
            Tag::List(_) | Tag::Item => BlockKind::List,
            Tag::BlockQuote(_) => BlockKind::Quote,
            Tag::FootnoteDefinition(_) => BlockKind::FootnoteDefinition,
            Tag::CodeBlock(_) => BlockKind::Code,
            Tag::HtmlBlock => BlockKind::Html,
            _ => BlockKind::Paragraph,
        };
        self.add_block(kind, span, depth);
        let source = self.masked[span].trim();
        match tag {
            Tag::Item | Tag::BlockQuote(_) | Tag::FootnoteDefinition(_) => {
                self.container_depth += 1;
                self.is_container_start = true;
            }
            Tag::Table(_) => self.is_in_table = true,
            Tag::CodeBlock(CodeBlockKind::Indented) if depth == 0 && self.continues_top_level_leaf(span) => {
                self.add_text_leaf(span.trimmed(self.masked))
            }
            Tag::CodeBlock(CodeBlockKind::Indented) => self.add_leaf(span, LeafKind::Raw),
            Tag::CodeBlock(_) => self.add_leaf(span, classify_fence(source)),
            Tag::HtmlBlock => self.add_leaf(span, classify_html_block(source)),
            _ => {}
        }
        self.is_in_raw_block = matches!(tag, Tag::CodeBlock(_) | Tag::HtmlBlock);
    }

    fn add_block(&mut self, kind: BlockKind, span: Span, depth: usize) {
        if depth == 0 {
            self.blocks.push(TopLevelBlock { kind, span: span.trimmed(self.masked) });
        }
    }

    fn extend_inline_run(&mut self, span: Span) {
        // The event of an escaped character excludes its backslash.
        let find_start = || span.start() - usize::from(self.masked[..span.start()].ends_with('\\'));
        self.inline_run = Some(Span::new(self.inline_run.map_or_else(find_start, Span::start), span.end()));
    }

    fn finish_inline_run(&mut self, kind: LeafKind) {
        match self.inline_run.take() {
            Some(span) if kind == LeafKind::Text => self.add_text_leaf(span),
            Some(span) => self.add_leaf(span, kind),
            None => {}
        }
    }

    fn add_leaf(&mut self, span: Span, kind: LeafKind) {
        self.leaves.push(Leaf { span: span.trimmed(self.masked), kind, is_nested: self.container_depth > 0 });
        self.is_container_start = false;
    }

    fn add_text_leaf(&mut self, span: Span) {
        if self.container_depth == 0 && self.continues_top_level_leaf(span) {
            self.extend_last_leaf(span.end());
            return self.merge_last_blocks();
        }
        let span = self.continue_unterminated_leaf(span);
        let code_start = self.find_code_after_quote(span);
        self.add_leaf(Span::new(span.start(), code_start.unwrap_or(span.end())), LeafKind::Text);
        if let Some(code_start) = code_start {
            let lines = self.masked[code_start..span.end()].split_inclusive('\n');
            let code_end = code_start + lines.take_while(|line| is_indented_code(line)).map(str::len).sum::<usize>();
            self.add_leaf(Span::new(code_start, code_end), LeafKind::Raw);
            self.add_leaf(Span::new(code_end, span.end()), LeafKind::Text);
        }
    }

    /// A table does not interrupt a paragraph, and a line that holds only a tab ends neither a paragraph nor HTML.
    fn continues_top_level_leaf(&self, span: Span) -> bool {
        let Some(previous) = self.leaves.last().filter(|leaf| !leaf.is_nested) else { return false };
        let mut separating_lines = self.get_gap(previous.span, span).split_inclusive('\n').skip(1);
        matches!(previous.kind, LeafKind::Text | LeafKind::Unterminated(None))
            && separating_lines.all(|line| line.starts_with('\t') && line.trim().is_empty())
            && matches!(self.blocks[..], [.., block, _] if block.span.end() == previous.span.end())
            && !self.masked[find_line_start(self.masked, previous.span.end())..].starts_with('|')
    }

    /// Lazy continuation lines extend the code, math or HTML that a container left open. Returns the rest of `span`.
    fn continue_unterminated_leaf(&mut self, span: Span) -> Span {
        let Some(&Leaf { span: previous, kind: LeafKind::Unterminated(terminator), is_nested: true }) =
            self.leaves.last()
        else {
            return span;
        };
        if self.is_container_start || self.get_gap(previous, span).matches('\n').count() != 1 {
            return span;
        }
        let terminator_index = terminator.and_then(|terminator| self.masked[span].find(terminator));
        let end = terminator_index.map_or(span.end(), |index| find_next_line(self.masked, span.start() + index));
        self.extend_last_leaf(end.min(span.end()));
        if self.container_depth == 0 {
            self.merge_last_blocks();
        }
        Span::new(end.min(span.end()), span.end())
    }

    /// Returns the offset of the first indented line in `span`, which cannot lazily continue a top-level quote.
    fn find_code_after_quote(&self, span: Span) -> Option<usize> {
        self.blocks.last().filter(|block| block.kind == BlockKind::Quote)?;
        let mut lines = self.masked[span].split_inclusive('\n').skip(1);
        let line = lines.find(|line| is_indented_code(line) && !line.trim_start().starts_with('>'))?;
        Some(Span::from_slice(line, self.masked).start())
    }

    /// Returns the text from the end of `previous` to the start of the first line of `next`.
    fn get_gap(&self, previous: Span, next: Span) -> &str {
        &self.masked[Span::new(previous.end(), find_line_start(self.masked, next.start()))]
    }

    fn extend_last_leaf(&mut self, end: usize) {
        if let Some(leaf) = self.leaves.last_mut() {
            leaf.span = Span::new(leaf.span.start(), end);
        }
    }

    fn merge_last_blocks(&mut self) {
        if let [.., previous, last] = &mut self.blocks[..] {
            previous.span = Span::new(previous.span.start(), last.span.end());
            self.blocks.pop();
        }
    }
}

/// Distinguishes tables from paragraphs and math from HTML, and adds the link definitions, which have no events.
pub(super) fn refine_blocks(text: &str, body_start: usize, blocks: &[TopLevelBlock]) -> Vec<TopLevelBlock> {
    let mut refined = Vec::with_capacity(blocks.len());
    let mut push_block = |kind, start: usize, end: usize| {
        let span = Span::new(start, end).trimmed(text);
        refined.extend((!span.is_empty()).then_some(TopLevelBlock { kind, span }));
    };
    let mut previous_end = body_start;
    for &TopLevelBlock { kind, span } in blocks {
        push_block(BlockKind::LinkDefinition, previous_end, span.start());
        previous_end = span.end();
        let rows = if kind == BlockKind::Paragraph { table::find_rows(text, span, false) } else { Vec::new() };
        if let Some(last_row) = rows.last() {
            push_block(BlockKind::Table, span.start(), last_row.end());
            push_block(BlockKind::Paragraph, last_row.end(), span.end());
        } else {
            let is_math = kind == BlockKind::Html && text[span].starts_with('$');
            push_block(if is_math { BlockKind::Math } else { kind }, span.start(), span.end());
        }
    }
    push_block(BlockKind::LinkDefinition, previous_end, text.len());
    refined
}

fn is_indented_code(line: &str) -> bool {
    line.starts_with("    ") || line.starts_with('\t')
}

fn classify_fence(source: &str) -> LeafKind {
    let fence = if source.starts_with('~') { "~~~" } else { "```" };
    if source.contains('\n') && source.ends_with(fence) { LeafKind::Raw } else { LeafKind::Unterminated(Some(fence)) }
}

fn classify_html_block(source: &str) -> LeafKind {
    const TERMINATORS: [(&str, &str); 7] = [
        ("<!--", "-->"),
        ("<?", "?>"),
        ("<!", ">"),
        ("<pre", "</pre>"),
        ("<script", "</script>"),
        ("<style", "</style>"),
        ("<textarea", "</textarea>"),
    ];
    match TERMINATORS.iter().find(|(opening, _)| source.starts_with(opening)) {
        Some((_, terminator)) if source.contains(terminator) => LeafKind::Raw,
        entry => LeafKind::Unterminated(entry.map(|&(_, terminator)| terminator)),
    }
}
