import { randomBytes } from "node:crypto";
import type { SecretStorage } from "obsidian";
import type { Access, Grant } from "../../pkg/vaultwright";
import { DEFAULT_CLIENT, generateKey } from "../server/auth/authenticate";
import type { Client } from "../server/gateway";
import { type ClientSettings, createClientSettings, type Settings } from "../settings";
import { Approvals } from "./approvals";
import {
  describeWidenings,
  getPermissions,
  intersectPermissions,
  NO_PERMISSIONS,
  type Permissions,
  toGrant,
} from "./permissions";
import { Signal } from "./signal";

export interface SettingsStore {
  readonly settings: Settings;
  changeSettings(change: Partial<Settings>, approvedClientId?: string): Promise<void>;
}

/**
 * Manages the clients. Grants are stored in the settings, which may be synced, and keys in this device's secret
 * storage. A key never permits more than was last approved on this device.
 */
export class Clients {
  /** Emits on a client's first request with its current key. */
  readonly firstCall = new Signal();
  private readonly seenClientIds = new Set<string>();
  private readonly approvals: Approvals;
  /** Maps each client id to the permissions computed by the last `updatePermissions`. */
  private readonly effectivePermissions = new Map<string, Permissions>();

  constructor(
    private readonly store: SettingsStore,
    private readonly secrets: SecretStorage,
  ) {
    this.approvals = new Approvals(secrets);
  }

  get all(): ClientSettings[] {
    return this.store.settings.clients;
  }

  find(id: string): ClientSettings | undefined {
    return this.all.find((client) => client.id === id);
  }

  getName(id: string): string {
    return this.find(id)?.name ?? "A revoked client";
  }

  /** Returns the grant of client `id`, or `undefined` if the client was revoked. */
  getGrant(id: string): Grant | undefined {
    const client = this.find(id);
    return client && this.buildGrant(client);
  }

  hasCalled(id: string): boolean {
    return this.seenClientIds.has(id);
  }

  /**
   * Implements `AuthConfig.listCredentials`. The server reads an entry's `client` getter only after its key has
   * matched.
   */
  listCredentials(): { key: string; client: Client }[] {
    return this.all.map((settings) => {
      const createCaller = (): Client => this.createCaller(settings);
      return {
        key: this.secrets.getSecret(formatSecretName(settings.id)) ?? "",
        get client() {
          return createCaller();
        },
      };
    });
  }

  /** Returns the key of client `id`. It generates one if none exists, as for a client created on another device. */
  getOrCreateKey(id: string): string {
    return this.secrets.getSecret(formatSecretName(id)) || this.rotateKey(id);
  }

  rotateKey(id: string): string {
    const key = generateKey();
    this.secrets.setSecret(formatSecretName(id), key);
    this.seenClientIds.delete(id);
    return key;
  }

  /** Sets the key to the empty string, since the secret storage has no delete operation. */
  clearKey(id: string): void {
    if (this.secrets.getSecret(formatSecretName(id))) this.secrets.setSecret(formatSecretName(id), "");
  }

  add(name: string, access: Access): ClientSettings {
    let uniqueName = name;
    for (let suffix = 2; this.all.some((client) => client.name === uniqueName); suffix++)
      uniqueName = `${name} ${suffix}`;
    // A random id never inherits a revoked client's proposals and changes.
    const client = createClientSettings(randomBytes(6).toString("hex"), uniqueName, access);
    this.rotateKey(client.id);
    this.saveClients([...this.all, client]);
    return client;
  }

  change(id: string, change: Partial<ClientSettings>): void {
    this.saveClients(this.all.map((client) => (client.id === id ? { ...client, ...change } : client)));
  }

  revoke(id: string): void {
    this.clearKey(id);
    this.saveClients(this.all.filter((client) => client.id !== id));
  }

  /** Adds `path` to each deny or read-only list that has `rule`. */
  extendRestriction(rule: string, path: string): void {
    this.updateRestrictions((rules) => (rules.includes(rule) && !rules.includes(path) ? [...rules, path] : rules));
  }

  removeRestriction(path: string): void {
    this.updateRestrictions((rules) => rules.filter((rule) => rule !== path));
  }

  listGrants(): Grant[] {
    return this.all.map((client) => this.buildGrant(client));
  }

  /** Recomputes the effective permissions after a settings change. Only the clients in `approvedIds` can gain any. */
  updatePermissions(approvedIds: string[]): void {
    this.effectivePermissions.clear();
    for (const client of this.all) {
      const requested = getPermissions(client, this.store.settings);
      // A client without a key needs no approval, because creating its key counts as approval.
      const needsApproval = !approvedIds.includes(client.id) && this.secrets.getSecret(formatSecretName(client.id));
      const approved = needsApproval ? this.approvals.read(client.id) : undefined;
      const effectivePermissions = approved ? intersectPermissions(approved, requested) : requested;
      this.approvals.write(client.id, effectivePermissions);
      this.effectivePermissions.set(client.id, effectivePermissions);
    }
  }

  /**
   * Describes the permissions that the settings request for `client` beyond the approved ones, or returns `undefined`.
   */
  describePendingChange(client: ClientSettings): string | undefined {
    const widenings = describeWidenings(
      this.getEffectivePermissions(client),
      getPermissions(client, this.store.settings),
    );
    if (widenings.length === 0) return undefined;
    return `Settings from outside would let ${client.name} ${[...new Set(widenings)].join(", ")}. That waits for your approval.`;
  }

  approvePendingChange(id: string): void {
    void this.store.changeSettings({}, id);
  }

  /** Writes the approved permissions back to the settings. */
  rejectPendingChange(client: ClientSettings): void {
    const { blockedCommands, allowedCommands, allowDangerous, ...clientPermissions } =
      this.getEffectivePermissions(client);
    const clients = this.all.map((other) => (other.id === client.id ? { ...other, ...clientPermissions } : other));
    void this.store.changeSettings({ clients, blockedCommands, allowedCommands, allowDangerous });
  }

  private updateRestrictions(update: (rules: string[]) => string[]): void {
    const clients = this.all.map((client) => ({
      ...client,
      deny: update(client.deny),
      readOnly: update(client.readOnly),
    }));
    if (JSON.stringify(clients) !== JSON.stringify(this.all)) this.saveClients(clients);
  }

  private createCaller(client: ClientSettings): Client {
    const { id, rateLimit } = client;
    if (!this.seenClientIds.has(id)) {
      this.seenClientIds.add(id);
      this.firstCall.emit();
    }
    return { client: id, grant: this.buildGrant(client), rateLimit, preferences: this.store.settings };
  }

  private getEffectivePermissions({ id }: ClientSettings): Permissions {
    return this.effectivePermissions.get(id) ?? NO_PERMISSIONS;
  }

  private buildGrant(client: ClientSettings): Grant {
    return toGrant(this.getEffectivePermissions(client));
  }

  private saveClients(clients: ClientSettings[]): void {
    void this.store.changeSettings({ clients });
  }
}

function formatSecretName(id: string): string {
  return id === DEFAULT_CLIENT ? "vaultwright-key" : `vaultwright-key-${id}`;
}
