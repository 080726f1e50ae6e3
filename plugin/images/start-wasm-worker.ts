import { join } from "node:path";
import { Worker } from "node:worker_threads";
import type { ScaledImage } from "../../pkg/vaultwright";
import { getErrorMessage } from "../errors";
import type { ScaleRequest } from "./scale";
import type { ImageWorker } from "./scaler";

const WORKER_FILE = "image-worker.mjs";

export function startWasmWorker(request: ScaleRequest): ImageWorker {
  // The codecs print warnings, and under `--stdio` the process's stdout carries MCP. `stdout: true` detaches it.
  const options = { workerData: request, transferList: [request.bytes.buffer], stdout: true };
  const worker = new Worker(join(__dirname, WORKER_FILE), options);
  const result = new Promise<ScaledImage>((resolve, reject) => {
    worker.on("message", resolve);
    worker.on("error", (error) => {
      console.error(`Vaultwright's image worker failed: ${getErrorMessage(error)}`);
      reject(new Error(`${WORKER_FILE} failed or is missing. The server's log has the cause.`));
    });
  });
  return { result, terminate: () => void worker.terminate() };
}
