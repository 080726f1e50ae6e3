import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { getErrorCode } from "../errors";
import { getStateDirectory } from "../hosts/shared/state-directory";
import { generateKey } from "../server/auth/authenticate";

const FORMAT_VERSION = 1;

/** Returns `VAULTWRIGHT_KEY` if it is set, or else the vault's stored key, which is generated on first use. */
export function getOrCreateKey(realVaultPath: string): string {
  if (process.env.VAULTWRIGHT_KEY) return process.env.VAULTWRIGHT_KEY;
  mkdirSync(getStateDirectory(realVaultPath), { recursive: true, mode: 0o700 });
  const keyPath = join(getStateDirectory(realVaultPath), "key.json");
  const newRecord = { version: FORMAT_VERSION, vault: realVaultPath, key: generateKey() };
  try {
    writeFileSync(keyPath, `${JSON.stringify(newRecord, null, 2)}\n`, { flag: "wx", mode: 0o600, flush: true });
    return newRecord.key;
  } catch (error) {
    if (getErrorCode(error) !== "EEXIST") throw error;
  }
  const { version, key } = parseKeyFile(readFileSync(keyPath, "utf8"));
  if (version === FORMAT_VERSION && typeof key === "string" && key !== "") return key;
  if (typeof version === "number" && version > FORMAT_VERSION) {
    throw new Error(`${keyPath} has format version ${version}, from a newer Vaultwright. Delete it to get a new key.`);
  }
  const quarantinePath = join(dirname(keyPath), `quarantined-${Date.now()}-key.json`);
  renameSync(keyPath, quarantinePath);
  console.error(`The key file is corrupt and was moved to ${quarantinePath}. Give your clients the new key.`);
  return getOrCreateKey(realVaultPath);
}

function parseKeyFile(json: string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(json) as object) };
  } catch {
    return {};
  }
}
