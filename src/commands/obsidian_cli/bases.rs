//! The official commands for Bases.

use super::arguments::Args;
use super::output::format_list;
use super::writes::{open_if_requested, run_native_command};
use crate::access::check_name;
use crate::commands::prelude::*;
use crate::commands::write::create::CreateNote;
use crate::commands::write::impl_file_output;
use crate::integrations::bases::{Table, compute_note_defaults, load_base};
use crate::limits::MAX_TEXT_CHARS;
use crate::retrieval::files::list_files_by_extension;

/// Returns the argument `path` or `file`, or else the path of the active file.
fn get_base_path(view: VaultView, args: Args) -> Result<String> {
    match args.get_target() {
        Some(target) => Ok(target.to_owned()),
        None => Ok(args.resolve_file(view)?.path.to_string()),
    }
}

pub fn list_bases(view: VaultView, args: Args) -> Result<String> {
    Ok(format_list(args, list_files_by_extension(view, "", Some("base")).into_iter().map(|file| &*file.path)))
}

pub fn list_views(view: VaultView, args: Args) -> Result<String> {
    let (_, base) = load_base(view, &get_base_path(view, args)?)?;
    Ok(format_list(args, base.views.iter().map(|base_view| format!("{}\t{}", base_view.name, base_view.kind))))
}

pub fn query_base(view: VaultView, args: Args) -> Result<String> {
    let (file, base) = load_base(view, &get_base_path(view, args)?)?;
    let mut table = Table::new(&view, &base, args.get_text("view"), Some(file))?;
    Ok(table.render(args.get_text("format").unwrap_or("json"), usize::MAX, MAX_TEXT_CHARS)?)
}

#[derive(Serialize)]
pub struct BaseCreateOutput {
    #[serde(flatten)]
    file: FileHeader,
    /// This field is true if the new note passes the filters of the base's view.
    #[serde(rename = "in_view")]
    is_in_view: bool,
}

impl_file_output!(BaseCreateOutput);

pub fn create_note(writer: &mut VaultWriter, args: Args) -> Result<BaseCreateOutput> {
    let base_path = args.require_target()?;
    let view_name = args.get_text("view");
    let defaults = compute_note_defaults(writer.view(), base_path, view_name)?;
    let name = args.get_text("name").unwrap_or("Untitled");
    check_name(name)?;
    let paragraphs: Vec<_> =
        args.get_text("content").into_iter().chain(defaults.links.iter().map(String::as_str)).collect();
    let directory = defaults.directory.as_deref().unwrap_or("").trim_matches('/');
    let note_path = path::join(directory, &format!("{}.md", path::without_md(name)));
    let command =
        CreateNote { properties: Some(defaults.properties), ..CreateNote::new(&note_path, &paragraphs.join("\n\n")) };
    let header = run_native_command(writer, args.table, "create_note", command)?;

    let view = writer.view();
    let (file, base) = load_base(view, base_path)?;
    let is_in_view = Table::new(&view, &base, view_name, Some(file))?.rows.iter().any(|row| header.path == *row.path);
    open_if_requested(writer, args, &header);
    Ok(BaseCreateOutput { file: header, is_in_view })
}
