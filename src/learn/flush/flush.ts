// Excerpt to entry. The excerpt leaves the queue in the same transaction that writes its entry.
import { hash } from "../../base/hash.ts";
import { inWorktree, type Project } from "../../project/project.ts";
import { type FlushRecord, logFlush } from "../../project/state/flush-log.ts";
import { transact } from "../../project/state/journal.ts";
import { dequeue, type Excerpt, readExcerpt, replaceExcerpt } from "../../project/state/queue.ts";
import { backOff, isExcerptParked, updateRetryState } from "../../project/state/retry.ts";
import type { NewEntry } from "../../wiki/log-edit.ts";
import { type Distilled, distil } from "./distil.ts";
import { addEntry, isWritten } from "./entry.ts";
import { addRaw } from "./raw.ts";

/** `halts` says that no other excerpt would fare better just now. */
export type Flushed = FlushRecord & { root: string; halts?: boolean };

function entryIdOf(excerpt: Excerpt): string {
  return hash(`${excerpt.session} ${excerpt.messages[0]?.id}`, 8);
}

/** Undefined where there was nothing to do. `cap` is as in a Question. */
export async function flushExcerpt(
  project: Project,
  key: string,
  cap: number | undefined,
): Promise<Flushed | undefined> {
  const excerpt = readExcerpt(project, key);
  if (!excerpt) return undefined;
  const id = entryIdOf(excerpt);
  const home = inWorktree(project, excerpt.root);
  const base = { session: excerpt.session, root: home.root, turns: excerpt.messages.length };
  const report = (flushed: Flushed): Flushed => {
    logFlush(project, flushed);
    return flushed;
  };
  const settle = (entry?: NewEntry): void => {
    // The worktree may have been removed during the call.
    const target = inWorktree(project, excerpt.root);
    transact(target, () => [...(entry ? addEntry(target, entry) : []), dequeue(project, key)]);
    updateRetryState(project, (setbacks) => delete setbacks.excerpts[key]);
  };
  if (excerpt.entry || isWritten(home, { id, date: excerpt.date })) {
    settle(excerpt.entry);
    return report({ ...base, outcome: excerpt.entry ? "SAVED" : "DUPLICATE", notes: excerpt.entry?.notes.length });
  }

  const result = await distil(home, excerpt, cap);
  const { failure, notes, dropped, tokens, costUsd } = result;
  if (failure?.kind === "absent") {
    const written = transact(home, () => addRaw(home, id, excerpt));
    return written.length > 0 ? report({ ...base, outcome: "RAW", detail: failure.cause }) : undefined;
  }
  if (failure) {
    const outcome = delay(project, key, result) ? "PARKED" : "DELAYED";
    return report({ ...base, outcome, tokens, costUsd, detail: failure.cause, halts: failure.kind !== "bad" });
  }
  updateRetryState(project, (setbacks) => delete setbacks.pause);
  const entry = notes.length > 0 ? toEntry(id, excerpt, result) : undefined;
  // Kept first, so that a log that cannot be written costs no second call.
  if (entry) transact(project, () => replaceExcerpt(project, key, { ...excerpt, entry }));
  settle(entry);
  return report({ ...base, outcome: entry ? "SAVED" : "FLUSH_OK", notes: notes.length, dropped, tokens, costUsd });
}

/** Records a failure, and says whether it parked the excerpt. */
function delay(project: Project, key: string, { failure, badReplies }: Distilled): boolean {
  let parked = false;
  updateRetryState(project, (setbacks) => {
    if (!failure || (failure.kind === "capped" && badReplies === 0)) return;
    const before = setbacks.excerpts[key];
    const own = backOff(before, failure.cause);
    if (failure.kind === "outage") setbacks.pause = backOff(setbacks.pause, failure.cause);
    else if (failure.kind === "bad") delete setbacks.pause;
    const until = failure.kind === "bad" ? own.until : 0;
    setbacks.excerpts[key] = { ...own, until, badReplies: (before?.badReplies ?? 0) + badReplies };
    parked = isExcerptParked(setbacks, key);
  });
  return parked;
}

function toEntry(id: string, excerpt: Excerpt, { title, notes }: Distilled): NewEntry {
  const { session, date, time, by, commit, messages } = excerpt;
  const meta = { session, until: messages.at(-1)?.id, by, commit, from: messages[0]?.id };
  return { id, date, time, title: title || `Session ${id}`, meta, notes };
}
