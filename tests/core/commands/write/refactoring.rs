//! Tests of refactorings that modify several notes.

use crate::support::{test, *};

/// Asserts the result of `command`. The arrays contain the texts of `A.md`, `B.md` and `L.md`. An empty `expected` text
/// is not compared.
#[track_caller]
fn assert_refactoring(command: &str, arguments: Value, before: [&str; 3], expected: [&str; 3]) {
    let paths = ["A.md", "B.md", "L.md"];
    let expected: Vec<_> = paths.into_iter().zip(expected).filter(|(_, text)| !text.is_empty()).collect();
    Vault::from_files(paths.into_iter().zip(before)).assert_undoable_write(command, arguments, &expected);
}

#[track_caller]
fn assert_heading_rename(name: &str, [note, links]: [&str; 2], expected: [&str; 2]) {
    let arguments = json!({ "path": "A", "section": "Old", "name": name });
    assert_refactoring("rename_heading", arguments, [note, "# Old\n", links], [expected[0], "# Old\n", expected[1]]);
}

#[track_caller]
fn assert_tag_rename(name: &str, before: &str, expected: &str) {
    assert_refactoring("rename_tag", json!({ "tag": "#old", "name": name }), [before, "", ""], [expected, "", ""]);
}

#[track_caller]
fn assert_extract(section: &str, before: [&str; 3], expected: [&str; 3]) {
    assert_refactoring("extract_section", json!({ "path": "A", "section": section, "to": "B" }), before, expected);
}

#[track_caller]
fn assert_merge(before: [&str; 3], expected_destination: &str, links: &str) {
    assert_refactoring("merge_notes", json!({ "path": "A", "into": "B" }), before, ["", expected_destination, links]);
}

#[track_caller]
fn assert_retarget(from: &str, to: &str, links: &str, expected: &str) {
    assert_refactoring(
        "retarget_links",
        json!({ "from": from, "to": to }),
        ["# H\n", "# K\n", links],
        ["", "", expected],
    );
}

#[track_caller]
fn assert_refactoring_rejected(command: &str, arguments: Value, code: &str) {
    Vault::new(&[("A.md", "# H\n#old\n# K\n"), ("L.md", "[[A#K]]")]).assert_rejected(command, arguments, code);
}

