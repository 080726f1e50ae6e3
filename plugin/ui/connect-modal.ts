import { Modal, Notice, Setting } from "obsidian";
import type { Access } from "../../pkg/vaultwright";
import { createBundle } from "../clients/bundle";
import { type Connection, type ClientConfigTemplate, CONFIG_TEMPLATES } from "../clients/config-templates";
import { createServerName } from "../clients/server-name";
import type { AdminContext } from "../admin/context";
import { formatMcpUrl } from "../server/http/listen";
import { ClientEditor } from "./client-editor";
import { addAccessRow, addButton } from "./controls";
import { copyToClipboard, NO_PORT_MESSAGE } from "./copy";

const KEY_MASK = "•".repeat(16);
const OBJECT_URL_TTL_MS = 60_000;

/** Creates a client and displays its configuration. With `existingClientId` it displays that client's configuration. */
export class ConnectModal extends Modal {
  private template = CONFIG_TEMPLATES[0] as ClientConfigTemplate;
  private access: Access = "propose";
  private unsubscribeCallbacks: (() => void)[] = [];

  constructor(
    private readonly admin: AdminContext,
    private readonly existingClientId?: string,
  ) {
    super(admin.app);
  }

  override onOpen(): void {
    this.modalEl.addClass("vaultwright-modal");
    const { existingClientId, contentEl } = this;
    if (existingClientId === undefined) return this.renderClientForm();
    const name = this.admin.clients.getName(existingClientId);
    this.setTitle(`Connect ${name}`);
    this.template = CONFIG_TEMPLATES.find((template) => name.startsWith(template.name)) ?? this.template;
    this.addTemplateRow(() => this.renderSetup(setupEl, existingClientId));
    const setupEl = contentEl.createDiv();
    this.renderSetup(setupEl, existingClientId);
  }

  override onClose(): void {
    for (const unsubscribe of this.unsubscribeCallbacks.splice(0)) unsubscribe();
  }

  private renderClientForm(): void {
    this.setTitle("Connect a client");
    this.addTemplateRow();
    addAccessRow(this.contentEl, this.access, (access) => (this.access = access));
    addButton(this.contentEl.createDiv("modal-button-container"), "Create key", () => this.createClient()).setCta();
  }

  private addTemplateRow(onChange?: () => void): void {
    new Setting(this.contentEl)
      .setName("Client")
      .setDesc("Each has a key of its own, which you can revoke.")
      .addDropdown((dropdown) => {
        for (const { name } of CONFIG_TEMPLATES) dropdown.addOption(name, name);
        dropdown.setValue(this.template.name).onChange((selectedName) => {
          this.template = CONFIG_TEMPLATES.find(({ name }) => name === selectedName) ?? this.template;
          onChange?.();
        });
        dropdown.selectEl.setAttr("aria-label", "Client");
      });
  }

  private createClient(): void {
    if (this.admin.port === undefined) return void new Notice(NO_PORT_MESSAGE);
    const { id, name } = this.admin.clients.add(this.template.name, this.access);
    this.setTitle(`Connect ${name}`);
    this.renderSetup(this.contentEl, id);
    this.contentEl.querySelector("button")?.focus();
  }

  private renderSetup(parent: HTMLElement, id: string): void {
    const { admin, template } = this;
    const { port } = admin;
    this.onClose();
    parent.empty();
    if (port === undefined) return void parent.createEl("p", { text: NO_PORT_MESSAGE });
    const maskedConnection: Connection = {
      url: formatMcpUrl(port),
      key: KEY_MASK,
      serverName: createServerName(this.app.vault.getName()),
    };
    const getConnectionWithKey = (): Connection => ({ ...maskedConnection, key: admin.clients.getOrCreateKey(id) });

    parent.createEl("p", { text: template.instructions });
    parent.createEl("pre", { cls: "vaultwright-recipe", text: template.text(maskedConnection) });
    parent.createEl("p", { cls: "vaultwright-muted", text: "The key is hidden here, and included in what you copy." });
    const actions = parent.createDiv("vaultwright-actions");
    if (template.usesBundle) addButton(actions, "Save bundle", () => this.saveBundle(maskedConnection));
    if (template.link)
      addButton(actions, "Open install link", () => activeWindow.open(template.link?.(getConnectionWithKey())));
    addButton(actions, template.usesBundle ? "Copy key" : "Copy", () =>
      copyToClipboard(template.usesBundle ? "key" : "setup", template.text(getConnectionWithKey())),
    );
    actions.firstElementChild?.addClass("mod-cta");
    addButton(actions, "Limit folders", () => new ClientEditor(admin, id).open());

    const footer = parent.createDiv("vaultwright-footer");
    this.watchFirstCall(footer.createDiv({ cls: "vaultwright-first-call", attr: { role: "status" } }), id);
    addButton(footer, "Done", () => this.close());
  }

  private watchFirstCall(statusEl: HTMLElement, id: string): void {
    const { admin } = this;
    const render = (): void => {
      const hasCalled = admin.clients.hasCalled(id);
      const pendingText =
        admin.status.state === "running" ? "Waiting for its first call…" : "The server is not running.";
      statusEl.setText(hasCalled ? `Connected. ${admin.clients.getName(id)} has made its first call.` : pendingText);
      statusEl.toggleClass("is-connected", hasCalled);
    };
    this.unsubscribeCallbacks = [admin.clients.firstCall.watch(render), admin.changed.watch(render)];
  }

  private saveBundle({ url, serverName }: Connection): void {
    const href = URL.createObjectURL(new Blob([new Uint8Array(createBundle(url, this.app.vault.getName()))]));
    const link = this.contentEl.createEl("a", { href, attr: { download: `${serverName}.mcpb` } });
    link.click();
    link.detach();
    window.setTimeout(() => URL.revokeObjectURL(href), OBJECT_URL_TTL_MS);
  }
}
