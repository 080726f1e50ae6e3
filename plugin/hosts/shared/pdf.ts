import type { getDocument, PDFDocumentProxy } from "pdfjs-dist";
import type { Entry, PdfText, ReadRequest, FileStat } from "../../../pkg/vaultwright";
import { yieldToEventLoop } from "../../scheduler";

/** Declares the required subset of PDF.js. Obsidian supplies its own copy, and `serve` uses `pdf-library.ts`. */
export interface PdfLibrary {
  getDocument: typeof getDocument;
}

/** The core rejects larger files first. This limit applies to a file that has grown since that check. */
const MAX_PDF_BYTES = 100 << 20;

/** Creates the `pdfText` handler. It caches the last document's pages, since a paged read repeats the request. */
export function createPdfReader(
  loadLibrary: () => Promise<PdfLibrary>,
  readEntry: (request: ReadRequest) => Entry | Promise<Entry>,
  cMapUrl?: string,
): (request: { path: string }) => Promise<PdfText> {
  let lastDocument: { path: string; stat?: FileStat; text: PdfText } | undefined;
  return async ({ path }) => {
    const cached = lastDocument?.path === path ? lastDocument : undefined;
    const { bytes, stat: fileStat } = await readEntry({ path, maxBytes: MAX_PDF_BYTES, known: cached?.stat });
    if (!bytes) {
      const isUnchanged = fileStat?.size === cached?.stat?.size && fileStat?.modified === cached?.stat?.modified;
      return cached && isUnchanged ? cached.text : { kind: "damaged" };
    }
    const text = await extractText(await loadLibrary(), bytes, cMapUrl);
    lastDocument = { path, stat: fileStat, text };
    return text;
  };
}

async function extractText(library: PdfLibrary, data: Uint8Array, cMapUrl: string | undefined): Promise<PdfText> {
  const task = library.getDocument({
    data,
    cMapUrl,
    cMapPacked: true,
    isEvalSupported: false,
    disableFontFace: true,
    verbosity: 0,
  });
  try {
    return { kind: "pages", pages: await extractPages(await task.promise) };
  } catch (error) {
    // The error is matched by name, since some versions of PDF.js do not export its class.
    return { kind: (error as Partial<Error> | undefined)?.name === "PasswordException" ? "locked" : "damaged" };
  } finally {
    await task.destroy();
  }
}

async function extractPages(pdf: PDFDocumentProxy): Promise<string[]> {
  const pages: string[] = [];
  for (let pageNumber = 1; pageNumber <= pdf.numPages; pageNumber++) {
    const page = await pdf.getPage(pageNumber);
    const { items } = await page.getTextContent();
    pages.push(items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : "")).join(""));
    page.cleanup();
    // Under Node, PDF.js parses on the thread that also serves other calls.
    await yieldToEventLoop();
  }
  return pages;
}
