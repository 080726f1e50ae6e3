//! Parses the syntax of internal links. The vault resolves their targets.

use std::borrow::Cow;

use pulldown_cmark::{Event, LinkType, Parser, Tag};

use crate::text::fold::normalize_key;
use crate::text::{Span, find_containing_span};

#[derive(Clone, Debug)]
pub struct Link {
    /// This is the span of the whole link, or of the whole quoted value in a property.
    pub span: Span,
    /// The target is the decoded path and anchor.
    pub target: Box<str>,
    /// This is the [`name_hash`] of the path.
    pub name: u64,
    pub syntax: Syntax,
    pub context: LinkContext,
    pub embed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Wiki,
    Markdown,
    /// The link is the exact path of a canvas file card or background.
    Path,
}

/// Identifies the context of a link, which determines how its text is escaped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkContext {
    Body,
    Property,
    Canvas,
}

impl Link {
    pub fn new(span: Span, target: &str, syntax: Syntax, site: LinkContext, embed: bool) -> Link {
        let path = if syntax == Syntax::Path { target } else { split_target(target).0 };
        Link { span, target: target.into(), name: name_hash(path), syntax, context: site, embed }
    }

    /// Returns the target path, which is empty for a link within the same note.
    pub fn path(&self) -> &str {
        if self.syntax == Syntax::Path { &self.target } else { split_target(&self.target).0 }
    }

    /// Returns the text after the first `#`.
    pub fn anchor(&self) -> Option<&str> {
        split_target(&self.target).1.filter(|_| self.syntax != Syntax::Path)
    }

    pub fn is_wikilink(&self) -> bool {
        self.syntax == Syntax::Wiki
    }

    /// Parses `source` if it consists of exactly one link, as a property value does.
    pub fn parse_whole(source: &str) -> Option<Link> {
        if !source.starts_with(['[', '!']) || !source.ends_with([']', ')']) {
            return None;
        }
        let mut links = Vec::new();
        if source.ends_with(')') {
            links.extend(Parser::new(source).into_offset_iter().find_map(|(event, range)| match event {
                Event::Start(Tag::Link { link_type: LinkType::Inline, dest_url, .. }) => {
                    parse_markdown_link(source, range.into(), &dest_url)
                }
                _ => None,
            }));
        } else {
            add_wikilinks(source, 0, &[], &mut links);
        }
        links.pop().filter(|link| link.span.len() == source.len())
    }

    /// Returns the display text in `source`, which is this link's source text.
    pub fn label<'a>(&self, source: &'a str) -> Option<&'a str> {
        let source = source.trim_start_matches('!');
        let label = match self.syntax {
            Syntax::Wiki => source.rsplit_once("]]")?.0.split_once('|')?.1,
            Syntax::Markdown => source.split_once('[')?.1.rsplit_once("](")?.0,
            Syntax::Path => "",
        };
        let label = label.trim();
        (!label.is_empty()).then_some(label)
    }
}

pub fn split_target(target: &str) -> (&str, Option<&str>) {
    target.split_once('#').map_or((target, None), |(path, anchor)| (path.trim_end(), Some(anchor)))
}

/// Returns a hash of the normalized file name of `path` without `.md`. A file and all links to it have the same hash.
pub fn name_hash(path: &str) -> u64 {
    let name = normalize_key(&path[memchr::memrchr(b'/', path.as_bytes()).map_or(0, |slash| slash + 1)..]);
    xxhash_rust::xxh3::xxh3_64(name.trim_end_matches(".md").as_bytes())
}

/// Returns the content between `[[` and `]]` if they enclose `text`.
pub fn strip_wikilink_brackets(text: &str) -> Option<&str> {
    text.strip_prefix("[[")?.strip_suffix("]]")
}

/// Returns the target of `text` if it is a wikilink, and otherwise `text`.
pub fn extract_target(text: &str) -> &str {
    strip_wikilink_brackets(text).map_or(text, parse_wikilink_target)
}

/// Returns the target in `content`, the text between a wikilink's brackets.
pub fn parse_wikilink_target(content: &str) -> &str {
    match content.find('|') {
        // A table escapes the pipe.
        Some(pipe) if pipe > 0 => content[..pipe].strip_suffix('\\').unwrap_or(&content[..pipe]).trim(),
        _ => content.trim(),
    }
}

