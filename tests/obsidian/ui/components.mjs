// Implements the controls of settings and dialogs.

export function setTooltip(element, text) {
  element.setAttr("aria-label", text);
}

/** The app's icons cannot be redistributed, so only the icon name is recorded. */
export function setIcon(element, icon) {
  element.empty();
  element.createSpan({ cls: `svg-icon lucide-${icon}`, attr: { "data-icon": icon } });
}

/** Makes `element` handle click and keyboard events like a button. */
function onActivate(element, callback) {
  element.setAttr("tabindex", 0);
  element.addEventListener("click", callback);
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    callback(event);
  });
}

export class BaseComponent {
  disabled = false;
  #element;

  constructor(element) {
    this.#element = element;
  }

  /** This makes a component a thenable, as in the app: a promise resolved with one never settles. */
  then(callback) {
    callback(this);
    return this;
  }

  setDisabled(disabled) {
    this.disabled = disabled;
    this.#element?.toggleAttribute("disabled", Boolean(disabled));
    return this;
  }

  setTooltip(text) {
    setTooltip(this.#element, text);
    return this;
  }
}

export class ValueComponent extends BaseComponent {
  onChange(callback) {
    this.changeCallback = callback;
    return this;
  }

  onChanged() {
    this.changeCallback?.(this.getValue());
  }
}

export class ButtonComponent extends BaseComponent {
  constructor(containerEl) {
    const buttonEl = containerEl.createEl("button");
    super(buttonEl);
    this.buttonEl = buttonEl;
    buttonEl.addEventListener("click", (event) => this.disabled || this.clickCallback?.(event));
  }

  onClick(callback) {
    this.clickCallback = callback;
    return this;
  }

  setButtonText(text) {
    this.buttonEl.setText(text);
    return this;
  }

  setIcon(icon) {
    setIcon(this.buttonEl, icon);
    return this;
  }

  setClass(name) {
    this.buttonEl.addClass(name);
    return this;
  }

  setCta() {
    return this.setClass("mod-cta");
  }

  removeCta() {
    this.buttonEl.removeClass("mod-cta");
    return this;
  }

  setWarning() {
    return this.setClass("mod-warning");
  }

  setDestructive() {
    return this.setClass("mod-destructive");
  }
}

export class ExtraButtonComponent extends BaseComponent {
  constructor(containerEl) {
    const element = containerEl.createDiv({ cls: "clickable-icon extra-setting-button", attr: { role: "button" } });
    super(element);
    this.extraSettingsEl = element;
    onActivate(element, () => this.disabled || this.clickCallback?.());
  }

  onClick(callback) {
    this.clickCallback = callback;
    return this;
  }

  setIcon(icon) {
    setIcon(this.extraSettingsEl, icon);
    return this;
  }
}

export class ToggleComponent extends ValueComponent {
  constructor(containerEl) {
    const toggleEl = containerEl.createDiv({
      cls: "checkbox-container",
      attr: { role: "switch", "aria-checked": false },
    });
    super(toggleEl);
    this.toggleEl = toggleEl;
    onActivate(toggleEl, () => this.disabled || this.setValue(!this.getValue()));
  }

  getValue() {
    return this.toggleEl.hasClass("is-enabled");
  }

  /** Unlike the other controls, a toggle also reports programmatic changes. */
  setValue(isEnabled) {
    if (Boolean(isEnabled) === this.getValue()) return this;
    this.toggleEl.toggleClass("is-enabled", isEnabled);
    this.toggleEl.setAttr("aria-checked", Boolean(isEnabled));
    this.onChanged();
    return this;
  }
}

export class AbstractTextComponent extends ValueComponent {
  constructor(inputEl) {
    super(inputEl);
    this.inputEl = inputEl;
    // The event fires on every keystroke, so a handler also receives incomplete values.
    inputEl.addEventListener("input", () => this.onChanged());
  }

  getValue() {
    return this.inputEl.value;
  }

  setValue(value) {
    this.inputEl.value = value;
    return this;
  }

  setPlaceholder(text) {
    this.inputEl.setAttr("placeholder", text);
    return this;
  }
}

export class TextComponent extends AbstractTextComponent {
  constructor(containerEl) {
    super(containerEl.createEl("input", { type: "text" }));
  }
}

export class SearchComponent extends AbstractTextComponent {
  constructor(containerEl) {
    super(containerEl.createEl("input", { type: "search" }));
  }
}

export class TextAreaComponent extends AbstractTextComponent {
  constructor(containerEl) {
    super(containerEl.createEl("textarea"));
  }
}

export class DropdownComponent extends ValueComponent {
  constructor(containerEl) {
    const selectEl = containerEl.createEl("select", "dropdown");
    super(selectEl);
    this.selectEl = selectEl;
    selectEl.addEventListener("change", () => this.onChanged());
  }

  addOption(value, text) {
    this.selectEl.createEl("option", { value, text });
    return this;
  }

  addOptions(options) {
    for (const [value, text] of Object.entries(options)) this.addOption(value, text);
    return this;
  }

  getValue() {
    return this.selectEl.value ?? this.selectEl.find("option")?.value ?? "";
  }

  setValue(value) {
    const option = this.selectEl.findAll("option").find((candidate) => candidate.value === value);
    if (option) option.selected = true;
    return this;
  }
}

export class DisplayValueComponent {
  constructor(containerEl) {
    this.valueEl = containerEl.createDiv("setting-item-value");
  }

  setValue(value) {
    this.valueEl.setText(value ?? "");
    return this;
  }

  setStatus(status) {
    this.valueEl.toggleClass("mod-warning", status === "warning");
    return this;
  }
}
