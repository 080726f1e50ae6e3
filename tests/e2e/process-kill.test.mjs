import { describe, expect, test } from "vitest";
import { appHost, appProcess, TempDirectory, folderHost } from "./harness/index.mjs";

const LINKING = 1500;
const MOVE = { path: "Hub.md", to: "Moved/Centre.md" };

/** Kills the process when it opens the 700th note for writing. In the app, opening has already truncated the note. */
const KILL_HALF_WAY = `
  const fs = require("node:fs");
  const { openSync, promises: { writeFile } } = fs;
  let count = 0;
  const opening = (path, flags) => {
    if (!String(path).endsWith(".md") || ++count < 700) return;
    openSync(path, flags);
    process.kill(process.pid, "SIGKILL");
  };
  fs.openSync = (path, flags, mode) => (flags & fs.constants.O_RDWR && opening(path, flags), openSync(path, flags, mode));
  fs.promises.writeFile = (path, bytes, options) => (opening(path, options.flag), writeFile(path, bytes, options));
`;

describe.each([
  { name: folderHost.name, doomed: folderHost, host: folderHost },
  { name: appHost.name, doomed: appProcess, host: appHost },
])("$name, killed in the middle of a 1,500-file move", { timeout: 120_000 }, ({ doomed: killedHost, host }) => {
  async function killDuringWrite() {
    const notes = Array.from({ length: LINKING }, (_, index) => [`Notes/${index}.md`, `${index}: [[Hub]]\r\n`]);
    const vault = new TempDirectory({ "Hub.md": "hub", ...Object.fromEntries(notes) });
    const before = vault.snapshot();
    const { client, finished } = await killedHost.serve(vault, { preload: KILL_HALF_WAY });
    await expect(client.write("move_note", MOVE)).rejects.toThrow();
    expect(await finished).toMatchObject({ signal: "SIGKILL" });
    const rewritten = findRewrittenNotes(vault);
    expect(rewritten).toHaveLength(699);
    return { vault, before, rewritten };
  }

  const findRewrittenNotes = (vault) =>
    Object.entries(vault.snapshot()).flatMap(([path, text]) => (text?.includes("[[Centre]]") ? [path] : []));

  test("the next start rolls back the change, which can then be retried", async () => {
    const { vault, before } = await killDuringWrite();
    const { client } = await host.serve(vault);
    expect(vault.snapshot()).toEqual(before);
    expect(await client.find("Centre")).toEqual([]);
    expect(await client.write("move_note", MOVE)).toMatchObject({ links_updated: LINKING });
    expect(findRewrittenNotes(vault)).toHaveLength(LINKING);
  });

  test("a note that the user modified before recovery is preserved and reported", async () => {
    const { vault, before, rewritten } = await killDuringWrite();
    const [path] = rewritten;
    const changed = `${vault.read(path)}my own line\r\n`;
    vault.write(path, changed);
    const { client, getNotices } = await host.serve(vault);
    expect(vault.snapshot()).toEqual({ ...before, [path]: changed });
    await expect.poll(getNotices).toContain(path);
    expect(await client.call("vault_overview")).toMatchObject({ problems: [expect.stringContaining(path)] });
  });
});
