//! Determines the directories and the language of a course's generated files.

use super::course_notes::is_course;
use super::{ENGLISH, GERMAN, LocalizedLabels};
use crate::access::VaultView;
use crate::text::fold::keys_equal;
use crate::vault::{File, path};

/// The name of the directory that contains a course's decks.
pub const FLASHCARDS: &str = "Flashcards";

/// Returns the course directory of `file`, or the empty string for a file in the vault root.
///
/// The default is the top-level directory, or the second level under a numbered directory such as `20 Areas`.
/// A deeper ancestor takes precedence if it contains a `Flashcards` directory or a course note.
pub fn find_course_directory<'a>(view: VaultView, file: &'a File) -> &'a str {
    let has_numeric_prefix = file
        .path
        .split_once(' ')
        .is_some_and(|(prefix, _)| !prefix.is_empty() && prefix.bytes().all(|byte| byte.is_ascii_digit()));
    let mut ancestors: Vec<&str> = path::ancestors(&file.path).collect();
    let default_index = ancestors.len().saturating_sub(if has_numeric_prefix { 2 } else { 1 });
    let is_course_directory = |directory: &&str| {
        view.has_directory(&path::join(directory, FLASHCARDS))
            || view.list_notes(directory).any(|(file, note)| path::parent(&file.path) == *directory && is_course(note))
    };
    ancestors.push("");
    ancestors[..default_index].iter().copied().find(is_course_directory).unwrap_or(ancestors[default_index])
}

pub fn has_ancestor_named(file: &File, name: &str) -> bool {
    path::ancestors(&file.path).any(|directory| keys_equal(path::name(directory), name))
}

/// Removes the characters that are invalid in a file name or a wikilink.
pub fn sanitize_file_name(name: &str) -> String {
    name.replace(|character| "*\"\\<>:|?#^[]".contains(character), "")
}

/// Returns the labels that a directory of the course uses or, as a fallback, any directory of the vault.
/// Obsidian's language breaks ties and is the default.
fn detect_labels(
    view: VaultView,
    course_directory: &str,
    is_used_in: impl Fn(&LocalizedLabels, &str) -> bool,
) -> &'static LocalizedLabels {
    let is_german = view.options().language.to_lowercase().starts_with("de");
    let candidates = if is_german { [&GERMAN, &ENGLISH] } else { [&ENGLISH, &GERMAN] };
    let find_labels = |scope| {
        candidates
            .into_iter()
            .find(|labels| view.list_directories(scope).any(|directory| is_used_in(labels, directory)))
    };
    find_labels(course_directory).or_else(|| find_labels("")).unwrap_or(candidates[0])
}

/// Returns the labels in the language of the existing summary directories.
pub fn detect_directory_labels(view: VaultView, course_directory: &str) -> &'static LocalizedLabels {
    detect_labels(view, course_directory, |labels, directory| keys_equal(path::name(directory), labels.summaries))
}

/// Returns the label that precedes source links in the existing decks and summaries.
pub fn detect_source_label(view: VaultView, course_directory: &str) -> &'static str {
    let is_used_in = |labels: &LocalizedLabels, directory: &str| {
        let is_output_directory = [FLASHCARDS, ENGLISH.summaries, GERMAN.summaries]
            .iter()
            .any(|name| keys_equal(path::name(directory), name));
        let line_prefix = format!("\n{} [[", labels.source);
        is_output_directory && view.list_notes(directory).any(|(_, note)| note.text().contains(&line_prefix))
    };
    detect_labels(view, course_directory, is_used_in).source
}
