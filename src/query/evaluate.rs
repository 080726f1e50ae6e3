//! Evaluates an expression tree for one file.

use std::borrow::Cow;

use chrono::{Datelike, Timelike};
use serde_json::Value as Json;

use super::DataSource;
use super::bases::definition::Base;
use super::bases::syntax::Expr;
use super::builtins::{BinaryOperator, UnaryOperator};
use super::value::{EvalResult, Link, Value, too_large_error};
use crate::limits::{MAX_EXPRESSION_DEPTH, MAX_VALUE_BYTES};
use crate::note::link::{self, LinkContext, split_target};
use crate::text::date::{parse_iso_date, parse_iso_date_time};
use crate::vault::{File, path};

/// The deadline is checked once per this number of evaluation steps.
const STEPS_PER_DEADLINE_CHECK: usize = 20_000;

pub struct Evaluator<'a, 's> {
    pub(super) source: &'s dyn DataSource<'a>,
    base: &'a Base,
    this: Option<&'a File>,
    pub(super) row: Option<&'a File>,
    /// Caches the formula values of the current row, indexed like `Base::formulas`.
    formula_cache: Vec<Option<Value<'a>>>,
    /// The stack of bindings for `value`, `index`, `acc` and `values`. The innermost scope is last.
    pub(super) variables: Vec<(&'static str, Value<'a>)>,
    step_count: usize,
    depth: usize,
}

impl<'a, 's> Evaluator<'a, 's> {
    pub fn new(source: &'s dyn DataSource<'a>, base: &'a Base, this: Option<&'a File>) -> Self {
        Evaluator {
            source,
            base,
            this,
            row: None,
            formula_cache: vec![None; base.formulas.len()],
            variables: Vec::new(),
            step_count: 0,
            depth: 0,
        }
    }

    pub fn set_row(&mut self, row: Option<&'a File>) {
        self.row = row;
        self.formula_cache.fill(None);
    }

    pub(super) fn consume_steps(&mut self, steps: usize) -> Result<(), String> {
        self.step_count += steps;
        if self.step_count > STEPS_PER_DEADLINE_CHECK {
            self.step_count = 0;
            if self.source.time_slice().is_expired() {
                return Err(format!("The base {}.", crate::scan::format_time_limit()));
            }
        }
        Ok(())
    }

