// This module answers well-formed `tools/call` requests without the SDK, whose validation takes longer than a search.
import {
  type JSONRPCMessage,
  PROTOCOL_VERSION_META_KEY,
  ProtocolError,
  type RequestId,
  SERVER_INFO_META_KEY,
} from "@modelcontextprotocol/server";
import type { Client, Gateway } from "../gateway";
import { isRecord } from "./messages";
import { SERVER_INFO } from "./server";

/** The legacy era starts with an `initialize` handshake. In the modern era each request names its protocol version. */
export type ProtocolEra = "legacy" | "modern";

export interface ToolCall {
  era: ProtocolEra;
  id: RequestId;
  name: string;
  args: Record<string, unknown>;
}

const MODERN_RESULT_FIELDS = { resultType: "complete", _meta: { [SERVER_INFO_META_KEY]: SERVER_INFO } };

/** Returns the tool call in `message`, or `undefined` if the SDK must handle `message`. */
export function parseToolCall(message: unknown): ToolCall | undefined {
  if (!isRecord(message) || message.jsonrpc !== "2.0" || message.method !== "tools/call") return undefined;
  const { id, params } = message;
  if (!isRequestId(id) || !isRecord(params)) return undefined;
  const { name, arguments: args = {}, _meta: meta = {}, ...otherParams } = params;
  if (typeof name !== "string" || !isRecord(args) || !isRecord(meta)) return undefined;
  const era = PROTOCOL_VERSION_META_KEY in meta ? "modern" : "legacy";
  if (era === "modern" && Object.keys(otherParams).length > 0) return undefined;
  return { era, id, name, args };
}

/** Runs a tool call and returns the response that the SDK would send in the call's era. */
export async function executeToolCall(
  gateway: Gateway,
  client: Client,
  { era, id, name, args }: ToolCall,
): Promise<JSONRPCMessage> {
  try {
    const result = await gateway.callTool(client, name, args);
    return { jsonrpc: "2.0", id, result: era === "modern" ? { ...result, ...MODERN_RESULT_FIELDS } : result };
  } catch (error) {
    if (!(error instanceof ProtocolError)) throw error;
    return { jsonrpc: "2.0", id, error: { code: error.code, message: error.message } };
  }
}

function isRequestId(value: unknown): value is RequestId {
  return typeof value === "string" || Number.isInteger(value);
}
