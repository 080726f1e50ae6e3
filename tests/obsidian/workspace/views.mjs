import { Component } from "../app/component.mjs";
import { debounce } from "../app/debounce.mjs";
import { showNotice } from "../ui/notice.mjs";
import { Editor } from "./editor.mjs";
import { merge } from "./merge.mjs";

export class View extends Component {
  constructor(leaf) {
    super();
    this.leaf = leaf;
    this.app = leaf.app;
    this.containerEl = leaf.containerEl.createDiv("workspace-leaf-content");
  }

  async onOpen() {}

  async onClose() {}

  getViewType() {
    return "empty";
  }

  getDisplayText() {
    return "New tab";
  }

  getState() {
    return {};
  }

  async setState() {}
}

/**
 * Is the placeholder view of a background tab. It reports the type of the real view, but has no `file`, `editor` or
 * `save`.
 */
export class DeferredView extends View {
  #type;
  #file;

  constructor(leaf, type, file) {
    super(leaf);
    this.#type = type;
    this.#file = file;
  }

  getViewType() {
    return this.#type;
  }

  getDisplayText() {
    return this.#file.basename;
  }

  getState() {
    return { file: this.#file.path };
  }
}

export class ItemView extends View {
  constructor(leaf) {
    super(leaf);
    this.headerEl = this.containerEl.createDiv("view-header");
    this.contentEl = this.containerEl.createDiv("view-content");
  }
}

export function getViewType({ extension }) {
  return { md: "markdown", canvas: "canvas", base: "bases", pdf: "pdf" }[extension] ?? "image";
}

export class FileView extends ItemView {
  file = null;

  getViewType() {
    return getViewType(this.file);
  }

  getDisplayText() {
    return this.file.basename;
  }

  getState() {
    return { file: this.file.path };
  }
}

export class TextFileView extends FileView {
  /** Holds the text of the view at its last synchronization with the disk. */
  #saved = "";
  requestSave = debounce(() => this.save().catch((error) => showNotice(this.app, error.message)), this.app.delays.save);

  async onOpen() {
    this.#show(await this.app.vault.read(this.file));
    this.registerEvent(this.app.vault.on("modify", (file) => file === this.file && this.#takeChange()));
    this.register(() => this.requestSave.cancel());
  }

  async onClose() {
    if (this.app.vault.getFileByPath(this.file.path) === this.file) await this.save();
  }

  /** Overwrites the file, including any external change that the app has not detected yet. */
  async save() {
    this.requestSave.cancel();
    const text = this.getViewData();
    if (text === this.#saved) return;
    this.#saved = text;
    await this.app.vault.modify(this.file, text);
  }

  #show(text) {
    this.setViewData(text);
    this.data = this.#saved = this.getViewData();
  }

  async #takeChange() {
    const base = this.#saved;
    const diskState = await this.app.vault.read(this.file).catch(() => base);
    // A concurrent save has overwritten the content that was read.
    if (diskState === base || this.#saved !== base) return;
    const typedText = this.getViewData();
    this.#show(diskState);
    if (typedText === base || !(this instanceof MarkdownView)) return;
    this.setViewData(merge(base, typedText, this.#saved));
    this.requestSave();
    showNotice(this.app, `"${this.file.name}" has been modified externally, merging changes automatically.`);
  }
}

/** Displays a canvas or a base. A change on disk replaces its unsaved buffer without a merge. */
export class StructuredFileView extends TextFileView {
  #buffer = "";

  getViewData() {
    return this.#buffer;
  }

  setViewData(text) {
    this.#buffer = text;
  }
}

export function createFileView(leaf, { extension }) {
  const ViewClass = { md: MarkdownView, canvas: StructuredFileView, base: StructuredFileView }[extension] ?? FileView;
  return new ViewClass(leaf);
}

export class MarkdownView extends TextFileView {
  editor = new Editor(() => {
    this.requestSave();
    this.app.workspace.trigger("editor-change", this.editor, this);
  });

  getMode() {
    return "source";
  }

  getViewData() {
    return this.editor.getValue();
  }

  setViewData(text) {
    this.editor.show(text);
  }
}
