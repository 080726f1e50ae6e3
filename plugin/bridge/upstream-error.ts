/** Describes why a request got no response. The message is written for a model to relay to the user. */
export class UpstreamError extends Error {
  constructor(
    readonly code: "unavailable" | "unauthorized" | "forbidden" | "rate_limited",
    message: string,
  ) {
    super(message);
  }
}

export function createUnreachableError({ host }: URL): UpstreamError {
  return new UpstreamError(
    "unavailable",
    `Nothing answers at ${host}: Obsidian is closed, or Vaultwright's server is off. Nothing was read or changed. ` +
      "Ask the user to open the vault in Obsidian and check in Vaultwright's settings that the server runs on this " +
      "port. Then call again.",
  );
}

export function createInterruptedError(): UpstreamError {
  return new UpstreamError(
    "unavailable",
    "The connection to Obsidian broke during this call, which may or may not have been carried out. Ask the user " +
      "to open the vault again if it has closed, and run list_changes before you repeat a write.",
  );
}

export function createUnexpectedServerError({ host }: URL, status: number): UpstreamError {
  return new UpstreamError(
    "unavailable",
    `What answers at ${host} (HTTP ${status}) is not Vaultwright. Ask the user to open the vault in Obsidian and ` +
      "compare this client's URL with the one in Vaultwright's settings.",
  );
}

export function createMcpDisabledError({ href }: URL): UpstreamError {
  return new UpstreamError(
    "unavailable",
    `Vaultwright serves no MCP at ${href}. Nothing was read or changed. Ask the user to switch MCP on in ` +
      "Vaultwright's settings, and to compare this client's URL with the one there.",
  );
}

/** Returns the error for an HTTP `status` of 401, 403 or 429, and `undefined` for any other status. */
export function createErrorForStatus({ host }: URL, status: number, serverMessage: string): UpstreamError | undefined {
  if (status === 429) return new UpstreamError("rate_limited", serverMessage);
  if (status === 403) return new UpstreamError("forbidden", serverMessage);
  if (status !== 401) return undefined;
  return new UpstreamError(
    "unauthorized",
    `The vault at ${host} refused the key: it is wrong or revoked, or the port is another vault's. Nothing was read ` +
      "or changed. Ask the user to compare the port with the one in Vaultwright's settings, and else to connect " +
      "this client again there for a new key.",
  );
}
