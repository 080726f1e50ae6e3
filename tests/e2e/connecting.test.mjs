import { describe, expect, test } from "vitest";
import { connect, eras, TempDirectory, hosts, post, createToolCall } from "./harness/index.mjs";

const NOTES = { "Biology/Enzymes.md": "# Enzymes\nThey lower activation energy.\n", "Home.md": "See [[Enzymes]].\n" };
const REVISIONS = { legacy: "2025-11-25", modern: "2026-07-28" };
const PING = { jsonrpc: "2.0", id: 1, method: "ping" };
const READ = createToolCall("read_note", { path: "Home" });

function modern(call) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": REVISIONS.modern,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const headers = { "MCP-Protocol-Version": REVISIONS.modern, "Mcp-Method": call.method, "Mcp-Name": call.params.name };
  return { body: { ...call, params: { ...call.params, _meta } }, headers };
}

/** Returns each location in `schema` that uses a construct that some client rejects. */
function unportable(schema, schemaPath) {
  const violations = ["$schema", "$ref", "anyOf", "oneOf", "allOf"].filter((keyword) => keyword in schema);
  if (Array.isArray(schema.type)) violations.push("a list of types");
  if (["integer", "number"].includes(schema.type) && schema.format) violations.push("a numeric format");
  if (schema.type === "array" && !schema.items) violations.push("no items");
  const children = Object.entries({ ...schema.properties, ...(schema.items && { items: schema.items }) });
  return [
    ...violations.map((fault) => `${schemaPath}: ${fault}`),
    ...children.flatMap(([name, child]) => unportable(child, `${schemaPath}.${name}`)),
  ];
}

describe.each(hosts)("$name", (host) => {
  test.each(eras)("a stock %s client searches and reads with only a URL and a key", async (era) => {
    const client = await connect(await host.serve(NOTES), era);
    expect(client.sdk.getNegotiatedProtocolVersion()).toBe(REVISIONS[era]);
    expect(client.sdk.getInstructions()).toMatch(/search/i);
    expect((await client.sdk.listTools()).tools.map(({ name }) => name)).toContain("search_notes");
    const { hits } = await client.call("search_notes", { query: "activation energy" });
    expect(await client.read(hits[0].path)).toMatchObject({ text: NOTES["Biology/Enzymes.md"] });
    expect(await client.read("Nope")).toMatchObject({ isError: true, error: "not_found" });
  });

  test("the full view has more tools, and every schema is portable", async () => {
    const server = await host.serve(NOTES);
    const { tools: standard } = await server.client.sdk.listTools();
    const { tools: fullTools } = await (await connect({ ...server, url: `${server.url}?tools=full` })).sdk.listTools();
    expect(JSON.stringify(standard).length).toBeLessThanOrEqual(10_000);
    expect(fullTools.length).toBeGreaterThan(standard.length);
    for (const { name, inputSchema } of [...standard, ...fullTools]) {
      expect(inputSchema, name).toHaveProperty("properties");
      expect(unportable(inputSchema, name)).toEqual([]);
    }
    expect(await post(server, PING, { path: "/mcp?tools=most" })).toMatchObject({ status: 400 });
  });

  test("both protocol generations get plain JSON and no session", async () => {
    const server = await host.serve(NOTES);
    const { body, headers } = modern(READ);
    const replies = [await post(server, READ), await post(server, body, { headers })];
    for (const reply of replies) {
      expect(reply).toMatchObject({ status: 200, headers: { "content-type": "application/json" } });
      expect(reply.headers).not.toHaveProperty("mcp-session-id");
      expect(reply.json.result.content[1].text).toBe(NOTES["Home.md"]);
    }
    expect(replies.map(({ json }) => json.result.resultType)).toEqual([undefined, "complete"]);
  });

  test("a modern call accepts a base64 name, and is rejected if its headers do not match", async () => {
    const server = await host.serve(NOTES);
    const { body, headers } = modern(READ);
    const send = (changes) => post(server, body, { headers: { ...headers, ...changes } });
    expect((await send({ "Mcp-Name": `=?base64?${btoa("read_note")}?=` })).json).toEqual((await send({})).json);
    for (const [name, override] of [
      ["Mcp-Name", "list_notes"],
      ["Mcp-Method", "tools/list"],
      ["MCP-Protocol-Version", "2025-11-25"],
    ]) {
      for (const value of [override, undefined]) {
        expect(await send({ [name]: value }), `${name}: ${value}`).toMatchObject({
          status: 400,
          json: { error: { code: -32020 } },
        });
      }
    }
  });

  test("notifications, batches, unknown methods and unknown versions follow the older protocol", async () => {
    const server = await host.start(new TempDirectory());
    const notification = { jsonrpc: "2.0", method: "notifications/initialized" };
    expect(await post(server, notification)).toMatchObject({ status: 202, json: undefined });
    expect((await post(server, [PING, notification, { ...PING, id: 2 }])).json).toMatchObject([{ id: 1 }, { id: 2 }]);
    expect(await post(server, { ...PING, method: "nope" })).toMatchObject({
      status: 200,
      json: { error: { code: -32601 } },
    });
    expect(await post(server, PING, { headers: { "MCP-Protocol-Version": "1999-01-01" } })).toMatchObject({
      status: 400,
    });
    expect(await post(server, "", { method: "GET" })).toMatchObject({ status: 405, headers: { allow: "POST" } });
  });

  test("a session id from before a restart is ignored", async () => {
    const { vault, port, stop } = await host.serve(NOTES);
    await stop();
    const reply = await post(await host.serve(vault, { port }), READ, {
      headers: { "Mcp-Session-Id": "from-last-time" },
    });
    expect(reply.json.result.content[1].text).toBe(NOTES["Home.md"]);
  });

  test("concurrent calls with the same id each get their own response", async () => {
    const paths = Array.from({ length: 20 }, (_, index) => `Note ${index}.md`);
    const server = await host.serve(Object.fromEntries(paths.map((path) => [path, path])));
    const replies = await Promise.all(paths.map((path) => post(server, createToolCall("read_note", { path }))));
    expect(replies.map(({ json }) => json.result.content[1].text)).toEqual(paths);
  });

  test("a missing or invalid key returns the key's location and does not trigger OAuth", async () => {
    const server = await host.start(new TempDirectory(NOTES));
    for (const Authorization of [
      undefined,
      "Bearer",
      `Bearer ${server.key}x`,
      `Bearer ${server.key.toUpperCase()}`,
      server.key,
    ]) {
      const reply = await post(server, READ, { headers: { Authorization } });
      expect(reply).toMatchObject({ status: 401, headers: { "www-authenticate": "Bearer" } });
      expect(reply.json.error.message).toMatch(/Settings > Vaultwright|prints the key/);
    }
    for (const path of ["/.well-known/oauth-protected-resource/mcp", "/register"]) {
      expect(await post(server, {}, { path, headers: { Authorization: undefined } })).toMatchObject({ status: 404 });
    }
  });

  test("a foreign Host or Origin is refused even with the key", async () => {
    const server = await host.start(new TempDirectory());
    const send = (headers) => post(server, PING, { headers });
    for (const headers of [{ Host: "notes.example" }, { Origin: "https://notes.example" }, { Origin: "null" }]) {
      expect(await send(headers)).toMatchObject({ status: 403 });
    }
    const local = await send({ Host: `localhost:${server.port}`, Origin: "http://localhost:6274" });
    expect(local.status).toBe(200);
    expect(local.headers).not.toHaveProperty("access-control-allow-origin");
  });
});
