//! Finds unmanaged references: text that names a file or a directory, but is not a link that a change rewrites.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::Value;

use crate::limits::MAX_LINE_BYTES;
use crate::note::link::{has_file_extension, is_url, name_hash, parse_wikilink_target, split_target};
use crate::note::{Format, Note, canvas};
use crate::query::bases::blocks::BaseBlocks;
use crate::query::bases::references::find_base_references;
use crate::text::{Span, find_containing_span, find_next_line};

/// These are the prefixes of the code block languages whose content the app or a plugin evaluates.
const QUERY_LANGUAGES: [&str; 11] = [
    "ad-",
    "button",
    "chart",
    "datacore",
    "dataview",
    "folder-overview",
    "js-engine",
    "leaflet",
    "meta-bind",
    "query",
    "tasks",
];
const MAX_TARGET_BYTES: usize = 1_024;

static HTML_ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    compile_pattern(r#"[ \t\n](?i-u:src|href|poster|data) *= *(?:"([^"\n]*)"|'([^'\n]*)'|([^ \t\r\n"'>]+))"#)
});
static DEFINITION: LazyLock<Regex> =
    LazyLock::new(|| compile_pattern(r"(?m)^[ >]*\[[^\^\[\]\n][^\[\]\n]*\]: *(?:<([^<>\n]+)>|([^ \t\r\n]+))"));
