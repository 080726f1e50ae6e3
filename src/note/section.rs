//! Resolves a heading, a heading path or a block id to a section of a note.

use serde_json::{Value, json};

use super::{Block, Note};
use crate::error::{ErrorCode, Result};
use crate::text::fold::normalize_key;
use crate::text::fuzzy::find_closest_names;
use crate::text::{LineCounter, Span, find_containing_span, find_line_start, find_next_line, truncate_with_ellipsis};

/// An error or a truncated read lists at most this many headings.
const MAX_OUTLINE_HEADINGS: usize = 40;

#[derive(Clone, Copy, Debug)]
pub enum Section {
    /// The value is an index into the note's headings.
    Heading(usize),
    Block(Block),
}

/// Returns the key by which anchors match `title`. It ignores case, punctuation and spacing.
pub fn normalize_anchor(title: &str) -> String {
    let is_separator = |c: char| c.is_whitespace() || (c.is_ascii_punctuation() && !matches!(c, '-' | '_' | '\''));
    normalize_key(title).split(is_separator).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Returns `title` without the characters that are invalid in a link anchor.
pub fn sanitize_anchor(title: &str) -> String {
    let sanitized = title.replace("%%", " ").replace([':', '#', '|', '^', '\\', '[', ']'], " ");
    sanitized.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Note {
    pub fn title(&self, heading: usize) -> &str {
        &self.text()[self.headings[heading].title]
    }

    /// Returns the span of a block, or of a heading with its content and subsections.
    pub fn get_section_span(&self, section: Section) -> Span {
        match section {
            Section::Block(block) => block.span,
            Section::Heading(index) => {
                let heading = self.headings[index];
                let next = self.headings.get(self.get_subtree_end(index));
                let end = next.map_or(self.text().len(), |next| find_line_start(self.text(), next.span.start()));
                Span::new(find_line_start(self.text(), heading.span.start()), end)
            }
        }
    }

    /// Returns the span of the section of `heading`, excluding the heading itself.
    pub fn get_section_body(&self, heading: usize) -> Span {
        let start = find_next_line(self.text(), self.headings[heading].span.end());
        Span::new(start, self.get_section_span(Section::Heading(heading)).end())
    }

    /// Returns the index of the last heading that starts at or before `offset`.
    pub fn find_heading_at(&self, offset: usize) -> Option<usize> {
        self.headings.partition_point(|heading| heading.span.start() <= offset).checked_sub(1)
    }

    /// Splits the note at every heading.
    pub fn split_at_headings(&self) -> impl Iterator<Item = Span> {
        let starts = self.headings.iter().map(|heading| heading.span.start());
        let ends = starts.clone().chain([self.text().len()]);
        [0].into_iter().chain(starts).zip(ends).map(|(start, end)| Span::new(start, end))
    }

    /// Splits the searchable text at blank lines and headings, and at list items if `splits_list_items`. Code fences
    /// are not split.
    pub fn split_paragraphs(&self, splits_list_items: bool) -> Vec<Span> {
        let searchable_text = self.searchable_text();
        let is_heading =
            |offset| self.find_heading_at(offset).is_some_and(|heading| self.headings[heading].span.contains(offset));
        let mut paragraphs: Vec<Span> = Vec::new();
        let mut is_open = false;
        for line in searchable_text.lines() {
            let span = Span::from_slice(line, searchable_text);
            let is_verbatim = span.start() < self.frontmatter.body_start
                || find_containing_span(&self.fences, span.start()).is_some();
            let is_item = splits_list_items && is_list_item(line);
            let is_boundary = span.start() == self.frontmatter.body_start || is_item || is_heading(span.start());
            match paragraphs.last_mut() {
                _ if line.trim().is_empty() => is_open &= is_verbatim,
                Some(last) if is_open && (is_verbatim || !is_boundary) => *last = Span::new(last.start(), span.end()),
                _ => {
                    paragraphs.push(span);
                    is_open = !is_heading(span.start());
                }
            }
        }
        paragraphs
    }

    /// Returns an anchor that resolves to `section`: `preferred` if it does, or else the shortest heading path that
    /// does.
    pub fn build_anchor(&self, section: Section, preferred: &str) -> Option<String> {
        let resolves_to_section = |anchor: &String| {
            self.resolve_anchor(anchor)
                .is_some_and(|resolved| self.get_section_span(resolved) == self.get_section_span(section))
        };
        let mut anchors = vec![preferred.to_owned()];
        if let Section::Heading(heading) = section {
            let mut heading_path = sanitize_anchor(self.title(heading));
            anchors.push(heading_path.clone());
            for parent in self.list_ancestors(heading) {
                heading_path = format!("{}#{heading_path}", sanitize_anchor(self.title(parent)));
                anchors.push(heading_path.clone());
            }
        }
        anchors.into_iter().find(resolves_to_section)
    }

    /// Returns `anchor` with `title` substituted for each segment that resolves to `heading`.
    pub fn replace_anchor_title(&self, anchor: &str, heading: usize, title: &str) -> String {
        let rename_segment =
            |segment: &str| match self.resolve_anchor(&anchor[..Span::from_slice(segment, anchor).end()]) {
                Some(Section::Heading(resolved)) if resolved == heading => sanitize_anchor(title),
                _ => segment.to_owned(),
            };
        anchor.split('#').map(rename_segment).collect::<Vec<_>>().join("#")
    }

    /// Returns the anchor that replaces `anchor` in `edited`, a version of this note that differs in heading titles.
    /// Returns None if `anchor` still resolves to the same heading, or if no anchor does.
    pub fn translate_anchor(&self, anchor: &str, edited: &Note) -> Option<String> {
        let Section::Heading(heading) = self.resolve_anchor(anchor)? else { return None };
        let translate_segment =
            |segment: &str| match self.resolve_anchor(&anchor[..Span::from_slice(segment, anchor).end()]) {
                Some(Section::Heading(resolved)) if self.title(resolved) != edited.title(resolved) => {
                    sanitize_anchor(edited.title(resolved))
                }
                _ => segment.to_owned(),
            };
        if matches!(edited.resolve_anchor(anchor), Some(Section::Heading(resolved)) if resolved == heading) {
            return None;
        }
        edited.build_anchor(
            Section::Heading(heading),
            &anchor.split('#').map(translate_segment).collect::<Vec<_>>().join("#"),
        )
    }

    /// Resolves `selector`, a client's `section` argument. Fails unless exactly one section matches.
    pub fn find_section(&self, selector: &str) -> Result<Section> {
        let matches = self.find_matching_sections(selector.trim());
        let selector = truncate_with_ellipsis(selector, 200);
        match matches[..] {
            [section] => Ok(section),
            [] => Err(ErrorCode::NotFound
                .with_message(format!("The note has no section \"{selector}\". Use a heading from `outline`."))
                .with_candidates(find_closest_names(
                    &selector,
                    (0..self.headings.len()).map(|heading| self.title(heading)),
                ))
                .with_detail("outline", self.build_short_outline())),
            _ => {
                let mut lines = LineCounter::new(self.text());
                let describe_section = |&section: &Section| {
                    let line = lines.line(self.get_section_span(section).start());
                    json!({ "section": self.format_section_name(section), "line": line })
                };
                Err(ErrorCode::Ambiguous
                    .with_message(format!(
                        "{} sections match \"{selector}\". Name one as Parent#Child, or by its line as \"{selector}@12\".",
                        matches.len()
                    ))
                    .with_candidates(matches.iter().take(MAX_OUTLINE_HEADINGS).map(describe_section)))
            }
        }
    }

    fn find_matching_sections(&self, selector: &str) -> Vec<Section> {
        if let Some(id) = selector.trim_start_matches('#').strip_prefix('^') {
            return self.find_blocks_by_id(id).map(Section::Block).collect();
        }
        let mut matches = self.find_matching_headings(selector);
        if matches.is_empty()
            && let Some((title, line)) = selector.rsplit_once('@')
            && let Ok(line) = line.parse::<usize>()
        {
            let mut lines = LineCounter::new(self.text());
            matches = self.find_matching_headings(title);
            matches.retain(|&heading| lines.line(self.headings[heading].span.start()) == line);
        }
        matches.into_iter().map(Section::Heading).collect()
    }

    /// Returns the headings that match `selector` under the strictest comparison that has a match.
    fn find_matching_headings(&self, selector: &str) -> Vec<usize> {
        let unprefixed = selector.trim_start_matches('#');
        let level = if unprefixed.starts_with(' ') { selector.len() - unprefixed.len() } else { 0 };
        let comparators: [fn(&str, &str) -> bool; 3] = [
            |a, b| a == b,
            |a, b| normalize_key(a) == normalize_key(b),
            |a, b| {
                let key = normalize_anchor(a);
                !key.is_empty() && key == normalize_anchor(b)
            },
        ];
        let find_by_title = |title: &str, is_equal: fn(&str, &str) -> bool| -> Vec<usize> {
            (0..self.headings.len()).filter(|&heading| is_equal(self.title(heading), title)).collect()
        };
        let attempts = comparators.into_iter().flat_map(|is_equal| (0..3).map(move |attempt| (is_equal, attempt)));
        let mut attempts = attempts.map(|(is_equal, attempt)| match attempt {
            0 => find_by_title(selector, is_equal),
            1 => find_by_title(unprefixed.trim(), is_equal),
            _ => self.find_by_heading_path(unprefixed, is_equal),
        });
        let mut matches = attempts.find(|matches| !matches.is_empty()).unwrap_or_default();
        let has_level = |&heading: &usize| usize::from(self.headings[heading].level) == level;
        if matches.iter().any(has_level) {
            matches.retain(has_level);
        }
        matches
    }

    fn find_by_heading_path(&self, heading_path: &str, is_equal: fn(&str, &str) -> bool) -> Vec<usize> {
        let titles: Vec<&str> = heading_path.split('#').map(str::trim).filter(|title| !title.is_empty()).collect();
        let Some((last_title, ancestor_titles)) = titles.split_last() else { return Vec::new() };
        let has_parents = |&heading: &usize| {
            let mut parents = self.list_ancestors(heading);
            ancestor_titles.iter().rev().all(|title| parents.any(|parent| is_equal(self.title(parent), title)))
        };
        let candidates = (0..self.headings.len()).filter(|&heading| is_equal(self.title(heading), last_title));
        candidates.filter(|heading| ancestor_titles.is_empty() || has_parents(heading)).collect()
    }

    fn find_blocks_by_id(&self, id: &str) -> impl Iterator<Item = Block> {
        self.blocks.iter().copied().filter(move |block| self.text()[block.id].eq_ignore_ascii_case(id))
    }

    /// Returns a selector for `section` that includes its parent heading.
    pub fn format_section_name(&self, section: Section) -> String {
        match section {
            Section::Block(block) => format!("^{}", &self.text()[block.id]),
            Section::Heading(heading) => match self.list_ancestors(heading).next() {
                Some(parent) => format!(
                    "{}#{}",
                    truncate_with_ellipsis(self.title(parent), 200),
                    truncate_with_ellipsis(self.title(heading), 200)
                ),
                None => truncate_with_ellipsis(self.title(heading), 200),
            },
        }
    }

    /// Returns at most `MAX_OUTLINE_HEADINGS` headings with their `#` markers. The deepest levels are omitted first.
    pub fn build_short_outline(&self) -> Value {
        let count_up_to_level = |level: u8| self.headings.iter().filter(|heading| heading.level <= level).count();
        let max_complete_level =
            (1..=6).rev().find(|&level| count_up_to_level(level) <= MAX_OUTLINE_HEADINGS).unwrap_or(0);
        let max_level =
            if count_up_to_level(max_complete_level) < 3 { max_complete_level + 1 } else { max_complete_level };
        let headings = self.headings.iter().filter(|heading| heading.level <= max_level).take(MAX_OUTLINE_HEADINGS);
        headings
            .map(|heading| {
                format!(
                    "{} {}",
                    "#".repeat(heading.level.into()),
                    truncate_with_ellipsis(&self.text()[heading.title], 100)
                )
            })
            .collect()
    }
}

pub(super) fn is_list_item(line: &str) -> bool {
    let after_number = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    ["- ", "* ", "+ ", ". ", ") "].iter().any(|marker| after_number.starts_with(marker))
}
