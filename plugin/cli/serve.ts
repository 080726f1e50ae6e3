import { formatAddCommand } from "../clients/config-templates";
import { Supervisor } from "../core/supervisor";
import { VaultFileSystem } from "../hosts/shared/vault-file-system";
import { createFileSystemHost } from "../hosts/filesystem/host";
import { Gateway } from "../server/gateway";
import { listen, formatMcpUrl } from "../server/http/listen";
import { createRequestListener } from "../server/http/routes";
import { serveMcpOverStdio } from "../server/mcp/stdio";
import { createClient } from "./caller";
import { getOrCreateKey } from "./key";
import type { Options } from "./options";

const KEY_LOCATION_HINT = '"vaultwright serve" prints the key when it starts.';

export async function serve(directory: string, options: Options): Promise<void> {
  // Node's default handlers for these signals would skip the exit handlers.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit());
  const fileSystem = new VaultFileSystem(directory);
  const client = createClient(options, fileSystem.root);
  const core = new Supervisor(createFileSystemHost(fileSystem, options), (message) => console.error(message));
  const gateway = new Gateway(core);
  const blocklistError = client.grant.block.length > 0 && (await core.call("idleBlock", client.grant.block));
  if (blocklistError) throw new Error(blocklistError);
  await core.setGrants([client.grant]);
  for (const target of options.release) await core.call("releasePath", target);
  if (options.stdio) {
    await serveMcpOverStdio(gateway, client, process.stdin, process.stdout);
    return core.stop();
  }

  const key = getOrCreateKey(fileSystem.root);
  const { port } = await listen(
    createRequestListener(gateway, {
      listCredentials: () => [{ key, client }],
      getEndpoints: () => ({ mcp: !options["no-mcp"], rest: !options["no-rest"], toolSet: client.tools }),
      getPublicHosts: () => options["public-host"],
      keyLocationHint: KEY_LOCATION_HINT,
    }),
    options.port,
  );
  process.stdout.write(`Vaultwright is serving ${fileSystem.root}

URL: ${formatMcpUrl(port)}
Key: ${key}

To connect Claude Code:
${formatAddCommand("claude", { url: formatMcpUrl(port), key, serverName: "vaultwright" })}
`);
}
