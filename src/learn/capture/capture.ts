// Transcript to excerpts: all that follows a session's cursor goes to the queue, with no model.
import fs from "node:fs";
import { type Message, type Progress, readDialogue } from "../../agents/claude/dialogue.ts";
import { findTranscript, readHead } from "../../agents/claude/transcripts.ts";
import { isInside } from "../../base/files.ts";
import { hash } from "../../base/hash.ts";
import { localDate, localTime } from "../../base/time.ts";
import { readEntries } from "../../project/logs.ts";
import type { Project } from "../../project/project.ts";
import { moveCursor, readCursor, readSeen } from "../../project/state/cursors.ts";
import { logFlush } from "../../project/state/flush-log.ts";
import { transact } from "../../project/state/journal.ts";
import { type Excerpt, enqueue } from "../../project/state/queue.ts";
import { isPrivate, listPrivate, type Session } from "../../project/state/sessions.ts";
import { cleanMessages, groupMessages, isTurn, reachOf, withoutLogged } from "./excerpts.ts";

/** What has been captured already, in any session: hashes of message ids, and the stretches in the logs. */
export type AlreadyCaptured = { seen: Set<string>; logged: Map<string, string> };
export type CaptureOptions = {
  /** With fewer new turns than this, they are left for the next capture. */
  minTurns: number;
  ended: boolean;
  /** Who and where, for the entry's head. */
  origin: Pick<Excerpt, "by" | "commit">;
  dryRun?: boolean;
};
export type Captured = { excerpts: number; chars: number; unreadable: number };

/** How much dialogue is redacted and queued at a time. */
const BATCH_CHARS = 500_000;

/** Private sessions are read first, so that a fork of one finds their messages already seen. */
export async function loadCaptured(project: Project, dryRun = false): Promise<AlreadyCaptured> {
  const stretches = readEntries(project).entries.map(({ meta }) => [meta?.from ?? "", meta?.until ?? ""] as const);
  const known = { seen: readSeen(project), logged: new Map(stretches) };
  const options = { minTurns: 0, ended: true, origin: {}, dryRun };
  const sessions = listPrivate(project).map((session) => ({
    ...session,
    transcript: findTranscript(session.id, session.transcript, project.env) ?? "",
  }));
  // One that was deleted unread may be the parent of any fork, and then none of a fork's messages is known to be public.
  const unread = sessions.some(({ id, transcript }) => !transcript && !readCursor(project, id));
  for (const session of sessions.filter(({ transcript }) => transcript)) {
    await captureSession(project, unread ? { ...session, forkedAt: 0 } : session, known, options);
  }
  return known;
}

export async function captureSession(
  project: Project,
  session: Session,
  known: AlreadyCaptured,
  options: CaptureOptions,
): Promise<Captured> {
  const captured: Captured = { excerpts: 0, chars: 0, unreadable: 0 };
  const { size, mtimeMs } = fs.statSync(session.transcript);
  let cursor = readCursor(project, session.id) ?? { transcript: session.transcript, offset: 0, messages: 0 };
  const resumable = cursor.transcript === session.transcript && cursor.offset <= size;
  if (resumable && cursor.offset === size) return captured;
  const progress: Progress = { offset: resumable ? cursor.offset : 0, unreadable: 0 };
  const discard = isPrivate(project, session.id);
  const roots = rootsOf(session);

  let first = true;
  for (const batch of readBatches(readDialogue(session.transcript, progress, options.ended), known, session)) {
    const enough = !first || !batch.last || batch.messages.filter(isTurn).length >= options.minTurns;
    if (!enough && !discard && batch.messages.length > 0) break;
    first = false;
    const messages = discard ? [] : withoutLogged(await cleanMessages(batch.messages, roots), known.logged);
    const excerpts = groupMessages(messages).map((group) => toExcerpt(session, group, mtimeMs, options));
    const moved = {
      transcript: session.transcript,
      offset: progress.offset,
      messages: cursor.messages + batch.marks.length,
      queuedAt: excerpts.length > 0 ? Date.now() : cursor.queuedAt,
    };
    if (!options.dryRun) {
      transact(project, () => [
        ...excerpts.map((excerpt, index) => enqueue(project, excerpt, cursor.messages + index)),
        ...moveCursor(project, session.id, moved, batch.marks),
      ]);
    }
    cursor = moved;
    for (const mark of batch.marks) known.seen.add(mark);
    captured.excerpts += excerpts.length;
    captured.chars += messages.reduce((sum, { text }) => sum + text.length, 0);
  }
  if (progress.unreadable > 0 && !options.dryRun) {
    const detail = `unreadable lines passed over: ${progress.unreadable}, in ${session.transcript}`;
    logFlush(project, { session: session.id, outcome: "MISSED", detail });
  }
  return { ...captured, unreadable: progress.unreadable };
}

/** A transcript from elsewhere, or from behind a symlink, names files under its own launch folder. */
function rootsOf({ root, transcript }: Session): string[] {
  const { cwd } = readHead(transcript);
  return cwd && !isInside(cwd, root) ? [root, cwd] : [root];
}

function* readBatches(
  dialogue: Iterable<Message>,
  known: AlreadyCaptured,
  { forkedAt = 0 }: Session,
): Generator<{ messages: Message[]; marks: string[]; last: boolean }> {
  let fresh = new Map<string, Message>();
  let chars = 0;
  const reach = reachOf(known.logged);
  let awaited: string | undefined;
  for (const message of dialogue) {
    const mark = hash(message.id, 14);
    if (known.seen.has(mark) || fresh.has(mark) || message.at < forkedAt) continue;
    fresh.set(mark, message);
    chars += message.text.length;
    // A stretch that the logs hold is only recognised whole, so a batch waits for its end.
    awaited = reach.get(message.id) ?? (message.id === awaited ? undefined : awaited);
    if (chars < (awaited ? 2 : 1) * BATCH_CHARS) continue;
    yield { messages: [...fresh.values()], marks: [...fresh.keys()], last: false };
    fresh = new Map();
    chars = 0;
  }
  yield { messages: [...fresh.values()], marks: [...fresh.keys()], last: true };
}

function toExcerpt(session: Session, group: Message[], fallbackAt: number, { origin }: CaptureOptions): Excerpt {
  const at = new Date(group.findLast((message) => message.at > 0)?.at ?? fallbackAt);
  const messages = group.map(({ id, role, text }) => ({ id, role, text }));
  return { session: session.id, root: session.root, date: localDate(at), time: localTime(at), ...origin, messages };
}
