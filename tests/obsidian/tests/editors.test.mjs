import { expect, test } from "vitest";
import { startTempApp } from "./scratch.mjs";

const NEVER_SAVES = { delays: { save: 3_600_000 } };

test("editor input is saved after a delay, with LF line endings", async () => {
  const { sim, onDisk: diskState } = await startTempApp({ "a.md": "one\r\n" }, { delays: { save: 20 } });
  await sim.open("a.md");
  sim.type("two");
  expect(diskState("a.md")).toBe("one\r\n");
  await expect.poll(() => diskState("a.md")).toBe("one\ntwo");
});

test("a write is merged with unsaved edits, with a notice", async () => {
  const { sim, vault, file, onDisk: diskState } = await startTempApp({ "a.md": "one\n" }, NEVER_SAVES);
  const { view } = await sim.open("a.md");
  sim.type("typed\n");
  await vault.modify(file("a.md"), "first\none\n");
  await expect.poll(() => sim.notices).toEqual([expect.stringContaining("merging")]);
  await view.save();
  expect(diskState("a.md")).toBe("first\none\ntyped\n");
});

test("a background tab reports the Markdown type but has no editor", async () => {
  const { sim, workspace } = await startTempApp({ "a.md": "one\ntwo", "b.md": "" });
  await sim.open("a.md");
  const leaf = await sim.open("b.md", { deferred: true });
  sim.select("two");
  expect([workspace.getActiveFile().path, sim.editor.getCursor("from")]).toEqual(["a.md", { line: 1, ch: 0 }]);
  expect(workspace.getLeavesOfType("markdown")).toContain(leaf);
  expect(leaf.view.editor).toBeUndefined();
  await leaf.loadIfDeferred();
  expect(leaf.view).toBeInstanceOf(sim.obsidian.MarkdownView);
});
