// Benchmarks each server sequentially as a client and prints one table. The exit code indicates whether all of
// Vaultwright's replies were correct; it does not depend on durations or on peer servers.
import { withServer } from "../../tests/support/launcher.mjs";
import { readOptions, USAGE } from "./options.mjs";
import { describeMachine, formatReport } from "./report.mjs";

const FAILURES_SHOWN = 3;

function reportFailures(server, failures) {
  for (const failure of failures.slice(0, FAILURES_SHOWN)) console.error(`  failed: ${failure}`);
  if (failures.length > 0 && !server.isPeer) process.exitCode = 1;
}

function measure(server, vault, metrics, options) {
  return withServer(server, vault, async (runningServer) => {
    const rows = [];
    for (const metric of metrics) rows.push(...(await metric.measure(runningServer, vault, options)));
    return { server, vault, version: runningServer.version, rows };
  });
}

async function benchmark(options) {
  const machine = describeMachine();
  const runs = [];
  for (const { open, isJudged = false } of options.vaults) {
    const metrics = options.figures.filter(({ needsJudgements = false }) => needsJudgements === isJudged);
    if (metrics.length === 0) continue;
    const vault = open();
    for (const server of options.servers) {
      console.error(`${vault.name}: ${server.label}`);
      try {
        const run = await measure(server, vault, metrics, options);
        runs.push(run);
        reportFailures(
          server,
          run.rows.flatMap(({ failures = [] }) => failures),
        );
      } catch (error) {
        reportFailures(server, [error.message]);
      }
    }
  }
  if (runs.length === 0) throw new Error("Nothing was measured.");
  console.log(`\n${formatReport(runs)}\n- ${machine}`);
}

try {
  const options = readOptions(process.argv.slice(2));
  if (options.help) console.log(USAGE);
  else await benchmark(options);
} catch (error) {
  console.error(`${error.message} See --help.`);
  process.exitCode = 1;
}
