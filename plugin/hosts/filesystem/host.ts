import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { basename } from "node:path";
import { setImmediate as nextIteration } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import type { FileAction, Entry, ReadRequest } from "../../../pkg/vaultwright";
import type { Thread, ThreadListener, VaultHost } from "../../core/contract";
import type { Message } from "../../core/rpc";
import { getErrorMessage } from "../../errors";
import { createImageScaler } from "../../images/scaler";
import { startWasmWorker } from "../../images/start-wasm-worker";
import { runObsidianCli } from "../shared/obsidian-cli";
import { type VaultFileSystem, createErrorEntry, toFileStat, shouldReadBytes } from "../shared/vault-file-system";
import { applyFileAction, isPluginDataWrite, replaceAtomically } from "../shared/file-actions";
import { DirectoryWatcher } from "./directory-watcher";
import { downloadFile } from "../shared/icloud";
import { createPdfReader } from "../shared/pdf";
import { handleRequests, type HostRequestHandlers } from "../shared/request-handlers";
import { sleep } from "../shared/sleep";
import { StateStore } from "../shared/state-store";

/** Maps Obsidian's language codes to moment's locale names where they differ. */
const MOMENT_LOCALES: Record<string, string> = { zh: "zh-cn", no: "nb" };

/**
 * Creates the host for a plain directory. It uses synchronous `fs` calls, which are several times faster for small
 * files.
 */
export function createFileSystemHost(
  fileSystem: VaultFileSystem,
  { configDir, language }: { configDir: string; language: string },
): VaultHost {
  let watcher: DirectoryWatcher | undefined;
  const stateStore = new StateStore(fileSystem);
  const handlers: HostRequestHandlers = {
    activeNote: () => null,
    // The watcher delivers its queued events within two iterations of the event loop.
    linkers: () => nextIteration().then(() => nextIteration([])),
    readState: ({ name }) => stateStore.readFile(name),
    listState: ({ prefix }) => stateStore.listFiles(prefix),
    sleep: ({ milliseconds }) => sleep(milliseconds),
    offerReload: () => undefined,
    app: () => null,
    runBinary: ({ args, timeoutSeconds }) => runObsidianCli(args, timeoutSeconds),
    pdfText: createPdfReader(
      () => import("./pdf-library"),
      (request) => readEntry(fileSystem, request),
    ),
    scaleImage: createImageScaler(startWasmWorker, (request) => readEntry(fileSystem, request)),
    notify: ({ message }) => console.error(message),
    download: ({ path }) =>
      downloadFile(fileSystem.toAbsolutePath(path), () => fileSystem.getEntry(path).kind === "file"),
    async formatDate({ at, format }) {
      const { default: moment } = await import("moment/min/moment-with-locales.js");
      return moment(at)
        .locale(MOMENT_LOCALES[language] ?? language)
        .format(format);
    },
  };

  function listDirectory(directory: string): Entry[] {
    // The watch starts before the listing, so that no change between the two is missed.
    watcher?.watchDirectory(directory);
    return [...fileSystem.listEntries(directory)];
  }

  return {
    setup: {
      vaultName: basename(fileSystem.root),
      vaultPath: fileSystem.root,
      stateDirectory: stateStore.directory,
      configDir,
      language,
      inApp: false,
    },
    spawnWorker,
    list: async (directories) => directories.flatMap(listDirectory),
    read: async (requests) => requests.map((request) => readEntry(fileSystem, request)),
    request: (requests) => handleRequests(handlers, requests),
    apply: (steps) => stateStore.applySteps(steps, (action) => applyAction(fileSystem, action)),
    watch(onChange) {
      watcher = new DirectoryWatcher(fileSystem, onChange);
      return () => watcher?.close();
    },
  };
}

function spawnWorker(source: string, listener: ThreadListener): Thread {
  const worker = new Worker(`globalThis.self = require("node:worker_threads").parentPort;\n${source}`, { eval: true });
  worker.on("message", (message: Message) => listener.onMessage(message));
  // The `error` event can precede the worker's last messages, which name the file being parsed. The `exit` event
  // cannot.
  let reason = "its thread ended";
  worker.on("error", (error) => (reason = getErrorMessage(error)));
  worker.on("exit", () => listener.onError(reason));
  return {
    postMessage: (message, transfer) => worker.postMessage(message, transfer),
    terminate: () => void worker.terminate(),
  };
}

async function applyAction(fileSystem: VaultFileSystem, action: FileAction): Promise<Entry | undefined> {
  if (isPluginDataWrite(action))
    return replaceAtomically(fileSystem.resolveWritePath(action.path), action.bytes, action.expected);
  const stats = await applyFileAction(action, (path) => fileSystem.resolveWritePath(path));
  return stats && "path" in action ? { path: action.path, kind: "file", stat: toFileStat(stats) } : undefined;
}

function readEntry(fileSystem: VaultFileSystem, request: ReadRequest): Entry {
  const entry = fileSystem.getEntry(request.path);
  if (!shouldReadBytes(request, entry)) return entry;
  let descriptor: number | undefined;
  try {
    // The flags and the second stat detect a symlink or FIFO that has replaced the file since the first stat.
    descriptor = openSync(
      fileSystem.toAbsolutePath(entry.path),
      constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK,
    );
    const stats = fstatSync(descriptor);
    const openedEntry: Entry = {
      path: entry.path,
      kind: stats.isFile() ? "file" : "missing",
      stat: toFileStat(stats),
    };
    return shouldReadBytes(request, openedEntry)
      ? { ...openedEntry, bytes: readBytes(descriptor, stats.size) }
      : openedEntry;
  } catch (error) {
    return createErrorEntry(entry.path, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Reads into a new buffer. `readFileSync` uses a pooled buffer for small files, which cannot be transferred. */
function readBytes(descriptor: number, size: number): Uint8Array {
  const bytes = new Uint8Array(size);
  let offset = 0;
  while (offset < size) {
    const byteCount = readSync(descriptor, bytes, offset, size - offset, offset);
    if (byteCount === 0) break;
    offset += byteCount;
  }
  return bytes.subarray(0, offset);
}
