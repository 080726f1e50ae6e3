// Creates the fixtures that some commands require: a template, a base, a canvas, a daily note and a course.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const DIRECTORY = "Benchmark commands";
export const TEMPLATE = "Benchmark template";
export const BASE = `${DIRECTORY}/Notes.base`;
export const CANVAS = `${DIRECTORY}/Board.canvas`;
export const SCRATCH = `${DIRECTORY}/Scratch.md`;

const DAY_MS = 86_400_000;
const tasks = (count) => Array.from({ length: count }, (_, index) => `- [ ] Subtopic ${index}\n`).join("");

/** No command can create these files. */
const FILES = {
  ".obsidian/templates.json": JSON.stringify({ folder: `${DIRECTORY}/Templates` }),
  [BASE]: JSON.stringify({
    filters: 'file.ext == "md"',
    views: [
      {
        type: "table",
        name: "Largest",
        order: ["file.name", "file.size", "tags"],
        sort: [{ property: "file.size", direction: "DESC" }],
      },
    ],
  }),
};

export async function addFixtures({ folder: directory, pause }, send) {
  const exam = new Date(Date.now() + 90 * DAY_MS).toISOString().slice(0, 10);
  const course = `${DIRECTORY}/Course/Course.md`;
  const create = (path, content, properties) => send("create_note", { path, content, properties });
  await create(`${DIRECTORY}/Templates/${TEMPLATE}.md`, "# {{title}}\n\nMade on {{date}}.\n");
  await create(SCRATCH, "# Scratch\n");
  await create(course, tasks(30), { exam });
  await send("create_flashcard", { note_path: course, front: "What is asked?", back: "An answer." });
  await send("create_canvas", { path: CANVAS, cards: [{ id: "first", text: "A card" }] });
  await send("append_daily", { content: tasks(5) });
  for (const [path, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), text);
  }
  const isListed = async (command, name) => (await send(command, {})).output.includes(name);
  while (!(await isListed("bases", BASE)) || !(await isListed("templates", TEMPLATE))) await pause();
}
