//! Tokenizes and parses the Bases expression language.

use regex::Regex;

use crate::limits::{MAX_EXPRESSION_BYTES, MAX_EXPRESSION_DEPTH};
use crate::query::builtins::{BinaryOperator, Function, Method, UnaryOperator};
use crate::text::Span;

/// The punctuators, separated by spaces. Each precedes its own prefixes, so the longest one matches first.
const PUNCTUATORS: &str = "|| && == != <= >= < > + - * / % ! ( ) [ ] { } , . :";

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Number(f64),
    Text(String),
    Name(String),
    /// A regular expression literal, as its source and flags.
    Pattern(String, String),
    Punctuator(&'static str),
}

#[derive(Debug)]
pub enum Expr {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    /// A compiled regular expression. The second field is true if it has the `g` flag.
    Pattern(Regex, bool),
    List(Vec<Expr>),
    Name(String),
    Index(Box<Expr>, Box<Expr>),
    Field(Box<Expr>, String),
    Function(Function, Vec<Expr>),
    Method(Box<Expr>, Method, Vec<Expr>),
    Unary(UnaryOperator, Box<Expr>),
    Binary(BinaryOperator, Box<Expr>, Box<Expr>),
}

/// An error message and the byte offset of the error in the source.
pub type SyntaxError = (String, usize);

pub fn tokenize(source: &str) -> Result<Vec<(Token, Span)>, SyntaxError> {
    let mut tokens = Vec::<(Token, Span)>::new();
    let mut remaining = source.trim_start();
    while let Some(first_char) = remaining.chars().next() {
        let start = source.len() - remaining.len();
        let scan_while = |offset: usize, predicate: fn(char) -> bool| {
            remaining[offset..]
                .find(|character| !predicate(character))
                .map_or(remaining.len(), |length| offset + length)
        };
        let expects_value = tokens
            .last()
            .is_none_or(|(last, _)| matches!(last, Token::Punctuator(punctuator) if !")]}".contains(punctuator)));
        let (token, length) = match first_char {
            '"' | '\'' => {
                scan_string_literal(remaining, first_char).ok_or(("a text is not closed".to_owned(), start))?
            }
            '/' if expects_value => {
                let end = 1 + crate::text::js_regex::find_literal_end(&remaining[1..])
                    .ok_or(("a regular expression is not closed".to_owned(), start))?;
                let length = scan_while(end + 1, |character| character.is_ascii_alphabetic());
                (Token::Pattern(remaining[1..end].to_owned(), remaining[end + 1..length].to_owned()), length)
            }
            '0'..='9' => {
                let integer_length = scan_while(0, |character| character.is_ascii_digit());
                // In `1.isTruthy()` the dot is a member access, not a decimal point.
                let length = if matches!(remaining.as_bytes()[integer_length..], [b'.', b'0'..=b'9', ..]) {
                    scan_while(integer_length + 1, |character| character.is_ascii_digit())
                } else {
                    integer_length
                };
                (Token::Number(remaining[..length].parse().unwrap_or(f64::NAN)), length)
            }
            _ if is_name_char(first_char) => {
                (Token::Name(remaining[..scan_while(0, is_name_char)].to_owned()), scan_while(0, is_name_char))
            }
            _ => {
                let punctuator = PUNCTUATORS
                    .split(' ')
                    .find(|punctuator| remaining.starts_with(punctuator))
                    .ok_or_else(|| (format!("{first_char:?} cannot stand here"), start))?;
                (Token::Punctuator(punctuator), punctuator.len())
            }
        };
        tokens.push((token, Span::new(start, start + length)));
        remaining = remaining[length..].trim_start();
    }
    Ok(tokens)
}

fn is_name_char(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || character == '_'
        || character == '$'
        || (!character.is_ascii() && !character.is_whitespace() && !"“”‘’".contains(character))
}

fn scan_string_literal(source: &str, quote: char) -> Option<(Token, usize)> {
    let mut text = String::new();
    let mut chars = source.char_indices().skip(1);
    loop {
        match chars.next()? {
            (offset, character) if character == quote => return Some((Token::Text(text), offset + 1)),
            (_, '\\') => text.push(match chars.next()?.1 {
                'n' => '\n',
                't' => '\t',
                'r' => '\r',
                other => other,
            }),
            (_, character) => text.push(character),
        }
    }
}

pub fn parse(source: &str) -> Result<Expr, SyntaxError> {
    if source.len() > MAX_EXPRESSION_BYTES {
        return Err((format!("it is longer than {MAX_EXPRESSION_BYTES} bytes"), 0));
    }
    let mut parser =
        Parser { tokens: tokenize(source)?, position: 0, source_length: source.len(), has_object_literal: false };
    let tree = parser.parse_binary(0, 0)?;
    if parser.position < parser.tokens.len() {
        return Err(parser.syntax_error("an operator is missing"));
    }
    // Obsidian evaluates any expression that contains an object literal to null, although its documentation has some.
    Ok(if parser.has_object_literal { Expr::Null } else { tree })
}

