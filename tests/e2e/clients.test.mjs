import { expect, test } from "vitest";
import { appHost, createClientSettings, connect, TempDirectory, post } from "./harness/index.mjs";

const NOTES = { "Work/Plan.md": "walrus one\n", "Private/Diary.md": "walrus two\n" };
const PING = { jsonrpc: "2.0", id: 1, method: "ping" };
const getStatus = async (endpoint) => (await post(endpoint, PING)).status;
const panel = (sim) => sim.window.document.body.find(".vaultwright-panel");
const append = (client, content) => client.call("append_note", { path: "Work/Plan.md", content });

/** Serves the default client and a second client, `guest`, whose settings are overridden by `changes`. */
async function serveTwo(changes, { files = NOTES, ...settings } = {}) {
  const server = await appHost.serve(files, {
    settings: { clients: [createClientSettings("guest", changes), createClientSettings("default")], ...settings },
    secrets: { "vaultwright-key": "the-first-key", "vaultwright-key-guest": "the-second-key" },
  });
  return { ...server, asGuest: { ...server, key: "the-second-key" } };
}

async function proposed() {
  const server = await serveTwo({ access: "propose" });
  const guest = await connect(server.asGuest);
  const { proposal } = await guest.call("edit_note", { path: "Work/Plan.md", old_text: "one", new_text: "three" });
  await server.sim.runCommand("open-panel");
  const outcome = async () => (await guest.write("get_proposal", { proposal })).status;
  return { ...server, outcome };
}

test("each client has its own grant, and blocked commands apply to all clients", async () => {
  const { client, asGuest } = await serveTwo(
    { access: "read", deny: ["private"] },
    { blockedCommands: ["list_notes"] },
  );
  const guest = await connect(asGuest);
  expect(await guest.find("walrus")).toEqual(["Work/Plan.md"]);
  expect(await client.find("walrus")).toEqual(["Private/Diary.md", "Work/Plan.md"]);
  await expect(guest.write("append_note", { path: "Work/Plan.md", content: "x" })).rejects.toThrow("forbidden");
  expect(await append(client, "x")).toMatchObject({ isError: false });
  for (const testClient of [guest, client]) await expect(testClient.write("list_notes")).rejects.toThrow("blocked");
});

test("the owner is notified of a blocklist entry that matches no command", async () => {
  const { sim } = await serveTwo({ block: ["delete_notes"] });
  await expect.poll(() => sim.notices.join()).toMatch(/"delete_notes" does not exist.*Is delete_note meant/);
});

test("revocation clears the key and applies immediately, only to that client", async () => {
  const server = await serveTwo();
  const { sim, asGuest } = server;
  expect(await getStatus(asGuest)).toBe(200);
  sim.openSettings();
  sim.click("Revoke");
  sim.click("Revoke");
  expect([await getStatus(asGuest), await getStatus(server)]).toEqual([401, 200]);
  expect(sim.secrets["vaultwright-key-guest"]).toBe("");
  expect(sim.pluginData.clients).toMatchObject([{ id: "default" }]);
});

test.for([{ deny: "Private" }, { deny: undefined }, { allow: [7] }, { access: "all" }, { rateLimit: -1 }])(
  "a client entry with %o opens nothing",
  async (corruptSettings) => {
    const server = await serveTwo(corruptSettings);
    expect([await getStatus(server.asGuest), await getStatus(server)]).toEqual([401, 200]);
  },
);

test("when the settings are lost, the previous key does not regain full access", async () => {
  const server = await appHost.start(new TempDirectory(), {
    pluginData: null,
    secrets: { "vaultwright-key": "once-limited" },
  });
  expect([await getStatus({ ...server, key: "once-limited" }), await getStatus(server)]).toEqual([401, 200]);
});

test("a connected client's key is neither stored in the settings nor displayed", async () => {
  const server = await appHost.start(new TempDirectory());
  const { sim } = server;
  const { body } = sim.window.document;
  await sim.runCommand("connect-client");
  sim.click("Create key");
  sim.click("Copy");
  const [, key] = /Bearer (\w{64})/.exec(sim.clipboard);
  expect(sim.secrets[`vaultwright-key-${sim.pluginData.clients[1].id}`]).toBe(key);
  expect(JSON.stringify(sim.pluginData) + body.innerHTML).not.toContain(key);
  await getStatus(server);
  expect(body.textContent).toContain("Waiting for its first call");
  expect(await getStatus({ ...server, key })).toBe(200);
  expect(body.textContent).toContain("Claude Code has made its first call");
});

test("rules track a renamed directory or note case-insensitively", async () => {
  const { sim, asGuest } = await serveTwo({ deny: ["private/", "Privateer"], readOnly: ["work/plan", "PRIVATE/*.md"] });
  const rename = (from, to) => sim.app.vault.rename(sim.app.vault.getAbstractFileByPath(from), to);
  await rename("Private", "Journal");
  await rename("Work/Plan.md", "Work/Goals.md");
  const guest = await connect(asGuest);
  expect(await guest.find("walrus")).toEqual(["Work/Goals.md"]);
  expect(await guest.call("append_note", { path: "Work/Goals.md", content: "x" })).toMatchObject({
    error: "forbidden",
  });
  await expect.poll(() => sim.notices.join()).toMatch(/"private\/" also covers "Journal\/?"/);
});

