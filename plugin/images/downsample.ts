import type { Size } from "./scale";

export interface RgbaImage extends Size {
  data: Uint8ClampedArray;
}

/** Box-filters `source` to a size that is no larger, over a white background. Allocates only the result. */
export function downsample(source: RgbaImage, { width, height }: Size): RgbaImage {
  const input = source.data;
  const data = new Uint8ClampedArray(width * height * 4).fill(255);
  for (let row = 0; row < height; row++) {
    const top = Math.floor((row * source.height) / height);
    const bottom = Math.floor(((row + 1) * source.height) / height);
    for (let column = 0; column < width; column++) {
      const left = Math.floor((column * source.width) / width);
      const right = Math.floor(((column + 1) * source.width) / width);
      for (let channel = 0; channel < 3; channel++) {
        // The sum is the distance from white, weighted by alpha.
        let sum = 0;
        for (let y = top; y < bottom; y++) {
          const rowEnd = (y * source.width + right) * 4;
          for (let offset = (y * source.width + left) * 4; offset < rowEnd; offset += 4)
            sum += (255 - (input[offset + channel] ?? 0)) * (input[offset + 3] ?? 0);
        }
        data[(row * width + column) * 4 + channel] = 255 - sum / (255 * (bottom - top) * (right - left));
      }
    }
  }
  return { data, width, height };
}
