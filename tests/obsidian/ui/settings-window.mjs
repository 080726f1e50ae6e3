/** Holds the plugins' settings tabs, and shows one at a time. */
export class SettingsWindow {
  activeTab = null;
  #tabs = new Map();

  constructor(document) {
    this.containerEl = document.body.createDiv("vertical-tab-content-container");
  }

  addSettingTab(id, tab) {
    this.#tabs.set(id, tab);
    tab.update();
  }

  removeSettingTab(id) {
    if (this.activeTab === this.#tabs.get(id)) this.close();
    this.#tabs.delete(id);
  }

  openTabById(id) {
    const tab = this.#tabs.get(id);
    if (!tab) throw new Error(`No plugin has added the settings tab "${id}"`);
    this.close();
    this.activeTab = tab;
    this.containerEl.appendChild(tab.containerEl);
    tab.setShown(true);
    return tab;
  }

  close() {
    this.activeTab?.setShown(false);
    this.activeTab = null;
    this.containerEl.empty();
  }
}
