import { apiVersion } from "obsidian";
import type { AdminContext } from "./context";

/**
 * Formats a report for a public bug tracker. It contains only versions, flags, counts and error codes, and no user
 * text.
 */
export function formatDiagnosticReport({ manifest, settings, status, review }: AdminContext): string {
  const errorCounts = new Map<string, number>();
  for (const { error } of review.activity)
    if (error) errorCounts.set(error.code, (errorCounts.get(error.code) ?? 0) + 1);
  const { electron = "unknown", node = "unknown" } = process.versions;
  return [
    `Vaultwright ${manifest.version}, Obsidian API ${apiVersion}, Electron ${electron}, Node ${node}`,
    `Platform: ${process.platform}`,
    `Server: ${status.state}, port ${settings.port ?? "none"}`,
    `MCP: ${settings.mcp}, REST: ${settings.rest}, tools: ${settings.toolSet}, dangerous: ${settings.allowDangerous}`,
    `Public hosts: ${settings.publicHosts.length}`,
    `Commands: ${settings.allowedCommands.length} allowed from the palette, ${settings.blockedCommands.length} blocked`,
    `Clients: ${settings.clients.length}`,
    ...settings.clients.map(
      ({ access, allow, deny, readOnly, block, rateLimit }) =>
        `- ${access}: ${allow.length} allow, ${deny.length} deny, ${readOnly.length} read-only, ` +
        `${block.length} blocked, rate ${rateLimit}`,
    ),
    `Waiting proposals: ${review.proposals.length}`,
    `Errors in the last ${review.activity.length} calls: ${[...errorCounts].map((pair) => pair.join(" × ")).join(", ") || "none"}`,
  ].join("\n");
}
