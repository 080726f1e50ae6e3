import { FileManager } from "../files/file-manager.mjs";
import { Vault } from "../files/vault.mjs";
import { MetadataCache } from "../metadata/cache.mjs";
import { installDomHelpers } from "../ui/dom.mjs";
import { SettingsWindow } from "../ui/settings-window.mjs";
import { Workspace } from "../workspace/workspace.mjs";
import { Commands } from "./commands.mjs";
import { SecretStorage } from "./secret-storage.mjs";

export class App {
  notices = [];

  constructor({ window, disk, delays, configDir = ".obsidian", pluginData = null, secrets = {}, localStorage = {} }) {
    installDomHelpers(window);
    this.window = window;
    this.delays = delays;
    // Values are stored as JSON, so a read returns a copy without non-serializable data.
    this.pluginJson = JSON.stringify(pluginData);
    this.localJson = new Map(Object.entries(localStorage).map(([key, value]) => [key, JSON.stringify(value)]));
    this.secretStorage = new SecretStorage(secrets);
    this.vault = new Vault(disk, configDir, delays.watch);
    this.metadataCache = new MetadataCache(this.vault, delays.index);
    this.fileManager = new FileManager(this);
    this.workspace = new Workspace(this);
    this.commands = new Commands(this.workspace);
    this.setting = new SettingsWindow(window.document);
    this.statusBarEl = window.document.body.createDiv("status-bar");
    this.ribbonEl = window.document.body.createDiv("side-dock-actions");
    this.noticesEl = window.document.body.createDiv("notice-container");
  }

  async start() {
    await this.vault.adapter.scan();
    this.metadataCache.start();
    this.workspace.finishLayout();
  }

  async stop() {
    this.workspace.stop();
    this.metadataCache.stop();
    await this.vault.adapter.stop();
  }

  isDarkMode() {
    return this.window.document.body.hasClass("theme-dark");
  }

  loadLocalStorage(key) {
    return JSON.parse(this.localJson.get(key) ?? "null");
  }

  saveLocalStorage(key, value) {
    if (value === null) this.localJson.delete(key);
    else this.localJson.set(key, JSON.stringify(value));
  }
}
