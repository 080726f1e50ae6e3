//! Evaluates bases against a [`VaultView`], and renders their views as text.

use chrono::NaiveDateTime;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::delimited::format_delimited_row;
use crate::access::VaultView;
use crate::access::interrupt::{Interrupt, Result, catch_error};
use crate::error::{CallError, fail};
use crate::note::frontmatter::{as_items, format_value};
use crate::note::{Format, Note};
use crate::query::DataSource;
use crate::query::bases::blocks::BaseBlocks;
use crate::query::bases::definition::{Base, BaseView};
use crate::query::bases::note_defaults::NoteDefaults;
use crate::query::evaluate::Evaluator;
use crate::scan::TimeSlice;
use crate::text::page::find_truncation_offset;
use crate::text::{Span, line_number};
use crate::vault::{File, path};

const MAX_EMBEDDED_BASES: usize = 4;
const MAX_EMBEDDED_ROWS: usize = 10;
const MAX_EMBEDDED_CHARS: usize = 1_400;
const MAX_UTF8_BYTES_PER_CHAR: usize = 4;

impl<'a> DataSource<'a> for VaultView<'a> {
    fn resolve(&self, link_path: &str, source_path: &str) -> Option<&'a File> {
        VaultView::resolve_link_path(*self, link_path, source_path)
    }

    fn find_linking_notes(&self, file: &'a File) -> Vec<&'a File> {
        let mut sources: Vec<&File> = self.find_backlinks(file).map(|(source, _)| source).collect();
        sources.sort_by_key(|&source| &source.path);
        sources.dedup_by_key(|source| source.id);
        sources
    }

    fn is_text_property(&self, name: &str) -> bool {
        self.config().get_property_type(name) == Some("text")
    }

    fn now(&self) -> NaiveDateTime {
        VaultView::now(*self)
    }

    fn to_local_time(&self, epoch_millis: f64) -> NaiveDateTime {
        VaultView::to_local_time(*self, epoch_millis)
    }

    /// Returns the empty string until the host has responded, so that a single run requests all dates.
    fn format_date(&self, date_time: NaiveDateTime, format: &str) -> &'a str {
        VaultView::format_date(*self, date_time, format).unwrap_or_default()
    }

    fn time_slice(&self) -> TimeSlice<'a> {
        VaultView::time_slice(*self)
    }
}

/// Resolves `base_path`, whose `.base` extension is optional, and parses the first base in that file.
pub fn load_base<'a>(view: VaultView<'a>, base_path: &str) -> Result<(&'a File, Base)> {
    let file_with_extension = match path::format(base_path) {
        Some(_) => None,
        None => view.resolve_file(&format!("{base_path}.base").as_str().into()).ok(),
    };
    let file = match file_with_extension {
        Some(file) => file,
        None => view.resolve_file(&base_path.into())?,
    };
    let blocks = BaseBlocks::from_note(view.load_note(file)?);
    let Some(&span) = blocks.spans.first() else {
        fail!(InvalidPath, "{} is not a base, and has no base code block. Run `bases` to list them.", file.path)
    };
    Ok((file, blocks.parse(span)?))
}

/// The result set of one view of a base. Cells are evaluated on demand.
pub struct Table<'a, 's> {
    evaluator: Evaluator<'a, 's>,
    base: &'a Base,
    view: &'a BaseView,
    pub rows: Vec<&'a File>,
}

pub struct RowGroup<'a> {
    /// The value of the `groupBy` property.
    pub value: Value,
    pub row_count: usize,
    pub summaries: Vec<ColumnSummary<'a>>,
}

pub struct ColumnSummary<'a> {
    pub heading: &'a str,
    pub name: &'a str,
    pub value: Value,
}

impl<'a, 's> Table<'a, 's> {
    pub fn new(
        vault: &'s VaultView<'a>,
        base: &'a Base,
        view_name: Option<&str>,
        this_file: Option<&'a File>,
    ) -> Result<Self, CallError> {
        let view = base.find_view(view_name)?;
        let mut evaluator = Evaluator::new(vault, base, this_file);
        let rows = evaluator.select_rows(base, view, vault.list_files(""))?;
        Ok(Table { evaluator, base, view, rows })
    }

