//! Defines the interface of a write command: a change builder, a view of the vault with the pending edits applied, and
//! a mandatory check of the finished change.

use super::{CallContext, NewPath, Tier, VaultView};
use crate::access::interrupt::Result;
use crate::change::content_validation::{ContentValidator, NewCode};
use crate::change::journal::{self, Record, StateFile};
use crate::change::{Change, ChangeBuilder, Op};
use crate::error::fail;
use crate::limits::MAX_FILE_BYTES;
use crate::note::{NotUtf8, Note};
use crate::query::bases::blocks::BaseBlocks;
use crate::query::bases::references::find_base_references;
use crate::text::fold::normalize_key;
use crate::vault::{File, FileId, Unreadable, Vault, path};

/// Obsidian's link index may be stale for a note that was modified within this interval.
const APP_INDEX_DELAY_MS: f64 = 10_000.0;

pub struct VaultWriter<'a> {
    pub(super) builder: ChangeBuilder<'a>,
    pub(super) context: &'a CallContext<'a>,
    /// This is the highest tier that any step has required.
    pub tier: Tier,
    /// These are the texts of the owner's templates. Their runnable code does not count as added by the client.
    trusted_templates: Vec<String>,
    pub(super) is_undo: bool,
}

impl<'a> VaultWriter<'a> {
    pub fn new(vault: &'a mut Vault, context: &'a CallContext<'a>) -> Self {
        VaultWriter {
            builder: ChangeBuilder::new(vault),
            context,
            tier: Tier::Standard,
            trusted_templates: Vec::new(),
            is_undo: false,
        }
    }

