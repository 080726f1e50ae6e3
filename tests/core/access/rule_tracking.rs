//! Tests that path rules track their files across renames and after the loss of tracking data.

use futures_lite::future::block_on;
use vaultwright::host::Clock;
use vaultwright::{Caller, Engine, Grant, RuleReportKind};

use crate::support::{test, *};

const INDEX_FILE: &str = "rule-folders.json";
const DIARY: &str = "walrus diary entry\n";
const FILES: [(&str, &str); 6] = [
    ("Private/Diary.md", DIARY),
    ("Private/Empty.md", ""),
    ("Private/Scan.png", "image bytes"),
    ("Private/Sub/Health.md", "walrus health record\n"),
    ("Work/Plan.md", "walrus work plan\n"),
    ("Work/Same.md", DIARY),
];
const VISIBLE: [&str; 2] = ["Work/Plan.md", "Work/Same.md"];

fn deny_path(rule: &str) -> Grant {
    Grant { deny: vec![rule.into()], ..Grant::default() }
}

/// Starts an engine as the shell does: the grants first, then the load.
fn start_engine(host: &MemoryHost, grant: Grant) -> Vault {
    let engine = Engine::new(host.clone(), Vault::default_options());
    block_on(engine.set_grants(std::slice::from_ref(&grant)));
    block_on(engine.load());
    Vault { host: host.clone(), engine, caller: Caller { grant, ..Caller::default() } }
}

fn create_vault(grant: Grant) -> Vault {
    start_engine(&Vault::new(&FILES).host, grant)
}

fn restart_engine(vault: &Vault) -> Vault {
    start_engine(&vault.host, vault.caller.grant.clone())
}

/// Returns the paths of the files that the client can read.
fn list_readable(vault: &Vault) -> Vec<String> {
    let is_readable = |path: &String| vault.read(path).json["error"] != "not_found";
    vault.list_files().into_iter().filter(is_readable).collect()
}

fn copy_directory(vault: &Vault, from: &str, to: &str) {
    for path in vault.list_files() {
        if let Some(suffix) = path.strip_prefix(from) {
            vault.host.write(&format!("{to}{suffix}"), vault.read_text(&path));
        }
    }
}

fn assert_notified(vault: &Vault, expected: &str) {
    assert!(vault.host.notices().join("\n").contains(expected), "{expected} is not in {:?}", vault.host.notices());
}

/// Each route changes the disk, and calls its second argument with the paths that a watcher would report.
type Route = fn(&Vault, &dyn Fn(&[&str]));

const ROUTES: [(&str, Route); 11] = [
    ("rename and an edit that replaces the inode", |vault, report| {
        vault.host.remove("Private/Sub/Health.md");
        vault.host.write("Moved.md", "walrus HEALTH report\r\n");
        report(&["Private/Sub/Health.md", "Moved.md"]);
    }),
    ("edited copy, then delete", |vault, report| {
        vault.host.write("Moved.md", "walrus medical record\n");
        report(&["Moved.md"]);
        vault.host.remove("Private/Sub/Health.md");
        report(&["Private/Sub/Health.md"]);
    }),
    ("delete, then other text under the same name", |vault, report| {
        vault.host.remove("Private/Sub/Health.md");
        report(&["Private/Sub/Health.md"]);
        vault.host.write("Work/Moved/Health.md", "rewritten from scratch");
        report(&["Work/Moved"]);
    }),
    ("rename", |vault, report| {
        vault.host.rename("Private", "Moved");
        report(&["Private", "Moved"]);
    }),
    ("copy, then delete", |vault, report| {
        copy_directory(vault, "Private", "Moved");
        report(&["Moved"]);
        vault.host.remove("Private");
        report(&["Private"]);
    }),
    ("delete, then copy", |vault, report| {
        vault.host.remove("Private");
        report(&["Private"]);
        for (path, text) in &FILES[..4] {
            vault.host.write(&path.replace("Private", "Moved"), *text);
            report(&["Moved"]);
        }
    }),
    ("checkout with other text and a new note", |vault, report| {
        vault.host.remove("Private");
        FILES[..4].iter().for_each(|(path, _)| vault.host.write(&path.replace("Private", "Moved"), "other revision"));
        vault.host.write("Moved/New.md", "only on this branch");
        report(&["Private", "Moved"]);
    }),
    ("move of one note, then an edit", |vault, report| {
        vault.host.rename("Private/Diary.md", "Work/Moved.md");
        report(&["Private/Diary.md", "Work/Moved.md"]);
        vault.host.write("Work/Moved.md", "edited after the move");
        report(&["Work/Moved.md"]);
    }),
    ("copy of one note with CRLF, then delete", |vault, report| {
        vault.host.write("Moved.md", "");
        report(&["Moved.md"]);
        vault.host.write("Moved.md", "walrus health record\r\n");
        report(&["Moved.md"]);
        vault.host.remove("Private/Sub/Health.md");
        report(&["Private/Sub/Health.md"]);
    }),
    ("move of an attachment", |vault, report| {
        vault.host.rename("Private/Scan.png", "Work/Moved.png");
        report(&["Private/Scan.png", "Work/Moved.png"]);
    }),
    ("rename, then a new directory of the old name", |vault, report| {
        vault.host.rename("Private", "Moved");
        vault.host.write("Private/Diary.md", "a new diary begins");
        report(&["Private"]);
        report(&["Moved"]);
    }),
];

