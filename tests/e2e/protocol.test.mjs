import { describe, expect, test } from "vitest";
import {
  appHost,
  connect,
  connectStdio,
  eras,
  TempDirectory,
  hosts,
  post,
  runCommand,
  createToolCall,
} from "./harness/index.mjs";

const NULL_PARAMS_REQUESTS = [
  { jsonrpc: "2.0", id: 1, method: "ping", params: null },
  { jsonrpc: "2.0", id: 2, method: "tools/list", params: null },
  { jsonrpc: "2.0", id: 3, method: "tools/list", params: { cursor: null } },
  createToolCall("list_notes", null, 4),
];

function expectResults(responses) {
  const results = responses.toSorted((a, b) => a.id - b.id).map(({ result }) => result);
  const toolList = { tools: expect.any(Array) };
  expect(results).toEqual([{}, toolList, toolList, { content: expect.any(Array) }]);
}

describe.each(hosts)("$name", (host) => {
  test("null params are treated as absent", async () => {
    const server = await host.serve({});
    expectResults(await Promise.all(NULL_PARAMS_REQUESTS.map(async (request) => (await post(server, request)).json)));
  });

  test.each(eras)("an unknown tool is error -32602 in the %s era", async (era) => {
    const client = await connect(await host.start(new TempDirectory()), era);
    await expect(client.call("missing")).rejects.toMatchObject({ code: -32602 });
    expect(await client.call("run_command", { command: "missing" })).toMatchObject({ error: "not_found" });
  });
});

test("null params are treated as absent over stdio", async () => {
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const handshake = [
    { jsonrpc: "2.0", id: 0, method: "initialize", params },
    { jsonrpc: "2.0", method: "notifications/initialized", params: null },
  ];
  const input = [...handshake, ...NULL_PARAMS_REQUESTS].map((message) => JSON.stringify(message)).join("\n");
  const { stdout } = await runCommand(["serve", new TempDirectory().root, "--stdio"], { input });
  expectResults(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .filter(({ id }) => id !== 0),
  );
});

test.each(eras)("an unknown tool is error -32602 over stdio in the %s era", async (era) => {
  const client = await connectStdio(new TempDirectory(), era);
  await expect(client.call("missing")).rejects.toMatchObject({ code: -32602 });
});

test.each([
  ["Code Mode", "/mcp?tools=code", (params) => createToolCall("execute", { command: "append", params })],
  ["REST", "/api/v1/cli/append", (params) => ({ params })],
])("a write through %s appears in the panel as a change with Undo", async (_, path, createBody) => {
  const server = await appHost.serve({ "A.md": "one\n" }, { settings: { rest: true } });
  const { sim, vault } = server;
  await sim.runCommand("open-panel");
  const { json } = await post(server, createBody({ file: "A", content: "two" }), { path });
  expect(JSON.stringify(json)).not.toContain("pathsChanged");
  expect(vault.read("A.md")).toContain("two");

  const findRow = () => sim.window.document.body.find('.vaultwright-call[data-kind="changed"]');
  await expect.poll(() => findRow()?.textContent).toMatch(/^Changedappend.*A\.mdUndo$/);
  sim.click("Undo");
  await expect.poll(() => vault.read("A.md")).toBe("one\n");
});
