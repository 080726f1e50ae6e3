//! Commands that change several notes: they rename headings and tags, move text, and retarget links.

use std::rc::Rc;

use serde_json::Map;

use super::{Target, build_file_header, check_markdown, impl_file_output, open_note};
use crate::access::format_link;
use crate::access::open_or_create_note;
use crate::change::LinkBinding;
use crate::commands::prelude::*;
use crate::limits::MAX_NAME_BYTES;
use crate::note::frontmatter::as_items;
use crate::note::link::{Link, extract_target, name_hash, split_target};
use crate::note::section::Section;
use crate::note::splice::Splice;
use crate::note::tag::{self, Tag};
use crate::note::yaml_edit;
use crate::retrieval::metadata::truncate_value;
use crate::retrieval::metadata::{count_tags, require_valid_frontmatter};
use crate::text::fold::{keys_equal, normalize_key};
use crate::text::fuzzy::find_closest_names;
use crate::text::{Span, find_line_start, find_next_line};

/// The output of a command that changes one note and rewrites links in others.
#[derive(Serialize)]
pub struct LinkRewriteOutput {
    #[serde(flatten)]
    file: FileHeader,
    #[serde(rename = "links_updated")]
    updated_link_count: usize,
    #[serde(flatten)]
    skipped: SkippedNotes,
}

impl_file_output!(LinkRewriteOutput);

impl LinkRewriteOutput {
    fn new(writer: &VaultWriter, id: FileId) -> LinkRewriteOutput {
        LinkRewriteOutput {
            file: build_file_header(writer, id),
            updated_link_count: writer.updated_link_count(),
            skipped: SkippedNotes::count(writer.view(), ""),
        }
    }
}

/// Opens the Markdown note `target`. Fails if a link to it cannot be rewritten.
fn open_source_note(writer: &VaultWriter, target: &Target) -> Result<(FileId, Rc<Note>)> {
    let (id, note) = target.open_exact_note(writer)?;
    check_markdown(&note)?;
    writer.check_links_rewritable(&writer.file(id).path)?;
    Ok((id, note))
}

fn check_name_length(name: &str) -> Result<()> {
    if name.len() > MAX_NAME_BYTES {
        fail!(TooLarge, "`name` is {} bytes long; the limit is {MAX_NAME_BYTES}.", name.len());
    }
    Ok(())
}

#[derive(Deserialize, JsonSchema)]
pub struct RenameHeading {
    #[serde(flatten)]
    target: Target,
    section: String,
    name: String,
}

impl WriteCommand for RenameHeading {
    type Output = LinkRewriteOutput;

    const TIER: Tier = Tier::NeedsConfirmation;

