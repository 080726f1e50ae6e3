import type { Access, Grant, Preferences, ToolSet } from "../pkg/vaultwright";
import { DEFAULT_CLIENT } from "./server/auth/authenticate";
import { DEFAULT_RATE_LIMIT, TOOL_SETS } from "./server/gateway";
import { MAX_PORT } from "./server/http/listen";

/** Lower ports require administrator privileges on most systems. */
export const MIN_PORT = 1024;
export const DEFAULT_CLI_TIMEOUT_SECONDS = 20;
/** The levels are in ascending order of privilege. */
export const ACCESS_LEVELS: readonly Access[] = ["read", "propose", "write"];

export interface ClientSettings extends Omit<Grant, "allowDangerous" | "allowCommands"> {
  /** The id is part of a secret's name, so it contains only lowercase letters, digits and hyphens. */
  id: string;
  name: string;
  /** The limit is in calls per minute. Zero disables it. */
  rateLimit: number;
}

/** Describes `data.json`. The file is plain text and may be synced, so it never contains a key. */
export interface Settings extends Required<
  Pick<Preferences, "inbox" | "flashcardFormat" | "lerntracker" | "studyHours" | "daysOff">
> {
  version: number;
  /** The port is undefined until the first start has found a free one. */
  port?: number;
  autoStart: boolean;
  clients: ClientSettings[];
  publicHosts: string[];
  allowDangerous: boolean;
  /** Clients may run the palette commands with these ids. */
  allowedCommands: string[];
  /** These commands are blocked for every client. */
  blockedCommands: string[];
  mcp: boolean;
  rest: boolean;
  /** `/mcp` uses this tool set if the URL has no `tools` parameter. */
  toolSet: ToolSet;
  cliTimeoutSeconds: number;
  projects: string;
  sourceRules: string;
}

type Unvalidated<Shape> = Partial<Record<keyof Shape, unknown>>;

export function isPort(value: unknown): value is number {
  return isNonNegativeInteger(value) && value >= MIN_PORT && value <= MAX_PORT;
}

export function isNonNegativeInteger(value: unknown): value is number {
  return typeof value === "number" && Number.isSafeInteger(value) && value >= 0;
}

export function isStringList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}

export function createClientSettings(id: string, name: string, access: Access): ClientSettings {
  return { id, name, access, allow: [], deny: [], readOnly: [], block: [], rateLimit: DEFAULT_RATE_LIMIT };
}

/** Validates `data` and applies defaults. Unknown keys are preserved, since a newer version may have written them. */
export function parseSettings(data: unknown): Settings {
  const stored: Unvalidated<Settings> = typeof data === "object" && data !== null ? data : {};
  const timeout = stored.cliTimeoutSeconds;
  return {
    ...stored,
    version: typeof stored.version === "number" ? stored.version : 1,
    port: isPort(stored.port) ? stored.port : undefined,
    autoStart: stored.autoStart !== false,
    clients:
      stored.clients === undefined
        ? [createClientSettings(DEFAULT_CLIENT, "Default", "write")]
        : parseClients(stored.clients),
    publicHosts: parseLines(stored.publicHosts),
    allowDangerous: stored.allowDangerous === true,
    allowedCommands: parseLines(stored.allowedCommands),
    blockedCommands: parseLines(stored.blockedCommands),
    mcp: stored.mcp !== false,
    rest: stored.rest !== false,
    toolSet: TOOL_SETS.find((name) => name === stored.toolSet) ?? "standard",
    cliTimeoutSeconds:
      isNonNegativeInteger(timeout) && timeout > 0 ? Math.min(timeout, 3600) : DEFAULT_CLI_TIMEOUT_SECONDS,
    projects: coerceString(stored.projects),
    sourceRules: coerceString(stored.sourceRules),
    inbox: coerceString(stored.inbox),
    flashcardFormat: stored.flashcardFormat === "spaced-repetition" ? "spaced-repetition" : "decks",
    lerntracker: coerceString(stored.lerntracker),
    studyHours: coerceString(stored.studyHours),
    daysOff: coerceString(stored.daysOff),
  };
}

/** Returns the trimmed, non-empty entries of `value`, which is an array or a string with one entry per line. */
export function parseLines(value: unknown): string[] {
  const entries: unknown[] = Array.isArray(value) ? value : coerceString(value).split("\n");
  return entries.map((entry) => coerceString(entry).trim()).filter((entry) => entry !== "");
}

/** Drops invalid and duplicate entries, which disables their keys. Repairing an entry could widen its permissions. */
function parseClients(value: unknown): ClientSettings[] {
  const entries = Array.isArray(value) ? (value as (Unvalidated<ClientSettings> | null)[]) : [];
  return entries.filter(isClient).filter(({ id }) => entries.filter((entry) => entry?.id === id).length === 1);
}

function isClient(entry: Unvalidated<ClientSettings> | null): entry is ClientSettings {
  return (
    entry !== null &&
    /^[a-z\d-]{1,40}$/.test(coerceString(entry.id)) &&
    typeof entry.name === "string" &&
    ACCESS_LEVELS.some((level) => level === entry.access) &&
    [entry.allow, entry.deny, entry.readOnly, entry.block].every(isStringList) &&
    isNonNegativeInteger(entry.rateLimit)
  );
}

function coerceString(value: unknown): string {
  return typeof value === "string" ? value : "";
}
