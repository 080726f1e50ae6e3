//! Tests of `read_note` and `get_active_note`.

use vaultwright::host::EngineOptions;

use crate::support::{test, *};

const TRIP: &str = "# Trip\nintro\n## Bags\nhat\n### Small\npen\n## Food\nrice ^meal\n";

fn read_section(text: &str, section: &str) -> Reply {
    Vault::with_note(text).call("read_note", json!({ "path": "A", "section": section }))
}

#[track_caller]
fn assert_section_text(text: &str, name: &str, expected: &str) {
    assert_eq!(read_section(text, name).text(), expected);
}

fn read_range(text: &str, offset: u32, max_chars: u32) -> Reply {
    Vault::with_note(text).call("read_note", json!({ "path": "A", "offset": offset, "max_chars": max_chars }))
}

fn create_vault_with_file(path: &str, bytes: &[u8]) -> Vault {
    Vault::from_files([(path, bytes)])
}

fn get_active_note(response: Value) -> Reply {
    let vault = Vault::new(&[("A.md", "one\ntwo\n"), ("B.md", "")]);
    vault.host.set_active_note(response);
    vault.call("get_active_note", json!({}))
}

cases! {
    returns_raw_text: assert_section_text("\"a\" \\theta\t<b>\n", "", "\"a\" \\theta\t<b>\n");
    an_empty_note_is_empty_text: assert_section_text("", "", "");
    crlf_is_preserved: assert_section_text("a\r\nb\r\n", "", "a\r\nb\r\n");
    strips_byte_order_mark: assert_section_text("\u{feff}a", "", "a");
    section_includes_subsections: assert_section_text(TRIP, "Bags", "## Bags\nhat\n### Small\npen\n");
    section_name_accepts_hash_prefix: assert_section_text(TRIP, "### Small", "### Small\npen\n");
    section_name_is_case_insensitive: assert_section_text(TRIP, "small", "### Small\npen\n");
    parent_disambiguates_duplicate_headings: assert_section_text("# A\n## X\n1\n# B\n## X\n2\n", "B#X", "## X\n2\n");
    a_block_is_read_by_its_id: assert_eq!(read_section(TRIP, "^meal").text().trim_end(), "rice ^meal");
    heading_in_code_does_not_end_section: assert_section_text("## A\n~~~\n## B\n~~~\n## B\nx\n", "A", "## A\n~~~\n## B\n~~~\n");
    an_underlined_heading_starts_a_section: assert_section_text("A\n===\nx\n\nB\n===\ny\n", "B", "B\n===\ny\n");
    sections_work_with_crlf: assert_section_text("# A\r\nx\r\n# B\r\ny\r\n", "A", "# A\r\nx\r\n");
    sections_work_with_lone_carriage_returns: assert_section_text("# A\rx\r# B\ry\r", "B", "# B\ny\n");
    a_heading_may_follow_a_byte_order_mark: assert_section_text("\u{feff}# A\nx\n# B\n", "A", "# A\nx\n");
    supports_non_ascii_heading: assert_section_text("## Größe 寸法\na\n## B\n", "Größe 寸法", "## Größe 寸法\na\n");
    heading_may_contain_hash: assert_section_text("# C# basics\nx\n# F\n", "C# basics", "# C# basics\nx\n");
    section_reply_includes_line_number: read_section(TRIP, "Food").assert_fields(json!({ "line": 7 }));
    two_equal_headings_are_ambiguous: read_section("# X\n# X\n", "X").assert_error("ambiguous");
    missing_section_error_includes_outline:
        assert!(read_section(TRIP, "Shoes").assert_error("not_found").json["outline"].to_string().contains("Bags"));

    a_whole_note_has_no_next_offset: read_range("abcd", 0, 4).assert_fields(json!({ "next_offset": null, "outline": null }));
    offsets_count_characters: assert_eq!(read_range("äöüß", 2, 10).text(), "üß");
    offset_past_the_end_is_rejected: read_range("abc", 4, 10).assert_error("invalid_argument").assert_message_contains("offset");
    truncated_note_includes_outline: assert!(read_range(TRIP, 0, 10).json["outline"].to_string().contains("Food"));
    clamps_max_chars: assert!(read_range(&"😀".repeat(70_000), 0, 900_000).json["next_offset"].is_u64());

    latin_1_error_reports_first_invalid_line: create_vault_with_file("A.md", b"ok\ncaf\xe9\n").read("A").assert_error("not_utf8").assert_message_contains("line 2");
    rejects_utf_16: create_vault_with_file("A.md", b"h\0i\0").read("A").assert_error("not_utf8");
    evicted_note_returns_not_downloaded:
        Vault::new(&[]).with_node("Lecture.md", Node::Evicted(None)).read("Lecture.md").assert_error("not_downloaded");
    an_evicted_note_is_downloaded:
        assert_eq!(Vault::new(&[]).with_node("A.md", Node::Evicted(Some("back".into()))).read("A").text(), "back");
    a_png_is_an_image:
        assert_eq!(create_vault_with_file("p.png", b"\x89PNG").read("p.png").images, [("image/png", "iVBORw==".into())]);
    rejects_oversized_image: create_vault_with_file("p.png", &vec![0; 50_000_001]).read("p.png").assert_error("too_large");
    a_text_attachment_is_text: assert_eq!(create_vault_with_file("t.csv", b"a,b\n").read("t.csv").text(), "a,b\n");
    rejects_corrupt_pdf: create_vault_with_file("d.pdf", b"%PDF").read("d.pdf").assert_error("unavailable").assert_message_contains("damaged");

    missing_active_note_returns_not_found: get_active_note(Value::Null).assert_error("not_found");
    the_active_note_has_its_line_and_tabs: get_active_note(json!({ "path": "A.md", "line": 2, "tabs": ["A.md", "B.md"] }))
        .assert_fields(json!({ "path": "A.md", "line": 2, "selection": null, "tabs": ["A.md", "B.md"] }));
}