static OBSIDIAN_URL: LazyLock<Regex> =
    LazyLock::new(|| compile_pattern(r#"obsidian://[^ \n]*?[?&](?:file|filepath)=([^& \t\r\n)>"']+)"#));
static WIKILINK: LazyLock<Regex> = LazyLock::new(|| compile_pattern(r"\[\[([^\[\]\n]+)\]\]"));
static MARKDOWN_LINK: LazyLock<Regex> = LazyLock::new(|| compile_pattern(r"\]\((?:<([^<>\n]+)>|([^() \t\r\n]+))"));
/// Matches Markdown links, search operators, Tasks filters and `key: value` lines.
static UNQUOTED_OPERAND: LazyLock<Regex> = LazyLock::new(|| {
    compile_pattern(
        r"\]\(([^()\n]+)\)|(?:path|file):([^ \t\r\n()]+)|(?:path|folder|root|filename) (?:includes|does not include) ([^()\r\n]+)|: +([^\r\n]+)",
    )
});

pub struct UnmanagedReference {
    /// The target is the decoded path, with its anchor if it has one.
    pub target: String,
    /// This is the byte offset in the note's text.
    pub offset: usize,
    /// Describes where it is written, for a message.
    pub context: &'static str,
}

impl UnmanagedReference {
    pub fn path(&self) -> &str {
        split_target(&self.target).0.trim_end_matches('/')
    }
}

/// Returns the [`name_hash`] of each unmanaged reference of `note`. The note caches them, so it is scanned once.
pub fn get_name_hashes(note: &Note) -> &[u64] {
    note.unmanaged_name_hashes
        .get_or_init(|| find_references(note).iter().map(|reference| name_hash(reference.path())).collect())
}

/// Returns the unmanaged references of `note` in text order.
pub fn find_references(note: &Note) -> Vec<UnmanagedReference> {
    let mut scanner = Scanner { note, text: note.text(), references: Vec::new() };
    match note.format {
        Format::Markdown => scanner.scan_markdown(),
        Format::Canvas => scanner.scan_canvas(),
        Format::Base => scanner.scan_bases(),
    }
    let link_spans: Vec<Span> = note.links.iter().map(|link| link.span).collect();
    let mut references = scanner.references;
    references.retain(|reference| find_containing_span(&link_spans, reference.offset).is_none());
    references.sort_by_key(|reference| reference.offset);
    references
}

struct Scanner<'a> {
    note: &'a Note,
    text: &'a str,
    references: Vec<UnmanagedReference>,
}

impl Scanner<'_> {
    fn add_reference(&mut self, target: &str, offset: usize, context: &'static str) {
        let target = target.trim();
        if (1..=MAX_TARGET_BYTES).contains(&target.len()) && !is_url(target) {
            self.references.push(UnmanagedReference { target: target.to_owned(), offset, context });
        }
    }

    /// `target` is a slice of the note's text.
    fn add_slice(&mut self, target: &str, context: &'static str) {
        self.add_reference(target, Span::from_slice(target, self.text).start(), context);
    }

    fn scan_markdown(&mut self) {
        let note = self.note;
        let text = self.text;
        self.scan_properties();
        self.scan_bases();
        for fence in note.fences.iter().map(|&fence| &text[fence]) {
            let language = fence.trim_start_matches(['`', '~', ' ']).as_bytes();
            let is_language = |name: &&str| {
                language.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes()))
            };
            if QUERY_LANGUAGES.iter().any(is_language) {
                self.scan_code(&fence[find_next_line(fence, 0)..], "a query");
            }
        }
        for (opening, closing, context) in
            [("<%", "%>", "a Templater command"), ("`=", "`", "a query"), ("`$=", "`", "a query")]
        {
            if text.contains(opening) {
                let commands = text.split(opening).skip(1).filter_map(|rest| rest.split_once(closing));
                commands.for_each(|(code, _)| self.scan_code(code, context));
            }
        }
        for math in note.unclosed_math.iter().map(|&span| &text[span]) {
            let context = "an unclosed $$ math block";
            find_captures(&WIKILINK, math)
                .for_each(|link_content| self.add_slice(parse_wikilink_target(link_content), context));
            for url in find_captures(&MARKDOWN_LINK, math) {
                self.add_reference(
                    &percent_decode_str(url).decode_utf8_lossy(),
                    Span::from_slice(url, text).start(),
                    context,
                );
            }
        }
        self.scan_urls("<", &HTML_ATTRIBUTE, "an HTML attribute");
        self.scan_urls("]:", &DEFINITION, "a link definition");
        self.scan_urls("obsidian://", &OBSIDIAN_URL, "an obsidian:// URL");
        if text.len() > MAX_LINE_BYTES {
            let long_lines = text.lines().filter(|line| line.len() > MAX_LINE_BYTES);
            long_lines.for_each(|line| self.scan_code(line, "a line that is too long to parse"));
        }
    }

    /// Adds the URLs that `pattern` captures outside code blocks. `prefilter` is a substring of any text that has one.
    fn scan_urls(&mut self, prefilter: &str, pattern: &LazyLock<Regex>, context: &'static str) {
        let note = self.note;
        let text = self.text;
        if memchr::memmem::find(text.as_bytes(), prefilter.as_bytes()).is_none() {
            return;
        }
        for url in find_captures(pattern, text).filter(|url| !is_url(url)) {
            let offset = Span::from_slice(url, text).start();
            if find_containing_span(&note.fences, offset).is_none() {
                let path = url.split('?').next().unwrap_or(url).replace("&amp;", "&");
                self.add_reference(&percent_decode_str(&path).decode_utf8_lossy(), offset, context);
            }
        }
    }

    fn scan_code(&mut self, code: &str, context: &'static str) {
        find_captures(&WIKILINK, code)
            .for_each(|link_content| self.add_slice(parse_wikilink_target(link_content), context));
        find_captures(&UNQUOTED_OPERAND, code).for_each(|operand| self.add_slice(operand, context));
        for quote in ['"', '\'', '`'] {
            let literals = code.lines().flat_map(|line| line.split(quote).skip(1).step_by(2));
            literals.for_each(|literal| self.add_slice(literal, context));
        }
    }

    fn scan_properties(&mut self) {
        let frontmatter = &self.note.frontmatter;
        let text = self.text;
        let Some(yaml) = frontmatter.yaml else { return };
        if frontmatter.error.is_some() {
            return self.scan_code(&text[yaml], "invalid frontmatter");
        }
        let is_label_list = |name: &str| ["tags", "aliases"].iter().any(|list| name.eq_ignore_ascii_case(list));
        let properties = frontmatter.properties.iter().filter(|(name, _)| !is_label_list(name));
        let mut pending: Vec<&Value> = properties.rev().map(|(_, value)| value).collect();
        let mut offset = yaml.start();
        while let Some(value) = pending.pop() {
            match value {
                Value::Array(items) => pending.extend(items.iter().rev()),
                Value::Object(members) => pending.extend(members.values().rev()),
                Value::String(path) if !path.ends_with("]]") && (path.contains('/') || has_file_extension(path)) => {
                    // YAML escapes may change the spelling, so only the leading part without any is searched for.
                    let prefix = path.split(|c: char| !c.is_ascii() || "'\"\\\n".contains(c)).next().unwrap_or(path);
                    offset += text[offset..yaml.end()].find(prefix).unwrap_or(0);
                    self.add_reference(path, offset, "a property");
                }
                _ => {}
            }
        }
    }

    /// A move rewrites these, except in a canvas card. A delete does not.
    fn scan_bases(&mut self) {
        let blocks = BaseBlocks::from_note(self.note);
        let Some(first_block) = blocks.spans.first() else { return };
        let mut offset = blocks.to_note_span(*first_block).start();
        for reference in find_base_references(&blocks) {
            offset += self.text[offset..].find(&reference.text).unwrap_or(0);
            self.add_reference(&reference.text, offset, "a base");
        }
        for &span in blocks.spans.iter().filter(|&&span| blocks.parse(span).is_err()) {
            self.scan_code(&self.text[blocks.to_note_span(span)], "an invalid base");
        }
    }

    fn scan_canvas(&mut self) {
        for span in canvas::find_text_spans(self.text) {
            let Ok(card_text) = serde_json::from_str(&self.text[span.start() - 1..=span.end()]) else { continue };
            // The opening quote is on the card's line and outside every link.
            let references = find_references(&Note::parse(Format::Markdown, card_text)).into_iter();
            self.references
                .extend(references.map(|reference| UnmanagedReference { offset: span.start() - 1, ..reference }));
        }
    }
}

fn compile_pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a valid constant")
}

/// Returns the participating capture group of each match.
fn find_captures<'a>(pattern: &'a Regex, text: &'a str) -> impl Iterator<Item = &'a str> {
    pattern.captures_iter(text).filter_map(|captures| Some(captures.iter().skip(1).flatten().next()?.as_str()))
}
