//! Tests of the tool list, `find_commands` and `run_command`.

use vaultwright::Caller;
use vaultwright::protocol::{Tool, ToolSet};

use crate::support::{test, *};

fn list_tools(tool_set: ToolSet) -> Vec<Tool> {
    Vault::new(&[]).engine.list_tools(&Caller { tools: Some(tool_set), ..Caller::default() })
}

fn find_commands(arguments: Value) -> Reply {
    Vault::new(&[]).call("find_commands", arguments)
}

#[track_caller]
fn assert_first_result(query: &str, command: &str) {
    assert_eq!(find_commands(json!({ "query": query })).get_column("commands", "command")[0], command);
}

fn run_command(arguments: Value) -> Reply {
    Vault::with_note("#x {{title}}").call("run_command", arguments)
}

/// Asserts recursively that `schema` has no construct that some clients reject.
fn assert_portable_schema(schema: &Value, tool: &str) {
    for keyword in ["$schema", "$ref", "$defs", "anyOf", "oneOf", "allOf", "format"] {
        assert!(schema.get(keyword).is_none(), "{tool} has {keyword}");
    }
    assert!(schema["type"].is_string(), "{tool} has {schema}");
    assert_eq!(schema["type"] == "object", schema["properties"].is_object(), "{tool} has {schema}");
    assert_eq!(schema["type"] == "array", schema.get("items").is_some(), "{tool} has {schema}");
    let fields = schema["properties"].as_object().into_iter().flat_map(|fields| fields.values());
    fields.chain(schema.get("items")).for_each(|subschema| assert_portable_schema(subschema, tool));
}

cases! {
    a_command_is_found_by_its_name: assert_first_result("get_outline", "get_outline");
    finds_command_by_description: assert_first_result("broken links", "list_unresolved_links");
    a_category_lists_its_commands:
        assert!(find_commands(json!({ "category": "Tags" })).get_column("commands", "command").contains(&"list_tags".into()));
    unknown_category_is_rejected: find_commands(json!({ "category": "nope" })).assert_error("not_found");
    run_command_dispatches_any_command: run_command(json!({ "command": "list_tags" })).assert_fields(json!({ "tags": [{ "tag": "x" }] }));
    flag_sets_boolean_argument: assert_eq!(
        run_command(json!({ "command": "read_template", "params": { "name": "A" }, "flags": ["resolve"] })).text(),
        "#x Untitled");
    accepts_current_vault_name: run_command(json!({ "command": "list_tags", "vault": "test" })).assert_fields(json!({ "total": 1 }));
    another_vault_is_rejected: run_command(json!({ "command": "list_tags", "vault": "Work" })).assert_error("wrong_vault");
    run_command_does_not_run_itself:
        run_command(json!({ "command": "run_command", "params": { "command": "list_tags" } })).assert_error("invalid_argument");
    misspelled_command_is_suggested:
        assert_eq!(run_command(json!({ "command": "list_tgas" })).assert_error("not_found").json["candidates"][0], "list_tags");
}

#[test]
fn the_standard_list_fits_in_10000_bytes() {
    let byte_count = json!({ "tools": list_tools(ToolSet::Standard) }).to_string().len();
    assert!(byte_count <= 10_000, "{byte_count} bytes");
}

#[test]
fn schemas_use_portable_subset() {
    for Tool { name, input_schema, .. } in
        [ToolSet::Standard, ToolSet::Code, ToolSet::Full].into_iter().flat_map(list_tools)
    {
        assert!(input_schema["type"] == "object" && input_schema["properties"].is_object(), "{name}");
        assert_portable_schema(&input_schema, name);
    }
}

#[test]
fn set_property_accepts_each_type_directly_and_as_a_json_string() {
    for expected in [json!(5), json!(1.5), json!(true), json!(["a", "b"])] {
        for value in [expected.clone(), expected.to_string().into()] {
            let reply = Vault::with_note("").run("set_property", json!({ "path": "A", "name": "k", "value": value }));
            assert_eq!(reply.json["value"], expected);
        }
    }
}

#[test]
fn full_tool_set_excludes_only_the_115_cli_commands() {
    let get_tool_names =
        |tool_set| list_tools(tool_set).into_iter().map(|tool| tool.name.to_owned()).collect::<Vec<_>>();
    let (command_names, full_tool_names) =
        (find_commands(json!({})).get_column("commands", "command"), get_tool_names(ToolSet::Full));
    assert!(get_tool_names(ToolSet::Standard).iter().all(|name| full_tool_names.contains(name)));
    assert!(full_tool_names.iter().all(|name| command_names.contains(name)));
    assert_eq!(command_names.iter().filter(|name| !full_tool_names.contains(name)).count(), 115);
}

#[test]
fn read_only_hint_is_set_for_reads_but_not_run_command() {
    let get_annotations =
        |name| list_tools(ToolSet::Standard).into_iter().find(|tool| tool.name == name).unwrap().annotations;
    assert_eq!(get_annotations("read_note"), Some(json!({ "readOnlyHint": true })));
    assert!(get_annotations("run_command").is_none_or(|annotations| annotations["readOnlyHint"] != true));
}
