//! Builds the owner's reports about a rule.

use serde::Serialize;
use tsify::Tsify;

use super::rule::{Scan, TrackedRule};
use crate::access::path_rules::Patterns;
use crate::text::fold::normalize_key;
use crate::text::fuzzy::find_closest;
use crate::vault::path;

/// At most this many renamed paths are reported for one rule.
const MAX_REPORTED_PATHS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum RuleReportKind {
    /// The rule matches no file or directory.
    Unmatched,
    /// The rule also covers a renamed or copied path.
    Renamed,
    /// The rule covers the whole vault, because its tracking data was lost.
    Lost,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct RuleReport {
    pub kind: RuleReportKind,
    pub rule: String,
    pub message: String,
    /// Passing this value to `release_path` ends the reported state.
    #[tsify(optional)]
    pub release_target: Option<String>,
}

impl TrackedRule {
    /// Returns `None` if the rule is neither lost nor unmatched.
    pub(super) fn get_problem(&self) -> Option<RuleReportKind> {
        let is_unmatched = self.is_initialized && !self.has_match && !self.id.text.trim().is_empty();
        if self.record.is_lost { Some(RuleReportKind::Lost) } else { is_unmatched.then_some(RuleReportKind::Unmatched) }
    }

    pub(super) fn describe_problem(&self, scan: Scan) -> Option<RuleReport> {
        let kind = self.get_problem()?;
        let rule = &self.id.text;
        let message = match kind {
            RuleReportKind::Lost => format!(
                "The tracking data of the folder rule \"{rule}\" is lost and the rule matches nothing, so its notes \
                 cannot be located. It covers the whole vault until it is corrected or released."
            ),
            _ => format!("The folder rule \"{rule}\" matches nothing.{}", suggest_paths(scan, rule)),
        };
        let release_target = (kind == RuleReportKind::Lost).then(|| rule.clone());
        Some(RuleReport { kind, rule: rule.clone(), message, release_target })
    }

    /// Returns the existing paths that the rule covers only because of a rename or a copy.
    pub(super) fn list_renamed_paths(&self, scan: Scan) -> Vec<String> {
        let aliases = self.record.directories.iter().filter(|directory| {
            let pattern = directory.format_pattern();
            directory.is_renamed && self.aliases.contains(&pattern) && scan.vault.has_directory(&directory.path) && {
                let patterns = Patterns::new(&[pattern], self.id.is_restricting);
                directory.suffix.is_empty()
                    || scan.vault.list_files(&directory.path).any(|file| patterns.covers(&file.key))
            }
        });
        let files = self.list_moved_files().filter(|path| scan.vault.get_by_path(path).is_some()).map(String::from);
        let mut paths: Vec<String> = aliases.map(|directory| directory.format_pattern()).chain(files).collect();
        paths.sort_unstable();
        paths.dedup();
        paths
    }

    pub(super) fn describe_renames(&self, scan: Scan) -> Vec<RuleReport> {
        let build_report = |path: String| RuleReport {
            kind: RuleReportKind::Renamed,
            rule: self.id.text.clone(),
            message: self.format_rename_message(std::slice::from_ref(&path)),
            release_target: self.id.is_restricting.then_some(path),
        };
        self.list_renamed_paths(scan).into_iter().take(MAX_REPORTED_PATHS).map(build_report).collect()
    }

    /// `paths` must not be empty.
    pub(super) fn format_rename_message(&self, paths: &[String]) -> String {
        let overflow_suffix = if paths.len() > 1 { format!(" and {} more", paths.len() - 1) } else { String::new() };
        format!(
            "After a rename or copy, the folder rule \"{}\" also covers \"{}\"{overflow_suffix}.",
            self.id.text, paths[0]
        )
    }
}

/// Returns a hint that lists the paths similar to `rule`, or to each of its comma-separated parts.
fn suggest_paths(scan: Scan, rule: &str) -> String {
    let list_file_paths = || scan.vault.list_files("").map(|file| &*file.path);
    let mut suggestions: Vec<String> = Vec::new();
    for part in rule.split([',', ';']) {
        let name = part.trim().rsplit(['/', '\\']).find(|name| !name.is_empty() && !name.contains('*')).unwrap_or("");
        let paths = scan.vault.list_directories("").chain(list_file_paths());
        let similar_paths =
            find_closest(path::without_md(name), paths.map(|path| (path::name(path::without_md(path)), path)));
        suggestions.extend(similar_paths.into_iter().take(3).map(|path| format!("\"{path}\"")));
    }
    suggestions.dedup_by(|a, b| normalize_key(a) == normalize_key(b));
    let mut hint = String::new();
    if !suggestions.is_empty() {
        hint += &format!(" Similar paths: {}.", suggestions.join(", "));
    }
    if rule.contains(',') && !rule.contains('{') {
        hint += " A comma does not separate rules: give each path as its own rule.";
    }
    hint
}
