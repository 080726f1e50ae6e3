//! The only module that depends on JavaScript. It wraps the worker's host as a [`Host`] and exports the core.

use std::rc::Rc;

use js_sys::{Date, Promise};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};

use crate::engine::Engine;
use crate::host::{
    ApplyResult, Clock, EngineOptions, Entry, Host, HostRequest, HostResponse, HostResult, ReadRequest, Step,
};
use crate::protocol::{Caller, Grant};

#[wasm_bindgen(typescript_custom_section)]
const HOST_TYPES: &str = r#"
/** The `Host` trait of `src/host.rs`. A promise that rejects ends the core. */
export interface Host {
    list(directories: string[]): Promise<Entry[]>;
    read(requests: ReadRequest[]): Promise<Entry[]>;
    request(requests: HostRequest[]): Promise<HostResponse[]>;
    apply(steps: Step[]): Promise<ApplyResult>;
}
export interface WorkerHost extends Host {
    setParsingPath(path: string | undefined): void;
    panicked(message: string): void;
}
"#;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    #[wasm_bindgen(typescript_type = "WorkerHost")]
    pub type WorkerHost;

    #[wasm_bindgen(method, js_name = list)]
    fn js_list(this: &WorkerHost, directories: JsValue) -> Promise;
    #[wasm_bindgen(method, js_name = read)]
    fn js_read(this: &WorkerHost, requests: JsValue) -> Promise;
    #[wasm_bindgen(method, js_name = request)]
    fn js_request(this: &WorkerHost, requests: JsValue) -> Promise;
    #[wasm_bindgen(method, js_name = apply)]
    fn js_apply(this: &WorkerHost, steps: JsValue) -> Promise;
    #[wasm_bindgen(method, js_name = setParsingPath)]
    fn js_set_parsing_path(this: &WorkerHost, path: Option<&str>);
    #[wasm_bindgen(method)]
    fn panicked(this: &WorkerHost, message: &str);
}

fn to_js(value: &impl Serialize) -> JsValue {
    let serializer = serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true);
    value.serialize(&serializer).expect("boundary types serialise")
}

fn from_js<T: DeserializeOwned>(value: JsValue) -> T {
    serde_wasm_bindgen::from_value(value).expect("values from the shell match the boundary types")
}

async fn await_response<T: DeserializeOwned>(promise: Promise) -> T {
    let response = JsFuture::from(promise).await.expect("the host reports errors in its responses and never rejects");
    grow_heap();
    from_js(response)
}

/// Allocates and frees a large buffer, so that the heap grows in large steps. The allocator grows it by 64 kB at a
/// time, and each step costs the JavaScript engine a new buffer and a garbage collection. Untouched pages use no
/// memory.
fn grow_heap() {
    let mut buffer = Vec::<u8>::new();
    _ = buffer.try_reserve(4 << 20);
    std::hint::black_box(buffer);
}

impl Clock for WorkerHost {
    fn now(&self) -> f64 {
        Date::now()
    }

    fn utc_offset(&self, timestamp_ms: f64) -> i32 {
        -Date::new(&timestamp_ms.into()).get_timezone_offset() as i32
    }
}

impl Host for WorkerHost {
    fn report_parsing(&self, path: Option<&str>) {
        self.js_set_parsing_path(path);
    }

    fn list(&self, directories: Vec<String>) -> impl Future<Output = Vec<Entry>> {
        await_response(self.js_list(to_js(&directories)))
    }

    fn read(&self, requests: Vec<ReadRequest>) -> impl Future<Output = Vec<Entry>> {
        await_response(self.js_read(to_js(&requests)))
    }

    fn send_requests(&self, requests: Vec<HostRequest>) -> impl Future<Output = Vec<HostResult>> {
        let promise = self.js_request(to_js(&requests));
        async move { await_response::<Vec<Value>>(promise).await.into_iter().map(HostResponse::parse).collect() }
    }

    fn apply(&self, steps: Vec<Step>) -> impl Future<Output = ApplyResult> {
        await_response(self.js_apply(to_js(&steps)))
    }
}

thread_local! {
    // A panic hook must be `Send`, which a JavaScript object is not.
    static PANIC_LISTENER: std::cell::OnceCell<WorkerHost> = const { std::cell::OnceCell::new() };
}