struct Parser {
    tokens: Vec<(Token, Span)>,
    position: usize,
    source_length: usize,
    has_object_literal: bool,
}

impl Parser {
    fn syntax_error(&self, message: &str) -> SyntaxError {
        (message.to_owned(), self.tokens.get(self.position).map_or(self.source_length, |(_, span)| span.start()))
    }

    fn consume_punctuator(&mut self, candidates: &[&str]) -> Option<&'static str> {
        let Some(&(Token::Punctuator(punctuator), _)) = self.tokens.get(self.position) else { return None };
        if !candidates.contains(&punctuator) {
            return None;
        }
        self.position += 1;
        Some(punctuator)
    }

    /// Consumes the next token if it is a punctuator for which `parse_operator` returns an operator.
    fn consume_operator<T>(&mut self, parse_operator: impl Fn(&str) -> Option<T>) -> Option<T> {
        let Some(&(Token::Punctuator(punctuator), _)) = self.tokens.get(self.position) else { return None };
        let operator = parse_operator(punctuator)?;
        self.position += 1;
        Some(operator)
    }

    fn expect_punctuator(&mut self, punctuator: &str) -> Result<(), SyntaxError> {
        self.consume_punctuator(&[punctuator])
            .map(drop)
            .ok_or_else(|| self.syntax_error(&format!("{punctuator} is missing")))
    }

    /// Returns `depth + 1`, or an error above `MAX_EXPRESSION_DEPTH`. Chained operators also increase the tree depth.
    fn increment_depth(&self, depth: usize) -> Result<usize, SyntaxError> {
        if depth < MAX_EXPRESSION_DEPTH {
            Ok(depth + 1)
        } else {
            Err(self.syntax_error(&format!("it is nested more than {MAX_EXPRESSION_DEPTH} deep")))
        }
    }

    /// Parses a binary expression whose operators have at least `min_precedence`.
    fn parse_binary(&mut self, min_precedence: usize, mut depth: usize) -> Result<Expr, SyntaxError> {
        let mut left = self.parse_unary(depth)?;
        let parse_operator = |punctuator: &str| {
            BinaryOperator::from_name(punctuator).filter(|operator| operator.precedence() >= min_precedence)
        };
        while let Some(operator) = self.consume_operator(parse_operator) {
            depth = self.increment_depth(depth)?;
            let right = self.parse_binary(operator.precedence() + 1, depth)?;
            left = Expr::Binary(operator, left.into(), right.into());
        }
        Ok(left)
    }

    fn parse_unary(&mut self, depth: usize) -> Result<Expr, SyntaxError> {
        let mut depth = self.increment_depth(depth)?;
        if let Some(operator) = self.consume_operator(UnaryOperator::from_name) {
            return Ok(Expr::Unary(operator, self.parse_unary(depth)?.into()));
        }
        let mut tree = self.parse_primary(depth)?;
        while let Some(punctuator) = self.consume_punctuator(&[".", "["]) {
            depth = self.increment_depth(depth)?;
            if punctuator == "[" {
                tree = Expr::Index(tree.into(), self.parse_binary(0, depth)?.into());
                self.expect_punctuator("]")?;
                continue;
            }
            let Some((Token::Name(name), _)) = self.tokens.get(self.position).cloned() else {
                return Err(self.syntax_error("a name is missing after the dot"));
            };
            tree = match self.parse_call(&name, Method::from_name, depth)? {
                Some((method, arguments)) => Expr::Method(tree.into(), method, arguments),
                None => Expr::Field(tree.into(), name),
            };
        }
        Ok(tree)
    }

    /// Consumes the identifier `name` and its argument list. Returns `None` if no argument list follows.
    fn parse_call<T>(
        &mut self,
        name: &str,
        resolve_name: fn(&str) -> Option<T>,
        depth: usize,
    ) -> Result<Option<(T, Vec<Expr>)>, SyntaxError> {
        let unknown_function_error = self.syntax_error(&format!("Cannot find function \"{name}\""));
        self.position += 1;
        if self.consume_punctuator(&["("]).is_none() {
            return Ok(None);
        }
        let callee = resolve_name(name).ok_or(unknown_function_error)?;
        Ok(Some((callee, self.parse_items(")", depth)?)))
    }

    fn parse_items(&mut self, closing_delimiter: &str, depth: usize) -> Result<Vec<Expr>, SyntaxError> {
        let mut items = Vec::new();
        while self.consume_punctuator(&[closing_delimiter]).is_none() {
            if !items.is_empty() && (closing_delimiter != "}" || self.consume_punctuator(&[":"]).is_none()) {
                self.consume_punctuator(&[","])
                    .ok_or_else(|| self.syntax_error(&format!("{closing_delimiter} or a comma is missing")))?;
            }
            items.push(self.parse_binary(0, depth)?);
        }
        Ok(items)
    }

    fn parse_primary(&mut self, depth: usize) -> Result<Expr, SyntaxError> {
        let missing_value_error = self.syntax_error("a value is missing");
        let Some((token, span)) = self.tokens.get(self.position).cloned() else { return Err(missing_value_error) };
        if !matches!(token, Token::Name(_)) {
            self.position += 1;
        }
        Ok(match token {
            Token::Number(number) => Expr::Number(number),
            Token::Text(text) => Expr::Text(text),
            Token::Pattern(source, flags) => {
                let inline_flags = format!(
                    "(?{}{}m)",
                    if flags.contains('s') { "s" } else { "" },
                    if flags.contains('m') { "" } else { "-" }
                );
                let pattern =
                    crate::search::query::query_regex::compile(&(inline_flags + &source), flags.contains('i'));
                Expr::Pattern(pattern.map_err(|error| (error.message, span.start()))?, flags.contains('g'))
            }
            Token::Name(name) => match (self.parse_call(&name, Function::from_name, depth)?, name.as_str()) {
                (Some((function, arguments)), _) => Expr::Function(function, arguments),
                (_, "null") => Expr::Null,
                (_, "true" | "false") => Expr::Bool(name == "true"),
                _ => Expr::Name(name),
            },
            Token::Punctuator("(") => {
                let inner = self.parse_binary(0, depth)?;
                self.expect_punctuator(")")?;
                inner
            }
            Token::Punctuator("[") => Expr::List(self.parse_items("]", depth)?),
            Token::Punctuator("{") => {
                self.parse_items("}", depth)?;
                self.has_object_literal = true;
                Expr::Null
            }
            Token::Punctuator(_) => return Err(missing_value_error),
        })
    }
}

