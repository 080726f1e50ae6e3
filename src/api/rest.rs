//! REST, with the routes, envelope and statuses of the CLI REST plugin, and the OpenAPI document that describes it.

use serde_json::{Map, Value, json};

use super::code_mode::build_envelope;
use crate::access::{Grant, Tier};
use crate::commands::get_command_table;
use crate::error::{ErrorCode, Result, fail};
use crate::framework::arguments::coerce;
use crate::framework::call::{Call, CallLabel};
use crate::framework::descriptor::{Command, HttpMethod};
use crate::framework::reply::{Reply, summarize_reply};
use crate::protocol::{Content, RestRequest, RestResponse};
use crate::text::truncate_with_ellipsis;

pub enum RouteResult {
    Call(Call),
    Response(RestResponse),
}

fn build_rejection(status: u16, code: ErrorCode, message: &str) -> RouteResult {
    RouteResult::Response(RestResponse {
        status,
        summary: None,
        ..build_response("", Err(code.with_message(message)), 0.0)
    })
}

fn format_command_url(command: &Command) -> String {
    format!("/api/v1/cli/{}", command.name.replace(':', "/"))
}

pub fn route_request(request: &RestRequest, grant: &Grant) -> RouteResult {
    let path = percent_encoding::percent_decode_str(request.path.trim_end_matches('/')).decode_utf8_lossy();
    let Some(name) = path.strip_prefix("/api/v1/cli/").map(|name| name.replace('/', ":")) else {
        let body = match &*path {
            "/api/v1/commands" => build_envelope("commands", Ok(build_command_list(grant)), 0.0).0,
            "/api/v1/openapi.json" => build_openapi_document(grant),
            _ => return build_rejection(404, ErrorCode::NotFound, "Nothing is here. See /api/v1/openapi.json."),
        };
        return match request.method.as_str() {
            "GET" => RouteResult::Response(RestResponse { status: 200, body: body.to_string(), summary: None }),
            _ => build_rejection(405, ErrorCode::InvalidArgument, "This takes only GET."),
        };
    };
    let reject = |mut response: RestResponse| {
        let query = request.query.iter().cloned().collect();
        CallLabel::new(&name, &query).apply_to(response.summary.get_or_insert_default());
        RouteResult::Response(response)
    };
    // The method is checked against the resolved command, regardless of how the URL wrote its name.
    let command = match get_command_table().find_or_suggest(&name) {
        Ok(command) => command,
        Err(error) => return reject(RestResponse { status: 404, ..build_response("", Err(error), 0.0) }),
    };
    if request.method != "POST" && request.method != command.method.name() {
        let error =
            ErrorCode::InvalidArgument.with_message(format!("{} takes {}.", command.name, command.method.name()));
        return reject(RestResponse { status: 405, ..build_response("", Err(error), 0.0) });
    }
    let call = check_callable(command, grant)
        .and_then(|()| Call::new(get_command_table(), "run_command", build_arguments(request, command.name)?));
    call.map_or_else(|error| reject(build_response(command.name, Err(error), 0.0)), RouteResult::Call)
}

/// Checks `grant` before the arguments are parsed, so that a 403 takes precedence over a 400. [`Call`] checks it again.
fn check_callable(command: &Command, grant: &Grant) -> Result<()> {
    command.check_permitted(grant)?;
    if command.tier == Tier::Dangerous { grant.check_dangerous_allowed(command.name) } else { Ok(()) }
}

/// Builds the arguments of `run_command` from the body and the query string of `request`.
fn build_arguments(request: &RestRequest, name: &str) -> Result<Value> {
    let mut body_fields: Map<String, Value> = match request.body.trim() {
        "" => Map::new(),
        body => serde_json::from_str(body).map_err(|error| {
            ErrorCode::InvalidArgument.with_message(format!("The body is not a JSON object: {error}."))
        })?,
    };
    let mut params =
        coerce(body_fields.shift_remove("params").unwrap_or_default(), &json!({ "type": "object" }), "params")?;
    let mut flags = body_fields.shift_remove("flags").filter(|flags| !flags.is_null()).unwrap_or(json!([]));
    flags = coerce(flags, &json!({ "type": "array", "items": { "type": "string" } }), "flags")?;
    for (name, value) in &request.query {
        match (name.as_str(), &mut flags) {
            ("flags", Value::Array(flags)) => {
                flags.extend(value.split(',').map(str::trim).filter(|flag| !flag.is_empty()).map(Value::from));
            }
            _ if params.get(name).is_some() => {
                fail!(InvalidArgument, "`{}` is given twice.", truncate_with_ellipsis(name, 60))
            }
            _ => params[name] = json!(value),
        }
    }
    body_fields.extend([("params".to_owned(), params), ("flags".to_owned(), flags)]);
    body_fields.insert("command".to_owned(), name.into());
    Ok(body_fields.into())
}

