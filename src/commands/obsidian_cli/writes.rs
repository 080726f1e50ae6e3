//! Official commands that change notes. They build on the native writes, so they support preview and undo.

use super::arguments::Args;
use crate::commands::prelude::*;
use crate::commands::write::create::{CreateNote, open_daily_note};
use crate::commands::write::moving::{DeleteNote, DeleteNoteOutput, MoveNote, MoveNoteOutput, RenameNote};
use crate::commands::write::properties::{RemoveProperty, SetProperty, SetPropertyOutput};
use crate::commands::write::text::{UpdateTask, UpdateTaskOutput, append_content};
use crate::commands::write::{Target, build_file_header, check_markdown, impl_file_output, open_note};
use crate::framework::arguments::{coerce, deserialize_arguments};
use crate::framework::table::CommandTable;
use crate::host::AppAction;
use crate::integrations::daily_notes::resolve_daily_note;
use crate::integrations::templates::{render_template, resolve_template};
use crate::note::Format;
use crate::note::section::Section;
use crate::note::splice::Position;
use crate::text::Span;

/// Runs `command` after checking its tier, and that the grant permits the native command `name`.
pub fn run_native_command<C: WriteCommand>(
    writer: &mut VaultWriter,
    table: CommandTable,
    name: &str,
    command: C,
) -> Result<C::Output> {
    table.find_or_suggest(name)?.check_permitted(writer.view().grant())?;
    writer.require_tier(command.tier())?;
    command.run(writer)
}

/// Returns a target with an exact path. The argument `path` is exact already; `file` is resolved like a wikilink.
fn resolve_exact_target(writer: &VaultWriter, args: Args) -> Result<Target> {
    let target = args.require_target()?;
    if args.get_text("path").is_some() {
        return Ok(Target::from_path(target));
    }
    Ok(Target::from_path(&writer.view().resolve_file(&target.into())?.path))
}

fn open_target_note(writer: &VaultWriter, args: Args) -> Result<FileId> {
    let file = writer.view().resolve_file(&args.require_target()?.into())?;
    let (id, _) = open_note(writer, file, None)?;
    Ok(id)
}

fn get_pane_type(args: Args<'_>) -> Option<&str> {
    args.get_text("paneType").or(args.has_flag("newtab").then_some("tab"))
}

/// Schedules `file` to be opened in the app after the change is applied.
fn schedule_open(writer: &mut VaultWriter, args: Args, file: &FileHeader) {
    let pane = get_pane_type(args).map(String::from);
    writer.schedule_app_action(AppAction::Open { path: file.path.clone(), pane });
}

/// Schedules `file` to be opened if `args` contains `open`, `newtab` or `paneType`.
pub fn open_if_requested(writer: &mut VaultWriter, args: Args, file: &FileHeader) {
    if args.has_flag("open") || get_pane_type(args).is_some() {
        schedule_open(writer, args, file);
    }
}

pub fn create_note(writer: &mut VaultWriter, args: Args) -> Result<FileHeader> {
    let note_path = match (args.get_text("path"), args.get_text("name")) {
        (Some(directory), Some(name)) if path::format(directory).is_none() => path::join(directory, name),
        (Some(note_path), _) | (None, Some(note_path)) => note_path.to_owned(),
        (None, None) => fail!(InvalidArgument, "`path` or `name` is required."),
    };
    let command = CreateNote {
        template: args.get_path("template"),
        overwrite: Some(args.has_flag("overwrite")),
        ..CreateNote::new(&note_path, args.get_text_or_empty("content"))
    };
    let header = run_native_command(writer, args.table, "create_note", command)?;
    open_if_requested(writer, args, &header);
    Ok(header)
}

