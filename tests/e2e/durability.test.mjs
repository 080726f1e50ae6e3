import * as fs from "node:fs";
import { describe, expect, test } from "vitest";
import { appHost, appProcess, connect, TempDirectory, folderHost, hosts } from "./harness/index.mjs";

const append = (client, content) => client.call("append_note", { path: "A.md", content });

/** Returns the text of each state file of `vault` by its absolute path. */
function readStateFiles(vault) {
  const files = Object.entries(vault.home.snapshot()).filter(([, text]) => text !== null);
  return Object.fromEntries(files.map(([path, text]) => [vault.home.path(path), text]));
}

function findStateDirectory(vault) {
  const [name] = fs.readdirSync(vault.home.path("vaults"));
  return vault.home.path(`vaults/${name}`);
}

describe.each(hosts)("$name", (host) => {
  test("two processes that append the same line lose none and report nothing", async () => {
    const firstServer = await host.serve({ "A.md": "" });
    const secondServer = await folderHost.serve(firstServer.vault);
    const appendRepeatedly = async ({ client }) => {
      for (let count = 0; count < 100; count++) expect(await append(client, "x")).toMatchObject({ isError: false });
    };
    await Promise.all([firstServer, secondServer].map(appendRepeatedly));
    expect(firstServer.vault.read("A.md")).toBe("x\n".repeat(200));
    expect(firstServer.getNotices() + secondServer.getNotices()).toBe("");
  });

  test.each(["", '{"version":1,"id":"1a'])("quarantines the pending record %j and goes on writing", async (json) => {
    const { client, vault, getNotices } = await host.serve({ "A.md": "" });
    await append(client, "1");
    fs.writeFileSync(`${findStateDirectory(vault)}/pending.json`, json);
    expect(await append(client, "2")).toMatchObject({ isError: false });
    const [path, text] = Object.entries(readStateFiles(vault)).find(([path]) => path.includes("quarantined-"));
    expect([text, vault.read("A.md")]).toEqual([json, "1\n2\n"]);
    await expect.poll(getNotices).toContain(path);
  });

  test("a move rewrites a link that another program wrote just before", async () => {
    const { client, vault } = await host.serve({ "A.md": "", "Edited.md": "" }, { delays: { watch: 5000 } });
    vault.write("Edited.md", "[[A]]");
    vault.write("New/Created.md", "[[A]]");
    await client.write("move_note", { path: "A.md", to: "B.md" });
    expect(vault.snapshot()).toMatchObject({ "Edited.md": "[[B]]", "New/Created.md": "[[B]]" });
  });

  test("is unavailable while the vault's directory is renamed, and rescans it afterwards", async () => {
    const { client, vault } = await host.serve({ "X/A.md": "walrus" });
    const movedRoot = new TempDirectory().path("moved");
    fs.renameSync(vault.root, movedRoot);
    expect(await client.call("create_note", { path: "X/B" })).toMatchObject({ error: "unavailable" });
    expect(await client.call("search_notes", { query: "walrus" })).toMatchObject({ error: "unavailable" });
    expect(fs.existsSync(vault.root)).toBe(false);
    fs.writeFileSync(`${movedRoot}/X/C.md`, "walrus");
    fs.renameSync(movedRoot, vault.root);
    await expect.poll(() => client.find("walrus")).toEqual(["X/A.md", "X/C.md"]);
  });

  test("a permanent delete purges a note that another program renamed", async () => {
    const options = { settings: { allowDangerous: true }, env: { OBSIDIAN_MCP_ALLOW_DANGEROUS: "1" } };
    const { client, vault } = await host.serve({ "A.md": "classified\n" }, options);
    await append(client, "x");
    vault.rename("A.md", "B.md");
    await expect.poll(() => client.list()).toEqual(["B.md"]);
    await client.write("delete_note", { path: "B.md", permanent: true });
    expect(JSON.stringify(readStateFiles(vault))).not.toContain("classified");
  });

  test("a read is answered while another call's slow scan runs", async () => {
    const notes = Array.from({ length: 3000 }, (_, index) => [`${index}.md`, "a"]);
    const server = await host.serve(Object.fromEntries(notes));
    const filters = '"x".repeat(20000).split("").map(value + file.name).unique().length < 0';
    const params = { yaml: JSON.stringify({ filters, views: [{ type: "table", name: "All" }] }) };
    let isScanFinished = false;
    const scan = server.client
      .call("run_command", { command: "query_base", params })
      .finally(() => (isScanFinished = true));
    const reader = await connect(server);
    for (let count = 0; count < 3; count++) expect((await reader.read("1.md")).text).toBe("a");
    expect(isScanFinished).toBe(false);
    expect(await scan).toMatchObject({ error: "invalid_query" });
  });
});

