//! Finds and rewrites references to files and directories in the expressions of a base.

use std::rc::Rc;

use super::blocks::BaseBlocks;
use super::definition::Expression;
use super::syntax::{Token, tokenize};
use crate::note::Note;
use crate::note::link::{extract_target, name_hash, split_target};
use crate::note::splice::Splice;
use crate::text::{Span, find_line_start};

#[derive(Clone, Copy, PartialEq)]
pub enum ReferenceKind {
    /// The reference is resolved like a link.
    Link,
    /// The reference is a file or directory path relative to the vault root.
    Path,
    /// The reference is a file name.
    Name,
}

pub struct Reference {
    pub kind: ReferenceKind,
    /// The referenced name or path, including the anchor of a link.
    pub text: String,
    /// The source of the containing expression, and the span of its YAML scalar in [`BaseBlocks::text`].
    expression: Rc<(String, Span)>,
    /// The span of `text` in the expression's source, inside a string literal delimited by `quote`.
    span: Span,
    quote: char,
}

impl Reference {
    /// Returns the path without its anchor, or `None` if the reference is not a link.
    pub fn link_path(&self) -> Option<&str> {
        (self.kind == ReferenceKind::Link).then(|| split_target(&self.text).0)
    }

    pub fn anchor(&self) -> Option<&str> {
        split_target(&self.text).1
    }
}

/// Returns the [`name_hash`] of each path segment that the bases in `note` reference.
pub fn collect_name_hashes(note: &Note) -> Vec<u64> {
    let references = find_base_references(&BaseBlocks::from_note(note));
    let segments = references.iter().flat_map(|reference| reference.link_path().unwrap_or(&reference.text).split('/'));
    segments.map(name_hash).collect()
}

/// Returns the references in `blocks`. Invalid bases are skipped.
pub fn find_base_references(blocks: &BaseBlocks) -> Vec<Reference> {
    let bases = blocks.spans.iter().filter_map(|&span| blocks.parse(span).ok());
    bases
        .flat_map(|base| base.collect_expressions().into_iter().flat_map(find_in_expression).collect::<Vec<_>>())
        .collect()
}

fn find_in_expression(expression: &Expression) -> Vec<Reference> {
    let shared_expression = Rc::new((expression.source.clone(), expression.span));
    let tokens = tokenize(&expression.source).unwrap_or_default();
    let get_token_text = |index: Option<usize>| match index.and_then(|index| tokens.get(index)) {
        Some((Token::Name(name), _)) => name.as_str(),
        Some((Token::Punctuator(punctuator), _)) => punctuator,
        _ => "",
    };
    let parse_reference = |(index, (token, span)): (usize, &(Token, Span))| {
        let Token::Text(literal) = token else { return None };
        let preceding: [&str; 6] =
            std::array::from_fn(|window_index| get_token_text((index + window_index).checked_sub(6)));
        let kind = match preceding {
            [.., "link" | "file" | "hasLink" | "linksTo" | "image", "("] => ReferenceKind::Link,
            _ if extract_target(literal) != literal => ReferenceKind::Link,
            [.., "inFolder", "("]
            | [.., "file", ".", "folder" | "path", "==" | "!="]
            | ["file", ".", "folder" | "path", ".", "startsWith" | "contains", "("] => ReferenceKind::Path,
            [.., "file", ".", "name" | "basename", "==" | "!="] => ReferenceKind::Name,
            _ => return None,
        };
        let text = if kind == ReferenceKind::Link { extract_target(literal) } else { literal.trim_matches('/') };
        let raw_text = &expression.source[span.range()];
        let quote = raw_text.chars().next()?;
        // The literal may also escape the other quote character, although that is unnecessary.
        let encodings = [escape_string(text, quote), text.replace('"', "\\\"").replace('\'', "\\'")];
        let (start, length) = encodings.iter().find_map(|encoding| Some((raw_text.find(encoding)?, encoding.len())))?;
        let span = Span::new(start, start + length).shifted(span.start());
        (length > 0).then(|| Reference {
            kind,
            text: text.to_owned(),
            expression: shared_expression.clone(),
            span,
            quote,
        })
    };
    tokens.iter().enumerate().filter_map(parse_reference).collect()
}

fn escape_string(text: &str, quote: char) -> String {
    text.replace('\\', "\\\\").replace(quote, &format!("\\{quote}"))
}

/// Returns the offset of the `|` or `>` indicator if `scalar` is a block scalar.
fn find_block_header(yaml: &str, scalar: Span) -> Option<usize> {
    let preceding = yaml[..scalar.start()].trim_end();
    let line = preceding[find_line_start(yaml, preceding.len())..].split(" #").next()?.trim_end();
    let header = line.rsplit([' ', '\t']).next()?;
    header.starts_with(['|', '>']).then(|| Span::from_slice(header, yaml).start())
}

/// Returns the splices that apply `replacements`, which must be in the order of [`find_base_references`].
pub fn build_replacement_splices(blocks: &BaseBlocks, replacements: &[(Reference, String)]) -> Vec<Splice> {
    let yaml = &*blocks.text;
    let build_expression_splices = |replacements: &[(Reference, String)]| {
        let (source, scalar) = &*replacements[0].0.expression;
        let scalar = *scalar;
        let header = find_block_header(yaml, scalar);
        let raw_text = &yaml[scalar];
        let quote = raw_text.chars().next().filter(|first| header.is_none() && "'\"".contains(*first));
        let escape_for_scalar = |text: &str| match quote {
            Some('"') => escape_string(text, '"'),
            Some(_) => text.replace('\'', "''"),
            None => text.to_owned(),
        };
        // The scalar may be folded or escaped, so the text is located by its occurrence index.
        let build_minimal_splice = |(reference, new_text): &(Reference, String)| {
            let old_text = &source[reference.span.range()];
            let offsets = source.match_indices(old_text).map(|(offset, _)| offset);
            let escaped_old_text = escape_for_scalar(old_text);
            let is_plain = !new_text.contains([':', ',', '[', ']', '{', '}']) && !new_text.contains(" #");
            let is_safe = header.is_some() || quote.is_some() || is_plain;
            let has_same_occurrence_count = offsets.clone().count() == raw_text.matches(&escaped_old_text).count();
            let occurrence_index = offsets
                .clone()
                .position(|offset| offset == reference.span.start())
                .filter(|_| is_safe && has_same_occurrence_count)?;
            let (start, _) = raw_text.match_indices(&escaped_old_text).nth(occurrence_index)?;
            let span = Span::new(start, start + escaped_old_text.len()).shifted(scalar.start());
            Some(Splice::new(span, escape_for_scalar(&escape_string(new_text, reference.quote))))
        };
        replacements.iter().map(build_minimal_splice).collect::<Option<Vec<_>>>().unwrap_or_else(|| {
            let mut source = source.clone();
            for (reference, new_text) in replacements.iter().rev() {
                source.replace_range(reference.span.range(), &escape_string(new_text, reference.quote));
            }
            let span = Span::new(header.unwrap_or(scalar.start()), scalar.end());
            vec![Splice::new(span, serde_json::Value::from(source.trim_end()).to_string())]
        })
    };
    let splices =
        replacements.chunk_by(|a, b| Rc::ptr_eq(&a.0.expression, &b.0.expression)).flat_map(build_expression_splices);
    splices.map(|splice| Splice { span: blocks.to_note_span(splice.span), ..splice }).collect()
}
