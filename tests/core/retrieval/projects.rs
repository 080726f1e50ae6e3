//! Tests of project scoping, the project list and the project brief.

use super::{build_card, get_context, get_source_paths, with_deny_rule};
use crate::support::{test, *};

const ATLAS: &str = "Work/Atlas/implementation_plan.md";
const BOREAS: &str = "Work/Boreas/implementation_plan.md";

fn create_two_project_vault() -> Vault {
    Vault::new(&[
        (ATLAS, "The database is Postgres. See [[Hosting]].\n\n## Steps\n\n- [ ] Migrate\n"),
        (BOREAS, "The database is SQLite.\n\n## Steps\n\n- [ ] Ship\n"),
        ("Hosting.md", "Backups run nightly."),
        ("Laptop.md", "Backups run weekly."),
    ])
}

fn list_projects(vault: &Vault) -> Vec<String> {
    vault.run("list_projects", json!({})).get_paths("projects")
}

#[test]
fn selects_project_by_question_or_directory() {
    assert_eq!(
        get_source_paths(&get_context(&create_two_project_vault(), "which database does Boreas use?")),
        [BOREAS]
    );
    assert_eq!(
        get_source_paths(
            &create_two_project_vault().run("get_context", json!({ "question": "database", "folder": "Atlas" }))
        ),
        [ATLAS]
    );
}

#[test]
fn combines_projects_only_when_both_are_named() {
    assert_eq!(get_source_paths(&get_context(&create_two_project_vault(), "which database?")).len(), 1);
    assert_eq!(
        get_source_paths(&get_context(&create_two_project_vault(), "the database of Atlas and Boreas")).len(),
        2
    );
}

#[test]
fn parent_directory_does_not_widen_scope() {
    let reply = create_two_project_vault()
        .run("get_context", json!({ "question": "the database at work for Boreas", "folder": "Work" }));
    assert_eq!(get_source_paths(reply.assert_fields(json!({ "within": ["Work/Boreas"] }))), [BOREAS]);
}

#[test]
fn project_scope_includes_only_linked_notes() {
    let vault = create_two_project_vault();
    assert_eq!(get_source_paths(&get_context(&vault, "Atlas backups")), ["Hosting.md"]);
    get_context(&vault, "Boreas backups").assert_message_contains("nothing on this");
    vault.write_externally(
        "Work/Boreas/Map.canvas",
        &json!({ "nodes": [build_card("a", "file", "Laptop.md", [0; 4])] }).to_string(),
    );
    assert_eq!(get_source_paths(&get_context(&vault, "Boreas backups")), ["Laptop.md"]);
}

#[test]
fn status_question_returns_open_tasks() {
    let reply = get_context(&create_two_project_vault(), "where does Boreas stand?");
    assert_eq!(get_source_paths(&reply), [BOREAS]);
    assert!(reply.texts.concat().contains("- [ ] Ship"));
}

#[test]
fn detects_projects_by_path_marker_or_setting() {
    let mut vault = Vault::new(&[
        ("10 Projects/A/docs/implementation_plan.md", ""),
        ("B/Home.md", "---\ntype: project\n---\n"),
        ("C/Decisions.md", ""),
        ("Clients/D/Note.md", ""),
        ("E/Note.md", ""),
        ("F/Note.md", ""),
    ]);
    assert_eq!(list_projects(&vault), ["10 Projects/A", "B", "C"]);
    vault.caller.preferences.projects = Some("Clients/*\n\n e/ \n".into());
    assert_eq!(list_projects(&vault), ["10 Projects/A", "B", "C", "Clients/D", "E"]);
}

#[test]
fn excludes_hidden_project_from_list_and_brief() {
    let vault = with_deny_rule(create_two_project_vault(), "Work/Atlas");
    vault
        .run("list_projects", json!({}))
        .assert_fields(json!({ "projects": [{ "path": "Work/Boreas", "notes": 1, "open_tasks": 1 }] }));
    vault.call("get_project_brief", json!({ "project": "Atlas" })).assert_error("not_found");
}

#[test]
fn the_brief_has_the_plan_the_latest_decisions_tasks_and_changes() {
    let log =
        ["02-01 Two", "04-01 Four", "01-01 One", "03-01 Three"].map(|title| format!("## 2026-{title}\n\nSo.\n\n"));
    let vault = Vault::new(&[
        ("Projects/PRJ-7 Atlas/Plan.md", "---\nstatus: active\n---\n- [x] Buy\n- [ ] Migrate\n"),
        ("Projects/PRJ-7 Atlas/Decisions.md", &log.concat()),
        ("Projects/PRJ-7 Atlas/Archive/Plan.md", "- [ ] Forget\n"),
    ]);
    vault.host.set_clock(parse_timestamp_ms("2027-05-01T12:00:00"), 0);
    vault.write_externally("Projects/PRJ-7 Atlas/Call.md", "Hello");
    let reply = vault.run("get_project_brief", json!({ "project": "atlas" }));
    let decisions = ["2026-04-01", "2026-03-01", "2026-02-01"].map(|date| json!({ "kind": "decision", "date": date }));
    reply.assert_fields(json!({
        "sources": [{ "kind": "plan", "line": 4 }, decisions[0], decisions[1], decisions[2]],
        "folders": [{ "names": ["Call", "Decisions", "Plan"] }, { "names": ["Plan"] }],
        "open_tasks": [{ "text": "Migrate" }],
        "changed": [{ "path": "Projects/PRJ-7 Atlas/Call.md" }],
    }));
    assert_eq!(reply.texts[..2], ["- [x] Buy\n- [ ] Migrate\n", "## 2026-04-01 Four\n\nSo."]);
    let earlier_brief = vault.run("get_project_brief", json!({ "project": "PRJ-7", "since": "2027-03-10" }));
    assert_eq!(earlier_brief.get_paths("changed").len(), 3);
}
