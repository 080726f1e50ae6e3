//! Tests of flashcards, summaries and the study planner.

mod card_text;
mod cards;
mod course_notes;
mod decks_reader;
mod lerntracker;
mod random_plans;
mod summaries;

use vaultwright::host::EngineOptions;

use crate::support::*;

const DATA_PATH: &str = ".obsidian/plugins/lerntracker/data.json";
const PLAN_COMMAND: &str = "generate_study_plan";

fn reopen_in_german(vault: Vault) -> Vault {
    Vault::open(&vault.host, EngineOptions { language: "de".into(), ..Vault::default_options() })
}

/// Asserts that command `name` succeeds without modifying the file system.
#[track_caller]
fn assert_no_write(vault: &Vault, name: &str, arguments: Value) -> Reply {
    let before = vault.take_snapshot();
    let reply = vault.run(name, arguments);
    assert_eq!(vault.take_snapshot(), before);
    reply
}
