//! Display math blocks, which CommonMark lacks.
//!
//! Their `$$` delimiters are masked as `<?` and `?>`. CommonMark reads those as an HTML block, which also interrupts a
//! paragraph, spans blank lines and ends with its container. The masks keep every byte offset.

use std::borrow::Cow;

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::text::{Span, find_containing_span, find_next_line};

/// Returns `text` with the delimiters of its math blocks masked. Calls `on_unclosed` with each block that has no
/// closing delimiter, or that continues past a `$$` because text follows it.
pub(super) fn mask_math_blocks(text: &str, options: Options, mut on_unclosed: impl FnMut(Span)) -> Cow<'_, str> {
    let has_delimiter = memchr::memmem::find(text.as_bytes(), b"$$").is_some();
    if !has_delimiter || !text.split_inclusive('\n').any(|line| find_opening(line).is_some()) {
        return text.into();
    }
    let (mut raw_blocks, mut items) = (Vec::new(), Vec::new());
    for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) => raw_blocks.push(Span::from(range)),
            Event::Start(Tag::Item) => items.push(Span::from(range)),
            _ => {}
        }
    }
    let mut items = items.into_iter().peekable();
    let mut enclosing_items = Vec::new();
    let mut masked = text.to_owned();
    let mut offset = 0;
    while offset < text.len() {
        let line = Span::new(offset, find_next_line(text, offset));
        offset = line.end();
        let Some(column) = find_opening(&text[line]) else { continue };
        let (opening, prefix) = (line.start() + column, &text[line][..column]);
        if find_containing_span(&raw_blocks, opening).is_some() {
            continue;
        }
        enclosing_items.extend(std::iter::from_fn(|| items.next_if(|item| item.start() <= opening)));
        while enclosing_items.pop_if(|item| !item.contains(opening)).is_some() {}
        let container_end = enclosing_items.last().filter(|_| column > 0).map_or(text.len(), |item| item.end());
        let delimiter_length = text[opening..].bytes().take_while(|&byte| byte == b'$').count();
        let is_quoted = prefix.contains('>');
        let mut closing = None;
        while offset < container_end && closing.is_none() {
            let line = &text[offset..find_next_line(text, offset)];
            if is_quoted && !line.trim_start().starts_with('>') {
                break;
            }
            closing = find_closing(line, delimiter_length).map(|column| offset + column);
            offset += line.len();
        }
        if closing.is_none_or(|closing| text[opening + delimiter_length..closing].contains("$$")) {
            on_unclosed(Span::new(opening, offset));
        }
        for (index, _) in text[opening..offset].match_indices("?>") {
            masked.replace_range(opening + index..=opening + index, " ");
        }
        masked.replace_range(opening..opening + 2, "<?");
        if text[opening + 2..].starts_with('>') {
            masked.replace_range(opening + 2..opening + 3, " ");
        }
        if let Some(closing) = closing {
            masked.replace_range(closing..closing + 2, "?>");
        }
    }
    masked.into()
}

/// Returns the column of a `$$` that follows only container markers, in a terminated `line` with no later `$`.
fn find_opening(line: &str) -> Option<usize> {
    let column = memchr::memchr(b'$', line.as_bytes())?;
    let rest = line[column..].strip_prefix("$$")?.trim_start_matches('$');
    let is_list_marker = |word: &str| {
        matches!(word, "" | "-" | "*" | "+")
            || word.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u32>().is_ok())
    };
    let mut words = line[..column].rsplit([' ', '\t', '>']);
    let follows_markers = words.next() == Some("") && words.all(is_list_marker);
    (follows_markers && rest.ends_with('\n') && !rest.contains('$')).then_some(column)
}

/// Returns the column of the `$` run that ends `line`, if it has at least `min_length` bytes and is the line's only one.
fn find_closing(line: &str, min_length: usize) -> Option<usize> {
    let column = line.find('$')?;
    let delimiter = line[column..].trim_end();
    (delimiter.len() >= min_length && delimiter.bytes().all(|byte| byte == b'$')).then_some(column)
}
