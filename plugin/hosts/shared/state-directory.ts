import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Returns the vault's state directory. It is outside the vault, so clients cannot read it and it is not synced. */
export function getStateDirectory(realVaultPath: string): string {
  return join(getStateRoot(), "vaults", hashText(realVaultPath));
}

/** Returns the directory that holds the state of all vaults on this device. */
export function getStateRoot(): string {
  return resolve(process.env.VAULTWRIGHT_HOME || join(getUserDataDirectory(), "vaultwright"));
}

export function hashText(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 32);
}

function getUserDataDirectory(): string {
  if (process.platform === "win32") return process.env.LOCALAPPDATA || join(homedir(), "AppData", "Local");
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support");
  return process.env.XDG_DATA_HOME || join(homedir(), ".local", "share");
}
