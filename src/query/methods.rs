//! Implements the methods of each value type.

use std::borrow::Cow;

use chrono::NaiveDateTime;

use super::bases::syntax::Expr;
use super::builtins::Method;
use super::duration::Duration;
use super::evaluate::Evaluator;
use super::value::{EvalResult, Value, too_large_error};
use crate::limits::MAX_VALUE_BYTES;
use crate::note::link::extract_target;
use crate::text::fold::normalize_key;
use crate::vault::{File, path};

/// The result of a method lookup. It is `None` if the receiver's type has no such method for the argument types.
type MethodResult<'a> = Option<EvalResult<'a>>;

/// Converts `value` to a string. A link is converted to its target.
pub fn to_plain_text<'v>(value: &'v Value) -> Cow<'v, str> {
    if let Value::Link(link) = value { (&*link.target).into() } else { value.to_text() }
}

/// Converts `bounds` to a range as JavaScript's `slice` does: a negative index is relative to `length`.
fn resolve_slice_range(length: usize, bounds: &[Value]) -> Option<std::ops::Range<usize>> {
    let to_index = |bound: &Value| {
        bound.as_number().map(|index| (if index < 0.0 { index + length as f64 } else { index } as usize).min(length))
    };
    let (start, end) = (to_index(bounds.first()?)?, bounds.get(1).map_or(Some(length), to_index)?);
    Some(start..end.max(start))
}

fn call_contains_method<'a>(
    method: Method,
    needles: &[Value<'a>],
    contains: impl Fn(&Value<'a>) -> bool,
) -> MethodResult<'a> {
    let mut needles = needles.iter();
    match method {
        Method::Contains if needles.len() == 1 => Some(Ok(Value::Bool(needles.all(contains)))),
        Method::ContainsAll => Some(Ok(Value::Bool(needles.all(contains)))),
        Method::ContainsAny => Some(Ok(Value::Bool(needles.any(contains)))),
        _ => None,
    }
}

