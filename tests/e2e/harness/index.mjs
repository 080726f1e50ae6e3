/**
 * Runs the built artefacts on a temporary vault and calls them as a client. Each test releases its resources.
 *
 *     describe.each(hosts)("$name", (host) => {
 *       test("reads a note", async () => {
 *         const { client, vault } = await host.serve({ "A.md": "text" });
 *         expect((await client.call("read_note", { path: "A" })).text).toBe("text");
 *       });
 *     });
 */
export { connect, connectStdio, eras } from "./client.mjs";
export { repository, runCommand, startCommand } from "./command.mjs";
export { appHost, appProcess, createClientSettings, folderHost, hosts, KEY, openApp } from "./hosts.mjs";
export { findFreePort, isListening, occupyPort, post, createToolCall } from "./network.mjs";
export { TempDirectory } from "./temp-directory.mjs";
