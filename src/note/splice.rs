//! Represents edits as splices, each of which replaces one span of a note's text and preserves all other bytes.

use std::borrow::Cow;

use super::definitions::Definitions;
use super::line_context::is_continuation;
use super::normalized_text::find_matches;
use super::section::{Section, is_list_item};
use super::structure::{BlockKind, Structure};
use super::{Block, Format, Note};
use crate::text::fold::keys_equal;
use crate::text::{Span, find_containing_span, find_line_span, find_line_start, find_next_line};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    pub span: Span,
    pub text: String,
}

impl Splice {
    pub fn new(span: Span, text: impl Into<String>) -> Splice {
        Splice { span, text: text.into() }
    }
}

/// Returns `range` of `text` with those of `splices` applied that start in it. `splices` are sorted.
pub fn splice_range(text: &str, range: Span, splices: &[Splice]) -> Option<String> {
    let [first, end] =
        [range.start(), range.end()].map(|offset| splices.partition_point(|splice| splice.span.start() < offset));
    let to_relative = |splice: &Splice| {
        let span = Span::new(splice.span.start() - range.start(), splice.span.end().min(range.end()) - range.start());
        Splice::new(span, &splice.text)
    };
    apply_splices(&text[range], splices[first..end].iter().map(to_relative).collect())
}

/// Returns `text` with `splices` applied, or `None` if two overlap. Insertions at the same offset keep their order.
pub fn apply_splices(text: &str, mut splices: Vec<Splice>) -> Option<String> {
    splices.sort_by_key(|splice| splice.span);
    let mut result = String::with_capacity(text.len() + splices.iter().map(|splice| splice.text.len()).sum::<usize>());
    let mut copy_start = 0;
    for splice in splices {
        result.push_str(text.get(copy_start..splice.span.start())?);
        result.push_str(&splice.text);
        copy_start = splice.span.end();
    }
    Some(result + &text[copy_start..])
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Position {
    Start,
    #[default]
    End,
}

fn normalize_line_endings(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text.into() }
}

fn ends_with_rule(text: &str) -> bool {
    // The leading line feed keeps a first `---` from opening frontmatter.
    let structure = Note::parse(Format::Markdown, format!("\n{text}")).parse_structure();
    structure.blocks.last().is_some_and(|block| block.kind == BlockKind::Rule)
}

/// Inserts the line `marker` before the first non-blank line from `body_start` on, unless `text` has that line.
fn insert_missing_marker(text: &mut String, body_start: usize, marker: &str) {
    if text.lines().any(|line| line.trim() == marker) {
        return;
    }
    let body = text[body_start..].trim_start();
    let offset = find_line_start(text, text.len() - body.len()).max(body_start);
    let prefix = if offset == 0 || text[..offset].ends_with('\n') { "" } else { "\n" };
    let suffix = if body.is_empty() || is_list_item(body) { "\n" } else { "\n\n" };
    text.insert_str(offset, &format!("{prefix}{marker}{suffix}"));
}

impl Note {
    /// Returns a splice that replaces `span` with `replacement`, converted to the note's line endings at `span`.
    pub fn splice(&self, span: Span, replacement: &str) -> Splice {
        let text = self.text();
        let nearest_line_feed = text[..span.start()].rfind('\n').or_else(|| text.find('\n'));
        let replacement = match nearest_line_feed {
            Some(line_feed) if text[..line_feed].ends_with('\r') => {
                normalize_line_endings(replacement).replace('\n', "\r\n")
            }
            Some(_) => normalize_line_endings(replacement).into_owned(),
            None => replacement.to_owned(),
        };
        Splice::new(span, replacement)
    }

    /// Inserts `lines` at `offset`, which must be the start of a line or the end of the text.
    pub fn insert_lines(&self, offset: usize, lines: &str) -> Splice {
        self.replace_lines(Span::at(offset), lines)
    }

    /// Replaces the whole lines in `span` with `lines`, adding the missing line endings.
    pub fn replace_lines(&self, span: Span, lines: &str) -> Splice {
        let preceding = &self.text()[..span.start()];
        let prefix = if preceding.is_empty() || preceding.ends_with('\n') { "" } else { "\n" };
        let suffix = if lines.is_empty() || lines.ends_with('\n') { "" } else { "\n" };
        self.splice(span, &format!("{prefix}{}{suffix}", normalize_line_endings(lines)))
    }

    /// Returns the offset at which lines are appended to the note: its end, or the end of the text before plugin data.
    pub fn find_append_offset(&self) -> usize {
        let content = self.exclude_plugin_data(self.body());
        if content == self.body() { content.end() } else { self.trim_blank_lines(content).end() }
    }

    /// Adds lines to the note's body or to a section.
    pub fn append(&self, section: Option<Section>, position: Position, lines: &str) -> Splice {
        let get_content = |heading| self.trim_blank_lines(self.exclude_plugin_data(self.get_section_body(heading)));
        let offset = match (section, position) {
            (None, Position::Start) => self.frontmatter.body_start,
            (None, Position::End) => self.find_append_offset(),
            (Some(Section::Heading(heading)), Position::Start) => match self.find_complete_marker(heading) {
                Some(marker) => find_next_line(self.text(), marker.end()),
                None => get_content(heading).start(),
            },
            (Some(Section::Heading(heading)), Position::End) => self.exclude_trailing_rule(get_content(heading)).end(),
            (Some(Section::Block(block)), _) => return self.append_to_block(block, position, lines),
        };
        self.insert_lines(offset, lines)
    }

