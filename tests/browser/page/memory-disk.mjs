import { isWithin, getName, getParent } from "../../obsidian/files/paths.mjs";

export function createSystemError(code, path) {
  return Object.assign(new Error(`${code}: ${path}`), { code });
}

/** Implements the interface of `FolderDisk` in memory. It has no symbolic links and no external changes. */
export class MemoryDisk {
  name = "Sample vault";
  root = "/Sample vault";
  realRoot = this.root;
  entries = new Map([["/", { type: "folder", size: 0, ctime: 0, mtime: 0 }]]);

  seed(path, bytes) {
    this.#makeFolders(getParent(path));
    this.#put(path, { type: "file", size: bytes.length, bytes });
  }

  entryAt(path) {
    if (!this.entries.has(path)) throw createSystemError("ENOENT", path);
    return this.entries.get(path);
  }

  namesIn(directory) {
    if (this.entryAt(directory).type !== "folder") throw createSystemError("ENOTDIR", directory);
    return [...this.entries.keys()].filter((path) => path !== "/" && getParent(path) === directory).map(getName);
  }

  fullPath(path) {
    return path === "/" ? this.root : `${this.root}/${path}`;
  }

  spelling(path) {
    return path;
  }

  async stat(path) {
    return this.entries.get(path) ?? null;
  }

  async list(path) {
    return this.namesIn(path);
  }

  async read(path) {
    if (this.entryAt(path).type !== "file") throw createSystemError("EISDIR", path);
    return this.entryAt(path).bytes;
  }

  async write(path, input, { append = false, mtime } = {}) {
    const before = (append && this.entries.get(path)?.bytes) || [];
    const bytes = Uint8Array.from([...before, ...input]);
    this.#put(path, { type: "file", size: bytes.length, bytes, ...(mtime && { mtime }) });
  }

  async mkdir(path) {
    this.#makeFolders(path);
  }

  async copy(from, to) {
    for (const path of this.#pathsIn(from)) this.#put(to + path.slice(from.length), this.entryAt(path));
  }

  async rename(from, to) {
    this.renameSync(from, to);
  }

  renameSync(from, to) {
    for (const path of this.#pathsIn(from)) {
      this.#put(to + path.slice(from.length), this.entryAt(path));
      this.entries.delete(path);
    }
  }

  async remove(path, recursive) {
    if (this.entryAt(path).type === "folder" && !recursive) throw createSystemError("EISDIR", path);
    for (const descendantPath of this.#pathsIn(path)) this.entries.delete(descendantPath);
  }

  watch() {
    return () => {};
  }

  #pathsIn(path) {
    this.entryAt(path);
    return [...this.entries.keys()].filter((candidate) => isWithin(candidate, path));
  }

  #makeFolders(path) {
    if (this.entries.has(path)) return;
    this.#makeFolders(getParent(path));
    this.#put(path, { type: "folder", size: 0 });
  }

  #put(path, entry) {
    if (this.entryAt(getParent(path)).type !== "folder") throw createSystemError("ENOTDIR", path);
    this.entries.set(path, { ctime: this.entries.get(path)?.ctime ?? Date.now(), mtime: Date.now(), ...entry });
  }
}
