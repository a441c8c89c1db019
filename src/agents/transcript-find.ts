// Whose transcript a file is, and where a session's transcript lies.
import path from "node:path";
import type { Env } from "../base/process.ts";
import { TRANSCRIPT_READERS } from "./table.ts";
import type { Head, TranscriptReader } from "./transcript.ts";
import { isFile } from "./transcript-parts.ts";

export type Recognised = Head & { reader: TranscriptReader };

export function recognise(file: string): Recognised | undefined {
  for (const reader of TRANSCRIPT_READERS) {
    const head = reader.recognise(file);
    if (head) return { ...head, reader };
  }
}

/** A session's transcript, even where the hook was given an empty or wrong path; never another session's. */
export function findTranscript(session: string, given: string, env: Env): string | undefined {
  const head = isFile(given) ? recognise(given) : undefined;
  for (const reader of head ? [head.reader] : TRANSCRIPT_READERS) {
    const found = reader.find(session, given, env);
    if (found) return found;
  }
  return isFile(given) && !(head?.session && isNamedFor(head.session, given)) ? given : undefined;
}

/** Every agent puts the session's id, or its start, in the transcript's name. */
export function isNamedFor(session: string, file: string): boolean {
  return path.basename(file).includes(session.slice(0, 8));
}
