// Measures the relevance and cost of `get_context` against a search plus three reads, and the effect of each ranking
// signal.
import { withServer } from "../../../tests/support/launcher.mjs";
import { percentile } from "../timing.mjs";
import { measureRelevance } from "./relevance.mjs";

const READS = 3;
const SIGNALS = { linkText: "link text", graph: "the graph", resemblance: "resemblance" };

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const length = ({ texts }) => texts.join("").length;

export async function measureContext({ server, client }, { questions }) {
  if (server.isPeer) return [];
  const results = [];
  for (const { query, relevant } of questions) {
    const context = await client.callTool("get_context", { question: query });
    const search = await client.callTool("search_notes", { query });
    const topHits = JSON.parse(search.texts[0]).hits.slice(0, READS);
    let readChars = length(search);
    for (const { path } of topHits) readChars += length(await client.callTool("read_note", { path }));
    const isCorrect = (hits) => Number(hits.some(({ path }) => relevant.has(path)));
    const { sources } = JSON.parse(context.texts[0]);
    results.push({ context, search, readChars, quotes: isCorrect(sources), reads: isCorrect(topHits) });
  }
  const createMeanRow = (label, value) => ({ label, value: mean(results.map(value)), unit: "" });
  const computeMedian = (reply) =>
    percentile(
      results.map((result) => result[reply].ms),
      50,
    );
  return [
    createMeanRow("Context (1 call): share with a right note", ({ quotes }) => quotes),
    createMeanRow("Context: characters", ({ context }) => length(context)),
    createMeanRow("Search and three reads (4 calls): share with a right note", ({ reads }) => reads),
    createMeanRow("Search and three reads: characters", ({ readChars }) => readChars),
    { label: "Context p50, over search p50", value: computeMedian("context") / computeMedian("search"), unit: "" },
  ];
}

/** Starts a separate server for each row, so it measures only the folder host on stdio. */
export async function measureSignals({ server }, vault) {
  if (server.isPeer || server.transport !== "stdio") return [];
  const cases = [
    ...Object.entries(SIGNALS).map(([name, label]) => [[name], label]),
    [Object.keys(SIGNALS), "all three"],
  ];
  const rows = [];
  for (const [names, label] of cases) {
    const flags = ["--ranking", names.map((name) => `${name}=0`).join(",")];
    const serverWithoutSignal = { ...server, args: (directory) => [...server.args(directory), ...flags] };
    const [score] = await withServer(serverWithoutSignal, vault, (runningServer) =>
      measureRelevance(runningServer, vault),
    );
    rows.push({ ...score, label: `${score.label} without ${label}` });
  }
  return rows;
}
