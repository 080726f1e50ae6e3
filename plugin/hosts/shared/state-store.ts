import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { FileAction, Entry, ApplyResult, Step } from "../../../pkg/vaultwright";
import { getErrorCode, getErrorMessage } from "../../errors";
import { mapInTimeSlices, TimeSlice } from "../../scheduler";
import type { VaultFileSystem } from "./vault-file-system";
import { applyFileAction, PreconditionError, renameWithRetry, verifyEntry } from "./file-actions";
import { flushPaths } from "./flush";
import { VaultLock } from "./lock";
import { getStateDirectory } from "./state-directory";

/** Applies `action` in the vault and returns the entry of the file that it wrote, if any. */
export type VaultActionHandler = (action: FileAction) => Entry | undefined | Promise<Entry | undefined>;

/** Reads a vault's state directory and applies steps under its lock. */
export class StateStore {
  readonly directory: string;
  private readonly lock: VaultLock;
  private isDirectoryDurable = false;

  constructor(private readonly fileSystem: VaultFileSystem) {
    this.directory = getStateDirectory(fileSystem.root);
    this.lock = new VaultLock(this.directory);
  }

  readFile(name: string): string | null {
    try {
      return readFileSync(join(this.directory, name), "utf8");
    } catch (error) {
      // An entry that can never be read counts as corrupt, so that the core quarantines it.
      const isUnreadable = getErrorCode(error) === "EISDIR" || getErrorCode(error) === "EACCES";
      return isUnreadable && existsSync(join(this.directory, name)) ? "" : null;
    }
  }

  listFiles(prefix: string): { name: string; size: number }[] {
    const names = existsSync(this.directory)
      ? readdirSync(this.directory).filter((name) => name.startsWith(prefix))
      : [];
    return names.map((name) => ({
      name,
      size: statSync(join(this.directory, name), { throwIfNoEntry: false })?.size ?? 0,
    }));
  }

  async applySteps(steps: Step[], applyVaultAction: VaultActionHandler): Promise<ApplyResult> {
    const written: Entry[] = [];
    let stepIndex = 0;
    try {
      await this.createDirectory();
      await this.lock.runExclusively(async () => {
        // A step would otherwise create the directory of a vault that has been deleted or renamed.
        if (steps.some(({ kind }) => kind === "vault")) statSync(this.fileSystem.root);
        const slice = new TimeSlice();
        for (const step of steps) {
          if (slice.isExpired) await slice.renew();
          const entry = step.kind === "vault" ? await applyVaultAction(step.action) : await this.applyStep(step);
          if (entry) written.push(entry);
          stepIndex++;
        }
      });
      return { written };
    } catch (error) {
      // A system error message contains the full path, which may be hidden from the client.
      if (!(error instanceof PreconditionError))
        console.error(`Vaultwright could not write: ${getErrorMessage(error)}`);
      const reason =
        error instanceof PreconditionError ? undefined : (getErrorCode(error) ?? "the owner's log has the cause");
      return { written, failure: { step: stepIndex, reason } };
    }
  }

  private async applyStep({ kind, action }: Exclude<Step, { kind: "vault" }>): Promise<void> {
    const getStatePath = (name: string): string => join(this.directory, name);
    const getVaultPath = (path: string): string => this.fileSystem.toAbsolutePath(this.fileSystem.toDiskPath(path));
    switch (kind) {
      case "state":
        return void (await applyFileAction(action, getStatePath, 0o600));
      case "expect":
        if (!this.readFile(action.name)?.startsWith(action.start)) throw new PreconditionError();
        return;
      case "verify":
        return verifyEntry(getVaultPath(action.path), action.exists, action.bytes);
      case "flush":
        return flushPaths([...(await mapInTimeSlices(action.vault, getVaultPath)), ...action.state.map(getStatePath)]);
      case "replaceState":
        return renameWithRetry(getStatePath(action.from), getStatePath(action.to));
      case "lock":
        this.lock.isRetained = action.retain;
    }
  }

  /** Creates the state directory and flushes its ancestors, without which a journal record would not be durable. */
  private async createDirectory(): Promise<void> {
    const firstCreated = mkdirSync(this.directory, { recursive: true, mode: 0o700 });
    if (this.isDirectoryDurable && firstCreated === undefined) return;
    const vaultsDirectory = dirname(this.directory);
    const homeDirectory = dirname(vaultsDirectory);
    // The parent of the home directory may permit traversal but not opening.
    await Promise.allSettled(
      [vaultsDirectory, homeDirectory, dirname(homeDirectory)].map((path) => flushPaths([path])),
    );
    this.isDirectoryDurable = true;
  }
}
