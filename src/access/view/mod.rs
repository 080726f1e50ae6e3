//! The vault as one client may see it during one call. Each submodule adds the methods for one job.

mod catalogue;
mod contents;
mod journal;
mod links;
mod time;
mod visibility;

use super::host_cache::{HostCache, HostClient};
use super::{Grant, PathRules, PluginDataFile};
use crate::host::{Clock, EngineOptions};
use crate::protocol::{Caller, Preferences};
use crate::search::Index;
use crate::vault::Vault;
use crate::vault::config::Config;
pub(super) use visibility::hidden_path_error;

/// Holds the inputs of a call other than the vault.
pub struct CallContext<'a> {
    pub options: &'a EngineOptions,
    pub caller: &'a Caller,
    /// The rules are `None` if the grant has no path rules.
    pub rules: Option<&'a PathRules>,
    /// These files are reserved from clients.
    pub plugin_data_files: Vec<PluginDataFile>,
    pub clock: &'a dyn Clock,
    /// The call's timestamp is the same in all of its runs.
    pub timestamp_ms: f64,
    pub run_started_at_ms: f64,
    pub index: &'a Index,
    pub host_cache: &'a HostCache,
}

#[derive(Clone, Copy)]
pub struct VaultView<'a> {
    pub(super) vault: &'a Vault,
    pub(super) context: &'a CallContext<'a>,
    /// If true, a path that the client may not write is rejected, whether or not a file exists at it.
    pub(super) is_for_write: bool,
}

impl<'a> VaultView<'a> {
    pub fn new(vault: &'a Vault, context: &'a CallContext<'a>) -> Self {
        VaultView { vault, context, is_for_write: false }
    }

    pub fn options(self) -> &'a EngineOptions {
        self.context.options
    }

    pub fn config(self) -> &'a Config {
        &self.vault.config
    }

    pub fn client(self) -> &'a str {
        &self.context.caller.client
    }

    pub fn grant(self) -> &'a Grant {
        &self.context.caller.grant
    }

    pub fn preferences(self) -> &'a Preferences {
        &self.context.caller.preferences
    }

    /// Returns the typed interface for requests to the host.
    pub fn host(self) -> HostClient<'a> {
        self.context.host_cache.client()
    }
}
