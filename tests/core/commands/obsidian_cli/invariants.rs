//! Tests of the invariants of all 115 Obsidian CLI commands.

use vaultwright::{Access, Grant};

use super::{create_dangerous_grant, create_vault};
use crate::support::{test, *};

struct DocumentedCommand {
    name: &'static str,
    category: &'static str,
    method: &'static str,
    tier: &'static str,
    execution_target: &'static str,
    parameters: Vec<&'static str>,
}

fn load_documented_commands() -> Vec<DocumentedCommand> {
    let parse_line = |line: &'static str| {
        let fields: Vec<_> = line.split_whitespace().collect();
        let [name, category, method, tier, execution_target, ref parameters @ ..] = fields[..] else {
            panic!("{line}")
        };
        DocumentedCommand { name, category, method, tier, execution_target, parameters: parameters.to_vec() }
    };
    let commands: Vec<_> =
        include_str!("commands.txt").lines().filter(|line| !line.starts_with('#')).map(parse_line).collect();
    assert_eq!(commands.len(), 115);
    commands
}

/// Returns all commands except the Bases commands, which have no tier in the list.
fn load_tiered_commands() -> impl Iterator<Item = DocumentedCommand> {
    load_documented_commands().into_iter().filter(|command| command.execution_target != "base")
}

impl DocumentedCommand {
    /// Returns arguments that are valid in the test vault.
    fn arguments(&self) -> Value {
        let mut arguments = match self.name {
            "create" => json!({ "name": "New" }),
            "folder" => json!({ "path": "F" }),
            "task" => json!({ "path": "A.md", "line": "6", "done": true }),
            "property:set" => json!({ "file": "A", "value": "2" }),
            "template:read" => json!({ "name": "Plan" }),
            "template:insert" => json!({ "name": "Plan", "path": "A.md" }),
            _ if self.name.starts_with("base:") => json!({ "file": "F/x.base" }),
            _ if self.parameters.contains(&"file") => json!({ "file": "A" }),
            _ => json!({}),
        };
        for name in self.parameters.iter().filter_map(|format_argument| format_argument.strip_suffix('*')) {
            if arguments.get(name).is_none() {
                arguments[name] = "k".into();
            }
        }
        arguments
    }

    fn is_mutating(&self) -> bool {
        self.execution_target == "write" || matches!(self.tier, "2" | "3") || self.name == "base:create"
    }

