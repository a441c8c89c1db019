// One worker a project: it captures, flushes, compiles if that is due, and leaves. Nothing stays behind to wait.
import { setTimeout as sleep } from "node:timers/promises";
import { explain } from "../base/errors.ts";
import { findModel } from "../project/model.ts";
import { inWorktree, type Project } from "../project/project.ts";
import { findBlockers } from "../project/state/blockers.ts";
import { logFlush } from "../project/state/flush-log.ts";
import { completeJournal } from "../project/state/journal.ts";
import { startWorker } from "../project/state/launch.ts";
import { tryLock } from "../project/state/lock.ts";
import { listQueue } from "../project/state/queue.ts";
import { isExcerptReady, readRetryState, updateRetryState } from "../project/state/retry.ts";
import { listJobs } from "../project/state/sessions.ts";
import { compileIfDue } from "./auto-compile.ts";
import { type Attempt, captureDue } from "./capture/jobs.ts";
import type { CompileReport } from "./compile/report.ts";
import { type Flushed, flushExcerpt } from "./flush/flush.ts";

export type WorkOptions = {
  /** A person asked: no cap applies, and parked and delayed excerpts are tried too. */
  manual: boolean;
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
    return await run();
  } finally {
    release();
    if (listJobs(project).length > 0) startWorker(project, project.env);
  }
}

/** The caller holds the worker lock. */
export async function work(project: Project, options: WorkOptions, failed = new Set<string>()): Promise<WorkReport> {
  const report: WorkReport = { flushed: [], compiled: [], errors: [] };
  const attempt: Attempt = async (name, step) => {
    if (failed.has(name)) return;
    await step().catch((error: unknown) => {
      failed.add(name);
      report.errors.push(explain(error));
    });
  };
  await attempt("journal", async () => completeJournal(project));
  if (!failed.has("journal")) {
    await captureDue(project, attempt);
    const tried = new Set<string>();
    let modelBlocked = false;
    // Sessions go on ending during the calls, and flush has first call on the daily cap.
    do {
      modelBlocked = await flushQueue(project, options, tried, attempt, report);
      await captureDue(project, attempt);
    } while (!modelBlocked && listQueue(project).some((key) => !tried.has(key)));
    const roots = new Set([project.root, ...report.flushed.map(({ root }) => root)]);
    for (const root of modelBlocked || options.flushOnly || "absent" in findModel(project) ? [] : roots) {
      await attempt(
        root,
        async () => void report.compiled.push(...(await compileIfDue(inWorktree(project, root), options))),
      );
    }
  }
  await attempt("report", async () => {
    const [error] = report.errors;
    if (error || failed.size === 0) updateRetryState(project, (setbacks) => Object.assign(setbacks, { error }));
    for (const detail of new Set(report.errors)) logFlush(project, { session: "-", outcome: "ERROR", detail });
  });
  return report;
}

/** Says whether it had to stop for a cause that would stop any call. */
async function flushQueue(
  project: Project,
  { manual, flushOnly, onProgress }: WorkOptions,
  tried: Set<string>,
  attempt: Attempt,
  report: WorkReport,
): Promise<boolean> {
  // With no model, the excerpts still go to the raw log.
  const raw = "absent" in findModel(project);
  if (!manual && !raw && findBlockers(project, Date.now()).modelBlocked) return true;
  const setbacks = readRetryState(project);
  const failuresOf = (key: string): number => setbacks.excerpts[key]?.failures ?? 0;
  const fresh = listQueue(project).filter((key) => !tried.has(key));
  for (const key of fresh) tried.add(key);
  const keys = fresh
    .filter((key) => raw || (manual && !flushOnly) || isExcerptReady(setbacks, key, manual ? Infinity : Date.now()))
    .sort((a, b) => failuresOf(a) - failuresOf(b));
  for (const [index, key] of keys.entries()) {
    onProgress?.(`Flushing excerpt ${index + 1} of ${keys.length}`);
    let flushed: Flushed | undefined;
    await attempt(key, async () => {
      flushed = await flushExcerpt(project, key, manual ? undefined : project.config.maxCallsPerDay);
    });
    if (flushed) report.flushed.push(flushed);
    if (flushed?.halts) return true;
  }
  return false;
}
