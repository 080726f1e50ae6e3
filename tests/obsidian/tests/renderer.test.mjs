import { expect, test } from "vitest";
import { startTempApp } from "./scratch.mjs";

/** Runs `onload` as a plugin's own code, with the plugin's globals. Returns the app and what `onload` returned. */
async function inPlugin(onload, files = {}, options = {}) {
  const source = `module.exports = class extends require('obsidian').Plugin {
    async onload() { this.result = await (async () => { ${onload} })(); }
  }`;
  const { sim } = await startTempApp(files, { source, ...options });
  return { sim, result: sim.plugin.result };
}

test("a plugin gets a create event for every file at startup, but none when enabled later", async () => {
  const listen = `const paths = []; this.registerEvent(this.app.vault.on('create', (file) => paths.push(file.path))); return paths;`;
  const { sim, result } = await inPlugin(listen, { "A/b.md": "" });
  expect(result).toEqual(["A", "A/b.md"]);
  await sim.reloadPlugin();
  expect(sim.plugin.result).toEqual([]);
});

test("timers are numbers", async () => {
  const { result } = await inPlugin(
    "return [setTimeout, window.setInterval, globalThis.setTimeout].map((set) => typeof set(() => {}, 9));",
  );
  expect(result).toEqual(["number", "number", "number"]);
});

test("Request drops Host and Origin", async () => {
  const { result } = await inPlugin(
    `return new Request('http://127.0.0.1/', { headers: { host: 'a', origin: 'b', authorization: 'c' } });`,
  );
  expect([...result.headers.keys()]).toEqual(["authorization"]);
});

test("worker_threads creates no workers, and packages cannot be required", async () => {
  await expect(inPlugin(`new (require('node:worker_threads').Worker)('', { eval: true });`)).rejects.toThrow(
    "does not support",
  );
  await expect(inPlugin(`require('yaml');`)).rejects.toThrow("Cannot find module");
});

test("a Blob worker has Node's globals, and keeps running after an uncaught error", async () => {
  const script =
    "self.onmessage = ({ data }) => postMessage([data.word.length, typeof process, typeof require, typeof Buffer]);";
  const { result } = await inPlugin(`
    const worker = new Worker(URL.createObjectURL(new Blob([${JSON.stringify(script)}])));
    const seen = [];
    worker.onerror = (event) => seen.push(event.message);
    worker.addEventListener('message', (event) => seen.push(event.data));
    for (const message of [{}, { word: 'two' }]) worker.postMessage(message);
    return seen;`);
  await expect.poll(() => result).toHaveLength(2);
  expect(result).toContainEqual(expect.stringMatching(/^Uncaught TypeError/));
  expect(result).toContainEqual([3, "object", "function", "function"]);
});

test("on a case-insensitive disk, the plugin's fs is consistent with the app", async () => {
  const resolve = `return require('node:fs').realpathSync.native(this.app.vault.adapter.getBasePath() + '/a/NOTE.md');`;
  expect((await inPlugin(resolve, { "A/Note.md": "" }, { caseInsensitive: true })).result).toMatch(/\/A\/Note\.md$/);
});

test("two apps share neither language, notices nor clipboard", async () => {
  const addCommand = `const { Notice, moment } = require('obsidian');
    const month = () => moment('2028-03-06').format('MMMM');
    this.addCommand({ id: 'month', name: 'Month', callback: () => new Notice(month()) && navigator.clipboard.writeText(month()) });`;
  const sims = [(await inPlugin(addCommand, {}, { language: "de" })).sim, (await inPlugin(addCommand)).sim];
  for (const sim of sims) await sim.runCommand("Month");
  expect(sims.map((sim) => [...sim.notices, sim.clipboard])).toEqual([
    ["März", "März"],
    ["March", "March"],
  ]);
});

test("a settings control validates before it saves", async () => {
  const { sim } = await inPlugin(`
    this.settings = { size: 5, tone: 'b' };
    const tab = new (require('obsidian').PluginSettingTab)(this.app, this);
    tab.getSettingDefinitions = () => [
      { name: 'Size', control: { type: 'number', key: 'size', validate: (size) => (size > 9 ? 'Too large' : '') } },
      { name: 'Tone', control: { type: 'dropdown', key: 'tone', options: { a: 'A', b: 'B' } } },
    ];
    this.addSettingTab(tab);`);
  sim.openSettings();
  expect(sim.settingRow("Tone").find("select").value).toBe("b");
  for (const typedText of ["7", "70"]) sim.fillSetting("Size", typedText);
  await expect.poll(() => sim.settingRow("Size").textContent).toContain("Too large");
  expect(sim.pluginData.size).toBe(7);
});
