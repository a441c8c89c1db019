// Which messages must not be captured: those seen before, those in the logs, and those of private sessions.

import fs from "node:fs";
import { findTranscript, recognise } from "../../agents/table.ts";
import type { Message } from "../../agents/transcript.ts";
import { hash } from "../../base/hash.ts";
import { DAY_MS, isFuture, localDate } from "../../base/time.ts";
import { readDays } from "../../project/logs.ts";
import type { Project } from "../../project/project.ts";
import type { Entry } from "../../wiki/log.ts";
import { findPackedSeen, readLooseSeen } from "./cursors.ts";
import { wholeId } from "./excerpts.ts";
import {
  listPrivate,
  type PrivateMessages,
  type PrivateSession,
  readPrivateMessages,
  writePrivateMessages,
} from "./private-sessions.ts";

/** The marks of the messages that are not to be captured, as far as this run has met them. */
export type Known = Set<string>;
/** A private session, with its transcript if that can be found, and what has been read of it. */
type Located = PrivateSession & { file?: string; stored?: PrivateMessages };

export const markOf = (name: string): string => hash(name, 14);

/** A plan is known by its text too, as the client repeats it under new ids and in new sessions. */
export function marksOf({ id, role, text }: Message): string[] {
  return role === "plan" ? [markOf(id), markOf(`plan ${text.trim()}`)] : [markOf(id)];
}

export function loadKnown(project: Project, dryRun = false): Known {
  const known = readLooseSeen(project);
  const sessions = listPrivate(project).map((session) => locate(project, session));
  // One that was deleted unread may be the parent of any fork in its project, whose messages then all count as private.
  const unread = new Set(sessions.filter(({ file, stored }) => !file && !stored).map(({ root }) => root));
  for (const session of sessions) {
    const grown = readIfGrown(unread.has(session.root) ? { ...session, forkedAt: 0 } : session);
    if (grown && !dryRun) writePrivateMessages(project, session.id, grown);
    for (const mark of (grown ?? session.stored)?.marks ?? []) known.add(mark);
  }
  return known;
}

/** A transcript that has been read and is gone is not searched for, since the agents delete them all in time. */
function locate(project: Project, session: PrivateSession): Located {
  const { id, transcript } = session;
  const stored = readPrivateMessages(project, id);
  const isGone = stored && transcript !== "" && !fs.existsSync(transcript);
  return { ...session, stored, file: isGone ? undefined : findTranscript(id, transcript, project.env) };
}

function readIfGrown({ file, stored, forkedAt = 0 }: Located): PrivateMessages | undefined {
  if (!file) return undefined;
  const { size } = fs.statSync(file);
  if (size === stored?.size) return undefined;
  const own = readWhole(file).filter(({ at }) => Number.isNaN(at) || at >= forkedAt);
  return { size, marks: [...new Set([...(stored?.marks ?? []), ...own.flatMap(marksOf)])] };
}

export function readWhole(file: string): Message[] {
  return recognise(file)?.reader.read(file, undefined, true).messages ?? [];
}

/** Adds those of the marks that the state has packed away. */
export function addPacked(project: Project, known: Known, marks: string[]): void {
  const unknown = marks.filter((mark) => !known.has(mark));
  for (const mark of findPackedSeen(project, unknown)) known.add(mark);
}

/**
 * The entry that holds each of these messages, where one does. This keeps anything from being written twice after the
 * state is lost. It reads only the logs of the messages' days, and of the days beside them for a change of time zone.
 */
export function findLogged(project: Project, messages: Message[], fallbackAt: number): Map<Message, Entry> {
  const moments = messages.map(({ at }) => (at && !isFuture(at) ? at : fallbackAt));
  const days = new Set(moments.flatMap((at) => [at - DAY_MS, at, at + DAY_MS].map((day) => localDate(new Date(day)))));
  const places = new Map(messages.map(({ id }, index) => [id, index]));
  const logged = new Map<Message, Entry>();
  for (const entry of readDays(project, days)) {
    const [first, last] = [entry.meta?.from, entry.meta?.until].map((id) => places.get(wholeId(id ?? "")));
    if (first === undefined || last === undefined) continue;
    for (const message of messages.slice(first, last + 1)) logged.set(message, entry);
  }
  return logged;
}
