//! Compiles the path rules of a grant. They fail closed: they ignore letter case and Unicode form, and a rule that
//! matches a directory covers all its descendants.

use std::cell::RefCell;
use std::rc::Rc;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::Grant;
use crate::text::fold::normalize_key;
use crate::vault::{FileId, Vault, path};

pub struct PathRules {
    /// These are the grant's allow, deny and read-only lists.
    sources: [Vec<String>; 3],
    /// `None` allows every path.
    allow: Option<Patterns>,
    deny: Patterns,
    read_only: Patterns,
    denied_keys: FxHashSet<Rc<str>>,
    read_only_keys: FxHashSet<Rc<str>>,
    /// The cache stores the visibility of each file by id, with the `paths_revision` for which it is valid.
    visibility_cache: RefCell<(u64, Vec<Option<bool>>)>,
}

/// Lists the patterns and files that one list of a grant covers, including renamed paths.
#[derive(Default)]
pub(super) struct Coverage {
    pub patterns: Vec<String>,
    /// These keys name single files, and are never interpreted as patterns.
    pub file_keys: FxHashSet<Rc<str>>,
}

pub(super) struct Patterns(Vec<Pattern>);

struct Pattern {
    /// The rule is also matched literally, because a directory name may contain glob characters.
    literal: String,
    glob: Option<Regex>,
    /// If true, the pattern does not match a note that has the directory's name.
    is_directory_only: bool,
}

impl Patterns {
    /// Compiles `rules`. An ambiguous rule gets its widest interpretation if `is_restricting` is true, else its
    /// narrowest.
    pub fn new(rules: &[String], is_restricting: bool) -> Patterns {
        // A leading or trailing space may be a typo or part of a directory name, so both variants are compiled.
        let variants = rules.iter().filter(|rule| !rule.trim().is_empty()).flat_map(|rule| [rule, rule.trim()]);
        let mut variants: Vec<String> = variants.map(|rule| normalize_key(rule).replace('\\', "/")).collect();
        variants.dedup();
        Patterns(variants.iter().map(|rule| Pattern::new(rule, is_restricting)).collect())
    }

    pub fn covers(&self, key: &str) -> bool {
        self.0.iter().any(|pattern| pattern.covers(key))
    }
}

impl Pattern {
    fn new(rule: &str, is_restricting: bool) -> Pattern {
        let mut components: Vec<&str> = rule.split('/').filter(|component| !matches!(*component, "" | ".")).collect();
        let is_unanchored = is_restricting && components.len() == 1 && rule.contains(['*', '?']);
        let is_wildcard = |component: &mut &str| matches!(*component, "*" | "**");
        let has_wildcard_suffix = components.pop_if(is_wildcard).is_some();
        let is_directory_only = (has_wildcard_suffix || rule.ends_with('/')) && !is_restricting;
        while is_restricting && components.pop_if(is_wildcard).is_some() {}
        let literal = components.join("/");
        let glob = literal.contains(['*', '?', '[', '{']).then(|| {
            Regex::new(&format!("(?s)^{}{}$", if is_unanchored { "(?:.*/)?" } else { "" }, translate_glob(&literal)))
        });
        // A restricting pattern that is too large to compile covers the whole vault.
        let literal = if is_restricting && matches!(glob, Some(Err(_))) { String::new() } else { literal };
        Pattern { literal, glob: glob.and_then(Result::ok), is_directory_only }
    }

    fn covers(&self, key: &str) -> bool {
        if path::is_within(key, &self.literal) {
            return true;
        }
        let matches_glob = |candidate: &str| self.glob.as_ref().is_some_and(|glob| glob.is_match(candidate));
        if !self.is_directory_only {
            let matches_note = key.strip_suffix(".md").is_some_and(|stem| stem == self.literal || matches_glob(stem));
            if matches_note || matches_glob(key) {
                return true;
            }
        }
        self.glob.is_some() && path::ancestors(key).any(matches_glob)
    }
}

