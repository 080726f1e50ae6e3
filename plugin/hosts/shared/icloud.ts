// iCloud evicts a file in one of two ways: older systems replace it with `.Name.icloud`, and newer ones leave a file
// with no blocks. Dropbox, OneDrive and Google Drive on macOS also leave files with no blocks.
import { execFile } from "node:child_process";
import { existsSync, type Stats } from "node:fs";
import { basename, dirname, join } from "node:path";
import { sleep } from "./sleep";

const MAX_DOWNLOAD_CHECKS = 20;
const CHECK_INTERVAL_MS = 100;
const DOWNLOAD_TIMEOUT_MS = 600_000;

/** Maps each absolute path to its pending download. */
const downloads = new Map<string, Promise<boolean>>();

export function getPlaceholderPath(absolutePath: string): string {
  return join(dirname(absolutePath), `.${basename(absolutePath)}.icloud`);
}

/** Returns the file name that an iCloud placeholder represents, or `name` itself if it is not a placeholder. */
export function resolvePlaceholderName(name: string): string {
  return /^\.([^.].*)\.icloud$/s.exec(name)?.[1] ?? name;
}

/** Returns true for an evicted file with no blocks. Opening one would block until it is downloaded. */
export function isDataless(stats: Stats): boolean {
  return process.platform === "darwin" && stats.size > 0 && stats.blocks === 0;
}

/** Starts downloading `absolutePath` and polls for about two seconds. Returns the last result of `isDownloaded`. */
export async function downloadFile(absolutePath: string, isDownloaded: () => boolean): Promise<boolean> {
  const pendingDownload =
    downloads.get(absolutePath) ?? requestDownload(absolutePath).finally(() => downloads.delete(absolutePath));
  downloads.set(absolutePath, pendingDownload);
  let hasFailed = false;
  void pendingDownload.then((succeeded) => (hasFailed = !succeeded));
  for (let attempt = 0; attempt < MAX_DOWNLOAD_CHECKS && !hasFailed && !isDownloaded(); attempt++)
    await sleep(CHECK_INTERVAL_MS);
  return isDownloaded();
}

/**
 * `brctl` accepts only iCloud paths. Reading a dataless file downloads it from any provider; a child process does that,
 * because the read would block one of Node's four file system threads.
 */
async function requestDownload(absolutePath: string): Promise<boolean> {
  return (
    (await runProgram("brctl", ["download", absolutePath])) ||
    (existsSync(absolutePath) && runProgram("head", ["-c", "1", absolutePath]))
  );
}

/** Returns whether `program` exited with status 0. */
function runProgram(program: string, args: string[]): Promise<boolean> {
  return new Promise((resolve) => {
    execFile(program, args, { timeout: DOWNLOAD_TIMEOUT_MS }, (error) => resolve(error === null));
  });
}
