//! Commands that create notes: at a path, from a template, as a daily note, or as the inbox.

use chrono::{NaiveDate, NaiveDateTime};
use serde_json::Map;

use super::properties::convert_property_value;
use super::text::append_content;
use super::{build_file_header, get_non_empty, open_note};
use crate::access::open_or_create_note;
use crate::change::validation::{validate_edit, validate_frontmatter};
use crate::commands::prelude::*;
use crate::integrations::daily_notes::get_daily_note_path;
use crate::integrations::templates::{render_template, resolve_template};
use crate::note::Format;
use crate::note::splice::{Position, apply_splices};
use crate::text::Span;

const DEFAULT_INBOX: &str = "Inbox.md";

#[derive(Deserialize, JsonSchema)]
pub struct CreateNote {
    pub path: ClientPath,
    pub content: Option<String>,
    pub template: Option<ClientPath>,
    pub properties: Option<Map<String, Value>>,
    /// Needs confirm
    pub overwrite: Option<bool>,
    pub version: Option<String>,
}

/// Returns the text of the template `template_name` with its variables expanded for `title` and `date_time`.
fn instantiate_template(
    writer: &mut VaultWriter,
    template_name: &ClientPath,
    title: &str,
    date_time: NaiveDateTime,
) -> Result<String> {
    let view = writer.view();
    let note = view.load_note(resolve_template(view, template_name)?)?.clone();
    let text = render_template(view, note.text(), title, date_time)?;
    // The client controls `title`, so the trusted text is rendered without it.
    let trusted_text = render_template(view, note.text(), "", date_time)?;
    writer.trust_template(trusted_text);
    Ok(text)
}

/// Returns `text` with `properties` set in its frontmatter.
fn set_properties(text: String, properties: impl IntoIterator<Item = (String, Value)>) -> Result<String> {
    properties.into_iter().try_fold(text, |text, (name, value)| {
        let note = Note::parse(Format::Markdown, text);
        Ok(apply_splices(note.text(), note.set_property(&name, Some(&value))?).unwrap_or_default())
    })
}

/// Appends the body of `content` to `template_text`. The properties of `content` override those of the template.
fn merge_with_template(template_text: String, content: String) -> Result<String> {
    let template_note = Note::parse(Format::Markdown, template_text);
    let content_note = Note::parse(Format::Markdown, content);
    validate_frontmatter(&content_note)?;
    let content = content_note.text();
    let body = if content_note.frontmatter.error.is_some() { content } else { &content[content_note.body()] };
    let splices = if body.is_empty() { Vec::new() } else { vec![template_note.append(None, Position::End, body)] };
    let merged_text = apply_splices(template_note.text(), validate_edit(&template_note, splices)?);
    set_properties(merged_text.unwrap_or_default(), content_note.frontmatter.to_map())
}

impl CreateNote {
    /// Returns the arguments that create a note at `path` with `content`, without a template or properties.
    pub fn new(path: &str, content: &str) -> CreateNote {
        CreateNote {
            path: path.into(),
            content: Some(content.to_owned()),
            template: None,
            properties: None,
            overwrite: None,
            version: None,
        }
    }

    /// Combines `template`, `content` and `properties` into the text of the note at `note_path`.
    fn build_text(self, writer: &mut VaultWriter, note_path: &str) -> Result<String> {
        let mut text = self.content.unwrap_or_default();
        let properties = self.properties.unwrap_or_default();
        if path::format(note_path) != Some(Format::Markdown) && !properties.is_empty() {
            fail!(InvalidArgument, "`properties` requires a Markdown note, and {note_path} is not one.");
        }
        if let Some(template_name) = self.template.filter(|name| !name.to_display_string().is_empty()) {
            let title = path::name(path::without_md(note_path));
            let now = writer.view().now();
            text = merge_with_template(instantiate_template(writer, &template_name, title, now)?, text)?;
        }
        if properties.is_empty() {
            return Ok(text);
        }
        let note = Note::parse(Format::Markdown, text.clone());
        let mut converted_properties = Vec::new();
        for (name, value) in properties {
            let converted_value = convert_property_value(writer.view(), &note, &name, &value, None)?;
            converted_properties.push((name, converted_value.unwrap_or(value)));
        }
        set_properties(text, converted_properties)
    }
}

