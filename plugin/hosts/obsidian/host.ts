import {
  type App,
  FileSystemAdapter,
  getLanguage,
  loadPdfJs,
  moment,
  Notice,
  type TAbstractFile,
  type TFile,
  type Vault,
} from "obsidian";
import type { Entry, ReadRequest } from "../../../pkg/vaultwright";
import { ConcurrencyLimiter } from "../../concurrency-limiter";
import type { Thread, ThreadListener, VaultHost } from "../../core/contract";
import type { Message } from "../../core/rpc";
import { createImageScaler } from "../../images/scaler";
import { startCanvasWorker } from "../../images/start-canvas-worker";
import { mapInTimeSlices } from "../../scheduler";
import { performAppAction } from "./app-actions";
import { runObsidianCli } from "../shared/obsidian-cli";
import { toObsidianPath, VaultFileSystem, createErrorEntry, shouldReadBytes } from "../shared/vault-file-system";
import { getActiveNote, mergeAndSaveEditors, saveEditors } from "./editors";
import { downloadFile } from "../shared/icloud";
import { createPdfReader } from "../shared/pdf";
import { handleRequests, type HostRequestHandlers } from "../shared/request-handlers";
import { offerReload } from "./reload-notice";
import { sleep } from "../shared/sleep";
import { StateStore } from "../shared/state-store";
import { applyVaultAction } from "./vault-actions";

/** PDF.js loads the character maps for CJK text from this URL. Missing maps are not an error. */
const PDF_CMAP_URL = "/lib/pdfjs/cmaps/";

/** The adapter has one serial queue for reads and the user's saves. This bounds the reads that a save waits for. */
const adapterReadLimiter = new ConcurrencyLimiter(4);

/**
 * Creates the host for the open vault. File contents are read through the Vault API, and the file system supplies only
 * metadata such as symlinks and eviction. Paths use Obsidian's normalization. Call it after the layout is ready, or
 * every file is reported as created.
 */
export function createObsidianHost(app: App): VaultHost {
  const { vault } = app;
  if (!(vault.adapter instanceof FileSystemAdapter)) throw new Error("This vault is not a folder on this computer.");
  const fileSystem = new VaultFileSystem(
    vault.adapter.getBasePath(),
    (path) => vault.getAbstractFileByPath(path) !== null,
  );
  /** These paths were reported to the core as changed, and it has not read them since. */
  const unreadChangedPaths = new Set<string>();
  const stateStore = new StateStore(fileSystem);
  const saveForWrite = (isAffected: (file: TFile) => boolean): Promise<void> =>
    mergeAndSaveEditors(app, isAffected, (file) => isUpToDate(file, fileSystem));
  const handlers: HostRequestHandlers = {
    activeNote: () => getActiveNote(app),
    async linkers({ path }) {
      await saveForWrite(() => true);
      return path === undefined ? [] : findLinkingNotes(app, path);
    },
    readState: ({ name }) => stateStore.readFile(name),
    listState: ({ prefix }) => stateStore.listFiles(prefix),
    sleep: ({ milliseconds }) => sleep(milliseconds),
    offerReload: ({ message }) => offerReload(message),
    app: ({ action }) => performAppAction(app, action),
    runBinary: ({ args, timeoutSeconds }) => runObsidianCli(args, timeoutSeconds),
    pdfText: createPdfReader(loadPdfJs, (request) => readEntry(vault, fileSystem, request), PDF_CMAP_URL),
    scaleImage: createImageScaler(startCanvasWorker, (request) => readEntry(vault, fileSystem, request)),
    notify: ({ message }) => void new Notice(message, 0),
    formatDate: ({ at, format }) => moment(at).format(format),
    download({ path }) {
      const diskPath = fileSystem.toDiskPath(path);
      return downloadFile(fileSystem.toAbsolutePath(diskPath), () => fileSystem.getEntry(diskPath).kind === "file");
    },
  };

  function* listDirectories(directories: string[]): Generator<Entry> {
    for (const directory of directories) yield* fileSystem.listEntries(fileSystem.toDiskPath(directory));
  }

  return {
    setup: {
      vaultName: vault.getName(),
      vaultPath: fileSystem.root,
      stateDirectory: stateStore.directory,
      configDir: vault.configDir,
      language: getLanguage(),
      inApp: true,
    },
    spawnWorker,
    list: (directories) => mapInTimeSlices(listDirectories(directories), toObsidianEntry),
    async read(requests) {
      // A save would overwrite an external change that the editor has not merged or the app has not detected.
      const unchangedPaths = requests.map(({ path }) => path).filter((path) => !unreadChangedPaths.delete(path));
      await saveEditors(app, (file) => unchangedPaths.includes(file.path) && isUpToDate(file, fileSystem));
      return Promise.all(await mapInTimeSlices(requests, (request) => readEntry(vault, fileSystem, request)));
    },
    request: (requests) => handleRequests(handlers, requests),
    async apply(steps) {
      const paths = new Set(
        steps.flatMap(({ action }) => ("from" in action ? action.from : "path" in action ? action.path : [])),
      );
      await saveForWrite((file) => paths.has(file.path));
      return stateStore.applySteps(steps, async (action) => {
        await applyVaultAction(app, fileSystem, action);
        return "bytes" in action
          ? { ...fileSystem.getEntry(fileSystem.toDiskPath(action.path)), path: action.path }
          : undefined;
      });
    },
    watch: (onChange) =>
      subscribeToVault(vault, (path) => {
        unreadChangedPaths.add(path);
        onChange(path);
      }),
  };
}

