import { moment } from "obsidian";
import type { AdminContext } from "../admin/context";
import type { Activity } from "../server/gateway";
import { addButton } from "./controls";

const OUTCOME_LABELS = { read: "Read", changed: "Changed", proposed: "Proposed", refused: "Refused" };

/** Returns the one file that the call was about, else the path or query of its arguments, else its first path. */
function formatSubject({ subject, pathsRead, pathsChanged }: Activity): string | undefined {
  return pathsRead.length === 1 ? pathsRead[0] : (subject ?? pathsChanged[0] ?? pathsRead[0]);
}

/** Displays recent calls grouped by client, newest first. Each row is rendered once. */
export class ActivityList {
  private readonly rows = new Map<Activity, HTMLElement>();
  private readonly groups = new Map<string, { heading: HTMLElement; list: HTMLElement }>();
  private readonly emptyEl: HTMLElement;

  constructor(
    private readonly admin: AdminContext,
    private readonly containerEl: HTMLElement,
  ) {
    containerEl.createEl("h4", { text: "Recent activity" });
    this.emptyEl = containerEl.createEl("p", {
      cls: "vaultwright-muted",
      text: "No calls since the vault was opened.",
    });
  }

  render(): void {
    const currentEntries = new Set(this.admin.review.activity);
    for (const [activity, row] of this.rows) {
      if (currentEntries.has(activity)) continue;
      row.detach();
      this.rows.delete(activity);
    }
    for (const activity of currentEntries) if (!this.rows.has(activity)) this.addRow(activity);
    for (const [client, { heading, list }] of this.groups) {
      heading.setText(this.admin.clients.getName(client));
      heading.toggle(list.firstChild !== null);
    }
    this.emptyEl.toggle(currentEntries.size === 0);
  }

  private addRow(activity: Activity): void {
    const { client, command, timestamp, outcome, changeId, error } = activity;
    const group = this.groups.get(client) ?? {
      heading: this.containerEl.createEl("h5"),
      list: this.containerEl.createEl("ul"),
    };
    this.groups.set(client, group);
    const row = group.list.createEl("li", { cls: "vaultwright-call", prepend: true, attr: { "data-kind": outcome } });
    this.rows.set(activity, row);
    const title = row.createDiv("vaultwright-line");
    title.createSpan({ cls: "vaultwright-kind", text: OUTCOME_LABELS[outcome] });
    title.createEl("code", { text: command });
    title.createEl("time", { text: moment(timestamp).format("LT") });
    const detail = row.createDiv("vaultwright-line");
    detail.createSpan({
      cls: "vaultwright-muted",
      text: [formatSubject(activity), error?.code].filter(Boolean).join(" · "),
    });
    if (changeId) this.addUndoButton(row, detail, client, changeId);
  }

  private addUndoButton(row: HTMLElement, lineEl: HTMLElement, client: string, changeId: string): void {
    const { review } = this.admin;
    const errorEl = row.createDiv({ cls: "vaultwright-problem", attr: { role: "alert" } });
    let isBusy = false;
    const updateButton = (): void => {
      const isUndone = review.undoneChangeIds.has(changeId);
      button.setButtonText(isUndone ? "Undone" : "Undo").setDisabled(isUndone);
    };
    const button = addButton(lineEl, "Undo", async () => {
      if (isBusy) return;
      isBusy = true;
      errorEl.setText((await review.undoChange(client, changeId)) || "");
      isBusy = false;
      updateButton();
    });
    updateButton();
  }
}
