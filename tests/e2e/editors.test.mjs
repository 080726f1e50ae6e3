import { expect, test } from "vitest";
import { appHost, folderHost } from "./harness/index.mjs";

const NO_AUTOSAVE = { delays: { save: 3_600_000 } };

test("a read includes unsaved editor content", async () => {
  const { client, sim } = await appHost.serve({ "A.md": "one" }, NO_AUTOSAVE);
  await sim.open("A.md");
  sim.type(" two");
  expect(await client.read("A.md")).toMatchObject({ text: "one two" });
  sim.type(" three");
  expect(await client.read("A.md")).toMatchObject({ text: "one two three" });
});

test("a read saves no other note, and rewrites no unmodified open note", async () => {
  const { client, sim, vault } = await appHost.serve({ "Open.md": "a\r\nb\r\n", "Typed.md": "one" }, NO_AUTOSAVE);
  await sim.open("Open.md", { deferred: true });
  await sim.open("Open.md");
  await sim.open("Typed.md");
  sim.type(" two");
  expect(await client.read("Open.md")).toMatchObject({ text: "a\r\nb\r\n" });
  expect([vault.read("Open.md"), vault.read("Typed.md")]).toEqual(["a\r\nb\r\n", "one"]);
});

test("syncing an external change does not overwrite it while the user types", async () => {
  const { client, sim, vault } = await appHost.serve({ "A.md": "one\n" }, NO_AUTOSAVE);
  await sim.open("A.md");
  sim.type("typed\n");
  vault.write("A.md", "synced\none\n");
  await expect.poll(() => client.find("synced")).toEqual(["A.md"]);
  await expect.poll(() => sim.editor.getValue()).toContain("synced");
  expect(await client.read("A.md")).toMatchObject({ text: "synced\none\ntyped\n" });
});

test("a read does not overwrite an external change that the app has not detected", async () => {
  const options = { delays: { ...NO_AUTOSAVE.delays, watch: 1000 } };
  const { client, sim, vault } = await appHost.serve({ "A.md": "one\n" }, options);
  await sim.open("A.md");
  sim.type("typed\n");
  vault.write("A.md", "synced\none\n");
  expect((await client.read("A.md")).text).toContain("synced");
  await expect.poll(() => client.read("A.md")).toMatchObject({ text: "synced\none\ntyped\n" });
});

test("the active note includes its cursor, selection and tabs", async () => {
  const { client, sim } = await appHost.serve({ "A.md": "one\ntwo\nthree\n", "B.md": "" });
  await sim.open("B.md", { deferred: true });
  await sim.open("A.md");
  const before = await client.call("get_active_note");
  expect(before).toMatchObject({ path: "A.md", line: 1 });
  expect(before).not.toHaveProperty("selection");
  expect(before.tabs.sort()).toEqual(["A.md", "B.md"]);

  sim.select("two\nthr");
  const selected = { path: "A.md", line: 3, selection: { from_line: 2, to_line: 3 }, text: "two\nthr" };
  expect(await client.call("get_active_note")).toMatchObject(selected);
  sim.app.workspace.setActiveLeaf(sim.app.workspace.getRightLeaf());
  expect(await client.call("get_active_note")).toMatchObject(selected);
});

test("with no note open, or no app, there is no active note", async () => {
  for (const host of [appHost, folderHost]) {
    const { client } = await host.serve({ "A.md": "" });
    expect(await client.call("get_active_note")).toMatchObject({ isError: true });
  }
});
