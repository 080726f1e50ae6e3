//! Synchronizes the catalogue with the disk. All pending work is in one [`SyncQueue`]. Any task that depends on it (the
//! initial load, a file event, a call) processes the next batch.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Engine;
use super::rescan::RootState;
use crate::framework::envelope::IndexProgress;
use crate::host::{EngineOptions, Entry, EntryKind, FileStat, Host, ReadRequest};
use crate::limits::MAX_FILE_BYTES;
use crate::note::{self, Format, Note};
use crate::vault::config::ConfigFile;
use crate::vault::{Contents, File, Unreadable, path};

/// A batch is read in chunks of this size, so that the host reads later chunks while the core parses earlier ones.
const FILES_PER_READ: usize = 48;
const MAX_BATCH_FILES: usize = 10 * FILES_PER_READ;
const MAX_BATCH_BYTES: f64 = 8e6;
/// Obsidian reports no changes in its config directory, so a call reads it again after this interval.
const CONFIG_TTL_MS: f64 = 250.0;

pub struct SyncQueue {
    unlisted: Vec<String>,
    changed: BTreeSet<String>,
    /// The listed notes that have not been read yet, with their sizes in bytes.
    unread: VecDeque<(String, f64)>,
    /// The number of notes added to `unread` since it was last empty.
    total: usize,
    /// This field and the next two describe the dequeued work that the host is processing.
    is_listing: bool,
    is_rereading: bool,
    reading_count: usize,
    config_checked_at_ms: f64,
    is_config_due: bool,
    config_stats: [Option<FileStat>; ConfigFile::ALL.len()],
    parser_crash_paths: FxHashSet<String>,
    pub(super) root: RootState,
}

impl SyncQueue {
    pub fn new(options: &EngineOptions) -> SyncQueue {
        SyncQueue {
            unlisted: vec![String::new()],
            changed: BTreeSet::new(),
            unread: VecDeque::new(),
            total: 0,
            is_listing: false,
            is_rereading: false,
            reading_count: 0,
            config_checked_at_ms: f64::MIN,
            is_config_due: true,
            config_stats: Default::default(),
            parser_crash_paths: options.skip.iter().cloned().collect(),
            root: RootState::Unknown,
        }
    }

    /// Queues a listing of the whole vault, which finds the changes that no event has reported.
    pub fn request_rescan(&mut self) {
        self.unlisted = vec![String::new()];
    }

    pub fn add_changed(&mut self, paths: Vec<String>, options: &EngineOptions) {
        // The event may be that of the vault's own directory, which the next call then has to check.
        self.is_config_due = true;
        for path in paths.into_iter().filter(|path| !path::is_reserved(path, &options.config_dir)) {
            self.parser_crash_paths.remove(&path);
            self.changed.insert(path.trim_matches('/').to_owned());
        }
    }

    pub fn add_unlisted(&mut self, directories: Vec<String>) {
        self.unlisted.extend(directories);
        self.unlisted.sort_unstable();
        self.unlisted.dedup();
    }

    pub fn has_changes(&self) -> bool {
        !self.changed.is_empty()
            || self.is_rereading
            || !self.is_listed()
            || (self.total > 0 && self.total <= MAX_BATCH_FILES)
    }

    pub fn is_listed(&self) -> bool {
        self.unlisted.is_empty() && !self.is_listing
    }

    pub fn is_empty(&self) -> bool {
        !self.has_changes() && self.total == 0
    }

    /// Counts notes, or reports a percentage if `as_percentage` is true, which hides the note count from the client.
    pub fn get_progress(&self, as_percentage: bool) -> IndexProgress {
        let done = self.total - self.unread.len() - self.reading_count;
        let total = self.total + self.changed.len();
        if as_percentage {
            IndexProgress { done: 100 * done / total.max(1), total: 100 }
        } else {
            IndexProgress { done, total }
        }
    }

    /// Removes and returns the next batch of changed paths, or else of unread notes.
    fn take_batch(&mut self) -> Vec<String> {
        self.is_rereading = !self.changed.is_empty();
        if self.is_rereading {
            return std::iter::from_fn(|| self.changed.pop_first()).take(MAX_BATCH_FILES).collect();
        }
        let mut paths = Vec::new();
        let mut batch_bytes = 0.0;
        while paths.len() < MAX_BATCH_FILES && batch_bytes < MAX_BATCH_BYTES {
            let Some((path, size)) = self.unread.pop_front() else { break };
            batch_bytes += size;
            paths.push(path);
        }
        self.reading_count = paths.len();
        paths
    }
}

