// Runs the smoke suite against the simulated app. This tests the suite itself, not the real app.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { FolderDisk } from "../obsidian/node/folder-disk.mjs";
import { createRenderer } from "../obsidian/node/renderer.mjs";
import { Simulation } from "../obsidian/simulation.mjs";
import { collect } from "./collect.mjs";
import { makeVault, PLUGIN_DIRECTORY, PROBE_DIRECTORY } from "./vault.mjs";

/** Loads both plugins from the files in the vault. `patchApp` modifies the app before the probe starts. */
async function smoke(patchApp) {
  const tempDirectory = mkdtempSync(join(tmpdir(), "vaultwright-"));
  onTestFinished(() => rmSync(tempDirectory, { recursive: true }));
  vi.stubEnv("VAULTWRIGHT_HOME", join(tempDirectory, "state"));
  const directory = join(tempDirectory, "vault");
  const port = await makeVault(directory);
  const read = (...names) => readFileSync(join(directory, ...names), "utf8");

  const disk = new FolderDisk(directory, {});
  const renderer = createRenderer(disk);
  const sim = await Simulation.start({
    disk,
    renderer,
    source: read(PLUGIN_DIRECTORY, "main.js"),
    manifest: JSON.parse(read(PLUGIN_DIRECTORY, "manifest.json")),
    pluginData: JSON.parse(read(PLUGIN_DIRECTORY, "data.json")),
  });
  onTestFinished(() => sim.close());
  patchApp?.(sim);
  const Probe = renderer.evaluate(read(PROBE_DIRECTORY, "main.js"), sim.obsidian).default;
  new Probe(sim.app, { ...JSON.parse(read(PROBE_DIRECTORY, "manifest.json")), dir: PROBE_DIRECTORY }).load();
  return (await collect(directory, port)).rows;
}

const failures = (rows) => rows.filter(({ passed }) => !passed);

test("every check passes in the simulated app", async () => {
  const rows = await smoke();
  expect(failures(rows)).toEqual([]);
  expect(rows).toHaveLength(33);
});

test("an app with different behavior fails only the corresponding checks", async () => {
  const rows = await smoke(({ app: { vault, fileManager, workspace }, window }) => {
    window.Request = Request;
    vault.read = (file) => vault.adapter.read(file.path);
    const rename = vault.rename.bind(vault);
    vault.rename = (file, to) => {
      if (file.name !== "Target.md") return rename(file, to);
      vault.rename = rename;
      return fileManager.renameFile(file, to);
    };
    workspace.on("editor-change", (_, view) => (view.dirty = false));
  });
  expect(failures(rows).map(({ name }) => name)).toEqual([
    "Request drops Host and Origin",
    "Vault.read strips a byte-order mark, and readBinary keeps it",
    "Vault.rename touches no link and opens no dialog",
    "An unsaved view does not have dirty set to false",
  ]);
});
