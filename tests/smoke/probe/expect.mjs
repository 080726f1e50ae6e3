import { isDeepStrictEqual } from "node:util";

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function assertEqual(actual, expected) {
  if (isDeepStrictEqual(actual, expected)) return;
  throw new Error(`Expected ${JSON.stringify(expected)}, got ${JSON.stringify(actual)}`);
}

/** Polls `getValue` until it returns `expected`, because the app applies changes asynchronously. */
export async function waitUntilEqual(getValue, expected) {
  for (let attemptCount = 0; attemptCount < 200 && !isDeepStrictEqual(await getValue(), expected); attemptCount++)
    await sleep(50);
  assertEqual(await getValue(), expected);
}

export async function getOutcome(action) {
  try {
    await action();
    return "accepted";
  } catch {
    return "refused";
  }
}
