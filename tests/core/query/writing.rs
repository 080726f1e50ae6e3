//! Tests of base validation on write, `base:create`, and link rewriting in bases.

use vaultwright::Grant;

use super::{BOOKS, create_library_vault, join_row_names};
use crate::support::{test, *};

#[track_caller]
fn assert_invalid_base(yaml: &str, line: usize, fragment: &str) {
    let vault = create_library_vault();
    let create = ("create_note", json!({ "path": "New.base", "content": yaml }));
    let edit = ("edit_note", json!({ "path": "Books.base", "old_text": BOOKS, "new_text": yaml }));
    for (command, arguments) in [create, edit] {
        vault
            .assert_rejected(command, arguments, "invalid_argument")
            .assert_message_contains(&format!("line {line}"))
            .assert_message_contains(fragment);
    }
}

cases! {
    rejects_invalid_yaml: assert_invalid_base("filters: a\nviews: b: c\n", 2, "The base");
    rejects_invalid_syntax: assert_invalid_base("filters:\n  and:\n    - a > > 1\n", 3, "character 5");
    unknown_function_is_rejected: assert_invalid_base("formulas:\n  a: 1 + nope()\n", 2, "\"nope\", at character 5");
    unknown_method_is_rejected: assert_invalid_base("views:\n  - filters: a.nope()\n", 2, "\"nope\"");
    cycle_is_rejected: assert_invalid_base("formulas:\n  a: formula.b\n  b: formula['b'] + 1\n", 3, "formula.b is part of a cycle");
}

#[test]
fn writes_valid_base_and_moves_or_repairs_invalid_base() {
    let vault = Vault::new(&[("X.base", "filters: nope()\n")]);
    vault.assert_undoable_write("create_note", json!({ "path": "New.base", "content": BOOKS }), &[("New.base", BOOKS)]);
    vault.assert_undoable_write(
        "move_note",
        json!({ "path": "X.base", "to": "Y.base" }),
        &[("Y.base", "filters: nope()\n")],
    );
    let repair = json!({ "path": "X.base", "old_text": "nope", "new_text": "now" });
    vault.assert_undoable_write("edit_note", repair, &[("X.base", "filters: now()\n")]);
}

#[test]
fn created_note_matches_view_filters() {
    let filters = json!([
        "file.inFolder('Books/New') && file.hasTag('book')", "status == 'open'", "list(by).contains(link('Jane'))",
        "file.hasLink('Frank')", "file.hasProperty('due')", "read", "rating >= 3", "pages > 100", "cost < 5",
        { "or": ["kind == 1", "kind == 2"] }, { "not": ["done"] },
    ]);
    let vault = create_library_vault();
    vault.write_externally("X.base", &json!({ "views": [{ "filters": { "and": filters } }] }).to_string());
    let reply = vault.run("base:create", json!({ "path": "X.base", "name": "Kim", "content": "Text" }));
    reply.assert_fields(json!({ "path": "Books/New/Kim.md", "in_view": true }));
    assert_eq!(join_row_names(&vault.call("query_base", json!({ "path": "X.base" }))), "Kim");
    vault.assert_rejected("base:create", json!({ "path": "X.base", "name": "Kim" }), "exists");

    vault.write_externally("X.base", "filters: file.size > 1000\n");
    vault.run("base:create", json!({ "path": "X.base" })).assert_fields(json!({ "in_view": false }));
}

/// Asserts that a move rewrites the base to `after`, that its view still has one row, and that undo restores `before`.
#[track_caller]
fn assert_base_rewritten(from: &str, to: &str, before: &str, after: &str) {
    let row = "---\nby: '[[Jo Li]]'\n---\n";
    let vault = Vault::new(&[("P/Jo Li.md", ""), ("In/Row.md", row), ("X.base", before)]);
    let assert_single_row =
        || _ = vault.call("query_base", json!({ "path": "X.base" })).assert_fields(json!({ "total": 1 }));
    assert_single_row();
    vault.assert_undoable_write("move_note", json!({ "path": from, "to": to }), &[("X.base", after)]);
    vault.run("move_note", json!({ "path": from, "to": to }));
    assert_single_row();
}

