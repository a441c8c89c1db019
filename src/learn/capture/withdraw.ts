// Words that a person takes back, by a rewind or by making the session private, after some have been captured.
import { readWhole, recognise } from "../../agents/table.ts";
import type { Message } from "../../agents/transcript.ts";
import type { Change } from "../../base/changes.ts";
import { count } from "../../base/text.ts";
import { transact } from "../../project/journal.ts";
import { readEntries, saveVerdicts } from "../../project/logs.ts";
import type { Project } from "../../project/project.ts";
import { addNotice } from "../../project/state.ts";
import { type Entry, entryKey, uncompiled } from "../../wiki/log.ts";
import { dropCounted } from "../failures/ledger.ts";
import { removeRaw } from "../flush/entry.ts";
import { addSeen } from "./cursors.ts";
import { wholeId } from "./excerpts.ts";
import { findPrivate, markPrivate } from "./privacy.ts";
import { dequeue, type Excerpt, entryIdOf, listQueue, readExcerpt, replaceExcerpt } from "./queue.ts";
import { addPacked, anyMarksOf, copyMark, findLogged, type Known, markOf } from "./seen-messages.ts";
import { dropSession, type Session, safeId } from "./session-records.ts";

const WHY_PRIVATE = 'it holds "cwm: off the record", or goes on from a private one';

type IsTakenBack = (message: Excerpt["messages"][number], session: string) => boolean;

/** Each rewind is dealt with once. Words that were rewound before any capture need nothing. */
export function withdrawRewound(project: Project, session: Session, messages: Message[], known: Known): void {
  const doneMark = ({ id }: Message): string => markOf(`withdrawn ${id}`);
  const captured = messages.filter(
    (each) => each.rewound && anyMarksOf(session.id, each).some((mark) => known.has(mark)),
  );
  addPacked(project, known, captured.map(doneMark));
  const open = captured.filter((message) => !known.has(doneMark(message)));
  if (open.length === 0) return;
  const ids = new Set(open.map(({ id }) => id));
  unqueue(project, ({ id }, of) => of === session.id && ids.has(wholeId(id)));
  const logged = [...findLogged(project, readWhole(session.transcript), Date.now())];
  const entries = logged.filter(([{ id }]) => ids.has(id)).map(([, entry]) => entry);
  tellOfLogged(project, "You rewound a session past words that were already logged", entries);
  transact(project, () => addSeen(project, session.id, open.map(doneMark)));
  for (const message of open) known.add(doneMark(message));
}

/**
 * Makes a session private, if no hook has, and takes its words out of the queue, a fork's copies too. Its entries that
 * still wait are rejected. A copy is the session that it copies, so that one goes with it.
 */
export function withdrawPrivate(project: Project, session: Session, known: Known = new Set()): void {
  const { original } = recognise(session.transcript) ?? {};
  const copied = original && { id: safeId(original.session), transcript: original.transcript, root: session.root };
  const isOfPrivate = copied && findPrivate(project, copied.id);
  if (!findPrivate(project, session.id) && !isOfPrivate) {
    addNotice(project, `Session ${session.id.slice(0, 8)} is private: ${WHY_PRIVATE}.`);
  }
  markPrivate(project, { ...session, at: Date.now() });
  const { forkedAt = 0 } = findPrivate(project, session.id) ?? {};
  const messages = readWhole(session.transcript).filter(({ at }) => !(at < forkedAt));
  const marks = new Set(messages.map(copyMark));
  unqueue(project, ({ mark = "" }, of) => of === session.id || marks.has(mark));
  for (const mark of marks) known.add(mark);
  transact(project, () => dropCounted(project, { ...session, forkedAt }));

  const own = readEntries(project).entries.filter(({ meta }) => meta?.session === session.id);
  const waiting = uncompiled(own).map(entryKey);
  if (waiting.length > 0) transact(project, () => saveVerdicts(project, waiting));
  const holding = [...own, ...findLogged(project, messages, Date.now()).values()];
  tellOfLogged(project, "A session is now private, but some of it was already logged", holding);
  dropSession(project, session.id);
  if (copied && !isOfPrivate) withdrawPrivate(project, copied, known);
}

/** An entry is the user's to forget. */
function tellOfLogged(project: Project, what: string, entries: Entry[]): void {
  const commands = new Set(entries.filter(({ result }) => result !== "forgotten").map(({ id }) => `cwm forget ${id}`));
  if (commands.size === 0) return;
  const amount = count(commands.size, "entry", "entries");
  addNotice(project, `${what}, in ${amount}. To take that back, run ${[...commands].join(" and ")}.`);
}

/** Takes the messages out of the queue and the raw log. */
function unqueue(project: Project, isTakenBack: IsTakenBack): void {
  for (const key of listQueue(project)) transact(project, () => changesToUnqueue(project, key, isTakenBack));
}

function changesToUnqueue(project: Project, key: string, isTakenBack: IsTakenBack): Change[] {
  const excerpt = readExcerpt(project, key);
  const messages = excerpt?.messages.filter((message) => !isTakenBack(message, excerpt.session)) ?? [];
  if (!excerpt || messages.length === excerpt.messages.length) return [];
  const rest = { ...excerpt, messages, entry: undefined };
  const queued = messages.length > 0 ? replaceExcerpt(project, key, rest) : [dequeue(project, key)];
  return [...removeRaw(project, entryIdOf(excerpt)), ...queued];
}
