import { Events, callGuarded } from "../app/events.mjs";
import { getLinkpath } from "../metadata/links.mjs";
import { WorkspaceLeaf } from "./leaf.mjs";
import { FileView, MarkdownView } from "./views.mjs";

export class Workspace extends Events {
  layoutReady = false;
  viewCreators = new Map();
  #app;
  #waitingForLayout = [];
  /** The leaves are in tab order. */
  #leaves = [];
  /** The most recently activated leaf is first. */
  #activated = [];
  #lastOpenFiles = [];

  constructor(app) {
    super();
    this.#app = app;
    this.containerEl = app.window.document.body.createDiv("workspace");
    const split = (name) => ({ containerEl: this.containerEl.createDiv(`workspace-split ${name}`) });
    this.leftSplit = split("mod-left-split");
    this.rootSplit = split("mod-root");
    this.rightSplit = split("mod-right-split");
    app.vault.on("delete", (file) => {
      for (const leaf of this.#leaves) if (leaf.view.getState().file === file.path) leaf.detach();
    });
  }

  onLayoutReady(callback) {
    if (this.layoutReady) callback();
    else this.#waitingForLayout.push(callback);
  }

  finishLayout() {
    this.setActiveLeaf(this.getLeaf());
    this.layoutReady = true;
    for (const callback of this.#waitingForLayout.splice(0)) callGuarded(callback);
  }

  stop() {
    for (const leaf of this.#leaves) leaf.view.unload();
  }

  get activeLeaf() {
    return this.#activated[0] ?? null;
  }

  get activeEditor() {
    return this.getActiveViewOfType(MarkdownView);
  }

  getActiveViewOfType(type) {
    const view = this.activeLeaf?.view;
    return view instanceof type ? view : null;
  }

  /** If a side panel has the focus, there is an active file but no active editor. */
  getActiveFile() {
    const view = this.getMostRecentLeaf()?.view;
    return view instanceof FileView ? view.file : null;
  }

  getMostRecentLeaf(root = this.rootSplit) {
    return [...this.#activated, ...this.#leaves].find((leaf) => leaf.getRoot() === root) ?? null;
  }

  getLastOpenFiles() {
    return this.#lastOpenFiles.slice(0, 10).map((file) => file.path);
  }

  setActiveLeaf(leaf) {
    this.#activated = [leaf, ...this.#activated.filter((candidate) => candidate !== leaf)];
    if (leaf.isDeferred) return void leaf.setViewState({ ...leaf.getViewState(), active: true });
    const file = this.getActiveFile();
    if (file) this.#lastOpenFiles = [...new Set([file, ...this.#lastOpenFiles])];
    this.trigger("active-leaf-change", leaf);
    this.trigger("file-open", file);
  }

  async revealLeaf(leaf) {
    await leaf.loadIfDeferred();
  }

  /** An empty tab is reused, even if `newLeaf` requests a new one. */
  getLeaf(newLeaf = false) {
    const recent = this.getMostRecentLeaf();
    return recent && (!newLeaf || recent.view.getViewType() === "empty") ? recent : this.#addLeaf(this.rootSplit);
  }

  getLeftLeaf() {
    return this.#addLeaf(this.leftSplit);
  }

  getRightLeaf() {
    return this.#addLeaf(this.rightSplit);
  }

  async ensureSideLeaf(type, side, { active, state } = {}) {
    const leaf = this.getLeavesOfType(type)[0] ?? (side === "left" ? this.getLeftLeaf() : this.getRightLeaf());
    if (leaf.view.getViewType() !== type) await leaf.setViewState({ type, state });
    if (active) this.setActiveLeaf(leaf);
    return leaf;
  }

  /** Creates the target note if it does not exist, as a click on the link does. */
  async openLinkText(linktext, sourcePath, newLeaf, openState) {
    const linkpath = getLinkpath(linktext);
    const existingFile = this.#app.metadataCache.getFirstLinkpathDest(linkpath, sourcePath);
    const file = existingFile ?? (await this.#app.vault.create(`${linkpath.replace(/\.md$/, "")}.md`, ""));
    await this.getLeaf(newLeaf).openFile(file, openState);
  }

  getLeavesOfType(type) {
    return this.#leaves.filter((leaf) => leaf.view.getViewType() === type);
  }

  detachLeavesOfType(type) {
    for (const leaf of this.getLeavesOfType(type)) leaf.detach();
  }

  /** As in the app, iteration stops when `callback` returns a truthy value. */
  iterateAllLeaves(callback) {
    this.#leaves.some((leaf) => callback(leaf));
  }

  iterateRootLeaves(callback) {
    this.iterateAllLeaves((leaf) => leaf.getRoot() === this.rootSplit && callback(leaf));
  }

  forgetLeaf(leaf) {
    const wasActive = leaf === this.activeLeaf;
    this.#leaves = this.#leaves.filter((candidate) => candidate !== leaf);
    this.#activated = this.#activated.filter((candidate) => candidate !== leaf);
    if (wasActive) this.setActiveLeaf(this.getLeaf());
    this.trigger("layout-change");
  }

  #addLeaf(root) {
    const leaf = new WorkspaceLeaf(this.#app, root);
    this.#leaves.push(leaf);
    return leaf;
  }
}
