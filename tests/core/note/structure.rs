//! Edits preserve the structure of the text that they do not modify.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use vaultwright::note::structure::BlockKind;
use vaultwright::note::{Format, Note};

use crate::proptests::check_property;
use crate::support::{test, *};

const BOARD: &str = "---\nkanban-plugin: board\n---\n\n## Todo\n\n- [ ] a\n\n## Done\n\n- [x] b\n";
const SETTINGS: &str = "\n\n%% kanban:settings\n```\n{\"kanban-plugin\":\"board\"}\n```\n%%";
const ARCHIVE: &str = "\n***\n\n## Archive\n\n- [x] z\n";
const COMPLETE_LANE: &str = "---\nkanban-plugin: board\n---\n\n## Done\n\n**Complete**\n- [x] b\n";
const DRAWING: &str = "---\nexcalidraw-plugin: parsed\n---\n# Notes\nintro\n";
const SCENE: &str = "\n# Excalidraw Data\n\n## Text Elements\nlabel ^a1\n\n%%\n## Drawing\n```json\n{}\n```\n%%";
const TABLE: &str = "| a | b |\n|---|---|\n| 1 | 2 |";
const FOOTNOTED: &str = "## A\nclaim[^1]\n\n## B\nold\n\n[^1]: source\n";

/// Asserts the result for `A.md` as given, and again with a byte-order mark and CRLF line endings.
#[track_caller]
fn assert_write(before: &str, command: &str, mut arguments: Value, expected: &str) {
    arguments["path"] = "A".into();
    Vault::with_note(before).assert_undoable_write(command, arguments.clone(), &[("A.md", expected)]);
    let [before, expected] = [before, expected].map(|text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
    Vault::with_note(&before).assert_undoable_write(command, arguments, &[("A.md", &expected)]);
}

#[track_caller]
fn assert_append(before: &str, section: &str, content: &str, expected: &str) {
    assert_write(before, "append_note", json!({ "section": section, "content": content }), expected);
}

/// Asserts that appending `content` to `before` inserts exactly `separator` between them.
#[track_caller]
fn assert_separator(before: &str, content: &str, separator: &str) {
    assert_append(&format!("{before}\n"), "", content, &format!("{before}{separator}{content}\n"));
}

#[track_caller]
fn assert_prepend(before: &str, section: &str, content: &str, expected: &str) {
    assert_write(
        before,
        "append_note",
        json!({ "section": section, "content": content, "position": "start" }),
        expected,
    );
}

#[track_caller]
fn assert_section_edit(before: &str, section: &str, new_text: &str, expected: &str) {
    assert_write(before, "edit_note", json!({ "section": section, "new_text": new_text }), expected);
}

#[track_caller]
fn assert_text_edit(before: &str, old_text: &str, new_text: &str, expected: &str) {
    assert_write(before, "edit_note", json!({ "old_text": old_text, "new_text": new_text }), expected);
}

#[track_caller]
fn assert_edit_rejected(before: &str, old_text: &str, new_text: &str, line: usize) -> Reply {
    let arguments = json!({ "path": "A", "old_text": old_text, "new_text": new_text });
    let reply = Vault::with_note(before).assert_rejected("edit_note", arguments, "invalid_argument");
    assert_eq!(reply.assert_message_contains(&format!("line {line}")).json["line"], line);
    reply
}

/// Asserts the result of extracting `section`. `before` and `expected` contain the texts of `A.md` and `B.md`.
#[track_caller]
fn assert_extract(section: &str, before: [&str; 2], expected: [&str; 2]) {
    let arguments = json!({ "path": "A", "section": section, "to": "B" });
    let vault = Vault::new(&[("A.md", before[0]), ("B.md", before[1])]);
    vault.assert_undoable_write("extract_section", arguments, &[("A.md", expected[0]), ("B.md", expected[1])]);
}

#[track_caller]
fn assert_merge(source: &str, destination: &str, expected: &str) {
    let vault = Vault::new(&[("A.md", source), ("B.md", destination)]);
    vault.assert_undoable_write("merge_notes", json!({ "path": "A", "into": "B" }), &[("B.md", expected)]);
}

#[track_caller]
fn assert_template(yaml: &str, name: &str, expected_yaml: &str) {
    let vault = Vault::new(&[("T.md", &format!("---\n{yaml}\n---\n# {{{{title}}}}\n"))]);
    let expected = format!("---\n{expected_yaml}\n---\n# {name}\n");
    vault.assert_undoable_write(
        "create_note",
        json!({ "path": name, "template": "T" }),
        &[(&format!("{name}.md"), &expected)],
    );
}

#[track_caller]
fn assert_placeholder(settings: Value, destination: &str, expected: &str) {
    let vault = Vault::new(&[(".obsidian/app.json", &settings.to_string()), ("X/A.md", "# H\n")]);
    let arguments = json!({ "path": "X/A", "section": "H", "to": destination });
    vault.assert_undoable_write("extract_section", arguments, &[("X/A.md", expected)]);
}

cases! {
    rule_is_separated_from_a_paragraph: assert_separator("First.", "---\nSecond.", "\n\n");
    table_is_separated_from_a_paragraph: assert_separator("text", TABLE, "\n\n");
    table_is_separated_from_a_table: assert_separator(TABLE, TABLE, "\n\n");
    numbered_item_is_separated_from_a_paragraph: assert_separator("text", "2. b", "\n\n");
    definition_follows_a_definition: assert_separator("[^1]: a", "[^2]: b", "\n");
    prose_is_separated_from_a_callout: assert_separator("> [!note]\n> a", "text", "\n\n");
    prose_is_separated_from_a_footnote: assert_separator("a[^1]\n\n[^1]: b", "text", "\n\n");
    prose_is_separated_from_a_list: assert_separator("- a", "text", "\n\n");
    prose_is_separated_from_a_table: assert_separator(TABLE, "text", "\n\n");
    prose_is_separated_from_html: assert_separator("<div>\n</div>", "text", "\n\n");
    callout_is_separated_from_a_callout: assert_separator("> [!note]\n> a", "> [!tip]", "\n\n");
    item_continues_a_list: assert_separator("- a", "- b", "\n");
    indented_line_continues_an_item: assert_separator("- a", "  b", "\n");
    row_continues_a_table: assert_separator(TABLE, "| 3 | 4 |", "\n");
    quoted_line_continues_a_callout: assert_separator("> [!note]", "> a", "\n");
    delimiter_closes_a_fence: assert_separator("```\n# a", "```", "\n");
    prepended_item_is_separated_from_prose: assert_prepend("text\n", "", "- a", "- a\n\ntext\n");
    prepended_prose_is_separated_from_a_table:
        assert_prepend(&format!("{TABLE}\n"), "", "a", &format!("a\n\n{TABLE}\n"));
    both_sides_are_separated: assert_text_edit("> q\n# H\ntext\n", "# H", "a\n- b", "> q\n\na\n- b\n\ntext\n");
    deletion_creates_no_heading: assert_text_edit("a\n# H\n---\n", "# H\n", "", "a\n\n---\n");
    removed_frontmatter_is_not_replaced_by_rules:
        assert_write("---\nk: v\n---\n---\na: b\n\n---\n", "remove_property", json!({ "name": "k" }), "\n---\na: b\n\n---\n");

    append_precedes_a_trailing_rule:
        assert_append("## Log\n- a\n\n---\n## Next\n", "Log", "- b", "## Log\n- a\n- b\n\n---\n## Next\n");
    append_preserves_an_adjacent_rule: assert_append("## Log\n---\n## Next\n", "Log", "a", "## Log\na\n\n---\n## Next\n");
    row_is_appended_above_a_separate_id:
        assert_append(&format!("{TABLE}\n\n^t\n"), "^t", "| 3 | 4 |", &format!("{TABLE}\n| 3 | 4 |\n\n^t\n"));
    row_is_appended_above_an_adjacent_id:
        assert_append(&format!("{TABLE}\n^t\n"), "^t", "| 3 | 4 |", &format!("{TABLE}\n| 3 | 4 |\n^t\n"));
    row_takes_the_id_of_the_last_row:
        assert_append(&format!("{TABLE} ^t\n"), "^t", "| 3 | 4 |", &format!("{TABLE}\n| 3 | 4 | ^t\n"));
    row_is_prepended_below_the_header:
        assert_prepend("| a |\n|---|\n| 1 |\n\n^t\n", "^t", "| 0 |", "| a |\n|---|\n| 0 |\n| 1 |\n\n^t\n");
    prose_is_appended_below_a_table_id:
        assert_append(&format!("{TABLE}\n\n^t\n"), "^t", "text", &format!("{TABLE}\n\n^t\n\ntext\n"));
    quoted_line_is_appended_above_an_id: assert_append("> a\n\n^q\n", "^q", "> b", "> a\n> b\n\n^q\n");

    append_to_the_last_lane_precedes_settings:
        assert_append(&format!("{BOARD}{SETTINGS}"), "Done", "- [x] c", &format!("{BOARD}- [x] c\n{SETTINGS}"));
    append_to_a_board_precedes_the_archive:
        assert_append(&format!("{BOARD}{ARCHIVE}{SETTINGS}"), "", "- [x] c", &format!("{BOARD}- [x] c\n{ARCHIVE}{SETTINGS}"));
    replacing_the_last_lane_preserves_settings:
        assert_section_edit(&format!("{BOARD}{SETTINGS}"), "Done", "- [x] c", &format!("{BOARD}{SETTINGS}").replace("] b", "] c"));
    replacing_the_last_lane_preserves_the_archive_rule:
        assert_section_edit(&format!("{BOARD}{ARCHIVE}"), "Done", "- [x] c", &format!("{BOARD}{ARCHIVE}").replace("] b", "] c"));
    resubmitted_settings_are_not_duplicated: assert_section_edit(&format!("{BOARD}{SETTINGS}"), "Done",
        &format!("## Done\n\n- [x] c\n{SETTINGS}"), &format!("{BOARD}{SETTINGS}").replace("] b", "] c"));
    extracting_the_last_lane_preserves_settings: assert_extract("Done", [&format!("{BOARD}{SETTINGS}"), ""],
        [&format!("{BOARD}{SETTINGS}").replace("## Done\n\n- [x] b", "[[B]]"), "## Done\n\n- [x] b\n"]);
    merge_into_a_board_precedes_settings:
        assert_merge("## New\n", &format!("{BOARD}{SETTINGS}"), &format!("{BOARD}\n## New\n{SETTINGS}"));
    text_after_settings_is_rejected: assert_edit_rejected(&format!("{BOARD}{SETTINGS}"), "```\n%%", "```\n%%\nx", 14);
    append_to_a_drawing_precedes_its_data:
        assert_append(&format!("{DRAWING}{SCENE}"), "", "more", &format!("{DRAWING}more\n{SCENE}"));
    replacing_text_elements_preserves_the_scene: assert_section_edit(&format!("{DRAWING}{SCENE}"), "Text Elements",
        "new ^a1", &format!("{DRAWING}{SCENE}").replace("label", "new"));

    unclosed_fence_is_rejected: assert_edit_rejected("# A\nold\n\n# B\n", "old", "```\nx", 4).assert_message_contains("code fence");
    unclosed_math_is_rejected: assert_edit_rejected("# A\nold\n\n# B\n\n$$\ny\n$$\n", "old", "$$\nx", 4);
    unclosed_comment_is_rejected: assert_edit_rejected("# A\nold\n\n# B\n", "old", "%%\nx", 4);
    unclosed_html_comment_is_rejected: assert_edit_rejected("# A\nold\n\n# B\n", "old", "<!-- x", 4);
    unclosed_nested_fence_is_rejected: assert_edit_rejected("> a\n> old\n> b\n", "old", "```", 3);
    removed_closing_fence_is_rejected: assert_edit_rejected("~~~\nx\n~~~\n# B\n", "x\n~~~", "x", 4);
    removed_delimiter_row_is_rejected: assert_edit_rejected(TABLE, "|---|---|\n", "", 1);
    removed_frontmatter_delimiter_is_rejected: assert_edit_rejected("---\na: 1\nb: 2\n---\nx\n", "2\n---", "2", 1);
    duplicate_footnote_label_is_rejected: assert_edit_rejected(FOOTNOTED, "old", "new[^1]\n\n[^1]: other", 7);
    code_is_editable: assert_text_edit("```\na\nb\n```\n", "a", "# x\n\n---", "```\n# x\n\n---\nb\n```\n");
    unclosed_fence_is_repairable: assert_text_edit("```\na\n# B\n", "a", "a\n```", "```\na\n```\n# B\n");
    fence_is_removable: assert_write("```\na\n```\n", "edit_note",
        json!({ "old_text": "```\n", "new_text": "", "all": true }), "a\n");

    invalid_yaml_is_rejected:
        assert_edit_rejected("---\ntitle: Spring Plan\n---\n", "Spring Plan", "Spring: Plan", 2).assert_message_contains("not be valid YAML");
    invalid_yaml_is_repairable: assert_text_edit("---\na: b: c\nd: e: f\n---\n", "b: c", "b", "---\na: b\nd: e: f\n---\n");
    title_with_a_quote_is_quoted: assert_template("title: {{title}}", "'Tis done", "title: \"'Tis done\"");
    title_in_single_quotes_is_escaped: assert_template("title: 'On {{title}}'", "Al's", "title: 'On Al''s'");
    title_in_a_flow_list_stays_one_item: assert_template("aliases: [{{title}}]", "a, b", "aliases: [\"a, b\"]");
    numeric_title_remains_a_string: assert_template("title: {{title}} # c", "007", "title: \"007\" # c");
    plain_title_is_not_quoted: assert_template("title: {{title}}\nk: |\n  {{title}}", "a, b", "title: a, b\nk: |\n  a, b");

    own_heading_is_not_duplicated: assert_section_edit("## Plan\nold\n", "Plan", "## Plan\nnew\n", "## Plan\nnew\n");
    own_underlined_heading_is_not_duplicated: assert_section_edit("P\n===\nold\n\n# Q\n", "P", "P\n===\nnew\n\n", "P\n===\nnew\n\n# Q\n");
    subheading_with_the_same_title_is_preserved: assert_section_edit("## P\nold\n", "P", "### P", "## P\n### P\n");
    composed_text_matches_decomposed: assert_text_edit("e\u{301} cafe\u{301} open!\n", "caf\u{e9} open", "x", "e\u{301} x!\n");
    decomposed_text_matches_composed: assert_text_edit("caf\u{e9} open\n", "cafe\u{301}", "x", "x open\n");
    base_letter_does_not_match_an_accented_one: assert_text_edit("cafe\u{301} cafe\n", "cafe", "x", "cafe\u{301} x\n");

    replace_preserves_a_referenced_definition: assert_section_edit(FOOTNOTED, "B", "new", &FOOTNOTED.replace("old", "new"));
    replace_accepts_a_new_definition:
        assert_section_edit(FOOTNOTED, "B", "new\n\n[^1]: other", "## A\nclaim[^1]\n\n## B\nnew\n\n[^1]: other\n");
    replace_preserves_a_definition_for_new_text: assert_section_edit("# A\na[^x]\n\n[^x]: s\n", "A", "b[^X]", "# A\nb[^X]\n\n[^x]: s\n");
    replace_drops_an_unused_definition: assert_section_edit("# A\na[^x]\n\n[^x]: s\n", "A", "b", "# A\nb\n");
    extract_moves_a_definition:
        assert_extract("A", [FOOTNOTED, ""], ["[[B]]\n\n## B\nold\n\n", "## A\nclaim[^1]\n\n[^1]: source\n"]);
    extract_leaves_a_definition:
        assert_extract("B", [FOOTNOTED, ""], ["## A\nclaim[^1]\n\n[[B]]\n\n[^1]: source\n", "## B\nold\n"]);
    extract_copies_shared_and_nested_definitions: assert_extract("A",
        ["# A\na[^1]\n# C\nc[^2]\n\n[^1]: see[^2] [[#C]]\n[^2]: [[#A]]\n", "b[^1]\n\n[^1]: own\n"],
        ["[[B]]\n# C\nc[^2]\n\n[^2]: [[B#A]]\n", "b[^1]\n\n[^1]: own\n\n# A\na[^3]\n\n[^3]: see[^2] [[A#C]]\n[^2]: [[#A]]\n"]);
    merge_renames_conflicting_labels: assert_merge("a[^1] `[^1]`\n\n[^1]: first\n", "b[^1]\n\n[^1]: second\n",
        "b[^1]\n\n[^1]: second\n\na[^2] `[^1]`\n\n[^2]: first\n");
    replace_preserves_a_link_definition:
        assert_section_edit("[a][R]\n# B\nold\n\n[r]: https://a.example\n", "B", "new", "[a][R]\n# B\nnew\n\n[r]: https://a.example\n");
    extract_moves_and_renames_a_link_definition: assert_extract("A",
        ["# A\n[a][r] [r] [r][] [x]\n# C\n\n[r]: https://a.example\n", "[r] [x]\n\n[r]: https://b.example\n"],
        ["[[B]]\n# C\n\n", "[r] [x]\n\n[r]: https://b.example\n\n# A\n[a][1] [r][1] [r][1] [x]\n\n[1]: https://a.example\n"]);

    blank_lines_are_not_duplicated: assert_section_edit("## A\n \nx\n  \n## B\n", "A", " \ny\n  \n", "## A\n \ny\n  \n## B\n");
    rule_is_separated_inside_a_callout: assert_separator("> [!note]\n> p", "> ---", "\n>\n");
    rule_is_separated_inside_an_item: assert_separator("- p", "  ---", "\n\n");
    replacement_creates_no_quoted_heading: assert_text_edit("> p\n> q\n", "q", "---", "> p\n>\n> ---\n");
    quoted_rule_becomes_no_underline: assert_text_edit("> # q\n> ---\n", "# q", "p", "> p\n>\n> ---\n");
    card_is_prepended_below_the_marker: assert_prepend(COMPLETE_LANE, "Done", "- [x] a", &COMPLETE_LANE.replace("- [x]", "- [x] a\n- [x]"));
    replacing_a_lane_preserves_the_marker: assert_section_edit(COMPLETE_LANE, "Done", "- [x] c", &COMPLETE_LANE.replace("] b", "] c"));
    marker_stays_below_a_resubmitted_heading:
        assert_section_edit(COMPLETE_LANE, "Done", "## Done\n\n- [x] c", &COMPLETE_LANE.replace("] b", "] c"));
    resubmitted_marker_is_not_duplicated:
        assert_section_edit(COMPLETE_LANE, "Done", "**Complete**\n- [x] c", &COMPLETE_LANE.replace("] b", "] c"));
    merge_omits_the_board_property: assert_merge(BOARD, "x\n", "x\n\n## Todo\n\n- [ ] a\n\n## Done\n\n- [x] b\n");
    alias_pipe_is_escaped_in_a_cell: assert_text_edit(TABLE, "1", "[[T|x]]", &TABLE.replace('1', "[[T\\|x]]"));
    alias_pipe_is_escaped_in_a_quoted_header:
        assert_text_edit("> | [[T]] |\n> |---|\n", "T", "T|x", "> | [[T\\|x]] |\n> |---|\n");
    alias_pipe_is_escaped_once_in_a_new_row: assert_append(&format!("{TABLE}\n"), "", "| [[T|x]] | [[T\\|y]] |",
        &format!("{TABLE}\n| [[T\\|x]] | [[T\\|y]] |\n"));
    alias_pipe_is_not_escaped_in_prose: assert_text_edit("a | b\n", "b", "[[T|x]]", "a | [[T|x]]\n");
    row_is_appended_to_a_quoted_table:
        assert_append("> | a |\n> |---|\n> | 1 |\n\n^t\n", "^t", "| 2 |", "> | a |\n> |---|\n> | 1 |\n> | 2 |\n\n^t\n");
    row_is_appended_above_a_quoted_id:
        assert_append("> | a |\n> |---|\n> ^t\n", "^t", "| 2 |", "> | a |\n> |---|\n> | 2 |\n> ^t\n");
    row_is_prepended_to_a_quoted_table:
        assert_prepend("> | a |\n> |---|\n> | 1 |\n^t\n", "^t", "> | 0 |", "> | a |\n> |---|\n> | 0 |\n> | 1 |\n^t\n");
    removed_parent_item_is_rejected: assert_edit_rejected("- a\n\t- b\n", "- a\n", "", 2).assert_message_contains("remove its indentation");
    replace_preserves_a_trailing_rule: assert_section_edit("## A\n- a\n\n---\n## B\n", "A", "- b", "## A\n- b\n\n---\n## B\n");
    resubmitted_rule_is_not_duplicated: assert_section_edit("## A\n- a\n\n---\n## B\n", "A", "b\n\n***", "## A\nb\n\n***\n## B\n");
    task_text_ignores_normalization: assert_write("- [ ] cafe\u{301}\n", "update_task",
        json!({ "line": 1, "status": "done", "text": "caf\u{e9}" }), "- [x] cafe\u{301}\n");

    placeholder_is_a_markdown_link: assert_placeholder(json!({ "useMarkdownLinks": true }), "Y/New note", "[New note](New%20note.md)\n");
    placeholder_is_relative:
        assert_placeholder(json!({ "useMarkdownLinks": true, "newLinkFormat": "relative" }), "Y/N", "[N](../Y/N.md)\n");
    placeholder_is_absolute: assert_placeholder(json!({ "newLinkFormat": "absolute" }), "Y/N", "[[Y/N]]\n");
}

#[test]
fn writing_back_a_section_changes_nothing() {
    for body in ["x\n  \n", "\t\nx\n\n \n", "  \n", "- a\n\n---\n"] {
        let text = format!("## A\n{body}## B\n");
        for new_text in [body.to_owned(), format!("## A\n{body}")] {
            let vault = Vault::with_note(&text);
            vault.run("edit_note", json!({ "path": "A", "section": "A", "new_text": new_text }));
            assert_eq!(vault.read_text("A.md"), text);
        }
    }
}

#[test]
fn new_note_with_invalid_yaml_is_rejected_unless_it_is_a_template() {
    let vault =
        Vault::new(&[(".obsidian/templates.json", r#"{"folder":"T"}"#), ("A.md", "---\n[\n---\n"), ("T/E.md", "")]);
    let content = "---\ntitle: Roof: repairs\n---\n";
    for arguments in [
        json!({ "path": "N", "content": content }),
        json!({ "path": "N", "content": content, "template": "E" }),
        json!({ "path": "A", "content": content, "overwrite": true }),
    ] {
        vault
            .assert_rejected("create_note", arguments, "invalid_argument")
            .assert_message_contains("YAML at line 2: mapping values");
    }
    vault.run("create_note", json!({ "path": "T/New", "content": "---\nat: {{date}} {{time}}\n---\n" }));
}

#[test]
fn unclosed_block_warns_on_append_and_rejects_a_merge() {
    let vault = Vault::new(&[("A.md", "a\n"), ("B.md", "b\n\n```\n")]);
    vault
        .assert_rejected("merge_notes", json!({ "path": "A", "into": "B" }), "conflict")
        .assert_message_contains("line 3");
    let reply = vault.run("append_note", json!({ "path": "B", "content": "x" }));
    reply.assert_fields(json!({ "warnings": [{ "code": "unclosed_block", "path": "B.md", "line": 3 }] }));
}

#[test]
fn flashcard_source_is_a_markdown_link() {
    let vault = Vault::new(&[(".obsidian/app.json", r#"{"useMarkdownLinks":true}"#), ("Bio/A b.md", "# C d\n")]);
    let reply =
        vault.run("create_flashcard", json!({ "note_path": "A b", "front": "Q", "back": "R", "section": "C d" }));
    assert!(vault.read_text(reply.json["path"].as_str().unwrap()).contains("[A b](A%20b.md#C%20d)"));
}

#[test]
fn ten_thousand_linked_headings_are_renamed_embedded_and_merged() {
    let repeat = |format_line: &dyn Fn(usize) -> String| (0..10_000).map(format_line).collect::<String>();
    let headings = format!("# Top\n{}", repeat(&|index| format!("## Day {index}\n### Log\nentry {index}\n")));
    let create_links = |prefix: &str| repeat(&|index| format!("![[{prefix}#Day {index}#Log]]\n"));
    let vault = Vault::new(&[("A.md", &headings), ("B.md", "# Other\n"), ("L.md", &create_links("A#Top"))]);
    assert!(vault.call("read_note", json!({ "path": "L", "embeds": true })).text().contains("entry 7\n"));
    vault.run("rename_heading", json!({ "path": "A", "section": "Top", "name": "Year" }));
    vault.run("merge_notes", json!({ "path": "A", "into": "B" }));
    assert_eq!(vault.read_text("L.md"), create_links("B#Year"));
}

/// Each `@` is replaced with a unique marker.
#[rustfmt::skip]
const BLOCKS: &[&str] = &[
    "@", "@ ^id", "## @", "@\n===", "- @\n- x", "1. @", "> [!note] @\n> x", "| @ |\n|---|\n| x |", "```\n@\n```", "$$\n@\n$$",
    "%%\n@\n%%", "<!--\n@\n-->", "<div>@</div>", "[^@]: x", "***",
];
#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "text", "", "---", "===", "- item", "2. item", "> quote", "| a |", "|---|", "```", "~~~", "$$", "%%", "<!--", "-->",
    "<div>", "    code", "## New", "[^n]: note",
];

/// Returns the kind of the top-level block that contains each of `markers`.
fn find_block_kinds(text: &str, markers: &[String]) -> Vec<Option<BlockKind>> {
    let blocks = Note::parse(Format::Markdown, text.to_owned()).parse_structure().blocks;
    let find_kind =
        |marker: &String| blocks.iter().find(|block| text[block.span].contains(marker)).map(|block| block.kind);
    markers.iter().map(find_kind).collect()
}

#[test]
fn any_edit_preserves_the_other_blocks_or_is_rejected() {
    let create_blocks = || vec(select(BLOCKS), 0..3);
    let inputs = (create_blocks(), create_blocks(), vec(select(FRAGMENTS), 1..4), 0..5usize, any::<[bool; 2]>());
    let (accepted_count, rejected_count) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    check_property(600, inputs, |(leading, trailing, fragments, operation, [has_settings, has_frontmatter])| {
        let mut markers = Vec::new();
        let mut render = |blocks: Vec<&str>| {
            let render_block = |block: &str| {
                markers.push(format!("m{}x", markers.len()));
                block.replace('@', &markers[markers.len() - 1])
            };
            blocks.into_iter().map(render_block).collect::<Vec<_>>().join("\n\n")
        };
        let frontmatter = if has_frontmatter { "---\nk: v\n---\n" } else { "" };
        let settings = if has_settings { SETTINGS } else { "\n" };
        let before = format!(
            "{frontmatter}# Above\n{}\n\n# Target\nOLD\n\n# Below\n{}{settings}",
            render(leading),
            render(trailing)
        );
        let content = fragments.join("\n") + "\n";
        let (command, mut arguments) = match operation {
            0 => ("append_note", json!({ "content": content })),
            1 => ("append_note", json!({ "content": content, "section": "Below", "position": "start" })),
            2 => ("append_note", json!({ "content": content, "section": "Target" })),
            3 => ("edit_note", json!({ "new_text": content, "section": "Target" })),
            _ => ("edit_note", json!({ "new_text": content, "old_text": "# Target\nOLD\n\n# Below\n" })),
        };
        arguments["path"] = "A".into();
        let vault = Vault::with_note(&before);
        let (reply, after) = (vault.call(command, arguments), vault.read_text("A.md"));
        if reply.is_error {
            assert!(reply.assert_error("invalid_argument").json["line"].is_u64() && after == before, "{}", reply.json);
            let is_self_contained =
                |fragment: &&str| ["text", "", "---", "- item", "> quote", "## New"].contains(fragment);
            assert!(!fragments.iter().all(is_self_contained), "{}", reply.json);
            return rejected_count.set(rejected_count.get() + 1);
        }
        accepted_count.set(accepted_count.get() + 1);
        markers.extend(["Above".to_owned()].into_iter().chain((operation < 4).then(|| "Below".to_owned())));
        assert_eq!(find_block_kinds(&after, &markers), find_block_kinds(&before, &markers), "{after:?}");
        assert!(after.starts_with(frontmatter) && after.ends_with(settings), "{after:?}");
        assert!(fragments.iter().all(|fragment| after.contains(fragment)), "{after:?}");
    });
    assert!(accepted_count.get() > 200 && rejected_count.get() > 40, "{accepted_count:?} {rejected_count:?}");
}