    pub fn view_name(&self) -> &'a str {
        &self.view.name
    }

    pub fn list_headings(&self) -> Vec<&'a str> {
        self.view.columns.iter().map(|column| self.base.get_column_heading(column)).collect()
    }

    pub fn evaluate_row(&mut self, row: &'a File) -> Result<Vec<Value>, CallError> {
        self.view.columns.iter().map(|column| Ok(self.evaluator.evaluate_cell(row, column)?.to_json())).collect()
    }

    /// Returns the `groupBy` value of `row`, or `None` if the view is not grouped.
    pub fn evaluate_group(&mut self, row: &'a File) -> Result<Option<Value>, CallError> {
        let Some(group_by) = &self.view.group else { return Ok(None) };
        Ok(Some(self.evaluator.evaluate_cell(row, &group_by.key)?.to_json()))
    }

    /// Returns the first `max_groups` groups. The result is empty if the view is not grouped.
    pub fn compute_groups(&mut self, max_groups: usize) -> Result<Vec<RowGroup<'a>>, CallError> {
        let Some(group_by) = &self.view.group else { return Ok(Vec::new()) };
        let mut keyed_rows = Vec::with_capacity(self.rows.len());
        for &row in &self.rows {
            keyed_rows.push((self.evaluator.evaluate_cell(row, &group_by.key)?.to_group_key(), row));
        }
        let mut groups = Vec::new();
        for chunk in keyed_rows.chunk_by(|left, right| left.0 == right.0).take(max_groups) {
            let rows: Vec<&File> = chunk.iter().map(|(_, row)| *row).collect();
            let summaries = self.compute_summaries(&rows)?;
            let value = self.evaluator.evaluate_cell(rows[0], &group_by.key)?.to_json();
            groups.push(RowGroup { value, row_count: rows.len(), summaries });
        }
        Ok(groups)
    }

    pub fn compute_summaries(&mut self, rows: &[&'a File]) -> Result<Vec<ColumnSummary<'a>>, CallError> {
        let mut summaries = Vec::new();
        for (column, name) in &self.view.summaries {
            let value = self.evaluator.compute_summary(self.base, rows, column, name)?.to_json();
            summaries.push(ColumnSummary { heading: self.base.get_column_heading(column), name, value });
        }
        Ok(summaries)
    }

    /// Renders up to `max_rows` rows in `format`, which is `json`, `csv`, `tsv`, `md` or `paths`.
    /// Rendering stops once the text is certain to exceed `max_chars`; the caller truncates it.
    pub fn render(&mut self, format: &str, max_rows: usize, max_chars: usize) -> Result<String, CallError> {
        let format_row = |cells: Vec<Value>| match format {
            "md" => format_markdown_row(cells),
            _ => format_delimited_row(cells.into_iter().map(join_list_cell), format == "csv"),
        };
        let headings = self.list_headings();
        let json_keys = disambiguate_names(["path"].iter().chain(&headings).copied());
        let mut lines = Vec::new();
        if !matches!(format, "json" | "paths") {
            lines.push(format_row(headings.iter().map(|&heading| heading.into()).collect()));
        }
        if format == "md" {
            lines.push(format_row(vec!["---".into(); headings.len()]));
        }
        let mut byte_count = 0;
        for row in self.rows.clone().into_iter().take(max_rows) {
            let line = match format {
                "paths" => row.path.to_string(),
                "json" => {
                    let values = [json!(row.path)].into_iter().chain(self.evaluate_row(row)?);
                    json_keys.iter().zip(values).collect::<Value>().to_string()
                }
                _ => format_row(self.evaluate_row(row)?),
            };
            byte_count += line.len();
            lines.push(line);
            if byte_count > MAX_UTF8_BYTES_PER_CHAR * max_chars {
                break;
            }
        }
        Ok(if format == "json" { format!("[{}]", lines.join(",\n")) } else { lines.join("\n") })
    }
}

/// Converts an array to a comma-separated string. Other values are returned unchanged.
fn join_list_cell(value: Value) -> Value {
    if value.is_array() {
        as_items(&value).iter().map(format_value).collect::<Vec<_>>().join(", ").into()
    } else {
        value
    }
}

fn format_markdown_row(cells: Vec<Value>) -> String {
    let mut line = "|".to_owned();
    for cell in cells {
        line += &format!(" {} |", format_value(&join_list_cell(cell)).replace('|', "\\|").replace(['\r', '\n'], " "));
    }
    line
}

/// Appends a counter to each repeated name, because the keys of a JSON object must be unique.
fn disambiguate_names<'n>(names: impl Iterator<Item = &'n str>) -> Vec<String> {
    let mut count_by_name = FxHashMap::<&str, usize>::default();
    let mut unique_names = Vec::new();
    for name in names {
        let count = count_by_name.entry(name).or_default();
        *count += 1;
        unique_names.push(if *count == 1 { name.to_owned() } else { format!("{name} ({count})") });
    }
    unique_names
}

