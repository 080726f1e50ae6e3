//! A test fixture that calls an engine over a [`MemoryHost`] through its public API.

use futures_lite::future::block_on;
use serde_json::{Value, json};
use vaultwright::host::EngineOptions;
use vaultwright::protocol::RestRequest;
use vaultwright::{Caller, Engine, Grant};

use super::{MemoryHost, Node, Reply, parse_timestamp_ms};

pub struct Vault {
    pub host: MemoryHost,
    pub engine: Engine<MemoryHost>,
    /// The client identity and grant of each call.
    pub caller: Caller,
}

impl Vault {
    /// Creates a vault. `files` are written in order, one second apart, from 12:00 UTC on Wednesday, 10 March 2027.
    pub fn new(files: &[(&str, &str)]) -> Vault {
        Vault::from_files(files.iter().copied())
    }

    pub fn from_files(files: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Vec<u8>>)>) -> Vault {
        let host = MemoryHost::default();
        host.set_clock(parse_timestamp_ms("2027-03-10T12:00:00"), 0);
        files.into_iter().for_each(|(path, bytes)| host.write(path.as_ref(), bytes));
        Vault::open(&host, Vault::default_options())
    }

    /// Creates a vault whose only note is `A.md`.
    pub fn with_note(text: &str) -> Vault {
        Vault::new(&[("A.md", text)])
    }

    pub fn default_options() -> EngineOptions {
        let (vault_name, config_dir, language) = ("Test".into(), ".obsidian".into(), "en".into());
        EngineOptions {
            vault_name,
            config_dir,
            language,
            in_app: true,
            state_directory: "/state".into(),
            ..EngineOptions::default()
        }
    }

    /// Creates an engine and builds its initial index.
    pub fn open(host: &MemoryHost, options: EngineOptions) -> Vault {
        let engine = Engine::new(host.clone(), options);
        block_on(engine.load());
        Vault { host: host.clone(), engine, caller: Caller::default() }
    }

    /// Simulates a process restart with the same file system and caller.
    pub fn restart(&self) -> Vault {
        self.host.clear_faults();
        Vault { caller: self.caller.clone(), ..Vault::open(&self.host, Vault::default_options()) }
    }

    pub fn with_grant(mut self, grant: Grant) -> Vault {
        self.caller.grant = grant;
        self
    }

    /// Inserts `node` at `path` and notifies the engine.
    pub fn with_node(self, path: &str, node: Node) -> Vault {
        self.host.insert_node(path, node);
        self.notify_changed(&[path]);
        self
    }

    pub fn notify_changed(&self, paths: &[&str]) {
        block_on(self.engine.sync_paths(paths.iter().map(|&path| path.into()).collect()));
    }

    pub fn call(&self, name: &str, arguments: Value) -> Reply {
        self.call_raw(name, &arguments.to_string())
    }

    pub fn call_raw(&self, name: &str, arguments_json: &str) -> Reply {
        block_on(self.engine.call_tool(&self.caller, name, arguments_json)).into()
    }

    /// `request` is a method and a URL whose query needs no decoding. Returns the status and the body.
    pub fn call_rest(&self, request: &str, body: &str) -> (u16, Value) {
        let (method, url) = request.split_once(' ').unwrap();
        let (path, query) = url.split_once('?').unwrap_or((url, ""));
        let pairs = query.split('&').filter_map(|pair| pair.split_once('='));
        let query = pairs.map(|(name, value)| (name.into(), value.into())).collect();
        let request = RestRequest { method: method.into(), path: path.into(), query, body: body.into() };
        let response = block_on(self.engine.handle_rest_request(&self.caller, &request));
        (response.status, serde_json::from_str(&response.body).unwrap())
    }

    /// Calls command `name` with `confirm` and asserts that it succeeds.
    #[track_caller]
    pub fn run(&self, name: &str, arguments: Value) -> Reply {
        let reply = self.call_confirmed(name, arguments);
        assert!(!reply.is_error, "{name} failed: {}", reply.json);
        reply
    }

    pub fn call_confirmed(&self, name: &str, mut arguments: Value) -> Reply {
        arguments["confirm"] = true.into();
        self.call(name, arguments)
    }

    /// Calls command `name` with `confirm`. Asserts that it fails with `code` and modifies neither the vault nor the
    /// journal.
    #[track_caller]
    pub fn assert_rejected(&self, name: &str, arguments: Value, code: &str) -> Reply {
        let before = (self.take_snapshot(), self.host.read_state_files());
        let reply = self.call_confirmed(name, arguments);
        reply.assert_error(code);
        assert_eq!((self.take_snapshot(), self.host.read_state_files()), before);
        reply
    }

    /// Simulates an external write to `path` and notifies the engine.
    pub fn write_externally(&self, path: &str, text: &str) {
        self.host.write(path, text);
        self.notify_changed(&[path]);
    }

    pub fn read(&self, path: &str) -> Reply {
        self.call("read_note", json!({ "path": path }))
    }

    pub fn search(&self, query: &str) -> Reply {
        self.call("search_notes", json!({ "query": query }))
    }

    /// Returns the paths of the first ten hits in rank order.
    #[track_caller]
    pub fn search_paths(&self, query: &str) -> Vec<String> {
        self.search(query).get_paths("hits")
    }
}
