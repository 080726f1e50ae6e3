import { describe, expect, test } from "vitest";
import { hosts, post, createToolCall } from "./harness/index.mjs";

const NOTES = { "A.md": "walrus" };
const MEGABYTE = 1024 * 1024;

/** Returns a call whose JSON has a total nesting depth of `depth`. */
function nested(depth) {
  return JSON.stringify(createToolCall("read_note", { path: "?" })).replace(
    '"?"',
    "[".repeat(depth - 3) + "]".repeat(depth - 3),
  );
}

const rejection = (status, message) => ({ status, json: { error: { message: expect.stringMatching(message) } } });

describe.each(hosts)("$name keeps working after", (host) => {
  test("a body over 16 MB, with or without Content-Length", async () => {
    const server = await host.serve(NOTES);
    const call = createToolCall("search_notes", { query: "x".repeat(16 * MEGABYTE) });
    expect(await post(server, call)).toMatchObject(rejection(413, /16 MB/));
    expect(await post(server, call, { headers: { "Transfer-Encoding": "chunked" } })).toMatchObject(
      rejection(413, /16 MB/),
    );
    expect(await server.client.find("walrus")).toEqual(["A.md"]);
  });

  test("JSON nested past 64 levels, where brackets in a string do not count", async () => {
    const server = await host.serve(NOTES);
    for (const depth of [65, 1_000_000])
      expect(await post(server, nested(depth))).toMatchObject(rejection(400, /64 levels/));
    expect(await post(server, nested(64))).toMatchObject({ status: 200, json: { result: { isError: true } } });
    expect(await post(server, createToolCall("read_note", { path: `\\"${"[".repeat(100)}` }))).toMatchObject({
      status: 200,
    });
    expect(await server.client.find("walrus")).toEqual(["A.md"]);
  });

  test("a body that is not JSON-RPC", async () => {
    const server = await host.serve(NOTES);
    expect(await post(server, '{"jsonrpc":')).toMatchObject(rejection(400, /not valid JSON/));
    expect(await post(server, Buffer.from('"caf\xe9"', "latin1"))).toMatchObject(rejection(400, /not UTF-8/));
    for (const body of ["null", "[]", "{}"]) expect(await post(server, body)).toMatchObject(rejection(400, /JSON-RPC/));
    expect(await post(server, "{}", { headers: { "Content-Type": "text/plain" } })).toMatchObject({ status: 415 });
    expect(await server.client.find("walrus")).toEqual(["A.md"]);
  });

  test("a path that is invalid on every file system", async () => {
    const { client } = await host.serve(NOTES);
    for (const path of ["a\0b.md", "\ud800.md", "x".repeat(300), "x/".repeat(50_000), "A.md/B.md"]) {
      expect(await client.read(path)).toMatchObject({ isError: true, error: expect.not.stringMatching("internal") });
    }
    expect(await client.find("walrus")).toEqual(["A.md"]);
  });

  test("a regular expression with catastrophic backtracking", async () => {
    const { client } = await host.serve({ ...NOTES, "Run.md": `${"a".repeat(5000)}!` });
    expect(await client.find("/^(aa+)+$/")).toEqual([]);
    expect(await client.find("walrus")).toEqual(["A.md"]);
  });

  test("a YAML alias bomb and a 20 MB line in the vault", async () => {
    const levels = Array.from(
      { length: 12 },
      (_, level) => `l${level + 1}: &l${level + 1} [${`*l${level},`.repeat(9)}]`,
    );
    const { client, getNotices } = await host.serve({
      ...NOTES,
      "Bomb.md": `---\nl0: &l0 lol\n${levels.join("\n")}\n---\nwalrus`,
      "d.excalidraw.md": `# Drawing\n${"x".repeat(20 * MEGABYTE)}\n`,
    });
    expect(await client.find("walrus")).toEqual(["A.md", "Bomb.md"]);
    expect(getNotices()).toBe("");
  });
});
