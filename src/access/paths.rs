//! Resolves a client's path to a visible file or directory, or to an error that gives the reason.

use schemars::JsonSchema;
use serde::Deserialize;

use super::VaultView;
use crate::access::interrupt::{Interrupt, Result};
use crate::error::{CallError, ErrorCode, fail};
use crate::host::EntryKind;
use crate::limits::MAX_PATH_BYTES;
use crate::note::link::{name_hash, parse_wikilink_target, split_target, strip_wikilink_brackets};
use crate::text::fold::{keys_equal, normalize_key};
use crate::text::fuzzy::find_closest;
use crate::text::truncate_with_ellipsis;
use crate::vault::{File, path};

pub(super) const MAX_CANDIDATES: usize = 20;

// An unvalidated path from a client. Only this module can read it. A doc comment here would appear in every schema.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct ClientPath(String);

impl From<&str> for ClientPath {
    fn from(path: &str) -> Self {
        ClientPath(path.to_owned())
    }
}

impl ClientPath {
    /// Returns the path, truncated for use in a message or a reply.
    pub fn to_display_string(&self) -> String {
        truncate_with_ellipsis(&self.0, 300)
    }

    pub fn prepend_directory(&self, directory: &str) -> ClientPath {
        ClientPath(path::join(directory, &self.0))
    }

    pub(super) fn ends_in_slash(&self) -> bool {
        self.0.trim_end().ends_with(['/', '\\'])
    }

    /// Returns true for a leading separator or tilde. Clients use that both for vault paths (`/Projects/Plan`) and for
    /// system paths.
    pub(super) fn is_absolute(&self) -> bool {
        self.0.trim_start().starts_with(['/', '\\', '~'])
    }
}

impl<'a> VaultView<'a> {
    /// Converts `client_path` to a vault path, which need not exist. Fails if it is outside the vault or reserved.
    pub(super) fn normalize_path(self, client_path: &ClientPath) -> Result<String> {
        if client_path.0.len() > MAX_PATH_BYTES {
            fail!(
                InvalidPath,
                "The path has {} bytes, which is longer than {MAX_PATH_BYTES} bytes, the limit.",
                client_path.0.len()
            );
        }
        let raw_path = client_path.0.trim_end_matches(['\t', '\r', '\n']);
        // A leading space can be part of a name: users add one to change the sort order.
        let has_significant_space = raw_path.starts_with(' ')
            && (self.has_directory(raw_path.split('/').next().unwrap_or(raw_path))
                || self.vault.find_by_key(raw_path).any(|file| self.is_visible(file)));
        let raw_path = if has_significant_space { raw_path } else { raw_path.trim_start_matches([' ', '\t', '\n']) };
        let link_content = strip_wikilink_brackets(raw_path.trim_end().trim_start_matches('!'));
        let raw_path =
            link_content.map_or(raw_path, |link_content| split_target(parse_wikilink_target(link_content)).0);
        let components: Vec<&str> =
            raw_path.split(['/', '\\']).filter(|component| !matches!(*component, "" | ".")).collect();
        let has_drive = matches!(raw_path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
        if components.contains(&"..") || has_drive || raw_path.contains('\0') {
            return Err(outside_vault_error(client_path).into());
        }
        let normalized_path = components.join("/");
        if path::is_reserved(&normalized_path, &self.options().config_dir) {
            return Err(reserved_path_error(client_path).into());
        }
        Ok(normalized_path)
    }

    /// Resolves `client_path` as a path, ignoring case and Unicode form, or else as a unique name or alias.
    pub fn resolve_file(self, client_path: &ClientPath) -> Result<&'a File> {
        let requested_path = self.normalize_path(client_path)?;
        if let Some(file) = self.find_file_from_root(&requested_path, client_path)? {
            return Ok(file);
        }
        let candidates = self.find_candidates(&requested_path, client_path)?;
        match candidates[..] {
            [file] => Ok(file),
            _ => Err(ambiguous_file_error(&requested_path, &candidates).into()),
        }
    }

