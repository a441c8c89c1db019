// Transcript to excerpts: all that follows a session's cursor goes to the queue, with no model.

import fs from "node:fs";
import { type Recognised, readWhole, recognise } from "../../agents/table.ts";
import { type Dialogue, describeFormat, firstLine, type Message } from "../../agents/transcript.ts";
import { isInside } from "../../base/files.ts";
import { chunkBySize } from "../../base/lists.ts";
import { isFuture, localDate, localTime } from "../../base/time.ts";
import { listLeftBranches } from "../../git/revisions.ts";
import { transact } from "../../project/journal.ts";
import { readEntries } from "../../project/logs.ts";
import type { Project } from "../../project/project.ts";
import { countSession } from "../failures/ledger.ts";
import { addSeen, type Cursor, moveCursor, positionIn, readCursor } from "./cursors.ts";
import { cleanMessages, groupMessages, isTurn, spansHeard } from "./excerpts.ts";
import { makesPrivate, readConsent } from "./privacy.ts";
import { type Excerpt, enqueue } from "./queue.ts";
import { addPacked, anyMarksOf, copyMark, findLoggedUnseen, type Known, marksOf } from "./seen-messages.ts";
import type { Session } from "./session-records.ts";
import { withdrawPrivate, withdrawRewound } from "./withdraw.ts";

export type CaptureOptions = {
  /** With fewer new turns than this, they are left for the next capture. */
  minTurns: number;
  ended: boolean;
  /** Who and where, for the entry's head. */
  origin: Pick<Excerpt, "by" | "commit">;
  dryRun?: boolean;
  /** Read from the start, whatever the cursor says. */
  again?: boolean;
};
export type Captured = {
  excerpts: number;
  chars: number;
  /** Lines that are not JSON, and were passed over. */
  unreadable: number;
  /** Describes a format that no reader knows. The cursor stays before it. */
  unknownFormat?: string;
  /** The session holds no dialogue at all. */
  empty?: boolean;
  private?: boolean;
};
/** One capture of one session. `spans` are all that it has said between `<private>` tags. */
type Capture = {
  project: Project;
  session: Session;
  head: Recognised;
  dialogue: Dialogue;
  /** Stands in for a message's time, where that is missing or wrong. */
  writtenAt: number;
  known: Known;
  spans: string[];
  options: CaptureOptions;
};

const NOTHING: Captured = { excerpts: 0, chars: 0, unreadable: 0 };
/** How much dialogue is redacted and queued at a time. */
const BATCH_CHARS = 500_000;

export async function captureSession(
  project: Project,
  session: Session,
  known: Known,
  options: CaptureOptions,
): Promise<Captured> {
  const { transcript } = session;
  const cursor = readCursor(project, session.id);
  const from = options.again ? undefined : positionIn(transcript, cursor);
  const { size, mtimeMs } = fs.statSync(transcript);
  if (from?.offset === size) return NOTHING;
  const head = recognise(transcript);
  if (!head) return unrecognised(transcript);

  const dialogue = head.reader.read(transcript, from, options.ended);
  if (makesPrivate(project, head, dialogue.messages)) {
    if (!options.dryRun) withdrawPrivate(project, session, known);
    return { ...NOTHING, private: true };
  }
  // The state keeps no private text, so earlier spans are read again.
  const said = from && from.hasSpans !== false ? [...readWhole(transcript), ...dialogue.messages] : dialogue.messages;
  const spans = spansHeard(head, said, project.env);
  const writtenAt = Math.min(Date.now(), mtimeMs);
  const queued = await queueDialogue({ project, session, head, dialogue, writtenAt, known, spans, options }, cursor);
  const unknownFormat = dialogue.unknown === undefined ? undefined : describeFormat(dialogue.unknown);
  const empty = !cursor?.messages && !unknownFormat && dialogue.messages.length === 0;
  return { ...queued, unreadable: dialogue.unreadable, unknownFormat, empty };
}

function unrecognised(transcript: string): Captured {
  const line = firstLine(transcript);
  return line === null ? { ...NOTHING, empty: true } : { ...NOTHING, unknownFormat: describeFormat(line) };
}

/** What a copy repeats is left to its original, unless that has gone before cwm ever read it. */
function isOnlyRecord(project: Project, { original }: Recognised): boolean {
  if (!original || readCursor(project, original.session) || recognise(original.transcript)) return false;
  return !readEntries(project).entries.some(({ meta }) => meta?.session === original.session);
}

