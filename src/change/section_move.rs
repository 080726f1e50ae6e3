//! Moves and renames the targets of link anchors: headings and blocks.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::base_links::Redirection;
use super::{ChangeBuilder, LinkBinding};
use crate::error::{CallError, ErrorCode, Result, fail};
use crate::note::definitions::Definitions;
use crate::note::line_context::Layout;
use crate::note::link::{Link, LinkContext};
use crate::note::section::Section;
use crate::note::splice::{Splice, apply_splices, splice_range};
use crate::note::{Block, Format, Note};
use crate::text::{Span, find_containing_span, line_number};
use crate::vault::FileId;

fn anchor_conflict_error() -> CallError {
    ErrorCode::Conflict.with_message("Links to a heading or block would resolve to another of the same name. Rename one of the two first, with rename_heading.")
}

/// Returns the splice that appends `prefix` and `text` to `destination`, after a blank line.
fn create_append_splice(destination: &Note, prefix: &str, text: &str) -> Result<Splice> {
    let offset = destination.find_append_offset();
    if let Some(block) = Layout::new(destination).unclosed_block.filter(|block| block.start() < offset) {
        let line = line_number(destination.text(), block.start());
        let message = format!(
            "The block at line {line} of the destination is not closed, so it would contain the moved text. Close it first."
        );
        return Err(ErrorCode::Conflict.with_message(message).with_detail("line", line));
    }
    let preceding = &destination.text()[destination.body().start()..offset];
    let has_blank_line = preceding.trim().is_empty()
        || preceding.trim_end_matches(['\r', ' ']).ends_with("\n\n")
        || preceding.ends_with("\n\r\n");
    Ok(destination.insert_lines(offset, &format!("{}{prefix}{text}", if has_blank_line { "" } else { "\n" })))
}

/// Appends the `definitions` of `source` to `text` after a blank line, applying the sorted `splices` to them.
fn append_definitions(mut text: String, source: &str, definitions: &[Span], splices: &[Splice]) -> Result<String> {
    if !definitions.is_empty() && !text.is_empty() {
        text = format!("{}\n\n", text.trim_end());
    }
    for &lines in definitions {
        text.push_str(&splice_range(source, lines, splices).ok_or_else(anchor_conflict_error)?);
    }
    Ok(text)
}

