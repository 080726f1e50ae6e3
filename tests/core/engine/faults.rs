//! Tests that writes are atomic under an I/O error or a crash at every step.

use vaultwright::Grant;

use crate::support::{test, *};

type WriteCall = (&'static str, Value);

fn create_vault() -> Vault {
    // The text is long enough for a torn write.
    let long_text = format!("[[A]] [[X/C]]\n{}", format!("{}\n", "1234567 ".repeat(50)).repeat(25));
    let vault =
        Vault::new(&[("A.md", "a [[./X/C]]\n"), ("L.md", &long_text), ("M.md", "[[A]]\n"), ("X/C.md", "[[../A]]\n")]);
    vault.host.ignore_case();
    vault
}

fn build_move() -> WriteCall {
    ("move_note", json!({ "path": "A", "to": "New/Deep/Bee" }))
}

fn build_swap() -> WriteCall {
    let steps = json!([
        { "command": "move_note", "params": { "path": "A", "to": "B" } },
        { "command": "create_note", "params": { "path": "A", "content": "new ".repeat(2_500) } },
        { "command": "append_note", "params": { "path": "B", "content": "x" } },
    ]);
    ("apply_changes", json!({ "steps": steps }))
}

/// Injects every fault at every step of the write, and then a crash at every step of the recovery.
#[track_caller]
fn assert_atomic_after(prepare: impl Fn(&Vault), (command, arguments): WriteCall) {
    let create_prepared_vault = || {
        let vault = create_vault();
        prepare(&vault);
        vault.host.clear_faults();
        vault
    };
    let reference = create_prepared_vault();
    let before = reference.take_snapshot();
    reference.run(command, arguments.clone());
    let after = reference.take_snapshot();
    assert_ne!(before, after);
    for (step, fault) in (0..reference.host.step_count()).flat_map(|step| Fault::ALL.map(|fault| (step, fault))) {
        for recovery_step in 0.. {
            let (vault, case) =
                (create_prepared_vault(), format!("{fault:?} at step {step}, then death at {recovery_step}"));
            vault.host.inject_fault(step, fault);
            let reply = vault.call_confirmed(command, arguments.clone());
            let expected = if reply.is_error { &before } else { &after };
            if matches!(fault, Fault::Fail | Fault::FailTorn) {
                assert!(vault.take_snapshot() == *expected, "{case}: {:?}", vault.list_files());
                let get_links = |vault: &Vault| vault.call("get_links", json!({ "path": "L" }));
                assert_eq!(get_links(&vault), get_links(&vault.restart()), "{case}");
                break;
            }
            vault.host.clear_faults();
            vault.host.count_only_mutations();
            vault.host.inject_fault(recovery_step, fault);
            Vault::open(&vault.host, Vault::default_options()).read("L");
            let has_crashed = vault.host.step_count() > recovery_step;
            let vault = vault.restart();
            vault.read("L");
            assert!(vault.take_snapshot() == *expected, "{case}: {:?}", vault.list_files());
            assert!(!vault.host.read_state_files().contains_key("pending.json"), "{case}");
            if !has_crashed {
                // The journal must be consistent with the file system.
                if reply.is_error {
                    vault.run(command, arguments.clone());
                }
                if command == "undo" {
                    vault.assert_rejected("undo", json!({}), "not_found");
                }
                break;
            }
        }
    }
}

#[track_caller]
fn assert_atomic(write: WriteCall) {
    assert_atomic_after(|_| {}, write);
}

cases! {
    move_with_backlinks_is_atomic: assert_atomic(build_move());
    directory_move_is_atomic: assert_atomic(("move_note", json!({ "path": "X", "to": "Y/Z" })));
    case_only_rename_is_atomic: assert_atomic(("rename_note", json!({ "path": "A", "name": "a" })));
    move_then_create_at_old_path_is_atomic: assert_atomic(build_swap());
    delete_is_atomic: assert_atomic(("delete_note", json!({ "path": "A" })));
    merge_is_atomic: assert_atomic(("merge_notes", json!({ "path": "A", "into": "M" })));
    undo_is_atomic: assert_atomic_after(|vault| _ = vault.run(build_move().0, build_move().1), ("undo", json!({})));
}

/// Creates a vault whose journal contains the text of `A.md` and `M.md`, in a record that also contains the text of
/// `L.md`.
fn create_vault_with_history() -> Vault {
    let vault = Vault::new(&[("A.md", "secret\n"), ("M.md", "secret too\n"), ("L.md", &"long ".repeat(2_000))]);
    vault.run("set_property", json!({ "paths": ["A", "L", "M"], "name": "k", "value": 1 }));
    vault.run("append_note", json!({ "path": "A", "content": "x" }));
    vault.host.clear_faults();
    vault.with_grant(Grant { allow_dangerous: true, ..Grant::default() })
}

fn delete_permanently(vault: &Vault, paths: &[&str]) -> Reply {
    let build_step = |path| json!({ "command": "delete_note", "params": { "path": path, "permanent": true } });
    vault.call_confirmed("apply_changes", json!({ "steps": paths.iter().map(build_step).collect::<Value>() }))
}

#[test]
fn permanent_delete_is_atomic() {
    let get_durable_state = |vault: &Vault| {
        let mut records = vault.host.read_state_files();
        records.retain(|name, _| name.starts_with("change-") || name == "pending.json");
        (vault.take_snapshot(), records)
    };
    let reference = create_vault_with_history();
    let before = get_durable_state(&reference);
    delete_permanently(&reference, &["A", "M"]);
    let after = get_durable_state(&reference);
    assert!(!format!("{after:?}").contains("secret") && after.1.len() == 2, "{:?}", after.1.keys());
    let step_count = reference.host.step_count();
    for (step, fault) in (0..step_count).flat_map(|step| Fault::ALL.map(|fault| (step, fault))) {
        for recovery_step in 0.. {
            let vault = create_vault_with_history();
            vault.host.inject_fault(step, fault);
            let expected = if delete_permanently(&vault, &["A", "M"]).is_error { &before } else { &after };
            vault.host.clear_faults();
            vault.host.count_only_mutations();
            vault.host.inject_fault(recovery_step, Fault::CrashTorn);
            Vault::open(&vault.host, Vault::default_options());
            let has_crashed = vault.host.step_count() > recovery_step;
            let vault = vault.restart();
            assert!(
                get_durable_state(&vault) == *expected,
                "{fault:?} at {step}, then death at {recovery_step}: {:?}",
                vault.list_files()
            );
            if !has_crashed {
                break;
            }
        }
    }
}

#[test]
fn purge_recovery_preserves_files_trashed_later() {
    let reference = create_vault_with_history();
    delete_permanently(&reference, &["A"]);
    let vault = create_vault_with_history();
    // The last two steps delete the pending record and flush its directory.
    vault.host.inject_fault(reference.host.step_count() - 2, Fault::Crash);
    delete_permanently(&vault, &["A"]);
    vault.host.write(".trash/A.md", "mine");
    vault.restart().assert_files(&[(".trash/A.md", "mine")]);
}

#[test]
fn failed_purge_is_reported_and_does_not_block_writes() {
    let vault = create_vault_with_history();
    vault.host.fail_deletions_in(".trash");
    delete_permanently(&vault, &["A"]).assert_fields(json!({ "total": 1 }));
    assert!(vault.host.notices().concat().contains("could not tidy up"), "{:?}", vault.host.notices());
    assert!(!format!("{:?}", vault.host.read_state_files().keys()).contains("pending"));
    vault.run("append_note", json!({ "path": "M", "content": "x" }));
}

#[test]
fn recovery_preserves_and_reports_external_edits() {
    let (command, arguments) = build_move();
    let reference = create_vault();
    reference.run(command, arguments.clone());
    let (vault, mut expected) = (create_vault(), create_vault().take_snapshot());
    // The last two steps are the commit and its flush.
    vault.host.inject_fault(reference.host.step_count() - 2, Fault::Crash);
    vault.call_confirmed(command, arguments).assert_error("unavailable");
    vault.host.write("M.md", "mine");
    vault.restart().read("L");
    expected.insert("M.md".into(), "= mine".into());
    assert_eq!(vault.take_snapshot(), expected);
    assert!(vault.host.notices().concat().contains("M.md"), "{:?}", vault.host.notices());
}

#[test]
fn concurrent_external_writes_are_never_lost() {
    for (command, arguments) in [build_move(), build_swap()] {
        let reference = create_vault();
        reference.run(command, arguments.clone());
        for (step, path) in
            (0..reference.host.step_count()).flat_map(|step| ["A.md", "B.md", "M.md"].map(|path| (step, path)))
        {
            for crash_step in [None, Some(step), Some(step + 1)] {
                let vault = create_vault();
                vault.host.set_step_hook(step, move |host| {
                    host.write(path, [host.read_bytes(path).unwrap_or_default(), b"mine\n".into()].concat())
                });
                crash_step.into_iter().for_each(|step| vault.host.inject_fault(step, Fault::Crash));
                vault.call_confirmed(command, arguments.clone());
                vault.restart().read("L");
                let count_files_containing =
                    |fragment| vault.take_snapshot().values().filter(|text| text.contains(fragment)).count();
                assert_eq!(
                    (count_files_containing("mine"), count_files_containing("= a [[")),
                    (1, 1),
                    "{command}: {path} at {step}, death at {crash_step:?}"
                );
            }
        }
    }
}

#[test]
fn a_failed_rollback_is_finished_before_the_next_write() {
    let (vault, (command, arguments)) = (create_vault(), build_move());
    let mut expected = vault.take_snapshot();
    vault.host.inject_fault(8, Fault::Crash);
    vault.call_confirmed(command, arguments).assert_error("unavailable");
    vault.host.clear_faults();
    vault.run("append_note", json!({ "path": "A", "content": "x" }));
    *expected.get_mut("A.md").unwrap() += "x\n";
    assert_eq!(vault.take_snapshot(), expected);
}
