import { createCipheriv } from "node:crypto";
import { createCanvas, loadImage } from "@napi-rs/canvas";
import { GifWriter } from "omggif";
import { describe, expect, test } from "vitest";
import { connectStdio, TempDirectory, hosts } from "./harness/index.mjs";

const MAX_IMAGE_BASE64_BYTES = 512 << 10;
const COLORS = { red: [255, 0, 0], white: [255, 255, 255] };

/** Returns deterministic, incompressible bytes. */
function createNoise(byteCount) {
  return createCipheriv("aes-128-ctr", Buffer.alloc(16), Buffer.alloc(16)).update(Buffer.alloc(byteCount));
}

/** Encodes opaque noise whose top left corner is red and whose bottom right corner is transparent. */
function createImage(format, width, height, quality = 95) {
  const canvas = createCanvas(width, height);
  const context = canvas.getContext("2d");
  const pixels = context.createImageData(width, height);
  pixels.data.set(createNoise(width * height * 4));
  for (let offset = 3; offset < pixels.data.length; offset += 4) pixels.data[offset] = 255;
  context.putImageData(pixels, 0, 0);
  context.fillStyle = "red";
  context.fillRect(0, 0, width / 4, height / 4);
  context.clearRect(width * 0.75, height * 0.75, width / 4, height / 4);
  return format === "png" ? canvas.encodeSync(format) : canvas.encodeSync(format, quality);
}

function createGif(width, height) {
  const palette = Array.from({ length: 256 }, (_, index) => (index === 0 ? 0xff0000 : index * 0x010101));
  const indices = createNoise(width * height);
  for (let row = 0; row < height / 4; row++) indices.fill(0, row * width, row * width + width / 4);
  const buffer = Buffer.alloc(width * height * 2);
  const writer = new GifWriter(buffer, width, height, { palette });
  writer.addFrame(0, 0, width, height, indices);
  return buffer.subarray(0, writer.end());
}

/** Inserts an EXIF segment with orientation 6: rotate 90 degrees clockwise for display. */
function addExifRotation(jpeg) {
  const segment = Buffer.from("ffe100224578696600004d4d002a00000008000101120003000000010006000000000000", "hex");
  return Buffer.concat([jpeg.subarray(0, 2), segment, jpeg.subarray(2)]);
}

/** Decodes an image block. `hasColor` takes a position in fractions of the width and height. */
async function decodeBlock({ data, mimeType }) {
  expect(mimeType).toBe("image/jpeg");
  expect(data.length).toBeLessThanOrEqual(MAX_IMAGE_BASE64_BYTES);
  const image = await loadImage(Buffer.from(data, "base64"));
  const { width, height } = image;
  const context = createCanvas(width, height).getContext("2d");
  context.drawImage(image, 0, 0);
  const hasColor = (x, y, color) => {
    const pixel = context.getImageData(Math.floor(x * width), Math.floor(y * height), 1, 1).data;
    return COLORS[color].every((channel, index) => Math.abs(pixel[index] - channel) < 16);
  };
  return { width, height, hasColor };
}

const png = createImage("png", 1000, 750);

describe.each(hosts)("$name", { timeout: 120_000 }, (host) => {
  test.each([
    ["a 2 MB PNG", "a.png", () => png],
    ["a JPEG", "a.jpg", () => createImage("jpeg", 1200, 900)],
    ["a WebP", "a.webp", () => createImage("webp", 1200, 900)],
    ["a GIF", "a.gif", () => createGif(1000, 750)],
    ["a PNG named .jpg", "a.jpg", () => png],
  ])("%s is scaled to at most 512 KiB", async (_, path, create) => {
    const bytes = create();
    expect(bytes.length).toBeGreaterThan(MAX_IMAGE_BASE64_BYTES);
    const { client } = await host.serve({ [path]: bytes });
    const reply = await client.read(path);
    const { width, height, hasColor } = await decodeBlock(reply.content[1]);
    expect(reply).toMatchObject({ size: bytes.length, scaled_to: `${width}x${height}` });
    expect(width).toBeGreaterThan(600);
    expect(width / height).toBeCloseTo(4 / 3, 1);
    expect(hasColor(0.1, 0.1, "red")).toBe(true);
    if (bytes === png) expect(hasColor(0.9, 0.9, "white")).toBe(true);
  });

  test("a 12-megapixel photo is rotated by its EXIF orientation", async () => {
    const { client } = await host.serve({ "photo.jpg": addExifRotation(createImage("jpeg", 4000, 3000, 70)) });
    const { width, height, hasColor } = await decodeBlock((await client.read("photo.jpg")).content[1]);
    expect(width / height).toBeCloseTo(3 / 4, 1);
    expect(hasColor(0.9, 0.1, "red")).toBe(true);
  });

  test("several images in one reply stay under 1 MB", async () => {
    const paths = ["a.png", "b.png", "c.png", "d.png"];
    const { client } = await host.serve(Object.fromEntries(paths.map((path) => [path, png])));
    const { content } = await client.call("read_note", { paths });
    expect(content.filter(({ type }) => type === "image")).toHaveLength(4);
    expect(JSON.stringify(content).length).toBeLessThan(1_000_000);
  });

  test("too many pixels and a corrupt file are errors", async () => {
    const oversized = Buffer.from(png);
    for (const offset of [16, 20]) oversized.writeUInt32BE(50_000, offset);
    const corrupt = Buffer.concat([png.subarray(0, 33), createNoise(600_000)]);
    const { client } = await host.serve({ "oversized.png": oversized, "corrupt.png": corrupt });
    expect(await client.read("oversized.png")).toMatchObject({
      error: "too_large",
      message: expect.stringContaining("50000x50000"),
    });
    expect(await client.read("corrupt.png")).toMatchObject({
      error: "unavailable",
      message: expect.stringContaining("damaged"),
    });
  });
});

test("an image is scaled over stdio", async () => {
  const client = await connectStdio(new TempDirectory({ "a.png": png }));
  expect((await decodeBlock((await client.read("a.png")).content[1])).hasColor(0.1, 0.1, "red")).toBe(true);
});
