// Runs a soak test on one server while its vault is modified externally. Fails on a failed call, a lost write, memory
// growth, or an index whose results differ from those of a rebuilt index. Requires Linux. Usage: `node scripts/soak.mjs
// [--minutes 10] [--host plugin|folder]`
import assert from "node:assert/strict";
import { appendFileSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { Client, createHttpTransport } from "../tests/support/mcp-client.mjs";
import { withServer } from "../tests/support/launcher.mjs";
import { sampleQueries } from "./bench/queries.mjs";
import { Random } from "./bench/random.mjs";
import { SERVERS } from "./bench/servers.mjs";
import { MOST_LINKED_NOTE } from "./bench/vaults/generate.mjs";
import { openGeneratedVault } from "./bench/vaults/open.mjs";

const CLIENTS = 8;
const NOTES = 1_000;
const SYNCED_NOTES = 5_000;
const PAUSE_MS = 200;
const SHARED_NOTE = "Soak/Shared.md";
/** Memory usage in the last fifth of the run may exceed that of the middle fifth by this margin. */
const MAX_GROWTH = 1.1;
const SETTLING_ROUNDS = 10;

const { values: flags } = parseArgs({
  options: { minutes: { type: "string", default: "10" }, host: { type: "string", default: "plugin" } },
});
const server = { plugin: SERVERS.plugin, folder: SERVERS.http }[flags.host];
const runMs = Number(flags.minutes) * 60_000;
assert(server, "--host takes plugin or folder");
assert(runMs >= 30_000 && runMs <= 25 * 60_000, "--minutes takes 0.5 to 25");

const vault = openGeneratedVault(NOTES);
const queries = sampleQueries(vault, 40, 1).map(({ query }) => query);
const runCommand = async (client, command, params) => (await client.callTool("run_command", { command, params })).texts;

await withServer(server, vault, async (runningServer) => {
  const disk = readDisk(runningServer.folder);
  disk.write(SHARED_NOTE, "");
  const failed = new AbortController();
  const end = performance.now() + runMs;
  const repeat = async (action, pauseMs = PAUSE_MS) => {
    let iteration = 0;
    for (; performance.now() < end && !failed.signal.aborted; iteration++) {
      await action(iteration);
      await sleep(pauseMs);
    }
    return iteration;
  };

  const [memory, shared] = [[], []];
  const [iterationCounts] = await Promise.all([
    Promise.all(Array.from({ length: CLIENTS }, (_, number) => runClient(number, runningServer, disk, shared, repeat))),
    repeat(makeExternalChanges(disk)),
    repeat(() => memory.push(getResidentMegabytes(runningServer.pid)), 1_000),
    sleep(runMs / 10, undefined, { signal: failed.signal }).then(() => sync(disk)),
  ]).finally(() => failed.abort());
  assert.deepEqual(disk.read(SHARED_NOTE).split("\n").filter(Boolean).sort(), shared.sort(), "a lost write");
  console.log(
    `${iterationCounts.reduce((a, b) => a + b)} turns, no failed call. All ${shared.length} shared lines are there.`,
  );

  const quintiles = [0, 1, 2, 3, 4].map((n) =>
    median(memory.slice((n * memory.length) / 5, ((n + 1) * memory.length) / 5)),
  );
  console.log(`Memory by fifths of the run: ${quintiles.map(Math.round).join(", ")} MB.`);
  await compareWithFresh(runningServer);
  assert(quintiles[4] <= quintiles[2] * MAX_GROWTH, "memory is not flat");
});

function readDisk(directory) {
  const resolvePath = (path) => join(directory, path);
  return {
    read: (path) => readFileSync(resolvePath(path), "utf8"),
    append: (path, text) => appendFileSync(resolvePath(path), text),
    rename: (from, to) => renameSync(resolvePath(from), resolvePath(to)),
    remove: (path) => rmSync(resolvePath(path)),
    write(path, text) {
      mkdirSync(dirname(resolvePath(path)), { recursive: true });
      writeFileSync(resolvePath(path), text);
    },
  };
}

async function runClient(number, { url, key }, disk, shared, repeat) {
  const transport = createHttpTransport(url, key);
  const client = new Client(transport);
  const random = new Random(number);
  let path = `Soak/Client ${number} at start.md`;
  const lines = [];
  const append = async (to, content, existing) => {
    await runCommand(client, "append_note", { path: to, content });
    existing.push(content);
  };
  const reads = [
    () => runCommand(client, "read_note", { path: random.pick(vault.paths) }),
    () => runCommand(client, "search_notes", { query: random.pick(queries) }),
    () => runCommand(client, "get_context", { question: random.pick(queries) }),
    () => runCommand(client, "get_links", { path: random.pick(vault.paths) }),
  ];
  const writes = [
    (line) => append(SHARED_NOTE, line, shared),
    (line) => append(path, line, lines),
    (line) => runCommand(client, "set_property", { path, name: "last", value: line }),
    // The server has not yet received the change event for this line when the next write arrives.
    (line) => {
      disk.append(path, `\n${line} outside\n`);
      lines.push(`${line} outside`);
      return append(path, line, lines);
    },
    async (line) => {
      const to = `Soak/${line}.md`;
      await runCommand(client, "move_note", { path, to, confirm: true });
      path = to;
    },
  ];
  try {
    await client.initialize();
    await runCommand(client, "create_note", { path, content: "" });
    return await repeat(async (iteration) => {
      await random.pick(random.chance(0.3) ? writes : reads)(`Client ${number} turn ${iteration}`);
      assert.deepEqual(disk.read(path).match(/^Client .*/gm) ?? [], lines, `a lost write in ${path}`);
    });
  } finally {
    transport.close();
  }
}

/** Rewrites notes that clients read, and creates, renames and deletes other notes. */
function makeExternalChanges(disk) {
  const random = new Random(CLIENTS);
  const generateText = () => vault.text(random.pick(vault.paths));
  return (iteration) => {
    disk.write(random.pick(vault.paths), generateText());
    disk.write(`Outside/New ${iteration}.md`, generateText());
    if (iteration >= 10) disk.rename(`Outside/New ${iteration - 10}.md`, `Outside/Old ${iteration - 10}.md`);
    if (iteration >= 20) disk.remove(`Outside/Old ${iteration - 20}.md`);
  };
}

function sync(disk) {
  for (let n = 0; n < SYNCED_NOTES; n++)
    disk.write(`Synced/${n % 50}/Note ${n}.md`, vault.text(vault.paths[n % NOTES]));
}

async function compareWithFresh({ client, folder: directory }) {
  const expected = await withServer(server, { ...vault, folder: directory }, (referenceServer) =>
    answers(referenceServer.client),
  );
  let actual;
  // Events for the last external changes may still be pending.
  for (let round = 0; round < SETTLING_ROUNDS; round++) {
    actual = await answers(client);
    if (isDeepStrictEqual(actual, expected)) break;
    await sleep(1_000);
  }
  for (const [question, reply] of expected)
    assert.deepEqual({ [question]: actual.get(question) }, { [question]: reply });
  console.log(`${expected.size} answers equal a fresh server's.`);
}

async function answers(client) {
  const questions = [
    ...["list_notes", "list_tags", "list_properties", "list_unresolved_links", "list_orphans"].map((name) => [
      name,
      {},
    ]),
    ["list_tasks", {}],
    ["list_folders", { limit: 1_000 }],
    ["get_links", { path: MOST_LINKED_NOTE.path }],
    ...[...queries, "client turn outside"].map((query) => ["search_notes", { query }]),
  ];
  const repliesByQuery = new Map();
  for (const [command, params] of questions) {
    const [json] = await runCommand(client, command, params);
    // A copied file has different timestamps.
    const reply = JSON.parse(json, (name, value) => (["created", "modified"].includes(name) ? undefined : value));
    repliesByQuery.set(`${command} ${JSON.stringify(params)}`, reply);
  }
  return repliesByQuery;
}

function getResidentMegabytes(pid) {
  return /^VmRSS:\s*(\d+) kB/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1e3;
}

function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}
