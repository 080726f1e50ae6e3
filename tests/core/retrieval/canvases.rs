//! Tests of reading, creating and editing canvases.

use proptest::collection::vec;
use proptest::option;
use vaultwright::Grant;

use super::{build_card, with_deny_rule};
use crate::proptests::check_property;
use crate::support::{test, *};

const CARD_A: &str =
    r#"{"id":"a", "type":"text","text":"caf\u00e9","x":0.0,"y":0,"width":200,"height":100,"mine":[1]}"#;
const CARD_B: &str =
    r##"{"id":"b","type":"file","file":"B.md","subpath":"#H","x":300,"y":0,"width":200,"height":100}"##;
const EDGE: &str = r#"{"id":"e","fromNode":"a","toNode":"b","label":"old","mine":true}"#;

fn build_canvas(cards: &[&str], edges: &str) -> String {
    format!("{{\n\t\"nodes\":[\n\t\t{}\n\t],\n\t\"edges\":{edges},\n\t\"zoom\": 1.50\n}}", cards.join(",\n\t\t"))
}

fn create_vault() -> Vault {
    Vault::new(&[
        ("M.canvas", &build_canvas(&[CARD_A, CARD_B], &format!("[{EDGE}]"))),
        ("B.md", "# H"),
        ("C.md", ""),
        ("Private/D.md", ""),
    ])
}

fn parse_canvas(vault: &Vault) -> Value {
    serde_json::from_str(&vault.read_text("M.canvas")).unwrap()
}

#[track_caller]
fn assert_canvas_edit(mut arguments: Value, cards: &[&str], edges: &str) {
    arguments["path"] = "M.canvas".into();
    create_vault().assert_undoable_write("edit_canvas", arguments, &[("M.canvas", &build_canvas(cards, edges))]);
}

#[track_caller]
fn assert_edit_rejected(mut arguments: Value, code: &str) {
    arguments["path"] = "M.canvas".into();
    with_deny_rule(create_vault(), "Private").assert_rejected("edit_canvas", arguments, code);
}

#[test]
fn the_outline_is_in_reading_order() {
    let nodes = [
        build_card("u", "link", "https://example.org", [0, 900, 100, 100]),
        build_card("f", "file", "B.md", [300, 10, 100, 100]),
        build_card("t", "text", "One\nTwo", [10, 20, 100, 100]),
        build_card("g", "group", "Term", [0, 0, 500, 500]),
    ];
    let text = json!({ "nodes": nodes, "edges": [{ "id": "e", "fromNode": "t", "toNode": "f", "label": "needs" }] });
    let vault = Vault::new(&[("M.canvas", &text.to_string())]);
    let outline = "- group g: Term\n  - text t: One\n    Two\n  - file f: B.md\n- link u: https://example.org\n\
                   - edge e: \"One\" -> \"B.md\" (needs)\n";
    assert_eq!(vault.read("M.canvas").assert_fields(json!({ "form": "outline" })).text(), outline);
    assert_eq!(vault.run("read_note", json!({ "path": "M.canvas", "raw": true })).text(), text.to_string());
}

