import { getName, splitExtension } from "./paths.mjs";

export class TAbstractFile {
  parent = null;

  constructor(vault, path) {
    this.vault = vault;
    this.setPath(path);
  }

  /** A rename mutates the existing object. */
  setPath(path) {
    this.path = path;
    this.name = getName(path);
  }
}

export class TFile extends TAbstractFile {
  setPath(path) {
    super.setPath(path);
    const [basename, extension] = splitExtension(this.name);
    this.basename = basename;
    this.extension = extension.toLowerCase();
  }
}

export class TFolder extends TAbstractFile {
  children = [];

  isRoot() {
    return this.path === "/";
  }
}

/** Returns `file`, followed by its descendants if it is a directory. */
export function withDescendants(file) {
  return [file, ...(file.children ?? []).flatMap(withDescendants)];
}
