import { debounce, Notice } from "obsidian";
import type { Supervisor } from "../core/supervisor";
import type { Settings } from "../settings";

/** The delay prevents validation of a partially typed name. */
const DEBOUNCE_MS = 3000;

/** Displays a notice if a blocklist entry matches no command. It does not repeat the previous error. */
export class BlocklistValidator {
  readonly scheduleValidation = debounce(() => this.validateBlocklist(), DEBOUNCE_MS, true);
  private lastReportedError: string | undefined;

  constructor(
    private readonly getCore: () => Supervisor | undefined,
    private readonly getSettings: () => Settings,
  ) {}

  private async validateBlocklist(): Promise<void> {
    const { blockedCommands, clients } = this.getSettings();
    const entries = [...blockedCommands, ...clients.flatMap(({ block }) => block)];
    const core = entries.length > 0 ? this.getCore() : undefined;
    const errorMessage = await core?.call("idleBlock", entries).catch(() => undefined);
    if (errorMessage && errorMessage !== this.lastReportedError) new Notice(`Vaultwright: ${errorMessage}`, 0);
    this.lastReportedError = errorMessage;
  }
}
