import { setIcon, setTooltip } from "../ui/components.mjs";
import { Component } from "./component.mjs";

export class Plugin extends Component {
  constructor(app, manifest) {
    super();
    this.app = app;
    this.manifest = manifest;
  }

  async loadData() {
    return JSON.parse(this.app.pluginJson);
  }

  async saveData(data) {
    this.app.pluginJson = JSON.stringify(data);
  }

  addCommand(command) {
    const added = {
      ...command,
      id: `${this.manifest.id}:${command.id}`,
      name: `${this.manifest.name}: ${command.name}`,
    };
    this.app.commands.addCommand(added);
    this.register(() => this.removeCommand(command.id));
    return added;
  }

  removeCommand(id) {
    this.app.commands.removeCommand(`${this.manifest.id}:${id}`);
  }

  addStatusBarItem() {
    const item = this.app.statusBarEl.createDiv(`status-bar-item plugin-${this.manifest.id}`);
    this.register(() => item.detach());
    return item;
  }

  addRibbonIcon(icon, title, callback) {
    const button = this.app.ribbonEl.createDiv("clickable-icon side-dock-ribbon-action");
    setIcon(button, icon);
    setTooltip(button, title);
    button.addEventListener("click", callback);
    this.register(() => button.detach());
    return button;
  }

  addSettingTab(tab) {
    this.app.setting.addSettingTab(this.manifest.id, tab);
    this.register(() => this.app.setting.removeSettingTab(this.manifest.id));
  }

  registerView(type, create) {
    const { viewCreators } = this.app.workspace;
    if (viewCreators.has(type)) throw new Error(`Attempting to register an existing view type "${type}"`);
    viewCreators.set(type, create);
    this.register(() => {
      viewCreators.delete(type);
      this.app.workspace.detachLeavesOfType(type);
    });
  }
}
