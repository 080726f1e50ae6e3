//! Tests of PDF page selection, with text from the host.

use super::with_deny_rule;
use crate::support::{test, *};

fn create_vault() -> Vault {
    Vault::new(&[("L.pdf", &json!({ "kind": "pages", "pages": ["one", " ", "three\n"] }).to_string())])
}

fn read_pages(section: &str) -> Reply {
    create_vault().call("read_note", json!({ "path": "L.pdf", "section": section }))
}

cases! {
    selects_page_by_link_anchor: assert_eq!(read_pages("page=3").assert_fields(json!({ "pages": 3 })).text(), "[Page 3]\nthree\n\n");
    clamps_range_to_page_count:
        assert_eq!(read_pages("2-9").text(), "[Page 2]\n[No text: a picture or a scan]\n\n[Page 3]\nthree\n\n");
    a_hidden_pdf_is_not_read: with_deny_rule(create_vault(), "L.pdf").read("L.pdf").assert_error("not_found");
}

#[test]
fn rejects_invalid_page_range() {
    for section in ["0", "4", "3-2", "Intro", "1,2,3", "99999999999999999999999"] {
        read_pages(section).assert_error("not_found").assert_message_contains("pages 1 to 3");
    }
}
