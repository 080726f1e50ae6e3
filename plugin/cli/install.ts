import { copyFileSync, existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { id } from "../../manifest.json";
import type { Options } from "./options";

const PLUGIN_FILES = ["main.js", "manifest.json", "styles.css"];

/** Copies the plugin's files into `vaultPath`. It does not enable the plugin or change existing settings. */
export function installPlugin(vaultPath: string, { configDir }: Options): void {
  const pluginDirectory = resolve(vaultPath, configDir, "plugins", id);
  if (!existsSync(resolve(vaultPath, configDir)))
    console.error(`${vaultPath} has no ${configDir} yet. Is it the vault itself?`);
  mkdirSync(pluginDirectory, { recursive: true });
  // This code runs as dist/vaultwright.cjs, and the plugin's files are in the parent directory.
  for (const name of PLUGIN_FILES) copyFileSync(join(__dirname, "..", name), join(pluginDirectory, name));
  process.stdout.write(`Copied Vaultwright to ${pluginDirectory}

To switch it on:
  1. Open this vault in Obsidian 1.13 or later, or restart Obsidian if it is open.
  2. Under Settings > Community plugins, turn on community plugins, then Vaultwright.
  3. Open Settings > Vaultwright > Connect a client.
`);
}
