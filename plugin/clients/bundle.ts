import { strToU8, zipSync } from "fflate/browser";
import bridgeSource from "inline:bridge";
import { author, id, name, version } from "../../manifest.json";
import { createServerName } from "./server-name";

const ENTRY_POINT = "server/index.cjs";
/** A constant timestamp makes the archive reproducible. The ZIP format stores local time. */
const MODIFICATION_TIME = new Date(2000, 0, 1);

/** Returns the `.mcpb` archive for Claude Desktop, without a key. An empty `vaultName` produces a generic bundle. */
export function createBundle(url: string, vaultName: string): Uint8Array {
  const files = {
    "manifest.json": strToU8(JSON.stringify(createManifest(url, vaultName), null, 2)),
    [ENTRY_POINT]: strToU8(bridgeSource),
  };
  return zipSync(files, { mtime: MODIFICATION_TIME });
}

function createManifest(url: string, vaultName: string): object {
  return {
    manifest_version: "0.3",
    // A bundle replaces an installed one of the same name.
    name: vaultName ? createServerName(vaultName) : id,
    // Claude Desktop builds tool ids from this, and they must be ASCII and have at most 64 characters.
    display_name: vaultName ? createServerName(vaultName) : name,
    version,
    description: `Connects to ${vaultName ? `the Obsidian vault "${vaultName}",` : "an Obsidian vault"} in which the ${name} plugin runs.`,
    author: { name: author },
    license: "MIT",
    server: {
      type: "node",
      entry_point: ENTRY_POINT,
      mcp_config: {
        command: "node",
        args: [`\${__dirname}/${ENTRY_POINT}`],
        env: { VAULTWRIGHT_URL: "${user_config.url}", VAULTWRIGHT_KEY: "${user_config.key}" },
      },
    },
    tools_generated: true,
    user_config: {
      key: {
        type: "string",
        title: "Key",
        description: `From "Connect a client" in ${name}'s settings.`,
        sensitive: true,
        required: true,
      },
      url: { type: "string", title: "URL", description: "Change it if the vault's port changes.", default: url },
    },
  };
}
