import { setTimeout as sleep } from "node:timers/promises";
import { UpstreamError } from "./upstream-error";
import type { Upstream } from "./upstream";

const PROBE_INTERVAL_MS = 1000;
const PING_REQUEST = { jsonrpc: "2.0", id: 0, method: "ping" };

/** Tracks the last upstream error, pings an unavailable server, and calls `onRecovered` at the next response. */
export class ConnectionMonitor {
  private lastError: UpstreamError | undefined;
  private isProbing = false;
  private readonly stopController = new AbortController();

  constructor(
    private readonly upstream: Upstream,
    private readonly onRecovered: () => void,
  ) {}

  recordError(error: UpstreamError): void {
    if (error.code !== this.lastError?.code) console.error(`vaultwright: ${error.message}`);
    this.lastError = error;
    if (!this.isProbing) void this.probeUntilAvailable();
  }

  recordSuccess(): void {
    if (!this.lastError) return;
    this.lastError = undefined;
    this.onRecovered();
  }

  stop(): void {
    this.stopController.abort();
  }

  /** Pings while the error is `unavailable`. After any other error, only the client's next request retries. */
  private async probeUntilAvailable(): Promise<void> {
    const { signal } = this.stopController;
    this.isProbing = true;
    while (this.lastError?.code === "unavailable" && !signal.aborted) {
      try {
        await sleep(PROBE_INTERVAL_MS, undefined, { signal });
        for await (const response of this.upstream.send(PING_REQUEST, JSON.stringify(PING_REQUEST), signal))
          if (response.result) this.recordSuccess();
      } catch (error) {
        if (error instanceof UpstreamError && this.lastError && !signal.aborted) this.recordError(error);
      }
    }
    this.isProbing = false;
  }
}
