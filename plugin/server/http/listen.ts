import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { getErrorCode } from "../../errors";

export const DEFAULT_PORT = 27180;
export const MAX_PORT = 65535;
const PORT_SEARCH_COUNT = 100;
/** The address is numeric, because a client may resolve `localhost` to `::1`. */
const LOOPBACK = "127.0.0.1";

export interface Listener {
  port: number;
  close(): void;
}

export class PortUnavailableError extends Error {}

/** Listens on `port` or, if it is undefined, on the first free port that is not in `excludedPorts`. */
export async function listen(
  handler: RequestListener,
  port: number | undefined,
  excludedPorts?: ReadonlySet<number>,
): Promise<Listener> {
  // Clients are often idle for longer than Node's default of five seconds, and a call on a closing connection fails.
  const server = createServer({ keepAliveTimeout: 120_000 }, handler);
  const candidates =
    port === undefined ? Array.from({ length: PORT_SEARCH_COUNT }, (_, offset) => DEFAULT_PORT + offset) : [port];
  for (const candidate of candidates) {
    if (port === undefined && excludedPorts?.has(candidate)) continue;
    try {
      await once(server.listen(candidate, LOOPBACK), "listening");
    } catch (error) {
      // Windows reserves port ranges and rejects them with EACCES.
      if (getErrorCode(error) === "EADDRINUSE" || getErrorCode(error) === "EACCES") continue;
      throw error;
    }
    return { port: (server.address() as AddressInfo).port, close: () => server.close().closeAllConnections() };
  }
  const subject = port === undefined ? `Every port from ${DEFAULT_PORT} to ${candidates.at(-1)}` : `Port ${port}`;
  throw new PortUnavailableError(`${subject} is in use or reserved.`);
}

export function formatMcpUrl(port: number): string {
  return `http://${LOOPBACK}:${port}/mcp`;
}
