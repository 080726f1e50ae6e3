//! Resolves and formats links among the visible files.

use super::VaultView;
use crate::note::link::Link;
use crate::vault::{File, path};

impl<'a> VaultView<'a> {
    pub fn resolve_link(self, link: &Link, source: &'a File) -> Option<&'a File> {
        self.depend_on_catalogue();
        self.vault.resolve_link(link, source).filter(|file| self.is_visible(file))
    }

    /// Returns the file that `link_path` resolves to from the note at `source`.
    pub fn resolve_link_path(self, link_path: &str, source: &str) -> Option<&'a File> {
        self.depend_on_catalogue();
        self.vault.resolve(link_path, source).filter(|file| self.is_visible(file))
    }

    pub fn find_backlinks(self, target: &'a File) -> impl Iterator<Item = (&'a File, &'a Link)> {
        self.depend_on_index();
        self.vault.find_backlinks(target).filter(move |(source, _)| self.is_visible(source))
    }

    /// Returns the notes with a link whose last path component has the hash `name_hash`, resolved or not.
    pub fn find_linking_notes(self, name_hash: u64) -> impl Iterator<Item = &'a File> {
        self.depend_on_index();
        self.vault.find_linking_notes(name_hash).filter(move |file| self.is_visible(file))
    }

    pub fn get_shortest_link(self, file: &'a File) -> &'a str {
        self.depend_on_catalogue();
        // Whether the name alone is unambiguous would disclose hidden files.
        if self.is_unrestricted() { self.vault.get_shortest_link(file) } else { path::without_md(&file.path) }
    }

    /// Returns the shortest wikilink that resolves unambiguously to `file` from the note at `source`.
    pub fn format_wikilink(self, file: &File, source: &str) -> String {
        let link_paths = [file.title(), path::without_md(&file.path)];
        format!(
            "[[{}]]",
            link_paths
                .into_iter()
                .find(|link_path| self.vault.resolves_unambiguously(link_path, source, file))
                .unwrap_or(&file.path)
        )
    }
}
