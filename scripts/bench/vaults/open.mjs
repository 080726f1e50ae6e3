// Converts each note source into a vault: a directory that is copied for each server, and its list of notes. Extracted
// and generated vaults are cached under target/, keyed by a hash of the source.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join, sep } from "node:path";
import { sampleQueries } from "../queries.mjs";
import { resolveFromRoot } from "../root.mjs";
import { generateNotes } from "./generate.mjs";
import { withLinksAsQuestions } from "./link-judged.mjs";

// This seed differs from the seeds of the timed queries, so that no timed query is cached.
const PROBE_SEED = -1;

/** `path` is a directory or a .tar.gz archive. */
export function openRealVault(name, path) {
  if (fs.statSync(path).isDirectory()) return describe(name, path);
  const unpack = (directory) => execFileSync("tar", ["-xzf", path, "-C", directory]);
  return describe(name, cached("archive", [path], unpack));
}

export function openGeneratedVault(noteCount) {
  const name = `generated-${noteCount}`;
  const generator = ["generate.mjs", "language.mjs", "../random.mjs"];
  const sources = generator.map((file) => new URL(file, import.meta.url));
  const generate = (directory) => writeNotes(directory, generateNotes(noteCount));
  return describe(name, cached(name, sources, generate));
}

/**
 * Opens a relevance collection: `documents.jsonl` of `{id, title, text}` and `queries.jsonl` of `{query, relevant:
 * [id]}`. If `source` is a .tar.gz vault, the queries are derived from its links.
 */
export function openJudgedVault(name, source) {
  if (source.endsWith(".tar.gz")) return createLinkJudgedVault(name, source);
  const documents = join(source, "documents.jsonl");
  const getPath = (id) => `${id}.md`;
  const toNote = ({ id, title, text }) => [getPath(id), `# ${title}\n\n${text}`];
  const write = (directory) => writeNotes(directory, readJsonLines(documents).map(toNote));
  const questions = readJsonLines(join(source, "queries.jsonl")).map(({ query, relevant }) => ({
    query,
    relevant: new Set(relevant.map(getPath)),
  }));
  return { ...describe(name, cached("judged", [documents], write)), questions };
}

function createLinkJudgedVault(name, archive) {
  const { notes, questions } = withLinksAsQuestions(openRealVault(name, archive));
  const sources = [archive, new URL("link-judged.mjs", import.meta.url)];
  return {
    ...describe(
      name,
      cached("link-judged", sources, (directory) => writeNotes(directory, notes)),
    ),
    questions,
  };
}

function describe(name, directory) {
  const paths = fs
    .readdirSync(directory, { recursive: true })
    .map((path) => path.replaceAll(sep, "/"))
    .filter((path) => path.endsWith(".md") && !/(^|\/)(\.|node_modules\/)/.test(path))
    .filter((path) => fs.statSync(join(directory, path)).isFile())
    .sort();
  if (paths.length === 0) throw new Error(`There are no notes in ${directory}`);
  const bytes = paths.reduce((sum, path) => sum + fs.statSync(join(directory, path)).size, 0);
  const text = (path) => fs.readFileSync(join(directory, path), "utf8");
  const [{ query: probe }] = sampleQueries({ paths, text }, 5, PROBE_SEED);
  return { name, folder: directory, paths, bytes, text, probe };
}

function cached(kind, sources, fill) {
  const hash = createHash("sha256");
  for (const source of sources) hash.update(fs.readFileSync(source));
  const directory = resolveFromRoot("target/bench", `${kind}-${hash.digest("hex").slice(0, 12)}`);
  if (!fs.existsSync(directory)) {
    // The directory is renamed on completion, so that an interrupted run leaves no partial cache entry.
    const unfinished = `${directory}.unfinished`;
    fs.rmSync(unfinished, { recursive: true, force: true });
    fs.mkdirSync(unfinished, { recursive: true });
    fill(unfinished);
    fs.renameSync(unfinished, directory);
  }
  return directory;
}

function writeNotes(directory, notes) {
  for (const [path, text] of notes) {
    fs.mkdirSync(dirname(join(directory, path)), { recursive: true });
    fs.writeFileSync(join(directory, path), text);
  }
}

function readJsonLines(path) {
  const lines = fs.readFileSync(path, "utf8").split("\n").filter(Boolean);
  return lines.map((line) => JSON.parse(line));
}
