//! Stores a summary in the summary directory of its source note's course.

use super::layout::{detect_directory_labels, detect_source_label, find_course_directory, sanitize_file_name};
use crate::access::interrupt::Result;
use crate::access::{ClientPath, VaultWriter, format_link};
use crate::text::fold::keys_equal;
use crate::vault::{File, FileId, path};

/// Creates a note that contains `summary` and links to `source_path`. Returns the new note's id.
pub fn save_summary(writer: &mut VaultWriter, source_path: &ClientPath, summary: &str) -> Result<FileId> {
    let view = writer.view();
    let source = view.resolve_file(source_path)?;
    let course_directory = find_course_directory(view, source);
    let title = path::stem(&source.path);
    let labels = detect_directory_labels(view, course_directory);
    let build_path = |name: &str| {
        let relative_path = format!("{}/{} {}.md", labels.summaries, sanitize_file_name(name), labels.summary);
        ClientPath::from(relative_path.as_str()).prepend_directory(course_directory)
    };
    // Sources with the same title, such as `Week 1/Notes` and `Week 2/Notes`, get separate summaries.
    let has_other_source = |existing_summary: &File| {
        let note = view.load_note(existing_summary).ok();
        let linked_file = note.and_then(|note| view.resolve_link(note.links.first()?, existing_summary));
        linked_file.is_some_and(|file| {
            file.id != source.id && file.id != existing_summary.id && keys_equal(path::stem(&file.path), title)
        })
    };
    let mut summary_path = build_path(title);
    if view.find_file_by_path(&summary_path)?.is_some_and(has_other_source) {
        let relative_path = source.path[course_directory.len()..].trim_start_matches('/');
        summary_path = build_path(&path::without_md(relative_path).replace('/', " "));
    }
    let new_path = view.resolve_new_note_path(&summary_path)?;
    let link = format_link(view, source, new_path.as_str(), "");
    let text = format!("# {title}\n\n{} {link}\n\n{}\n", detect_source_label(view, course_directory), summary.trim());
    writer.create(new_path, text)
}
