import { readdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startTempApp, createTempDirectory } from "./scratch.mjs";

test("create and rename neither create parent directories nor overwrite files", async () => {
  const { vault, file } = await startTempApp({ "a.md": "", "b.md": "" });
  await expect(vault.create("New/c.md", "")).rejects.toThrow("ENOENT");
  await expect(vault.rename(file("a.md"), "New/a.md")).rejects.toThrow("ENOENT");
  await expect(vault.create("a.md", "")).rejects.toThrow("already exists");
  await expect(vault.rename(file("a.md"), "b.md")).rejects.toThrow("already exists");
  expect((await vault.createFolder("New/Deep")).parent.path).toBe("New");
});

test("vault.read strips a byte-order mark and replaces invalid bytes", async () => {
  const { vault, file } = await startTempApp({ "bom.md": "\ufeffhi", "latin.md": Buffer.from([0x63, 0xe9]) });
  expect(await vault.read(file("bom.md"))).toBe("hi");
  expect(await vault.adapter.read("bom.md")).toBe("\ufeffhi");
  expect(await vault.read(file("latin.md"))).toBe("c\ufffd");
});

test("process is atomic, and emits no event when nothing changes", async () => {
  const { vault, file, events, onDisk: diskState } = await startTempApp({ "a.md": "" });
  await vault.process(file("a.md"), (text) => text);
  expect(events).toEqual([]);
  await Promise.all([..."abc"].map((letter) => vault.process(file("a.md"), (text) => text + letter)));
  expect(diskState("a.md")).toBe("abc");
});

test("the path lookup is case-sensitive on a case-insensitive disk", async () => {
  const { sim, vault, file, at, events } = await startTempApp({ "plan.md": "text" }, { caseInsensitive: true });
  expect(file("Plan.md")).toBeNull();
  await expect(vault.create("Plan.md", "")).rejects.toThrow("already exists");
  expect(await vault.adapter.exists("Plan.md", true)).toBe(false);
  await vault.rename(file("plan.md"), "Plan.md");
  await sim.idle();
  expect(readdirSync(at(""))).toEqual(["Plan.md"]);
  expect(events).toEqual(["rename Plan.md"]);
});

test("an NFD name is listed as NFC, and can be read", async () => {
  const { vault, file } = await startTempApp({ "Cafe\u0301/Cafe\u0301.md": "text" });
  expect(await vault.read(file("Caf\u00e9/Caf\u00e9.md"))).toBe("text");
});

test("a directory emits one event per child, and is still watched after a rename", async () => {
  const { sim, vault, file, events, at } = await startTempApp({ "A/B/c.md": "" });
  await vault.rename(file("A"), "Z");
  await sim.idle();
  expect(events.splice(0)).toEqual(["rename Z", "rename Z/B", "rename Z/B/c.md"]);
  writeFileSync(at("Z/B/c.md"), "changed");
  await expect.poll(() => events).toEqual(["modify Z/B/c.md"]);
  await vault.delete(file("Z"), true);
  expect(events.slice(1)).toEqual(["delete Z/B/c.md", "delete Z/B", "delete Z"]);
});

test("an external rename is reported after a delay, as a delete and a create", async () => {
  const { file, events, at } = await startTempApp({ "a.md": "" });
  renameSync(at("a.md"), at("b.md"));
  expect(file("b.md")).toBeNull();
  await expect.poll(() => events).toEqual(["delete a.md", "create b.md"]);
});

test("a directory symlink is followed only if its target is outside the vault", async () => {
  const { vault, at } = await startTempApp({ "A/a.md": "" });
  symlinkSync(at("A"), at("Again"));
  symlinkSync(createTempDirectory({ "far.md": "" }), at("Out"));
  await expect.poll(() => vault.getFiles().map(({ path }) => path)).toEqual(["A/a.md", "Out/far.md"]);
});

test("a hidden directory is writable but not indexed", async () => {
  const { sim, vault, events, onDisk: diskState } = await startTempApp({ ".hidden/old.md": "" });
  expect(await vault.create(".hidden/new.md", "text")).toBeNull();
  await sim.idle();
  expect([diskState(".hidden/new.md"), vault.getFiles(), events]).toEqual(["text", [], []]);
});

test("trashFile can be permanent, and the local trash is flat", async () => {
  const files = { "a.md": "", "A/b.md": "", "B/b.md": "", ".obsidian/app.json": '{"trashOption":"none"}' };
  const { sim, vault, fileManager, file, at } = await startTempApp(files);
  await fileManager.trashFile(file("a.md"));
  for (const path of ["A/b.md", "B/b.md"]) await vault.trash(file(path), false);
  expect([readdirSync(at(".trash")), sim.systemTrash, vault.getFiles()]).toEqual([["b 1.md", "b.md"], [], []]);
});
