import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { UnexpectedReplyError } from "../../../tests/support/mcp-client.mjs";
import { percentile, tally, timeCalls } from "../timing.mjs";

const [CARDS, COURSES, SUBTOPICS] = [500, 20, 200];
const MAX_CALLS = 5;
const DIRECTORY = "Benchmark study";
const DATA = ".obsidian/plugins/lerntracker/data.json";
const DAY_MS = 86_400_000;

const times = (count, createItem) => Array.from({ length: count }, (_, index) => createItem(index));
/** Returns a date late enough to schedule every subtopic at the default of two hours per day. */
const getExamDate = (course) => new Date(Date.now() + (course + 1) * 160 * DAY_MS).toISOString().slice(0, 10);

async function measure(label, countLabel, options, call) {
  const sampleInputs = (count) => times(count, (step) => step);
  const timed = await timeCalls({ ...options, calls: Math.min(options.calls, MAX_CALLS) }, sampleInputs, call);
  const durations = timed.replies.map(({ ms }) => ms);
  return [{ label, value: percentile(durations, 50), unit: "ms" }, tally(countLabel, timed)];
}

function expectCount(text, pattern, expected) {
  const matchCount = text.match(pattern)?.length ?? 0;
  if (matchCount !== expected) throw new UnexpectedReplyError(`the disk has ${matchCount} of ${expected}`);
}

/** All calls append to one deck, so each call checks its card fronts against the existing cards. */
export async function measureCards({ call, can, folder: directory }, vault, options) {
  const label = `${CARDS} flashcards in one call, p50`;
  if (!can("cards")) return [{ label, text: "has none" }];
  await call("create", `${DIRECTORY}/Lecture.md`, "# Lecture\n");
  return measure(label, "Flashcard calls", options, async (step) => {
    const createCard = (index) => ({ front: `What is term ${step}.${index}?`, back: "Some words. ".repeat(15) });
    const reply = await call("cards", `${DIRECTORY}/Lecture.md`, times(CARDS, createCard));
    const deck = readFileSync(join(directory, DIRECTORY, "Flashcards", "Lecture Flashcards.md"), "utf8");
    expectCount(deck, new RegExp(`^## What is term ${step}\\.`, "gm"), CARDS);
    return reply;
  });
}

export async function measurePlan(runningServer, vault, options) {
  const formatLabel = (source) => `Plan ${COURSES} courses of ${SUBTOPICS} subtopics, ${source}, p50`;
  if (!runningServer.can("plan"))
    return ["Lerntracker", "notes"].map((source) => ({ label: formatLabel(source), text: "has none" }));
  return [
    ...(await measure(formatLabel("Lerntracker"), "Lerntracker plans", options, () =>
      planInLerntracker(runningServer),
    )),
    ...(await measure(formatLabel("notes"), "Plans in notes", options, await createNotePlanner(runningServer))),
  ];
}

async function planInLerntracker({ call, folder: directory }) {
  const subtopics = times(SUBTOPICS, (id) => ({ id: `s${id}`, name: `Subtopic ${id}`, dates: [] }));
  const topics = times(COURSES, (course) => ({ name: `Course ${course}`, examDate: getExamDate(course), subtopics }));
  const weeklyHours = Object.fromEntries(times(7, (day) => [day, 2]));
  const path = join(directory, DATA);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, JSON.stringify({ settings: { weeklyHours }, topics }, null, 2));
  const reply = await call("plan", { source: "lerntracker" });
  expectCount(readFileSync(path, "utf8"), /"dates": \[\s+"/g, COURSES * SUBTOPICS);
  return reply;
}

async function createNotePlanner({ call, folder: directory }) {
  const courses = times(COURSES, (course) => `Benchmark course ${course}`);
  const paths = courses.map((name) => `${DIRECTORY}/${name}.md`);
  const tasks = times(SUBTOPICS, (index) => `- [ ] Subtopic ${index}\n`).join("");
  for (const [course, path] of paths.entries())
    await call("create", path, `---\nexam: ${getExamDate(course)}\n---\n${tasks}`);
  const readFromDisk = () => paths.map((path) => readFileSync(join(directory, path), "utf8")).join("");
  return async (step) => {
    const before = readFromDisk();
    // The cost differs in each call, so that nearly every date changes.
    const reply = await call("plan", { source: "notes", courses, replan: true, hours_per_subtopic: 1.5 - step / 10 });
    if (readFromDisk() === before) throw new UnexpectedReplyError("no date has changed");
    expectCount(readFromDisk(), /⏳/g, COURSES * SUBTOPICS);
    return reply;
  };
}
