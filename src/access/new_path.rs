//! Resolves paths for writes: the exact target of a command that needs confirmation, and the path of a new file.

use unicode_normalization::UnicodeNormalization;

use super::paths::{MAX_CANDIDATES, outside_vault_error};
use super::{ClientPath, VaultView};
use crate::access::interrupt::Result;
use crate::error::{CallError, ErrorCode, fail};
use crate::host::EntryKind;
use crate::text::fold::{keys_equal, normalize_space};
use crate::text::truncate_with_ellipsis;
use crate::vault::media::is_known_extension;
use crate::vault::{File, Unreadable, path};

/// Wraps a validated, unused vault path at which a file or directory can be created.
pub struct NewPath(pub(super) String);

impl NewPath {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl<'a> VaultView<'a> {
    /// Resolves `client_path` relative to the vault root. A match by name or alias is only listed in the error's
    /// `candidates`.
    pub fn resolve_exact_file(self, client_path: &ClientPath) -> Result<&'a File> {
        let requested_path = self.normalize_path(client_path)?;
        if let Some(file) = self.find_file_from_root(&requested_path, client_path)? {
            return Ok(file);
        }
        let candidates = self.find_candidates(&requested_path, client_path)?;
        let message = format!(
            "There is no \"{}\" at the vault's root. This command takes a whole path: use one of `candidates`.",
            client_path.to_display_string()
        );
        let candidate_paths = candidates.iter().take(MAX_CANDIDATES).map(|file| &file.path);
        Err(ErrorCode::NotFound.with_message(message).with_candidates(candidate_paths).into())
    }

    /// Resolves `client_path` relative to the vault root, and returns the path of the file or directory.
    pub fn resolve_exact_path(self, client_path: &ClientPath) -> Result<&'a str> {
        let requested_path = self.normalize_path(client_path)?;
        let Some(directory) = self.find_directory(&requested_path)?.filter(|directory| !directory.is_empty()) else {
            return Ok(&self.resolve_exact_file(client_path)?.path);
        };
        match self.find_file_from_root(&requested_path, client_path)?.filter(|_| !client_path.ends_in_slash()) {
            Some(file) => Err(ErrorCode::Ambiguous
                .with_message("A note and a folder have this name. Call again with one of `candidates`.")
                .with_candidates([file.path.to_string(), format!("{directory}/")])
                .into()),
            None => Ok(directory),
        }
    }

    /// Validates the path of a new note. Appends `.md` unless the path has the extension of a note, a canvas or a base.
    pub fn resolve_new_note_path(self, client_path: &ClientPath) -> Result<NewPath> {
        let requested_path = self.normalize_path(client_path)?;
        let requested_path = requested_path.trim_end();
        if requested_path.is_empty() || client_path.ends_in_slash() {
            fail!(InvalidPath, "The path names no note. Give one such as \"Folder/Note.md\".");
        }
        let note_path = if path::format(requested_path).is_some() {
            requested_path.to_owned()
        } else {
            ensure_extension(requested_path, "md")?
        };
        self.validate_new_path(&note_path, client_path, None)
    }

    pub fn resolve_new_file_path(self, client_path: &ClientPath, extension: &str) -> Result<NewPath> {
        self.validate_new_path(
            &ensure_extension(self.normalize_path(client_path)?.trim_end(), extension)?,
            client_path,
            None,
        )
    }

    /// Returns the new path of the file or directory `from` when it is moved to `client_path`.
    pub fn resolve_move_destination(self, from: &str, client_path: &ClientPath) -> Result<NewPath> {
        let requested_path = self.normalize_path(client_path)?;
        let is_directory = client_path.ends_in_slash()
            || self.find_directory(&requested_path)?.is_some_and(|directory| directory != from);
        let requested_path = if is_directory {
            path::join(&requested_path, path::name(from))
        } else {
            self.keep_extension(from, requested_path.trim_end())?
        };
        self.validate_new_path(&requested_path, client_path, Some(from))
    }

    /// Returns the new path of the file or directory `from` when it is renamed to `name`.
    pub fn resolve_rename_destination(self, from: &str, name: &str) -> Result<NewPath> {
        check_name(name.trim())?;
        let client_path = ClientPath::from(name.trim()).prepend_directory(path::parent(from));
        self.validate_new_path(
            &self.keep_extension(from, &self.normalize_path(&client_path)?)?,
            &client_path,
            Some(from),
        )
    }

    /// Returns `requested_path` with the extension of `from`, or unchanged if `from` is a directory.
    fn keep_extension(self, from: &str, requested_path: &str) -> Result<String> {
        if self.vault.has_directory(from) {
            Ok(requested_path.to_owned())
        } else {
            ensure_extension(requested_path, path::extension(from))
        }
    }

    /// `source_path` is the file or directory being moved, if any. It may differ from `requested_path` only in case or
    /// Unicode form.
    fn validate_new_path(
        self,
        requested_path: &str,
        client_path: &ClientPath,
        source_path: Option<&str>,
    ) -> Result<NewPath> {
        self.check_writable(requested_path)?;
        let parent = path::parent(requested_path);
        let parent = if parent.is_empty() { "" } else { self.resolve_symlink(parent, client_path)?.unwrap_or(parent) };
        let mut directory = String::new();
        for component in parent.split('/').filter(|component| !component.is_empty()) {
            let child_path = path::join(&directory, component);
            directory = match self.vault.find_directory_ignoring_case(&child_path) {
                Some(existing_directory) => existing_directory.to_owned(),
                None if directory.is_empty() && client_path.is_absolute() => {
                    return Err(outside_vault_error(client_path).into());
                }
                None if self.vault.find_by_key(&child_path).any(|file| self.is_visible(file)) => {
                    fail!(InvalidPath, "\"{child_path}\" is a file, not a folder.")
                }
                None => path::join(&directory, &normalize_name(component)?),
            };
        }
        let keeps_name = source_path.is_some_and(|source_path| path::name(source_path) == path::name(requested_path));
        let name = if keeps_name {
            path::name(requested_path).to_owned()
        } else {
            normalize_name(path::name(requested_path))?
        };
        let new_path = path::join(&directory, &name);
        if source_path.is_some_and(|source_path| path::is_within(&directory, source_path)) {
            fail!(InvalidPath, "A folder cannot be moved into itself.");
        }
        self.check_writable(&new_path)?;
        self.resolve_symlink(&new_path, client_path)?;
        let is_symlink = self.context.host_cache.entries.get(&new_path).is_some_and(|entry| {
            entry.kind == EntryKind::Link
                && !entry.real.as_ref().is_some_and(|real_path| keys_equal(real_path, &new_path))
        });
        let is_conflict = |existing_path: &&str| Some(*existing_path) != source_path || *existing_path == new_path;
        let conflicting_path = self
            .vault
            .find_by_key(&new_path)
            .map(|file| &*file.path)
            .chain(self.vault.find_directory_ignoring_case(&new_path))
            .find(is_conflict);
        match conflicting_path.or(is_symlink.then_some(&new_path)) {
            Some(existing_path)
                if self
                    .vault
                    .get_by_path(existing_path)
                    .is_some_and(|file| file.unreadable() == Some(Unreadable::Evicted)) =>
            {
                fail!(
                    Exists,
                    "{existing_path} exists in iCloud, and is not on this computer. Read it to have it downloaded."
                )
            }
            Some(existing_path) => Err(ErrorCode::Exists
                .with_message(format!("{existing_path} exists already. Choose another path, or edit that note."))
                .with_detail("path", existing_path)
                .into()),
            None => Ok(NewPath(new_path)),
        }
    }
}

