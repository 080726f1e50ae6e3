//! Translates JavaScript regular expressions for the `regex` crate, whose matching time is linear.

use regex::{Regex, RegexBuilder};

use crate::limits::MAX_REGEX_BYTES;

/// Compiles `source`. The error states the cause and does not quote `source`.
pub fn compile(source: &str, ignore_case: bool) -> Result<Regex, String> {
    let mut builder = RegexBuilder::new(&RegexTranslator(source).translate());
    builder.case_insensitive(ignore_case).multi_line(true).crlf(true).size_limit(MAX_REGEX_BYTES);
    builder.build().map_err(|error| match &error {
        regex::Error::Syntax(text) => text.rsplit("error: ").next().unwrap_or(text).to_owned(),
        _ => "it is too large; lower its repeat counts".to_owned(),
    })
}

/// Returns the offset of the closing slash in `body`, the text after a literal's opening slash. A slash in a character
/// class does not close the literal.
pub fn find_literal_end(body: &str) -> Option<usize> {
    let (mut is_escaped, mut in_class) = (false, false);
    body.find(|c| {
        let is_unescaped = !is_escaped;
        is_escaped = is_unescaped && c == '\\';
        in_class = if is_unescaped && matches!(c, '[' | ']') { c == '[' } else { in_class };
        is_unescaped && !in_class && c == '/'
    })
}

enum Atom {
    Char(char),
    /// The value is in the crate's syntax. Unsupported constructs pass through, so that the crate reports them.
    Other(String),
}

impl Atom {
    fn into_pattern(self) -> String {
        match self {
            Atom::Char(c) => regex::escape(c.encode_utf8(&mut [0; 4])),
            Atom::Other(text) => text,
        }
    }
}

/// The field is the remaining source. It is parsed as without the `u` flag, except that `\p{…}` and `\u{…}` work.
struct RegexTranslator<'a>(&'a str);

impl RegexTranslator<'_> {
    fn next_if(&mut self, predicate: impl Fn(char) -> bool) -> Option<char> {
        let c = self.0.chars().next().filter(|&c| predicate(c))?;
        self.0 = &self.0[c.len_utf8()..];
        Some(c)
    }

    fn next(&mut self) -> Option<char> {
        self.next_if(|_| true)
    }

    fn skip_prefix(&mut self, start: &str) -> bool {
        self.0.strip_prefix(start).map(|rest| self.0 = rest).is_some()
    }

    fn translate(mut self) -> String {
        let mut translated = String::new();
        while let Some(c) = self.next() {
            match c {
                '\\' => translated += &self.parse_escape(false).into_pattern(),
                '[' => translated += &self.parse_class(),
                '{' if !self.is_at_count() => translated += r"\{",
                _ => translated.push(c),
            }
        }
        translated
    }

    /// Returns true if `2}`, `2,}` or `2,3}` follows. Otherwise the preceding `{` is a literal character.
    fn is_at_count(&self) -> bool {
        let is_digit = |c: char| c.is_ascii_digit();
        let rest = self.0.trim_start_matches(is_digit);
        self.0.starts_with(is_digit)
            && rest.strip_prefix(',').unwrap_or(rest).trim_start_matches(is_digit).starts_with('}')
    }

    /// Parses a class after its `[`. Classes do not nest and have no operators, and a `-` forms a range only between
    /// two characters.
    fn parse_class(&mut self) -> String {
        let is_negated = self.skip_prefix("^");
        if self.skip_prefix("]") {
            return if is_negated { r"[\s\S]" } else { r"[^\s\S]" }.to_owned();
        }
        let mut class = if is_negated { "[^" } else { "[" }.to_owned();
        while !self.skip_prefix("]") {
            let Some(first) = self.parse_class_member() else { return class };
            let last =
                if !self.0.starts_with("-]") && self.skip_prefix("-") { self.parse_class_member() } else { None };
            let dash = if matches!((&first, &last), (Atom::Char(_), Some(Atom::Char(_)))) { "-" } else { r"\-" };
            class += &first.into_pattern();
            class.extend(last.map(|last| dash.to_owned() + &last.into_pattern()));
        }
        class + "]"
    }

    fn parse_class_member(&mut self) -> Option<Atom> {
        self.next().map(|c| if c == '\\' { self.parse_escape(true) } else { Atom::Char(c) })
    }

    /// Parses an escape after its backslash. `\w`, `\d` and `\b` are ASCII-only, and an unknown letter is a literal.
    fn parse_escape(&mut self, in_class: bool) -> Atom {
        let raw_atom = |text: &str| Atom::Other(text.to_owned());
        let Some(c) = self.next() else { return raw_atom(r"\") };
        match c {
            'w' => raw_atom("[0-9A-Za-z_]"),
            'W' => raw_atom("[^0-9A-Za-z_]"),
            'd' => raw_atom("[0-9]"),
            'D' => raw_atom("[^0-9]"),
            'b' | 'B' if !in_class => raw_atom(&format!(r"(?-u:\{c})")),
            'b' => Atom::Char('\u{8}'),
            't' => Atom::Char('\t'),
            'n' => Atom::Char('\n'),
            'v' => Atom::Char('\u{b}'),
            'f' => Atom::Char('\u{c}'),
            'r' => Atom::Char('\r'),
            '0' if !self.0.starts_with(|next: char| next.is_ascii_digit()) => Atom::Char('\0'),
            'c' => match self.next_if(|next| next.is_ascii_alphabetic()) {
                Some(letter) => Atom::Char((letter as u8 % 32).into()),
                None => raw_atom(r"\c"),
            },
            'p' | 'P' | 'u' if self.skip_prefix("{") => {
                let body: String = std::iter::from_fn(|| self.next().filter(|&next| next != '}')).collect();
                let decoded = u32::from_str_radix(&body, 16).ok().filter(|_| c == 'u').and_then(char::from_u32);
                decoded.map_or_else(|| raw_atom(&format!(r"\{c}{{{body}}}")), Atom::Char)
            }
            'x' => self.parse_hex(2).unwrap_or(Atom::Char(c)),
            'u' => self.parse_hex(4).unwrap_or(Atom::Char(c)),
            's' | 'S' | 'k' | '0'..='9' => raw_atom(&format!(r"\{c}")),
            _ => Atom::Char(c),
        }
    }

    fn parse_hex(&mut self, length: usize) -> Option<Atom> {
        let digits = self.0.get(..length).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
        self.0 = &self.0[length..];
        let decoded = char::from_u32(u32::from_str_radix(digits, 16).ok()?);
        Some(decoded.map_or_else(|| Atom::Other(format!(r"\u{digits}")), Atom::Char))
    }
}
