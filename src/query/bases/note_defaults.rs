//! Derives the directory, properties and links that a new note needs to match a view's simple filters.

use serde_json::{Map, Value as Json};

use super::definition::Filter;
use super::syntax::Expr;
use crate::query::builtins::{BinaryOperator, Function, Method};
use crate::query::evaluate::Evaluator;

#[derive(Default)]
pub struct NoteDefaults {
    pub directory: Option<String>,
    pub properties: Map<String, Json>,
    /// The wikilinks to append to the note's body.
    pub links: Vec<String>,
}

fn get_property_name(expression: &Expr) -> Option<&str> {
    match expression {
        Expr::Name(name) if !matches!(name.as_str(), "file" | "note" | "this" | "formula") => Some(name),
        Expr::Function(Function::List, arguments) => get_property_name(arguments.first()?),
        _ => expression.get_member_key("note").or(expression.get_member_key("file").filter(|field| *field == "tags")),
    }
}

impl<'a> Evaluator<'a, '_> {
    /// Adds the values that `filter` requires to `defaults`. Only the first operand of a disjunction is used.
    pub fn collect_defaults(&mut self, filter: &'a Filter, defaults: &mut NoteDefaults) {
        match filter {
            Filter::Predicate(expression) => _ = self.collect_expression_defaults(&expression.tree, defaults),
            Filter::All(operands) => operands.iter().for_each(|operand| self.collect_defaults(operand, defaults)),
            Filter::Any(operands) => {
                operands.iter().take(1).for_each(|operand| self.collect_defaults(operand, defaults))
            }
            Filter::None(_) => {}
        }
    }

    fn evaluate_constant(&mut self, expression: &'a Expr) -> Option<Json> {
        let value = self.evaluate(expression).ok()?;
        let json = match value.file() {
            Some(file) if value.type_name() == "File" => {
                format!("[[{}]]", crate::vault::path::without_md(&file.path)).into()
            }
            _ => value.to_json(),
        };
        (!json.is_null()).then_some(json)
    }

    fn collect_expression_defaults(&mut self, expression: &'a Expr, defaults: &mut NoteDefaults) -> Option<()> {
        let append_item = |defaults: &mut NoteDefaults, name: &str, item: Json| {
            defaults
                .properties
                .entry(name)
                .or_insert(Json::Array(Vec::new()))
                .as_array_mut()
                .map(|items| items.push(item))
        };
        match expression {
            Expr::Binary(BinaryOperator::And, left, right) => {
                self.collect_expression_defaults(left, defaults);
                self.collect_expression_defaults(right, defaults)?;
            }
            Expr::Binary(BinaryOperator::Or, left, _) => self.collect_expression_defaults(left, defaults)?,
            Expr::Binary(BinaryOperator::Equal, left, right) if left.get_member_key("file") == Some("folder") => {
                defaults.directory = Some(self.evaluate_constant(right)?.as_str()?.to_owned())
            }
            Expr::Binary(
                BinaryOperator::Equal | BinaryOperator::GreaterOrEqual | BinaryOperator::LessOrEqual,
                left,
                right,
            ) => _ = defaults.properties.insert(get_property_name(left)?.to_owned(), self.evaluate_constant(right)?),
            Expr::Binary(operator @ (BinaryOperator::Greater | BinaryOperator::Less), left, right) => {
                let adjacent_integer = self.evaluate_constant(right)?.as_f64()?.floor()
                    + if *operator == BinaryOperator::Greater { 1.0 } else { -1.0 };
                defaults.properties.insert(
                    get_property_name(left)?.to_owned(),
                    crate::query::value::Value::Number(adjacent_integer).to_json(),
                );
            }
            Expr::Method(receiver, method, arguments) if receiver.is_name("file") => {
                let value = self.evaluate_constant(arguments.first()?)?;
                match (*method, value.as_str()?) {
                    (Method::HasTag, tag) => append_item(defaults, "tags", tag.trim_start_matches('#').into())?,
                    (Method::InFolder, directory) => defaults.directory = Some(directory.to_owned()),
                    (Method::HasProperty, name) => _ = defaults.properties.entry(name).or_insert(Json::Null),
                    (Method::HasLink, target) => {
                        defaults.links.push(format!("[[{}]]", crate::note::link::extract_target(target)))
                    }
                    _ => {}
                }
            }
            Expr::Method(
                receiver,
                method @ (Method::Contains | Method::ContainsAny | Method::ContainsAll),
                arguments,
            ) => {
                for item in arguments.iter().take(if *method == Method::ContainsAll { arguments.len() } else { 1 }) {
                    append_item(defaults, get_property_name(receiver)?, self.evaluate_constant(item)?)?;
                }
            }
            _ => _ = defaults.properties.insert(get_property_name(expression)?.to_owned(), true.into()),
        }
        Some(())
    }
}