    fn run(self, writer: &mut VaultWriter) -> Result<LinkRewriteOutput> {
        let (id, note) = open_source_note(writer, &self.target)?;
        let Section::Heading(heading_index) = note.find_section(&self.section)? else {
            fail!(InvalidArgument, "`section` names a block, not a heading.")
        };
        let name = self.name.trim();
        let name = name.trim_start_matches('#').strip_prefix(' ').map_or(name, str::trim);
        if name.is_empty() {
            fail!(InvalidArgument, "`name` is empty.");
        }
        check_name_length(name)?;
        writer.rename_heading(id, heading_index, name)?;
        Ok(LinkRewriteOutput::new(writer, id))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct RenameTag {
    tag: String,
    name: String,
    folder: Option<ClientPath>,
}

#[derive(Serialize)]
pub struct RenameTagOutput {
    #[serde(rename = "notes")]
    note_count: usize,
    #[serde(rename = "uses")]
    occurrence_count: usize,
    #[serde(flatten)]
    skipped: SkippedNotes,
}

impl Output for RenameTagOutput {}

/// Returns the splice that replaces the first `segment_count` segments of `tag` with `new_name`.
fn build_tag_splice(note: &Note, tag: &Tag, segment_count: usize, new_name: &str) -> Option<Splice> {
    // In a property, the span of a tag can include quotes and a leading `#`.
    let source_text = &note.text()[tag.span];
    let start = tag.span.start() + source_text.find(&*tag.name)?;
    let length = tag.name.match_indices('/').nth(segment_count - 1).map_or(tag.name.len(), |(offset, _)| offset);
    let is_plain_scalar =
        tag.span.start() < note.frontmatter.body_start && source_text == &*tag.name && length == source_text.len();
    let replacement = if is_plain_scalar {
        yaml_edit::format_inline_value(&new_name.into(), true, None)
    } else {
        new_name.to_owned()
    };
    Some(Splice::new(Span::new(start, start + length), replacement))
}

impl WriteCommand for RenameTag {
    type Output = RenameTagOutput;

    const TIER: Tier = Tier::NeedsConfirmation;

    fn run(self, writer: &mut VaultWriter) -> Result<RenameTagOutput> {
        let view = writer.view();
        let old_name = self.tag.trim().trim_start_matches('#');
        let new_name = self.name.trim().trim_start_matches('#');
        check_name_length(new_name)?;
        if !tag::is_valid(new_name) {
            fail!(
                InvalidArgument,
                "`name` \"{}\" is not a valid tag: use letters, digits, _, - and /, with at least one non-digit.",
                truncate_with_ellipsis(new_name, 60)
            );
        }
        view.host().find_linking_notes(None)?;
        let directory = view.resolve_directory(self.folder.as_ref())?;
        let old_key = normalize_key(old_name);
        let segment_count = old_name.split('/').count();
        let mut edits = Vec::new();
        for (file, note) in view.list_notes(directory) {
            let matching_tags = note.tags.iter().filter(|tag| tag.is_within(&old_key));
            let splices: Vec<_> =
                matching_tags.filter_map(|tag| build_tag_splice(note, tag, segment_count, new_name)).collect();
            if !splices.is_empty() {
                edits.push((file.id, splices));
            }
        }
        if edits.is_empty() {
            let existing_tags = count_tags(view.list_notes(directory).map(|(_, note)| note));
            return Err(ErrorCode::NotFound
                .with_message(format!("No note has the tag #{}. Run list_tags.", truncate_with_ellipsis(old_name, 60)))
                .with_candidates(find_closest_names(old_name, existing_tags.iter().map(|tag| tag.name)))
                .into());
        }
        let output = RenameTagOutput {
            note_count: edits.len(),
            occurrence_count: edits.iter().map(|(_, splices)| splices.len()).sum(),
            skipped: SkippedNotes::count(view, directory),
        };
        for (id, splices) in edits {
            writer.edit(id, splices)?;
        }
        Ok(output)
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Placeholder {
    Link,
    Embed,
    Nothing,
}

#[derive(Deserialize, JsonSchema)]
pub struct ExtractSection {
    #[serde(flatten)]
    target: Target,
    section: String,
    /// A new note, or one to add it to
    to: ClientPath,
    /// What stays in its place. Default link
    leave: Option<Placeholder>,
}

#[derive(Serialize)]
pub struct ExtractSectionOutput {
    #[serde(flatten)]
    file: LinkRewriteOutput,
    #[serde(rename = "from")]
    source_path: String,
}

impl_file_output!(ExtractSectionOutput);

/// Returns the lines of the section `section_name`, without surrounding blank lines and plugin data.
fn find_extraction_span(note: &Note, section_name: &str) -> Result<Span> {
    let section = note.find_section(section_name)?;
    let section_span = note.get_section_span(section);
    if note.find_trailer_start().is_some_and(|start| start <= section_span.start()) {
        fail!(InvalidArgument, "`section` is part of a plugin's data, which must stay in the note.");
    }
    let content_span = note.exclude_plugin_data(section_span).trimmed(note.text());
    let end = if let Section::Block(block) = section { block.id.end() } else { content_span.end() };
    Ok(Span::new(find_line_start(note.text(), content_span.start()), find_next_line(note.text(), end)))
}

impl WriteCommand for ExtractSection {
    type Output = ExtractSectionOutput;

    const TIER: Tier = Tier::NeedsConfirmation;

    fn run(self, writer: &mut VaultWriter) -> Result<ExtractSectionOutput> {
        let (source_id, source_note) = open_source_note(writer, &self.target)?;
        source_note.find_section(&self.section)?;
        let destination_id = open_or_create_note(writer, &self.to, |_, _| Ok(String::new()))?;
        check_markdown(&writer.note(destination_id))?;
        if destination_id == source_id {
            fail!(InvalidArgument, "`to` and `path` refer to the same note.");
        }
        // Creating the destination may have rewritten links in the source, so the source is loaded again.
        let span = find_extraction_span(&writer.note(source_id), &self.section)?;
        let source_path = writer.file(source_id).path.to_string();
        let link = format_link(writer.view(), writer.file(destination_id), &source_path, "");
        let placeholder = match self.leave.unwrap_or(Placeholder::Link) {
            Placeholder::Link => format!("{link}\n"),
            Placeholder::Embed => format!("!{link}\n"),
            Placeholder::Nothing => String::new(),
        };
        writer.move_section(source_id, span, destination_id, "", Some(&placeholder))?;
        Ok(ExtractSectionOutput { file: LinkRewriteOutput::new(writer, destination_id), source_path })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct MergeNotes {
    #[serde(flatten)]
    target: Target,
    into: ClientPath,
}

#[derive(Serialize)]
pub struct MergeNotesOutput {
    #[serde(flatten)]
    file: LinkRewriteOutput,
    #[serde(rename = "trashed")]
    source_path: String,
    #[serde(rename = "properties_not_taken", skip_serializing_if = "Map::is_empty")]
    unmerged_properties: Map<String, Value>,
}

impl_file_output!(MergeNotesOutput);

/// Copies the properties of `source_id` to `destination_id`, and returns those that conflict and were not copied.
fn merge_properties(writer: &mut VaultWriter, source_id: FileId, destination_id: FileId) -> Result<Map<String, Value>> {
    let mut unmerged_properties = Map::new();
    for (name, value) in writer.get_rebased_properties(source_id, destination_id)? {
        let destination_note = writer.note(destination_id);
        let merged_value = match destination_note.frontmatter.get(&name).filter(|value| !value.is_null()) {
            // These properties would make a plugin open the whole destination as a board or a drawing.
            None if matches!(name.as_str(), "kanban-plugin" | "excalidraw-plugin") => {
                unmerged_properties.insert(name, truncate_value(&value));
                continue;
            }
            None => value,
            Some(existing_value) if existing_value.is_array() || value.is_array() => {
                let existing_items = as_items(existing_value);
                let new_items =
                    as_items(&value).iter().filter(|item| !item.is_null() && !existing_items.contains(item));
                existing_items.iter().chain(new_items).cloned().collect()
            }
            Some(existing_value) => {
                if *existing_value != value && !value.is_null() {
                    unmerged_properties.insert(name, truncate_value(&value));
                }
                continue;
            }
        };
        writer.edit(destination_id, destination_note.set_property(&name, Some(&merged_value))?)?;
    }
    Ok(unmerged_properties)
}

impl WriteCommand for MergeNotes {
    type Output = MergeNotesOutput;

    const TIER: Tier = Tier::NeedsConfirmation;

    fn run(self, writer: &mut VaultWriter) -> Result<MergeNotesOutput> {
        let (source_id, source_note) = open_source_note(writer, &self.target)?;
        let (destination_id, destination_note) =
            open_note(writer, writer.view().resolve_exact_file(&self.into)?, None)?;
        check_markdown(&destination_note)?;
        if source_id == destination_id {
            fail!(InvalidArgument, "`into` and `path` refer to the same note.");
        }
        let source_file = writer.file(source_id).clone();
        require_valid_frontmatter(&source_file, &source_note)?;
        // A parent heading lets links distinguish the moved headings from existing ones with the same title.
        let has_duplicate_heading = (0..source_note.headings.len())
            .any(|heading_index| destination_note.resolve_anchor(source_note.title(heading_index)).is_some());
        let parent_heading = if has_duplicate_heading && source_note.headings[0].level > 1 {
            format!("# {}\n\n", source_file.title())
        } else {
            String::new()
        };
        let source_text = source_note.text();
        let first_line_start = find_line_start(source_text, source_note.body().trimmed(source_text).start());
        let body_span = Span::new(first_line_start.max(source_note.body().start()), source_text.len());
        writer.move_section(source_id, body_span, destination_id, &parent_heading, None)?;
        let unmerged_properties = merge_properties(writer, source_id, destination_id)?;
        writer.trash(source_id)?;
        Ok(MergeNotesOutput {
            file: LinkRewriteOutput::new(writer, destination_id),
            source_path: source_file.path.to_string(),
            unmerged_properties,
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct RetargetLinks {
    /// What the links say now, dead or not. With #Heading, only those
    from: String,
    /// A note's path, perhaps with #Heading
    to: String,
}

/// Splits `link_text`, with or without wikilink brackets, into its path and its anchor.
fn parse_link_target(link_text: &str) -> (&str, Option<&str>) {
    split_target(extract_target(link_text.trim()))
}

/// Returns the anchor that uniquely identifies the section `section_name` of `file`.
fn resolve_anchor(view: VaultView, file: &File, section_name: &str) -> Result<String> {
    let note = view.load_note(file)?;
    match note.build_anchor(note.find_section(section_name)?, section_name) {
        Some(anchor) => Ok(anchor),
        None => fail!(Ambiguous, "No link can distinguish the heading in `to` from another with the same title."),
    }
}

impl WriteCommand for RetargetLinks {
    type Output = LinkRewriteOutput;

    const TIER: Tier = Tier::NeedsConfirmation;

    fn run(self, writer: &mut VaultWriter) -> Result<LinkRewriteOutput> {
        let view = writer.view();
        let (old_path, old_anchor) = parse_link_target(&self.from);
        let (new_path, new_anchor) = parse_link_target(&self.to);
        let new_target = view.resolve_exact_file(&new_path.into())?;
        let target_id = new_target.id;
        let anchor = match new_anchor {
            Some(section_name) => Some(resolve_anchor(view, new_target, section_name)?),
            // An anchor in `from` belongs to the old target, so an empty anchor removes it.
            None => old_anchor.map(|_| String::new()),
        };
        view.host().find_linking_notes(None)?;
        // A relative target depends on the linking note, so it is matched by its text alone.
        let is_relative = old_path.split('/').any(|segment| segment == "..");
        let old_target = if is_relative { None } else { view.find_file_by_path(&old_path.into())? };
        let matches_old_target = |link: &Link, source: &File| {
            let matches_path = match view.resolve_link(link, source) {
                Some(target) => old_target.is_some_and(|old_target| old_target.id == target.id),
                None => keys_equal(path::without_md(link.path()), path::without_md(old_path)),
            };
            matches_path
                && old_anchor.is_none_or(|expected| link.anchor().is_some_and(|anchor| keys_equal(anchor, expected)))
        };
        let mut bindings_by_source = Vec::new();
        for source in view.find_linking_notes(name_hash(old_target.map_or(old_path, |file| &file.path))) {
            let bindings: Vec<_> = (source.links().iter().enumerate())
                .filter(|(_, link)| matches_old_target(link, source))
                .map(|(link, _)| LinkBinding {
                    link,
                    target: target_id,
                    anchor: anchor.clone(),
                    must_be_unambiguous: true,
                })
                .collect();
            bindings_by_source.push((source.id, bindings));
        }
        if bindings_by_source.iter().all(|(_, bindings)| bindings.is_empty()) {
            return Err(ErrorCode::NotFound
                .with_message(format!(
                    "No link matches `from` \"{}\". Pass the full path of a note, or a target from list_unresolved_links.",
                    truncate_with_ellipsis(&self.from, 200)
                ))
                .with_candidates(view.suggest_paths(old_path))
                .into());
        }
        for (source_id, bindings) in bindings_by_source {
            writer.rebind_links(source_id, &bindings)?;
        }
        Ok(LinkRewriteOutput::new(writer, target_id))
    }
}
