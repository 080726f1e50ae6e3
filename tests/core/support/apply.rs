//! Applies the steps of a change to the in-memory file system, with fault injection.

use vaultwright::host::{ApplyResult, EntryKind, FileAction, Step, StepFailure};

use super::host::{MemoryHost, Node, strip_directory_prefix};

const PAGE_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// The step has no effect and returns an error.
    Fail,
    /// The step returns an error after about half of its pages are written.
    FailTorn,
    /// The process crashes: this step and all later steps fail until [`MemoryHost::clear_faults`].
    Crash,
    CrashTorn,
}

impl Fault {
    pub const ALL: [Fault; 4] = [Fault::Fail, Fault::FailTorn, Fault::Crash, Fault::CrashTorn];
}

type StepHook = Box<dyn FnOnce(&MemoryHost)>;

#[derive(Default)]
pub struct Faults {
    step_count: usize,
    scheduled: Vec<(usize, Fault)>,
    step_hook: Option<(usize, StepHook)>,
    pub has_crashed: bool,
    counts_only_mutations: bool,
    undeletable_directory: Option<&'static str>,
}

/// The result of a step. `Err(None)` is a precondition mismatch, and `Err(Some(_))` is an I/O error.
type StepResult = Result<(), Option<String>>;

fn check_precondition(is_satisfied: bool) -> StepResult {
    if is_satisfied { Ok(()) } else { Err(None) }
}

fn simulate_torn_write(old: Option<Vec<u8>>, new: &[u8]) -> Vec<u8> {
    let written = new.len() / 2 / PAGE_BYTES * PAGE_BYTES;
    [&new[..written], old.unwrap_or_default().get(written..).unwrap_or_default()].concat()
}

impl MemoryHost {
    /// Schedules `fault` at the zero-based index `step`, relative to the current step count. Several faults can be
    /// scheduled.
    pub fn inject_fault(&self, step: usize, fault: Fault) {
        let faults = &mut self.0.borrow_mut().faults;
        faults.scheduled.push((faults.step_count + step, fault));
    }

    /// Excludes non-mutating steps from the count until `clear_faults`. A crash at such a step is equivalent to a crash
    /// at the next mutation.
    pub fn count_only_mutations(&self) {
        self.0.borrow_mut().faults.counts_only_mutations = true;
    }

    pub fn fail_deletions_in(&self, directory: &'static str) {
        self.0.borrow_mut().faults.undeletable_directory = Some(directory);
    }

    /// Registers `hook` to run before the index `step`, to simulate a concurrent external change.
    pub fn set_step_hook(&self, step: usize, hook: impl FnOnce(&MemoryHost) + 'static) {
        let faults = &mut self.0.borrow_mut().faults;
        faults.step_hook = Some((faults.step_count + step, Box::new(hook)));
    }

    pub fn step_count(&self) -> usize {
        self.0.borrow().faults.step_count
    }

    /// Resets the crash state and removes all scheduled faults.
    pub fn clear_faults(&self) {
        self.0.borrow_mut().faults = Faults::default();
    }

    pub(super) fn apply_steps(&self, steps: Vec<Step>) -> ApplyResult {
        let mut result = ApplyResult::default();
        for (index, step) in steps.iter().enumerate() {
            if let Err(reason) = self.apply_step(step) {
                result.failure = Some(StepFailure { step: index, reason });
                break;
            }
            if let Some(cache) = &mut self.0.borrow_mut().write_cache {
                cache.record(step);
            }
            if let Step::Vault(FileAction::Create { path, .. } | FileAction::Write { path, .. }) = step {
                result.written.push(self.0.borrow().get_entry(path));
            }
        }
        result
    }

    fn apply_step(&self, step: &Step) -> StepResult {
        if self.0.borrow().faults.has_crashed {
            return Err(Some("the process is gone".into()));
        }
        let is_mutation = matches!(step, Step::Vault(_) | Step::State(_) | Step::ReplaceState { .. });
        if matches!(step, Step::Lock { .. }) || (!is_mutation && self.0.borrow().faults.counts_only_mutations) {
            return self.execute_step(step, false);
        }
        let (fault, step_hook) = {
            let faults = &mut self.0.borrow_mut().faults;
            let step_index = faults.step_count;
            let fault = faults.scheduled.iter().find(|(index, _)| *index == step_index).map(|&(_, fault)| fault);
            faults.step_count += 1;
            faults.has_crashed = matches!(fault, Some(Fault::Crash | Fault::CrashTorn));
            (fault, faults.step_hook.take_if(|(index, _)| *index == step_index))
        };
        step_hook.into_iter().for_each(|(_, hook)| hook(self));
        let is_torn = matches!(fault, Some(Fault::FailTorn | Fault::CrashTorn));
        let result = if fault.is_some() && !is_torn { Ok(()) } else { self.execute_step(step, is_torn) };
        if fault.is_some() { Err(Some("the disk is full".into())) } else { result }
    }

