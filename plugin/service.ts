import { type App, Notice } from "obsidian";
import type { Grant } from "../pkg/vaultwright";
import { Supervisor } from "./core/supervisor";
import { getErrorMessage } from "./errors";
import { createObsidianHost } from "./hosts/obsidian/host";
import type { AuthConfig } from "./server/auth/authenticate";
import { type Activity, Gateway } from "./server/gateway";
import { type Listener, PortUnavailableError } from "./server/http/listen";
import { listenAndClaim } from "./server/http/port-claims";
import { createRequestListener } from "./server/http/routes";

export type Status = { state: "stopped" } | { state: "running"; port: number } | { state: "failed"; reason: string };

/** Starts and stops the HTTP server and the core together inside Obsidian. */
export class Service {
  status: Status = { state: "stopped" };
  gateway: Gateway | undefined;
  private listener: Listener | undefined;
  /** Each start or stop increments this counter, which cancels a start that is still pending. */
  private generation = 0;
  /** This is false until the first start of a vault that had no key on this device, such as a copy of another vault. */
  private mayHaveClients: boolean;
  private lastStoredPort: number | undefined;

  constructor(
    private readonly app: App,
    private readonly authConfig: AuthConfig,
    private readonly onStatus: (status: Status) => void,
    private readonly onActivity: (activity: Activity) => void,
    private readonly listGrants: () => Grant[],
  ) {
    this.mayHaveClients = app.secretStorage.listSecrets().some((id) => id.startsWith("vaultwright-"));
  }

  /** Starts the server on `port`. If it is already running, only the listener is replaced and the index is retained. */
  async start(port: number | undefined): Promise<void> {
    const generation = this.closeListener();
    try {
      this.gateway ??= new Gateway(
        new Supervisor(createObsidianHost(this.app), (message) => new Notice(message, 0)),
        this.onActivity,
      );
      await this.gateway.core.setGrants(this.listGrants());
      if (generation !== this.generation) return;
      const isPortChanged = this.lastStoredPort !== undefined && this.lastStoredPort !== port;
      this.lastStoredPort = port;
      const { listener, conflictingVault } = await listenAndClaim(
        createRequestListener(this.gateway, this.authConfig),
        {
          vaultPath: this.gateway.core.host.setup.vaultPath,
          storedPort: port,
          mayHaveClients: this.mayHaveClients,
          isPortChanged,
        },
      );
      if (generation !== this.generation) return listener.close();
      if (conflictingVault !== undefined)
        new Notice(
          `Vaultwright uses port ${listener.port} for this vault, because ${conflictingVault} uses port ${port}. Configure this vault's clients with the new port.`,
          0,
        );
      this.mayHaveClients = true;
      this.listener = listener;
      this.setStatus({ state: "running", port: listener.port });
    } catch (error) {
      if (generation !== this.generation) return;
      // There is no fallback port, because configured clients would keep sending their keys to the process on this one.
      const hint =
        error instanceof PortUnavailableError ? " Close what holds it, or choose another port in the settings." : "";
      this.stop({ state: "failed", reason: getErrorMessage(error) + hint });
    }
  }

  stop(status: Status = { state: "stopped" }): void {
    this.closeListener();
    this.gateway?.core.stop();
    this.gateway = undefined;
    this.setStatus(status);
  }

  private closeListener(): number {
    this.listener?.close();
    this.listener = undefined;
    return ++this.generation;
  }

  private setStatus(status: Status): void {
    this.status = status;
    this.onStatus(status);
  }
}
