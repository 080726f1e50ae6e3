//! Parses and validates a base's YAML: the syntax of each expression, and that formulas have no dependency cycle.

use serde_json::Value as Json;

use super::syntax::{self, Expr};
use crate::error::{CallError, ErrorCode, Result};
use crate::limits::MAX_FORMULAS;
use crate::note::frontmatter::format_value;
use crate::note::yaml::{self, Kind, Node};
use crate::text::fold::keys_equal;
use crate::text::{Span, line_number, truncate_with_ellipsis};

pub struct Expression {
    pub source: String,
    /// The span of the YAML scalar that contains the expression.
    pub span: Span,
    pub tree: Expr,
}

pub enum Filter {
    Predicate(Expression),
    All(Vec<Filter>),
    Any(Vec<Filter>),
    None(Vec<Filter>),
}

pub struct Base {
    pub filter: Filter,
    pub formulas: Vec<(String, Expression)>,
    pub summaries: Vec<(String, Expression)>,
    /// Maps column ids to display names.
    display_names: Vec<(String, String)>,
    pub views: Vec<BaseView>,
}

pub struct BaseView {
    pub name: String,
    pub kind: String,
    pub filter: Filter,
    pub columns: Vec<Expression>,
    pub group: Option<Sort>,
    pub sorts: Vec<Sort>,
    pub limit: Option<usize>,
    /// Each entry pairs a column with the name of its summary.
    pub summaries: Vec<(Expression, String)>,
}

pub struct Sort {
    pub key: Expression,
    pub is_descending: bool,
}

/// Strips the optional `note.` prefix from `id`.
fn normalize_column_id(id: &str) -> &str {
    id.strip_prefix("note.").unwrap_or(id)
}

fn parse_column(id: &str, span: Span) -> Expression {
    let (object, key) =
        id.split_once('.').filter(|(object, _)| matches!(*object, "note" | "file" | "formula")).unwrap_or(("note", id));
    Expression { source: id.to_owned(), span, tree: Expr::Field(Expr::Name(object.to_owned()).into(), key.to_owned()) }
}

fn format_node(node: Option<&Node>) -> String {
    node.map_or(String::new(), |node| format_value(&node.to_value()).into_owned())
}

fn iter_non_null_items(node: Option<&Node>) -> impl Iterator<Item = &Node> {
    node.into_iter().flat_map(Node::items).filter(|item| !matches!(item.kind, Kind::Scalar(Json::Null)))
}

fn get_pairs(node: Option<&Node>) -> &[yaml::Pair] {
    node.map_or(&[], Node::pairs)
}

/// Converts YAML nodes to the parts of a [`Base`].
struct DefinitionParser<'t> {
    /// The entire text that contains the YAML. Line numbers in errors are relative to its start.
    source: &'t str,
}

