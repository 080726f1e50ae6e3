//! Renders a change as a line diff, and implements the three-way merge that reverts a change in a note that was edited
//! since.

use std::fmt::Write;
use std::ops::Range;

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices, group_diff_ops};

use super::{Change, Op};
use crate::text::Span;
use crate::text::page::find_truncation_offset;
use crate::vault::path::TRASH;

/// The Myers algorithm could take minutes for more differing lines than this.
const MAX_DIFF_LINES: usize = 4_000;
const CONTEXT_LINES: usize = 2;

fn split_lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

fn diff_lines(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let prefix_length = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let suffix_length =
        old[prefix_length..].iter().rev().zip(new[prefix_length..].iter().rev()).take_while(|(a, b)| a == b).count();
    let old_len = old.len() - prefix_length - suffix_length;
    let new_len = new.len() - prefix_length - suffix_length;
    if old_len.min(new_len) <= MAX_DIFF_LINES && old_len.max(new_len) <= 4 * MAX_DIFF_LINES {
        return capture_diff_slices(Algorithm::Myers, old, new);
    }
    vec![
        DiffOp::Equal { old_index: 0, new_index: 0, len: prefix_length },
        DiffOp::Replace { old_index: prefix_length, old_len, new_index: prefix_length, new_len },
        DiffOp::Equal { old_index: prefix_length + old_len, new_index: prefix_length + new_len, len: suffix_length },
    ]
}

/// Returns a unified diff of at most about `max_chars` for the client, without the link maintenance in hidden notes.
pub fn render_preview(change: &Change, max_chars: usize) -> String {
    // The diff alone would not show that a deletion is permanent.
    let warning =
        if change.purge_plan.is_empty() { "" } else { "PERMANENT: this skips the trash and cannot be undone.\n" };
    warning.to_owned() + &render(change.ops.iter().filter(|op| !op.is_hidden()), max_chars, CONTEXT_LINES)
}

/// Returns the part of the diff that [`preview`] omits. Only the owner may see it.
pub fn render_hidden_edits(change: &Change) -> String {
    render(change.ops.iter().filter(|op| op.is_hidden()), usize::MAX, CONTEXT_LINES)
}

/// Returns the additions, removals and moves of `ops`, without line numbers, context lines or hidden notes. The result
/// does not depend on whether a note is new or ends with a newline, because one append changes both for the next.
pub fn render_canonical_diff(ops: &[Op]) -> String {
    render(ops.iter().filter(|op| !op.is_hidden()), usize::MAX, 0)
        .lines()
        .filter(|line| !line.starts_with("@@"))
        .flat_map(|line| [line, "\n"])
        .collect()
}

fn render<'a>(ops: impl IntoIterator<Item = &'a Op>, max_chars: usize, context_lines: usize) -> String {
    let mut output = String::new();
    let mut ops = ops.into_iter();
    let is_canonical = context_lines == 0;
    for op in ops.by_ref() {
        _ = match op {
            Op::Rename { from, to } if to.starts_with(TRASH) => writeln!(output, "delete {from}"),
            Op::Rename { from, to } if from.starts_with(TRASH) => writeln!(output, "restore {to}"),
            Op::Rename { from, to } => writeln!(output, "move {from} -> {to}"),
            Op::Create { path, .. } if !is_canonical => writeln!(output, "--- /dev/null\n+++ {path}"),
            Op::Remove { path, .. } => writeln!(output, "--- {path}\n+++ /dev/null"),
            Op::Create { path, .. } | Op::Edit { path, .. } => writeln!(output, "--- {path}\n+++ {path}"),
            Op::CreateDirectory { .. } | Op::RemoveDirectory { .. } => Ok(()),
        };
        if let Some((_, before, after)) = op.get_texts() {
            let [old, new] =
                [before, &after].map(|text| if is_canonical { text.lines().collect() } else { split_lines(text) });
            write_hunks(&old, &new, context_lines, &mut output);
        }
        if output.len() > max_chars {
            break;
        }
    }
    let truncation_offset = find_truncation_offset(&output, max_chars);
    let omitted_op_count = ops.count();
    if truncation_offset < output.len() || omitted_op_count > 0 {
        output.truncate(truncation_offset);
        _ = write!(output, "\n[TRUNCATED: the rest of this diff, and {omitted_op_count} more files.]");
    }
    output
}