/// Appends `extension` unless `requested_path` has it. An unknown extension, as in `v1.2 plan`, is part of the name.
fn ensure_extension(requested_path: &str, extension: &str) -> Result<String> {
    let actual_extension = path::extension(requested_path);
    if actual_extension.eq_ignore_ascii_case(extension)
        || (extension.is_empty() && !is_known_extension(actual_extension))
    {
        return Ok(requested_path.to_owned());
    }
    if is_known_extension(actual_extension) {
        let requested_path = truncate_with_ellipsis(requested_path, 200);
        fail!(
            InvalidPath,
            "Text is written only to .md, .canvas and .base files, and a file keeps its kind. If \".{actual_extension}\" is part of the name, use \"{requested_path}.{extension}\"."
        );
    }
    Ok(format!("{requested_path}.{extension}"))
}

/// Validates `name`, and normalizes its Unicode form and spaces as Obsidian does.
fn normalize_name(name: &str) -> Result<String> {
    check_name(name)?;
    Ok(name.nfc().map(normalize_space).collect())
}

/// Fails unless `name` is a valid file name on every platform and can be written in a link.
pub fn check_name(name: &str) -> Result<(), CallError> {
    let base_name = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    let is_device = matches!(
        base_name.as_bytes(),
        b"CON" | b"PRN" | b"AUX" | b"NUL" | [b'C', b'O', b'M', b'1'..=b'9'] | [b'L', b'P', b'T', b'1'..=b'9']
    );
    let reason = match name.chars().find(|&c| "*\"\\/<>:|?#^[]".contains(c) || c.is_control()) {
        Some(c @ ('#' | '^' | '[' | ']')) => format!("a link cannot hold {c:?}"),
        Some(c) => format!("Windows does not allow {c:?} in a name"),
        None if name.contains("%%") => "a link cannot hold \"%%\"".to_owned(),
        None if path::without_md(name).is_empty() || name.starts_with('.') => {
            "it is empty or starts with a dot".to_owned()
        }
        None if name.ends_with(['.', ' ']) => "Windows drops a dot or a space at its end".to_owned(),
        None if path::without_md(name).trim() != path::without_md(name) => {
            "a link drops a space at either end".to_owned()
        }
        None if is_device => "Windows keeps that name for a device".to_owned(),
        None if name.len() > 255 => "it is longer than 255 bytes".to_owned(),
        None => return Ok(()),
    };
    fail!(InvalidPath, "\"{}\" cannot be a name: {reason}. Choose another.", truncate_with_ellipsis(name, 100))
}
