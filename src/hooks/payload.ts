import fs from "node:fs";
import { codeOf } from "../base/errors.ts";
import { sleepSync } from "../base/files.ts";
import { type Fields, fieldsOf, parseJson } from "../base/json.ts";

const CHUNK_BYTES = 256 * 1024;
const MAX_PAYLOAD_BYTES = 100_000_000;
const PATIENCE_MS = 1000;

/**
 * The JSON on standard input, as soon as it is whole: the agent may leave the pipe open. Anything else is empty, and so
 * is a payload past the limit.
 */
export function readPayload(): Fields {
  const chunks: Buffer[] = [];
  let size = 0;
  if (fs.fstatSync(0).isCharacterDevice()) return {};
  for (let chunk = readChunk(); chunk.length > 0; chunk = readChunk()) {
    size += chunk.length;
    if (size > MAX_PAYLOAD_BYTES) return {};
    chunks.push(chunk);
    const payload =
      /\}\s*$/.test(chunk.toString("latin1", chunk.length - 64)) && parseJson(Buffer.concat(chunks).toString());
    if (payload) return fieldsOf(payload);
    // Opening the stream makes further reads return at once. It costs milliseconds, so the usual payload avoids it.
    process.stdin.pause();
  }
  return fieldsOf(parseJson(Buffer.concat(chunks).toString()));
}

/** Empty at the end of the input, and when nothing more comes. */
function readChunk(): Buffer {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let waited = 0; waited < PATIENCE_MS; waited++) {
    try {
      return buffer.subarray(0, fs.readSync(0, buffer));
    } catch (error) {
      if (codeOf(error) !== "EAGAIN") break;
      sleepSync(1);
    }
  }
  return buffer.subarray(0, 0);
}