    fn execute_step(&self, step: &Step, is_torn: bool) -> StepResult {
        match step {
            Step::Vault(action) => self.execute_vault_action(action, is_torn),
            Step::State(action) => self.execute_state_action(action, is_torn),
            Step::Verify { path, exists, bytes } => {
                let is_present = self.0.borrow().get_entry(path).kind != EntryKind::Missing;
                check_precondition(is_present == *exists && (bytes.is_none() || self.read_bytes(path) == *bytes))
            }
            Step::ReplaceState { from, to } if !is_torn => {
                self.0.borrow_mut().state.remove(to);
                self.execute_state_action(&FileAction::Rename { from: from.clone(), to: to.clone() }, false)
            }
            Step::ReplaceState { .. } | Step::Flush { .. } | Step::Lock { .. } => Ok(()),
            Step::Expect { name, start } => check_precondition(
                self.0.borrow().state.get(name).is_some_and(|bytes| bytes.starts_with(start.as_bytes())),
            ),
        }
    }

    fn execute_vault_action(&self, action: &FileAction, is_torn: bool) -> StepResult {
        let get_entry = |path: &str| self.0.borrow().get_entry(path);
        let check_content = |path: &str, expected: &Option<Vec<u8>>| {
            self.save_editor(path);
            check_precondition(expected.is_none() || self.read_bytes(path) == *expected)
        };
        let check_parent = |path: &str| match path.rsplit_once('/') {
            Some((parent, _)) if get_entry(parent).kind != EntryKind::Folder => {
                Err(Some(format!("no folder {parent}")))
            }
            _ => Ok(()),
        };
        let write = |path: &str, bytes: &[u8]| {
            check_parent(path)?;
            self.write(path, if is_torn { simulate_torn_write(self.read_bytes(path), bytes) } else { bytes.into() });
            Ok(())
        };
        match action {
            FileAction::Create { path, bytes } => {
                check_precondition(get_entry(path).kind == EntryKind::Missing).and_then(|()| write(path, bytes))
            }
            FileAction::Write { path, expected, bytes } => {
                check_content(path, expected).and_then(|()| write(path, bytes))
            }
            _ if is_torn => Ok(()),
            FileAction::MakeFolder { path } => match get_entry(path).kind {
                EntryKind::Missing => {
                    self.insert_node(path, Node::Folder);
                    Ok(())
                }
                EntryKind::File => Err(Some(format!("{path} is a file"))),
                _ => Ok(()),
            },
            FileAction::RemoveFolder { path } => {
                let entry_count = self
                    .0
                    .borrow()
                    .disk
                    .keys()
                    .filter(|entry_path| strip_directory_prefix(entry_path, path).is_some())
                    .count();
                if entry_count == 1 && get_entry(path).kind == EntryKind::Folder {
                    self.remove(path);
                }
                Ok(())
            }
            FileAction::Rename { from, to } => {
                self.save_editor(from);
                check_precondition(matches!(get_entry(from).kind, EntryKind::File | EntryKind::Folder))?;
                check_precondition(
                    get_entry(to).kind == EntryKind::Missing || get_entry(to).real.as_ref() == Some(from),
                )?;
                check_parent(to).map(|()| self.rename(from, to))
            }
            FileAction::Delete { path, .. }
                if self
                    .0
                    .borrow()
                    .faults
                    .undeletable_directory
                    .is_some_and(|directory| strip_directory_prefix(path, directory).is_some()) =>
            {
                Err(Some("the file is locked".into()))
            }
            FileAction::Delete { path, expected } => check_content(path, expected).map(|()| self.remove(path)),
        }
    }

    fn execute_state_action(&self, action: &FileAction, is_torn: bool) -> StepResult {
        let state = &mut self.0.borrow_mut().state;
        match action {
            FileAction::Write { path, expected: None, bytes } => {
                let bytes = if is_torn { simulate_torn_write(state.remove(path), bytes) } else { bytes.clone() };
                state.insert(path.clone(), bytes);
            }
            _ if is_torn => {}
            FileAction::Rename { from, to } => {
                check_precondition(!state.contains_key(to))?;
                let bytes = state.remove(from).ok_or(None)?;
                state.insert(to.clone(), bytes);
            }
            FileAction::Delete { path, expected: None } => _ = state.remove(path),
            _ => unimplemented!("{action:?} in the private folder"),
        }
        Ok(())
    }
}
