import {
  ButtonComponent,
  DisplayValueComponent,
  DropdownComponent,
  ExtraButtonComponent,
  SearchComponent,
  TextAreaComponent,
  TextComponent,
  ToggleComponent,
  setTooltip,
} from "./components.mjs";

/** Represents one row of a settings tab. */
export class Setting {
  components = [];
  errorEl = null;

  constructor(containerEl) {
    this.settingEl = containerEl.createDiv("setting-item");
    this.infoEl = this.settingEl.createDiv("setting-item-info");
    this.nameEl = this.infoEl.createDiv("setting-item-name");
    this.descEl = this.infoEl.createDiv("setting-item-description");
    this.controlEl = this.settingEl.createDiv("setting-item-control");
  }

  setName(name) {
    this.nameEl.setText(name);
    return this;
  }

  setDesc(description) {
    this.descEl.setText(description);
    return this;
  }

  setClass(name) {
    this.settingEl.addClass(name);
    return this;
  }

  setHeading() {
    return this.setClass("setting-item-heading");
  }

  setTooltip(text) {
    setTooltip(this.nameEl, text);
    return this;
  }

  setDisabled(disabled) {
    this.settingEl.toggleClass("is-disabled", disabled);
    for (const component of this.components) component.setDisabled?.(disabled);
    return this;
  }

  setErrorMessage(message) {
    this.errorEl?.detach();
    this.errorEl = message ? this.infoEl.createDiv({ cls: "setting-item-error", text: message }) : null;
    return this;
  }

  addComponent(create) {
    this.components.push(create(this.controlEl));
    return this;
  }

  addButton(configure) {
    return this.#add(ButtonComponent, configure);
  }

  addExtraButton(configure) {
    return this.#add(ExtraButtonComponent, configure);
  }

  addToggle(configure) {
    return this.#add(ToggleComponent, configure);
  }

  addText(configure) {
    return this.#add(TextComponent, configure);
  }

  addSearch(configure) {
    return this.#add(SearchComponent, configure);
  }

  addTextArea(configure) {
    return this.#add(TextAreaComponent, configure);
  }

  addDropdown(configure) {
    return this.#add(DropdownComponent, configure);
  }

  addDisplayValue(configure) {
    return this.#add(DisplayValueComponent, configure);
  }

  then(callback) {
    callback(this);
    return this;
  }

  clear() {
    this.controlEl.empty();
    this.components = [];
    return this;
  }

  #add(Component, configure) {
    this.addComponent((controlEl) => new Component(controlEl));
    configure(this.components.at(-1));
    return this;
  }
}

export class SettingGroup {
  #heading = null;

  constructor(containerEl) {
    this.groupEl = containerEl.createDiv("setting-group");
    this.listEl = this.groupEl.createDiv("setting-items");
  }

  setHeading(text) {
    this.#header().setName(text);
    return this;
  }

  addClass(...classes) {
    this.groupEl.addClass(...classes);
    return this;
  }

  addSetting(configure) {
    configure(new Setting(this.listEl));
    return this;
  }

  addSearch(configure) {
    this.#header().addSearch(configure);
    return this;
  }

  addExtraButton(configure) {
    this.#header().addExtraButton(configure);
    return this;
  }

  #header() {
    this.#heading ??= new Setting(this.groupEl).setHeading();
    this.groupEl.insertBefore(this.#heading.settingEl, this.listEl);
    return this.#heading;
  }
}
