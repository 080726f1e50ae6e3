// This module implements a cross-process lock for one vault. Unlike a lock file, it is released by the operating system
// when its process exits.
import { once } from "node:events";
import { closeSync, constants, openSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { clearTimeout, setTimeout } from "node:timers";
import { getErrorCode } from "../../errors";
import { sleep } from "./sleep";
import { hashText } from "./state-directory";

const RETRY_INTERVAL_MS = 5;
const LOCK_TIMEOUT_MS = 60_000;
/** A retained lock is released after this idle time, in case its core has crashed. */
const RETENTION_TIMEOUT_MS = 2000;
/** Node does not export this BSD flag for `open`. */
const O_EXLOCK = 0x20;

export class VaultLock {
  /** If this is true, the lock stays held between tasks. */
  isRetained = false;
  private release: (() => void) | undefined;
  private retentionTimer: NodeJS.Timeout | undefined;
  private lastTask: Promise<unknown> = Promise.resolve();

  constructor(private readonly stateDirectory: string) {}

  /** Runs `task` under the lock, after the earlier tasks of this process. */
  runExclusively(task: () => Promise<void>): Promise<void> {
    const result = this.lastTask.then(async () => {
      clearTimeout(this.retentionTimer);
      this.release ??= await acquireLock(this.stateDirectory);
      try {
        await task();
      } finally {
        if (this.isRetained) this.retentionTimer = setTimeout(() => this.unlock(), RETENTION_TIMEOUT_MS).unref();
        else this.unlock();
      }
    });
    this.lastTask = result.catch(() => undefined);
    return result;
  }

  private unlock(): void {
    this.release?.();
    this.release = undefined;
    this.isRetained = false;
  }
}

/** Acquires the lock for `stateDirectory` and returns its release function. Throws after `LOCK_TIMEOUT_MS`. */
export async function acquireLock(stateDirectory: string): Promise<() => void> {
  for (let elapsedMs = 0; elapsedMs < LOCK_TIMEOUT_MS; elapsedMs += RETRY_INTERVAL_MS) {
    try {
      return await tryAcquireLock(stateDirectory);
    } catch (error) {
      if (getErrorCode(error) !== "EADDRINUSE" && getErrorCode(error) !== "EAGAIN") throw error;
    }
    await sleep(RETRY_INTERVAL_MS);
  }
  throw new Error(
    `Timed out after ${LOCK_TIMEOUT_MS} ms waiting for the lock on ${stateDirectory}: another Vaultwright process holds it.`,
  );
}

async function tryAcquireLock(stateDirectory: string): Promise<() => void> {
  if (process.platform !== "linux" && process.platform !== "win32") {
    const descriptor = openSync(
      join(stateDirectory, "lock"),
      constants.O_CREAT | constants.O_NONBLOCK | O_EXLOCK,
      0o600,
    );
    return () => closeSync(descriptor);
  }
  // Neither an abstract socket nor a named pipe leaves a file behind. Node versions pad a short socket name differently.
  const name = `vaultwright-${hashText(stateDirectory)}`;
  const address = process.platform === "linux" ? `\0${name}`.padEnd(108, "-") : `\\\\.\\pipe\\${name}`;
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(address), "listening");
  return () => void server.close();
}
