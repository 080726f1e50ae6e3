//! Rewrites the path or anchor of a link in place, preserving its label, syntax and quoting.

use std::borrow::Cow;

use serde_json::Value;

use super::link::{Link, LinkContext, Syntax, parse_wikilink_target, strip_wikilink_brackets};
use super::splice::Splice;
use super::{canvas, yaml};
use crate::text::Span;

/// Identifies the string escaping that applies to a link's source.
#[derive(Clone, Copy)]
enum Quoting {
    None,
    /// JSON escapes are used, which are also valid in double-quoted YAML.
    Double,
    Single,
}

impl Quoting {
    fn escape(self, unescaped: &str) -> String {
        match self {
            Quoting::None => unescaped.to_owned(),
            Quoting::Single => unescaped.replace('\'', "''"),
            Quoting::Double => {
                let quoted = Value::from(unescaped).to_string();
                quoted[1..quoted.len() - 1].to_owned()
            }
        }
    }
}

impl Link {
    /// Returns the anchor, including a canvas card's separate `subpath`. `text` is the text of the containing note.
    pub fn get_anchor<'a>(&'a self, text: &str) -> Option<Cow<'a, str>> {
        match self.syntax {
            Syntax::Path => Some(canvas::find_subpath(text, self.span)?.1.strip_prefix('#')?.to_owned().into()),
            _ => self.anchor().map(Cow::from),
        }
    }

    /// Returns the splices that set this link's `path`, `anchor` or both. An empty `anchor` removes the anchor. `text`
    /// is the text of the containing note.
    pub fn rewrite(&self, text: &str, path: Option<&str>, anchor: Option<&str>) -> Option<Vec<Splice>> {
        if self.syntax == Syntax::Path {
            let subpath = anchor.zip(canvas::find_subpath(text, self.span));
            let anchor =
                subpath.map(|(anchor, (span, _))| Splice::new(span, Quoting::Double.escape(&format_anchor(anchor))));
            return Some(
                path.map(|path| Splice::new(self.span, Quoting::Double.escape(path)))
                    .into_iter()
                    .chain(anchor)
                    .collect(),
            );
        }
        let (span, quoting, unescaped) = self.unquote_source(text)?;
        let (target, is_bracketed) = match self.syntax {
            Syntax::Markdown => find_destination(&unescaped, &self.target)?,
            _ => (
                Span::from_slice(
                    parse_wikilink_target(strip_wikilink_brackets(unescaped.trim_start_matches('!'))?),
                    &unescaped,
                ),
                false,
            ),
        };
        let encode_part =
            |part: &str| if self.syntax == Syntax::Markdown { encode_uri(part, is_bracketed) } else { part.to_owned() };
        let (old_path, old_anchor) =
            unescaped[target.range()].split_at(unescaped[target.range()].find('#').unwrap_or(target.len()));
        let new_target = path.map_or(old_path.to_owned(), encode_part)
            + &anchor.map_or(old_anchor.to_owned(), |anchor| format_anchor(&encode_part(anchor)));
        if unescaped == text[span] {
            return Some(vec![Splice::new(target.shifted(span.start()), quoting.escape(&new_target))]);
        }
        Some(vec![Splice::new(
            span,
            quoting.escape(&format!("{}{new_target}{}", &unescaped[..target.start()], &unescaped[target.end()..])),
        )])
    }

    /// Returns the link's span without quotes, its quoting style and its unescaped source.
    fn unquote_source(&self, text: &str) -> Option<(Span, Quoting, String)> {
        let source = &text[self.span];
        let quoting = match (self.context, source.as_bytes().first()?) {
            (LinkContext::Canvas, _) => {
                return Some((self.span, Quoting::Double, serde_json::from_str(&format!("\"{source}\"")).ok()?));
            }
            (LinkContext::Property, b'"') => Quoting::Double,
            (LinkContext::Property, b'\'') => Quoting::Single,
            _ => return Some((self.span.trimmed(text), Quoting::None, source.trim().to_owned())),
        };
        let unescaped = yaml::parse(text, self.span).ok()?.to_value().as_str()?.to_owned();
        Some((Span::new(self.span.start() + 1, self.span.end() - 1), quoting, unescaped))
    }
}

/// Returns the span of a Markdown link's destination, and whether it is in angle brackets. Each `](` is tested against
/// `target`, because a label or a title can also contain one.
fn find_destination(source: &str, target: &str) -> Option<(Span, bool)> {
    let matches_target = |&(offset, _): &(usize, &str)| {
        Link::parse_whole(&format!("[{}", &source[offset..])).is_some_and(|link| *link.target == *target)
    };
    let content = match source.rmatch_indices("](").find(matches_target) {
        Some((offset, _)) => source[offset + 2..source.len() - 1].trim_start(),
        // The link is a reference definition.
        None => source.split_once("]:")?.1.trim_start(),
    };
    Some(match content.strip_prefix('<') {
        Some(rest) => (Span::from_slice(rest.split('>').next()?, source), true),
        None => (Span::from_slice(content.split([' ', '\t', '\r', '\n']).next()?, source), false),
    })
}

pub fn encode_uri(text: &str, is_bracketed: bool) -> String {
    let has_unbalanced_parentheses = text.chars().try_fold(0u32, |depth, c| match c {
        '(' => Some(depth + 1),
        ')' => depth.checked_sub(1),
        _ => Some(depth),
    }) != Some(0);
    let encode_char = |c: char| match c {
        ' ' if is_bracketed => c.to_string(),
        '(' | ')' if is_bracketed || !has_unbalanced_parentheses => c.to_string(),
        ' ' | '%' | '(' | ')' | '<' | '>' | '\\' | '|' => format!("%{:02X}", c as u32),
        _ => c.to_string(),
    };
    text.chars().map(encode_char).collect()
}

fn format_anchor(anchor: &str) -> String {
    if anchor.is_empty() { String::new() } else { format!("#{anchor}") }
}
