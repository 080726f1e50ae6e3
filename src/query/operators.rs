//! Implements the arithmetic, comparison and equality operators.

use std::cmp::Ordering;

use super::builtins::BinaryOperator;
use super::duration::Duration;
use super::evaluate::{Evaluator, parse_iso_value};
use super::value::{EvalResult, Value, too_large_error};
use crate::text::fold::keys_equal;
use crate::vault::File;

impl<'a> Evaluator<'a, '_> {
    pub(super) fn apply_operator(&self, operator: BinaryOperator, left: Value<'a>, right: Value<'a>) -> EvalResult<'a> {
        let type_error = || format!("Invalid operator between {} and {}", left.type_name(), right.type_name());
        let sign = if operator == BinaryOperator::Subtract { -1.0 } else { 1.0 };
        let parse_right_duration = || match &right {
            Value::Duration(duration) => Some(*duration),
            Value::Text(text) => Duration::parse(text),
            _ => None,
        };
        Ok(match (operator, &left, &right) {
            (BinaryOperator::Equal | BinaryOperator::NotEqual, ..) => {
                Value::Bool(self.are_equal(&left, &right) == (operator == BinaryOperator::Equal))
            }
            (_, Value::Null, _) | (_, _, Value::Null) => Value::Null,
            (BinaryOperator::Less, ..) => Value::Bool(compare_values(&left, &right).is_some_and(Ordering::is_lt)),
            (BinaryOperator::LessOrEqual, ..) => {
                Value::Bool(compare_values(&left, &right).is_some_and(Ordering::is_le))
            }
            (BinaryOperator::Greater, ..) => Value::Bool(compare_values(&left, &right).is_some_and(Ordering::is_gt)),
            (BinaryOperator::GreaterOrEqual, ..) => {
                Value::Bool(compare_values(&left, &right).is_some_and(Ordering::is_ge))
            }
            (BinaryOperator::Add | BinaryOperator::Subtract, Value::Number(a), Value::Number(b)) => {
                Value::Number(a + sign * b)
            }
            (BinaryOperator::Multiply, Value::Number(a), Value::Number(b)) => Value::Number(a * b),
            (BinaryOperator::Divide, Value::Number(a), Value::Number(b)) => Value::Number(a / b),
            (BinaryOperator::Remainder, Value::Number(a), Value::Number(b)) => Value::Number(a % b),
            (BinaryOperator::Subtract, Value::Date(later, _), Value::Date(earlier, _)) => {
                Value::Duration(Duration::between(*later, *earlier))
            }
            (BinaryOperator::Add | BinaryOperator::Subtract, Value::Date(date_time, has_time), _)
                if let Some(duration) = parse_right_duration() =>
            {
                let shifted = duration.times(sign).add_to_date(*date_time).ok_or("The date is out of range.")?;
                Value::Date(shifted, *has_time || !duration.is_whole_days())
            }
            (BinaryOperator::Add | BinaryOperator::Subtract, Value::Duration(a), _)
                if let Some(b) = parse_right_duration() =>
            {
                Value::Duration(a.plus(b.times(sign)))
            }
            (BinaryOperator::Multiply, Value::Duration(duration), Value::Number(factor)) => {
                Value::Duration(duration.times(*factor))
            }
            (BinaryOperator::Divide, Value::Duration(duration), Value::Number(divisor)) => {
                Value::Duration(duration.times(1.0 / divisor))
            }
            (BinaryOperator::Add, Value::List(a), Value::List(b)) => {
                Value::list(a.items.iter().chain(&b.items).cloned())?
            }
            (BinaryOperator::Add, Value::Text(_) | Value::TypedText(..) | Value::Link(_), _)
            | (BinaryOperator::Add, _, Value::Text(_)) => {
                Value::text([left.to_text(), right.to_text()].concat()).map_err(|_| too_large_error())?
            }
            (_, Value::Text(text), _) | (_, _, Value::Text(text)) if text.is_empty() => Value::Null,
            _ => return Err(type_error()),
        })
    }

    /// Tests two values for equality. Links are equal if they resolve to the same file, or if both are unresolved and
    /// have the same target text.
    pub(super) fn are_equal(&self, left: &Value<'a>, right: &Value<'a>) -> bool {
        let is_same_file = |a: Option<&File>, b: Option<&File>| a.zip(b).is_some_and(|(a, b)| a.id == b.id);
        match (left, right) {
            (Value::Null, other) | (other, Value::Null) => matches!(other, Value::Null),
            (Value::Text(a), Value::Text(b)) => a == b,
            (Value::List(a), Value::List(b)) => {
                a.items.len() == b.items.len() && a.items.iter().zip(&b.items).all(|(a, b)| self.are_equal(a, b))
            }
            (Value::List(list), other) | (other, Value::List(list)) => {
                matches!(&list.items[..], [single_item] if self.are_equal(single_item, other))
            }
            (Value::Link(a), Value::Link(b)) if a.file.is_none() && b.file.is_none() => a.target == b.target,
            (Value::Link(link), Value::Text(text)) | (Value::Text(text), Value::Link(link)) => {
                let target = crate::note::link::extract_target(text);
                link.target == target
                    || (link.file.is_some() && is_same_file(link.file, self.resolve_target(target, self.row)))
            }
            (Value::Link(_) | Value::File(_) | Value::This(_), Value::Link(_) | Value::File(_) | Value::This(_)) => {
                is_same_file(left.file(), right.file())
            }
            (Value::TypedText("Tag", tag), other) | (other, Value::TypedText("Tag", tag)) => {
                keys_equal(tag.trim_start_matches('#'), other.to_text().trim_start_matches('#'))
            }
            _ => compare_values(left, right).map_or_else(|| left.to_text() == right.to_text(), Ordering::is_eq),
        }
    }
}

/// Compares two values. A string operand is coerced to the type of the other operand.
fn compare_values(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Number(a), Value::Number(b)) => a.partial_cmp(b),
        (Value::Text(a), Value::Text(b)) => Some(a.cmp(b)),
        (Value::Bool(a), Value::Bool(b)) => Some(a.cmp(b)),
        (Value::Date(a, _), Value::Date(b, _)) => Some(a.cmp(b)),
        (Value::Duration(a), Value::Duration(b)) => a.total_millis().partial_cmp(&b.total_millis()),
        (Value::Duration(a), Value::Number(b)) => a.total_millis().partial_cmp(b),
        (Value::Duration(_), Value::Text(text)) => compare_values(left, &Value::Duration(Duration::parse(text)?)),
        (Value::Date(..), Value::Text(text)) => compare_values(left, &parse_iso_value(text)?),
        (Value::Number(a), Value::Text(text)) => a.partial_cmp(&text.trim().parse().ok()?),
        (Value::Text(_), Value::Number(_) | Value::Date(..) | Value::Duration(_))
        | (Value::Number(_), Value::Duration(_)) => compare_values(right, left).map(Ordering::reverse),
        _ => None,
    }
}