impl<H: Host> Engine<H> {
    /// Acquires `sync_lock` and processes the next batch. Returns false if the queue was empty.
    pub(super) async fn lock_and_sync_batch(&self) -> bool {
        let _guard = self.sync_lock.lock().await;
        self.initialize().await;
        self.sync_next_batch().await
    }

    /// Processes the next batch. Returns false if the queue was empty. The caller must hold `sync_lock`.
    pub(super) async fn sync_next_batch(&self) -> bool {
        let directories = std::mem::take(&mut self.sync_queue.borrow_mut().unlisted);
        if !directories.is_empty() {
            self.sync_queue.borrow_mut().is_listing = true;
            let entries = self.host.list(directories.clone()).await;
            let subdirectories = self.apply_listing(&directories, entries);
            self.sync_queue.borrow_mut().add_unlisted(subdirectories);
            self.sync_queue.borrow_mut().is_listing = false;
            return true;
        }
        let paths = self.sync_queue.borrow_mut().take_batch();
        let is_memory_full = self.is_memory_full();
        let build_request = |path: &String| {
            let mut request = build_read_request(path, None);
            if is_memory_full && self.vault.borrow().get_by_path(path).and_then(File::note).is_none() {
                request.max_bytes = 0;
            }
            request
        };
        let read_batch = |batch: &[String]| self.host.read(batch.iter().map(build_request).collect());
        for batch in paths.chunks(FILES_PER_READ).map(read_batch).collect::<Vec<_>>() {
            for mut entry in batch.await {
                // The directory may have been replaced by another one with the same name.
                if entry.kind == EntryKind::Folder {
                    self.sync_queue.borrow_mut().unlisted.push(entry.path.clone());
                }
                self.update_entry(&mut entry);
            }
            self.index.borrow_mut().apply_vault_changes(&mut self.vault.borrow_mut());
        }
        if !is_memory_full && self.is_memory_full() {
            let message = "This vault has more text than Vaultwright can index. Every note can be read, but searches pass over the rest, and moves are refused.";
            self.notify_owner(message.to_owned()).await;
        }
        let sync_queue = &mut *self.sync_queue.borrow_mut();
        sync_queue.is_rereading = false;
        sync_queue.reading_count = 0;
        if sync_queue.unread.is_empty() {
            sync_queue.total = 0;
        }
        !paths.is_empty()
    }

    fn is_memory_full(&self) -> bool {
        self.vault.borrow().loaded_bytes > self.max_loaded_bytes
    }

    /// Updates the catalogue from the `entries` of `directories`, and returns the subdirectories among them.
    pub(super) fn apply_listing(&self, directories: &[String], mut entries: Vec<Entry>) -> Vec<String> {
        let unlistable =
            entries.extract_if(.., |entry| entry.kind == EntryKind::Denied && directories.contains(&entry.path));
        let unlistable: Vec<String> = unlistable.map(|entry| entry.path).collect();
        for directory in directories {
            self.vault.borrow_mut().set_listable(directory, !unlistable.contains(directory));
        }
        let mut subdirectories = Vec::new();
        entries
            .retain(|entry| entry.kind != EntryKind::Link && !path::is_reserved(&entry.path, &self.options.config_dir));
        entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        for directory in directories {
            let is_deleted = |child: &&str| entries.binary_search_by(|entry| entry.path.as_str().cmp(child)).is_err();
            let deleted_paths: Vec<String> =
                self.vault.borrow().list_children(directory).filter(is_deleted).map(String::from).collect();
            deleted_paths.iter().for_each(|path| self.vault.borrow_mut().remove(path));
        }
        for mut entry in entries {
            let is_up_to_date = self
                .vault
                .borrow()
                .get_by_path(&entry.path)
                .is_some_and(|file| file.note().is_some() && file.stat == entry.stat);
            if is_up_to_date && entry.kind == EntryKind::File {
                continue;
            }
            let is_unread =
                entry.is_file_within(MAX_FILE_BYTES) && path::format(&entry.path).is_some() && !is_up_to_date;
            self.update_entry(&mut entry);
            let sync_queue = &mut *self.sync_queue.borrow_mut();
            if is_unread {
                sync_queue.unread.push_back((entry.path, entry.stat.size));
                sync_queue.total += 1;
            } else if entry.kind == EntryKind::Folder {
                subdirectories.push(entry.path);
            }
        }
        subdirectories
    }

