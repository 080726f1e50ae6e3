//! Commands that find related notes by shared terms, by unlinked mentions and by link paths.

use crate::commands::prelude::*;
use crate::retrieval::graph::{MAX_PATH_LENGTH, find_related_notes, find_shortest_paths};
use crate::retrieval::mentions::find_unlinked_mentions;
use crate::search::snippet::build_snippet;
use crate::text::line_number;

const DEFAULT_RELATED_NOTES: usize = 10;
const MAX_RELATED_NOTES: usize = 49;

#[derive(Deserialize, JsonSchema)]
pub struct FindRelated {
    path: ClientPath,
    limit: Option<usize>,
}

#[derive(Serialize)]
pub struct FindRelatedOutput {
    #[serde(flatten)]
    header: FileHeader,
    #[serde(rename = "related")]
    related_notes: Vec<RelatedNoteItem>,
}

#[derive(Serialize)]
struct RelatedNoteItem {
    path: String,
    #[serde(rename = "shared")]
    shared_terms: Vec<String>,
    #[serde(rename = "linked")]
    is_linked: bool,
}

impl Output for FindRelatedOutput {
    fn get_path(&self) -> Option<&str> {
        Some(&self.header.path)
    }
}

impl ReadCommand for FindRelated {
    type Output = FindRelatedOutput;

    fn run(self, view: VaultView) -> Result<FindRelatedOutput> {
        let file = view.resolve_file(&self.path)?;
        let limit = self.limit.unwrap_or(DEFAULT_RELATED_NOTES).clamp(1, MAX_RELATED_NOTES);
        let items = find_related_notes(view, file, limit)?.into_iter().map(|note| RelatedNoteItem {
            path: note.file.path.to_string(),
            shared_terms: note.shared_terms,
            is_linked: note.is_linked,
        });
        Ok(FindRelatedOutput { header: FileHeader::new(file, view), related_notes: items.collect() })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct FindUnlinkedMentions {
    path: ClientPath,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
pub struct FindUnlinkedMentionsOutput {
    #[serde(flatten)]
    header: FileHeader,
    #[serde(flatten)]
    page: Page<MentionItem>,
}

#[derive(Serialize)]
struct MentionItem {
    path: String,
    line: usize,
    snippet: String,
}

impl Output for FindUnlinkedMentionsOutput {
    fn get_path(&self) -> Option<&str> {
        Some(&self.header.path)
    }
}

impl ReadCommand for FindUnlinkedMentions {
    type Output = FindUnlinkedMentionsOutput;

    fn run(self, view: VaultView) -> Result<FindUnlinkedMentionsOutput> {
        let file = view.resolve_file(&self.path)?;
        let mentions = find_unlinked_mentions(view, file)?;
        let page = self.paging.paginate("mentions", &mentions, 50, |mention| MentionItem {
            path: mention.file.path.to_string(),
            line: line_number(mention.note.text(), mention.offset),
            snippet: build_snippet(mention.note, mention.offset, 160, 60),
        })?;
        Ok(FindUnlinkedMentionsOutput { header: FileHeader::new(file, view), page })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct FindLinkPaths {
    from: ClientPath,
    to: ClientPath,
}

#[derive(Serialize)]
pub struct FindLinkPathsOutput {
    paths: Vec<Vec<String>>,
    /// This field is present if `paths` is empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

impl Output for FindLinkPathsOutput {}

impl ReadCommand for FindLinkPaths {
    type Output = FindLinkPathsOutput;

    fn run(self, view: VaultView) -> Result<FindLinkPathsOutput> {
        let source = view.resolve_file(&self.from)?;
        let target = view.resolve_file(&self.to)?;
        let paths = find_shortest_paths(view, source, target);
        Ok(FindLinkPathsOutput {
            message: paths
                .is_empty()
                .then(|| format!("No chain of up to {MAX_PATH_LENGTH} links, in either direction, joins them.")),
            paths: paths.iter().map(|files| files.iter().map(|file| file.path.to_string()).collect()).collect(),
        })
    }
}