#[test]
fn rewrites_link_in_every_quoting_style() {
    for (filter, name) in [
        ("by == link(\"NAME\") # Jo Li", "O'Neil"),
        ("by == link('NAME')", "O\\'Neil"),
        ("'by == link(\"NAME\")'", "O''Neil"),
        ("'by == link(''NAME'')'", "O\\''Neil"),
        ("\"by == link(\\\"NAME\\\")\"", "O'Neil"),
        ("\"by == link('NAME')\"", "O\\\\'Neil"),
        ("|\n  by ==\n  link(\"NAME\")", "O'Neil"),
        (">-\n  'Jo Li' != '' &&\n  file.hasLink(\"NAME#Part\")", "O'Neil"),
        ("\n  and: ['by == \"[[NAME]]\"', 'file(\"P/NAME.md\")']", "O''Neil"),
    ] {
        for (prefix, line_ending) in [("", "\n"), ("\u{feff}", "\r\n")] {
            let base = |name| format!("{prefix}filters: {filter}\n").replace('\n', line_ending).replace("NAME", name);
            assert_base_rewritten("P/Jo Li.md", "P/O'Neil.md", &base("Jo Li"), &base(name));
        }
    }
}

#[test]
fn reserializes_scalar_that_cannot_be_edited_in_place() {
    let requoted = "\"by == link('Li, Jo')\"";
    for (before, after) in [
        ("filters: [by == link('Jo Li')]\n", format!("filters: [{requoted}]\n")),
        ("filters: by == link('Jo\n  Li')\nviews: []\n", format!("filters: {requoted}\nviews: []\n")),
        ("filters: \"by == link('J\\u006f Li')\"\n", format!("filters: {requoted}\n")),
        ("filters: >-\n  by == link('Jo\n  Li')\nviews: []\n", format!("filters: {requoted}\nviews: []\n")),
    ] {
        assert_base_rewritten("P/Jo Li.md", "P/Li, Jo.md", before, &after);
    }
}

#[test]
fn paths_and_names_are_rewritten() {
    for filter in
        ["file.inFolder('In')", "file.folder == 'In'", "file.path == 'In/Row.md'", "file.path.startsWith('In/')"]
    {
        let before = format!("filters: {filter} && by != 'In' && !file.inFolder('Inn')\n");
        assert_base_rewritten("In", "Out/Deep", &before, &before.replacen("'In", "'Out/Deep", 1));
    }
    assert_base_rewritten("In/Row.md", "In/Line.md", "filters: file.name == 'Row'\n", "filters: file.name == 'Line'\n");
    assert_base_rewritten(
        "P/Jo Li.md",
        "Q/Jo Li.md",
        "filters: by == link('Jo Li')\n",
        "filters: by == link('Jo Li')\n",
    );
}

#[test]
fn code_blocks_and_embeds_are_rewritten() {
    let build_note =
        |name, base| format!("[[{name}]] ![[{base}.base#V]]\n```base\nformulas:\n  a: link('{name}')\n```\n");
    let vault = Vault::new(&[("B.md", ""), ("X.base", ""), ("A.md", &build_note("B", "X"))]);
    vault.assert_undoable_write(
        "rename_note",
        json!({ "path": "B.md", "name": "Cee" }),
        &[("A.md", &build_note("Cee", "X"))],
    );
    vault.assert_undoable_write(
        "move_note",
        json!({ "path": "X.base", "to": "Y.base" }),
        &[("A.md", &build_note("B", "Y"))],
    );
}

#[test]
fn rewrites_quoted_code_blocks_and_preserves_prefixes() {
    let build_note = |name: &str, folded: &str| {
        format!(
            "> [!tip] [[{name}]]\n> ```base\n> formulas:\n>   a: |\n>     1 >\n>     link('{name}')\n> ```\n\n\
             ```base\nfilters: link('{name}')\n```\n\n\
             > > ```base\n>>filters: {folded}\n> > limit: 1\n> > ```\n"
        )
    };
    for line_ending in ["\n", "\r\n"] {
        let before = build_note("Jo Li", "link('Jo\n> >   Li')").replace('\n', line_ending);
        let after = build_note("Cee", "\"link('Cee')\"").replace('\n', line_ending);
        let vault = Vault::new(&[("Jo Li.md", ""), ("A.md", &before)]);
        vault.assert_undoable_write("rename_note", json!({ "path": "Jo Li.md", "name": "Cee" }), &[("A.md", &after)]);
    }
}

#[test]
fn code_blocks_in_lists_are_rewritten_and_keep_their_tabs() {
    let build_note = |name: &str| {
        format!(
            "- a\n\t```base\n\tfilters:\n\t  and:\n\t    - link('{name}')\n\t```\n\n\
             - ```base\n  formulas:\n\ta: link('{name}')\n\tb: link('{name}')\n  ```\n\n\
             > - a\n> \t```base\n> \tfilters: link('{name}')\n> \t```\n"
        )
    };
    let vault = Vault::new(&[("Jo.md", ""), ("A.md", &build_note("Jo"))]);
    vault.assert_undoable_write(
        "rename_note",
        json!({ "path": "Jo.md", "name": "Cee" }),
        &[("A.md", &build_note("Cee"))],
    );
}

