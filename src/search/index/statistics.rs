//! Caches the collection statistics of the documents that are visible to one grant, until the index changes.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use crate::search::analysis::language::Languages;
use crate::vault::Visibility;

/// Holds the index-wide values that ranking reads, computed over visible documents only.
pub struct Statistics {
    /// Maps each slot to its document's languages, or to 0 if the document is deleted, excluded or hidden.
    pub searchable_languages: Rc<[Languages]>,
    /// This counts the non-zero entries in `searchable_languages`.
    pub document_count: usize,
    pub average_length: f32,
    pub languages: Languages,
}

type CacheEntry = (Weak<dyn Visibility>, Rc<Statistics>);

#[derive(Default)]
pub struct StatisticsCache(RefCell<Vec<CacheEntry>>);

impl StatisticsCache {
    pub fn clear(&mut self) {
        self.0.get_mut().clear();
    }

    pub fn get_or_compute(
        &self,
        visibility: &Rc<dyn Visibility>,
        compute: impl FnOnce() -> Statistics,
    ) -> Rc<Statistics> {
        let mut entries = self.0.borrow_mut();
        let key = Rc::downgrade(visibility);
        if let Some((_, statistics)) = entries.iter().find(|(cached, _)| cached.ptr_eq(&key)) {
            return statistics.clone();
        }
        entries.retain(|(cached, _)| cached.strong_count() > 0);
        let statistics = Rc::new(compute());
        entries.push((key, statistics.clone()));
        statistics
    }
}

pub fn compute_average_length(total_length: u64, note_count: usize) -> f32 {
    (total_length as f32 / note_count.max(1) as f32).max(1.0)
}