fn write_hunks(old: &[&str], new: &[&str], context_lines: usize, output: &mut String) {
    for hunk in group_diff_ops(diff_lines(old, new), context_lines) {
        _ = writeln!(output, "{}", similar::udiff::UnifiedHunkHeader::new(&hunk));
        for (tag, removed, added) in hunk.iter().map(DiffOp::as_tag_tuple) {
            let line_groups = match tag {
                DiffTag::Equal => [(' ', &old[removed]), ('+', &[][..])],
                _ => [('-', &old[removed]), ('+', &new[added])],
            };
            for (marker, lines) in line_groups {
                lines.iter().for_each(|line| _ = writeln!(output, "{marker}{}", line.trim_end_matches(['\r', '\n'])));
            }
        }
    }
}

/// Returns the byte ranges of the lines of `new` that `old` lacks, in order.
pub fn find_added_lines(old: &str, new: &str) -> Vec<Span> {
    let new_lines = split_lines(new);
    let changes = diff_lines(&split_lines(old), &new_lines).into_iter().filter(|op| op.tag() != DiffTag::Equal);
    changes.flat_map(|op| &new_lines[op.new_range()]).map(|line| Span::from_slice(line, new)).collect()
}

/// Returns `base` with the changes of both `ours` and `theirs`, or `None` if two changes modify the same line or insert
/// at the same position.
pub fn merge(base: &str, ours: &str, theirs: &str) -> Option<String> {
    let base = split_lines(base);
    let sides = [split_lines(ours), split_lines(theirs)];
    let mut changes: Vec<(Range<usize>, &[&str])> = Vec::new();
    for side in &sides {
        let diff_ops = diff_lines(&base, side).into_iter().filter(|op| op.tag() != DiffTag::Equal);
        changes.extend(diff_ops.map(|op| (op.old_range(), &side[op.new_range()])));
    }
    changes.sort_by_key(|(range, _)| (range.start, range.end));
    changes.dedup();
    if changes.windows(2).any(|pair| pair[0].0.end > pair[1].0.start || pair[0].0 == pair[1].0) {
        return None;
    }
    let mut merged = Vec::new();
    let mut base_index = 0;
    for (range, replacement) in changes {
        merged.extend(base[base_index..range.start].iter().chain(replacement));
        base_index = range.end;
    }
    merged.extend(&base[base_index..]);
    // A final line without a newline must not be joined with a line that the other side appended.
    merged.iter().rev().skip(1).all(|line: &&str| line.ends_with('\n')).then(|| merged.concat())
}

#[cfg(test)]
mod tests {
    use super::merge;

    /// Asserts the result for both orders of the two sides.
    #[track_caller]
    fn assert_merge(base: &str, ours: &str, theirs: &str, expected: Option<&str>) {
        assert_eq!(merge(base, ours, theirs).as_deref(), expected);
        assert_eq!(merge(base, theirs, ours).as_deref(), expected);
    }

    #[test]
    fn merges_changes_to_different_lines() {
        assert_merge("a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", Some("A\nb\nC\n"));
        assert_merge("a\nb\n", "A\nb\n", "a\nB\n", Some("A\nB\n"));
        assert_merge("a\r\nb\r\nc\r\n", "b\r\nc\r\n", "a\r\nb\r\nc\r\nd\r\n", Some("b\r\nc\r\nd\r\n"));
    }

    #[test]
    fn applies_an_identical_change_once() {
        assert_merge("a\nb\n", "a\nx\nb\n", "a\nx\nb\n", Some("a\nx\nb\n"));
    }

    #[test]
    fn returns_the_other_side_if_one_is_unchanged() {
        assert_merge("a\n", "a\n", "b", Some("b"));
        assert_merge("", "", "a\n", Some("a\n"));
    }

    #[test]
    fn rejects_different_changes_to_one_line() {
        assert_merge("a\nb\n", "a\nx\n", "a\ny\n", None);
        assert_merge("a\nb\nc\n", "a\n", "a\nB\nc\n", None);
    }

    #[test]
    fn rejects_different_insertions_at_one_position() {
        assert_merge("a\nb\n", "a\nx\nb\n", "a\ny\nb\n", None);
    }

    #[test]
    fn rejects_an_append_after_a_line_without_a_newline() {
        assert_merge("a\nb\n", "a\nB", "a\nb\nc\n", None);
    }
}