impl<'a> Evaluator<'a, '_> {
    pub(super) fn call_method(
        &mut self,
        receiver: Value<'a>,
        method: Method,
        argument_expressions: &'a [Expr],
    ) -> EvalResult<'a> {
        if let (Value::List(list), Method::Filter | Method::Map, [callback])
        | (Value::List(list), Method::Reduce, [callback, _]) = (&receiver, method, argument_expressions)
        {
            let initial_value = argument_expressions.get(1).map(|argument| self.evaluate(argument)).transpose()?;
            return self.call_higher_order_method(&list.items, method, callback, initial_value);
        }
        let skips_arguments =
            matches!(receiver, Value::Null) && matches!(method, Method::Filter | Method::Map | Method::Reduce);
        let arguments = if skips_arguments { Vec::new() } else { self.evaluate_all(argument_expressions)? };
        self.consume_steps(receiver.estimate_size() / 16 * arguments.len())?;
        let result = match (&receiver, method, &arguments[..]) {
            (_, Method::IsTruthy, []) => Some(Ok(Value::Bool(receiver.is_truthy()))),
            (_, Method::IsEmpty, []) => Some(Ok(Value::Bool(receiver.is_empty()))),
            (_, Method::IsType, [type_name]) => {
                let expected = type_name.to_text();
                let is_expected = |candidate: &str| candidate.eq_ignore_ascii_case(&expected);
                let is_string_subtype = matches!(receiver, Value::TypedText(..) | Value::Link(_));
                let is_match = is_expected(receiver.type_name())
                    || is_expected("any")
                    || (is_string_subtype && is_expected("string"));
                Some(Ok(Value::Bool(is_match)))
            }
            (Value::Null, ..) => Some(Ok(Value::Null)),
            (_, Method::ToString, []) => Some(Value::text(receiver.to_text().into_owned())),
            (Value::Number(number), ..) => call_number_method(*number, method, &arguments),
            (Value::Date(date_time, _), ..) => self.call_date_method(*date_time, method, &arguments),
            (Value::List(list), ..) => self.call_list_method(&list.items, method, &arguments),
            (Value::Pattern(pattern, _), Method::Matches, [text]) => {
                Some(Ok(Value::Bool(!matches!(text, Value::Null) && pattern.is_match(&to_plain_text(text)))))
            }
            (Value::Link(link), Method::AsFile, []) => Some(Ok(link.file.map_or(Value::Null, Value::File))),
            (Value::Link(link), Method::LinksTo, [other]) => {
                Some(Ok(Value::Bool(link.file.is_some_and(|file| self.has_link(file, other)))))
            }
            (
                Value::Link(_),
                Method::Contains | Method::ContainsAll | Method::ContainsAny,
                [Value::Link(_) | Value::File(_) | Value::This(_), ..],
            ) => call_contains_method(method, &arguments, |needle| self.are_equal(&receiver, needle)),
            (Value::File(file) | Value::This(file), ..) => self.call_file_method(file, method, &arguments),
            (_, Method::Keys, []) if let Some((entries, _)) = receiver.collect_entries() => {
                Some(Value::list(entries.into_iter().map(|(key, _)| Value::Text(key.into()))))
            }
            (_, Method::Values, []) if let Some((entries, file)) = receiver.collect_entries() => Some(
                entries
                    .into_iter()
                    .map(|(_, value)| self.convert_json(value, file))
                    .collect::<Result<Vec<_>, _>>()
                    .and_then(Value::list),
            ),
            (Value::Text(_) | Value::TypedText(..) | Value::Link(_), ..) => {
                call_text_method(&to_plain_text(&receiver), method, &arguments)
            }
            _ => None,
        };
        // A blank property is stored as an empty string regardless of its declared type.
        let result =
            result.or_else(|| matches!(&receiver, Value::Text(text) if text.is_empty()).then_some(Ok(Value::Null)));
        result.unwrap_or_else(|| {
            let argument_types: Vec<&str> = arguments.iter().map(Value::type_name).collect();
            Err(format!(
                "Cannot find function \"{method}({})\" on type {}.",
                argument_types.join(", "),
                receiver.type_name()
            ))
        })
    }

    fn call_higher_order_method(
        &mut self,
        items: &[Value<'a>],
        method: Method,
        callback: &'a Expr,
        mut accumulator: Option<Value<'a>>,
    ) -> EvalResult<'a> {
        let outer_scope_length = self.variables.len();
        let mut results = Vec::new();
        let mut total_size = 0;
        for (index, item) in items.iter().enumerate() {
            self.variables.extend([("value", item.clone()), ("index", Value::Number(index as f64))]);
            self.variables.extend(accumulator.take().map(|value| ("acc", value)));
            let result = self.evaluate(callback);
            self.variables.truncate(outer_scope_length);
            match (method, result?) {
                (Method::Reduce, result) => accumulator = Some(result),
                (Method::Filter, result) => results.extend(result.is_truthy().then(|| item.clone())),
                (_, result) if total_size + result.estimate_size() > MAX_VALUE_BYTES => return Err(too_large_error()),
                (_, result) => {
                    total_size += result.estimate_size();
                    results.push(result);
                }
            }
        }
        accumulator.map_or_else(|| Value::list(results), Ok)
    }

    fn call_date_method(&self, date_time: NaiveDateTime, method: Method, arguments: &[Value]) -> MethodResult<'a> {
        Some(match (method, arguments) {
            (Method::Date, []) => Ok(Value::Date(date_time.date().into(), false)),
            (Method::Time, []) => Value::text(date_time.format("%H:%M:%S").to_string()),
            (Method::Format, [Value::Text(format)]) if format.len() <= 200 => {
                Value::text(self.source.format_date(date_time, format))
            }
            (Method::Relative, []) => {
                let offset = Duration::between(date_time, self.source.now());
                Value::text(if offset.millis > 0.0 {
                    format!("in {}", offset.humanize())
                } else {
                    format!("{} ago", offset.humanize())
                })
            }
            _ => return None,
        })
    }

    pub(super) fn call_list_method(
        &self,
        items: &[Value<'a>],
        method: Method,
        arguments: &[Value<'a>],
    ) -> MethodResult<'a> {
        let clone_items = || items.iter().cloned();
        let iter_numbers = || items.iter().filter_map(Value::as_number);
        let compute_mean = || {
            let count = iter_numbers().count();
            (count > 0).then(|| iter_numbers().sum::<f64>() / count as f64)
        };
        let to_value = |number: Option<f64>| Ok(number.map_or(Value::Null, Value::Number));
        let iter_dates = || clone_items().filter(|item| matches!(item, Value::Date(..)));
        Some(match (method, arguments) {
            (Method::Flat, []) => Value::list(
                items
                    .iter()
                    .flat_map(
                        |item| if let Value::List(list) = item { &list.items[..] } else { std::slice::from_ref(item) },
                    )
                    .cloned(),
            ),
            (Method::Join, [Value::Text(separator)])
                if separator.len().saturating_mul(items.len()) > MAX_VALUE_BYTES =>
            {
                Err(too_large_error())
            }
            (Method::Join, [Value::Text(separator)]) => {
                Value::text(items.iter().map(Value::to_text).collect::<Vec<_>>().join(separator))
            }
            (Method::Reverse, []) => Value::list(clone_items().rev()),
            (Method::Slice, _) => Value::list(items[resolve_slice_range(items.len(), arguments)?].iter().cloned()),
            (Method::Sort, []) => {
                let mut sorted: Vec<Value> = clone_items().collect();
                sorted.sort_by_cached_key(|item| (item.is_empty(), item.to_sort_key()));
                Value::list(sorted)
            }
            (Method::Unique, []) => {
                let mut seen = rustc_hash::FxHashSet::default();
                Value::list(items.iter().filter(|item| seen.insert((item.type_name(), item.to_text()))).cloned())
            }
            (Method::Sum, []) => to_value(Some(iter_numbers().sum())),
            (Method::Mean, []) => to_value(compute_mean()),
            (Method::Min, []) => to_value(iter_numbers().reduce(f64::min)),
            (Method::Max, []) => to_value(iter_numbers().reduce(f64::max)),
            (Method::Stddev, []) => to_value(compute_mean().map(|mean| {
                (iter_numbers().map(|number| (number - mean).powi(2)).sum::<f64>() / iter_numbers().count() as f64)
                    .sqrt()
            })),
            (Method::Median, []) => {
                let mut sorted: Vec<f64> = iter_numbers().collect();
                sorted.sort_by(f64::total_cmp);
                to_value(sorted.get(sorted.len() / 2).map(|upper| (upper + sorted[(sorted.len() - 1) / 2]) / 2.0))
            }
            (Method::Earliest, []) => Ok(iter_dates().min_by_key(Value::to_sort_key).unwrap_or(Value::Null)),
            (Method::Latest, []) => Ok(iter_dates().max_by_key(Value::to_sort_key).unwrap_or(Value::Null)),
            _ => {
                return call_contains_method(method, arguments, |needle| {
                    items.iter().any(|item| self.are_equal(item, needle) || is_same_or_nested_tag(item, needle))
                });
            }
        })
    }

    fn has_link(&self, file: &'a File, other: &Value<'a>) -> bool {
        let text = to_plain_text(other);
        match other.file().or_else(|| self.resolve_target(extract_target(&text), Some(file))) {
            Some(target) => {
                let target_hash = crate::note::link::name_hash(&target.path);
                file.links()
                    .iter()
                    .filter(|link| link.name == target_hash || link.path().is_empty())
                    .filter_map(|link| self.resolve_target(&link.target, Some(file)))
                    .any(|resolved| resolved.id == target.id)
            }
            None => file.links().iter().any(|link| *link.target == *extract_target(&text)),
        }
    }

    fn call_file_method(&self, file: &'a File, method: Method, arguments: &[Value<'a>]) -> MethodResult<'a> {
        Some(Ok(Value::Bool(match (method, arguments) {
            (Method::AsFile, []) => return Some(Ok(Value::File(file))),
            (Method::AsLink, [] | [_]) => {
                return Some(Ok(self.create_link(
                    (&*file.path).into(),
                    arguments.first().map(|label| label.to_text().into_owned().into()),
                    None,
                )));
            }
            (_, [Value::Null]) => false,
            (Method::HasLink, [other]) => self.has_link(file, other),
            (Method::HasProperty, [key]) => {
                file.note().is_some_and(|note| note.frontmatter.get(&key.to_text()).is_some())
            }
            (Method::InFolder, [directory]) => {
                path::is_within(path::parent(&file.key), &normalize_key(directory.to_text().trim_matches('/')))
            }
            (Method::HasTag, [_, ..]) => {
                arguments.iter().flat_map(Value::items).map(Value::to_text).any(|expected_tag| {
                    let expected_tag = normalize_key(expected_tag.trim_start_matches('#'));
                    file.note().is_some_and(|note| note.tags.iter().any(|tag| tag.is_within(&expected_tag)))
                })
            }
            _ => return None,
        })))
    }
}

