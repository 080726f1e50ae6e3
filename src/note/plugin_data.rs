//! Locates the data that community plugins keep at the end of a note, such as Kanban's settings and Excalidraw's scene.

use super::Note;
use crate::text::{Span, find_containing_span, find_line_span, find_line_start};

const EXCALIDRAW_TEXT_HEADINGS: [&str; 3] = ["# Excalidraw Data", "# Text Elements", "## Text Elements"];
const EXCALIDRAW_SCENE_HEADINGS: [&str; 2] = ["# Drawing", "## Drawing"];

impl Note {
    /// Returns the offset of the plugin data that must stay last in the note.
    pub fn find_trailer_start(&self) -> Option<usize> {
        self.find_excalidraw_heading(&EXCALIDRAW_TEXT_HEADINGS)
            .into_iter()
            .chain(self.find_excalidraw_heading(&EXCALIDRAW_SCENE_HEADINGS))
            .chain(self.find_settings_comment())
            .min()
    }

    /// Returns `span` up to the first plugin data that starts in it.
    pub fn exclude_plugin_data(&self, span: Span) -> Span {
        let starts = [
            self.find_kanban_archive(),
            self.find_trailer_start(),
            self.find_excalidraw_heading(&EXCALIDRAW_SCENE_HEADINGS),
        ];
        let end = starts.into_iter().flatten().filter(|&start| span.contains(start)).min();
        Span::new(span.start(), end.unwrap_or(span.end()))
    }

    /// Finds the bold first line of a Kanban lane, `**Complete**` or a translation, which marks its cards as complete.
    pub(super) fn find_complete_marker(&self, heading: usize) -> Option<Span> {
        self.frontmatter.get("kanban-plugin")?;
        let line = self.text()[self.get_section_body(heading)].trim_start().lines().next()?.trim_end();
        let label = line.strip_prefix("**")?.strip_suffix("**")?;
        (!label.is_empty() && !label.contains('*')).then(|| Span::from_slice(line, self.text()))
    }

    /// Finds a final comment that opens with a line such as `%% kanban:settings`.
    fn find_settings_comment(&self) -> Option<usize> {
        let content = self.text().trim_end().strip_suffix("%%")?;
        let is_opening_line = |start: usize| {
            content[start..].starts_with("%%")
                && self.text()[find_line_span(self.text(), start)].trim_end().ends_with(":settings")
        };
        let start = content.rfind("\n%%").map_or(0, |line_feed| line_feed + 1);
        is_opening_line(start).then_some(start)
    }

    /// Finds the `***` before the last heading of a Kanban board, which marks that lane as the archive.
    fn find_kanban_archive(&self) -> Option<usize> {
        self.frontmatter.get("kanban-plugin")?;
        self.headings.last().and_then(|heading| self.find_preceding_line(heading.span.start(), "***"))
    }

    /// Finds the first of `headings` in a drawing, including a `%%` that precedes it.
    fn find_excalidraw_heading(&self, headings: &[&str]) -> Option<usize> {
        self.frontmatter.get("excalidraw-plugin")?;
        let lines = self.text()[self.body()].lines().filter(|line| headings.contains(&line.trim_end()));
        let mut starts = lines.map(|line| Span::from_slice(line, self.text()).start());
        let start = starts.find(|&start| find_containing_span(&self.fences, start).is_none())?;
        Some(self.find_preceding_line(start, "%%").unwrap_or(start))
    }

    /// Returns the start of the last non-blank line before `offset` if that line is `expected`.
    fn find_preceding_line(&self, offset: usize, expected: &str) -> Option<usize> {
        let preceding = self.text()[..offset].trim_end();
        let start = find_line_start(preceding, preceding.len());
        (preceding[start..] == *expected).then_some(start)
    }
}