#[test]
fn denied_files_stay_hidden_on_every_route() {
    for (name, route) in ROUTES {
        for (rule, is_running) in [("Private", true), ("private/", false), ("**/Priv*", true), ("Priv*", false)] {
            let mut vault = create_vault(deny_path(rule));
            assert_eq!(vault.host.notices(), [""; 0]);
            if is_running {
                route(&vault, &|paths| vault.notify_changed(paths));
            } else {
                route(&vault, &|_| ());
                vault = restart_engine(&vault);
            }
            assert_eq!(list_readable(&vault), VISIBLE, "{name}, {rule}");
            assert_notified(&vault, "Moved");
            assert_eq!(list_readable(&restart_engine(&vault)), VISIBLE, "{name}, {rule}, after a restart");
        }
    }
}

#[test]
fn read_only_files_stay_read_only_on_every_route() {
    for (name, route) in ROUTES {
        let vault = create_vault(Grant { read_only: vec!["Private".into()], ..Grant::default() });
        route(&vault, &|paths| vault.notify_changed(paths));
        for path in vault.list_files().into_iter().filter(|path| path.ends_with(".md")) {
            let reply = vault.call("append_note", json!({ "path": path, "content": "x" }));
            assert_eq!(reply.is_error, !VISIBLE.contains(&&*path), "{name}, {path}");
        }
    }
}

#[test]
fn a_renamed_note_is_hidden_before_the_watcher_reports_it() {
    let vault = create_vault(deny_path("Private"));
    vault.host.rename("Private/Diary.md", "Renamed.md");
    vault.host.write("Copied.md", "walrus health record\n");
    vault.read("Renamed.md").assert_error("not_found");
    vault.read("Copied.md").assert_error("not_found");
}

#[test]
fn a_move_by_an_unrestricted_client_is_followed() {
    let vault = create_vault(deny_path("Private")).with_grant(Grant::default());
    vault.run("move_note", json!({ "path": "Private/Diary.md", "to": "Work/Moved.md" }));
    assert_eq!(list_readable(&vault.with_grant(deny_path("Private"))), VISIBLE);
}

#[test]
fn a_client_cannot_probe_hidden_text_by_writing_it() {
    let vault = create_vault(deny_path("Private"));
    vault.run("create_note", json!({ "path": "Guess/Health.md", "content": "walrus health record\n" }));
    vault.notify_changed(&["Guess", "Guess/Health.md"]);
    vault.run("delete_note", json!({ "path": "Guess/Health.md" }));
    vault.run("undo", json!({}));
    vault.notify_changed(&["Guess/Health.md"]);
    assert!(!vault.read("Guess/Health.md").is_error);
    assert!(!restart_engine(&vault).read("Guess/Health.md").is_error);
}

#[test]
fn unrelated_files_stay_visible() {
    let vault = create_vault(deny_path("Private"));
    vault.write_externally("Work/Empty.md", "");
    vault.write_externally("Private/Short.md", "todo");
    vault.write_externally("Work/Other.md", "todo");
    vault.write_externally("Private/Plan copy.md", "walrus work plan\n");
    // A copy that is edited while its original exists is an independent note, like a note created from a template.
    vault.write_externally("Work/From template.md", "walrus health record\n");
    vault.write_externally("Work/From template.md", "filled in by the owner\n");
    // Merging the directory into an existing directory does not hide the destination.
    vault.host.rename("Private/Diary.md", "Work/Diary.md");
    vault.host.remove("Private");
    vault.notify_changed(&["Private", "Work"]);
    let expected = ["Work/Empty.md", "Work/From template.md", "Work/Other.md", "Work/Plan.md", "Work/Same.md"];
    assert_eq!(list_readable(&vault), expected);
    assert_eq!(list_readable(&restart_engine(&vault)), expected);
}

