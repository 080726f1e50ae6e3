//! Differential tests: vaults with the same visible files and different hidden files must give identical replies.

use std::collections::{BTreeMap, BTreeSet};

use vaultwright::{Access, Grant};

use super::{SECRET, SeededRng, VISIBLE, create_grants, generate_calls, list_commands};
use crate::support::{test, *};

const NOW: &str = "2027-03-10T15:00:00";
const HIDDEN_DIRECTORIES: [&str; 2] = ["Zqfolder", "Work/Zqinner"];
#[rustfmt::skip]
const VOCABULARY: &[&str] = &[
    "schei", "Scheidung", "Scheidungen", "Vertrag", "Verträge", "Mietvertrag", "Dienstvertrages", "Miete", "Haus",
    "Häuser", "Hausmiete", "Rathausplatz", "fox", "foxes", "walrus", "walruses", "running", "runs", "runner", "lunch",
    "launch", "maison", "maisons", "casa", "casas", "die", "les", "man", "книга", "книги", "東京都", "京都",
];
/// The stop words that make a note English, German, French, Spanish or of no known language.
const STOP_WORDS: [&str; 5] =
    ["the of and with", "der die und nicht", "les dans pour avec", "los pero para cuando", ""];
const LINK_TARGETS: &[&str] =
    &["Plan", "Plan#Goals", "Plan#^one", "Work/Notes", "Notes#Goals", "Lonely#Goals", "New", "Nowhere", "Dr Meyer"];

type Files = Vec<(String, Vec<u8>)>;

fn pick_word<'a>(rng: &mut SeededRng, pool: &[&'a str]) -> &'a str {
    pool[rng.next_below(pool.len())]
}

/// Returns `word_count` words from a random third of `VOCABULARY`, in a random language, and one labelled link.
fn generate_text(rng: &mut SeededRng, word_count: usize) -> String {
    let pool: Vec<&str> = VOCABULARY.iter().copied().filter(|_| rng.next_below(3) == 0).chain(["fox"]).collect();
    let stop_words = pick_word(rng, &STOP_WORDS);
    let words = (0..word_count).map(|index| if index % 8 == 1 { stop_words } else { pick_word(rng, &pool) });
    let text = words.collect::<Vec<_>>().join(" ");
    format!("{text}\n\n[[{}|{}]]\n", pick_word(rng, LINK_TARGETS), pick_word(rng, VOCABULARY))
}

fn generate_hidden_note(rng: &mut SeededRng) -> (String, Vec<u8>) {
    let name = pick_word(rng, &["Plan", "Notes", "New", "Salary", "Nowhere", "Scheidung", "Diary", "Deep/Lonely"]);
    let word_count = [1, 5, 40, 400][rng.next_below(4)];
    (format!("{}/{name}.md", pick_word(rng, &HIDDEN_DIRECTORIES)), generate_text(rng, word_count).into())
}

fn create_visible_files() -> Files {
    let repeated_term_text = format!("fox fox {}", "filler ".repeat(30));
    let extra_files = [
        ("Work/One.md", "schei"),
        ("Work/Two.md", "Scheidung"),
        ("Work/Short.md", "fox"),
        ("Work/Long.md", &repeated_term_text),
        ("Work/Law/Archive/Salary.md", "---\nrating: 5\n---\nDer Mietvertrag ist nicht mit der Scheidung zu Ende.\n"),
        ("Work/View.base", "filters: file.hasLink('Plan')\nviews:\n  - type: table\n    name: All\n"),
    ];
    VISIBLE.iter().chain(&extra_files).map(|&(path, text)| (path.into(), text.into())).collect()
}

