// Checks the ranking of the folder host against a collection with relevance judgments.
import { basename } from "node:path";
import { parseArgs } from "node:util";
import { measureRelevance } from "../bench/figures/relevance.mjs";
import { withServer } from "../../tests/support/launcher.mjs";
import { SERVERS } from "../bench/servers.mjs";
import { openJudgedVault } from "../bench/vaults/open.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { min: { type: "string", default: "0.42" } },
});
const minimum = Number.parseFloat(values.min);
if (positionals.length !== 1 || Number.isNaN(minimum)) {
  console.error("Usage: node scripts/checks/relevance.mjs <collection folder> [--min 0.42]");
  process.exit(2);
}

const vault = openJudgedVault(basename(positionals[0]), positionals[0]);
const [score, { failures }] = await withServer(SERVERS.stdio, vault, (runningServer) =>
  measureRelevance(runningServer, vault),
);
for (const failure of failures) console.error(`failed: ${failure}`);
const metric = `${score.label} ${score.value.toFixed(4)}`;
console.log(`${vault.name}: ${metric} over ${vault.questions.length} questions (minimum ${minimum})`);
process.exitCode = score.value >= minimum && failures.length === 0 ? 0 : 1;