impl DefinitionParser<'_> {
    fn syntax_error(&self, span: Span, message: &str) -> CallError {
        let line = line_number(self.source, span.start());
        ErrorCode::InvalidQuery
            .with_message(format!("The base is not valid at line {line}: {message}."))
            .with_detail("line", line)
    }

    fn parse_expression(&self, node: &Node) -> Result<Expression> {
        if matches!(node.kind, Kind::List(_) | Kind::Map(_)) {
            return Err(self.syntax_error(node.span, "an expression must be text, so put it in quotes"));
        }
        let source = format_node(Some(node));
        let tree = if source.trim().is_empty() { Ok(Expr::Null) } else { syntax::parse(&source) };
        let format_location = |offset: usize| {
            format!(
                "at character {} of `{}`",
                source[..offset].chars().count() + 1,
                truncate_with_ellipsis(&source, 200)
            )
        };
        let tree = tree.map_err(|(message, offset)| {
            self.syntax_error(node.span, &format!("{message}, {}", format_location(offset)))
        })?;
        Ok(Expression { source, span: node.span, tree })
    }

    fn parse_filter(&self, node: Option<&Node>) -> Result<Filter> {
        let Some(node) = node.filter(|node| !matches!(node.kind, Kind::Scalar(Json::Null))) else {
            return Ok(Filter::All(Vec::new()));
        };
        let parse_operands = |node: &Node| {
            iter_non_null_items(Some(node)).map(|item| self.parse_filter(Some(item))).collect::<Result<Vec<_>>>()
        };
        let parse_group = |pair: &yaml::Pair| {
            let operands = parse_operands(&pair.value)?;
            match pair.name.as_str() {
                "and" => Ok(Filter::All(operands)),
                "or" => Ok(Filter::Any(operands)),
                "not" => Ok(Filter::None(operands)),
                _ => {
                    Err(self
                        .syntax_error(pair.key, "a filter is an expression in quotes, or a list under and, or, or not"))
                }
            }
        };
        match &node.kind {
            Kind::Map(groups) => groups.iter().map(parse_group).collect::<Result<_>>().map(Filter::All),
            Kind::List(_) => parse_operands(node).map(Filter::All),
            Kind::Alias(Json::Array(_) | Json::Object(_)) => {
                Err(self.syntax_error(node.span, "a filter cannot be a YAML alias"))
            }
            _ => self.parse_expression(node).map(Filter::Predicate),
        }
    }

    fn parse_named_expressions(&self, node: Option<&Node>) -> Result<Vec<(String, Expression)>> {
        if let Some(node) =
            node.filter(|node| matches!(&node.kind, Kind::Scalar(Json::String(text)) if !text.is_empty()))
        {
            return Err(
                self.syntax_error(node.span, "each entry is `name: expression`, with a plain space after the colon")
            );
        }
        get_pairs(node).iter().map(|pair| Ok((pair.name.clone(), self.parse_expression(&pair.value)?))).collect()
    }

    fn parse_view(&self, node: &Node) -> Result<BaseView> {
        if !matches!(node.kind, Kind::Map(_) | Kind::Scalar(Json::Null)) {
            return Err(self.syntax_error(node.span, "a view is a list of `name: value`"));
        }
        let parse_sort = |node: &Node| {
            let key_node = node.get("property").or(node.get("column")).unwrap_or(node);
            Sort {
                key: parse_column(&format_node(Some(key_node)), key_node.span),
                is_descending: format_node(node.get("direction")).eq_ignore_ascii_case("desc"),
            }
        };
        let mut columns: Vec<Expression> =
            iter_non_null_items(node.get("order")).map(|id| parse_column(&format_node(Some(id)), id.span)).collect();
        if columns.is_empty() {
            columns.push(parse_column("file.name", node.span));
        }
        let limit = iter_non_null_items(node.get("limit")).next().map(|limit| {
            format_node(Some(limit)).parse().map_err(|_| self.syntax_error(limit.span, "`limit` is a whole number"))
        });
        Ok(BaseView {
            name: format_node(node.get("name")),
            kind: format_node(node.get("type")),
            filter: self.parse_filter(node.get("filters"))?,
            columns,
            group: iter_non_null_items(node.get("groupBy")).next().map(parse_sort),
            sorts: iter_non_null_items(node.get("sort")).map(parse_sort).collect(),
            limit: limit.transpose()?.filter(|&limit| limit > 0),
            summaries: get_pairs(node.get("summaries"))
                .iter()
                .map(|pair| (parse_column(&pair.name, pair.key), format_node(Some(&pair.value))))
                .collect(),
        })
    }
}

