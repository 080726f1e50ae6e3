// Builds a relevance collection without manual labels: the text of a link is the query, and its target is the relevant
// note. The link is removed from the notes, so that it cannot affect the ranking.
import { basename } from "node:path";
import { Random } from "../random.mjs";

const QUESTIONS = 400;
const LABELLED_LINK = /(?<!!)\[\[([^[\]|#\n]+)(?:#[^[\]|\n]*)?\|([^[\]\n]+)\]\]/g;

const getName = (path) => basename(path, ".md").toLowerCase();
const splitWords = (text) => text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

/** Takes the `paths` and `text` of a vault. Returns the notes without the sampled links, and the queries. */
export function withLinksAsQuestions({ paths, text }) {
  const notes = new Map(paths.map((path) => [path, text(path)]));
  const pathsByName = new Map();
  for (const path of paths) pathsByName.set(getName(path), pathsByName.has(getName(path)) ? null : path);

  const links = [...notes].flatMap(([source, body]) =>
    [...body.matchAll(LABELLED_LINK)].map(([link, name, label]) => ({
      source,
      link,
      target: pathsByName.get(getName(name.replace(/\\$/, ""))),
      query: splitWords(label).join(" "),
    })),
  );
  // A link text that equals the note's name would match on the name alone.
  const isInformative = ({ source, target, query }) =>
    target && target !== source && query.length > 3 && query !== splitWords(getName(target)).join(" ");
  const sampledLinks = new Map();
  for (const link of new Random(1).shuffled(links.filter(isInformative))) {
    if (sampledLinks.size < QUESTIONS && !sampledLinks.has(link.query)) sampledLinks.set(link.query, link);
  }
  for (const { source, link } of sampledLinks.values()) notes.set(source, notes.get(source).replaceAll(link, ""));
  const questions = [...sampledLinks.values()].map(({ query, target }) => ({ query, relevant: new Set([target]) }));
  return { notes, questions };
}
