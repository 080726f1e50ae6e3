//! Tests of defaults and parameters that follow Obsidian's settings.

use crate::support::{test, *};

#[test]
fn daily_notes_default_to_the_location_for_new_notes() {
    for (location, daily_directory, expected) in [
        ("folder", "", "Inbox/2027-03-10.md"),
        ("folder", "Daily", "Daily/2027-03-10.md"),
        ("folder", "/", "2027-03-10.md"),
        ("root", "", "2027-03-10.md"),
        ("current", "", "2027-03-10.md"),
    ] {
        let vault = Vault::from_files([
            (".obsidian/app.json", json!({ "newFileLocation": location, "newFileFolderPath": "Inbox/" }).to_string()),
            (".obsidian/daily-notes.json", json!({ "folder": daily_directory }).to_string()),
        ]);
        vault.run("append_daily", json!({ "content": "text" })).assert_fields(json!({ "path": expected }));
    }
}

#[test]
fn official_append_and_prepend_take_a_heading() {
    const PATH: &str = "2027-03-10.md";
    for (command, heading, inline, expected) in [
        ("append", "A", false, "# A\n\n- one\n- x\n\n# B\n"),
        ("prepend", "A", false, "# A\n\n- x\n- one\n\n# B\n"),
        ("append", "A", true, "# A\n\n- one- x\n\n# B\n"),
        ("prepend", "A", true, "# A\n\n- x- one\n\n# B\n"),
        ("append", "B", true, "# A\n\n- one\n\n# B\n- x\n"),
    ] {
        for prefix in ["", "daily:"] {
            let vault = Vault::new(&[(PATH, "# A\n\n- one\n\n# B\n")]);
            let mut params = json!({ "content": "- x", "heading": heading, "inline": inline });
            if prefix.is_empty() {
                params["path"] = PATH.into();
            }
            vault.run(&format!("{prefix}{command}"), params);
            assert_eq!(vault.read(PATH).text(), expected, "{prefix}{command}, inline: {inline}");
        }
    }
    Vault::with_note("# A\n").assert_rejected(
        "append",
        json!({ "path": "A.md", "content": "x", "heading": "Z" }),
        "not_found",
    );
}
