// This module computes a client's permissions from the settings, and intersects two sets of permissions.
import type { Grant } from "../../pkg/vaultwright";
import { ACCESS_LEVELS, type ClientSettings, type Settings } from "../settings";

/** Combines the per-client fields with the settings that apply to all clients. */
export type Permissions = Pick<ClientSettings, "access" | "allow" | "deny" | "readOnly" | "block"> &
  Pick<Settings, "blockedCommands" | "allowedCommands" | "allowDangerous">;

const WHOLE_VAULT = "**";

export const NO_PERMISSIONS: Permissions = {
  access: "read",
  allow: [],
  deny: [WHOLE_VAULT],
  readOnly: [],
  block: [],
  blockedCommands: [],
  allowedCommands: [],
  allowDangerous: false,
};

export function getPermissions(client: ClientSettings, settings: Settings): Permissions {
  const { access, allow, deny, readOnly, block } = client;
  const { blockedCommands, allowedCommands, allowDangerous } = settings;
  return { access, allow, deny, readOnly, block, blockedCommands, allowedCommands, allowDangerous };
}

export function toGrant({ block, blockedCommands, allowedCommands, ...rest }: Permissions): Grant {
  return { ...rest, block: [...block, ...blockedCommands], allowCommands: allowedCommands };
}

/** Returns the intersection of `approved` and `requested`. It equals `requested` if that adds no permission. */
export function intersectPermissions(approved: Permissions, requested: Permissions): Permissions {
  const mergeField = (field: "deny" | "readOnly" | "block" | "blockedCommands"): string[] => [
    ...requested[field],
    ...approved[field].filter((entry) => !requested[field].includes(entry)),
  ];
  const allow = intersectAllowRules(approved.allow, requested.allow);
  const isWiderAccess = ACCESS_LEVELS.indexOf(requested.access) > ACCESS_LEVELS.indexOf(approved.access);
  return {
    access: isWiderAccess ? approved.access : requested.access,
    allow: allow ?? approved.allow,
    deny: allow ? mergeField("deny") : [...new Set([...mergeField("deny"), WHOLE_VAULT])],
    readOnly: mergeField("readOnly"),
    block: mergeField("block"),
    blockedCommands: mergeField("blockedCommands"),
    allowedCommands: requested.allowedCommands.filter((id) => approved.allowedCommands.includes(id)),
    allowDangerous: approved.allowDangerous && requested.allowDangerous,
  };
}

/** Returns the rules covered by both lists. Disjoint lists yield `undefined`, since an empty list allows everything. */
function intersectAllowRules(approved: string[], requested: string[]): string[] | undefined {
  if (approved.length === 0) return requested;
  if (requested.length === 0) return approved;
  const isCovered = (rule: string, rules: string[]): boolean =>
    rules.some((parentRule) => rule === parentRule || rule.startsWith(`${parentRule.replace(/\/\*{0,2}$/, "")}/`));
  const coveredRules = requested.filter((rule) => isCovered(rule, approved));
  const common = [
    ...coveredRules,
    ...approved.filter((rule) => isCovered(rule, requested) && !isCovered(rule, coveredRules)),
  ];
  return common.length > 0 ? common : undefined;
}

/** Describes each permission in `requested` that `effective`, its intersection with the approved set, lacks. */
export function describeWidenings(effective: Permissions, requested: Permissions): string[] {
  const subtract = (entries: string[], others: string[]): string[] =>
    entries.filter((entry) => !others.includes(entry)).map((entry) => `"${entry}"`);
  const listBlockedCommands = ({ block, blockedCommands }: Permissions): string[] => [...block, ...blockedCommands];
  const allowsWholeVault = requested.allow.length === 0 && effective.allow.length > 0;
  return [
    ...(effective.access === requested.access ? [] : [`get ${requested.access} access`]),
    ...(allowsWholeVault ? ["see the whole vault"] : []),
    ...subtract(requested.allow, effective.allow).map((rule) => `see ${rule}`),
    ...subtract(effective.deny, requested.deny).map((rule) => `see ${rule}`),
    ...subtract(effective.readOnly, requested.readOnly).map((rule) => `change ${rule}`),
    ...subtract(listBlockedCommands(effective), listBlockedCommands(requested)).map((name) => `run ${name}`),
    ...subtract(requested.allowedCommands, effective.allowedCommands).map((id) => `run ${id}`),
    ...(effective.allowDangerous === requested.allowDangerous ? [] : ["run dangerous commands"]),
  ];
}
