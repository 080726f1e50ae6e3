// This module passes every HTTP request that is not on the fast path to the SDK.
import type { ServerResponse } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, type JSONRPCMessage, SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/server";
import { MODERN_PROTOCOL_VERSION } from "../../protocol-version";
import type { Client, Gateway } from "../gateway";
import { sendJson } from "../http/json";
import { RequestError } from "../request-error";
import { classifyRequest, getHeader } from "./messages";
import { createServer, createServerWithInstructions } from "./server";
import { dispatchLegacyRequest } from "./single-request-transport";

/** Answers `body` through the SDK. Legacy requests bypass its HTTP handler, which would reply with an event stream. */
export async function serveWithSdk(
  gateway: Gateway,
  client: Client,
  body: unknown,
  response: ServerResponse,
): Promise<void> {
  const request = response.req;
  const route = classifyRequest(request, body);
  if (route.kind !== "legacy") {
    const handler = createMcpHandler(() => createServerWithInstructions(gateway, client), { legacy: "reject" });
    return toNodeHandler(handler)(request, response, body);
  }

  if (route.reason !== "initialize") checkLegacyVersion(getHeader(request, "mcp-protocol-version"));
  const responses = await dispatchLegacyMessages(gateway, client, [body].flat() as JSONRPCMessage[]);
  if (responses.length === 0) response.writeHead(202).end();
  else sendJson(response, 200, Array.isArray(body) ? responses : responses[0]);
}

function checkLegacyVersion(version: string | undefined): void {
  if (version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(version)) return;
  const supportedVersions = [MODERN_PROTOCOL_VERSION, ...SUPPORTED_PROTOCOL_VERSIONS].join(", ");
  throw new RequestError(400, `Unsupported protocol version ${version}. Supported: ${supportedVersions}.`);
}

/** Returns one response for each request in `messages`. Notifications are ignored, since the endpoint is stateless. */
async function dispatchLegacyMessages(
  gateway: Gateway,
  client: Client,
  messages: JSONRPCMessage[],
): Promise<JSONRPCMessage[]> {
  const responses: JSONRPCMessage[] = [];
  for (const message of messages) {
    if (!("method" in message && "id" in message)) continue;
    const isHandshake = message.method === "initialize";
    const server = isHandshake ? await createServerWithInstructions(gateway, client) : createServer(gateway, client);
    responses.push(await dispatchLegacyRequest(server, message));
  }
  return responses;
}
