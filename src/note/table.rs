//! Obsidian's table syntax, which differs from GitHub's: column counts may vary, but either every row starts with a
//! pipe or none does.

use crate::text::Span;

/// Returns the rows of the table that starts `span`, or no rows if there is none.
///
/// If `is_nested`, the indentation and quote markers of the enclosing container are removed from each line.
pub(super) fn find_rows(text: &str, span: Span, is_nested: bool) -> Vec<Span> {
    let prefix: &[char] = if is_nested { &[' ', '\t', '>'] } else { &[] };
    let is_indented = !is_nested && text[..span.start()].ends_with(' ');
    let has_leading_pipe = !is_indented && text[span].starts_with('|');
    let mut rows = (text[span].lines().map(|line| line.trim_start_matches(prefix)))
        .enumerate()
        .take_while(|&(index, line)| {
            (index == 0 || line.starts_with('|') == has_leading_pipe)
                && line.as_bytes().get(1..).is_some_and(|rest| rest.contains(&b'|'))
        })
        .map(|(_, line)| Span::from_slice(line, text));
    let is_delimiter_row =
        |row: Span| text[row].contains('-') && text[row].bytes().all(|byte| b"|-: \t".contains(&byte));
    match (rows.next(), rows.next()) {
        (Some(header), Some(delimiter)) if is_delimiter_row(delimiter) => {
            [header, delimiter].into_iter().chain(rows).collect()
        }
        _ => Vec::new(),
    }
}

/// Splits `row` at its unescaped pipes.
pub(super) fn split_cells(text: &str, row: Span) -> impl Iterator<Item = Span> {
    let mut previous = ' ';
    let is_separator = move |current: char| std::mem::replace(&mut previous, current) != '\\' && current == '|';
    text[row].split(is_separator).map(move |cell| Span::from_slice(cell, text))
}
