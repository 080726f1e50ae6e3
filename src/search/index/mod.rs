//! The inverted index. Each indexed file is a [`Document`] in a slot. A changed file gets a new slot and its old slot
//! is marked as deleted, so an edit reindexes only that file. Deleted slots are compacted when they outnumber the live
//! slots.

pub(super) mod statistics;
pub(super) mod term_dictionary;
mod term_table;
pub(super) mod term_vector;

use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::analysis::language::{self, Languages};
use super::analysis::tokenizer::{find_urls, for_each_token};
use crate::note::{Format, Note};
use crate::text::Span;
use crate::text::fold::{fold, fold_into};
use crate::vault::{Contents, File, FileId, Vault};
use statistics::{Statistics, StatisticsCache, compute_average_length};
use term_dictionary::{Posting, TermDictionary, TermId, TokenSource, field};
use term_vector::TermVector;

#[derive(Clone, Copy)]
pub struct Document {
    pub file: FileId,
    /// The length is a token count.
    pub length: u32,
    languages: Languages,
    pub kind: DocumentKind,
}

impl Document {
    fn get_searchable_languages(&self) -> Languages {
        if self.kind == DocumentKind::Excluded { 0 } else { self.languages }
    }
}

/// Determines which searches include a document.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DocumentKind {
    Note,
    Template,
    /// An attachment is matched only by `file:` and `path:`.
    Attachment,
    Excluded,
    Deleted,
}

/// Identifies a link that has display text.
pub struct LinkTextRef {
    /// This is the slot of the linking note.
    pub source: u32,
    /// This is an index into that note's links.
    pub link: u32,
}

/// Records the path and note from which a slot was built, to detect changes.
struct IndexedFile {
    slot: usize,
    path: Rc<str>,
    note: Option<Weak<Note>>,
}

#[derive(Default)]
pub struct Index {
    pub(super) dictionary: TermDictionary,
    pub(super) documents: Vec<Document>,
    /// Maps each slot to its document's languages, or to 0 if the document is deleted or excluded.
    pub(super) searchable_languages: Vec<Languages>,
    /// The term vectors are indexed by slot.
    pub(super) term_vectors: Vec<TermVector>,
    /// Maps each term to the links whose text contains it and whose target name does not.
    pub(super) link_texts: FxHashMap<TermId, Vec<LinkTextRef>>,
    /// The entries are indexed by file id.
    indexed_files: Vec<Option<IndexedFile>>,
    deleted_count: usize,
    /// Maps each [`hash_title`] value to the slots that have such a title or alias.
    slots_by_title: FxHashMap<u64, SmallVec<[u32; 2]>>,
    total_length: u64,
    note_count: usize,
    /// This is the union of the languages of all documents ever indexed.
    pub(super) languages: Languages,
    app_language: Languages,
    config_revision: u32,
    statistics: StatisticsCache,
}

/// Returns a hash of the token sequence of `title`.
pub fn hash_title(title: &str) -> u64 {
    let mut hash = 0;
    for_each_token(&fold(title), |token| hash = xxhash_rust::xxh3::xxh3_64_with_seed(token.as_bytes(), hash));
    hash
}

impl Index {
    pub fn new(app_language: &str) -> Index {
        Index { app_language: language::parse_code(app_language), ..Index::default() }
    }

    /// Reindexes the files of `vault` that changed since the last call.
    pub fn apply_vault_changes(&mut self, vault: &mut Vault) {
        if self.config_revision != vault.config.revision {
            self.config_revision = vault.config.revision;
            self.statistics.clear();
            for (document, searchable_languages) in self.documents.iter_mut().zip(&mut self.searchable_languages) {
                if let Some(file) = vault.get(document.file).filter(|_| document.kind != DocumentKind::Deleted) {
                    document.kind = classify_file(file, vault);
                    *searchable_languages = document.get_searchable_languages();
                }
            }
        }
        for id in vault.take_dirty_ids() {
            let file =
                vault.get(id).filter(|file| file.format.is_none() || !matches!(file.contents, Contents::NotLoaded));
            if file.is_some_and(|file| self.is_current(file)) {
                continue;
            }
            self.statistics.clear();
            self.remove_document(id);
            if self.documents.len()
                > (2 * (self.documents.len() - self.deleted_count) + 1024).min(Posting::MAX_SLOTS - 1)
            {
                self.compact();
            }
            if let Some(file) = file.filter(|_| self.documents.len() < Posting::MAX_SLOTS) {
                self.add_document(file, classify_file(file, vault));
            }
        }
    }

