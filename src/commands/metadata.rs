//! Commands that report outlines, properties, aliases, tags and word counts.

use serde_json::Map;

use super::items::{ScanPage, count_skipped_notes};
use super::prelude::*;
use crate::note::section::Section;
use crate::retrieval::metadata::{
    collect_aliases, count_properties, count_property_values, count_tags, require_valid_frontmatter, truncate_value,
};
use crate::retrieval::scope::NoteScope;

const MAX_BLOCK_IDS: usize = 100;

#[derive(Deserialize, JsonSchema)]
pub struct GetOutline {
    path: ClientPath,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
pub struct GetOutlineOutput {
    #[serde(flatten)]
    header: FileHeader,
    #[serde(flatten)]
    page: Page<HeadingItem>,
    #[serde(rename = "blocks")]
    block_ids: Vec<String>,
}

#[derive(Serialize)]
struct HeadingItem {
    heading: String,
    level: u8,
    line: usize,
    #[serde(rename = "chars")]
    section_chars: usize,
}

impl Output for GetOutlineOutput {
    fn get_path(&self) -> Option<&str> {
        Some(&self.header.path)
    }
}

impl ReadCommand for GetOutline {
    type Output = GetOutlineOutput;

    fn run(self, view: VaultView) -> Result<GetOutlineOutput> {
        let file = view.resolve_file(&self.path)?;
        let note = view.load_note(file)?;
        let mut line_counter = LineCounter::new(note.text());
        let heading_indices: Vec<usize> = (0..note.headings.len()).collect();
        let page = self.paging.paginate("headings", &heading_indices, 200, |&index| {
            let span = note.get_section_span(Section::Heading(index));
            HeadingItem {
                heading: truncate_with_ellipsis(note.title(index), 500),
                level: note.headings[index].level,
                line: line_counter.line(span.start()),
                section_chars: note.text()[span].chars().count(),
            }
        })?;
        let block_ids = note
            .blocks
            .iter()
            .take(MAX_BLOCK_IDS)
            .map(|block| truncate_with_ellipsis(&note.format_section_name(Section::Block(*block)), 40))
            .collect();
        Ok(GetOutlineOutput { header: FileHeader::new(file, view), page, block_ids })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct GetProperties {
    path: ClientPath,
}

#[derive(Serialize)]
pub struct GetPropertiesOutput {
    #[serde(flatten)]
    header: FileHeader,
    properties: Map<String, Value>,
}

impl Output for GetPropertiesOutput {
    fn get_path(&self) -> Option<&str> {
        Some(&self.header.path)
    }
}

impl ReadCommand for GetProperties {
    type Output = GetPropertiesOutput;

    fn run(self, view: VaultView) -> Result<GetPropertiesOutput> {
        let file = view.resolve_file(&self.path)?;
        let note = view.load_note(file)?;
        Ok(GetPropertiesOutput {
            header: FileHeader { version: Some(note.version()), ..FileHeader::new(file, view) },
            properties: require_valid_frontmatter(file, note)?.to_map(),
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ListProperties {
    /// List this property's values
    name: Option<String>,
    folder: Option<ClientPath>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
pub struct ListPropertiesOutput {
    #[serde(flatten)]
    skipped: SkippedNotes,
    #[serde(flatten)]
    page: Page<PropertyItem>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum PropertyItem {
    Name {
        name: String,
        count: usize,
        #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
        property_type: Option<String>,
    },
    Value {
        value: Value,
        count: usize,
    },
}

impl Output for ListPropertiesOutput {}

impl ReadCommand for ListProperties {
    type Output = ListPropertiesOutput;

    fn run(self, view: VaultView) -> Result<ListPropertiesOutput> {
        let directory = view.resolve_directory(self.folder.as_ref())?;
        let notes = view.list_notes(directory).map(|(_, note)| note);
        let page = match &self.name {
            Some(name) => {
                self.paging.paginate("values", &count_property_values(notes, name), 100, |&(value, count)| {
                    PropertyItem::Value { value: truncate_value(value), count }
                })?
            }
            None => self.paging.paginate("properties", &count_properties(notes), 100, |usage| PropertyItem::Name {
                name: truncate_with_ellipsis(usage.name, 300),
                count: usage.note_count,
                property_type: view.config().get_property_type(usage.name).map(String::from),
            })?,
        };
        Ok(ListPropertiesOutput { skipped: SkippedNotes::count(view, directory), page })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ListAliases {
    #[serde(flatten)]
    scope: NoteScope,
    #[serde(flatten)]
    paging: Paging,
}

pub type ListAliasesOutput = ScanPage<AliasItem>;

#[derive(Serialize)]
pub struct AliasItem {
    alias: String,
    path: String,
}

impl ReadCommand for ListAliases {
    type Output = ListAliasesOutput;

    fn run(self, view: VaultView) -> Result<ListAliasesOutput> {
        let entries = collect_aliases(self.scope.load_notes(view)?);
        let page = self.paging.paginate("aliases", &entries, 100, |(alias, file)| AliasItem {
            alias: truncate_with_ellipsis(alias, 500),
            path: file.path.to_string(),
        })?;
        Ok(ScanPage { page, skipped: count_skipped_notes(view, &self.scope)? })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ListTags {
    #[serde(flatten)]
    scope: NoteScope,
    #[serde(flatten)]
    paging: Paging,
}

pub type ListTagsOutput = ScanPage<TagItem>;

#[derive(Serialize)]
pub struct TagItem {
    tag: String,
    #[serde(rename = "count")]
    occurrence_count: usize,
    #[serde(rename = "notes")]
    note_count: usize,
}

impl ReadCommand for ListTags {
    type Output = ListTagsOutput;

    fn run(self, view: VaultView) -> Result<ListTagsOutput> {
        let tags = count_tags(self.scope.load_notes(view)?.into_iter().map(|(_, note)| note));
        let page = self.paging.paginate("tags", &tags, 200, |usage| TagItem {
            tag: truncate_with_ellipsis(usage.name, 300),
            occurrence_count: usage.occurrence_count,
            note_count: usage.note_count,
        })?;
        Ok(ScanPage { page, skipped: count_skipped_notes(view, &self.scope)? })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct CountWords {
    #[serde(flatten)]
    scope: NoteScope,
}

#[derive(Serialize)]
pub struct CountWordsOutput {
    #[serde(rename = "notes")]
    note_count: usize,
    #[serde(rename = "words")]
    word_count: usize,
    #[serde(rename = "characters")]
    character_count: usize,
    #[serde(flatten)]
    skipped: SkippedNotes,
}

impl Output for CountWordsOutput {}

impl ReadCommand for CountWords {
    type Output = CountWordsOutput;

    fn run(self, view: VaultView) -> Result<CountWordsOutput> {
        let notes = self.scope.load_notes(view)?;
        let skipped = count_skipped_notes(view, &self.scope)?;
        let mut output = CountWordsOutput { note_count: notes.len(), word_count: 0, character_count: 0, skipped };
        for (_, note) in notes {
            let (word_count, character_count) = note.count_words_and_chars();
            output.word_count += word_count;
            output.character_count += character_count;
        }
        Ok(output)
    }
}
