import { joinPath, isWithin, getName, getParent } from "../files/paths.mjs";
import { SetMap } from "./set-map.mjs";

export const fold = (text) => text.normalize("NFC").toLowerCase();

/** Resolves a link to its target file. Aliases are ignored. */
export class Resolver {
  #byName = new SetMap();

  add(file) {
    this.#byName.add(fold(file.name), file);
  }

  remove(file, path) {
    this.#byName.delete(fold(getName(path)), file);
  }

  resolve(linkpath, sourcePath) {
    const [link, directory] = [fold(linkpath), fold(getParent(sourcePath))];
    const exactMatch = getName(link).includes(".") ? this.#find(link, directory) : null;
    return exactMatch ?? this.#find(`${link}.md`, directory);
  }

  /** Returns the link path from `sourcePath` to `file`. `format` is a value of the `newLinkFormat` setting. */
  linkpathTo(file, sourcePath, format) {
    if (format === "relative") return relativePath(getParent(sourcePath), file.path);
    return format === "shortest" && this.#byName.get(fold(file.name)).size === 1 ? file.name : file.path;
  }

  #find(link, directory) {
    const candidates = [...this.#byName.get(getName(link))];
    const findByPath = (path) => shortest(candidates.filter((file) => fold(file.path) === path));
    if (link.startsWith("./") || link.startsWith("../")) return findByPath(walk(directory, link));
    if (link.startsWith("/")) return findByPath(link.slice(1));
    const suffixMatches = candidates.filter((file) => fold(file.path).endsWith(`/${link}`));
    return (
      findByPath(link) ??
      shortest(suffixMatches.filter((file) => isWithin(fold(file.path), directory))) ??
      shortest(suffixMatches)
    );
  }
}

/**
 * Compares path lengths in characters, not segments. The app breaks ties nondeterministically; this function sorts them
 * by path.
 */
function shortest(files) {
  return files.sort((a, b) => a.path.length - b.path.length || (a.path < b.path ? -1 : 1))[0] ?? null;
}

function walk(directory, link) {
  const applySegment = (path, name) => (name === ".." ? getParent(path) : joinPath(path, name));
  return link
    .split("/")
    .filter((name) => name !== ".")
    .reduce(applySegment, directory);
}

function relativePath(directory, path) {
  if (!isWithin(path, directory)) return `../${relativePath(getParent(directory), path)}`;
  return directory === "/" ? path : path.slice(directory.length + 1);
}
