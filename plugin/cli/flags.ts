// This module declares every command-line flag once. The parser options and the help text are derived from `FLAGS`.
import type { parseArgs } from "node:util";
import { DEFAULT_CLIENT } from "../server/auth/authenticate";
import { DEFAULT_RATE_LIMIT } from "../server/gateway";
import { DEFAULT_PORT } from "../server/http/listen";
import { DEFAULT_CLI_TIMEOUT_SECONDS } from "../settings";

/** Extends an option of `parseArgs` with its help text. */
interface Flag {
  type: "string" | "boolean";
  short?: string;
  multiple?: boolean;
  default?: string | string[] | boolean;
  valueName?: string;
  description: string;
}

const USAGE_COLUMN_WIDTH = 26;
const BOOLEAN = { type: "boolean", default: false } as const;
const REPEATABLE = { type: "string", multiple: true, default: [] as string[] } as const;

export const FLAGS = {
  stdio: { ...BOOLEAN, description: "Speak MCP on the standard streams in place of HTTP" },
  port: {
    type: "string",
    valueName: "number",
    description: `Port on 127.0.0.1 (default: the first free one from ${DEFAULT_PORT})`,
  },
  url: { type: "string", valueName: "url", description: 'For "connect": the server\'s URL, in place of --port' },
  language: {
    type: "string",
    default: "en",
    valueName: "code",
    description: "The vault's language, such as de or pt-BR",
  },
  "config-dir": { type: "string", default: ".obsidian", valueName: "name", description: "The vault's config folder" },
  access: { type: "string", default: "write", valueName: "level", description: "read or write" },
  allow: { ...REPEATABLE, valueName: "glob", description: "Show only these folders" },
  deny: { ...REPEATABLE, valueName: "glob", description: "Hide these folders" },
  "read-only": { ...REPEATABLE, valueName: "glob", description: "Let nothing in these folders be changed" },
  release: { ...REPEATABLE, valueName: "path", description: "Stop covering a path that a rule has followed" },
  block: { ...REPEATABLE, valueName: "command", description: "Take a command away" },
  "public-host": {
    ...REPEATABLE,
    valueName: "name",
    description: "A host name under which a tunnel reaches the server",
  },
  "rate-limit": {
    type: "string",
    default: String(DEFAULT_RATE_LIMIT),
    valueName: "n",
    description: "Calls a minute; 0 is no limit",
  },
  "allow-command": { ...REPEATABLE, valueName: "id", description: 'A palette command that needs only "confirm"' },
  "cli-timeout": {
    type: "string",
    default: String(DEFAULT_CLI_TIMEOUT_SECONDS),
    valueName: "s",
    description: "How long Obsidian's command line may run",
  },
  tools: {
    type: "string",
    default: "standard",
    valueName: "view",
    description: "What /mcp and --stdio show: standard, code or full",
  },
  "no-rest": { ...BOOLEAN, description: "Switch REST off" },
  "no-mcp": { ...BOOLEAN, description: "Switch MCP off" },
  "allow-dangerous": { ...BOOLEAN, description: "Allow permanent deletes, and adding code that a plugin would run" },
  client: {
    type: "string",
    default: DEFAULT_CLIENT,
    valueName: "name",
    description: "Keeps this client's undo history apart from others'",
  },
  project: { ...REPEATABLE, valueName: "folder", description: "A folder that is a project; Work/* for each in Work" },
  "source-rule": { ...REPEATABLE, valueName: "rule", description: 'Such as "plan: Roadmap" or "less: Drafts"' },
  ranking: { type: "string", valueName: "weights", description: "For measuring a ranking signal, such as graph=0" },
  inbox: { type: "string", valueName: "note", description: 'The note that "capture" adds to (default: Inbox.md)' },
  "flashcard-format": {
    type: "string",
    default: "decks",
    valueName: "name",
    description: "decks or spaced-repetition",
  },
  lerntracker: {
    type: "string",
    valueName: "path",
    description: "Lerntracker's data.json, if it is in a nested vault",
  },
  "study-hours": {
    type: "string",
    valueName: "hours",
    description: "For course notes: one number, or seven from Monday (default: 2)",
  },
  "days-off": { type: "string", valueName: "dates", description: "For course notes: dates without study" },
  help: { ...BOOLEAN, short: "h", description: "Show this text" },
  version: { ...BOOLEAN, short: "v", description: "Show the version" },
} as const satisfies Record<string, Flag>;

export type FlagValues = ReturnType<typeof parseArgs<{ options: typeof FLAGS }>>["values"];

export const HELP = `Vaultwright connects AI assistants to a vault of Markdown notes over MCP.

Usage:
  vaultwright serve <folder>    Serve a folder, without Obsidian
  vaultwright connect           Bridge stdio to the running plugin, at --url or --port
  vaultwright install <vault>   Copy the plugin into a vault

Options:
${Object.entries(FLAGS).map(formatFlagHelp).join("\n")}

Environment:
  VAULTWRIGHT_KEY     The key that clients must send (default: made once for each folder)
  VAULTWRIGHT_HOME    Where that key and the undo journal are kept (default: your data folder)
  OBSIDIAN_BIN        The path of Obsidian's command line
  OBSIDIAN_VAULT_PATH The folder to serve, if none is given
  OBSIDIAN_MCP_READONLY=1, OBSIDIAN_MCP_ALLOW_DANGEROUS=1  As --access read and --allow-dangerous
`;

function formatFlagHelp([name, flag]: [string, Flag]): string {
  let usage = flag.short ? `-${flag.short}, --${name}` : `--${name}`;
  if (flag.valueName) usage += ` <${flag.valueName}>`;
  let description = flag.description;
  if (flag.multiple) description += " (repeatable)";
  if (typeof flag.default === "string") description += ` (default: ${flag.default})`;
  return `  ${usage.padEnd(USAGE_COLUMN_WIDTH)} ${description}`;
}
