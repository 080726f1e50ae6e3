//! An in-memory file system, clock and app. Clones share state, so a test can modify it without notifying the engine.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::future::ready;
use std::rc::Rc;

use chrono::NaiveDateTime;
use futures_lite::future::yield_now;
use serde_json::{Value, json};
use vaultwright::host::{
    AppAction, ApplyResult, Clock, Entry, EntryKind, FileStat, Host, HostRequest, HostResponse, HostResult,
    ReadRequest, Step,
};

use super::apply::Faults;
use super::power_cut::WriteCache;

/// The number of yields per sleep request. A concurrent `apply` call needs one yield.
const YIELDS_PER_SLEEP: usize = 50;

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    File(Vec<u8>),
    Folder,
    /// A cloud placeholder, with the bytes that a download returns.
    Evicted(Option<Vec<u8>>),
    /// A symbolic link, with its target path if the target is inside the vault.
    Link(Option<&'static str>),
}

#[derive(Default)]
pub(super) struct HostState {
    pub disk: BTreeMap<String, (Node, FileStat)>,
    /// The files in the state directory.
    pub state: BTreeMap<String, Vec<u8>>,
    pub faults: Faults,
    pub write_cache: Option<WriteCache>,
    ignores_case: bool,
    is_apply_paused: bool,
    is_root_missing: bool,
    unlistable_directories: Vec<String>,
    /// The unsaved editor text for each path.
    unsaved_texts: BTreeMap<String, String>,
    /// The path of a note that gets one more line on each access, and the remaining line count.
    continuous_edit: (String, usize),
    app_backlinks: Vec<String>,
    notices: Vec<String>,
    now: f64,
    last_inode: f64,
    clock_step_ms: f64,
    utc_offset: i32,
    active_note: Value,
    app_actions: Vec<AppAction>,
    spawned_arguments: Vec<Vec<String>>,
    process_result: Option<Value>,
}

#[derive(Clone, Default)]
pub struct MemoryHost(pub(super) Rc<RefCell<HostState>>);

/// Parses a UTC `time`, such as `2027-03-10T12:00:00`, into milliseconds since the Unix epoch.
pub fn parse_timestamp_ms(time: &str) -> f64 {
    time.parse::<NaiveDateTime>().unwrap().and_utc().timestamp_millis() as f64
}

impl MemoryHost {
    pub fn set_clock(&self, now: f64, utc_offset: i32) {
        let host_state = &mut *self.0.borrow_mut();
        (host_state.now, host_state.utc_offset) = (now, utc_offset);
    }

    /// Makes each clock read advance the clock by one second.
    pub fn enable_fast_clock(&self) {
        self.set_clock_step(1000.0);
    }

    /// Makes each clock read advance the clock by `milliseconds`.
    pub fn set_clock_step(&self, milliseconds: f64) {
        self.0.borrow_mut().clock_step_ms = milliseconds;
    }

    pub fn set_active_note(&self, response: Value) {
        self.0.borrow_mut().active_note = response;
    }

    /// While `is_paused` is true, `apply` does not start, as when another process holds the lock.
    pub fn pause_apply(&self, is_paused: bool) {
        self.0.borrow_mut().is_apply_paused = is_paused;
    }

    pub fn set_root_missing(&self, is_missing: bool) {
        self.0.borrow_mut().is_root_missing = is_missing;
    }

    pub fn deny_listing(&self, directory: &str) {
        self.0.borrow_mut().unlistable_directories.push(directory.into());
    }

    pub fn ignore_case(&self) {
        self.0.borrow_mut().ignores_case = true;
    }

    /// Sets the paths that the app returns for a backlink request.
    pub fn set_app_backlinks(&self, paths: &[&str]) {
        self.0.borrow_mut().app_backlinks = paths.iter().map(|&path| path.into()).collect();
    }

