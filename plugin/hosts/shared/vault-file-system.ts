import { lstatSync, readdirSync, type Stats } from "node:fs";
import { basename, dirname, join, posix, sep } from "node:path";
import type { Entry, ReadRequest, FileStat } from "../../../pkg/vaultwright";
import { getErrorCode } from "../../errors";
import { PreconditionError } from "./file-actions";
import { isDataless, resolvePlaceholderName, getPlaceholderPath } from "./icloud";
import { resolveRealPath } from "./real-path";

/** Resolves vault paths and reads their metadata for both hosts. It does not open files. */
export class VaultFileSystem {
  readonly root: string;
  private readonly rootPrefix: string;

  /** `isIndexedByApp` returns whether Obsidian has indexed a path. The file system host omits it. */
  constructor(
    directory: string,
    private readonly isIndexedByApp?: (path: string) => boolean,
  ) {
    this.root = resolveRealPath(directory);
    this.rootPrefix = join(this.root, sep);
  }

  toAbsolutePath(path: string): string {
    return join(this.root, path);
  }

  /** Returns the entry at `path`. A path that differs from its real path is reported as a link. */
  getEntry(path: string): Entry {
    try {
      const realPath = this.getRealPath(path);
      const isCanonical = realPath === path || realPath?.normalize() === path.normalize();
      return isCanonical ? this.statEntry(path) : createEmptyEntry(path, "link", realPath);
    } catch (error) {
      return createErrorEntry(path, error);
    }
  }

  /** Returns the absolute path for a write to `path`. Throws a `PreconditionError` if its parent is now a symlink. */
  resolveWritePath(path: string): string {
    const diskPath = this.toDiskPath(path);
    const directory = diskPath.slice(0, Math.max(0, diskPath.lastIndexOf("/")));
    if (directory !== "" && this.getEntry(directory).kind === "link") throw new PreconditionError();
    return this.toAbsolutePath(diskPath);
  }

  isDirectory(path: string): boolean {
    return this.getEntry(path).kind === "folder";
  }

  /** Yields the entries of `directory`, or one `denied` entry for the directory itself if it cannot be listed. */
  *listEntries(directory: string): Generator<Entry> {
    let names: string[] = [];
    try {
      if (this.isDirectory(directory)) names = readdirSync(this.toAbsolutePath(directory));
    } catch (error) {
      if (createErrorEntry(directory, error).kind === "denied") yield createEmptyEntry(directory, "denied");
    }
    const absolutePrefix = join(this.toAbsolutePath(directory), sep);
    for (const name of new Set(names.map(resolvePlaceholderName))) {
      const path = joinVaultPath(directory, name);
      try {
        const entry = this.statEntry(path, absolutePrefix + name);
        if (entry.kind !== "missing") yield entry;
      } catch (error) {
        yield createErrorEntry(path, error);
      }
    }
  }

  /**
   * Returns `path` as stored on disk, where its Unicode normalization or, in Obsidian, its no-break spaces may differ.
   */
  toDiskPath(path: string): string {
    const mayDiffer = hasDecomposableChars(path) || (this.isIndexedByApp && path.includes(" "));
    if (!mayDiffer || this.getEntry(path).kind !== "missing") return path;
    const directory = this.toDiskPath(path.slice(0, Math.max(0, path.lastIndexOf("/"))));
    const name = posix.basename(path);
    // Most names contain a space, and listing the directory for each created or deleted file would be slow.
    const diskNames =
      hasDecomposableChars(name) || this.isIndexedByApp?.(path)
        ? this.listNames(directory).map(resolvePlaceholderName)
        : [];
    const normalizeName = this.isIndexedByApp ? toObsidianPath : (rawName: string): string => rawName.normalize();
    return joinVaultPath(
      directory,
      diskNames.find((candidate) => normalizeName(candidate) === normalizeName(name)) ?? name,
    );
  }

