//! Formats rows as CSV or TSV.

use serde_json::Value;

use crate::note::frontmatter::format_value;

/// Formats a CSV or TSV row. Each cell is escaped against formula injection and embedded delimiters.
pub fn format_delimited_row(cells: impl Iterator<Item = Value>, is_csv: bool) -> String {
    let escape_cell = |value: Value| {
        let text = format_value(&value);
        let is_formula = value.is_string()
            && text.trim_start_matches([' ', '\t', '\r', '\n', '"']).starts_with(['=', '+', '-', '@']);
        let text = format!("{}{text}", if is_formula { "'" } else { "" });
        if !is_csv {
            text.replace(['\t', '\n', '\r'], " ")
        } else if text.contains([',', ';', '"', '\t', '\n', '\r']) {
            format!("\"{}\"", text.replace('"', "\"\""))
        } else {
            text
        }
    };
    cells.map(escape_cell).collect::<Vec<_>>().join(if is_csv { "," } else { "\t" })
}
