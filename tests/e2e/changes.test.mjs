import { describe, expect, test } from "vitest";
import { appHost, folderHost, hosts } from "./harness/index.mjs";

const waitForHits = (client, query, paths) => expect.poll(() => client.find(query)).toEqual(paths);

describe.each(hosts)("$name detects external changes:", (host) => {
  test("a note's creation, edit, rename and deletion", async () => {
    const { client, vault } = await host.serve({ "Home.md": "" });
    vault.write("A.md", "walrus [[Home]]");
    await waitForHits(client, "walrus", ["A.md"]);
    vault.write("A.md", "narwhal [[Home]]");
    await waitForHits(client, "narwhal", ["A.md"]);
    expect(await client.find("walrus")).toEqual([]);
    vault.rename("A.md", "B.md");
    await waitForHits(client, "narwhal", ["B.md"]);
    expect((await client.call("get_links", { path: "Home" })).backlinks).toMatchObject([{ path: "B.md" }]);
    vault.remove("B.md");
    await waitForHits(client, "narwhal", []);
  });

  test("a directory's creation, rename and deletion, and changes inside it after each", async () => {
    const { client, vault } = await host.serve({});
    vault.write("Sea/Cold/A.md", "walrus");
    await waitForHits(client, "walrus", ["Sea/Cold/A.md"]);
    vault.rename("Sea", "Ocean");
    await waitForHits(client, "walrus", ["Ocean/Cold/A.md"]);
    vault.write("Ocean/Cold/B.md", "walrus");
    await waitForHits(client, "walrus", ["Ocean/Cold/A.md", "Ocean/Cold/B.md"]);
    vault.remove("Ocean");
    await waitForHits(client, "walrus", []);
  });

  test("a directory that is immediately replaced by another of the same name", async () => {
    const { client, vault } = await host.serve({ "Sea/Cold/A.md": "walrus" });
    vault.remove("Sea");
    vault.write("Sea/Cold/B.md", "walrus");
    await waitForHits(client, "walrus", ["Sea/Cold/B.md"]);
    vault.write("Sea/Cold/C.md", "walrus");
    await waitForHits(client, "walrus", ["Sea/Cold/B.md", "Sea/Cold/C.md"]);
  });

  test("a save through a temporary file, and a move to the trash", async () => {
    const { client, vault } = await host.serve({ "A.md": "walrus" });
    vault.write(".A.md.tmp", "narwhal");
    vault.rename(".A.md.tmp", "A.md");
    await waitForHits(client, "narwhal", ["A.md"]);
    vault.rename("A.md", ".trash/A.md");
    await waitForHits(client, "narwhal", []);
  });

  test.each(["Cafe\u0301.md", "No\u00a0break/At 9\u202fAM.md"])(
    "a note that the app respells, as one: %s",
    async (path) => {
      const { client, vault } = await host.serve({ [path]: "walrus" });
      vault.write(path, "narwhal");
      await expect.poll(() => client.find("narwhal")).toHaveLength(1);
      expect(await client.read(path)).toMatchObject({ text: "narwhal" });
      expect(await client.list()).toHaveLength(1);
      await client.write("append_note", { path, content: "tusk" });
      expect(vault.read(path)).toBe("narwhal\ntusk\n");
      vault.remove(path);
      await expect.poll(() => client.list()).toEqual([]);
    },
  );

  test("a note's eviction and restoration", async () => {
    const { client, vault } = await host.serve({ "A.md": "walrus" });
    vault.rename("A.md", ".A.md.icloud");
    await expect
      .poll(() => client.call("list_notes"))
      .toMatchObject({ notes: [{ path: "A.md", unreadable: expect.anything() }] });
    vault.rename(".A.md.icloud", "A.md");
    await waitForHits(client, "walrus", ["A.md"]);
  });

  test("hundreds of simultaneous note changes", async () => {
    const { client, vault } = await host.serve({});
    for (let index = 0; index < 600; index++) vault.write(`Sync/${index % 7}/${index}.md`, "walrus");
    await expect.poll(() => client.call("search_notes", { query: "walrus" })).toMatchObject({ total: 600 });
  });

  test("an edit in the next read", async () => {
    const { client, vault } = await host.serve({ "A.md": "old" });
    vault.write("A.md", "newer");
    expect(await client.read("A.md")).toMatchObject({ text: "newer" });
  });
});

test("a change made in the app is visible to the next search", async () => {
  const { client, sim } = await appHost.serve({});
  const { vault } = sim.app;
  await vault.createFolder("Sea");
  const note = await vault.create("Sea/A.md", "walrus");
  expect(await client.find("walrus")).toEqual(["Sea/A.md"]);
  await vault.modify(note, "narwhal");
  expect(await client.find("narwhal")).toEqual(["Sea/A.md"]);
  await vault.rename(vault.getFolderByPath("Sea"), "Ocean");
  expect(await client.find("narwhal")).toEqual(["Ocean/A.md"]);
  await vault.delete(note);
  expect(await client.find("narwhal")).toEqual([]);
});

test("the folder host warns and polls when the watch limit is reached", async () => {
  const preload = 'require("node:fs").watch = () => { throw new Error("ENOSPC: no more file watchers"); };';
  const { client, vault, getNotices } = await folderHost.serve({ "Sea/A.md": "walrus" }, { preload });
  await expect.poll(getNotices).toMatch(/ENOSPC.*polled/);
  vault.remove("Sea/A.md");
  vault.write("Sea/Cold/B.md", "walrus");
  await waitForHits(client, "walrus", ["Sea/Cold/B.md"]);
});
