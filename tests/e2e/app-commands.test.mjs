import { expect, test } from "vitest";
import { appHost } from "./harness/index.mjs";

const NOTES = { "A.md": "a\n", "F/B.md": "b\n" };

async function serve(options) {
  const served = await appHost.serve(NOTES, options);
  const cli = (...args) => served.client.call("run_command", { command: "obsidian_cli", params: { args } });
  return { ...served, cli, active: () => served.sim.app.workspace.getActiveFile()?.path };
}

test("open, tabs, recents and version use the app's API", async () => {
  const { cli, active, sim } = await serve();
  await cli("open", "file=A");
  expect((await cli("open", "file=B", "newtab")).text).toBe("Opened: F/B.md");
  expect(active()).toBe("F/B.md");
  expect((await cli("read")).text).toBe("b\n");
  expect((await cli("tabs")).text).toBe("[markdown] A.md\n[markdown] F/B.md");
  expect((await cli("workspace")).text).toContain("main\n  [markdown] A.md\n  [markdown] F/B.md");
  expect((await cli("recents")).text).toBe("F/B.md\nA.md");
  expect((await cli("version")).text).toBe(sim.obsidian.apiVersion);
});

test("a note that is created can be opened in the same call", async () => {
  const { cli, active } = await serve();
  expect(await cli("create", "name=New", "content=x", "open")).toMatchObject({ path: "New.md" });
  await expect.poll(active).toBe("New.md");
});

test("a read-only client that opens a missing note creates nothing", async () => {
  const { cli, vault, active } = await serve({ access: "read" });
  const before = vault.snapshot();
  expect(await cli("open", "file=Missing")).toMatchObject({ error: "not_found" });
  expect(await cli("tab:open", "file=Missing")).toMatchObject({ error: "not_found" });
  expect(await cli("daily")).toMatchObject({ error: "forbidden" });
  await cli("open", "file=A");
  expect(active()).toBe("A.md");
  expect(vault.snapshot()).toEqual(before);
});
