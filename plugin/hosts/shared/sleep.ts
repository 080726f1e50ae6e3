import { setTimeout } from "node:timers";

/**
 * Waits on a Node timer. A hidden window throttles its timers, and Electron does not wake Node's loop for
 * `timers/promises`.
 */
export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
