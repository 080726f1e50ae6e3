//! Checks which paths a client may see and write.

use super::VaultView;
use crate::access::PathRules;
use crate::access::interrupt::Result;
use crate::error::{CallError, ErrorCode, fail};
use crate::text::truncate_with_ellipsis;
use crate::vault::{File, path};

impl<'a> VaultView<'a> {
    fn visibility_rules(self) -> Option<&'a PathRules> {
        self.context.rules.filter(|rules| rules.has_visibility_rules())
    }

    pub fn is_unrestricted(self) -> bool {
        self.visibility_rules().is_none()
    }

    pub fn is_visible(self, file: &File) -> bool {
        self.visibility_rules().is_none_or(|rules| rules.is_file_visible(file.id, self.vault))
            && (file.format.is_some() || !self.is_plugin_data(&file.path))
    }

    /// Returns true if `directory` is visible or has a visible descendant.
    pub fn is_directory_visible(self, directory: &str) -> bool {
        self.visibility_rules().is_none_or(|rules| {
            let has_visible_descendant = || {
                rules.has_allowed_descendant(directory)
                    || self.vault.list_files(directory).any(|file| self.is_visible(file))
            };
            directory.is_empty()
                || rules.is_visible(directory)
                || (!rules.denies(directory) && has_visible_descendant())
        })
    }

    /// Returns true if `path` is neither reserved nor hidden, whether or not a file exists at it.
    pub fn is_path_visible(self, path: &str) -> bool {
        !path::is_reserved(path, &self.options().config_dir)
            && self.visibility_rules().is_none_or(|rules| rules.is_visible(path))
    }

    /// Returns true if the path rules hide `path`, whether or not a file exists at it.
    pub fn is_hidden_path(self, path: &str) -> bool {
        self.visibility_rules().is_some_and(|rules| !rules.is_visible(path))
    }

    fn can_write(self, path: &str) -> bool {
        self.context.rules.is_none_or(|rules| rules.is_writable(path)) && !self.is_plugin_data(path)
    }

    /// Fails unless the client may write `path`, which it has supplied itself.
    pub(in crate::access) fn check_writable(self, path: &str) -> Result<()> {
        if !self.can_write(path) {
            fail!(
                Forbidden,
                "This client may not write at \"{}\". Call vault_overview to see where it may.",
                truncate_with_ellipsis(path, 300)
            );
        }
        Ok(())
    }

    /// Fails unless a change may modify `path`. The error omits `path` if it is hidden from the client.
    pub(in crate::access) fn check_modifiable(self, path: &str) -> Result<()> {
        if self.can_write(path) || path::is_within(path, path::TRASH) {
            return Ok(());
        }
        if self.is_plugin_data(path) && !self.grant().has_path_rules() {
            return Ok(());
        }
        if self.is_path_visible(path) {
            fail!(Forbidden, "This would change {path}, which this client may only read.");
        }
        Err(hidden_path_error().into())
    }
}

pub(in crate::access) fn hidden_path_error() -> CallError {
    ErrorCode::Forbidden
        .with_message("This would involve a file that this client may not write. Ask the user to do it in Obsidian.")
}
