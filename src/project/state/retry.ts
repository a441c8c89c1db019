// Why work waits. Only the holder of the worker lock writes this record; hooks and `status` read it.
import { readJson } from "../../base/files.ts";
import { HOUR_MS, MINUTE_MS } from "../../base/time.ts";
import { type Store, statePath, writeState } from "./store.ts";

/** `until` is in epoch milliseconds. */
export type Delay = { cause: string; failures: number; until: number };
export type RetryState = {
  /** The model cannot be reached, so all calls wait. */
  pause?: Delay;
  /** By queue key. */
  excerpts: Record<string, Delay & { badReplies: number }>;
  /** By entry key. `root` is the worktree whose log holds the entry. */
  entries: Record<string, { cause: string; failures: number; root: string }>;
  /** What stopped the last run, such as a full disk. */
  error?: string;
};

const BAD_REPLIES_TO_PARK = 5;
/** After this many failures an entry is compiled alone; after twice as many it is parked. */
export const BATCH_FAILURES = 3;
export const FAILURES_TO_PARK = 2 * BATCH_FAILURES;

export function readRetryState(store: Store): RetryState {
  return readJson<RetryState>(statePath(store, "setbacks.json")) ?? { excerpts: {}, entries: {} };
}

export function updateRetryState(store: Store, update: (setbacks: RetryState) => void): void {
  const setbacks = readRetryState(store);
  const before = JSON.stringify(setbacks);
  update(setbacks);
  if (JSON.stringify(setbacks) !== before) writeState(store, "setbacks.json", setbacks);
}

/** One minute, doubling to an hour. */
export function backOff(previous: Delay | undefined, cause: string): Delay {
  const failures = (previous?.failures ?? 0) + 1;
  return { cause, failures, until: Date.now() + Math.min(HOUR_MS, MINUTE_MS * 2 ** (failures - 1)) };
}

export function isExcerptParked(setbacks: RetryState, key: string): boolean {
  return (setbacks.excerpts[key]?.badReplies ?? 0) >= BAD_REPLIES_TO_PARK;
}

export function isExcerptReady(setbacks: RetryState, key: string, now: number): boolean {
  return !isExcerptParked(setbacks, key) && (setbacks.excerpts[key]?.until ?? 0) <= now;
}

/** Drops the failures of a worktree's entries, except those with the given keys. */
export function keepEntryFailures(project: Store & { root: string }, keys: string[]): void {
  const kept = new Set(keys);
  updateRetryState(project, ({ entries }) => {
    for (const [key, { root }] of Object.entries(entries))
      if (root === project.root && !kept.has(key)) delete entries[key];
  });
}

export function isEntryParked(setbacks: RetryState, key: string): boolean {
  return (setbacks.entries[key]?.failures ?? 0) >= FAILURES_TO_PARK;
}
