import { isUtf8 } from "node:buffer";
import { INVALID_REQUEST, PARSE_ERROR, type RequestId } from "@modelcontextprotocol/server";
import { RequestError } from "./request-error";

const MAX_MESSAGE_MEGABYTES = 16;
const MAX_JSON_DEPTH = 64;
const RETAINED_EDGE_BYTES = 128;

const ID_PATTERN = String.raw`"id"\s*:\s*(-?[1-9]\d{0,14}|0|"[\w .:-]*")\s*`;
const LEADING_ID = new RegExp(String.raw`^\s*\{(?:\s*"\w+"\s*:\s*"[^"]*"\s*,)*\s*${ID_PATTERN},`);
const TRAILING_ID = new RegExp(String.raw`${ID_PATTERN}(?:,\s*"\w+"\s*:\s*"[^"]*"\s*)*\}\s*$`);

export function checkMessageSize(byteCount: number): void {
  if (!isTooLarge(byteCount)) return;
  throw new RequestError(
    413,
    `The request is larger than ${MAX_MESSAGE_MEGABYTES} MB (${byteCount} bytes). Nothing was read or changed.`,
    {
      code: INVALID_REQUEST,
    },
  );
}

/** Buffers one incoming HTTP or stdio message. Beyond the size limit it retains only a prefix and a suffix. */
export class MessageBuffer {
  private chunks: Buffer[] = [];
  private byteCount = 0;

  append(chunk: Buffer): void {
    this.byteCount += chunk.length;
    this.chunks.push(chunk);
    if (isTooLarge(this.byteCount)) this.chunks = this.getPrefixAndSuffix();
  }

  get isBlank(): boolean {
    return this.byteCount <= RETAINED_EDGE_BYTES && this.getBytes().toString().trim() === "";
  }

  /** Decodes the message. Throws a `RequestError` if it is too large, not UTF-8 or nested too deeply. */
  decodeText(): string {
    checkMessageSize(this.byteCount);
    const bytes = this.getBytes();
    if (!isUtf8(bytes)) throw new RequestError(400, "The request is not UTF-8.", { code: PARSE_ERROR });
    const text = bytes.toString();
    if (isNestedTooDeep(text)) {
      throw new RequestError(
        400,
        `The request's JSON is nested deeper than ${MAX_JSON_DEPTH} levels. Nothing was read or changed.`,
        {
          code: INVALID_REQUEST,
        },
      );
    }
    return text;
  }

  parseJson(): unknown {
    const text = this.decodeText();
    try {
      return JSON.parse(text);
    } catch {
      throw new RequestError(400, "The request is not valid JSON.", { code: PARSE_ERROR });
    }
  }

  /**
   * Returns the id of an unparsable message if it precedes or follows `params`, so that the error can be correlated.
   */
  recoverRequestId(): RequestId | null {
    const [prefix, suffix] = this.getPrefixAndSuffix();
    const id = (LEADING_ID.exec(prefix.toString()) ?? TRAILING_ID.exec(suffix.toString()))?.[1];
    return id === undefined ? null : (JSON.parse(id) as RequestId);
  }

  private getBytes(): Buffer {
    return Buffer.concat(this.chunks);
  }

  private getPrefixAndSuffix(): [Buffer, Buffer] {
    const bytes = this.getBytes();
    return [bytes.subarray(0, RETAINED_EDGE_BYTES), bytes.subarray(-RETAINED_EDGE_BYTES)];
  }
}

function isTooLarge(byteCount: number): boolean {
  return byteCount > MAX_MESSAGE_MEGABYTES * 1024 * 1024;
}

/** Checks the nesting depth before parsing, since recursive processing of the value could overflow the stack. */
function isNestedTooDeep(json: string): boolean {
  let depth = 0;
  let inString = false;
  for (let index = 0; index < json.length && depth <= MAX_JSON_DEPTH; index++) {
    const character = json[index];
    if (character === '"') inString = !inString;
    else if (inString) index += character === "\\" ? 1 : 0;
    else if (character === "{" || character === "[") depth++;
    else if (character === "}" || character === "]") depth--;
  }
  return depth > MAX_JSON_DEPTH;
}
