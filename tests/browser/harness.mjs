/**
 * Runs the built `main.js` in Chromium, inside the simulated app. Workers, WebAssembly, `Request`, timers, the
 * clipboard and the DOM are the browser's own. The disk and Node's modules are mocks, from `page/`.
 *
 *     const app = await openApp(browser, { theme: 'dark' });
 *     await app.openSettings();
 *     await app.page.getByRole('button', { name: 'Stop' }).click();
 *     await app.screenshot('stopped');
 *
 * In the page, `sim` has the handles of `../obsidian/simulation.mjs`.
 */
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { delimiter, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { chromium } from "playwright-core";

const resolveFromHere = (path) => fileURLToPath(new URL(path, import.meta.url));
const readBuilt = (name) => readFileSync(resolveFromHere(`../../${name}`), "utf8");

/** Playwright intercepts requests to this origin, so no server listens. The clipboard API requires a secure origin. */
const ORIGIN = "http://localhost";
const BLANK_PAGE = '<!doctype html><meta charset="utf-8"><title>Simulated app</title><body>';

export function launchChromium() {
  const onPath = (name) => (process.env.PATH ?? "").split(delimiter).map((directory) => join(directory, name));
  const executablePath =
    process.env.CHROMIUM ?? ["chromium", "chromium-browser", "google-chrome"].flatMap(onPath).find(existsSync);
  if (!executablePath) throw new Error("Chromium is not on PATH. Install it, or set CHROMIUM to its path.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * Opens a copy of the vault directory in a new window and waits for the server. Other options are passed to `startApp`.
 */
export async function openApp(
  browser,
  { folder: directory = resolveFromHere("../sample-vault"), theme = "light", ...options } = {},
) {
  const page = await browser.newPage({
    viewport: { width: 900, height: 720 },
    permissions: ["clipboard-read", "clipboard-write"],
  });
  const app = new BrowserApp(page);
  await page.route("**", (route) =>
    route.request().isNavigationRequest()
      ? route.fulfill({ contentType: "text/html", body: BLANK_PAGE })
      : route.abort(),
  );
  await page.goto(ORIGIN);
  await page.addStyleTag({
    content: readFileSync(resolveFromHere("page/theme.css"), "utf8") + readBuilt("styles.css"),
  });
  await page.addScriptTag({ content: await bundlePage() });
  const plugin = { source: readBuilt("main.js"), manifest: JSON.parse(readBuilt("manifest.json")) };
  await page.evaluate((input) => globalThis.startApp(input), {
    ...options,
    ...plugin,
    theme,
    files: listFiles(directory),
  });
  if (options.pluginData?.autoStart !== false) await page.waitForFunction(() => globalThis.sim.ports.length > 0);
  return app;
}

class BrowserApp {
  /** Collects the uncaught errors and `console.error` lines of the window and its workers. */
  errors = [];

  constructor(page) {
    this.page = page;
    page.on("pageerror", (error) => this.errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && this.errors.push(message.text()));
  }

  /** Returns the value of a getter of the simulation, such as `notices`. */
  get(name) {
    return this.page.evaluate((getter) => globalThis.sim[getter], name);
  }

  async key() {
    return (await this.get("secrets"))["vaultwright-key"];
  }

  /** Passes a JSON-RPC request to the plugin's HTTP handler, and returns `{ status, headers, body }`. */
  async post(method, params, headers = {}) {
    const [port] = await this.get("ports");
    const defaultHeaders = {
      host: `127.0.0.1:${port}`,
      authorization: `Bearer ${await this.key()}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
    };
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const request = { method: "POST", url: "/mcp", headers: { ...defaultHeaders, ...headers }, body };
    return this.page.evaluate(([to, sent]) => globalThis.sendRequest(to, sent), [port, request]);
  }

  /** Calls a tool, and returns the JSON block of the reply as `data` and the following block as `text`. */
  async call(name, args = {}, key = undefined) {
    const headers = key && { authorization: `Bearer ${key}` };
    const { body } = await this.post("tools/call", { name, arguments: args }, headers);
    const { result } = JSON.parse(body);
    if (!result) throw new Error(`${name} gave no result: ${body}`);
    return {
      isError: result.isError === true,
      data: JSON.parse(result.content[0].text),
      text: result.content[1]?.text,
    };
  }

  openSettings() {
    return this.page.evaluate(() => void globalThis.sim.openSettings());
  }

  settingRow(name) {
    const title = this.page.locator(".setting-item-name").and(this.page.getByText(name, { exact: true }));
    return this.page.locator(".setting-item").filter({ has: title });
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** Saves a screenshot in the directory `SCREENSHOTS`, if that environment variable is set. */
  async screenshot(name, part = this.page) {
    if (process.env.SCREENSHOTS) await part.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  }

  close() {
    return this.page.close();
  }
}

let pageScript;

async function bundlePage() {
  pageScript ??= build({ entryPoints: [resolveFromHere("page/main.mjs")], bundle: true, write: false });
  return (await pageScript).outputFiles[0].text;
}

/** Returns the base64 content of each file, keyed by vault path. */
function listFiles(directory) {
  const files = readdirSync(directory, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(
    paths.map((path) => [relative(directory, path).replaceAll(sep, "/"), readFileSync(path, "base64")]),
  );
}