/// Returns the sets of hidden files. The first set is empty.
fn create_hidden_file_sets() -> Vec<Files> {
    let links: String = LINK_TARGETS.iter().map(|target| format!("[[{target}|walrus fox]] ")).collect();
    let canvas = r#"{"nodes":[{"id":"a","type":"file","file":"Work/Plan.md","x":0,"y":0,"width":1,"height":1}]}"#;
    let german_text = "Die Scheidung und der Mietvertrag sind nicht mit den Verträgen für das Haus zu verwechseln.";
    let long_text = "walrus lunch ".repeat(1_500);
    let sets: [&[(&str, &[u8])]; 5] = [
        &[],
        &[("Zqfolder/Tiny.md", b"fox")],
        &[("Zqfolder/Huge.md", long_text.as_bytes()), ("Work/Zqinner/German.md", german_text.as_bytes())],
        &[
            ("Zqfolder/Links.md", links.as_bytes()),
            ("Zqfolder/Zqdeep/ReadOnly.md", links.as_bytes()),
            ("Zqfolder/Board.canvas", canvas.as_bytes()),
            ("Zqfolder/View.base", b"filters: file.hasLink('Plan') && file.inFolder('Work') && link('Notes#Goals')"),
            ("Zqfolder/Latin.md", b"caf\xe9 [[Plan]] [[Notes]] [[Lonely]]"),
            ("Zqfolder/Wide.md", b"\xff\xfe[\0[\0P\0l\0a\0n\0]\0]\0"),
            ("Zqfolder/Broken.canvas", b"{\"nodes\":[{\"file\":\"Work/Plan.md\"},]}"),
            (
                "Zqfolder/Other.md",
                b"---\ncover: Work/chart.png\nstatus: [a]\n---\n[a][r] <img src=\"chart.png\">\n\n[r]: Plan.md\n",
            ),
        ],
        &[
            ("Zqfolder/Plan.md", SECRET.as_bytes()),
            ("Zqfolder/chart.png", b"image"),
            ("Zqfolder/walrus.md", b"[[Plan]] [[Salary]]"),
            ("Work/Zqinner/Salary.md", SECRET.as_bytes()),
            ("Work/Zqinner/Nowhere.md", b"---\nrating: high\n---\n"),
            ("Work/Zqinner/New.md", b"[[Work/Notes]]"),
        ],
    ];
    sets.map(|files| files.iter().map(|&(path, bytes)| (path.into(), bytes.into())).collect()).into()
}

fn is_hidden(path: &str) -> bool {
    HIDDEN_DIRECTORIES.iter().any(|directory| path.starts_with(directory))
}

/// One vault for each set of hidden files. The first has none.
struct VaultGroup(Vec<Vault>);

impl VaultGroup {
    fn new(grant: &Grant, visible_files: &Files, hidden_file_sets: &[Files]) -> VaultGroup {
        let open_vault = |hidden_files: &Files| {
            let host = MemoryHost::default();
            for files in [hidden_files, visible_files] {
                host.set_clock(parse_timestamp_ms("2027-03-10T12:00:00"), 0);
                files.iter().for_each(|(path, bytes)| host.write(path, bytes.clone()));
            }
            host.set_clock(parse_timestamp_ms(NOW), 0);
            Vault::open(&host, Vault::default_options()).with_grant(grant.clone())
        };
        VaultGroup(hidden_file_sets.iter().map(open_vault).collect())
    }

    /// Asserts that all vaults give the same reply, and returns it.
    #[track_caller]
    fn call(&self, command: &str, arguments: &Value) -> Reply {
        let mut replies = self.0.iter().map(|vault| {
            vault.host.set_clock(parse_timestamp_ms(NOW), 0);
            vault.call(command, arguments.clone())
        });
        let expected = replies.next().unwrap();
        for (index, reply) in replies.enumerate() {
            assert_eq!(reply, expected, "{command} {arguments} with hidden file set {}", index + 1);
        }
        expected
    }