    /// Updates the catalogue at the path of `entry`. Returns true if the catalogue changed.
    pub(super) fn update_entry(&self, entry: &mut Entry) -> bool {
        if path::is_reserved(&entry.path, &self.options.config_dir) {
            return false;
        }
        self.tracker.borrow_mut().record_entry(entry);
        let is_memory_full = self.is_memory_full();
        let vault = &mut *self.vault.borrow_mut();
        let existing = vault.get_by_path(&entry.path).cloned();
        let was_directory = vault.has_directory(&entry.path);
        let contents = match (entry.kind, path::format(&entry.path)) {
            (EntryKind::Folder, _) if was_directory => return false,
            (EntryKind::Folder, _) => {
                vault.remove(&entry.path);
                vault.add_directory(&entry.path);
                return true;
            }
            (EntryKind::Denied, _) if existing.is_none() => return false,
            (EntryKind::Missing | EntryKind::Link, _) => {
                vault.remove(&entry.path);
                return existing.is_some() || was_directory;
            }
            (EntryKind::Denied, _) => Contents::Unreadable(Unreadable::Denied),
            (EntryKind::Evicted, _) => Contents::Unreadable(Unreadable::Evicted),
            (EntryKind::File, None) => Contents::NotLoaded,
            (EntryKind::File, Some(format)) => match (entry.bytes.take(), &existing) {
                (Some(bytes), _) => self.parse_note(&entry.path, format, bytes, existing.as_ref()),
                _ if !entry.is_file_within(MAX_FILE_BYTES) => Contents::Unreadable(Unreadable::TooLarge),
                (None, existing) if is_memory_full && existing.as_ref().and_then(File::note).is_none() => {
                    Contents::Unreadable(Unreadable::MemoryLimit)
                }
                (None, Some(_)) => return false,
                (None, None) => Contents::NotLoaded,
            },
        };
        let has_same_contents = existing.as_ref().is_some_and(|existing| {
            existing.unreadable() == contents.unreadable()
                && existing.note().map(Rc::as_ptr) == contents.note().map(Rc::as_ptr)
        });
        if has_same_contents && existing.is_some_and(|existing| existing.stat == entry.stat) {
            return false;
        }
        if was_directory {
            vault.remove(&entry.path);
        }
        vault.upsert_file(&entry.path, entry.stat, contents);
        true
    }

    fn parse_note(&self, path: &str, format: Format, bytes: Vec<u8>, existing: Option<&File>) -> Contents {
        if let Some(note) = existing.and_then(File::note).filter(|note| note.raw_text().as_bytes() == bytes) {
            return Contents::Note(note.clone());
        }
        if self.sync_queue.borrow().parser_crash_paths.contains(path) {
            return Contents::Unreadable(Unreadable::CrashedParser);
        }
        self.host.report_parsing(Some(path));
        let parsed = note::decode(bytes).map(|text| Note::parse(format, text));
        self.host.report_parsing(None);
        parsed
            .map_or_else(|reason| Contents::Unreadable(Unreadable::NotUtf8(reason)), |note| Contents::Note(note.into()))
    }

    pub(super) fn is_config_stale(&self, now: f64) -> bool {
        let sync_queue = self.sync_queue.borrow();
        sync_queue.is_config_due || (now - sync_queue.config_checked_at_ms).abs() > CONFIG_TTL_MS
    }

    /// Reads the changed files of the config directory, and checks the vault's own directory.
    pub(super) async fn read_config(&self) {
        let stats = self.sync_queue.borrow().config_stats;
        let build_request = |(file, cached_stat): (&ConfigFile, Option<FileStat>)| ReadRequest {
            path: path::join(&self.options.config_dir, file.name()),
            max_bytes: MAX_FILE_BYTES,
            known: cached_stat,
        };
        let root = ReadRequest { path: String::new(), max_bytes: 0, known: None };
        self.sync_queue.borrow_mut().is_config_due = false;
        let mut entries =
            self.host.read(ConfigFile::ALL.iter().zip(stats).map(build_request).chain([root]).collect()).await;
        self.update_root(&entries.pop().expect("the host answers each request"));
        let sync_queue = &mut *self.sync_queue.borrow_mut();
        sync_queue.config_checked_at_ms = self.now();
        for ((file, cached_stat), entry) in ConfigFile::ALL.into_iter().zip(&mut sync_queue.config_stats).zip(entries) {
            let stat = (entry.kind == EntryKind::File).then_some(entry.stat);
            if entry.bytes.is_some() || stat.is_none() != cached_stat.is_none() {
                self.vault.borrow_mut().config.set(file, entry.bytes);
            }
            *cached_stat = stat;
        }
    }
}

/// Builds a request for the bytes of a note, or for only the stat of an attachment.
pub(super) fn build_read_request(path: &str, cached_stat: Option<FileStat>) -> ReadRequest {
    ReadRequest {
        path: path.to_owned(),
        max_bytes: if path::format(path).is_some() { MAX_FILE_BYTES } else { 0 },
        known: cached_stat,
    }
}
