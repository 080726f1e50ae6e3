// The product has no fault injection option, so these tests inject faults into the worker's environment.
import { describe, expect, test } from "vitest";
import { TempDirectory, hosts, post, createToolCall } from "./harness/index.mjs";

const INTERNAL = { isError: true, error: "internal", message: expect.stringMatching(/Nothing was read/) };

/** Creates a clock that runs `fault` on the first read after `arm()`. */
function createFaultyClock(fault) {
  const signals = new TempDirectory();
  const flag = JSON.stringify(signals.path("armed"));
  const workerPreamble = `{
    const fs = require("node:fs"), now = Date.now;
    Date.now = () => {
      if (!fs.existsSync(${flag})) return now();
      fs.rmSync(${flag});
      ${fault}
    };
  }`;
  return { workerPreamble, arm: () => signals.write("armed", "") };
}

describe.each(hosts)("$name", (host) => {
  test.each([
    ["panics", "return NaN;"],
    ["traps", 'throw new WebAssembly.RuntimeError("unreachable");'],
    ["hangs", "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);"],
  ])("replaces a core that %s: the call fails, the next works, and changes are still followed", async (_, fault) => {
    const { workerPreamble, arm } = createFaultyClock(fault);
    const { client, vault } = await host.serve({ "A.md": "walrus" }, { workerPreamble });
    arm();
    expect(await client.call("vault_overview")).toMatchObject(INTERNAL);
    expect(await client.read("A.md")).toMatchObject({ text: "walrus" });
    vault.write("B.md", "walrus");
    await expect.poll(() => client.find("walrus")).toEqual(["A.md", "B.md"]);
  });

  test("skips and reports a file that crashes the core", async () => {
    // After a crash, the next core reports each path before parsing the file. This core exits there without an error
    // message.
    const workerPreamble = `{
      const { postMessage } = require("node:worker_threads").MessagePort.prototype;
      require("node:worker_threads").MessagePort.prototype.postMessage = function (message, transfer) {
        postMessage.call(this, message, transfer);
        const { method, args } = message.data ?? message;
        if (method === "setParsingPath" && args[0] === "Poison.md") throw new WebAssembly.RuntimeError("unreachable");
      };
    }`;
    const clock = createFaultyClock("return NaN;");
    const files = { "A.md": "walrus", "Poison.md": "walrus" };
    const { client, getNotices } = await host.serve(files, { workerPreamble: workerPreamble + clock.workerPreamble });
    clock.arm();
    await client.call("vault_overview");
    await expect.poll(getNotices).toMatch(/could not parse Poison\.md/);
    await client.indexed();
    expect(await client.find("walrus")).toEqual(["A.md"]);
  });

  test("stops restarting a core that cannot start, and retries on the next call", async () => {
    const signals = new TempDirectory({ broken: "", starts: "" });
    const workerPreamble = `
      require("node:fs").appendFileSync(${JSON.stringify(signals.path("starts"))}, "x");
      if (require("node:fs").existsSync(${JSON.stringify(signals.path("broken"))})) {
        WebAssembly.compile = () => Promise.reject(new Error("too old an engine"));
      }`;
    const server = await host.start(new TempDirectory({ "A.md": "walrus" }), { workerPreamble });
    const read = async () => (await post(server, createToolCall("read_note", { path: "A.md" }))).json.result;
    await expect.poll(server.getNotices).toMatch(/cannot start: too old an engine/);
    expect(await read()).toMatchObject({ isError: true });
    expect(signals.read("starts")).toBe("xxxx");
    signals.remove("broken");
    expect((await read()).content[1].text).toBe("walrus");
  });
});