#[test]
fn rewrites_base_link_that_app_reports_as_backlink() {
    let vault = Vault::new(&[("Jo.md", ""), ("X.base", "filters: link('Jo')")]);
    vault.host.set_app_backlinks(&["X.base"]);
    vault.host.set_clock(parse_timestamp_ms("2027-03-11T12:00:00"), 0);
    vault.run("rename_note", json!({ "path": "Jo", "name": "Cee" }));
    vault.assert_files(&[("X.base", "filters: link('Cee')")]);
}

#[test]
fn move_applies_same_path_rules_to_bases_and_notes() {
    let create_rules = || vec!["Secret".to_owned()];
    for grant in
        [Grant { deny: create_rules(), ..Grant::default() }, Grant { read_only: create_rules(), ..Grant::default() }]
    {
        let get_move_result = |path: &str, text: &str| {
            let vault = Vault::new(&[("B.md", ""), (path, text)]).with_grant(grant.clone());
            let reply = vault.call_confirmed("move_note", json!({ "path": "B.md", "to": "C.md" }));
            let mentions_path = reply.json.to_string().contains("Secret");
            (
                reply.json["error"].clone(),
                reply.json["links_updated"].clone(),
                mentions_path,
                vault.read_text(path) == text,
            )
        };
        assert_eq!(get_move_result("Secret/X.base", "filters: link('B')"), get_move_result("Secret/X.md", "[[B]]"));
    }
}

fn build_code_block(filter: &str) -> String {
    format!("```base\nfilters: {filter}\n```\n")
}

#[test]
fn merge_rewrites_bases_as_a_move_does() {
    let filter = |name: &str| {
        format!("file.hasLink('{name}') || link('[[{name}#H|x]]') || file.path == '{name}.md' || file.name == '{name}'")
    };
    let (base, build_note) =
        (|name| format!("filters: {}\n", filter(name)), |name| format!("# H\n{}", build_code_block(&filter(name))));
    let vault = Vault::new(&[("T.md", &build_note("T")), ("Into.md", ""), ("X.base", &base("T"))]);
    vault.host.set_app_backlinks(&["X.base"]);
    let expected = [("X.base", &*base("Into")), ("Into.md", &build_note("Into")), (".trash/T.md", &build_note("T"))];
    vault.assert_undoable_write("merge_notes", json!({ "path": "T", "into": "Into" }), &expected);
}

#[test]
fn rewrites_base_link_when_heading_changes() {
    let base = |link: &str| format!("filters: link('{link}') || link('T#Other') || link('T') || link('U#Old')\n");
    let vault = Vault::new(&[("T.md", "# Old\na\n# Other\n"), ("U.md", "# Old\n"), ("X.base", &base("T#Old"))]);
    let rename = json!({ "path": "T", "section": "Old", "name": "New" });
    vault.assert_undoable_write("rename_heading", rename, &[("X.base", &base("T#New"))]);
    let extract = json!({ "path": "T", "section": "Old", "to": "Part" });
    vault.assert_undoable_write("extract_section", extract, &[("X.base", &base("Part#Old"))]);
}

#[test]
fn a_new_file_does_not_capture_a_link_in_a_base() {
    let [short_name_block, full_path_block] = ["link('T')", "link('Z/Far/T')"].map(build_code_block);
    let vault = Vault::new(&[("Z/Far/T.md", ""), ("A/B.md", &short_name_block)]);
    vault.assert_undoable_write("create_note", json!({ "path": "A/T.md" }), &[("A/B.md", &full_path_block)]);
    vault.assert_undoable_write(
        "create_note",
        json!({ "path": "Much/Further/T.md" }),
        &[("A/B.md", &short_name_block)],
    );
}

#[test]
fn rewrites_base_using_its_current_content() {
    let vault = Vault::new(&[
        ("A.md", ""),
        ("B.md", ""),
        ("N.md", &build_code_block("link('A')")),
        ("Gone.base", "filters: link('B')"),
    ]);
    vault.run("create_note", json!({ "path": "First" }));
    vault.write_externally("N.md", &build_code_block("link('B')"));
    vault.run("delete_note", json!({ "path": "Gone.base" }));
    let build_rename = |path, name| json!({ "command": "rename_note", "params": { "path": path, "name": name } });
    let steps = json!({ "steps": [build_rename("B", "C"), build_rename("C", "D")] });
    vault.assert_undoable_write("apply_changes", steps, &[("N.md", &build_code_block("link('D')"))]);
    vault.assert_undoable_write(
        "rename_note",
        json!({ "path": "B", "name": "E" }),
        &[("N.md", &build_code_block("link('E')"))],
    );
}
