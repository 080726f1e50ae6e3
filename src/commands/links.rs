//! Commands that list the links of a note, unresolved links, orphans and dead ends.

use super::items::{LinkSourceItem, ScanPage, UnresolvedTargetItem};
use super::prelude::*;
use crate::framework::paging::{parse_cursor, take_within_budget};
use crate::limits::MAX_TEXT_CHARS;
use crate::retrieval::graph::{find_dead_ends, find_orphans, find_unresolved_links, list_sorted_backlinks};

#[derive(Deserialize, JsonSchema)]
pub struct GetLinks {
    path: ClientPath,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
pub struct GetLinksOutput {
    #[serde(flatten)]
    header: FileHeader,
    total: usize,
    total_backlinks: usize,
    outgoing: Vec<OutgoingLinkItem>,
    backlinks: Vec<LinkSourceItem>,
    #[serde(rename = "next", skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    #[serde(flatten)]
    skipped: SkippedNotes,
}

#[derive(Serialize)]
struct OutgoingLinkItem {
    target: String,
    /// The path is null if the link is unresolved.
    path: Option<String>,
    line: usize,
    #[serde(rename = "embed", skip_serializing_if = "std::ops::Not::not")]
    is_embed: bool,
}

impl Output for GetLinksOutput {
    fn get_path(&self) -> Option<&str> {
        Some(&self.header.path)
    }
}

impl ReadCommand for GetLinks {
    type Output = GetLinksOutput;

    fn run(self, view: VaultView) -> Result<GetLinksOutput> {
        let file = view.resolve_file(&self.path)?;
        let note = file.format.map(|_| view.load_note(file)).transpose()?;
        let links = note.map_or(&[][..], |note| &note.links);
        let backlinks = list_sorted_backlinks(view, file);
        // Each list has its own offset in the cursor, so that outgoing links cannot displace the backlinks.
        let (link_start, backlink_start) = match self.paging.cursor.as_deref().and_then(|cursor| cursor.split_once('+'))
        {
            Some((link_cursor, backlink_cursor)) => (parse_cursor(link_cursor)?, parse_cursor(backlink_cursor)?),
            None => (self.paging.parse_start_index()?, self.paging.parse_start_index()?),
        };
        let limit = self.paging.get_limit(100);
        let mut line_counter = LineCounter::new(note.map_or("", |note| note.text()));
        let outgoing = links.iter().skip(link_start).take(limit).map(|link| OutgoingLinkItem {
            target: truncate_with_ellipsis(&link.target, 1_000),
            path: view.resolve_link(link, file).map(|target| target.path.to_string()),
            line: line_counter.line(link.span.start()),
            is_embed: link.embed,
        });
        let outgoing = take_within_budget(outgoing, MAX_TEXT_CHARS / 2);
        let incoming =
            backlinks.iter().skip(backlink_start).take(limit).map(|(source, link)| LinkSourceItem::new(source, link));
        let incoming = take_within_budget(incoming, MAX_TEXT_CHARS / 2);
        let link_end = link_start + outgoing.len();
        let backlink_end = backlink_start + incoming.len();
        let has_next_page = link_end < links.len() || backlink_end < backlinks.len();
        Ok(GetLinksOutput {
            header: FileHeader::new(file, view),
            total: links.len() + backlinks.len(),
            total_backlinks: backlinks.len(),
            outgoing,
            backlinks: incoming,
            next_cursor: has_next_page.then(|| format!("{link_end}+{backlink_end}")),
            skipped: SkippedNotes::count(view, ""),
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ListUnresolvedLinks {
    folder: Option<ClientPath>,
    #[serde(flatten)]
    paging: Paging,
}

pub type ListUnresolvedLinksOutput = ScanPage<UnresolvedTargetItem>;

impl ReadCommand for ListUnresolvedLinks {
    type Output = ListUnresolvedLinksOutput;

    fn run(self, view: VaultView) -> Result<ListUnresolvedLinksOutput> {
        let directory = view.resolve_directory(self.folder.as_ref())?;
        let groups = find_unresolved_links(view, directory);
        let page = self.paging.paginate("unresolved", &groups, 50, |links| UnresolvedTargetItem::new(links))?;
        Ok(ScanPage { page, skipped: SkippedNotes::count(view, directory) })
    }
}

#[derive(Serialize)]
pub struct PathItem {
    path: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct ListOrphans {
    folder: Option<ClientPath>,
    #[serde(flatten)]
    paging: Paging,
}

pub type ListOrphansOutput = ScanPage<PathItem>;

impl ReadCommand for ListOrphans {
    type Output = ListOrphansOutput;

    fn run(self, view: VaultView) -> Result<ListOrphansOutput> {
        let files = find_orphans(view, view.resolve_directory(self.folder.as_ref())?);
        let page = self.paging.paginate("notes", &files, 100, |file| PathItem { path: file.path.to_string() })?;
        // An unreadable note in any directory could contain a backlink.
        Ok(ScanPage { page, skipped: SkippedNotes::count(view, "") })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ListDeadEnds {
    folder: Option<ClientPath>,
    #[serde(flatten)]
    paging: Paging,
}

pub type ListDeadEndsOutput = ScanPage<PathItem>;

impl ReadCommand for ListDeadEnds {
    type Output = ListDeadEndsOutput;

    fn run(self, view: VaultView) -> Result<ListDeadEndsOutput> {
        let directory = view.resolve_directory(self.folder.as_ref())?;
        let files = find_dead_ends(view, directory);
        let page = self.paging.paginate("notes", &files, 100, |file| PathItem { path: file.path.to_string() })?;
        Ok(ScanPage { page, skipped: SkippedNotes::count(view, directory) })
    }
}
