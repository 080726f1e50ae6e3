import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, onTestFinished, test } from "vitest";
import { command } from "./harness/command.mjs";
import { appHost, eras, Folder, freePort, KEY, runCommand, startCommand, toolCall } from "./harness/index.mjs";

/** A stock client behind the bridge. Told of a change, it fetches tools into `lists`, and the rest into `others`. */
async function bridged(port, era, key = KEY) {
  const [lists, others] = [[], {}];
  const sdk = new Client(
    { name: "test", version: "1.0.0" },
    {
      ...(era === "modern" && { versionNegotiation: { mode: "auto" } }),
      listChanged: {
        tools: { onChanged: (_, tools) => lists.push(namesOf(tools)) },
        prompts: { onChanged: (_, prompts) => (others.prompts = namesOf(prompts)) },
        resources: { onChanged: (_, resources) => (others.resources = resources.map(({ uri }) => uri)) },
      },
    },
  );
  const args = [command, "connect", "--port", String(port)];
  const env = { VAULTWRIGHT_KEY: key };
  await sdk.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: "ignore" }));
  onTestFinished(() => sdk.close());
  return {
    sdk,
    lists,
    others,
    tools: async () => namesOf((await sdk.listTools()).tools),
    async call(name, args = {}) {
      const { content, isError = false } = await sdk.callTool({ name, arguments: args });
      return { ...JSON.parse(content[0].text), isError, text: content[1]?.text };
    },
  };
}

const namesOf = (tools) => tools.map(({ name }) => name);

