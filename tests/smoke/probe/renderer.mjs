// Checks the window features and app services that the plugin requires.
import { loadPdfJs } from "obsidian";
import { getOutcome, assertEqual } from "./expect.mjs";

/** This module exports `f`, which returns lane 0 of `i32x4.splat(7)`. */
const SIMD_MODULE = [
  ...[0, 97, 115, 109, 1, 0, 0, 0],
  ...[1, 5, 1, 96, 0, 1, 127],
  ...[3, 2, 1, 0],
  ...[7, 5, 1, 1, 102, 0, 0],
  ...[10, 11, 1, 9, 0, 65, 7, 253, 17, 253, 27, 0, 11],
];

const EXIF_ROTATE_90 = Buffer.from("ffe100224578696600004d4d002a00000008000101120003000000010006000000000000", "hex");

/** Returns the first message of a worker that runs `source`, or the message of its error. */
async function runWorker(source) {
  const worker = new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
  const result = await new Promise((resolve) => {
    worker.addEventListener("message", ({ data }) => resolve(data));
    worker.addEventListener("error", ({ message }) => resolve(message));
  });
  worker.terminate();
  return result;
}

export const rendererChecks = {
  async "A Blob worker runs WebAssembly with SIMD"() {
    const source = `WebAssembly.instantiate(new Uint8Array([${SIMD_MODULE}]))
      .then(({ instance }) => instance.exports.f(), String).then((result) => postMessage(result));`;
    assertEqual(await runWorker(source), 7);
  },

  async "A Blob worker encodes a JPEG, and decodes it with its EXIF orientation"() {
    const source = `(async () => {
      const canvas = new OffscreenCanvas(40, 20);
      canvas.getContext("2d").fillRect(0, 0, 40, 20);
      const jpeg = await canvas.convertToBlob({ type: "image/jpeg" });
      const exif = new Uint8Array([${[...EXIF_ROTATE_90]}]);
      const { width, height } = await createImageBitmap(new Blob([jpeg.slice(0, 2), exif, jpeg.slice(2)]));
      return [jpeg.type, width, height];
    })().catch(String).then((result) => postMessage(result));`;
    assertEqual(await runWorker(source), ["image/jpeg", 20, 40]);
  },

  "Request drops Host and Origin"() {
    const headers = { Host: "localhost", Origin: "http://localhost", Authorization: "Bearer kept" };
    assertEqual([...new Request("http://127.0.0.1/", { headers }).headers.keys()], ["authorization"]);
  },

  "Timers are numbers"() {
    const [timeout, interval] = [setTimeout(() => {}), setInterval(() => {})];
    clearTimeout(timeout);
    clearInterval(interval);
    assertEqual([typeof timeout, typeof interval], ["number", "number"]);
  },

  async "Secret storage keeps a secret, blanks it, and refuses a bad id"({ app: { secretStorage } }) {
    assertEqual(secretStorage.getSecret("probe-never-set"), null);
    secretStorage.setSecret("probe-secret", "kept");
    assertEqual(secretStorage.getSecret("probe-secret"), "kept");
    assertEqual(secretStorage.listSecrets().includes("probe-secret"), true);
    secretStorage.setSecret("probe-secret", "");
    assertEqual(secretStorage.getSecret("probe-secret") ?? "", "");
    assertEqual(await getOutcome(() => secretStorage.setSecret("Not an id", "x")), "refused");
  },

  async "loadPdfJs gives a PDF.js that reads text"({ vault }) {
    const library = await loadPdfJs();
    const data = new Uint8Array(await vault.adapter.readBinary("page.pdf"));
    const task = library.getDocument({ data, isEvalSupported: false, disableFontFace: true, verbosity: 0 });
    const { items } = await (await (await task.promise).getPage(1)).getTextContent();
    await task.destroy();
    assertEqual(items.map(({ str }) => str).join(""), "Kingfishers dive");
    return `version ${library.version}`;
  },
};
