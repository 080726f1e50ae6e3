import { TFile, TFolder, withDescendants } from "./file.mjs";
import { joinPath, isHidden, isWithin, getName, normalizePath, getParent } from "./paths.mjs";

const SCAN_BATCH = 64;
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Tracks the app's file records, synchronizes them with the disk, and emits the vault's events. A "disk path" has the
 * on-disk form, which may be NFD; every other path is normalized.
 */
export class FileTree {
  files = new Map();
  #vault;
  #disk;
  #queue;
  #watchDelay;
  /** Contains only the names whose on-disk form differs from the normalized form. */
  #diskNames = new WeakMap();
  #linkTargets = new Map();
  #unwatch = new Map();
  #touched = new Set();
  #catchingUp = null;
  #stopped = false;

  constructor(vault, disk, queue, watchDelay) {
    this.#vault = vault;
    this.#disk = disk;
    this.#queue = queue;
    this.#watchDelay = watchDelay;
    this.root = new TFolder(vault, "/");
    this.files.set("/", this.root);
  }

  diskPathOf(path) {
    if (path === "/" || path === "") return "/";
    return joinPath(this.diskPathOf(getParent(path)), this.#diskNames.get(this.files.get(path)) ?? getName(path));
  }

  scan() {
    return this.#scanFolder(this.root);
  }

  /**
   * Compares `diskPath` with its record. `written` marks a write by the app, which is a change even if size and mtime
   * are equal.
   */
  async reconcile(diskPath, { written = false } = {}) {
    const path = normalizePath(diskPath);
    if (path === "/") return;
    if (isHidden(path)) return void (this.files.has(path) && this.#remove(this.files.get(path)));
    if (!this.files.has(getParent(path))) return this.reconcile(getParent(diskPath));
    const stat = this.#disk.spelling(diskPath) === diskPath ? await this.#disk.stat(diskPath) : null;
    const existing = this.files.get(path);
    if (existing instanceof TFile && stat?.type === "file") {
      if (!written && existing.stat.mtime === stat.mtime && existing.stat.size === stat.size) return;
      existing.stat = getStat(stat);
      this.#vault.trigger("modify", existing);
    } else if (existing instanceof TFolder && stat?.type === "folder") {
      // The path may be a new directory with the same name, which the previous watcher does not observe.
      await this.#rescanFolder(existing);
    } else {
      if (existing) this.#remove(existing);
      if (stat) await this.#add(diskPath, stat);
    }
  }

  /**
   * Applies a rename by the app: emits one event for the file or directory, then one for each descendant. A record that
   * moves into a dot directory is kept under its hidden path. A source path with no record emits nothing.
   */
  async follow(fromDiskPath, toDiskPath) {
    const [from, to] = [normalizePath(fromDiskPath), normalizePath(toDiskPath)];
    const moved = this.files.get(from);
    const parent = this.files.get(getParent(to));
    if (!moved) return;
    detach(moved);
    if (parent) attach(moved, parent);
    this.#diskNames.set(moved, getName(toDiskPath));
    for (const file of withDescendants(moved)) {
      const oldPath = file.path;
      this.files.delete(oldPath);
      file.setPath(to + oldPath.slice(from.length));
      this.files.set(file.path, file);
      this.#vault.trigger("rename", file, oldPath);
    }
    // Only the recursive watcher of macOS and Windows reports paths inside dot directories.
    if (isHidden(to) && this.#disk.caseInsensitive) this.#touch(toDiskPath);
  }

  async settled() {
    // The operating system reports changes asynchronously.
    await sleep(10);
    while (this.#catchingUp) await this.#catchingUp;
  }

  stop() {
    this.#stopped = true;
    for (const unwatch of this.#unwatch.values()) unwatch();
  }

  async #add(diskPath, stat) {
    const path = normalizePath(diskPath);
    const parent = this.files.get(getParent(path));
    const isFolder = stat.type === "folder";
    if (this.files.has(path) || !(parent instanceof TFolder)) return;
    if (isFolder && stat.linkTarget && this.#overlaps(stat.linkTarget)) return;
    const file = isFolder ? new TFolder(this.#vault, path) : new TFile(this.#vault, path);
    if (!isFolder) file.stat = getStat(stat);
    else if (stat.linkTarget) this.#linkTargets.set(file, stat.linkTarget);
    if (getName(diskPath) !== file.name) this.#diskNames.set(file, getName(diskPath));
    this.files.set(path, file);
    attach(file, parent);
    this.#vault.trigger("create", file);
    if (isFolder) await this.#scanFolder(file);
  }

  /** Returns true if following the symbolic link to `target` would list a file twice. */
  #overlaps(target) {
    const indexedRoots = [this.#disk.realRoot, ...this.#linkTargets.values()];
    return indexedRoots.some((indexedRoot) => isWithin(target, indexedRoot) || isWithin(indexedRoot, target));
  }

  #remove(removed) {
    for (const file of withDescendants(removed).reverse()) {
      this.files.delete(file.path);
      this.#linkTargets.delete(file);
      this.#unwatch.get(file)?.();
      this.#unwatch.delete(file);
      detach(file);
      this.#vault.trigger("delete", file);
    }
  }

  async #scanFolder(directory) {
    if (this.#stopped) return;
    const diskPath = this.diskPathOf(directory.path);
    this.#unwatch.get(directory)?.();
    const onChange = (name) => isHidden(name) || this.#touch(joinPath(this.diskPathOf(directory.path), name));
    this.#unwatch.set(directory, this.#disk.watch(diskPath, onChange));
    const names = await this.#disk.list(diskPath).catch(() => []);
    const paths = names.filter((name) => !isHidden(name)).map((name) => joinPath(diskPath, name));
    for (let start = 0; start < paths.length; start += SCAN_BATCH) {
      const batch = paths.slice(start, start + SCAN_BATCH);
      const stats = await Promise.all(batch.map((path) => this.#disk.stat(path)));
      for (const [index, path] of batch.entries()) if (stats[index]) await this.#add(path, stats[index]);
    }
  }

  async #rescanFolder(directory) {
    for (const child of [...directory.children]) await this.reconcile(this.diskPathOf(child.path));
    await this.#scanFolder(directory);
  }

  #touch(diskPath) {
    this.#touched.add(diskPath);
    this.#catchingUp ??= this.#catchUp();
  }

  /** External changes are detected after a delay and per path, so a rename is reported as a delete and a create. */
  async #catchUp() {
    while (this.#touched.size > 0 && !this.#stopped) {
      await sleep(this.#watchDelay);
      const paths = [...this.#touched];
      this.#touched.clear();
      for (const path of paths) if (!this.#stopped) await this.#queue.run(() => this.reconcile(path));
    }
    this.#catchingUp = null;
  }
}

const getStat = ({ ctime, mtime, size }) => ({ ctime, mtime, size });

function attach(file, parent) {
  file.parent = parent;
  parent.children.push(file);
}

function detach(file) {
  file.parent?.children.splice(file.parent.children.lastIndexOf(file), 1);
  file.parent = null;
}
