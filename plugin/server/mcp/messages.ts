import type { IncomingMessage } from "node:http";
import { classifyInboundRequest, type JSONRPCRequest } from "@modelcontextprotocol/server";

const RATE_LIMITED_METHODS: readonly unknown[] = ["tools/call", "resources/read", "prompts/get", "completion/complete"];

/** Returns true if `message` accesses the vault and so counts against the client's rate limit. */
export function isRateLimitedRequest(message: unknown): message is JSONRPCRequest {
  return isRecord(message) && RATE_LIMITED_METHODS.includes(message.method);
}

/** Determines the protocol era of `request`, and validates its version and method headers against `body`. */
export function classifyRequest(request: IncomingMessage, body: unknown): ReturnType<typeof classifyInboundRequest> {
  return classifyInboundRequest({
    httpMethod: "POST",
    protocolVersionHeader: getHeader(request, "mcp-protocol-version"),
    mcpMethodHeader: getHeader(request, "mcp-method"),
    mcpNameHeader: getHeader(request, "mcp-name"),
    body,
  });
}

export function getHeader(request: IncomingMessage, name: string): string | undefined {
  return request.headers[name]?.toString();
}

/**
 * Removes a `params` that is null, and null members of `params`, from a message or from each message of a batch.
 * Some clients serialize an absent value as null, which the SDK's schemas reject.
 */
export function removeNullParams(message: unknown): unknown {
  if (Array.isArray(message)) return message.map(removeNullParams);
  if (!isRecord(message)) return message;
  const { params, ...envelope } = message;
  if (params === null) return envelope;
  if (!isRecord(params)) return message;
  return { ...envelope, params: Object.fromEntries(Object.entries(params).filter(([, value]) => value !== null)) };
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