test("a rule for a directory and its note of the same name keeps hiding both", async () => {
  const { sim, asGuest } = await serveTwo({ deny: ["Private"] }, { files: { ...NOTES, "Private.md": "walrus" } });
  await sim.app.vault.rename(sim.app.vault.getAbstractFileByPath("Private"), "Journal");
  expect(await (await connect(asGuest)).find("walrus")).toEqual(["Work/Plan.md"]);
});

test("a proposal persists across a restart, and can be undone after acceptance", async () => {
  const { sim, vault, outcome, port } = await proposed();
  await sim.reloadPlugin();
  await expect.poll(() => sim.statusBar).toEqual([`MCP: ${port} · 1 proposal`]);
  expect(vault.read("Work/Plan.md")).toBe("walrus one\n");
  await sim.runCommand("open-panel");
  expect(panel(sim).find(".vaultwright-diff-added").textContent).toBe("+ walrus three");
  sim.click("Accept");
  await expect.poll(() => sim.statusBar).toEqual([`MCP: ${port}`]);
  expect([vault.read("Work/Plan.md"), await outcome()]).toEqual(["walrus three\n", "accepted"]);
  await expect.poll(() => panel(sim).textContent).toContain("Undo");
  sim.click("Undo");
  await expect.poll(() => vault.read("Work/Plan.md")).toBe("walrus one\n");
});

test("a rejected proposal changes nothing", async () => {
  const { sim, vault, outcome } = await proposed();
  sim.click("Reject");
  await expect.poll(() => panel(sim).find(".vaultwright-proposal")).toBeNull();
  expect([vault.read("Work/Plan.md"), await outcome()]).toEqual(["walrus one\n", "rejected"]);
});

test("a proposal is checked against its client's current rules", async () => {
  const { sim, vault, outcome } = await proposed();
  const [guest, ...otherClients] = sim.pluginData.clients;
  await sim.plugin.changeSettings({ clients: [{ ...guest, readOnly: ["Work"] }, ...otherClients] });
  sim.click("Accept");
  await expect.poll(() => panel(sim).textContent).toContain("permissions that its client has now");
  expect([vault.read("Work/Plan.md"), await outcome()]).toEqual(["walrus one\n", "pending"]);
});

test("a revoked client's proposal can only be rejected", async () => {
  const { sim, vault } = await proposed();
  sim.plugin.clients.revoke("guest");
  sim.click("Accept");
  await expect.poll(() => panel(sim).textContent).toContain("can only be rejected");
  sim.click("Reject");
  await expect.poll(() => panel(sim).find(".vaultwright-proposal")).toBeNull();
  expect(vault.read("Work/Plan.md")).toBe("walrus one\n");
});

test("a conflicting proposal shows an error until it is dismissed", async () => {
  const { sim, vault, outcome } = await proposed();
  vault.write("Work/Plan.md", "rewritten\n");
  await sim.idle();
  sim.click("Accept");
  await expect.poll(() => panel(sim).textContent).toMatch(/Stale.*no longer fits/);
  expect([vault.read("Work/Plan.md"), await outcome()]).toEqual(["rewritten\n", "stale"]);
  sim.click("Dismiss");
  expect(panel(sim).find(".vaultwright-proposal")).toBeNull();
});

test("the panel undoes a client's change, and shows the reason if the undo fails", async () => {
  const { sim, vault, asGuest } = await serveTwo();
  const guest = await connect(asGuest);
  await append(guest, "first");
  await append(guest, "second");
  await guest.write("undo");
  await sim.runCommand("open-panel");
  const [secondRow, firstRow] = panel(sim).findAll(".vaultwright-call").slice(-2);
  secondRow.find("button").click();
  await expect.poll(() => secondRow.textContent).toContain("undone already");
  firstRow.find("button").click();
  await expect.poll(() => firstRow.find("button").textContent).toBe("Undone");
  expect(vault.read("Work/Plan.md")).toBe("walrus one\n");
});

test("the panel keeps only the last 200 calls", async () => {
  const { sim, client } = await appHost.serve(NOTES);
  await sim.runCommand("open-panel");
  await Promise.all(Array.from({ length: 210 }, () => client.read("Work/Plan.md")));
  await client.read("Private/Diary.md");
  await expect.poll(() => panel(sim).textContent).toContain("Private/Diary.md");
  expect(panel(sim).findAll(".vaultwright-call")).toHaveLength(200);
});

test("the diagnostic report has counts and codes, and no name, path, text or key", async () => {
  const { sim, client } = await serveTwo({ deny: ["Private"] }, { publicHosts: ["vault.example"] });
  await client.read("Work/Plan.md");
  await client.read("Work/Missing.md");
  await sim.runCommand("copy-diagnostics");
  expect(sim.clipboard).toMatch(/Server: running.*Clients: 2.*1 deny.*not_found × 1/s);
  expect(sim.clipboard).not.toMatch(/walrus|Work|Private|guest|-key|example/);
});
