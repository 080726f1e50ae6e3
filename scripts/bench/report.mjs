// Formats a run as Markdown, with one row per vault and figure and one column per server.
import { availableParallelism, cpus, loadavg, totalmem, type } from "node:os";

export function describeMachine() {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  const hardware = `${cpus()[0]?.model.trim()}, ${availableParallelism()} cores, ${memory}`;
  const load = `load ${loadavg()[0].toFixed(1)} at the start`;
  return `${hardware}; ${type()} ${process.arch}; Node ${process.versions.node}; ${load}`;
}

/** Each of `runs` is `{vault, server, version, rows}`. */
export function formatReport(runs) {
  const servers = distinct(runs.map(({ server }) => server));
  const vaults = distinct(runs.map(({ vault }) => vault));
  const header = ["Vault", "Figure", ...servers.map(({ label }) => label)];
  const getVersion = (server) => runs.find((run) => run.server === server).version;
  const lines = [header, ["", "Version", ...servers.map(getVersion)]];
  for (const vault of vaults) {
    const onVault = runs.filter((run) => run.vault === vault);
    const measurements = onVault.flatMap(({ server, rows }) => rows.map((row) => ({ ...row, server })));
    for (const label of distinct(measurements.map((row) => row.label))) {
      const rows = measurements.filter((row) => row.label === label);
      if (rows.every(({ isMinor }) => isMinor)) continue;
      lines.push([vault.name, label, ...servers.map((server) => formatCell(rows, server))]);
    }
  }
  const hasPeers = servers.some(({ isPeer }) => isPeer);
  return [
    formatTable(lines),
    "",
    ...vaults.map(describeVault),
    ...(hasPeers ? ["- n×: that many times better than the best peer; below 1 is worse"] : []),
  ].join("\n");
}

function describeVault({ name, paths, bytes }) {
  return `- ${name}: ${paths.length.toLocaleString("en")} notes, ${(bytes / 1e6).toFixed(1)} MB`;
}

function formatCell(rows, server) {
  const row = rows.find((entry) => entry.server === server);
  if (!row) return "–";
  if (row.text !== undefined) return row.text;
  const metric = `${formatNumber(row.value)} ${row.unit}`.trim();
  const peers = rows.filter((entry) => entry.server.isPeer && entry.value !== undefined).map(({ value }) => value);
  if (server.isPeer || peers.length === 0) return metric;
  const ratio = row.higherIsBetter ? row.value / Math.max(...peers) : Math.min(...peers) / row.value;
  return `${metric} (${formatNumber(ratio)}×)`;
}

export function formatNumber(value) {
  return value < 100 ? value.toPrecision(3) : Math.round(value).toLocaleString("en");
}

function formatTable([header, ...body]) {
  const getWidth = (column) => Math.max(...[header, ...body].map((cells) => cells[column].length));
  const widths = header.map((_, column) => getWidth(column));
  const rule = widths.map((width) => "-".repeat(width));
  const format = (cells) => cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ");
  return [header, rule, ...body].map((cells) => `| ${format(cells)} |`).join("\n");
}

const distinct = (items) => [...new Set(items)];
