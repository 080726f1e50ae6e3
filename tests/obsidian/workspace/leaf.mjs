import { Events } from "../app/events.mjs";
import { createFileView, DeferredView, View, getViewType } from "./views.mjs";

/** Represents a tab. */
export class WorkspaceLeaf extends Events {
  #root;

  constructor(app, root) {
    super();
    this.app = app;
    this.#root = root;
    this.containerEl = root.containerEl.createDiv("workspace-leaf");
    this.view = new View(this);
  }

  get isDeferred() {
    return this.view instanceof DeferredView;
  }

  getRoot() {
    return this.#root;
  }

  getDisplayText() {
    return this.view.getDisplayText();
  }

  getViewState() {
    return { type: this.view.getViewType(), state: this.view.getState() };
  }

  async setViewState({ type, state = {}, active = false }) {
    const create = this.app.workspace.viewCreators.get(type);
    if (!create) return this.openFile(this.app.vault.getFileByPath(state.file), { active });
    await this.open(create(this));
    await this.view.setState(state, {});
    if (active) this.app.workspace.setActiveLeaf(this);
  }

  async openFile(file, { active = true } = {}) {
    const view = createFileView(this, file);
    view.file = file;
    await this.open(view);
    if (active) this.app.workspace.setActiveLeaf(this);
  }

  async open(view) {
    await this.#closeView();
    this.view = view;
    view.load();
    await view.onOpen();
    this.app.workspace.trigger("layout-change");
    return view;
  }

  /**
   * Puts a new tab in the deferred state that background tabs have after a restart. This method is not in the app's
   * API.
   */
  defer(file) {
    this.view.containerEl.detach();
    this.view = new DeferredView(this, getViewType(file), file);
  }

  async loadIfDeferred() {
    if (this.isDeferred) await this.setViewState(this.getViewState());
  }

  detach() {
    this.containerEl.detach();
    this.app.workspace.forgetLeaf(this);
    void this.#closeView();
  }

  async #closeView() {
    const { view } = this;
    view.containerEl.detach();
    view.unload();
    await view.onClose();
  }
}
