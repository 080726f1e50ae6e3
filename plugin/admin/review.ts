import { debounce } from "obsidian";
import type { Grant, Preferences, ProposalSummary, DecisionContext } from "../../pkg/vaultwright";
import type { Supervisor } from "../core/supervisor";
import { getErrorMessage } from "../errors";
import type { Activity } from "../server/gateway";
import { Signal } from "./signal";

const MAX_ACTIVITY_ENTRIES = 200;
const RENDER_DEBOUNCE_MS = 300;
const SERVER_STOPPED_MESSAGE = "Start the server first.";
const OWNER_GRANT: Grant = { access: "write", allow: [], deny: [], readOnly: [], block: [], allowDangerous: true };

/** Stores the pending proposals and the activity log, and executes the owner's decisions and undo requests. */
export class Review {
  readonly changed = new Signal();
  /** Both `proposals` and `activity` are ordered oldest first. */
  proposals: ProposalSummary[] = [];
  readonly activity: Activity[] = [];
  readonly undoneChangeIds = new Set<string>();
  /** Debouncing limits rendering to a few times per second, regardless of the call rate. */
  private readonly scheduleEmit = debounce(() => this.changed.emit(), RENDER_DEBOUNCE_MS);
  private readonly scheduleRefresh = debounce(() => this.refresh(), RENDER_DEBOUNCE_MS);

  constructor(
    private readonly getCore: () => Supervisor | undefined,
    private readonly getPreferences: () => Preferences,
    private readonly getGrant: (client: string) => Grant | undefined,
  ) {}

  recordActivity(activity: Activity, mayHaveProposed: boolean): void {
    if (this.activity.push(activity) > MAX_ACTIVITY_ENTRIES) this.activity.shift();
    if (mayHaveProposed) this.scheduleRefresh();
    else this.scheduleEmit();
  }

  async refresh(): Promise<void> {
    const core = this.getCore();
    const proposals = core ? await core.call("proposals").catch(() => this.proposals) : [];
    if (core !== this.getCore()) return;
    this.proposals = proposals;
    this.changed.emit();
  }

  /** Accepts or rejects a proposal and returns an error message on failure. The caller must then call `refresh`. */
  async decideProposal(
    { id, client, command }: ProposalSummary,
    accept: boolean,
    subject?: string,
  ): Promise<string | void> {
    const core = this.getCore();
    if (!core) return SERVER_STOPPED_MESSAGE;
    try {
      const context: DecisionContext = { preferences: this.getPreferences(), grant: this.getGrant(client) };
      const { status, change: changeId, problem: errorMessage } = await core.call("decide", id, accept, context);
      if (changeId) {
        const call = { client, command, subject, timestamp: Date.now(), pathsRead: [], pathsChanged: [] };
        this.recordActivity({ ...call, outcome: "changed", changeId }, false);
      }
      return status === "stale" ? `Stale. ${errorMessage}` : errorMessage;
    } catch (error) {
      return getErrorMessage(error);
    }
  }

  /** Undoes `changeId` as `client`, which must be the client that made it. Returns an error message on failure. */
  async undoChange(client: string, changeId: string): Promise<string | void> {
    const core = this.getCore();
    if (!core) return SERVER_STOPPED_MESSAGE;
    const caller = { client, grant: OWNER_GRANT, preferences: this.getPreferences() };
    const { summary } = await core.callTool(caller, "undo", { change: changeId });
    if (summary.error) return summary.error.message;
    this.undoneChangeIds.add(changeId);
  }

  stop(): void {
    this.scheduleEmit.cancel();
    this.scheduleRefresh.cancel();
  }
}