#[wasm_bindgen]
pub struct Core(Rc<Engine<WorkerHost>>);

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn new(host: WorkerHost, #[wasm_bindgen(unchecked_param_type = "EngineOptions")] options: JsValue) -> Core {
        PANIC_LISTENER.with(|listener| _ = listener.set(host.clone()));
        std::panic::set_hook(Box::new(|panic| {
            PANIC_LISTENER.with(|listener| listener.get().map(|host| host.panicked(&panic.to_string())));
        }));
        Core(Rc::new(Engine::new(host, from_js::<EngineOptions>(options))))
    }

    /// Builds the initial index. Calls can run concurrently.
    #[wasm_bindgen(unchecked_return_type = "Promise<void>")]
    pub fn load(&self) -> Promise {
        self.spawn(async |engine| engine.load().await)
    }

    /// Reports that files were created, modified or removed at `paths`. A rename lists both paths.
    #[wasm_bindgen(unchecked_return_type = "Promise<void>")]
    pub fn changed(&self, paths: Vec<String>) -> Promise {
        self.spawn(async |engine| engine.sync_paths(paths).await)
    }

    /// Compares the catalogue with the disk, for changes whose events were lost.
    #[wasm_bindgen(unchecked_return_type = "Promise<void>")]
    pub fn rescan(&self) -> Promise {
        self.spawn(async |engine| engine.rescan().await)
    }

    /// Sets the grants of all clients. Resolves once the files that their rules cover are recorded.
    #[wasm_bindgen(js_name = setGrants, unchecked_return_type = "Promise<void>")]
    pub fn set_grants(&self, #[wasm_bindgen(unchecked_param_type = "Grant[]")] grants: JsValue) -> Promise {
        let grants: Vec<Grant> = from_js(grants);
        self.spawn(async move |engine| engine.set_grants(&grants).await)
    }

    /// Returns reports on the rules that match nothing, have lost their tracking data, or cover a renamed path.
    #[wasm_bindgen(js_name = listRuleReports, unchecked_return_type = "Promise<RuleReport[]>")]
    pub fn list_rule_reports(&self) -> Promise {
        self.spawn(async |engine| engine.list_rule_reports().await)
    }

    /// Stops rules from covering `target`, which is the `releaseTarget` of a report.
    #[wasm_bindgen(js_name = releasePath, unchecked_return_type = "Promise<void>")]
    pub fn release_path(&self, target: String) -> Promise {
        self.spawn(async move |engine| engine.release_path(&target).await)
    }

    /// Returns the pending proposals, oldest first.
    #[wasm_bindgen(unchecked_return_type = "Promise<ProposalSummary[]>")]
    pub fn proposals(&self) -> Promise {
        self.spawn(async |engine| engine.list_proposals().await)
    }

    /// Accepts or rejects the proposal `id` on behalf of the owner.
    #[wasm_bindgen(unchecked_return_type = "Promise<Decision>")]
    pub fn decide(
        &self,
        id: String,
        accept: bool,
        #[wasm_bindgen(unchecked_param_type = "DecisionContext")] context: JsValue,
    ) -> Promise {
        self.spawn(async move |engine| engine.decide_proposal(&id, accept, from_js(context)).await)
    }

    /// Returns the MCP server instructions.
    pub fn instructions(&self) -> String {
        crate::commands::INSTRUCTIONS.to_owned()
    }

    /// Returns an error message if `entries`, a blocklist, names an unknown command.
    #[wasm_bindgen(js_name = idleBlock)]
    pub fn validate_blocklist(&self, entries: Vec<String>) -> Option<String> {
        crate::commands::validate_blocklist(&entries)
    }

    /// Returns the tools for MCP's `tools/list`.
    #[wasm_bindgen(js_name = listTools, unchecked_return_type = "Tool[]")]
    pub fn list_tools(&self, #[wasm_bindgen(unchecked_param_type = "Caller")] caller: JsValue) -> JsValue {
        to_js(&self.0.list_tools(&from_js::<Caller>(caller)))
    }

    /// Handles an MCP request for resources, prompts or completion.
    #[wasm_bindgen(
        unchecked_return_type = "Promise<{ result?: unknown, failure?: { error: string, message: string }, summary?: CallSummary }>"
    )]
    pub fn serve(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Caller")] caller: JsValue,
        method: String,
        params_json: String,
    ) -> Promise {
        self.spawn(async move |engine| engine.handle_mcp_request(&from_js(caller), &method, &params_json).await)
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<RestResponse>")]
    pub fn rest(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Caller")] caller: JsValue,
        #[wasm_bindgen(unchecked_param_type = "RestRequest")] request: JsValue,
    ) -> Promise {
        self.spawn(async move |engine| engine.handle_rest_request(&from_js(caller), &from_js(request)).await)
    }

    /// Handles MCP's `tools/call`. An error is returned as a result with `isError`.
    #[wasm_bindgen(js_name = callTool, unchecked_return_type = "Promise<ToolResult>")]
    pub fn call_tool(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Caller")] caller: JsValue,
        name: String,
        arguments_json: String,
    ) -> Promise {
        let caller: Caller = from_js(caller);
        self.spawn(async move |engine| engine.call_tool(&caller, &name, &arguments_json).await)
    }
}

impl Core {
    fn spawn<T: Serialize>(&self, task: impl AsyncFnOnce(&Engine<WorkerHost>) -> T + 'static) -> Promise {
        let engine = Rc::clone(&self.0);
        future_to_promise(async move { Ok(to_js(&task(&engine).await)) })
    }
}
