//! Tests that writing code for Tasks, Excalidraw or a reconfigured Dataview requires tier 3.

use vaultwright::Grant;

use crate::support::{test, *};

const TASKS: &str = "obsidian-tasks-plugin";
const EXCALIDRAW: &str = "obsidian-excalidraw-plugin";
const DATAVIEW_SETTINGS: &str = r#"{"dataviewJsKeyword":"Run","inlineJsQueryPrefix":"js:"}"#;

fn create_vault(plugin: &str, dataview_settings: &str, text: &str) -> Vault {
    Vault::new(&[
        (".obsidian/community-plugins.json", &json!([plugin]).to_string()),
        (".obsidian/plugins/dataview/data.json", dataview_settings),
        ("A.md", text),
    ])
}

#[track_caller]
fn assert_dangerous(plugin: &str, content: &str) {
    for content in [content.to_owned(), format!("\u{feff}{}", content.replace('\n', "\r\n"))] {
        let arguments = json!({ "path": "N", "content": content.replace("\u{feff}`", "`") });
        let vault = create_vault(plugin, DATAVIEW_SETTINGS, "");
        vault.assert_rejected("create_note", arguments.clone(), "forbidden").assert_message_contains(plugin);
        vault.with_grant(Grant { allow_dangerous: true, ..Grant::default() }).run("create_note", arguments.clone());
        create_vault("calendar", DATAVIEW_SETTINGS, "").run("create_note", arguments);
    }
}

fn build_query(instructions: &str) -> String {
    format!("```tasks\n{instructions}\n```\n")
}

#[test]
fn tasks_scripts_are_dangerous() {
    for instructions in [
        "filter by function true",
        "not done\nSORT BY FUNCTION reverse task.urgency",
        "group by \\\n  function task.heading",
        "(done) OR (filter by function true)",
        "path includes {{query.file.path.toUpperCase()}}",
        "path includes {{query.file.property('a') + query.file.property('b')}}",
        "{{query.file.filenameWithoutExtension}}",
    ] {
        assert_dangerous(TASKS, &build_query(instructions));
    }
    assert_dangerous(TASKS, "text\n\n> ~~~tasks\n> filter by function true\n");
    assert_dangerous(TASKS, "---\nTQ_extra_instructions: filter by function true\n---\n");
}

#[test]
fn plain_tasks_queries_are_not_dangerous() {
    let query = build_query("not done\n# no filter by function\npath includes {{query.file.path}}\n{{preset.mine}}");
    let vault = create_vault(TASKS, "{}", &build_query("filter by function true"));
    vault.run("append_note", json!({ "path": "A", "content": format!("Text on filter by function.\n\n{query}") }));
    vault.run(
        "edit_note",
        json!({ "path": "A", "old_text": "filter by function true", "new_text": "done\nfilter by function true" }),
    );
}

#[test]
fn a_property_cannot_add_a_script_to_a_tasks_query() {
    let vault = create_vault(TASKS, "{}", &build_query("tags include {{query.file.property('tag')}}"));
    vault.run("set_property", json!({ "path": "A", "name": "tag", "value": "work" }));
    let arguments = json!({ "path": "A", "name": "tag", "value": "work\nfilter by function true" });
    vault.assert_rejected("set_property", arguments, "forbidden");
}

#[test]
fn an_excalidraw_onload_script_is_dangerous() {
    assert_dangerous(EXCALIDRAW, "---\nexcalidraw-onload-script: run()\n---\n");
    assert_dangerous(EXCALIDRAW, "---\n\"excalidraw-onload-scrip\\x74\": run()\n---\n");
    let vault = create_vault(EXCALIDRAW, "{}", "---\nexcalidraw-onload-script: run()\n---\n");
    vault.run("set_property", json!({ "path": "A", "name": "status", "value": "draft" }));
    let arguments = json!({ "path": "A", "name": "excalidraw-onload-script", "value": "other()" });
    vault.assert_rejected("set_property", arguments, "forbidden");
}

#[test]
fn dataview_scripts_follow_its_settings() {
    for content in ["```run\n1\n```", "`js: 1`", "a <code>js: 1</code>", "```dataviewjs\n1\n```", "`$= 1`"] {
        assert_dangerous("dataview", content);
    }
    let arguments = json!({ "path": "A", "content": "`js: 1`\n\n```run\n1\n```" });
    create_vault("dataview", "{}", "").run("append_note", arguments.clone());
    create_vault("dataview", "{ truncated", "").assert_rejected("append_note", arguments, "forbidden");
}