    /// Deletes a random hidden file and writes a random hidden note in each vault but the first.
    fn mutate_hidden_files(&self, rng: &mut SeededRng) {
        for vault in &self.0[1..] {
            let paths: Vec<String> = vault.list_files().into_iter().filter(|path| is_hidden(path)).collect();
            if let Some(path) = paths.get(rng.next_below(paths.len() + 1)) {
                vault.host.remove(path);
                vault.notify_changed(&[path]);
            }
            let (path, bytes) = generate_hidden_note(rng);
            vault.host.write(&path, bytes);
            vault.notify_changed(&[&path]);
        }
    }

    /// Asserts that all vaults have the same visible files, and returns them.
    #[track_caller]
    fn get_visible_files(&self) -> BTreeMap<String, String> {
        let mut snapshots = self.0.iter().map(|vault| {
            let mut snapshot = vault.take_snapshot();
            snapshot.retain(|path, _| !is_hidden(path));
            snapshot
        });
        let expected = snapshots.next().unwrap();
        snapshots.for_each(|snapshot| assert_eq!(snapshot, expected));
        expected
    }
}

/// Runs each command in the registry in each mode, and undoes each change. Uses one in `stride` of its generated calls.
fn assert_all_commands_match(grant: &Grant, stride: usize, is_included: impl Fn(&Value) -> bool) {
    let (visible_files, hidden_file_sets) = (create_visible_files(), create_hidden_file_sets());
    let mut rng = SeededRng(13);
    let commands: Vec<_> = list_commands(grant).into_iter().filter(|(_, arguments)| is_included(arguments)).collect();
    assert!(commands.len() > 25);
    for (command, arguments) in commands {
        let mut group = VaultGroup::new(grant, &visible_files, &hidden_file_sets);
        let original = group.get_visible_files();
        for (index, mut call) in generate_calls(&command, &arguments).into_iter().step_by(stride).enumerate() {
            if index % 8 == 7 {
                group.mutate_hidden_files(&mut rng);
            }
            if is_write(&arguments) {
                call["flags"] = json!(["dry_run"]);
                if group.call("run_command", &call).is_error {
                    continue;
                }
                call["flags"] = Value::Null;
            } else {
                call["confirm"] = true.into();
            }
            if group.call("run_command", &call).json["error"] == "confirmation_required" {
                call["confirm"] = true.into();
                group.call("run_command", &call);
            }
            if is_write(&arguments) && group.get_visible_files() != original {
                group.call("list_changes", &json!({}));
                group.call("undo", &json!({ "confirm": true }));
                if group.get_visible_files() != original {
                    group = VaultGroup::new(grant, &visible_files, &hidden_file_sets);
                }
            }
        }
    }
}

fn is_write(arguments: &Value) -> bool {
    arguments.get("dry_run?").is_some()
}

cases! {
    reads_match_under_deny_rules: assert_all_commands_match(&create_grants()[0], 2, |arguments| !is_write(arguments));
    reads_match_under_allow_rules: assert_all_commands_match(&create_grants()[1], 3, |arguments| !is_write(arguments));
    writes_match_under_deny_rules: assert_all_commands_match(&create_grants()[0], 1, is_write);
    proposals_match_under_allow_rules:
        assert_all_commands_match(&Grant { access: Access::Propose, ..create_grants()[1].clone() }, 5, is_write);
}

