//! Queries of the catalogue. Each returns only visible files and registers what its result depends on.

use super::VaultView;
use crate::note::Note;
use crate::note::link::name_hash;
use crate::note::property::PropertyType;
use crate::search::Corpus;
use crate::vault::{File, path};

impl<'a> VaultView<'a> {
    pub(in crate::access) fn depend_on_catalogue(self) {
        self.context.host_cache.dependencies.borrow_mut().catalogue = true;
    }

    pub(in crate::access) fn depend_on_index(self) {
        self.context.host_cache.dependencies.borrow_mut().index = true;
    }

    /// Returns the file whose path is exactly `path`.
    pub fn get_file(self, path: &str) -> Option<&'a File> {
        self.context.host_cache.register_check(path);
        self.vault.get_by_path(path).filter(|file| self.is_visible(file))
    }

    /// Returns the files named `name` in any directory.
    pub fn find_by_name(self, name: &str) -> impl Iterator<Item = &'a File> {
        self.depend_on_index();
        self.vault.find_by_name(name_hash(name)).filter(move |file| self.is_visible(file))
    }

    pub fn has_directory(self, directory: &str) -> bool {
        self.depend_on_catalogue();
        self.vault.find_directory_ignoring_case(directory).is_some_and(|directory| self.is_directory_visible(directory))
    }

    /// Returns the files in `directory` recursively, sorted by path.
    pub fn list_files(self, directory: &str) -> impl Iterator<Item = &'a File> + use<'a> {
        self.depend_on_index();
        self.vault.list_files(directory).filter(move |file| self.is_visible(file))
    }

    pub fn list_directories(self, directory: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.depend_on_catalogue();
        self.vault.list_directories(directory).filter(move |directory| self.is_directory_visible(directory))
    }

    /// Returns the loaded Markdown notes in `directory`.
    pub fn list_notes(self, directory: &str) -> impl Iterator<Item = (&'a File, &'a Note)> + use<'a> {
        self.list_files(directory).filter(|file| file.is_markdown()).filter_map(|file| Some((file, &**file.note()?)))
    }

    /// Returns the unreadable notes in `directory`, which a scan must skip.
    pub fn list_unreadable_files(self, directory: &str) -> impl Iterator<Item = &'a File> {
        let is_in_directory = move |file: &&File| path::is_within(&file.path, directory);
        self.vault
            .list_unreadable_files()
            .filter(move |file| file.format.is_some() && self.is_visible(file))
            .filter(is_in_directory)
    }

    /// Returns the most frequent type of `property` among the visible notes.
    pub fn infer_property_type(self, property: &str) -> Option<PropertyType> {
        if self.is_unrestricted() {
            return self.vault.infer_property_type(property);
        }
        let mut counts = [0usize; PropertyType::ALL.len()];
        let property_types =
            self.list_notes("").filter_map(|(_, note)| PropertyType::infer_from_value(note.frontmatter.get(property)?));
        property_types.for_each(|property_type| counts[property_type as usize] += 1);
        let used_types = PropertyType::ALL.into_iter().filter(|&property_type| counts[property_type as usize] > 0);
        used_types.min_by_key(|&property_type| std::cmp::Reverse(counts[property_type as usize]))
    }

    pub fn get_corpus(self) -> Corpus<'a> {
        self.depend_on_index();
        Corpus::new(self.context.index, self.vault, self.preferences().ranking.unwrap_or_default())
    }
}
