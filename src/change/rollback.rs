//! Decides how to roll back an op that may have been applied fully, partly or not at all.

use xxhash_rust::xxh3::xxh3_64;

use super::Op;
use crate::host::{Entry, EntryKind, FileAction};
use crate::text::floor_boundary;
use crate::text::fold::normalize_key;
use crate::vault::path;

/// A disk writes one sector atomically.
const SECTOR_BYTES: usize = 512;
/// This prefix starts the name of each state file that holds a text which recovery could not put back.
pub const RECOVERED_PREFIX: &str = "recovered-";
const MAX_RECOVERED_STEM_BYTES: usize = 100;

pub enum Rollback {
    Skip,
    Apply(FileAction),
    /// The file has changed since the op, so it is left as it is.
    Conflict,
}

impl Op {
    /// `entries` holds what is at each of the op's paths, in their order.
    pub fn plan_rollback(&self, entries: &[Entry]) -> Rollback {
        let exists = |index: usize| !matches!(entries[index].kind, EntryKind::Missing | EntryKind::Link);
        let current = entries[0].bytes.as_deref();
        let is_written_by_op = |before: &str, after: &str| {
            current.is_some_and(|bytes| is_mix_of(bytes, before.as_bytes(), after.as_bytes()))
        };
        let get_expected_bytes = || current.map(Vec::from);
        let apply_inverse = || Rollback::Apply(self.inverse().to_action());
        match self {
            Op::CreateDirectory { .. } | Op::RemoveDirectory { .. } => apply_inverse(),
            Op::Rename { .. } if !exists(1) => Rollback::Skip,
            Op::Rename { .. } if !exists(0) => apply_inverse(),
            Op::Create { .. } if !exists(0) => Rollback::Skip,
            Op::Create { path, text } if is_written_by_op("", text) => {
                Rollback::Apply(FileAction::Delete { path: path.clone(), expected: get_expected_bytes() })
            }
            Op::Remove { .. } if !exists(0) => apply_inverse(),
            _ if current.is_some() && current == self.get_original_text().map(str::as_bytes) => Rollback::Skip,
            // An earlier rollback was interrupted while it recreated the file.
            Op::Remove { path, text } if is_written_by_op("", text) => Rollback::Apply(FileAction::Write {
                path: path.clone(),
                expected: get_expected_bytes(),
                bytes: text.clone().into(),
            }),
            Op::Edit { path, edit } if is_written_by_op(&edit.before, &edit.get_edited_text()) => {
                let bytes = edit.before.clone().into();
                Rollback::Apply(FileAction::Write { path: path.clone(), expected: get_expected_bytes(), bytes })
            }
            _ => Rollback::Conflict,
        }
    }

    /// Returns the text that the op overwrites or deletes.
    pub fn get_original_text(&self) -> Option<&str> {
        match self {
            Op::Remove { text, .. } => Some(text),
            Op::Edit { edit, .. } => Some(&edit.before),
            _ => None,
        }
    }
}

/// Returns the prefix of the state files that hold recovered texts of the note at `note_path`.
pub fn get_recovered_prefix(note_path: &str) -> String {
    format!("{RECOVERED_PREFIX}{:016x}-", xxh3_64(normalize_key(note_path).as_bytes()))
}

/// Returns the name of the state file for the text that op `op_index` of the change `change_id` overwrote.
pub fn get_recovered_name(note_path: &str, change_id: &str, op_index: usize) -> String {
    let stem = path::stem(note_path);
    let stem = stem[..floor_boundary(stem, MAX_RECOVERED_STEM_BYTES)].replace(|c: char| !c.is_alphanumeric(), "_");
    format!("{}{change_id}-{op_index}-{stem}.{}", get_recovered_prefix(note_path), path::extension(note_path))
}

/// Returns true if interrupted writes of `before` and `after`, in either order, can leave `current`.
///
/// Unflushed sectors reach the disk in any order, and a sector that is allocated but not written reads as zeros.
fn is_mix_of(current: &[u8], before: &[u8], after: &[u8]) -> bool {
    let has_possible_length =
        current.len().is_multiple_of(SECTOR_BYTES) || current.len() == before.len() || current.len() == after.len();
    let shorter_length = before.len().min(after.len());
    let is_possible = |start: usize, end: usize| {
        let part = &current[start..end];
        before.get(start..end) == Some(part)
            || after.get(start..end) == Some(part)
            || part.iter().all(|&byte| byte == 0)
    };
    has_possible_length
        && (0..current.len()).step_by(SECTOR_BYTES).all(|start| {
            let end = current.len().min(start + SECTOR_BYTES);
            // The sector in which the shorter text ends continues with the longer text until the file is truncated.
            let boundary = shorter_length.clamp(start, end);
            is_possible(start, boundary) && is_possible(boundary, end)
        })
}

#[cfg(test)]
mod tests {
    use super::{SECTOR_BYTES, is_mix_of};

    /// Returns one sector for each byte of `fill_bytes`, filled with that byte.
    fn build_sectors(fill_bytes: &[u8]) -> Vec<u8> {
        fill_bytes.iter().flat_map(|&byte| [byte; SECTOR_BYTES]).collect()
    }

    /// Asserts the result for both orders of `before` and `after`.
    #[track_caller]
    fn assert_mix(current: &[u8], before: &[u8], after: &[u8], expected: bool) {
        assert_eq!(is_mix_of(current, before, after), expected);
        assert_eq!(is_mix_of(current, after, before), expected);
    }

    #[test]
    fn accepts_either_text_and_an_empty_file() {
        for current in ["old", "new text", ""] {
            assert_mix(current.as_bytes(), b"old", b"new text", true);
        }
    }

    #[test]
    fn accepts_sectors_of_both_texts_and_zeroed_sectors() {
        for fill_bytes in [&b"aba"[..], b"b\0a", b"bb"] {
            assert_mix(&build_sectors(fill_bytes), &build_sectors(b"aaa"), &build_sectors(b"bbb"), true);
        }
    }

    #[test]
    fn accepts_a_shorter_text_that_is_not_truncated_yet() {
        assert_mix(b"new text", b"old text", b"new", true);
    }

    #[test]
    fn rejects_a_mix_within_one_sector() {
        assert_mix(b"aabb", b"aaaa", b"bbbb", false);
    }

    #[test]
    fn rejects_a_length_that_no_interrupted_write_produces() {
        assert_mix(b"new t", b"old", b"new text", false);
    }

    #[test]
    fn rejects_a_sector_of_another_text() {
        assert_mix(&build_sectors(b"ac"), &build_sectors(b"aa"), &build_sectors(b"bb"), false);
    }
}
