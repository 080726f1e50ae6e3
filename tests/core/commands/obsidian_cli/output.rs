//! Tests of the output and the writes of in-process commands.

use vaultwright::Grant;
use vaultwright::host::AppAction;

use super::{NOTE, create_vault, parse_command_line};
use crate::support::{test, *};

#[track_caller]
fn assert_output(command_line: &str, expected: &str) {
    assert_eq!(create_vault().run("obsidian_cli", parse_command_line(command_line)).text(), expected);
}

#[track_caller]
fn assert_write(command_line: &str, path: &str, expected: &str) {
    create_vault().assert_undoable_write("obsidian_cli", parse_command_line(command_line), &[(path, expected)]);
}

cases! {
    read_outputs_raw_text: assert_output("read file=Alpha", NOTE);
    read_defaults_to_active_file: assert_output("read", NOTE);
    file_outputs_one_field_per_line: assert_output("file file=B",
        "path\tF/B.md\nname\tB\nextension\tmd\nsize\t25\ncreated\t1804680001000\nmodified\t1804680001000");
    files_filters_by_directory_and_extension: assert_output("files folder=F ext=md", "F/B.md");
    total_outputs_only_count: assert_output("files total", "5");
    folders_lists_directories: assert_output("folders", "F\nT");
    folder_outputs_requested_field: assert_output("folder path=F info=files", "2");
    vault_outputs_requested_field: assert_output("vault info=name", "Test");
    backlinks_outputs_tsv: assert_output("backlinks file=A counts", "F/B.md\t2");
    backlinks_outputs_csv: assert_output("backlinks file=A counts format=csv", "F/B.md,2");
    backlinks_outputs_json: assert_output("backlinks file=A counts format=json", r#"[{"file":"F/B.md","count":2}]"#);
    total_overrides_format: assert_output("backlinks file=A total format=json", "1");
    links_lists_outgoing_links: assert_output("links file=A", "F/B.md\nGone (unresolved)");
    unresolved_lists_targets_and_sources: assert_output("unresolved verbose", "Gone\t1\tA.md");
    outline_outputs_tree: assert_output("outline file=A", "H\n  Sub");
    outline_outputs_markdown: assert_output("outline file=A format=md", "# H\n## Sub");
    tags_sorts_by_count: assert_output("tags counts sort=count", "#t\t2\n#u\t1");
    tags_filters_by_active_file: assert_output("tags active", "#t");
    tag_lists_matching_files: assert_output("tag name=#t", "A.md\nF/B.md");
    aliases_lists_aliases_and_paths: assert_output("aliases verbose", "Alpha\tA.md");
    properties_outputs_yaml: assert_output("properties file=A", "k: 1\naliases: [Alpha]");
    properties_outputs_json: assert_output("properties file=A format=json", r#"{"k":1,"aliases":["Alpha"]}"#);
    property_read_outputs_value: assert_output("property:read file=A name=k", "1");
    tasks_filters_open_tasks: assert_output("tasks todo verbose", "A.md:6: - [ ] one #t");
    tasks_filters_by_status: assert_output("tasks status=x total", "1");
    search_outputs_paths: assert_output("search query=alru", "F/B.md");
    search_outputs_json: assert_output("search query=alru format=json", r#"["F/B.md"]"#);
    search_supports_case_sensitivity: assert_output("search query=walrus case", "No matches found.");
    search_context_outputs_matching_lines: assert_output("search:context query=walrus", "F/B.md:1: Walrus [[A]] [[A]] #t #u");
    daily_path_outputs_path: assert_output("daily:path", "2027-03-10.md");
    daily_read_outputs_text: assert_output("daily:read", "today\n");
    template_read_expands_variables: assert_output("template:read name=Plan resolve title=X", "# X\n");
    random_read_outputs_path_and_text: assert_output("random:read folder=T", "T/Plan.md\n\n# {{title}}\n");
    wordcount_outputs_word_count: assert_output("wordcount file=2027-03-10 words", "1");
    bookmarks_includes_nested_groups: assert_output("bookmarks", "A.md");

    create_in_a_directory: assert_write("create path=F name=N content=x", "F/N.md", "x");
    create_from_a_template: assert_write("create name=N template=Plan", "N.md", "# N\n");
    append_inserts_newline: assert_write("append file=2027-03-10 content=x", "2027-03-10.md", "today\nx\n");
    inline_append_omits_newline: assert_write("daily:append content=x inline", "2027-03-10.md", "todayx\n");
    preserves_escape_sequences: assert_write(r"daily:prepend content=\theta\n", "2027-03-10.md", "\\theta\\n\ntoday\n");
    prepend_inserts_after_frontmatter: assert_write("prepend file=A content=x", "A.md", &NOTE.replace("# H", "x\n# H"));
    a_task_is_toggled: assert_write("task ref=A.md:6 toggle", "A.md", &NOTE.replace("[ ]", "[x]"));
    a_number_is_set: assert_write("property:set file=A name=k value=2 type=number", "A.md", &NOTE.replace("k: 1", "k: 2"));
    rename_rewrites_links: assert_write("rename file=B name=C", "A.md", &NOTE.replace("[[B]]", "[[C]]"));
    unique_note_is_named_by_timestamp: assert_write("unique content=x", "202703101200.md", "x");
}

#[test]
fn search_requires_all_terms() {
    assert_eq!(create_vault().run("search", json!({ "query": "walrus today" })).text(), "No matches found.");
}

#[test]
fn escapes_formulas_only_in_spreadsheet_formats() {
    let vault = Vault::new(&[("A.md", ""), ("@Anna, B.md", "[[A]]")]);
    let get_output = |command_line| vault.run("obsidian_cli", parse_command_line(command_line)).text().to_owned();
    assert_eq!(get_output("backlinks file=A"), "@Anna, B.md");
    assert_eq!(get_output("backlinks file=A format=csv"), "\"'@Anna, B.md\"");
    assert_eq!(get_output("backlinks file=A format=tsv"), "'@Anna, B.md");
}

#[test]
fn truncates_long_output_with_marker() {
    let reply = Vault::with_note(&"🙂 \"x\"\n".repeat(20_000)).run("read", json!({ "path": "A" }));
    assert!(reply.text().lines().last().unwrap().starts_with("[TRUNCATED: "));
}

#[test]
fn a_new_note_is_opened_only_once_it_is_written() {
    let vault = create_vault();
    vault.run("obsidian_cli", parse_command_line("create name=N newtab dry_run"));
    assert_eq!(vault.host.app_actions(), []);
    vault.run("obsidian_cli", parse_command_line("create name=N newtab"));
    assert_eq!(vault.host.app_actions(), [AppAction::Open { path: "N.md".into(), pane: Some("tab".into()) }]);
}

#[test]
fn tabs_and_recents_exclude_what_is_hidden() {
    let vault = create_vault().with_grant(Grant { allow: vec!["F".into()], ..Grant::default() });
    assert_eq!(vault.run("recents", json!({})).text(), "F/B.md");
    assert_eq!(vault.run("tabs", json!({})).text(), "[markdown] F/B.md");
}