    /// Returns `content` without a final horizontal rule, which separates its section from the next.
    fn exclude_trailing_rule(&self, content: Span) -> Span {
        let structure = self.parse_structure();
        let last_block = structure.blocks.iter().rfind(|block| content.contains(block.span.start()));
        match last_block.filter(|block| block.kind == BlockKind::Rule) {
            Some(rule) => self.trim_blank_lines(Span::new(content.start(), rule.span.start())),
            None => content,
        }
    }

    /// Adds `lines` inside `block` if they continue it, as rows do a table, and otherwise before or after it.
    fn append_to_block(&self, block: Block, position: Position, lines: &str) -> Splice {
        let (text, structure) = (self.text(), self.parse_structure());
        let content = self.get_block_content(block);
        if let Some(splice) = self.append_to_nested_table(&structure, content, position, lines) {
            return splice;
        }
        let is_id_on_own_line = text[content.end()..block.id.start()].contains('\n');
        let continued_kind = structure.blocks.iter().find(|top| top.span.contains(content.start())).map(|top| top.kind);
        let continued_kind = continued_kind.filter(|&kind| {
            lines.trim_end().lines().all(|line| is_continuation(kind, &lines[Span::from_slice(line, lines).start()..]))
        });
        match (position, continued_kind) {
            (Position::Start, Some(BlockKind::Table)) => {
                let delimiter_row = find_line_span(text, find_next_line(text, content.start()));
                self.splice(Span::at(delimiter_row.end().min(content.end())), &format!("\n{}", lines.trim_end()))
            }
            (Position::Start, _) => self.insert_lines(find_line_start(text, block.span.start()), lines),
            (Position::End, Some(kind))
                if kind == BlockKind::Table || (is_id_on_own_line && kind != BlockKind::Paragraph) =>
            {
                self.splice(Span::at(content.end()), &format!("\n{}", lines.trim_end()))
            }
            (Position::End, _) => self.insert_lines(find_next_line(text, block.id.end()), lines),
        }
    }

    /// Adds `lines` with the container's prefix if they are rows and `content` ends with a table in a quote or a list.
    fn append_to_nested_table(
        &self,
        structure: &Structure,
        content: Span,
        position: Position,
        lines: &str,
    ) -> Option<Splice> {
        const PREFIX_CHARACTERS: [char; 5] = [' ', '\t', '>', '\r', '\n'];
        let text = self.text();
        let rows = structure.find_tables(text).filter(|rows| content.contains(rows[0].start())).last()?;
        let prefix = &text[find_line_start(text, rows[1].start())..rows[1].start()];
        let table_end = rows.last()?.end().min(content.end());
        let new_rows = lines.trim_end().lines().map(|line| line.trim_start_matches(PREFIX_CHARACTERS));
        let is_continued = !prefix.is_empty()
            && text[table_end..content.end()].trim_matches(PREFIX_CHARACTERS).is_empty()
            && new_rows.clone().all(|row| is_continuation(BlockKind::Table, row));
        let offset = if position == Position::Start { rows[1].end().min(table_end) } else { table_end };
        is_continued
            .then(|| self.splice(Span::at(offset), &new_rows.map(|row| format!("\n{prefix}{row}")).collect::<String>()))
    }

    /// Escapes each pipe that `splices` add to a wikilink in a table row, where it would split the cell. `splices` are sorted.
    pub fn escape_table_pipes(&self, mut splices: Vec<Splice>) -> Vec<Splice> {
        if self.format != Format::Markdown || !splices.iter().any(|splice| splice.text.contains('|')) {
            return splices;
        }
        let Some(text) = apply_splices(self.text(), splices.clone()).filter(|text| text.contains("[[")) else {
            return splices;
        };
        // Parsing removes one byte-order mark, so the offsets stay those of `text`.
        let edited = Note::parse(Format::Markdown, format!("\u{feff}{text}"));
        let rows: Vec<Span> = edited.parse_structure().find_tables(&text).flatten().collect();
        let wikilinks: Vec<Span> =
            edited.links.iter().map(|link| link.span).filter(|&span| text[span.range()].ends_with("]]")).collect();
        let needs_escape = |offset: usize| {
            !text[..offset].ends_with('\\')
                && [&rows, &wikilinks].iter().all(|spans| find_containing_span(spans, offset).is_some())
        };
        let (mut old_end, mut new_end) = (0, 0);
        for splice in &mut splices {
            let new_start = new_end + splice.span.start() - old_end;
            (old_end, new_end) = (splice.span.end(), new_start + splice.text.len());
            let pipes = splice.text.match_indices('|').filter(|(index, _)| needs_escape(new_start + index));
            let escapes = pipes.map(|(index, _)| Splice::new(Span::at(index), "\\")).collect();
            splice.text = apply_splices(&splice.text, escapes).expect("insertions do not overlap");
        }
        splices
    }

