import { readFileSync } from "node:fs";
import { strFromU8, unzipSync } from "fflate";
import { describe, expect } from "vitest";
import { test } from "./fixture.mjs";

const NOTE = "Projects/Garden.md";
const TEXT = "# Garden\n\n## Spring\n- [ ] Order seeds\n- [ ] Sow tomatoes in May\n- [ ] Mend the fence\n";

const button = (app, name) => app.page.getByRole("button", { name, exact: true }).last();
const run = (app, command) => app.page.evaluate((id) => globalThis.sim.runCommand(id), command);
const addClient = (app, name, access) =>
  app.page.evaluate(
    (input) => {
      const { clients } = globalThis.sim.plugin;
      return clients.getOrCreateKey(clients.add(...input).id);
    },
    [name, access],
  );

async function press(app, ...keys) {
  for (const key of keys) await app.page.keyboard.press(key);
}

/** Fails if the Tab key never focuses the element. */
async function tabTo(app, target) {
  await target.waitFor();
  for (let step = 0; step < 60; step++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await press(app, "Tab");
  }
  throw new Error(`The keyboard cannot reach ${target}`);
}

async function activate(app, target) {
  await tabTo(app, target);
  await press(app, "Enter");
}

describe.each(["light", "dark"])("by keyboard, in the %s theme", (theme) => {
  test("the first call of a connected client is displayed", async ({ open }) => {
    const app = await open({ theme });
    await run(app, "connect-client");
    await press(app, "Tab", "Tab", "ArrowDown");
    await app.screenshot(`choose-${theme}`);
    await press(app, "Tab", "Enter", "Enter");
    await expect.poll(() => app.clipboard()).toMatch(/^claude mcp add .*127\.0\.0\.1:27180/);
    const [, key] = /Bearer (\w{64})/.exec(await app.clipboard());
    expect((await app.get("pluginData")).clients[1]).toMatchObject({ name: "Claude Code", access: "write" });
    expect(await app.page.content()).not.toContain(key);
    expect(await app.page.getByRole("status").innerText()).toContain("Waiting");
    await app.post("ping", {}, { authorization: `Bearer ${key}` });
    expect(await app.page.getByRole("status").innerText()).toContain("has made its first call");
    await app.screenshot(`connect-${theme}`, app.page.getByRole("dialog"));
    await press(app, "Escape");
    expect(await app.get("dialogs")).toEqual([]);
  });

  test("a client is restricted and then revoked", async ({ open }) => {
    const app = await open({ theme });
    await app.call("create_note", { path: NOTE, content: TEXT });
    const key = await addClient(app, "Cursor", "write");
    await app.openSettings();
    await activate(app, button(app, "Edit"));
    await tabTo(app, app.page.getByLabel("May not see"));
    await app.page.keyboard.type("Projects\nJournal");
    await tabTo(app, app.page.getByLabel("Calls a minute"));
    await app.screenshot(`editor-${theme}`);
    await press(app, "x", "Tab", "Enter");
    expect(await app.page.getByRole("dialog").innerText()).toContain("Enter a whole number");
    await press(app, "Shift+Tab", "9", "0", "Tab", "Enter");
    expect((await app.get("pluginData")).clients[1]).toMatchObject({ deny: ["Projects", "Journal"], rateLimit: 90 });
    expect((await app.call("read_note", { path: NOTE }, key)).data.error).toBe("not_found");
    expect(await app.settingRow("Cursor").innerText()).toContain("2 folder rules");
    await app.screenshot(`clients-${theme}`);

    await activate(app, button(app, "Revoke"));
    await activate(app, app.page.getByRole("dialog").getByRole("button", { name: "Revoke" }));
    expect((await app.post("ping", {}, { authorization: `Bearer ${key}` })).status).toBe(401);
  });

  test("the status bar opens the panel, where a proposal is accepted and undone", async ({ open }) => {
    const app = await open({ theme });
    const [writer, proposer] = [
      await addClient(app, "Claude Code", "write"),
      await addClient(app, "Cursor", "propose"),
    ];
    await app.call("create_note", { path: NOTE, content: TEXT }, writer);
    await app.call("read_note", { path: "Projects/Orchard.md" }, writer);
    await app.call("search_notes", { query: "tomatoes" }, proposer);
    const edit = { old_text: "Sow tomatoes in May", new_text: "Sow tomatoes indoors in March\n- [ ] Plant out in May" };
    await app.call("edit_note", { path: NOTE, ...edit }, proposer);
    await activate(app, app.page.getByRole("button", { name: /1 proposal$/ }));
    await button(app, "Accept").waitFor();
    await app.screenshot(`panel-${theme}`, app.page.locator(".vaultwright-panel"));

    const readText = async () => (await app.call("read_note", { path: NOTE })).text;
    await activate(app, button(app, "Accept"));
    await expect.poll(readText).toContain("indoors in March");
    await activate(app, app.page.locator("h5:text('Cursor') + ul button"));
    await expect.poll(readText).toBe(TEXT);
  });
});

test("markup in a proposal or a call is shown as text", async ({ open }) => {
  const app = await open();
  const markup = '<img src="x"><b>bold</b>';
  const key = await addClient(app, markup, "propose");
  await app.call("search_notes", { query: markup }, key);
  await app.call("create_note", { path: NOTE, content: markup }, key);
  await run(app, "open-panel");
  const panel = app.page.locator(".vaultwright-panel");
  expect(await panel.locator(".vaultwright-diff-added").innerText()).toBe(`+ ${markup}`);
  expect(await panel.locator("img, b").count()).toBe(0);
});

test("Claude Desktop gets a bundle that has the URL and no key", async ({ open }) => {
  const app = await open();
  await run(app, "connect-client");
  await app.page.getByLabel("Client").selectOption("Claude Desktop");
  await button(app, "Create key").click();
  const [download] = await Promise.all([app.page.waitForEvent("download"), button(app, "Save bundle").click()]);
  await button(app, "Copy key").click();
  await expect.poll(() => app.clipboard()).toMatch(/^\w{64}$/);
  const contents = Object.values(unzipSync(readFileSync(await download.path()))).map((bytes) => strFromU8(bytes));
  expect(download.suggestedFilename()).toMatch(/\.mcpb$/);
  expect(contents[0]).toContain("http://127.0.0.1:27180/mcp");
  expect(contents[1]).toContain("VAULTWRIGHT_KEY");
  expect(contents.join()).not.toContain(await app.clipboard());
});

test("an install link contains the new key", async ({ open }) => {
  const app = await open();
  await app.page.evaluate(() => void (window.open = (url) => (globalThis.opened = url)));
  await run(app, "connect-client");
  await app.page.getByLabel("Client").selectOption("VS Code");
  await button(app, "Create key").click();
  await button(app, "Open install link").click();
  const link = decodeURIComponent(await app.page.evaluate(() => globalThis.opened));
  const { headers } = JSON.parse(link.replace("vscode:mcp/install?", ""));
  expect((await app.post("ping", {}, { authorization: headers.Authorization })).status).toBe(200);
});
