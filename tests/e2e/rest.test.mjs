import { describe, expect, test } from "vitest";
import {
  createClientSettings,
  TempDirectory,
  folderHost,
  hosts,
  KEY,
  post,
  startCommand,
  createToolCall,
} from "./harness/index.mjs";

const rest = (server, method, path, { body = "", headers } = {}) =>
  post(server, body, { method, path: `/api/v1/${path}`, headers });
const NO_KEY = { headers: { Authorization: undefined } };

describe.each(hosts)("$name", (host) => {
  async function start(flags, settings) {
    const vault = new TempDirectory({ "A.md": "a\n" });
    if (host !== folderHost) return host.start(vault, { settings });
    const { printed } = startCommand(["serve", vault.root, "--port", "0", ...flags], { env: { VAULTWRIGHT_KEY: KEY } });
    return { url: (await printed(/URL: (.+)\n/))[1], key: KEY };
  }

  test("reads by GET, writes by POST, and deletes once confirmed", async () => {
    const server = await host.serve({ "Über uns?.md": "a\n" });
    const body = { params: { file: "Über uns?", content: "ß" } };
    expect(await rest(server, "POST", "cli/append", { body })).toMatchObject({ status: 200 });
    expect((await rest(server, "GET", "cli/read?file=%C3%9Cber+uns?")).json).toEqual({
      ...{ ok: true, command: "read", exitCode: 0, stdout: "a\nß\n", stderr: "" },
      duration: expect.any(Number),
    });
    expect(await rest(server, "GET", "cli/daily/append?content=x")).toMatchObject({ status: 405 });
    const remove = `cli/delete?path=${encodeURIComponent("Über uns?.md")}`;
    expect(await rest(server, "DELETE", remove)).toMatchObject({ status: 428 });
    expect(await rest(server, "DELETE", `${remove}&confirm=true`)).toMatchObject({ status: 200 });
    expect(server.vault.has("Über uns?.md")).toBe(false);
  });

  test("only /health requires no key, and it discloses nothing", async () => {
    const server = await start([]);
    const { status, json } = await rest(server, "GET", "health", NO_KEY);
    expect([status, json.stdout]).toEqual([200, '{"status":"ok"}']);
    for (const path of ["cli/files", "commands", "openapi.json", "nothing"]) {
      expect(await rest(server, "GET", path, NO_KEY)).toMatchObject({ status: 401, json: { ok: false } });
      expect(await rest({ ...server, key: "wrong" }, "GET", path)).toMatchObject({ status: 401 });
    }
    const headers = { Origin: "https://example.org" };
    expect(await rest(server, "GET", "cli/files", { headers })).toMatchObject({ status: 403, json: { ok: false } });
  });

  test("REST and MCP share a client's grant and rate limit", async () => {
    const clients = [createClientSettings("default", { access: "read", rateLimit: 2 })];
    const server = await start(["--access", "read", "--rate-limit", "2"], { clients });
    expect(await rest(server, "POST", "cli/create?name=N")).toMatchObject({ status: 403 });
    await post(server, createToolCall("list_notes"));
    const { status, headers, json } = await rest(server, "GET", "cli/files");
    expect([status, json.ok, json.error]).toEqual([429, false, "rate_limited"]);
    expect(Number(headers["retry-after"])).toBeGreaterThan(0);
  });

  test.each([
    ["rest", [404, 404, 200]],
    ["mcp", [200, 200, 404]],
  ])("%s has a switch of its own", async (surface, expected) => {
    const server = await start([`--no-${surface}`], { [surface]: false });
    const replies = [
      await rest(server, "GET", "health"),
      await rest(server, "GET", "cli/files"),
      await post(server, createToolCall("list_notes")),
    ];
    expect(replies.map(({ status }) => status)).toEqual(expected);
  });
});