    pub(super) fn evaluate(&mut self, expression: &'a Expr) -> EvalResult<'a> {
        if self.depth > 2 * MAX_EXPRESSION_DEPTH {
            return Err("Its formulas are nested too deeply.".to_owned());
        }
        self.depth += 1;
        let value = self.evaluate_node(expression);
        self.depth -= 1;
        self.consume_steps(1 + value.as_ref().map_or(0, Value::estimate_size) / 16)?;
        value
    }

    pub(super) fn evaluate_all(&mut self, expressions: &'a [Expr]) -> Result<Vec<Value<'a>>, String> {
        let mut total_size = 0;
        let mut values = Vec::with_capacity(expressions.len());
        for expression in expressions {
            let value = self.evaluate(expression)?;
            total_size += value.estimate_size();
            if total_size > 2 * MAX_VALUE_BYTES {
                return Err(too_large_error());
            }
            values.push(value);
        }
        Ok(values)
    }

    fn evaluate_node(&mut self, expression: &'a Expr) -> EvalResult<'a> {
        if let Some(name) = expression.get_member_key("formula") {
            return self.evaluate_formula(name);
        }
        Ok(match expression {
            Expr::Null => Value::Null,
            Expr::Bool(boolean) => Value::Bool(*boolean),
            Expr::Number(number) => Value::Number(*number),
            Expr::Text(text) => Value::Text(text.into()),
            Expr::Pattern(pattern, is_global) => Value::Pattern(pattern, *is_global),
            Expr::List(items) => Value::list(self.evaluate_all(items)?)?,
            Expr::Name(name) => self.resolve_identifier(name)?,
            Expr::Field(receiver, name) => {
                let receiver = self.evaluate(receiver)?;
                self.get_field(receiver, name)?
            }
            Expr::Index(receiver, key) => match (self.evaluate(receiver)?, self.evaluate(key)?) {
                (Value::List(list), Value::Number(index)) => {
                    let index = if index < 0.0 { index + list.items.len() as f64 } else { index };
                    list.items.get(index as usize).filter(|_| index >= 0.0).cloned().unwrap_or(Value::Null)
                }
                (receiver, key) => self.get_field(receiver, &key.to_text())?,
            },
            Expr::Function(function, arguments) => self.call_function(*function, arguments)?,
            Expr::Method(receiver, method, arguments) => {
                let receiver = self.evaluate(receiver)?;
                self.call_method(receiver, *method, arguments)?
            }
            Expr::Unary(UnaryOperator::Not, operand) => Value::Bool(!self.evaluate(operand)?.is_truthy()),
            Expr::Unary(UnaryOperator::Negate, operand) => {
                let operand = self.evaluate(operand)?;
                self.apply_operator(BinaryOperator::Multiply, operand, Value::Number(-1.0))?
            }
            Expr::Binary(BinaryOperator::And, left, right) => {
                Value::Bool(self.evaluate(left)?.is_truthy() && self.evaluate(right)?.is_truthy())
            }
            Expr::Binary(BinaryOperator::Or, left, right) => {
                Value::Bool(self.evaluate(left)?.is_truthy() || self.evaluate(right)?.is_truthy())
            }
            Expr::Binary(operator, left, right) => {
                let left = self.evaluate(left)?;
                let right = self.evaluate(right)?;
                self.apply_operator(*operator, left, right)?
            }
        })
    }

    fn evaluate_formula(&mut self, name: &str) -> EvalResult<'a> {
        let Some(index) = self.base.formulas.iter().position(|(formula_name, _)| formula_name == name) else {
            return Ok(Value::Null);
        };
        if self.formula_cache[index].is_none() {
            let outer_variables = std::mem::take(&mut self.variables);
            let value = self.evaluate(&self.base.formulas[index].1.tree);
            self.variables = outer_variables;
            self.formula_cache[index] = Some(value.map_err(|message| {
                if message.contains("(in formula.") { message } else { format!("{message} (in formula.{name})") }
            })?);
        }
        Ok(self.formula_cache[index].clone().unwrap_or(Value::Null))
    }

    fn resolve_identifier(&mut self, name: &str) -> EvalResult<'a> {
        if let Some((_, value)) = self.variables.iter().rfind(|(variable_name, _)| *variable_name == name) {
            return Ok(value.clone());
        }
        match (name, self.row) {
            ("this", _) => self
                .this
                .map(Value::This)
                .ok_or_else(|| "It uses `this`. Pass the note that is meant as `this`.".to_owned()),
            (_, None) => Ok(Value::Null),
            ("file", Some(row)) => Ok(Value::File(row)),
            ("note", Some(row)) => Ok(Value::Properties(row)),
            (_, Some(row)) => self.get_property(row, name),
        }
    }

    fn get_property(&self, file: &'a File, name: &str) -> EvalResult<'a> {
        match file.note().and_then(|note| note.frontmatter.get(name)) {
            None => Ok(Value::Null),
            Some(tags) if name == "tags" && !tags.is_null() => {
                let items = crate::note::frontmatter::as_items(tags).iter().map(crate::note::frontmatter::format_value);
                Value::list(items.map(|tag| Value::TypedText("Tag", tag)))
            }
            Some(json) => Ok(match self.convert_json(json, file)? {
                Value::Date(..) if self.source.is_text_property(name) => {
                    Value::Text(json.as_str().unwrap_or_default().into())
                }
                value => value,
            }),
        }
    }

    /// Converts a property value of `file`. A wikilink becomes a link value; a Markdown link remains a string.
    pub(super) fn convert_json(&self, json: &'a Json, file: &'a File) -> EvalResult<'a> {
        Ok(match json {
            Json::Null => Value::Null,
            Json::Bool(boolean) => Value::Bool(*boolean),
            Json::Number(number) => Value::Number(number.as_f64().unwrap_or(f64::NAN)),
            Json::Array(items) => {
                Value::list(items.iter().map(|item| self.convert_json(item, file)).collect::<Result<Vec<_>, _>>()?)?
            }
            Json::Object(map) => Value::Object(map, file),
            Json::String(text) => {
                match link::strip_wikilink_brackets(text).filter(|link_text| !link_text.contains("]]")) {
                    Some(link_text) => self.create_link(
                        link::parse_wikilink_target(link_text).into(),
                        link_text.split_once('|').map(|(_, label)| label.into()),
                        Some(file),
                    ),
                    None => parse_iso_value(text).unwrap_or(Value::Text(text.into())),
                }
            }
        })
    }

    pub(super) fn create_link(
        &self,
        target: Cow<'a, str>,
        label: Option<Cow<'a, str>>,
        source_file: Option<&'a File>,
    ) -> Value<'a> {
        let file = self.resolve_target(&target, source_file);
        Value::Link(Link { target, label, file }.into())
    }

