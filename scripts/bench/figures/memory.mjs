import { readFileSync } from "node:fs";

/** Reads the peak resident set size of process `pid`. Only Linux exposes it to other processes. */
export function measureMemory({ pid }) {
  if (process.platform !== "linux") return [];
  const [, kibibytes] = /^VmHWM:\s*(\d+) kB/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"));
  return [{ label: "Peak memory", value: (kibibytes * 1024) / 1e6, unit: "MB" }];
}
