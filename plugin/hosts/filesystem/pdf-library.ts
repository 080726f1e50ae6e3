// This module is bundled separately as dist/pdfjs.mjs, which the file system host loads for the first PDF. Importing
// the worker module registers it, so that PDF.js does not load a second file.
import "pdfjs-dist/legacy/build/pdf.worker.mjs";

export { getDocument } from "pdfjs-dist/legacy/build/pdf.mjs";