/** Each batch lands with the marks of its messages, so a kill repeats nothing. */
async function queueDialogue(capture: Capture, cursor: Cursor | undefined): Promise<Captured> {
  const { project, session, dialogue, writtenAt, known, spans, options } = capture;
  const anyMarks = dialogue.messages.flatMap((message) => anyMarksOf(session.id, message));
  addPacked(project, known, anyMarks);
  if (!options.dryRun) withdrawRewound(project, session, dialogue.messages, known);
  const fresh = freshOf(capture);
  if (fresh.length > 0 && fresh.filter(isTurn).length < options.minTurns) return NOTHING;

  const logged = findLoggedUnseen(project, known, fresh.length > 0 ? dialogue.messages : [], writtenAt);
  const peopleOnly = session.peopleOnly ?? project.config.capture === "interactive";
  const isWanted = (message: Message): boolean => !logged.has(message) && !(peopleOnly && message.headless);
  const moved: Cursor = {
    messages: 0,
    ...cursor,
    ...dialogue.position,
    transcript: session.transcript,
    hasSpans: spans.length > 0,
  };
  const queued = { ...NOTHING };
  const batches = chunkBySize(fresh, { sizeOf: ({ text }) => text.length, maxSize: BATCH_CHARS });
  const countsFailures = !options.dryRun && session.failures !== false && readConsent(project, project.env).failures;
  const counting = { session, spans, read: dialogue.messages, captured: fresh.filter(isWanted) };
  for (const batch of batches) {
    const excerpts = await toExcerpts(capture, batch.filter(isWanted));
    const counted = countsFailures && batch === batches.at(-1) && (await countSession(project, counting, excerpts));
    const marks = batch.flatMap((message) => marksOf(session.id, message));
    const order = moved.messages;
    moved.messages += batch.length;
    if (excerpts.length > 0) moved.queuedAt = Date.now();
    if (!options.dryRun) {
      transact(project, () => [
        ...excerpts.map((excerpt, index) => enqueue(project, excerpt, order + index)),
        ...addSeen(project, session.id, marks),
        ...(counted ? counted() : []),
      ]);
    }
    for (const mark of marks) known.add(mark);
    queued.excerpts += excerpts.length;
    queued.chars += excerpts.flatMap(({ messages }) => messages).reduce((sum, { text }) => sum + text.length, 0);
  }
  if (!options.dryRun) moveCursor(project, session.id, moved);
  return queued;
}

function freshOf({ project, session, head, dialogue, known }: Capture): Message[] {
  const takesCopied = isOnlyRecord(project, head);
  const met = new Set<string>();
  return dialogue.messages.filter((message) => {
    const marks = anyMarksOf(session.id, message);
    if (message.rewound || (message.copied && !takesCopied)) return false;
    if (marks.some((mark) => known.has(mark) || met.has(mark))) return false;
    for (const mark of marks) met.add(mark);
    return true;
  });
}

async function toExcerpts(capture: Capture, said: Message[]): Promise<Excerpt[]> {
  const { project, session, head, dialogue, writtenAt, spans, options } = capture;
  // A transcript from elsewhere, or from behind a symlink, names files under its own launch folder.
  const elsewhere = head.cwd && !isInside(head.cwd, project.root) ? [head.cwd] : [];
  const marked = withBranches(capture, said).map((message) => ({ ...message, mark: copyMark(message) }));
  const cleaned = await cleanMessages(marked, [project.root, session.root, ...elsewhere], spans);
  return groupMessages(cleaned).map((group) => {
    const at = new Date(group.findLast(({ at }) => at > 0 && !isFuture(at))?.at ?? writtenAt);
    return {
      session: session.id,
      root: session.root,
      date: localDate(at),
      time: localTime(at),
      ...options.origin,
      branch: group[0]?.branch || undefined,
      agent: head.reader.agent,
      provider: dialogue.provider,
      headless: group[0]?.headless || undefined,
      messages: group.map(({ id, role, text, mark }) => ({ id, role, text, mark })),
    };
  });
}

/** Gives each message that names no branch the one last checked out before it; failing that, the first that was seen. */
function withBranches({ project, session, head }: Capture, messages: Message[]): Message[] {
  if (messages.every(({ branch }) => branch !== undefined)) return messages;
  const seen = [...(head.started ? [head.started] : []), ...(session.branches ?? [])];
  // The hooks miss a branch that is entered and left between two of them.
  const left = session.branches?.length && project.root === session.root ? listLeftBranches(project) : [];
  const missed = left.filter(({ since }) => seen.some((each) => each.since < since));
  const inOrder = [...seen, ...missed].sort((a, b) => a.since - b.since);
  return messages.map((message) => {
    const { branch = "" } = inOrder.findLast(({ since }) => since <= message.at) ?? inOrder[0] ?? {};
    return { ...message, branch: message.branch ?? branch };
  });
}
