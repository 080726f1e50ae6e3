//! Time slices for scans of the whole vault.
//!
//! A command is synchronous, so a long scan would block every other call. Instead it stops at the end of its slice,
//! the engine lets other calls run, and the next run of the command reuses the results for the files already scanned.

use std::any::Any;
use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use crate::host::{Clock, FileStat};
use crate::limits::{MAX_SCAN_SLICE_MS, SCAN_TIMEOUT_MS};
use crate::vault::{File, FileId};

const INITIAL_SLICE_MS: f64 = 150.0;

/// The key is the scan's position among the scans of a run, and the file.
type ScanResults = FxHashMap<(usize, FileId), (FileStat, Box<dyn Any>)>;

/// Returns the predicate of an error message about a scan that has timed out.
pub fn format_time_limit() -> String {
    format!("ran for over {} s, or for over {} s in one step", SCAN_TIMEOUT_MS / 1000.0, MAX_SCAN_SLICE_MS / 1000.0)
}

/// The progress of one call's scans, across its runs.
#[derive(Default)]
pub struct ScanProgress {
    results: RefCell<ScanResults>,
    /// This field is `None` for a call that is not sliced.
    slice_ms: Option<f64>,
    elapsed_ms: f64,
    /// Results are saved only after the first interruption, so that a fast call has no overhead.
    saves_results: bool,
    run: RefCell<RunState>,
    scan_count: Cell<usize>,
}

#[derive(Default)]
struct RunState {
    is_interrupted: bool,
    has_saved: bool,
    is_waiting_for_host: bool,
}

impl ScanProgress {
    pub fn new_sliced() -> ScanProgress {
        ScanProgress { slice_ms: Some(INITIAL_SLICE_MS), ..ScanProgress::default() }
    }

    /// Marks later results of this run as provisional, since they may depend on a missing host response.
    pub fn mark_waiting_for_host(&self) {
        self.run.borrow_mut().is_waiting_for_host = true;
    }

    pub fn discard_results(&mut self) {
        self.results.get_mut().clear();
    }

    /// Ends a run. Returns true if it was interrupted and the call has time left for another.
    pub fn finish_run(&mut self) -> bool {
        let run = self.run.take();
        self.scan_count.set(0);
        let Some(slice_ms) = self.slice_ms.filter(|_| run.is_interrupted) else { return false };
        let is_stalled = self.saves_results && !run.has_saved && !run.is_waiting_for_host;
        if self.saves_results && !is_stalled {
            self.elapsed_ms += slice_ms;
        }
        self.saves_results = true;
        if is_stalled {
            self.slice_ms = Some(MAX_SCAN_SLICE_MS);
        }
        self.elapsed_ms < SCAN_TIMEOUT_MS && !(is_stalled && slice_ms == MAX_SCAN_SLICE_MS)
    }
}

/// The time slice of one run.
#[derive(Clone, Copy)]
pub struct TimeSlice<'a> {
    pub progress: &'a ScanProgress,
    pub clock: &'a dyn Clock,
    pub started_at_ms: f64,
}

impl<'a> TimeSlice<'a> {
    pub fn is_expired(self) -> bool {
        let is_expired = self.clock.now() - self.started_at_ms > self.progress.slice_ms.unwrap_or(SCAN_TIMEOUT_MS);
        self.progress.run.borrow_mut().is_interrupted |= is_expired;
        is_expired
    }

    pub fn begin_scan(self) -> Scan<'a> {
        Scan { progress: self.progress, id: self.progress.scan_count.replace(self.progress.scan_count.get() + 1) }
    }
}

/// One pass over the files, with a result of one type for each.
#[derive(Clone, Copy)]
pub struct Scan<'a> {
    progress: &'a ScanProgress,
    id: usize,
}

impl Scan<'_> {
    /// Returns the result of an earlier run for `file` if the file is unchanged, and otherwise calls `compute`.
    pub fn get_or_compute<T: Clone + 'static, E>(
        self,
        file: &File,
        compute: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let ScanProgress { results, run, saves_results, .. } = self.progress;
        if !saves_results {
            return compute();
        }
        if let Some((stat, result)) = results.borrow().get(&(self.id, file.id))
            && let Some(result) = result.downcast_ref::<T>().filter(|_| *stat == file.stat)
        {
            return Ok(result.clone());
        }
        let result = compute()?;
        let run = &mut *run.borrow_mut();
        if !run.is_interrupted && !run.is_waiting_for_host {
            results.borrow_mut().insert((self.id, file.id), (file.stat, Box::new(result.clone())));
            run.has_saved = true;
        }
        Ok(result)
    }
}
