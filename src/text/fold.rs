//! Two levels of normalization. [`normalize_key`] removes differences of letter case and Unicode form, for names.
//! [`fold`] also removes accents, for search.

use std::borrow::Cow;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};
use unicode_normalization::{UnicodeNormalization, is_nfc};

pub fn normalize_key(text: &str) -> Cow<'_, str> {
    if !text.is_ascii() {
        let lower: String = text.chars().flat_map(char::to_lowercase).map(normalize_letter).collect();
        return Cow::Owned(if is_nfc(&lower) { lower } else { lower.nfc().collect() });
    }
    if text.bytes().any(|byte| byte.is_ascii_uppercase()) { text.to_ascii_lowercase().into() } else { text.into() }
}

/// Replaces a no-break space with a space, as Obsidian does in file names.
pub fn normalize_space(c: char) -> char {
    if matches!(c, '\u{a0}' | '\u{202f}') { ' ' } else { c }
}

/// Maps the final sigma to the medial one, since both are the lower case of `Σ`.
fn normalize_letter(c: char) -> char {
    if c == 'ς' { 'σ' } else { normalize_space(c) }
}

pub fn keys_equal(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() { a.eq_ignore_ascii_case(b) } else { normalize_key(a) == normalize_key(b) }
}

pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    fold_into(text, &mut folded);
    folded
}

/// Appends the folded `text` to `output`. Line numbers are preserved; byte offsets are not.
pub fn fold_into(text: &str, output: &mut String) {
    let start = output.len();
    let mut rest = text;
    while !rest.is_empty() {
        let (ascii, tail) = rest.split_at(measure_ascii_prefix(rest.as_bytes()));
        output.push_str(ascii);
        let (other, tail) = tail.split_at(tail.bytes().position(|byte| byte.is_ascii()).unwrap_or(tail.len()));
        other.chars().for_each(|c| fold_char(c, output));
        rest = tail;
    }
    output[start..].make_ascii_lowercase();
}

/// Maps `offset` in `folded` to the corresponding offset in `text`.
pub fn to_unfolded_offset(text: &str, folded: &str, offset: usize) -> usize {
    let folded_start = super::find_line_start(folded, offset);
    let lines_above = memchr::memchr_iter(b'\n', &folded.as_bytes()[..folded_start]).count();
    let line_ends = || memchr::memchr_iter(b'\n', text.as_bytes());
    let start = lines_above.checked_sub(1).and_then(|line| line_ends().nth(line)).map_or(0, |end| end + 1);
    // ASCII keeps its length, so only what follows it is folded again.
    let column = offset - folded_start;
    let skipped = measure_ascii_prefix(&text.as_bytes()[start..text.len().min(start + column)]);
    let mut refolded = String::new();
    let match_position = text[start + skipped..].char_indices().find(|&(_, c)| {
        let is_at_column = skipped + refolded.len() >= column;
        if c.is_ascii() {
            refolded.push(c)
        } else {
            fold_char(c, &mut refolded)
        };
        is_at_column
    });
    match_position.map_or(text.len(), |(index, _)| start + skipped + index)
}

fn measure_ascii_prefix(bytes: &[u8]) -> usize {
    let chunked_length = bytes.chunks_exact(16).take_while(|chunk| chunk.is_ascii()).count() * 16;
    chunked_length + bytes[chunked_length..].iter().take_while(|byte| byte.is_ascii()).count()
}

fn fold_char(c: char, output: &mut String) {
    match c {
        'а'..='я' | '\u{4e00}'..='\u{9fff}' | '\u{e00}'..='\u{e7f}' | '\u{ac00}'..='\u{d7a3}' => output.push(c),
        // `Й` is a separate letter in Russian, not an accented one.
        'Й' => output.push('й'),
        '\u{306}' if output.ends_with('и') => {
            output.pop();
            output.push('й');
        }
        // NFKD would expand `™` to letters, which would join the preceding word.
        '™' => output.push(c),
        _ => decompose_compatible(c, |part| part.to_lowercase().for_each(|lower| push_base(lower, output))),
    }
}

fn push_base(c: char, output: &mut String) {
    match c {
        // Accents, Hebrew points, Arabic vowels, the tatweel, the soft hyphen and the emoji selector are dropped.
        '\u{300}'..='\u{36f}' | '\u{64b}'..='\u{65f}' | '\u{670}' | '\u{640}' | '\u{ad}' | '\u{fe0f}' => {}
        '\u{591}'..='\u{5c7}' if is_combining_mark(c) => {}
        // Voiced kana and Hangul syllables are recomposed, since their components distinguish words.
        '\u{3099}' | '\u{309a}' | '\u{1160}'..='\u{11ff}' => {
            match output.chars().next_back().and_then(|last| unicode_normalization::char::compose(last, c)) {
                Some(composed) => {
                    output.pop();
                    output.push(composed);
                }
                None => output.push(c),
            }
        }
        'ß' => output.push_str("ss"),
        'æ' => output.push_str("ae"),
        'œ' => output.push_str("oe"),
        'ø' => output.push('o'),
        'ł' => output.push('l'),
        'đ' => output.push('d'),
        'ı' => output.push('i'),
        'ς' => output.push('σ'),
        '‘' | '’' => output.push('\''),
        _ => output.push(c),
    }
}