    /// Sets the unsaved editor text of `path`. It is saved when the core next accesses the file.
    pub fn set_unsaved_text(&self, path: &str, text: &str) {
        self.0.borrow_mut().unsaved_texts.insert(path.into(), text.into());
    }

    /// Appends the line `mine` to `path` on each of the next `line_count` accesses by the core.
    pub fn simulate_typing(&self, path: &str, line_count: usize) {
        self.0.borrow_mut().continuous_edit = (path.into(), line_count);
    }

    pub(super) fn save_editor(&self, path: &str) {
        let (edited_path, line_count) = self.0.borrow().continuous_edit.clone();
        if edited_path == path && line_count > 0 {
            self.simulate_typing(path, line_count - 1);
            self.write(path, [self.read_bytes(path).unwrap_or_default(), b"mine\n".into()].concat());
        }
        let unsaved_text = self.0.borrow_mut().unsaved_texts.remove(path);
        if let Some(text) = unsaved_text {
            self.write(path, text);
        }
    }

    /// Returns the notices that were displayed to the owner.
    pub fn notices(&self) -> Vec<String> {
        self.0.borrow().notices.clone()
    }

    /// Returns the arguments of each Obsidian CLI subprocess.
    pub fn spawned_arguments(&self) -> Vec<Vec<String>> {
        self.0.borrow().spawned_arguments.clone()
    }

    /// Sets the result of subsequent subprocesses. The default result has the output `done`.
    pub fn set_process_result(&self, result: Value) {
        self.0.borrow_mut().process_result = Some(result);
    }

    pub fn app_actions(&self) -> Vec<AppAction> {
        self.0.borrow().app_actions.clone()
    }

    /// Returns the contents of the state files, keyed by file name.
    pub fn read_state_files(&self) -> BTreeMap<String, String> {
        let host_state = self.0.borrow();
        host_state.state.iter().map(|(name, bytes)| (name.clone(), String::from_utf8_lossy(bytes).into())).collect()
    }

    pub fn write_state_file(&self, name: &str, text: &str) {
        self.0.borrow_mut().state.insert(name.into(), text.into());
    }

    /// Inserts `node` and its parent directories. Advances the clock by one second, so that each version of a file has
    /// a distinct modification time.
    pub fn insert_node(&self, path: &str, node: Node) {
        let host_state = &mut *self.0.borrow_mut();
        for (slash_index, _) in path.match_indices('/') {
            host_state.last_inode += 1.0;
            let stat = FileStat { inode: host_state.last_inode, ..FileStat::default() };
            host_state.disk.entry(path[..slash_index].to_owned()).or_insert((Node::Folder, stat));
        }
        let size = if let Node::File(bytes) = &node { bytes.len() as f64 } else { 0.0 };
        host_state.last_inode += 1.0;
        let (created, inode) = host_state
            .disk
            .get(path)
            .map_or((host_state.now, host_state.last_inode), |(_, stat)| (stat.created, stat.inode));
        host_state.disk.insert(path.to_owned(), (node, FileStat { size, modified: host_state.now, created, inode }));
        host_state.now += 1000.0;
    }

    pub fn write(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.insert_node(path, Node::File(bytes.into()));
    }

    /// Removes `path` recursively.
    pub fn remove(&self, path: &str) {
        self.0.borrow_mut().disk.retain(|entry_path, _| strip_directory_prefix(entry_path, path).is_none());
    }

    /// Renames `from` to `to`, overwriting `to` and preserving file metadata. Does nothing if `from` does not exist.
    pub fn rename(&self, from: &str, to: &str) {
        if from == to || !self.0.borrow().disk.contains_key(from) {
            return;
        }
        self.remove(to);
        self.insert_node(to, Node::Folder);
        let disk = &mut self.0.borrow_mut().disk;
        let moved: Vec<_> =
            disk.extract_if(.., |entry_path, _| strip_directory_prefix(entry_path, from).is_some()).collect();
        disk.extend(moved.into_iter().map(|(path, item)| (format!("{to}{}", &path[from.len()..]), item)));
    }

