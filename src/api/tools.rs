//! Generates the MCP tool list from the registry.

use serde_json::json;

use crate::commands::get_command_table;
use crate::framework::descriptor::{Command, HttpMethod};
use crate::framework::schema::declare_all_types;
use crate::protocol::{Caller, Tool, ToolSet};

pub fn list_tools(caller: &Caller) -> Vec<Tool> {
    let is_full_set = caller.tools == Some(ToolSet::Full);
    get_command_table()
        .list_permitted(&caller.grant)
        .filter(|command| command.is_standard || (is_full_set && !command.is_official))
        .map(build_tool)
        .collect()
}

pub fn build_tool(command: &Command) -> Tool {
    Tool {
        name: command.name,
        description: command.description,
        input_schema: declare_all_types(command.schema().clone()),
        annotations: (command.method == HttpMethod::Get).then(|| json!({ "readOnlyHint": true })),
    }
}
