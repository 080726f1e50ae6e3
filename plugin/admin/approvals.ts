import type { SecretStorage } from "obsidian";
import { ACCESS_LEVELS, isStringList } from "../settings";
import { NO_PERMISSIONS, type Permissions } from "./permissions";

const FORMAT_VERSION = 1;

/** Stores the permissions last approved on this device for each client, in the secret storage, which is not synced. */
export class Approvals {
  constructor(private readonly secrets: SecretStorage) {}

  /** Returns `undefined` if nothing is stored. A corrupt record permits nothing. */
  read(clientId: string): Permissions | undefined {
    const json = this.secrets.getSecret(formatSecretName(clientId));
    return json ? (parsePermissions(json) ?? NO_PERMISSIONS) : undefined;
  }

  write(clientId: string, permissions: Permissions): void {
    const name = formatSecretName(clientId);
    const json = JSON.stringify({ version: FORMAT_VERSION, permissions });
    if (this.secrets.getSecret(name) !== json) this.secrets.setSecret(name, json);
  }
}

function formatSecretName(clientId: string): string {
  return `vaultwright-grant-${clientId}`;
}

function parsePermissions(json: string): Permissions | undefined {
  try {
    const { version, permissions } = JSON.parse(json) as { version: unknown; permissions: Permissions };
    const { access, allow, deny, readOnly, block, blockedCommands, allowedCommands, allowDangerous } = permissions;
    const isValid =
      version === FORMAT_VERSION &&
      ACCESS_LEVELS.includes(access) &&
      typeof allowDangerous === "boolean" &&
      [allow, deny, readOnly, block, blockedCommands, allowedCommands].every(isStringList);
    return isValid ? permissions : undefined;
  } catch {
    return undefined;
  }
}
