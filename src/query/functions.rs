//! Implements the global functions.

use std::borrow::Cow;

use super::bases::syntax::Expr;
use super::builtins::Function;
use super::duration::Duration;
use super::evaluate::{Evaluator, parse_iso_value};
use super::methods::to_plain_text;
use super::value::{EvalResult, Value};
use crate::note::link::{extract_target, is_url};
use crate::text::date::parse_date;
use crate::text::truncate_with_ellipsis;

impl<'a> Evaluator<'a, '_> {
    pub(super) fn call_function(&mut self, function: Function, arguments: &'a [Expr]) -> EvalResult<'a> {
        if let (Function::If, [condition, branches @ ..]) = (function, arguments)
            && (1..=2).contains(&branches.len())
        {
            let branch_index = if self.evaluate(condition)?.is_truthy() { 0 } else { 1 };
            return branches.get(branch_index).map_or(Ok(Value::Null), |branch| self.evaluate(branch));
        }
        let arguments = self.evaluate_all(arguments)?;
        let to_owned_text = |value: &Value| Cow::Owned(to_plain_text(value).into_owned());
        let parse_error = |value: &Value, type_name| {
            format!("Unable to parse \"{}\" as a {type_name}.", truncate_with_ellipsis(&value.to_text(), 60))
        };
        Ok(match (function, &arguments[..]) {
            (Function::Now, []) => Value::Date(self.source.now(), true),
            (Function::Today, []) => Value::Date(self.source.now().date().into(), false),
            (Function::Not, [value]) => Value::Bool(!value.is_truthy()),
            (Function::Empty, [value]) => Value::Bool(value.is_empty()),
            (Function::List, [value]) => Value::list(value.items().iter().cloned())?,
            (Function::Min | Function::Max, [_, ..]) => {
                let numbers = arguments
                    .iter()
                    .flat_map(Value::items)
                    .map(|value| value.as_number().ok_or_else(|| parse_error(value, "number")));
                let numbers = numbers.collect::<Result<Vec<f64>, String>>()?;
                numbers
                    .into_iter()
                    .reduce(if function == Function::Min { f64::min } else { f64::max })
                    .map_or(Value::Null, Value::Number)
            }
            (_, [Value::Null]) | (Function::Link, [Value::Null, _]) => Value::Null,
            (Function::Date | Function::Number | Function::Duration, [Value::Text(text)]) if text.trim().is_empty() => {
                Value::Null
            }
            (Function::Date, [value @ Value::Date(..)]) | (Function::Duration, [value @ Value::Duration(_)]) => {
                value.clone()
            }
            (Function::Date, [value]) => {
                let parse_date_only =
                    || parse_date(&to_plain_text(value)).ok().map(|date| Value::Date(date.into(), false));
                parse_iso_value(to_plain_text(value).trim())
                    .or_else(parse_date_only)
                    .ok_or_else(|| parse_error(value, "date"))?
            }
            (Function::Duration, [value]) => {
                Value::Duration(Duration::parse(&value.to_text()).ok_or_else(|| parse_error(value, "duration"))?)
            }
            (Function::Number, [value]) => Value::Number(match value {
                Value::Bool(boolean) => f64::from(*boolean),
                Value::Duration(duration) => duration.total_millis(),
                Value::Date(date_time, _) => {
                    let naive_millis = date_time.and_utc().timestamp_millis() as f64;
                    naive_millis - Duration::between(self.source.to_local_time(naive_millis), *date_time).millis
                }
                Value::Number(number) => *number,
                // `str::parse` also accepts `nan` and `inf`, which are not valid here.
                _ => match value.to_text().trim().parse::<f64>() {
                    Ok(number) if number.is_finite() => number,
                    _ => return Err(parse_error(value, "number")),
                },
            }),
            (Function::File, [value]) => value
                .file()
                .or_else(|| self.resolve_target(extract_target(&to_plain_text(value)), self.row))
                .map_or(Value::Null, Value::File),
            (Function::Link, [value, label @ ..]) if label.len() <= 1 => {
                let label =
                    label.first().filter(|label| !label.is_empty()).map(|label| label.to_text().into_owned().into());
                match value {
                    Value::Text(Cow::Borrowed(text)) => self.create_link(extract_target(text).into(), label, self.row),
                    _ => self.create_link(extract_target(&to_plain_text(value)).to_owned().into(), label, self.row),
                }
            }
            (Function::EscapeHtml, [value]) => {
                let escapes = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&#39;")];
                Value::text(
                    escapes.iter().fold(value.to_text().into_owned(), |text, (character, entity)| {
                        text.replace(character, entity)
                    }),
                )?
            }
            (Function::Html, [value]) => Value::TypedText("HTML", to_owned_text(value)),
            (Function::Icon, [value]) => Value::TypedText("Icon", to_owned_text(value)),
            (Function::Image, [value]) if is_url(&to_plain_text(value)) => {
                Value::TypedText("Image", format!("![]({})", to_plain_text(value)).into())
            }
            (Function::Image, [value]) => {
                Value::TypedText("Image", format!("![[{}]]", extract_target(&to_plain_text(value))).into())
            }
            _ => return Err(format!("{function}() does not take {} arguments.", arguments.len())),
        })
    }
}
