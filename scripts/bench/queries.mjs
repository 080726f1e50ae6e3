// Samples queries from the text of a vault, so that each query has a match. Queries contain only lowercase words,
// because servers interpret punctuation, AND, OR and NOT differently.
import { basename } from "node:path";
import { Random } from "./random.mjs";
import { FUNCTION_WORDS } from "./vaults/language.mjs";

const OPENERS = ["what do my notes say about", "where did i write that", "how is it that", "why"];
const TRIES_PER_QUERY = 50;
const isFunctionWord = Set.prototype.has.bind(new Set(FUNCTION_WORDS));

const splitWords = (text) => text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
const getContentWords = (words) => words.filter((word) => word.length > 2 && !isFunctionWord(word));

/** Omits text that is not rendered, because not every server indexes it. */
function getProseLines(text) {
  const hidden = /^---\r?\n.*?\n---|```.*?```|<!--.*?-->|%%.*?%%|<[^<>]*>|\]\([^)]*\)|https?:\S+/gs;
  return text.replace(hidden, " ").split("\n").map(splitWords);
}

function consecutive(random, lines, count) {
  const line = random.pick(lines.filter((words) => words.length >= count));
  if (!line) return [];
  const start = random.between(0, line.length - count);
  return line.slice(start, start + count);
}

export const keywords = (count) => (random, vault, path) =>
  consecutive(random, getProseLines(vault.text(path)).map(getContentWords), count).join(" ");

export function question(random, vault, path) {
  const words = consecutive(random, getProseLines(vault.text(path)), random.between(5, 10));
  return getContentWords(words).length < 2 ? "" : `${random.pick(OPENERS)} ${words.join(" ")}`;
}

const noteName = (random, vault, path) => splitWords(basename(path, ".md")).join(" ");

// The kinds are sampled round-robin, so that a run that exhausts its time budget has the same distribution.
const MIX = [
  { kind: "questions", draw: question },
  { kind: "keywords", draw: keywords(1) },
  { kind: "keywords", draw: keywords(2) },
  { kind: "note names", draw: noteName },
  { kind: "keywords", draw: keywords(3) },
];
export const QUERY_KINDS = [...new Set(MIX.map(({ kind }) => kind))];

/** Returns at most `count` distinct `{kind, query}` entries. */
export function sampleQueries(vault, count, seed) {
  const random = new Random(seed);
  const queries = new Map();
  for (let iteration = 0; iteration < count; iteration++) {
    const { kind, draw: sample } = MIX[iteration % MIX.length];
    const before = queries.size;
    for (let attemptCount = 0; attemptCount < TRIES_PER_QUERY && queries.size === before; attemptCount++) {
      const query = sample(random, vault, random.pick(vault.paths));
      if (query && !queries.has(query)) queries.set(query, { kind, query });
    }
  }
  return [...queries.values()];
}
