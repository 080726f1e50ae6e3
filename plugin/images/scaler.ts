import { clearTimeout, setTimeout } from "node:timers";
import type { Entry, HostRequest, ReadRequest, ScaledImage } from "../../pkg/vaultwright";
import { ConcurrencyLimiter } from "../concurrency-limiter";
import { getErrorMessage } from "../errors";
import type { ScaleRequest } from "./scale";

const SCALE_TIMEOUT_MS = 30_000;

export interface ImageWorker {
  result: Promise<ScaledImage>;
  terminate(): void;
}

/**
 * Creates the `scaleImage` handler. Each image gets a new worker, whose termination frees the decoded pixels, and only
 * one runs at a time. `startWorker` may transfer the request's bytes.
 */
export function createImageScaler(
  startWorker: (request: ScaleRequest) => ImageWorker,
  readEntry: (request: ReadRequest) => Entry | Promise<Entry>,
): (request: Extract<HostRequest, { kind: "scaleImage" }>) => Promise<ScaledImage> {
  const limiter = new ConcurrencyLimiter(1);
  return ({ path, maxFileBytes, maxPixels, maxBytes }) =>
    limiter
      .run(async () => {
        const { bytes } = await readEntry({ path, maxBytes: maxFileBytes });
        if (!bytes) throw new Error("the file cannot be read.");
        return waitForResult(startWorker({ bytes: bytes as Uint8Array<ArrayBuffer>, maxPixels, maxBytes }));
      })
      .catch((error): ScaledImage => ({ kind: "unavailable", reason: getErrorMessage(error) }));
}

function waitForResult(worker: ImageWorker): Promise<ScaledImage> {
  return new Promise<ScaledImage>((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`timed out after ${SCALE_TIMEOUT_MS} ms.`)), SCALE_TIMEOUT_MS);
    void worker.result.then(resolve, reject).finally(() => clearTimeout(timer));
  }).finally(() => worker.terminate());
}
