const LINE_FEED = 0x0a;

/** Splits `stream` at line feeds. `readline` would also split at U+2028, which JSON leaves unescaped. */
export async function* readLines(stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let pendingChunks: Buffer[] = [];
  for await (const chunk of stream) {
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end !== -1; end = chunk.indexOf(LINE_FEED, start)) {
      yield Buffer.concat([...pendingChunks, chunk.subarray(start, end)]);
      pendingChunks = [];
      start = end + 1;
    }
    if (start < chunk.length) pendingChunks.push(chunk.subarray(start));
  }
  if (pendingChunks.length > 0) yield Buffer.concat(pendingChunks);
}
