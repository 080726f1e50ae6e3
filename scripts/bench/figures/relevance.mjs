import { UnexpectedReplyError } from "../../../tests/support/mcp-client.mjs";

const DEPTH = 10;

/** Runs every query regardless of the time budget. A failed query scores zero. */
export async function measureRelevance({ call }, { questions }) {
  const failures = [];
  let total = 0;
  for (const { query, relevant } of questions) {
    try {
      total += ndcg((await call("search", query)).paths, relevant);
    } catch (error) {
      if (!(error instanceof UnexpectedReplyError)) throw error;
      failures.push(`"${query}": ${error.message}`);
    }
  }
  return [
    { label: `nDCG@${DEPTH}`, value: total / questions.length, unit: "", higherIsBetter: true },
    { label: "Questions (failed)", text: `${questions.length} (${failures.length})`, failures },
  ];
}

/** Computes nDCG with binary relevance. A duplicate path in `ranking` counts once. */
function ndcg(ranking, relevant) {
  const computeGain = (hits) => hits.reduce((sum, hit, rank) => sum + (hit ? 1 / Math.log2(rank + 2) : 0), 0);
  const relevanceFlags = ranking.map((path, rank) => relevant.has(path) && ranking.indexOf(path) === rank);
  const ideal = Array.from(relevant, () => true);
  return computeGain(relevanceFlags.slice(0, DEPTH)) / computeGain(ideal.slice(0, DEPTH));
}
