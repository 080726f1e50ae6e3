//! Property tests of the write commands. The seed is fixed.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use crate::proptests::{check_property, generate_markdown};
use crate::support::{test, *};

const NOTES: &[&str] = &["A.md", "B.md", "C.md", "X/A.md", "X/B.md", "X/Z/C.md", "Y/A.md", "Y/D e.md"];
const DIRECTORIES: &[&str] = &["X", "Y", "W", "X/Z"];
#[rustfmt::skip]
const LINKS: &[&str] = &[
    "[[A]] ", "[[B#H]] ", "![[C|c]] ", "[[X/A]] ", "[[Z/C]] ", "[a](A.md) ", "[[./B]] ", "[b](../B.md) ", "[[/A]] ",
    "[d](D%20e.md) ", "[d](<Y/D e.md>) ", "[[#H]] ", "#tag ", "\r\n",
];
#[rustfmt::skip]
const YAML: &[&str] = &[
    "a: 1 # one\n", "# note\n", "b:\n", "\n", "c: [x, 'y']\n", "d:\n- x\n- y\n", "e: |\n  x\n  y\n", "f: \"é\"\n",
    "g:\n  h: 1\n", "i:\n  - \n", "j: x\n  y\n", "k: ~\n", "l: [\n  x,\n]\n", "m:\n  - n: 1\n    o: 2\n", "p: !!str 1\n",
];

