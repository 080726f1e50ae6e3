/** `scripts/build.mjs` supplies the WASM module, gzipped and base64-encoded. */
declare module "inline:module" {
  const gzipped: string;
  export default gzipped;
}

/** `scripts/build.mjs` supplies the bundled source of `core/worker.ts`. */
declare module "inline:worker" {
  const source: string;
  export default source;
}

/** `scripts/build.mjs` supplies the bundled source of `bridge/main.ts`. */
declare module "inline:bridge" {
  const source: string;
  export default source;
}

declare module "moment/min/moment-with-locales.js" {
  const moment: (timestamp: string) => import("moment").Moment;
  export default moment;
}

/** `scripts/build.mjs` supplies the bundled source of `images/canvas-worker.ts`. */
declare module "inline:image-worker" {
  const source: string;
  export default source;
}

/** The `binary` loader of esbuild supplies the bytes of a codec. */
declare module "*.wasm" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