/// Creates a note whose name starts with a timestamp, using the settings of the core plugin "Unique note creator".
pub fn create_unique_note(writer: &mut VaultWriter, args: Args) -> Result<FileHeader> {
    let view = writer.view();
    let settings = view.read_config_file("zk-prefixer.json")?;
    let timestamp =
        view.format_date(view.now(), Args { values: &settings, ..args }.get_text("format").unwrap_or("YYYYMMDDHHmm"))?;
    let file_name = match args.get_text("name") {
        Some(name) => format!("{timestamp} {name}.md"),
        None => format!("{timestamp}.md"),
    };
    let note_path = path::join(Args { values: &settings, ..args }.get_text_or_empty("folder"), &file_name);
    let template = match &settings["template"] {
        Value::Null => None,
        value => coerce(value.clone(), &json!({ "type": "string" }), "template")?.as_str().map(ClientPath::from),
    };
    let command = CreateNote { template, ..CreateNote::new(&note_path, args.get_text_or_empty("content")) };
    let header = run_native_command(writer, args.table, "create_note", command)?;
    open_if_requested(writer, args, &header);
    Ok(header)
}

/// Returns the span from the first non-blank line under `heading` to the end of its section, or `None` if it is blank.
fn find_section_text(note: &Note, heading: &str) -> Result<Option<Span>> {
    let Section::Heading(index) = note.find_section(heading)? else {
        fail!(InvalidArgument, "With `inline`, `heading` must name a heading, not a block.")
    };
    let body = note.get_section_body(index);
    let blank_lines = note.text()[body].split_inclusive('\n').take_while(|line| line.trim().is_empty());
    let start = body.start() + blank_lines.map(str::len).sum::<usize>();
    let end = body.end().min(note.find_append_offset());
    Ok((start < end).then(|| Span::new(start, end)))
}

/// Inserts the argument `content` at `position`. With the flag `inline`, it is joined to the adjacent line.
fn insert_content(writer: &mut VaultWriter, args: Args, id: FileId, position: Position) -> Result<FileHeader> {
    let note = writer.note(id);
    check_markdown(&note)?;
    let content = args.get_text_or_empty("content");
    let heading = args.get_text("heading");
    let inline_span = match heading {
        _ if !args.has_flag("inline") => None,
        Some(heading) => find_section_text(&note, heading)?,
        None => Some(Span::new(note.body().start(), note.find_append_offset().max(note.body().start()))),
    };
    let header = if let Some(span) = inline_span {
        let end = span.start() + note.text()[span].trim_end_matches(['\r', '\n']).len();
        let offset = if position == Position::Start { span.start() } else { end };
        let is_on_delimiter_line =
            offset > 0 && offset == note.body().start() && !note.text()[..offset].ends_with('\n');
        let splice = if is_on_delimiter_line {
            note.insert_lines(offset, content)
        } else {
            note.splice(Span::at(offset), content)
        };
        writer.edit(id, vec![splice])?;
        build_file_header(writer, id)
    } else {
        append_content(writer, id, content, heading, position)?
    };
    open_if_requested(writer, args, &header);
    Ok(header)
}

pub fn append_to_note(writer: &mut VaultWriter, args: Args) -> Result<FileHeader> {
    let id = open_target_note(writer, args)?;
    insert_content(writer, args, id, Position::End)
}

pub fn prepend_to_note(writer: &mut VaultWriter, args: Args) -> Result<FileHeader> {
    let id = open_target_note(writer, args)?;
    insert_content(writer, args, id, Position::Start)
}

pub fn open_daily_note_in_app(writer: &mut VaultWriter, args: Args) -> Result<FileHeader> {
    let id = open_daily_note(writer, writer.view().today())?;
    let header = build_file_header(writer, id);
    schedule_open(writer, args, &header);
    Ok(header)
}

pub fn append_to_daily_note(writer: &mut VaultWriter, args: Args) -> Result<FileHeader> {
    let id = open_daily_note(writer, writer.view().today())?;
    insert_content(writer, args, id, Position::End)
}

pub fn prepend_to_daily_note(writer: &mut VaultWriter, args: Args) -> Result<FileHeader> {
    let id = open_daily_note(writer, writer.view().today())?;
    insert_content(writer, args, id, Position::Start)
}

pub fn move_file(writer: &mut VaultWriter, args: Args) -> Result<MoveNoteOutput> {
    let target = resolve_exact_target(writer, args)?;
    run_native_command(writer, args.table, "move_note", MoveNote { target, to: args.get_text_or_empty("to").into() })
}

