// This module contains the controls that several views share.
import { type App, ButtonComponent, ConfirmationModal, Setting } from "obsidian";
import type { Access } from "../../pkg/vaultwright";

export const ACCESS_LABELS: Record<Access, string> = {
  read: "Read only",
  propose: "Read and propose",
  write: "Read and write",
};

export function addButton(
  parent: HTMLElement,
  label: string,
  onClick: (event: MouseEvent) => unknown,
): ButtonComponent {
  return new ButtonComponent(parent).setButtonText(label).onClick(onClick);
}

export function addAccessRow(parent: HTMLElement, access: Access, onChange: (access: Access) => void): Setting {
  return new Setting(parent)
    .setName("Access")
    .setDesc("A proposal changes nothing until you accept it.")
    .addDropdown((dropdown) => {
      dropdown.addOptions(ACCESS_LABELS).setValue(access);
      dropdown.onChange((selected) => onChange(selected as Access));
      dropdown.selectEl.setAttr("aria-label", "Access");
    });
}

export function confirmAction(
  app: App,
  dialog: { title: string; effect: string; confirmLabel: string },
  onConfirm: () => void,
): void {
  new ConfirmationModal(app)
    .setTitle(dialog.title)
    .setContent(dialog.effect)
    .addButton((button) => button.setButtonText(dialog.confirmLabel).setDestructive().onClick(onConfirm))
    .addCancelButton()
    .open();
}

export function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
