import { Modal, Setting } from "obsidian";
import type { AdminContext } from "../admin/context";
import { type ClientSettings, isNonNegativeInteger, parseLines } from "../settings";
import { addAccessRow, addButton } from "./controls";

const LIST_FIELDS = [
  { key: "allow", name: "May see only", desc: "Folders or patterns, one on each line. Empty means the whole vault." },
  { key: "deny", name: "May not see", desc: "For this client, these do not exist." },
  { key: "readOnly", name: "May only read", desc: "It can change nothing in these." },
  { key: "block", name: "Blocked commands", desc: "Names such as delete_note, one on each line." },
] as const;

/** Edits one client. Changes apply only on Save, since a partially typed rule could expose hidden paths. */
export class ClientEditor extends Modal {
  /** Contains only the edited fields, so that saving does not revert a concurrently synced change. */
  private readonly edits: Partial<ClientSettings> = {};

  constructor(
    private readonly admin: AdminContext,
    private readonly id: string,
  ) {
    super(admin.app);
  }

  override onOpen(): void {
    const { contentEl, edits } = this;
    const client = this.admin.clients.find(this.id);
    if (!client) return void this.setTitle("This client has been revoked");
    this.setTitle(`Edit ${client.name}`);
    this.modalEl.addClass("vaultwright-modal");

    new Setting(contentEl).setName("Name").addText((field) => {
      field.setValue(client.name).onChange((name) => (edits.name = name.trim() || client.name));
      field.inputEl.setAttr("aria-label", "Name");
    });
    addAccessRow(contentEl, client.access, (access) => (edits.access = access));
    for (const { key, name, desc } of LIST_FIELDS) {
      const row = new Setting(contentEl).setName(name).setDesc(desc);
      row.addTextArea((field) => {
        field.setValue(client[key].join("\n")).onChange((text) => (edits[key] = parseLines(text)));
        field.inputEl.setAttr("aria-label", name);
      });
    }
    const rateLimitSetting = new Setting(contentEl).setName("Calls a minute").setDesc("Zero is no limit.");
    rateLimitSetting.addText((field) => {
      field.setValue(String(client.rateLimit)).onChange((text) => {
        edits.rateLimit = /^\d+$/.test(text.trim()) ? Number(text) : NaN;
        rateLimitSetting.setErrorMessage(isNonNegativeInteger(edits.rateLimit) ? null : "Enter a whole number.");
      });
      field.inputEl.setAttr("aria-label", "Calls a minute");
    });

    const buttons = contentEl.createDiv("modal-button-container");
    addButton(buttons, "Save", () => this.save()).setCta();
    addButton(buttons, "Cancel", () => this.close());
  }

  private save(): void {
    if (!isNonNegativeInteger(this.edits.rateLimit ?? 0)) return;
    this.admin.clients.change(this.id, this.edits);
    this.close();
  }
}
