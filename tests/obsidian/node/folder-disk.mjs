import { readdirSync, realpathSync, statSync, watch } from "node:fs";
import * as fs from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { joinPath } from "../files/paths.mjs";

const fold = (name) => name.normalize("NFC").toLowerCase();

/** Gives the app's adapter access to a real directory. Paths are relative to that directory, whose own path is `/`. */
export class FolderDisk {
  constructor(directory, { caseInsensitive = false, nativeRealpath = "stored-case" } = {}) {
    this.root = resolve(directory);
    if (!statSync(this.root, { throwIfNoEntry: false })?.isDirectory())
      throw new Error(`${directory} is not a folder.`);
    this.realRoot = realpathSync(this.root);
    this.name = basename(this.root);
    this.caseInsensitive = caseInsensitive;
    this.nativeRealpath = nativeRealpath;
  }

  fullPath(path) {
    return path === "/" ? this.root : join(this.root, path);
  }

  /** Resolves `path` to its on-disk form. This is the only method that emulates case-insensitivity. */
  spelling(path) {
    if (!this.caseInsensitive || path === "/") return path;
    return path.split("/").reduce((directory, name) => joinPath(directory, this.#storedName(directory, name)), "/");
  }

  /**
   * Follows a symbolic link and returns its real path as `linkTarget`. Returns null unless `path` is a file or
   * directory.
   */
  async stat(path) {
    try {
      const ownValue = await fs.lstat(this.fullPath(path));
      const linkTarget = ownValue.isSymbolicLink() ? await fs.realpath(this.fullPath(path)) : undefined;
      const stat = linkTarget ? await fs.stat(linkTarget) : ownValue;
      if (!stat.isFile() && !stat.isDirectory()) return null;
      const [ctime, mtime] = [Math.round(stat.birthtimeMs), Math.round(stat.mtimeMs)];
      return { type: stat.isFile() ? "file" : "folder", size: stat.size, ctime, mtime, linkTarget };
    } catch {
      return null;
    }
  }

  list(path) {
    return fs.readdir(this.fullPath(path));
  }

  read(path) {
    return fs.readFile(this.fullPath(path));
  }

  /** Overwrites the file without a temporary file, as the app does. */
  async write(path, bytes, { append = false, mtime } = {}) {
    await fs.writeFile(this.fullPath(path), bytes, { flag: append ? "a" : "w" });
    if (mtime) await fs.utimes(this.fullPath(path), new Date(mtime), new Date(mtime));
  }

  async mkdir(path) {
    await fs.mkdir(this.fullPath(path), { recursive: true });
  }

  rename(from, to) {
    return fs.rename(this.fullPath(from), this.fullPath(to));
  }

  copy(from, to) {
    return fs.cp(this.fullPath(from), this.fullPath(to), { recursive: true, force: false, errorOnExist: true });
  }

  remove(path, recursive) {
    return fs.rm(this.fullPath(path), { recursive });
  }

  /** Calls `onChange` for changed direct children of `path`, and returns a function that stops the watcher. */
  watch(path, onChange) {
    try {
      const watcher = watch(this.fullPath(path), (_event, name) => name && onChange(name));
      return () => watcher.close();
    } catch (error) {
      if (!["ENOENT", "EACCES"].includes(error.code)) throw error;
      return () => {};
    }
  }

  #storedName(directory, name) {
    try {
      return readdirSync(this.fullPath(directory)).find((stored) => fold(stored) === fold(name)) ?? name;
    } catch {
      return name;
    }
  }
}
