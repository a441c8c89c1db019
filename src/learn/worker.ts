// One worker a project: it captures, flushes, compiles if that is due, and leaves. Nothing stays behind to wait.

import { setTimeout as sleep } from "node:timers/promises";
import { explain } from "../base/errors.ts";
import { count } from "../base/text.ts";
import { authorName } from "../git/revisions.ts";
import { expireOperations } from "../history/operations.ts";
import { type Caller, packUsage, whyNoCall } from "../model/may-call.ts";
import { isExcerptParked, isExcerptReady, readRetryState, recordAttempt } from "../model/retry.ts";
import { completeJournal, transact } from "../project/journal.ts";
import { tryLock } from "../project/lock.ts";
import { inWorktree, type Project } from "../project/project.ts";
import { addNotice, logFlush } from "../project/state.ts";
import { refreshLookup } from "../recall/lookup/lookup.ts";
import { uncompiled } from "../wiki/log.ts";
import { packSeen } from "./capture/cursors.ts";
import { captureDue } from "./capture/jobs.ts";
import { isHeadless, listQueue } from "./capture/queue.ts";
import { startWorker } from "./capture/record.ts";
import { listJobs } from "./capture/session-records.ts";
import type { CodeChecks } from "./code-checks.ts";
import { holdForeign, planAutoCompile, readHeld } from "./compile/backlog.ts";
import { confirmMerged, recordMerged } from "./compile/branch-labels.ts";
import { compile, readBacklog } from "./compile/compile.ts";
import { type CompileReport, noticesOf } from "./compile/report.ts";
import { keepOrphans } from "./flush/entry.ts";
import { type Flushed, flushExcerpt } from "./flush/flush.ts";
import { migrate } from "./migrate.ts";

export type WorkOptions = {
  /** A person asked: no cap applies, and parked and delayed excerpts are tried too. */
  manual: boolean;
  code: CodeChecks;
  /** For import: leave parked excerpts, and compile, for later. */
  flushOnly?: boolean;
  onProgress?: (message: string) => void;
};
export type WorkReport = { flushed: Flushed[]; compiled: CompileReport[]; errors: string[] };

const POLL_MS = 100;

/** The detached worker. It looks for jobs after it lets the lock go, so one that arrives as it leaves is not stranded. */
export async function runWorker(project: Project, options: WorkOptions): Promise<void> {
  const failed = new Set<string>();
  do {
    const release = tryLock(project, "worker");
    if (!release) return;
    await work(project, options, failed).finally(release);
  } while (!failed.has("journal") && listJobs(project).some((file) => !failed.has(file)));
}

/** For commands that call the model: waits for the worker, and hands it the jobs that came meanwhile. */
export async function withWorkerLock<T>(project: Project, onWait: () => void, run: () => Promise<T>): Promise<T> {
  let release = tryLock(project, "worker");
  if (!release) onWait();
  for (; !release; release = tryLock(project, "worker")) await sleep(POLL_MS);
  try {
    completeJournal(project);
    migrate(project);
    return await run();
  } finally {
    release();
    if (listJobs(project).length > 0) startWorker(project, project.env);
  }
}

/** One turn at the lock. A step that throws is reported, is named in `failed`, and is not run again by this worker. */
type Shift = { project: Project; options: WorkOptions; report: WorkReport; failed: Set<string> };

/** The caller holds the worker lock. */
export async function work(project: Project, options: WorkOptions, failed = new Set<string>()): Promise<WorkReport> {
  const report: WorkReport = { flushed: [], compiled: [], errors: [] };
  const shift = { project, options, report, failed };
  await step(shift, "journal", () => {
    completeJournal(project);
    migrate(project);
  });
  if (!failed.has("journal")) {
    await step(shift, "catch up", () => project.store.catchUp());
    await step(shift, "orphans", () => keepOrphans(project));
    const drained = await captureAndFlush(shift);
    if (drained && !options.flushOnly) await compileWorktrees(shift);
    await step(shift, "tidy", () => tidy(project));
    await step(shift, "recall", () => prepareRecall(project, options.code));
  }
  await step(shift, "report", () => {
    const [error] = report.errors;
    if (error || failed.size === 0) recordAttempt(project, { of: "run", error });
    for (const detail of new Set(report.errors)) logFlush(project, { session: "-", outcome: "ERROR", detail });
  });
  return report;
}

async function step<T>({ failed, report }: Shift, name: string, run: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return failed.has(name) ? undefined : await run();
  } catch (error) {
    failed.add(name);
    report.errors.push(explain(error));
    return undefined;
  }
}