    pub(super) fn average_length(&self) -> f32 {
        compute_average_length(self.total_length, self.note_count)
    }

    /// Returns the statistics of the visible files of `vault`, or `None` if no file is hidden.
    pub(super) fn get_visible_statistics(&self, vault: &Vault) -> Option<Rc<Statistics>> {
        let visibility = vault.visibility()?;
        Some(self.statistics.get_or_compute(visibility, || {
            let mut searchable_languages = vec![0; self.documents.len()];
            let (mut total_length, mut note_count, mut languages) = (0, 0, 0);
            for source in self.indexed_files.iter().flatten() {
                let document = &self.documents[source.slot];
                if visibility.is_visible(document.file, vault) {
                    searchable_languages[source.slot] = self.searchable_languages[source.slot];
                    total_length += u64::from(document.length);
                    note_count += usize::from(source.note.is_some());
                    languages |= document.languages;
                }
            }
            Statistics {
                document_count: searchable_languages.iter().filter(|&&languages| languages != 0).count(),
                searchable_languages: searchable_languages.into(),
                average_length: compute_average_length(total_length, note_count),
                languages,
            }
        }))
    }

    pub(super) fn find_by_title(&self, key: u64) -> impl Iterator<Item = usize> {
        self.slots_by_title.get(&key).filter(|_| key != 0).into_iter().flatten().map(|&slot| slot as usize)
    }

    pub(super) fn find_slot(&self, file: FileId) -> Option<usize> {
        self.get_indexed_file(file).map(|source| source.slot)
    }

    fn get_indexed_file(&self, file: FileId) -> Option<&IndexedFile> {
        self.indexed_files.get(file.index())?.as_ref()
    }

    fn is_current(&self, file: &File) -> bool {
        self.get_indexed_file(file.id).is_some_and(|source| {
            source.path == file.path && source.note.as_ref().map(Weak::as_ptr) == file.note().map(Rc::as_ptr)
        })
    }

    fn remove_document(&mut self, id: FileId) {
        let Some(source) = self.indexed_files.get_mut(id.index()).and_then(Option::take) else { return };
        let document = &mut self.documents[source.slot];
        document.kind = DocumentKind::Deleted;
        self.searchable_languages[source.slot] = 0;
        self.term_vectors[source.slot] = TermVector::default();
        self.deleted_count += 1;
        self.total_length -= u64::from(document.length);
        self.note_count -= usize::from(source.note.is_some());
    }

    fn add_document(&mut self, file: &File, kind: DocumentKind) {
        let slot = self.documents.len();
        let note = file.note();
        let mut folded = String::new();
        let mut add_tokens = |text: &str, token_source: TokenSource| {
            folded.clear();
            fold_into(text, &mut folded);
            self.dictionary.add_tokens(&folded, token_source)
        };
        add_tokens(file.title(), TokenSource::Field(field::NAME));
        let length = note.map_or(0, |note| {
            note.frontmatter.aliases().for_each(|alias| _ = add_tokens(alias, TokenSource::Field(field::ALIAS)));
            note.headings.iter().for_each(|heading| {
                _ = add_tokens(note.slice_searchable_text(heading.title), TokenSource::Field(field::HEADING))
            });
            note.tags.iter().for_each(|tag| _ = add_tokens(&tag.name, TokenSource::Field(field::TAG)));
            let text = note.searchable_text();
            let mut length = 0;
            let mut start_offset = 0;
            let urls: Vec<Span> = find_urls(text).collect();
            for url in urls.iter().chain([&Span::at(text.len())]) {
                length += add_tokens(&text[start_offset..url.start()], TokenSource::Text);
                start_offset = url.end();
            }
            urls.into_iter().for_each(|url| _ = add_tokens(&text[url], TokenSource::Url));
            length
        });
        let postings = self.dictionary.take_document_terms();
        self.term_vectors.push(TermVector::new(&file.path, &postings, &self.dictionary));
        let languages = self.detect_languages(note.map(Rc::as_ref), &postings, length);
        postings
            .iter()
            .for_each(|&(term_id, posting)| self.dictionary.add_posting(term_id, posting.with_slot(slot), languages));
        note.inspect(|note| self.add_link_texts(note, slot));

        for title in [file.title()].into_iter().chain(note.into_iter().flat_map(|note| note.frontmatter.aliases())) {
            self.slots_by_title.entry(hash_title(title)).or_default().push(slot as u32);
        }
        self.documents.push(Document { file: file.id, length, languages, kind });
        self.searchable_languages.push(self.documents[slot].get_searchable_languages());
        self.indexed_files.resize_with(self.indexed_files.len().max(file.id.index() + 1), || None);
        self.indexed_files[file.id.index()] =
            Some(IndexedFile { slot, path: file.path.clone(), note: note.map(Rc::downgrade) });
        self.total_length += u64::from(length);
        self.note_count += usize::from(note.is_some());
        self.languages |= languages;
    }

