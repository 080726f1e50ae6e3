import { describe, expect, test } from "vitest";
import { appHost, folderHost, hosts } from "./harness/index.mjs";

describe.each(hosts)("$name", (host) => {
  test("a move updates links and changes no other byte", async () => {
    const createLinkingText = (name, url) =>
      `\uFEFF---\r\nup: '[[${name}]]' # c\r\n---\r\n![[${name}#H|o]] [o](${url}.md) \`[[Ox]]\`\r\n`;
    const { client, vault } = await host.serve({ "Ox.md": "# H\n", "B.md": createLinkingText("Ox", "Ox") });
    await client.write("rename_note", { path: "Ox.md", name: "Big Ox" });
    expect(vault.snapshot()).toEqual({ "Big Ox.md": "# H\n", "B.md": createLinkingText("Big Ox", "Big%20Ox") });
  });

  test("external changes in a moved directory are still detected", async () => {
    const { client, vault } = await host.serve({ "Old/Sub/A.md": "walrus", "B.md": "[[Old/Sub/A]]" });
    await client.write("move_note", { path: "Old", to: "Far/New" });
    expect(await client.find("walrus")).toEqual(["Far/New/Sub/A.md"]);
    expect((await client.call("get_links", { path: "B.md" })).outgoing).toMatchObject([{ path: "Far/New/Sub/A.md" }]);
    vault.write("Far/New/Sub/A.md", "narwhal");
    vault.write("Far/New/C.md", "narwhal");
    await expect.poll(() => client.find("narwhal")).toEqual(["Far/New/C.md", "Far/New/Sub/A.md"]);

    await client.write("undo");
    vault.write("Old/Sub/A.md", "beluga");
    await expect.poll(() => client.find("beluga")).toEqual(["Old/Sub/A.md"]);
  });

  test("external changes in a directory that a write created are detected", async () => {
    const { client, vault } = await host.serve({});
    await client.write("create_note", { path: "New/Sub/A.md", content: "walrus" });
    expect(await client.find("walrus")).toEqual(["New/Sub/A.md"]);
    vault.write("New/Sub/B.md", "narwhal");
    await expect.poll(() => client.find("narwhal")).toEqual(["New/Sub/B.md"]);
  });

  // Only the simulated app can emulate a case-insensitive file system.
  test("a rename that only changes case leaves one file", async () => {
    const { client, vault } = await host.serve({ "dir/plan.md": "text" }, { caseInsensitive: true });
    await client.write("rename_note", { path: "dir/plan.md", name: "Plan" });
    await client.write("rename_note", { path: "dir", name: "Dir" });
    expect(vault.snapshot()).toEqual({ Dir: null, "Dir/Plan.md": "text" });
    expect(await client.list()).toEqual(["Dir/Plan.md"]);
    await client.write("undo");
    await client.write("undo");
    expect(vault.snapshot()).toEqual({ dir: null, "dir/plan.md": "text" });
  });
});

test.each([false, true])("a move opens no dialog when automatic link updates are %s", async (alwaysUpdateLinks) => {
  const { client, sim, vault } = await appHost.serve(
    { "Ox.md": "", "B.md": "[[Ox]]" },
    { config: { alwaysUpdateLinks } },
  );
  await sim.idle();
  await client.write("move_note", { path: "Ox.md", to: "Yak.md" });
  await sim.idle();
  expect(sim.dialogs).toEqual([]);
  expect(vault.snapshot()).toEqual({ "Yak.md": "", "B.md": "[[Yak]]" });
  expect(sim.app.metadataCache.resolvedLinks["B.md"]).toEqual({ "Yak.md": 1 });
});

test("a move updates a link in unsaved editor content", async () => {
  const { client, sim, vault } = await appHost.serve({ "Ox.md": "", "B.md": "" }, { delays: { save: 3_600_000 } });
  await sim.open("Ox.md");
  sim.type("horns");
  await sim.open("B.md");
  sim.type("see [[Ox]]");
  await client.write("move_note", { path: "Ox.md", to: "Yak.md" });
  expect(vault.snapshot()).toEqual({ "Yak.md": "horns", "B.md": "see [[Yak]]" });
  await expect.poll(() => sim.editor.getValue()).toBe("see [[Yak]]");
});

// The plugin receives external changes from the app, which detects them after a delay.
test("on the folder host, a move updates a link that another program just wrote", async () => {
  const { client, vault } = await folderHost.serve({ "Ox.md": "", "B.md": "none" });
  vault.write("B.md", "[[Ox]]");
  vault.write("C.md", "[[Ox]]");
  await client.write("rename_note", { path: "Ox.md", name: "Yak" });
  expect(vault.snapshot()).toEqual({ "Yak.md": "", "B.md": "[[Yak]]", "C.md": "[[Yak]]" });
});

test("on the folder host, a rename can replace a no-break space with a space", async () => {
  const { client, vault } = await folderHost.serve({ "Café\u00a0a.md": "walrus" });
  await client.write("rename_note", { path: "Café\u00a0a.md", name: "Café a" });
  expect(vault.snapshot()).toEqual({ "Café a.md": "walrus" });
});
