// Words that a person takes back, by a rewind or by making the session private, after some have been captured.
import type { Message } from "../../agents/transcript.ts";
import type { Change } from "../../base/changes.ts";
import { count } from "../../base/text.ts";
import { addNotice } from "../../project/flush-log.ts";
import { transact } from "../../project/journal.ts";
import type { Project } from "../../project/project.ts";
import { entryIdOf } from "../flush/flush.ts";
import { removeRaw } from "../flush/raw.ts";
import { addSeen } from "./cursors.ts";
import { wholeId } from "./excerpts.ts";
import { dequeue, type Excerpt, listQueue, readExcerpt, replaceExcerpt } from "./queue.ts";
import { addPacked, findLogged, type Known, markOf, marksOf, readWhole } from "./seen-messages.ts";
import { dropSession, type Session } from "./session-records.ts";

/** Each rewind is dealt with once. Words that were rewound before any capture need nothing. */
export function withdrawRewound(project: Project, session: Session, messages: Message[], known: Known): void {
  const doneMark = ({ id }: Message): string => markOf(`withdrawn ${id}`);
  const captured = messages.filter((message) => message.rewound && known.has(markOf(message.id)));
  addPacked(project, known, captured.map(doneMark));
  const open = captured.filter((message) => !known.has(doneMark(message)));
  if (open.length === 0) return;
  const ids = new Set(open.map(({ id }) => id));
  withdraw(project, session, "You rewound a session past words that were already logged", (id) => ids.has(id));
  transact(project, () => addSeen(project, session.id, open.map(doneMark)));
  for (const message of open) known.add(doneMark(message));
}

export function withdrawPrivate(project: Project, session: Session, known: Known): void {
  withdraw(project, session, "A session is now private, but some of it was already logged", () => true);
  dropSession(project, session.id);
  for (const mark of readWhole(session.transcript).flatMap(marksOf)) known.add(mark);
}

/** Takes the messages out of the queue and the raw log. An entry is the user's to forget, so they are told of it. */
function withdraw(project: Project, session: Session, what: string, isTakenBack: (id: string) => boolean): void {
  for (const key of listQueue(project)) {
    transact(project, () => {
      const excerpt = readExcerpt(project, key);
      return excerpt?.session === session.id ? changesToWithdraw(project, key, excerpt, isTakenBack) : [];
    });
  }
  const logged = [...findLogged(project, readWhole(session.transcript), Date.now())];
  const entries = logged.filter(([{ id }, entry]) => isTakenBack(id) && entry.result !== "forgotten");
  const commands = [...new Set(entries.map(([, entry]) => `cwm forget ${entry.id}`))];
  if (commands.length === 0) return;
  const amount = count(commands.length, "entry", "entries");
  addNotice(project, `${what}, in ${amount}. To take that back, run ${commands.join(" and ")}.`);
}

function changesToWithdraw(
  project: Project,
  key: string,
  excerpt: Excerpt,
  isTakenBack: (id: string) => boolean,
): Change[] {
  const messages = excerpt.messages.filter(({ id }) => !isTakenBack(wholeId(id)));
  if (messages.length === excerpt.messages.length) return [];
  const rest = { ...excerpt, messages, entry: undefined };
  const queued = messages.length > 0 ? replaceExcerpt(project, key, rest) : [dequeue(project, key)];
  return [...removeRaw(project, entryIdOf(excerpt)), ...queued];
}
