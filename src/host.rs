//! The core's interface to its environment. The core does no I/O and reads no clock: a [`Host`] does.
//!
//! Paths are relative to the vault, with forward slashes; the vault's root is the empty path.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tsify::Tsify;

pub trait Clock {
    /// Returns the current time in milliseconds since the Unix epoch.
    fn now(&self) -> f64;

    /// Returns the offset of local time from UTC at `timestamp_ms`, in minutes.
    fn utc_offset(&self, timestamp_ms: f64) -> i32;
}

pub trait Host: Clock {
    /// Reports the `path` that is about to be parsed, or `None` afterwards, so that a crash can be attributed to a
    /// file.
    fn report_parsing(&self, path: Option<&str>);

    /// Returns the direct children of `directories`, without their bytes. The host then watches these directories.
    fn list(&self, directories: Vec<String>) -> impl Future<Output = Vec<Entry>>;

    /// Returns one entry for each request, in order, after saving any open editor of that file. The I/O starts at the
    /// call, not at the first poll, so that the core can read ahead.
    fn read(&self, requests: Vec<ReadRequest>) -> impl Future<Output = Vec<Entry>>;

    /// Returns one response for each request, in order.
    fn send_requests(&self, requests: Vec<HostRequest>) -> impl Future<Output = Vec<HostResult>>;

    /// Applies `steps` in order until one fails, under the vault's cross-process lock.
    fn apply(&self, steps: Vec<Step>) -> impl Future<Output = ApplyResult>;
}

/// The options with which an engine is constructed.
#[derive(Clone, Debug, Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct EngineOptions {
    pub vault_name: String,
    pub vault_path: String,
    /// The absolute path of the vault's state directory, for messages to the owner.
    pub state_directory: String,
    pub config_dir: String,
    /// The app's language, such as `en` or `pt-BR`.
    pub language: String,
    /// This field is true if Obsidian is the host.
    pub in_app: bool,
    /// The paths of the files that crashed the parser of an earlier core instance.
    pub skip: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum EntryKind {
    File,
    Folder,
    /// A file whose contents are only in cloud storage. Its path is the file's own, not that of its placeholder.
    Evicted,
    /// A symbolic link, a path through one, or a non-canonical form that the file system accepts. See [`Entry::real`].
    Link,
    /// A file that the host has no permission to read.
    Denied,
    /// The path does not exist, or is neither a file nor a directory.
    #[default]
    Missing,
}

/// The file system entry at a path.
#[derive(Clone, Debug, Default, Deserialize, Tsify)]
pub struct Entry {
    pub path: String,
    pub kind: EntryKind,
    #[serde(default)]
    pub stat: FileStat,
    /// The vault path to which a link resolves. It is absent if the target is outside the vault.
    #[tsify(optional)]
    pub real: Option<String>,
    #[serde(default, with = "serde_bytes")]
    #[tsify(optional, type = "Uint8Array")]
    pub bytes: Option<Vec<u8>>,
}

impl Entry {
    pub fn is_file_within(&self, max_bytes: u32) -> bool {
        self.kind == EntryKind::File && self.stat.size <= max_bytes.into()
    }
}

