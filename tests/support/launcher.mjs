// Runs one server with a temporary copy of a vault and a temporary home directory, and removes both afterwards.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { closeSync, cpSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { UnexpectedReplyError, Client, createHttpTransport, createStdioTransport } from "./mcp-client.mjs";

const POLL_MS = 10;
const READY_TIMEOUT_MS = 5 * 60_000;
const RUN_TIMEOUT_MS = 30 * 60_000;

/**
 * Calls `callback` once a search for `vault.probe` succeeds on the complete index. Throws with the tail of the server
 * log if the server exits or times out.
 */
export async function withServer(server, vault, callback) {
  const tempDirectory = mkdtempSync(join(tmpdir(), "vaultwright-bench-"));
  const log = join(tempDirectory, "log");
  let runningServer;
  try {
    runningServer = await start(server, vault, tempDirectory, log);
    const { ended } = runningServer;
    const ready = await within(READY_TIMEOUT_MS, ended, waitUntilReady(runningServer, vault.probe));
    return await within(RUN_TIMEOUT_MS, ended, callback({ ...runningServer, ...ready }));
  } catch (error) {
    const logTail = runningServer ? readFileSync(log, "utf8").slice(-2000) : "";
    throw new Error(`${server.label}: ${error.message}\n${logTail}`.trim(), { cause: error });
  } finally {
    await runningServer?.stop();
    rmSync(tempDirectory, { recursive: true, force: true });
  }
}

async function start(server, vault, tempDirectory, log) {
  const directory = join(tempDirectory, "vault");
  const home = join(tempDirectory, "home");
  cpSync(vault.folder, directory, { recursive: true, preserveTimestamps: true });
  mkdirSync(home);
  const key = randomBytes(24).toString("hex");
  const port = server.transport === "http" ? await findFreePort() : undefined;
  const url = port && `http://127.0.0.1:${port}/mcp`;
  // No other environment variable is inherited, so that the user's server settings have no effect.
  const env = { PATH: process.env.PATH, HOME: home, VAULTWRIGHT_HOME: home, VAULTWRIGHT_KEY: key };

  const logFile = openSync(log, "w");
  const startedAt = performance.now();
  const child = spawn(server.program, server.args(directory, String(port)), {
    env: { ...env, ...server.env },
    stdio: ["pipe", url ? logFile : "pipe", logFile],
  });
  closeSync(logFile);
  const ended = once(child, "exit").then(
    ([code, signal]) => `exited (${signal ?? code})`,
    (error) => error.message,
  );

  const transport = url ? createHttpTransport(url, key) : createStdioTransport(child);
  const client = new Client(transport);
  const stopped = new AbortController();
  return {
    server,
    client,
    folder: directory,
    url,
    key,
    pid: child.pid,
    startedAt,
    ended,
    pause: () => sleep(POLL_MS, undefined, { signal: stopped.signal }),
    can: (operation) => operation in server.operations,
    /** Runs one of the server's operations: `call("search", query)`. */
    async call(operation, ...args) {
      const { tool, input, parse } = server.operations[operation](...args);
      const { texts, ms, bytes } = await client.callTool(tool, input);
      try {
        return { ...parse(texts), ms, bytes };
      } catch {
        throw new UnexpectedReplyError(`unexpected reply: ${texts.join(" ").slice(0, 200)}`);
      }
    },
    async stop() {
      stopped.abort();
      transport.close();
      child.kill("SIGKILL");
      await ended;
    },
  };
}

async function waitUntilReady(runningServer, probe) {
  const { version } = await initializeOnceListening(runningServer);
  for (;;) {
    const { paths, isPartial } = await runningServer.call("search", probe);
    if (!isPartial) {
      if (paths.length === 0) throw new Error(`claims a whole index, but misses "${probe}"`);
      return { version, readyMs: performance.now() - runningServer.startedAt };
    }
    await runningServer.pause();
  }
}

async function initializeOnceListening({ client, pause }) {
  for (;;) {
    try {
      return await client.initialize();
    } catch (error) {
      if (error.code !== "ECONNREFUSED") throw error;
      await pause();
    }
  }
}

function within(limitMs, ended, operation) {
  const timeout = sleep(limitMs, `not done after ${limitMs / 1000} s`, { ref: false });
  const failure = Promise.race([ended, timeout]).then((reason) => Promise.reject(new Error(reason)));
  return Promise.race([operation, failure]);
}

export async function findFreePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return port;
}
