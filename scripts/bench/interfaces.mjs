// Provides the interfaces through which a client can call a command on a running server.
import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";
import { UnexpectedReplyError, Client, createHttpTransport } from "../../tests/support/mcp-client.mjs";

export const NATIVE = "native";
export const ENVELOPED = ["Code Mode", "REST"];

/**
 * Calls `callback` with one function `(command, params)` per interface, which returns `{ms, output}` or throws
 * `UnexpectedReplyError`.
 */
export async function withInterfaces({ client, url, key }, callback) {
  // The stdio transport serves one tool view, in which `run_command` corresponds to `execute` in Code Mode.
  if (!url) {
    const native = wrapAsTool(client);
    return callback({
      [NATIVE]: native,
      "Code Mode": (command, params) => native("run_command", call(command, params)),
    });
  }
  const [fullTransport, code] = ["full", "code"].map((view) => createHttpTransport(`${url}?tools=${view}`, key));
  const [codeMode, agent] = [wrapAsTool(new Client(code)), new Agent({ keepAlive: true, maxSockets: 1 })];
  try {
    return await callback({
      [NATIVE]: wrapAsTool(new Client(fullTransport)),
      "Code Mode": async (command, params) => opened(await codeMode("execute", call(command, params))),
      REST: async (command, params) => opened(await post(url, key, agent, call(command, params))),
    });
  } finally {
    fullTransport.close();
    code.close();
    agent.destroy();
  }
}

/**
 * Returns the duration in milliseconds per route. The first route rotates with `iteration`, so that cache state affects
 * all routes equally.
 */
export async function timeEachInterface(routes, iteration, time) {
  const names = Object.keys(routes);
  const ms = {};
  for (const index of names.keys()) {
    const name = names[(iteration + index) % names.length];
    ms[name] = (await time(routes[name], name)).ms;
  }
  return ms;
}

/** `run_command` cannot be nested: its arguments already describe a command call. */
const call = (command, { confirm, ...params }) =>
  command === "run_command" ? { ...params, confirm } : { command, params, confirm };

const wrapAsTool = (client) => async (tool, input) => {
  const { ms, texts } = await client.callTool(tool, input);
  return { ms, output: texts.join("\n") };
};

function opened({ ms, output }) {
  const { stdout, stderr } = JSON.parse(output);
  if (stderr) throw new UnexpectedReplyError(stderr);
  return { ms, output: stdout };
}

/** Avoids `fetch`, which has more overhead than the client of the other interfaces. */
async function post(url, key, agent, { command, ...body }) {
  const route = new URL(`/api/v1/cli/${command.replaceAll(":", "/")}`, url);
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
  const sent = performance.now();
  const response = await new Promise((resolve, reject) => {
    request(route, { method: "POST", agent, headers }, resolve).on("error", reject).end(JSON.stringify(body));
  });
  const output = await text(response);
  if (response.statusCode !== 200) throw new UnexpectedReplyError(output);
  return { ms: performance.now() - sent, output };
}