    fn handle_request(&self, request: HostRequest) -> Value {
        match request {
            HostRequest::ActiveNote => self.0.borrow().active_note.clone(),
            HostRequest::FormatDate { at, format } => {
                let tokens = [("YYYY", 0..4), ("MM", 5..7), ("DD", 8..10), ("HH", 11..13), ("mm", 14..16)];
                tokens.into_iter().fold(format, |text, (token, digits)| text.replace(token, &at[digits])).into()
            }
            HostRequest::Download { path } => {
                let node = self.0.borrow().disk.get(&path).cloned();
                let Some((Node::Evicted(Some(bytes)), _)) = node else { return false.into() };
                self.write(&path, bytes);
                true.into()
            }
            HostRequest::Linkers { path: None } => json!([]),
            HostRequest::Linkers { .. } => json!(self.0.borrow().app_backlinks),
            HostRequest::ReadState { name } => {
                json!(self.0.borrow().state.get(&name).map(|bytes| String::from_utf8_lossy(bytes)))
            }
            HostRequest::ListState { prefix } => {
                let host_state = self.0.borrow();
                let files = host_state.state.iter().filter(|(name, _)| name.starts_with(&prefix));
                files.map(|(name, bytes)| json!({ "name": name, "size": bytes.len() })).collect()
            }
            HostRequest::Sleep { milliseconds } => {
                self.0.borrow_mut().now += f64::from(milliseconds);
                Value::Null
            }
            HostRequest::Notify { message } | HostRequest::OfferReload { message } => {
                let host_state = &mut *self.0.borrow_mut();
                if !host_state.faults.has_crashed {
                    host_state.notices.push(message);
                }
                Value::Null
            }
            // A mock PDF contains the JSON result of the PDF.js text extraction.
            HostRequest::PdfText { path } => serde_json::from_slice(&self.read_bytes(&path).unwrap_or_default())
                .unwrap_or(json!({ "kind": "damaged" })),
            // A mock large image contains the JSON response of the image scaler, padded with spaces.
            HostRequest::ScaleImage { path, .. } => serde_json::from_slice(&self.read_bytes(&path).unwrap_or_default())
                .unwrap_or(json!({ "kind": "undecodable" })),
            HostRequest::App { action } => {
                let host_state = &mut *self.0.borrow_mut();
                host_state.app_actions.push(action.clone());
                // Every note is open in a tab.
                let notes = host_state.disk.keys().filter(|path| path.ends_with(".md"));
                match action {
                    AppAction::Open { .. } => true.into(),
                    AppAction::Tabs => {
                        notes.map(|path| json!({ "area": "main", "kind": "markdown", "path": path })).collect()
                    }
                    AppAction::Recents => notes.map(|path| json!(path)).collect(),
                    AppAction::Version => "1.12.7".into(),
                }
            }
            HostRequest::RunBinary { args, .. } => {
                let host_state = &mut *self.0.borrow_mut();
                host_state.spawned_arguments.push(args);
                let default_result = json!({ "kind": "ended", "exitCode": 0, "stdout": "done\n", "stderr": "" });
                host_state.process_result.clone().unwrap_or(default_result)
            }
        }
    }
}

