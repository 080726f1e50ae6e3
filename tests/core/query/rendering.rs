//! Tests of base rendering in `read_note` and in the Obsidian CLI commands.

use super::create_library_vault;
use crate::support::{test, *};

#[test]
fn renders_embed_in_separate_block_with_note_as_this() {
    let reply = create_library_vault().read("People/Jane.md");
    assert_eq!(reply.text(), "![[Books.base#By this]]\n");
    let table = &reply.texts[1];
    assert!(table.starts_with("[COMPUTED from Books.base") && table.contains("query_base"), "{table}");
    assert!(table.ends_with("| file.name |\n| --- |\n| Emma |\n| Susan |"), "{table}");
}

#[test]
fn renders_code_block_unless_nested_in_another() {
    let (vault, block) = (create_library_vault(), "```base\nfilters: rating == this.expected\n```\n");
    let note = format!("---\nexpected: 3\n---\n{block}\n````md\n{block}````\n");
    for text in [note.clone(), format!("\u{feff}{}", note.replace('\n', "\r\n"))] {
        vault.write_externally("N.md", &text);
        let texts = vault.read("N.md").texts;
        assert!(texts.len() == 2 && texts[1].contains("line 4") && texts[1].ends_with("| Emma |"), "{texts:?}");
    }
}

#[test]
fn renders_code_block_in_blockquote_callout_or_list() {
    for text in [
        "> [!note]- Best\n> ```base\n> filters:\n>   and:\n>\n>     - rating > 4\n> ```\nafter\n",
        "> > ~~~base\n>>filters: |\n >  >   rating\n> >   > 4\n> > limit: 5\n> > ~~~",
        "> ```base\n> filters: rating > 4\n\nafter\n",
        "- ```base\n  filters: rating > 4\n  ```\n",
        "- a\n\t```base\n\tfilters:\n\t  and:\n\n\t    - rating > 4\n\t```\n",
        "- a\n\t- b\n\t\t```base\n\t\tfilters: rating > 4\n        limit: 5\n\t\t```\n",
        "- ```base\n  filters:\n\tand:\n\t- rating > 4\n  ```\n",
        "> - a\n> \t```base\n> \tfilters:\n> \t  and: [rating > 4]\n> \t```\n",
        "- a\n\t> ```base\n\t> filters: rating > 4\n\t> ```\n",
        "1. > ```base\n   > filters: rating > 4\n   > ```\n",
        "> - a\n>   ```base\n>   filters: rating > 4\n>   limit: 5\n>   ```\n",
    ] {
        for text in [text.to_owned(), text.replace('\n', "\r\n")] {
            let vault = create_library_vault();
            vault.write_externally("N.md", &text);
            let texts = vault.read("N.md").texts;
            assert!(texts.len() == 2 && texts[1].ends_with("| --- |\n| Dune |"), "{texts:?}");
            vault.call("query_base", json!({ "path": "N.md" })).assert_fields(json!({ "total": 1 }));
        }
    }
}

#[test]
fn error_in_quoted_block_reports_note_line() {
    let texts =
        Vault::with_note("> ```base\n> limit: 1\n> ```\n\n> ```base\n> limit: 1\n> filters: nope()\n").read("A").texts;
    assert!(texts[2].contains("block at line 5") && texts[2].contains("not valid at line 7"), "{texts:?}");
}

#[test]
fn rejects_formula_with_no_break_space_after_key() {
    let yaml = "formulas:\n  twice:\u{a0}rating * 2\n";
    create_library_vault()
        .call("query_base", json!({ "yaml": yaml }))
        .assert_error("invalid_query")
        .assert_message_contains("plain space");
}

#[test]
fn invalid_base_does_not_fail_read() {
    for text in ["```base\nfilters: nope()\n```\n", "```base\nfilters: nope()"] {
        assert!(Vault::with_note(text).read("A.md").texts[1].contains("Cannot find function \"nope\""));
    }
    for text in
        ["```base", "```base\n", "```base\n```", "```base \n\n", "> ```base", "> ```base\n>", "> ```base\n> ```"]
    {
        assert_eq!(Vault::with_note(text).read("A.md").text(), text);
    }
}

#[test]
fn truncates_rendered_rows() {
    let vault = Vault::from_files((10..40).map(|index| (format!("N{index}.md"), "```base\nfilters: 'true'\n```\n")));
    let table = &vault.read("N10.md").texts[1];
    assert!(table.contains("30 rows") && table.ends_with("| N19 |"), "{table}");
}

#[test]
fn bases_and_views_are_listed_in_process() {
    let vault = create_library_vault();
    assert_eq!(vault.run("bases", json!({})).text(), "Books.base");
    assert_eq!(vault.run("base:views", json!({ "file": "Books" })).text(), "Best\ttable\nBy this\tcards");
    assert!(vault.host.spawned_arguments().is_empty());
}

#[test]
fn each_format_escapes_delimiters_and_formulas() {
    let note = "---\na: '=1+1'\nb: \"x,\\\"y\\\"|\\tz\\nw\"\nc: -2\nd: ['@a', b]\n---\n";
    let base = "filters: a\nproperties: {a: {displayName: +A}}\nviews: [{order: [a, b, c, d]}]\n";
    let vault = Vault::new(&[("A.md", note), ("X.base", base)]);
    let render = |format| vault.run("base:query", json!({ "path": "X.base", "format": format })).text().to_owned();
    assert_eq!(render("csv"), "'+A,b,c,d\n'=1+1,\"x,\"\"y\"\"|\tz\nw\",-2,\"'@a, b\"");
    assert_eq!(render("tsv"), "'+A\tb\tc\td\n'=1+1\tx,\"y\"| z w\t-2\t'@a, b");
    assert_eq!(render("md"), "| +A | b | c | d |\n| --- | --- | --- | --- |\n| =1+1 | x,\"y\"\\|\tz w | -2 | @a, b |");
    assert_eq!(render("paths"), "A.md");
    let rows = json!([{ "path": "A.md", "+A": "=1+1", "b": "x,\"y\"|\tz\nw", "c": -2, "d": ["@a", "b"] }]);
    assert_eq!(serde_json::from_str::<Value>(&render("json")).unwrap(), rows);
}

#[test]
fn json_preserves_columns_with_duplicate_names() {
    let base = "filters: path\nformulas: {k: '2'}\nviews: [{order: [path, k, formula.k]}]\n";
    let vault = Vault::new(&[("A.md", "---\npath: north\nk: 1\n---\n"), ("X.base", base)]);
    let reply = vault.run("base:query", json!({ "path": "X.base" }));
    assert_eq!(reply.text(), r#"[{"path":"A.md","path (2)":"north","k":1,"k (2)":2}]"#);
}
