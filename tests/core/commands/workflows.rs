//! Tests of the digest, the health check and the export.

use crate::support::{test, *};

#[test]
fn digest_includes_items_dated_or_modified_in_range() {
    let vault = Vault::new(&[
        ("2027-02-02.md", "- [x] then\n- [ ] left\n"),
        ("Dated.md", "---\ndate: 2027-02-03\n---\ntext\n"),
        ("Other.md", "- [x] in ✅ 2027-02-04\n- [x] out ✅ 2027-01-04\n- [ ] undated\n"),
    ]);
    let february_digest = vault.run("get_digest", json!({ "since": "2027-02-01", "until": "2027-02-07" }));
    assert_eq!(february_digest.get_paths("notes"), ["Dated.md", "2027-02-02.md"]);
    assert_eq!(february_digest.get_column("tasks_done", "text"), ["then", "in ✅ 2027-02-04"]);
    assert_eq!(february_digest.get_column("tasks_open", "text"), ["left"]);
    vault
        .run("get_digest", json!({}))
        .assert_fields(json!({ "since": "2027-03-04", "until": "2027-03-10", "total_notes": 3 }));
}

#[test]
fn health_check_reports_each_problem_category() {
    let files = [
        ("A.md", "[[Projcet]] [[X/Same]] [[Y/same]] [[Bad]]"),
        ("Project.md", "[[A]]"),
        ("X/Same.md", ""),
        ("Y/same.md", ""),
    ];
    let vault = Vault::new(&files)
        .with_node("Bad.md", Node::File(b"---\na: [\n---\n".into()))
        .with_node("Latin.md", Node::File(b"\xe4".into()));
    let reply = vault.run("check_vault", json!({}));
    reply.assert_fields(json!({
        "broken_links": [{ "target": "Projcet", "candidates": ["Project.md"] }],
        "duplicate_names": [["X/Same.md", "Y/same.md"]],
        "unreadable": [{ "path": "Latin.md" }],
        "bad_frontmatter": [{ "path": "Bad.md" }],
    }));
    assert!(reply.json["orphans"].as_array().unwrap().contains(&"Project.md".into()));
}

#[test]
fn large_vault_reply_is_truncated_with_exact_totals() {
    let build_note = |index: usize| {
        let long_name = format!("{}{index}", "long name ".repeat(15));
        (
            format!("{}/{}.md", long_name, index / 2),
            format!("---\na: [\n---\n- [ ] {long_name}\n- [x] [[{long_name}]] ✅ 2027-03-09\n"),
        )
    };
    let vault = Vault::from_files((0..200).map(build_note));
    vault.run("get_digest", json!({})).assert_fields(json!({ "total_notes": 200, "total_tasks_done": 200 }));
    vault
        .run("check_vault", json!({}))
        .assert_fields(json!({ "total_broken_links": 200, "total_duplicate_names": 100 }));
}

#[test]
fn export_pages_concatenate_to_full_text() {
    let build_text = |index: usize| format!("# Größe {index}\r\n{}", "🙂 wörter\n".repeat(index * 9));
    let vault = Vault::from_files(
        (0..6).map(|index| (format!("F/{index}.md"), build_text(index))).chain([("Out.md".into(), "x".into())]),
    );
    let expected: String = (0..6).map(|index| format!("<!-- F/{index}.md -->\n{}\n\n", build_text(index))).collect();
    for max_chars in [1, 29, 200, 40_000] {
        let (mut joined, mut offset) = (String::new(), json!(0));
        while !offset.is_null() {
            let page = vault.run("export_notes", json!({ "folder": "F", "offset": offset, "max_chars": max_chars }));
            assert!(!page.text().is_empty());
            joined += page.text();
            offset = page.json["next_offset"].clone();
        }
        assert_eq!(joined, expected, "in pages of {max_chars}");
    }
    vault.call("export_notes", json!({ "offset": 99_999 })).assert_error("invalid_argument");
}

#[test]
fn export_filters_by_query() {
    let vault = Vault::new(&[("A.md", "#x a"), ("B.md", "b")]);
    assert_eq!(vault.run("export_notes", json!({ "query": "tag:x" })).text(), "<!-- A.md -->\n#x a\n\n");
    assert_eq!(vault.run("export_notes", json!({ "query": "tag:y" })).assert_fields(json!({ "notes": 0 })).text(), "");
}
