import { moment } from "obsidian";
import type { ProposalSummary } from "../../pkg/vaultwright";
import type { AdminContext } from "../admin/context";
import { addButton } from "./controls";
import { renderDiff } from "./diff";

/** Displays the pending proposals. Each card is rendered once, which preserves focus and scroll position. */
export class ProposalList {
  private readonly cards = new Map<string, HTMLElement>();
  /** These cards remain after their proposal is removed, because a decision is pending or an error is displayed. */
  private readonly retainedIds = new Set<string>();
  private readonly heading: HTMLElement;
  private readonly emptyEl: HTMLElement;

  constructor(
    private readonly admin: AdminContext,
    private readonly containerEl: HTMLElement,
  ) {
    this.heading = containerEl.createEl("h4", { text: "Proposals", attr: { tabindex: -1 } });
    this.emptyEl = containerEl.createEl("p", "vaultwright-muted");
  }

  render(): void {
    const { review, status } = this.admin;
    const pendingIds = new Set(review.proposals.map(({ id }) => id));
    for (const [id, card] of this.cards) {
      if (pendingIds.has(id) || this.retainedIds.has(id)) continue;
      if (card.contains(card.doc.activeElement)) this.heading.focus();
      card.detach();
      this.cards.delete(id);
    }
    for (const proposal of review.proposals) if (!this.cards.has(proposal.id)) this.addCard(proposal);
    this.emptyEl.setText(status.state === "running" ? "Nothing is waiting." : "Start the server to see proposals.");
    this.emptyEl.toggle(this.cards.size === 0);
  }

  private addCard(proposal: ProposalSummary): void {
    const { id } = proposal;
    const { review, clients } = this.admin;
    const card = this.containerEl.createDiv("vaultwright-proposal");
    this.cards.set(id, card);
    const title = card.createDiv("vaultwright-line");
    title.createEl("strong", { text: clients.getName(proposal.client) });
    title.createEl("code", { text: proposal.command });
    title.createEl("time", { text: moment(proposal.at).format("MMM D, LT") });
    const subject = renderDiff(card, proposal.diff);
    const errorEl = card.createDiv({ cls: "vaultwright-problem", attr: { role: "alert" } });
    const actions = card.createDiv("vaultwright-actions");

    const releaseCard = (): void => {
      this.retainedIds.delete(id);
      this.render();
    };
    const submitDecision = async (accept: boolean, { detail }: MouseEvent): Promise<void> => {
      // The second click of a double click would otherwise decide the next proposal.
      if (detail > 1 || this.retainedIds.has(id)) return;
      this.retainedIds.add(id);
      const errorMessage = await review.decideProposal(proposal, accept, subject);
      await review.refresh();
      errorEl.setText(errorMessage || "");
      if (!errorMessage || review.proposals.some((pending) => pending.id === id)) return releaseCard();
      actions.empty();
      addButton(actions, "Dismiss", releaseCard).buttonEl.focus();
    };
    addButton(actions, "Accept", (event) => submitDecision(true, event)).setCta();
    addButton(actions, "Reject", (event) => submitDecision(false, event));
  }
}
