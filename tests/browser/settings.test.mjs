import { expect } from "vitest";
import { test as base } from "./fixture.mjs";

const test = base.extend({
  async app({ open }, use) {
    const app = await open();
    await app.openSettings();
    await use(app);
  },
});

const click = (app, name) => app.page.getByRole("button", { name, exact: true }).click();

test.for(["light", "dark"])("the %s tab shows the URL, hides the key and fits its window", async (theme, { open }) => {
  const app = await open({ theme });
  await app.openSettings();
  await app.screenshot(`settings-${theme}`);
  expect(await app.settingRow("Server").innerText()).toContain("http://127.0.0.1:27180/mcp");
  expect(await app.page.locator(".vertical-tab-content").innerHTML()).not.toContain(await app.key());
  expect(await app.page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
});

test("the server can be stopped and auto-start disabled by keyboard", async ({ app }) => {
  for (const key of ["Tab", "Enter", "Tab", "Space"]) await app.page.keyboard.press(key);
  await expect.poll(() => app.get("pluginData")).toMatchObject({ autoStart: false });
  expect(await app.get("ports")).toEqual([]);
  expect(await app.get("statusBar")).toEqual(["MCP: stopped"]);
});

test("a port change rebinds the server, and an invalid port is rejected", async ({ app }) => {
  const row = app.settingRow("Port");
  await row.locator("input").fill("28000");
  await expect.poll(() => app.get("ports")).toEqual([28000]);
  await row.locator("input").fill("80");
  await expect.poll(() => row.innerText()).toContain("Enter a whole number");
  expect(await app.get("pluginData")).toMatchObject({ port: 28000 });
});

test("a list is edited as lines, and keeps the focus during input", async ({ app }) => {
  await app.settingRow("Public host names").locator("textarea").focus();
  await app.page.keyboard.type("a.example\nb.example\n");
  await expect.poll(() => app.get("pluginData")).toMatchObject({ publicHosts: ["a.example", "b.example"] });
  await app.openSettings();
  expect(await app.settingRow("Public host names").locator("textarea").inputValue()).toBe("a.example\nb.example");
});

test("a new key invalidates the previous key", async ({ app }) => {
  const authorization = `Bearer ${await app.key()}`;
  await click(app, "New key");
  await click(app, "Replace key");
  expect((await app.post("ping", {}, { authorization })).status).toBe(401);
  expect((await app.post("ping", {})).status).toBe(200);
});
