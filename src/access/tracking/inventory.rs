//! Records the identity and content hash of each file in the catalogue, and detects changes since the last scan.

use std::cell::OnceCell;
use std::rc::{Rc, Weak};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64, xxh3_64_with_seed};

use super::sketch::Sketch;
use crate::host::{Entry, EntryKind, FileStat};
use crate::note::Note;
use crate::vault::{Contents, File, Vault, path};

/// Shorter text is too common to identify a note, so it is hashed together with the file name.
const MIN_DISTINCTIVE_BYTES: usize = 8;

/// A fingerprint identifies a file after a rename. A field is `None` if it is unknown, or if the file is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub identity: Option<u64>,
    pub hash: Option<u64>,
}

impl Fingerprint {
    /// Identities and hashes are both 64-bit hashes, so they can share one table.
    pub fn list_keys(self) -> impl Iterator<Item = u64> {
        self.identity.into_iter().chain(self.hash)
    }
}

/// Hashes the inode number with the creation time, because file systems reuse inode numbers.
pub fn compute_identity(inode: f64, created_ms: f64) -> Option<u64> {
    (inode != 0.0).then(|| xxh3_64_with_seed(&inode.to_le_bytes(), created_ms as u64))
}

/// Ignores line endings. A file whose text is not loaded is hashed by name and size.
fn compute_content_hash(file: &File) -> Option<u64> {
    let name = path::name(&file.key).as_bytes();
    let Some(note) = file.note() else {
        return (file.stat.size > 0.0 && !is_unread(file)).then(|| xxh3_64_with_seed(name, file.stat.size as u64));
    };
    let text = note.text().trim();
    let mut hasher = Xxh3Default::new();
    text.split('\r').for_each(|prefix| hasher.update(prefix.as_bytes()));
    if text.len() < MIN_DISTINCTIVE_BYTES {
        hasher.update(&xxh3_64(name).to_le_bytes());
    }
    (!text.is_empty()).then(|| hasher.digest())
}

/// Returns true for a note that is listed and not read yet.
pub fn is_unread(file: &File) -> bool {
    file.format.is_some() && matches!(file.contents, Contents::NotLoaded)
}

pub struct ScannedFile {
    pub path: Rc<str>,
    pub key: Rc<str>,
    pub fingerprint: Fingerprint,
    /// This is true if a client wrote this version. Its content is then never matched: that would be an oracle for
    /// hidden text.
    pub is_client_written: bool,
    stat: FileStat,
    note: Option<Weak<Note>>,
    sketch: OnceCell<Sketch>,
    pub is_unread: bool,
    /// This is the number of the last scan that found the file.
    scan_number: u64,
}

impl ScannedFile {
    /// Computes the sketch on first use. It is empty if the file's text is not loaded.
    pub fn get_sketch(&self) -> &Sketch {
        let note = self.note.as_ref().and_then(Weak::upgrade);
        self.sketch.get_or_init(|| note.map(|note| Sketch::compute(note.text())).unwrap_or_default())
    }
}

#[derive(Default)]
pub struct Changes {
    /// These files are new, renamed or modified.
    pub paths: Vec<Rc<str>>,
    /// This is true if a file or directory was added, renamed or removed.
    pub is_structural: bool,
}

#[derive(Default)]
pub struct Inventory {
    /// The vector is indexed by `FileId`.
    files: Vec<Option<ScannedFile>>,
    directory_identities: FxHashMap<String, Option<u64>>,
    client_written_paths: FxHashSet<String>,
    paths_revision: u64,
    scan_number: u64,
    has_content_changes: bool,
    has_directory_changes: bool,
}

impl Inventory {
    pub fn record_entry(&mut self, entry: &Entry) {
        if entry.kind == EntryKind::Folder {
            let identity = compute_identity(entry.stat.inode, entry.stat.created);
            self.has_directory_changes |=
                self.directory_identities.insert(entry.path.clone(), identity) != Some(identity);
        } else if entry.kind == EntryKind::Missing {
            self.has_directory_changes |= self.directory_identities.remove(&entry.path).is_some();
        }
        let is_unchanged_note =
            entry.kind == EntryKind::File && entry.bytes.is_none() && path::format(&entry.path).is_some();
        self.has_content_changes |= !is_unchanged_note;
    }

    pub fn record_client_write(&mut self, path: &str) {
        self.client_written_paths.insert(path.to_owned());
        self.has_content_changes = true;
    }

    pub fn get_directory_identity(&self, directory: &str) -> Option<u64> {
        *self.directory_identities.get(directory)?
    }

    pub fn get(&self, file: &File) -> Option<&ScannedFile> {
        self.files.get(file.id.index())?.as_ref()
    }

    pub fn files(&self) -> impl Iterator<Item = &ScannedFile> {
        self.files.iter().flatten()
    }

    pub fn has_unread_files(&self) -> bool {
        self.files().any(|file| file.is_unread)
    }

    pub fn is_stale(&self, vault: &Vault) -> bool {
        self.has_content_changes || self.paths_revision != vault.paths_revision
    }

    /// Compares every file with its last scan, and hashes those that changed.
    pub fn scan(&mut self, vault: &Vault) -> Changes {
        let mut changes = Changes { is_structural: std::mem::take(&mut self.has_directory_changes), paths: Vec::new() };
        self.has_content_changes = false;
        self.paths_revision = vault.paths_revision;
        self.scan_number += 1;
        let client_written_paths = std::mem::take(&mut self.client_written_paths);
        for file in vault.list_files("") {
            if self.files.len() <= file.id.index() {
                self.files.resize_with(file.id.index() + 1, || None);
            }
            let slot = &mut self.files[file.id.index()];
            let has_same_path = slot.as_ref().is_some_and(|scanned| scanned.path == file.path);
            if let Some(scanned) = slot
                && has_same_path
                && (scanned.stat, scanned.is_unread) == (file.stat, is_unread(file))
                && scanned.note.as_ref().map(Weak::as_ptr) == file.note().map(Rc::as_ptr)
            {
                scanned.scan_number = self.scan_number;
                continue;
            }
            let identity = compute_identity(file.stat.inode, file.stat.created);
            *slot = Some(ScannedFile {
                path: file.path.clone(),
                key: file.key.clone(),
                fingerprint: Fingerprint { identity, hash: compute_content_hash(file) },
                is_client_written: path::ancestors(&file.path)
                    .chain([&*file.path])
                    .any(|prefix| client_written_paths.contains(prefix)),
                stat: file.stat,
                note: file.note().map(Rc::downgrade),
                sketch: OnceCell::new(),
                is_unread: is_unread(file),
                scan_number: self.scan_number,
            });
            changes.paths.push(file.path.clone());
            changes.is_structural |= !has_same_path;
        }
        for slot in &mut self.files {
            changes.is_structural |= slot.take_if(|scanned| scanned.scan_number != self.scan_number).is_some();
        }
        changes
    }
}
