import type { Message } from "../../agents/transcript.ts";
import type { Change } from "../../base/changes.ts";
import { readJson } from "../../base/files.ts";
import { hash } from "../../base/hash.ts";
import { changeTo } from "../../project/journal.ts";
import { listRecords, recordPath, type Store } from "../../project/state.ts";
import type { NewEntry } from "../../wiki/log-edit.ts";

/** A redacted stretch of one session, waiting for its flush. */
export type Excerpt = {
  session: string;
  root: string;
  /** The local date and time of its last message. */
  date: string;
  time: string;
  by?: string;
  /** HEAD when the session ended or was compacted. */
  commit?: string;
  /** The git branch on which the words were said. Absent on a detached HEAD, and where it is not known. */
  branch?: string;
  /** The agent whose session it was: claude, codex or gemini. */
  agent?: string;
  /** The agent's name for the provider that had the session, where it has several. */
  provider?: string;
  /** Set where a program ran the agent, and no person was at the keyboard. */
  headless?: true;
  /** `mark` is the message's `copyMark`. */
  messages: (Pick<Message, "id" | "role" | "text"> & { mark?: string })[];
  /** The failures to show with it. Their words stay in the ledger. `sessions` counts those that have met one. */
  failures?: { key: string; sessions: number }[];
  /** What the model made of it, kept until the log has taken it. */
  entry?: NewEntry;
};

export function entryIdOf(excerpt: Excerpt): string {
  return hash(`${excerpt.session} ${excerpt.messages[0]?.id}`, 8);
}

const HEADLESS = "-headless";

/** The key says so, which spares the worker reading every excerpt to put them in order. */
export function isHeadless(key: string): boolean {
  return key.endsWith(HEADLESS);
}

/** The keys of the queue, oldest conversation first. */
export function listQueue(store: Store): string[] {
  return listRecords(store, "queue");
}

export function readExcerpt(store: Store, key: string): Excerpt | undefined {
  return readJson<Excerpt>(recordPath(store, "queue", key));
}

/** `order` keeps the excerpts of one minute in the order in which they were said. */
export function enqueue(store: Store, excerpt: Excerpt, order: number): Change {
  const name = hash(`${excerpt.session} ${excerpt.messages[0]?.id}`);
  const key = `${excerpt.date}-${excerpt.time.replace(":", "")}-${String(order).padStart(7, "0")}-${name}${excerpt.headless ? HEADLESS : ""}`;
  return changeTo(recordPath(store, "queue", key), JSON.stringify(excerpt));
}

/** No change where the excerpt has left the queue meanwhile. */
export function replaceExcerpt(store: Store, key: string, excerpt: Excerpt): Change[] {
  const change = changeTo(recordPath(store, "queue", key), JSON.stringify(excerpt));
  return change.before === null ? [] : [change];
}

export function dequeue(store: Store, key: string): Change {
  return changeTo(recordPath(store, "queue", key), null);
}
