//! The commands of Obsidian's official CLI, under their official names. The [`table`] specifies where each one runs:
//! in process on top of the native commands, in the app through its public API, or in the official binary.

mod app;
mod arguments;
pub mod argv;
mod bases;
pub mod output;
mod reads;
pub mod subprocess;
pub mod table;
mod writes;
