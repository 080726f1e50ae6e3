import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { startApp } from "../../obsidian/index.mjs";
import { connect } from "./client.mjs";
import { repository, startCommand } from "./command.mjs";
import { TempDirectory } from "./temp-directory.mjs";
import { findFreePort } from "./network.mjs";

export const KEY = "a-key-for-tests";

/** Returns an entry of the plugin's `clients` setting. It has no rules and no rate limit unless `changes` sets them. */
export function createClientSettings(id, changes) {
  return { id, name: id, access: "write", allow: [], deny: [], readOnly: [], block: [], rateLimit: 0, ...changes };
}

/** Starts the simulated app with the built plugin. `options` is passed to `startApp`. */
export async function openApp(vault, options) {
  // The app runs in this process, so the plugin must be isolated from the user's journal.
  vi.stubEnv("VAULTWRIGHT_HOME", vault.home.root);
  const sim = await startApp(vault.root, options);
  let closed;
  const close = () => (closed ??= sim.close());
  onTestFinished(close);
  return {
    sim,
    close,
    /** Waits for the plugin's server. */
    async endpoint() {
      await expect.poll(() => sim.ports).toHaveLength(1);
      return { url: `http://127.0.0.1:${sim.ports[0]}/mcp`, port: sim.ports[0], key: sim.secrets["vaultwright-key"] };
    },
  };
}

function createPluginSource(preamble) {
  const patch = `Blob = class extends Blob {
    constructor(parts, options) { super([${JSON.stringify(`${preamble};`)}, ...parts], options); }
  };`;
  return patch + readFileSync(join(repository, "main.js"), "utf8");
}

/**
 * `start(vault, options)` returns `{ url, port, key, stop, getNotices }`, where `getNotices()` returns the messages displayed to
 * the owner. `serve(files or vault, options)` adds `vault` and `client`, and waits until indexing completes. Both hosts
 * accept `port`, `language`, `access`, and `workerPreamble`, which is code that runs before each worker script.
 */
function host(name, start) {
  async function serve(files, options) {
    const vault = files instanceof TempDirectory ? files : new TempDirectory(files);
    const server = await start(vault, options);
    return { ...server, vault, client: await (await connect(server)).indexed() };
  }
  return { name, start, serve };
}

/** Also returns `finished`, which resolves when the process exits. */
async function startProcess(vault, args, options) {
  const env = { VAULTWRIGHT_KEY: KEY, VAULTWRIGHT_HOME: vault.home?.root, ...options.env };
  const { printed, stop, finished, output } = startCommand(args, { ...options, env });
  const [, url, key] = await printed(/URL: (.+)\nKey: (.+)\n/);
  return { url, key, port: Number(new URL(url).port), stop, finished, getNotices: () => output.stderr };
}

export const folderHost = host(
  "a folder",
  (vault, { port = 0, language = "en", access = "write", workerPreamble, ...options } = {}) =>
    startProcess(vault, ["serve", vault.root, "--port", String(port), "--language", language, "--access", access], {
      preload: workerPreamble && `if (!require("node:worker_threads").isMainThread) { ${workerPreamble} }`,
      ...options,
    }),
);

/** Runs the simulated app in a separate process, which can be killed. It accepts only the options of `startCommand`. */
export const appProcess = host("the simulated app's process", async (vault, options) =>
  startProcess(vault, [vault.root, "--rate-limit", "0", "--port", String(await findFreePort())], {
    script: join(repository, "tests", "obsidian", "sim.mjs"),
    ...options,
  }),
);

/** Also accepts `settings`, which override the plugin's `data.json`. */
export const appHost = host("the simulated app", async (vault, input = {}) => {
  const { port, access = "write", settings, workerPreamble, ...options } = input;
  const clients = [createClientSettings("default", { name: "Default", access })];
  const { sim, close, endpoint } = await openApp(vault, {
    pluginData: { version: 1, port: port ?? (await findFreePort()), autoStart: true, clients, ...settings },
    secrets: { "vaultwright-key": KEY },
    source: workerPreamble && createPluginSource(workerPreamble),
    ...options,
  });
  return { ...(await endpoint()), sim, stop: close, getNotices: () => sim.notices.join("\n") };
});

export const hosts = [folderHost, appHost];
