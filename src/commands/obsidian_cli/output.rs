//! Formats the plain-text output of official commands.

use serde::Serialize;
use serde_json::Value;

use super::arguments::Args;
use crate::framework::output::Output;
use crate::integrations::delimited::format_delimited_row;
use crate::limits::MAX_TEXT_CHARS;
use crate::note::frontmatter::format_value;
use crate::protocol::Content;
use crate::text::page::find_truncation_offset;

/// The output of a command whose result is plain text.
#[derive(Serialize)]
pub struct TerminalOutput {
    command: String,
    #[serde(skip)]
    text: String,
}

impl Output for TerminalOutput {
    fn take_content(&mut self) -> Vec<Content> {
        vec![Content::Text { text: std::mem::take(&mut self.text) }]
    }

    fn is_terminal_output(&self) -> bool {
        true
    }
}

/// Returns the output of `command`, with `text` truncated to `MAX_TEXT_CHARS`.
pub fn build_terminal_output(command: &str, mut text: String) -> TerminalOutput {
    let truncation_offset = find_truncation_offset(&text, MAX_TEXT_CHARS);
    if truncation_offset < text.len() {
        let omitted_char_count = text[truncation_offset..].chars().count();
        text.truncate(truncation_offset);
        text.push_str(&format!(
            "\n[TRUNCATED: {omitted_char_count} more characters. Narrow the call, or use a command that has pages.]"
        ));
    }
    TerminalOutput { command: command.to_owned(), text }
}

/// Returns one line for each item, or the item count if the flag `total` is set.
pub(super) fn format_list<T: AsRef<str>>(args: Args, items: impl IntoIterator<Item = T>) -> String {
    if args.has_flag("total") {
        return items.into_iter().count().to_string();
    }
    let mut text = String::new();
    for item in items {
        if !text.is_empty() {
            text.push('\n');
        }
        text.push_str(item.as_ref());
    }
    text
}

/// Formats `rows` as the argument `format` specifies. A column with an empty name is omitted.
pub(super) fn format_table<const N: usize>(
    args: Args,
    columns: [&str; N],
    rows: impl IntoIterator<Item = [Value; N]>,
) -> String {
    let rows = rows.into_iter().map(|row| columns.into_iter().zip(row).filter(|(name, _)| !name.is_empty()));
    match args.get_text("format") {
        Some("json") if !args.has_flag("total") => rows.map(Value::from_iter).collect::<Value>().to_string(),
        Some(format @ ("csv" | "tsv")) => {
            format_list(args, rows.map(|row| format_delimited_row(row.map(|(_, cell)| cell), format == "csv")))
        }
        // Scripts pipe these lines to other commands, so a path such as `@Anna.md` must not be escaped.
        _ => {
            let format_cell = |(_, value): (&str, Value)| format_value(&value).replace(['\t', '\n', '\r'], " ");
            format_list(args, rows.map(|row| row.map(format_cell).collect::<Vec<_>>().join("\t")))
        }
    }
}

/// Returns one line for each key and value in `entries`, or only the value of the key in the argument `info`.
pub(super) fn format_key_values(args: Args, entries: &[(&str, String)]) -> String {
    match entries.iter().find(|(key, _)| args.get_text("info") == Some(key)) {
        Some((_, value)) => value.clone(),
        None => entries.iter().map(|(key, value)| format!("{key}\t{value}")).collect::<Vec<_>>().join("\n"),
    }
}