pub fn build_response(command: &str, reply: Result<Reply>, elapsed_ms: f64) -> RestResponse {
    let status = reply.as_ref().map_or_else(
        |error| match error.code {
            _ if error.exit_code.is_some() => 422,
            ErrorCode::InvalidArgument | ErrorCode::InvalidPath | ErrorCode::InvalidQuery | ErrorCode::WrongVault => {
                400
            }
            ErrorCode::Forbidden => 403,
            ErrorCode::ConfirmationRequired => 428,
            ErrorCode::RateLimited => 429,
            ErrorCode::Internal => 500,
            ErrorCode::Unavailable => 503,
            _ => 422,
        },
        |_| 200,
    );
    let summary = Some(summarize_reply(&reply));
    let (mut body, images) = build_envelope(command, reply, elapsed_ms);
    if !images.is_empty() {
        body["images"] = json!(images);
    }
    RestResponse { status, body: body.to_string(), summary }
}

fn list_routed_commands(grant: &Grant) -> impl Iterator<Item = &'static Command> {
    get_command_table().list_permitted(grant).filter(|command| !command.is_dispatcher)
}

fn build_command_list(grant: &Grant) -> Reply {
    let describe_command = |command: &Command| {
        let dangerous = command.is_dangerous(grant);
        json!({ "command": command.name, "httpMethod": command.method.name(), "category": command.category, "dangerous": dangerous, "description": command.description })
    };
    let text = list_routed_commands(grant).map(describe_command).collect::<Value>().to_string();
    Reply { is_terminal_output: true, blocks: vec![Content::Text { text }], ..Reply::default() }
}

fn build_openapi_document(grant: &Grant) -> Value {
    let responses = json!({ "200": { "$ref": "#/components/responses/Envelope" }, "default": { "$ref": "#/components/responses/Envelope" } });
    let build_get_operation = |summary: &str| json!({ "get": { "summary": summary, "responses": responses } });
    let mut paths = json!({ "/api/v1/health": build_get_operation("Whether the server runs."), "/api/v1/commands": build_get_operation("Every command.") });
    paths["/api/v1/health"]["get"]["security"] = json!([]);
    for command in list_routed_commands(grant) {
        let schema = command.schema();
        let build_operation = |method: HttpMethod| {
            let id = format!("{}_{}", method.name().to_lowercase(), command.name.replace(':', "-"));
            let mut operation = json!({ "operationId": id, "summary": command.description, "tags": [command.category], "responses": responses });
            if method == HttpMethod::Get {
                let build_parameter = |(name, field)| json!({ "name": name, "in": "query", "required": crate::framework::schema::list_required_fields(schema).any(|required_name| required_name == name), "schema": field });
                operation["parameters"] = crate::framework::schema::list_fields(schema)
                    .filter(|(_, field)| !matches!(field["type"].as_str(), Some("array" | "object")))
                    .map(build_parameter)
                    .collect();
            } else {
                let fields = json!({ "params": schema, "flags": { "type": "array", "items": { "type": "string" } }, "vault": { "type": "string" }, "confirm": { "type": "boolean" } });
                operation["requestBody"] = json!({ "content": { "application/json": { "schema": { "type": "object", "properties": fields } } } });
            }
            (method.name().to_lowercase(), operation)
        };
        paths[format_command_url(command)] =
            [command.method, HttpMethod::Post].into_iter().map(build_operation).collect();
    }
    let text = json!({ "type": "string" });
    let fields = json!({
        "ok": { "type": "boolean" }, "command": text, "exitCode": { "type": "integer" }, "stdout": text, "stderr": text,
        "duration": { "type": "integer" }, "error": text, "message": text,
    });
    let envelope = json!({ "type": "object", "required": ["ok"], "properties": fields });
    json!({
        "openapi": "3.1.0",
        "info": { "title": "Vaultwright", "version": env!("CARGO_PKG_VERSION") },
        "security": [{ "key": [] }],
        "paths": paths,
        "components": {
            "securitySchemes": { "key": { "type": "http", "scheme": "bearer" } },
            "responses": { "Envelope": { "description": "With `ok`, the output; without, `error` and `message`.", "content": { "application/json": { "schema": envelope } } } },
        },
    })
}
