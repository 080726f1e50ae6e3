// Generates the arguments of each command from an input sampler. A suffix after the command name identifies a job
// variant.
import { BASE, CANVAS, TEMPLATE } from "./fixtures.mjs";

const confirm = true;
const several = (count, createItem) => Array.from({ length: count }, createItem);

const nothing = () => ({});
const note = (sample) => ({ path: sample.path() });
const directory = (sample) => ({ folder: sample.folder() });
const content = (sample) => ({ content: sample.question() });
const addition = (sample) => ({ ...note(sample), ...content(sample) });
const newNote = (sample) => ({ path: sample.newPath(), ...content(sample) });
const query = (sample) => ({ query: sample.words() });
const card = (sample) => ({ front: `${sample.question()}?`, back: sample.words(3) });
const base = () => ({ path: BASE });
const template = (sample) => ({ name: TEMPLATE, resolve: true, title: sample.name() });
const newProperty = (sample) => ({ path: sample.property().path, name: "benchmark", value: sample.words() });
const removedProperty = (sample) => ({ ...sample.property(), confirm });
const move = (sample) => ({ ...note(sample), to: sample.newPath(), confirm });
const rename = (sample) => ({ ...note(sample), name: sample.newName(), confirm });
const deletion = (sample) => ({ ...note(sample), confirm });

/** Maps each command in `names` to the same argument generator, `recipe`. */
const each = (recipe, names) => Object.fromEntries(names.split(/,\s+/).map((name) => [name, recipe]));

export const RECIPES = {
  ...each(
    nothing,
    `vault_overview, get_structure, list_notes, list_files, list_folders, list_tasks, list_tags, list_properties,
    list_aliases, list_unresolved_links, list_orphans, list_dead_ends, list_projects, list_templates, list_flashcards,
    list_changes, get_proposal, get_digest, check_vault, count_words, read_daily, study_today, undo, vault, files,
    folders, tasks, tags, properties, aliases, unresolved, orphans, deadends, templates, bases, bookmarks, help, daily,
    daily:path, daily:read, random:read`,
  ),
  ...each(
    note,
    `read_note, get_links, get_outline, get_properties, find_related, find_unlinked_mentions, read, file, links,
    backlinks, outline, wordcount, list_tasks of a note, list_tags of a note, list_aliases of a note,
    count_words of a note, tasks of a note, tags of a note, properties of a note, aliases of a note`,
  ),
  ...each(
    directory,
    `export_notes, list_notes of a folder, list_tasks of a folder, list_orphans of a folder, check_vault of a folder,
    get_digest of a folder, files of a folder`,
  ),
  ...each(query, "search, search:context, export_notes of a query"),
  ...each(content, "append_daily, capture, daily:append, daily:prepend, unique"),
  ...each(addition, "append_note, append, prepend"),
  ...each(newNote, "create_note, create"),
  ...each(newProperty, "set_property, property:set"),
  ...each(removedProperty, "remove_property, property:remove"),
  ...each(move, "move_note, move"),
  ...each(rename, "rename_note, rename"),
  ...each(deletion, "delete_note, delete"),
  ...each(template, "read_template, template:read"),
  ...each(base, "query_base, base:query, base:views"),

  search_notes: (sample) => ({ query: sample.question() }),
  "search_notes for a phrase": (sample) => ({ query: `"${sample.passage().old_text}"` }),
  "search_notes for a pattern": (sample) => ({ query: `/${sample.words(1)}\\s+\\w+/` }),
  "search_notes for a tag": (sample) => ({ query: `tag:${sample.tag()}` }),
  "read_note by name": (sample) => ({ path: sample.linkTarget().name }),
  get_context: (sample) => ({ question: sample.question() }),
  get_project_brief: (sample) => ({ project: sample.project() }),
  find_link_paths: (sample) => ({ from: sample.path(), to: sample.path() }),
  find_commands: query,
  complete_path: (sample) => ({ start: sample.words(1).slice(0, 3) }),
  folder: (sample) => ({ path: sample.folder() }),
  tag: (sample) => ({ name: sample.tag() }),
  "property:read": (sample) => sample.property(),
  run_command: (sample) => ({ command: "read_note", params: note(sample) }),
  obsidian_cli: (sample) => ({ args: ["read", `path=${sample.path()}`] }),

  edit_note: (sample) => ({ ...sample.passage(), new_text: sample.newName() }),
  "append_note with a dead link": (sample) => ({ ...note(sample), content: `[[${sample.newName()}]]` }),
  update_task: (sample) => ({ ...sample.task(), status: "done" }),
  task: (sample) => ({ ...sample.task(), done: true }),
  apply_changes: (sample) => ({ steps: several(5, () => ({ command: "append_note", params: addition(sample) })) }),
  rename_heading: (sample) => ({ ...sample.section(), name: sample.newName(), confirm }),
  extract_section: (sample) => ({ ...sample.section(), to: sample.newPath(), confirm }),
  merge_notes: (sample) => ({ path: sample.property().path, into: sample.property().path, confirm }),
  retarget_links: (sample) => ({ from: sample.linkTarget().path, to: sample.path(), confirm }),
  rename_tag: (sample) => ({ tag: sample.tag(), name: "benchmark", confirm }),
  "template:insert": (sample) => ({ ...note(sample), name: TEMPLATE, confirm }),
  "base:create": (sample) => ({ ...base(), name: sample.newName() }),
  create_canvas: (sample) => ({
    path: `${sample.newName()}.canvas`,
    cards: several(10, () => ({ file: sample.path() })),
  }),
  edit_canvas: (sample) => ({
    path: CANVAS,
    cards: [{ id: "second", file: sample.path() }],
    edges: [{ from: "first", to: "second" }],
  }),

  create_flashcard: (sample) => ({ note_path: sample.path(), ...card(sample) }),
  create_flashcards: (sample) => ({ note_path: sample.path(), cards: several(10, () => card(sample)) }),
  list_uncovered: (sample) => ({ course: sample.folder() }),
  generate_summary: (sample) => ({ note_path: sample.path() }),
  save_summary: (sample) => ({ note_path: sample.path(), summary: sample.question() }),
  generate_study_plan: () => ({ source: "notes" }),
};
