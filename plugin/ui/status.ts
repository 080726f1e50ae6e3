import type { Plugin } from "obsidian";
import type { AdminContext } from "../admin/context";
import { formatMcpUrl } from "../server/http/listen";
import type { Status } from "../service";
import { formatCount } from "./controls";
import { openPanel } from "./panel";

export function describeStatus(status: Status): string {
  if (status.state === "running") return `Running at ${formatMcpUrl(status.port)}`;
  return status.state === "failed" ? `Could not start. ${status.reason}` : "Stopped";
}

export function addStatusItem(plugin: Plugin, admin: AdminContext): void {
  const item = plugin.addStatusBarItem();
  item.addClass("vaultwright-status", "mod-clickable");
  item.setAttrs({ "data-tooltip-position": "top", role: "button", tabindex: 0 });
  plugin.registerDomEvent(item, "click", () => void openPanel(admin.app));
  plugin.registerDomEvent(item, "keydown", ({ key }) => {
    if (key === "Enter" || key === " ") void openPanel(admin.app);
  });
  const render = (): void => {
    const { status, review } = admin;
    const proposalSuffix = review.proposals.length > 0 ? ` · ${formatCount(review.proposals.length, "proposal")}` : "";
    item.setText(`MCP: ${status.state === "running" ? status.port : status.state}${proposalSuffix}`);
    item.setAttr("data-state", proposalSuffix ? "waiting" : status.state);
    item.setAttr("aria-label", `Vaultwright: ${describeStatus(status)}${proposalSuffix}`);
  };
  plugin.register(admin.changed.watch(render));
  plugin.register(admin.review.changed.watch(render));
}
