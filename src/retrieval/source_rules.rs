//! Source rules declare which notes are authoritative for a kind of information, and which are demoted.

use super::split_words;
use crate::access::VaultView;
use crate::note::frontmatter::{as_items, format_value};
use crate::text::fold::{keys_equal, normalize_key};
use crate::vault::{File, path};

const RULES_NOTE_TITLE: &str = "Source rules";
const MAX_RULE_LINES: usize = 200;
pub const PLAN: &str = "plan";
pub const DECISIONS: &str = "decisions";
const DEMOTED: &str = "less";

struct BuiltinKind {
    name: &'static str,
    /// A question that contains one of these space-separated words asks for this kind.
    question_keywords: &'static str,
    /// A note is authoritative by default if its title or its directory's name has one of these words.
    name_keywords: &'static str,
}

const BUILTIN_KINDS: [BuiltinKind; 2] = [
    BuiltinKind {
        name: PLAN,
        question_keywords: "plan planned planning stand status next roadmap progress todo remain remaining \
            left nachste nachsten offen offene offenen stehen geplant",
        name_keywords: "plan roadmap status fahrplan projektplan",
    },
    BuiltinKind {
        name: DECISIONS,
        question_keywords: "why decide decided decision choose chose chosen drop dropped reason reject rejected \
            warum wieso weshalb entschieden entscheidung entscheidungen",
        name_keywords: "decisions decision adr adrs entscheidungen",
    },
];
const ARCHIVE_DIRECTORIES: [&str; 7] = ["archive", "archives", "archived", "archiv", "old", "superseded", "deprecated"];
const OUTDATED_STATUSES: [&str; 6] = ["superseded", "archived", "deprecated", "obsolete", "outdated", "veraltet"];

/// The rules are parsed from lines such as `plan: implementation_plan.md` and `less: Drafts, status: idea`.
#[derive(Default)]
pub struct SourceRules(Vec<Rule>);

struct Rule {
    kind: String,
    /// The rule applies only to notes under this directory.
    directory: String,
    /// The pattern is a name, a path suffix, a directory or `property: value`. `*` matches any text.
    pattern: String,
}

fn equals_ignoring_plural(left: &str, right: &str) -> bool {
    left.trim_end_matches('s') == right.trim_end_matches('s')
}

impl SourceRules {
    /// Loads the rules from the settings, and from each rules note. A note's rules apply to its directory.
    pub fn load(view: VaultView) -> SourceRules {
        let mut rules = SourceRules::default();
        rules.add_rules(view.preferences().source_rules.as_deref().unwrap_or(""), "");
        for file in view.find_by_name(RULES_NOTE_TITLE) {
            rules.add_rules(file.note().map_or("", |note| note.text()), path::parent(&file.path));
        }
        rules
    }

    fn add_rules(&mut self, text: &str, directory: &str) {
        let mut kind = String::new();
        for line in text.lines().take(MAX_RULE_LINES) {
            let item = line.trim().trim_start_matches(['-', '*', ' ']);
            // An indented item continues the preceding kind, as in a YAML list.
            let patterns = if line.starts_with([' ', '\t']) {
                item
            } else {
                let Some((name, patterns)) = item.split_once(':') else { continue };
                kind = split_words(name).join(" ");
                if let Some(builtin) = BUILTIN_KINDS.iter().find(|builtin| equals_ignoring_plural(builtin.name, &kind))
                {
                    kind = builtin.name.to_owned();
                }
                patterns
            };
            let patterns = patterns
                .split(',')
                .map(|pattern| pattern.trim_matches([' ', '[', ']', '"', '\'', '`', '/', ':']))
                .filter(|pattern| !pattern.is_empty());
            self.0.extend(patterns.map(|pattern| Rule {
                kind: kind.clone(),
                directory: directory.to_owned(),
                pattern: normalize_key(path::without_md(pattern)).into_owned(),
            }));
        }
    }

    fn find_applicable_rules<'a>(&'a self, kind: &'a str, file: &'a File) -> impl Iterator<Item = &'a Rule> {
        self.0.iter().filter(move |rule| rule.kind == kind && path::is_within(&file.path, &rule.directory))
    }

    /// Returns the sorted kinds whose keywords occur in `question_words`.
    pub fn find_requested_kinds(&self, question_words: &[String]) -> Vec<&str> {
        let has_keyword = |keywords: &str| {
            keywords.split(' ').any(|keyword| question_words.iter().any(|word| equals_ignoring_plural(word, keyword)))
        };
        let builtin_kinds =
            BUILTIN_KINDS.iter().filter(|builtin| has_keyword(builtin.question_keywords)).map(|builtin| builtin.name);
        let custom_kinds = self
            .0
            .iter()
            .map(|rule| rule.kind.as_str())
            .filter(|kind| *kind != DEMOTED && !kind.is_empty() && has_keyword(kind));
        let mut kinds: Vec<&str> = builtin_kinds.chain(custom_kinds).collect();
        kinds.sort_unstable();
        kinds.dedup();
        kinds
    }

    /// Returns true if `file` is authoritative for `kind`. Configured rules for `kind` override the built-in keywords.
    pub fn is_authoritative(&self, kind: &str, file: &File) -> bool {
        if self.find_applicable_rules(kind, file).next().is_some() {
            return self.find_applicable_rules(kind, file).any(|rule| rule.matches_file(file));
        }
        let Some(builtin) = BUILTIN_KINDS.iter().find(|builtin| builtin.name == kind) else { return false };
        let title_words = split_words(file.title());
        let directory_words = split_words(path::name(path::parent(&file.path)));
        let mut keywords = builtin.name_keywords.split(' ');
        keywords.any(|keyword| title_words.iter().any(|word| word == keyword) || directory_words == [keyword])
    }

    /// Returns true if `file` is archived, is marked as outdated, or matches a `less` rule.
    pub fn is_demoted(&self, file: &File) -> bool {
        let get_property = |name| file.note().and_then(|note| note.frontmatter.get(name));
        let is_archive = |directory| match &split_words(path::name(directory))[..] {
            [word] | [_, word] => ARCHIVE_DIRECTORIES.contains(&word.as_str()),
            _ => false,
        };
        path::ancestors(&file.path).any(is_archive)
            || get_property("status").into_iter().flat_map(as_items).any(|status| {
                OUTDATED_STATUSES.iter().any(|prefix| normalize_key(&format_value(status)).starts_with(prefix))
            })
            || get_property("archived").is_some_and(|value| *value == true)
            || get_property("superseded_by").is_some_and(|value| !value.is_null())
            || self.find_applicable_rules(DEMOTED, file).any(|rule| rule.matches_file(file))
    }
}

impl Rule {
    fn matches_file(&self, file: &File) -> bool {
        if let Some((name, expected)) = self.pattern.split_once(':') {
            let values = file.note().and_then(|note| note.frontmatter.get(name.trim())).into_iter().flat_map(as_items);
            return values.map(format_value).any(|value| keys_equal(&value, expected.trim()));
        }
        let delimited_path = format!("/{}/", path::without_md(&file.key));
        let mut remainder = delimited_path.as_str();
        for literal in format!("/{}/", self.pattern).split('*') {
            let Some(offset) = remainder.find(literal) else { return false };
            remainder = &remainder[offset + literal.len()..];
        }
        true
    }
}