/// Returns true if `item` is a tag that equals `parent` or is nested under it.
fn is_same_or_nested_tag(item: &Value, parent: &Value) -> bool {
    let Value::TypedText("Tag", tag) = item else { return false };
    let normalize_tag = |tag: &str| normalize_key(tag.trim_start_matches('#')).to_string();
    !parent.is_empty() && path::is_within(&normalize_tag(tag), &normalize_tag(&parent.to_text()))
}

fn call_number_method<'a>(number: f64, method: Method, arguments: &[Value]) -> MethodResult<'a> {
    // `Math.round` rounds ties toward positive infinity.
    let round_to_digits = |digits: f64| (number * 10f64.powi(digits as i32) + 0.5).floor() / 10f64.powi(digits as i32);
    Some(Ok(Value::Number(match (method, arguments) {
        (Method::Abs, []) => number.abs(),
        (Method::Ceil, []) => number.ceil(),
        (Method::Floor, []) => number.floor(),
        (Method::Round, []) => round_to_digits(0.0),
        (Method::Round, [Value::Number(digits)]) => {
            let result = round_to_digits(*digits);
            if result.is_finite() { result } else { number }
        }
        (Method::ToFixed, [Value::Number(digits @ 0.0..=100.0)]) => {
            let away_from_zero = if number < 0.0 { number.next_down() } else { number.next_up() };
            let is_tie = (number * 2f64.powi(*digits as i32 + 1)).abs() % 2.0 == 1.0;
            return Some(Value::text(format!("{:.*}", *digits as usize, if is_tie { away_from_zero } else { number })));
        }
        _ => return None,
    })))
}