    /// Returns the files that match `requested_path` by suffix or alias. Fails if there is none, or if `client_path` is
    /// absolute.
    pub(super) fn find_candidates(self, requested_path: &str, client_path: &ClientPath) -> Result<Vec<&'a File>> {
        let candidates = self.find_by_suffix_or_alias(requested_path.trim_end());
        if client_path.is_absolute() {
            return Err(outside_vault_error(client_path).into());
        }
        if candidates.is_empty() {
            return Err(self.not_found_error(requested_path).into());
        }
        Ok(candidates)
    }

    /// Returns the resolved path for an app action. If `allows_missing` is true, the file need not exist.
    pub fn resolve_app_path(self, client_path: &ClientPath, allows_missing: bool) -> Result<String> {
        match self.resolve_file(client_path) {
            Err(error) if allows_missing && error.has_code(ErrorCode::NotFound) => self.normalize_path(client_path),
            result => Ok(result?.path.to_string()),
        }
    }

    /// Resolves `client_path` relative to the vault root, ignoring case and Unicode form.
    pub fn find_file_by_path(self, client_path: &ClientPath) -> Result<Option<&'a File>> {
        self.find_file_from_root(&self.normalize_path(client_path)?, client_path)
    }

    pub(super) fn find_file_from_root(
        self,
        requested_path: &str,
        client_path: &ClientPath,
    ) -> Result<Option<&'a File>> {
        if requested_path.is_empty() {
            fail!(InvalidPath, "The path is empty. Name a note, such as \"Folder/Note.md\".");
        }
        let markdown_path = format!("{}.md", requested_path.trim_end());
        let candidate_paths = if path::format(requested_path).is_some() {
            &[requested_path, &markdown_path]
        } else {
            &[&markdown_path, requested_path]
        };
        // An exact match of an attachment's file name takes precedence over a note with that title.
        let exact_match = self
            .vault
            .get_by_path(requested_path)
            .filter(|_| requested_path.contains('.'))
            .or_else(|| self.vault.get_by_path(&markdown_path));
        if let Some(file) = exact_match.filter(|file| self.is_visible(file)) {
            return Ok(self.get_file(&file.path));
        }
        self.depend_on_catalogue();
        for candidate_path in candidate_paths {
            if let Some(file) = self.get_file(candidate_path) {
                return Ok(Some(file));
            }
            let matches: Vec<&File> =
                self.vault.find_by_key(candidate_path.trim_end()).filter(|file| self.is_visible(file)).collect();
            match matches[..] {
                [] => {}
                [file] => return Ok(self.get_file(&file.path)),
                _ => return Err(ambiguous_file_error(requested_path, &matches).into()),
            }
            if let Some(real_path) = self.resolve_symlink(candidate_path, client_path)? {
                return Ok(self.get_file(real_path));
            }
        }
        Ok(None)
    }

    /// Returns the real path of `path` if the host reports that it is or traverses a symbolic link.
    pub(super) fn resolve_symlink(self, path: &str, client_path: &ClientPath) -> Result<Option<&'a str>> {
        if !self.is_path_visible(path) {
            return Ok(None);
        }
        self.context.host_cache.register_check(path);
        let Some(link) = self.context.host_cache.entries.get(path).filter(|entry| entry.kind == EntryKind::Link) else {
            return Ok(None);
        };
        match link.real.as_deref() {
            None => fail!(
                Forbidden,
                "\"{}\" leads out of the vault through a symbolic link. Use a path inside it.",
                client_path.to_display_string()
            ),
            Some(real_path) if path::is_reserved(real_path, &self.options().config_dir) => {
                Err(reserved_path_error(client_path).into())
            }
            Some(real_path) if self.is_for_write && !self.is_path_visible(real_path) => {
                self.check_modifiable(real_path).map(|()| None)
            }
            real_path => Ok(real_path),
        }
    }

    /// Returns the files whose path ends with `requested_path`, or else the notes that have it as an alias.
    pub(super) fn find_by_suffix_or_alias(self, requested_path: &str) -> Vec<&'a File> {
        let suffix = format!("/{}", normalize_key(path::without_md(requested_path)));
        let has_suffix = |file: &&File| self.is_visible(file) && path::without_md(&file.key).ends_with(&suffix);
        let mut matches: Vec<&File> = self.vault.find_by_name(name_hash(requested_path)).filter(has_suffix).collect();
        if matches.is_empty() {
            let has_alias = |file: &&File| {
                file.note().is_some_and(|note| {
                    note.frontmatter.aliases().any(|alias| keys_equal(alias, path::without_md(requested_path)))
                })
            };
            matches.extend(self.list_files("").filter(has_alias));
        }
        matches.sort_by_key(|file| &file.path);
        matches
    }

    pub(super) fn not_found_error(self, requested_path: &str) -> CallError {
        let note_path = if path::format(requested_path).is_some() {
            requested_path.to_owned()
        } else {
            format!("{requested_path}.md")
        };
        if self.is_for_write
            && let Err(Interrupt::Failed(error)) = self.check_writable(&note_path)
        {
            return error.with_candidates(self.suggest_paths(requested_path));
        }
        let quoted_path = truncate_with_ellipsis(requested_path, 300);
        let hint = match requested_path.split_once('#') {
            _ if self.find_directory(requested_path).is_ok_and(|directory| directory.is_some()) => {
                "It is a folder: call list_notes."
            }
            Some(_) => "Pass a heading as `section`, not in the path.",
            None => "Do not guess its contents: use one of `candidates` if it is the note meant, or call search_notes.",
        };
        ErrorCode::NotFound
            .with_message(format!("There is no note \"{quoted_path}\". {hint}"))
            .with_candidates(self.suggest_paths(split_target(requested_path).0))
    }

    /// Returns the paths of the files whose name is similar to that of `requested_path`. Files in the same directory
    /// win ties.
    pub fn suggest_paths(self, requested_path: &str) -> Vec<&'a str> {
        let directory = normalize_key(path::parent(requested_path));
        let (siblings, other_files): (Vec<&File>, Vec<&File>) =
            self.list_files("").partition(|file| path::parent(&file.key) == directory);
        find_closest(
            path::name(path::without_md(requested_path)),
            siblings.into_iter().chain(other_files).map(|file| (file.title(), &*file.path)),
        )
    }

    /// Resolves `client_path` as a directory path, ignoring case and Unicode form, or else as a unique name. `None`
    /// resolves to the vault root.
    pub fn resolve_directory(self, client_path: Option<&ClientPath>) -> Result<&'a str> {
        let Some(client_path) = client_path else { return Ok("") };
        let requested_path = self.normalize_path(client_path)?;
        if let Some(directory) = self.find_directory(&requested_path)? {
            return Ok(directory);
        }
        if let Some(real_path) = self.resolve_symlink(&requested_path, client_path)?
            && let Some(directory) = self.find_directory(real_path)?
        {
            return Ok(directory);
        }
        let suffix = format!("/{}", normalize_key(&requested_path));
        let matches: Vec<&str> =
            self.list_directories("").filter(|directory| normalize_key(directory).ends_with(&suffix)).collect();
        if client_path.is_absolute() {
            return Err(outside_vault_error(client_path).into());
        }
        match matches[..] {
            [directory] => Ok(directory),
            [] => Err(ErrorCode::NotFound
                .with_message(format!(
                    "There is no folder \"{}\". Use one of `candidates`, or run list_folders.",
                    client_path.to_display_string()
                ))
                .with_candidates(find_closest(
                    path::name(&requested_path),
                    self.list_directories("").map(|directory| (path::name(directory), directory)),
                ))
                .into()),
            _ => Err(ambiguous_directory_error(&requested_path, &matches).into()),
        }
    }

    pub(super) fn find_directory(self, requested_path: &str) -> Result<Option<&'a str>> {
        self.depend_on_catalogue();
        if let Some(directory) =
            self.vault.get_directory(requested_path).filter(|directory| self.is_directory_visible(directory))
        {
            return Ok(Some(directory));
        }
        let matches: Vec<&str> =
            self.list_directories("").filter(|directory| keys_equal(directory, requested_path.trim_end())).collect();
        if matches.len() > 1 {
            Err(ambiguous_directory_error(requested_path, &matches).into())
        } else {
            Ok(matches.first().copied())
        }
    }
}