/// Splits `rule` after each path component, into that prefix and the rest with its leading slash.
pub(super) fn split_rule(rule: &str) -> Vec<(String, String)> {
    let mut splits = Vec::new();
    for variant in [rule, rule.trim()] {
        let components: Vec<&str> =
            variant.split(['/', '\\']).filter(|component| !matches!(*component, "" | ".")).collect();
        let trailing_slash = if variant.ends_with(['/', '\\']) { "/" } else { "" };
        for length in 1..=components.len() {
            let suffix: String =
                components[length..].iter().flat_map(|component| ["/", component]).chain([trailing_slash]).collect();
            splits.push((components[..length].join("/"), suffix));
        }
    }
    splits.sort_unstable();
    splits.dedup();
    splits
}

/// Translates `glob` to a regex. Brackets and braces also match themselves, as in `Taxes [2026]/*.pdf`.
fn translate_glob(glob: &str) -> String {
    let mut regex = String::new();
    let mut rest = glob;
    while let Some(first_char) = rest.chars().next() {
        let find_group =
            |closing_char: char| rest.find(closing_char).filter(|&end| end > 1).map(|end| (&rest[1..end], end + 1));
        let (fragment, length) = match first_char {
            '*' if rest.starts_with("**/") => ("(?:.*/)?".to_owned(), 3),
            '*' => ("[^/]*".to_owned(), 1),
            '?' => ("[^/]".to_owned(), 1),
            '{' if let Some((content, length)) = find_group('}') => {
                let alternatives: Vec<String> = content.split(',').map(translate_glob).collect();
                (format!("(?:{}|{})", regex::escape(&rest[..length]), alternatives.join("|")), length)
            }
            '[' if let Some((content, length)) = find_group(']') => {
                let class = translate_class(content).map_or(String::new(), |class| format!("|{class}"));
                (format!("(?:{}{class})", regex::escape(&rest[..length])), length)
            }
            _ => (regex::escape(&rest[..first_char.len_utf8()]), first_char.len_utf8()),
        };
        regex += &fragment;
        rest = &rest[length..];
    }
    regex
}

/// Translates a character class. Returns `None` if `content` is invalid, such as `2026-01` with its descending range.
fn translate_class(content: &str) -> Option<String> {
    let (negation, members) = content.strip_prefix(['!', '^']).map_or(("", content), |members| ("^/", members));
    let class = format!("[{negation}{}]", regex::escape(members).replace("\\-", "-"));
    Regex::new(&class).is_ok().then_some(class)
}

impl PathRules {
    pub(super) fn new(grant: &Grant, [allow, deny, read_only]: [Coverage; 3]) -> PathRules {
        PathRules {
            sources: [&grant.allow, &grant.deny, &grant.read_only].map(Vec::clone),
            allow: (!grant.allow.is_empty()).then(|| Patterns::new(&allow.patterns, false)),
            deny: Patterns::new(&deny.patterns, true),
            read_only: Patterns::new(&read_only.patterns, true),
            denied_keys: deny.file_keys,
            read_only_keys: read_only.file_keys,
            visibility_cache: RefCell::default(),
        }
    }

    pub fn matches_grant(&self, grant: &Grant) -> bool {
        self.sources.each_ref() == [&grant.allow, &grant.deny, &grant.read_only]
    }

    pub fn has_visibility_rules(&self) -> bool {
        self.allow.is_some() || !self.deny.0.is_empty()
    }

    pub fn denies(&self, path: &str) -> bool {
        self.denies_key(&normalize_key(path))
    }

    fn denies_key(&self, key: &str) -> bool {
        self.deny.covers(key) || self.denied_keys.contains(key)
    }

    pub fn is_visible(&self, path: &str) -> bool {
        let key = normalize_key(path);
        self.allow.as_ref().is_none_or(|allow| allow.covers(&key)) && !self.denies_key(&key)
    }

    pub fn is_writable(&self, path: &str) -> bool {
        self.is_visible(path) && !self.is_read_only(path)
    }

    pub fn is_read_only(&self, path: &str) -> bool {
        let key = normalize_key(path);
        self.read_only.covers(&key) || self.read_only_keys.contains(&*key)
    }

    /// Returns true if a deny rule names a path in `directory`, whether or not that path exists.
    pub fn denies_descendant(&self, directory: &str) -> bool {
        let directory = normalize_key(directory);
        self.deny.0.iter().any(|rule| path::is_within(&rule.literal, &directory))
    }

    /// Returns true if an allow rule names a path in `directory`.
    pub fn has_allowed_descendant(&self, directory: &str) -> bool {
        self.allow
            .iter()
            .flat_map(|allow| &allow.0)
            .any(|rule| path::is_within(&rule.literal, &normalize_key(directory)))
    }

