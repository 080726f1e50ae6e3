import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { startApp } from "../index.mjs";

export function createTempDirectory(files = {}) {
  const directory = mkdtempSync(join(tmpdir(), "simulated-app-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), content);
  }
  return directory;
}

/** Starts an idle app on `files`, by default without a plugin. `events` records subsequent vault events. */
export async function startTempApp(files, options) {
  const directory = createTempDirectory(files);
  const sim = await startApp(directory, { source: null, ...options });
  onTestFinished(() => sim.close());
  await sim.idle();
  const { vault, metadataCache: cache, fileManager, workspace } = sim.app;
  const events = [];
  for (const name of ["create", "modify", "delete", "rename"])
    vault.on(name, ({ path }) => events.push(`${name} ${path}`));
  const at = (path) => join(directory, path);
  const file = (path) => vault.getAbstractFileByPath(path);
  return {
    sim,
    vault,
    cache,
    fileManager,
    workspace,
    events,
    at,
    file,
    onDisk: (path) => readFileSync(at(path), "utf8"),
  };
}
