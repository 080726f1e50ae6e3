import { expect, test } from "vitest";
import { connectStdio, eras, TempDirectory, runCommand, createToolCall } from "./harness/index.mjs";

const READ = JSON.stringify(createToolCall("read_note", { path: "A.md" }, "read"));

/** Sends `lines`, closes stdin, and parses every line of stdout. */
async function converse(lines) {
  const vault = new TempDirectory({ "A.md": "walrus" });
  const { status, stdout } = await runCommand(["serve", vault.root, "--stdio"], { input: lines.join("\n") });
  expect(status).toBe(0);
  return stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

const READ_ANSWER = { id: "read", result: { content: [expect.anything(), { text: "walrus" }] } };

test.each(eras)("a stock %s client searches and reads", async (era) => {
  const client = await (await connectStdio(new TempDirectory({ "A.md": "walrus" }), era)).indexed();
  expect(client.sdk.getNegotiatedProtocolVersion()).toBe(era === "modern" ? "2026-07-28" : "2025-11-25");
  expect(client.sdk.getInstructions()).toMatch(/search/i);
  expect(await client.find("walrus")).toEqual(["A.md"]);
  expect(await client.read("A")).toMatchObject({ text: "walrus" });
});

test("completes in-flight requests when stdin closes, prints nothing else, and exits", async () => {
  expect(await converse(["", `${READ}\r`, ""])).toMatchObject([READ_ANSWER]);
  expect(await converse([])).toEqual([]);
});

test("a cancelled call does not prevent process exit", async () => {
  const cancel = JSON.stringify({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: "read" } });
  expect(await converse([READ, cancel, ""])).toEqual([]);
});

test("a malformed line gets an error with its id if parseable, and the next call succeeds", async () => {
  const oversizedRequest = {
    method: "tools/call",
    params: { query: "x".repeat(17 * 1024 * 1024) },
    jsonrpc: "2.0",
    id: 1,
  };
  const deeplyNestedRequest = `{"jsonrpc":"2.0","id":2,"method":"ping","params":${"[".repeat(100_000)}${"]".repeat(100_000)}}`;
  expect(
    await converse([JSON.stringify(oversizedRequest), deeplyNestedRequest, "not json", '{"id":3,"method":7}', READ]),
  ).toMatchObject([
    { id: 1, error: { message: expect.stringMatching(/16 MB/) } },
    { id: 2, error: { message: expect.stringMatching(/64 levels/) } },
    { id: null, error: { code: -32700 } },
    { id: 3, error: { code: -32600 } },
    READ_ANSWER,
  ]);
});