    pub fn view(&self) -> VaultView<'_> {
        VaultView { is_for_write: true, ..VaultView::new(self.builder.vault(), self.context) }
    }

    pub fn require_tier(&mut self, tier: Tier) -> Result<()> {
        self.tier = self.tier.max(tier);
        if tier == Tier::Dangerous { Ok(self.context.caller.grant.check_dangerous_allowed("This")?) } else { Ok(()) }
    }

    pub fn create(&mut self, path: NewPath, text: String) -> Result<FileId> {
        Ok(self.builder.create(&path.0, text)?)
    }

    pub fn move_path(&mut self, from: &str, to: NewPath) -> Result<()> {
        self.check_movable(from, &to.0)?;
        self.check_links_rewritable(from)?;
        Ok(self.builder.move_path(from, &to.0)?)
    }

    /// Fails unless `from` and each of its descendants is writable at both its old and its new path.
    fn check_movable(&self, from: &str, to: &str) -> Result<()> {
        let view = self.view();
        let vault = self.builder.vault();
        view.check_no_plugin_data(from)?;
        if self.context.rules.is_some_and(|rules| rules.denies_descendant(from)) {
            return Err(super::view::hidden_path_error().into());
        }
        if !view.grant().has_path_rules() {
            return Ok(());
        }
        let descendants = vault.list_files(from).map(|file| &*file.path).chain(vault.list_directories(from));
        for path in [from].into_iter().chain(descendants) {
            view.check_modifiable(path)?;
            view.check_modifiable(&format!("{to}{}", &path[from.len()..]))?;
        }
        Ok(())
    }

    pub fn trust_template(&mut self, template: String) {
        self.trusted_templates.push(template);
    }

    pub fn undo(&mut self, state_file: &StateFile, record: &Record) -> Result<()> {
        let (hidden_edits, record) = self.split_hidden_edits(record);
        let host_cache = self.context.host_cache;
        let config_dir = &self.context.options.config_dir;
        let (uncatalogued_paths, catalogued_paths): (Vec<&str>, Vec<&str>) = record
            .ops
            .iter()
            .flat_map(Op::paths)
            .partition(|path| path::is_reserved(path, config_dir) || self.view().is_plugin_data(path));
        for op in record.ops.iter().filter(|op| !op.is_directory_op()) {
            op.paths().try_for_each(|path| self.view().check_modifiable(path))?;
            if let Op::Rename { from, to } = op {
                self.check_movable(to, from)?;
            }
        }
        catalogued_paths.iter().for_each(|path| host_cache.register_check(path));
        let uncatalogued_entries: Vec<_> =
            uncatalogued_paths.iter().map(|path| host_cache.read_entry(path, MAX_FILE_BYTES)).collect();
        if record.ops.iter().any(|op| matches!(op, Op::Rename { .. })) {
            host_cache.client().find_linking_notes(None)?;
        }
        self.is_undo = true;
        self.builder.change.skips_journal = true;
        self.builder.change.state_renames.push(journal::StateRename {
            from: state_file.name.clone(),
            to: journal::undone_file_name(&state_file.name),
        });
        self.builder.revert(&record, &uncatalogued_entries.into_iter().collect::<Result<Vec<_>>>()?)?;
        for op in hidden_edits {
            if let Op::Edit { path, edit } = op {
                self.builder.revert_hidden_edit(path, edit);
            }
        }
        Ok(())
    }

    /// Makes the host save open editors, then fails if a visible note has a link to `target_path` that cannot be
    /// rewritten. Such a link in a hidden note is reported to the owner.
    pub fn check_links_rewritable(&self, target_path: &str) -> Result<()> {
        let view = self.view();
        let vault = self.builder.vault();
        // The app's index does not reflect earlier steps of this change, so all later steps share one host request.
        let requested_path = self.builder.change.ops.is_empty().then(|| target_path.to_owned());
        let app_source_paths = view.host().find_linking_notes(requested_path)?.to_vec();
        let report_hidden = |file: &File, reason: &str| {
            self.builder
                .report_hidden_problem(&file.path, format!("a link to {target_path} is unchanged, because {reason}"));
        };
        let links_to_target = |source: &File, note: &Note| {
            let base_references = find_base_references(&BaseBlocks::from_note(note));
            let base_targets =
                base_references.iter().filter_map(|reference| vault.resolve(reference.link_path()?, &source.path));
            let link_targets = note.links.iter().filter_map(|link| vault.resolve_link(link, source));
            link_targets.chain(base_targets).any(|target| path::is_within(&target.path, target_path))
        };

        for file in vault.list_unreadable_files().filter(|file| file.unreadable() == Some(Unreadable::MemoryLimit)) {
            if vault.is_hidden(file) {
                self.builder.report_hidden_problem(&file.path, "it is not indexed, so it was not checked".to_owned());
                continue;
            }
            fail!(
                TooLarge,
                "The vault is too large to index whole, so not all links to this are known. Do it in Obsidian."
            );
        }
        // A visible note that cannot be read is named under `warnings` instead.
        let non_utf8_files = vault.list_unreadable_files().filter(|file| {
            matches!(file.unreadable(), Some(Unreadable::NotUtf8(NotUtf8::AtLine(_))))
                && *file.path != *target_path
                && vault.is_hidden(file)
        });
        for (file, entry) in non_utf8_files
            .map(|file| (file, self.context.host_cache.read_entry(&file.path, MAX_FILE_BYTES)))
            .collect::<Vec<_>>()
        {
            let text = String::from_utf8_lossy(entry?.bytes.as_deref().unwrap_or_default()).into_owned();
            if links_to_target(file, &Note::parse(file.format.unwrap_or_default(), text)) {
                report_hidden(file, "the note is not UTF-8");
            }
        }
        for source in app_source_paths.iter().filter_map(|source| vault.get_by_path(source)) {
            let is_indexed_by_app = self.context.timestamp_ms - source.stat.modified > APP_INDEX_DELAY_MS;
            let mentions_target = |note: &Note| {
                normalize_key(note.text())
                    .replace("%20", " ")
                    .contains(&*normalize_key(path::name(path::without_md(target_path))))
            };
            if is_indexed_by_app
                && source
                    .note()
                    .map_or(vault.is_hidden(source), |note| !links_to_target(source, note) && mentions_target(note))
            {
                if vault.is_hidden(source) {
                    report_hidden(source, "its syntax is not supported");
                    continue;
                }
                fail!(
                    Conflict,
                    "{} has a link here that Obsidian knows and Vaultwright cannot place. Write it as [[Folder/Note]], or do this in Obsidian.",
                    source.path
                );
            }
        }
        Ok(())
    }

    /// Validates the change. The caller must invoke it after the last step of any command.
    pub fn validate_change(&mut self) -> Result<()> {
        self.check_ops()?;
        self.warn_of_broken_references();
        self.check_hidden_edits();
        Ok(())
    }

    /// Fails if the grant does not permit an op, if an op writes invalid content, or if the change adds runnable code
    /// without the permission for dangerous commands.
    fn check_ops(&self) -> Result<()> {
        let view = self.view();
        let mut validator = ContentValidator::new(view.config(), &self.trusted_templates);
        for op in self.builder.change.ops.iter().filter(|op| !op.is_directory_op()) {
            op.paths().try_for_each(|path| view.check_modifiable(path))?;
            if !self.is_undo {
                validator.validate_op(op)?;
            }
        }
        if let Some(NewCode { path, plugin_id }) = validator.find_new_code() {
            view.grant().check_dangerous_allowed(&format!(
                "Adding or changing code in {path} that the plugin \"{plugin_id}\" would run"
            ))?;
        }
        Ok(())
    }

    pub fn finish(self) -> Change {
        self.builder.finish()
    }
}