test("a deleted and restored directory is rescanned and watched again", async () => {
  const { client, vault } = await folderHost.serve({ "X/A.md": "walrus" });
  fs.rmSync(vault.root, { recursive: true });
  await expect.poll(() => client.call("list_notes")).toMatchObject({ error: "unavailable" });
  vault.write("X/B.md", "walrus");
  await expect.poll(() => client.find("walrus")).toEqual(["X/B.md"]);
  vault.write("X/C.md", "walrus");
  await expect.poll(() => client.find("walrus")).toEqual(["X/B.md", "X/C.md"]);
});

test.skipIf(process.platform === "win32")("the index recovers from an overflow of the event queue", async () => {
  const signals = new TempDirectory();
  const preload = `require("node:fs").writeFileSync(${JSON.stringify(signals.path("pid"))}, String(process.pid));`;
  const { client, vault } = await folderHost.serve({ "A.md": "", "B.md": "", "Last.md": "" }, { preload });
  const pid = Number(signals.read("pid"));
  process.kill(pid, "SIGSTOP");
  try {
    // The operating system coalesces identical consecutive events, so the writes alternate.
    for (let count = 0; count < 20_000; count++) vault.write(count % 2 ? "A.md" : "B.md", "x", { flag: "a" });
    vault.write("Last.md", "walrus");
  } finally {
    process.kill(pid, "SIGCONT");
  }
  await expect.poll(() => client.find("walrus")).toEqual(["Last.md"]);
});

test("the text of a note that a full disk emptied is retained after the user types into it", async () => {
  const vault = new TempDirectory({ "A.md": "only copy\n" });
  // The app truncates the note, and the write then fails because the disk is full.
  const preload = `
    const fs = require("node:fs"), { writeFile } = fs.promises;
    fs.promises.writeFile = async (path, ...rest) => {
      if (!String(path).endsWith("A.md")) return writeFile(path, ...rest);
      fs.truncateSync(path);
      throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
    };`;
  const fullDiskServer = await appProcess.serve(vault, { preload });
  expect(await append(fullDiskServer.client, "x")).toMatchObject({ error: "unavailable" });
  await fullDiskServer.stop();
  expect(vault.read("A.md")).toBe("");
  vault.write("A.md", "typed");
  const { getNotices } = await appHost.serve(vault);
  const [path] = Object.entries(readStateFiles(vault)).find(([, text]) => text === "only copy\n");
  await expect.poll(getNotices).toContain(path);
  expect(vault.read("A.md")).toBe("typed");
});

test("a rename that Windows refuses briefly is retried", async () => {
  const preload = `
    const fs = require("node:fs"), { renameSync } = fs, { platform } = process;
    let refusalCount = 0;
    fs.renameSync = (from, to) => {
      const isRefused = to.endsWith("B.md") && refusalCount++ < 2;
      Object.defineProperty(process, "platform", { value: isRefused ? "win32" : platform });
      if (isRefused) throw Object.assign(new Error("busy"), { code: "EPERM" });
      renameSync(from, to);
    };`;
  const { client, vault } = await folderHost.serve({ "A.md": "a" }, { preload });
  await client.write("move_note", { path: "A.md", to: "B.md" });
  expect(vault.snapshot()).toEqual({ "B.md": "a" });
});
