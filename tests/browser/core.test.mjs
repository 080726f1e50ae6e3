import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { test } from "./fixture.mjs";

const MODERN = "2026-07-28";

const found = async (app, query) => (await app.call("search_notes", { query })).data.hits.map((hit) => hit.path);

test("the module answers a search from one Blob worker", async ({ open }) => {
  const app = await open();
  await expect
    .poll(async () => (await found(app, "why was the VPN dropped"))[0])
    .toBe("Projects/Home Server/Decisions.md");
  expect(app.page.workers().map((worker) => worker.url())).toEqual([expect.stringMatching(/^blob:/)]);
});

test("a read returns the exact text", async ({ open }) => {
  const path = "Rechnernetze/Sicherungsschicht.md";
  const { data, text } = await (await open()).call("read_note", { path });
  expect(data.path).toBe(path);
  expect(text).toBe(readFileSync(new URL(`../sample-vault/${path}`, import.meta.url), "utf8"));
});

test("a new note is indexed", async ({ open }) => {
  const app = await open();
  await app.page.evaluate(async () => void (await globalThis.sim.app.vault.create("Inbox/Birds.md", "A kingfisher.")));
  await expect.poll(() => found(app, "kingfisher")).toEqual(["Inbox/Birds.md"]);
});

test("a move rewrites links, and undo restores every byte", async ({ open }) => {
  const app = await open();
  const readFromDisk = (path) =>
    app.page.evaluate((vaultPath) => globalThis.sim.app.vault.adapter.read(vaultPath), path);
  const write = async (name, args) => expect(await app.call(name, args)).toMatchObject({ isError: false });
  await write("create_note", { path: "Heron.md", content: "grey\n" });
  await write("create_note", { path: "Pond.md", content: "Größe: [[Heron]]\n" });
  await write("move_note", { path: "Heron.md", to: "Birds/Egret.md", confirm: true });
  expect([await readFromDisk("Birds/Egret.md"), await readFromDisk("Pond.md")]).toEqual([
    "grey\n",
    "Größe: [[Egret]]\n",
  ]);
  await write("undo");
  expect([await readFromDisk("Heron.md"), await readFromDisk("Pond.md")]).toEqual(["grey\n", "Größe: [[Heron]]\n"]);
  expect(app.errors).toEqual([]);
});

test("the SDK's handler lists tools through Chromium's Request and Response", async ({ open }) => {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": MODERN,
    "io.modelcontextprotocol/clientInfo": { name: "browser-test", version: "1" },
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const headers = { "mcp-protocol-version": MODERN, "mcp-method": "tools/list" };
  const { body } = await (await open()).post("tools/list", { _meta }, headers);
  expect(JSON.parse(body).result.tools.map((tool) => tool.name)).toContain("search_notes");
});

test("Host and Origin are checked although Request drops them", async ({ open }) => {
  const app = await open();
  const getStatus = async (headers) => (await app.post("ping", {}, headers)).status;
  expect(await getStatus({})).toBe(200);
  expect(await getStatus({ host: "elsewhere.example" })).toBe(403);
  expect(await getStatus({ origin: "https://elsewhere.example" })).toBe(403);
});

test("unloading stops the worker and the server", async ({ open }) => {
  const app = await open();
  await expect.poll(() => app.page.workers().length).toBe(1);
  await app.page.evaluate(() => globalThis.sim.unloadPlugin());
  await expect.poll(() => app.page.workers().length).toBe(0);
  expect(await app.get("ports")).toEqual([]);
});
