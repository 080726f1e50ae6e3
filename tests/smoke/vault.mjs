// Creates the vault of the smoke suite, with Vaultwright and the probe installed.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { findFreePort } from "../support/launcher.mjs";
import { LINK_RULES } from "./probe/link-rules.mjs";

export const PLUGIN_DIRECTORY = ".obsidian/plugins/vaultwright";
export const PROBE_DIRECTORY = ".obsidian/plugins/vaultwright-probe";
/** The note has a byte-order mark and CRLF line endings, which a write and its undo must preserve. */
export const NOTE = { path: "Herons.md", text: "\uFEFFHerons wade in shallow water.\r\n" };

const resolveSibling = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Returns the port on which Vaultwright will listen. */
export async function makeVault(directory) {
  const port = await findFreePort();
  const manifest = {
    ...JSON.parse(readFileSync(resolveSibling("../../manifest.json"), "utf8")),
    id: "vaultwright-probe",
    name: "Vaultwright probe",
    description: "Checks what Vaultwright assumes of the app.",
  };
  const files = {
    ...Object.fromEntries(LINK_RULES.flatMap(({ files }) => files).map((path) => [path, ""])),
    [NOTE.path]: NOTE.text,
    "page.pdf": readFileSync(resolveSibling("page.pdf")),
    ".obsidian/community-plugins.json": JSON.stringify(["vaultwright", manifest.id]),
    [`${PLUGIN_DIRECTORY}/data.json`]: JSON.stringify({ version: 1, port }),
    [`${PROBE_DIRECTORY}/manifest.json`]: JSON.stringify(manifest),
    [`${PROBE_DIRECTORY}/main.js`]: await bundleProbe(),
  };
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), contents);
  }
  execFileSync(process.execPath, [resolveSibling("../../dist/vaultwright.cjs"), "install", directory]);
  return port;
}

async function bundleProbe() {
  const options = { bundle: true, platform: "node", format: "cjs", external: ["obsidian"], write: false };
  const { outputFiles } = await build({ ...options, entryPoints: [resolveSibling("probe/main.mjs")] });
  return outputFiles[0].text;
}