/// A base that a note embeds by link or contains as a code block.
struct EmbeddedBase<'a> {
    label: String,
    base: Result<Base>,
    view_name: Option<&'a str>,
    /// Describes the `query_base` arguments that return all rows.
    query_arguments: String,
}

impl EmbeddedBase<'_> {
    /// Renders the first rows as a Markdown table. An error in the base is rendered as text.
    fn render(self, view: VaultView, this_file: &File) -> Result<String> {
        let result = catch_error(self.base)?.and_then(|base| {
            let mut table = Table::new(&view, &base, self.view_name, Some(this_file))?;
            let markdown = table.render("md", MAX_EMBEDDED_ROWS, MAX_EMBEDDED_CHARS)?;
            Ok(format!(
                "{} rows, the first ones below. For all, run query_base with {}.]\n{}",
                table.rows.len(),
                self.query_arguments,
                &markdown[..find_truncation_offset(&markdown, MAX_EMBEDDED_CHARS)]
            ))
        });
        let body = result.unwrap_or_else(|error| format!("it failed. {}]", error.message));
        Ok(format!("[COMPUTED from {}, not the note's own text: {body}", self.label))
    }
}

/// Renders the first rows of each base that `span` of `note` embeds or contains. Returns one text block per base.
pub fn render_embedded_bases<'a>(
    view: VaultView<'a>,
    file: &'a File,
    note: &'a Note,
    span: Span,
) -> Result<Vec<String>> {
    let embed_links = note
        .links
        .iter()
        .filter(|link| link.embed && span.covers(link.span) && path::format(link.path()) == Some(Format::Base));
    let linked_bases = embed_links.filter_map(|link| {
        let target = view.resolve_link(link, file)?;
        Some(EmbeddedBase {
            label: target.path.to_string(),
            base: view
                .load_note(target)
                .and_then(|yaml| Ok(Base::parse(yaml.text(), Span::new(0, yaml.text().len()))?)),
            view_name: link.anchor(),
            query_arguments: json!({ "path": target.path, "view": link.anchor(), "this": file.path }).to_string(),
        })
    });
    let blocks = BaseBlocks::from_note(note);
    let block_spans = blocks.spans.iter().copied().filter(|&block_span| span.covers(blocks.to_note_span(block_span)));
    let inline_bases = block_spans.map(|block_span| EmbeddedBase {
        label: format!("the base block at line {}", line_number(&blocks.text, block_span.start()) - 1),
        base: blocks.parse(block_span).map_err(Interrupt::from),
        view_name: None,
        query_arguments: format!("that block as `yaml`, and {} as `this`", file.path),
    });
    linked_bases.chain(inline_bases).take(MAX_EMBEDDED_BASES).map(|base| base.render(view, file)).collect()
}

/// Returns the values that a new note needs to match the simple filters of the view `view_name` in `base_path`.
pub fn compute_note_defaults(view: VaultView, base_path: &str, view_name: Option<&str>) -> Result<NoteDefaults> {
    let (file, base) = load_base(view, base_path)?;
    let mut evaluator = Evaluator::new(&view, &base, Some(file));
    let mut defaults = NoteDefaults::default();
    for filter in [&base.filter, &base.find_view(view_name)?.filter] {
        evaluator.collect_defaults(filter, &mut defaults);
    }
    Ok(defaults)
}
