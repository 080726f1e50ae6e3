import { ButtonComponent } from "./components.mjs";

export class Modal {
  #closeCallback;

  constructor(app) {
    this.app = app;
    this.containerEl = app.window.createDiv("modal-container");
    this.modalEl = this.containerEl.createDiv({ cls: "modal", attr: { role: "dialog", tabindex: -1 } });
    this.titleEl = this.modalEl.createDiv("modal-title");
    this.contentEl = this.modalEl.createDiv("modal-content");
    this.containerEl.addEventListener("keydown", (event) => event.key === "Escape" && this.close());
  }

  open() {
    this.app.window.document.body.appendChild(this.containerEl);
    this.onOpen();
    (this.modalEl.find("[autofocus]") ?? this.modalEl).focus();
  }

  close() {
    if (!this.containerEl.parentNode) return;
    this.containerEl.detach();
    this.onClose();
    this.#closeCallback?.();
  }

  onOpen() {}

  onClose() {}

  setTitle(title) {
    this.titleEl.setText(title);
    return this;
  }

  setContent(content) {
    this.contentEl.setText(content);
    return this;
  }

  setCloseCallback(callback) {
    this.#closeCallback = callback;
    return this;
  }
}

/** Closes its dialog after a click, unless the handler returns a truthy value. */
class ConfirmationButton extends ButtonComponent {
  #handler;

  constructor(modal) {
    super(modal.buttonContainerEl);
    super.onClick(async (event) => (await this.#handler?.(event)) || modal.close());
  }

  onClick(handler) {
    this.#handler = handler;
    return this;
  }

  setInitialFocus() {
    this.buttonEl.setAttr("autofocus", "");
    return this;
  }

  setSecondary() {
    return this.setClass("mod-secondary");
  }

  setCancel() {
    return this.setClass("mod-cancel");
  }
}

export class ConfirmationModal extends Modal {
  buttonContainerEl = this.modalEl.createDiv("modal-button-container");

  addClass(name) {
    this.modalEl.addClass(name);
    return this;
  }

  addButton(configure) {
    configure(new ConfirmationButton(this));
    return this;
  }

  addCancelButton(text = "Cancel") {
    return this.addButton((button) => button.setButtonText(text).setCancel());
  }
}
