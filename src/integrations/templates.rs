//! Finds and renders the templates of Obsidian's Templates plugin.

use chrono::{Days, Months, NaiveDateTime};

use crate::access::interrupt::Result;
use crate::access::{ClientPath, VaultView};
use crate::error::ErrorCode;
use crate::note::yaml_substitution::substitute_placeholder;
use crate::text::fuzzy::find_closest;
use crate::vault::File;
use crate::vault::config::ConfigFile;

/// This text represents `{{title}}` while the frontmatter is parsed. The delimiters are private-use characters.
const TITLE_PLACEHOLDER: &str = "\u{e000}title\u{e000}";

/// Returns the Markdown files in the templates directory.
pub fn list_template_files(view: VaultView<'_>) -> Result<Vec<&File>> {
    let configured_path = view.config().require(ConfigFile::Templates)?.templates_directory();
    let directory = configured_path.and_then(|directory| view.resolve_directory(Some(&directory.into())).ok());
    let files = directory.into_iter().flat_map(|directory| view.list_files(directory));
    Ok(files.filter(|file| file.is_markdown()).collect())
}

/// Resolves `name` relative to the templates directory, and otherwise as a vault path.
pub fn resolve_template<'a>(view: VaultView<'a>, name: &ClientPath) -> Result<&'a File> {
    if let Some(directory) = view.config().templates_directory()
        && let Some(file) = view.find_file_by_path(&name.prepend_directory(directory))?
    {
        return Ok(file);
    }
    view.resolve_file(name).map_err(|error| match list_template_files(view) {
        Ok(files) if error.has_code(ErrorCode::NotFound) => ErrorCode::NotFound
            .with_message(format!("There is no template \"{}\". Run list_templates.", name.to_display_string()))
            .with_candidates(find_closest(
                &name.to_display_string(),
                files.iter().map(|file| (file.title(), &file.path)),
            ))
            .into(),
        _ => error,
    })
}

/// Replaces `{{title}}`, `{{date}}` and `{{time}}`. The last two accept an offset and a `:FORMAT` suffix.
pub fn render_template(view: VaultView, source: &str, title: &str, date_time: NaiveDateTime) -> Result<String> {
    let mut segments = source.split("{{");
    // All segments are evaluated before an interrupt is returned, so that the host formats all dates in one batch.
    let mut rendered_segments = vec![Ok(segments.next().unwrap_or_default().to_owned())];
    for segment in segments {
        if let Some((expression, suffix)) = segment.split_once("}}")
            && let Some(value) = evaluate_variable(view, expression, date_time)
        {
            rendered_segments.push(value.map(|value| value.to_owned() + suffix));
        } else {
            rendered_segments.push(Ok(format!("{{{{{segment}")));
        }
    }
    let text = rendered_segments.into_iter().collect::<Result<String>>()?;
    Ok(substitute_placeholder(&text, TITLE_PLACEHOLDER, title))
}

/// Evaluates the text between `{{` and `}}`. Returns `None` if `expression` is not a template variable.
fn evaluate_variable<'a>(view: VaultView<'a>, expression: &str, date_time: NaiveDateTime) -> Option<Result<&'a str>> {
    let (name, format) = match expression.split_once(':') {
        Some((name, format)) => (name, Some(format.trim())),
        None => (expression, None),
    };
    let name = name.trim().to_ascii_lowercase();
    let (name, offset) = name.split_at(name.find(['+', '-']).unwrap_or(name.len()));
    let default_format = match name.trim_end() {
        "title" if format.is_none() && offset.is_empty() => return Some(Ok(TITLE_PLACEHOLDER)),
        "date" => view.config().get_string(ConfigFile::Templates, "dateFormat").unwrap_or("YYYY-MM-DD"),
        "time" => view.config().get_string(ConfigFile::Templates, "timeFormat").unwrap_or("HH:mm"),
        _ => return None,
    };
    let date_time = if offset.is_empty() { date_time } else { apply_offset(date_time, offset)? };
    Some(view.format_date(date_time, format.unwrap_or(default_format)))
}

/// Adds an `offset` such as `+1d`, `-2w` or `+1y` to `date_time`. Returns `None` if `offset` is malformed.
fn apply_offset(date_time: NaiveDateTime, offset: &str) -> Option<NaiveDateTime> {
    let (count, unit) = offset[1..].split_at_checked(offset.len().checked_sub(2)?)?;
    let count = u32::from(count.trim().parse::<u16>().ok()?);
    let (day_count, month_count) = match unit {
        "d" => (count, 0),
        "w" => (7 * count, 0),
        "y" => (0, 12 * count),
        _ => return None,
    };
    let days = Days::new(day_count.into());
    let months = Months::new(month_count);
    if offset.starts_with('+') {
        date_time.checked_add_days(days)?.checked_add_months(months)
    } else {
        date_time.checked_sub_days(days)?.checked_sub_months(months)
    }
}

#[cfg(test)]
mod tests {
    use super::apply_offset;

    #[track_caller]
    fn assert_offset(offset: &str, expected: Option<&str>) {
        let actual = apply_offset("2024-02-29T12:00:00".parse().unwrap(), offset);
        assert_eq!(actual.map(|date_time| date_time.date().to_string()).as_deref(), expected);
    }

    #[test]
    fn applies_day_week_and_year_offsets() {
        assert_offset("+1d", Some("2024-03-01"));
        assert_offset("-2w", Some("2024-02-15"));
        assert_offset("+1y", Some("2025-02-28"));
    }

    #[test]
    fn rejects_malformed_offsets() {
        for offset in ["+", "+d", "+1x", "+1é", "+70000d"] {
            assert_offset(offset, None);
        }
    }
}
