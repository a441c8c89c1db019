import { randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { type GitPlace, gitOutput, type Input } from "./run.ts";

const CHUNK_BYTES = 1024 * 1024;

/**
 * The lines that git prints, however many, in constant memory. They pass through a temporary file, so that the caller
 * need not be asynchronous. Where git fails, the error gives its reason.
 */
export function* streamGit(place: GitPlace, args: string[], input?: Input): Generator<string> {
  const file = path.join(os.tmpdir(), `cwm-${randomUUID()}`);
  const spool = fs.openSync(file, "wx+", 0o600);
  try {
    // With no name, the file goes when the process does, however that ends.
    fs.unlinkSync(file);
    gitOutput(place, args, input, spool);
    yield* readLines(spool);
  } finally {
    fs.closeSync(spool);
  }
}

/** A line that is longer than a chunk is cut there. */
function* readLines(descriptor: number): Generator<string> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  let inLongLine = false;
  for (let position = 0; ; ) {
    const chunk = buffer.subarray(0, fs.readSync(descriptor, buffer, 0, CHUNK_BYTES, position));
    if (chunk.length === 0) return;
    const lastBreak = chunk.lastIndexOf("\n");
    const end = lastBreak < 0 ? chunk.length : lastBreak;
    const lines = chunk.toString("utf8", 0, end).split("\n");
    yield* inLongLine ? lines.slice(1) : lines;
    inLongLine = lastBreak < 0;
    position += inLongLine ? end : end + 1;
  }
}
