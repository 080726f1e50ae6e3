// This is the image worker of `serve`. It is bundled with its codecs as dist/image-worker.mjs and scales one image.
import { parentPort, workerData } from "node:worker_threads";
import jpegDecoderWasm from "@jsquash/jpeg/codec/dec/mozjpeg_dec.wasm";
import jpegEncoderWasm from "@jsquash/jpeg/codec/enc/mozjpeg_enc.wasm";
import decodeJpeg, { init as initJpegDecoder } from "@jsquash/jpeg/decode";
import encodeJpeg, { init as initJpegEncoder } from "@jsquash/jpeg/encode";
import pngDecoderWasm from "@jsquash/png/codec/pkg/squoosh_png_bg.wasm";
import decodePng, { init as initPngDecoder } from "@jsquash/png/decode";
import webpDecoderWasm from "@jsquash/webp/codec/dec/webp_dec.wasm";
import decodeWebp, { init as initWebpDecoder } from "@jsquash/webp/decode.js";
import { GifReader } from "omggif";
import { downsample, type RgbaImage } from "./downsample";
import { type Codec, type ImageFormat, scaleImage, type ScaleRequest } from "./scale";

const decoders: Record<ImageFormat, (buffer: ArrayBuffer) => Promise<RgbaImage>> = {
  async png(buffer) {
    await initPngDecoder({ module: await WebAssembly.compile(pngDecoderWasm) });
    return decodePng(buffer);
  },
  async jpeg(buffer) {
    await initJpegDecoder({ module: await WebAssembly.compile(jpegDecoderWasm) });
    return decodeJpeg(buffer, { preserveOrientation: true });
  },
  async webp(buffer) {
    await initWebpDecoder(await WebAssembly.compile(webpDecoderWasm));
    return decodeWebp(buffer);
  },
  async gif(buffer) {
    const reader = new GifReader(new Uint8Array(buffer));
    const { width, height } = reader;
    const frame = reader.frameInfo(0);
    // The pixel limit was checked against the logical screen only.
    if (frame.width > width || frame.height > height) throw new Error("The first frame exceeds the logical screen.");
    const data = new Uint8ClampedArray(width * height * 4);
    reader.decodeAndBlitFrameRGBA(0, data);
    return { data, width, height };
  },
};

const codec: Codec<RgbaImage> = {
  decode: (bytes, format) => decoders[format](bytes.slice().buffer),
  encodeJpeg: (image, size, quality) => encodeJpeg(downsample(image, size), { quality }),
};

await initJpegEncoder({ module: await WebAssembly.compile(jpegEncoderWasm) });
parentPort?.postMessage(await scaleImage(codec, workerData as ScaleRequest));
