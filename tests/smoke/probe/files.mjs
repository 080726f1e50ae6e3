// Checks the Vault API and its events.
import { renameSync } from "node:fs";
import { getOutcome, assertEqual, sleep, waitUntilEqual } from "./expect.mjs";

export const fileChecks = {
  async "Vault.process writes a byte-order mark and CRLF as given"({ vault, create, onDisk: diskState }) {
    const file = await create("Note.md", "\uFEFFone\r\n");
    assertEqual(diskState(file.path), "\uFEFFone\r\n");
    let observed;
    await vault.process(file, (text) => ((observed = text), "\uFEFFone\r\ntwo\r\n"));
    assertEqual([observed.replace(/^\uFEFF/, ""), diskState(file.path)], ["one\r\n", "\uFEFFone\r\ntwo\r\n"]);
    return `its callback ${observed.startsWith("\uFEFF") ? "sees" : "does not see"} the mark`;
  },

  async "Vault.process writes nothing if its callback throws"({ vault, create, onDisk: diskState }) {
    const file = await create("Note.md", "kept");
    const refuse = () => {
      throw new Error("The text has changed.");
    };
    assertEqual([await getOutcome(() => vault.process(file, refuse)), diskState(file.path)], ["refused", "kept"]);
  },

  async "Vault.read strips a byte-order mark, and readBinary keeps it"({ vault, create }) {
    const file = await create("Note.md", "\uFEFFone");
    assertEqual([await vault.read(file), (await vault.readBinary(file)).byteLength], ["one", 6]);
  },

  async "Vault.rename into a dot folder emits rename and keeps the record"({ vault, folder: directory, create }) {
    const file = await create("Note.md", "kept");
    const [path, trashed] = [file.path, `.trash/${directory}/Note.md`];
    await vault.createFolder(`.trash/${directory}`);
    const events = [];
    const subscription = vault.on("rename", (renamed, oldPath) => events.push([oldPath, renamed.path]));
    await vault.rename(file, trashed).finally(() => vault.offref(subscription));
    assertEqual(events, [[path, trashed]]);
    await sleep(500);
    return `the hidden record is ${vault.getFileByPath(trashed) ? "kept" : "dropped"} after 500 ms`;
  },

  async "reconcileInternalFile updates the index and closes the tab after a rename on disk"({
    app,
    vault,
    folder: directory,
    create,
  }) {
    const { adapter } = vault;
    const file = await create("Note.md", "kept");
    const [path, trashed] = [file.path, `.trash/${directory}/Note.md`];
    await vault.createFolder(`.trash/${directory}`);
    await app.workspace.getLeaf("tab").openFile(file);
    const renameOnDisk = async (from, to) => {
      renameSync(adapter.getFullPath(from), adapter.getFullPath(to));
      for (const changedPath of [from, to]) await adapter.reconcileInternalFile(changedPath);
      return [path, trashed].filter((candidate) => vault.getFileByPath(candidate));
    };
    assertEqual(await renameOnDisk(path, trashed), []);
    await waitUntilEqual(() => app.workspace.getLeavesOfType("markdown").some(({ view }) => view.file === file), false);
    assertEqual(await renameOnDisk(trashed, path), [path]);
  },

  async "The Vault API rejects a colon in a path, and the adapter accepts it"({ vault, folder: directory, create }) {
    assertEqual(await getOutcome(() => create("a:b.md", "")), "refused");
    // On Windows, the colon would name an alternate data stream.
    if (process.platform === "win32") return "the adapter is not checked on Windows";
    await vault.adapter.write(`${directory}/a:b.md`, "");
    assertEqual(vault.getFileByPath(`${directory}/a:b.md`)?.name, "a:b.md");
  },

  async "A write waits for the reads that were queued before it"({ vault, create }) {
    const file = await create("Note.md", "");
    let completedCount = 0;
    const reads = Array.from({ length: 50 }, () => vault.readBinary(file).then(() => completedCount++));
    await vault.adapter.write(file.path, "text");
    assertEqual(completedCount, reads.length);
  },

  async "Vault.rename touches no link and opens no dialog"({
    app,
    vault,
    folder: directory,
    create,
    onDisk: diskState,
  }) {
    const target = await create("Target.md", "");
    const source = await create("Source.md", "[[Target]]");
    await waitUntilEqual(() => Object.keys(app.metadataCache.resolvedLinks[source.path] ?? {}), [target.path]);
    // The app may be showing a dialog of its own, such as its settings.
    const getDialogs = () => [...document.querySelectorAll(".modal-container")];
    const before = getDialogs();
    const renamed = vault.rename(target, `${directory}/Moved.md`);
    await sleep(1000);
    assertEqual(getDialogs().filter((dialog) => !before.includes(dialog)).length, 0);
    await renamed;
    assertEqual([diskState(source.path), diskState(`${directory}/Moved.md`)], ["[[Target]]", ""]);
  },

  async "Vault.create makes no parent folder, and overwrites nothing"({ create, onDisk: diskState }) {
    assertEqual(await getOutcome(() => create("Missing/Note.md", "")), "refused");
    const { path } = await create("Note.md", "first");
    assertEqual([await getOutcome(() => create("Note.md", "second")), diskState(path)], ["refused", "first"]);
  },

  async "Renaming or deleting a folder gives one event for each child"({ vault, folder: directory, create }) {
    await vault.createFolder(`${directory}/Old/Inner`);
    await create("Old/Inner/Note.md", "");
    const observed = { rename: [], delete: [] };
    const listen = (name) =>
      vault.on(name, ({ path }) => path.startsWith(`${directory}/`) && observed[name].push(path));
    const subscriptions = Object.keys(observed).map(listen);
    const paths = ["New", "New/Inner", "New/Inner/Note.md"].map((path) => `${directory}/${path}`);
    try {
      await vault.rename(vault.getFolderByPath(`${directory}/Old`), paths[0]);
      await waitUntilEqual(() => observed.rename.toSorted(), paths);
      await vault.delete(vault.getFolderByPath(paths[0]), true);
      await waitUntilEqual(() => observed.delete.toSorted(), paths);
    } finally {
      for (const subscription of subscriptions) vault.offref(subscription);
    }
  },
};
