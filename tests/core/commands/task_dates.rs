//! Tests of due dates in `list_tasks` and completion dates in `get_digest`.

use crate::support::{test, *};

/// Returns the number of listed tasks and the number of warnings.
fn count_results(text: &str, due_before: &str) -> (usize, usize) {
    let reply =
        Vault::with_note(&format!("- [ ] Pay {text}\r\n")).run("list_tasks", json!({ "due_before": due_before }));
    (reply.get_column("tasks", "text").len(), reply.json["warnings"].as_array().map_or(0, Vec::len))
}

#[test]
fn unambiguous_due_dates_are_compared() {
    for text in [
        "due: 9.2.2027",
        "📅 2027-2-9 ⏫",
        "📅 Feb 9, 2027 at noon",
        "DUE: 9th February 2027.",
        "[due:: 2027-02-09T10:00]",
        "(due:: [[2027-02-09]])",
        "🗓\u{fe0f} 2027年2月9日",
        "@{2027_02_09}",
        "📅 20270209",
        "due: soon 📅 2027-02-09",
    ] {
        assert_eq!([count_results(text, "2027-02-10"), count_results(text, "2027-02-09")], [(1, 0), (0, 0)], "{text}");
    }
}

#[test]
fn other_due_dates_are_reported() {
    for text in ["📅 01/02/2027", "due: 30.2.2027", "due: next Friday", "📅 9.2.27", "Feb 9, 2027", "by 9.2.2027"] {
        assert_eq!(count_results(text, "2027-03-01"), (0, 1), "{text}");
    }
    let reply = Vault::with_note("\n- [ ] a 📅 1/2/2027").run("list_tasks", json!({ "due_before": "2027-03-01" }));
    reply.assert_fields(json!({ "warnings": [{ "code": "unreadable_due_date", "path": "A.md", "line": 2 }] }));
}

#[test]
fn tasks_that_cannot_be_due_are_not_reported() {
    for text in ["", "[due:: ]", "overdue: rent", "⏳ 2027-02-09", "[created:: 2027-02-09]", "Dec 9, 2027", "v1.2.3"] {
        assert_eq!(count_results(text, "2027-03-01"), (0, 0), "{text}");
    }
}

#[test]
fn a_digest_does_not_date_a_completion_by_the_modification_time() {
    let vault = Vault::new(&[
        ("2024-05-01.md", "- [x] old daily\n"),
        ("2027-03-09.md", "- [x] daily\n- [x] copied ✅ 2024-5-1\n"),
        ("List.md", "---\nupdated: 2027-03-10\n---\n- [x] undated\n- [x] recent ✅ 9.3.2027\n- [ ] open\n"),
    ]);
    let reply = vault.run("get_digest", json!({}));
    assert_eq!(reply.get_column("tasks_done", "text"), ["daily", "recent ✅ 9.3.2027"]);
    assert_eq!(reply.get_column("tasks_open", "text"), ["open"]);
    assert_eq!(reply.get_paths("warnings"), ["List.md"]);
}
