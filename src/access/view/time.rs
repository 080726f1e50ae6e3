//! Provides the call's timestamp, local time and the deadline of a scan.

use chrono::{DateTime, NaiveDate, NaiveDateTime, TimeDelta};

use super::{CallContext, VaultView};
use crate::access::interrupt::Result;
use crate::scan::TimeSlice;

impl<'a> VaultView<'a> {
    /// Formats `local_time` with the `moment` format string `format`.
    pub fn format_date(self, local_time: NaiveDateTime, format: &str) -> Result<&'a str> {
        self.host().format_date(local_time.format("%Y-%m-%dT%H:%M:%S%.3f").to_string(), format)
    }

    /// Converts `timestamp_ms` to local time.
    pub fn to_local_time(self, timestamp_ms: f64) -> NaiveDateTime {
        let offset = TimeDelta::minutes(self.context.clock.utc_offset(timestamp_ms).into());
        DateTime::from_timestamp_millis(timestamp_ms as i64)
            .and_then(|utc_time| utc_time.naive_utc().checked_add_signed(offset))
            .unwrap_or_default()
    }

    pub fn now(self) -> NaiveDateTime {
        self.to_local_time(self.context.timestamp_ms)
    }

    pub fn today(self) -> NaiveDate {
        self.now().date()
    }

    pub fn time_slice(self) -> TimeSlice<'a> {
        let CallContext { host_cache, clock, run_started_at_ms, .. } = *self.context;
        TimeSlice { progress: &host_cache.scan_progress, clock, started_at_ms: run_started_at_ms }
    }

    pub fn is_deadline_exceeded(self) -> bool {
        self.time_slice().is_expired()
    }
}
