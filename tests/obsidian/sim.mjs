// Serves a directory through the built plugin in the simulated app.
import { existsSync, realpathSync } from "node:fs";
import { connect } from "node:net";
import { isAbsolute, relative, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { startApp } from "./index.mjs";

const USAGE = `Usage: npm run -s sim -- <folder> [--port N] [--language xx] [--access read|propose|write]
  [--allow GLOB] [--deny GLOB] [--read-only GLOB] [--block COMMAND] [--allow-command ID] [--public-host NAME]
  [--allow-dangerous] [--rate-limit N] [--lerntracker PATH]`;
const REPEATABLE = { type: "string", multiple: true, default: [] };
const KEY_ID = "vaultwright-key";
const START_DEADLINE_MS = 60_000;

function readArguments() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      port: { type: "string" },
      language: { type: "string" },
      lerntracker: { type: "string" },
      access: { type: "string", default: "write" },
      allow: REPEATABLE,
      deny: REPEATABLE,
      "read-only": REPEATABLE,
      block: REPEATABLE,
      "allow-command": REPEATABLE,
      "public-host": REPEATABLE,
      "rate-limit": { type: "string", default: "600" },
      "allow-dangerous": { type: "boolean" },
    },
  });
  if (positionals.length !== 1) throw new Error(USAGE);
  const port = values.port === undefined ? undefined : Number(values.port);
  if (port !== undefined && !(Number.isInteger(port) && port > 0 && port < 65536)) {
    throw new Error(`--port takes a number from 1 to 65535, not "${values.port}".`);
  }
  const [directory] = positionals;
  return {
    folder: directory,
    port,
    language: values.language,
    settings: createSettings(values, realpathSync.native(directory)),
  };
}

function createSettings(flags, vaultPath) {
  const { access, block, "rate-limit": rate } = flags;
  if (!["read", "propose", "write"].includes(access)) {
    throw new Error(`--access takes read, propose or write, not "${access}".`);
  }
  if (!/^\d+$/.test(rate)) throw new Error(`--rate-limit takes a whole number, not "${rate}".`);
  // Shell completion produces file system paths instead of vault-relative paths.
  const toVaultPath = (input) => {
    const realPath = isAbsolute(input) && existsSync(input) ? realpathSync.native(input) : input;
    return realPath.startsWith(vaultPath + sep) ? relative(vaultPath, realPath) : input;
  };
  const [allow, deny, readOnly] = [flags.allow, flags.deny, flags["read-only"]].map((rules) => rules.map(toVaultPath));
  return {
    clients: [{ id: "default", name: "Default", access, allow, deny, readOnly, block, rateLimit: Number(rate) }],
    allowedCommands: flags["allow-command"],
    publicHosts: flags["public-host"],
    allowDangerous: flags["allow-dangerous"],
    lerntracker: flags.lerntracker && toVaultPath(flags.lerntracker),
  };
}

function answers(port) {
  return new Promise((resolve) => {
    const socket = connect(port, "127.0.0.1", () => resolve(true));
    socket.on("connect", () => socket.destroy()).on("error", () => resolve(false));
  });
}

/** Queries the app for the port, because another program may be listening on the requested port. */
async function waitForPort(sim) {
  for (const end = Date.now() + START_DEADLINE_MS; Date.now() < end; await sleep(5)) {
    const [port] = sim.ports;
    if (port && (await answers(port))) return port;
    if (!port && sim.notices.length > 0) break;
  }
  throw new Error(["The plugin did not start its server.", ...sim.notices].join("\n"));
}

async function serve({ folder: directory, port, language, settings }) {
  const key = process.env.VAULTWRIGHT_KEY;
  const sim = await startApp(directory, {
    language,
    pluginData: { version: 1, port, autoStart: true, ...settings },
    secrets: key ? { [KEY_ID]: key } : {},
  });
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, () => sim.close().then(() => process.exit(0)));
  }
  const url = `http://127.0.0.1:${await waitForPort(sim)}/mcp`;
  process.stdout.write(`URL: ${url}\nKey: ${sim.secrets[KEY_ID]}\n`);
}

// A window logs uncaught errors and keeps running.
process.on("uncaughtException", (error) => console.error(error));

try {
  await serve(readArguments());
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
