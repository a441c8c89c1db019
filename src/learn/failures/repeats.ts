// The failures that came back in several sessions.

import { groupBy, tally } from "../../base/lists.ts";
import type { Episode } from "./episodes.ts";

/** All that the count needs of an episode. Keys and ids may be hashes. */
export type Counted = Pick<Episode, "key" | "kind" | "calls" | "ordinary">;
/** One failure, with an episode for each session that met it, in the order of the sessions. */
export type Repeat<T> = [T, ...T[]];

/** Of the lines that the same calls printed, the one with most sessions by this weight stands for them. */
const WEIGHTS: Record<Episode["kind"], number> = { error: 1, mention: 0.6, test: 0.001, guess: 0.001 };
/** A line is a passing test's log unless failed runs printed it in this many times as many sessions. */
const HARMLESS_ODDS = 3;

/**
 * Every failure, the commonest first. `sessions` are oldest first. A call is evidence of one failure only, so a failure
 * that prints many lines comes once, and a fork's copy of a call does not count.
 */
export function countFailures<T extends Counted>(sessions: { episodes: T[]; harmless: string[] }[]): Repeat<T>[] {
  const harmless = tally(sessions.flatMap((session) => session.harmless));
  const byKey = groupBy(
    sessions.flatMap(({ episodes }) => episodes),
    ({ key }) => key,
  );
  const candidates = [...byKey]
    .filter(([key, episodes]) => episodes.length > HARMLESS_ODDS * (harmless.get(key) ?? 0))
    .map(([, episodes]) => episodes);
  const worth = (episodes: Repeat<T>): number => episodes.length * WEIGHTS[episodes[0].kind];
  candidates.sort((a, b) => Number(isRepeat(b)) - Number(isRepeat(a)) || worth(b) - worth(a));
  const taken = new Set<string>();
  const failures = candidates.flatMap((episodes): Repeat<T>[] => {
    const [first, ...rest] = episodes.flatMap((episode) => {
      const calls = episode.calls.filter((call) => !taken.has(call));
      for (const call of calls) taken.add(call);
      return calls.length > 0 ? { ...episode, calls } : [];
    });
    return first ? [[first, ...rest]] : [];
  });
  return failures.sort((a, b) => b.length - a.length || callsOf(b) - callsOf(a));
}

/** Whether two sessions met it, and it was not mostly ordinary work. */
export function isRepeat(episodes: Counted[]): boolean {
  const telling = episodes.filter(({ ordinary }) => !ordinary).length;
  return telling >= 2 && telling * 2 >= episodes.length;
}

export const callsOf = (episodes: Counted[]): number => episodes.flatMap(({ calls }) => calls).length;
