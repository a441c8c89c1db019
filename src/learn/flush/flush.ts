// Excerpt to entry. The excerpt leaves the queue in the same transaction that writes its entry.

import { modelRun } from "../../model/ask.ts";
import type { Caller } from "../../model/may-call.ts";
import { isExcerptParked, recordAttempt } from "../../model/retry.ts";
import { transact } from "../../project/journal.ts";
import { inWorktree, type Project } from "../../project/project.ts";
import { type FlushRecord, logFlush } from "../../project/state.ts";
import type { NewEntry } from "../../wiki/log-edit.ts";
import { readCursor } from "../capture/cursors.ts";
import { findPrivate, isPrivate, readConsent } from "../capture/privacy.ts";
import { dequeue, type Excerpt, entryIdOf, readExcerpt, replaceExcerpt } from "../capture/queue.ts";
import { withdrawPrivate } from "../capture/withdraw.ts";
import type { CodeChecks } from "../code-checks.ts";
import { readShown } from "../failures/ledger.ts";
import { type Distilled, distil } from "./distil.ts";
import { addEntry, addRaw, isWritten } from "./entry.ts";

/** `stopsAll` says that no other excerpt would fare better just now. */
export type Flushed = FlushRecord & { root: string; stopsAll?: boolean };
type FlushOptions = { caller: Caller; code: CodeChecks };
type Result = Omit<Flushed, "session" | "root">;

/** Undefined where there was nothing to do. */
export async function flushExcerpt(project: Project, key: string, options: FlushOptions): Promise<Flushed | undefined> {
  const excerpt = readExcerpt(project, key);
  if (!excerpt) return undefined;
  const home = inWorktree(project, excerpt.root);
  const result = await flushIn(home, key, excerpt, options);
  if (!result) return undefined;
  const flushed = { session: excerpt.session, root: home.root, turns: excerpt.messages.length, ...result };
  logFlush(project, flushed);
  return flushed;
}

async function flushIn(
  project: Project,
  key: string,
  excerpt: Excerpt,
  options: FlushOptions,
): Promise<Result | undefined> {
  const id = entryIdOf(excerpt);
  const mayLeave = (): boolean => !isPrivate(project, excerpt.session);
  if (!mayLeave()) return keepPrivate(project, excerpt);
  if (excerpt.entry) return finishExcerpt(project, key, excerpt.entry);
  if (isWritten(project, { id, date: excerpt.date })) return { ...finishExcerpt(project, key), outcome: "DUPLICATE" };
  const failures = readConsent(project, project.env).failures ? readShown(project, excerpt) : [];
  const allMayLeave = (): boolean => mayLeave() && failures.every(({ session }) => !isPrivate(project, session));
  const model = modelRun({ ...options, mayLeave: allMayLeave, origin: excerpt });
  const distilled = await distil(project, excerpt, { model, code: options.code, failures });
  const { failure, badReplies, notes, dropped } = distilled;
  const { tokens, costUsd } = model.spent;
  if (!mayLeave()) return keepPrivate(project, excerpt, { tokens, costUsd });
  if (failure?.kind === "absent") {
    const written = transact(project, () => (project.store.whyEntriesWait() ? [] : addRaw(project, id, excerpt)));
    return written.length > 0 ? { outcome: "RAW", detail: failure.cause } : undefined;
  }
  if (failure) {
    const parked = isExcerptParked(recordAttempt(project, { of: "excerpt", key, failure, badReplies }), key);
    const stopsAll = failure.kind !== "bad";
    return { outcome: parked ? "PARKED" : "DELAYED", tokens, costUsd, detail: failure.cause, stopsAll };
  }
  const entry = notes.length > 0 ? toEntry(id, excerpt, distilled) : undefined;
  // Kept first, so that a log that cannot be written costs no second call.
  if (entry) transact(project, () => replaceExcerpt(project, key, { ...excerpt, entry }));
  return { ...finishExcerpt(project, key, entry), dropped, tokens, costUsd };
}

/** The excerpts of a held session stay in the queue, as the user may release it. */
function keepPrivate(
  project: Project,
  { session: id, root }: Excerpt,
  spent: Partial<Result> = {},
): Result | undefined {
  if (findPrivate(project, id)?.held) return undefined;
  withdrawPrivate(project, { id, root, transcript: readCursor(project, id)?.transcript ?? "" });
  return { ...spent, outcome: "PRIVATE", detail: "the session is private, so its words are left out" };
}

function finishExcerpt(project: Project, key: string, entry?: NewEntry): Result {
  // The worktree may have been removed or renamed during the call.
  const home = inWorktree(project, project.root);
  const { waits } = transact(home, () => {
    // An excerpt that has left the queue meanwhile was forgotten, or made private.
    if (!entry || !readExcerpt(home, key)) return { changes: [dequeue(home, key)] };
    const waits = home.store.whyEntriesWait();
    return { waits, changes: waits ? [] : [...addEntry(home, entry), dequeue(home, key)] };
  });
  recordAttempt(home, { of: "excerpt", key, badReplies: 0 });
  if (waits) return { outcome: "DELAYED", detail: `The entry is kept, and waits: ${waits}.` };
  return { outcome: entry ? "SAVED" : "FLUSH_OK", notes: entry?.notes.length ?? 0 };
}

function toEntry(id: string, excerpt: Excerpt, { title, notes }: Distilled): NewEntry {
  const { session, date, time, by, commit, branch, agent, messages } = excerpt;
  const meta = { session, until: messages.at(-1)?.id, by, commit, from: messages[0]?.id, branch, agent };
  return { id, date, time, title: title || `Session ${id}`, meta, notes };
}