cases! {
    removing_card_removes_its_edges: assert_canvas_edit(json!({ "remove": ["b"] }), &[CARD_A], "[]");
    edge_preserves_unknown_keys:
        assert_canvas_edit(json!({ "edges": [{ "id": "e", "label": "new" }] }), &[CARD_A, CARD_B], &format!("[{}]", EDGE.replace("old", "new")));
    changing_file_removes_subpath: assert_canvas_edit(
        json!({ "cards": [{ "id": "b", "file": "C" }], "remove": ["e"] }),
        &[CARD_A, &CARD_B.replace(r##""B.md","subpath":"#H""##, r#""C.md""#)],
        "[]",
    );
    rejects_unknown_id: assert_edit_rejected(json!({ "remove": ["z"] }), "not_found");
    rejects_edge_to_missing_card:
        assert_edit_rejected(json!({ "cards": [{ "text": "x" }], "edges": [{ "from": "a", "to": "z" }] }), "not_found");
    rejects_card_type_change: assert_edit_rejected(json!({ "cards": [{ "id": "b", "text": "x" }] }), "invalid_argument");
    rejects_card_with_edge_id: assert_edit_rejected(json!({ "cards": [{ "id": "e", "text": "x" }] }), "invalid_argument");
    rejects_edge_with_card_id: assert_edit_rejected(json!({ "edges": [{ "id": "a", "from": "a", "to": "b" }] }), "invalid_argument");
    rejects_hidden_file: assert_edit_rejected(json!({ "cards": [{ "file": "D" }] }), "not_found");
    rejects_non_canvas_file: create_vault().assert_rejected("edit_canvas", json!({ "path": "B.md", "remove": [] }), "invalid_path");
    rejects_edit_of_invalid_canvas:
        Vault::new(&[("M.canvas", "{\"no")]).assert_rejected("edit_canvas", json!({ "path": "M.canvas" }), "invalid_argument");
}

#[test]
fn updated_card_preserves_unknown_keys_and_position() {
    let vault = create_vault();
    vault.run("edit_canvas", json!({ "path": "M.canvas", "cards": [{ "id": "a", "text": "new" }] }));
    let changed_card = CARD_A.replace(", ", ",").replace(r"caf\u00e9", "new");
    assert_eq!(vault.read_text("M.canvas"), build_canvas(&[&changed_card, CARD_B], &format!("[{EDGE}]")));
}

#[test]
fn card_may_reference_read_only_note() {
    let vault = create_vault().with_grant(Grant { read_only: vec!["Private".into()], ..Grant::default() });
    vault.run("edit_canvas", json!({ "path": "M.canvas", "cards": [{ "file": "Private/D.md" }] }));
    assert_eq!(parse_canvas(&vault)["nodes"][2]["file"], "Private/D.md");
}

#[test]
fn adds_cards_and_edges_to_empty_canvas() {
    for text in ["", "{}", "\u{feff}{\r\n}", r#"{"zoom":1}"#, r#"{"edges":[]}"#, r#"{"nodes":null}"#] {
        let vault = Vault::new(&[("M.canvas", text)]);
        let edges = json!([{ "id": "e", "from": "a", "to": "a" }]);
        vault.run("edit_canvas", json!({ "path": "M.canvas", "cards": [{ "id": "a", "text": "x" }], "edges": edges }));
        assert_eq!(vault.read("M.canvas").text(), "- text a: x\n- edge e: \"x\" -> \"x\"\n", "from {text:?}");
    }
}

#[test]
fn a_new_canvas_is_searched_linked_and_undone() {
    let vault = Vault::new(&[("B.md", "")]);
    let cards = json!([{ "id": "a", "text": "walrus" }, { "id": "b", "file": "B" }]);
    vault.run("create_canvas", json!({ "path": "M", "cards": cards, "edges": [{ "from": "a", "to": "b" }] }));
    assert_eq!(parse_canvas(&vault)["edges"][0]["fromSide"], "right");
    assert_eq!(vault.search_paths("walrus"), ["M.canvas"]);
    assert_eq!(vault.run("get_links", json!({ "path": "B" })).get_paths("backlinks"), ["M.canvas"]);
    vault.run("undo", json!({}));
    assert_eq!(vault.list_files(), ["B.md"]);
}

#[test]
fn new_cards_do_not_overlap_or_modify_existing_cards() {
    let generate_coordinate = || option::of(-300..600);
    check_property(
        60,
        vec((generate_coordinate(), generate_coordinate(), generate_coordinate(), generate_coordinate()), 1..10),
        |rectangles| {
            let (vault, mut cards, mut edges) = (create_vault(), Vec::new(), Vec::new());
            for (index, (x, y, width, height)) in rectangles.into_iter().enumerate() {
                let id = index.to_string();
                cards.push(json!({ "id": id, "text": "x", "x": x, "y": y, "width": width, "height": height }));
                edges.extend((index % 2 == 0).then(|| json!({ "from": "a", "to": id })));
            }
            vault.run("edit_canvas", json!({ "path": "M.canvas", "cards": cards, "edges": edges }));
            assert!(
                [CARD_A, CARD_B, EDGE, "\"zoom\": 1.50"]
                    .iter()
                    .all(|original| vault.read_text("M.canvas").contains(original))
            );
            let nodes = parse_canvas(&vault)["nodes"].as_array().unwrap().clone();
            assert_eq!(nodes.len(), cards.len() + 2);
            let ends_before = |a: &Value, b: &Value| {
                [("x", "width"), ("y", "height")].iter().any(|(axis, size)| {
                    a[axis].as_f64().unwrap() + a[size].as_f64().unwrap() <= b[axis].as_f64().unwrap()
                })
            };
            for (index, a) in nodes.iter().enumerate() {
                assert!(nodes[..index].iter().all(|b| ends_before(a, b) || ends_before(b, a)), "{a} overlaps");
            }
        },
    );
}
