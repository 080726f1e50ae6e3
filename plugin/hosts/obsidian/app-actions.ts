import { apiVersion, type App, type WorkspaceLeaf } from "obsidian";
import type { AppAction, AppResponse, Tab } from "../../../pkg/vaultwright";

/** Performs `action` and returns its result, or null if it fails. */
export async function performAppAction(app: App, action: AppAction): Promise<AppResponse | null> {
  switch (action.kind) {
    case "version":
      return apiVersion;
    case "recents":
      return app.workspace.getLastOpenFiles();
    case "tabs":
      return listTabs(app);
    case "open": {
      // `openLinkText` is unsuitable, because it creates a missing note.
      const file = app.vault.getFileByPath(action.path);
      const pane = (["tab", "split", "window"] as const).find((candidate) => candidate === action.pane);
      return (
        file &&
        app.workspace
          .getLeaf(pane)
          .openFile(file)
          .then(
            () => true,
            () => null,
          )
      );
    }
  }
}

function listTabs({ workspace }: App): Tab[] {
  const mainLeaves = new Set<WorkspaceLeaf>();
  const allLeaves = new Set<WorkspaceLeaf>();
  workspace.iterateRootLeaves((leaf) => void mainLeaves.add(leaf));
  workspace.iterateAllLeaves((leaf) => void allLeaves.add(leaf));
  // `id` is not in the public API.
  return [...new Set([...mainLeaves, ...allLeaves])].map((leaf: WorkspaceLeaf & { id?: string }) => {
    const { type, state } = leaf.getViewState();
    const path = typeof state?.file === "string" ? state.file : undefined;
    return { area: mainLeaves.has(leaf) ? "main" : "side", kind: type, path, id: leaf.id };
  });
}
