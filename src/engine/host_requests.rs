//! Sends single requests to the host on behalf of the engine.

use super::Engine;
use crate::access::host_cache::sort_state_files;
use crate::change::journal::StateFile;
use crate::host::{Host, HostRequest, HostResponse, HostResult, Step};

impl<H: Host> Engine<H> {
    pub(super) async fn send_request(&self, request: HostRequest) -> HostResult {
        self.host.send_requests(vec![request]).await.pop().expect("the host responds to each request")
    }

    /// Panics on a malformed response, because recovery must not mistake it for a missing file.
    pub(super) async fn read_state_file(&self, name: &str) -> Option<String> {
        match self.send_request(HostRequest::ReadState { name: name.to_owned() }).await {
            Ok(HostResponse::ReadState(text)) => text,
            response => panic!("the host's response for the state file {name} is malformed: {:?}", response.err()),
        }
    }

    /// Returns the state files whose names start with `prefix`, newest first. Panics on a malformed response.
    pub(super) async fn list_state_files(&self, prefix: &str) -> Vec<StateFile> {
        match self.send_request(HostRequest::ListState { prefix: prefix.to_owned() }).await {
            Ok(HostResponse::ListState(entries)) => sort_state_files(&entries),
            response => panic!("the host's listing for the prefix {prefix} is malformed: {:?}", response.err()),
        }
    }

    pub(super) async fn sleep(&self, milliseconds: u32) {
        _ = self.send_request(HostRequest::Sleep { milliseconds }).await;
    }

    pub(super) async fn notify_owner(&self, message: String) {
        _ = self.send_request(HostRequest::Notify { message }).await;
    }

    /// Applies `steps`. Returns `Ok(false)` on a precondition mismatch, and the host's reason if a step failed.
    pub(super) async fn try_apply(&self, steps: Vec<Step>) -> Result<bool, String> {
        match self.host.apply(steps).await.failure {
            Some(step_error) => step_error.reason.map_or(Ok(false), Err),
            None => Ok(true),
        }
    }
}
