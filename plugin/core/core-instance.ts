import { clearInterval, setInterval } from "node:timers";
import gzippedModule from "inline:module";
import workerSource from "inline:worker";
import type { EngineOptions } from "../../pkg/vaultwright";
import { getErrorMessage } from "../errors";
import type { SupervisorApi, Thread, VaultHost, WorkerApi } from "./contract";
import { type Arguments, type MethodName, type Result, Rpc } from "./rpc";

const HEARTBEAT_TIMEOUT_SECONDS = 20;

export interface Crash {
  reason: string;
  parsingPath: string | undefined;
  /** This is true if the initial index was complete before the crash. */
  wasLoaded: boolean;
}

/** Runs one core in a worker thread, and reports traps, worker errors and heartbeat timeouts to `onCrash`. */
export class CoreInstance {
  private readonly thread: Thread;
  private readonly rpc: Rpc<WorkerApi>;
  private readonly watchdog: NodeJS.Timeout;
  private parsingPath: string | undefined;
  private unresponsiveSeconds = 0;
  private isLoaded = false;
  private isTerminated = false;

  constructor(
    host: VaultHost,
    workerOptions: { setup: EngineOptions; reportsParsing: boolean },
    private readonly onCrash: (handleCrash: Crash) => void,
  ) {
    const api: SupervisorApi = {
      ...host,
      getWorkerOptions: () => workerOptions,
      getModule: () => gzippedModule,
      setParsingPath: (path) => void (this.parsingPath = path),
      onLoaded: () => void (this.isLoaded = true),
      onCrash: (reason, parsingPath) => this.handleCrash(reason, parsingPath),
    };
    this.thread = host.spawnWorker(workerSource, {
      onMessage: (message) => {
        if (!this.isTerminated) this.rpc.handleMessage(message);
      },
      onError: (reason) => this.handleCrash(reason),
    });
    this.rpc = new Rpc(this.thread, () => api);
    this.watchdog = setInterval(() => this.checkHeartbeat(), 1000);
  }

  async call<Name extends MethodName<WorkerApi>>(
    method: Name,
    ...args: Arguments<WorkerApi, Name>
  ): Promise<Result<WorkerApi, Name>> {
    try {
      return await this.rpc.call(method, ...args);
    } catch (error) {
      // The core returns errors as values, so any exception is a WASM trap.
      this.handleCrash(getErrorMessage(error));
      throw error;
    }
  }

  terminate(reason: string): void {
    this.isTerminated = true;
    clearInterval(this.watchdog);
    this.thread.terminate();
    this.rpc.rejectPendingCalls(new Error(reason));
  }

  /** Counts timer ticks instead of elapsed time, so that a system suspend is not detected as a hang. */
  private checkHeartbeat(): void {
    if (this.unresponsiveSeconds >= HEARTBEAT_TIMEOUT_SECONDS)
      return this.handleCrash(`the worker did not respond within ${HEARTBEAT_TIMEOUT_SECONDS} seconds`);
    if (this.isLoaded && !this.rpc.hasPendingCalls) return;
    this.unresponsiveSeconds++;
    if (this.unresponsiveSeconds > 1) return;
    const resetCounter = (): void => void (this.unresponsiveSeconds = 0);
    this.call("heapBytes").then(resetCounter, resetCounter);
  }

  private handleCrash(reason: string, parsingPath = this.parsingPath): void {
    if (this.isTerminated) return;
    this.terminate(reason);
    this.onCrash({ reason, parsingPath, wasLoaded: this.isLoaded });
  }
}
