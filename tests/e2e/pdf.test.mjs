import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { appHost, TempDirectory, hosts, repository, runCommand, createToolCall } from "./harness/index.mjs";

const lines = (...texts) => `BT /F 12 Tf 14 TL 72 720 Td ${texts.map((text) => `(${text}) Tj T*`).join(" ")} ET`;
const PICTURE = "q 99 0 0 99 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q";
// No password produces this check value, so the default empty password is rejected.
const LOCK = `/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <${"ab".repeat(32)}> /U <${"cd".repeat(32)}> >>`;
const HELVETICA = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>";
// Neither the font nor its character maps are in the file.
const MINCHO = `<< /Type /Font /Subtype /Type0 /BaseFont /Mincho /Encoding /UniJIS-UCS2-H /DescendantFonts [<<
  /Type /Font /Subtype /CIDFontType0 /BaseFont /Mincho /FontDescriptor << /FontName /Mincho /Flags 4 >>
  /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> >>] >>`;

/** Builds a PDF with one page for each entry of `streams`. */
function pdf(streams, trailer = "", font = HELVETICA) {
  const page = `/Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F ${font} >> >>`;
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${streams.length} /Kids [${streams.map((_, index) => `${3 + 2 * index} 0 R`).join(" ")}] >>`,
    ...streams.flatMap((stream, index) => [
      `<< ${page} /Contents ${4 + 2 * index} 0 R >>`,
      `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
    ]),
  ];
  let [body, table] = ["%PDF-1.4\n", `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`];
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R ${trailer} >>\nstartxref\n${body.length}\n%%EOF\n`;
  return Buffer.from(body + table + end, "latin1");
}

const PATH = "Bio/Lecture.pdf";
const LECTURE = pdf([lines("Cells", "Zellwände"), PICTURE, lines("Enzymes")]);
const PAGES = [
  "[Page 1]\nCells\nZellwände\n\n",
  "[Page 2]\n[No text: a picture or a scan]\n\n",
  "[Page 3]\nEnzymes\n\n",
];

describe.each(hosts)("$name", (host) => {
  test("reads text by page, by page range, and from an offset", async () => {
    const { client } = await host.serve({ [PATH]: LECTURE });
    const read = (args) => client.call("read_note", { path: PATH, ...args });
    expect(await read()).toMatchObject({ pages: 3, text: PAGES.join("") });
    expect((await read({ section: "2-3" })).text).toBe(PAGES[1] + PAGES[2]);
    const firstPage = await read({ max_chars: 20 });
    expect(firstPage.text + (await read({ offset: firstPage.next_offset })).text).toBe(PAGES.join(""));
  });

  test("distinguishes two PDFs, and detects a change", async () => {
    const { client, vault } = await host.serve({ "A.pdf": pdf([lines("one")]), "B.pdf": pdf([lines("two")]) });
    const replies = await Promise.all([client.read("A.pdf"), client.read("B.pdf")]);
    expect(replies.map(({ text }) => text)).toEqual(["[Page 1]\none\n\n", "[Page 1]\ntwo\n\n"]);
    expect((await client.read("A.pdf")).text).toContain("one");
    vault.write("A.pdf", pdf([lines("three")]));
    await expect.poll(async () => (await client.read("A.pdf")).text).toContain("three");
  });

  test("a flashcard cites a page", async () => {
    const { client, vault } = await host.serve({ [PATH]: LECTURE });
    const { path } = await client.write("create_flashcard", { note_path: PATH, front: "Q", back: "A", page: 3 });
    expect(vault.read(path)).toContain("[[Lecture.pdf#page=3]]");
  });

  test("reports a scanned, encrypted or corrupt PDF, and reads the next file", async () => {
    const invalidFiles = [
      [pdf([PICTURE]), "it is scanned"],
      [pdf([lines("secret")], LOCK), "locked with a password"],
      [LECTURE.subarray(0, 60), "is damaged"],
      ["", "is damaged"],
    ];
    const files = Object.fromEntries(invalidFiles.map(([bytes], index) => [`${index}.pdf`, bytes]));
    const { client } = await host.serve({ ...files, [PATH]: LECTURE });
    for (const [index, [, words]] of invalidFiles.entries()) {
      const reply = await client.read(`${index}.pdf`);
      expect(reply).toMatchObject({ error: "unavailable", message: expect.stringContaining(words) });
    }
    expect((await client.read(PATH)).pages).toBe(3);
  });
});

test("under --stdio, a PDF that needs repair writes only the response to stdout", async () => {
  const vault = new TempDirectory({ [PATH]: LECTURE.toString("latin1").replace(/startxref\n\d+/, "startxref\n1") });
  const input = `${JSON.stringify(createToolCall("read_note", { path: PATH, section: "3" }))}\n`;
  const { status, stdout } = await runCommand(["serve", vault.root, "--stdio"], { input });
  expect(status).toBe(0);
  expect(JSON.parse(stdout).result.content[1].text).toBe(PAGES[2]);
});

test("Japanese text is read with Obsidian's character maps", async () => {
  const { client, sim } = await appHost.serve({ [PATH]: pdf(["BT /F 12 Tf 72 720 Td <65E5672C> Tj ET"], "", MINCHO) });
  expect((await client.read(PATH)).isError).toBe(true);

  const { getDocument } = await sim.obsidian.loadPdfJs();
  const resolveLocalPath = (url) => url.replace("/lib/pdfjs", join(repository, "node_modules", "pdfjs-dist"));
  sim.obsidian.loadPdfJs = async () => ({
    getDocument: (options) => getDocument({ ...options, cMapUrl: resolveLocalPath(options.cMapUrl) }),
  });
  await sim.reloadPlugin();
  await expect.poll(() => client.read(PATH)).toMatchObject({ text: expect.stringContaining("日本") });
});
