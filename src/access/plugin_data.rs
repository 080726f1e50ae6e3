//! Reserves the data files of other plugins from clients: path resolution never returns one, and only the methods of
//! this module read or write one.

use super::view::hidden_path_error;
use super::{VaultView, VaultWriter};
use crate::access::interrupt::Result;
use crate::change::Op;
use crate::error::fail;
use crate::host::{Entry, HostRequest};
use crate::text::fold::{keys_equal, normalize_key};
use crate::vault::path;

/// Describes a JSON file in which a plugin stores its data.
pub struct PluginDataFile {
    /// The plugin's name is used in error messages.
    pub plugin_name: &'static str,
    /// This phrase names the only feature that may access the file, for error messages.
    pub accessor_name: &'static str,
    pub path: String,
    /// A JSON file in the same directory whose name has this prefix is a backup, and is reserved too.
    pub backup_prefix: &'static str,
}

impl PluginDataFile {
    /// Returns true if `path` is the path of this file or of one of its backups.
    fn matches_path(&self, path: &str) -> bool {
        let is_backup = || {
            path::name(path).starts_with(self.backup_prefix) && keys_equal(path::parent(path), path::parent(&self.path))
        };
        path.ends_with(".json") && (keys_equal(path, &self.path) || is_backup())
    }
}

impl<'a> VaultView<'a> {
    pub(super) fn is_plugin_data(self, path: &str) -> bool {
        self.context.plugin_data_files.iter().any(|file| file.matches_path(path))
    }

    /// Fails if moving `directory` would move a plugin data file.
    pub(super) fn check_no_plugin_data(self, directory: &str) -> Result<()> {
        let directory_key = normalize_key(directory);
        for PluginDataFile { plugin_name, accessor_name, path, .. } in &self.context.plugin_data_files {
            if path::is_within(&normalize_key(path), &directory_key) {
                fail!(Forbidden, "That folder holds {plugin_name}'s data, which only {accessor_name} may reach.");
            }
        }
        Ok(())
    }

    /// Returns true if the grant has no path rules. Path rules do not cover plugin data, so they cannot restrict it.
    pub fn can_access_plugin_data(self) -> bool {
        !self.grant().has_path_rules()
    }

    fn check_plugin_data_access(self, path: &str) -> Result<()> {
        if self.can_access_plugin_data() && self.is_plugin_data(path) {
            Ok(())
        } else {
            Err(hidden_path_error().into())
        }
    }

    /// Returns the entry of the plugin data file or backup at `path`, with its contents if they fit in `max_bytes`.
    pub fn read_plugin_data(self, path: &str, max_bytes: u32) -> Result<&'a Entry> {
        self.check_plugin_data_access(path)?;
        self.context.host_cache.read_entry(path, max_bytes)
    }
}

impl VaultWriter<'_> {
    /// Adds `op`, which must affect only plugin data files and their backups, to the change.
    pub fn write_plugin_data(&mut self, op: Op) -> Result<()> {
        op.paths().try_for_each(|path| self.view().check_plugin_data_access(path))?;
        self.builder.change.ops.push(op);
        Ok(())
    }

    /// Returns true if an op of the change affects `path`.
    pub fn has_op_for_path(&self, path: &str) -> bool {
        self.builder.change.ops.iter().flat_map(Op::paths).any(|op_path| op_path == path)
    }

    /// Has the host offer the user a reload of the app after the commit, so that the plugin reads its data again.
    pub fn offer_reload(&mut self, message: String) {
        self.builder.change.post_commit_requests.push(HostRequest::OfferReload { message });
    }
}