    /// Returns true if the file `id` is visible. The result is cached, because a search checks every file.
    pub fn is_file_visible(&self, id: FileId, vault: &Vault) -> bool {
        let (revision, visibility_cache) = &mut *self.visibility_cache.borrow_mut();
        if *revision != vault.paths_revision {
            *revision = vault.paths_revision;
            visibility_cache.clear();
        }
        if visibility_cache.len() <= id.index() {
            visibility_cache.resize(id.index() + 1, None);
        }
        *visibility_cache[id.index()]
            .get_or_insert_with(|| vault.get(id).is_some_and(|file| self.is_visible(&file.key)))
    }
}

#[cfg(test)]
mod tests {
    use super::{Patterns, split_rule};
    use crate::text::fold::normalize_key;

    const RESTRICTING: bool = true;
    const ALLOWING: bool = false;

    #[track_caller]
    fn assert_coverage(rule: &str, is_restricting: bool, covered_paths: &[&str], uncovered_paths: &[&str]) {
        let patterns = Patterns::new(&[rule.to_owned()], is_restricting);
        for path in covered_paths {
            assert!(patterns.covers(&normalize_key(path)), "{rule:?} must cover {path:?}");
        }
        for path in uncovered_paths {
            assert!(!patterns.covers(&normalize_key(path)), "{rule:?} must not cover {path:?}");
        }
    }

    #[test]
    fn literal_rule_covers_descendants_and_the_note_of_that_name() {
        assert_coverage("Private", ALLOWING, &["private/a/b.md", "PRIVATE.md"], &["Private2/a.md", "A/Private/b.md"]);
        assert_coverage("Cafe\u{301}\\Menu", RESTRICTING, &["Caf\u{e9}/Menu/a.md"], &["Caf\u{e9}/a.md"]);
    }

    #[test]
    fn directory_suffix_excludes_the_note_only_from_an_allow_rule() {
        for rule in ["Work/", "Work/*", "Work/**"] {
            assert_coverage(rule, ALLOWING, &["Work/a/b.md"], &["Work.md"]);
            assert_coverage(rule, RESTRICTING, &["Work/a/b.md", "Work.md"], &["Workshop.md"]);
        }
    }

    #[test]
    fn single_component_glob_is_unanchored_only_in_a_restricting_rule() {
        assert_coverage("*.pdf", RESTRICTING, &["a.pdf", "A/B/c.pdf"], &["a.md"]);
        assert_coverage("*.pdf", ALLOWING, &["a.pdf"], &["A/B/c.pdf"]);
    }

    #[test]
    fn only_a_double_star_matches_across_separators() {
        assert_coverage("A/*/Secret", RESTRICTING, &["A/B/Secret/c.md"], &["A/Secret/c.md", "A/B/C/Secret/c.md"]);
        assert_coverage("A/**/Secret", RESTRICTING, &["A/Secret/c.md", "A/B/C/Secret/c.md"], &["B/Secret/c.md"]);
        assert_coverage("A?B", ALLOWING, &["A-B/c.md"], &["A/B/c.md", "AB/c.md"]);
    }

    #[test]
    fn brackets_and_braces_match_as_patterns_and_literally() {
        assert_coverage("{A,B}/*.pdf", ALLOWING, &["A/c.pdf", "B/c.pdf", "{A,B}/c.pdf"], &["C/c.pdf"]);
        assert_coverage("Q[1-3]/*.pdf", ALLOWING, &["Q2/c.pdf", "Q[1-3]/c.pdf"], &["Q4/c.pdf"]);
        assert_coverage("Q[!1]", ALLOWING, &["Q2/c.md"], &["Q1/c.md"]);
        assert_coverage("Log [2026-01]/*.pdf", ALLOWING, &["Log [2026-01]/c.pdf"], &["Log 2/c.pdf"]);
    }

    #[test]
    fn blank_rule_covers_nothing() {
        assert_coverage("  ", RESTRICTING, &[], &["a.md"]);
    }

    #[test]
    fn rule_splits_after_each_component() {
        assert_eq!(split_rule("./A/B/"), [("A".to_owned(), "/B/".to_owned()), ("A/B".to_owned(), "/".to_owned())]);
    }
}
