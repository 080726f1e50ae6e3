//! Tests of the resolution and rejection of client-supplied paths.

use crate::support::{test, *};

fn create_vault() -> Vault {
    let files = [
        ("Projects/Q3-plan.md", "---\naliases: [Roadmap]\n---\n"),
        ("A/Intro.md", ""),
        ("B/Intro.md", ""),
        ("note.md", ""),
        ("Note.md", ""),
        ("Cafe\u{301}.md", ""),
        ("v1.2 plan.md", ""),
        (".obsidian/app.json", "{}"),
        (".trash/Old.md", ""),
    ];
    Vault::new(&files)
        .with_node("Out", Node::Link(None))
        .with_node("Away.md", Node::Link(None))
        .with_node("Work", Node::Link(Some("Projects")))
        .with_node("Settings", Node::Link(Some(".obsidian")))
}

#[track_caller]
fn assert_resolves(raw_path: &str, expected_path: &str) {
    create_vault().read(raw_path).assert_fields(json!({ "path": expected_path }));
}

#[track_caller]
fn assert_path_rejected(raw_path: &str, code: &str) {
    create_vault().read(raw_path).assert_error(code);
}

fn list_notes(directory: &str) -> Reply {
    create_vault().call("list_notes", json!({ "folder": directory }))
}

const PLAN: &str = "Projects/Q3-plan.md";

cases! {
    resolves_any_case_without_extension: assert_resolves("projects/q3-plan", PLAN);
    resolves_backslash_separators: assert_resolves("Projects\\Q3-plan.md", PLAN);
    resolves_leading_slash: assert_resolves("/Projects/Q3-plan.md", PLAN);
    resolves_wikilink: assert_resolves("[[Q3-plan]]", PLAN);
    resolves_wikilink_with_anchor_and_label: assert_resolves("[[Q3-plan#Goals|the plan]]", PLAN);
    resolves_unique_name: assert_resolves("q3-plan", PLAN);
    resolves_alias: assert_resolves("roadmap", PLAN);
    resolves_other_unicode_normal_form: assert_resolves("Caf\u{e9}", "Cafe\u{301}.md");
    resolves_name_with_dot: assert_resolves("v1.2 plan", "v1.2 plan.md");
    prefers_exact_lowercase_match: assert_resolves("note.md", "note.md");
    prefers_exact_uppercase_match: assert_resolves("Note", "Note.md");
    resolves_symlink_inside_vault: assert_resolves("Work/Q3-plan.md", PLAN);

    multiple_case_insensitive_matches_are_ambiguous: assert_path_rejected("NOTE.md", "ambiguous");
    duplicate_name_lists_candidates:
        create_vault().read("Intro").assert_fields(json!({ "error": "ambiguous", "candidates": ["A/Intro.md", "B/Intro.md"] }));
    fuzzy_match_is_suggested_but_not_resolved:
        create_vault().read("Projects/Q3-plna.md").assert_fields(json!({ "error": "not_found", "candidates": [PLAN] }));
    edit_distance_counts_characters: for (name, raw_path) in [("Официальный", "Официальй"), ("東京都立大学", "東京大学")] {
        let path = format!("{name}.md");
        Vault::new(&[(&path, "")]).read(raw_path).assert_fields(json!({ "error": "not_found", "candidates": [path] }));
    };
    directory_is_not_a_note: create_vault().read("Projects").assert_error("not_found").assert_message_contains("list_notes");
    duplicate_name_reply_includes_link: create_vault().read("A/Intro").assert_fields(json!({ "link": "[[A/Intro]]" }));
    unique_name_reply_omits_link: create_vault().read(PLAN).assert_fields(json!({ "link": null }));

    parent_directory_is_rejected: assert_path_rejected("../x", "invalid_path");
    rejects_embedded_parent_segments: assert_path_rejected("A\\..\\..\\x", "invalid_path");
    absolute_path_is_rejected: assert_path_rejected("/etc/hosts", "invalid_path");
    rejects_drive_letter: assert_path_rejected("C:\\notes\\x.md", "invalid_path");
    null_byte_is_rejected: assert_path_rejected("note\0.md", "invalid_path");
    empty_path_is_rejected: assert_path_rejected("", "invalid_path");
    rejects_overlong_path: assert_path_rejected(&"a/".repeat(5_000), "invalid_path");
    config_directory_is_forbidden: assert_path_rejected(".obsidian/app.json", "forbidden");
    config_directory_is_forbidden_in_any_case: assert_path_rejected("./.OBSIDIAN/app.json", "forbidden");
    trash_is_forbidden: assert_path_rejected(".trash/Old.md", "forbidden");
    name_lookup_excludes_trash: assert_path_rejected("Old", "not_found");
    rejects_file_symlink_outside_vault: assert_path_rejected("Away.md", "forbidden");
    rejects_directory_symlink_outside_vault: assert_path_rejected("Out/x.md", "forbidden");
    rejects_symlink_to_config_directory: assert_path_rejected("Settings/app.json", "forbidden");

    normalizes_directory_path: assert_eq!(list_notes("projects/").get_paths("notes"), [PLAN]);
    misspelled_directory_is_suggested: list_notes("Projcets").assert_fields(json!({ "error": "not_found", "candidates": ["Projects"] }));
    directory_outside_is_rejected: list_notes("Out").assert_error("forbidden");
}

#[test]
fn custom_config_directory_is_forbidden() {
    let host = Vault::new(&[("config/Secret.md", "token")]).host;
    let vault = Vault::open(
        &host,
        vaultwright::host::EngineOptions { config_dir: "config".into(), ..Vault::default_options() },
    );
    vault.read("config/Secret.md").assert_error("forbidden");
    vault.search("token").assert_fields(json!({ "total": 0 }));
}