impl Expr {
    /// Returns the key if the expression is `object.key` or `object["key"]`.
    pub fn get_member_key(&self, object: &str) -> Option<&str> {
        match self {
            Expr::Field(receiver, key) if receiver.is_name(object) => Some(key),
            Expr::Index(receiver, key) if receiver.is_name(object) => key.as_text(),
            _ => None,
        }
    }

    pub fn is_name(&self, expected: &str) -> bool {
        matches!(self, Expr::Name(name) if name == expected)
    }

    fn as_text(&self) -> Option<&str> {
        if let Expr::Text(text) = self { Some(text) } else { None }
    }

    pub fn visit<'e>(&'e self, visitor: &mut impl FnMut(&'e Expr)) {
        visitor(self);
        match self {
            Expr::List(items) | Expr::Function(_, items) => items.iter().for_each(|item| item.visit(visitor)),
            Expr::Method(receiver, _, items) => {
                [&**receiver].into_iter().chain(items).for_each(|item| item.visit(visitor))
            }
            Expr::Index(left, right) | Expr::Binary(_, left, right) => {
                [left, right].into_iter().for_each(|operand| operand.visit(visitor))
            }
            Expr::Field(receiver, _) | Expr::Unary(_, receiver) => receiver.visit(visitor),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn format_tree(expression: &Expr) -> String {
        match expression {
            Expr::Name(name) => name.clone(),
            Expr::Unary(operator, operand) => format!("({operator}{})", format_tree(operand)),
            Expr::Binary(operator, left, right) => format!("({} {operator} {})", format_tree(left), format_tree(right)),
            Expr::Method(receiver, method, _) => format!("{}.{method}()", format_tree(receiver)),
            other => panic!("unexpected node {other:?}"),
        }
    }

    #[track_caller]
    fn assert_parses_as(source: &str, expected: &str) {
        assert_eq!(format_tree(&parse(source).unwrap()), expected);
    }

    #[track_caller]
    fn assert_syntax_error(source: &str, expected_message: &str, expected_offset: usize) {
        assert_eq!(parse(source).unwrap_err(), (expected_message.to_owned(), expected_offset));
    }

    #[test]
    fn applies_operator_precedence() {
        assert_parses_as("a || b && c == d < e + f * g", "(a || (b && (c == (d < (e + (f * g))))))");
        assert_parses_as("!a.isEmpty() != -b", "((!a.isEmpty()) != (-b))");
    }

    #[test]
    fn parses_binary_operators_as_left_associative() {
        assert_parses_as("a - b + c", "((a - b) + c)");
        assert_parses_as("a / b % c", "((a / b) % c)");
    }

    #[test]
    fn rejects_unknown_functions_and_methods() {
        assert_syntax_error("lower(a)", "Cannot find function \"lower\"", 0);
        assert_syntax_error("a.today()", "Cannot find function \"today\"", 2);
    }
}
