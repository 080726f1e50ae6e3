//! Tests that links in hidden notes are maintained, that the owner is notified, and that the client's replies are
//! unaffected.

use futures_lite::future::block_on;
use vaultwright::protocol::DecisionContext;
use vaultwright::{Access, Grant};

use crate::support::{test, *};

const HIDDEN_NOTE: &str = "Private/Diary.md";
const VISIBLE_FILES: [(&str, &str); 4] = [
    (".obsidian/community-plugins.json", r#"["templater-obsidian"]"#),
    ("Work/A.md", "# H\ntext #tag\n"),
    ("Work/B.md", "b\n"),
    ("Work/Index.md", "[[A#H]] [[Salary]]\n"),
];

fn create_grant() -> Grant {
    Grant { deny: vec!["Private".into()], read_only: vec!["Private/Archive".into()], ..Grant::default() }
}

/// A vault with hidden files, and the same vault without them.
struct VaultPair {
    vault: Vault,
    baseline: Vault,
}

impl VaultPair {
    fn new(grant: Grant, hidden_files: &[(&str, &[u8])]) -> VaultPair {
        let [vault, baseline] = [hidden_files, &[]].map(|files| {
            let mut vault = Vault::new(&VISIBLE_FILES).with_grant(grant.clone());
            for &(path, bytes) in files {
                vault = vault.with_node(path, Node::File(bytes.into()));
            }
            vault.host.set_clock(parse_timestamp_ms("2027-03-11T12:00:00"), 0);
            vault
        });
        VaultPair { vault, baseline }
    }

    fn with_hidden_text(text: &str) -> VaultPair {
        VaultPair::new(create_grant(), &[(HIDDEN_NOTE, text.as_bytes())])
    }

    /// Asserts that the dry run, the real run and `list_changes` succeed with equal replies in both vaults.
    #[track_caller]
    fn run(&self, command: &str, arguments: Value) -> Reply {
        let mut dry_run = arguments.clone();
        dry_run["dry_run"] = true.into();
        let notices = self.vault.host.notices();
        assert_eq!(self.vault.run(command, dry_run.clone()), self.baseline.run(command, dry_run));
        assert_eq!(self.vault.host.notices(), notices);
        let reply = self.vault.run(command, arguments.clone());
        assert_eq!(reply, self.baseline.run(command, arguments));
        assert_eq!(self.vault.call("list_changes", json!({})), self.baseline.call("list_changes", json!({})));
        reply
    }

    #[track_caller]
    fn assert_notice(&self, parts: &[&str]) {
        let notices = self.vault.host.notices();
        assert!(notices.iter().any(|notice| parts.iter().all(|part| notice.contains(part))), "{notices:?}");
    }
}

fn create_rename(path: &str, name: &str) -> Value {
    json!({ "path": path, "name": name })
}

fn create_batch(steps: &[(&str, Value)]) -> Value {
    json!({ "steps": steps.iter().map(|(command, params)| json!({ "command": command, "params": params })).collect::<Value>() })
}

#[test]
fn maintains_and_restores_links_in_a_hidden_note() {
    let original = "\u{feff}[[Work/A#H|label]]\r\n";
    let two_renames = [("rename_note", create_rename("Work/A", "C")), ("rename_note", create_rename("Work/C", "D"))];
    for (command, arguments, target) in [
        ("move_note", json!({ "path": "Work/A.md", "to": "Work/Old/" }), "Work/Old/A#H"),
        ("rename_note", create_rename("Work/A.md", "C"), "Work/C#H"),
        ("rename_heading", json!({ "path": "Work/A.md", "section": "H", "name": "X" }), "Work/A#X"),
        ("extract_section", json!({ "path": "Work/A.md", "section": "H", "to": "Work/New.md" }), "Work/New#H"),
        ("merge_notes", json!({ "path": "Work/A.md", "into": "Work/B.md" }), "Work/B#H"),
        ("apply_changes", create_batch(&two_renames), "Work/D#H"),
    ] {
        for grant in [create_grant(), Grant { allow: vec!["Work".into()], ..Grant::default() }] {
            let pair = VaultPair::new(grant, &[(HIDDEN_NOTE, original.as_bytes())]);
            pair.run(command, arguments.clone());
            assert_eq!(pair.vault.read_text(HIDDEN_NOTE), format!("\u{feff}[[{target}|label]]\r\n"));
            pair.assert_notice(&["updated", HIDDEN_NOTE]);
            pair.run("undo", json!({}));
            assert_eq!(pair.vault.read_text(HIDDEN_NOTE), original);
        }
    }
}

#[test]
fn maintains_hidden_canvases_and_bases() {
    let canvas = r#"{"nodes":[{"id":"a","type":"file","file":"Work/A.md","x":0,"y":0,"width":1,"height":1}]}"#;
    for (path, text, expected) in [
        ("Private/Board.canvas", canvas, &*canvas.replace("A.md", "C.md")),
        ("Private/View.base", "filters: link('A')", "filters: link('C')"),
    ] {
        let pair = VaultPair::new(create_grant(), &[(path, text.as_bytes())]);
        pair.run("rename_note", create_rename("Work/A.md", "C")).assert_fields(json!({ "links_updated": 1 }));
        assert_eq!(pair.vault.read_text(path), expected);
    }
}

#[test]
fn a_hidden_base_distinguishes_a_visible_note_from_a_hidden_one_of_the_same_name() {
    for (same_name_path, filter, expected) in
        [("Private/C.md", "link('A')", "link('Work/C')"), ("Private/A.md", "file.name == 'A'", "file.name == 'A'")]
    {
        let base = format!("filters: {filter}");
        let pair = VaultPair::new(create_grant(), &[(same_name_path, b""), ("Private/View.base", base.as_bytes())]);
        pair.run("rename_note", create_rename("Work/A.md", "C"));
        assert_eq!(pair.vault.read_text("Private/View.base"), format!("filters: {expected}"));
    }
}

#[test]
fn preserves_a_hidden_link_that_a_new_name_would_capture() {
    let pair = VaultPair::new(create_grant(), &[(HIDDEN_NOTE, b"[[Tax]]"), ("Private/Tax.md", b"")]);
    pair.run("create_note", json!({ "path": "Tax.md", "content": "x" }));
    assert_eq!(pair.vault.read_text(HIDDEN_NOTE), "[[Private/Tax]]");
}

#[test]
fn leaves_a_link_that_resolves_only_during_the_change() {
    for first_step in [
        ("create_note", json!({ "path": "Work/Dr Meyer", "content": "x" })),
        ("rename_note", create_rename("Work/B.md", "Dr Meyer")),
    ] {
        let files = [(HIDDEN_NOTE, "[[Dr Meyer]]"), ("Private/View.base", "filters: link('Dr Meyer')")];
        let pair = VaultPair::new(create_grant(), &files.map(|(path, text)| (path, text.as_bytes())));
        pair.run("apply_changes", create_batch(&[first_step, ("rename_note", create_rename("Work/Dr Meyer", "C"))]));
        pair.vault.assert_files(&files);
        assert_eq!(pair.vault.host.notices(), [""; 0]);
    }
}

#[test]
fn retarget_links_and_rename_tag_skip_hidden_notes() {
    let pair = VaultPair::with_hidden_text("[[A]] #tag");
    pair.run("retarget_links", json!({ "from": "Work/A", "to": "Work/B" }));
    pair.run("rename_tag", json!({ "tag": "tag", "name": "other" }));
    assert_eq!(pair.vault.read_text(HIDDEN_NOTE), "[[A]] #tag");
}

#[test]
fn reports_a_hidden_link_that_cannot_be_rewritten() {
    for (path, bytes, name) in [
        ("Private/Archive/Old.md", &b"[[A]]"[..], "C"),
        (HIDDEN_NOTE, b"\xe9 [[A]]", "C"),
        (HIDDEN_NOTE, b"<object data=\"A\">", "C"),
        (HIDDEN_NOTE, b"<%* include([[A]]) %>", "run()"),
    ] {
        let pair = VaultPair::new(create_grant(), &[(path, bytes)]);
        pair.vault.host.set_app_backlinks(&[path]);
        pair.run("rename_note", create_rename("Work/A.md", name));
        assert_eq!(pair.vault.host.read_bytes(path).unwrap(), bytes);
        pair.assert_notice(&["check the links", path]);
    }
}

#[test]
fn reports_a_hidden_link_to_a_heading_that_becomes_ambiguous() {
    let pair = VaultPair::with_hidden_text("[[B#Second]]");
    for vault in [&pair.vault, &pair.baseline] {
        vault.write_externally("Work/B.md", "# First\n# Second\n");
    }
    pair.run("rename_heading", json!({ "path": "Work/B.md", "section": "Second", "name": "First" }));
    assert_eq!(pair.vault.read_text(HIDDEN_NOTE), "[[B#Second]]");
    pair.assert_notice(&[HIDDEN_NOTE, "B#Second"]);
}

#[test]
fn a_failed_write_to_a_hidden_note_does_not_fail_the_call() {
    let mut skipped_count = 0;
    for step in 0..24 {
        let pair = VaultPair::with_hidden_text("[[A]]");
        pair.vault.host.inject_fault(step, Fault::Fail);
        let reply = pair.vault.call_confirmed("rename_note", create_rename("Work/A.md", "C"));
        if !reply.is_error && pair.vault.read_text(HIDDEN_NOTE) == "[[A]]" {
            reply.assert_fields(json!({ "path": "Work/C.md", "links_updated": 1 }));
            pair.vault.assert_files(&[("Work/Index.md", "[[C#H]] [[Salary]]\n")]);
            pair.assert_notice(&[HIDDEN_NOTE, "could not be written"]);
            skipped_count += 1;
        }
    }
    assert!(skipped_count > 0);
}

#[test]
fn a_heading_name_cannot_add_code_to_a_hidden_note() {
    let pair = VaultPair::new(Grant { allow_dangerous: true, ..create_grant() }, &[(HIDDEN_NOTE, b"[[A#H]]")]);
    pair.run("rename_heading", json!({ "path": "Work/A.md", "section": "H", "name": "<% run() %>" }));
    assert_eq!(pair.vault.read_text(HIDDEN_NOTE), "[[A#H]]");
    pair.assert_notice(&[HIDDEN_NOTE, "runnable code"]);
}

#[test]
fn undo_succeeds_after_hidden_note_is_edited_or_deleted() {
    for (edited, expected) in [
        (Some("[[C]]\n\nnew [[C]]\n"), Some("[[A]]\n\nnew [[A]]\n")),
        (Some("same line [[C]]\n"), Some("same line [[A]]\n")),
        (None, None),
    ] {
        let pair = VaultPair::with_hidden_text("[[A]]\n");
        pair.run("rename_note", create_rename("Work/A.md", "C"));
        match edited {
            Some(text) => pair.vault.host.write(HIDDEN_NOTE, text),
            None => pair.vault.host.remove(HIDDEN_NOTE),
        }
        pair.vault.notify_changed(&[HIDDEN_NOTE]);
        for vault in [&pair.vault, &pair.baseline] {
            vault.host.set_clock(parse_timestamp_ms("2027-03-12T12:00:00"), 0);
        }
        pair.run("undo", json!({}));
        assert_eq!(pair.vault.host.read_bytes(HIDDEN_NOTE), expected.map(Vec::from));
    }
}

#[test]
fn hidden_part_of_proposal_is_visible_only_to_owner() {
    let grant = Grant { access: Access::Propose, ..create_grant() };
    let pair = VaultPair::new(grant.clone(), &[(HIDDEN_NOTE, b"[[A]]\n")]);
    let reply = pair.run("rename_note", create_rename("Work/A.md", "C"));
    let proposal = block_on(pair.vault.engine.list_proposals()).remove(0);
    assert_eq!(
        proposal.diff,
        format!("{}--- {HIDDEN_NOTE}\n+++ {HIDDEN_NOTE}\n@@ -1 +1 @@\n-[[A]]\n+[[C]]\n", reply.text())
    );

    pair.vault.write_externally(HIDDEN_NOTE, "edited [[A]]\n");
    block_on(pair.vault.engine.decide_proposal(
        &proposal.id,
        true,
        DecisionContext { grant: Some(grant), preferences: Default::default() },
    ));
    pair.vault.call("get_proposal", json!({ "proposal": proposal.id })).assert_fields(json!({ "status": "accepted" }));
    assert_eq!(pair.vault.read_text(HIDDEN_NOTE), "edited [[C]]\n");
}

#[test]
fn a_hidden_note_does_not_shadow_a_visible_link_target() {
    let pair = VaultPair::new(create_grant(), &[("Private/A.md", b"")]);
    for vault in [&pair.vault, &pair.baseline] {
        vault.write_externally("Public/Deep/Tree/Report.md", "x");
        vault.write_externally("Work/B.md", "[[Report]]");
    }
    pair.vault.write_externally("Private/Report.md", "x");
    let reply = pair.vault.call("get_links", json!({ "path": "Work/B.md" }));
    assert_eq!(reply, pair.baseline.call("get_links", json!({ "path": "Work/B.md" })));
    assert!(reply.json.to_string().contains("Public/Deep/Tree/Report.md"), "{}", reply.json);
}

#[test]
fn reports_a_visible_link_that_loses_its_hidden_target() {
    let pair = VaultPair::new(create_grant(), &[("Private/Salary.md", b"")]);
    pair.run("append_note", json!({ "path": "Work/Index.md", "content": "x" }));
    assert_eq!(pair.vault.host.notices(), [""; 0]);
    pair.run("rename_note", create_rename("Work/B.md", "Salary"));
    assert_eq!(pair.vault.read_text("Work/Index.md"), pair.baseline.read_text("Work/Index.md"));
    pair.assert_notice(&["Work/Index.md", "no longer resolves to Private/Salary.md"]);
}

#[test]
fn rejects_to_move_the_parent_of_a_denied_path_whether_or_not_it_exists() {
    let pair =
        VaultPair::new(Grant { deny: vec!["Work/Inner".into()], ..Grant::default() }, &[("Work/Inner/X.md", b"")]);
    let [reply, expected] = [pair.vault, pair.baseline]
        .map(|vault| vault.assert_rejected("rename_note", create_rename("Work", "Play"), "forbidden"));
    assert_eq!(reply, expected);
}

#[test]
fn rewrites_hidden_anchors_of_headings_that_contain_a_link() {
    let original = "## About [[B]]\n[[Work/A#On B]] [[#About B]]\n";
    let pair = VaultPair::with_hidden_text(original);
    pair.run("append_note", json!({ "path": "Work/A", "content": "## On [[B]]" }));
    pair.run("append_note", json!({ "path": "Work/Index", "content": "[[Diary#About B]]" }));
    pair.run("rename_note", create_rename("Work/B", "C"));
    assert_eq!(pair.vault.read_text(HIDDEN_NOTE), original.replace('B', "C"));
    assert_eq!(pair.vault.read_text("Work/Index.md"), pair.baseline.read_text("Work/Index.md"));
    pair.run("undo", json!({}));
    assert_eq!(pair.vault.read_text(HIDDEN_NOTE), original);
}