/// A file's size in bytes, and its times in milliseconds since the Unix epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
pub struct FileStat {
    pub size: f64,
    pub modified: f64,
    pub created: f64,
    /// With `created`, it identifies a file or directory across renames. Zero if it is unknown.
    #[serde(default)]
    #[tsify(optional)]
    pub inode: f64,
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ReadRequest {
    pub path: String,
    /// The bytes of a larger file are omitted.
    pub max_bytes: u32,
    /// The bytes are omitted if the file's size and modification time still match this stat.
    #[tsify(optional)]
    pub known: Option<FileStat>,
}

/// A query or an action that only the host can perform. [`HostResponse`] has a variant for each kind.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Tsify)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum HostRequest {
    /// Returns the note in the active editor, if there is one.
    ActiveNote,
    /// Formats the local time `at` (`YYYY-MM-DDTHH:mm:ss.SSS`) with the `moment` format string `format`.
    FormatDate { at: String, format: String },
    /// Starts the download of an evicted file and waits briefly. Returns true if the download has completed.
    Download { path: String },
    /// Saves all open editors and reports all pending file events. Returns the notes that, according to the app, link
    /// to the file `path` or into the directory `path`.
    Linkers {
        #[tsify(optional)]
        path: Option<String>,
    },
    /// Returns the text of the file `name` in the state directory, if it exists.
    ReadState { name: String },
    /// Lists the files in the state directory whose names start with `prefix`.
    ListState { prefix: String },
    /// Responds after `milliseconds`, so that other calls can run in the meantime.
    Sleep { milliseconds: u32 },
    /// Shows `message` to the owner.
    Notify { message: String },
    /// Shows `message` to the owner, with a button that reloads the app.
    OfferReload { message: String },
    /// Extracts the text of the PDF at `path`.
    PdfText { path: String },
    /// Encodes the image at `path` as a JPEG of at most `max_bytes`, without modifying the file.
    #[serde(rename_all = "camelCase")]
    ScaleImage { path: String, max_file_bytes: u32, max_pixels: u32, max_bytes: u32 },
    /// Performs `action` in Obsidian. The response is null if Obsidian is not the host or the action failed.
    App { action: AppAction },
    /// Runs Obsidian's CLI binary with `args`, without a shell. The host serializes these runs.
    #[serde(rename_all = "camelCase")]
    RunBinary { args: Vec<String>, timeout_seconds: u32 },
}

impl HostRequest {
    /// Returns true if the request is an action, which a call may perform only once.
    pub fn is_action(&self) -> bool {
        matches!(self, HostRequest::RunBinary { .. } | HostRequest::App { action: AppAction::Open { .. } })
    }
}

