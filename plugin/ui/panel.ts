import { type App, ItemView, type WorkspaceLeaf } from "obsidian";
import type { AdminContext } from "../admin/context";
import { ActivityList } from "./activity-list";
import { ProposalList } from "./proposal-list";

export const PANEL_VIEW_TYPE = "vaultwright-review";

export async function openPanel({ workspace }: App): Promise<void> {
  await workspace.ensureSideLeaf(PANEL_VIEW_TYPE, "right", { active: true, reveal: true });
}

export class Panel extends ItemView {
  override navigation = false;

  constructor(
    leaf: WorkspaceLeaf,
    private readonly admin: AdminContext,
  ) {
    super(leaf);
  }

  getViewType(): string {
    return PANEL_VIEW_TYPE;
  }

  getDisplayText(): string {
    return "Proposals and activity";
  }

  override getIcon(): string {
    return "git-pull-request";
  }

  protected override async onOpen(): Promise<void> {
    const { admin, contentEl } = this;
    contentEl.addClass("vaultwright-panel");
    const lists = [new ProposalList(admin, contentEl.createDiv()), new ActivityList(admin, contentEl.createDiv())];
    this.register(admin.review.changed.watch(() => lists.forEach((list) => list.render())));
    await admin.review.refresh();
  }
}
