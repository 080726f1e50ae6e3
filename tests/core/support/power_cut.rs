//! A model of the system's write cache. A power cut keeps every flushed write and an arbitrary subset of the others.

use std::collections::{BTreeMap, BTreeSet};

use vaultwright::host::{FileAction, Step};

use super::host::{MemoryHost, Node, strip_directory_prefix};

const SECTOR_BYTES: usize = 512;

/// The inode of each file, and `None` for each directory. Paths start with `vault` or `state`.
type Namespace = BTreeMap<String, Option<usize>>;

#[derive(Clone)]
enum EntryChange {
    Add(String, Option<usize>),
    Remove(String),
    Rename(String, String),
}

#[derive(Default)]
struct Inode {
    flushed: Vec<u8>,
    cached: Vec<u8>,
}

#[derive(Default)]
pub struct WriteCache {
    initial: Namespace,
    current: Namespace,
    inodes: Vec<Inode>,
    /// Each change of the namespace, with the directories that must still be flushed to make it durable.
    log: Vec<(EntryChange, BTreeSet<String>)>,
    ignores_flushes: bool,
}

fn join(root: &str, path: &str) -> String {
    if path.is_empty() { root.to_owned() } else { format!("{root}/{path}") }
}

fn get_parent(path: &str) -> String {
    path.rsplit_once('/').unwrap().0.to_owned()
}

/// Applies `change` unless an entry that it depends on is missing.
fn apply_entry_change(namespace: &mut Namespace, change: &EntryChange) {
    match change {
        EntryChange::Add(path, inode) if namespace.contains_key(&get_parent(path)) => {
            namespace.insert(path.clone(), *inode);
        }
        EntryChange::Remove(path) => {
            namespace.retain(|entry_path, _| strip_directory_prefix(entry_path, path).is_none())
        }
        EntryChange::Rename(from, to) if namespace.contains_key(&get_parent(to)) => {
            let moved: Vec<_> =
                namespace.extract_if(.., |entry_path, _| strip_directory_prefix(entry_path, from).is_some()).collect();
            namespace.extend(moved.into_iter().map(|(path, inode)| (format!("{to}{}", &path[from.len()..]), inode)));
        }
        _ => {}
    }
}

impl WriteCache {
    /// Records a step that has succeeded.
    pub(super) fn record(&mut self, step: &Step) {
        match step {
            Step::Vault(action) => self.record_action("vault", action),
            Step::State(action) => self.record_action("state", action),
            Step::ReplaceState { from, to } => self.log(EntryChange::Rename(join("state", from), join("state", to))),
            Step::Flush { vault, state } if !self.ignores_flushes => {
                vault.iter().for_each(|path| self.flush(&join("vault", path)));
                state.iter().for_each(|path| self.flush(&join("state", path)));
            }
            _ => {}
        }
    }

    fn record_action(&mut self, root: &str, action: &FileAction) {
        match action {
            FileAction::MakeFolder { path } if !self.current.contains_key(&join(root, path)) => {
                self.log(EntryChange::Add(join(root, path), None));
            }
            FileAction::MakeFolder { .. } => {}
            FileAction::RemoveFolder { path } | FileAction::Delete { path, .. } => {
                let path = join(root, path);
                if self.current.keys().filter(|entry_path| strip_directory_prefix(entry_path, &path).is_some()).count()
                    == 1
                {
                    self.log(EntryChange::Remove(path));
                }
            }
            FileAction::Create { path, bytes } | FileAction::Write { path, bytes, .. } => {
                let path = join(root, path);
                if !self.current.contains_key(&path) {
                    self.inodes.push(Inode::default());
                    self.log(EntryChange::Add(path.clone(), Some(self.inodes.len() - 1)));
                }
                self.inodes[self.current[&path].unwrap()].cached.clone_from(bytes);
            }
            FileAction::Rename { from, to } => self.log(EntryChange::Rename(join(root, from), join(root, to))),
        }
    }

