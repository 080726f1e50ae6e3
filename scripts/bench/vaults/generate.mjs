// Generates the notes of the synthetic vault. The output is deterministic for a given note count.
import { Random } from "../random.mjs";
import { Language } from "./language.mjs";

const SEED = 1;
const MEAN_NOTE_BYTES = 7_000;
const NOTES_PER_TOPIC = 60;
const AREAS = ["Projects", "Courses", "Reading", "Research", "Journal", "Archive"];

/** This note has a fixed backlink count at any vault size: one link per source note, or several in a small vault. */
export const MOST_LINKED_NOTE = { name: "Central index", path: "Central index.md", backlinks: 1_000 };

const capitalise = (text) => text[0].toUpperCase() + text.slice(1);

/** Yields `[path, text]` for each of `count` notes. */
export function* generateNotes(count) {
  const random = new Random(SEED);
  const language = new Language(random);
  const notes = planNotes(random, language, count - 1);
  yield [MOST_LINKED_NOTE.path, `# ${MOST_LINKED_NOTE.name}\n\nMany notes link to this one.\n`];
  // A note ends at a block boundary, so each note compensates for the excess length of the previous notes.
  let excess = 0;
  for (const note of notes) {
    const text = new NoteWriter(random, language, note, notes).write(note.bytes - excess);
    excess += text.length - note.bytes;
    yield [`${note.area.folder}/${note.name}.md`, text];
  }
}

function planNotes(random, language, count) {
  const areas = Array.from({ length: Math.ceil(count / NOTES_PER_TOPIC) }, () => {
    const topic = language.inventTopic();
    return { topic, folder: `${random.pick(AREAS)}/${capitalise(topic[0].stem)}`, names: [] };
  });
  const notes = new Map();
  while (notes.size < count) {
    const area = random.pick(areas);
    const subject = random.several(1, 4, () => random.pick(area.topic));
    const name = capitalise(subject.map(({ stem }) => stem).join(" "));
    if (notes.has(name)) continue;
    area.names.push(name);
    notes.set(name, { name, area, topic: area.topic, subject, size: random.logNormal(0.9) });
  }
  const totalSize = [...notes.values()].reduce((sum, { size }) => sum + size, 0);
  return [...notes.values()].map((note, index) => ({
    ...note,
    bytes: (note.size / totalSize) * count * MEAN_NOTE_BYTES,
    linksToMostLinked: Math.max(0, Math.ceil((MOST_LINKED_NOTE.backlinks - index) / count)),
  }));
}

class NoteWriter {
  constructor(random, language, note, allNotes) {
    Object.assign(this, { random, language, note, allNotes });
  }

  write(bytes) {
    const { random, note } = this;
    let text = `${random.chance(0.8) ? this.frontmatter() : ""}# ${note.name}\n`;
    for (let link = 0; link < note.linksToMostLinked; link++) {
      text += `\n${this.sentence()} See [[${MOST_LINKED_NOTE.name}]].\n`;
    }
    do text += `\n${this.block()}\n`;
    while (text.length < bytes);
    return text;
  }

  frontmatter() {
    const { random } = this;
    const lines = [
      `created: ${this.date()}`,
      `status: ${random.pickZipf(["active", "done", "draft", "someday"])}`,
      `tags: [${[...new Set(random.several(1, 3, () => this.tag()))].join(", ")}]`,
    ];
    if (random.chance(0.3)) lines.push(`rating: ${random.between(1, 5)}`);
    if (random.chance(0.15)) lines.push(`aliases: ["${this.phrase(2, 3)}"]`);
    return `---\n${lines.join("\n")}\n---\n`;
  }

  block() {
    const { random } = this;
    const generateLines = (createItem) => random.several(2, 6, createItem).join("\n");
    if (random.chance(0.1)) return generateLines(() => `- ${this.sentence()}`);
    if (random.chance(0.04)) return generateLines(() => this.task());
    if (random.chance(0.04)) return `> ${this.sentence()}`;
    const paragraph = random.several(1, 7, () => this.sentence()).join(" ");
    if (random.chance(0.75)) return paragraph;
    return `${random.pickZipf(["##", "###"])} ${this.phrase(2, 5)}\n\n${paragraph}`;
  }

  task() {
    const { random } = this;
    const due = random.chance(0.3) ? ` [due:: ${this.date()}]` : "";
    return `- [${random.pick([" ", "x"])}] ${this.phrase(3, 9)}${due}`;
  }

  sentence() {
    const { random } = this;
    let text = this.phrase(4, 14);
    if (random.chance(0.1)) text += ` ${this.link()}`;
    if (random.chance(0.05)) text += ` **${this.words(1, 2)}**`;
    if (random.chance(0.6)) text += `, ${this.words(4, 14)}`;
    return random.chance(0.02) ? `${text}. #${this.tag()}` : `${text}.`;
  }

  // Most links stay within a topic, and most other links target a small set of notes.
  link() {
    const { random, note, allNotes } = this;
    const target = random.chance(0.85) ? random.pick(note.area.names) : random.pickZipf(allNotes).name;
    return random.chance(0.2) ? `[[${target}|${this.words(1, 3)}]]` : `[[${target}]]`;
  }

  tag() {
    return this.random.pickZipf(this.note.topic.slice(0, 8)).stem;
  }

  date() {
    return new Date(Date.UTC(2022, 0, this.random.between(1, 1_500))).toISOString().slice(0, 10);
  }

  phrase(minCount, maximum) {
    return capitalise(this.words(minCount, maximum));
  }

  words(minCount, maximum) {
    return this.random.several(minCount, maximum, () => this.language.word(this.note)).join(" ");
  }
}