impl Base {
    /// Parses the YAML at `span` in `source`.
    pub fn parse(source: &str, span: Span) -> Result<Base> {
        let parser = DefinitionParser { source };
        let root = yaml::parse(source, span)
            .map_err(|error| CallError { code: ErrorCode::InvalidQuery, ..error.to_call_error("The base") })?;
        if !matches!(root.kind, Kind::Map(_) | Kind::Scalar(Json::Null))
            || get_pairs(root.get("formulas")).len() > MAX_FORMULAS
        {
            return Err(parser.syntax_error(
                root.span,
                &format!("a base has `filters`, `views`, and at most {MAX_FORMULAS} `formulas`"),
            ));
        }
        let mut views =
            iter_non_null_items(root.get("views")).map(|view| parser.parse_view(view)).collect::<Result<Vec<_>>>()?;
        if views.is_empty() {
            // Client-generated YAML often has the keys of a view at the top level.
            views.push(BaseView {
                filter: Filter::All(Vec::new()),
                summaries: Vec::new(),
                ..parser.parse_view(&root)?
            });
        }
        let parse_display_name = |pair: &yaml::Pair| {
            Some((normalize_column_id(&pair.name).to_owned(), format_node(Some(pair.value.get("displayName")?))))
        };
        let base = Base {
            filter: parser.parse_filter(root.get("filters"))?,
            formulas: parser.parse_named_expressions(root.get("formulas"))?,
            summaries: parser.parse_named_expressions(root.get("summaries"))?,
            display_names: get_pairs(root.get("properties")).iter().filter_map(parse_display_name).collect(),
            views,
        };
        match base.find_cyclic_formula() {
            Some((name, formula)) => Err(parser.syntax_error(
                formula.span,
                &format!("formula.{} is part of a cycle", truncate_with_ellipsis(name, 60)),
            )),
            None => Ok(base),
        }
    }

    fn find_cyclic_formula(&self) -> Option<&(String, Expression)> {
        let find_dependencies = |(_, formula): &(String, Expression)| {
            let mut dependencies = Vec::new();
            formula.tree.visit(&mut |expression| {
                dependencies.extend(
                    expression
                        .get_member_key("formula")
                        .and_then(|name| self.formulas.iter().position(|(formula_name, _)| formula_name == name)),
                )
            });
            dependencies
        };
        let dependencies: Vec<Vec<usize>> = self.formulas.iter().map(find_dependencies).collect();
        let mut is_acyclic = vec![false; dependencies.len()];
        while let Some(next_index) = (0..dependencies.len())
            .find(|&index| !is_acyclic[index] && dependencies[index].iter().all(|&dependency| is_acyclic[dependency]))
        {
            is_acyclic[next_index] = true;
        }
        // Each remaining formula depends on a cycle, so a path of `dependencies.len()` edges ends inside one.
        let find_cyclic_dependency =
            |&index: &usize| dependencies[index].iter().copied().find(|&dependency| !is_acyclic[dependency]);
        std::iter::successors(is_acyclic.iter().position(|is_acyclic| !is_acyclic), find_cyclic_dependency)
            .nth(dependencies.len())
            .map(|index| &self.formulas[index])
    }

    /// Returns the view called `name`, or the first view if `name` is absent or blank.
    pub fn find_view(&self, name: Option<&str>) -> Result<&BaseView> {
        let Some(name) = name.map(str::trim).filter(|name| !name.is_empty()) else { return Ok(&self.views[0]) };
        let matching_view = self
            .views
            .iter()
            .find(|view| view.name == name)
            .or_else(|| self.views.iter().find(|view| keys_equal(&view.name, name)));
        matching_view.ok_or_else(|| {
            let message =
                format!("The base has no view \"{}\". Use one of `candidates`.", truncate_with_ellipsis(name, 80));
            ErrorCode::NotFound.with_message(message).with_candidates(self.views.iter().take(50).map(|view| &view.name))
        })
    }

    pub fn get_column_heading<'b>(&'b self, column: &'b Expression) -> &'b str {
        let id = normalize_column_id(&column.source);
        self.display_names
            .iter()
            .find(|(column_id, _)| column_id == id)
            .map_or(id.strip_prefix("formula.").unwrap_or(id), |(_, name)| name)
    }

    /// Returns the expressions of all filters and formulas.
    pub fn collect_expressions(&self) -> Vec<&Expression> {
        let mut expressions = Vec::new();
        let mut stack: Vec<&Filter> = self.views.iter().map(|view| &view.filter).chain([&self.filter]).collect();
        while let Some(filter) = stack.pop() {
            match filter {
                Filter::Predicate(expression) => expressions.push(expression),
                Filter::All(operands) | Filter::Any(operands) | Filter::None(operands) => stack.extend(operands),
            }
        }
        expressions.into_iter().chain(self.formulas.iter().map(|(_, formula)| formula)).collect()
    }
}
