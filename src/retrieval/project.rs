//! Detects project directories, and finds their names in a question.

use std::ops::Range;

use serde_json::Value;

use super::split_words;
use crate::access::VaultView;
use crate::access::interrupt::Result;
use crate::note::frontmatter::{as_items, format_value};
use crate::text::fold::{keys_equal, normalize_key};
use crate::vault::{File, path};

const MARKER_TITLES: [&str; 6] =
    ["implementation plan", "project", "projekt", "project plan", "decisions", "decision log"];

/// Returns true if `directory` is listed in the settings, is in a project container, or contains a marker note.
pub fn is_project(view: VaultView, directory: &str) -> bool {
    let has_marker = || view.list_files(directory).any(|file| path::parent(&file.path) == directory && is_marker(file));
    let is_eligible = |candidate: &str| {
        !candidate.is_empty() && !is_project_container(candidate) && !view.config().is_template(candidate)
    };
    let is_declared = |candidate: &str| {
        is_listed(candidate, view.preferences().projects.as_deref().unwrap_or(""))
            || (is_project_container(path::parent(candidate)) && is_eligible(candidate))
    };
    // A marker in a subdirectory of a declared project, such as `docs`, does not define a second project.
    is_declared(directory) || (is_eligible(directory) && !path::ancestors(directory).any(is_declared) && has_marker())
}

pub fn list_projects<'a>(view: VaultView<'a>) -> impl Iterator<Item = &'a str> {
    view.list_directories("").filter(move |directory| is_project(view, directory))
}

/// Returns the innermost project directory that contains `file`.
pub fn find_enclosing_project<'a>(view: VaultView, file: &'a File) -> Option<&'a str> {
    path::ancestors(&file.path).find(|directory| is_project(view, directory))
}

/// Resolves `name` as a directory path, and otherwise as the name of exactly one project.
pub fn resolve_project<'a>(view: VaultView<'a>, name: &str) -> Result<&'a str> {
    view.resolve_directory(Some(&name.into())).or_else(|interrupt| {
        let name_words = split_words(name);
        let candidates: Vec<&str> = view
            .list_directories("")
            .filter(|directory| find_mention(directory, &name_words).is_some() && is_project(view, directory))
            .collect();
        match candidates[..] {
            [project] => Ok(project),
            _ => Err(interrupt.map_error(|error| error.with_candidates(candidates))),
        }
    })
}

/// Returns true for a directory such as `Projects` or `10 Projects`, whose subdirectories are projects.
fn is_project_container(directory: &str) -> bool {
    split_words(path::name(directory))
        .last()
        .is_some_and(|word| matches!(word.as_str(), "projects" | "projekte" | "projets" | "proyectos"))
}

/// Returns true if the tags, `type` property or title of `file` mark its directory as a project.
pub fn is_marker(file: &File) -> bool {
    let is_project_type = |value: &Value| {
        as_items(value)
            .iter()
            .any(|item| ["project", "projekt"].iter().any(|name| keys_equal(&format_value(item), name)))
    };
    file.note().is_some_and(|note| {
        note.tags.iter().any(|tag| keys_equal(&tag.name, "project"))
            || note.frontmatter.get("type").is_some_and(is_project_type)
            || (file.title().len() < 24 && MARKER_TITLES.contains(&split_words(file.title()).join(" ").as_str()))
    })
}

/// Returns true if a line of `setting` matches `directory`. A line that ends in `/*` matches each subdirectory.
fn is_listed(directory: &str, setting: &str) -> bool {
    let matches_directory = |line: &str| match line.strip_suffix("/*") {
        Some(parent) => keys_equal(parent, path::parent(directory)),
        None => keys_equal(line, directory),
    };
    setting.lines().map(|line| line.trim().trim_matches('/')).filter(|line| !line.is_empty()).any(matches_directory)
}

/// Returns the range of `question_words` that equals the name of `directory`.
///
/// If the name starts with a code such as `PRJ-002`, the code or the remainder also matches.
pub fn find_mention(directory: &str, question_words: &[String]) -> Option<Range<usize>> {
    let name = normalize_key(path::name(directory));
    if name.is_ascii() && !question_words.iter().any(|word| name.contains(word.as_str())) {
        return None;
    }
    let name_words = split_words(&name);
    let has_digit = |word: &String| word.contains(|character: char| character.is_ascii_digit());
    let code_length = name_words.iter().take(2).rposition(has_digit).map_or(0, |index| index + 1);
    let has_letters = |phrase: &&[String]| phrase.iter().any(|word| word.contains(char::is_alphabetic));
    let find_phrase = |phrase: &[String]| {
        let start = question_words.windows(phrase.len()).position(|window| window == phrase)?;
        Some(start..start + phrase.len())
    };
    let (code, remainder) = name_words.split_at(code_length);
    [&name_words[..], remainder, code].into_iter().filter(has_letters).find_map(find_phrase)
}