impl WriteCommand for CreateNote {
    type Output = FileHeader;

    const TIER: Tier = Tier::NeedsConfirmation;

    fn tier(&self) -> Tier {
        if self.overwrite == Some(true) { Tier::NeedsConfirmation } else { Tier::Standard }
    }

    fn run(self, writer: &mut VaultWriter) -> Result<FileHeader> {
        let view = writer.view();
        let existing_file = if self.overwrite == Some(true) { view.find_file_by_path(&self.path)? } else { None };
        let id = if let Some(file) = existing_file {
            let (id, note) = open_note(writer, file, self.version.as_deref())?;
            let note_path = writer.file(id).path.to_string();
            let text = self.build_text(writer, &note_path)?;
            writer.validate_new_text(&note_path, &text)?;
            writer.edit(id, vec![note.splice(Span::new(0, note.text().len()), &text)])?;
            id
        } else {
            let new_path = view.resolve_new_note_path(&self.path)?;
            let text = self.build_text(writer, new_path.as_str())?;
            writer.create(new_path, text)?
        };
        Ok(build_file_header(writer, id))
    }
}

/// Fails if `configured_path` is hidden from the client. The error names it by `description`, so as not to disclose it.
fn check_visible(view: VaultView, configured_path: &str, description: &str) -> Result<()> {
    if !view.is_unrestricted() && !view.is_path_visible(&format!("{}.md", path::without_md(configured_path))) {
        fail!(Forbidden, "{description} is not accessible to this client. Call vault_overview for its path rules.");
    }
    Ok(())
}

/// Returns the daily note for `date`. A missing note is created from the configured template.
pub fn open_daily_note(writer: &mut VaultWriter, date: NaiveDate) -> Result<FileId> {
    let view = writer.view();
    let note_path = get_daily_note_path(view, date)?;
    let date_time = date.and_time(view.now().time());
    let template_name = view.config().get_daily_note_settings()?.template.map(str::to_owned);
    open_or_create_note(writer, &note_path, |writer, title| {
        let Some(template_name) = template_name else { return Ok(String::new()) };
        let template_path = ClientPath::from(template_name.as_str());
        if resolve_template(writer.view(), &template_path).is_err() {
            check_visible(writer.view(), &template_name, "The template for daily notes")?;
        }
        instantiate_template(writer, &template_path, title, date_time)
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct AppendDaily {
    content: String,
    date: Option<DateArgument>,
    section: Option<String>,
}

impl WriteCommand for AppendDaily {
    type Output = FileHeader;

    fn run(self, writer: &mut VaultWriter) -> Result<FileHeader> {
        let date =
            DateArgument::resolve_optional_date(&self.date, writer.view(), "date")?.unwrap_or(writer.view().today());
        let id = open_daily_note(writer, date)?;
        append_content(writer, id, &self.content, get_non_empty(&self.section), Position::End)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Capture {
    content: String,
}

impl WriteCommand for Capture {
    type Output = FileHeader;

    fn run(self, writer: &mut VaultWriter) -> Result<FileHeader> {
        if self.content.trim().is_empty() {
            fail!(InvalidArgument, "`content` is empty.");
        }
        let view = writer.view();
        let line = format!("- {} {}", view.now().format("%Y-%m-%d %H:%M"), self.content);
        let find_default_inbox = || view.resolve_file(&DEFAULT_INBOX.into()).map_or(DEFAULT_INBOX, |file| &file.path);
        let inbox_path = get_non_empty(&view.preferences().inbox).unwrap_or_else(find_default_inbox);
        check_visible(view, inbox_path, "The inbox")?;
        let inbox_path = ClientPath::from(inbox_path);
        let id = open_or_create_note(writer, &inbox_path, |_, _| Ok(String::new()))?;
        append_content(writer, id, &line, None, Position::End)
    }
}
