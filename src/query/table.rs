//! Filters, sorts, groups and summarizes the rows of a view.

use std::cmp::Ordering;

use super::bases::definition::{Base, BaseView, Expression, Filter};
use super::builtins::{BinaryOperator, Method};
use super::evaluate::Evaluator;
use super::value::{SortKey, Value};
use crate::error::{CallError, ErrorCode, Result};
use crate::text::truncate_with_ellipsis;
use crate::vault::File;

impl<'a> Evaluator<'a, '_> {
    fn evaluation_error(&self, source: &str, message: &str) -> CallError {
        let row_suffix = self.row.map_or(String::new(), |row| format!(" for {}", row.path));
        ErrorCode::InvalidQuery.with_message(format!(
            "`{}` cannot be evaluated{row_suffix}: {message}",
            truncate_with_ellipsis(source, 200)
        ))
    }

    pub fn evaluate_expression(&mut self, expression: &'a Expression) -> Result<Value<'a>> {
        self.evaluate(&expression.tree).map_err(|message| self.evaluation_error(&expression.source, &message))
    }

    pub fn matches_filter(&mut self, filter: &'a Filter) -> Result<bool> {
        match filter {
            Filter::Predicate(expression) => Ok(self.evaluate_expression(expression)?.is_truthy()),
            Filter::All(operands) => Ok(!self.any_operand_equals(operands, false)?),
            Filter::Any(operands) => Ok(operands.is_empty() || self.any_operand_equals(operands, true)?),
            Filter::None(operands) => Ok(!self.any_operand_equals(operands, true)?),
        }
    }

    /// Returns true if one of `operands` evaluates to `expected`. Evaluation short-circuits.
    fn any_operand_equals(&mut self, operands: &'a [Filter], expected: bool) -> Result<bool> {
        for operand in operands {
            if self.matches_filter(operand)? == expected {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns the rows of `view`. `files` must be sorted by path, which breaks ties. The rows of each group are
    /// contiguous.
    pub fn select_rows(
        &mut self,
        base: &'a Base,
        view: &'a BaseView,
        files: impl Iterator<Item = &'a File>,
    ) -> Result<Vec<&'a File>> {
        let sorts: Vec<_> = view.sorts.iter().chain(&view.group).collect();
        let mut matching_files = Vec::new();
        let mut keys = Vec::<Option<SortKey>>::new();
        let scan = self.source.time_slice().begin_scan();
        for file in files {
            let row_keys = scan.get_or_compute(file, || {
                self.set_row(Some(file));
                if !(self.matches_filter(&base.filter)? && self.matches_filter(&view.filter)?) {
                    return Ok(None);
                }
                sorts
                    .iter()
                    .map(|sort| Ok(self.evaluate_expression(&sort.key)?.to_sort_key()))
                    .collect::<Result<Vec<_>>>()
                    .map(Some)
            })?;
            if let Some(row_keys) = row_keys {
                keys.extend(row_keys);
                matching_files.push(file);
            }
        }
        let compare_rows = |sort_index: usize, left: usize, right: usize| match (
            &keys[left * sorts.len() + sort_index],
            &keys[right * sorts.len() + sort_index],
        ) {
            (Some(left), Some(right)) if sorts[sort_index].is_descending => right.cmp(left),
            (Some(left), Some(right)) => left.cmp(right),
            (left, right) => left.is_none().cmp(&right.is_none()),
        };
        let mut row_indices: Vec<usize> = (0..matching_files.len()).collect();
        row_indices.sort_by(|&left, &right| {
            (0..view.sorts.len())
                .map(|sort_index| compare_rows(sort_index, left, right))
                .find(|ordering| ordering.is_ne())
                .unwrap_or(Ordering::Equal)
        });
        row_indices.truncate(view.limit.unwrap_or(usize::MAX));
        if let Some(group) = &view.group {
            let group_keys = matching_files.iter().map(|row| Ok(self.evaluate_cell(row, &group.key)?.to_group_key()));
            let group_keys = group_keys.collect::<Result<Vec<_>>>()?;
            row_indices.sort_by(|&left, &right| {
                compare_rows(view.sorts.len(), left, right).then_with(|| group_keys[left].cmp(&group_keys[right]))
            });
        }
        Ok(row_indices.into_iter().map(|index| matching_files[index]).collect())
    }

    pub fn evaluate_cell(&mut self, row: &'a File, column: &'a Expression) -> Result<Value<'a>> {
        if self.row.is_none_or(|current| current.id != row.id) {
            self.set_row(Some(row));
        }
        self.evaluate_expression(column)
    }

    pub fn compute_summary(
        &mut self,
        base: &'a Base,
        rows: &[&'a File],
        column: &'a Expression,
        name: &str,
    ) -> Result<Value<'a>> {
        let values = rows.iter().map(|row| self.evaluate_cell(row, column)).collect::<Result<Vec<Value>>>()?;
        self.set_row(None);
        if let Some((_, custom_summary)) = base.summaries.iter().find(|(summary_name, _)| summary_name == name) {
            self.variables =
                vec![("values", Value::list(values).map_err(|message| self.evaluation_error(name, &message))?)];
            let result = self.evaluate_expression(custom_summary);
            self.variables.clear();
            return result;
        }
        let count_values =
            |predicate: fn(&&Value) -> bool| Ok(Value::Number(values.iter().filter(predicate).count() as f64));
        let aggregate = |method: Method| self.call_list_method(&values, method, &[]).unwrap_or(Ok(Value::Null));
        let compute_range =
            |maximum, minimum| self.apply_operator(BinaryOperator::Subtract, aggregate(maximum)?, aggregate(minimum)?);
        let summary = match name.to_lowercase().as_str() {
            "average" => aggregate(Method::Mean),
            "min" => aggregate(Method::Min),
            "max" => aggregate(Method::Max),
            "sum" => aggregate(Method::Sum),
            "median" => aggregate(Method::Median),
            "stddev" => aggregate(Method::Stddev),
            "earliest" => aggregate(Method::Earliest),
            "latest" => aggregate(Method::Latest),
            "range" if values.iter().any(|value| matches!(value, Value::Date(..))) => {
                compute_range(Method::Latest, Method::Earliest)
            }
            "range" => compute_range(Method::Max, Method::Min),
            "checked" => count_values(|value| matches!(value, Value::Bool(true))),
            "unchecked" => count_values(|value| matches!(value, Value::Bool(false))),
            "empty" => count_values(|value| value.is_empty()),
            "filled" => count_values(|value| !value.is_empty()),
            "unique" => Ok(Value::Number(
                values
                    .iter()
                    .filter(|value| !value.is_empty())
                    .map(Value::to_text)
                    .collect::<rustc_hash::FxHashSet<_>>()
                    .len() as f64,
            )),
            _ => Err("The base has no such summary.".to_owned()),
        };
        summary.map_err(|message| self.evaluation_error(name, &message))
    }
}
