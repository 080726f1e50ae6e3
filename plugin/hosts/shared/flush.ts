import { closeSync, constants, fsync, openSync } from "node:fs";
import { promisify } from "node:util";
import { getErrorCode } from "../../errors";

/** A journaling file system commits concurrent flushes together. The limit bounds the open descriptors. */
const MAX_CONCURRENT_FLUSHES = 32;
/** These codes mean that the entry is missing or its file system cannot flush it. Windows cannot flush directories. */
const IGNORED_ERROR_CODES = ["ENOENT", "ENOTDIR", "EINVAL", "ENOTSUP", "ENOSYS", "EISDIR"];
/** Windows flushes only a file that is open for writing. */
const OPEN_FLAGS = process.platform === "win32" ? constants.O_RDWR : constants.O_RDONLY | constants.O_NONBLOCK;

const flushDescriptor = promisify(fsync);

/** Makes the files and directories at the absolute `paths` durable. */
export async function flushPaths(paths: string[]): Promise<void> {
  const queue = paths.values();
  const flushQueue = async (): Promise<void> => {
    for (const path of queue) await flushPath(path);
  };
  await Promise.all(paths.slice(0, MAX_CONCURRENT_FLUSHES).map(flushQueue));
}

async function flushPath(path: string): Promise<void> {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, OPEN_FLAGS);
    await flushDescriptor(descriptor);
  } catch (error) {
    const code = getErrorCode(error) ?? "";
    const isWindowsDirectory = process.platform === "win32" && code === "EPERM";
    if (!IGNORED_ERROR_CODES.includes(code) && !isWindowsDirectory) throw error;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