fn call_text_method<'a>(text: &str, method: Method, arguments: &[Value<'a>]) -> MethodResult<'a> {
    let collect_parts = |parts: &mut dyn Iterator<Item = &str>| {
        let limit = arguments.get(1).and_then(Value::as_number).map_or(usize::MAX, |limit| limit as usize);
        Value::list(parts.take(limit).map(|part| Value::Text(part.to_owned().into())))
    };
    let is_within_limit =
        |match_count: usize, replacement: &str| match_count.saturating_mul(replacement.len()) <= MAX_VALUE_BYTES;
    Some(match (method, arguments) {
        (Method::StartsWith, [start]) => Ok(Value::Bool(text.starts_with(&*to_plain_text(start)))),
        (Method::EndsWith, [end]) => Ok(Value::Bool(text.ends_with(&*to_plain_text(end)))),
        (Method::Lower, []) => Value::text(text.to_lowercase()),
        (Method::Upper, []) => Value::text(text.to_uppercase()),
        (Method::Trim, []) => Value::text(text.trim().to_owned()),
        (Method::Reverse, []) => Value::text(text.chars().rev().collect::<String>()),
        (Method::Title, []) => {
            let capitalize = |word: &str| {
                word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>()
            };
            Value::text(text.split_inclusive(char::is_whitespace).map(capitalize).collect::<String>())
        }
        (Method::Slice, _) => {
            let range = resolve_slice_range(text.chars().count(), arguments)?;
            Value::text(text.chars().take(range.end).skip(range.start).collect::<String>())
        }
        (Method::Repeat, [Value::Number(count)]) if is_within_limit(*count as usize, text) => {
            Value::text(text.repeat(*count as usize))
        }
        (Method::Split, [Value::Text(separator), ..]) if separator.is_empty() => {
            collect_parts(&mut text.split_inclusive(|_| true))
        }
        (Method::Split, [Value::Text(separator), ..]) => collect_parts(&mut text.split(&**separator)),
        (Method::Split, [Value::Pattern(separator, _), ..]) => collect_parts(&mut separator.split(text)),
        (Method::Replace, [Value::Text(pattern), Value::Text(replacement)])
            if is_within_limit(text.matches(&**pattern).count(), replacement) =>
        {
            Value::text(text.replace(&**pattern, replacement))
        }
        (Method::Replace, [Value::Pattern(pattern, is_global), Value::Text(replacement)])
            if is_within_limit(pattern.find_iter(text).count(), replacement)
                && replacement.matches('$').count().saturating_mul(text.len()) <= MAX_VALUE_BYTES =>
        {
            Value::text(
                pattern.replacen(text, usize::from(!is_global), translate_replacement(replacement)).into_owned(),
            )
        }
        (Method::Repeat, [Value::Number(_)])
        | (Method::Replace, [Value::Text(_) | Value::Pattern(..), Value::Text(_)]) => Err(too_large_error()),
        _ => {
            return call_contains_method(method, arguments, |needle| {
                !matches!(needle, Value::Null) && text.contains(&*to_plain_text(needle))
            });
        }
    })
}

/// Translates JavaScript's `$1` and `$&` in `text` to the replacement syntax of the `regex` crate.
fn translate_replacement(text: &str) -> String {
    let mut translated = String::new();
    let mut chars = text.chars().peekable();
    while let Some(character) = chars.next() {
        match (character, chars.next_if(|next| character == '$' && matches!(next, '1'..='9' | '&' | '$'))) {
            ('$', None | Some('$')) => translated.push_str("$$"),
            (_, Some(group)) => translated.extend(['$', '{', if group == '&' { '0' } else { group }, '}']),
            _ => translated.push(character),
        }
    }
    translated
}
