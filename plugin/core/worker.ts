// This worker script instantiates the core and serves its methods over RPC. Both hosts use it.
import { Core, initSync, type WorkerHost } from "../../pkg/vaultwright";
import { getErrorMessage } from "../errors";
import type { SupervisorApi, WorkerApi } from "./contract";
import { type Message, type Port, Rpc } from "./rpc";

let parsingPath: string | undefined;

const supervisor: Rpc<SupervisorApi> = new Rpc(self as unknown as Port, () => apiPromise);
self.addEventListener("message", (event: MessageEvent<Message>) => supervisor.handleMessage(event.data));
// A browser does not propagate unhandled rejections to the parent thread.
self.addEventListener("unhandledrejection", (event) => reportCrash(event.reason));

const apiPromise = startCore();
apiPromise.catch(reportCrash);

async function startCore(): Promise<WorkerApi> {
  const [{ setup, reportsParsing }, gzipped] = await Promise.all([
    supervisor.call("getWorkerOptions"),
    supervisor.call("getModule"),
  ]);
  const { memory } = initSync({ module: await compileModule(gzipped) });
  const host: WorkerHost = {
    list: (directories) => supervisor.call("list", directories),
    read: (requests) => supervisor.call("read", requests),
    request: (requests) => supervisor.call("request", requests),
    apply: (steps) => supervisor.call("apply", steps),
    panicked: reportCrash,
    setParsingPath(path) {
      parsingPath = path;
      if (reportsParsing) supervisor.notify("setParsingPath", path);
    },
  };
  const core = new Core(host, setup);
  core.load().then(() => supervisor.notify("onLoaded"), reportCrash);
  return Object.assign(core, { heapBytes: () => memory.buffer.byteLength });
}

/** Decompresses and compiles the module. It avoids `Response`, whose first use under Node loads an HTTP client. */
async function compileModule(base64: string): Promise<WebAssembly.Module> {
  const binaryString = atob(base64);
  const gzipped = new Uint8Array(binaryString.length);
  for (let index = 0; index < binaryString.length; index++) gzipped[index] = binaryString.charCodeAt(index);
  const reader = new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip")).getReader();
  const chunks: BlobPart[] = [];
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) chunks.push(chunk.value);
  return WebAssembly.compile(await new Blob(chunks).arrayBuffer());
}

function reportCrash(reason: unknown): void {
  supervisor.notify("onCrash", getErrorMessage(reason), parsingPath);
}