  private listNames(directory: string): string[] {
    try {
      return readdirSync(this.toAbsolutePath(directory));
    } catch {
      return [];
    }
  }

  /** Returns the entry at `path`. The parent directory must already be a real path. */
  private statEntry(path: string, absolutePath = this.toAbsolutePath(path)): Entry {
    const stats = lstatIfExists(absolutePath);
    if (!stats) {
      const placeholder = lstatIfExists(getPlaceholderPath(absolutePath));
      if (!placeholder?.isFile()) return createEmptyEntry(path, "missing");
      return { path, kind: "evicted", stat: { ...toFileStat(placeholder), size: 0 } };
    }
    if (stats.isFile()) return { path, kind: isDataless(stats) ? "evicted" : "file", stat: toFileStat(stats) };
    if (stats.isDirectory()) return { path, kind: "folder", stat: toFileStat(stats) };
    return stats.isSymbolicLink()
      ? createEmptyEntry(path, "link", this.getRealPath(path))
      : createEmptyEntry(path, "missing");
  }

  /** Returns the real path relative to the vault root, or `undefined` if it is outside the vault. */
  private getRealPath(path: string): string | undefined {
    const realPath = resolveSymlinks(this.toAbsolutePath(path), this.root);
    if (realPath === this.root) return "";
    return realPath?.startsWith(this.rootPrefix)
      ? realPath.slice(this.rootPrefix.length).replaceAll(sep, "/")
      : undefined;
  }
}

/** Normalizes `path` as Obsidian does: it converts to NFC and replaces no-break spaces with spaces. */
export function toObsidianPath(path: string): string {
  return path.replace(/[\u00a0\u202f]/g, " ").normalize();
}

function hasDecomposableChars(path: string): boolean {
  return path.normalize("NFD") !== path;
}

/**
 * Resolves the symlinks in the existing prefix of `absolutePath`. Returns `undefined` for a dangling or cyclic link.
 */
function resolveSymlinks(absolutePath: string, root: string): string | undefined {
  try {
    return resolveRealPath(absolutePath, root);
  } catch (error) {
    if (getErrorCode(error) === "ELOOP") return undefined;
    const isMissing = getErrorCode(error) === "ENOENT" || getErrorCode(error) === "ENOTDIR";
    if (!isMissing || dirname(absolutePath) === absolutePath) throw error;
    if (lstatIfExists(absolutePath)?.isSymbolicLink()) return undefined;
    const directory = resolveSymlinks(dirname(absolutePath), root);
    return directory && join(directory, basename(absolutePath));
  }
}

function lstatIfExists(absolutePath: string): Stats | undefined {
  return lstatSync(absolutePath, { throwIfNoEntry: false });
}

function createEmptyEntry(path: string, kind: Entry["kind"], realPath?: string): Entry {
  return { path, kind, real: realPath, stat: { size: 0, modified: 0, created: 0 } };
}

export function joinVaultPath(directory: string, name: string): string {
  return directory === "" ? name : `${directory}/${name}`;
}

export function toFileStat(stats: Stats): FileStat {
  // Some file systems do not record a creation time.
  return { size: stats.size, modified: stats.mtimeMs, created: stats.birthtimeMs || stats.mtimeMs, inode: stats.ino };
}

export function createErrorEntry(path: string, error: unknown): Entry {
  const isMissing = ["ENOENT", "ENOTDIR", "ENAMETOOLONG", "ERR_INVALID_ARG_VALUE"].includes(getErrorCode(error) ?? "");
  return createEmptyEntry(path, isMissing ? "missing" : "denied");
}

export function shouldReadBytes(
  { maxBytes, known: cachedStat }: ReadRequest,
  { kind, stat: fileStat }: Entry,
): boolean {
  if (kind !== "file" || !fileStat || fileStat.size > maxBytes) return false;
  return cachedStat?.size !== fileStat.size || cachedStat.modified !== fileStat.modified;
}
