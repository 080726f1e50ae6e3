import { cpSync, readdirSync, rmSync, truncateSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  appHost,
  createClientSettings,
  connect,
  TempDirectory,
  folderHost,
  hosts,
  KEY,
  startCommand,
} from "./harness/index.mjs";

const NOTES = {
  "Private/Diary.md": "walrus diary entry\n",
  "Private/Health.md": "walrus health record\n",
  "Work/Plan.md": "walrus work plan\n",
};
const VISIBLE = ["Work/Plan.md"];

/** Starts `host` with one deny rule, and makes no call. `flags` are for `serve`. */
async function startWithRule(host, vault, rule, ...flags) {
  if (host === appHost)
    return host.start(vault, { settings: { clients: [createClientSettings("default", { deny: [rule] })] } });
  const env = { VAULTWRIGHT_KEY: KEY, VAULTWRIGHT_HOME: vault.home.root };
  const { printed, stop, output } = startCommand(["serve", vault.root, "--port", "0", "--deny", rule, ...flags], {
    env,
  });
  const [, url] = await printed(/URL: (.+)\n/);
  return { url, key: KEY, stop, getNotices: () => output.stderr };
}

async function searchNotes(server) {
  return (await (await connect(server)).indexed()).find("walrus");
}

function listStateFiles(vault, pattern) {
  const paths = readdirSync(vault.home.root, { recursive: true }).filter((path) => pattern.test(path));
  expect(paths).not.toEqual([]);
  return paths.map((path) => vault.home.path(path));
}

const ROUTES = {
  "a rename": (vault) => vault.rename("Private", "Moved"),
  "copy and delete": (vault) => {
    cpSync(vault.path("Private"), vault.path("Moved"), { recursive: true });
    vault.remove("Private");
  },
  "delete and copy": (vault) => {
    vault.remove("Private");
    for (const name of ["Diary.md", "Health.md"]) vault.write(`Moved/${name}`, NOTES[`Private/${name}`]);
  },
  "a move and an edit of one note": (vault) => {
    vault.rename("Private/Diary.md", "Moved/Diary.md");
    vault.write("Moved/Diary.md", "walrus, edited\n");
  },
};

test("a rename in the app updates the settings, which apply on a device without tracking data", async () => {
  const vault = new TempDirectory(NOTES);
  const { sim, stop, ...server } = await startWithRule(appHost, vault, "Private");
  await searchNotes(server);
  await sim.app.vault.rename(sim.app.vault.getAbstractFileByPath("Private"), "Journal");
  await expect.poll(() => sim.pluginData.clients[0].deny).toEqual(["Private", "Journal"]);
  await stop();
  vault.home.remove("vaults");
  expect(await searchNotes(await appHost.start(vault, { settings: { clients: sim.pluginData.clients } }))).toEqual(
    VISIBLE,
  );
});

