// `node:fs` for the page. The plugin writes to the vault through the app, except for moves to and from the trash.
import { Buffer } from "buffer/";
import path from "path-browserify";
import { createSystemError } from "./memory-disk.mjs";

export const HOME = "/home";

const constants = { O_RDWR: 2, O_CREAT: 64, O_EXCL: 128, O_NOFOLLOW: 131072 };

export function createFs(disk) {
  const [vault, home] = [createVaultFs(disk), createHomeFs()];
  const either =
    (name) =>
    (at, ...rest) =>
      (at.startsWith(`${HOME}/`) ? home : vault)[name](at, ...rest);
  const sharedNames = ["readdirSync", "lstatSync", "statSync", "readFileSync", "openSync", "renameSync"];
  const shared = Object.fromEntries(sharedNames.map((name) => [name, either(name)]));
  // Memory has nothing to flush.
  const fsync = (descriptor, callback) => queueMicrotask(() => callback(null));
  return { ...vault, ...home, constants, fsync, ...shared };
}

function createVaultFs(disk) {
  const toVaultPath = (absolute) => path.relative(disk.root, absolute) || "/";
  const realpathSync = (absolute) => disk.entryAt(toVaultPath(absolute)) && path.resolve(absolute);
  return {
    realpathSync: Object.assign(realpathSync, { native: realpathSync }),
    readdirSync: (absolute) => disk.namesIn(toVaultPath(absolute)),
    statSync: (absolute) => disk.entryAt(toVaultPath(absolute)),
    readFileSync: (absolute) => Buffer.from(disk.entryAt(toVaultPath(absolute)).bytes),
    openSync: (absolute) => disk.entryAt(toVaultPath(absolute)) && absolute,
    renameSync: (from, to) => disk.renameSync(toVaultPath(from), toVaultPath(to)),
    lstatSync(absolute, { throwIfNoEntry = true } = {}) {
      if (!throwIfNoEntry && !disk.entries.has(toVaultPath(absolute))) return undefined;
      const { type, size, ctime, mtime } = disk.entryAt(toVaultPath(absolute));
      const kinds = {
        isFile: () => type === "file",
        isDirectory: () => type === "folder",
        isSymbolicLink: () => false,
      };
      // Zero means that the file system has no inode numbers.
      return { ...kinds, size, mtimeMs: mtime, birthtimeMs: ctime, ino: 0 };
    },
  };
}

/** The plugin's private folder. A file's path serves as its descriptor. */
function createHomeFs() {
  const [files, directories] = [new Map(), new Set()];
  const getBytes = (at) => {
    if (!files.has(at)) throw createSystemError("ENOENT", at);
    return files.get(at);
  };
  const resize = (at, size) => files.set(at, Buffer.concat([getBytes(at), Buffer.alloc(size)], size));
  const statSync = (at, { throwIfNoEntry = true } = {}) =>
    throwIfNoEntry || files.has(at) ? { size: getBytes(at).length } : undefined;
  return {
    statSync,
    lstatSync: statSync,
    fstatSync: statSync,
    ftruncateSync: resize,
    closeSync() {},
    existsSync: (at) => files.has(at) || directories.has(at),
    mkdirSync: (at) => void directories.add(at),
    rmSync: (at) => void files.delete(at),
    readdirSync: (directory) =>
      [...files.keys()].filter((at) => path.dirname(at) === directory).map((at) => path.basename(at)),
    readFileSync: (at, encoding) => (encoding ? getBytes(at).toString(encoding) : getBytes(at)),
    writeFileSync: (at, contents) => void files.set(at, Buffer.from(contents)),
    openSync(at, flags) {
      if (files.has(at) && flags & constants.O_EXCL) throw createSystemError("EEXIST", at);
      if (!files.has(at) && flags & constants.O_CREAT) files.set(at, Buffer.alloc(0));
      return getBytes(at) && at;
    },
    writeSync(at, bytes, offset, length, position) {
      resize(at, Math.max(getBytes(at).length, position + length));
      getBytes(at).set(bytes.subarray(offset, offset + length), position);
      return length;
    },
    renameSync(from, to) {
      files.set(to, getBytes(from));
      files.delete(from);
    },
  };
}
