import { Events } from "../app/events.mjs";
import { FileSystemAdapter } from "./adapter.mjs";
import { DiskQueue } from "./disk-queue.mjs";
import { FileTree } from "./file-tree.mjs";
import { TFile, TFolder, withDescendants } from "./file.mjs";
import { normalizePath } from "./paths.mjs";
import { encode, withoutBom } from "./text.mjs";

const DEFAULT_CONFIG = { trashOption: "system", newLinkFormat: "shortest", attachmentFolderPath: "/" };

/** Returns `path`. The app rejects a colon anywhere in it, on every operating system. */
function checkPath(path) {
  if (path.includes(":")) throw new Error("File name cannot contain any of the following characters: \\ / :");
  return path;
}

export class Vault extends Events {
  #config = { ...DEFAULT_CONFIG };
  #texts = new WeakMap();

  static recurseChildren(root, callback) {
    for (const file of withDescendants(root)) callback(file);
  }

  constructor(disk, configDir, watchDelay) {
    super();
    const queue = new DiskQueue();
    this.configDir = configDir;
    this.tree = new FileTree(this, disk, queue, watchDelay);
    this.adapter = new FileSystemAdapter(disk, this.tree, queue);
    this.on("modify", (file) => this.#texts.delete(file));
  }

  async loadConfig(overrides) {
    const stored = await this.adapter
      .read(`${this.configDir}/app.json`)
      .then(JSON.parse)
      .catch(() => ({}));
    Object.assign(this.#config, stored, overrides);
  }

  getConfig(key) {
    return this.#config[key];
  }

  setConfig(key, value) {
    this.#config[key] = value;
  }

  getName() {
    return this.adapter.getName();
  }

  getRoot() {
    return this.tree.root;
  }

  /** The lookup is case-sensitive, even on a case-insensitive file system. */
  getAbstractFileByPath(path) {
    return this.tree.files.get(path) ?? null;
  }

  getFileByPath(path) {
    const file = this.tree.files.get(path);
    return file instanceof TFile ? file : null;
  }

  getFolderByPath(path) {
    const directory = this.tree.files.get(path);
    return directory instanceof TFolder ? directory : null;
  }

  getAllLoadedFiles() {
    return [...this.tree.files.values()];
  }

  getAllFolders(includeRoot = false) {
    return this.getAllLoadedFiles().filter((file) => file instanceof TFolder && (includeRoot || !file.isRoot()));
  }

  getFiles() {
    return this.getAllLoadedFiles().filter((file) => file instanceof TFile);
  }

  getMarkdownFiles() {
    return this.getFiles().filter((file) => file.extension === "md");
  }

  async read(file) {
    return withoutBom(await this.adapter.read(file.path));
  }

  /** The result is stale until the app detects an external change. */
  async cachedRead(file) {
    if (!this.#texts.has(file)) this.#texts.set(file, await this.read(file));
    return this.#texts.get(file);
  }

  readBinary(file) {
    return this.adapter.readBinary(file.path);
  }

  create(path, text, options) {
    return this.createBinary(path, encode(text), options);
  }

  /** Does not create the parent directory. In a hidden directory, it writes the file and returns null. */
  async createBinary(path, data, options) {
    const normal = await this.#vacant(path, "File");
    await this.adapter.writeBinary(normal, data, options);
    return this.getFileByPath(normal);
  }

  async createFolder(path) {
    const normal = await this.#vacant(path, "Folder");
    await this.adapter.mkdir(normal);
    return this.getFolderByPath(normal);
  }

  async copy(file, newPath) {
    const normal = await this.#vacant(newPath, "File");
    await this.adapter.copy(file.path, normal);
    return this.getAbstractFileByPath(normal);
  }

  modify(file, text, options) {
    return this.adapter.write(file.path, text, options);
  }

  modifyBinary(file, data, options) {
    return this.adapter.writeBinary(file.path, data, options);
  }

  append(file, text, options) {
    return this.adapter.append(file.path, text, options);
  }

  appendBinary(file, data, options) {
    return this.adapter.appendBinary(file.path, data, options);
  }

  process(file, change, options) {
    return this.adapter.process(file.path, change, options);
  }

  /** Does not update links. */
  async rename(file, newPath) {
    await this.adapter.rename(file.path, checkPath(normalizePath(newPath)));
  }

  delete(file, force = false) {
    return file instanceof TFolder ? this.adapter.rmdir(file.path, force) : this.adapter.remove(file.path);
  }

  async trash(file, system) {
    await (system ? this.adapter.trashSystem(file.path) : this.adapter.trashLocal(file.path));
  }

  async #vacant(path, kind) {
    const normal = checkPath(normalizePath(path));
    if (await this.adapter.exists(normal)) throw new Error(`${kind} already exists.`);
    return normal;
  }
}
