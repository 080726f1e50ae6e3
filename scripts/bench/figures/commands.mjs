import { UnexpectedReplyError } from "../../../tests/support/mcp-client.mjs";
import { InputSampler, NoInputError } from "../commands/input-sampler.mjs";
import { addFixtures, SCRATCH } from "../commands/fixtures.mjs";
import { RECIPES } from "../commands/arguments.mjs";
import { listCommands } from "../commands/registry.mjs";
import { ENVELOPED, NATIVE, timeEachInterface, withInterfaces } from "../interfaces.mjs";
import { formatNumber } from "../report.mjs";
import { percentile } from "../timing.mjs";

const MAX_INPUTS = 9;
const SLOWEST_SHOWN = 15;
/** These commands leave no change: `undo` reverts the previous change, and the note of `daily` already exists. */
const LEAVE_NO_CHANGE = ["undo", "daily"];

const median = (values) => percentile(values, 50);
const getCommand = (job) => job.split(" ")[0];
const getFields = ({ output }) => JSON.parse(output.split("\n", 1)[0]);

export async function measureCommands(runningServer, vault, options) {
  if (runningServer.server.isPeer) return [{ label: "Commands timed", text: "not measured" }];
  return withInterfaces(runningServer, async (routes) => {
    const commands = await listCommands(routes[NATIVE]);
    const jobs = createJobs(commands, options.onlyCommands);
    await addFixtures(runningServer, routes[NATIVE]);
    const results = [];
    for (const job of jobs) {
      results.push(await timeJob(job, routes, vault, options));
      if (options.printsEachCommand) console.error(`  ${describe(results.at(-1))}`);
    }
    const untimed = commands.filter(({ needs }) => needs);
    if (options.printsEachCommand && !options.onlyCommands)
      console.error(`  Not timed: ${untimed.map(({ command }) => command).join(", ")}`);
    return rows(results, untimed, options);
  });
}

function createJobs(commands, commandFilter) {
  const coreCommands = new Map(
    commands.filter(({ needs }) => !needs).map((candidate) => [candidate.command, candidate]),
  );
  const missing = [...coreCommands.keys()].filter((command) => !(command in RECIPES));
  if (missing.length > 0) throw new Error(`commands/recipes.mjs has no recipe for ${missing.join(", ")}`);
  const unknown = [...Object.keys(RECIPES).map(getCommand), ...(commandFilter ?? [])].find(
    (name) => !coreCommands.has(name),
  );
  if (unknown !== undefined) throw new Error(`the core answers no command "${unknown}"`);
  return Object.entries(RECIPES)
    .map(([name, recipe]) => ({ name, recipe, ...coreCommands.get(getCommand(name)) }))
    .filter(({ command }) => commandFilter?.includes(command) ?? true);
}

/** Times each input on every route. If a call fails, the job reports no duration. */
async function timeJob(job, routes, vault, { calls, budgetMs, seed }) {
  const sample = new InputSampler(vault, seed, job.name);
  const deadline = performance.now() + budgetMs;
  const rounds = [];
  let params;
  try {
    do {
      params = job.recipe(sample);
      const ms = await timeEachInterface(routes, rounds.length, (send) => callOnce(job, params, send, routes[NATIVE]));
      rounds.push({ params, ms });
    } while (rounds.length < Math.min(calls, MAX_INPUTS) && performance.now() < deadline);
  } catch (error) {
    if (!(error instanceof UnexpectedReplyError || error instanceof NoInputError)) throw error;
    return { ...job, failure: `${job.name} ${JSON.stringify(params ?? {})}: ${error.message}` };
  }
  return { ...job, rounds, ms: median(rounds.flatMap(({ ms }) => Object.values(ms))) };
}

/**
 * Modifies the vault before the call to invalidate caches. A write is undone afterwards, which verifies the write and
 * restores the state for the next route.
 */
async function callOnce({ command, isWrite }, params, send, sendUntimed) {
  const change = await sendUntimed("set_property", { path: SCRATCH, name: "changed", value: performance.now() });
  if (getFields(change).indexing) throw new UnexpectedReplyError("the index is not whole");
  const reply = await send(command, params);
  if (isWrite && !LEAVE_NO_CHANGE.includes(command)) {
    const { change } = getFields(reply);
    if (!change) throw new UnexpectedReplyError(`nothing was written: ${reply.output}`);
    await sendUntimed("undo", { change });
  }
  return reply;
}

function describe({ name, rounds, ms, failure }) {
  if (failure) return failure;
  const byWay = Object.keys(rounds[0].ms).map(
    (route) => `${route} ${formatNumber(median(rounds.map(({ ms }) => ms[route])))}`,
  );
  const getMaxDurationMs = (round) => Math.max(...Object.values(round.ms));
  const [slowest] = rounds.toSorted((a, b) => getMaxDurationMs(b) - getMaxDurationMs(a));
  const slowestSummary = `slowest ${formatNumber(getMaxDurationMs(slowest))} ${JSON.stringify(slowest.params)}`;
  return `${name}: ${formatNumber(ms)} ms (${byWay.join(", ")}); ${slowestSummary}`;
}

function rows(results, untimed, { printsEachCommand }) {
  const timed = results.filter(({ failure }) => !failure).sort((a, b) => b.ms - a.ms);
  const failures = results.flatMap(({ failure }) => failure ?? []);
  const count = (label, items) => ({ label, text: String(items.length) });
  const needs = [...new Set(untimed.map(({ needs }) => needs))];
  const counts = [
    count(
      "Commands timed",
      timed.filter(({ name, command }) => name === command),
    ),
    count(
      "Further jobs timed",
      timed.filter(({ name, command }) => name !== command),
    ),
    { ...count("Commands and jobs that failed", failures), failures },
    ...needs.map((requirement) =>
      count(
        `Commands not timed: they need ${requirement}`,
        untimed.filter(({ needs }) => needs === requirement),
      ),
    ),
  ];
  if (timed.length === 0) return counts;
  return [
    ...counts,
    { label: "The median command, p50", value: median(timed.map(({ ms }) => ms)), unit: "ms" },
    ...ENVELOPED.filter((route) => route in timed[0].rounds[0].ms).flatMap((route) => createRatioRows(route, timed)),
    ...timed.map(({ name, ms }, rank) => ({
      label: `${name} p50`,
      value: ms,
      unit: "ms",
      isMinor: !printsEachCommand && rank >= SLOWEST_SHOWN,
    })),
  ];
}

function createRatioRows(route, timed) {
  const ratios = timed
    .map(({ name, rounds }) => ({ name, ratio: median(rounds.map(({ ms }) => ms[route] / ms[NATIVE])) }))
    .sort((a, b) => b.ratio - a.ratio);
  return [
    { label: `${route} over the native tool, median`, value: median(ratios.map(({ ratio }) => ratio)), unit: "" },
    { label: `${route} over the native tool, worst`, text: `${formatNumber(ratios[0].ratio)} (${ratios[0].name})` },
  ];
}
