// This plugin runs every check once and writes a report to its own directory.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { apiVersion, Notice, Plugin } from "obsidian";
import { createResultRow } from "../results.mjs";
import { editorChecks } from "./editors.mjs";
import { fileChecks } from "./files.mjs";
import { linkChecks } from "./links.mjs";
import { rendererChecks } from "./renderer.mjs";

const CHECKS = { ...rendererChecks, ...fileChecks, ...linkChecks, ...editorChecks };

export default class Probe extends Plugin {
  onload() {
    this.app.workspace.onLayoutReady(() => void this.run());
  }

  async run() {
    const [rows, started] = [[], Date.now()];
    for (const [name, check] of Object.entries(CHECKS)) {
      rows.push(
        await createResultRow(name, async () => check(await this.contextIn(`Probe ${started}-${rows.length}`))),
      );
    }
    const key = this.app.secretStorage?.getSecret("vaultwright-key");
    const report = this.app.vault.adapter.getFullPath(`${this.manifest.dir}/report.json`);
    writeFileSync(`${report}.tmp`, JSON.stringify({ apiVersion, key, rows }));
    renameSync(`${report}.tmp`, report);
    new Notice("The probe is done. Its results are in the terminal.", 0);
  }

  /** Each check gets a separate directory and a function that reads the disk without the app. */
  async contextIn(directory) {
    const { app } = this;
    const { vault } = app;
    await vault.createFolder(directory);
    const create = (name, text) => vault.create(`${directory}/${name}`, text);
    const readFromDisk = (path) => {
      const file = vault.adapter.getFullPath(path);
      return existsSync(file) ? readFileSync(file, "utf8") : null;
    };
    return { app, vault, folder: directory, create, onDisk: readFromDisk };
  }
}
