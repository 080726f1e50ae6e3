// This module declares the RPC interfaces between the worker and its supervisor. They extend the types generated from
// Rust.
import type { Core, Host, EngineOptions } from "../../pkg/vaultwright";
import type { Message, Port } from "./rpc";

export type WorkerApi = Core & { heapBytes(): number };

export interface SupervisorApi extends Host {
  /** With `reportsParsing`, the worker sends each path before parsing it, in case it exits without a crash report. */
  getWorkerOptions(): { setup: EngineOptions; reportsParsing: boolean };
  /** Returns the gzipped WASM module in base64. Embedding it in the worker script's Blob would block the UI thread. */
  getModule(): string;
  setParsingPath(path: string | undefined): void;
  onLoaded(): void;
  onCrash(reason: string, parsingPath: string | undefined): void;
}

export interface Thread extends Port {
  terminate(): void;
}

export interface ThreadListener {
  onMessage(onMessage: Message): void;
  onError(reason: string): void;
}

/**
 * Abstracts over Obsidian and a plain directory. Its methods are copied to other objects, so they must not use `this`.
 */
export interface VaultHost extends Host {
  setup: Omit<EngineOptions, "skip">;
  /** Starts a worker that runs `source`, with its message port as `self`. */
  spawnWorker(source: string, listener: ThreadListener): Thread;
  /** Calls `onChange` for each changed file or directory, and returns a function that unsubscribes. */
  watch(onChange: (path: string) => void): () => void;
}
