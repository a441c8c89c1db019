// The one answer to "may these words leave?". It is asked at the moment of sending, to the model or to a remote, and
// again before a reply is written, since a person can go off the record at any time.
import { recognise } from "../../agents/table.ts";
import type { Head, Message, SessionFile } from "../../agents/transcript.ts";
import type { Store } from "../../project/state.ts";
import { isOffTheRecord } from "./consent.ts";
import { positionIn, readCursor } from "./cursors.ts";
import { findPrivate } from "./private-sessions.ts";
import { safeId, sizeOf } from "./session-records.ts";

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
