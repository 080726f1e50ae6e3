import { joinPath, findFreePath, getName, normalizePath, getParent } from "./paths.mjs";
import { decode, encode } from "./text.mjs";

/**
 * Accesses any path, including hidden paths and paths outside the vault; it is not a security boundary. Events fire
 * before a write resolves.
 */
export class FileSystemAdapter {
  systemTrash = [];
  #disk;
  #tree;
  #queue;

  constructor(disk, tree, queue) {
    this.#disk = disk;
    this.#tree = tree;
    this.#queue = queue;
  }

  scan() {
    return this.#queue.run(() => this.#tree.scan());
  }

  stop() {
    return this.#queue.run(() => this.#tree.stop());
  }

  getName() {
    return this.#disk.name;
  }

  getBasePath() {
    return this.#disk.root;
  }

  getFullPath(path) {
    return this.#disk.fullPath(this.#tree.diskPathOf(path));
  }

  exists(path, sensitive = false) {
    return this.#reading(path, async (diskPath) => {
      return (
        (await this.#disk.stat(diskPath)) !== null && (!sensitive || getName(normalizePath(diskPath)) === getName(path))
      );
    });
  }

  async stat(path) {
    const stat = await this.#reading(path, (diskPath) => this.#disk.stat(diskPath));
    return stat && { type: stat.type, ctime: stat.ctime, mtime: stat.mtime, size: stat.size };
  }

  list(path) {
    return this.#reading(path, async (diskPath) => {
      const names = await this.#disk.list(diskPath);
      const stats = await Promise.all(names.map((name) => this.#disk.stat(joinPath(diskPath, name))));
      const filterByType = (type) =>
        names.filter((_, index) => stats[index]?.type === type).map((name) => normalizePath(`${path}/${name}`));
      return { files: filterByType("file"), folders: filterByType("folder") };
    });
  }

  async read(path) {
    return decode(await this.#reading(path, (diskPath) => this.#disk.read(diskPath)));
  }

  async readBinary(path) {
    const bytes = await this.#reading(path, (diskPath) => this.#disk.read(diskPath));
    return bytes.buffer.slice(bytes.byteOffset, bytes.byteOffset + bytes.byteLength);
  }

  write(path, text, options) {
    return this.writeBinary(path, encode(text), options);
  }

  writeBinary(path, data, options) {
    return this.#writing(path, (diskPath) => this.#store(diskPath, new Uint8Array(data), options));
  }

  append(path, text, options) {
    return this.appendBinary(path, encode(text), options);
  }

  appendBinary(path, data, options) {
    return this.#writing(path, (diskPath) => this.#store(diskPath, new Uint8Array(data), { ...options, append: true }));
  }

  /**
   * `change` receives the text with its byte-order mark. If it throws or returns the same text, no write or event
   * occurs.
   */
  process(path, change, options) {
    return this.#writing(path, async (diskPath) => {
      const before = decode(await this.#disk.read(diskPath));
      const after = change(before);
      if (typeof after !== "string") throw new TypeError("The callback of process must return a string.");
      if (after !== before) await this.#store(diskPath, encode(after), options);
      return after;
    });
  }

  mkdir(path) {
    return this.#changing(path, (diskPath) => this.#disk.mkdir(diskPath));
  }

  remove(path) {
    return this.#changing(path, (diskPath) => this.#disk.remove(diskPath, false));
  }

  rmdir(path, recursive) {
    return this.#changing(path, async (diskPath) => {
      if (!recursive && (await this.#disk.list(diskPath)).length > 0)
        throw new Error(`ENOTEMPTY: directory not empty, ${path}`);
      await this.#disk.remove(diskPath, true);
    });
  }

  async trashSystem(path) {
    await this.#changing(path, (diskPath) => this.#disk.remove(diskPath, true));
    this.systemTrash.push(path);
    return true;
  }

  /** The trash is flat: the directory part of `path` is dropped, and a duplicate name gets a numeric suffix. */
  trashLocal(path) {
    return this.#changing(path, async (diskPath) => {
      await this.#disk.mkdir(".trash");
      await this.#disk.rename(
        diskPath,
        await findFreePath(".trash", getName(diskPath), (candidatePath) => this.#disk.stat(candidatePath)),
      );
    });
  }

  /** Does not create the parent directory of `newPath`. */
  rename(path, newPath) {
    return this.#writing(path, async (from) => {
      if (path === newPath) return;
      const existingPath = this.#locate(newPath);
      if (existingPath !== from && (await this.#disk.stat(existingPath)))
        throw new Error("Destination file already exists!");
      const to = joinPath(this.#locate(getParent(newPath)), getName(newPath));
      await this.#disk.rename(from, to);
      await this.#tree.follow(from, to);
    });
  }

  copy(path, newPath) {
    return this.#changing(newPath, (to) => this.#disk.copy(this.#locate(path), to));
  }

  /** Updates the record of `path` from the disk, bypassing the queue. This method is not in the public API. */
  reconcileInternalFile(path) {
    return this.#tree.reconcile(this.#locate(path));
  }

  #locate(path) {
    return this.#disk.spelling(this.#tree.diskPathOf(path));
  }

  #reading(path, operation) {
    return this.#queue.run(() => operation(this.#locate(path)));
  }

  #writing(path, operation) {
    return this.#queue.run(() => operation(this.#locate(path)));
  }

  #changing(path, operation) {
    return this.#writing(path, async (diskPath) => {
      await operation(diskPath);
      await this.#tree.reconcile(diskPath);
    });
  }

  async #store(diskPath, bytes, options) {
    await this.#disk.write(diskPath, bytes, options);
    await this.#tree.reconcile(diskPath, { written: true });
  }
}