/** False where it had to stop for a cause that would stop any call. */
async function captureAndFlush(shift: Shift): Promise<boolean> {
  const { project, options, report } = shift;
  const tried = new Set<string>();
  const capture = (): Promise<void> => captureDue(project, (name, run) => step(shift, name, run));
  // Sessions go on ending during the calls, and a person's goes before all that programs have queued.
  for (let done = 0; ; done++) {
    await capture();
    const due = listDue(shift, tried);
    const [next] = due;
    if (!next) return true;
    tried.add(next.key);
    options.onProgress?.(`Flushing excerpt ${done + 1} of ${done + due.length}`);
    const flushed = await step(shift, next.key, () =>
      flushExcerpt(project, next.key, { caller: next.caller, code: options.code }),
    );
    if (flushed) report.flushed.push(flushed);
    if (!flushed?.stopsAll) continue;
    await capture();
    return false;
  }
}

/** People's excerpts first, and of those, the ones that have failed least. */
function listDue({ project, options }: Shift, tried: Set<string>): { key: string; caller: Caller }[] {
  const retry = readRetryState(project);
  const callerOf = (key: string): Caller => {
    if (options.manual) return "person";
    return isHeadless(key) ? "headless" : "flush";
  };
  const [forFlush, forHeadless] = [whyNoCall(project, "flush"), whyNoCall(project, "headless")];
  const isDue = ({ key, caller }: { key: string; caller: Caller }): boolean => {
    // With no model, every excerpt still goes to the raw log.
    if (forFlush?.kind === "absent") return true;
    if (options.manual) return !options.flushOnly || !isExcerptParked(retry, key);
    return !(caller === "headless" ? forHeadless : forFlush) && isExcerptReady(retry, key, Date.now());
  };
  const failuresOf = (key: string): number => retry.excerpts[key]?.failures ?? 0;
  const placeOf = (caller: Caller): number => Number(caller === "headless");
  return listQueue(project)
    .filter((key) => !tried.has(key))
    .map((key) => ({ key, caller: callerOf(key) }))
    .filter(isDue)
    .sort((a, b) => placeOf(a.caller) - placeOf(b.caller) || failuresOf(a.key) - failuresOf(b.key));
}

async function compileWorktrees(shift: Shift): Promise<void> {
  const { project, options, report } = shift;
  for (const root of new Set([project.root, ...report.flushed.map((flushed) => flushed.root)])) {
    const compiled = await step(shift, root, () => compileIfDue(inWorktree(project, root), options));
    if (compiled) report.compiled.push(compiled);
  }
}

/** Keeps the state from growing by a file for each entry and day. */
function tidy(project: Project): void {
  const now = new Date();
  const home = inWorktree(project, project.root);
  transact(home, () => [...expireOperations(home, now.getTime()), ...packUsage(home, now)]);
  packSeen(home);
}

/** Works out now what the hooks have no time for. */
function prepareRecall(earlier: Project, code: CodeChecks): void {
  const project = inWorktree(earlier, earlier.root);
  project.store.refresh();
  code.refreshMarks(project);
  refreshLookup(project);
}

async function compileIfDue(project: Project, { manual, code, onProgress }: WorkOptions) {
  const { entries } = readBacklog(project);
  recordMerged(project, entries);
  if (project.config.autoCompile && !project.config.compilePending) confirmMerged(project);
  // In a clone where `init` never ran, older logs wait for a person just the same.
  if (!readHeld(project)) holdForeign(project, entries);
  // A person who asks wants the parked entries tried too.
  recordAttempt(project, { of: "backlog", root: project.root, entries: manual ? [] : uncompiled(entries) });
  const caller = manual ? "person" : "compile";
  const me = authorName(project);
  const { take } = planAutoCompile(project, entries, (author) => author === me, new Date(), caller);
  if (take.length === 0 || project.store.whyEditsWait()) return undefined;

  const report = await compile(project, take, { caller, code, onProgress });
  const { compiled, changes, tokens, costUsd, stopped, calls } = report;
  const detail = `${count(compiled, "entry", "entries")}, ${count(changes.length, "article")}. ${stopped?.cause ?? ""}`;
  if (calls + compiled > 0) {
    logFlush(project, { session: "-", outcome: "COMPILED", turns: calls, tokens, costUsd, detail });
  }
  if (!manual) for (const notice of noticesOf(project, report)) addNotice(project, notice);
  return report;
}