/** A server that answers as the test says, and keeps what it was sent. */
async function scripted(answer) {
  const received = [];
  const server = createServer(async (request, response) => {
    const message = await json(request);
    received.push(message);
    answer(response, message);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const env = { VAULTWRIGHT_KEY: KEY, VAULTWRIGHT_URL: `http://127.0.0.1:${server.address().port}/mcp` };
  return { received, env };
}

async function converse(env, lines) {
  const input = lines.map((line) => (typeof line === "string" ? line : JSON.stringify(line))).join("\n");
  const { status, stdout } = await runCommand(["connect"], { env, input });
  expect(status).toBe(0);
  return stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

const errorIn = ({ result }) => ({ isError: result.isError, ...JSON.parse(result.content[0].text) });

describe.each(eras)("a %s client", (era) => {
  test("reads and writes through the bridge", async () => {
    const { port, vault } = await appHost.serve({ "Ä.md": "walrus" });
    const client = await bridged(port, era);
    expect(client.sdk.getNegotiatedProtocolVersion()).toBe(era === "modern" ? "2026-07-28" : "2025-11-25");
    expect(await client.call("read_note", { path: "Ä" })).toMatchObject({ text: "walrus" });
    const content = `one\u2028two ${"🦭".repeat(50_000)}\n`;
    expect(await client.call("create_note", { path: "B.md", content })).toMatchObject({ isError: false });
    expect(vault.read("B.md")).toBe(content);
    await expect(client.call("größe")).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining("größe"),
    });
  });

  test("starts before the app, and outlives a restart", async () => {
    const [port, vault] = [await freePort(), new Folder({ "A.md": "walrus" })];
    const closed = { isError: true, error: "unavailable", message: expect.stringMatching(/Obsidian is closed/) };
    const client = await bridged(port, era);
    expect(await client.tools()).toEqual(["vault_overview"]);
    expect(await client.call("vault_overview")).toMatchObject(closed);

    const app = await appHost.serve(vault, { port });
    await expect.poll(() => client.lists).toEqual([expect.arrayContaining(["read_note"])]);

    await app.stop();
    expect(await client.call("create_note", { path: "B.md", content: "late" })).toMatchObject(closed);
    expect(await client.tools()).toEqual(client.lists[0]);

    await appHost.serve(vault, { port });
    await expect.poll(() => client.lists).toHaveLength(2);
    expect(await client.call("read_note", { path: "A" })).toMatchObject({ text: "walrus" });
    expect(vault.has("B.md")).toBe(false);
  });

  test("that starts before the app gets its prompts and resources too", async () => {
    const port = await freePort();
    const { sdk, others } = await bridged(port, era);
    expect(await sdk.listPrompts()).toMatchObject({ prompts: [] });
    expect(await sdk.listResources()).toMatchObject({ resources: [] });
    expect(await sdk.listResourceTemplates()).toMatchObject({ resourceTemplates: [] });

    await appHost.serve({}, { port });
    await expect
      .poll(() => others)
      .toEqual({
        prompts: expect.arrayContaining(["daily_review"]),
        resources: expect.arrayContaining(["vault://tags"]),
      });
    expect(sdk.getServerCapabilities()).toEqual((await bridged(port, era)).sdk.getServerCapabilities());
  });

  test("waits while MCP is switched off", async () => {
    const { port, sim } = await appHost.start(new Folder(), { settings: { mcp: false } });
    const client = await bridged(port, era);
    const message = expect.stringMatching(/switch MCP on/);
    expect(await client.call("vault_overview")).toMatchObject({ error: "unavailable", message });

    await sim.plugin.changeSettings({ mcp: true });
    await expect.poll(() => client.lists).toEqual([expect.arrayContaining(["read_note"])]);
  });

  test("is told what a refused key can mean", async () => {
    const client = await bridged((await appHost.start(new Folder())).port, era, "another-key");
    const message = expect.stringMatching(/wrong or revoked, or the port is another vault's/);
    expect(await client.call("vault_overview")).toMatchObject({ isError: true, error: "unauthorized", message });
  });
});

test("a 429 becomes rate_limited, with the server's text", async () => {
  const args = ["serve", new Folder().root, "--port", "0", "--rate-limit", "1"];
  const [, url] = await startCommand(args, { env: { VAULTWRIGHT_KEY: KEY } }).printed(/URL: (.+)\n/);
  const calls = [1, 2].map((id) => toolCall("vault_overview", {}, id));
  const replies = await converse({ VAULTWRIGHT_URL: url, VAULTWRIGHT_KEY: KEY }, calls);
  expect(replies.map(errorIn).filter(({ isError }) => isError)).toEqual([
    { isError: true, error: "rate_limited", message: expect.stringMatching(/Wait \d+ s.*one wide search/) },
  ]);
});

test("a call whose connection breaks is not sent again", async () => {
  const { env, received } = await scripted((response) => response.destroy());
  const { stdin, printed } = startCommand(["connect"], { env });
  stdin.write(`${JSON.stringify(toolCall("append_note"))}\n`);
  const [line] = await printed(/.+\n/);
  expect(errorIn(JSON.parse(line))).toMatchObject({ message: expect.stringMatching(/may or may not/) });
  await expect.poll(() => received.map(({ method }) => method)).toEqual(["tools/call", "ping"]);
});

test("it hears a host that lends process.stdin the methods of another stream, as Claude Desktop does", async () => {
  const { env } = await scripted((response, { id }) =>
    response.end(JSON.stringify({ jsonrpc: "2.0", id, result: {} })),
  );
  const preload = `
    const lender = new (require("node:stream").PassThrough)();
    require("node:fs").createReadStream("", { fd: 0 }).pipe(lender);
    Object.defineProperty(process, "stdin", { value: require("node:stream").Readable.from([]) });
    for (const method of ["on", "once", "read", "pause", "resume"]) process.stdin[method] = lender[method].bind(lender);`;
  const { stdin, printed } = startCommand(["connect"], { env, preload });
  for (const id of [1, 2]) {
    stdin.write(`${JSON.stringify(toolCall("read_note", {}, id))}\n`);
    await printed(new RegExp(`"id":${id}`));
  }
});

test("another program on the port is named as such", async () => {
  const { env } = await scripted((response) => response.writeHead(404).end("<html>"));
  const replies = await converse(env, [toolCall("read_note")]);
  expect(replies.map(errorIn)).toMatchObject([{ message: expect.stringMatching(/is not Vaultwright/) }]);
});

test("an unknown method's 404 is passed on", async () => {
  const { url, key } = await appHost.start(new Folder());
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const request = { jsonrpc: "2.0", id: 1, method: "no/such", params: { _meta } };
  const replies = await converse({ VAULTWRIGHT_URL: url, VAULTWRIGHT_KEY: key }, [request]);
  expect(replies).toMatchObject([{ id: 1, error: { code: -32601 } }]);
});

test("an event stream is passed on message by message", async () => {
  const { env } = await scripted((response) => {
    response.writeHead(200, { "Content-Type": "text/event-stream" });
    response.write(': hello\n\ndata: {"jsonrpc":"2.0","method":"notifications/progress"}\r\n\r\n');
    response.write('event: message\ndata: {"jsonrpc":"2.0",\ndata: "id":1,"result":{}}\n\n');
  });
  const replies = await converse(env, [toolCall("read_note")]);
  expect(replies).toMatchObject([{ method: "notifications/progress" }, { id: 1, result: {} }]);
});

test("a cancelled call gets no answer, and a bad line gets an error", async () => {
  const { env } = await scripted(() => {});
  const cancel = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } };
  const replies = await converse(env, [toolCall("read_note"), cancel, "", "not json"]);
  expect(replies).toMatchObject([{ id: null, error: { code: -32600 } }]);
});

test("a request that is too large is refused under its own id", async () => {
  const { url, key } = await appHost.start(new Folder());
  const huge = toolCall("search_notes", { query: "x".repeat(17 * 1024 * 1024) }, "huge");
  const replies = await converse({ VAULTWRIGHT_URL: url, VAULTWRIGHT_KEY: key }, [huge]);
  expect(replies).toMatchObject([{ id: "huge", error: { message: expect.stringMatching(/16 MB/) } }]);
});

test.each([
  [{}, /Set VAULTWRIGHT_KEY/],
  [{ VAULTWRIGHT_KEY: KEY, VAULTWRIGHT_URL: "27180" }, /The URL must look like/],
])("it does not start with the environment %o", async (env, reason) => {
  expect(await runCommand(["connect"], { env })).toMatchObject({ status: 1, stderr: expect.stringMatching(reason) });
});
