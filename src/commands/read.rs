//! Commands that read notes and attachments.

use super::image::load_image;
use super::prelude::*;
use crate::error::CallError;
use crate::framework::text_paging::{TextPage, TextPaging};
use crate::host::ActiveNote;
use crate::limits::{MAX_FILE_BYTES, MAX_PATHS_PER_READ, MAX_TEXT_CHARS};
use crate::note::canvas_document::CanvasDocument;
use crate::note::{Format, decode};
use crate::protocol::Content;
use crate::retrieval::embeds::expand_embeds;
use crate::retrieval::pdf::format_pdf_pages;
use crate::text::page::{find_truncation_offset, utf16_len};
use crate::text::{Span, line_number};
use crate::vault::Unreadable;
use crate::vault::media::Media;

/// A batch read reserves this many characters for the metadata of each file.
const METADATA_CHARS_PER_FILE: usize = 500;
const MAX_TABS: usize = 50;

#[derive(Deserialize, JsonSchema)]
pub struct ReadNote {
    path: Option<ClientPath>,
    /// Several notes, in place of path
    paths: Option<Vec<ClientPath>>,
    #[serde(flatten)]
    options: ReadOptions,
    #[serde(flatten)]
    paging: TextPaging,
}

#[derive(Default, Deserialize, JsonSchema)]
pub struct ReadOptions {
    /// Heading, Parent#Child, ^block, or PDF pages such as 3-5
    pub section: Option<String>,
    /// Write out embedded notes
    pub embeds: Option<bool>,
    /// A canvas's JSON
    pub raw: Option<bool>,
    /// A batch read omits the outline and the rows of embedded bases.
    #[serde(skip)]
    pub is_batch: bool,
    /// This many images share the reply of a batch read.
    #[serde(skip)]
    pub image_count: usize,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum ReadNoteOutput {
    Single(Box<ReadFileOutput>),
    Batch {
        notes: Vec<BatchItem>,
        #[serde(skip)]
        content: Vec<Content>,
    },
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum BatchItem {
    File {
        #[serde(flatten)]
        output: Box<ReadFileOutput>,
        /// Content blocks are numbered from 1, and the JSON object is the first.
        #[serde(rename = "block")]
        block_number: usize,
    },
    Error(CallError),
}

impl Output for ReadNoteOutput {
    fn get_path(&self) -> Option<&str> {
        match self {
            ReadNoteOutput::Single(output) => output.get_path(),
            ReadNoteOutput::Batch { .. } => None,
        }
    }

    fn get_paths_read(&self) -> Vec<String> {
        let get_item_path = |item: &BatchItem| match item {
            BatchItem::File { output, .. } => Some(output.header.path.clone()),
            BatchItem::Error(_) => None,
        };
        match self {
            ReadNoteOutput::Single(output) => output.get_paths_read(),
            ReadNoteOutput::Batch { notes, .. } => notes.iter().filter_map(get_item_path).collect(),
        }
    }

    fn take_content(&mut self) -> Vec<Content> {
        match self {
            ReadNoteOutput::Single(output) => output.take_content(),
            ReadNoteOutput::Batch { content, .. } => std::mem::take(content),
        }
    }
}

#[derive(Serialize)]
pub struct ReadFileOutput {
    #[serde(flatten)]
    header: FileHeader,
    /// The requested section starts on this line.
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    /// The value is `outline` if a canvas is rendered as an outline.
    #[serde(rename = "form", skip_serializing_if = "Option::is_none")]
    representation: Option<&'static str>,
    /// This field is present for attachments.
    #[serde(rename = "size", skip_serializing_if = "Option::is_none")]
    size_bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scaled_to: Option<String>,
    #[serde(rename = "pages", skip_serializing_if = "Option::is_none")]
    pdf_page_count: Option<usize>,
    #[serde(flatten)]
    page: TextPage,
    /// This field is present on the first page of a truncated note that has headings.
    #[serde(skip_serializing_if = "Option::is_none")]
    outline: Option<Value>,
}

impl ReadFileOutput {
    pub fn new(header: FileHeader, page: TextPage) -> ReadFileOutput {
        ReadFileOutput {
            header,
            line: None,
            representation: None,
            size_bytes: None,
            scaled_to: None,
            pdf_page_count: None,
            page,
            outline: None,
        }
    }
}

impl Output for ReadFileOutput {
    fn get_path(&self) -> Option<&str> {
        Some(&self.header.path)
    }

    fn take_content(&mut self) -> Vec<Content> {
        self.page.take_content()
    }
}

impl ReadCommand for ReadNote {
    type Output = ReadNoteOutput;

    fn run(self, view: VaultView) -> Result<ReadNoteOutput> {
        match (&self.path, self.paths.as_deref().unwrap_or_default()) {
            (Some(path), []) => {
                let output = read_file(view, view.resolve_file(path)?, &self.options, self.paging)?;
                Ok(ReadNoteOutput::Single(Box::new(output)))
            }
            (None, []) => fail!(InvalidArgument, "The argument `path` is missing."),
            (None, paths) if paths.len() <= MAX_PATHS_PER_READ => read_batch(view, paths, self.options, self.paging),
            (None, paths) => {
                fail!(TooLarge, "`paths` has {} entries; it takes at most {MAX_PATHS_PER_READ} notes.", paths.len())
            }
            (Some(_), _) => fail!(InvalidArgument, "Pass `path` or `paths`, not both."),
        }
    }
}

pub fn read_file(view: VaultView, file: &File, options: &ReadOptions, paging: TextPaging) -> Result<ReadFileOutput> {
    let section = options.section.as_deref().filter(|section| !section.is_empty());
    if file.format.is_none() {
        return read_attachment(view, file, section, options.image_count, paging);
    }
    let note = view.load_note(file)?;
    let mut output = ReadFileOutput::new(FileHeader::new(file, view), TextPage::default());
    output.header.version = Some(note.version());
    let mut span = Span::new(0, note.text().len());
    if let Some(section) = section {
        span = note.get_section_span(note.find_section(section)?);
        output.line = Some(line_number(note.text(), span.start()));
    }
    output.page = match note.format {
        // An invalid canvas is returned as raw text, so that the client can repair it.
        Format::Canvas
            if options.raw != Some(true)
                && let Ok(canvas) = CanvasDocument::parse(note.text()) =>
        {
            output.representation = Some("outline");
            paging.paginate(&canvas.render_outline(), "read_note")?
        }
        Format::Markdown if options.embeds == Some(true) => {
            paging.paginate(&expand_embeds(view, file, span)?, "read_note")?
        }
        _ => paging.paginate(&note.text()[span], "read_note")?,
    };
    if options.is_batch || paging.offset.unwrap_or(0) > 0 {
        return Ok(output);
    }
    if note.format == Format::Markdown {
        // The tables are inserted between the text and the truncation notice.
        let tables = crate::integrations::bases::render_embedded_bases(view, file, note, span)?
            .into_iter()
            .map(|text| Content::Text { text });
        output.page.content.splice(1..1, tables);
    }
    if output.page.next_offset.is_some() && !note.headings.is_empty() {
        output.outline = Some(note.build_short_outline());
    }
    Ok(output)
}

fn read_attachment(
    view: VaultView,
    file: &File,
    section: Option<&str>,
    image_count: usize,
    paging: TextPaging,
) -> Result<ReadFileOutput> {
    let mut output = ReadFileOutput::new(FileHeader::new(file, view), TextPage::default());
    output.size_bytes = Some(file.stat.size as u64);
    match Media::from_path(&file.path) {
        Media::Image(mime_type) => {
            let image = load_image(view, file, mime_type, image_count)?;
            output.scaled_to = image.scaled_dimensions.map(|(width, height)| format!("{width}x{height}"));
            output.page.content.push(image.content);
        }
        Media::Pdf => {
            let pages = view.read_pdf_pages(file)?;
            output.pdf_page_count = Some(pages.len());
            output.page = paging.paginate(&format_pdf_pages(&pages, section)?, "read_note")?;
        }
        Media::Binary => fail!(NotUtf8, "{} is neither text nor an image in a supported format.", file.path),
        Media::Text => {
            let text = decode(view.read_bytes(file, MAX_FILE_BYTES)?.to_vec())
                .map_err(|error| view.unreadable_error(file, Unreadable::NotUtf8(error)))?;
            output.page = paging.paginate(text.trim_start_matches('\u{feff}'), "read_note")?;
        }
    }
    Ok(output)
}

fn read_batch(
    view: VaultView,
    paths: &[ClientPath],
    options: ReadOptions,
    paging: TextPaging,
) -> Result<ReadNoteOutput> {
    let mut notes = Vec::new();
    let mut content = Vec::new();
    let mut truncated_count = 0;
    for (requested_path, result) in paths.iter().zip(read_within_budget(view, paths, options, paging)) {
        match catch_error(result)? {
            Ok(mut output) => {
                truncated_count += usize::from(output.page.next_offset.is_some());
                content.extend(output.take_content().into_iter().next());
                notes.push(BatchItem::File { output: Box::new(output), block_number: content.len() + 1 });
            }
            Err(mut error) => {
                error.details.shift_remove("outline");
                notes.push(BatchItem::Error(error.with_detail("path", requested_path.to_display_string())));
            }
        }
    }
    if truncated_count > 0 {
        let text =
            format!("[TRUNCATED: {truncated_count} of these notes. Call read_note with a path and its next_offset.]");
        content.push(Content::Text { text });
    }
    Ok(ReadNoteOutput::Batch { notes, content })
}

/// Returns one result for each of `paths`. Files are read by ascending size, so that unused quota goes to larger files.
fn read_within_budget(
    view: VaultView,
    paths: &[ClientPath],
    options: ReadOptions,
    paging: TextPaging,
) -> Vec<Result<ReadFileOutput>> {
    let files: Vec<Result<&File>> = paths.iter().map(|path| view.resolve_file(path)).collect();
    let image_count =
        files.iter().flatten().filter(|file| matches!(Media::from_path(&file.path), Media::Image(_))).count();
    let options = ReadOptions { is_batch: true, image_count, ..options };
    let mut indexed_files: Vec<_> = files.into_iter().enumerate().collect();
    indexed_files.sort_by_key(|(_, file)| file.as_ref().map_or(0, |file| file.stat.size as usize));
    let mut remaining_chars = paging.get_page_size().min(MAX_TEXT_CHARS - METADATA_CHARS_PER_FILE * paths.len());
    let mut indexed_results = Vec::new();
    for (index, file) in indexed_files {
        let quota = remaining_chars / (paths.len() - indexed_results.len());
        let result =
            file.and_then(|file| read_file(view, file, &options, TextPaging { max_chars: Some(quota), ..paging }));
        if let Ok(output) = &result
            && let Some(Content::Text { text }) = output.page.content.first()
        {
            remaining_chars = remaining_chars.saturating_sub(utf16_len(text));
        }
        indexed_results.push((index, result));
    }
    indexed_results.sort_by_key(|(index, _)| *index);
    indexed_results.into_iter().map(|(_, result)| result).collect()
}

#[derive(Deserialize, JsonSchema)]
pub struct GetActiveNote {}

#[derive(Serialize)]
pub struct GetActiveNoteOutput {
    #[serde(flatten)]
    header: FileHeader,
    line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    selection: Option<LineRange>,
    tabs: Vec<String>,
    #[serde(skip)]
    content: Vec<Content>,
}

#[derive(Serialize)]
struct LineRange {
    from_line: u32,
    to_line: u32,
}

impl Output for GetActiveNoteOutput {
    fn get_path(&self) -> Option<&str> {
        Some(&self.header.path)
    }

    fn take_content(&mut self) -> Vec<Content> {
        std::mem::take(&mut self.content)
    }
}

impl ReadCommand for GetActiveNote {
    type Output = GetActiveNoteOutput;

    fn run(self, view: VaultView) -> Result<GetActiveNoteOutput> {
        let (file, editor) = request_active_note(view)?;
        let version = view.load_note(file).ok().map(|note| note.version());
        let mut output = GetActiveNoteOutput {
            header: FileHeader { version, ..FileHeader::new(file, view) },
            line: editor.line,
            selection: None,
            tabs: editor.tabs.into_iter().filter(|tab| view.get_file(tab).is_some()).take(MAX_TABS).collect(),
            content: Vec::new(),
        };
        if let Some(selection) = editor.selection {
            output.selection = Some(LineRange { from_line: selection.from_line, to_line: selection.to_line });
            let (text, remainder) = selection.text.split_at(find_truncation_offset(&selection.text, MAX_TEXT_CHARS));
            output.content.push(Content::Text { text: text.to_owned() });
            if !remainder.is_empty() {
                let notice = format!("[TRUNCATED: {} more characters. Call read_note.]", remainder.chars().count());
                output.content.push(Content::Text { text: notice });
            }
        }
        Ok(output)
    }
}

/// Returns the file that is active in Obsidian and its editor state. A file that `view` hides is `not_found`.
pub fn request_active_note(view: VaultView<'_>) -> Result<(&File, ActiveNote)> {
    if !view.options().in_app {
        fail!(
            Unavailable,
            "This server reads a folder without Obsidian, so no note is active. Ask the user which note they mean."
        );
    }
    let editor = view.host().get_active_note()?.cloned();
    if let Some(editor) = editor
        && let Some(file) = view.get_file(&editor.path)
    {
        return Ok((file, editor));
    }
    fail!(NotFound, "No note is open in Obsidian. Ask the user which note they mean.")
}
