//! Locates daily notes by the settings of Obsidian's Daily notes plugin.

use chrono::{NaiveDate, NaiveTime};

use crate::access::interrupt::Result;
use crate::access::{ClientPath, VaultView};
use crate::error::{ErrorCode, fail};
use crate::vault::{File, path};

/// Returns the configured path of the daily note for `date`. The note need not exist.
pub fn get_daily_note_path(view: VaultView, date: NaiveDate) -> Result<ClientPath> {
    let settings = view.config().get_daily_note_settings()?;
    let name = view.format_date(date.and_time(NaiveTime::MIN), settings.format)?;
    let note_path = path::join(settings.folder, &format!("{}.md", path::without_md(name)));
    if !view.is_unrestricted() && !view.is_path_visible(&note_path) {
        fail!(Forbidden, "This client's path rules deny access to the daily note for {date}.");
    }
    Ok(note_path.as_str().into())
}

/// Returns the daily note for `date`, or a `not_found` error that contains its expected path.
pub fn resolve_daily_note(view: VaultView<'_>, date: NaiveDate) -> Result<&File> {
    let note_path = get_daily_note_path(view, date)?;
    Ok(view.find_file_by_path(&note_path)?.ok_or_else(|| {
        ErrorCode::NotFound.with_message(format!(
            "There is no daily note for {date} yet. It would be {}.",
            note_path.to_display_string()
        ))
    })?)
}
