// Measures the plugin's overhead in Chromium: the duration of `onload`, the longest main-thread task during initial
// indexing and search, and the WASM heap size. Usage: `node scripts/bench/window.mjs [notes]`
import { readFileSync } from "node:fs";
import { launchChromium, openApp } from "../../tests/browser/harness.mjs";
import { sampleQueries } from "./queries.mjs";
import { resolveFromRoot } from "./root.mjs";
import { openGeneratedVault } from "./vaults/open.mjs";

const vault = openGeneratedVault(Number(process.argv[2] ?? 10_000));
const browser = await launchChromium();
// The link index of the simulated app is disabled, because its cost would be attributed to the plugin.
const app = await openApp(browser, { folder: vault.folder, pluginData: { autoStart: false }, delays: { index: 2e9 } });

const onloadMs = await app.page.evaluate(async () => {
  const { sim } = globalThis;
  sim.unloadPlugin();
  await sim.loadPlugin();
  const newPlugin = new sim.plugin.constructor(sim.app, sim.plugin.manifest);
  sim.unloadPlugin();
  const started = performance.now();
  await (sim.plugin = newPlugin).load();
  return performance.now() - started;
});

await browser.startTracing(app.page, { categories: ["toplevel", "v8", "devtools.timeline"] });
await app.page.evaluate(() => globalThis.sim.plugin.toggleServer());
await app.page.waitForFunction(() => globalThis.sim.ports.length > 0);
while ((await app.call("search_notes", { query: vault.probe })).data.indexing);
for (const { query } of sampleQueries(vault, 100, 1)) await app.call("search_notes", { query });

const tasks = getWindowTasks(JSON.parse(await browser.stopTracing()).traceEvents);
const heap = await app.page.evaluate(() => globalThis.sim.plugin.service.gateway.core.call("heapBytes"));
await browser.close();

const ms = (value) => `${value.toFixed(1)} ms`;
const longest = (time) => tasks.reduce((maximum, task) => Math.max(maximum, task[time] ?? 0), 0) / 1000;
console.log(`| Figure | ${vault.name} |
|---|---|
| \`onload\` | ${ms(onloadMs)} |
| Longest task, on the processor | ${ms(longest("tdur"))} |
| Longest task, by the clock | ${ms(longest("dur"))} |
| Tasks over 16 ms by the clock | ${tasks.filter(({ dur }) => dur > 16_000).length} of ${tasks.length} |
| WASM heap, over the vault's text | ${(heap / vault.bytes).toFixed(2)} |
| \`main.js\` | ${(readFileSync(resolveFromRoot("main.js")).length / 1e6).toFixed(2)} MB |`);

function getWindowTasks(events) {
  const threads = events.filter(({ name, args }) => name === "thread_name" && args.name === "CrRendererMain");
  const isOnWindow = (event) => threads.some(({ pid, tid }) => pid === event.pid && tid === event.tid);
  const tasks = events.filter((event) => event.name === "ThreadControllerImpl::RunTask" && isOnWindow(event));
  if (tasks.length === 0) throw new Error("Chromium's trace has no task of the window.");
  return tasks;
}
