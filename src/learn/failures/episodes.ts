// The failures of one session, what became of each, and which came back in other sessions.

import type { ToolCall } from "../../agents/tool-calls.ts";
import { groupBy, tally } from "../../base/lists.ts";
import type { Cause } from "./causes.ts";
import { type Run, type Task, toRun } from "./runs.ts";

/** One cause, as often as one session met it. */
export type Episode = Pick<Cause, "key" | "kind" | "symptom" | "line"> & {
  /** The `markOfCall` of each call that printed it. */
  calls: string[];
  at: number;
  command: string;
  /** The agent's own edit caused it, and another mended it. */
  ordinary: boolean;
  /** The commands that were run after it, the last of which is the fix. Empty where there was no fix. */
  steps: string[];
};

/** `harmless` has the keys that a run printed although it passed, as a test's own log does. */
export type Failures = { episodes: Episode[]; harmless: string[] };

/** Of a session with more, the last so many count. */
const MAX_CALLS = 10_000;
const MAX_STEPS = 4;
/** A run that comes later than this many calls after a failure says nothing of it. */
const MAX_CALLS_TO_FIX = 60;
/** A later run is compared with so many of the runs that failed. */
const MAX_TRIES = 8;
const SETS_UP =
  /^(?:install|i|ci|sync|up|start|login|trust|activate|download|tidy|fetch|pull)$|migrat|generate|codegen|setup|bootstrap|seed|^(?:export|source|chmod|kill|pkill)$/;
const ONLY_CHECKS =
  /^(?:\w+:)?(?:test|lint|typecheck|check|vet|verify|tsc|pytest|vitest|jest|ls|list|view|info|why|-[ce])(?::(?!fix)\w+)?$|^git$|^gh$/;
/** A flag that leaves tests out makes no failure go away. */
const NARROWS =
  /^--?(?:filter|run|grep|[gkmt]|test-?name\S*|testPath\S*|exclude|ignore\S*|skip\S*|deselect|short|no-verify)(?:=|$)/i;

export function findFailures(calls: Iterable<ToolCall>): Failures {
  const runs = readRuns(calls);
  const edited = new Set<string>();
  const sightings = runs.flatMap((run, place) => {
    const seen = run.causes.map((cause): Sighting => {
      const inEdited = cause.file !== undefined && edited.has(nameOf(cause.file));
      return { run, place, cause, afterEdit: edited.size > 0, inEdited };
    });
    for (const file of run.edited) edited.add(nameOf(file));
    return seen;
  });
  const failed = sightings.filter(({ run }) => run.result === "failed");
  const passed = sightings.filter(({ run }) => run.result === "passed");
  return {
    episodes: [...groupBy(failed, ({ cause }) => cause.key).values()].map((own) => toEpisode(runs, own)),
    harmless: [...new Set(passed.map(({ cause }) => cause.key))],
  };
}

/** In the order of time. A subagent's calls are given after the session's own, and some are given twice. */
function readRuns(calls: Iterable<ToolCall>): Run[] {
  const met: [string, Run][] = [];
  for (const call of calls) {
    met.push([call.id, toRun(call)]);
    if (met.length === 2 * MAX_CALLS) met.splice(0, MAX_CALLS);
  }
  return [...new Map(met.slice(-MAX_CALLS)).values()].sort((a, b) => a.at - b.at || 0);
}

/** `inEdited` says that the cause points at a file that the agent had edited. */
type Sighting = { run: Run; place: number; cause: Cause; afterEdit: boolean; inEdited: boolean };
/** The latest runs that `failed` in one way, and those that came `later`, before it failed again. */
type Stretch = { failed: Run[]; later: Run[] };

const nameOf = (file: string): string => file.replace(/^.*[/\\]/, "");

function toEpisode(runs: Run[], sightings: [Sighting, ...Sighting[]]): Episode {
  const [first] = sightings;
  const stretches = sightings.map(({ place }, index) => ({
    failed: sightings.slice(Math.max(0, index - MAX_TRIES), index + 1).map(({ run }) => run),
    later: runs.slice(place + 1, Math.min(place + 1 + MAX_CALLS_TO_FIX, sightings[index + 1]?.place ?? Infinity)),
  }));
  const isOwn = stretches.slice(-1).some((last) => isOwnDoing(first, last));
  const steps = stretches.map((stretch) => findSteps(stretch, isOwn)).find((each) => each.length > 0) ?? [];
  const { key, kind, symptom, line } = first.cause;
  const calls = sightings.map(({ run }) => run.id);
  const command = first.run.tasks.map(show).join(" && ");
  return { key, kind, symptom, line, calls, at: first.run.at, command, ordinary: isOwn && steps.length === 0, steps };
}

