import workerSource from "inline:image-worker";
import type { ScaledImage } from "../../pkg/vaultwright";
import type { ScaleRequest } from "./scale";
import type { ImageWorker } from "./scaler";

export function startCanvasWorker(request: ScaleRequest): ImageWorker {
  const url = URL.createObjectURL(new Blob([workerSource], { type: "text/javascript" }));
  const worker = new Worker(url, { name: "Vaultwright images" });
  const result = new Promise<ScaledImage>((resolve, reject) => {
    worker.addEventListener("message", (event: MessageEvent<ScaledImage>) => resolve(event.data));
    worker.addEventListener("error", (event) => reject(new Error(event.message)));
  });
  worker.postMessage(request, [request.bytes.buffer]);
  return {
    result,
    terminate() {
      worker.terminate();
      URL.revokeObjectURL(url);
    },
  };
}
