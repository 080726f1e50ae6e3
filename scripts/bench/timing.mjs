import { UnexpectedReplyError } from "../../tests/support/mcp-client.mjs";

const WARM_UP_SHARE = 0.1;

/**
 * Samples distinct inputs, uses some for warm-up, and times each remaining input once until `budgetMs` elapses. `call`
 * throws `UnexpectedReplyError` for an incorrect reply, which is counted but not timed.
 */
export async function timeCalls({ calls, budgetMs }, sample, call) {
  const inputs = sample(calls + Math.ceil(calls * WARM_UP_SHARE));
  // A small vault may have fewer inputs than requested.
  const warmUps = Math.max(inputs.length - calls, Math.floor((inputs.length * WARM_UP_SHARE) / 2));
  await callEach(inputs.slice(0, warmUps), budgetMs * WARM_UP_SHARE, call);
  const { replies, failures } = await callEach(inputs.slice(warmUps), budgetMs, call);
  if (replies.length === 0) throw new Error(`no call succeeded: ${failures[0]}`);
  return { replies, failures };
}

async function callEach(inputs, budgetMs, call) {
  const replies = [];
  const failures = [];
  const deadline = performance.now() + budgetMs;
  for (const input of inputs) {
    try {
      const { ms, bytes } = await call(input);
      replies.push({ input, ms, bytes });
    } catch (error) {
      if (!(error instanceof UnexpectedReplyError)) throw error;
      failures.push(`${JSON.stringify(input)}: ${error.message}`);
    }
    if (performance.now() > deadline) break;
  }
  return { replies, failures };
}

/** Uses the nearest-rank method, so the result is always an element of `values`. */
export function percentile(values, percent) {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.ceil((sorted.length * percent) / 100) - 1];
}

/** Returns the row that reports the number of calls and failures of a measurement. */
export function tally(label, { replies, failures }) {
  const text = `${replies.length + failures.length} (${failures.length})`;
  return { label: `${label} (failed)`, text, failures };
}
