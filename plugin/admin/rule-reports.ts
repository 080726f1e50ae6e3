import { debounce } from "obsidian";
import type { RuleReport } from "../../pkg/vaultwright";
import type { Supervisor } from "../core/supervisor";
import type { Clients } from "./clients";
import { Signal } from "./signal";

const REFRESH_DELAY_MS = 500;

/** Caches the core's reports about path rules for the settings tab. The core sends the notices itself. */
export class RuleReports {
  readonly changed = new Signal();
  readonly scheduleRefresh = debounce(() => this.refresh(), REFRESH_DELAY_MS);
  all: RuleReport[] = [];

  /** Contains the new paths of the entries renamed in the app since the last refresh. */
  private readonly renamedPaths = new Set<string>();

  constructor(
    private readonly getCore: () => Supervisor | undefined,
    private readonly clients: Clients,
  ) {}

  recordRename(newPath: string): void {
    this.renamedPaths.add(newPath);
    this.scheduleRefresh();
  }

  async refresh(): Promise<void> {
    const core = this.getCore();
    const renamedPaths = new Set(this.renamedPaths);
    this.renamedPaths.clear();
    const reports = core?.hasPathRules ? await core.call("listRuleReports").catch(() => this.all) : [];
    if (core !== this.getCore()) return;
    this.all = reports;
    // Rename tracking is local to this device, whereas the settings are synced to the owner's other devices.
    for (const { rule, releaseTarget: path } of reports) {
      if (path !== undefined && renamedPaths.has(path)) this.clients.extendRestriction(rule, path);
    }
    this.changed.emit();
  }

  /** Releases `target`, which is a report's `releaseTarget`. If the core call fails, the report remains. */
  async release(target: string): Promise<void> {
    if (this.all.some(({ kind, releaseTarget }) => kind === "renamed" && releaseTarget === target)) {
      this.clients.removeRestriction(target);
    }
    await this.getCore()?.call("releasePath", target).catch(console.error);
    await this.refresh();
  }
}