#[test]
fn searches_match_for_random_vocabularies_languages_and_lengths() {
    let mut hit_count = 0;
    for seed in 0..12 {
        let mut rng = SeededRng(seed);
        let mut visible_files = create_visible_files();
        for index in 0..seed % 4 * 3 {
            let word_count = [1, 3, 12, 60][rng.next_below(4)];
            visible_files.push((format!("Work/Note {index}.md"), generate_text(&mut rng, word_count).into()));
        }
        let mut hidden_file_sets = create_hidden_file_sets();
        hidden_file_sets.push((0..12).map(|_| generate_hidden_note(&mut rng)).collect());
        let group = VaultGroup::new(&create_grants()[seed as usize % 2], &visible_files, &hidden_file_sets);
        for round in 0..VOCABULARY.len() {
            let typos = ["Vertrg", "Hausvertrag", "lanch", "walr", "京"];
            let extra_terms =
                (0..round % 2 * 4).map(|index| pick_word(&mut rng, if index == 0 { &typos } else { VOCABULARY }));
            let query = extra_terms
                .chain([VOCABULARY[(round + seed as usize) % VOCABULARY.len()]])
                .collect::<Vec<_>>()
                .join(" ");
            hit_count += group.call("search_notes", &json!({ "query": query })).get_paths("hits").len();
            match round % 8 {
                0 | 1 => _ = group.call("get_context", &json!({ "question": query })).assert_fields(json!({})),
                2 => {
                    _ = group
                        .call("find_related", &json!({ "path": visible_files.last().unwrap().0 }))
                        .assert_fields(json!({}))
                }
                7 => group.mutate_hidden_files(&mut rng),
                _ => {}
            }
        }
    }
    assert!(hit_count > 500, "{hit_count}");
}

fn generate_step(rng: &mut SeededRng, paths: &[&str]) -> Value {
    let (path, other) = (pick_word(rng, paths), pick_word(rng, paths));
    let name = pick_word(rng, &["Dr Meyer", "New", "Nowhere", "Salary", "Plan", "Notes", "walrus"]);
    let new_path = format!("{}/{name}", pick_word(rng, &["Work", "Work/Law/Archive"]));
    let (command, params) = match rng.next_below(9) {
        0 => ("create_note", json!({ "path": new_path, "content": "# Goals\n[[Plan]] [[New]] [[Dr Meyer]]\n" })),
        1 => ("move_note", json!({ "path": path, "to": new_path })),
        2 => ("rename_note", json!({ "path": path, "name": name })),
        3 => {
            ("rename_heading", json!({ "path": path, "section": "Goals", "name": pick_word(rng, &["Steps", "Aims"]) }))
        }
        4 => ("extract_section", json!({ "path": path, "section": "Goals", "to": new_path })),
        5 => ("merge_notes", json!({ "path": path, "into": other })),
        6 => ("retarget_links", json!({ "from": name, "to": path })),
        7 => ("set_property", json!({ "path": path, "name": "rating", "value": "4" })),
        _ => ("delete_note", json!({ "path": path, "permanent": rng.next_below(4) == 0 })),
    };
    json!({ "command": command, "params": params })
}

#[test]
fn sequences_of_refactorings_match() {
    let mut change_count = 0;
    for seed in 0..12 {
        let mut rng = SeededRng(seed);
        let group =
            VaultGroup::new(&create_grants()[seed as usize % 2], &create_visible_files(), &create_hidden_file_sets());
        for _ in 0..12 {
            let files = group.get_visible_files();
            let has_heading = |(path, text): (&String, &String)| path.starts_with("Work/") && text.contains("# ");
            let notes = files.iter().filter(|&file| has_heading(file)).map(|(path, _)| path.as_str());
            let paths = Vec::from_iter(notes.chain(["Work/Law"]).collect::<BTreeSet<_>>());
            let steps: Value = (0..=rng.next_below(2)).map(|_| generate_step(&mut rng, &paths)).collect();
            group.call("apply_changes", &json!({ "steps": steps, "dry_run": true }));
            let reply = group.call("apply_changes", &json!({ "steps": steps, "confirm": true }));
            change_count += usize::from(!reply.is_error);
            group.call("list_changes", &json!({})).assert_fields(json!({}));
            group.call("check_vault", &json!({})).assert_fields(json!({}));
            if rng.next_below(3) == 0 {
                group.mutate_hidden_files(&mut rng);
            }
            if rng.next_below(4) == 0 {
                group.call("undo", &json!({ "dry_run": true }));
                group.call("undo", &json!({ "confirm": true }));
            }
        }
    }
    assert!(change_count > 40, "{change_count}");
}
