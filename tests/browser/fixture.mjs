import { test as base, expect } from "vitest";
import { launchChromium, openApp } from "./harness.mjs";

/**
 * Extends `test` with `open(options)`, which opens a window. Teardown closes the window and asserts that it logged no
 * error.
 */
export const test = base.extend({
  browser: [
    async ({}, use) => {
      const browser = await launchChromium();
      await use(browser);
      await browser.close();
    },
    { scope: "file" },
  ],
  async open({ browser }, use) {
    const apps = [];
    await use(async (options) => {
      apps.push(await openApp(browser, options));
      return apps.at(-1);
    });
    await Promise.all(apps.map((app) => app.close()));
    expect(apps.flatMap((app) => app.errors)).toEqual([]);
  },
});
