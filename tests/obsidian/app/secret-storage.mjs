import { Events } from "./events.mjs";

/** As in the app, a secret can be overwritten but never deleted. */
export class SecretStorage extends Events {
  constructor(secrets) {
    super();
    this.secrets = new Map(Object.entries(secrets));
  }

  setSecret(id, secret) {
    if (!/^[a-z0-9-]+$/.test(id)) throw new Error("Secret IDs take lowercase letters, digits and dashes only.");
    this.secrets.set(id, secret);
  }

  getSecret(id) {
    return this.secrets.get(id) ?? null;
  }

  listSecrets() {
    return [...this.secrets.keys()];
  }
}
