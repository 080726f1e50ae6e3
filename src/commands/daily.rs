//! Commands that read daily notes and templates.

use super::prelude::*;
use super::read::{ReadFileOutput, ReadOptions, read_file};
use crate::framework::text_paging::TextPaging;
use crate::integrations::daily_notes::resolve_daily_note;
use crate::integrations::templates::{list_template_files, render_template, resolve_template};

#[derive(Deserialize, JsonSchema)]
pub struct ReadDaily {
    /// YYYY-MM-DD, yesterday or tomorrow
    date: Option<DateArgument>,
    section: Option<String>,
    #[serde(flatten)]
    paging: TextPaging,
}

impl ReadCommand for ReadDaily {
    type Output = ReadFileOutput;

    fn run(self, view: VaultView) -> Result<ReadFileOutput> {
        let date = DateArgument::resolve_optional_date(&self.date, view, "date")?.unwrap_or(view.today());
        let options = ReadOptions { section: self.section, ..ReadOptions::default() };
        read_file(view, resolve_daily_note(view, date)?, &options, self.paging)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ListTemplates {
    #[serde(flatten)]
    paging: Paging,
}

pub type ListTemplatesOutput = Page<TemplateItem>;

#[derive(Serialize)]
pub struct TemplateItem {
    name: String,
    path: String,
}

impl ReadCommand for ListTemplates {
    type Output = ListTemplatesOutput;

    fn run(self, view: VaultView) -> Result<ListTemplatesOutput> {
        Ok(self.paging.paginate("templates", &list_template_files(view)?, 200, |file| TemplateItem {
            name: file.title().to_owned(),
            path: file.path.to_string(),
        })?)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ReadTemplate {
    name: ClientPath,
    /// Fill in {{date}}, {{time}} and {{title}}
    resolve: Option<bool>,
    title: Option<String>,
    #[serde(flatten)]
    paging: TextPaging,
}

impl ReadCommand for ReadTemplate {
    type Output = ReadFileOutput;

    fn run(self, view: VaultView) -> Result<ReadFileOutput> {
        let file = resolve_template(view, &self.name)?;
        let source = view.load_note(file)?.text();
        let title = self.title.as_deref().unwrap_or("Untitled");
        let text = if self.resolve == Some(true) {
            render_template(view, source, title, view.now())?
        } else {
            source.to_owned()
        };
        Ok(ReadFileOutput::new(FileHeader::new(file, view), self.paging.paginate(&text, "read_template")?))
    }
}