/// The response to the [`HostRequest`] of the same kind.
#[derive(Clone, Debug, Deserialize, Tsify)]
#[serde(tag = "kind", content = "value", rename_all = "camelCase")]
pub enum HostResponse {
    ActiveNote(#[tsify(type = "ActiveNote | null | undefined")] Option<ActiveNote>),
    FormatDate(String),
    Download(bool),
    Linkers(Vec<String>),
    ReadState(#[tsify(type = "string | null | undefined")] Option<String>),
    ListState(Vec<StateEntry>),
    Sleep,
    Notify,
    OfferReload,
    PdfText(PdfText),
    ScaleImage(ScaledImage),
    App(#[tsify(type = "AppResponse | null | undefined")] Option<AppResponse>),
    RunBinary(ProcessResult),
}

/// The error describes why a response is malformed.
pub type HostResult = Result<HostResponse, String>;

impl HostResponse {
    /// Parses an object with the fields `kind` and `value`.
    pub fn parse(json: Value) -> HostResult {
        serde_json::from_value(json).map_err(|error| error.to_string())
    }
}

/// A file in the state directory, with its size in bytes.
#[derive(Clone, Debug, Deserialize, Tsify)]
pub struct StateEntry {
    pub name: String,
    pub size: f64,
}

/// The result of an [`AppAction`]. An empty list is always parsed as `Paths`.
#[derive(Clone, Debug, Deserialize, Tsify)]
#[serde(untagged)]
pub enum AppResponse {
    Opened(bool),
    Version(String),
    Paths(Vec<String>),
    Tabs(Vec<Tab>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Tsify)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum AppAction {
    /// Opens `path` and returns true. `pane` is `tab`, `split` or `window`.
    Open {
        path: String,
        #[tsify(optional)]
        pane: Option<String>,
    },
    /// Returns a [`Tab`] for each view.
    Tabs,
    /// Returns the paths of the recently opened files.
    Recents,
    Version,
}

#[derive(Clone, Debug, Deserialize, Tsify)]
pub struct Tab {
    /// The workspace area, which is `main` or `side`.
    pub area: String,
    /// The view's type.
    pub kind: String,
    #[tsify(optional)]
    pub path: Option<String>,
    #[tsify(optional)]
    pub id: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Tsify)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum ProcessResult {
    Missing,
    TimedOut,
    #[serde(rename_all = "camelCase")]
    Ended {
        exit_code: i32,
        stdout: String,
        stderr: String,
    },
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(tag = "kind", content = "action", rename_all = "camelCase")]
pub enum Step {
    Vault(FileAction),
    /// Applies the action in the state directory, which is outside the vault.
    State(FileAction),
    /// Reports a mismatch unless the state file `name` starts with `start`.
    Expect {
        name: String,
        start: String,
    },
    /// Reports a mismatch unless the existence of `path` equals `exists` and its contents equal `bytes`, if present.
    Verify {
        path: String,
        exists: bool,
        #[serde(with = "serde_bytes")]
        #[tsify(optional, type = "Uint8Array")]
        bytes: Option<Vec<u8>>,
    },
    /// Makes the contents of these files and the entries of these directories durable, as `fsync` does.
    /// The empty path is the root. A path with no entry is skipped.
    Flush {
        vault: Vec<String>,
        state: Vec<String>,
    },
    /// Atomically renames the state file `from` over the state file `to`.
    ReplaceState {
        from: String,
        to: String,
    },
    /// Sets whether the lock stays held for this core's next `apply`. The host releases an idle lock after a timeout.
    Lock {
        retain: bool,
    },
}

/// An action whose precondition fails has no effect and is reported as a mismatch.
#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum FileAction {
    /// Creates the directory and its ancestors, unless they exist.
    MakeFolder { path: String },
    /// Removes the directory if it exists and is empty.
    RemoveFolder { path: String },
    /// Creates the file. `path` must not exist.
    Create {
        path: String,
        #[serde(with = "serde_bytes")]
        #[tsify(type = "Uint8Array")]
        bytes: Vec<u8>,
    },
    /// Writes the file. If `expected` is absent, it need not exist. A `.json` file in the vault is replaced atomically.
    Write {
        path: String,
        #[serde(with = "serde_bytes")]
        #[tsify(optional, type = "Uint8Array")]
        expected: Option<Vec<u8>>,
        #[serde(with = "serde_bytes")]
        #[tsify(type = "Uint8Array")]
        bytes: Vec<u8>,
    },
    /// Renames a file or directory. `from` must exist, and no other entry may exist at `to`.
    Rename { from: String, to: String },
    /// Deletes the file. If `expected` is absent, it need not exist.
    Delete {
        path: String,
        #[serde(with = "serde_bytes")]
        #[tsify(optional, type = "Uint8Array")]
        expected: Option<Vec<u8>>,
    },
}

#[derive(Clone, Debug, Default, Deserialize, Tsify)]
pub struct ApplyResult {
    /// The vault's files that were created or written, without their bytes.
    pub written: Vec<Entry>,
    #[tsify(optional)]
    pub failure: Option<StepFailure>,
}

#[derive(Clone, Debug, Deserialize, Tsify)]
pub struct StepFailure {
    /// The index of the failed step.
    pub step: usize,
    /// This field is absent for a precondition mismatch.
    #[tsify(optional)]
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Tsify)]
pub struct ActiveNote {
    pub path: String,
    /// The cursor's line number, counted from 1.
    pub line: u32,
    #[tsify(optional)]
    pub selection: Option<Selection>,
    /// The files open in tabs.
    pub tabs: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Selection {
    pub from_line: u32,
    pub to_line: u32,
    pub text: String,
}

#[derive(Clone, Debug, Deserialize, Tsify)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum ScaledImage {
    Jpeg {
        base64: String,
        width: u32,
        height: u32,
    },
    /// The header declares more than `max_pixels`. Nothing was decoded.
    TooManyPixels {
        width: u32,
        height: u32,
    },
    /// The file is corrupt or in another format.
    Undecodable,
    /// The host's decoder did not run.
    Unavailable {
        reason: String,
    },
}

#[derive(Clone, Debug, Deserialize, Tsify)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum PdfText {
    Pages {
        pages: Vec<String>,
    },
    /// The PDF requires a password.
    Locked,
    Damaged,
}
