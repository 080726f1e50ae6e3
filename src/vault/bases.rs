//! An index from name hashes to the notes whose bases reference them. A base is parsed on the first lookup after its
//! note has changed, so the initial load does not parse any.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{File, FileId, Vault, add_to_index, remove_from_index};
use crate::note::{Format, Note};

#[derive(Default)]
pub(super) struct BaseReferenceIndex {
    unparsed: BTreeSet<FileId>,
    by_note: FxHashMap<FileId, Vec<u64>>,
    by_name: FxHashMap<u64, SmallVec<[FileId; 2]>>,
}

impl BaseReferenceIndex {
    pub(super) fn replace(&mut self, id: FileId, old: Option<&File>, new: Option<&File>) {
        let [old, new] = [old, new].map(|file| file.and_then(File::note));
        if old.map(Rc::as_ptr) == new.map(Rc::as_ptr) {
            return;
        }
        for name in self.by_note.remove(&id).unwrap_or_default() {
            remove_from_index(&mut self.by_name, name, id);
        }
        if new.is_some_and(|note| note.format == Format::Base || note.list_base_fences().next().is_some()) {
            self.unparsed.insert(id);
        } else {
            self.unparsed.remove(&id);
        }
    }
}

impl Vault {
    /// Returns the notes whose bases reference one of `names`. `get_names` extracts the name hashes of a note.
    pub fn find_referencing_bases(
        &mut self,
        names: impl Iterator<Item = u64>,
        get_names: fn(&Note) -> Vec<u64>,
    ) -> BTreeSet<FileId> {
        while let Some(id) = self.base_references.unparsed.pop_first() {
            let note_names = self.expect_file(id).note().map(|note| get_names(note)).unwrap_or_default();
            note_names.iter().for_each(|&name| add_to_index(&mut self.base_references.by_name, name, id));
            self.base_references.by_note.insert(id, note_names);
        }
        names.filter_map(|name| self.base_references.by_name.get(&name)).flatten().copied().collect()
    }
}
