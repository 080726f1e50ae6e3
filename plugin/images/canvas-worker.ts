// This is the image worker in Obsidian. It uses Chromium's decoders and encoder.
import type { ScaledImage } from "../../pkg/vaultwright";
import { getErrorMessage } from "../errors";
import { type Codec, scaleImage, type ScaleRequest } from "./scale";

const codec: Codec<ImageBitmap> = {
  decode: (bytes) => createImageBitmap(new Blob([bytes])),
  async encodeJpeg(image, { width, height }, qualityPercent) {
    const canvas = new OffscreenCanvas(width, height);
    const context = canvas.getContext("2d");
    if (!context) throw new Error("OffscreenCanvas has no 2D context.");
    context.fillStyle = "white";
    context.fillRect(0, 0, width, height);
    context.imageSmoothingQuality = "high";
    context.drawImage(image, 0, 0, width, height);
    return (await canvas.convertToBlob({ type: "image/jpeg", quality: qualityPercent / 100 })).arrayBuffer();
  },
};

self.addEventListener("message", ({ data }: MessageEvent<ScaleRequest>) => {
  void scaleImage(codec, data)
    .catch((error): ScaledImage => ({ kind: "unavailable", reason: getErrorMessage(error) }))
    .then((result) => self.postMessage(result));
});
