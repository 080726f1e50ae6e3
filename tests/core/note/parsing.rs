//! Tests that math, HTML, comments, footnotes and tags have the same boundaries as in Obsidian.

use vaultwright::note::structure::BlockKind::{self, *};
use vaultwright::note::{Format, Note};

use crate::support::{test, *};

fn parse_note(text: &str) -> Note {
    Note::parse(Format::Markdown, text.to_owned())
}

/// Returns `text` as it is, and with a byte-order mark and CRLF line ends.
fn list_encodings(text: &str) -> [String; 2] {
    [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))]
}

#[track_caller]
fn assert_tags(text: &str, expected: &[&str]) {
    for text in list_encodings(text) {
        assert_eq!(parse_note(&text).tags.iter().map(|tag| &*tag.name).collect::<Vec<_>>(), expected, "in {text:?}");
    }
}

#[track_caller]
fn assert_links(text: &str, expected: &[&str]) {
    for text in list_encodings(text) {
        let note = parse_note(&text);
        assert_eq!(note.links.iter().map(|link| &*link.target).collect::<Vec<_>>(), expected, "in {text:?}");
    }
}

#[track_caller]
fn assert_blocks(text: &str, expected: &[BlockKind]) {
    for text in list_encodings(text) {
        let blocks = parse_note(&text).parse_structure().blocks;
        assert_eq!(blocks.iter().map(|block| block.kind).collect::<Vec<_>>(), expected, "in {text:?}");
    }
}

cases! {
    math_spans_blank_lines: assert_links("$$\na\n\n[[No]]\n$$\nSee [[Yes]].\n$$\nc\n$$\n", &["Yes"]);
    math_in_callout_ends_with_callout: assert_links("> [!note]\n> $$\n> [[No]]\n\n[[Yes]]\n$$\nx\n$$\n", &["Yes"]);
    math_in_list_item_ends_with_item: assert_links("- $$\n  [[No]]\n- [[Yes]]\n\n$$\n[[No]]\n$$\n", &["Yes"]);
    ignores_math_delimiter_in_code: assert_links("```\n$$\n```\n[[Yes]]\n$$\n[[No]]\n$$\n", &["Yes"]);
    math_may_contain_an_html_terminator: assert_links("$$\na ?> b\n\n[[No]]\n$$\n[[Yes]]", &["Yes"]);
    markdown_links_in_math_are_ignored: assert_links("$f[x](y)$ and [z](Yes.md)", &["Yes.md"]);
    a_third_bracket_belongs_to_the_target: assert_links("[[[Shed]]", &["[Shed"]);
    a_definition_with_a_file_extension_is_a_link: assert_links("[a]: Yes.md\n[b]: word\n[c]: https://x.y/z.md", &["Yes.md"]);
    a_tag_may_follow_any_token: assert_tags("a<br>#b [[T]]#c `d`#e **f**#g\\*#h#i", &["b", "c", "e", "g", "h", "i"]);
    image_text_and_urls_have_no_tags: assert_tags("![a #b](x.png) https://x.y/_a_#c (#d) e#f", &[]);
    emphasis_delimiters_are_not_part_of_a_tag: assert_tags("_#a_ and #b_", &["a", "b_"]);
    a_quote_marker_may_precede_a_tag: assert_tags(">#a\n>#b", &["a", "b"]);
    a_cell_may_start_with_a_tag: assert_tags("|a|b|\n|-|-|\n|#c|#d|\n\nx|#e", &["c", "d"]);
    a_lazy_line_continues_quoted_code: assert_tags("> ```\n> a\nb #c\n\n#d", &["d"]);
    a_rule_may_follow_math: assert_blocks("## A\n$$\nf(n) = n\n$$\n---\n## B\n", &[Heading, Math, Rule, Heading]);
    a_table_does_not_interrupt_a_paragraph: assert_blocks("a\n|b|\n|-|\n\n|c|\n|-|\nd", &[Paragraph, Table, Paragraph]);
    a_comment_is_one_block: assert_blocks("- a\n\n%% b\n```\nc\n```\n%%\nd", &[List, Comment, Paragraph]);
    definitions_are_blocks: assert_blocks("> a\n\n[r]: u\n\n[^1]: b\n\n<div>", &[Quote, LinkDefinition, FootnoteDefinition, Html]);
}

#[test]
fn footnotes_have_labels_and_spans() {
    let note = parse_note("a[^1][^none] `[^code]`\n\n[^1]: b\n\n    c\n\nd\n");
    let (structure, text) = (note.parse_structure(), note.text());
    let references: Vec<&str> = structure.footnote_references.iter().map(|footnote| &text[footnote.label]).collect();
    assert_eq!(references, ["1", "none"]);
    let [definition] = structure.footnote_definitions[..] else { panic!("expected one definition") };
    assert_eq!((&text[definition.label], &text[definition.span]), ("1", "[^1]: b\n\n    c"));
}

#[test]
fn replacing_a_section_replaces_its_whole_math_block() {
    Vault::new(&[("N.md", "## A\n$$\nx\n=\ny\n$$\ntail\n## B\n")]).assert_undoable_write(
        "edit_note",
        json!({ "path": "N.md", "section": "A", "new_text": "new" }),
        &[("N.md", "## A\nnew\n## B\n")],
    );
}

#[test]
fn random_syntax_yields_ordered_blocks_and_valid_spans() {
    const FRAGMENTS: [&str; 36] = [
        "\n", "\n", "\n\n", "\r\n", " ", "    ", "\t", "> ", "- ", "1. ", "$$", "$$\n", "$", "`", "```\n", "#é", "# ",
        "_", "**", "==", "\\", "[", "]", "[[", "]]", "](a.md)", "![", "[^1]", ": ", "|", "|-|\n", "<!--", "-->",
        "<div>", "%%", "é",
    ];
    let mut state = 1_u64;
    for _ in 0..20_000 {
        let pick_fragment = |_| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            FRAGMENTS[(state >> 33) as usize % FRAGMENTS.len()]
        };
        let note = parse_note(&(0..16).map(pick_fragment).collect::<String>());
        let (blocks, text) = (note.parse_structure().blocks, note.text());
        assert!(blocks.is_sorted_by(|a, b| a.span.end() <= b.span.start()), "{blocks:?} in {text:?}");
        assert!(note.tags.iter().all(|tag| text[tag.span] == *tag.name), "in {text:?}");
    }
}
