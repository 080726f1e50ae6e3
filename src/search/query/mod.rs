//! Query processing. This file parses Obsidian's search syntax into a [`Query`] tree. [`plan`] splits the tree into
//! scored terms and a filter, and [`expansion`] maps words to index terms. [`prefilter`] evaluates the filter against
//! the index, and [`matcher`] evaluates it against one file.

pub(super) mod expansion;
pub(super) mod matcher;
pub(super) mod plan;
pub(super) mod prefilter;
pub mod query_regex;

use regex::Regex;

use crate::error::{Result, fail};
use crate::limits::{MAX_QUERY_BYTES, MAX_QUERY_DEPTH};
use crate::text::fold::fold;

#[derive(Clone, Debug)]
pub enum Query {
    All(Vec<Query>),
    Any(Vec<Query>),
    Not(Box<Query>),
    Text(Text),
    Pattern(Regex),
    In(Scope, Box<Query>),
    Property {
        name: Box<Query>,
        value: Option<Box<Query>>,
    },
    /// A comparison is valid only inside a property's value.
    Compare(&'static str, String),
}

#[derive(Clone, Debug)]
pub struct Text {
    pub raw_text: String,
    /// The needle is `raw_text`, folded unless `match_case` is set.
    pub needle: String,
    pub match_case: bool,
    pub is_quoted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    File,
    Path,
    Content,
    Tag,
    Line,
    Block,
    Section,
    Task,
    TaskTodo,
    TaskDone,
}

enum Operator {
    Scope(Scope),
    Case(bool),
}

fn lookup_operator(name: &str) -> Option<Operator> {
    Some(Operator::Scope(match name.to_ascii_lowercase().as_str() {
        "match-case" => return Some(Operator::Case(true)),
        "ignore-case" => return Some(Operator::Case(false)),
        "file" => Scope::File,
        "path" => Scope::Path,
        "content" => Scope::Content,
        "tag" => Scope::Tag,
        "line" => Scope::Line,
        "block" => Scope::Block,
        "section" => Scope::Section,
        "task" => Scope::Task,
        "task-todo" => Scope::TaskTodo,
        "task-done" => Scope::TaskDone,
        _ => return None,
    }))
}

const OPENING_QUOTES: [char; 4] = ['"', '“', '„', '”'];
const CLOSING_QUOTES: [char; 3] = ['"', '”', '“'];

impl Query {
    /// Parses `source`. If `is_lenient`, a quote, bracket or colon that is invalid syntax becomes part of a word.
    pub fn parse(source: &str, is_lenient: bool) -> Result<Query> {
        if source.len() > MAX_QUERY_BYTES {
            fail!(
                TooLarge,
                "The query is {} bytes; the limit is {MAX_QUERY_BYTES} bytes. Send only its keywords.",
                source.len()
            );
        }
        Parser { rest: source, is_lenient, depth: 0, context: ParseContext::default() }.parse_disjunction()
    }

    /// Calls `visit` with each text and pattern that is not negated, and with its innermost scope.
    pub fn for_each_positive_leaf<'a>(
        &'a self,
        scope: Option<Scope>,
        visit: &mut impl FnMut(&'a Query, Option<Scope>),
    ) {
        match self {
            Query::All(clauses) | Query::Any(clauses) => {
                clauses.iter().for_each(|clause| clause.for_each_positive_leaf(scope, visit))
            }
            Query::In(scope, inner) => inner.for_each_positive_leaf(Some(*scope), visit),
            Query::Text(_) | Query::Pattern(_) => visit(self, scope),
            Query::Not(_) | Query::Property { .. } | Query::Compare(..) => {}
        }
    }
}

#[derive(Clone, Copy, Default)]
struct ParseContext {
    is_in_group: bool,
    is_in_property_name: bool,
    is_in_property_value: bool,
    match_case: bool,
}

struct Parser<'a> {
    rest: &'a str,
    is_lenient: bool,
    depth: usize,
    context: ParseContext,
}

