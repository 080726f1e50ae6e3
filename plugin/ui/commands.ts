import type { Plugin } from "obsidian";
import type { AdminContext } from "../admin/context";
import { formatDiagnosticReport } from "../admin/diagnostics";
import { ConnectModal } from "./connect-modal";
import { copyToClipboard, copyDefaultKey, copyUrl } from "./copy";
import { openPanel } from "./panel";

export function addCommands(plugin: Plugin, admin: AdminContext): void {
  const addCommand = (id: string, name: string, callback: () => unknown): unknown =>
    plugin.addCommand({ id, name, callback });
  addCommand("connect-client", "Connect a client", () => new ConnectModal(admin).open());
  addCommand("open-panel", "Show proposals and activity", () => openPanel(admin.app));
  addCommand("toggle-server", "Start or stop the server", () => admin.toggleServer());
  addCommand("copy-url", "Copy the server's URL", () => copyUrl(admin));
  addCommand("copy-key", "Copy the default client's key", () => copyDefaultKey(admin));
  addCommand("copy-diagnostics", "Copy a diagnostic report", () =>
    copyToClipboard("report", formatDiagnosticReport(admin)),
  );
}