pub(super) fn outside_vault_error(client_path: &ClientPath) -> CallError {
    let quoted_path = client_path.to_display_string();
    ErrorCode::InvalidPath.with_message(format!(
        "\"{quoted_path}\" is not a path in the vault. Start at the vault's root, such as \"Folder/Note.md\"."
    ))
}

fn reserved_path_error(client_path: &ClientPath) -> CallError {
    let quoted_path = client_path.to_display_string();
    ErrorCode::Forbidden.with_message(format!(
        "\"{quoted_path}\" is reserved: clients cannot access dot files, the config folder or node_modules."
    ))
}

fn ambiguous_file_error(requested_path: &str, files: &[&File]) -> CallError {
    let mut paths: Vec<&str> = files.iter().map(|file| &*file.path).collect();
    paths.sort_unstable();
    ErrorCode::Ambiguous
        .with_message(format!(
            "{} files match \"{}\". Call again with one of `candidates`.",
            files.len(),
            truncate_with_ellipsis(requested_path, 300)
        ))
        .with_candidates(paths.into_iter().take(MAX_CANDIDATES))
}

fn ambiguous_directory_error(requested_path: &str, directories: &[&str]) -> CallError {
    ErrorCode::Ambiguous
        .with_message(format!(
            "{} folders match \"{}\". Call again with one of `candidates`.",
            directories.len(),
            truncate_with_ellipsis(requested_path, 300)
        ))
        .with_candidates(directories.iter().take(MAX_CANDIDATES))
}