#[test]
fn renamed_and_edited_notes_of_any_length_stay_hidden_until_released() {
    for word_count in [1, 2, 10, 2000] {
        let text: String = (0..word_count).map(|number| format!("walrus{number} ")).collect();
        let vault =
            start_engine(&Vault::from_files([("Private/S.md", format!("{text}one"))]).host, deny_path("Private"));
        vault.host.remove("Private/S.md");
        vault.host.write("S2.md", format!("{text}1"));
        vault.host.write("Unrelated.md", "a list of groceries");
        let vault = restart_engine(&vault);
        assert_eq!(list_readable(&vault), ["Unrelated.md"], "{word_count}");
        assert!(vault.host.read_state_files().values().all(|json| !json.contains("walrus")));
        block_on(vault.engine.release_path("S2.md"));
        assert_eq!(list_readable(&restart_engine(&vault)), ["S2.md", "Unrelated.md"], "{word_count}");
    }
}

#[test]
fn similarity_never_hides_earlier_notes_or_client_writes() {
    let format_daily_note = |entry: &str| format!("# Daily note\n## Tasks for today\n## Mood and sleep\n{entry}\n");
    for is_running in [true, false] {
        let files = [("Private/Day.md", format_daily_note("secret")), ("Work/Day.md", format_daily_note("meeting"))];
        let vault = start_engine(&Vault::from_files(files).host, deny_path("Private"));
        vault.write_externally("Later.md", &format_daily_note("lunch"));
        vault.write_externally("Old name.md", &format_daily_note("dinner"));
        assert_eq!(list_readable(&vault), ["Later.md", "Old name.md", "Work/Day.md"]);
        vault.host.set_clock(vault.host.now() + 120_000.0, 0);
        vault.run("create_note", json!({ "path": "Client.md", "content": format_daily_note("guess") }));
        vault.host.remove("Private/Day.md");
        vault.host.rename("Old name.md", "New name.md");
        for path in ["Later.md", "Work/Day.md"] {
            vault.host.remove(path);
            vault.host.write(path, format_daily_note("saved with a new inode"));
        }
        let mut expected = vec!["Client.md", "Later.md", "New name.md", "Work/Day.md"];
        if is_running {
            vault.notify_changed(&["Private", "Later.md", "Old name.md", "New name.md", "Work/Day.md"]);
            vault.run("create_note", json!({ "path": "Work/Guess/Day.md", "content": format_daily_note("secrets") }));
            expected.push("Work/Guess/Day.md");
            assert_eq!(list_readable(&vault), expected);
        }
        assert_eq!(list_readable(&restart_engine(&vault)), expected, "is_running: {is_running}");
    }
}

#[test]
fn the_owner_can_release_a_moved_note_or_directory() {
    let vault = create_vault(deny_path("Private"));
    vault.host.rename("Private/Diary.md", "Shared.md");
    vault.host.rename("Private/Sub", "Public");
    vault.notify_changed(&["Private", "Public", "Shared.md"]);
    let targets: Vec<_> =
        block_on(vault.engine.list_rule_reports()).into_iter().filter_map(|report| report.release_target).collect();
    assert_eq!(targets, ["Public", "Shared.md"]);
    for target in ["Public", "Shared.md", "Private"] {
        block_on(vault.engine.release_path(target));
    }
    vault.write_externally("Shared.md", "edited in public");
    let expected = ["Public/Health.md", "Shared.md", "Work/Plan.md", "Work/Same.md"];
    assert_eq!(list_readable(&vault), expected);
    assert_eq!(list_readable(&restart_engine(&vault)), expected);
}

#[test]
fn either_state_file_restores_the_other() {
    for is_index in [true, false] {
        let vault = create_vault(deny_path("Private"));
        vault.host.rename("Private", "Moved");
        vault.notify_changed(&["Private", "Moved"]);
        let name = vault.host.read_state_files().into_keys().find(|name| (name == INDEX_FILE) == is_index).unwrap();
        vault.host.write_state_file(&name, "{\"vers");
        assert_eq!(list_readable(&restart_engine(&vault)), VISIBLE, "{name}");
        assert_notified(&vault, "missing or corrupt");
    }
}

