// Entries to articles, oldest first, a batch at a time. The caller holds the worker lock.

import { UserError } from "../../base/errors.ts";
import { askModel } from "../../project/ask.ts";
import type { Caller } from "../../project/may-call.ts";
import { readArticles, withChanges } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { inWorktree } from "../../project/project.ts";
import { hasDrafts } from "../../project/state/backlog.ts";
import type { Attempt, Failure } from "../../project/state/retry.ts";
import {
  afterAttempt,
  badRepliesAllowed,
  isEntryParked,
  readRetryState,
  recordAttempt,
} from "../../project/state/retry.ts";
import { readRetractions } from "../../project/wiki.ts";
import type { Entry } from "../../wiki/log.ts";
import { hideRetracted } from "../../wiki/retraction.ts";
import type { Run } from "./apply.ts";
import { applyOrDraft, stillWaiting } from "./apply.ts";
import { findUnfit, nextBatch } from "./batches.ts";
import type { BatchOutcome, Negotiation } from "./negotiate.ts";
import { planBatch } from "./negotiate.ts";
import { notesOf } from "./plan.ts";
import { logRefusal } from "./refusals.ts";
import type { CompileReport } from "./report.ts";
import { emptyReport } from "./report.ts";
import { removeRetracted } from "./retracted.ts";

export type CompileOptions = {
  pending?: boolean;
  dryRun?: boolean;
  caller: Caller;
  onProgress?: (message: string) => void;
};

/** A batch is done again where a file changed during its call, but only this often in a row. */
const MAX_REDOS = 3;
const NO_EDITS: BatchOutcome = { plan: { edits: [], changes: [], written: [], oldWording: [] } };

export async function compile(project: Project, entries: Entry[], options: CompileOptions): Promise<CompileReport> {
  if (hasDrafts(project)) {
    throw new UserError("Drafts await review, and no compile runs until they are settled. Run cwm review.");
  }
  const run = startRun(project, entries, options);
  const { report } = run;
  for (const { entry, cause } of findUnfit(project, entries)) {
    fail(run, [entry], { failure: { kind: "bad", cause }, badReplies: 1 });
  }
  while (run.waiting.length > 0 && !report.stopped && !report.shrank) {
    options.onProgress?.(`Compiling entry ${entries.length - run.waiting.length + 1} of ${entries.length}`);
    await compileBatch(run, nextBatch(run.waiting, run.retry));
  }
  return { ...report, waiting: run.waiting.length };
}

function startRun(project: Project, waiting: Entry[], options: CompileOptions): Run {
  const { dryRun = false, caller } = options;
  const pending = options.pending || project.config.compilePending;
  const report = emptyReport();
  const retractions = readRetractions(project, readArticles(project).pages);
  if (!dryRun && !pending) Object.assign(report, removeRetracted(project, retractions));
  const retry = readRetryState(project);
  return {
    project,
    caller,
    pending,
    dryRun,
    startedAt: Date.now(),
    retractions,
    waiting,
    retry,
    redos: 0,
    unwritten: [],
    report,
  };
}

async function compileBatch(run: Run, batch: Entry[]): Promise<void> {
  const outcome = notesOf(batch).length > 0 ? await planBatch(negotiationFor(run, batch)) : NO_EDITS;
  // The folder may have been renamed during the call.
  run.project = inWorktree(run.project, run.project.root);
  if ("failure" in outcome) {
    const { kind, cause, timedOut } = outcome.failure;
    const ids = batch.map(({ id }) => id).join(" ");
    // An entry that has been parked for its timeouts must not hold up the others for ever.
    const knownToHang = timedOut && batch.some((entry) => isEntryParked(run.retry, entry));
    if (kind === "bad" && !run.dryRun) logRefusal(run.project, "REFUSED", `${ids}: ${cause}`);
    if (kind !== "bad" && !knownToHang) run.report.stopped = { cause, failed: kind !== "withheld" };
    fail(run, batch, outcome);
    return;
  }
  const changedFile = applyOrDraft(run, batch, outcome.plan);
  if (changedFile) redo(run, batch, changedFile);
  else {
    remember(run, { of: "batch", root: run.project.root, entries: batch, badReplies: 0 });
    run.waiting = run.waiting.slice(batch.length);
    run.redos = 0;
  }
}

function remember(run: Run, attempt: Attempt): void {
  run.retry = run.dryRun ? afterAttempt(run.retry, attempt, Date.now()) : recordAttempt(run.project, attempt);
}

function fail(run: Run, entries: Entry[], { failure, badReplies }: { failure: Failure; badReplies: number }): void {
  remember(run, { of: "batch", root: run.project.root, entries, failure, badReplies });
  const counted = badReplies > 0 || failure.timedOut;
  const parked = entries.filter((entry) => counted && isEntryParked(run.retry, entry));
  run.report.parked.push(...parked.map(({ id }) => ({ entry: id, cause: failure.cause })));
  run.waiting = run.waiting.filter((entry) => !parked.includes(entry));
}

function redo(run: Run, batch: Entry[], changedFile: string): void {
  const still = stillWaiting(run.project, batch);
  run.waiting = run.waiting.filter((entry) => !batch.includes(entry) || still.includes(entry));
  if (++run.redos < MAX_REDOS) return;
  const cause = `${changedFile} changed during each of ${MAX_REDOS} calls. Run cwm compile when nothing is editing it.`;
  run.report.stopped = { cause, failed: true };
}

function negotiationFor(run: Run, batch: Entry[]): Negotiation {
  const { report, caller } = run;
  const project = withChanges(run.project, run.unwritten);
  const { maxCompileTurns } = project.config;
  const ask: Negotiation["ask"] = async (question) => {
    if (report.calls >= maxCompileTurns) {
      const cause = `This run has made its ${maxCompileTurns} model calls (CWM_MAX_COMPILE_TURNS). Run cwm compile again.`;
      return { kind: "withheld", cause, tokens: 0, costUsd: 0 };
    }
    const answer = await askModel(project, { ...question, caller });
    if (answer.kind !== "absent" && answer.kind !== "withheld") report.calls++;
    report.tokens += answer.tokens;
    report.costUsd += answer.costUsd;
    return answer;
  };
  const refuse = (given: string): void => {
    if (!report.refused.includes(given)) report.refused.push(given);
    const detail = `The model named ${JSON.stringify(given)}, which is not an article. It was refused.`;
    if (!run.dryRun) logRefusal(run.project, "SECURITY", detail);
  };
  const pages = readArticles(project).pages.flatMap((page) => hideRetracted(page, run.retractions) ?? []);
  return { project, pages, notes: notesOf(batch), ask, refuse, badRepliesAllowed: badRepliesAllowed(run.retry, batch) };
}
