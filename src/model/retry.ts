// The retry policy: when failed work is tried again, and when it is parked for a person.

import { readJson } from "../base/files.ts";
import { HOUR_MS, isFuture, MINUTE_MS } from "../base/time.ts";
import type { Rooted } from "../project/journal.ts";
import { currentPath } from "../project/places.ts";
import { type Store, statePath, writeState } from "../project/state.ts";
import { type Entry, entryKey, recordFor } from "../wiki/log.ts";

type Delay = { cause: string; failures: number; until: number; needsPerson?: boolean };
export type RetryState = {
  /** The model cannot be reached, so all background calls wait. */
  pause?: Delay;
  /** By queue key. */
  excerpts: Record<string, Delay & { badReplies: number }>;
  /** By entry key. `root` is the worktree whose log holds the entry. */
  entries: Record<string, { cause: string; failures: number; root: string }>;
  /** What stopped the last run, such as a full disk. */
  error?: string;
};

/**
 * `bad` is the fault of this request or its reply, and may never mend. An `outage` would hit any request. No call was
 * made for the other two: the model is `absent`, or the call is `withheld` by the daily cap or a pause.
 */
export type Failure = {
  kind: "bad" | "outage" | "absent" | "withheld";
  cause: string;
  timedOut?: boolean;
  needsPerson?: boolean;
};

/** Something that was tried. With no `failure`, it worked. */
export type Attempt =
  | { of: "call"; failure?: Failure }
  | { of: "excerpt"; key: string; failure?: Failure; badReplies: number }
  | { of: "batch"; root: string; entries: Entry[]; failure?: Failure; badReplies: number }
  /** The failures of a worktree's other entries no longer count. */
  | { of: "backlog"; root: string; entries: Entry[] }
  | { of: "run"; error?: string };

const FILE = "setbacks.json";
const LONGEST_DELAY_MS = HOUR_MS;
const BAD_REPLIES_TO_PARK = 5;
/** After this many failures an entry is compiled alone; after twice as many it is parked. */
const BATCH_FAILURES = 3;
const FAILURES_TO_PARK = 2 * BATCH_FAILURES;

export function afterAttempt(state: RetryState, attempt: Attempt, now: number): RetryState {
  switch (attempt.of) {
    case "call": {
      const { failure } = attempt;
      return { ...state, pause: failure?.kind === "outage" ? backOff(state.pause, failure, now) : undefined };
    }
    case "excerpt":
      return { ...state, excerpts: afterExcerpt(state, attempt, now) };
    case "batch":
      return { ...state, entries: afterBatch(state, attempt) };
    case "backlog": {
      const waiting = new Set(attempt.entries.map((entry) => entryFailures(state, entry)));
      const kept = Object.entries(state.entries).filter(([, each]) => each.root !== attempt.root || waiting.has(each));
      return { ...state, entries: Object.fromEntries(kept) };
    }
    case "run":
      return { ...state, error: attempt.error };
  }
}

/** One minute, doubling to an hour. */
function backOff(previous: Delay | undefined, { cause, needsPerson }: Failure, now: number): Delay {
  const failures = (previous?.failures ?? 0) + 1;
  return { cause, needsPerson, failures, until: now + Math.min(LONGEST_DELAY_MS, MINUTE_MS * 2 ** (failures - 1)) };
}

export function isOver(delay: Delay | undefined, now: number): boolean {
  return !delay || delay.until <= now || isFuture(delay.until - LONGEST_DELAY_MS, now);
}

function afterExcerpt(state: RetryState, attempt: Attempt & { of: "excerpt" }, now: number): RetryState["excerpts"] {
  const { key, failure, badReplies } = attempt;
  const { [key]: before, ...others } = state.excerpts;
  if (!failure) return others;
  if (failure.kind === "withheld" && badReplies === 0) return state.excerpts;
  const delay = backOff(before, failure, now);
  // After an outage it waits only for the pause. Its failures put it behind the others.
  const until = failure.kind === "bad" ? delay.until : 0;
  return { ...others, [key]: { ...delay, until, badReplies: (before?.badReplies ?? 0) + badReplies } };
}

function afterBatch(state: RetryState, attempt: Attempt & { of: "batch" }): RetryState["entries"] {
  const { root, entries, failure, badReplies } = attempt;
  const earlier = new Set(entries.map((entry) => entryFailures(state, entry)));
  const others = Object.entries(state.entries).filter(([, each]) => !earlier.has(each));
  if (!failure) return Object.fromEntries(others);
  // A timeout may be an outage, or this batch's own fault, so it counts against the batch too.
  const added = badReplies + (failure.timedOut ? 1 : 0);
  if (added === 0) return state.entries;
  const failedAlone = failure.kind === "bad" && entries.length === 1;
  const failures = failedAlone ? FAILURES_TO_PARK : mostFailures(state, entries) + added;
  const own = entries.map((entry) => [entryKey(entry), { cause: failure.cause, failures, root }]);
  return Object.fromEntries([...others, ...own]);
}

function entryFailures(state: RetryState, entry: Entry): RetryState["entries"][string] | undefined {
  return recordFor(entry, (key) => state.entries[key]);
}

function mostFailures(state: RetryState, entries: Entry[]): number {
  return Math.max(...entries.map((entry) => entryFailures(state, entry)?.failures ?? 0));
}

/** How many more bad replies a batch may get before it is split or parked. */
export function badRepliesAllowed(state: RetryState, batch: Entry[]): number {
  return BATCH_FAILURES - (mostFailures(state, batch) % BATCH_FAILURES);
}

export function mustGoAlone(state: RetryState, entry: Entry): boolean {
  return mostFailures(state, [entry]) >= BATCH_FAILURES;
}

export function isEntryParked(state: RetryState, entry: Entry): boolean {
  return mostFailures(state, [entry]) >= FAILURES_TO_PARK;
}

/** Why each of a worktree's parked entries was parked. */
export function parkedCauses(state: RetryState, root: string): string[] {
  const parked = Object.values(state.entries).filter((each) => each.root === root && each.failures >= FAILURES_TO_PARK);
  return parked.map(({ cause }) => cause);
}

export function isExcerptParked(state: RetryState, key: string): boolean {
  return (state.excerpts[key]?.badReplies ?? 0) >= BAD_REPLIES_TO_PARK;
}

export function isExcerptReady(state: RetryState, key: string, now: number): boolean {
  return !isExcerptParked(state, key) && isOver(state.excerpts[key], now);
}

export function retryPath(store: Store): string {
  return statePath(store, FILE);
}

export function readRetryState(project: Rooted): RetryState {
  const state = readJson<RetryState>(retryPath(project)) ?? { excerpts: {}, entries: {} };
  for (const failed of Object.values(state.entries)) failed.root = currentPath(project, failed.root);
  return state;
}

export function recordAttempt(store: Rooted, attempt: Attempt): RetryState {
  const before = readRetryState(store);
  const after = afterAttempt(before, attempt, Date.now());
  if (JSON.stringify(after) !== JSON.stringify(before)) writeState(store, FILE, after);
  return after;
}