    fn add_link_texts(&mut self, note: &Note, slot: usize) {
        for (link_index, link) in
            note.links.iter().enumerate().filter(|(_, link)| !link.embed && !link.path().is_empty())
        {
            let Some(label) = link.label(&note.text()[link.span]).filter(|label| label.len() <= 200) else { continue };
            let target_name = fold(crate::vault::path::name(link.path()));
            for_each_token(&fold(label), |token| {
                // The term must have a posting for this note. Otherwise the result would depend on other notes.
                let is_link_term = |&id: &TermId| {
                    let entry = self.dictionary.get_term(id);
                    let has_posting = entry.postings.last().is_some_and(|posting| posting.slot() == slot);
                    has_posting && entry.stop_word_languages == 0 && !target_name.contains(token)
                };
                if let Some(term_id) = self.dictionary.find(token).filter(is_link_term) {
                    self.link_texts
                        .entry(term_id)
                        .or_default()
                        .push(LinkTextRef { source: slot as u32, link: link_index as u32 });
                }
            });
        }
    }

    fn detect_languages(&self, note: Option<&Note>, postings: &[(TermId, Posting)], length: u32) -> Languages {
        let declared = note.and_then(|note| note.frontmatter.get("lang")?.as_str()).map_or(0, language::parse_code);
        if declared & !language::BY_SCRIPT != 0 {
            return declared;
        }
        let mut stop_counts = [0; language::COUNT];
        for &(term_id, posting) in
            postings.iter().filter(|(term_id, _)| self.dictionary.get_term(*term_id).stop_word_languages != 0)
        {
            for language in language::split_set(self.dictionary.get_term(term_id).stop_word_languages) {
                // The count is capped, so that one repeated stop word does not determine the language.
                stop_counts[language.trailing_zeros() as usize] += posting.count().min(2 + length / 50);
            }
        }
        language::detect(&stop_counts, length.min(4000), note.map_or("", Note::searchable_text), self.app_language)
    }

    fn compact(&mut self) {
        let mut free_slots = 0..;
        let new_slots: Vec<Option<u32>> = self
            .documents
            .iter()
            .map(|document| (document.kind != DocumentKind::Deleted).then(|| free_slots.next()).flatten())
            .collect();
        self.documents.retain(|document| document.kind != DocumentKind::Deleted);
        self.searchable_languages = self.documents.iter().map(Document::get_searchable_languages).collect();
        self.deleted_count = 0;
        let mut retain_flags = new_slots.iter().map(Option::is_some);
        self.term_vectors.retain(|_| retain_flags.next() == Some(true));
        for link_texts in self.link_texts.values_mut() {
            link_texts.retain_mut(|link_text| {
                new_slots[link_text.source as usize].map(|new_slot| link_text.source = new_slot).is_some()
            });
        }
        self.dictionary.renumber(&new_slots);
        self.slots_by_title.retain(|_, slots| {
            slots.retain(|slot| new_slots[*slot as usize].map(|new_slot| *slot = new_slot).is_some());
            !slots.is_empty()
        });
        for source in self.indexed_files.iter_mut().flatten() {
            source.slot = new_slots[source.slot].expect("a source's document is not gone") as usize;
        }
    }
}

fn classify_file(file: &File, vault: &Vault) -> DocumentKind {
    match file.format {
        _ if vault.config.excludes(file) => DocumentKind::Excluded,
        None | Some(Format::Base) => DocumentKind::Attachment,
        _ if vault.config.is_template(&file.path) => DocumentKind::Template,
        _ => DocumentKind::Note,
    }
}
