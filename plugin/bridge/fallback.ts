// This module builds responses for when the plugin is unavailable. Clients do not retry a failed handshake.
import { id, name, version } from "../../manifest.json";
import { MODERN_PROTOCOL_VERSION } from "../protocol-version";
import type { UpstreamError } from "./upstream-error";
import { type JsonObject, type Message, META_KEY_PREFIX, getModernProtocolVersion } from "./messages";

const SERVER_ERROR = -32000;
const LEGACY_PROTOCOL_VERSIONS: readonly unknown[] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const SERVER_INFO = { name: id, title: name, version };
const HANDSHAKE_FIELDS = {
  // These are all of the plugin's capabilities, because a client requests them only once.
  capabilities: { tools: {}, prompts: {}, resources: {}, completions: {} },
  instructions: "The user's Obsidian vault. Start with vault_overview, and search for a note before you name one.",
};
const NO_CACHE_FIELDS = { ttlMs: 0, cacheScope: "private" };

/** A model needs one tool through which to receive the error. This tool also exists on the server. */
const FALLBACK_TOOL = {
  name: "vault_overview",
  description:
    "Describes the user's Obsidian vault, or says why it cannot be reached. The other tools appear once it can be.",
  inputSchema: { type: "object", properties: {} },
  annotations: { readOnlyHint: true },
};

/** Returns the response to `request` after `error`. `tools` is the last tool list that the plugin returned. */
export function createFallbackResponse(
  request: Message,
  error: UpstreamError,
  tools: unknown = [FALLBACK_TOOL],
): Message {
  const isModern = getModernProtocolVersion(request) !== undefined;
  const createResponse = (result: JsonObject): Message => ({
    result: isModern
      ? { ...result, resultType: "complete", _meta: { [`${META_KEY_PREFIX}serverInfo`]: SERVER_INFO } }
      : result,
  });
  const createListResponse = (items: JsonObject): Message =>
    createResponse({ ...items, ...(isModern && NO_CACHE_FIELDS) });
  switch (request.method) {
    case "initialize": {
      const requestedVersion = request.params?.protocolVersion;
      const protocolVersion = LEGACY_PROTOCOL_VERSIONS.includes(requestedVersion)
        ? requestedVersion
        : LEGACY_PROTOCOL_VERSIONS[0];
      return createResponse({ ...HANDSHAKE_FIELDS, protocolVersion, serverInfo: SERVER_INFO });
    }
    case "server/discover":
      return createResponse({ ...HANDSHAKE_FIELDS, ...NO_CACHE_FIELDS, supportedVersions: [MODERN_PROTOCOL_VERSION] });
    case "ping":
      return createResponse({});
    case "tools/list":
      return createListResponse({ tools });
    case "prompts/list":
      return createListResponse({ prompts: [] });
    case "resources/list":
      return createListResponse({ resources: [] });
    case "resources/templates/list":
      return createListResponse({ resourceTemplates: [] });
    case "tools/call": {
      const text = JSON.stringify({ error: error.code, message: error.message });
      return createResponse({ isError: true, content: [{ type: "text", text }] });
    }
    default:
      return { error: { code: SERVER_ERROR, message: error.message } };
  }
}
