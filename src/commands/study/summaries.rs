//! Defines the summary commands. The client writes the summary; the commands return the source text and save the result.

use crate::commands::prelude::*;
use crate::framework::text_paging::{TextPage, TextPaging};
use crate::protocol::Content;
use crate::retrieval::pdf::format_pdf_pages;
use crate::study::layout::find_course_directory;
use crate::study::summaries::save_summary;
use crate::vault::media::Media;

#[derive(Deserialize, JsonSchema)]
pub struct GenerateSummary {
    note_path: ClientPath,
    #[serde(flatten)]
    paging: TextPaging,
}

#[derive(Serialize)]
pub struct GenerateSummaryOutput {
    #[serde(flatten)]
    header: FileHeader,
    #[serde(flatten)]
    metadata: SourceMetadata,
    #[serde(flatten)]
    page: TextPage,
}

#[derive(Serialize)]
#[serde(untagged)]
enum SourceMetadata {
    Pdf {
        #[serde(rename = "pages")]
        page_count: usize,
    },
    Note {
        course: Option<String>,
        #[serde(rename = "words")]
        word_count: usize,
        #[serde(rename = "headings")]
        heading_count: usize,
        outline: Value,
        #[serde(rename = "then")]
        next_step: &'static str,
    },
}

impl Output for GenerateSummaryOutput {
    fn get_path(&self) -> Option<&str> {
        self.header.get_path()
    }

    fn take_content(&mut self) -> Vec<Content> {
        self.page.take_content()
    }
}

impl ReadCommand for GenerateSummary {
    type Output = GenerateSummaryOutput;

    fn run(self, view: VaultView) -> Result<GenerateSummaryOutput> {
        let file = view.resolve_file(&self.note_path)?;
        let header = FileHeader::new(file, view);
        if Media::from_path(&file.path) == Media::Pdf {
            let pdf_pages = view.read_pdf_pages(file)?;
            let page = self.paging.paginate(&format_pdf_pages(&pdf_pages, None)?, "generate_summary")?;
            return Ok(GenerateSummaryOutput {
                header,
                metadata: SourceMetadata::Pdf { page_count: pdf_pages.len() },
                page,
            });
        }
        let note = view.load_note(file)?;
        let course_directory = find_course_directory(view, file);
        let metadata = SourceMetadata::Note {
            course: (!course_directory.is_empty()).then(|| course_directory.to_owned()),
            word_count: note.count_words_and_chars().0,
            heading_count: note.headings.len(),
            outline: note.build_short_outline(),
            next_step: "Write the summary from the text, and run save_summary.",
        };
        let page = self.paging.paginate(&note.text()[note.body()], "generate_summary")?;
        Ok(GenerateSummaryOutput { header, metadata, page })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct SaveSummary {
    note_path: ClientPath,
    summary: String,
}

impl WriteCommand for SaveSummary {
    type Output = FileHeader;

    fn run(self, writer: &mut VaultWriter) -> Result<FileHeader> {
        if self.summary.trim().is_empty() {
            fail!(InvalidArgument, "`summary` is empty.");
        }
        let summary_id = save_summary(writer, &self.note_path, &self.summary)?;
        Ok(FileHeader::with_version(writer.file(summary_id), writer.view()))
    }
}
