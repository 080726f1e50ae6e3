import { ENVELOPED, NATIVE, timeEachInterface, withInterfaces } from "../interfaces.mjs";
import { sampleQueries } from "../queries.mjs";
import { Random } from "../random.mjs";
import { WHOLE_NOTE_LIMIT } from "../servers.mjs";
import { percentile, tally, timeCalls } from "../timing.mjs";

const content = "A line from the benchmark.";
const label = (job, surface) => `${job} p50 by ${surface}, over the native tool (target: at most 1.5)`;

/** Each job maps one input to a native tool call and to the equivalent official command. */
const JOBS = {
  Read: (path) => [
    ["read_note", { path, max_chars: WHOLE_NOTE_LIMIT }],
    ["read", { path }],
  ],
  Search: (query) => [
    ["search_notes", { query, match: "all", limit: 10 }],
    ["search", { query, limit: 10 }],
  ],
  Backlinks: (path) => [
    ["get_links", { path }],
    ["backlinks", { path }],
  ],
  Append: (path) => [
    ["append_note", { path, content }],
    ["append", { path, content }],
  ],
};

export async function measureSurfaces(runningServer, vault, options) {
  if (runningServer.server.isPeer || !runningServer.url) {
    return Object.keys(JOBS).flatMap((job) =>
      ENVELOPED.map((route) => ({ label: label(job, route), text: "not measured" })),
    );
  }
  return withInterfaces(runningServer, async (routes) => {
    const rows = [];
    for (const job of Object.keys(JOBS)) rows.push(...(await compare(job, routes, vault, options)));
    return rows;
  });
}

async function compare(job, routes, vault, options) {
  const sampleInputs = (count) =>
    job === "Search"
      ? sampleQueries(vault, count, options.seed).map(({ query }) => query)
      : new Random(options.seed).shuffled(vault.paths).slice(0, count);
  const times = new Map();
  const timed = await timeCalls(options, sampleInputs, async (input) => {
    const [native, official] = JOBS[job](input);
    times.set(
      input,
      await timeEachInterface(routes, times.size, (send, route) => send(...(route === NATIVE ? native : official))),
    );
    return {};
  });
  const computeMedian = (route) =>
    percentile(
      timed.replies.map(({ input }) => times.get(input)[route]),
      50,
    );
  return [
    ...ENVELOPED.map((route) => ({
      label: label(job, route),
      value: computeMedian(route) / computeMedian(NATIVE),
      unit: "",
    })),
    tally(`${job} by every surface`, timed),
  ];
}
