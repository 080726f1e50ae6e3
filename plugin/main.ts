import { Notice, Plugin } from "obsidian";
import { BlocklistValidator } from "./admin/blocklist-validator";
import { Clients } from "./admin/clients";
import type { AdminContext } from "./admin/context";
import { Review } from "./admin/review";
import { RuleReports } from "./admin/rule-reports";
import { Signal } from "./admin/signal";
import { DEFAULT_CLIENT } from "./server/auth/authenticate";
import { Service, type Status } from "./service";
import { parseSettings, type Settings } from "./settings";
import { addCommands } from "./ui/commands";
import { Panel, PANEL_VIEW_TYPE } from "./ui/panel";
import { SettingsTab } from "./ui/settings-tab";
import { addStatusItem } from "./ui/status";

const KEY_LOCATION_HINT =
  "Get a key in Obsidian, under Settings > Vaultwright > Connect a client. Each vault has its own key and port.";

export default class Vaultwright extends Plugin implements AdminContext {
  override settings: Settings = parseSettings(null);
  readonly clients: Clients = new Clients(this, this.app.secretStorage);
  readonly review: Review = new Review(
    () => this.service.gateway?.core,
    () => this.settings,
    (client) => this.clients.getGrant(client),
  );
  readonly ruleReports: RuleReports = new RuleReports(() => this.service.gateway?.core, this.clients);
  /** Emits when the settings or the server's status change. */
  readonly changed = new Signal();
  private readonly service: Service = new Service(
    this.app,
    {
      listCredentials: () => this.clients.listCredentials(),
      getEndpoints: () => this.settings,
      getPublicHosts: () => this.settings.publicHosts,
      keyLocationHint: KEY_LOCATION_HINT,
    },
    (status) => this.handleStatusChange(status),
    (activity) => this.review.recordActivity(activity, this.clients.getGrant(activity.client)?.access === "propose"),
    () => this.clients.listGrants(),
  );
  private readonly blocklistValidator = new BlocklistValidator(
    () => this.service.gateway?.core,
    () => this.settings,
  );
  private notifiedPendingChanges: string[] = [];
  private isUnloaded = false;

  override async onload(): Promise<void> {
    const data: unknown = await this.loadData();
    this.settings = parseSettings(data);
    // If the settings are missing, a previously restricted key must not get the default client's full access.
    if (!data) this.clients.clearKey(DEFAULT_CLIENT);
    this.clients.updatePermissions([]);
    this.notifyPendingChanges();
    const { vault } = this.app;
    const { scheduleRefresh } = this.ruleReports;
    this.registerEvent(vault.on("create", scheduleRefresh));
    this.registerEvent(vault.on("modify", scheduleRefresh));
    this.registerEvent(vault.on("rename", ({ path }) => this.ruleReports.recordRename(path)));
    this.registerEvent(vault.on("delete", scheduleRefresh));
    this.register(this.changed.watch(() => void this.ruleReports.refresh()));
    this.registerView(PANEL_VIEW_TYPE, (leaf) => new Panel(leaf, this));
    this.register(this.changed.watch(this.blocklistValidator.scheduleValidation));
    addStatusItem(this, this);
    addCommands(this, this);
    this.addSettingTab(new SettingsTab(this, this));
    // A window reload may skip `onunload` and leave the port bound. `beforeunload` is unsuitable, because it also fires
    // on a click on an external link.
    this.registerDomEvent(window, "pagehide", () => this.service.stop());
    if (this.settings.autoStart) this.startServer();
  }

  override onunload(): void {
    this.isUnloaded = true;
    this.service.stop();
    this.review.stop();
    this.blocklistValidator.scheduleValidation.cancel();
    this.ruleReports.scheduleRefresh.cancel();
  }

  override async onExternalSettingsChange(): Promise<void> {
    const data: unknown = await this.loadData();
    // A missing or partially synced file must not reset the rules.
    if (data) this.applySettings(parseSettings(data), []);
  }

  get status(): Status {
    return this.service.status;
  }

  /**
   * Returns the port for clients. It differs from the stored port if another vault on this device has claimed that one.
   */
  get port(): number | undefined {
    return this.status.state === "running" ? this.status.port : this.settings.port;
  }

  toggleServer(): void {
    if (this.status.state === "running") this.service.stop();
    else this.startServer();
  }

  /**
   * Applies and saves `change`, which needs no approval. Of the pending permission changes, it approves only that of
   * `approvedClientId`.
   */
  async changeSettings(change: Partial<Settings>, approvedClientId?: string): Promise<void> {
    const { clients } = this;
    const approvedClients = clients.all.filter(
      (client) => client.id === approvedClientId || !clients.describePendingChange(client),
    );
    const approvedIds = approvedClients.map(({ id }) => id);
    this.applySettings(parseSettings({ ...this.settings, ...change }), approvedIds);
    await this.saveData(this.settings);
  }

  private startServer(): void {
    this.app.workspace.onLayoutReady(() => {
      if (this.isUnloaded) return;
      if (this.clients.find(DEFAULT_CLIENT)) this.clients.getOrCreateKey(DEFAULT_CLIENT);
      void this.service.start(this.settings.port);
    });
  }

  private applySettings(settings: Settings, approvedIds: string[]): void {
    const portChanged = settings.port !== this.settings.port;
    this.settings = settings;
    this.clients.updatePermissions(approvedIds);
    void this.service.gateway?.core.setGrants(this.clients.listGrants());
    this.notifyPendingChanges();
    if (portChanged && this.status.state !== "stopped") this.startServer();
    this.changed.emit();
  }

  private notifyPendingChanges(): void {
    const messages = this.clients.all.flatMap((client) => this.clients.describePendingChange(client) ?? []);
    for (const message of messages.filter((candidate) => !this.notifiedPendingChanges.includes(candidate))) {
      new Notice(`Vaultwright: ${message} See Settings > Vaultwright > Clients.`, 0);
    }
    this.notifiedPendingChanges = messages;
  }

  private handleStatusChange(status: Status): void {
    if (status.state === "failed") new Notice(`Vaultwright could not start. ${status.reason}`, 0);
    if (status.state === "running" && this.settings.port === undefined) {
      this.settings.port = status.port;
      void this.saveData(this.settings);
    }
    void this.review.refresh();
    this.changed.emit();
  }
}
