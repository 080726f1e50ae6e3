//! Deletes a file by moving it to an unused name in the vault's trash. A permanent delete then purges it from there.

use rustc_hash::FxHashSet;

use super::VaultWriter;
use crate::access::interrupt::Result;
use crate::change::Op;
use crate::error::fail;
use crate::host::EntryKind;
use crate::text::floor_boundary;
use crate::text::fold::normalize_key;
use crate::vault::{FileId, path};

const MAX_STEM_BYTES: usize = 200;

impl VaultWriter<'_> {
    pub fn trash(&mut self, id: FileId) -> Result<()> {
        self.move_to_trash(id, true).map(drop)
    }

    /// Moves the file `id` to the trash and returns its new path.
    fn move_to_trash(&mut self, id: FileId, may_keep_name: bool) -> Result<String> {
        let host_cache = self.context.host_cache;
        let name = path::name(&self.builder.file(id).path);
        let trash_kind = host_cache.read_entry(path::TRASH, 0)?.kind;
        if !matches!(trash_kind, EntryKind::Folder | EntryKind::Missing) {
            fail!(Unavailable, "The vault's .trash is not a plain folder. Tell the user.");
        }
        let (stem, extension) = name.split_at(path::stem(name).len());
        let stem = &stem[..floor_boundary(stem, MAX_STEM_BYTES)];
        let timestamp = self.view().now().format("%Y-%m-%d %H%M%S");
        let planned_paths =
            self.builder.change.ops.iter().flat_map(Op::paths).filter(|path| path::is_within(path, path::TRASH));
        let planned_keys: FxHashSet<_> = planned_paths.map(normalize_key).collect();
        let timestamped_names =
            (planned_keys.len().max(1)..).map(|number| format!("{stem} {timestamp} {number}{extension}"));
        // The command runs again after the host responds. Treating an unchecked path as unused lets a batch request all
        // its paths in one run.
        let is_unused = |trash_path: &String| {
            !planned_keys.contains(&normalize_key(trash_path))
                && host_cache.read_entry(trash_path, 0).ok().is_none_or(|entry| entry.kind == EntryKind::Missing)
        };
        let names = may_keep_name.then(|| name.to_owned()).into_iter().chain(timestamped_names);
        let trash_path = names
            .map(|name| path::join(path::TRASH, &name))
            .find(is_unused)
            .expect("the sequence of names is infinite");
        self.builder.trash(id, trash_path.clone(), trash_kind == EntryKind::Folder);
        Ok(trash_path)
    }

    /// Moves the file `id` to the trash and schedules its purge, so that the change can be rolled back until it is
    /// committed.
    pub fn delete_permanently(&mut self, id: FileId) -> Result<()> {
        let file = self.builder.vault().get_original(id).unwrap_or(self.builder.file(id)).clone();
        // Recovery purges the file by its trash path, so that path must differ from any that the user's next deletion
        // gets.
        let trash_path = self.move_to_trash(id, false)?;
        self.builder.change.skips_journal = true;
        self.builder.change.purge_plan.add(file, trash_path);
        Ok(())
    }
}
