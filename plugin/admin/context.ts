import type { App, PluginManifest } from "obsidian";
import type { Status } from "../service";
import type { Clients, SettingsStore } from "./clients";
import type { Review } from "./review";
import type { RuleReports } from "./rule-reports";
import type { Signal } from "./signal";

/** Declares the state and operations that the UI may use. The plugin class implements it. */
export interface AdminContext extends SettingsStore {
  readonly app: App;
  readonly manifest: PluginManifest;
  readonly status: Status;
  readonly port: number | undefined;
  readonly clients: Clients;
  readonly review: Review;
  readonly ruleReports: RuleReports;
  readonly changed: Signal;
  toggleServer(): void;
}
