//! Parses Obsidian Bases: the YAML definition, the expression syntax and references to files.

pub mod blocks;
pub mod definition;
pub mod note_defaults;
pub mod references;
pub mod syntax;
