// This module converts the flags of `serve` into the client's grant and preferences.
import { existsSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";
import type { RankingWeights } from "../../pkg/vaultwright";
import { resolveRealPath } from "../hosts/shared/real-path";
import { type Client, TOOL_SETS } from "../server/gateway";
import type { Options } from "./options";

export function createClient(flags: Options, realVaultPath: string): Client {
  const resolvePath = (inputPath: string): string => toVaultPath(inputPath, realVaultPath);
  return {
    client: flags.client,
    rateLimit: parseInteger("rate-limit", flags["rate-limit"]),
    tools: parseChoice("tools", flags.tools, TOOL_SETS),
    grant: {
      access:
        process.env.OBSIDIAN_MCP_READONLY === "1" ? "read" : parseChoice("access", flags.access, ["read", "write"]),
      allow: flags.allow.map(resolvePath),
      deny: flags.deny.map(resolvePath),
      readOnly: flags["read-only"].map(resolvePath),
      block: flags.block,
      allowDangerous: flags["allow-dangerous"] || process.env.OBSIDIAN_MCP_ALLOW_DANGEROUS === "1",
      allowCommands: flags["allow-command"],
    },
    preferences: {
      projects: flags.project.map(resolvePath).join("\n"),
      sourceRules: flags["source-rule"].join("\n"),
      ranking: flags.ranking === undefined ? undefined : parseRankingWeights(flags.ranking),
      inbox: flags.inbox,
      flashcardFormat: parseChoice("flashcard-format", flags["flashcard-format"], ["decks", "spaced-repetition"]),
      lerntracker: flags.lerntracker && resolvePath(flags.lerntracker),
      studyHours: flags["study-hours"],
      cliTimeoutSeconds: parseInteger("cli-timeout", flags["cli-timeout"]),
      daysOff: flags["days-off"],
    },
  };
}

/** Makes an absolute `inputPath` inside the vault relative to its root. Any other path is returned unchanged. */
function toVaultPath(inputPath: string, realVaultPath: string): string {
  const realPath = isAbsolute(inputPath) && existsSync(inputPath) ? resolveRealPath(inputPath) : inputPath;
  return realPath.startsWith(realVaultPath + sep) ? relative(realVaultPath, realPath) : inputPath;
}

function parseChoice<const Choice extends string>(flag: string, value: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((candidate) => candidate === value);
  if (!choice) throw new Error(`--${flag} takes ${choices.join(" or ")}, not "${value}".`);
  return choice;
}

function parseInteger(flag: string, value: string): number {
  if (!/^\d{1,6}$/.test(value)) throw new Error(`--${flag} takes a whole number below a million, not "${value}".`);
  return Number(value);
}

/** Parses a list such as `graph=0,resemblance=0.5`. */
function parseRankingWeights(value: string): RankingWeights {
  const pairs = value.split(",").map((pair) => pair.split("="));
  return Object.fromEntries(pairs.map(([name = "", weight]) => [name, Math.max(0, Number(weight) || 0)]));
}
