import { Notice } from "obsidian";

export function offerReload(message: string): void {
  const { messageEl } = new Notice(message, 0);
  // Disabling and enabling the other plugin could make it overwrite the change with its in-memory data.
  messageEl
    .createDiv()
    .createEl("button", { text: "Reload now" })
    .addEventListener("click", () => window.location.reload());
}
