//! Commands are synchronous and the host is not. A command therefore registers its dependencies, the engine fetches
//! them, and the command runs again. A [`HostCache`] holds the fetched data for the duration of one call.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::access::interrupt::{Interrupt, Result};
use crate::change::journal::StateFile;
use crate::error::ErrorCode;
use crate::host::{
    ActiveNote, AppAction, AppResponse, Entry, HostRequest, HostResponse, HostResult, PdfText, ProcessResult,
    ScaledImage, StateEntry,
};
use crate::limits::{MAX_IMAGE_BYTES, MAX_IMAGE_PIXELS};
use crate::scan::ScanProgress;

#[derive(Default)]
pub struct HostCache {
    /// The disk entry of each path that the call has checked or read.
    pub entries: FxHashMap<String, Entry>,
    pub responses: FxHashMap<HostRequest, HostResult>,
    /// The hidden notes that an earlier attempt of this call failed to write. The next plan leaves them unchanged.
    pub unwritable_paths: FxHashSet<String>,
    pub dependencies: RefCell<Dependencies>,
    pub scan_progress: ScanProgress,
}

/// The inputs that one run of a command used or is waiting for.
#[derive(Default)]
pub struct Dependencies {
    /// The paths that the run took from the catalogue. The reply is valid if the disk matches the catalogue at each.
    pub checks: Vec<String>,
    /// The paths to read, each with its size limit in bytes.
    pub reads: Vec<(String, u32)>,
    pub requests: Vec<HostRequest>,
    /// This field is true if the reply depends on every file's name.
    pub catalogue: bool,
    /// This field is true if the reply depends on every note's text.
    pub index: bool,
}

impl HostCache {
    /// Registers `path` for comparison with the disk after the run.
    pub fn register_check(&self, path: &str) {
        if !self.entries.contains_key(path) {
            self.dependencies.borrow_mut().checks.push(path.to_owned());
        }
    }

    /// Returns the entry at `path`, with its bytes unless it exceeds `max_bytes`. Suspends if it is not cached.
    pub fn read_entry(&self, path: &str, max_bytes: u32) -> Result<&Entry> {
        let is_complete = |entry: &&Entry| entry.bytes.is_some() || !entry.is_file_within(max_bytes);
        self.entries.get(path).filter(is_complete).ok_or_else(|| {
            self.dependencies.borrow_mut().reads.push((path.to_owned(), max_bytes));
            self.scan_progress.mark_waiting_for_host();
            Interrupt::Suspended
        })
    }

    pub fn client(&self) -> HostClient<'_> {
        HostClient(self)
    }

    fn get_response(&self, request: HostRequest) -> Result<&HostResponse> {
        match self.responses.get(&request) {
            Some(Ok(response)) => Ok(response),
            Some(Err(reason)) => Err(malformed_response_error(reason)),
            None => {
                self.dependencies.borrow_mut().requests.push(request);
                self.scan_progress.mark_waiting_for_host();
                Err(Interrupt::Suspended)
            }
        }
    }
}

fn malformed_response_error(reason: &str) -> Interrupt {
    ErrorCode::Internal.with_message(format!("The host's response is malformed: {reason}.")).into()
}

/// Returns the value of the response to `$request`, which must be of the variant `$kind`.
macro_rules! get_typed_response {
    ($client:expr, $kind:ident, $request:expr) => {
        match $client.0.get_response($request)? {
            HostResponse::$kind(value) => Ok(value),
            _ => Err(malformed_response_error(concat!("its kind is not ", stringify!($kind)))),
        }
    };
}

/// Provides one typed method for each [`HostRequest`] that a command may send. A method suspends the run until the
/// response is cached.
#[derive(Clone, Copy)]
pub struct HostClient<'a>(&'a HostCache);

impl<'a> HostClient<'a> {
    pub fn get_active_note(self) -> Result<Option<&'a ActiveNote>> {
        get_typed_response!(self, ActiveNote, HostRequest::ActiveNote).map(Option::as_ref)
    }

    pub fn format_date(self, local_time: String, format: &str) -> Result<&'a str> {
        let request = HostRequest::FormatDate { at: local_time, format: format.to_owned() };
        get_typed_response!(self, FormatDate, request).map(String::as_str)
    }

    /// Returns true if the download of the evicted file at `path` has completed.
    pub fn download_file(self, path: &str) -> Result<bool> {
        get_typed_response!(self, Download, HostRequest::Download { path: path.to_owned() }).copied()
    }

    /// Saves all open editors, and returns the paths of the notes that link to `path` according to the app.
    pub fn find_linking_notes(self, path: Option<String>) -> Result<&'a [String]> {
        get_typed_response!(self, Linkers, HostRequest::Linkers { path }).map(Vec::as_slice)
    }

    pub fn read_state_file(self, name: &str) -> Result<Option<&'a str>> {
        get_typed_response!(self, ReadState, HostRequest::ReadState { name: name.to_owned() }).map(Option::as_deref)
    }

    /// Returns the state files whose names start with `prefix`, newest first.
    pub fn list_state_files(self, prefix: &str) -> Result<Vec<StateFile>> {
        let request = HostRequest::ListState { prefix: prefix.to_owned() };
        get_typed_response!(self, ListState, request).map(|entries| sort_state_files(entries))
    }

    pub fn extract_pdf_text(self, path: &str) -> Result<&'a PdfText> {
        get_typed_response!(self, PdfText, HostRequest::PdfText { path: path.to_owned() })
    }

    pub fn scale_image(self, path: &str, max_bytes: u32) -> Result<&'a ScaledImage> {
        let request = HostRequest::ScaleImage {
            path: path.to_owned(),
            max_file_bytes: MAX_IMAGE_BYTES,
            max_pixels: MAX_IMAGE_PIXELS,
            max_bytes,
        };
        get_typed_response!(self, ScaleImage, request)
    }

    /// Returns `None` if there is no app or `action` failed.
    pub fn run_app_action(self, action: AppAction) -> Result<Option<&'a AppResponse>> {
        get_typed_response!(self, App, HostRequest::App { action }).map(Option::as_ref)
    }

    pub fn run_binary(self, args: Vec<String>, timeout_seconds: u32) -> Result<&'a ProcessResult> {
        get_typed_response!(self, RunBinary, HostRequest::RunBinary { args, timeout_seconds })
    }
}

/// Returns the files in `entries`, newest first. Their names sort by creation time.
pub fn sort_state_files(entries: &[StateEntry]) -> Vec<StateFile> {
    let mut files: Vec<StateFile> =
        entries.iter().map(|entry| StateFile { name: entry.name.clone(), size: entry.size }).collect();
    files.sort_by(|first, second| second.name.cmp(&first.name));
    files
}
