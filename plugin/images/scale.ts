// This module implements the scaling policy for both image workers. Each worker supplies a codec.
import { imageDimensionsFromData, type ImageType } from "image-dimensions";
import type { ScaledImage } from "../../pkg/vaultwright";

/** Vision models downscale anything larger. */
const MAX_EDGE_PIXELS = 1568;
const MIN_EDGE_PIXELS = 16;
const JPEG_QUALITY_PERCENT = 80;
const SUPPORTED_FORMATS = ["png", "jpeg", "gif", "webp"] as const;

export type ImageFormat = (typeof SUPPORTED_FORMATS)[number];

export interface ScaleRequest {
  bytes: Uint8Array<ArrayBuffer>;
  maxPixels: number;
  maxBytes: number;
}

export interface Size {
  width: number;
  height: number;
}

export interface Codec<Image extends Size> {
  /** Decodes the first frame and applies the EXIF orientation. */
  decode(bytes: Uint8Array<ArrayBuffer>, format: ImageFormat): Promise<Image>;
  /** Resizes `image` to `size` over a white background, and encodes it. */
  encodeJpeg(image: Image, size: Size, qualityPercent: number): Promise<ArrayBuffer>;
}

/** Encodes `bytes` as a JPEG of at most `maxBytes`. The pixel count is checked in the header, before decoding. */
export async function scaleImage<Image extends Size>(
  codec: Codec<Image>,
  { bytes, maxPixels, maxBytes }: ScaleRequest,
): Promise<ScaledImage> {
  const header = imageDimensionsFromData(bytes);
  if (!header || !isSupported(header.type)) return { kind: "undecodable" };
  if (header.width * header.height > maxPixels)
    return { kind: "tooManyPixels", width: header.width, height: header.height };
  const image = await codec.decode(bytes, header.type).catch(() => undefined);
  if (!image) return { kind: "undecodable" };

  const longEdge = Math.max(image.width, image.height);
  let scale = Math.min(1, MAX_EDGE_PIXELS / longEdge);
  do {
    const size = { width: scaleEdge(image.width, scale), height: scaleEdge(image.height, scale) };
    const jpeg = await codec.encodeJpeg(image, size, JPEG_QUALITY_PERCENT);
    if (jpeg.byteLength <= maxBytes) return { kind: "jpeg", base64: encodeBase64(new Uint8Array(jpeg)), ...size };
    // The encoded size is about proportional to the area.
    scale *= 0.95 * Math.sqrt(maxBytes / jpeg.byteLength);
  } while (longEdge * scale >= MIN_EDGE_PIXELS);
  return { kind: "unavailable", reason: `no size of it fits in ${maxBytes} bytes.` };
}

function isSupported(type: ImageType): type is ImageFormat {
  return SUPPORTED_FORMATS.some((format) => format === type);
}

function scaleEdge(pixels: number, scale: number): number {
  return Math.max(1, Math.round(pixels * scale));
}

function encodeBase64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}
