// This module implements a `realpath` that returns the stored letter case on every file system.
import { lstatSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { getErrorCode } from "../../errors";

/** The native call throws these codes on the Windows drives of rclone, ImDisk and WinFsp. */
const UNSUPPORTED_ERROR_CODES = ["UNKNOWN", "EISDIR"];
const LISTING_TTL_MS = 100;

/** Caches directory listings, so that resolving every file of a directory does not list it once per file. */
const listingCache = new Map<string, { modifiedMs: number; names: Set<string> }>();
let cacheExpiresAtMs = 0;

/**
 * Resolves the symbolic links in `absolutePath` and returns it in its stored letter case. Throws like `realpathSync`.
 * The letter case of `knownRoot`, a result of an earlier call, is not checked again.
 */
export function resolveRealPath(absolutePath: string, knownRoot?: string): string {
  try {
    const realPath = realpathSync.native(absolutePath);
    // Linux preserves the letter case of the input, even on a case-insensitive mount.
    return process.platform === "linux" ? restoreLetterCase(realPath, knownRoot) : realPath;
  } catch (error) {
    if (!UNSUPPORTED_ERROR_CODES.includes(getErrorCode(error) ?? "")) throw error;
    return restoreLetterCase(realpathSync(absolutePath), knownRoot);
  }
}

function restoreLetterCase(realPath: string, knownRoot: string | undefined): string {
  if (realPath === knownRoot || dirname(realPath) === realPath) return realPath;
  const directory = restoreLetterCase(dirname(realPath), knownRoot);
  return join(directory, findStoredName(directory, basename(realPath)));
}

/** `name` must exist in `directory`. On a case-sensitive file system this costs one `lstat`. */
function findStoredName(directory: string, name: string): string {
  const swappedName = name.replace(/[a-z]/i, swapCase);
  const probeName = swappedName === name ? swapCase(name) : swappedName;
  try {
    if (probeName === name || !lstatSync(join(directory, probeName), { throwIfNoEntry: false })) return name;
    if (listNames(directory).has(name)) return name;
    listingCache.delete(directory);
    const names = listNames(directory);
    if (names.has(name)) return name;
    const foldedName = name.toLowerCase();
    return [...names].find((storedName) => storedName.toLowerCase() === foldedName) ?? name;
  } catch {
    // An ancestor of the vault may permit traversal but not listing.
    return name;
  }
}

function swapCase(text: string): string {
  return text === text.toLowerCase() ? text.toUpperCase() : text.toLowerCase();
}

function listNames(directory: string): Set<string> {
  if (performance.now() > cacheExpiresAtMs) {
    listingCache.clear();
    cacheExpiresAtMs = performance.now() + LISTING_TTL_MS;
  }
  const modifiedMs = lstatSync(directory).mtimeMs;
  const cached = listingCache.get(directory);
  if (cached?.modifiedMs === modifiedMs) return cached.names;
  const names = new Set(readdirSync(directory));
  listingCache.set(directory, { modifiedMs, names });
  return names;
}