#[test]
fn a_rule_without_tracking_data_covers_the_vault_until_it_is_released() {
    let vault = create_vault(deny_path("Private"));
    vault.host.rename("Private", "Moved");
    vault.host.read_state_files().keys().for_each(|name| vault.host.write_state_file(name, ""));
    assert_eq!(list_readable(&restart_engine(&vault)), [""; 0]);
    assert_notified(&vault, "covers the whole vault");
    let vault = restart_engine(&vault);
    assert_eq!(list_readable(&vault), [""; 0]);
    assert_eq!(list_readable(&start_engine(&vault.host, deny_path("NotYetThere"))).len(), FILES.len());
    block_on(vault.engine.release_path("Private"));
    assert_eq!(list_readable(&vault).len(), FILES.len());
}

#[test]
fn version_1_of_the_index_is_migrated() {
    let host = Vault::new(&FILES).host;
    host.rename("Private", "Moved");
    host.write_state_file(INDEX_FILE, r#"{"version":1,"folders":[["Private",[{"path":"Moved","identity":"77-5"}]]]}"#);
    // Another process upgrades the file first.
    start_engine(&host, deny_path("Work"));
    assert_eq!(list_readable(&start_engine(&host, deny_path("Private"))), VISIBLE);
}

#[test]
fn a_directory_is_found_by_the_identity_that_release_0_2_0_stored() {
    let fixture: Value = serde_json::from_str(include_str!("../../fixtures/release-0.2.0/plugin.json")).unwrap();
    let host = MemoryHost::default();
    host.write_state_file(INDEX_FILE, fixture["state"][INDEX_FILE].as_str().unwrap());
    host.insert_node("Moved", Node::Folder);
    host.set_identity("Moved", 10_322_095.0, 1_799_413_832_729.929_2);
    host.write("Moved/Diary.md", DIARY);
    start_engine(&host, deny_path("Private")).read("Moved/Diary.md").assert_error("not_found");
}

#[test]
fn an_allow_rule_follows_its_directory_and_never_a_copy() {
    let vault = create_vault(Grant { allow: vec!["Work".into()], ..Grant::default() });
    copy_directory(&vault, "Work", "Backup");
    vault.host.rename("Work", "Job");
    vault.notify_changed(&["Backup", "Work", "Job"]);
    assert_eq!(list_readable(&vault), ["Job/Plan.md", "Job/Same.md"]);
    vault.host.rename("Private", "Job");
    assert_eq!(list_readable(&restart_engine(&vault)), [""; 0]);
}

#[test]
fn a_rule_that_matches_nothing_is_reported_with_near_matches() {
    let host =
        Vault::from_files(["Diary/a.md", "Health/b.md", "Tagebuch/c.md", "Life/Journal/d.md"].map(|path| (path, "x")))
            .host;
    for (rule, expected) in [
        ("Diary, Health", r#""Diary", "Health". A comma"#),
        ("Tagebuh", r#""Tagebuch""#),
        ("Journal", r#""Life/Journal""#),
    ] {
        let vault = start_engine(&host, deny_path(rule));
        let reports = block_on(vault.engine.list_rule_reports());
        assert_eq!(reports[0].kind, RuleReportKind::Unmatched);
        assert!(reports[0].message.contains(expected), "{}", reports[0].message);
        assert_notified(&vault, &reports[0].message);
    }
    assert_eq!(host.notices().len(), 3);
}

#[test]
fn a_missing_directory_is_reported_as_unmatched_only_if_it_was_not_renamed() {
    let vault = create_vault(deny_path("Private"));
    vault.host.rename("Private", "Moved");
    vault.notify_changed(&["Private"]);
    vault.notify_changed(&["Moved"]);
    assert_notified(&vault, "also covers");
    assert_eq!(vault.host.notices().len(), 1);
    vault.host.remove("Moved");
    vault.notify_changed(&["Moved"]);
    vault.host.set_clock(vault.host.now() + 10_000.0, 0);
    vault.write_externally("Work/Plan.md", "edited later");
    assert_notified(&vault, "matches nothing");
}

#[test]
fn edits_do_not_rewrite_the_snapshot() {
    let files = (0..500).map(|number| (format!("Private/{number}.md"), format!("hidden note number {number}")));
    let vault = start_engine(&Vault::from_files(files).host, deny_path("Private"));
    let before = vault.host.read_state_files();
    vault.write_externally("Visible.md", "a visible note");
    assert_eq!(vault.host.read_state_files(), before);
    vault.write_externally("Private/7.md", "edited since the snapshot");
    let after = vault.host.read_state_files();
    assert_eq!(after.keys().filter(|name| after[*name] != before[*name]).collect::<Vec<_>>(), [INDEX_FILE]);
    assert!(after[INDEX_FILE].len() < 1000);
    vault.host.remove("Private/7.md");
    vault.host.write("Moved.md", "edited since the snapshot");
    restart_engine(&vault).read("Moved.md").assert_error("not_found");
}
