import { Setting, SettingGroup } from "./setting.mjs";

const evaluate = (value, fallback) => (typeof value === "function" ? value() : (value ?? fallback));

/** Renders the result of a tab's `getSettingDefinitions()`. An unsupported definition throws an error. */
export class DefinitionList {
  #tab;
  #refreshers = [];
  #cleanups = [];

  constructor(tab) {
    this.#tab = tab;
    let ungroupedRows = null;
    for (const [index, item] of tab.settingItems.entries()) {
      if (item.type === "group" || item.type === "list") {
        ungroupedRows = null;
        this.#addGroup(item);
      } else {
        ungroupedRows ??= new SettingGroup(tab.containerEl);
        this.#addRow(ungroupedRows, item, index);
      }
    }
    this.refresh();
  }

  refresh() {
    for (const refresh of this.#refreshers) refresh();
  }

  dispose() {
    for (const cleanup of this.#cleanups) cleanup();
  }

  #addGroup({
    heading,
    cls,
    extraButtons = [],
    items = [],
    visible,
    emptyState,
    addItem,
    onDelete,
    search,
    onReorder,
  }) {
    if (search || onReorder) throw new Error("The simulated app cannot search or reorder a group of settings.");
    const group = new SettingGroup(this.#tab.containerEl);
    if (heading) group.setHeading(heading);
    if (cls) group.addClass(...cls.split(" "));
    for (const configure of extraButtons) group.addExtraButton(configure);
    if (addItem) group.addExtraButton(iconButton("plus", addItem.name, addItem.action));
    if (items.length === 0 && emptyState) group.listEl.createDiv({ cls: "setting-list-empty", text: emptyState });
    for (const [index, item] of items.entries()) {
      const row = this.#addRow(group, item, index);
      if (onDelete) row.addExtraButton(iconButton("x", "Delete", () => onDelete(index)));
    }
    this.#refreshers.push(() => group.groupEl.toggle(evaluate(visible, true)));
  }

  #addRow(group, definition, index) {
    const { name, desc = "", control, render, action, visible } = definition;
    if (definition.type === "page") throw new Error("The simulated app cannot draw a page of settings.");
    const row = new Setting(group.listEl).setName(name).setDesc(desc);
    if (control) this.#addControl(row, control);
    if (action) addAction(row, () => evaluate(definition.disabled, false) || action(row.settingEl, index));
    const cleanup = render?.(row, group);
    if (typeof cleanup === "function") this.#cleanups.push(cleanup);
    this.#refreshers.push(() => {
      row.settingEl.toggle(evaluate(visible, true));
      if (!render) row.setDisabled(evaluate((control ?? definition).disabled, false));
    });
    return row;
  }

  #addControl(row, control) {
    const value = this.#tab.getControlValue(control.key) ?? control.defaultValue;
    const isValid = async (candidate) => {
      const message = await control.validate?.(candidate);
      row.setErrorMessage(message || null);
      return !message;
    };
    const commit = async (candidate) => {
      if (!(await isValid(candidate))) return;
      await this.#tab.setControlValue(control.key, candidate);
      this.refresh();
    };
    if (!Object.hasOwn(CONTROLS, control.type)) throw new Error(`The simulated app has no ${control.type} control.`);
    CONTROLS[control.type](row, control, value, commit);
    void isValid(value);
  }
}

const textField = (add) => (row, control, value, commit) =>
  row[add]((field) =>
    field
      .setPlaceholder(control.placeholder)
      .setValue(value ?? "")
      .onChange(commit),
  );

const CONTROLS = {
  toggle: (row, _control, value, commit) => row.addToggle((toggle) => toggle.setValue(value).onChange(commit)),
  dropdown: (row, { options }, value, commit) =>
    row.addDropdown((dropdown) => dropdown.addOptions(options).setValue(value).onChange(commit)),
  text: textField("addText"),
  textarea: textField("addTextArea"),
  number(row, control, value, commit) {
    const { min, max, step, defaultValue = 0 } = control;
    textField("addText")(row, control, String(value ?? ""), (text) =>
      commit(text === "" ? defaultValue : Number(text)),
    );
    row.controlEl.find("input").setAttrs({ type: "number", min, max, step });
  },
};

function iconButton(icon, tooltip, action) {
  return (button) => {
    button.setIcon(icon).setTooltip(tooltip);
    button.onClick(() => action(button.extraSettingsEl));
  };
}

function addAction({ settingEl }, run) {
  settingEl.addClass("mod-action");
  settingEl.setAttrs({ role: "button", tabindex: 0 });
  settingEl.addEventListener("click", run);
  settingEl.addEventListener("keydown", (event) => event.key === "Enter" && run());
}
