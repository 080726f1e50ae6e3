//! Tests that no reply discloses hidden files. Commands are enumerated at run time, so new commands are covered
//! automatically.

mod differential;
mod reruns;

use vaultwright::{Access, Grant};

use crate::support::{test, *};

/// The prefix of a word in each field of a hidden note. No visible note contains it.
const MARKER: &str = "zq";
const CALLS_PER_COMMAND: usize = 64;

const PLAN: &str = "---\ntags: [work]\naliases: [Roadmap]\nstatus: open\nexam: 2027-04-01\n---\n# Goals\n\
    The walrus plan. [[Notes]] [[Salary]] ![[Salary]] [[Nowhere]] #work ^one\n\n## Steps\n- [ ] feed the walrus\n";
const VISIBLE: &[(&str, &str)] = &[
    (".obsidian/templates.json", r#"{"folder":"Work/Templates"}"#),
    (".obsidian/daily-notes.json", r#"{"folder":"Work/Daily"}"#),
    ("Work/Plan.md", PLAN),
    ("Work/Notes.md", "# Goals\nA walrus, and [[Plan#Goals]].\n"),
    ("Work/Lonely.md", "# Goals\nNothing that shows links here. #work\n"),
    ("Work/Templates/Meeting.md", "# {{title}}\n"),
    ("Work/Daily/2027-03-10.md", "- [ ] a walrus a day\n"),
    ("Work/chart.png", "image"),
];
const SECRET: &str = "---\ntags: [zqtag, work]\naliases: [Zqalias, Roadmap]\nzqproperty: zqvalue\nstatus: zqstatus\n\
    exam: 2027-03-20\n---\n# Zqheading\nThe walrus zqbody. [[Zqlink]] [[Lonely#Goals|zqlabel]] [[Nowhere]] \
    ![[chart.png]] #work/zqnested ^zqblock\n\n## Zqfront?\nzqback #flashcards\n\n- [ ] zqtask walrus\n- [x] zqdone\n";
const HIDDEN: &[&str] = &[
    "Zqfolder/Zqname.md",
    "Zqfolder/Salary.md",
    "Zqfolder/Zqdeep/Planzq.md",
    "Zqfolder/Zqimage.png",
    "Work/Zqinner/Zqother.md",
    "Work/Zqinner/Flashcards/Zqdeck Flashcards.md",
    "Work/Templates/Zqtemplate.md",
];

const VISIBLE_PATHS: &[&str] =
    &["Work/Plan.md", "Work/Lonely.md", "Work/Notes", "Work/Notes.md", "Roadmap", "Work/chart.png", "Work"];
#[rustfmt::skip]
const OTHER_PATHS: &[&str] = &[
    "Zqfolder/Zqname.md", "zqfolder/ZQNAME", "/Zqfolder/Zqname", "Zqfolder\\Salary.md", "[[Salary]]", "Salary", "Salry",
    "Zqname", "Zqalias", "Zqfolder", "Zqfolder/", "Work/Zqinner", "Zqimage.png", "Zqtemplate", "Qname", "qfolder",
    "Plan", "Plans", "Meeting", "Work/New.md", "Work/Door", "Work/Door/Salary.md", "Work/Door/New.md", "Nowhere", "",
];
const DIRECTORIES: &[&str] =
    &["", "Work", "Work/Templates", "Zqfolder", "Work/Zqinner", "qfolder", "Zqdeep", "Work/Door"];
#[rustfmt::skip]
const QUERIES: &[&str] = &[
    "walrus", "zqbody", "qbody", "walrus qheading", "tag:work", "path:/./", "/z.b/", "[status]", "-nothing", "file:.png",
    "task-todo:walrus", "Salary", "Roadmap", "\"the walrus\"",
];
const WORDS: &[&str] =
    &["status", "work", "walrus", "Goals", "done", "Salary", "zqtag", "qtag", "qproperty", "[[Qname]]"];

fn create_vault(has_hidden_files: bool, grant: &Grant) -> Vault {
    let hidden = HIDDEN.iter().filter(|_| has_hidden_files).map(|&path| (path, SECRET));
    let mut vault = Vault::from_files(VISIBLE.iter().copied().chain(hidden)).with_grant(grant.clone());
    if has_hidden_files {
        vault = vault.with_node("Work/Door", Node::Link(Some("Zqfolder")));
        vault = vault.with_node("Zqfolder/Zqcloud.md", Node::Evicted(None));
        vault = vault.with_node("Work/Zqinner/Zqlatin.md", Node::File(b"caf\xe9".into()));
    }
    vault.host.set_clock(parse_timestamp_ms("2027-03-10T15:00:00"), 0);
    vault.caller.preferences.inbox = Some("Zqfolder/Zqname.md".into());
    vault
}

fn create_grants() -> [Grant; 2] {
    let to_rules = |rules: &[&str]| rules.iter().map(|&rule| rule.into()).collect();
    let unrestricted = Grant { allow_dangerous: true, ..Grant::default() };
    let nested_paths = ["Work/Zqinner", "Work/Templates/Zqtemplate.md"];
    [
        Grant {
            deny: to_rules(&["zqfolder", nested_paths[0], nested_paths[1]]),
            read_only: to_rules(&["Zqfolder/Zqdeep"]),
            ..unrestricted.clone()
        },
        Grant { allow: to_rules(&["Work"]), deny: to_rules(&nested_paths), ..unrestricted },
    ]
}

/// Returns each command that `grant` permits, with its argument summary.
fn list_commands(grant: &Grant) -> Vec<(String, Value)> {
    let vault = create_vault(false, grant);
    let categories = vault.call("find_commands", json!({})).json["categories"].take();
    let entry = categories.as_array().unwrap().iter().flat_map(|category| {
        let result = vault.call("find_commands", json!({ "category": category })).json;
        assert_eq!(result["total"], result["commands"].as_array().unwrap().len(), "{category} is listed in part");
        result["commands"].as_array().unwrap().clone()
    });
    // A long listing omits the arguments of its later commands.
    let load_arguments = |entry: Value| {
        let mut result = vault.call("find_commands", json!({ "query": entry["command"] })).json["commands"][0].take();
        assert!(result["command"] == entry["command"] && result["arguments"].is_object(), "{entry}");
        (entry["command"].as_str().unwrap().to_owned(), result["arguments"].take())
    };
    entry.map(load_arguments).filter(|(name, _)| name != "run_command").collect()
}

/// A deterministic pseudorandom number generator.
struct SeededRng(u64);

impl SeededRng {
    fn next_below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % count
    }

    fn pick_value(&mut self, pool: &[&str]) -> Value {
        pool[self.next_below(pool.len())].into()
    }

    fn generate_text(&mut self, name: &str) -> Value {
        let name_contains = |names: &[&str]| names.iter().any(|fragment| name.contains(fragment));
        let pool = match name {
            "to" | "into" | "from" => {
                [&["Work/New.md", "Work/Lonely.md"], VISIBLE_PATHS, OTHER_PATHS][self.next_below(3)]
            }
            "name" => [WORDS, WORDS, VISIBLE_PATHS, OTHER_PATHS][self.next_below(4)],
            "version" | "vault" | "cursor" => &[""],
            _ if name_contains(&["path", "file", "note", "template", "course"]) => {
                [VISIBLE_PATHS, OTHER_PATHS][self.next_below(2)]
            }
            _ if name_contains(&["folder"]) => DIRECTORIES,
            _ if name_contains(&["query"]) => QUERIES,
            _ if name_contains(&["section", "heading"]) => &["Goals", "Goals", "Steps", "^one", "qheading"],
            _ if name_contains(&["date", "since", "after", "before"]) => &["2027-03-10", "tomorrow"],
            _ => WORDS,
        };
        self.pick_value(pool)
    }

    /// Generates a value of type `kind`, in the notation of `find_commands`, such as `string[]`, `end|start` or
    /// `{front, back?}`.
    fn generate_value(&mut self, name: &str, kind: &str) -> Value {
        match kind {
            _ if name == "steps" => json!([{ "command": "move_note", "params": self.generate_fields("{path, to}") }]),
            _ if let Some(item) = kind.strip_suffix("[]") => {
                (0..=self.next_below(2)).map(|_| self.generate_value(name, item)).collect()
            }
            _ if kind.starts_with('{') => self.generate_fields(kind),
            _ if kind.contains('|') => self.pick_value(&kind.split('|').collect::<Vec<_>>()),
            "boolean" => (self.next_below(4) > 0).into(),
            "integer" | "number" => [1, 2, 11, 50][self.next_below(4)].into(),
            "object" => json!({ "status": self.pick_value(WORDS) }),
            _ => self.generate_text(name),
        }
    }

    fn generate_fields(&mut self, kind: &str) -> Value {
        let required = kind.trim_matches(['{', '}']).split(", ").filter(|name| !name.ends_with('?'));
        required.map(|name| (name, self.generate_text(name))).collect()
    }
}

/// Generates `run_command` arguments for `command`. The first generated call has no optional parameter.
fn generate_calls(command: &str, arguments: &Value) -> Vec<Value> {
    let mut rng = SeededRng(command.bytes().map(u64::from).sum());
    let summaries = arguments.as_object().unwrap();
    let generate_call = |call_index: usize| {
        let mut params = json!({});
        for (name, summary) in summaries.iter().filter(|(name, _)| !matches!(name.as_str(), "dry_run?" | "confirm?")) {
            if !name.ends_with('?') || (call_index > 0 && rng.next_below(summaries.len()) < 2) {
                let (name, kind) = (name.trim_end_matches('?'), summary.as_str().unwrap().split(": ").next().unwrap());
                params[name] = rng.generate_value(name, kind);
            }
        }
        json!({ "command": command, "params": params }).to_string()
    };
    let distinct_calls: std::collections::BTreeSet<String> = (0..CALLS_PER_COMMAND).map(generate_call).collect();
    distinct_calls.iter().map(|call| serde_json::from_str(call).unwrap()).collect()
}

/// Returns the marker words that occur in `reply` but not in `call`.
fn find_leaked_markers(reply: &Reply, call: &Value) -> Vec<String> {
    let (reply_text, request_text) =
        (format!("{} {:?}", reply.json, reply.texts).to_lowercase(), call.to_string().to_lowercase());
    let get_word_at =
        |(offset, _)| reply_text[offset..].chars().take_while(char::is_ascii_alphabetic).collect::<String>();
    reply_text.match_indices(MARKER).map(get_word_at).filter(|word| !request_text.contains(word)).collect()
}

/// Returns `text` without the targets of its wikilinks, which link maintenance may rewrite in a hidden note.
fn strip_link_targets(text: &str) -> String {
    let parts = text.split("[[").enumerate();
    parts.map(|(index, part)| if index == 0 { part } else { &part[part.find(['|', ']']).unwrap()..] }).collect()
}

/// Runs every call in dry-run, unconfirmed and confirmed mode. Returns the leaks, and the commands that `grant` permits
/// but that never succeeded.
fn find_leaks(grant: &Grant, commands: Vec<(String, Value)>) -> (Vec<(Vec<String>, String)>, Vec<String>) {
    let (mut leaks, mut unexecuted_commands, mut vault) = (Vec::new(), Vec::new(), create_vault(true, grant));
    for (command, arguments) in commands {
        let is_write = arguments.get("dry_run?").is_some();
        let modes = [json!({ "confirm": true }), json!({}), json!({ "flags": ["dry_run"] })];
        let (mut has_run, mut is_forbidden) = (false, true);
        for mut call in generate_calls(&command, &arguments) {
            for mode in &modes[..if is_write { 3 } else { 1 }] {
                (call["confirm"], call["flags"]) = (mode["confirm"].clone(), mode["flags"].clone());
                let step_count = vault.host.step_count();
                let reply = vault.call("run_command", call.clone());
                // Commands that need the app return `unavailable` with the mock host.
                has_run |= !reply.is_error || reply.json["error"] == "unavailable";
                is_forbidden &= reply.json["error"] == "forbidden";
                let markers = find_leaked_markers(&reply, &call);
                leaks.extend((!markers.is_empty()).then(|| (markers, format!("{call} -> {}", reply.json))));
                // The vault is reset after a write, so that a later reply cannot contain a marker from this request.
                if vault.host.step_count() > step_count {
                    if grant.has_path_rules() {
                        for path in HIDDEN {
                            assert_eq!(
                                strip_link_targets(&vault.read_text(path)),
                                strip_link_targets(SECRET),
                                "after {call}"
                            );
                        }
                    }
                    vault = create_vault(true, grant);
                }
            }
        }
        unexecuted_commands.extend((!has_run && !is_forbidden).then_some(command));
    }
    (leaks, unexecuted_commands)
}

fn list_read_commands(grant: &Grant) -> Vec<(String, Value)> {
    list_commands(&Grant { access: Access::Read, ..grant.clone() })
}

#[track_caller]
fn assert_no_leak(grant: &Grant) {
    let commands = list_commands(grant);
    let command_count = commands.len();
    let (leaks, unexecuted_commands) = find_leaks(grant, commands);
    assert!(leaks.is_empty(), "{} leaks: {:#?}", leaks.len(), &leaks[..leaks.len().min(12)]);
    assert!(
        command_count > 150 && unexecuted_commands.len() * 10 < command_count,
        "the pools have no values that suit {unexecuted_commands:?}"
    );
}

cases! {
    no_reply_leaks_denied_paths: assert_no_leak(&create_grants()[0]);
    no_reply_leaks_paths_outside_allowlist: assert_no_leak(&create_grants()[1]);
}

#[test]
fn unrestricted_client_receives_every_marker() {
    let (leaks, _) = find_leaks(&Grant::default(), list_read_commands(&Grant::default()));
    for field in ["name", "folder", "alias", "tag", "property", "value", "heading", "task", "body", "link"] {
        assert!(
            leaks.iter().any(|(markers, _)| markers.contains(&format!("{MARKER}{field}"))),
            "no call shows a {field}"
        );
    }
}

/// Counts, scores and suggestions contain no marker but could still disclose hidden notes.
#[test]
fn reads_are_the_same_without_the_hidden_notes() {
    for grant in create_grants() {
        let (with_hidden, without_hidden) = (create_vault(true, &grant), create_vault(false, &grant));
        for call in
            list_read_commands(&grant).iter().flat_map(|(command, arguments)| generate_calls(command, arguments))
        {
            assert_eq!(
                with_hidden.call("run_command", call.clone()),
                without_hidden.call("run_command", call.clone()),
                "{call}"
            );
        }
    }
}

#[test]
fn hidden_active_note_is_not_disclosed() {
    let [grant, _] = create_grants();
    for (active_path, is_visible) in [("Zqfolder/Zqname.md", false), ("Work/Plan.md", true)] {
        let vault = create_vault(true, &grant);
        let selection = json!({ "text": if is_visible { "walrus" } else { "zqbody" }, "fromLine": 1, "toLine": 1 });
        vault.host.set_active_note(json!({ "path": active_path, "line": 1, "selection": selection, "tabs": HIDDEN }));
        let reply = vault.call("get_active_note", json!({}));
        assert_eq!(reply.json["path"] == active_path, is_visible, "{}", reply.json);
        assert_eq!(find_leaked_markers(&reply, &json!({})), [""; 0]);
    }
}

#[test]
fn rejected_write_does_not_quote_a_hidden_path_from_the_settings() {
    for settings in [r#"{"folder":"Zqfolder"}"#, r#"{"folder":"Work","template":"Zqfolder/Zqname"}"#] {
        let vault = create_vault(true, &create_grants()[0]);
        vault.host.write(".obsidian/daily-notes.json", settings);
        let reply = vault.restart().assert_rejected("append_daily", json!({ "content": "x" }), "forbidden");
        assert_eq!(find_leaked_markers(&reply, &json!({})), [""; 0]);
    }
}

#[test]
fn no_read_quotes_a_hidden_path_from_the_settings() {
    let [grant, _] = create_grants();
    let vault = create_vault(true, &grant);
    vault.host.write(".obsidian/daily-notes.json", r#"{"folder":"Zqfolder","template":"Zqfolder/Zqname"}"#);
    vault.host.write(".obsidian/templates.json", r#"{"folder":"Zqfolder/Zqdeep"}"#);
    let vault = vault.restart();
    for call in list_read_commands(&grant).iter().flat_map(|(command, arguments)| generate_calls(command, arguments)) {
        assert_eq!(find_leaked_markers(&vault.call("run_command", call.clone()), &call), [""; 0], "{call}");
    }
}