#[test]
fn truncates_at_4000_characters_with_continuation_hint() {
    let reply = Vault::with_note(&"x".repeat(5_000)).read("A");
    reply.assert_fields(json!({ "path": "A.md", "next_offset": 4_000 }));
    assert_eq!(
        reply.texts,
        [&"x".repeat(4_000), "[TRUNCATED: 1000 more characters. Call read_note with offset=4000.]"]
    );
}

#[test]
fn version_depends_on_text() {
    let get_version = |text| Vault::with_note(text).read("A").json["version"].as_str().unwrap().to_owned();
    assert_eq!(get_version("one"), get_version("one"));
    assert_ne!(get_version("one"), get_version("one two"));
}

#[test]
fn multiple_notes_share_character_budget() {
    let vault = Vault::new(&[("Long.md", &"x".repeat(9_000)), ("Short.md", "hi")]);
    let reply = vault.call("read_note", json!({ "paths": ["Long", "Nope", "Short"] }));
    let notes = json!([{ "path": "Long.md", "next_offset": 3_998 }, { "error": "not_found" }, { "path": "Short.md" }]);
    reply.assert_fields(json!({ "notes": notes }));
    assert_eq!(reply.texts[..2], [&"x".repeat(3_998), "hi"]);
    assert!(reply.texts[2].starts_with("[TRUNCATED"));
}

#[test]
fn returns_selection_as_text_block() {
    let selection = json!({ "fromLine": 1, "toLine": 2, "text": "one\ntw" });
    let reply = get_active_note(json!({ "path": "A.md", "line": 2, "selection": selection, "tabs": [] }));
    assert_eq!(reply.assert_fields(json!({ "selection": { "from_line": 1, "to_line": 2 } })).text(), "one\ntw");
}

#[test]
fn no_note_is_active_without_the_app() {
    let vault = Vault::open(&MemoryHost::default(), EngineOptions { in_app: false, ..Vault::default_options() });
    vault.call("get_active_note", json!({})).assert_error("unavailable");
}
