// Entries to articles, oldest first, a batch at a time. The caller holds the worker lock.

import { foldChanges } from "../../base/changes.ts";
import { UserError } from "../../base/errors.ts";
import { listPlans } from "../../history/plans.ts";
import { modelRun } from "../../model/ask.ts";
import type { Caller } from "../../model/may-call.ts";
import {
  type Attempt,
  afterAttempt,
  badRepliesAllowed,
  type Failure,
  isEntryParked,
  readRetryState,
  recordAttempt,
} from "../../model/retry.ts";
import { readRetractions } from "../../project/articles.ts";
import { atCurrentPaths } from "../../project/journal.ts";
import { readArticles, withChanges } from "../../project/pages.ts";
import { inWorktree, type Project } from "../../project/project.ts";
import type { Entry } from "../../wiki/log.ts";
import { hideRetracted } from "../../wiki/retraction.ts";
import type { CodeChecks } from "../code-checks.ts";
import { applyOrDraft, type Run, stillWaiting } from "./apply.ts";
import { hasDrafts } from "./backlog.ts";
import { confirmMerged, findUnmerged } from "./branch-labels.ts";
import { type Decision, decide, replayStored } from "./decision.ts";
import { type BatchOutcome, type Negotiation, planBatch } from "./negotiate.ts";
import { findUnfit, nextBatch, notesOf } from "./plan.ts";
import { logRefusal } from "./refusals.ts";
import { type CompileReport, emptyReport } from "./report.ts";
import { removeRetracted } from "./retracted.ts";

export type CompileOptions = {
  pending?: boolean;
  dryRun?: boolean;
  caller: Caller;
  code: CodeChecks;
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
    await compileBatch(run, options.code);
  }
  return { ...report, ...run.model.spent, waiting: run.waiting.length };
}

function startRun(project: Project, waiting: Entry[], options: CompileOptions): Run {
  const { dryRun = false, caller } = options;
  const pending = options.pending || project.config.compilePending;
  const report = emptyReport();
  const retractions = readRetractions(project, readArticles(project).pages);
  const waits = !dryRun && project.store.whyEditsWait();
  if (waits && waiting.length > 0) report.stopped = stoppedBy(waits);
  if (!dryRun && !pending && !waits) {
    const { changes, stillCited } = removeRetracted(project, retractions);
    Object.assign(report, { stillCited, changes: foldChanges([...changes, ...confirmMerged(project)]) });
  }
  const unmerged = findUnmerged(project, waiting);
  const retry = readRetryState(project);
  return {
    project,
    model: modelRun({ caller, maxCalls: project.config.maxCompileTurns }),
    pending,
    dryRun,
    startedAt: Date.now(),
    retractions,
    waiting,
    unmerged,
    retry,
    redos: 0,
    unwritten: [],
    report,
  };
}

function stoppedBy(waits: string): CompileReport["stopped"] {
  return { cause: `Compile waits: ${waits}.`, failed: false };
}

async function compileBatch(run: Run, code: CodeChecks): Promise<void> {
  // A plan is labelled as a whole, so the entries of an unmerged branch go apart from all others.
  const branch = run.unmerged.get(run.waiting[0]?.id ?? "");
  const alike = run.waiting.filter(({ id }) => run.unmerged.get(id) === branch);
  const decision = replayStored(withChanges(run.project, run.unwritten), alike) ?? (await askFor(run, alike, code));
  if (!decision) return;
  const { entries } = decision;
  const unwritten = applyOrDraft(run, decision);
  if (!unwritten) {
    remember(run, { of: "batch", root: run.project.root, entries, badReplies: 0 });
    run.waiting = run.waiting.filter((entry) => !entries.includes(entry));
    run.redos = 0;
  } else if ("waits" in unwritten) run.report.stopped = stoppedBy(unwritten.waits);
  else redo(run, entries, unwritten.changedFile);
}

/** Asks the model about the first of the entries. Undefined where that failed. */
async function askFor(run: Run, entries: Entry[], code: CodeChecks): Promise<Decision | undefined> {
  const isPlanned = (entry: Entry): boolean => listPlans(run.project, entry.id).length > 0;
  const batch = nextBatch(entries, run.retry, isPlanned);
  const outcome = notesOf(batch).length > 0 ? await planBatch(negotiationFor(run, batch, code)) : NO_EDITS;
  // The folder may have been renamed during the call.
  run.project = inWorktree(run.project, run.project.root);
  if ("plan" in outcome)
    return decide(batch, { ...outcome.plan, changes: atCurrentPaths(run.project, outcome.plan.changes) });

  const { kind, cause, timedOut } = outcome.failure;
  const ids = batch.map(({ id }) => id).join(" ");
  // An entry that has been parked for its timeouts must not hold up the others for ever.
  const knownToHang = timedOut && batch.some((entry) => isEntryParked(run.retry, entry));
  if (kind === "bad" && !run.dryRun) logRefusal(run.project, "REFUSED", `${ids}: ${cause}`);
  if (kind !== "bad" && !knownToHang) run.report.stopped = { cause, failed: kind !== "withheld" };
  fail(run, batch, outcome);
  return undefined;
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

function negotiationFor(run: Run, batch: Entry[], code: CodeChecks): Negotiation {
  const { report, model } = run;
  const project = withChanges(run.project, run.unwritten);
  const ask: Negotiation["ask"] = (question) => model.ask(project, question);
  const refuse = (given: string): void => {
    if (!report.refused.includes(given)) report.refused.push(given);
    const detail = `The model named ${JSON.stringify(given)}, which is not an article. It was refused.`;
    if (!run.dryRun) logRefusal(run.project, "SECURITY", detail);
  };
  const pages = readArticles(project).pages.flatMap((page) => hideRetracted(page, run.retractions) ?? []);
  return {
    code,
    project,
    pages,
    notes: notesOf(batch),
    ask,
    refuse,
    badRepliesAllowed: badRepliesAllowed(run.retry, batch),
  };
}
