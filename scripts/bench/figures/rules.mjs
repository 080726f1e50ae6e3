import { UnexpectedReplyError } from "../../../tests/support/mcp-client.mjs";
import { withServer } from "../../../tests/support/launcher.mjs";
import { sampleQueries } from "../queries.mjs";
import { percentile, tally, timeCalls } from "../timing.mjs";

const LABEL = "Search p50 with folder rules, over that without (target: at most 1.5)";
/** These rules exclude no note, so both servers rank the same notes and differ only in the cost of rule evaluation. */
const RULES = ["--allow", "**", "--deny", "No such folder", "--deny", "**/No such name", "--read-only", "*.pdf"];

/** Alternates each query between two new servers, so that cache state and system load affect both equally. */
export async function measureRules({ server }, vault, options) {
  if (server.isPeer || !server.args("", "").includes("serve")) return [{ label: LABEL, text: "not measured" }];
  const withRules = { ...server, args: (directory, port) => [...server.args(directory, port), ...RULES] };
  return withServer(server, vault, (unrestricted) =>
    withServer(withRules, vault, (restricted) => compare(unrestricted, restricted, vault, options)),
  );
}

async function compare(unrestricted, restricted, vault, options) {
  const plainMs = new Map();
  const sampleInputs = (count) => sampleQueries(vault, count, options.seed);
  const timed = await timeCalls(options, sampleInputs, async (input) => {
    const replies = new Map();
    for (const runningServer of plainMs.size % 2 ? [unrestricted, restricted] : [restricted, unrestricted])
      replies.set(runningServer, await runningServer.call("search", input.query));
    plainMs.set(input, replies.get(unrestricted).ms);
    if (String(replies.get(restricted).paths) !== String(replies.get(unrestricted).paths))
      throw new UnexpectedReplyError("other hits");
    return replies.get(restricted);
  });
  const computeMedian = (getDurationMs) => percentile(timed.replies.map(getDurationMs), 50);
  return [
    { label: LABEL, value: computeMedian(({ ms }) => ms) / computeMedian(({ input }) => plainMs.get(input)), unit: "" },
    tally("Searches with folder rules", timed),
  ];
}
