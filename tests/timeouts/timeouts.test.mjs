// Tests the timeouts that take minutes to expire, so `npm test` excludes them. The tests assert outcomes, not
// durations.
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { connect as openSocket } from "node:net";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { acquireLock } from "../../plugin/hosts/shared/lock.ts";
import { getStateDirectory } from "../../plugin/hosts/shared/state-directory.ts";
import { appHost, folderHost, post, createToolCall } from "../e2e/harness/index.mjs";

const NEVER = 3_600_000;
const LONG_TIMEOUT = { timeout: 300_000 };
const append = (content) => createToolCall("append_note", { path: "A.md", content });

afterEach(() => vi.unstubAllEnvs());

test("a write proceeds when an open editor never synchronizes", async () => {
  const { client, sim, vault } = await appHost.serve({ "A.md": "one\n" }, { delays: { save: NEVER, watch: NEVER } });
  await sim.open("A.md");
  sim.type("typed\n");
  vault.write("A.md", "synced\none\n");
  await client.write("append_note", { path: "A.md", content: "ours" });
  expect(vault.read("A.md")).toBe("synced\none\nours\n");
});

test("a write fails on a lock that is never released, and an idle connection is closed", LONG_TIMEOUT, async () => {
  const server = await folderHost.serve({ "A.md": "" });
  const { vault } = server;
  await post(server, append("one"));

  const idle = openSocket(server.port, "127.0.0.1").resume();
  idle.write(`GET /api/v1/health HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n`);
  const closed = once(idle, "close");

  vi.stubEnv("VAULTWRIGHT_HOME", vault.home.root);
  const unlock = await acquireLock(getStateDirectory(realpathSync.native(vault.root)));
  onTestFinished(unlock);
  expect((await post(server, append("two"))).json.result.content[0].text).toContain("unavailable");
  expect(server.getNotices()).toContain("another Vaultwright");
  unlock();
  await post(server, append("three"));
  expect(vault.read("A.md")).toBe("one\nthree\n");
  await closed;
});
