// This module applies file actions through Node's `fs`. Like Obsidian it writes files in place, which preserves their
// creation time, permissions and hard links. The journal recovers an interrupted write.
import * as fs from "node:fs";
import type { FileAction } from "../../../pkg/vaultwright";
import { getErrorCode } from "../../errors";
import { flushPaths } from "./flush";
import { resolveRealPath } from "./real-path";
import { sleep } from "./sleep";

const BUSY_ERROR_CODES = ["EPERM", "EBUSY", "EACCES"];
const MAX_RETRY_DELAY_MS = 1000;

/** Signals that a file did not match the action's precondition and was not modified. */
export class PreconditionError extends Error {}

/** Applies `action` and returns the stats of a written file. `resolvePath` maps its paths to absolute paths. */
export async function applyFileAction(
  action: FileAction,
  resolvePath: (path: string) => string,
  mode = 0o666,
): Promise<fs.Stats | void> {
  switch (action.kind) {
    case "makeFolder":
      return void fs.mkdirSync(resolvePath(action.path), { recursive: true });
    case "removeFolder":
      return removeDirectoryIfEmpty(resolvePath(action.path));
    case "create":
      return writeAndClose(
        openFile(resolvePath(action.path), fs.constants.O_CREAT | fs.constants.O_EXCL, mode),
        action.bytes,
      );
    case "write":
      return writeAndClose(
        openFile(resolvePath(action.path), action.expected ? 0 : fs.constants.O_CREAT, mode),
        action.bytes,
        action.expected,
      );
    case "rename":
      return renameEntry(resolvePath(action.from), resolvePath(action.to));
    case "delete":
      return removeFile(resolvePath(action.path), action.expected);
  }
}

function openFile(path: string, flags: number, mode: number): number {
  try {
    return fs.openSync(path, fs.constants.O_RDWR | fs.constants.O_NOFOLLOW | flags, mode);
  } catch (error) {
    throw getErrorCode(error) === "EEXIST" || getErrorCode(error) === "ENOENT" ? new PreconditionError() : error;
  }
}

function writeAndClose(descriptor: number, bytes: Uint8Array, expected?: Uint8Array): fs.Stats {
  try {
    if (expected && !fs.readFileSync(descriptor).equals(expected)) throw new PreconditionError();
    for (let offset = 0; offset < bytes.length;)
      offset += fs.writeSync(descriptor, bytes, offset, bytes.length - offset, offset);
    const stats = fs.fstatSync(descriptor);
    if (stats.size === bytes.length) return stats;
    fs.ftruncateSync(descriptor, bytes.length);
    return fs.fstatSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Throws unless `from` exists and `to` is unused. On a case-insensitive file system both may name the same file. */
export function checkRename(from: string, to: string): void {
  const [source, destination] = [from, to].map((path) => fs.lstatSync(path, { throwIfNoEntry: false }));
  if (!source || (destination && resolveRealPath(from) !== resolveRealPath(to))) throw new PreconditionError();
}

function renameEntry(from: string, to: string): Promise<void> {
  checkRename(from, to);
  return renameWithRetry(from, to);
}

export function renameWithRetry(from: string, to: string): Promise<void> {
  return retryWhileBusy(() => fs.renameSync(from, to));
}

/** Retries `operation` with exponential backoff on Windows, where antivirus software briefly locks new files. */
export async function retryWhileBusy(operation: () => void | Promise<void>): Promise<void> {
  for (let delayMs = 10; ; delayMs *= 2) {
    try {
      return await operation();
    } catch (error) {
      const isBusy = process.platform === "win32" && BUSY_ERROR_CODES.includes(getErrorCode(error) ?? "");
      if (!isBusy || delayMs > MAX_RETRY_DELAY_MS) throw error;
    }
    await sleep(delayMs);
  }
}

/** Throws a `PreconditionError` unless the existence of `path` matches `exists` and its contents match any `bytes`. */
export function verifyEntry(path: string, exists: boolean, bytes?: Uint8Array): void {
  const stats = fs.lstatSync(path, { throwIfNoEntry: false });
  const hasBytes = !bytes || (stats?.isFile() && stats.size === bytes.length && fs.readFileSync(path).equals(bytes));
  if ((stats !== undefined) !== exists || !hasBytes) throw new PreconditionError();
}

function removeFile(path: string, expected?: Uint8Array): undefined {
  if (expected && !(fs.existsSync(path) && fs.readFileSync(path).equals(expected))) throw new PreconditionError();
  fs.rmSync(path, { force: true });
}

function removeDirectoryIfEmpty(path: string): undefined {
  if (fs.existsSync(path) && fs.readdirSync(path).length === 0) fs.rmdirSync(path);
}

/** Returns true if `action` overwrites another plugin's JSON data, which that plugin may read concurrently. */
export function isPluginDataWrite(
  action: FileAction,
): action is Extract<FileAction, { kind: "write" }> & { path: `${string}.json` } {
  return action.kind === "write" && action.path.endsWith(".json");
}

export async function replaceAtomically(path: string, bytes: Uint8Array, expected?: Uint8Array): Promise<undefined> {
  const temporaryPath = `${path}.vaultwright-draft`;
  const { mode } = fs.lstatSync(path);
  try {
    fs.writeFileSync(temporaryPath, bytes, { mode });
    await flushPaths([temporaryPath]);
    if (expected && !fs.readFileSync(path).equals(expected)) throw new PreconditionError();
    await renameWithRetry(temporaryPath, path);
  } finally {
    fs.rmSync(temporaryPath, { force: true });
  }
}
