// Parses notes and canvases for the link cache. markdown-it parses the blocks; this module parses the inline syntax.
import MarkdownIt from "markdown-it";
import { getFrontMatterInfo, parseProperties, propertyLinks } from "./frontmatter.mjs";
import { MARKDOWN_LINK, WIKILINK, createReference } from "./links.mjs";
import { addMathBlocks } from "./math.mjs";

// Without `reference`, a footnote's text stays a paragraph.
const blockParser = new MarkdownIt("commonmark").disable(["inline", "text_join", "reference"]).use(addMathBlocks);

const ESCAPE = String.raw`\\[^\w\s]`;
const CODE_SPAN = "(?<!`)(?<ticks>`+)(?!`)[^]*?(?<!`)\\k<ticks>(?!`)";
const HTML_COMMENT = "<!--[^]*?-->";
const DISPLAY_MATH = String.raw`\$\$[^]*?\$\$`;
const INLINE_MATH = String.raw`\$(?![ \t$])[^]{0,9999}?(?<![ \t\\])\$(?!\d)`;
const HTML_TAG = String.raw`</?[A-Za-z][\w-]*(?:\s+[A-Za-z_:][\w:.-]*(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'=<>]+))?)*\s*/?>`;
const TAG = String.raw`#(?<tag>[^\s!-,.:-@\[-^\x60{-~\u2000-\u206f\u2e00-\u2e7f]+)`;
const INLINE = new RegExp(
  [ESCAPE, CODE_SPAN, HTML_COMMENT, HTML_TAG, DISPLAY_MATH, INLINE_MATH, WIKILINK, MARKDOWN_LINK, TAG].join("|"),
  "g",
);
const MAY_HAVE_INLINE = /[[#]/;

/** Extracts links, embeds, tags, headings and properties. As in the app, empty lists of the body are omitted. */
export function parseNote(text) {
  const metadata = {};
  const add = (list, item) => (metadata[list] ??= []).push(item);
  const lines = new Lines(text);
  const { exists, frontmatter, to, contentStart } = getFrontMatterInfo(text);
  const properties = exists && parseProperties(frontmatter);
  if (properties) {
    metadata.frontmatter = properties;
    metadata.frontmatterPosition = lines.span(0, to + "---".length);
    metadata.frontmatterLinks = propertyLinks(properties);
  }

  const firstLine = lines.locate(contentStart).line;
  const tokens = blockParser.parse(text.slice(contentStart).replace(/\r(?!\n)/g, " "), {});
  for (const [index, token] of tokens.entries()) {
    if (token.type !== "inline" && token.type !== "heading_open") continue;
    const [start, end] = token.map.map((line) => lines.starts[firstLine + line] ?? text.length);
    const source = text.slice(start, end);
    if (token.type === "heading_open") {
      const position = lines.span(start, start + source.trimEnd().length);
      add("headings", { heading: tokens[index + 1].content, level: Number(token.tag[1]), position });
    } else if (MAY_HAVE_INLINE.test(source)) {
      scanInline(source, start, (list, item, from, length) =>
        add(list, { ...item, position: lines.span(from, from + length) }),
      );
    }
  }
  return metadata;
}

function scanInline(source, offset, results) {
  let tokenEnd = 0;
  for (const { 0: original, index, groups } of source.matchAll(INLINE)) {
    const position = offset + index;
    // A tag starts after whitespace or directly after another token.
    const isTagPosition = index === tokenEnd || /\s/.test(source[index - 1]);
    if (groups.tag !== undefined && !(isTagPosition && /\D/.test(groups.tag))) continue;
    tokenEnd = index + original.length;
    if (groups.tag !== undefined) {
      results("tags", { tag: original }, position, original.length);
    } else if (groups.inner !== undefined || groups.label !== undefined) {
      const reference = createReference(original);
      if (reference) results(original.startsWith("!") ? "embeds" : "links", reference, position, original.length);
      // The label of a link may contain an image.
      if (groups.label?.includes("![")) scanInline(groups.label, position + original.indexOf("[") + 1, results);
    }
  }
}

export const findReferences = ({ frontmatterLinks = [], links = [], embeds = [] }) => [
  ...frontmatterLinks,
  ...links,
  ...embeds,
];

/** Returns the file cards of a canvas and the links in its text cards, each with its `node` id. */
export function findCanvasReferences(text) {
  let nodes;
  try {
    nodes = [...JSON.parse(text).nodes];
  } catch {
    return [];
  }
  return nodes.flatMap((node) => {
    if (node?.type === "file" && typeof node.file === "string")
      return [{ link: node.file, node: node.id, isFileNode: true }];
    if (node?.type !== "text" || typeof node.text !== "string") return [];
    const inText = findReferences(parseNote(node.text)).filter((reference) => reference.position);
    return inText.map((reference) => ({ ...reference, node: node.id }));
  });
}

/** Converts UTF-16 offsets to zero-based lines and columns. */
class Lines {
  starts = [0];

  constructor(text) {
    for (let position = text.indexOf("\n"); position >= 0; position = text.indexOf("\n", position + 1))
      this.starts.push(position + 1);
  }

  locate(offset) {
    let [line, after] = [0, this.starts.length];
    while (after - line > 1) {
      const middle = (line + after) >> 1;
      if (this.starts[middle] <= offset) line = middle;
      else after = middle;
    }
    return { line, col: offset - this.starts[line], offset };
  }

  span(start, end) {
    return { start: this.locate(start), end: this.locate(end) };
  }
}
