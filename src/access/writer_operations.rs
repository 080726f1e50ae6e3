//! The operations that commands perform on a pending change. None exposes the unrestricted vault or a hidden file.

use std::rc::Rc;

use serde_json::{Map, Value};

use super::VaultWriter;
use crate::change::{Deferral, LinkBinding};
use crate::error::CallError;
use crate::host::{AppAction, HostRequest};
use crate::note::link::Link;
use crate::note::splice::Splice;
use crate::note::{Note, Task};
use crate::text::Span;
use crate::text::fold::normalize_key;
use crate::vault::{File, FileId};
use crate::warning::Warning;

impl VaultWriter<'_> {
    /// Returns the pending state of the file `id`, which the caller obtained from [`Self::view`] or [`Self::create`].
    pub fn file(&self, id: FileId) -> &File {
        self.builder.file(id)
    }

    /// Returns the pending state of the note `id`, which must be loaded.
    pub fn note(&self, id: FileId) -> Rc<Note> {
        self.builder.note(id)
    }

    /// Returns the note `id` as it was before this change, if the change has modified it.
    pub fn get_original_note(&self, id: FileId) -> Option<&Rc<Note>> {
        self.builder.vault().get_original(id).and_then(File::note)
    }

    /// Applies `splices` to the note `id`.
    pub fn edit(&mut self, id: FileId, splices: Vec<Splice>) -> Result<(), CallError> {
        self.builder.edit(id, splices)
    }

    /// Fails if `text`, the complete new content of the note at `note_path`, has invalid frontmatter.
    pub fn validate_new_text(&self, note_path: &str, text: &str) -> Result<(), CallError> {
        self.builder.validate_new_text(note_path, text)
    }

    /// Sets the title of the heading at `heading_index` and rewrites the links to it.
    pub fn rename_heading(&mut self, id: FileId, heading_index: usize, title: &str) -> Result<(), CallError> {
        self.builder.rename_heading(id, heading_index, title)
    }

    /// Appends `prefix` and the text in `span` to `destination`, and replaces that text with `placeholder`.
    pub fn move_section(
        &mut self,
        source: FileId,
        span: Span,
        destination: FileId,
        prefix: &str,
        placeholder: Option<&str>,
    ) -> Result<(), CallError> {
        self.builder.move_section(source, span, destination, prefix, placeholder)
    }

    /// Returns the properties of `source`, with their links rewritten to resolve from `destination`.
    pub fn get_rebased_properties(&self, source: FileId, destination: FileId) -> Result<Map<String, Value>, CallError> {
        self.builder.get_rebased_properties(source, destination)
    }

    /// Rewrites links in `source` so that they resolve as `bindings` specifies.
    pub fn rebind_links(&mut self, source: FileId, bindings: &[LinkBinding]) -> Result<(), CallError> {
        self.builder.rebind_links(source, bindings, Vec::new())
    }

    /// Returns the index and the pending state of the task at `line_number` of the note `id`.
    pub fn find_task(&mut self, id: FileId, line_number: usize) -> Option<(usize, Task)> {
        self.builder.find_task(id, line_number)
    }

    /// Sets the status of the task at `task_index`, which [`Self::find_task`] returned.
    pub fn set_task_status(&mut self, id: FileId, task_index: usize, status: char) -> Result<(), CallError> {
        self.builder.set_task_status(id, task_index, status)
    }

    /// Disables the merging of edits across batch steps if `keeps_step_order` is true.
    pub fn set_keeps_step_order(&mut self, keeps_step_order: bool) {
        self.builder.keeps_step_order = keeps_step_order;
    }

    /// Starts merging the edits of each note into one operation.
    pub fn start_merging(&mut self) {
        self.builder.start_merging();
    }

    /// Applies the deferred edits if `deferral` differs from their kind, and defers later edits of that kind.
    pub fn set_deferral(&mut self, deferral: Option<Deferral>) -> Result<(), CallError> {
        self.builder.set_deferral(deferral)
    }

    /// Applies the deferred edits and removes the operations that merging has emptied.
    pub fn finish_merging(&mut self) -> Result<(), CallError> {
        self.builder.finish_merging()
    }

    pub fn add_warning(&mut self, warning: Warning) {
        self.builder.change.warnings.push(warning);
    }

    /// Returns the warnings recorded so far.
    pub fn get_warnings(&self) -> Vec<Warning> {
        self.builder.change.warnings.clone()
    }

    /// Schedules `action` to run in the app after the change is applied.
    pub fn schedule_app_action(&mut self, action: AppAction) {
        self.builder.change.post_commit_requests.push(HostRequest::App { action });
    }

    /// Returns the number of links that the change has rewritten so far.
    pub fn updated_link_count(&self) -> usize {
        self.builder.change.links_updated
    }

    /// Returns up to `limit` unresolved links in the changed visible notes, one for each target.
    /// Targets that those notes linked to before the change are excluded.
    pub fn find_new_unresolved_links(&self, limit: usize) -> Vec<&Link> {
        let view = self.view();
        let vault = self.builder.vault();
        let mut seen_targets: rustc_hash::FxHashSet<_> = vault
            .changed_files()
            .filter_map(|(original, _)| original)
            .filter(|file| !view.is_hidden_path(&file.path))
            .flat_map(File::links)
            .map(|link| normalize_key(link.path()))
            .collect();
        let mut unresolved_links = Vec::new();
        for file in vault.changed_files().filter_map(|(_, modified)| modified).filter(|file| view.is_visible(file)) {
            for link in file.links() {
                if unresolved_links.len() == limit {
                    return unresolved_links;
                }
                if seen_targets.insert(normalize_key(link.path())) && view.resolve_link(link, file).is_none() {
                    unresolved_links.push(link);
                }
            }
        }
        unresolved_links
    }
}
