// Parses the command-line options of the benchmark.
import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { FIGURES } from "./figures/index.mjs";
import { resolveFromRoot } from "./root.mjs";
import { SERVERS } from "./servers.mjs";
import { openGeneratedVault, openJudgedVault, openRealVault } from "./vaults/open.mjs";

const HUB = resolveFromRoot("../shared/data/vaults/hub.tar.gz");
const CRANFIELD = resolveFromRoot("../shared/data/cranfield");

export const USAGE = `Usage: npm run bench -- [options]

  --servers LIST      ${Object.keys(SERVERS).join(",")} (default: all that are installed)
  --figures LIST      ${Object.keys(FIGURES).join(",")}
                      (default: all but commands)
  --vault NAME=PATH   a folder or a .tar.gz
  --notes N           a generated vault of N notes, 7 kB each on average
  --judged NAME=PATH  a collection with judged questions, for the relevance figure
  --calls N           timed calls of each kind (default: 500)
  --budget SECONDS    time for each kind of call, which slow servers run out of (default: 60)
  --seed N            another draw of queries and notes (default: 1)
  --all-commands      print each command's figures and slowest input, not only the slowest commands
  --command NAME      time only this command in the commands figure, and print it so

--command, --vault, --notes and --judged can be repeated. With no vault: --notes 10000, and the
Hub vault and the Cranfield collection if they are in ../shared/data.`;

export function readOptions(args) {
  const { values } = parseArgs({
    args,
    options: {
      servers: { type: "string" },
      figures: { type: "string" },
      vault: { type: "string", multiple: true, default: [] },
      notes: { type: "string", multiple: true, default: [] },
      judged: { type: "string", multiple: true, default: [] },
      calls: { type: "string", default: "500" },
      budget: { type: "string", default: "60" },
      seed: { type: "string", default: "1" },
      "all-commands": { type: "boolean" },
      command: { type: "string", multiple: true },
      help: { type: "boolean" },
    },
  });
  return {
    help: values.help,
    servers: chooseServers(values.servers),
    figures: choose("--figures", FIGURES, values.figures).filter(({ isOnRequest }) => values.figures || !isOnRequest),
    vaults: chooseVaults(values),
    calls: parseInteger("--calls", values.calls, 1),
    budgetMs: parseInteger("--budget", values.budget, 1) * 1000,
    seed: parseInteger("--seed", values.seed, 1),
    onlyCommands: values.command,
    printsEachCommand: values["all-commands"] || values.command !== undefined,
  };
}

function chooseServers(list) {
  const servers = choose("--servers", SERVERS, list);
  for (const { label } of servers.filter(({ program }) => !program)) {
    if (list) throw new Error(`${label} is not on the PATH.`);
    console.error(`${label} is not on the PATH, so it is left out.`);
  }
  return servers.filter(({ program }) => program);
}

/** Vaults are opened lazily, because generating one is slow. */
function chooseVaults({ vault, notes, judged }) {
  if (vault.length + notes.length + judged.length === 0) {
    vault = existsSync(HUB) ? [`hub=${HUB}`] : [];
    notes = ["10000"];
    judged = existsSync(CRANFIELD) && existsSync(HUB) ? [`cranfield=${CRANFIELD}`, `hub-links=${HUB}`] : [];
  }
  const counts = notes.map((count) => parseInteger("--notes", count, 2));
  return [
    ...vault.map(parseNamedPath).map((namedPath) => ({ open: () => openRealVault(...namedPath) })),
    ...counts.map((count) => ({ open: () => openGeneratedVault(count) })),
    ...judged.map(parseNamedPath).map((namedPath) => ({ open: () => openJudgedVault(...namedPath), isJudged: true })),
  ];
}

function choose(option, table, list) {
  const existing = Object.keys(table);
  const names = list?.split(",") ?? existing;
  const unknown = names.find((name) => !existing.includes(name));
  if (unknown !== undefined) throw new Error(`${option} has no "${unknown}".`);
  return existing.filter((name) => names.includes(name)).map((name) => table[name]);
}

function parseNamedPath(text) {
  const [, name, path] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!path) throw new Error(`Expected NAME=PATH, not "${text}".`);
  if (!existsSync(path)) throw new Error(`${path} does not exist.`);
  return [name, path];
}

function parseInteger(option, text, minimum) {
  if (/^\d+$/.test(text) && Number(text) >= minimum) return Number(text);
  throw new Error(`${option} takes a whole number from ${minimum}, not "${text}".`);
}
