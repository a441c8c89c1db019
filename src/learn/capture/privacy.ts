// The one answer to "may these words leave?". It is asked at the moment of sending, to the model or to a remote, and
// again before a reply is written, since a person can go off the record at any time.
import { recognise } from "../../agents/table.ts";
import type { Head, Message } from "../../agents/transcript.ts";
import { isFile } from "../../base/files.ts";
import type { Store } from "../../project/state.ts";
import { isOffTheRecord } from "./consent.ts";
import { positionIn, readCursor } from "./cursors.ts";
import { findPrivate } from "./private-sessions.ts";
import { safeId, sizeOf } from "./session-records.ts";

/**
 * Whether the session is private or held. No hook sees every word, such as an answer to the agent's question, so it also
 * reads what the transcript has gained since its last capture.
 */
export function isPrivate(store: Store, session: string, transcript?: string): boolean {
  const id = safeId(session);
  if (findPrivate(store, id)) return true;
  const cursor = readCursor(store, id);
  const file = transcript ?? cursor?.transcript ?? "";
  const head = isFile(file) ? recognise(file) : undefined;
  if (!head) return false;
  const from = positionIn(file, cursor);
  const unread = from?.offset === sizeOf(file) ? [] : head.reader.read(file, from, true).messages;
  return makesPrivate(store, head, unread);
}

/** Whether these messages of a session hold the phrase, or the session is a copy of a private one. */
export function makesPrivate(store: Store, { original }: Head, messages: Message[]): boolean {
  const isPhrase = ({ role, text }: Message): boolean =>
    (role === "user" || role === "command") && isOffTheRecord(text);
  return messages.some(isPhrase) || (original !== undefined && isPrivate(store, original.session, original.transcript));
}

/** Those of the entries whose session is not private. */
export function withoutPrivate<T extends { meta?: { session?: string } }>(store: Store, entries: T[]): T[] {
  const sessions = new Set(entries.map(({ meta }) => meta?.session));
  const closed = new Set([...sessions].filter((session) => session && isPrivate(store, session)));
  return entries.filter(({ meta }) => !closed.has(meta?.session));
}
