export interface Connection {
  url: string;
  key: string;
  serverName: string;
}

/** Describes how to configure one MCP client application. */
export interface ClientConfigTemplate {
  name: string;
  /** The instructions tell the user where to enter `text`. */
  instructions: string;
  /** Returns the command or configuration. The result contains the key, as does that of `link`. */
  text(connection: Connection): string;
  link?(connection: Connection): string;
  /** If this is set, the client installs the `.mcpb` bundle and `text` returns only the key. */
  usesBundle?: true;
}

const createEndpoint = ({ url, key }: Connection) => ({ url, headers: { Authorization: `Bearer ${key}` } });
const formatJson = (value: object) => JSON.stringify(value, null, 2);
const formatMcpServers = (connection: Connection) =>
  formatJson({ mcpServers: { [connection.serverName]: createEndpoint(connection) } });

/** Formats `mcp add`. Double quotes work in sh, cmd and PowerShell. `--header` is variadic, so it comes last. */
export function formatAddCommand(program: string, { url, key, serverName }: Connection): string {
  return `${program} mcp add --transport http --scope user ${serverName} "${url}" --header "Authorization: Bearer ${key}"`;
}

function formatInstallQuery(connection: Connection): string {
  const config = Buffer.from(JSON.stringify(createEndpoint(connection))).toString("base64");
  return `name=${connection.serverName}&config=${encodeURIComponent(config)}`;
}

export const CONFIG_TEMPLATES: ClientConfigTemplate[] = [
  {
    name: "Claude Code",
    instructions:
      "Run this in a terminal, then start Claude Code again. If the name already exists, first run " +
      '"claude mcp remove --scope user" with that name.',
    text: (connection) => formatAddCommand("claude", connection),
  },
  {
    name: "Claude Desktop",
    instructions: "Save the bundle and open it with Claude Desktop. Paste this key when it asks for one.",
    text: ({ key }) => key,
    usesBundle: true,
  },
  {
    name: "Cursor",
    instructions: "Open the install link, or add this to ~/.cursor/mcp.json.",
    text: formatMcpServers,
    link: (connection) => `cursor://anysphere.cursor-deeplink/mcp/install?${formatInstallQuery(connection)}`,
  },
  {
    name: "VS Code",
    instructions: 'Open the install link, or run "MCP: Open User Configuration" and add this.',
    text: (connection) =>
      formatJson({ servers: { [connection.serverName]: { type: "http", ...createEndpoint(connection) } } }),
    link(connection) {
      const server = { name: connection.serverName, type: "http", ...createEndpoint(connection) };
      return `vscode:mcp/install?${encodeURIComponent(JSON.stringify(server))}`;
    },
  },
  {
    name: "Codex",
    instructions: "Add this to ~/.codex/config.toml, then start Codex again.",
    text: ({ url, key, serverName }) =>
      `[mcp_servers.${serverName}]\nurl = "${url}"\nhttp_headers = { Authorization = "Bearer ${key}" }`,
  },
  {
    name: "Gemini CLI",
    instructions: "Run this in a terminal, then start Gemini CLI in a folder that it trusts.",
    text: (connection) => formatAddCommand("gemini", connection),
  },
  {
    name: "LM Studio",
    instructions: "Open the install link, or add this to LM Studio's mcp.json.",
    text: formatMcpServers,
    link: (connection) => `lmstudio://add_mcp?${formatInstallQuery(connection)}`,
  },
  {
    name: "Other",
    instructions: "Give the client this URL and header. The transport is Streamable HTTP.",
    text: ({ url, key }) => `URL: ${url}\nAuthorization: Bearer ${key}`,
  },
];
