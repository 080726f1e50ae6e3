//! Defines the `query_base` command.

use super::prelude::*;
use crate::framework::paging::take_within_budget;
use crate::integrations::bases::ColumnSummary;
use crate::integrations::bases::{Table, load_base};
use crate::limits::MAX_TEXT_CHARS;
use crate::query::bases::definition::Base;
use crate::retrieval::metadata::truncate_value;
use crate::text::Span;

const DEFAULT_PAGE_SIZE: usize = 50;
const MAX_GROUPS: usize = 50;
/// This part of `MAX_TEXT_CHARS` is reserved for `groups`.
const MAX_GROUPS_CHARS: usize = 8_000;
/// A list cell is truncated if its JSON reaches this length.
const MAX_LIST_CELL_BYTES: usize = 8_000;

#[derive(Deserialize, JsonSchema)]
pub struct QueryBase {
    /// A .base file
    path: Option<String>,
    /// Or a base of your own: filters, formulas, and views with order (columns), sort, groupBy, limit, summaries
    yaml: Option<String>,
    view: Option<String>,
    /// The note that `this` means
    this: Option<ClientPath>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
pub struct QueryBaseOutput {
    #[serde(rename = "view", skip_serializing_if = "String::is_empty")]
    view_name: String,
    total: usize,
    columns: Vec<String>,
    rows: Vec<RowItem>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    groups: Vec<GroupItem>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    summaries: Vec<SummaryItem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
    #[serde(flatten)]
    skipped: SkippedNotes,
}

impl Output for QueryBaseOutput {}

#[derive(Serialize)]
struct RowItem {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<Value>,
    values: Vec<Value>,
}

#[derive(Serialize)]
struct GroupItem {
    group: Value,
    total: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    summaries: Vec<SummaryItem>,
}

#[derive(Serialize)]
struct SummaryItem {
    column: String,
    summary: String,
    value: Value,
}

impl From<ColumnSummary<'_>> for SummaryItem {
    fn from(summary: ColumnSummary) -> SummaryItem {
        SummaryItem {
            column: summary.heading.to_owned(),
            summary: summary.name.to_owned(),
            value: truncate_value(&summary.value),
        }
    }
}

fn truncate_cell(value: Value) -> Value {
    if value.is_array() && value.to_string().len() < MAX_LIST_CELL_BYTES { value } else { truncate_value(&value) }
}

impl ReadCommand for QueryBase {
    type Output = QueryBaseOutput;

    fn run(self, view: VaultView) -> Result<QueryBaseOutput> {
        let base_path = self.path.as_deref().filter(|path| !path.is_empty());
        let yaml = self.yaml.as_deref().filter(|yaml| !yaml.is_empty());
        let (source_file, base) = match (base_path, yaml) {
            (Some(base_path), None) => load_base(view, base_path).map(|(file, base)| (Some(file), base))?,
            (None, Some(yaml)) => (None, Base::parse(yaml, Span::new(0, yaml.len()))?),
            _ => fail!(InvalidArgument, "Give either `path` or `yaml`."),
        };
        let this_file = self.this.as_ref().map(|path| view.resolve_file(path)).transpose()?.or(source_file);
        let mut table = Table::new(&view, &base, self.view.as_deref(), this_file)?;
        let files = table.rows.clone();
        let start_index = self.paging.parse_start_index()?;

        let mut rows = Vec::new();
        for &file in files.iter().skip(start_index).take(self.paging.get_limit(DEFAULT_PAGE_SIZE)) {
            let values = table.evaluate_row(file)?.into_iter().map(truncate_cell).collect();
            let group = table.evaluate_group(file)?.as_ref().map(truncate_value);
            rows.push(RowItem { path: file.path.to_string(), group, values });
        }
        let rows = take_within_budget(rows.into_iter(), MAX_TEXT_CHARS - MAX_GROUPS_CHARS);
        let groups = table.compute_groups(MAX_GROUPS)?.into_iter().map(|group| GroupItem {
            group: truncate_value(&group.value),
            total: group.row_count,
            summaries: group.summaries.into_iter().map(SummaryItem::from).collect(),
        });
        let next_index = start_index + rows.len();
        Ok(QueryBaseOutput {
            view_name: table.view_name().to_owned(),
            total: files.len(),
            columns: table.list_headings().into_iter().map(String::from).collect(),
            rows,
            groups: take_within_budget(groups, MAX_GROUPS_CHARS),
            summaries: table.compute_summaries(&files)?.into_iter().map(SummaryItem::from).collect(),
            next: (next_index < files.len()).then(|| next_index.to_string()),
            skipped: SkippedNotes::count(view, ""),
        })
    }
}