    /// Returns each tool that can invoke the command, with its arguments.
    fn build_routes(&self) -> [(&'static str, Value); 3] {
        let arguments = self.arguments();
        let format_argument =
            |(name, value): (&String, &Value)| value.as_str().map_or(name.clone(), |text| format!("{name}={text}"));
        let args: Vec<_> = [self.name.to_owned()]
            .into_iter()
            .chain(arguments.as_object().unwrap().iter().map(format_argument))
            .collect();
        [
            ("run_command", json!({ "command": self.name, "params": arguments })),
            ("obsidian_cli", json!({ "args": args })),
            (self.name, arguments),
        ]
    }
}

#[track_caller]
fn assert_no_side_effects(vault: &Vault, name: &str) {
    assert!(
        vault.host.spawned_arguments().is_empty() && vault.host.app_actions().is_empty(),
        "{name} got past the gate"
    );
    assert_eq!(vault.take_snapshot(), create_vault().take_snapshot(), "{name}");
}

#[test]
fn commands_have_documented_category_method_and_parameters() {
    let paths = create_vault().call_rest("GET /api/v1/openapi.json", "").1["paths"].take();
    for DocumentedCommand { name, category, method, parameters, .. } in load_documented_commands() {
        let operations = &paths[format!("/api/v1/cli/{}", name.replace(':', "/"))];
        assert_eq!(operations[method.to_lowercase()]["tags"], json!([category]), "{name}");
        assert_eq!(operations.get("get").is_some(), method == "GET", "{name}");
        let schema =
            &operations["post"]["requestBody"]["content"]["application/json"]["schema"]["properties"]["params"];
        let required: Vec<_> = parameters.iter().filter_map(|declaration| declaration.strip_suffix('*')).collect();
        assert_eq!(schema.get("required").unwrap_or(&json!([])), &json!(required), "{name}");
        for declaration in parameters {
            let (parameter, choices) =
                declaration.trim_matches(['+', '*']).split_once('=').unwrap_or((declaration, ""));
            let field = &schema["properties"][parameter.trim_matches(['+', '*'])];
            assert_eq!(
                field["type"],
                if declaration.starts_with('+') { "boolean" } else { "string" },
                "{name} {declaration}"
            );
            for choice in choices.split_terminator('|') {
                assert!(field["enum"].as_array().unwrap().contains(&choice.into()), "{name} {declaration}");
            }
        }
    }
}

#[test]
fn tier_is_enforced_before_spawning() {
    for command in load_tiered_commands().filter(|command| command.tier != "1") {
        for (tool, arguments) in command.build_routes() {
            let (default_vault, dangerous_vault) =
                (create_vault(), create_vault().with_grant(create_dangerous_grant()));
            if command.tier == "3" {
                default_vault.assert_rejected(tool, arguments.clone(), "forbidden");
            } else {
                default_vault.call(tool, arguments.clone()).assert_error("confirmation_required");
            }
            dangerous_vault.call(tool, arguments).assert_error("confirmation_required");
            assert_no_side_effects(&default_vault, command.name);
            assert_no_side_effects(&dangerous_vault, command.name);
        }
    }
}

#[test]
fn commands_run_on_documented_target_at_documented_tier() {
    for command in load_tiered_commands() {
        for (tool, arguments) in command.build_routes() {
            let vault = create_vault().with_grant(Grant { allow_dangerous: command.tier == "3", ..Grant::default() });
            let reply =
                if command.tier == "1" { vault.call(tool, arguments) } else { vault.call_confirmed(tool, arguments) };
            assert!(!reply.is_error, "{} by {tool}: {}", command.name, reply.json);
            let argument_prefixes: Vec<_> =
                vault.host.spawned_arguments().iter().map(|args| args[..2].join(" ")).collect();
            assert_eq!(
                argument_prefixes,
                Vec::from_iter((command.execution_target == "binary").then(|| format!("vault=Test {}", command.name)))
            );
            assert!(command.execution_target != "app" || vault.host.app_actions().len() == 1, "{}", command.name);
            assert!(command.execution_target == "write" || vault.host.step_count() == 0, "{}", command.name);
        }
    }
}

#[test]
fn read_only_client_lists_and_runs_only_reads() {
    let create_read_only_vault =
        || create_vault().with_grant(Grant { access: Access::Read, ..create_dangerous_grant() });
    let listed_commands = create_read_only_vault().call("find_commands", json!({})).get_column("commands", "command");
    for command in load_documented_commands() {
        assert_eq!(listed_commands.contains(&command.name.into()), !command.is_mutating(), "{}", command.name);
        for (tool, arguments) in command.build_routes() {
            let vault = create_read_only_vault();
            if command.is_mutating() {
                vault.assert_rejected(tool, arguments, "forbidden");
                assert_no_side_effects(&vault, command.name);
            } else {
                vault.run(tool, arguments);
            }
        }
    }
}

#[test]
fn blocked_command_is_unlisted_and_forbidden() {
    for command in load_documented_commands() {
        let vault =
            create_vault().with_grant(Grant { block: vec![command.name.to_uppercase()], ..create_dangerous_grant() });
        let listed_commands = vault.call("find_commands", json!({})).get_column("commands", "command");
        assert!(!listed_commands.contains(&command.name.into()), "{}", command.name);
        vault.call("help", json!({ "command": command.name })).assert_error("forbidden");
        for (tool, arguments) in command.build_routes() {
            vault.assert_rejected(tool, arguments, "forbidden");
        }
        assert_no_side_effects(&vault, command.name);
    }
}

#[test]
fn commands_reject_other_vault() {
    let vault = create_vault().with_grant(create_dangerous_grant());
    for command in load_documented_commands() {
        let arguments = json!({ "command": command.name, "params": command.arguments(), "vault": "Work" });
        vault.assert_rejected("run_command", arguments, "wrong_vault").assert_message_contains("own URL");
        assert_no_side_effects(&vault, command.name);
    }
}

#[test]
fn writes_never_default_to_active_file() {
    let has_file_parameter =
        |command: &DocumentedCommand| command.parameters.contains(&"file") || command.name == "template:insert";
    let is_open_command = |command: &DocumentedCommand| command.name.ends_with(":open");
    let writes =
        load_documented_commands().into_iter().filter(|command| command.is_mutating() && !is_open_command(command));
    for command in writes.filter(has_file_parameter) {
        for empty_value in [Value::Null, json!("")] {
            let (vault, mut arguments) = (create_vault().with_grant(create_dangerous_grant()), command.arguments());
            let target = if arguments.get("path").is_some() { "path" } else { "file" };
            arguments[target] = empty_value;
            vault.assert_rejected(command.name, arguments, "invalid_argument");
            assert_no_side_effects(&vault, command.name);
        }
    }
}

#[test]
fn subprocess_is_forbidden_with_path_rules() {
    let vault = create_vault().with_grant(Grant { deny: vec!["F".into()], ..create_dangerous_grant() });
    for command in load_documented_commands().into_iter().filter(|command| command.execution_target == "binary") {
        vault.assert_rejected(command.name, command.arguments(), "forbidden");
        assert_no_side_effects(&vault, command.name);
    }
}

#[test]
fn the_reference_is_current() {
    let is_current = include_str!("../../../../docs/commands.md") == vaultwright::render_reference();
    assert!(is_current, "run: cargo run --example reference > docs/commands.md");
}
