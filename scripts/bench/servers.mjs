// Defines how each server is started and called. An operation specifies the tool, its arguments, and a `parse` function
// that normalizes the text blocks of the reply.
import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { resolveFromRoot } from "./root.mjs";

const HITS = 10;
/** Vaultwright paginates longer notes, so their read times would not be comparable. */
export const WHOLE_NOTE_LIMIT = 40_000;

/** A write is verified on disk, so its reply is not parsed. */
const write = (tool, input) => ({ tool, input, parse: () => ({}) });

// Both peer servers use the same definitions for these operations.
const peerEdits = {
  append: (path, content) => write("write_note", { path, content, mode: "append" }),
  setProperty: (path, name, value) => write("update_frontmatter", { path, frontmatter: { [name]: value } }),
};

const vaultwright = {
  search: (query) => ({
    tool: "search_notes",
    input: { query, limit: HITS },
    parse([json]) {
      const { hits, indexing } = JSON.parse(json);
      return { paths: hits.map((hit) => hit.path), isPartial: indexing !== undefined };
    },
  }),
  read: (path) => ({
    tool: "read_note",
    input: { path, max_chars: WHOLE_NOTE_LIMIT },
    parse: ([, text]) => ({ text }),
  }),
  create: (path, content) => write("create_note", { path, content }),
  append: (path, content) => write("append_note", { path, content }),
  setProperty: (path, name, value) => write("set_property", { path, name, value }),
  move: (path, to) => write("move_note", { path, to, confirm: true }),
  cards: (path, cards) => write("run_command", { command: "create_flashcards", params: { note_path: path, cards } }),
  base: (base) => ({
    tool: "run_command",
    input: { command: "query_base", params: { yaml: JSON.stringify(base) } },
    parse: ([json]) => JSON.parse(json),
  }),
  plan: (input) => write("generate_study_plan", { ...input, confirm: true }),
};

const turbovault = {
  search: (query) => ({
    tool: "search",
    input: { query, limit: HITS },
    parse: ([json]) => ({ paths: JSON.parse(json).data.map((hit) => hit.path) }),
  }),
  read: (path) => ({
    tool: "read_note",
    input: { path },
    parse: ([json]) => ({ text: JSON.parse(json).data.content }),
  }),
  ...peerEdits,
  create: (path, content) => write("write_note", { path, content }),
  move: (from, to) => write("move_note", { from, to, update_backlinks: true }),
};

const mcpvault = {
  search: (query) => ({
    tool: "search_notes",
    input: { query, limit: HITS },
    parse: ([json]) => ({ paths: JSON.parse(json).map((hit) => hit.p) }),
  }),
  read: (path) => ({
    tool: "read_note",
    input: { path },
    parse: ([json]) => ({ text: JSON.parse(json).content }),
  }),
  // `move` is omitted, because this server's move does not rewrite links.
  ...peerEdits,
};

const simulatedApp = resolveFromRoot("tests/obsidian/sim.mjs");
const folderHost = resolveFromRoot("dist/vaultwright.cjs");

export const SERVERS = {
  plugin: {
    label: "Plugin, HTTP",
    transport: "http",
    program: process.execPath,
    args: (directory, port) => [simulatedApp, directory, "--rate-limit", "0", "--port", port],
    operations: vaultwright,
  },
  http: {
    label: "Folder host, HTTP",
    transport: "http",
    program: process.execPath,
    args: (directory, port) => [folderHost, "serve", directory, "--rate-limit", "0", "--port", port],
    operations: vaultwright,
  },
  stdio: {
    label: "Folder host, stdio",
    transport: "stdio",
    program: process.execPath,
    args: (directory) => [folderHost, "serve", directory, "--rate-limit", "0", "--stdio"],
    operations: vaultwright,
  },
  turbovault: {
    label: "TurboVault, stdio",
    isPeer: true,
    transport: "stdio",
    program: findOnPath("turbovault"),
    args: (directory) => ["--vault", directory, "--init"],
    // The default log level is debug, which would distort the measurement.
    env: { RUST_LOG: "warn" },
    operations: turbovault,
  },
  mcpvault: {
    label: "MCPVault, stdio",
    isPeer: true,
    transport: "stdio",
    program: findOnPath("mcpvault"),
    args: (directory) => [directory],
    operations: mcpvault,
  },
};

function findOnPath(name) {
  const candidates = (process.env.PATH ?? "").split(delimiter).map((directory) => join(directory, name));
  return candidates.find((path) => {
    try {
      accessSync(path, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}
