// Tests the behavior of Obsidian and of file systems that the plugin has to accommodate.
import { describe, expect, test, vi } from "vitest";
import { appHost, hosts, isListening } from "./harness/index.mjs";

const NO_AUTOSAVE = { delays: { save: 3_600_000 } };

const listIndexedFiles = (sim) => sim.app.vault.getFiles().map(({ path }) => path);

describe.each([
  ["Linux", false],
  ["macOS", true],
])("trash on %s", (_, caseInsensitive) => {
  test("a delete removes the app's record and closes the tab, and undo restores the record", async () => {
    const { client, sim, vault } = await appHost.serve({ "Work/A.md": "one" }, { ...NO_AUTOSAVE, caseInsensitive });
    const onRename = vi.fn();
    sim.app.vault.on("rename", onRename);
    await sim.open("Work/A.md");
    sim.type(" two");

    const { change } = await client.write("delete_note", { path: "Work/A.md" });
    expect(listIndexedFiles(sim)).toEqual([]);
    expect(sim.app.workspace.getLeavesOfType("markdown")).toEqual([]);
    await sim.idle();

    await client.write("undo", { change });
    expect(listIndexedFiles(sim)).toEqual(["Work/A.md"]);
    expect(vault.read("Work/A.md")).toBe("one two");
    expect(onRename).not.toHaveBeenCalled();
  });
});

test("without reconcileInternalFile, the app's watcher updates the index after a delete and an undo", async () => {
  const { client, sim } = await appHost.serve({ "A.md": "one" });
  sim.app.vault.adapter.reconcileInternalFile = undefined;
  const { change } = await client.write("delete_note", { path: "A.md" });
  await expect.poll(() => listIndexedFiles(sim)).toEqual([]);
  await client.write("undo", { change });
  await expect.poll(() => listIndexedFiles(sim)).toEqual(["A.md"]);
});

test("edit_canvas keeps the unsaved changes of an open canvas", async () => {
  const { client, sim, vault } = await appHost.serve({ "Board.canvas": '{"nodes":[],"edges":[]}' }, NO_AUTOSAVE);
  const { view } = await sim.open("Board.canvas");
  const node = { id: "a", type: "text", text: "by user", x: 0, y: 0, width: 200, height: 100 };
  view.setViewData(JSON.stringify({ nodes: [node], edges: [] }));
  view.requestSave();

  await client.write("edit_canvas", { path: "Board.canvas", cards: [{ text: "by client" }] });
  expect(JSON.parse(vault.read("Board.canvas")).nodes.map(({ text }) => text)).toEqual(["by user", "by client"]);
  await expect.poll(() => view.getViewData()).toBe(vault.read("Board.canvas"));
});

test("edit_note keeps the unsaved changes of an open base", async () => {
  const saved = "views:\n  - type: table\n    name: Old\n";
  const { client, sim, vault } = await appHost.serve({ "All.base": saved }, NO_AUTOSAVE);
  const { view } = await sim.open("All.base");
  view.setViewData(`${saved}    limit: 5\n`);
  view.requestSave();

  await client.write("edit_note", { path: "All.base", old_text: "Old", new_text: "New" });
  expect(vault.read("All.base")).toBe("views:\n  - type: table\n    name: New\n    limit: 5\n");
});

test("a click on an external link does not stop the server", async () => {
  const { sim, port } = await appHost.serve({});
  sim.clickExternalLink();
  expect(await isListening(port)).toBe(true);
});

test("indexing keeps at most four reads ahead of a save in the adapter's queue", async () => {
  const files = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`${index}.md`, "text"]));
  const { sim } = await appHost.serve(files);
  const { vault } = sim.app;
  const readBinary = vault.readBinary.bind(vault);
  let [queuedCount, maxQueuedCount, completedCount] = [0, 0, 0];
  vault.readBinary = async (file) => {
    maxQueuedCount = Math.max(maxQueuedCount, ++queuedCount);
    const bytes = await readBinary(file);
    queuedCount--;
    completedCount++;
    return bytes;
  };
  await sim.reloadPlugin();
  await expect.poll(() => completedCount).toBeGreaterThanOrEqual(300);
  expect(maxQueuedCount).toBeLessThanOrEqual(4);
});

describe.each(hosts)("$name", (host) => {
  test("moves, deletes and restores existing paths that contain a colon", async () => {
    const { client, vault } = await host.serve({ "10:30/Call: Ann.md": "one", "10:30/Other.md": "two" });
    const before = vault.snapshot();
    for (const [command, params] of [
      ["move_note", { path: "10:30/Call: Ann.md", to: "Call.md" }],
      ["delete_note", { path: "10:30/Call: Ann.md" }],
      ["merge_notes", { path: "10:30/Call: Ann.md", into: "10:30/Other.md" }],
    ]) {
      const { change } = await client.write(command, params);
      expect(vault.has("10:30/Call: Ann.md")).toBe(false);
      await client.write("undo", { change });
      expect(vault.snapshot()).toMatchObject(before);
    }
  });
});

describe.each(["given-case", "unsupported"])("native realpath: %s", (nativeRealpath) => {
  const options = { caseInsensitive: true, nativeRealpath };

  test("a path in another letter case is not indexed as a second note", async () => {
    const { client, vault } = await appHost.serve({ "Work/Plan.md": "one\n" }, options);
    expect(await client.read("work/plan.md")).toMatchObject({ path: "Work/Plan.md", text: "one\n" });
    vault.rename("Work/Plan.md", "Work/PLAN.md");
    await expect.poll(() => client.list()).toEqual(["Work/PLAN.md"]);
  });

  test("a rename may change only the letter case", async () => {
    const { client, vault } = await appHost.serve({ "plan.md": "one" }, options);
    await client.write("move_note", { path: "plan.md", to: "Plan.md" });
    expect(vault.snapshot()).toEqual({ "Plan.md": "one" });
    expect(await client.list()).toEqual(["Plan.md"]);
  });
});
