// Implements Chromium's image API with Skia, the library that Chromium uses. Skia is loaded on first use.
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const loadSkia = () => require("@napi-rs/canvas");

/** The binding crashes on some corrupt files that Chromium rejects, so a child process decodes `bytes` first. */
function isDecodable(bytes) {
  const script = 'require(process.argv[1]).loadImage(require("node:fs").readFileSync(0))';
  return spawnSync(process.execPath, ["-e", script, require.resolve("@napi-rs/canvas")], { input: bytes }).status === 0;
}

export async function createImageBitmap(blob) {
  const bytes = Buffer.from(await blob.arrayBuffer());
  if (!isDecodable(bytes)) throw new DOMException("The source image could not be decoded.", "InvalidStateError");
  return loadSkia().loadImage(bytes);
}

export class OffscreenCanvas {
  #canvas;

  constructor(width, height) {
    this.#canvas = loadSkia().createCanvas(width, height);
  }

  getContext(type) {
    return this.#canvas.getContext(type);
  }

  async convertToBlob({ type = "image/png", quality = 0.92 } = {}) {
    return new Blob([await this.#canvas.encode(type.replace("image/", ""), Math.round(quality * 100))], { type });
  }
}
