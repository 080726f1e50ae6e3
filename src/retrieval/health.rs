//! Checks a directory for broken links, orphans, duplicate names and files that cannot be parsed.

use std::collections::BTreeMap;

use super::graph::{find_orphans, find_unresolved_links};
use crate::access::VaultView;
use crate::note::link::Link;
use crate::note::yaml::YamlError;
use crate::text::fold::normalize_key;
use crate::vault::File;

pub struct HealthReport<'a> {
    /// Each group contains the links to one missing target.
    pub unresolved_links: Vec<Vec<(&'a File, &'a Link)>>,
    pub orphan_notes: Vec<&'a File>,
    /// Each group contains the paths of the notes that have the same title.
    pub duplicate_names: Vec<Vec<&'a str>>,
    pub unreadable_files: Vec<&'a File>,
    pub frontmatter_errors: Vec<(&'a File, &'a YamlError)>,
}

pub fn check_directory<'a>(view: VaultView<'a>, directory: &str) -> HealthReport<'a> {
    let mut paths_by_title = BTreeMap::<_, Vec<&str>>::new();
    for file in view.list_files(directory).filter(|file| file.is_markdown()) {
        paths_by_title.entry(normalize_key(file.title())).or_default().push(&file.path);
    }
    HealthReport {
        unresolved_links: find_unresolved_links(view, directory),
        orphan_notes: find_orphans(view, directory),
        duplicate_names: paths_by_title.into_values().filter(|paths| paths.len() > 1).collect(),
        unreadable_files: view.list_unreadable_files(directory).collect(),
        frontmatter_errors: view
            .list_notes(directory)
            .filter_map(|(file, note)| Some((file, note.frontmatter.error.as_deref()?)))
            .collect(),
    }
}
