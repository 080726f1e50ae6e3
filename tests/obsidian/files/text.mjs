const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const encoder = new TextEncoder();

/** Invalid UTF-8 is replaced with U+FFFD. A byte-order mark is preserved. */
export const decode = (bytes) => decoder.decode(bytes);

export const encode = (text) => encoder.encode(text);

export const withoutBom = (text) => (text.startsWith("\ufeff") ? text.slice(1) : text);
