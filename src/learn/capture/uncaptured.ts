// Sessions that capture had to leave, and why. `status` and `doctor` name them.
import fs from "node:fs";
import { removeFile } from "../../base/files.ts";
import { count } from "../../base/text.ts";
import { DAY_MS } from "../../base/time.ts";
import { recordPath, type Store } from "../../project/state.ts";
import { type OpenSession, readSessions, writeSession } from "./session-records.ts";

/** `format` describes a transcript that no reader knows. `doubt` says why an opt-out could not be read. */
export type Uncaptured = OpenSession & { format?: string; doubt?: string };

/** As long as the agents keep a transcript by default. */
const KEPT_MS = 30 * DAY_MS;

export function addUncaptured(store: Store, session: Uncaptured): void {
  writeSession(store, "uncaptured", session.id, session);
}

export function removeUncaptured(store: Store, id: string): void {
  removeFile(recordPath(store, "uncaptured", id));
}

export function listUncaptured(store: Store): Uncaptured[] {
  return readSessions<Uncaptured>(store, "uncaptured");
}

export function forgetOldUncaptured(store: Store, now: number): void {
  for (const { id, at } of listUncaptured(store)) if (now - at > KEPT_MS) removeUncaptured(store, id);
}

/** One sentence for the unknown formats, and one for the held sessions. Each names its latest case. */
export function describeUncaptured(store: Store): string[] {
  const all = listUncaptured(store).sort((a, b) => b.at - a.at);
  const unknown = all.filter(({ format, transcript }) => format && fs.existsSync(transcript));
  const held = all.filter(({ doubt }) => doubt);
  const sentences = [
    unknown[0] &&
      `${count(unknown.length, "session")} not captured: ${unknown[0].transcript} is in an unknown format ` +
        `(${unknown[0].format}). Update cwm, then run cwm flush.`,
    held[0] &&
      `${count(held.length, "session")} held, and not captured, because an opt-out could not be read: ${held[0].doubt} ` +
        "If none was meant, run cwm flush --held.",
  ];
  return sentences.filter((sentence) => sentence !== undefined);
}
