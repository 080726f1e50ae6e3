import { parse } from "yaml";
import { createReference } from "./links.mjs";

const OPENING = /^---\r?\n/;
const CLOSING = /^---(?:\r?\n|$(?![^]))/gm;

export function getFrontMatterInfo(text) {
  const from = OPENING.exec(text)?.[0].length;
  CLOSING.lastIndex = from ?? 0;
  const closing = from && CLOSING.exec(text);
  if (!closing) return { exists: false, frontmatter: "", from: 0, to: 0, contentStart: 0 };
  const to = closing.index;
  return { exists: true, frontmatter: text.slice(from, to), from, to, contentStart: to + closing[0].length };
}

/** Returns null unless `yaml` is a valid mapping. */
export function parseProperties(yaml) {
  try {
    // The JSON round trip rejects circular aliases.
    const value = JSON.parse(JSON.stringify(parse(yaml, { logLevel: "error" })));
    return typeof value === "object" && !Array.isArray(value) ? value : null;
  } catch {
    return null;
  }
}

/** Returns the links of the values that consist of exactly one link. Nested keys are joined by dots. */
export function propertyLinks(value, key = "") {
  if (typeof value === "string") {
    const reference = createReference(value);
    return reference ? [{ key, ...reference }] : [];
  }
  if (value === null || typeof value !== "object") return [];
  return Object.entries(value).flatMap(([name, child]) => propertyLinks(child, key ? `${key}.${name}` : name));
}
