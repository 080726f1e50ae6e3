import { readFileSync } from "node:fs";
import { join } from "node:path";
import { UnexpectedReplyError } from "../../../tests/support/mcp-client.mjs";
import { sampleQueries } from "../queries.mjs";
import { percentile, tally, timeCalls } from "../timing.mjs";

const LABEL = "Base view p50, over search p50 (target: at most 10)";

/** Creates a base. `weight` differs in each call to prevent cache hits. */
const createBase = (weight) => ({
  filters: { and: ['status != "done"', "rating >= 2"] },
  formulas: { score: `rating * ${weight}` },
  views: [
    {
      type: "table",
      order: ["file.name", "status", "formula.score"],
      sort: [{ property: "formula.score", direction: "DESC" }],
    },
  ],
});

/** Computes the expected ratings of the view's rows from the files on disk, in descending order. */
function computeExpectedRatings(directory, paths) {
  return paths
    .map((path) => readFileSync(join(directory, path), "utf8").match(/^---\n(.*?)\n---/s)?.[1] ?? "")
    .filter((yaml) => !/^status: done$/m.test(yaml))
    .map((yaml) => Number(yaml.match(/^rating: ([\d.]+)$/m)?.[1]))
    .filter((rating) => rating >= 2)
    .toSorted((a, b) => b - a);
}

/** Alternates searches and view queries, so that system load affects both equally. */
export async function measureBase({ call, can, folder: directory }, vault, options) {
  if (!can("base")) return [{ label: LABEL, text: "has none" }];
  const ratings = computeExpectedRatings(directory, vault.paths);
  if (ratings.length === 0) return [{ label: LABEL, text: "no rated notes" }];
  const searchMs = new Map();
  const sampleInputs = (count) => sampleQueries(vault, count, options.seed);
  const timed = await timeCalls(options, sampleInputs, async (input) => {
    searchMs.set(input, (await call("search", input.query)).ms);
    const weight = searchMs.size;
    const reply = await call("base", createBase(weight));
    if (reply.total !== ratings.length) throw new UnexpectedReplyError(`${reply.total} rows of ${ratings.length}`);
    if (reply.rows.length === 0 || reply.rows.some(({ values }, row) => values[2] !== ratings[row] * weight))
      throw new UnexpectedReplyError("wrong scores");
    return reply;
  });
  const computeMedian = (getDurationMs) => percentile(timed.replies.map(getDurationMs), 50);
  const viewMs = computeMedian(({ ms }) => ms);
  return [
    { label: "Base view p50", value: viewMs, unit: "ms" },
    { label: LABEL, value: viewMs / computeMedian(({ input }) => searchMs.get(input)), unit: "" },
    tally("Base views", timed),
  ];
}
