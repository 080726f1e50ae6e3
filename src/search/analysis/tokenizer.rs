//! Splits folded text into tokens. Scripts without word separators are split into overlapping bigrams or trigrams,
//! which requires no dictionary.

use unicode_normalization::char::is_combining_mark;

use crate::text::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
enum CharClass {
    Separator,
    Letter,
    /// The character belongs to a script without word separators. The value is the n-gram length.
    NGram(usize),
}

fn classify_char(c: char) -> CharClass {
    match c {
        'a'..='z' | '0'..='9' | 'а'..='я' => CharClass::Letter,
        '\0'..='\x7f' | '・' => CharClass::Separator,
        '\u{e01}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17d3}' => CharClass::NGram(3),
        '々' | '\u{3041}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}' => CharClass::NGram(2),
        '\u{20000}'..='\u{323af}' => CharClass::NGram(2),
        _ if c.is_alphanumeric() || is_combining_mark(c) => CharClass::Letter,
        _ => CharClass::Separator,
    }
}

/// Returns true if `c` is a word character in a script that separates words with spaces.
pub fn is_letter(c: char) -> bool {
    classify_char(c) == CharClass::Letter
}

pub fn is_unspaced(token: &str) -> bool {
    token.starts_with(|c| matches!(classify_char(c), CharClass::NGram(_)))
}

/// Returns true if `token` is shorter than the n-gram length of its script, so that it needs substring matching.
pub fn is_fragment(token: &str) -> bool {
    token.starts_with(|c| matches!(classify_char(c), CharClass::NGram(length) if token.chars().count() < length))
}

const IS_ASCII_ALPHANUMERIC: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric();
        byte += 1;
    }
    table
};

#[inline]
pub fn for_each_token<'a>(folded: &'a str, mut visit: impl FnMut(&'a str)) {
    let bytes = folded.as_bytes();
    let mut cursor = 0;
    while cursor < bytes.len() {
        let start = cursor;
        while cursor < bytes.len() && IS_ASCII_ALPHANUMERIC[usize::from(bytes[cursor])] {
            cursor += 1;
        }
        if bytes.get(cursor).is_none_or(u8::is_ascii) {
            if cursor > start {
                visit(&folded[start..cursor]);
            }
            cursor += 1;
            continue;
        }
        let rest = &folded[start..];
        let run_class = rest.chars().next().map_or(CharClass::Separator, classify_char);
        let run = &rest[..rest.find(|c| classify_char(c) != run_class).unwrap_or(rest.len())];
        match run_class {
            CharClass::Separator => {}
            CharClass::Letter => visit(run),
            CharClass::NGram(length) => {
                let starts = run.char_indices().map(|(offset, _)| offset);
                let ends = starts.clone().skip(length).chain([run.len()]);
                starts.zip(ends).for_each(|(ngram_start, ngram_end)| visit(&run[ngram_start..ngram_end]));
            }
        }
        cursor = start + run.len();
    }
}

pub fn tokenize(folded: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    for_each_token(folded, |token| tokens.push(token));
    tokens
}

/// Returns the span of each URL in `text`, starting at `://`.
pub fn find_urls(text: &str) -> impl Iterator<Item = Span> {
    let mut url_end = 0;
    memchr::memmem::find_iter(text.as_bytes(), "://").filter_map(move |start| {
        if start < url_end {
            return None;
        }
        let length =
            text[start..].bytes().take_while(|byte| byte.is_ascii_graphic() && !b")>]\"".contains(byte)).count();
        // The span must not end inside a token, as it would before a non-ASCII letter.
        let url = &text[start..start + length];
        let precedes_non_ascii = text[start + length..].starts_with(|c: char| !c.is_ascii());
        url_end = start
            + if precedes_non_ascii { url.trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len() } else { length };
        Some(Span::new(start, url_end))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_tokens(folded: &str, expected: &[&str]) {
        assert_eq!(tokenize(folded), expected);
    }

    #[track_caller]
    fn assert_urls(text: &str, expected: &[&str]) {
        assert_eq!(find_urls(text).map(|span| &text[span]).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn splits_at_whitespace_and_punctuation() {
        assert_tokens("snake_case, v2.0 (don't)", &["snake", "case", "v2", "0", "don", "t"]);
        assert_tokens("left—right", &["left", "right"]);
    }

    #[test]
    fn returns_no_tokens_for_text_without_letters() {
        assert_tokens("", &[]);
        assert_tokens(" -- 🙂 … ", &[]);
    }

    #[test]
    fn keeps_non_ascii_letters_and_combining_marks_in_a_token() {
        assert_tokens("smørbrød мир हिन्दी", &["smørbrød", "мир", "हिन्दी"]);
    }

    #[test]
    fn splits_unspaced_scripts_into_overlapping_ngrams() {
        assert_tokens("東京都庁", &["東京", "京都", "都庁"]);
        assert_tokens("ภาษา", &["ภาษ", "าษา"]);
    }

    #[test]
    fn ends_a_token_where_the_character_class_changes() {
        assert_tokens("rust言語2024", &["rust", "言語", "2024"]);
        assert_tokens("東京・大阪", &["東京", "大阪"]);
    }

    #[test]
    fn emits_a_run_shorter_than_an_ngram_as_a_fragment() {
        assert_tokens("猫", &["猫"]);
        assert!(is_fragment("猫"));
        assert!(!is_fragment("東京"));
        assert!(!is_fragment("a"));
    }

    #[test]
    fn ends_a_url_at_whitespace_or_a_closing_delimiter() {
        assert_urls("[a](https://a.example/x) http://b.example end", &["://a.example/x", "://b.example"]);
    }

    #[test]
    fn does_not_report_a_url_nested_in_another() {
        assert_urls("https://a.example/?to=https://b.example", &["://a.example/?to=https://b.example"]);
    }

    #[test]
    fn does_not_end_a_url_inside_a_token() {
        assert_urls("https://a.example/café", &["://a.example/"]);
    }
}
