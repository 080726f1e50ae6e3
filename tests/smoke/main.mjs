// `npm run smoke` verifies the assumptions of the simulated app in the real Obsidian.
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { collect } from "./collect.mjs";
import { formatTable } from "./results.mjs";
import { makeVault } from "./vault.mjs";

const directory = mkdtempSync(join(tmpdir(), "vaultwright-smoke-"));
const port = await makeVault(directory);
console.log(`Made a scratch vault: ${directory}

  1. In Obsidian, choose Manage vaults > Open folder as vault, and pick that folder.
  2. Trust the vault and enable its plugins.
  3. Leave the window in front, and type nothing in it.

Waiting for the probe. Ctrl+C gives up.`);

const { apiVersion, rows } = await collect(directory, port);
console.log(`\nApp version ${apiVersion} on ${process.platform}\n\n${formatTable(rows)}`);
console.log("You can now close the vault and delete its folder.");
process.exitCode = rows.every(({ passed }) => passed) ? 0 : 1;
