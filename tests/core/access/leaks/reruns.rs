//! Runs every command with a clock that advances at each reading, on the calls that the leak tests generate.

use vaultwright::Grant;

use super::{create_vault, generate_calls, list_commands};
use crate::support::{test, *};

const MAX_CALLS_PER_COMMAND: usize = 4;

/// Returns the error code of `call`, and how many actions it performed and files it left.
fn run_call(grant: &Grant, call: &Value, clock_step_ms: f64) -> (Value, usize, usize) {
    let vault = create_vault(false, grant);
    vault.host.set_clock_step(clock_step_ms);
    let error_code = vault.call_confirmed("run_command", call.clone()).json["error"].take();
    (error_code, vault.host.app_actions().len() + vault.host.spawned_arguments().len(), vault.take_snapshot().len())
}

#[test]
fn advancing_clock_changes_no_outcome_and_repeats_no_action() {
    let grant = Grant { allow_dangerous: true, ..Grant::default() };
    let mut total_action_count = 0;
    for (command, arguments) in list_commands(&grant) {
        for call in generate_calls(&command, &arguments).iter().take(MAX_CALLS_PER_COMMAND) {
            let outcome = run_call(&grant, call, 1.0);
            assert_eq!(outcome, run_call(&grant, call, 0.0), "{call}");
            assert!(outcome.1 <= 1, "{call} performed {} actions", outcome.1);
            total_action_count += outcome.1;
        }
    }
    assert!(total_action_count > 0);
}
