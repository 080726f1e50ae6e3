import { type Plugin, PluginSettingTab, type Setting, type SettingDefinitionItem } from "obsidian";
import type { AdminContext } from "../admin/context";
import { DEFAULT_PORT, MAX_PORT } from "../server/http/listen";
import { DEFAULT_CLI_TIMEOUT_SECONDS, isNonNegativeInteger, isPort, MIN_PORT, type Settings } from "../settings";
import { buildClientRows } from "./client-rows";
import { addButton } from "./controls";
import { buildRuleRows } from "./rule-rows";
import { describeStatus } from "./status";

export class SettingsTab extends PluginSettingTab {
  constructor(
    plugin: Plugin,
    private readonly admin: AdminContext,
  ) {
    super(admin.app, plugin);
    // The tab updates only when its dynamic rows change, because an update removes the focus from a text field.
    const { clients, ruleReports } = admin;
    const serializeRows = (): string =>
      JSON.stringify([
        clients.all,
        clients.all.map((client) => clients.describePendingChange(client)),
        ruleReports.all,
      ]);
    let renderedJson = serializeRows();
    const updateRows = (): void => {
      const previousJson = renderedJson;
      renderedJson = serializeRows();
      if (renderedJson !== previousJson) this.update();
    };
    plugin.register(admin.changed.watch(updateRows));
    plugin.register(ruleReports.changed.watch(updateRows));
  }

  override getSettingDefinitions(): SettingDefinitionItem<keyof Settings>[] {
    const ruleRows = buildRuleRows(this.admin);
    return [
      { name: "Server", aliases: ["MCP", "status"], render: (row) => this.renderServer(row) },
      {
        name: "Start automatically",
        desc: "Start the server whenever this vault opens.",
        control: { type: "toggle", key: "autoStart" },
      },
      {
        name: "Port",
        desc: "Only programs on this computer can reach it. After a change, give your clients the new URL.",
        control: {
          type: "number",
          key: "port",
          placeholder: String(DEFAULT_PORT),
          min: MIN_PORT,
          max: MAX_PORT,
          validate: (port) => (isPort(port) ? undefined : `Enter a whole number from ${MIN_PORT} to ${MAX_PORT}.`),
        },
      },
      { type: "group", heading: "Clients", items: buildClientRows(this.admin) },
      ...(ruleRows.length > 0 ? [{ type: "group" as const, heading: "Folder rules", items: ruleRows }] : []),
      {
        type: "group",
        heading: "For all clients",
        items: [
          {
            name: "Allow dangerous commands",
            desc: "Permanent deletes, and adding code that another plugin would run.",
            control: { type: "toggle", key: "allowDangerous" },
          },
          {
            name: "Blocked commands",
            desc: "Commands that no client may run, one on each line.",
            control: { type: "textarea", key: "blockedCommands", placeholder: "delete_note" },
          },
          {
            name: "Allowed palette commands",
            desc: "The ids of those that a client may run after confirming, one on each line.",
            control: { type: "textarea", key: "allowedCommands", placeholder: "editor:save-file" },
          },
        ],
      },
      {
        type: "group",
        heading: "Connections",
        items: [
          { name: "MCP", desc: "Answer assistants at /mcp.", control: { type: "toggle", key: "mcp" } },
          { name: "REST", desc: "Answer scripts over plain HTTP.", control: { type: "toggle", key: "rest" } },
          {
            name: "Tools",
            desc: "What a client sees unless its URL asks for another set.",
            control: {
              type: "dropdown",
              key: "toolSet",
              options: { standard: "Standard", code: "Code: search and execute", full: "Full: every command" },
            },
          },
          {
            name: "Public host names",
            desc: "The names under which a tunnel reaches this server, one on each line. A key is always needed.",
            control: { type: "textarea", key: "publicHosts", placeholder: "vault.example.com" },
          },
          {
            name: "Command line timeout",
            desc: "How many seconds to wait for Obsidian's command line.",
            control: {
              type: "number",
              key: "cliTimeoutSeconds",
              defaultValue: DEFAULT_CLI_TIMEOUT_SECONDS,
              min: 1,
              validate: (seconds) =>
                isNonNegativeInteger(seconds) && seconds > 0 ? undefined : "Enter a whole number above 0.",
            },
          },
        ],
      },
      {
        type: "group",
        heading: "Notes",
        items: [
          {
            name: "Inbox note",
            desc: "Where captured lines go.",
            control: { type: "text", key: "inbox", placeholder: "Inbox.md" },
          },
          {
            name: "Projects",
            desc: "Folders that are projects, one on each line. Clients/* stands for each folder in Clients. Those in a folder named Projects are found anyway.",
            control: { type: "textarea", key: "projects" },
          },
          {
            name: "Source rules",
            desc: 'Which notes own a kind of fact, and which count less. One rule on each line, such as "plan: Roadmap" or "less: Drafts, status: idea".',
            control: { type: "textarea", key: "sourceRules" },
          },
        ],
      },
      {
        type: "group",
        heading: "Study",
        items: [
          {
            name: "Flashcard format",
            control: {
              type: "dropdown",
              key: "flashcardFormat",
              options: { decks: "Decks", "spaced-repetition": "Spaced Repetition" },
            },
          },
          {
            name: "Study hours",
            desc: "For courses that are notes: one number for every day, or seven from Monday on.",
            control: { type: "text", key: "studyHours", placeholder: "2 2 2 2 2 2 2" },
          },
          {
            name: "Days off",
            desc: "Dates on which nothing is planned.",
            control: { type: "text", key: "daysOff", placeholder: "YYYY-MM-DD, …" },
          },
          {
            name: "Lerntracker data",
            desc: "Only for a nested vault: the path of its data.json, from this vault's root.",
            control: { type: "text", key: "lerntracker" },
          },
        ],
      },
    ];
  }

  /** Returns a list setting as one entry per line. `parseSettings` splits it again. */
  override getControlValue(key: string): unknown {
    const value = super.getControlValue(key);
    return Array.isArray(value) ? value.join("\n") : value;
  }

  override setControlValue(key: string, value: unknown): Promise<void> {
    return this.admin.changeSettings({ [key]: value });
  }

  private renderServer(row: Setting): () => void {
    const button = addButton(row.controlEl, "Start", () => this.admin.toggleServer());
    return this.admin.changed.watch(() => {
      const { status } = this.admin;
      row.setDesc(describeStatus(status));
      button.setButtonText(status.state === "running" ? "Stop" : "Start");
    });
  }
}