/** Whether an edit came before the failure, and after another it was gone. */
function isOwnDoing({ cause, afterEdit, inEdited }: Sighting, { failed, later }: Stretch): boolean {
  const mended = later.findIndex((run) => run.edited.length > 0);
  if (inEdited || !afterEdit || mended < 0) return inEdited;
  const rerun = later.findIndex((run) => run.result !== "unknown" && failed.some((each) => isSame(each, run)));
  return rerun >= mended || (rerun < 0 && (cause.kind === "test" || cause.file !== undefined));
}

/** The commands up to the fix, if the next try of a failed run worked. */
function findSteps({ failed, later }: Stretch, isOwn: boolean): string[] {
  const works = ({ result }: Run): boolean => result === "passed" || result === "quiet";
  const variantIn = (run: Run): Task | undefined =>
    works(run) ? failed.map((each) => findVariant(each, run)).find(Boolean) : undefined;
  const repeatedBy = (run: Run): Run | undefined =>
    failed.findLast((each) => run.result !== "unknown" && isSame(each, run));
  const place = later.findIndex((run) => repeatedBy(run) ?? variantIn(run));
  const retry = later[place];
  if (!retry || !works(retry)) return [];

  const edit = later.slice(0, place + 1).findIndex(({ edited }) => edited.length > 0);
  const done = later
    .slice(0, edit < 0 ? place : edit)
    .filter(works)
    .flatMap(({ tasks }) => tasks);
  const again = repeatedBy(retry);
  if (!again) {
    const variant = variantIn(retry) ?? [];
    return edit >= 0 && isOwn ? [] : stepsUpTo([...done, variant], variant);
  }
  const retried = retry.tasks.findIndex((task) => isEqual(task, again.tasks[0]));
  done.push(...retry.tasks.slice(0, retried));
  return again.dir === retry.dir ? stepsUpTo(done, pickFix(done, edit >= 0)) : [];
}

/** Where an edit came too, only a command that sets something up is likelier to be the fix than the edit is. */
function pickFix(all: Task[], mustSetUp: boolean): Task | undefined {
  const done = all.filter((task) => !task.some((word) => /^--(?:check|dry-?run)$/.test(word)));
  const setUp = done.findLast((task) => task.slice(0, 4).some((word) => SETS_UP.test(word)));
  if (mustSetUp) return setUp;
  return done.findLast((task) => !task.slice(0, 3).some((word) => ONLY_CHECKS.test(word))) ?? setUp;
}

function stepsUpTo(done: Task[], fix: Task | undefined): string[] {
  return fix ? [...new Set(done.slice(0, done.indexOf(fix) + 1).map(show))].slice(-MAX_STEPS) : [];
}

const isEqual = (a: Task, b: Task | undefined): boolean =>
  a.length === b?.length && a.every((word, index) => word === b[index]);

function isSame(failed: Run, run: Run): boolean {
  return failed.tasks.length > 0 && failed.tasks.every((task) => run.tasks.some((other) => isEqual(task, other)));
}

/** The task of `run` that does what the failed one was to do, in another way. */
function findVariant(failed: Run, run: Run): Task | undefined {
  if (failed.script && run.script && isWrapped(failed.script, run.script)) return run.tasks.at(-1);
  const changed = failed.tasks.filter((task) => !run.tasks.some((other) => isEqual(task, other)));
  return run.tasks.find((task) => changed.some((old) => isVariant(old, task)));
}

/** As `doppler run -- npm test` is, `npm test -- --timeout 9000` and `pnpm test`, and `npm test` of `rtk npm test`. */
function isVariant(old: Task, task: Task): boolean {
  if (task.some((word) => NARROWS.test(word) && !old.includes(word))) return false;
  if (isWrapped(old, task) || (task.length > 1 && isEqual(task, old.slice(-task.length)))) return true;
  if (old.length > 1 && isEqual(old.slice(1), task.slice(1))) return true;
  const added = task.flatMap((word, index) => (old.includes(word) ? [] : [{ word, after: task[index - 1] ?? "" }]));
  return (
    holdsInOrder(task, old) &&
    added.length > 0 &&
    added.every(({ word, after }) => word.startsWith("-") || /^-.*[^-]/.test(after))
  );
}

const isWrapped = (old: Task, task: Task): boolean => task[0] !== old[0] && holdsInOrder(task, old);

function holdsInOrder(task: Task, words: string[]): boolean {
  return task.reduce((found, word) => (word === words[found] ? found + 1 : found), 0) === words.length;
}

/** A word of several lines is a script or a file's text, and is never shown. */
const show = (task: Task): string => task.map((word) => (word.includes("\n") ? "…" : word)).join(" ");

// The failures that came back in several sessions.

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
  const all = sessions.flatMap(({ episodes }) => episodes);
  const byKey = groupBy(all, ({ key }) => key);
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
