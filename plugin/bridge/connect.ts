import { PassThrough } from "node:stream";
import { DEFAULT_PORT, formatMcpUrl } from "../server/http/listen";
import { Bridge } from "./bridge";
import { Upstream } from "./upstream";

/** Connects stdio to a running server. The key is read from the environment, since other users can see arguments. */
export function connect({ url, port }: { url?: string; port?: number }): Promise<void> {
  if (url !== undefined && port !== undefined) throw new Error("Give --url or --port, not both.");
  const address =
    port === undefined ? (url ?? (process.env.VAULTWRIGHT_URL || formatMcpUrl(DEFAULT_PORT))) : formatMcpUrl(port);
  const upstream = new Upstream(parseHttpUrl(address), readKeyFromEnvironment());
  // An error on stdout means that the client has disconnected.
  process.stdout.on("error", () => process.exit());
  return new Bridge(upstream, process.stdout).run(openStandardInput());
}

/** Copies stdin to a new stream. Claude Desktop's Node forwards only its events, so `for await` on it would hang. */
function openStandardInput(): PassThrough {
  const input = new PassThrough();
  process.stdin.on("data", (chunk: Buffer) => input.write(chunk));
  process.stdin.on("end", () => input.end());
  process.stdin.on("error", () => input.end());
  return input;
}

function parseHttpUrl(address: string): URL {
  if (/^\s*http:\/\//i.test(address) && URL.canParse(address)) return new URL(address);
  throw new Error(`The URL must look like ${formatMcpUrl(DEFAULT_PORT)}, not "${address}".`);
}

function readKeyFromEnvironment(): string {
  const key = process.env.VAULTWRIGHT_KEY?.trim() ?? "";
  if (/^[ -~]+$/.test(key)) return key;
  throw new Error("Set VAULTWRIGHT_KEY to this client's key. Vaultwright's settings in Obsidian give one.");
}
