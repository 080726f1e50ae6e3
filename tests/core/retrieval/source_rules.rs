//! Tests of the source rules that boost or penalize a note.

use super::{get_context, get_source_paths};
use crate::support::{test, *};

/// Asserts that `expected_path` ranks above a shorter note with the same terms.
#[track_caller]
fn assert_ranked_first(
    expected_path: &str,
    extra_files: &[(&str, &str)],
    setting: &str,
    question: &str,
    expected_reason: &str,
) {
    let files = [("P/Chat.md", "The tunnel is slow."), (expected_path, "The tunnel is far too slow.")];
    let mut vault = Vault::new(&[&files, extra_files].concat());
    vault.caller.preferences.source_rules = Some(setting.into());
    let reply = get_context(&vault, question);
    assert_eq!(get_source_paths(&reply)[0], expected_path);
    assert!(reply.get_column("sources", "why")[0].starts_with(expected_reason), "{}", reply.json);
}

/// Asserts that the note at `path` is marked as outdated and ranks below a current note.
#[track_caller]
fn assert_ranked_lower(path: &str, properties: &str, setting: &str) {
    let mut vault = Vault::new(&[(path, &format!("---\n{properties}\n---\nThe tunnel is up."))]);
    vault.caller.preferences.source_rules = Some(setting.into());
    get_context(&vault, "tunnel").assert_fields(json!({ "sources": [{ "why": "outdated; tunnel" }] }));
    vault.write_externally("Now.md", "The tunnel is down since the storm last week.");
    assert_eq!(get_source_paths(&get_context(&vault, "tunnel"))[0], "Now.md");
}

const DECISION_QUESTION: &str = "why the tunnel?";

cases! {
    boosts_decisions_by_file_name: assert_ranked_first("P/Decisions.md", &[], "", DECISION_QUESTION, "owns the decisions");
    boosts_decisions_by_directory: assert_ranked_first("P/ADR/0001.md", &[], "", DECISION_QUESTION, "owns the decisions");
    reads_rule_from_setting: assert_ranked_first("P/Log.md", &[], "decisions: Log.md", DECISION_QUESTION, "owns the decisions");
    accepts_singular_rule_kind: assert_ranked_first("P/Log.md", &[], "Decision: Log", DECISION_QUESTION, "owns the decisions");
    rule_supports_wildcard: assert_ranked_first("P/Log 2027.md", &[], "decisions: Log *", DECISION_QUESTION, "owns the decisions");
    reads_rule_from_note: assert_ranked_first("P/Log.md", &[("P/Source rules.md", "- decisions: [[Log]]")], "", DECISION_QUESTION, "owns the decisions");
    reads_rule_from_list_property:
        assert_ranked_first("P/Log.md", &[("Source rules.md", "---\ndecisions:\n  - \"[[Log]]\"\n---\n")], "", DECISION_QUESTION, "owns the decisions");
    supports_custom_rule_kind: assert_ranked_first("P/Sheet.md", &[], "tunnels: Sheet", "is the tunnel slow?", "owns the tunnels");
    penalizes_archived_note: assert_ranked_lower("4 Archive/A.md", "a: b", "");
    penalizes_superseded_note: assert_ranked_lower("A.md", "status: Superseded", "");
    penalizes_configured_directory: assert_ranked_lower("Drafts/A.md", "a: b", "less: Drafts/, status: idea");
    penalizes_configured_property: assert_ranked_lower("A.md", "status: idea", "less: Drafts/, status: idea");
}

#[test]
fn rules_note_applies_only_to_its_directory() {
    let vault = Vault::new(&[("P/Source rules.md", "less: Log"), ("Q/Log.md", "tunnel")]);
    assert_eq!(get_context(&vault, "tunnel").get_column("sources", "why"), ["tunnel"]);
}

#[test]
fn keyword_prefix_does_not_trigger_plan_boost() {
    let vault = Vault::new(&[("Projects/P/Plan.md", "- [ ] Dig"), ("Projects/P/Bed.md", "Standard plants.")]);
    assert_eq!(get_source_paths(&get_context(&vault, "standard plants")), ["Projects/P/Bed.md"]);
}