    fn log(&mut self, change: EntryChange) {
        apply_entry_change(&mut self.current, &change);
        let directories = match &change {
            EntryChange::Add(path, _) | EntryChange::Remove(path) => [get_parent(path)].into(),
            EntryChange::Rename(from, to) => [get_parent(from), get_parent(to)].into(),
        };
        self.log.push((change, directories));
    }

    fn flush(&mut self, path: &str) {
        match self.current.get(path) {
            Some(&Some(inode)) => self.inodes[inode].flushed = self.inodes[inode].cached.clone(),
            Some(None) => self.log.iter_mut().for_each(|(_, directories)| _ = directories.remove(path)),
            None => {}
        }
    }
}

/// Returns the bytes of `inode` that persist after a power loss. `choose(n)` selects one of `n` outcomes; outcome 0
/// discards the write. The app truncates a note before writing it, while a state file is overwritten without
/// truncation.
fn get_surviving_bytes(inode: &Inode, is_truncated: bool, choose: &mut impl FnMut(usize) -> usize) -> Vec<u8> {
    let Inode { flushed, cached } = inode;
    if flushed == cached {
        return flushed.clone();
    }
    let partial_length = cached.len() / 2 / SECTOR_BYTES * SECTOR_BYTES;
    let partial_length = if is_truncated { partial_length } else { partial_length.max(flushed.len()) };
    let mut bytes = flushed.clone();
    bytes.resize([flushed.len(), cached.len(), partial_length][choose(3)], 0);
    for (sector, new_sector) in bytes.chunks_mut(SECTOR_BYTES).zip(cached.chunks(SECTOR_BYTES)) {
        if choose(2) == 1 {
            sector.iter_mut().zip(new_sector).for_each(|(byte, new_byte)| *byte = *new_byte);
        }
    }
    bytes
}

impl MemoryHost {
    /// Makes all files durable, and caches later writes until they are flushed.
    pub fn start_write_cache(&self, ignores_flushes: bool) {
        let host_state = &mut *self.0.borrow_mut();
        let mut cache = WriteCache { ignores_flushes, ..WriteCache::default() };
        let vault = host_state.disk.iter().map(|(path, (node, _))| match node {
            Node::File(bytes) => (join("vault", path), Some(bytes)),
            _ => (join("vault", path), None),
        });
        let state = host_state.state.iter().map(|(name, bytes)| (join("state", name), Some(bytes)));
        for (path, bytes) in vault.chain(state).chain(["vault", "state"].map(|root| (root.to_owned(), None))) {
            cache.inodes.extend(bytes.map(|bytes| Inode { flushed: bytes.clone(), cached: bytes.clone() }));
            cache.initial.insert(path, bytes.map(|_| cache.inodes.len() - 1));
        }
        cache.current = cache.initial.clone();
        host_state.write_cache = Some(cache);
    }

    /// Loses unflushed writes: all of them for `seed` 0, and otherwise a pseudorandom subset.
    pub fn cut_power(&self, seed: u64) {
        let cache = self.0.borrow_mut().write_cache.take().unwrap();
        let mut random_state = seed;
        let mut choose = |count: usize| {
            random_state = random_state.wrapping_mul(0x5851_f42d_4c95_7f2d);
            (random_state >> 40) as usize % count
        };
        let mut namespace = cache.initial;
        for (change, unflushed_directories) in &cache.log {
            if unflushed_directories.is_empty() || choose(2) == 1 {
                apply_entry_change(&mut namespace, change);
            }
        }
        self.0.borrow_mut().disk.clear();
        self.0.borrow_mut().state.clear();
        for (path, inode) in namespace {
            let bytes =
                inode.map(|inode| get_surviving_bytes(&cache.inodes[inode], path.starts_with("vault"), &mut choose));
            match (path.split_once('/'), bytes) {
                (Some(("vault", path)), bytes) => self.insert_node(path, bytes.map_or(Node::Folder, Node::File)),
                (Some((_, name)), Some(bytes)) => _ = self.0.borrow_mut().state.insert(name.to_owned(), bytes),
                _ => {}
            }
        }
    }
}