/// Generates notes. The first line of each is a unique marker that identifies it after a move.
fn generate_notes() -> impl Strategy<Value = Vec<(&'static str, String)>> {
    (subsequence(NOTES, 3..7), vec(vec(select(LINKS), 0..6), 7)).prop_map(|(paths, links)| {
        let build_note =
            |(path, links): (&'static str, Vec<&str>)| (path, format!("({path})\n# H\n{}", links.concat()));
        paths.into_iter().zip(links).map(build_note).collect()
    })
}

fn generate_move() -> impl Strategy<Value = (&'static str, Value)> {
    prop_oneof![3 => (select(NOTES), select(NOTES)), 1 => (select(DIRECTORIES), select(DIRECTORIES))]
        .prop_map(|(path, to)| ("move_note", json!({ "path": path, "to": to })))
}

fn generate_write() -> impl Strategy<Value = (&'static str, Value)> {
    let other_write =
        (0..10usize, select(NOTES), select(NOTES), select(LINKS)).prop_map(|(kind, path, to, text)| match kind {
            0 => ("create_note", json!({ "path": path, "content": text, "overwrite": true })),
            1 => ("append_note", json!({ "path": path, "content": text })),
            2 => ("edit_note", json!({ "path": path, "section": "H", "new_text": text })),
            3 => ("set_property", json!({ "path": path, "name": "up", "value": text.trim() })),
            4 => ("delete_note", json!({ "path": path })),
            5 => ("rename_heading", json!({ "path": path, "section": "H", "name": "K" })),
            6 => ("rename_tag", json!({ "tag": "tag", "name": "tag/a" })),
            7 => ("extract_section", json!({ "path": path, "section": "H", "to": to })),
            8 => ("merge_notes", json!({ "path": path, "into": to })),
            _ => ("retarget_links", json!({ "from": path, "to": to })),
        });
    let single_write = prop_oneof![generate_move(), other_write].boxed();
    let step = single_write.clone().prop_map(|(command, params)| json!({ "command": command, "params": params }));
    prop_oneof![single_write, vec(step, 2..4).prop_map(|steps| ("apply_changes", json!({ "steps": steps })))]
}

fn has_only_added_blank_lines(original: &str, actual: &str) -> bool {
    let mut expected_lines = original.split_inclusive('\n').peekable();
    actual.split_inclusive('\n').all(|line| expected_lines.next_if_eq(&line).is_some() || line.trim().is_empty())
        && expected_lines.next().is_none()
}

#[test]
fn an_edit_changes_nothing_outside_its_range() {
    check_property(
        300,
        (generate_markdown(), generate_markdown(), select(&["", "x", "é\\n$&"][..])),
        |(head, tail, replacement)| {
            let vault = Vault::with_note(&format!("{head}OLD{tail}"));
            let after = format!("{head}{replacement}{tail}");
            let reply = vault.call("edit_note", json!({ "path": "A", "old_text": "OLD", "new_text": replacement }));
            if reply.is_error {
                // The replacement would invalidate the frontmatter or change another block.
                assert!(reply.assert_error("invalid_argument").json["line"].is_u64());
            } else {
                let actual = vault.read_text("A.md");
                assert!(
                    actual == after || (replacement.is_empty() && has_only_added_blank_lines(&after, &actual)),
                    "{actual:?}"
                );
                vault.run("undo", json!({}));
            }
            assert_eq!(vault.read_text("A.md"), format!("{head}OLD{tail}"));
        },
    );
}

#[test]
fn append_preserves_existing_text() {
    check_property(300, generate_markdown(), |text| {
        let vault = Vault::with_note(&text);
        let reply = vault.call("append_note", json!({ "path": "A", "content": "NEW" }));
        if reply.is_error {
            // Terminating the last line makes its `$$` open a math block.
            assert!(text.rsplit('\n').next().is_some_and(|line| line.contains("$$")), "{}", reply.json);
            return assert_eq!(vault.read_text("A.md"), text);
        }
        assert_eq!(vault.read_text("A.md").strip_prefix(&text).map(str::trim), Some("NEW"));
    });
}

#[test]
fn property_edit_preserves_other_lines() {
    let values = vec![json!(null), json!("z"), json!("a: #b"), json!(["x", "z"]), json!(["y"]), json!([])];
    let entries = subsequence(YAML, 1..6).prop_shuffle();
    check_property(
        600,
        (entries, 0..6usize, select(values), select(&["\n", "\r\n"][..])),
        |(entries, index, value, line_end)| {
            let index = index % entries.len();
            let Some((name, _)) = entries[index].split_once(':') else { return };
            let [head, edited_entry, tail] = [
                format!("---\n{}", entries[..index].concat()),
                entries[index].into(),
                format!("{}---\nbody", entries[index + 1..].concat()),
            ]
            .map(|text| text.replace('\n', line_end));
            let vault = Vault::with_note(&format!("{head}{edited_entry}{tail}"));
            if value.is_null() {
                let remaining = head + &tail;
                let expected = if remaining.contains([':', '#']) { &remaining } else { "body" };
                vault.assert_undoable_write(
                    "remove_property",
                    json!({ "path": "A", "name": name }),
                    &[("A.md", expected)],
                );
                return;
            }
            let kind = if value.is_array() { "list" } else { "text" };
            let reply = vault.run("set_property", json!({ "path": "A", "name": name, "value": value, "type": kind }));
            let text = vault.read_text("A.md");
            assert!(text.starts_with(&head) && text.ends_with(&tail), "{text:?}");
            assert_eq!((&reply.json["value"], text.matches('\n').count()), (&value, text.matches(line_end).count()));
        },
    );
}

#[track_caller]
fn assert_matches_rebuilt_engine(incremental: &Vault) {
    let rebuilt = incremental.restart();
    let lists = ["list_files", "list_folders", "list_tags", "list_unresolved_links"].map(|name| (name, json!({})));
    let links = NOTES.iter().map(|path| ("get_links", json!({ "path": path })));
    for (name, arguments) in lists.into_iter().chain([("search_notes", json!({ "query": "A H tag" }))]).chain(links) {
        assert_eq!(incremental.call(name, arguments.clone()), rebuilt.call(name, arguments), "{name}");
    }
}

#[test]
fn undo_restores_files_and_index_stays_consistent() {
    check_property(300, (generate_notes(), vec(generate_write(), 1..12)), |(notes, writes)| {
        let (vault, mut history) = (Vault::from_files(notes), Vec::new());
        for (command, arguments) in writes {
            let before = vault.take_snapshot();
            let reply = vault.call_confirmed(command, arguments.clone());
            assert!(
                reply.json["error"] != "unavailable" && reply.json["error"] != "internal",
                "{arguments} {}",
                reply.json
            );
            if reply.json["change"].is_null() {
                assert_eq!(vault.take_snapshot(), before);
            } else {
                history.push((before, arguments));
            }
        }
        assert_matches_rebuilt_engine(&vault);
        for (before, arguments) in history.into_iter().rev() {
            vault.run("undo", json!({}));
            assert_eq!(vault.take_snapshot(), before, "undoing {arguments}");
        }
        assert_matches_rebuilt_engine(&vault);
    });
}

/// Returns the marker of each note with the markers of its link targets.
fn get_link_targets(vault: &Vault) -> Vec<(String, Vec<Option<String>>)> {
    let get_marker = |path: &str| vault.read_text(path).lines().next().unwrap().to_owned();
    let get_note_targets = |path: &String| {
        let links = vault.call("get_links", json!({ "path": path }));
        (
            get_marker(path),
            links.json["outgoing"]
                .as_array()
                .unwrap()
                .iter()
                .map(|link| link["path"].as_str().map(get_marker))
                .collect(),
        )
    };
    let mut targets: Vec<_> = vault.list_files().iter().map(get_note_targets).collect();
    targets.sort();
    targets
}

#[test]
fn moves_preserve_all_link_targets() {
    check_property(200, (generate_notes(), vec(generate_move(), 1..8)), |(notes, moves)| {
        let vault = Vault::from_files(notes);
        for (command, arguments) in moves {
            let before = get_link_targets(&vault);
            let reply = vault.call_confirmed(command, arguments);
            assert_ne!(reply.json["error"], "conflict", "{}", reply.json);
            for ((note, before), (_, after)) in before.into_iter().zip(get_link_targets(&vault)) {
                // An unresolved link may become resolved.
                let expected: Vec<_> = before.into_iter().zip(after.clone()).map(|(old, new)| old.or(new)).collect();
                assert_eq!(after, expected, "in {note}");
            }
        }
    });
}
