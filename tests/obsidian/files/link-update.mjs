import { formatLink, getLinkpath, parseLinktext, formatLinkPath } from "../metadata/links.mjs";
import { TFile, withDescendants } from "./file.mjs";
import { withoutBom } from "./text.mjs";

/**
 * Holds the link rewrites of one `renameFile` call. It is built from the link cache before the move, so unindexed links
 * are not updated, as in the app.
 */
export class LinkUpdate {
  #app;
  #links = [];

  constructor(app, movedFile) {
    this.#app = app;
    const cache = app.metadataCache;
    const moved = new Set(withDescendants(movedFile).filter((file) => file instanceof TFile));
    for (const source of new Set([...moved].flatMap((file) => [file, ...cache.sourcesNaming(file.name)]))) {
      for (const reference of cache.referencesOf(source)) {
        const target = this.#resolve(reference, source);
        if (target && (moved.has(source) || moved.has(target))) {
          this.#links.push({ source, reference, target, oldName: target.basename, oldPath: target.path });
        }
      }
    }
  }

  isNeeded() {
    return this.#links.some((link) => this.#isBroken(link));
  }

  /** Rewrites the files sequentially, without rollback if a write fails. */
  async apply() {
    const bySource = new Map();
    for (const link of this.#links.filter((candidate) => this.#isBroken(candidate))) {
      if (!bySource.has(link.source)) bySource.set(link.source, []);
      bySource.get(link.source).push(link);
    }
    for (const [source, links] of bySource) {
      await (source.extension === "canvas" ? this.#updateCanvas(source, links) : this.#updateNote(source, links));
    }
  }

  #resolve(reference, source) {
    return this.#app.metadataCache.getFirstLinkpathDest(getLinkpath(reference.link), source.path);
  }

  #isBroken({ source, reference, target, oldPath }) {
    return reference.isFileNode ? target.path !== oldPath : this.#resolve(reference, source) !== target;
  }

  async #updateNote(source, links) {
    const inBody = links.filter(({ reference }) => reference.position);
    const inProperties = links.filter(({ reference }) => !reference.position);
    await this.#app.vault.process(source, (stored) => {
      const text = withoutBom(stored);
      return stored.slice(0, stored.length - text.length) + this.#splice(text, inBody);
    });
    if (inProperties.length === 0) return;
    const replacements = new Map(inProperties.map((link) => [link.reference.original, this.#rewrite(link)]));
    await this.#app.fileManager.processFrontMatter(source, (properties) => replaceStrings(properties, replacements));
  }

  async #updateCanvas(source, links) {
    await this.#app.vault.process(source, (text) => {
      const canvas = JSON.parse(withoutBom(text));
      for (const node of canvas.nodes) {
        const ownValue = links.filter(({ reference }) => reference.node === node.id);
        if (ownValue.length > 0 && node.type === "file") node.file = ownValue[0].target.path;
        else if (ownValue.length > 0) node.text = this.#splice(node.text, ownValue);
      }
      return JSON.stringify(canvas, null, "\t");
    });
  }

  #splice(text, links) {
    const getOffset = (link) => link.reference.position.start.offset;
    let result = text;
    for (const link of links.toSorted((a, b) => getOffset(b) - getOffset(a))) {
      const [start, { original }] = [getOffset(link), link.reference];
      if (!result.startsWith(original, start)) continue;
      result = result.slice(0, start) + this.#rewrite(link) + result.slice(start + original.length);
    }
    return result;
  }

  #rewrite({ source, reference, target, oldName }) {
    const form = formatLinkPath(reference.original);
    const { path, subpath } = parseLinktext(reference.link);
    const label = path.includes("/") && form.label === oldName ? target.basename : form.label;
    const linktext = this.#app.metadataCache.fileToLinktext(target, source.path, !form.markdown);
    return formatLink({ ...form, label, target: linktext + subpath });
  }
}

function replaceStrings(container, replacements) {
  for (const [key, value] of Object.entries(container)) {
    if (replacements.has(value)) container[key] = replacements.get(value);
    else if (value && typeof value === "object") replaceStrings(value, replacements);
  }
}
