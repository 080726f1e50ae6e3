// This module applies file actions through Obsidian's Vault API. It falls back to the adapter for files that are not
// indexed yet and for paths that the Vault API rejects.
import type { App, DataAdapter } from "obsidian";
import type { FileAction } from "../../../pkg/vaultwright";
import type { VaultFileSystem } from "../shared/vault-file-system";
import {
  applyFileAction,
  checkRename,
  isPluginDataWrite,
  PreconditionError,
  replaceAtomically,
  retryWhileBusy,
} from "../shared/file-actions";

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export async function applyVaultAction({ vault }: App, fileSystem: VaultFileSystem, action: FileAction): Promise<void> {
  const { adapter } = vault;

  // The adapter cannot rename one file over another.
  if (isPluginDataWrite(action))
    return replaceAtomically(fileSystem.resolveWritePath(action.path), action.bytes, action.expected);
  if (action.kind === "rename") {
    const file = vault.getAbstractFileByPath(action.from);
    if (!file || isHiddenPath(action.from) || isHiddenPath(action.to)) return renameOnDisk(adapter, fileSystem, action);
    checkRename(fileSystem.resolveWritePath(action.from), fileSystem.resolveWritePath(action.to));
    // `FileManager.renameFile` is unsuitable: it may open a dialog, and it rewrites the YAML of linking notes.
    const { to } = action;
    return retryWhileBusy(() => (isRejectedByVault(to) ? adapter.rename(file.path, to) : vault.rename(file, to)));
  }

  const { path } = action;
  const diskPath = fileSystem.toDiskPath(path);
  const { kind } = fileSystem.getEntry(diskPath);
  if (kind === "link") throw new PreconditionError();
  switch (action.kind) {
    case "makeFolder":
      if (kind === "folder") return;
      return isRejectedByVault(path) ? adapter.mkdir(path) : void (await vault.createFolder(path));
    case "removeFolder":
      return kind === "folder" && fileSystem.listEntries(diskPath).next().done
        ? adapter.rmdir(diskPath, true)
        : undefined;
    case "create":
      if (kind !== "missing") throw new PreconditionError();
      if (isRejectedByVault(path)) return adapter.write(path, decoder.decode(action.bytes));
      return void (await vault.create(path, decoder.decode(action.bytes)));
    case "write": {
      if (kind !== "file") throw new PreconditionError();
      const file = vault.getFileByPath(path);
      const replaceText = (text: string): string => {
        verifyText(text, action.expected);
        return decoder.decode(action.bytes);
      };
      return void (await (file ? vault.process(file, replaceText) : adapter.process(diskPath, replaceText)));
    }
    case "delete":
      if (action.expected) verifyText(kind === "file" ? await adapter.read(diskPath) : undefined, action.expected);
      return kind === "file" ? adapter.remove(diskPath) : undefined;
  }
}

/**
 * Renames a path that has no record in the app's index before or after, such as one in `.trash`. The app's own rename
 * would keep the record and its tab under the hidden path, and would not index a restored file.
 *
 * `reconcileInternalFile` is not in the public API. Without it, the app's watcher updates the index after about 100 ms.
 */
async function renameOnDisk(
  adapter: DataAdapter & { reconcileInternalFile?(path: string): Promise<void> },
  fileSystem: VaultFileSystem,
  action: Extract<FileAction, { kind: "rename" }>,
): Promise<void> {
  await applyFileAction(action, (path) => fileSystem.resolveWritePath(path));
  for (const path of [action.from, action.to]) await adapter.reconcileInternalFile?.(path);
}

function isHiddenPath(path: string): boolean {
  return path.startsWith(".") || path.includes("/.");
}

/** The Vault API rejects a colon in a new path on every system, although it indexes existing files that have one. */
function isRejectedByVault(path: string): boolean {
  return path.includes(":");
}

/**
 * Throws a `PreconditionError` if `text` differs from `expected`. It ignores a byte-order mark, which Obsidian may
 * strip.
 */
function verifyText(text: string | undefined, expected: Uint8Array | undefined): void {
  const stripBom = (content?: string): string | undefined => content?.replace(/^\uFEFF/, "");
  if (expected && stripBom(text) !== stripBom(decoder.decode(expected))) throw new PreconditionError();
}
