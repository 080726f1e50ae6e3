//! Tests of the note parser and of structure-preserving edits.

mod parsing;
mod structure;
