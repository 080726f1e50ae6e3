//! The entry points for MCP tools, MCP resources and prompts, and REST. Each builds a [`Call`] and executes it.

use serde_json::{Value, json};

use super::Engine;
use crate::api::resources::{self, McpDispatch};
use crate::api::rest::{self, RouteResult};
use crate::api::{code_mode, tools};
use crate::commands::get_command_table;
use crate::error::Result;
use crate::framework::call::{Call, CallLabel};
use crate::framework::reply::{self, Reply};
use crate::host::Host;
use crate::protocol::{Caller, RestRequest, RestResponse, Tool, ToolResult, ToolSet};
use crate::summary::CallSummary;

impl<H: Host> Engine<H> {
    async fn execute_call(&self, caller: &Caller, call: &Call) -> Result<Reply> {
        if caller.grant.has_path_rules() {
            self.wait_for_classification().await;
        }
        let reply =
            if call.is_write() { self.run_write(caller, call).await } else { self.run_read(caller, call).await };
        self.flush_tracking().await;
        reply
    }

    pub fn list_tools(&self, caller: &Caller) -> Vec<Tool> {
        if caller.tools == Some(ToolSet::Code) { code_mode::list_tools() } else { tools::list_tools(caller) }
    }

    pub async fn call_tool(&self, caller: &Caller, name: &str, arguments_json: &str) -> ToolResult {
        let is_code_mode = caller.tools == Some(ToolSet::Code);
        let received_at_ms = self.now();
        let tool_command = if is_code_mode { code_mode::resolve_command_name(name) } else { name };
        let (command, label, reply) = match Call::parse(get_command_table(), tool_command, arguments_json) {
            Ok(call) => (call.command_name(), call.to_label(), self.execute_call(caller, &call).await),
            Err(error) => ("", CallLabel::from_invalid_call(name, arguments_json), Err(error)),
        };
        let mut result = if is_code_mode {
            code_mode::build_result(name, command, reply, self.now() - received_at_ms)
        } else {
            reply::build_tool_result(reply)
        };
        result.is_unknown_tool = get_command_table().find(tool_command.trim()).is_none();
        label.apply_to(&mut result.summary);
        result
    }

    /// Handles an MCP request for resources, prompts or completion. The response has `result` or `failure`, and for
    /// `resources/read` also `summary`.
    pub async fn handle_mcp_request(&self, caller: &Caller, method: &str, params_json: &str) -> Value {
        let params: Value = serde_json::from_str(params_json).unwrap_or_default();
        let (mut summary, result) = match resources::dispatch_request(method, &params) {
            Ok(McpDispatch::Result(result)) => (CallSummary::default(), Ok(result)),
            Ok(McpDispatch::Call(call, build_result)) => {
                let reply = self.execute_call(caller, &call).await;
                (reply::summarize_reply(&reply), reply.map(build_result))
            }
            Err(error) => (CallSummary::from_error(&error), Err(error)),
        };
        let mut response =
            result.map_or_else(|error| json!({ "failure": error.into_json() }), |result| json!({ "result": result }));
        if method == "resources/read" {
            CallLabel::new(method, &json!({ "path": params["uri"] })).apply_to(&mut summary);
            response["summary"] = json!(summary);
        }
        response
    }

    pub async fn handle_rest_request(&self, caller: &Caller, request: &RestRequest) -> RestResponse {
        let received_at_ms = self.now();
        match rest::route_request(request, &caller.grant) {
            RouteResult::Response(response) => response,
            RouteResult::Call(call) => {
                let reply = self.execute_call(caller, &call).await;
                let mut response = rest::build_response(call.command_name(), reply, self.now() - received_at_ms);
                call.to_label().apply_to(response.summary.get_or_insert_default());
                response
            }
        }
    }
}
