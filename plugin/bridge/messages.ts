// This module declares the subset of JSON-RPC that the bridge reads. It omits the SDK to keep the bundle small.
export type RequestId = string | number;
export type JsonObject = Record<string, unknown>;

export interface Message {
  id?: RequestId | null;
  method?: string;
  params?: JsonObject & { _meta?: JsonObject };
  result?: JsonObject;
  error?: { code: number; message: string };
}

export const META_KEY_PREFIX = "io.modelcontextprotocol/";

export function parseMessage(json: string): Message | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return (value as JsonObject | null)?.jsonrpc === "2.0" ? (value as Message) : undefined;
  } catch {
    return undefined;
  }
}

/** Returns the protocol version in the message's `_meta`. Legacy messages have none. */
export function getModernProtocolVersion({ params }: Message): string | undefined {
  const protocolVersion = params?._meta?.[`${META_KEY_PREFIX}protocolVersion`];
  return typeof protocolVersion === "string" ? protocolVersion : undefined;
}
