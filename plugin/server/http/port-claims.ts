// This module records which vault last listened on each port. A stored port can collide, because data.json is copied
// and synced with its vault. The claims are device-local, so resolving a collision changes no other device's port.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { RequestListener } from "node:http";
import { join } from "node:path";
import { getErrorMessage } from "../../errors";
import { getStateRoot } from "../../hosts/shared/state-directory";
import { listen, type Listener, PortUnavailableError } from "./listen";

const FORMAT_VERSION = 1;

export interface PortRequest {
  vaultPath: string;
  /** This is the port in the settings. */
  storedPort: number | undefined;
  /** This is true if a client on this device may be configured with `storedPort`. */
  mayHaveClients: boolean;
  /** This is true if the owner has just changed `storedPort`, which discards an earlier substitute. */
  isPortChanged: boolean;
}

/**
 * Listens on `storedPort`, or on a substitute if another vault has claimed it, and claims the result. A substitute is
 * reused at later starts. `conflictingVault` is set when one is first assigned. Throws like `listen`.
 */
export async function listenAndClaim(
  handler: RequestListener,
  { vaultPath, storedPort, mayHaveClients, isPortChanged }: PortRequest,
): Promise<{ listener: Listener; conflictingVault?: string }> {
  const claims = readClaims();
  const vaultPorts = [...claims.keys()].filter((port) => claims.get(port) === vaultPath);
  const otherPorts = new Set([...claims.keys()].filter((port) => !vaultPorts.includes(port)));
  const listenOn = async (port: number | undefined): Promise<Listener> => {
    const listener = await listen(handler, port, otherPorts);
    writeClaim(listener.port, vaultPath, vaultPorts);
    return listener;
  };

  if (storedPort === undefined || !otherPorts.has(storedPort)) return { listener: await listenOn(storedPort) };
  if (vaultPorts.length > 0 && !isPortChanged) return { listener: await listenOn(vaultPorts[0]) };
  try {
    // Vaults that are never open at the same time can share a port.
    if (mayHaveClients) return { listener: await listenOn(storedPort) };
  } catch (error) {
    if (!(error instanceof PortUnavailableError)) throw error;
  }
  return { listener: await listenOn(undefined), conflictingVault: claims.get(storedPort) };
}

function getClaimsDirectory(): string {
  return join(getStateRoot(), "ports");
}

/** Returns the vault path for each claimed port. Unreadable claims and those of removed vaults are ignored. */
function readClaims(): Map<number, string> {
  const directory = getClaimsDirectory();
  const claims = new Map<number, string>();
  for (const name of existsSync(directory) ? readdirSync(directory) : []) {
    try {
      const { vaultPath } = JSON.parse(readFileSync(join(directory, name), "utf8")) as { vaultPath: string };
      if (existsSync(vaultPath)) claims.set(Number(name), vaultPath);
    } catch {
      continue;
    }
  }
  return claims;
}

function writeClaim(port: number, vaultPath: string, previousPorts: number[]): void {
  const directory = getClaimsDirectory();
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    writeFileSync(join(directory, String(port)), JSON.stringify({ version: FORMAT_VERSION, vaultPath }));
    for (const previous of previousPorts) if (previous !== port) rmSync(join(directory, String(previous)));
  } catch (error) {
    console.warn(`Vaultwright could not record its port ${port}: ${getErrorMessage(error)}`);
  }
}
