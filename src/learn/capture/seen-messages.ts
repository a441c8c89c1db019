// Which messages must not be captured: those seen before, those in the logs, and those of private sessions.

import fs from "node:fs";
import { findTranscript, readWhole } from "../../agents/table.ts";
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
} from "./privacy.ts";

/** The marks of the messages that are not to be captured, as far as this run has met them. */
export type Known = Set<string>;
/** A private session, with its transcript if that can be found, and what has been read of it. */
type Located = PrivateSession & { file?: string; stored?: PrivateMessages };

export const markOf = (name: string): string => hash(name, 14);

/** An id is unique only within its session. */
const ownMark = (session: string, id: string): string => markOf(`${session} ${id}`);

/** By which a message is known in another session. A fork repeats its id and text; a plan comes again under new ids. */
export function copyMark({ id, role, text }: Message): string {
  return markOf(role === "plan" ? `plan ${text.trim()}` : `${id} ${text}`);
}

export const marksOf = (session: string, message: Message): string[] => [
  copyMark(message),
  ownMark(session, message.id),
];

/** With the mark of the id alone, which earlier releases stored. */
export const anyMarksOf = (session: string, message: Message): string[] => [
  ...marksOf(session, message),
  markOf(message.id),
];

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
  const { size, mtimeMs } = fs.statSync(file);
  const stamp = `${size} ${mtimeMs}`;
  if (stamp === stored?.stamp) return undefined;
  const own = readWhole(file).filter(({ at }) => Number.isNaN(at) || at >= forkedAt);
  return { stamp, marks: [...new Set([...(stored?.marks ?? []), ...own.map(copyMark)])] };
}

/** Adds those of the marks that the state has packed away. */
export function addPacked(project: Project, known: Known, marks: string[]): void {
  const unknown = marks.filter((mark) => !known.has(mark));
  for (const mark of findPackedSeen(project, unknown)) known.add(mark);
}

/** The messages that the logs hold though the state does not know it, so that a lost state repeats nothing. */
export function findLoggedUnseen(
  project: Project,
  known: Known,
  messages: Message[],
  fallbackAt: number,
): Set<Message> {
  const logged = [...findLogged(project, messages, fallbackAt)];
  const firstMark = ({ meta }: Entry): string => ownMark(meta?.session ?? "", wholeId(meta?.from ?? ""));
  addPacked(project, known, [...new Set(logged.map(([, entry]) => entry))].map(firstMark));
  return new Set(logged.filter(([, entry]) => !known.has(firstMark(entry))).map(([message]) => message));
}

/** The entry that holds each message. It reads the logs of their days, and of those beside them for other time zones. */
export function findLogged(project: Project, messages: Message[], fallbackAt: number): Map<Message, Entry> {
  const moments = messages.map(({ at }) => (at && !isFuture(at) ? at : fallbackAt));
  const around = moments.flatMap((at) => [at - DAY_MS, at, at + DAY_MS]);
  const days = around.map((at) => ({ date: localDate(new Date(at)) }));
  const places = new Map(messages.map(({ id }, index) => [id, index]));
  const logged = new Map<Message, Entry>();
  for (const entry of readDays(project, days)) {
    const [first, last] = [entry.meta?.from, entry.meta?.until].map((id) => places.get(wholeId(id ?? "")));
    if (first === undefined || last === undefined) continue;
    for (const message of messages.slice(first, last + 1)) logged.set(message, entry);
  }
  return logged;
}
