import { UnexpectedReplyError } from "../../../tests/support/mcp-client.mjs";
import { sampleQueries, QUERY_KINDS } from "../queries.mjs";
import { percentile, tally, timeCalls } from "../timing.mjs";

export async function measureSearch({ call }, vault, options) {
  const notes = new Set(vault.paths);
  const sampleInputs = (count) => sampleQueries(vault, count, options.seed);
  const timed = await timeCalls(options, sampleInputs, async ({ query }) => {
    const reply = await call("search", query);
    if (reply.isPartial) throw new UnexpectedReplyError("answered from part of the index");
    if (reply.paths.length === 0) throw new UnexpectedReplyError("no hits");
    const unknownPath = reply.paths.find((path) => !notes.has(path));
    if (unknownPath !== undefined) throw new UnexpectedReplyError(`${unknownPath} is not a note`);
    return reply;
  });
  const times = timed.replies.map(({ ms }) => ms);
  const sizes = timed.replies.map(({ bytes }) => bytes);
  return [
    { label: "Search p50", value: percentile(times, 50), unit: "ms" },
    { label: "Search p95", value: percentile(times, 95), unit: "ms" },
    ...QUERY_KINDS.flatMap((kind) => getMedianOfKind(kind, timed.replies)),
    { label: "Search reply, median", value: percentile(sizes, 50), unit: "B" },
    { label: "Search reply, largest", value: percentile(sizes, 100), unit: "B" },
    tally("Searches", timed),
  ];
}

// The cost differs by query kind, so the overall median depends on the distribution of kinds.
function getMedianOfKind(kind, replies) {
  const times = replies.filter(({ input }) => input.kind === kind).map(({ ms }) => ms);
  if (times.length === 0) return [];
  return [{ label: `Search p50, ${kind}`, value: percentile(times, 50), unit: "ms" }];
}
