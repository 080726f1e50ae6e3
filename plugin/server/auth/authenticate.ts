// This module authenticates requests. It reads Node's request, because Chromium's `Request` drops Host and Origin.
import { randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { localhostAllowedHostnames, validateHostHeader, validateOriginHeader } from "@modelcontextprotocol/server";
import type { ToolSet } from "../../../pkg/vaultwright";
import type { Client } from "../gateway";
import { RequestError } from "../request-error";

export const DEFAULT_CLIENT = "default";

export interface AuthConfig {
  /**
   * Returns each client with its key, which is empty if revoked. It is called per request, so changes apply
   * immediately.
   */
  listCredentials(): { key: string; client: Client }[];
  /** Returns the host names through which a tunnel reaches this server. */
  getPublicHosts(): string[];
  /** Returns the enabled endpoints and the default tool set of `/mcp`. */
  getEndpoints(): { mcp: boolean; rest: boolean; toolSet?: ToolSet };
  /** This sentence is appended to authentication errors. */
  keyLocationHint: string;
}

export function generateKey(): string {
  return randomBytes(32).toString("hex");
}

/** Validates the Host and Origin headers, which blocks cross-origin requests and DNS rebinding. */
export function validateRequestSource({ headers }: IncomingMessage, config: AuthConfig): void {
  const allowedHostnames = [...localhostAllowedHostnames(), ...config.getPublicHosts().flatMap(parseHostname)];
  for (const validation of [
    validateHostHeader(headers.host, allowedHostnames),
    validateOriginHeader(headers.origin, allowedHostnames),
  ]) {
    if (!validation.ok)
      throw new RequestError(
        403,
        `${validation.message}. Vaultwright serves only programs on this computer, and the public host names that its owner has listed.`,
      );
  }
}

/** Returns the client that the request's key belongs to. */
export function authenticate({ headers }: IncomingMessage, config: AuthConfig): Client {
  const providedKey = /^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1];
  const credential = config
    .listCredentials()
    .find(({ key }) => providedKey !== undefined && isSameKey(providedKey, key));
  if (credential) return credential.client;
  const reason =
    providedKey === undefined
      ? 'Send the header "Authorization: Bearer <key>".'
      : "This key is wrong or revoked, or this port is another vault's.";
  // The challenge omits `resource_metadata`, so that clients do not start an OAuth flow.
  throw new RequestError(401, `${reason} ${config.keyLocationHint}`, { headers: { "WWW-Authenticate": "Bearer" } });
}

function isSameKey(providedKey: string, expected: string): boolean {
  const providedBytes = Buffer.from(providedKey);
  const expectedBytes = Buffer.from(expected);
  return providedBytes.length === expectedBytes.length && timingSafeEqual(providedBytes, expectedBytes);
}

/** Extracts the host name from `input`, which may include a scheme or port. Returns an empty array if it is invalid. */
function parseHostname(input: string): string[] {
  const url = input.includes("://") ? input.trim() : `https://${input.trim()}`;
  return URL.canParse(url) ? [new URL(url).hostname] : [];
}
