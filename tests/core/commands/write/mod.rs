//! Tests of the write commands.

mod editing;
mod moving;
mod properties;
mod refactoring;