    /// Returns the span of `block` without its id.
    fn get_block_content(&self, block: Block) -> Span {
        let span = Span::new(block.span.start(), block.span.end().min(block.id.start() - 1));
        Span::from_slice(self.text()[span].trim_end(), self.text())
    }

    /// Replaces the body of a heading, or a block's text. Surrounding blank lines, a block's id, plugin data, a trailing
    /// horizontal rule, and footnote or link definitions that are still referenced are kept.
    pub fn replace_section(&self, section: Section, replacement: &str) -> Splice {
        let text = self.text();
        let heading = match section {
            Section::Heading(heading) => heading,
            Section::Block(block) => {
                let old_content = &text[self.get_block_content(block)];
                let id = format!("^{}", &text[block.id]);
                let replacement = replacement.trim_end();
                let replacement = replacement.strip_suffix(&id).map_or(replacement, str::trim_end);
                // The list marker is kept, because the item would otherwise merge with the previous one.
                let marker_length = old_content
                    .find(' ')
                    .filter(|_| is_list_item(old_content) && !is_list_item(replacement))
                    .map_or(0, |space_offset| space_offset + 1);
                return self.splice(Span::from_slice(&old_content[marker_length..], text), replacement);
            }
        };
        let mut replacement = normalize_line_endings(replacement).into_owned();
        let mut range = self.get_section_body(heading);
        if [range, self.get_section_span(section)]
            .iter()
            .any(|&span| normalize_line_endings(&text[span]) == replacement)
        {
            return Splice::new(Span::at(range.start()), "");
        }
        // A read returns a section with its heading and its plugin data, so `replacement` may include either.
        let content = self.exclude_plugin_data(range);
        let marker = text[content.end()..range.end()].lines().take(2).collect::<Vec<_>>().join("\n");
        if marker.is_empty() || !format!("\n{replacement}").contains(&format!("\n{marker}")) {
            range = content;
        }
        let content_lines = self.trim_blank_lines(range);
        let before_rule = self.exclude_trailing_rule(content_lines);
        if before_rule != content_lines && !ends_with_rule(&replacement) {
            range = Span::new(range.start(), find_line_start(text, content_lines.trimmed(text).end()));
        }
        let mut new_body_start = 0;
        if self.starts_with_heading(&replacement, heading) {
            range = Span::new(self.get_section_span(section).start(), range.end());
            replacement = replacement.trim_start().to_owned();
            new_body_start = Note::parse(Format::Markdown, replacement.clone()).get_section_body(0).start();
        }
        if let Some(marker) = self.find_complete_marker(heading) {
            insert_missing_marker(&mut replacement, new_body_start, &text[marker]);
        }
        let definitions = Definitions::new(self).find_surviving(range, &replacement);
        if !definitions.is_empty() {
            let definitions: String =
                definitions.into_iter().map(|lines| normalize_line_endings(&text[lines])).collect();
            replacement = if replacement.trim().is_empty() {
                definitions
            } else {
                format!("{}\n\n{definitions}", replacement.trim_end())
            };
        }
        let old_content = self.trim_blank_lines(range);
        if old_content.is_empty() {
            return if replacement.is_empty() {
                Splice::new(old_content, "")
            } else {
                self.insert_lines(old_content.start(), &replacement)
            };
        }
        // Blank lines at either end of `replacement` replace those of the section.
        let start = if replacement[..find_next_line(&replacement, 0)].trim().is_empty() {
            range.start()
        } else {
            old_content.start()
        };
        let end = if find_next_line(&replacement, replacement.trim_end().len()) < replacement.len() {
            range.end()
        } else {
            old_content.end()
        };
        if !replacement.is_empty() && !replacement.ends_with('\n') && text[old_content].ends_with('\n') {
            replacement.push('\n');
        }
        self.splice(Span::new(start, end), &replacement)
    }

    /// Whether `text` starts with a heading that has the level and title of `heading`.
    fn starts_with_heading(&self, text: &str, heading: usize) -> bool {
        let parsed = Note::parse(Format::Markdown, text.trim_start().to_owned());
        parsed.headings.first().is_some_and(|first| {
            first.span.start() == 0
                && first.level == self.headings[heading].level
                && keys_equal(parsed.title(0), self.title(heading))
        })
    }

    /// Returns the lines of `span` without leading and trailing blank lines, or an empty span at its start if all are
    /// blank.
    fn trim_blank_lines(&self, span: Span) -> Span {
        let (text, trimmed_span) = (self.text(), span.trimmed(self.text()));
        if trimmed_span.is_empty() {
            return Span::at(span.start());
        }
        Span::new(find_line_start(text, trimmed_span.start()), find_next_line(text, trimmed_span.end()))
    }

    /// Returns the matches of `needle` within `span`, ignoring line endings and Unicode normalization. They may overlap.
    pub fn find_occurrences(&self, span: Span, needle: &str) -> Vec<Span> {
        find_matches(&self.text()[span], needle)
            .into_iter()
            .map(|match_span| match_span.shifted(span.start()))
            .collect()
    }
}
