// Checks editors that have unsaved changes.
import { MarkdownView, TextFileView } from "obsidian";
import { assertEqual, waitUntilEqual } from "./expect.mjs";

const TEXT = "top\n\nmiddle\n\nend\n";

/** Runs `check` on a note with unsaved changes. */
const runAfterTyping = (check) => async (context) => {
  const file = await context.create("Note.md", TEXT);
  const leaf = context.app.workspace.getLeaf("tab");
  try {
    await leaf.openFile(file, { state: { mode: "source" } });
    assertEqual(leaf.view instanceof MarkdownView, true);
    leaf.view.editor.replaceRange("typed ", { line: 0, ch: 0 });
    return await check({ ...context, file, view: leaf.view });
  } finally {
    leaf.detach();
  }
};

function createCanvasJson(text) {
  return JSON.stringify({ nodes: [{ id: "a", type: "text", text, x: 0, y: 0, width: 200, height: 100 }], edges: [] });
}

export const editorChecks = {
  async "A canvas is a TextFileView that saves on request and reloads after a write"({
    app,
    vault,
    create,
    onDisk: diskState,
  }) {
    const file = await create("Board.canvas", createCanvasJson("first"));
    const leaf = app.workspace.getLeaf("tab");
    try {
      await leaf.openFile(file);
      const { view } = leaf;
      assertEqual(view instanceof TextFileView, true);
      view.setViewData(createCanvasJson("second"), false);
      view.requestSave();
      assertEqual([view.dirty === false, diskState(file.path).includes("second")], [false, false]);
      await view.save();
      assertEqual(diskState(file.path).includes("second"), true);
      await vault.process(file, () => createCanvasJson("third"));
      await waitUntilEqual(() => view.getViewData().includes("third"), true);
    } finally {
      leaf.detach();
    }
  },

  async "A base is a TextFileView"({ app, create }) {
    const leaf = app.workspace.getLeaf("tab");
    try {
      await leaf.openFile(await create("All.base", "views:\n  - type: table\n    name: All\n"));
      assertEqual(leaf.view instanceof TextFileView, true);
    } finally {
      leaf.detach();
    }
  },

  "Typing is not on the disk until the view saves": runAfterTyping(async ({ view, file, onDisk: diskState }) => {
    assertEqual(diskState(file.path), TEXT);
    await view.save();
    assertEqual(diskState(file.path), `typed ${TEXT}`);
  }),

  // The plugin skips a view whose `dirty` is false, and tolerates the absence of the field.
  "An unsaved view does not have dirty set to false": runAfterTyping(async ({ view }) => {
    const unsaved = view.dirty;
    assertEqual(unsaved === false, false);
    await view.save();
    return `dirty is ${unsaved}, and ${view.dirty} once saved`;
  }),

  "A write is merged with unsaved typing": runAfterTyping(async ({ vault, file, onDisk: diskState }) => {
    await vault.process(file, (text) => `${text}written\n`);
    await waitUntilEqual(() => diskState(file.path), `typed ${TEXT}written\n`);
  }),
};
