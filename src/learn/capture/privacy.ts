// The one answer to "may these words leave?". It is asked at the moment of sending, to the model or to a remote, and
// again before a reply is written, since a person can go off the record at any time.

import fs from "node:fs";
import path from "node:path";
import { recognise } from "../../agents/table.ts";
import type { Head, Message, SessionFile } from "../../agents/transcript.ts";
import { readJsonIfSound, removeFile, writeWithoutFsync } from "../../base/files.ts";
import { fieldsOf } from "../../base/json.ts";
import { ensureState, listRecords, recordPath, type Store, writeState } from "../../project/state.ts";
import { isOffTheRecord } from "./consent.ts";
import { positionIn, readCursor } from "./cursors.ts";
import { type OpenSession, readSession, safeId, sizeOf } from "./session-records.ts";

/**
 * Whether the session is private or held. No hook sees every word, such as an answer to the agent's question, so it also
 * reads what the transcript has gained since its last capture.
 */
export function isPrivate(store: Store, session: string, transcript?: string, met: string[] = []): boolean {
  const id = safeId(session);
  if (findPrivate(store, id)) return true;
  const cursor = readCursor(store, id);
  const file = transcript ?? cursor?.transcript ?? "";
  const head = recognise(file);
  if (!head) return false;
  const from = positionIn(file, cursor);
  const unread = from?.offset === sizeOf(file) ? [] : head.reader.read(file, from, true).messages;
  return makesPrivate(store, head, unread, [...met, session]);
}

/** Whether these messages hold the phrase, or their session copies a private one, or carries out its plan. */
export function makesPrivate(store: Store, { original }: Head, messages: Message[], met: string[] = []): boolean {
  const isPhrase = ({ role, text }: Message): boolean =>
    (role === "user" || role === "command") && isOffTheRecord(text);
  const isClosed = (source: SessionFile | undefined): boolean =>
    source !== undefined && !met.includes(source.session) && isPrivate(store, source.session, source.transcript, met);
  return messages.some(isPhrase) || isClosed(original) || messages.some(({ plannedIn }) => isClosed(plannedIn));
}

/** Those of the entries whose session is not private. */
export function withoutPrivate<T extends { meta?: { session?: string } }>(store: Store, entries: T[]): T[] {
  const sessions = new Set(entries.map(({ meta }) => meta?.session));
  const closed = new Set([...sessions].filter((session) => session && isPrivate(store, session)));
  return entries.filter(({ meta }) => !closed.has(meta?.session));
}

// Private sessions. Private belongs to the session, wherever its project goes, so the marks lie beside all projects'
// states. A mark outlives its session: neither a resume, a fork nor an import captures it.

export type PrivateSession = OpenSession & {
  /** An opt-out could not be read. The session is kept out like a private one, until the user releases it. */
  held?: boolean;
};
/** The marks of a private session's messages, as of one `stamp` of its transcript. They keep its words out of its forks. */
export type PrivateMessages = { stamp: string; marks: string[] };

const sharedStore = ({ stateDir }: Store): Store => ({ stateDir: path.join(path.dirname(stateDir), ".sessions") });

export function markPrivate(store: Store, session: PrivateSession): void {
  const before = findPrivate(store, session.id);
  writeState(sharedStore(store), `private/${session.id}.json`, {
    ...(before ?? { ...session, forkedAt: readSession(store, session.id)?.forkedAt ?? session.forkedAt }),
    transcript: session.transcript || before?.transcript || "",
    held: session.held,
  });
}

export function findPrivate(store: Store, id: string): PrivateSession | undefined {
  const shared = sharedStore(store);
  return fs.existsSync(recordPath(shared, "private", id)) ? readMark(shared, id) : undefined;
}

export function listPrivate(store: Store): PrivateSession[] {
  const shared = sharedStore(store);
  return listRecords(shared, "private").map((id) => readMark(shared, id));
}

/** A damaged mark still keeps its session out. */
export function readMark(store: Store, id: string): PrivateSession {
  return { id, transcript: "", root: "", at: 0, ...fieldsOf(readJsonIfSound(recordPath(store, "private", id))) };
}

export function releaseHeld(store: Store, id: string): void {
  if (!findPrivate(store, id)?.held) return;
  for (const folder of ["private", "messages"]) removeFile(recordPath(sharedStore(store), folder, id));
}

export function readPrivateMessages(store: Store, id: string): PrivateMessages | undefined {
  return readJsonIfSound(recordPath(sharedStore(store), "messages", id));
}

/** The workers of several projects may write it at once. */
export function writePrivateMessages(store: Store, id: string, messages: PrivateMessages): void {
  ensureState(sharedStore(store));
  writeWithoutFsync(recordPath(sharedStore(store), "messages", id), JSON.stringify(messages));
}
