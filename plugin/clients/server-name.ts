import { createHash } from "node:crypto";

/** Clients prefix each tool name with the server name and truncate the result at about 60 characters. */
const MAX_SLUG_LENGTH = 14;

/** Returns a name of lowercase letters, digits and hyphens. A hash suffix distinguishes similar vault names. */
export function createServerName(vaultName: string): string {
  const foldedName = vaultName.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const tokens = foldedName.slice(0, MAX_SLUG_LENGTH).match(/[a-z\d]+/g) ?? [];
  const hash = createHash("sha256").update(vaultName.normalize()).digest("hex").slice(0, 6);
  return ["vault", ...tokens, hash].join("-");
}
