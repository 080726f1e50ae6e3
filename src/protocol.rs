//! The types that the server and the core exchange, in the shapes that MCP uses.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tsify::Tsify;

use crate::summary::CallSummary;

/// Identifies the client of a call, with its tool set, grant and preferences.
#[derive(Clone, Debug, Default, Deserialize, Tsify)]
pub struct Caller {
    /// The id of the client whose key came with the request.
    pub client: String,
    /// The `tools` parameter of the URL.
    #[tsify(optional)]
    pub tools: Option<ToolSet>,
    pub grant: Grant,
    pub preferences: Preferences,
}

/// The owner's settings that commands use. Each call carries them, so a change takes effect immediately.
#[derive(Clone, Debug, Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Preferences {
    /// The note that `capture` adds to.
    #[tsify(optional)]
    pub inbox: Option<String>,
    #[tsify(optional)]
    pub flashcard_format: Option<DeckFormat>,
    /// The path of Lerntracker's data, from the vault's root.
    #[tsify(optional)]
    pub lerntracker: Option<String>,
    /// The study hours for course notes: one number for all days, or seven numbers starting with Monday.
    #[tsify(optional)]
    pub study_hours: Option<String>,
    /// The dates that plans for course notes exclude.
    #[tsify(optional)]
    pub days_off: Option<String>,
    /// The project directories, one on each line.
    #[tsify(optional)]
    pub projects: Option<String>,
    #[tsify(optional)]
    pub source_rules: Option<String>,
    /// The benchmark overrides the ranking weights with this field.
    #[tsify(optional)]
    pub ranking: Option<RankingWeights>,
    /// The timeout for Obsidian's CLI binary.
    #[tsify(optional)]
    pub cli_timeout_seconds: Option<u32>,
}

/// The plugin whose syntax a new deck of flashcards uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum DeckFormat {
    #[default]
    Decks,
    SpacedRepetition,
}

/// The weight of each ranking signal. The benchmark sets one weight to zero to measure its contribution.
#[derive(Clone, Copy, Debug, Deserialize, Tsify)]
#[serde(default, rename_all = "camelCase")]
pub struct RankingWeights {
    /// The weight of a query term in the anchor text of links to a note.
    pub link_text: f32,
    /// The weight of a note's backlink count.
    pub graph: f32,
    /// The weight of the scores of the most similar hits.
    pub resemblance: f32,
}

impl Default for RankingWeights {
    fn default() -> Self {
        RankingWeights { link_text: 0.7, graph: 0.05, resemblance: 1.1 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum ToolSet {
    /// The most frequently used tools, and two tools that dispatch to the other commands.
    #[default]
    Standard,
    /// Two tools that dispatch to every command.
    Code,
    /// One tool for each native command.
    Full,
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    #[tsify(type = "{ type: 'object' }")]
    pub input_schema: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[tsify(type = "Record<string, boolean>")]
    pub annotations: Option<Value>,
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ToolResult {
    pub content: Vec<Content>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_error: bool,
    /// This field is true if no tool has the name. MCP reports that as a protocol error instead of a result.
    pub is_unknown_tool: bool,
    pub summary: CallSummary,
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Content {
    Text {
        text: String,
    },
    Image {
        data: String,
        #[serde(rename = "mimeType")]
        mime_type: &'static str,
    },
}

/// The `completion` field in the result of MCP's `completion/complete`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Completion {
    pub values: Vec<String>,
    pub total: usize,
    pub has_more: bool,
}

#[derive(Clone, Debug, Default, Deserialize, Tsify)]
pub struct RestRequest {
    pub method: String,
    /// The percent-encoded path of the URL.
    pub path: String,
    pub query: Vec<(String, String)>,
    pub body: String,
}

#[derive(Clone, Debug, Serialize, Tsify)]
pub struct RestResponse {
    pub status: u16,
    /// The body is JSON text.
    pub body: String,
    /// This field is absent if the request named no command.
    #[tsify(optional)]
    pub summary: Option<CallSummary>,
}

/// The permissions of one client.
#[derive(Clone, Debug, Default, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    pub access: Access,
    /// The allowed directories and glob patterns. An empty list allows all paths.
    pub allow: Vec<String>,
    pub deny: Vec<String>,
    pub read_only: Vec<String>,
    /// The names of the blocked commands.
    pub block: Vec<String>,
    /// The ids of palette commands that need only `confirm`.
    #[serde(default)]
    pub allow_commands: Vec<String>,
    /// This field permits commands of the dangerous tier.
    pub allow_dangerous: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    Read,
    /// Writes are stored as proposals for the owner to review.
    Propose,
    #[default]
    Write,
}

/// The owner's settings at the moment of a decision.
#[derive(Clone, Debug, Deserialize, Tsify)]
pub struct DecisionContext {
    pub preferences: Preferences,
    /// The current grant of the proposal's client. It is absent if the client has been revoked.
    #[tsify(optional)]
    pub grant: Option<Grant>,
}
