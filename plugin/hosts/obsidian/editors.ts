import { type App, type Editor, MarkdownView, TextFileView, type TFile } from "obsidian";
import type { ActiveNote, Selection } from "../../../pkg/vaultwright";
import { sleep } from "../shared/sleep";

const POLL_INTERVAL_MS = 20;
const EDITOR_MERGE_TIMEOUT_MS = 3000;

/** Saves the modified editors that match `shouldSave`. Obsidian's autosave has a delay of two seconds. */
export async function saveEditors(app: App, shouldSave: (file: TFile) => boolean): Promise<void> {
  const saveView = async (view: TextFileView): Promise<void> => {
    const { file } = view;
    if (!file || !mayBeUnsaved(view) || !shouldSave(file)) return;
    const { mtime } = file.stat;
    // A save would overwrite an external change that the editor is still loading. This read is queued after that load.
    await app.vault.read(file);
    if (file.stat.mtime === mtime && shouldSave(file)) await view.save();
  };
  // Obsidian displays its own notice when a save fails.
  await Promise.allSettled(getTextFileViews(app).map(saveView));
}

/**
 * Saves the affected editors before a write. It first waits up to `EDITOR_MERGE_TIMEOUT_MS` for them to merge external
 * changes, because one merge of both changes could overwrite unsaved input between them.
 */
export async function mergeAndSaveEditors(
  app: App,
  isAffected: (file: TFile) => boolean,
  isUpToDate: (file: TFile) => boolean,
): Promise<void> {
  const files = getTextFileViews(app)
    .flatMap((view) => (view.file && mayBeUnsaved(view) ? [view.file] : []))
    .filter(isAffected);
  for (
    let elapsedMs = 0;
    elapsedMs < EDITOR_MERGE_TIMEOUT_MS && !files.every(isUpToDate);
    elapsedMs += POLL_INTERVAL_MS
  )
    await sleep(POLL_INTERVAL_MS);
  await saveEditors(app, (file) => isAffected(file) && isUpToDate(file));
}

export function getActiveNote(app: App): ActiveNote | null {
  const file = app.workspace.getActiveFile();
  // Obsidian can also open files from outside the vault.
  if (!file || app.vault.getFileByPath(file.path) !== file) return null;
  // While a sidebar has the focus there is an active file, but no active view of it.
  const views = [app.workspace.getActiveViewOfType(MarkdownView), ...getMarkdownViews(app)];
  const editor = views.find((view) => view?.file === file)?.editor;
  const note = { path: file.path, line: (editor?.getCursor().line ?? 0) + 1, tabs: listOpenFiles(app) };
  const selection = editor && getEditorSelection(editor);
  return selection ? { ...note, selection } : note;
}

/** Returns the loaded Markdown views. Background tabs may be deferred views, which contain no text. */
function getMarkdownViews(app: App): MarkdownView[] {
  return app.workspace.getLeavesOfType("markdown").flatMap(({ view }) => (view instanceof MarkdownView ? [view] : []));
}

/** Returns every loaded view that buffers a file: notes, canvases, bases, and the views of other plugins. */
function getTextFileViews(app: App): TextFileView[] {
  const views: TextFileView[] = [];
  app.workspace.iterateAllLeaves(({ view }) => {
    if (view instanceof TextFileView) views.push(view);
  });
  return views;
}

/** `dirty` is not in the public API. Without it, every view is saved. */
function mayBeUnsaved(view: TextFileView & { dirty?: boolean }): boolean {
  return view.dirty !== false;
}

function getEditorSelection(editor: Editor): Selection | undefined {
  const text = editor.getSelection();
  if (text === "") return undefined;
  return { fromLine: editor.getCursor("from").line + 1, toLine: editor.getCursor("to").line + 1, text };
}

function listOpenFiles(app: App): string[] {
  const paths = new Set<string>();
  app.workspace.iterateRootLeaves((leaf) => {
    const path = leaf.getViewState().state?.file;
    if (typeof path === "string" && app.vault.getFileByPath(path)) paths.add(path);
  });
  return [...paths];
}