impl Parser<'_> {
    fn parse_disjunction(&mut self) -> Result<Query> {
        let mut alternatives = vec![self.parse_conjunction()?];
        while self.is_at_or_operator() {
            self.rest = &self.rest[2..];
            alternatives.push(self.parse_conjunction()?);
        }
        if alternatives.len() > 1 && alternatives.iter().any(Vec::is_empty) {
            if !self.is_lenient {
                fail!(InvalidQuery, "OR needs a term on each side.");
            }
            alternatives.retain(|alternative| !alternative.is_empty());
        }
        Ok(match alternatives.len() {
            0 | 1 => Query::All(alternatives.pop().unwrap_or_default()),
            _ => Query::Any(alternatives.into_iter().map(Query::All).collect()),
        })
    }

    fn parse_conjunction(&mut self) -> Result<Vec<Query>> {
        let mut clauses = Vec::new();
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.is_empty()
                || self.is_at_or_operator()
                || self.rest.starts_with(|c| self.is_closing_delimiter(c))
            {
                return Ok(clauses);
            }
            clauses.push(self.parse_term()?);
        }
    }

    fn is_at_or_operator(&self) -> bool {
        self.rest
            .strip_prefix("OR")
            .is_some_and(|suffix| suffix.is_empty() || suffix.starts_with([' ', '\t', '\n', '(', '"']))
    }

    fn is_in_property(&self) -> bool {
        self.context.is_in_property_name || self.context.is_in_property_value
    }

    fn is_closing_delimiter(&self, c: char) -> bool {
        (c == ')' && self.context.is_in_group)
            || (c == ']' && self.is_in_property())
            || (c == ':' && self.context.is_in_property_name)
    }

    fn parse_nested(
        &mut self,
        prefix_length: usize,
        context: ParseContext,
        parse: fn(&mut Self) -> Result<Query>,
    ) -> Result<Query> {
        if self.depth == MAX_QUERY_DEPTH {
            fail!(InvalidQuery, "The query is nested more than {MAX_QUERY_DEPTH} levels deep.");
        }
        let outer_context = std::mem::replace(&mut self.context, context);
        self.rest = &self.rest[prefix_length..];
        self.depth += 1;
        let query = parse(self);
        self.depth -= 1;
        self.context = outer_context;
        query
    }

    fn parse_term(&mut self) -> Result<Query> {
        let rest = self.rest;
        let Some(first_char) = rest.chars().next() else { return Ok(self.build_text(String::new(), true)) };
        let suffix = &rest[first_char.len_utf8()..];
        let parsed = match first_char {
            '-' if suffix.starts_with(|c: char| !c.is_whitespace() && c != '-' && !self.is_closing_delimiter(c))
                && !self.is_at_negative_number() =>
            {
                Some(Query::Not(self.parse_nested(1, self.context, Self::parse_term)?.into()))
            }
            '(' => self.parse_group()?,
            '[' if suffix.starts_with('[') => self.parse_wikilink(),
            '[' if !self.is_in_property() => self.parse_property()?,
            '/' => self.parse_pattern()?,
            '<' | '>' if self.context.is_in_property_value => Some(self.parse_comparison()),
            _ if OPENING_QUOTES.contains(&first_char) => self.parse_phrase(suffix)?,
            ')' | ']' if !self.is_lenient => {
                fail!(InvalidQuery, "The query has an unmatched {first_char}. Enclose it in quotes.")
            }
            _ => self.parse_operator()?,
        };
        Ok(parsed.unwrap_or_else(|| {
            let word = self.parse_word();
            self.build_text(word, false)
        }))
    }

    fn is_at_negative_number(&self) -> bool {
        self.context.is_in_property_value && self.rest[1..].starts_with(|c: char| c.is_ascii_digit())
    }

    fn parse_word(&mut self) -> String {
        // Balanced parentheses, as in `f(x)`, are part of the word.
        let mut depth = 0;
        let mut is_word_end = |(offset, c): &(usize, char)| {
            let is_end =
                *offset > 0 && (c.is_whitespace() || (self.is_closing_delimiter(*c) && (depth == 0 || *c != ')')));
            depth += i32::from(*c == '(') - i32::from(*c == ')');
            is_end
        };
        let end = self.rest.char_indices().find(&mut is_word_end).map_or(self.rest.len(), |(offset, _)| offset);
        let word;
        (word, self.rest) = self.rest.split_at(end);
        word.to_owned()
    }

    fn build_text(&self, raw_text: String, is_quoted: bool) -> Query {
        let match_case = self.context.match_case;
        Query::Text(Text {
            needle: if match_case { raw_text.clone() } else { fold(&raw_text) },
            raw_text,
            match_case,
            is_quoted,
        })
    }

    /// Fails for the unclosed `delimiter`. In lenient mode it returns `None`, and the caller parses a word instead.
    fn handle_unclosed(&self, delimiter: &str) -> Result<Option<Query>> {
        if self.is_lenient {
            return Ok(None);
        }
        fail!(InvalidQuery, "The query has {delimiter} that is not closed. Close it, or search with match \"best\".")
    }

    fn is_balanced(&self, open: char, close: char) -> bool {
        let mut depth = 0;
        self.rest.chars().any(|c| {
            depth += i32::from(c == open) - i32::from(c == close);
            depth == 0
        })
    }

    fn expect_closing(&mut self, bracket: char) -> Result<()> {
        match self.rest.strip_prefix(bracket) {
            Some(rest) => self.rest = rest,
            None if self.is_lenient => {}
            None => fail!(InvalidQuery, "The query is missing a closing {bracket}."),
        }
        Ok(())
    }

    fn parse_group(&mut self) -> Result<Option<Query>> {
        if !self.rest.contains(')') || (self.is_lenient && !self.is_balanced('(', ')')) {
            return self.handle_unclosed("a (");
        }
        let group =
            self.parse_nested(1, ParseContext { is_in_group: true, ..self.context }, Self::parse_disjunction)?;
        self.expect_closing(')')?;
        Ok(Some(group))
    }

    fn parse_wikilink(&mut self) -> Option<Query> {
        let link;
        (link, self.rest) = self.rest.split_at(self.rest.find("]]")? + 2);
        Some(self.build_text(link.to_owned(), false))
    }

    fn parse_property(&mut self) -> Result<Option<Query>> {
        if !self.is_balanced('[', ']') || self.rest[1..].trim_start().starts_with(']') {
            return self.handle_unclosed("a [");
        }
        let base_context = ParseContext { is_in_group: false, ..self.context };
        let name = self
            .parse_nested(1, ParseContext { is_in_property_name: true, ..base_context }, Self::parse_disjunction)?
            .into();
        let value = if self.rest.starts_with(':') {
            Some(
                self.parse_nested(
                    1,
                    ParseContext { is_in_property_value: true, ..base_context },
                    Self::parse_disjunction,
                )?
                .into(),
            )
        } else {
            None
        };
        self.expect_closing(']')?;
        Ok(Some(Query::Property { name, value }))
    }

    fn parse_comparison(&mut self) -> Query {
        let operator = ["<=", ">=", "<"].into_iter().find(|operator| self.rest.starts_with(operator)).unwrap_or(">");
        self.rest = self.rest[operator.len()..].trim_start();
        let value = if self.rest.starts_with(']') { String::new() } else { self.parse_word() };
        Query::Compare(operator, value.trim_matches(OPENING_QUOTES).to_owned())
    }

    fn parse_phrase(&mut self, content: &str) -> Result<Option<Query>> {
        let Some(end) = find_unescaped(content, &CLOSING_QUOTES) else { return self.handle_unclosed("a quote") };
        let mut suffix = self.rest[self.rest.len() - content.len() + end..].chars();
        suffix.next();
        self.rest = suffix.as_str();
        Ok(Some(self.build_text(content[..end].replace("\\\"", "\""), true)))
    }

    fn parse_pattern(&mut self) -> Result<Option<Query>> {
        let content = &self.rest[1..];
        // A literal with an unclosed character class is still parsed as a pattern, so that its error is reported.
        let end = crate::text::js_regex::find_literal_end(content).or_else(|| find_unescaped(content, &['/']));
        let Some(end) = end.filter(|&end| end > 0) else { return Ok(None) };
        let suffix = content[end + 1..].trim_start_matches(['i', 'g', 'm', 's', 'u']);
        // Trailing text means that this is a path, such as /etc/hosts.
        if !suffix.is_empty() && !suffix.starts_with(|c: char| c.is_whitespace() || self.is_closing_delimiter(c)) {
            return Ok(None);
        }
        let dot_all_flag = if content[end..content.len() - suffix.len()].contains('s') { "(?s)" } else { "" };
        self.rest = suffix;
        Ok(Some(Query::Pattern(query_regex::compile(
            &format!("{dot_all_flag}{}", &content[..end]),
            !self.context.match_case,
        )?)))
    }

    fn parse_operator(&mut self) -> Result<Option<Query>> {
        let name_end = self.rest.find(|c: char| !c.is_ascii_alphabetic() && c != '-').unwrap_or(0);
        let (name, suffix) = self.rest.split_at(name_end);
        let Some((operator, suffix)) =
            lookup_operator(name).zip(suffix.strip_prefix(':')).filter(|_| !self.is_in_property())
        else {
            return Ok(None);
        };
        let operand = suffix.trim_start();
        let has_leading_space = operand.len() < suffix.len() && !operand.starts_with(['#', '"', '“']);
        if self.is_lenient && (has_leading_space || operand.is_empty()) {
            return Ok(None);
        }
        let prefix_length = self.rest.len() - operand.len();
        Ok(Some(match operator {
            // The enclosing group prevents the operand from being treated as a bare word.
            Operator::Case(match_case) => Query::All(vec![self.parse_nested(
                prefix_length,
                ParseContext { match_case, ..self.context },
                Self::parse_term,
            )?]),
            Operator::Scope(scope) => {
                Query::In(scope, self.parse_nested(prefix_length, self.context, Self::parse_term)?.into())
            }
        }))
    }
}

/// Returns the offset of the first unescaped character of `text` that is in `delimiters`.
fn find_unescaped(text: &str, delimiters: &[char]) -> Option<usize> {
    let mut is_escaped = false;
    text.find(|c| {
        let is_end = !is_escaped && delimiters.contains(&c);
        is_escaped = !is_escaped && c == '\\';
        is_end
    })
}
