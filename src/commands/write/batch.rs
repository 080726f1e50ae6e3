//! Applies several write commands as one atomic change.

use serde_json::Map;

use crate::commands::prelude::*;
use crate::error::CallError;
use crate::framework::call::Call;
use crate::framework::table::CommandTable;
use crate::limits::MAX_BATCH_STEPS;

const MAX_LISTED_STEPS: usize = 100;

#[derive(Deserialize, JsonSchema)]
struct BatchStep {
    command: String,
    params: Map<String, Value>,
}

#[derive(Deserialize, JsonSchema)]
pub struct ApplyChanges {
    steps: Vec<BatchStep>,
}

#[derive(Serialize)]
pub struct ApplyChangesOutput {
    total: usize,
    steps: Vec<StepSummary>,
}

impl Output for ApplyChangesOutput {}

#[derive(Serialize)]
struct StepSummary {
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<String>,
}

impl StepSummary {
    /// Reads the version from `view`, because a later step may have changed the note again.
    fn new(view: VaultView, path: Option<String>) -> StepSummary {
        let note = path.as_deref().and_then(|path| view.get_file(path)?.note());
        StepSummary { version: note.map(|note| note.version()), path }
    }
}

/// Identifies a step in error messages. `number` starts at 1.
#[derive(Default)]
struct StepLabel {
    number: usize,
    command: String,
}

impl StepLabel {
    fn annotate_error(&self, mut error: CallError) -> CallError {
        let command = truncate_with_ellipsis(&self.command, 40);
        error.message = format!("Step {} ({command}): {}", self.number, error.message);
        error.with_detail("step", self.number)
    }
}

/// Runs the steps as one change. Each step raises the tier of the change to that of its command.
pub fn apply_changes(
    arguments: ApplyChanges,
    writer: &mut VaultWriter,
    table: CommandTable,
) -> Result<ApplyChangesOutput> {
    let step_count = arguments.steps.len();
    if !(1..=MAX_BATCH_STEPS).contains(&step_count) {
        fail!(InvalidArgument, "`steps` has {step_count} items; it must have from 1 to {MAX_BATCH_STEPS}.");
    }
    writer.start_merging();
    let mut step_paths = Vec::new();
    // An error in a deferred edit is attributed to the last step that ran before the edit was applied.
    let mut previous_label = StepLabel::default();
    for (step, number) in arguments.steps.into_iter().zip(1..) {
        let label = StepLabel { number, command: step.command };
        let call = Call::new(table, &label.command, step.params.into());
        let deferral = call.as_ref().ok().and_then(Call::deferral);
        writer.set_deferral(deferral).map_err(|error| previous_label.annotate_error(error))?;
        let result = call.map_err(Interrupt::from).and_then(|call| call.run_as_step(writer));
        let reply = catch_error(result)?.map_err(|error| label.annotate_error(error))?;
        step_paths.push(reply.path);
        previous_label = label;
    }
    writer.finish_merging().map_err(|error| previous_label.annotate_error(error))?;
    let view = writer.view();
    let steps = step_paths.into_iter().take(MAX_LISTED_STEPS).map(|path| StepSummary::new(view, path)).collect();
    Ok(ApplyChangesOutput { total: step_count, steps })
}