pub fn rename_file(writer: &mut VaultWriter, args: Args) -> Result<MoveNoteOutput> {
    let target = resolve_exact_target(writer, args)?;
    run_native_command(
        writer,
        args.table,
        "rename_note",
        RenameNote { target, name: args.get_text_or_empty("name").to_owned() },
    )
}

pub fn delete_file(writer: &mut VaultWriter, args: Args) -> Result<DeleteNoteOutput> {
    let is_permanent = args.has_flag("permanent");
    writer.require_tier(if is_permanent { Tier::Dangerous } else { Tier::NeedsConfirmation })?;
    let target = resolve_exact_target(writer, args)?;
    run_native_command(writer, args.table, "delete_note", DeleteNote { target, permanent: Some(is_permanent) })
}

pub fn set_property(writer: &mut VaultWriter, args: Args) -> Result<SetPropertyOutput> {
    let text = args.get_text_or_empty("value");
    let is_comma_separated = args.get_text("type") == Some("list") && !text.starts_with('[');
    let value = if is_comma_separated {
        text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect()
    } else {
        Value::from(text)
    };
    let command = SetProperty {
        path: Some(args.require_target()?.into()),
        paths: None,
        version: None,
        name: args.get_text_or_empty("name").to_owned(),
        value,
        r#type: deserialize_arguments(&args.values["type"])?,
        mode: None,
    };
    run_native_command(writer, args.table, "set_property", command)
}

pub fn remove_property(writer: &mut VaultWriter, args: Args) -> Result<FileHeader> {
    let target = resolve_exact_target(writer, args)?;
    let name = args.get_text_or_empty("name").to_owned();
    run_native_command(writer, args.table, "remove_property", RemoveProperty { target, name })
}

#[derive(Serialize)]
pub struct TaskOutput {
    #[serde(flatten)]
    file: UpdateTaskOutput,
    status: String,
}

impl_file_output!(TaskOutput);

pub fn update_task(writer: &mut VaultWriter, args: Args) -> Result<TaskOutput> {
    let view = writer.view();
    let (file, line) = match args.get_text("ref").and_then(|reference| reference.rsplit_once(':')) {
        Some((note_path, line)) => (view.resolve_file(&note_path.into())?, line.trim().parse().ok()),
        None if args.has_flag("daily") => (resolve_daily_note(view, view.today())?, args.parse_number("line")?),
        None => (view.resolve_file(&args.require_target()?.into())?, args.parse_number("line")?),
    };
    let Some(line) = line else { fail!(InvalidArgument, "`line`, or `ref` in the form path:line, is required.") };
    let note = view.load_note(file)?;
    let mut line_counter = LineCounter::new(note.text());
    let task = note.tasks.iter().find(|task| line_counter.line(task.mark.start()) == line);
    let current_status = task.map_or(' ', |task| task.status);
    let status = match args.get_text("status") {
        Some(status) => status.to_owned(),
        None if args.has_flag("done") || (args.has_flag("toggle") && current_status == ' ') => "done".to_owned(),
        None if args.has_flag("todo") || args.has_flag("toggle") => "todo".to_owned(),
        None => current_status.to_string(),
    };
    let command = UpdateTask { target: Target::from_path(&file.path), line, status: status.clone(), text: None };
    Ok(TaskOutput { file: run_native_command(writer, args.table, "update_task", command)?, status })
}

/// Appends the body of a template to a note, and adds the template's properties that the note lacks.
pub fn insert_template(writer: &mut VaultWriter, args: Args) -> Result<FileHeader> {
    let id = open_target_note(writer, args)?;
    let view = writer.view();
    let template_text = view.load_note(resolve_template(view, &args.get_text_or_empty("name").into())?)?.text();
    let rendered_text = render_template(view, template_text, writer.file(id).title(), view.now())?;
    let rendered_note = Note::parse(Format::Markdown, rendered_text);
    for (name, value) in rendered_note.frontmatter.properties.iter() {
        let note = writer.note(id);
        check_markdown(&note)?;
        if note.frontmatter.get(name).is_none() {
            writer.edit(id, note.set_property(name, Some(value))?)?;
        }
    }
    match &rendered_note.text()[rendered_note.body()] {
        "" => Ok(build_file_header(writer, id)),
        body => append_content(writer, id, body, None, Position::End),
    }
}
