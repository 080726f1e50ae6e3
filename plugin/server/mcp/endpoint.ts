// This module serves `/mcp` statelessly. Tool calls take the fast path, and the SDK handles every other message.
import type { IncomingMessage, ServerResponse } from "node:http";
import { isJsonContentType, SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/server";
import { MODERN_PROTOCOL_VERSION } from "../../protocol-version";
import type { Client, Gateway } from "../gateway";
import { readBody, sendJson } from "../http/json";
import { RequestError } from "../request-error";
import { executeToolCall, parseToolCall, type ToolCall } from "./fast-path";
import { classifyRequest, getHeader, isRateLimitedRequest, removeNullParams } from "./messages";
import { serveWithSdk } from "./sdk-handler";

export async function serveMcp(
  gateway: Gateway,
  client: Client,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  if (request.method !== "POST")
    throw new RequestError(405, "This endpoint takes only POST.", { headers: { Allow: "POST" } });
  if (!isJsonContentType(request.headers["content-type"]))
    throw new RequestError(415, "Content-Type must be application/json.");
  const body = removeNullParams((await readBody(request)).parseJson());
  for (const message of [body].flat().filter(isRateLimitedRequest)) {
    try {
      gateway.checkRateLimit(client);
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      return sendJson(response, error.status, error.toJsonRpc(message.id), error.details.headers);
    }
  }

  const toolCall = parseToolCall(body);
  if (toolCall && hasMatchingHeaders(request, body, toolCall)) {
    return sendJson(response, 200, await executeToolCall(gateway, client, toolCall));
  }
  return serveWithSdk(gateway, client, body, response);
}

/** Returns true if the MCP headers of `request` agree with the tool call. The SDK decodes a base64 `Mcp-Name`. */
function hasMatchingHeaders(request: IncomingMessage, body: unknown, { era, name }: ToolCall): boolean {
  const version = getHeader(request, "mcp-protocol-version");
  if (era === "legacy") return version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(version);
  return (
    version === MODERN_PROTOCOL_VERSION &&
    getHeader(request, "mcp-method") === "tools/call" &&
    getHeader(request, "mcp-name") === name &&
    !name.startsWith("=?") &&
    classifyRequest(request, body).kind === "modern"
  );
}
