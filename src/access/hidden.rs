//! Checks link maintenance in hidden notes. The checks discard an edit and notify the owner; they never fail the call.

use std::borrow::Cow;

use super::{PathRules, VaultWriter};
use crate::change::Op;
use crate::change::content_validation::has_new_code;
use crate::change::journal::Record;
use crate::vault::{FileId, Vault, Visibility};

impl Visibility for PathRules {
    fn is_visible(&self, id: FileId, vault: &Vault) -> bool {
        self.is_file_visible(id, vault)
    }
}

impl VaultWriter<'_> {
    /// Discards the edits of hidden notes that are read-only, are unwritable or would gain runnable code, and passes
    /// the warnings about hidden files to the owner.
    pub(super) fn check_hidden_edits(&mut self) {
        let context = self.context;
        let Some(rules) = context.rules.filter(|rules| rules.has_visibility_rules()) else { return };
        self.builder.discard_hidden_edits(|builder, path, original, edited| {
            if rules.is_read_only(path) {
                Some("is unchanged, because the note is read-only")
            } else if context.host_cache.unwritable_paths.contains(path) {
                Some("is unchanged, because the change could not be written with this file")
            } else if has_new_code(&builder.vault().config, original, edited) {
                Some("is unchanged, because rewriting it would add or alter runnable code")
            } else {
                None
            }
        });
        for warning in &self.builder.change.warnings {
            if let Some(path) = warning.path.as_deref().filter(|path| self.view().is_hidden_path(path)) {
                self.builder.report_hidden_problem(path, warning.message.trim_end_matches('.').to_owned());
            }
        }
    }

    /// Splits `record` into the link maintenance in notes that are still hidden, and a record of all other ops.
    pub(super) fn split_hidden_edits<'r>(&self, record: &'r Record) -> (Vec<&'r Op>, Cow<'r, Record>) {
        let is_hidden = |op: &Op| op.is_hidden() && op.paths().all(|path| self.view().is_hidden_path(path));
        let hidden_ops: Vec<&Op> = record.ops.iter().filter(|op| is_hidden(op)).collect();
        let mut visible_record = Cow::Borrowed(record);
        if !hidden_ops.is_empty() {
            visible_record.to_mut().ops.retain(|op| !is_hidden(op));
        }
        (hidden_ops, visible_record)
    }
}