impl ChangeBuilder<'_> {
    /// Returns the indices of all links to `target` by source note, including the links in `target` itself.
    fn find_links_to(&self, target: FileId) -> BTreeMap<FileId, Vec<usize>> {
        let sources = self.vault.find_backlinks(self.file(target)).map(|(source, _)| source.id).chain([target]);
        let find_link_indices = |id: FileId| {
            let source = self.file(id);
            let resolves_to_target = |&index: &usize| {
                self.vault
                    .resolve_link(&source.links()[index], source)
                    .is_some_and(|resolved_file| resolved_file.id == target)
            };
            (id, (0..source.links().len()).filter(resolves_to_target).collect())
        };
        sources.collect::<BTreeSet<_>>().into_iter().map(find_link_indices).collect()
    }

    pub fn rename_heading(&mut self, id: FileId, heading: usize, title: &str) -> Result<()> {
        let before = self.note(id);
        let title_splice = Splice::new(before.headings[heading].title, title);
        let after = Note::parse(Format::Markdown, apply_splices(before.text(), vec![title_splice]).unwrap_or_default());
        if after.headings.len() != before.headings.len() || after.title(heading) != title {
            fail!(InvalidArgument, "`name` would not read back as that one heading. Give one line, without hashes.");
        }
        let redirect_anchor = |anchor: Option<&str>| -> Result<Redirection> {
            let Some(anchor) = anchor else { return Ok(None) };
            let Some(section @ Section::Heading(_)) = before.resolve_anchor(anchor) else { return Ok(None) };
            let renamed_anchor = before.replace_anchor_title(anchor, heading, title);
            Ok(Some((id, Some(after.build_anchor(section, &renamed_anchor).ok_or_else(anchor_conflict_error)?))))
        };
        for (source, links) in self.find_links_to(id) {
            let note = self.note(source);
            let mut bindings = Vec::new();
            for link in links
                .into_iter()
                .filter(|&link| source != id || !before.headings[heading].title.covers(note.links[link].span))
            {
                let redirection = redirect_anchor(note.links[link].get_anchor(note.text()).as_deref());
                let redirection = self.divert_hidden_error(source, &note.links[link].target, redirection)?;
                bindings.extend(redirection.map(|(target, anchor)| LinkBinding {
                    link,
                    target,
                    anchor,
                    must_be_unambiguous: false,
                }));
            }
            self.rebind_links(source, &bindings, Vec::new())?;
        }
        self.redirect_bases(id, None, redirect_anchor)?;
        self.edit(id, vec![Splice::new(self.note(id).headings[heading].title, title)])
    }

    /// Returns the properties of the note `from`, with their links rewritten for the note `to`, which replaces it.
    pub fn get_rebased_properties(&self, from: FileId, to: FileId) -> Result<Map<String, Value>> {
        let note = self.note(from);
        let mut splices = Vec::new();
        for (index, link) in note.links.iter().enumerate().filter(|(_, link)| link.context == LinkContext::Property) {
            let Some(target) = self.vault.resolve_link(link, self.file(from)) else { continue };
            let binding = LinkBinding {
                link: index,
                target: if target.id == from { to } else { target.id },
                anchor: None,
                must_be_unambiguous: true,
            };
            splices.extend(self.build_link_splices(link, note.text(), self.file(to), &binding)?);
        }
        let frontmatter_text = apply_splices(&note.text()[..note.frontmatter.body_start], splices).unwrap_or_default();
        Ok(Note::parse(Format::Markdown, frontmatter_text).frontmatter.to_map())
    }

    /// Moves the text in `span` to the end of the note `to`, after `prefix`, and replaces it with `stub`. Links to its
    /// headings and blocks are redirected; without a stub, so are all other links to `from`. Each footnote or link
    /// definition is copied to every note that references it.
    pub fn move_section(
        &mut self,
        from: FileId,
        span: Span,
        to: FileId,
        prefix: &str,
        stub: Option<&str>,
    ) -> Result<()> {
        let source = self.note(from);
        let destination = self.note(to);
        let definitions = Definitions::new(&source);
        let partition = definitions.partition(span);
        let mut moved_ranges = [&[span], &partition.imported[..]].concat();
        moved_ranges.sort();
        let mut moved_splices = definitions.rename_conflicting_labels(&moved_ranges, &Definitions::new(&destination));
        let is_within = |ranges: &[Span], offset: usize| find_containing_span(ranges, offset).is_some();
        let is_moved = |offset: usize| is_within(&moved_ranges, offset) && !is_within(&partition.excluded, offset);
        let is_retained = |offset: usize| {
            if span.contains(offset) {
                is_within(&partition.retained, offset)
            } else {
                !is_within(&partition.orphaned, offset)
            }
        };
        let render_moved_text = |mut splices: Vec<Splice>| -> Result<String> {
            splices.retain(|splice| is_moved(splice.span.start()));
            splices.extend(partition.excluded.iter().map(|&lines| Splice::new(lines, "")));
            splices.sort_by_key(|splice| splice.span);
            let text = splice_range(source.text(), span, &splices).ok_or_else(anchor_conflict_error)?;
            let text = if partition.excluded.is_empty() { text } else { format!("{}\n", text.trim_end()) };
            append_definitions(text, source.text(), &partition.imported, &splices)
        };

        let append_splice = create_append_splice(&destination, prefix, &render_moved_text(moved_splices.clone())?)?;
        let append_start = append_splice.span.start();
        let append_end = append_splice.span.start() + append_splice.text.len();
        let merged_note =
            Note::parse(Format::Markdown, apply_splices(destination.text(), vec![append_splice]).unwrap_or_default());
        let count_headings_before =
            |note: &Note, offset: usize| note.headings.partition_point(|heading| heading.span.start() < offset);
        let appended_blocks =
            merged_note.blocks.iter().filter(|block| (append_start..append_end).contains(&block.id.start()));
        let appended_blocks: FxHashMap<&str, Block> =
            appended_blocks.rev().map(|block| (&merged_note.text()[block.id], *block)).collect();
        // `prefix` may add a heading, so headings are counted from the end of the moved text.
        let map_section = |section: Section| match section {
            Section::Heading(index) => count_headings_before(&merged_note, append_end)
                .checked_sub(count_headings_before(&source, span.end()) - index)
                .filter(|&merged_index| merged_note.title(merged_index) == source.title(index))
                .map(Section::Heading),
            Section::Block(block) => appended_blocks.get(&source.text()[block.id]).copied().map(Section::Block),
        };
        let redirect_anchor = |anchor: Option<&str>| -> Result<Redirection> {
            let section = anchor.and_then(|anchor| source.resolve_anchor(anchor)).filter(|&section| {
                let start = source.get_section_span(section).start();
                is_moved(start) && !is_retained(start)
            });
            let anchor = match section.zip(anchor) {
                Some((section, anchor)) => Some(
                    map_section(section)
                        .and_then(|section| merged_note.build_anchor(section, anchor))
                        .ok_or_else(anchor_conflict_error)?,
                ),
                None if stub.is_some() => return Ok(None),
                None => None,
            };
            Ok(Some((to, anchor)))
        };
        let create_binding = |index: usize, link: &Link, text: &str| -> Result<Option<LinkBinding>> {
            let redirection = redirect_anchor(link.get_anchor(text).as_deref())?;
            Ok(redirection.map(|(target, anchor)| LinkBinding {
                link: index,
                target,
                anchor,
                must_be_unambiguous: true,
            }))
        };

        for (index, link) in source.links.iter().enumerate().filter(|(_, link)| is_moved(link.span.start())) {
            let Some(target) = self.vault.resolve_link(link, self.file(from)).map(|file| file.id) else { continue };
            let redirected_binding = if target == from { create_binding(index, link, source.text())? } else { None };
            let binding = redirected_binding.unwrap_or(LinkBinding {
                link: index,
                target,
                anchor: None,
                must_be_unambiguous: true,
            });
            moved_splices.extend(self.build_link_splices(link, source.text(), self.file(to), &binding)?);
        }
        let moved_text = render_moved_text(moved_splices)?;

        let mut source_splices = Vec::new();
        for (linking_id, links) in self.find_links_to(from) {
            let note = self.note(linking_id);
            let retained_links =
                links.into_iter().filter(|&index| linking_id != from || is_retained(note.links[index].span.start()));
            let bindings = retained_links
                .map(|index| (&note.links[index].target, create_binding(index, &note.links[index], note.text())))
                .filter_map(|(target, binding)| self.divert_hidden_error(linking_id, target, binding).transpose())
                .collect::<Result<Vec<LinkBinding>>>()?;
            if linking_id != from {
                self.rebind_links(linking_id, &bindings, Vec::new())?;
                continue;
            }
            for binding in bindings {
                source_splices.extend(self.build_link_splices(
                    &note.links[binding.link],
                    note.text(),
                    self.file(from),
                    &binding,
                )?);
            }
        }
        if !moved_text.trim().is_empty() {
            self.edit(to, vec![create_append_splice(&self.note(to), prefix, &moved_text)?])?;
        }
        if let Some(stub) = stub {
            source_splices.sort_by_key(|splice| splice.span);
            let replacement = append_definitions(stub.to_owned(), source.text(), &partition.retained, &source_splices)?;
            source_splices.retain(|splice| !span.contains(splice.span.start()));
            source_splices.push(source.replace_lines(span, &replacement));
            source_splices.extend(partition.orphaned.iter().map(|&lines| Splice::new(lines, "")));
            self.edit(from, source_splices)?;
        }
        self.redirect_bases(from, stub.is_none().then_some(to), redirect_anchor)
    }
}
