// Performs random moves in a copy of a vault, through the plugin in the simulated app. The test oracle is the simulated
// app's parser and resolver, which share no code with the core: no resolved link may change its target.
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { startApp } from "../../tests/obsidian/index.mjs";
import { parseLinktext } from "../../tests/obsidian/metadata/links.mjs";
import { UnexpectedReplyError, Client, createHttpTransport } from "../../tests/support/mcp-client.mjs";
import { findFreePort } from "../../tests/support/launcher.mjs";
import { Random } from "../bench/random.mjs";
import { openRealVault } from "../bench/vaults/open.mjs";

const USAGE = "Usage: node scripts/checks/moves.mjs <vault folder or .tar.gz> [--moves 200] [--seed 1]";
const KEY = "a-key-for-checks";
const DIRECTORY_FRACTION = 0.05;

function readArguments() {
  const options = { moves: { type: "string", default: "200" }, seed: { type: "string", default: "1" } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (positionals.length !== 1 || !Object.values(values).every((value) => /^\d+$/.test(value))) throw new Error(USAGE);
  return { source: positionals[0], moves: Number(values.moves), seed: Number(values.seed) };
}

async function connect(sim) {
  while (sim.ports.length === 0) {
    if (sim.notices.length > 0) throw new Error(sim.notices.join("\n"));
    await sleep(10);
  }
  const client = new Client(createHttpTransport(`http://127.0.0.1:${sim.ports[0]}/mcp`, KEY));
  await client.initialize();
  return client;
}

/** Returns the links of each file in order. File objects are stable across moves, so they serve as identities. */
async function findLinks(sim) {
  await sim.idle();
  const { vault, metadataCache: cache } = sim.app;
  const getLinks = (file) =>
    cache.referencesOf(file).map(({ link }) => {
      const { path, subpath } = parseLinktext(link);
      return { link, subpath, target: cache.getFirstLinkpathDest(path, file.path) };
    });
  return new Map(vault.getFiles().map((file) => [file, getLinks(file)]));
}

function* differences(before, after) {
  for (const [file, links] of before) {
    const now = after.get(file);
    if (now?.length !== links.length) {
      yield `${file.path} had ${links.length} links, and ${now ? `has ${now.length}` : "is gone"}`;
      continue;
    }
    for (const [index, { link, subpath, target }] of links.entries()) {
      const currentLink = now[index];
      if (!target || (currentLink.target === target && currentLink.subpath === subpath)) continue;
      yield `${file.path}: "${link}" led to ${target.path}; "${currentLink.link}" leads to ${currentLink.target?.path ?? "nothing"}`;
    }
  }
}

function sampleMove(random, vault, links, number) {
  const directories = vault
    .getAllFolders()
    .map(({ path }) => path)
    .sort();
  const notes = vault
    .getMarkdownFiles()
    .map(({ path }) => path)
    .sort();
  const otherDirectory = random.pick([...directories, "", `New ${number}`]);
  if (directories.length > 0 && random.chance(DIRECTORY_FRACTION)) {
    const path = random.pick(directories);
    return { path, to: random.chance(0.5) ? `${path} ${number}` : posix.join(otherDirectory, posix.basename(path)) };
  }
  // Half of the samples are weighted by backlink count, because moving such notes rewrites the most links.
  const linked = [...links.values()].flat().flatMap(({ target }) => (target?.extension === "md" ? [target.path] : []));
  linked.sort();
  const pickNote = () => random.pick(linked.length > 0 && random.chance(0.5) ? linked : notes);
  const path = pickNote();
  const [currentName, existingName, newName] = [
    posix.basename(path),
    posix.basename(pickNote()),
    `Größe v1.${number} (new).md`,
  ];
  const currentDirectory = posix.dirname(path);
  const locations = [
    [otherDirectory, currentName],
    [otherDirectory, existingName],
    [otherDirectory, newName],
    [currentDirectory, existingName],
    [currentDirectory, newName],
  ];
  return { path, to: posix.join(...random.pick(locations)) };
}

async function check(sim, { moves, seed }) {
  const [client, random] = [await connect(sim), new Random(seed)];
  const counts = { made: 0, refused: 0, rewritten: 0, changed: 0 };
  let links = await findLinks(sim);
  const resolved = [...links.values()].flat().filter(({ target }) => target).length;
  for (let number = 1; number <= moves; number++) {
    const move = sampleMove(random, sim.app.vault, links, number);
    const title = `Move ${number}, ${move.path} to ${move.to}`;
    const moved = sim.app.vault.getAbstractFileByPath(move.path);
    try {
      const reply = JSON.parse((await client.callTool("move_note", { ...move, confirm: true })).texts[0]);
      if (moved.path !== reply.path) throw new Error(`${title}: the app has it at ${moved.path}, not ${reply.path}.`);
      counts.made++;
      counts.rewritten += reply.links_updated;
    } catch (error) {
      if (!(error instanceof UnexpectedReplyError)) throw error;
      counts.refused++;
      console.log(`${title}, was refused: ${error.message}`);
    }
    const after = await findLinks(sim);
    const changed = [...differences(links, after)];
    if (changed.length > 0) console.log([`${title}, changed links:`, ...changed.slice(0, 5)].join("\n  "));
    counts.changed += changed.length;
    links = after;
  }
  console.log(
    `${counts.made} moves made and ${counts.refused} refused. ${counts.rewritten} links were rewritten. ` +
      `Of ${resolved} links that resolved, ${counts.changed} changed their target.`,
  );
  return counts.changed === 0 && counts.made > 0;
}

const tempDirectory = mkdtempSync(join(tmpdir(), "vaultwright-moves-"));
let sim;
try {
  const options = readArguments();
  const directory = join(tempDirectory, "vault");
  cpSync(openRealVault("vault", options.source).folder, directory, { recursive: true, preserveTimestamps: true });
  process.env.VAULTWRIGHT_HOME = join(tempDirectory, "home");
  sim = await startApp(directory, {
    pluginData: { version: 1, port: await findFreePort(), autoStart: true },
    secrets: { "vaultwright-key": KEY },
  });
  if (!(await check(sim, options))) process.exitCode = 1;
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  await sim?.close();
  rmSync(tempDirectory, { recursive: true, force: true });
}
