/** This MCP protocol version has no handshake. */
export const MODERN_PROTOCOL_VERSION = "2026-07-28";
