//! Tests of the lines that `search:context` returns.

use crate::support::{test, *};

#[test]
fn an_operator_restricts_the_listed_lines() {
    let text = "- [x] Buy milk\n- [ ] Buy bread\n\nBuy nothing.\n# Later\nbuy bread\n";
    for vault in [Vault::with_note(text), Vault::with_note(&format!("\u{feff}{}", text.replace('\n', "\r\n")))] {
        for (query, expected_lines) in [
            ("task-todo:Buy", &[2][..]),
            ("task-done:/B.y/", &[1]),
            ("task:Buy", &[1, 2]),
            ("task-todo:Buy nothing", &[2, 4]),
            ("line:(buy bread)", &[2, 6]),
            ("section:(later buy)", &[5, 6]),
            ("match-case:buy", &[6]),
            ("Buy", &[1, 2, 4, 6]),
        ] {
            let reply = vault.run("search:context", json!({ "query": query }));
            let parse_line_number = |row: &str| row.split(':').nth(1).unwrap().parse().unwrap();
            assert_eq!(reply.text().lines().map(parse_line_number).collect::<Vec<usize>>(), expected_lines, "{query}");
        }
    }
}
