// Tolerant access to JSON that another program wrote, whose shape changes from version to version.

import fs from "node:fs";

export type Fields = Record<string, unknown>;

export function isRecord(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export const fieldsOf = (value: unknown): Fields => (isRecord(value) ? value : {});
export const stringOf = (value: unknown): string => (typeof value === "string" ? value : "");
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Undefined for text that is not JSON. A BOM does no harm. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch {
    return undefined;
  }
}

/** A line of a JSONL file with its byte range. `value` is undefined where the line cannot be read. */
export type JsonLine = { value: unknown; start: number; end: number };

const CHUNK_BYTES = 256 * 1024;
const MAX_LINE_BYTES = 16 * 1024 * 1024;
const NEWLINE = 10;

/** Streams the lines from `offset` on, in bounded memory. A torn last line is left for the next read. */
export function* readLines(file: string, offset: number): Generator<JsonLine> {
  const descriptor = fs.openSync(file, "r");
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  let held: Buffer[] = [];
  let start = offset;
  let position = offset;
  let inBase64 = false;
  const parse = (tail: Buffer): unknown => {
    const parts = held;
    held = [];
    if (parts.length * CHUNK_BYTES > MAX_LINE_BYTES) return undefined;
    return parseLine((parts.length > 0 ? Buffer.concat([...parts, tail]) : tail).toString());
  };
  try {
    for (;;) {
      const chunk = buffer.subarray(0, fs.readSync(descriptor, buffer, 0, CHUNK_BYTES, position));
      if (chunk.length === 0) break;
      let from = 0;
      for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, from)) {
        const end = position + at + 1;
        yield { value: parse(chunk.subarray(from, at)), start, end };
        start = end;
        from = at + 1;
      }
      // The middle of an image is let go unread, so that the words on the same line still arrive.
      const base64 = from === 0 && chunk.length === CHUNK_BYTES && !/[^A-Za-z0-9+/=]/.test(chunk.toString("latin1"));
      const keep = from < chunk.length && !(base64 && inBase64) && held.length * CHUNK_BYTES <= MAX_LINE_BYTES;
      if (keep) held.push(Buffer.from(chunk.subarray(from)));
      inBase64 = base64;
      position += chunk.length;
    }
    const value = held.length > 0 ? parse(Buffer.alloc(0)) : undefined;
    if (value !== undefined) yield { value, start, end: position };
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Undefined where it is not JSON, and null where it is blank. */
function parseLine(line: string): unknown {
  const text = line.trim();
  if (!text) return null;
  const value = parseJson(text);
  if (value !== undefined) return value;
  // A client killed in the middle of a line writes its next line straight after the torn part.
  const next = text.lastIndexOf('{"parentUuid":');
  return next > 0 ? parseJson(text.slice(next)) : undefined;
}
