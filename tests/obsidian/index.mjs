/**
 * Simulates Obsidian and runs the built `main.js` on a real directory, in this process.
 *
 *     const sim = await startApp(folder, { pluginData: { version: 1, port: 27190, autoStart: true } });
 *     await sim.open('Inbox/Idea.md');
 *     sim.type('not saved yet');
 *     await sim.runCommand('Copy server URL');
 *     await sim.close();
 *
 * `simulation.mjs` documents the handles. Everything outside `node/` also runs in a browser.
 */
import { readFile } from "node:fs/promises";
import { FolderDisk } from "./node/folder-disk.mjs";
import { createRenderer } from "./node/renderer.mjs";
import { Simulation } from "./simulation.mjs";

const repository = new URL("../../", import.meta.url);

/**
 * Resolves once the layout is ready. The link cache may still be indexing, and the plugin starting its server.
 *
 * @param {string} directory The vault. The app itself writes nothing to it.
 * @param {object} [options]
 * @param {string | null} [options.source] The plugin's code: the built `main.js` by default, null for no plugin.
 * @param {object} [options.pluginData] The plugin's `data.json`. Like the next two, it is kept in memory.
 * @param {Record<string, string>} [options.secrets]
 * @param {Record<string, unknown>} [options.localStorage]
 * @param {object} [options.config] Overrides the vault's `app.json`, such as `{ alwaysUpdateLinks: true }`.
 * @param {string} [options.configDir] `.obsidian` by default.
 * @param {string} [options.language] `en` by default.
 * @param {boolean} [options.caseInsensitive] Makes the disk ignore letter case and Unicode form, as on macOS.
 * @param {"stored-case" | "given-case" | "unsupported"} [options.nativeRealpath] What `realpathSync.native` does on a
 *   `caseInsensitive` disk: as on macOS (default), on a Linux exFAT mount, or on a Windows drive of rclone.
 * @param {{ index?: number, watch?: number, save?: number }} [options.delays] In milliseconds: before a changed
 *   note is indexed (50), an external change is detected (100) and an editor saves (2,000).
 * @returns {Promise<Simulation>}
 */
export async function startApp(directory, options = {}) {
  const read = (name) => readFile(new URL(name, repository), "utf8");
  const disk = new FolderDisk(directory, options);
  return Simulation.start({
    ...options,
    source: options.source === undefined ? await read("main.js") : options.source,
    manifest: JSON.parse(await read("manifest.json")),
    disk,
    renderer: createRenderer(disk),
  });
}
