//! Evaluates queries. A [`bases::definition::Base`] is parsed and validated once. An [`evaluate::Evaluator`] evaluates
//! its expressions for each file and accesses the vault only through a [`DataSource`]. The [`table`] module filters,
//! sorts and groups the rows.

pub mod bases;
mod builtins;
mod duration;
pub mod evaluate;
mod functions;
mod methods;
mod operators;
pub mod table;
pub mod value;

use chrono::NaiveDateTime;

use crate::scan::TimeSlice;
use crate::vault::File;

/// Provides the clock and the files that are visible to one client.
pub trait DataSource<'a> {
    fn resolve(&self, link_path: &str, source_path: &str) -> Option<&'a File>;
    /// Returns the notes that link to `file`, sorted by path.
    fn find_linking_notes(&self, file: &'a File) -> Vec<&'a File>;
    fn is_text_property(&self, name: &str) -> bool;
    fn now(&self) -> NaiveDateTime;
    fn to_local_time(&self, epoch_millis: f64) -> NaiveDateTime;
    fn format_date(&self, date_time: NaiveDateTime, format: &str) -> &'a str;
    fn time_slice(&self) -> TimeSlice<'a>;
}
