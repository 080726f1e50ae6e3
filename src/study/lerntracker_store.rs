//! Locates, reads and saves Lerntracker's data file, which is reserved from clients as a [`PluginDataFile`].

use crate::access::interrupt::Result;
use crate::access::{PluginDataFile, VaultView, VaultWriter};
use crate::change::{Op, TextEdit};
use crate::error::{ErrorCode, fail};
use crate::host::{EngineOptions, EntryKind};
use crate::limits::MAX_FILE_BYTES;
use crate::note::decode;
use crate::protocol::Preferences;
use crate::vault::path;

const BACKUP_PREFIX: &str = "data.backup-";

/// Returns the data file at the path in `preferences`, or else at Lerntracker's default path.
pub fn get_data_file(options: &EngineOptions, preferences: &Preferences) -> PluginDataFile {
    let path = get_configured_path(preferences)
        .unwrap_or_else(|| format!("{}/plugins/lerntracker/data.json", options.config_dir));
    PluginDataFile { plugin_name: "Lerntracker", accessor_name: "the planner", path, backup_prefix: BACKUP_PREFIX }
}

fn get_configured_path(preferences: &Preferences) -> Option<String> {
    let setting = preferences.lerntracker.as_deref()?.trim().replace('\\', "/");
    let path = setting.trim_start_matches("./");
    if path.is_empty() { None } else { Some(path.to_owned()) }
}

fn is_valid_data_path(path: &str) -> bool {
    let is_outside_vault =
        path.starts_with('/') || path.contains(':') || path.split('/').any(|component| component == "..");
    !is_outside_vault && path.ends_with(".json")
}

impl VaultView<'_> {
    /// Returns the text of the data file. A missing file yields `None`, unless `must_exist` is true or the owner has
    /// configured its path.
    pub fn read_lerntracker_data(self, must_exist: bool) -> Result<Option<String>> {
        if !self.can_access_plugin_data() {
            if must_exist {
                fail!(
                    Forbidden,
                    "A client with folder rules cannot use Lerntracker's data, which no folder rule covers."
                );
            }
            return Ok(None);
        }
        let data_path = get_data_file(self.options(), self.preferences()).path;
        if !is_valid_data_path(&data_path) {
            fail!(
                InvalidPath,
                "The setting for Lerntracker's data must be the path of a .json file within the vault. Tell the user."
            );
        }
        let entry = self.read_plugin_data(&data_path, MAX_FILE_BYTES)?;
        match (entry.kind, &entry.bytes) {
            (_, Some(bytes)) => Ok(decode(bytes.clone()).map(Some).map_err(|_| {
                ErrorCode::NotUtf8.with_message("Lerntracker's data is not saved as UTF-8. Tell the user.")
            })?),
            (EntryKind::Missing, _) if !must_exist && get_configured_path(self.preferences()).is_none() => Ok(None),
            (EntryKind::Missing, _) => {
                fail!(NotFound, "Lerntracker's data is not at {data_path}. The owner can set its path.")
            }
            (EntryKind::Evicted, _) => {
                fail!(NotDownloaded, "Lerntracker's data is in iCloud and not on this computer.")
            }
            _ => fail!(
                Unavailable,
                "Lerntracker's data at {data_path} cannot be read, is too large, or lies behind a symbolic link."
            ),
        }
    }
}

impl VaultWriter<'_> {
    /// Replaces the data `before` with `after`. Returns the path of the backup, or `None` if the texts are equal.
    pub fn save_lerntracker_data(&mut self, before: &str, after: &str) -> Result<Option<String>> {
        if before == after {
            return Ok(None);
        }
        let data_path = get_data_file(self.view().options(), self.view().preferences()).path;
        let backup_path = find_unused_backup_path(self, &data_path)?;
        if self.has_op_for_path(&data_path) {
            fail!(InvalidArgument, "One change can hold only one plan.");
        }
        self.write_plugin_data(Op::Create { path: backup_path.clone(), text: before.to_owned() })?;
        self.write_plugin_data(Op::Edit { path: data_path, edit: TextEdit::new(before.to_owned(), after) })?;
        self.offer_reload("Vaultwright changed your study plan. Reload now, or Lerntracker may save over it.".into());
        Ok(Some(backup_path))
    }
}

/// Returns a path in the directory of `data_path` that has the current time and, if necessary, a sequence number.
fn find_unused_backup_path(writer: &VaultWriter, data_path: &str) -> Result<String> {
    let view = writer.view();
    let stem = path::join(path::parent(data_path), &format!("{BACKUP_PREFIX}{}", view.now().format("%Y%m%d-%H%M%S")));
    let mut backup_path = format!("{stem}.json");
    let mut sequence_number = 1;
    while view.read_plugin_data(&backup_path, 0)?.kind != EntryKind::Missing || writer.has_op_for_path(&backup_path) {
        sequence_number += 1;
        backup_path = format!("{stem}-{sequence_number}.json");
    }
    Ok(backup_path)
}
