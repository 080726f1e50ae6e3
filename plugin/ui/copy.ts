import { Notice } from "obsidian";
import type { AdminContext } from "../admin/context";
import { DEFAULT_CLIENT } from "../server/auth/authenticate";
import { formatMcpUrl } from "../server/http/listen";

export const NO_PORT_MESSAGE = "Start the server first, so that it can find a free port.";

export function copyDefaultKey({ clients }: AdminContext): void {
  if (clients.find(DEFAULT_CLIENT)) copyToClipboard("key", clients.getOrCreateKey(DEFAULT_CLIENT));
  else new Notice("The default client has been revoked. Connect a client to get a key.");
}

export function copyUrl({ port }: AdminContext): void {
  if (port === undefined) new Notice(NO_PORT_MESSAGE);
  else copyToClipboard("URL", formatMcpUrl(port));
}

export function copyToClipboard(label: string, text: string): void {
  // Only the focused window can write to the clipboard, and the settings open in a separate window.
  activeWindow.navigator.clipboard.writeText(text).then(
    () => new Notice(`Copied the ${label}.`),
    () => new Notice(`Could not copy the ${label}.`),
  );
}
