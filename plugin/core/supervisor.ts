import type { Caller, Grant, ToolResult } from "../../pkg/vaultwright";
import { getErrorMessage } from "../errors";
import type { VaultHost, WorkerApi } from "./contract";
import type { Arguments, MethodName, Result } from "./rpc";
import { type Crash, CoreInstance } from "./core-instance";

const MAX_FAILED_STARTS = 3;
/** File events can be lost silently, so a vault that receives calls is rescanned at this interval. */
const RESCAN_INTERVAL_MS = 60_000;

/** Manages the core for the server: it forwards calls and file changes, and restarts the core after a crash. */
export class Supervisor {
  private core: CoreInstance | undefined;
  private readonly skippedPaths = new Set<string>();
  private readonly changedPaths = new Set<string>();
  private readonly stopWatching: () => void;
  /** This list contains only the grants that have path rules. */
  private grants: Grant[] = [];
  private pendingBatchCount = 0;
  private nextRescanAtMs = performance.now() + RESCAN_INTERVAL_MS;
  private failedStartCount = 0;
  private hasCrashed = false;
  private isStopped = false;

  /** `notifyOwner` displays a message to the vault's owner. */
  constructor(
    readonly host: VaultHost,
    private readonly notifyOwner: (message: string) => void,
  ) {
    this.stopWatching = host.watch((path) => this.recordChange(path));
    this.startCore();
  }

  async call<Name extends MethodName<WorkerApi>>(
    method: Name,
    ...args: Arguments<WorkerApi, Name>
  ): Promise<Result<WorkerApi, Name>> {
    if (this.isStopped) throw new Error("the server was stopped");
    const core = this.core ?? this.startCore();
    this.sendChanges();
    const result = await core.call(method, ...args);
    if (performance.now() > this.nextRescanAtMs) {
      this.nextRescanAtMs = performance.now() + RESCAN_INTERVAL_MS;
      // A rejection means that the core crashed, and its replacement reads every file.
      core.call("rescan").catch(() => undefined);
    }
    return result;
  }

  callTool(caller: Caller, name: string, args: object): Promise<ToolResult> {
    return this.call("callTool", caller, name, JSON.stringify(args)).catch((error) =>
      createInternalErrorResult(name, error),
    );
  }

  get hasPathRules(): boolean {
    return this.grants.length > 0;
  }

  /** Passes the grants of all clients to this core and its replacements. Resolves once their rules are tracked. */
  async setGrants(grants: Grant[]): Promise<void> {
    const previousJson = JSON.stringify(this.grants);
    this.grants = grants.filter(({ allow, deny, readOnly }) => allow.length + deny.length + readOnly.length > 0);
    if (JSON.stringify(this.grants) !== previousJson) await this.sendGrants();
  }

  stop(): void {
    this.isStopped = true;
    this.stopWatching();
    this.core?.terminate("the server was stopped");
    this.core = undefined;
  }

  private startCore(): CoreInstance {
    // A new core reads every file, so queued changes are redundant.
    this.changedPaths.clear();
    const workerOptions = {
      setup: { ...this.host.setup, skip: [...this.skippedPaths] },
      reportsParsing: this.hasCrashed,
    };
    // A host request may save editors, and the core must receive those changes before the response.
    const request: VaultHost["request"] = (requests) => this.host.request(requests).finally(() => this.sendChanges());
    const core = new CoreInstance({ ...this.host, request }, workerOptions, (crash) => this.replaceCore(crash));
    this.core = core;
    if (this.hasPathRules) void this.sendGrants();
    return core;
  }

  /** Ignores a rejection: it means that the core crashed, and `startCore` then resends the grants. */
  private async sendGrants(): Promise<void> {
    await this.core?.call("setGrants", this.grants).catch(() => undefined);
  }

  private replaceCore({ reason, parsingPath, wasLoaded }: Crash): void {
    console.error(`Vaultwright's core stopped: ${reason}`);
    this.core = undefined;
    this.hasCrashed = true;

    const isNewCrashingPath = parsingPath !== undefined && !this.skippedPaths.has(parsingPath);
    if (isNewCrashingPath) {
      this.skippedPaths.add(parsingPath);
      this.notifyOwner(`Vaultwright could not parse ${parsingPath} and passes over it.`);
    }
    this.failedStartCount = wasLoaded || isNewCrashingPath ? 0 : this.failedStartCount + 1;
    // After `MAX_FAILED_STARTS` only a client's call starts a core, which prevents an endless restart loop.
    if (this.failedStartCount < MAX_FAILED_STARTS) this.startCore();
    else if (this.failedStartCount === MAX_FAILED_STARTS)
      this.notifyOwner(`Vaultwright's core cannot start: ${reason}`);
  }

  /** Queues `path`. Changes accumulate while a batch is pending, so a burst needs few messages and no timer. */
  private recordChange(path: string): void {
    this.skippedPaths.delete(path);
    this.changedPaths.add(path);
    if (this.pendingBatchCount === 0) this.sendChanges();
  }

  private sendChanges(): void {
    if (!this.core || this.changedPaths.size === 0) return;
    const sendNext = (): void => {
      if (--this.pendingBatchCount === 0) this.sendChanges();
    };
    this.pendingBatchCount++;
    this.core.call("changed", [...this.changedPaths]).then(sendNext, sendNext);
    this.changedPaths.clear();
  }
}

function createInternalErrorResult(command: string, error: unknown): ToolResult {
  const message =
    "Vaultwright's core stopped during this call and is being replaced. Nothing was read. A write is either whole " +
    "or rolled back: run list_changes before you repeat one. If this happens again, tell the user.";
  // The cause is only logged, because a panic message can contain note text.
  console.error(`Vaultwright could not answer a call: ${getErrorMessage(error)}`);
  return {
    isError: true,
    isUnknownTool: false,
    content: [{ type: "text", text: JSON.stringify({ error: "internal", message }) }],
    summary: { command, pathsRead: [], pathsChanged: [], outcome: "refused", error: { code: "internal", message } },
  };
}