function spawnWorker(source: string, listener: ThreadListener): Thread {
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const worker = new Worker(url, { name: "Vaultwright" });
  worker.addEventListener("message", (event: MessageEvent<Message>) => listener.onMessage(event.data));
  worker.addEventListener("error", (event) => listener.onError(event.message || "its worker failed"));
  return {
    postMessage: (message, transfer) => worker.postMessage(message, transfer),
    terminate() {
      worker.terminate();
      URL.revokeObjectURL(url);
    },
  };
}

function subscribeToVault(vault: Vault, onChange: (path: string) => void): () => void {
  const reportChange = (file: TAbstractFile): void => onChange(file.path);
  const subscriptions = [
    vault.on("create", reportChange),
    vault.on("modify", reportChange),
    vault.on("delete", reportChange),
    vault.on("rename", (file, oldPath) => {
      onChange(oldPath);
      reportChange(file);
    }),
  ];
  return () => subscriptions.forEach((subscription) => vault.offref(subscription));
}

async function readEntry(vault: Vault, fileSystem: VaultFileSystem, request: ReadRequest): Promise<Entry> {
  const { path } = request;
  const exactEntry = fileSystem.getEntry(path);
  const diskEntry = exactEntry.kind === "missing" ? fileSystem.getEntry(fileSystem.toDiskPath(path)) : exactEntry;
  const entry = { ...toObsidianEntry(diskEntry), path };
  // A non-normalized path is reported as a link, or the core would index it as a second file.
  if (path !== toObsidianPath(path) && entry.kind !== "link" && entry.kind !== "missing")
    return { ...entry, kind: "link", real: toObsidianPath(path) };
  if (!shouldReadBytes(request, entry)) return entry;
  try {
    const buffer = await adapterReadLimiter.run(() => {
      const file = vault.getFileByPath(path);
      return file ? vault.readBinary(file) : vault.adapter.readBinary(diskEntry.path);
    });
    return { ...entry, bytes: new Uint8Array(buffer) };
  } catch (error) {
    return createErrorEntry(path, error);
  }
}

/** Returns the notes that link to `path` or to a file under it, according to Obsidian's metadata cache. */
async function findLinkingNotes({ metadataCache }: App, path: string): Promise<string[]> {
  const matchesPath = (target: string): boolean => target === path || target.startsWith(`${path}/`);
  const { resolvedLinks } = metadataCache;
  const selectIfLinking = (source: string): string[] =>
    Object.keys(resolvedLinks[source] ?? {}).some(matchesPath) ? [source] : [];
  return (await mapInTimeSlices(Object.keys(resolvedLinks), selectIfLinking)).flat();
}

function isUpToDate({ path, stat }: TFile, fileSystem: VaultFileSystem): boolean {
  const { stat: fileStat } = fileSystem.getEntry(fileSystem.toDiskPath(path));
  // Obsidian rounds timestamps to milliseconds.
  return fileStat?.size === stat.size && Math.abs(fileStat.modified - stat.mtime) <= 1;
}

function toObsidianEntry(entry: Entry): Entry {
  return { ...entry, path: toObsidianPath(entry.path), real: entry.real && toObsidianPath(entry.real) };
}
