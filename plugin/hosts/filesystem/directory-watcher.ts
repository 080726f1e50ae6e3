import { watch } from "node:fs";
import { sep } from "node:path";
import { clearInterval, setImmediate, setInterval } from "node:timers";
import { getErrorMessage } from "../../errors";
import { joinVaultPath, type VaultFileSystem } from "../shared/vault-file-system";
import { resolvePlaceholderName } from "../shared/icloud";

const POLL_INTERVAL_MS = 2000;
/** This threshold is well below the 16,384 events that Linux queues by default. */
const MIN_OVERFLOW_EVENTS = 4000;

interface WatchHandle {
  close(): void;
}

/** Windows cannot rename a directory while a subdirectory is watched, so it uses one native recursive watch. */
const USES_RECURSIVE_WATCH = process.platform === "win32";

/**
 * Watches the directories that the core has listed. Except on Windows each has its own watch, since a recursive watch
 * would include hidden directories such as `.git`.
 */
export class DirectoryWatcher {
  private readonly watches = new Map<string, WatchHandle>();
  /** Maps each watched path to the inode and creation time that its directory had when the watch was opened. */
  private readonly identities = new Map<string, string>();
  private isPolling = false;
  /** Counts the events in the current iteration of the event loop. */
  private burstEventCount = 0;

  constructor(
    private readonly fileSystem: VaultFileSystem,
    private readonly onChange: (path: string) => void,
  ) {}

  /** Watches `directory`, and replaces a watch on a previous directory at the same path. */
  watchDirectory(directory: string): void {
    const { kind, stat: fileStat } = this.fileSystem.getEntry(directory);
    const identity = `${fileStat?.inode}-${fileStat?.created}`;
    const previousHandle = this.watches.get(directory);
    if (kind !== "folder" || (previousHandle && this.identities.get(directory) === identity)) return;
    this.identities.set(directory, identity);
    this.watches.set(directory, this.openWatch(directory));
    previousHandle?.close();
  }

  close(): void {
    for (const handle of this.watches.values()) handle.close();
    this.watches.clear();
  }

  private openWatch(directory: string): WatchHandle {
    if (USES_RECURSIVE_WATCH && directory !== "" && !this.isPolling) return { close: () => undefined };
    try {
      return watch(this.fileSystem.toAbsolutePath(directory), { recursive: USES_RECURSIVE_WATCH }, (event, name) => {
        this.countEvent();
        if (name === null) return this.reportChange(directory);
        const segments = name.split(sep);
        const parent = segments.slice(0, -1).reduce(joinVaultPath, directory);
        const path = joinVaultPath(parent, resolvePlaceholderName(segments.at(-1) ?? ""));
        // Windows also emits a redundant `change` event for the parent directory of each changed file.
        if (this.watches.has(parent) && (event === "rename" || !this.watches.has(path))) this.reportChange(path);
      }).on("error", () => {
        this.identities.delete(directory);
        this.reportChange(directory);
      });
    } catch (error) {
      if (!this.isPolling) {
        console.error(
          `Cannot watch a folder (${getErrorMessage(error)}). Such folders are polled, so changes show later.`,
        );
      }
      this.isPolling = true;
      return this.startPolling(directory);
    }
  }

  /** Node does not report an overflow of the system's event queue, so a large burst leads to a rescan. */
  private countEvent(): void {
    if (this.burstEventCount++ > 0) return;
    setImmediate(() => {
      if (this.burstEventCount >= MIN_OVERFLOW_EVENTS) this.onChange("");
      this.burstEventCount = 0;
    });
  }

  private startPolling(directory: string): WatchHandle {
    let previous = this.takeSnapshot(directory);
    const timer = setInterval(() => {
      const current = this.takeSnapshot(directory);
      for (const path of new Set([...previous.keys(), ...current.keys()])) {
        if (previous.get(path) !== current.get(path)) this.reportChange(path);
      }
      previous = current;
    }, POLL_INTERVAL_MS);
    return { close: () => clearInterval(timer) };
  }

  private takeSnapshot(directory: string): Map<string, string> {
    const entries = [...this.fileSystem.listEntries(directory)];
    return new Map(entries.map((entry) => [entry.path, entry.kind === "folder" ? "folder" : JSON.stringify(entry)]));
  }

  private reportChange(path: string): void {
    if (this.watches.has(path)) this.closeStaleWatches(path);
    this.onChange(path);
  }

  private closeStaleWatches(rootPath: string): void {
    for (const [directory, handle] of this.watches) {
      if (rootPath !== "" && !`${directory}/`.startsWith(`${rootPath}/`)) continue;
      // A directory that is deleted and created again can get the same inode and time.
      this.identities.delete(directory);
      if (this.fileSystem.isDirectory(directory)) continue;
      handle.close();
      this.watches.delete(directory);
    }
  }
}