/// Adds the wikilinks of `text` from `start` on to `links`, and sorts `links` by offset.
pub(super) fn add_wikilinks(text: &str, start: usize, opaque: &[Span], links: &mut Vec<Link>) {
    let bytes = text.as_bytes();
    let mut wikilinks = Vec::new();
    let mut open_offset = None;
    let mut cursor = start;
    while let Some(distance) = find_next_bracket(&bytes[cursor..], open_offset.is_some()) {
        let offset = cursor + distance;
        cursor = offset + 1;
        match (&bytes[offset..], open_offset) {
            ([b'\n', ..], _) => open_offset = None,
            // The third bracket of `[[[` belongs to the target.
            ([b'[', ..], Some(link_start)) if offset == link_start + 1 => {}
            // If links are nested, only the innermost is parsed.
            ([b'[', b'[', ..], _) if !is_escaped(bytes, offset) && find_containing_span(opaque, offset).is_none() => {
                open_offset = Some(offset)
            }
            ([b']', b']', ..], Some(link_start)) => {
                open_offset = None;
                let target = parse_wikilink_target(&text[link_start + 2..offset]);
                let embed = link_start > 0 && bytes[link_start - 1] == b'!';
                let span = Span::new(link_start - usize::from(embed), offset + 2);
                wikilinks.extend(
                    (!target.is_empty()).then(|| Link::new(span, target, Syntax::Wiki, LinkContext::Body, embed)),
                );
            }
            _ => {}
        }
    }
    // CommonMark reads `[[a]](b)` as a link to `b`; Obsidian does not.
    let spans: Vec<Span> = wikilinks.iter().map(|link| link.span).collect();
    links.retain(|link| find_containing_span(&spans, link.span.start()).is_none());
    links.append(&mut wikilinks);
    links.sort_by_key(|link| link.span);
}

fn find_next_bracket(bytes: &[u8], is_in_link: bool) -> Option<usize> {
    if is_in_link { memchr::memchr3(b'[', b']', b'\n', bytes) } else { memchr::memchr(b'[', bytes) }
}

pub(super) fn is_escaped(bytes: &[u8], offset: usize) -> bool {
    bytes[..offset].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}

pub(super) fn parse_markdown_link(text: &str, span: Span, destination: &str) -> Option<Link> {
    let is_internal = !destination.is_empty() && !is_url(destination);
    is_internal.then(|| {
        Link::new(span, &decode_uri(destination), Syntax::Markdown, LinkContext::Body, text[span].starts_with('!'))
    })
}

/// Returns the link of the reference definition `[label]: destination` at `span`.
///
/// `destination` needs a file extension, because prose such as `[sic]: quoted` has the same syntax.
pub(super) fn parse_definition(text: &str, span: Span, destination: &str) -> Option<Link> {
    parse_markdown_link(text, span.trimmed(text), destination).filter(|link| has_file_extension(link.path()))
}

pub fn has_file_extension(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.is_empty()
            && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && extension.bytes().any(|byte| byte.is_ascii_alphabetic())
    })
}

pub fn is_url(destination: &str) -> bool {
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
    };
    destination.starts_with("//") || destination.split_once(':').is_some_and(|(scheme, _)| is_scheme(scheme))
}

/// Decodes `uri` like JavaScript's `decodeURI`, which preserves the escapes of reserved characters such as `%26`.
fn decode_uri(uri: &str) -> Cow<'_, str> {
    if !uri.contains('%') {
        return uri.into();
    }
    let is_reserved = |hex: &str| u8::from_str_radix(hex, 16).is_ok_and(|byte| b"#$&+,/:;=?@".contains(&byte));
    let mut escaped_uri = String::new();
    for (offset, c) in uri.char_indices() {
        escaped_uri.push(c);
        if c == '%' && uri.get(offset + 1..offset + 3).is_some_and(is_reserved) {
            escaped_uri.push_str("25");
        }
    }
    percent_encoding::percent_decode_str(&escaped_uri)
        .decode_utf8()
        .map_or(uri.into(), |decoded| decoded.into_owned().into())
}