    pub(super) fn resolve_target(&self, target: &str, source_file: Option<&'a File>) -> Option<&'a File> {
        match split_target(target).0 {
            "" => source_file.filter(|_| !target.is_empty()),
            link_path => self.source.resolve(link_path, source_file.map_or("", |source_file| &source_file.path)),
        }
    }

    /// Returns the links of `file` that match `predicate`. Frontmatter links are first and embeds are last.
    pub(super) fn collect_links(&self, file: &'a File, predicate: impl Fn(&link::Link) -> bool) -> EvalResult<'a> {
        let mut links: Vec<&link::Link> = file.links().iter().filter(|link| predicate(link)).collect();
        links.sort_by_key(|link| link.embed && link.context != LinkContext::Property);
        let to_value = |link: &'a link::Link| {
            let label = file.note().and_then(|note| link.label(note.text()[link.span].trim_matches(['"', '\''])));
            let build_default_label =
                || link.target.split('#').filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" > ").into();
            self.create_link(
                (&*link.target).into(),
                Some(label.map_or_else(build_default_label, Cow::from)),
                Some(file),
            )
        };
        Value::list(links.into_iter().map(to_value))
    }

    fn get_field(&mut self, receiver: Value<'a>, name: &str) -> EvalResult<'a> {
        let to_value = |number: u32| Value::Number(number.into());
        Ok(match (&receiver, name) {
            (Value::Null, _) => Value::Null,
            (&Value::This(file), "file") => Value::File(file),
            (&Value::This(file), "note") => Value::Properties(file),
            (&(Value::This(file) | Value::Properties(file)), _) => self.get_property(file, name)?,
            (&Value::Object(map, file), _) => {
                map.get(name).map_or(Ok(Value::Null), |value| self.convert_json(value, file))?
            }
            (&Value::File(file), _) => self.get_file_field(file, name)?,
            (Value::List(list), "length") => Value::Number(list.items.len() as f64),
            (Value::Text(_) | Value::TypedText(..) | Value::Link(_), "length") => {
                Value::Number(super::methods::to_plain_text(&receiver).encode_utf16().count() as f64)
            }
            (Value::Date(date_time, _), "year") => Value::Number(date_time.year().into()),
            (Value::Date(date_time, _), "month") => to_value(date_time.month()),
            (Value::Date(date_time, _), "day") => to_value(date_time.day()),
            (Value::Date(date_time, _), "hour") => to_value(date_time.hour()),
            (Value::Date(date_time, _), "minute") => to_value(date_time.minute()),
            (Value::Date(date_time, _), "second") => to_value(date_time.second()),
            (Value::Date(date_time, _), "millisecond") => to_value(date_time.nanosecond() / 1_000_000),
            (Value::Duration(duration), _) if let Some(count) = duration.convert_to_unit(name) => Value::Number(count),
            (Value::Text(text), _) if text.is_empty() => Value::Null,
            _ => return Err(format!("Cannot find \"{name}\" on type {}.", receiver.type_name())),
        })
    }

    fn get_file_field(&mut self, file: &'a File, name: &str) -> EvalResult<'a> {
        match name {
            "file" => Ok(Value::File(file)),
            "name" => Value::text(file.title()),
            "basename" => Value::text(path::stem(&file.path)),
            "fullname" => Value::text(path::name(&file.path)),
            "path" => Value::text(&*file.path),
            "folder" => match path::parent(&file.path) {
                "" => Value::text("/"),
                directory => Value::text(directory),
            },
            "ext" => Value::text(path::extension(&file.path)),
            "size" => Ok(Value::Number(file.stat.size)),
            "ctime" => Ok(Value::Date(self.source.to_local_time(file.stat.created), true)),
            "mtime" => Ok(Value::Date(self.source.to_local_time(file.stat.modified), true)),
            "properties" => Ok(Value::Properties(file)),
            "links" => self.collect_links(file, |_| true),
            "embeds" => self.collect_links(file, |link| link.embed),
            "backlinks" => {
                let to_link = |source: &'a File| {
                    Value::Link(
                        Link { target: (&*source.path).into(), label: Some(source.title().into()), file: Some(source) }
                            .into(),
                    )
                };
                Value::list(self.source.find_linking_notes(file).into_iter().map(to_link))
            }
            "tags" => {
                let mut seen = rustc_hash::FxHashSet::default();
                let tags = file.note().into_iter().flat_map(|note| &note.tags).filter(|tag| seen.insert(&tag.name));
                Value::list(tags.map(|tag| Value::TypedText("Tag", format!("#{}", tag.name).into())))
            }
            _ => Err(format!("Cannot find \"{name}\" on type File.")),
        }
    }
}

pub(super) fn parse_iso_value<'a>(text: &str) -> Option<Value<'a>> {
    parse_iso_date(text)
        .map(|date| Value::Date(date.into(), false))
        .or_else(|| Some(Value::Date(parse_iso_date_time(text)?, true)))
}
