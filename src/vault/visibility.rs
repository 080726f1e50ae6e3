//! The files that the current call's client may see. Links in visible files resolve as if hidden files did not exist.

use std::rc::Rc;

use super::{File, FileId, Vault};

/// The path rules of a grant that hides files implement this trait.
pub trait Visibility {
    fn is_visible(&self, id: FileId, vault: &Vault) -> bool;
}

impl Vault {
    /// Returns the previous value. `None` makes every file visible.
    pub fn set_visibility(&mut self, visibility: Option<Rc<dyn Visibility>>) -> Option<Rc<dyn Visibility>> {
        self.clear_link_caches();
        std::mem::replace(&mut self.visibility, visibility)
    }

    pub fn visibility(&self) -> Option<&Rc<dyn Visibility>> {
        self.visibility.as_ref()
    }

    pub fn is_hidden(&self, file: &File) -> bool {
        self.visibility.as_ref().is_some_and(|visibility| !visibility.is_visible(file.id, self))
    }

    /// Returns true if a hidden file has the name hash `name`.
    pub fn has_hidden_file(&self, name: u64) -> bool {
        let find_hidden_file = || self.find_by_name(name).any(|file| self.is_hidden(file));
        *self.hidden_name_cache.borrow_mut().entry(name).or_insert_with(find_hidden_file)
    }

    /// Returns true if links in the file at `source` resolve as if hidden files did not exist.
    pub(super) fn ignores_hidden_files(&self, source: &str) -> bool {
        self.visibility.is_some() && !self.get_by_path(source).is_some_and(|file| self.is_hidden(file))
    }

    /// Returns the files with the name hash `name` that a link in the file at `source` can resolve to: all of them if
    /// that file is hidden, and otherwise the visible ones.
    pub(super) fn find_link_targets(&self, name: u64, source: &str) -> impl Iterator<Item = &File> + Clone + use<'_> {
        let is_filtered = self.ignores_hidden_files(source);
        self.find_by_name(name).filter(move |file| !is_filtered || !self.is_hidden(file))
    }
}