/// Returns the suffix of `path` after `directory`, or `None` if `path` is neither `directory` nor a descendant.
pub(super) fn strip_directory_prefix<'a>(path: &'a str, directory: &str) -> Option<&'a str> {
    path.strip_prefix(directory).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl HostState {
    pub fn get_entry(&self, path: &str) -> Entry {
        let entry = Entry { path: path.to_owned(), ..Entry::default() };
        if self.is_root_missing {
            return entry;
        }
        if path.is_empty() {
            return Entry { kind: EntryKind::Folder, ..entry };
        }
        for end in path.match_indices('/').map(|(slash_index, _)| slash_index).chain([path.len()]) {
            if let Some((Node::Link(target), _)) = self.disk.get(&path[..end]) {
                let real = target.map(|target| format!("{target}{}", &path[end..]));
                return Entry { kind: EntryKind::Link, real, ..entry };
            }
        }
        match self.disk.get(path) {
            Some(&(Node::File(_), stat)) => Entry { kind: EntryKind::File, stat, ..entry },
            Some(&(Node::Evicted(_), stat)) => Entry { kind: EntryKind::Evicted, stat, ..entry },
            Some(&(_, stat)) => Entry { kind: EntryKind::Folder, stat, ..entry },
            None => {
                let matches_ignoring_case =
                    |entry_path: &&String| self.ignores_case && entry_path.eq_ignore_ascii_case(path);
                let Some(real) = self.disk.keys().find(matches_ignoring_case) else { return entry };
                Entry { kind: EntryKind::Link, real: Some(real.clone()), ..entry }
            }
        }
    }

    fn read(&self, request: &ReadRequest) -> Entry {
        let entry = self.get_entry(&request.path);
        let is_cached = request
            .known
            .is_some_and(|cached| (cached.size, cached.modified) == (entry.stat.size, entry.stat.modified));
        match self.disk.get(&request.path) {
            Some((Node::File(bytes), _)) if entry.is_file_within(request.max_bytes) && !is_cached => {
                Entry { bytes: Some(bytes.clone()), ..entry }
            }
            _ => entry,
        }
    }
}

impl Clock for MemoryHost {
    fn now(&self) -> f64 {
        let host_state = &mut *self.0.borrow_mut();
        host_state.now += host_state.clock_step_ms;
        host_state.now
    }

    fn utc_offset(&self, _timestamp: f64) -> i32 {
        self.0.borrow().utc_offset
    }
}

impl Host for MemoryHost {
    fn report_parsing(&self, _path: Option<&str>) {}

    fn list(&self, directories: Vec<String>) -> impl Future<Output = Vec<Entry>> {
        let host_state = self.0.borrow();
        let (denied, directories): (Vec<_>, Vec<_>) =
            directories.into_iter().partition(|directory| host_state.unlistable_directories.contains(directory));
        let denied = denied.into_iter().map(|path| Entry { path, kind: EntryKind::Denied, ..Entry::default() });
        let is_child = |path: &&String| {
            let parent = path.rsplit_once('/').map_or("", |(parent, _)| parent);
            directories.iter().any(|directory| directory == parent)
        };
        // The order is reversed to expose replies that depend on the listing order.
        ready(
            host_state
                .disk
                .keys()
                .rev()
                .filter(is_child)
                .map(|path| host_state.get_entry(path))
                .chain(denied)
                .collect(),
        )
    }

    fn read(&self, requests: Vec<ReadRequest>) -> impl Future<Output = Vec<Entry>> {
        requests.iter().for_each(|request| self.save_editor(&request.path));
        ready(requests.iter().map(|request| self.0.borrow().read(request)).collect())
    }

    fn send_requests(&self, requests: Vec<HostRequest>) -> impl Future<Output = Vec<HostResult>> {
        let yield_count = if matches!(requests[..], [HostRequest::Sleep { .. }]) { YIELDS_PER_SLEEP } else { 0 };
        async move {
            for _ in 0..yield_count {
                yield_now().await;
            }
            requests
                .into_iter()
                .map(|request| {
                    let kind = json!(request)["kind"].take();
                    HostResponse::parse(json!({ "kind": kind, "value": self.handle_request(request) }))
                })
                .collect()
        }
    }

    async fn apply(&self, steps: Vec<Step>) -> ApplyResult {
        // Yielding lets concurrent calls interleave.
        yield_now().await;
        while self.0.borrow().is_apply_paused {
            yield_now().await;
        }
        self.apply_steps(steps)
    }
}
