//! Property tests of the parser, search and synchronization, and the shared runner. The seed is fixed.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use vaultwright::note::{Format, Note};

use crate::support::{test, *};

#[rustfmt::skip]
const MARKDOWN: &[&str] = &[
    "\n", "\n", "\n\n", "\r\n", "\r", " ", "\t", "    ", "---\n", "===", "# ", "## ", "#", "#tag", "- ", "1. ", "> ",
    "- [ ] ", "[x]", "[[", "]]", "![[", "[", "]", "(", ")", "](", "|", "\\", "`", "```", "~~~", "%%", "$$", "<!--",
    "-->", "<b>", " ^id", "^", "*", "k: ", "tags: ", "\"", "'", "&a ", "*a", "{", "}", "%20", "fox", "é", "e\u{301}",
    "ß", "İ", "学习", "👩‍👩‍👧", "\u{feff}", "\u{a0}",
];
#[rustfmt::skip]
const QUERY: &[&str] = &[
    " ", " ", " OR ", "-", "(", ")", "\"", "“", "”", "/", "\\", "[", "]", ":", ">", "<=", "#", "*", ".", "null", "3",
    "tag:", "line:", "block:", "section:", "task:", "path:", "file:", "match-case:", "k", "fox", "é", "ß", "İ", "学",
    "🚀",
];
const WORDS: &[&str] = &[
    "fox ",
    "foxes ",
    "hen ",
    "schicht ",
    "Netzschicht ",
    "#tag ",
    "[[A]] ",
    "[[B]] ",
    "[[X/B]] ",
    "\n- [ ] ",
    "\n# ",
];
const FILES: &[&str] = &["A.md", "a.md", "B.md", "X/A.md", "X/B.md", "X/Z/C.md", "Y/B.md", "Y/C.md", "Y/p.png"];
const DIRECTORIES: &[&str] = &["X", "Y", "W"];

fn concat_fragments(fragments: &'static [&'static str], max_count: usize) -> impl Strategy<Value = String> {
    vec(select(fragments), 0..max_count).prop_map(|fragments| fragments.concat())
}

pub fn generate_markdown() -> impl Strategy<Value = String> {
    let with_properties = (concat_fragments(MARKDOWN, 8), concat_fragments(MARKDOWN, 30));
    prop_oneof![
        concat_fragments(MARKDOWN, 40),
        with_properties.prop_map(|(yaml, body)| format!("---\nk: {yaml}\n---\n{body}"))
    ]
}

/// Prints the input under test if it is dropped by a panic.
struct InputPrinter(String);

impl Drop for InputPrinter {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the input was {}", self.0);
        }
    }
}

pub fn check_property<S: Strategy>(case_count: usize, inputs: S, property: impl Fn(S::Value)) {
    let mut runner = TestRunner::deterministic();
    for _ in 0..case_count {
        let input = inputs.new_tree(&mut runner).unwrap().current();
        let _input_printer = InputPrinter(format!("{input:?}"));
        property(input);
    }
}

#[test]
fn pages_concatenate_to_original_text() {
    check_property(200, (concat_fragments(MARKDOWN, 40), 1..30), |(suffix, max_chars)| {
        let text = format!("start\n{suffix}");
        let (vault, mut joined, mut offset) = (Vault::with_note(&text), String::new(), json!(0));
        while !offset.is_null() {
            let reply = vault.call("read_note", json!({ "path": "A", "offset": offset, "max_chars": max_chars }));
            assert!((1..=max_chars).contains(&(reply.text().chars().count() as i32)));
            joined += reply.text();
            offset = reply.json["next_offset"].clone();
        }
        assert_eq!(joined, text);
    });
}

