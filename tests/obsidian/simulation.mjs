import { createApi } from "./api.mjs";
import { App } from "./app/app.mjs";
import { MarkdownView } from "./workspace/views.mjs";

const DELAYS = { index: 50, watch: 100, save: 2000 };

/** Represents a running app with its plugin, and exposes user actions and the visible state. */
export class Simulation {
  /** Holds the plugin instance, or null while the plugin is unloaded. */
  plugin = null;
  #options;

  /** Takes the options of `startApp`, with a `disk`, a `renderer` and the plugin's `manifest`. */
  static async start(options) {
    const simulation = new Simulation(options);
    try {
      await simulation.app.vault.loadConfig(options.config);
      // Plugins load before the files, so they receive a create event for each file.
      if (options.source !== null) await simulation.loadPlugin();
      await simulation.app.start();
    } catch (error) {
      await simulation.close();
      throw error;
    }
    return simulation;
  }

  constructor(options) {
    this.#options = options;
    /** Holds the global object of the plugin. */
    this.window = options.renderer.window;
    this.app = new App({ ...options, window: this.window, delays: { ...DELAYS, ...options.delays } });
    /** Builds the module that `require('obsidian')` returns to the plugin. */
    const { moment, loadPdfJs } = options.renderer;
    this.obsidian = createApi(this.app, { moment, loadPdfJs, language: options.language ?? "en" });
    this.window.app = this.app;
  }

  /** Re-evaluates the plugin's code, as enabling the plugin does. */
  async loadPlugin() {
    const { source, manifest, renderer } = this.#options;
    const exported = renderer.evaluate(source, this.obsidian);
    const dir = `${this.app.vault.configDir}/plugins/${manifest.id}`;
    this.plugin = new (exported.default ?? exported)(this.app, { ...manifest, dir });
    await this.plugin.load();
  }

  /** The app does not wait for anything that `onunload` starts. */
  unloadPlugin() {
    this.plugin?.unload();
    this.plugin = null;
  }

  async reloadPlugin() {
    this.unloadPlugin();
    await this.loadPlugin();
  }

  /** Unsaved editor content is discarded. */
  async close() {
    this.app.setting.close();
    this.unloadPlugin();
    await this.app.stop();
    await this.#options.renderer.close();
  }

  /** Resolves when all external changes have been detected and the link cache is up to date. */
  async idle() {
    await this.app.vault.tree.settled();
    await this.app.metadataCache.settled();
  }

  /**
   * Opens a file in a new tab and returns its leaf. A `deferred` tab stays in the background with no view loaded,
   * as tabs do after a restart.
   */
  async open(path, { deferred = false } = {}) {
    const file = this.app.vault.getFileByPath(path);
    if (!file) throw new Error(`The vault has no file ${path}`);
    const leaf = this.app.workspace.getLeaf("tab");
    if (deferred) leaf.defer(file);
    else await leaf.openFile(file);
    return leaf;
  }

  /** Returns the editor of the active note. The cursor is initially at the start of the note. */
  get editor() {
    const view = this.app.workspace.getActiveViewOfType(MarkdownView);
    if (!view) throw new Error("No note is active");
    return view.editor;
  }

  /**
   * Inserts `text` at `position`, a zero-based `{ line, ch }` that defaults to the end of the active note. The editor
   * saves after a delay.
   */
  type(text, position = this.editor.offsetToPos(Infinity)) {
    this.editor.setCursor(position);
    this.editor.replaceSelection(text);
  }

  /** Selects the range between two zero-based `{ line, ch }` positions, or the first occurrence of a string. */
  select(anchor, head) {
    const { editor } = this;
    if (typeof anchor !== "string") return editor.setSelection(anchor, head);
    const start = editor.getValue().indexOf(anchor);
    if (start < 0) throw new Error(`The active note lacks "${anchor}"`);
    editor.setSelection(editor.offsetToPos(start), editor.offsetToPos(start + anchor.length));
  }

  /** Clicks an external link that has no `target`. The app cancels the navigation after `beforeunload` has fired. */
  clickExternalLink() {
    this.window.dispatchEvent(new this.window.Event("beforeunload"));
  }

  /** Returns the palette commands as `{ id, name }`. Both fields have the plugin's prefix. */
  get commands() {
    return this.app.commands.listCommands().map(({ id, name }) => ({ id, name }));
  }

  /** Runs a palette command by id or name, with or without the plugin's prefix, and awaits what it returns. */
  async runCommand(idOrName) {
    const aliases = ({ id, name }) => [id, name, id.replace(/^.*?:/, ""), name.replace(/^.*?: /, "")];
    const command = this.app.commands.listCommands().find((candidate) => aliases(candidate).includes(idOrName));
    if (!command) throw new Error(`The palette has no command "${idOrName}"`);
    await this.app.commands.run(command);
  }

  /** Shows the plugin's settings tab and returns its element. */
  openSettings() {
    return this.app.setting.openTabById(this.#options.manifest.id).containerEl;
  }

  /** Returns the row called `name` in the open settings tab. */
  settingRow(name) {
    const rows = this.app.setting.containerEl.findAll(".setting-item:not(.setting-item-heading)");
    const row = rows.find((candidate) => candidate.find(".setting-item-name").textContent === name);
    if (!row) throw new Error(`The settings have no row "${name}"`);
    return row;
  }

  /** Sets the field of the settings row `name` to `value`, and removes the focus from it. */
  fillSetting(name, value) {
    const field = this.settingRow(name).find("input, textarea");
    field.value = value;
    for (const event of ["input", "change", "blur"]) field.trigger(event);
  }

  /** Clicks the button labeled `text` in the topmost dialog, or else anywhere in the window. */
  click(text) {
    const { body } = this.window.document;
    const scope = body.findAll(".modal-container").at(-1) ?? body;
    const button = scope.findAll("button").find((candidate) => candidate.textContent === text);
    if (!button) throw new Error(`No button says "${text}"`);
    button.click();
  }

  /** Returns the titles of the open dialogs. */
  get dialogs() {
    return this.window.document.body.findAll(".modal-title").map((title) => title.textContent);
  }

  /** Returns the text of every notice in chronological order. */
  get notices() {
    return this.app.notices.map((notice) => notice.messageEl.textContent);
  }

  /** Returns the text of each status bar item. */
  get statusBar() {
    return [...this.app.statusBarEl.children].map((item) => item.textContent);
  }

  /** Returns the most recently copied text. */
  get clipboard() {
    return this.#options.renderer.clipboard.text;
  }

  /** Returns the ports on which the plugin's HTTP servers listen. */
  get ports() {
    return this.#options.renderer.ports();
  }

  /** Returns the paths that were moved to the system trash. Their content is not retained. */
  get systemTrash() {
    return this.app.vault.adapter.systemTrash;
  }

  /** The values of this getter and the next two can be passed to `startApp` to simulate a restart. */
  get pluginData() {
    return JSON.parse(this.app.pluginJson);
  }

  get secrets() {
    return Object.fromEntries(this.app.secretStorage.secrets);
  }

  get localStorage() {
    return Object.fromEntries([...this.app.localJson].map(([key, json]) => [key, JSON.parse(json)]));
  }
}