cases! {
    heading_rename_rewrites_links: assert_heading_rename("New one", ["## Old ##\n[[#Old]]", "[[A#old|x]] [a](A.md#Old) [[B#Old]] [[A]]"],
        ["## New one ##\n[[#New one]]", "[[A#New one|x]] [a](A.md#New%20one) [[B#Old]] [[A]]"]);
    heading_rename_rewrites_nested_anchors: assert_heading_rename("N", ["# Old\n## C\n", "[[A#Old#C]]"], ["# N\n## C\n", "[[A#N#C]]"]);
    anchor_omits_unsupported_characters: assert_heading_rename("a: b|c", ["Old\n===\n", "[[A#Old]]"], ["a: b|c\n===\n", "[[A#a b c]]"]);
    new_heading_does_not_shadow_anchor: assert_heading_rename("K", ["# Old\n# P\n## K\n", "[[A#K]]"], ["# K\n# P\n## K\n", "[[A#P#K]]"]);
    rejects_heading_that_would_shadow_anchor:
        assert_refactoring_rejected("rename_heading", json!({ "path": "A", "section": "H", "name": "K" }), "conflict");
    rejects_multiline_heading:
        assert_refactoring_rejected("rename_heading", json!({ "path": "A", "section": "H", "name": "a\nb" }), "invalid_argument");

    tags_are_renamed_with_their_children:
        assert_tag_rename("new", "#old #Old/sub #older `#old` #x/old", "#new #new/sub #older `#old` #x/old");
    tags_in_properties_are_renamed:
        assert_tag_rename("a/b", "---\ntags: [old, \"#old/x\"] # old\nk: old\n---\n", "---\ntags: [a/b, \"#a/b/x\"] # old\nk: old\n---\n");
    tag_remains_a_string_in_yaml: assert_tag_rename("true", "---\ntags:\n- old\n---\n", "---\ntags:\n- \"true\"\n---\n");
    a_tag_must_be_valid: assert_refactoring_rejected("rename_tag", json!({ "tag": "old", "name": "a b" }), "invalid_argument");
    an_unused_tag_is_not_found: assert_refactoring_rejected("rename_tag", json!({ "tag": "odl", "name": "a" }), "not_found");

    extract_rewrites_links_to_section: assert_extract("H",
        ["# H\nx ^i\n\n[[#K]] [[#H]]\n\n# K\n[[#H]]\n", "b\n", "[[A#H]] [[A#^i]] [[A#K]] [[A]]"],
        ["[[B]]\n\n# K\n[[B#H]]\n", "b\n\n# H\nx ^i\n\n[[A#K]] [[#H]]\n", "[[B#H]] [[B#^i]] [[A#K]] [[A]]"]);
    a_block_is_extracted:
        assert_extract("^i", ["a\n\nx ^i\n\nz\n", "", "![[A#^i]]"], ["a\n\n[[B]]\n\nz\n", "x ^i\n", "![[B#^i]]"]);
    extracted_text_uses_destination_line_endings: assert_extract("H", ["# H\nx\n", "b\r\n", ""], ["[[B]]\n", "b\r\n\r\n# H\r\nx\r\n", ""]);
    placeholder_preserves_setext_heading: assert_extract("H", ["# H\nK\n===\n", "", ""], ["[[B]]\n\nK\n===\n", "# H\n", ""]);
    placeholder_preserves_preceding_block_id: assert_extract("H", ["a ^i\n# H\n", "", ""], ["a ^i\n\n[[B]]\n", "# H\n", ""]);
    extract_without_placeholder_preserves_setext_heading:
        assert_refactoring("extract_section", json!({ "path": "A", "section": "H", "to": "B", "leave": "nothing" }),
            ["a\n# H\nK\n===\n", "", ""], ["a\n\nK\n===\n", "# H\n", ""]);
    rejects_extract_into_source_note:
        assert_refactoring_rejected("extract_section", json!({ "path": "A", "section": "H", "to": "A" }), "invalid_argument");

    merge_rewrites_all_links: assert_merge(["# H\na ^i\n", "b", "[[A]] [[A#H|h]] ![[A#^i]]"], "b\n\n# H\na ^i\n", "[[B]] [[B#H|h]] ![[B#^i]]");
    properties_are_merged: assert_merge(["---\ntags: [a]\nk: 1\nn: 2\n---\na\n", "---\ntags: [b]\nk: 3\n---\nb\n", ""],
        "---\ntags: [b, a]\nk: 3\nn: 2\n---\nb\n\na\n", "");
    merge_disambiguates_duplicate_headings: assert_merge(["## H\n", "## H\n", "[[A#H]] [[B#H]]"], "## H\n\n# A\n\n## H\n", "[[B#A#H]] [[B#H]]");
    a_note_is_not_merged_into_itself: assert_refactoring_rejected("merge_notes", json!({ "path": "A", "into": "A" }), "invalid_argument");

    retargets_unresolved_links: assert_retarget("Gone", "B", "[[Gone|g]] [g](gone.md#K) [[A]]", "[[B|g]] [g](B.md#K) [[A]]");
    retargets_resolved_links: assert_retarget("A", "B#K", "[[A]] [[A#H]]", "[[B#K]] [[B#K]]");
    one_anchor_is_retargeted: assert_retarget("[[A#H]]", "B", "[[A]] [[A#H]]", "[[A]] [[B]]");
    the_new_target_must_exist: assert_refactoring_rejected("retarget_links", json!({ "from": "A", "to": "Nope" }), "not_found");
}

#[test]
fn text_that_moves_to_another_directory_preserves_its_links() {
    let vault = Vault::new(&[("X/A.md", "# H\n![](./p.png)\n"), ("X/p.png", "")]);
    let arguments = json!({ "path": "X/A", "section": "H", "to": "Y/N", "leave": "embed" });
    vault.assert_undoable_write(
        "extract_section",
        arguments,
        &[("X/A.md", "![[N]]\n"), ("Y/N.md", "# H\n![](../X/p.png)\n")],
    );
}

#[test]
fn batch_steps_are_sequential_and_atomic() {
    let vault = Vault::new(&[("A.md", "a\n"), ("L.md", "[[A]]")]);
    let build_batch = |append_path: &str| {
        json!({ "steps": [
            { "command": "move_note", "params": { "path": "A", "to": "B" } },
            { "command": "append_note", "params": { "path": append_path, "content": "x" } },
        ] })
    };
    assert_eq!(vault.assert_rejected("apply_changes", build_batch("A"), "not_found").json["step"], 2);
    vault.assert_undoable_write("apply_changes", build_batch("B"), &[("B.md", "a\nx\n"), ("L.md", "[[B]]")]);
}