#[test]
fn regex_search_matches_full_scan() {
    const TEXT: &[&str] =
        &["fox", "Hen", "sky", "\u{17f}\u{212a}y", "e\u{301}", "é", "学", " ", "-", "\n", "://", "12"];
    const PATTERN: &[&str] =
        &["fox", "hen", "sky", "oxh", "e", "é", " ", "-", "12", "(", ")", "|", "|", "?", "*", "+", "."];
    check_property(1_000, (vec(concat_fragments(TEXT, 6), 8), concat_fragments(PATTERN, 6)), |(texts, source)| {
        let pattern = regex::RegexBuilder::new(&source).case_insensitive(true).build();
        let Some(pattern) = pattern.ok().filter(|_| !source.trim().is_empty()) else { return };
        let iterate_notes = || texts.iter().enumerate().map(|(number, text)| (format!("{number}"), text.as_str()));
        let vault = Vault::from_files(iterate_notes().map(|(name, text)| (name + ".md", text)));
        for (negation, should_match) in [("", true), ("-", false)] {
            let mut actual = vault.search_paths(&format!("{negation}/{source}/"));
            actual.sort();
            let expected_notes = iterate_notes()
                .filter(|(name, text)| (pattern.is_match(name) || pattern.is_match(text)) == should_match);
            assert_eq!(actual, Vec::from_iter(expected_notes.map(|(name, _)| name + ".md")));
        }
    });
}

#[test]
fn parser_preserves_text_and_returns_valid_spans() {
    check_property(5_000, generate_markdown(), |text| {
        let note = Note::parse(Format::Markdown, text.clone());
        assert_eq!(note.raw_text(), text);
        let mut spans = (note.headings.iter().flat_map(|heading| [heading.span, heading.title]))
            .chain(note.blocks.iter().flat_map(|block| [block.span, block.id]))
            .chain(note.tasks.iter().flat_map(|task| [task.mark, task.text]))
            .chain(note.links.iter().map(|link| link.span))
            .chain(note.tags.iter().map(|tag| tag.span));
        assert_eq!(spans.find(|span| note.text().get(span.range()).is_none()), None);
    });
}

#[test]
fn random_query_returns_hits_or_invalid_query() {
    check_property(
        1_500,
        (generate_markdown(), concat_fragments(QUERY, 8), select(&["best", "all"][..])),
        |(text, query, mode)| {
            let reply = Vault::with_note(&text).call("search_notes", json!({ "query": query, "match": mode }));
            assert!(reply.json["hits"].is_array() || reply.json["error"] == "invalid_query", "{}", reply.json);
        },
    );
}

#[derive(Clone, Debug)]
enum Change {
    Write(&'static str, String),
    Remove(&'static str),
    Rename(&'static str, &'static str),
}

fn generate_change() -> impl Strategy<Value = Change> {
    let generate_rename = |paths| (select(paths), select(paths)).prop_map(|(from, to)| Change::Rename(from, to));
    prop_oneof![
        6 => (select(FILES), concat_fragments(WORDS, 8)).prop_map(|(path, text)| Change::Write(path, text)),
        1 => select(FILES).prop_map(Change::Remove),
        1 => select(DIRECTORIES).prop_map(Change::Remove),
        2 => generate_rename(FILES),
        1 => generate_rename(DIRECTORIES),
    ]
}

fn apply_change(vault: &Vault, change: Change) {
    match change {
        Change::Write(path, text) => {
            vault.host.write(path, text);
            vault.notify_changed(&[path]);
        }
        Change::Remove(path) => {
            vault.host.remove(path);
            vault.notify_changed(&[path]);
        }
        Change::Rename(from, to) => {
            vault.host.rename(from, to);
            vault.notify_changed(&[from, to]);
        }
    }
}

#[test]
fn incremental_index_matches_rebuilt_index() {
    let list_commands =
        ["vault_overview", "list_files", "list_folders", "list_tags", "list_tasks", "list_unresolved_links"];
    let queries = ["fox", "fox hen", "schicht", "tag:tag", "\"hen fox\"", "B", "Netzschihct", "path:X"];
    let calls: Vec<(&str, Value)> = (list_commands.into_iter().map(|name| (name, json!({}))))
        .chain(queries.map(|query| ("search_notes", json!({ "query": query }))))
        .chain(FILES.iter().map(|path| ("get_links", json!({ "path": path }))))
        .collect();
    check_property(150, vec(generate_change(), 1..30), |changes| {
        let incremental = Vault::new(&[]);
        changes.into_iter().for_each(|change| apply_change(&incremental, change));
        let rebuilt = Vault::open(&incremental.host, Vault::default_options());
        for (name, arguments) in &calls {
            let get_reply_json = |vault: &Vault| vault.call(name, arguments.clone()).json.to_string();
            assert_eq!(get_reply_json(&incremental), get_reply_json(&rebuilt), "{name} {arguments}");
        }
    });
}