describe.each(hosts)("on $name", (host) => {
  test.each(Object.keys(ROUTES))("notes stay hidden after %s before the first call", async (route) => {
    const vault = new TempDirectory(NOTES);
    const server = await startWithRule(host, vault, "Private");
    ROUTES[route](vault);
    expect(await (await connect(server)).read("Moved/Diary.md")).toMatchObject({ error: "not_found" });
    await expect.poll(server.getNotices).toMatch(/"Private" also covers "Moved/);
    expect(await searchNotes(server)).toEqual(VISIBLE);
  });

  test.each(Object.keys(ROUTES))("notes under a wildcard rule stay hidden after %s while stopped", async (route) => {
    const vault = new TempDirectory(NOTES);
    await (await startWithRule(host, vault, "Priv*")).stop();
    ROUTES[route](vault);
    const server = await startWithRule(host, vault, "Priv*");
    expect(await searchNotes(server)).toEqual(VISIBLE);
    await expect.poll(server.getNotices).toMatch(/also covers "Moved/);
  });

  test.each([
    { name: "rule-folders.json is truncated", pattern: /rule-folders/, damage: truncateSync, expected: VISIBLE },
    { name: "rule-folders.json is deleted", pattern: /rule-folders/, damage: rmSync, expected: VISIBLE },
    { name: "all tracking is truncated", pattern: /rule-/, damage: truncateSync, expected: [] },
  ])("notes stay hidden if $name", async ({ pattern, damage, expected }) => {
    const vault = new TempDirectory(NOTES);
    await (await startWithRule(host, vault, "Private")).stop();
    vault.rename("Private", "Moved");
    for (const path of listStateFiles(vault, pattern)) damage(path);
    const server = await startWithRule(host, vault, "Private");
    expect(await searchNotes(server)).toEqual(expected);
    await expect.poll(server.getNotices).toContain("tracking data");
  });

  test("a rule on a note persists across delete and undo", async () => {
    const vault = new TempDirectory({ ...NOTES, "Work/Salary.md": "walrus salary\n" });
    const server = await startWithRule(host, vault, "Work/Salary.md");
    const owner = host === appHost ? server.sim.app.vault : undefined;
    if (owner) await owner.trash(owner.getFileByPath("Work/Salary.md"), false);
    else vault.rename("Work/Salary.md", ".trash/Salary.md");
    await expect.poll(server.getNotices).toContain("matches nothing");
    vault.rename(".trash/Salary.md", "Work/Salary.md");
    expect(await (await connect(server)).read("Work/Salary.md")).toMatchObject({ error: "not_found" });
    if (owner) expect(server.sim.pluginData.clients[0].deny).toEqual(["Work/Salary.md"]);
  });

  test.each([
    ["Diary, Health", '"Diary", "Health"'],
    ["Tagebuh", '"Tagebuch"'],
    ["Journal", '"Life/Journal"'],
  ])("the owner is told that %s matches nothing", async (rule, suggestion) => {
    const vault = new TempDirectory({
      "Diary/a.md": "",
      "Health/b.md": "",
      "Tagebuch/c.md": "",
      "Life/Journal/d.md": "",
    });
    const server = await startWithRule(host, vault, rule);
    const expected = `"${rule}" matches nothing. Similar paths: ${suggestion}`;
    await expect.poll(server.getNotices).toContain(expected);
    if (host === appHost) await expect.poll(() => server.sim.openSettings().textContent).toContain(expected);
  });

  test("the owner can release a note that was moved out", async () => {
    const vault = new TempDirectory(NOTES);
    await (await startWithRule(host, vault, "Private")).stop();
    vault.rename("Private/Diary.md", "Shared.md");
    const server = await startWithRule(host, vault, "Private", "--release", "Shared.md");
    if (host !== folderHost) {
      await expect.poll(() => server.sim.openSettings().textContent).toContain('also covers "Shared.md"');
      server.sim.click("Release");
      server.sim.click("Release");
    }
    await expect.poll(async () => (await searchNotes(server)).sort()).toEqual(["Shared.md", ...VISIBLE]);
  });
});

describe("synced settings", () => {
  const RESTRICTED = {
    clients: [createClientSettings("default", { deny: ["Private"] })],
    blockedCommands: ["list_notes"],
  };

  async function syncSettings(sim, settings) {
    sim.app.pluginJson = JSON.stringify({ version: 1, port: sim.pluginData.port, ...settings });
    await sim.plugin.onExternalSettingsChange();
  }

  async function expectRestricted(server) {
    expect(await searchNotes(server)).toEqual(VISIBLE);
    await expect((await connect(server)).write("list_notes")).rejects.toThrow("blocked");
  }

  test.each([
    ["default settings", { clients: [createClientSettings("default")], blockedCommands: [] }],
    ["no clients field", { blockedCommands: ["list_notes"] }],
    ["no blockedCommands field", { clients: RESTRICTED.clients }],
  ])("%s do not widen a grant, live or after a restart", async (_, synced) => {
    const server = await appHost.serve(NOTES, { settings: RESTRICTED });
    await syncSettings(server.sim, synced);
    await server.sim.plugin.changeSettings({ inbox: "Unrelated.md" });
    await expectRestricted(server);
    expect(server.getNotices()).toContain("waits for your approval");
    const { secrets, pluginData } = server.sim;
    await server.stop();
    const restarted = await appHost.start(server.vault, { secrets, pluginData });
    await expectRestricted(restarted);
    expect(restarted.getNotices()).toContain("waits for your approval");
  });

  test("the owner approves or rejects a widening", async () => {
    const server = await appHost.serve(NOTES, { settings: RESTRICTED });
    const { sim } = server;
    await syncSettings(sim, {});
    expect(sim.openSettings().textContent).toContain('see "Private", run "list_notes"');
    sim.click("Keep restrictions");
    await expect
      .poll(() => sim.pluginData)
      .toMatchObject({ clients: [{ deny: ["Private"] }], blockedCommands: ["list_notes"] });
    await syncSettings(sim, {});
    sim.click("Approve");
    expect(await searchNotes(server)).toHaveLength(3);
  });

  test.each([
    { approved: {}, synced: { deny: ["Private"] }, expected: VISIBLE, isPending: false },
    { approved: { allow: ["Work", "Private"] }, synced: { allow: ["Work/*.md"] }, expected: VISIBLE, isPending: false },
    { approved: { allow: ["Work"] }, synced: {}, expected: VISIBLE, isPending: true },
    { approved: { allow: ["Work"] }, synced: { allow: ["Private"] }, expected: [], isPending: true },
    { approved: { access: "read" }, synced: { deny: ["Private"] }, expected: VISIBLE, isPending: true },
  ])("$synced over $approved permits only what both do", async ({ approved, synced, expected, isPending }) => {
    const server = await appHost.serve(NOTES, { settings: { clients: [createClientSettings("default", approved)] } });
    await syncSettings(server.sim, { clients: [createClientSettings("default", synced)] });
    expect(await searchNotes(server)).toEqual(expected);
    expect(server.getNotices().includes("waits for your approval")).toBe(isPending);
  });
});
