import { DefinitionList } from "./definition-list.mjs";

export class PluginSettingTab {
  settingItems = [];
  #plugin;
  #shown = false;
  #list = null;

  constructor(app, plugin) {
    this.app = app;
    this.#plugin = plugin;
    this.containerEl = app.window.createDiv("vertical-tab-content");
  }

  getSettingDefinitions() {
    return [];
  }

  getControlValue(key) {
    return this.#plugin.settings?.[key];
  }

  async setControlValue(key, value) {
    this.#plugin.settings[key] = value;
    await this.#plugin.saveData(this.#plugin.settings);
  }

  /** Rebuilds every row of a visible tab, so the active field loses the focus. */
  update() {
    this.settingItems = this.getSettingDefinitions();
    if (!this.#shown) return;
    this.#clear();
    if (this.settingItems.length > 0) this.#list = new DefinitionList(this);
    else this.display();
  }

  refreshDomState() {
    this.#list?.refresh();
  }

  display() {}

  hide() {}

  /** The settings window calls this method. It is not in the app's API. */
  setShown(rendered) {
    this.#shown = rendered;
    if (rendered) return this.update();
    this.hide();
    this.#clear();
  }

  #clear() {
    this.#list?.dispose();
    this.#list = null;
    this.containerEl.empty();
  }
}
